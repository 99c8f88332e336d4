//! Loading an actor from a file that is older than its class's root component.

use std::ops::Range;
use std::sync::OnceLock;

use uclass_core::extend::{Member, retype};
use uclass_core::{Class, IsA, Obj, Object, Objects};

use super::root_of;
use crate::lifecycle::{actor_state, actor_state_mut};
use crate::privileged::unchecked;
use crate::{Actor, Transform};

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
        let place = objects[root].relative_transform.then(objects[actor].rootless_transform);
        objects[root].relative_transform = place;
        unchecked::revert_rootless_transform(objects, actor);
        note_migration(objects, actor, place);
    }
}

/// The properties of an object from a file that only a world's own start-up has changed, so that a save
/// leaves them out. Those of [`migrate_placement`] are among them until play moves the actor.
pub fn as_loaded(objects: &Objects, object: Obj) -> &'static [&'static str] {
    const OF_ACTOR: &[&str] = &["constructed", "construction", "rootless_transform"];
    let unmoved_root = |actor: Obj<Actor>| {
        let place = migrated_place(objects, actor)?;
        root_of(objects, actor).filter(|&root| objects[root].relative_transform == place)
    };
    match object.cast::<Actor>(objects) {
        Some(actor) if unmoved_root(actor).is_some() => OF_ACTOR,
        Some(_) => &OF_ACTOR[..2],
        None => match objects.outer(object).and_then(|outer| unmoved_root(retype(outer))) {
            Some(root) if root.upcast() == object => &["relative_transform"],
            _ => &[],
        },
    }
}

/// Makes [`as_loaded`] treat `to` as it does `from`, whose values it has taken over.
pub fn copy_as_loaded(objects: &mut Objects, from: Obj<Actor>, to: Obj<Actor>) {
    if let Some(place) = migrated_place(objects, from) {
        note_migration(objects, to, place);
    }
}

fn migrated_place(objects: &Objects, actor: Obj<Actor>) -> Option<Transform> {
    actor_state(objects, actor)?.record.extras.as_ref()?.migrated
}

fn note_migration(objects: &mut Objects, actor: Obj<Actor>, place: Transform) {
    if let Some(state) = actor_state_mut(objects, actor) {
        state.record.extras_mut().migrated = Some(place);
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
