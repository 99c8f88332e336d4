//! Telling what the loading hooks have done to a file's tree from what play has.
//!
//! The next load does the first again, so only the second is a change that a save game would lose.

use std::collections::BTreeSet;

use uclass_core::{Name, Obj, ObjectName, Objects};

use crate::hash::{HashMap, HashSet};
use crate::tree;

/// The outer and the name of each saved object once the hooks had run. It leaves out the trees that had none.
#[derive(Default)]
pub(crate) struct AfterHooks(HashMap<Obj, (Obj, ObjectName)>);

impl AfterHooks {
    pub(super) fn note(&mut self, objects: &Objects, present: impl Iterator<Item = Obj>) {
        self.0.extend(present.filter(|&it| tree::is_saved(objects, it)).filter_map(|object| {
            Some((
                object,
                (objects.outer(object).unwrap_or_default(), objects.object_name(object)?),
            ))
        }));
    }

    /// The same for other objects, which stand for these.
    pub(super) fn mapped(&self, twin: impl Fn(Obj) -> Obj) -> AfterHooks {
        let all =
            self.0.iter().map(|(&it, (outer, name))| (twin(it), (twin(*outer), name.clone())));
        AfterHooks(all.collect())
    }

    /// Follows a reload, which has changed the file's own objects from `old` to `new`.
    pub(super) fn revise(&mut self, objects: &Objects, [old, new]: [&[(Obj, Obj, Name)]; 2]) {
        let places = HashSet::from_iter(new.iter().map(|&(_, outer, name)| (outer, name)));
        for (object, outer, name) in old {
            if !object.is_valid(objects) && !places.contains(&(*outer, *name)) {
                self.0.remove(object);
            }
        }
        self.0.retain(|object, (outer, _)| object.is_valid(objects) || outer.is_valid(objects));
        let is_due = |&&(object, outer, name): &&(Obj, Obj, Name)| {
            self.has(outer) && is_at(objects, object, outer, name)
        };
        let placed = Vec::from_iter(new.iter().filter(is_due).map(|&(object, ..)| object));
        self.note(objects, placed.into_iter());
    }

    pub(crate) fn has(&self, object: Obj) -> bool {
        self.0.contains_key(&object)
    }

    /// For each object, the names of the subobjects that it has lost since.
    pub(crate) fn losses(&self, objects: &Objects) -> HashMap<Obj, BTreeSet<String>> {
        let mut losses = HashMap::<Obj, BTreeSet<String>>::default();
        for (&object, (outer, name)) in &self.0 {
            if !is_at(objects, object, *outer, tree::lend(name)) {
                losses.entry(*outer).or_default().insert(name.to_string());
            }
        }
        losses
    }
}

fn is_at(objects: &Objects, object: Obj, outer: Obj, name: Name) -> bool {
    objects.outer(object) == Some(outer) && tree::name(objects, object) == Some(name)
}
