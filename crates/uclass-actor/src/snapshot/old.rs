//! What the unused halves of `tick::format1` still name.
#![allow(dead_code)]

use std::collections::BTreeMap;

use indexmap::IndexSet;
use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use crate::World;
use crate::lifecycle::{actor_state, components_in};
use crate::world::world_members;

pub(crate) type PathOf<'a> = &'a dyn Fn(Obj) -> Option<String>;
type Paths = BTreeMap<String, Obj>;

/// The live objects that a save game knows of.
pub(crate) struct Restored<'a> {
    paths: &'a Paths,
    all: IndexSet<Obj>,
}

impl Restored<'_> {
    pub(crate) fn find(&self, path: &str) -> Option<Obj> {
        self.paths.get(path).copied()
    }

    pub(crate) fn contains(&self, object: Obj) -> bool {
        self.all.contains(&object)
    }
}

/// The snapshot that was last restored, and the objects that its paths led to.
pub(crate) struct PlaceholderState {
    present: Paths,
    placeholders: Paths,
}

/// Takes entries from the restored snapshot to a new one, in which paths can differ.
pub(crate) struct CarryOver<'a> {
    placeholder_state: &'a PlaceholderState,
    objects: &'a Objects,
    path: PathOf<'a>,
}

impl CarryOver<'_> {
    /// The new path of a placeholder that is still there.
    pub(crate) fn placeholder(&self, old: &str) -> Option<String> {
        (self.path)(*self.placeholder_state.placeholders.get(old)?)
    }

    /// The new path of any object that is still there.
    pub(crate) fn any(&self, old: &str) -> Option<String> {
        self.placeholder(old).or_else(|| (self.path)(*self.placeholder_state.present.get(old)?))
    }

    /// Whether the placeholder is an actor, whose life span runs like any other.
    pub(crate) fn is_actor(&self, old: &str) -> bool {
        let state = |&placeholder: &Obj| actor_state(self.objects, retype(placeholder));
        self.placeholder_state.placeholders.get(old).and_then(state).is_some()
    }

    pub(crate) fn list(&self, old: &[String], new: &mut Vec<String>) {
        let mut carried: indexmap::IndexSet<_> =
            old.iter().filter_map(|path| self.placeholder(path)).collect();
        new.iter().for_each(|path| _ = carried.shift_remove(path));
        new.extend(carried);
    }

    pub(crate) fn map<V: Clone>(&self, old: &BTreeMap<String, V>, new: &mut BTreeMap<String, V>) {
        for (path, value) in
            old.iter().filter_map(|(path, value)| Some((self.placeholder(path)?, value)))
        {
            new.entry(path).or_insert_with(|| value.clone());
        }
    }
}

pub(crate) fn actors_and_components(
    objects: &Objects,
    world: Obj<World>,
) -> impl Iterator<Item = Obj> {
    world_members(objects, world).flat_map(|actor| {
        std::iter::once(actor.upcast())
            .chain(components_in(objects, actor.upcast()).map(Obj::upcast))
    })
}
