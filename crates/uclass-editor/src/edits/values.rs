//! Walking trees of objects, and the references in their values.

use uclass::extend::Member;
use uclass::prelude::*;
use uclass::{PropertyFlags, Value};

/// The object and all that is inside it, outers first.
pub(crate) fn tree(objects: &Objects, top: Obj) -> Vec<Obj> {
    let (mut all, mut next) = (vec![top], 0);
    while let Some(&outer) = all.get(next) {
        all.extend(objects.subobjects(outer));
        next += 1;
    }
    all
}

/// The object itself, and then each that it follows.
pub(crate) fn archetypes(objects: &Objects, object: Obj) -> impl Iterator<Item = Obj> {
    std::iter::successors(Some(object), |&heir| objects.archetype(heir))
}

/// The path from `top` to an object inside it.
pub(crate) fn way_to(objects: &Objects, top: Obj, inner: Obj) -> String {
    let outers = std::iter::successors(Some(inner), |&inner| objects.outer(inner));
    let names = outers.take_while(|&outer| outer != top).filter_map(|it| objects.object_name(it));
    let mut names = Vec::from_iter(names.map(|name| name.to_string()));
    names.reverse();
    names.join("/")
}

/// The object that lies in `other` as `inner` does in `top`.
pub(crate) fn twin(objects: &Objects, top: Obj, other: Obj, inner: Obj) -> Option<Obj> {
    if inner == top {
        return Some(other);
    }
    objects.subobject_named(twin(objects, top, other, objects.outer(inner)?)?, objects.name(inner)?)
}

/// The saved properties of the object that hold references, with each of those passed through `map`.
pub(crate) fn redirected(
    objects: &Objects,
    object: Obj,
    map: &dyn Fn(Obj) -> Obj,
) -> Vec<(String, Value)> {
    let members = objects.class_info_of(object).map(Member::all).unwrap_or_default();
    let saved =
        members.into_iter().filter(|it| !it.info.flags().contains(PropertyFlags::TRANSIENT));
    let redirect = |Member { name, .. }| {
        let (mut value, mut has_any) = (objects.get_value(object, &name).ok()?, false);
        for_each_target(&mut value, &mut |target| (*target, has_any) = (map(*target), true));
        has_any.then_some((name, value))
    };
    saved.filter_map(redirect).collect()
}

fn for_each_target(value: &mut Value, visit: &mut dyn FnMut(&mut Obj)) {
    match value {
        Value::Ref(target) if !target.is_null() => visit(target),
        Value::Option(Some(inner)) => for_each_target(inner, visit),
        Value::List(items) => items.iter_mut().for_each(|item| for_each_target(item, visit)),
        Value::Struct(members) | Value::Variant(_, members) => {
            members.iter_mut().for_each(|(_, member)| for_each_target(member, visit));
        }
        Value::Map(entries) => {
            for (key, value) in entries {
                for_each_target(key, visit);
                for_each_target(value, visit);
            }
        }
        _ => {}
    }
}
