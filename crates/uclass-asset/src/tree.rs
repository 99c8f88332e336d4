//! What loading and saving ask about the objects of a store.
//!
//! This is the one module that reads objects through core's hidden API, which answers from the
//! store's own tables where the public one would take several lookups.

use uclass_core::__private::privileged;
use uclass_core::extend::{LeafSet, did_you_mean};
use uclass_core::{Name, Obj, ObjectHooks, ObjectName, Objects, Value};

pub(crate) use privileged::{
    ObjectMap, Standing, authored_value, check_name, configured_value, declared_aliases,
    for_each_target, handle_of_nothing, has_edited_native_cdos, has_fixed_objects,
    inner_first_after, is_guarded, is_inherited, leaf_values, names_inside, objects_in_slots,
    prefetch, relocations, slot_count, soft_properties, standing, subobjects_after, template_edits,
    unedited_copy, unfit_targets,
};

use crate::UnknownData;
use crate::builder::restoring::Numbering;

/// The name, good only while `name` or an object so called is there. It must not reach a program.
#[inline]
pub(crate) fn lend(name: &ObjectName) -> Name {
    name.lent()
}

/// The name to search by, unless nothing is called that. It must not be kept.
pub(crate) fn existing_name(text: &str) -> Option<Name> {
    Name::existing(text)
}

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

/// All the store's objects and templates, in no particular order.
pub(crate) fn everything(objects: &Objects) -> impl Iterator<Item = Obj> {
    let cdos = objects.classes().filter_map(|class| class.existing_cdo());
    descendants(objects, cdos.chain(objects.top_level()))
}

/// Whether the object's class has code that runs, and may make subobjects, before a load gives it values.
pub(crate) fn has_post_init(objects: &Objects, object: Obj) -> bool {
    let hooks = privileged::hooks::<dyn ObjectHooks>(objects, object);
    hooks.is_some_and(|hooks| hooks.post_init_properties.is_some())
}

/// The subobject that is called `text`.
pub(crate) fn child_called(objects: &Objects, outer: Obj, text: &str) -> Option<Obj> {
    objects.subobject_named(outer, existing_name(text)?)
}

/// As `Objects::name`, which would keep the text for good. This one is lent by the object.
#[inline]
pub(crate) fn name(objects: &Objects, object: Obj) -> Option<Name> {
    standing(objects, object).map(|standing| standing.name)
}

pub(crate) fn child_names(objects: &Objects, outer: Obj) -> impl Iterator<Item = String> {
    objects.subobjects(outer).filter_map(|child| Some(name(objects, child)?.to_string()))
}

/// The subobject of a template that was once called `name`.
pub(crate) fn formerly_named(objects: &Objects, template: Obj, name: Name) -> Option<Obj> {
    objects.subobjects(template).find(|&child| {
        let mut archetypes = std::iter::successors(Some(child), |&copy| objects.archetype(copy));
        archetypes.any(|original| declared_aliases(objects, original).contains(&name))
    })
}

/// Whether the archetype of `outer` has a subobject `name` that is left out of `outer` by design, as
/// one that the store's role does not need is.
pub(crate) fn is_left_out(objects: &Objects, outer: Obj, name: Name) -> bool {
    let original =
        objects.archetype(outer).and_then(|source| objects.subobject_named(source, name));
    original.is_some_and(|original| !privileged::is_lacked(objects, outer, original))
}

/// Visits each reference in the value.
pub(crate) fn for_each_reference(value: &mut Value, visit: &mut dyn FnMut(&mut Obj)) {
    let inner: Vec<&mut Value> = match value {
        Value::Ref(target) => return visit(target),
        Value::Option(Some(content)) => vec![content],
        Value::List(items) => items.iter_mut().collect(),
        Value::Map(entries) => entries.iter_mut().flat_map(|(key, mapped)| [key, mapped]).collect(),
        Value::Struct(members) | Value::Variant(_, members) => {
            members.iter_mut().map(|(_, member)| member).collect()
        }
        _ => return,
    };
    inner.into_iter().for_each(|inner| for_each_reference(inner, visit));
}

/// The end of a message that offers the one of `names` nearest to `name`, if any is near.
pub(crate) fn suggest(name: &str, names: impl Iterator<Item = String>) -> String {
    did_you_mean(name, Vec::from_iter(names).iter().map(String::as_str))
}

/// The next number of each stem from which the store has generated a name.
pub(crate) fn numbering(objects: &Objects) -> Numbering {
    privileged::numbering(objects).map(|(stem, next)| (stem.into(), next)).collect()
}

/// The names that lead from `top` to `object`, unless that is not inside it or is left out of files.
pub(crate) fn path_inside(objects: &Objects, top: Obj, object: Obj) -> Option<String> {
    let mut names = Vec::new();
    names_inside(objects, object.cast(objects)?, top, &mut names)?;
    Some(Vec::from_iter(names.iter().rev().map(Name::to_string)).join("/"))
}

/// Whether it is one of its outer's `saved_subobjects`.
pub(crate) fn is_saved(objects: &Objects, object: Obj) -> bool {
    !objects.is_transient(object) && object.cast::<UnknownData>(objects).is_none()
}

/// The subobjects that get entries: those that are neither transient nor holders of unknown data.
#[inline]
pub(crate) fn saved_subobjects(objects: &Objects, outer: Obj) -> impl Iterator<Item = Obj> {
    privileged::lasting_subobjects::<UnknownData>(objects, outer)
}

/// The saved subobjects of `archetype` that `copy`, which is made from it, should have copies of.
#[inline]
pub(crate) fn expected_subobjects(
    objects: &Objects,
    copy: Obj,
    archetype: Obj,
) -> impl Iterator<Item = Obj> {
    saved_subobjects(objects, archetype)
        .filter(move |&part| privileged::is_lacked(objects, copy, part))
}

/// The leaves that a live object overrides, without those that only its engine has pinned.
pub(crate) fn chosen_leaves(objects: &Objects, object: Obj) -> LeafSet {
    privileged::own_leaves(objects, object, false)
}
