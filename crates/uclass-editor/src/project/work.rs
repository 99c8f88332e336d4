//! A project's state without its store, from which a new store is built.
//!
//! That is how work comes back after a crash. It is also how a level is closed or given another file,
//! since a store cannot forget the classes and the edits that came with one.

use std::collections::BTreeMap;

use uclass::prelude::*;
use uclass::{Document, FileSource};

use super::{DefaultEdit, Draft, NewStore, Project, Unsaved};
use crate::Result;
use crate::edits::clipboard;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Work {
    pub(crate) levels: Vec<String>,
    /// The other files that are loaded for their classes and templates.
    pub(crate) definitions: Vec<String>,
    /// The files that have unsaved changes.
    pub(crate) drafts: BTreeMap<String, Draft>,
    /// The level that has no file, as TOML.
    pub(crate) untitled: Option<String>,
    pub(crate) defaults: Vec<DefaultEdit>,
}

impl Project {
    pub(crate) fn start(new_store: NewStore, work: &Work) -> Result<Project> {
        let mut project = Project::empty(new_store, work.drafts.clone())?;
        for path in &work.levels {
            project.open(path)?;
        }
        for path in work.definitions.iter().chain(work.drafts.keys()) {
            if !project.is_loaded(path) && project.exists(path) {
                project.load_definitions(path)?;
            }
        }
        if project.levels.is_empty() {
            let level = project.add_untitled()?;
            if let Some(text) = &work.untitled {
                clipboard::restore(&mut project, level, text)?;
            }
        }
        project.repeat_default_edits(&work.defaults);
        for path in work.drafts.keys() {
            project.saved.get_mut(path).into_iter().for_each(|saved| *saved = None);
        }
        project.objects.clear_history();
        Ok(project)
    }

    /// Another project of the same game.
    pub(crate) fn restart(&self, work: &Work) -> Result<Project> {
        Project::start(self.new_store.clone(), work)
    }

    pub(crate) fn work(&mut self, unsaved: &Unsaved) -> Result<Work> {
        let mut drafts = BTreeMap::new();
        for (path, document) in &unsaved.documents {
            let content = self.content(path, document.as_ref().map_err(Clone::clone)?)?;
            let as_loaded = || (!self.has_changed_on_disk(path)).then(|| self.drafts.on_disk(path));
            let base = self.drafts.get(path).map_or_else(as_loaded, |draft| draft.base);
            drafts.insert(path.clone(), Draft { content, base });
        }
        for path in &unsaved.tables {
            drafts.extend(self.drafts.get(path).map(|draft| (path.clone(), draft)));
        }
        let untitled = match self.untitled().filter(|_| unsaved.has_untitled) {
            Some(level) => Some(self.document_of(level)?.1.to_toml()?),
            None => None,
        };
        let is_shared = |saved: &Document| saved.root.subobjects.is_empty();
        let others = self.saved.iter().filter(|(path, saved)| {
            self.level_at(path).is_none() && saved.as_ref().is_none_or(is_shared)
        });
        Ok(Work {
            levels: self.levels.iter().filter_map(|level| level.path.clone()).collect(),
            definitions: others.map(|(path, _)| path.clone()).collect(),
            drafts,
            untitled,
            defaults: unsaved.defaults.clone(),
        })
    }

    /// With the comments and the spelling that the file has.
    fn content(&self, path: &str, document: &Document) -> Result<Vec<u8>> {
        if !path.to_ascii_lowercase().ends_with(".toml") {
            return Ok(document.to_binary()?);
        }
        let class = |name: &str| self.objects.find_class(name).ok();
        let same_class = |old: &str, new: &str| {
            old == new || class(old).is_some_and(|old| Some(old) == class(new))
        };
        let old = self.drafts.read(path).ok().and_then(|old| String::from_utf8(old).ok());
        let over = old.and_then(|old| document.to_toml_over(path, &old, same_class).ok());
        Ok(over.map_or_else(|| document.to_toml(), Ok)?.into_bytes())
    }

    /// The work without the changes to one level. Actors that have moved into it or out of it go back,
    /// or they would be in two files or in none.
    pub(crate) fn work_without(&mut self, level: Obj<Level>) -> Result<Work> {
        let mut moves = Vec::new();
        for home in &self.levels {
            for &actor in &home.filed_actors {
                let now = self.level_of(actor.upcast()).map_or(home.root, |now| now.root);
                if now != home.root && [now, home.root].contains(&level) {
                    moves.push((actor, home.root));
                }
            }
        }
        moves.sort();
        self.objects.transaction("Move back", |objects| {
            moves.iter().try_for_each(|&(actor, home)| objects.reparent_unique(actor, home))
        })?;
        let (path, mut unsaved) =
            (self.level(level).and_then(|it| it.path.clone()), self.unsaved());
        match &path {
            Some(path) => _ = unsaved.documents.remove(path),
            None => unsaved.has_untitled = false,
        }
        let work = self.work(&unsaved);
        if !moves.is_empty() {
            self.objects.undo()?;
        }
        work
    }

    /// Writes a level to another file, and gives the project in which that is open in its place. The
    /// old file stays as it is.
    pub(crate) fn save_copy(&mut self, level: Obj<Level>, path: &str) -> Result<Project> {
        let old = self.level(level).and_then(|level| level.path.clone()).ok_or("it has no file")?;
        let unsaved = self.unsaved();
        let mut work = self.work(&unsaved)?;
        // In a store of its own, so that this one knows nothing of the copy if a step fails.
        let mut scratch = self.restart(&work)?;
        let root = scratch.open(&old)?;
        scratch.objects.save_with(Save::to(path).root(root).overwrite())?;
        work.drafts.remove(&old);
        work.levels.iter_mut().filter(|own| **own == old).for_each(|own| *own = path.into());
        self.restart(&work)
    }
}
