//! Taking in what has changed on disk. A file with unsaved work is reloaded only when the user says so.

use std::collections::BTreeSet;

use uclass::prelude::*;
use uclass::tools::{Checksum, merge, missing_files, stored_files};

use super::{CLASSES_FILE, Draft, Project, TEMPLATES_FILE, Unsaved};
use crate::Result;

impl Project {
    /// A file that has been deleted has nothing to lose, and does not count.
    pub(super) fn has_changed_on_disk(&self, path: &str) -> bool {
        let Ok(now) = self.drafts.disk.read(path) else { return false };
        match self.drafts.get(path) {
            Some(draft) => draft.base != Some(now),
            None => {
                stored_files(&self.objects).any(|(it, sum)| it == path && sum != Checksum::of(&now))
            }
        }
    }

    fn held_files(&self, unsaved: &Unsaved) -> BTreeSet<String> {
        unsaved.files().cloned().chain(self.drafts.paths()).collect()
    }

    /// The files that have changed both here and on disk, each with the checksum of what is there.
    pub(crate) fn contested(&self, unsaved: &Unsaved) -> Vec<(String, Checksum)> {
        let changed =
            self.held_files(unsaved).into_iter().filter(|it| self.has_changed_on_disk(it));
        changed.map(|path| (path.clone(), self.checksum_on_disk(&path))).collect()
    }

    /// Reloads the files that have changed and have no unsaved work, and returns each with whether that
    /// worked. With `at_once` it does not wait to see whether a file is still being written.
    pub(crate) fn reload(&mut self, unsaved: &Unsaved, at_once: bool) -> Vec<(String, bool)> {
        let held = self.held_files(unsaved);
        self.drafts.hold(held.clone());
        let watched = self.watcher.apply(&mut self.objects).into_iter();
        let mut outcomes = Vec::from_iter(watched.map(|reload| (reload.file, reload.outcome)));
        if at_once {
            self.load_data();
            let stored = stored_files(&self.objects).map(|(path, _)| path.to_owned());
            let changed =
                stored.filter(|path| !held.contains(path) && self.has_changed_on_disk(path));
            let arrived = missing_files(&self.objects).into_iter().filter(|path| self.exists(path));
            for path in Vec::from_iter(changed.chain(arrived)) {
                let outcome = self.objects.reload_file(&path);
                outcomes.push((path, outcome.map(|loaded| loaded.warnings().to_vec())));
            }
        }
        if !outcomes.is_empty() {
            self.settle_reload(&held);
        }
        let note = |(path, outcome): (String, Result<_, _>)| {
            let is_done = outcome.is_ok();
            self.note(&path, outcome);
            (path, is_done)
        };
        let mut all = Vec::from_iter(outcomes.into_iter().map(note));
        all.extend(self.load_shared_files(at_once || all.iter().any(|(_, is_done)| *is_done)));
        all
    }

    pub(super) fn load_data(&mut self) {
        let outcome = self.objects.load_data();
        self.note("tags and tables", outcome);
    }

    /// Loads those that are there and not loaded, and returns each with whether that worked. A fault is
    /// only a warning, since many levels do without them. Unless it `insists`, one that has failed waits
    /// for a change of a file that was to blame.
    pub(super) fn load_shared_files(&mut self, mut insists: bool) -> Vec<(String, bool)> {
        let mut outcomes = Vec::new();
        for path in [CLASSES_FILE, TEMPLATES_FILE] {
            let is_same = |(file, sum): &(String, Checksum)| *sum == self.checksum_on_disk(file);
            if self.saved.contains_key(path)
                || !self.exists(path)
                || !insists && self.blamed.get(path).is_some_and(|files| files.iter().all(is_same))
            {
                continue;
            }
            let outcome = self.load_definitions(path);
            // A template may have lacked its class.
            insists |= outcome.is_ok();
            outcomes.push((path.into(), outcome.is_ok()));
            if let Err(error) = outcome {
                let files = error.diagnostics().iter().map(|fault| fault.file()).chain([path]);
                let files = files.map(|file| (file.into(), self.checksum_on_disk(file))).collect();
                self.blamed.insert(path, files);
                self.note(path, Err(error));
            }
        }
        outcomes
    }

    fn checksum_on_disk(&self, path: &str) -> Checksum {
        Checksum::of(&self.drafts.on_disk(path))
    }

    /// What a reload has changed is no unsaved work.
    fn settle_reload(&mut self, held: &BTreeSet<String>) {
        let unchanged = self.saved.keys().filter(|path| !held.contains(*path)).cloned();
        Vec::from_iter(unchanged).iter().for_each(|path| self.mark_as_saved(path));
        self.track_new_files();
        self.record_reloaded_tables();
    }

    /// Takes in the changes on disk and keeps the user's, as one step.
    pub(crate) fn merge(&mut self, path: &str) -> Result {
        let unsaved = self.unsaved();
        let (held, draft) = (self.held_files(&unsaved), self.drafts.get(path));
        if let Some(Draft { content, base }) = &draft {
            let theirs = self.drafts.disk.read(path)?;
            let base = base.as_ref().filter(|_| !self.is_data_file(path));
            let base =
                base.ok_or("the two versions cannot be merged; keep yours, or take the file's")?;
            let merged = merge((path, base), (path, content), (path, &theirs))?;
            if !merged.conflicts.is_empty() {
                return Err(uclass::FileError::new(merged.conflicts).into());
            }
            self.drafts.set(path, Some(Draft { content: merged.ours.into(), base: Some(theirs) }));
        }
        let loaded =
            self.objects.reload_file(path).inspect_err(|_| self.drafts.set(path, draft))?;
        self.saved.insert(path.into(), None);
        self.settle_reload(&held);
        self.note(path, Ok(loaded.warnings().to_vec()));
        Ok(())
    }

    /// The project without the unsaved changes to one file.
    pub(crate) fn revert(&mut self, path: &str) -> Result<Project> {
        let mut work = match self.level_at(path) {
            Some(level) => self.work_without(level.root)?,
            None => {
                let unsaved = self.unsaved();
                self.work(&unsaved)?
            }
        };
        work.drafts.remove(path);
        self.restart(&work)
    }
}
