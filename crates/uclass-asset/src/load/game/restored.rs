//! What a restore has put in place, and its last step.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use uclass_core::extend::LeafSet;
use uclass_core::{Obj, Objects, Root};

use super::stage::{Kind, Stage};
use crate::builder::{Builder, restoring};
use crate::save_game::Baselines;
use crate::{Diagnostic, UnknownData, diagnostic, tree};

/// The objects that a save game or a packed tree lists, outers first. Any other in the tree has come to
/// its file or class since.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Listed {
    /// Those that a file has made.
    pub placed: Vec<Obj>,
    /// Those that were made from a class or a template, and their subobjects.
    pub made: Vec<Obj>,
    /// Those of both lists that stand for objects which the program lacks.
    pub placeholders: Vec<Obj>,
    /// A save of format 1 has only these leaves of each placed object.
    pub only: Option<HashMap<Obj, LeafSet>>,
}

/// What is left of a restore once the objects are in place. The engine starts them before that.
#[derive(Debug)]
#[must_use = "`finish` calls `post_restore`"]
pub struct Restored {
    name: String,
    to_tell: Vec<Obj>,
    pub(super) numbering: Option<restoring::Numbering>,
    warnings: Vec<Diagnostic>,
    _guards: Vec<Root>,
}

impl Stage {
    /// `present` gives the handle that a staged object has now.
    pub(super) fn into_restored(
        mut self,
        objects: &mut Objects,
        present: impl Fn(Obj) -> Obj,
    ) -> (Listed, Restored) {
        let (name, warnings) = (self.name().to_owned(), self.take_faults());
        self.note_imports(objects, present(self.found.top));
        let found = &mut self.found;
        let only = found.only.take();
        let list = |wanted: fn(Kind) -> bool| found.of_kind(wanted).map(&present).collect();
        let mut listed = Listed {
            placed: list(|kind| kind == Kind::Placed),
            made: list(|kind| kind != Kind::Placed),
            placeholders: list(|kind| kind == Kind::Placeholder),
            only: only.map(|only| {
                only.into_iter().map(|(object, leaves)| (present(object), leaves)).collect()
            }),
        };
        if UnknownData::may_exist(objects) {
            let placed = listed.placed.iter().copied();
            listed
                .placeholders
                .extend(placed.filter(|&object| UnknownData::is_placeholder(objects, object)));
        }
        let to_tell = found.to_tell.iter().copied().map(&present).collect();
        let loose =
            found.guards.iter().chain(&found.templates).map(|guard| present(guard.handle()));
        let _guards =
            Vec::from_iter(loose).into_iter().map(|object| object.root(objects)).collect();
        (listed, Restored { name, to_tell, numbering: None, warnings, _guards })
    }
}

impl Restored {
    /// Notes that the engine has given a property a value in place of a saved one that could not be
    /// applied. That one is dropped, where a later save would otherwise write it back.
    pub fn supersede(&self, objects: &mut Objects, object: Obj, property: &str) {
        let root = tree::outwards(objects, object)
            .find(|&outer| Baselines::file(objects, outer).is_some());
        let from_file = root.map_or(0, |root| Baselines::unknown_count(objects, root, object));
        let values = UnknownData::kept(objects, object).map_or(&[][..], |kept| &kept.values);
        let last = values.iter().rposition(|value| value.path == [property]);
        if let Some(last) = last.filter(|&last| last >= from_file) {
            // The holder is there already, and only adding one can fail.
            _ = UnknownData::keep(&mut Builder::new(objects), object, |kept| {
                _ = kept.values.remove(last)
            });
        }
    }

    /// Calls `post_restore`, on inner objects first. It logs and returns the restore's warnings, with
    /// those of the engine.
    ///
    /// # Panics
    /// If a hook does, once all have had their turn.
    pub fn finish(mut self, objects: &mut Objects, warnings: Vec<String>) -> Vec<Diagnostic> {
        self.numbering.inspect(|numbering| restoring::resume_numbering(objects, numbering));
        let mut first_panic = None;
        for object in self.to_tell {
            let outcome =
                catch_unwind(AssertUnwindSafe(|| restoring::call_post_restore(objects, object)));
            first_panic = first_panic.or(outcome.err());
        }
        if let Some(panic) = first_panic {
            resume_unwind(panic);
        }
        self.warnings.iter().for_each(diagnostic::log);
        self.warnings.extend(diagnostic::logged_warnings(&self.name, warnings));
        self.warnings
    }
}
