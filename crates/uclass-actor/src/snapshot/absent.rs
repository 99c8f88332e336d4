//! What a restored snapshot says of objects that the program lacks, kept for the next snapshot.

use std::collections::BTreeMap;

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::{PathOf, Paths, Snapshot};
use crate::lifecycle::actor_state;

pub(crate) struct Absent {
    snapshot: Snapshot,
    /// Both go by the snapshot's paths.
    present: Paths,
    placeholders: Paths,
}

/// Takes entries from the restored snapshot to a new one, in which paths can differ.
pub(crate) struct Carry<'a> {
    absent: &'a Absent,
    objects: &'a Objects,
    path: PathOf<'a>,
}

impl Carry<'_> {
    /// The new path of a placeholder that is still there.
    pub(crate) fn placeholder(&self, old: &str) -> Option<String> {
        (self.path)(*self.absent.placeholders.get(old)?)
    }

    /// The new path of any object that is still there.
    pub(crate) fn any(&self, old: &str) -> Option<String> {
        self.placeholder(old).or_else(|| (self.path)(*self.absent.present.get(old)?))
    }

    /// Whether the placeholder is an actor, whose life span runs like any other.
    pub(crate) fn is_actor(&self, old: &str) -> bool {
        let state = |&it: &Obj| actor_state(self.objects, retype(it));
        self.absent.placeholders.get(old).and_then(state).is_some()
    }

    pub(crate) fn list(&self, old: &[String], new: &mut Vec<String>) {
        let mut carried: indexmap::IndexSet<_> =
            old.iter().filter_map(|it| self.placeholder(it)).collect();
        new.iter().for_each(|it| _ = carried.shift_remove(it));
        new.extend(carried);
    }

    pub(crate) fn map<V: Clone>(&self, old: &BTreeMap<String, V>, new: &mut BTreeMap<String, V>) {
        for (path, value) in
            old.iter().filter_map(|(it, value)| Some((self.placeholder(it)?, value)))
        {
            new.entry(path).or_insert_with(|| value.clone());
        }
    }
}

impl Absent {
    /// `None` if nothing is missing.
    pub(crate) fn new(
        snapshot: &Snapshot,
        present: &Paths,
        placeholders: &Paths,
    ) -> Option<Box<Absent>> {
        (!placeholders.is_empty()).then(|| {
            let (present, placeholders) = (present.clone(), placeholders.clone());
            Box::new(Absent { snapshot: snapshot.clone(), present, placeholders })
        })
    }

    pub(super) fn add_to(
        &self,
        new: &mut Snapshot,
        objects: &Objects,
        path: PathOf<'_>,
        warnings: &mut Vec<String>,
    ) {
        let (old, carry) = (&self.snapshot, Carry { absent: self, objects, path });
        carry.map(&old.actors, &mut new.actors);
        carry.list(&old.remote_owned, &mut new.remote_owned);
        carry.map(&old.life_spans, &mut new.life_spans);
        carry.list(&old.registered, &mut new.registered);
        carry.map(&old.places, &mut new.places);
        new.ticking.carry_over(&old.ticking, &carry, warnings);
        new.timers.carry_over(&old.timers, &carry, new.time - old.time);
    }
}
