//! Small questions about the tree of objects that both loading and saving ask.

use uclass_core::__private::{ext, transfer};
use uclass_core::{Name, Obj, Objects};

/// The first name of a path, and the rest.
pub(crate) fn first_step(path: &str) -> (&str, &str) {
    path.split_once('/').unwrap_or((path, ""))
}

/// `object`, its outer, and so on outwards.
pub(crate) fn outwards(objects: &Objects, object: Obj) -> impl Iterator<Item = Obj> {
    std::iter::successors(Some(object), |&inner| objects.outer(inner))
}

/// The objects `tops` and all the subobjects inside them, in no particular order.
pub(crate) fn descendants(
    objects: &Objects,
    tops: impl IntoIterator<Item = Obj>,
) -> impl Iterator<Item = Obj> {
    let mut pending = Vec::from_iter(tops);
    std::iter::from_fn(move || {
        pending.pop().inspect(|&next| pending.extend(objects.subobjects(next)))
    })
}

pub(crate) fn child_names(objects: &Objects, outer: Obj) -> impl Iterator<Item = String> {
    objects.subobjects(outer).filter_map(|child| Some(objects.name(child)?.to_string()))
}

/// The subobject of a template that was once called `name`.
pub(crate) fn formerly_named(objects: &Objects, template: Obj, name: Name) -> Option<Obj> {
    objects.subobjects(template).find(|&child| objects.former_names(child).contains(&name))
}

/// Whether the archetype of `outer` has a subobject `name` that is left out of `outer` by design, as
/// one that the store's role does not need is.
pub(crate) fn is_left_out(objects: &Objects, outer: Obj, name: Name) -> bool {
    let original =
        objects.archetype(outer).and_then(|source| ext::child_named(objects, source, name));
    original.is_some_and(|original| !transfer::is_lacked(objects, outer, original))
}

/// The end of a message that offers the one of `names` nearest to `name`, if any is near.
pub(crate) fn suggest(name: &str, names: impl Iterator<Item = String>) -> String {
    ext::hint(&ext::nearest(name, Vec::from_iter(names).iter().map(String::as_str)))
}
