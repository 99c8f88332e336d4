//! Keeping the saved state of objects whose classes this program lacks.
//!
//! Such an object is restored as a placeholder, which neither ticks nor has timers. What the
//! snapshot said of it is kept here and goes into the next snapshot, so that saving again loses
//! nothing.

use std::collections::BTreeMap;

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::{PathOf, PathSnapshot, Paths};
use crate::lifecycle::actor_state;

/// The snapshot that was last restored, and the objects that its paths led to.
pub(crate) struct PlaceholderState {
    snapshot: PathSnapshot,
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

impl PlaceholderState {
    /// `None` if there are no placeholders.
    pub(crate) fn new(
        snapshot: &PathSnapshot,
        present: &Paths,
        placeholders: &Paths,
    ) -> Option<Box<PlaceholderState>> {
        (!placeholders.is_empty()).then(|| {
            let (present, placeholders) = (present.clone(), placeholders.clone());
            Box::new(PlaceholderState { snapshot: snapshot.clone(), present, placeholders })
        })
    }

    pub(super) fn add_to(
        &self,
        new: &mut PathSnapshot,
        objects: &Objects,
        path: PathOf<'_>,
        warnings: &mut Vec<String>,
    ) {
        let (old, carry) = (&self.snapshot, CarryOver { placeholder_state: self, objects, path });
        carry.map(&old.actors, &mut new.actors);
        carry.list(&old.remote_owned, &mut new.remote_owned);
        carry.map(&old.life_spans, &mut new.life_spans);
        carry.list(&old.registered, &mut new.registered);
        carry.map(&old.places, &mut new.places);
        new.ticking.carry_over(&old.ticking, &carry, warnings);
        new.timers.carry_over(&old.timers, &carry, new.time - old.time);
    }
}
