//! Writing what is unsaved. Files refer to each other, so all are saved together.

use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsStr;
use std::path::Path;

use uclass::prelude::*;
use uclass::{Document, FileError, FileSource};

use super::Project;
use crate::Result;

/// Saving one file can change what another says of it, as of an actor that has moved there.
const MOST_ROUNDS: usize = 3;

impl Project {
    /// The files that a save would write, and in which it would drop someone else's changes.
    pub(crate) fn conflicts(&mut self) -> Vec<String> {
        let due = self.due_files();
        due.into_iter().filter(|path| self.has_changed_on_disk(path)).collect()
    }

    /// A draft whose changes were all undone counts too, since another file may import it.
    fn due_files(&mut self) -> BTreeSet<String> {
        self.unsaved().files().cloned().chain(self.drafts.paths()).collect()
    }

    /// Returns the files that it has written. Only those that the user has `agreed` to are saved over
    /// other work.
    pub(crate) fn save(&mut self, agreed: &[String]) -> Result<BTreeSet<String>> {
        // A panic in `define` may have left it on.
        self.drafts.set_drafting(false);
        let mut written = BTreeSet::new();
        for _ in 0..MOST_ROUNDS {
            let mut saves = VecDeque::new();
            for path in self.due_files() {
                let is_agreed = agreed.contains(&path);
                if !is_agreed && self.has_changed_on_disk(&path) {
                    return Err(format!("`{path}` has changed on disk, and was not saved").into());
                } else if self.is_data_file(&path) {
                    let saved = self.drafts.write(&path, &self.drafts.read(&path)?);
                    saved.map_err(|error| format!("cannot write `{path}`: {error}"))?;
                    written.insert(path);
                } else {
                    let save = self.save_of(&path);
                    saves.push_back((path, if is_agreed { save.overwrite() } else { save }));
                }
            }
            if saves.is_empty() {
                break;
            }
            let (mut done, mut outcome) = save_in_some_order(&mut self.objects, saves.clone());
            if outcome.is_err() {
                self.save_unchanged_definitions();
                saves.retain(|(path, _)| !done.contains(path));
                let more;
                (more, outcome) = save_in_some_order(&mut self.objects, saves);
                done.extend(more);
            }
            done.iter().for_each(|path| self.mark_as_saved(path));
            written.extend(done);
            outcome?;
        }
        Ok(written)
    }

    /// The store may want a file saved first whose text stays the same: a value that a class had from an
    /// edited Rust class is written as its own, and can later become that.
    fn save_unchanged_definitions(&mut self) {
        let mut saves = VecDeque::new();
        for (path, saved) in &self.saved {
            let has_definitions =
                |it: &&Document| !(it.classes.is_empty() && it.templates.is_empty());
            if let Some(saved) = saved.as_ref().filter(has_definitions)
                && self.objects.to_document(self.save_of(path)).as_ref() == Ok(saved)
                && !self.has_changed_on_disk(path)
            {
                saves.push_back((path.clone(), self.save_of(path)));
            }
        }
        // A refusal that matters comes again from the file that has waited.
        _ = save_in_some_order(&mut self.objects, saves);
    }

    /// Gives the level that has no file its first, and saves all. The user has agreed to replace one
    /// that is there.
    pub(crate) fn save_untitled(
        &mut self,
        path: &str,
        agreed: &[String],
    ) -> Result<BTreeSet<String>> {
        let level = self.levels.first_mut().ok_or("no level is open")?;
        let root = level.root;
        level.path = Some(path.into());
        self.saved.insert(path.into(), None);
        let outcome = self.save(&[agreed, &[path.into()]].concat());
        if self.objects.file_of(root).is_none() {
            self.levels[0].path = None;
            self.saved.remove(path);
        } else if let Some(name) = Path::new(path).file_stem().and_then(OsStr::to_str) {
            // Paths show it, as they would after a load. One that no object can have is no loss.
            _ = self.objects.rename(root, name);
        }
        outcome
    }

    /// Makes a class or a template, and gives it a home in the draft of a file, as one step. Without a
    /// home, each level that uses it would be saved with a copy.
    pub(crate) fn define(
        &mut self,
        label: &str,
        path: &str,
        define: impl FnOnce(&mut Objects, Save) -> Result<(Obj, Save)>,
    ) -> Result<Obj> {
        if self.is_data_file(path) {
            return Err(format!("`{path}` is a table").into());
        } else if self.exists(path) && !self.is_loaded(path) {
            self.load_definitions(path)?;
        } else if self.has_changed_on_disk(path) {
            return Err(format!("`{path}` has changed on disk; reload it first").into());
        }
        let (is_new, own) = (!self.is_loaded(path), self.save_of(path));
        let others = self.unsaved().documents.into_keys();
        let others = others.filter(|other| other != path && !self.has_changed_on_disk(other));
        let others = Vec::from_iter(others.map(|other| (other.clone(), self.save_of(&other))));
        let drafts = self.drafts.clone();
        let defined = self.objects.transaction(label, |objects| {
            let (defined, save) = define(objects, own)?;
            drafts.set_drafting(true);
            // It is refused while something that it is made from has unsaved changes.
            let outcome = objects.save_with(save.clone()).or_else(|_| {
                let all = others.into_iter().chain([(path.to_owned(), save)]);
                save_in_some_order(objects, all.collect()).1
            });
            drafts.set_drafting(false);
            Result::<Obj>::Ok(outcome.map(|()| defined)?)
        })?;
        if is_new {
            self.saved.insert(path.into(), Some(Default::default()));
        }
        Ok(defined)
    }
}

/// A file is refused until those are saved whose new objects or edited templates it uses. Returns
/// the ones that were saved, also if another has failed.
fn save_in_some_order(
    objects: &mut Objects,
    mut saves: VecDeque<(String, Save)>,
) -> (Vec<String>, Result<(), FileError>) {
    let (mut done, mut refusals) = (Vec::new(), Vec::new());
    while refusals.len() < saves.len()
        && let Some((path, save)) = saves.pop_front()
    {
        match objects.save_with(save.clone()) {
            Ok(()) => {
                done.push(path);
                refusals.clear();
            }
            Err(error) => {
                refusals.push(error);
                saves.push_back((path, save));
            }
        }
    }
    let faults = Vec::from_iter(refusals.iter().flat_map(FileError::diagnostics).cloned());
    (done, if faults.is_empty() { Ok(()) } else { Err(FileError::new(faults)) })
}
