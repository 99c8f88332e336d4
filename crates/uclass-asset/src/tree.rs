//! What loading and saving ask about the objects of a store.
//!
//! This is the one module that reads objects through core's hidden API, which answers from the
//! store's own tables where the public one would take several lookups.

use uclass_core::__private::{ext, transfer};
use uclass_core::extend::{LeafSet, did_you_mean};
use uclass_core::{Error, Name, Obj, Objects, Value};

use crate::{Data, UnknownData, Values};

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
        objects.archetype(outer).and_then(|source| objects.subobject_named(source, name));
    original.is_some_and(|original| !transfer::is_lacked(objects, outer, original))
}

/// The end of a message that offers the one of `names` nearest to `name`, if any is near.
pub(crate) fn suggest(name: &str, names: impl Iterator<Item = String>) -> String {
    did_you_mean(name, Vec::from_iter(names).iter().map(String::as_str))
}

/// Fails for what no object can be called.
pub(crate) fn check_name(name: Name) -> Result<(), Error> {
    transfer::check_name(name)
}

/// The next number of each stem from which the store has generated a name.
pub(crate) fn numbering(objects: &Objects) -> Values {
    ext::numbering(objects).map(|(stem, next)| (stem.into(), Data::Int(next.into()))).collect()
}

/// Whether an engine keeps state for an object of the tree, as a world does for its actors.
pub(crate) fn is_run_by_engine(objects: &Objects, root: Obj) -> bool {
    transfer::has_fixed_objects(objects, root)
}

/// Whether the object is the copy of a subobject of its outer's archetype. It must be live.
#[inline]
pub(crate) fn is_inherited(objects: &Objects, object: Obj) -> bool {
    transfer::is_inherited(objects, object)
}

/// The subobjects that get entries: those that are neither transient nor holders of unknown data.
#[inline]
pub(crate) fn saved_subobjects(objects: &Objects, outer: Obj) -> impl Iterator<Item = Obj> {
    transfer::lasting_subobjects::<UnknownData>(objects, outer)
}

/// The saved subobjects of `archetype` that `copy`, which is made from it, should have copies of.
#[inline]
pub(crate) fn expected_subobjects(
    objects: &Objects,
    copy: Obj,
    archetype: Obj,
) -> impl Iterator<Item = Obj> {
    saved_subobjects(objects, archetype)
        .filter(move |&part| transfer::is_lacked(objects, copy, part))
}

/// The leaves that a live object overrides, without those that only its engine has pinned.
pub(crate) fn chosen_leaves(objects: &Objects, object: Obj) -> LeafSet {
    transfer::own_leaves(objects, object, false)
}

/// If config has set this leaf of a data-defined class's CDO: what the class itself gave it, if anything.
pub(crate) fn unconfigured_value(
    objects: &Objects,
    cdo: Obj,
    leaf: usize,
) -> Option<Option<Value>> {
    transfer::authored_value(objects, cdo, leaf)
}

/// The former names of this very template, oldest first, without those of its archetypes.
pub(crate) fn own_aliases(objects: &Objects, template: Obj) -> &[Name] {
    transfer::declared_aliases(objects, template)
}

/// Puts into `names` those from the live `target` up to just inside `scope`. `None` if it is not in
/// there, or is not saved.
#[inline]
pub(crate) fn way_up(
    objects: &Objects,
    target: Obj,
    scope: Obj,
    names: &mut Vec<Name>,
) -> Option<()> {
    transfer::names_inside(objects, target, scope, names)
}

/// Starts to load the object into the processor's cache.
#[inline]
pub(crate) fn prefetch(objects: &Objects, object: Obj) {
    transfer::prefetch(objects, object);
}

/// What a save needs to know of each object, found with one lookup.
#[derive(Clone, Copy)]
pub(crate) struct Standing {
    pub(crate) name: Name,
    /// Null if it has none.
    pub(crate) archetype: Obj,
    pub(crate) is_owned: bool,
    pub(crate) is_template: bool,
    /// False only if it has no subobjects.
    pub(crate) is_outer: bool,
}

impl Standing {
    /// `None` if the object is gone.
    #[inline(always)]
    pub(crate) fn of(objects: &Objects, object: Obj) -> Option<Standing> {
        let transfer::Standing { name, archetype, is_owned, is_template, is_outer } =
            transfer::standing(objects, object)?;
        Some(Standing { name, archetype, is_owned, is_template, is_outer })
    }
}
