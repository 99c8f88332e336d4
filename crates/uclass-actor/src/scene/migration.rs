//! Loading an actor from a file that is older than its class's root component.

use std::ops::Range;
use std::sync::OnceLock;

use uclass_core::extend::{Member, retype};
use uclass_core::{Class, IsA, Obj, Object, Objects};

use super::root_of;
use crate::Actor;
use crate::privileged::unchecked;

static ROOTLESS: BuiltInProperty = BuiltInProperty::named("rootless_transform");
static RELATIVE: BuiltInProperty = BuiltInProperty::named("relative_transform");

/// Moves an actor that was saved before its class had a root component to where it was saved.
///
/// Such a file sets [`Actor::rootless_transform`], and not the root's transform. This composes the
/// root's with it, and does nothing to any other actor. A world does so to each actor that enters it;
/// call this to see the same places in a level that is in no world.
pub fn migrate_placement(objects: &mut Objects, actor: Obj<Actor>) {
    if ROOTLESS.is_pinned_in(objects, actor)
        && let Some(root) = root_of(objects, actor)
        && !RELATIVE.is_pinned_in(objects, root)
    {
        let placement = objects[actor].rootless_transform;
        objects[root].relative_transform = objects[root].relative_transform.then(placement);
        unchecked::revert_rootless_transform(objects, actor);
    }
}

/// The properties of an object from a file that only a world's own start-up changes, so that a save
/// leaves them out.
#[inline]
pub fn as_loaded(objects: &Objects, object: Obj) -> &'static [&'static str] {
    match object.cast::<Actor>(objects) {
        Some(_) => &["constructed", "construction"],
        None => &[],
    }
}

/// Whether the actor's `rootless_transform` is pinned, or differs from its archetype's.
pub(crate) fn has_own_rootless_transform(objects: &Objects, actor: Obj<Actor>) -> bool {
    let archetype = objects.archetype(actor).and_then(|own| objects.get::<Actor>(retype(own)));
    ROOTLESS.is_pinned_in(objects, actor)
        || archetype.is_none_or(|own| own.rootless_transform != objects[actor].rootless_transform)
}

/// A property of a built-in class, whose leaves have the same numbers in every subclass and store.
struct BuiltInProperty {
    name: &'static str,
    leaves: OnceLock<Range<usize>>,
}

impl BuiltInProperty {
    const fn named(name: &'static str) -> BuiltInProperty {
        BuiltInProperty { name, leaves: OnceLock::new() }
    }

    /// Whether any part of it was set from a file or through reflection. `T` declares it.
    fn is_pinned_in<T: IsA<Object>>(&self, objects: &Objects, object: Obj<T>) -> bool {
        let Some(pinned) = objects.pinned_leaves(object) else { return false };
        let leaves = self.leaves.get_or_init(|| {
            let class = objects.class_info(Class::of::<T>());
            let mut members = class.into_iter().flat_map(Member::all);
            members.find(|member| member.name == self.name).expect("the class declares it").leaves
        });
        leaves.clone().any(|leaf| pinned.contains(leaf))
    }
}
