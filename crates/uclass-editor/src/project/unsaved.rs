//! Finding out what differs from the files.

use std::collections::{BTreeMap, BTreeSet};

use uclass::prelude::*;
use uclass::{Document, FileError};

use super::{DefaultEdit, OpenLevel, Project};

/// All that would be lost if the editor ended now. Working it out reads every open level.
#[derive(Default)]
pub(crate) struct Unsaved {
    /// What each changed file of objects would be saved as.
    pub(super) documents: BTreeMap<String, Result<Document, FileError>>,
    pub(super) tables: BTreeSet<String>,
    /// The level without a file has actors.
    pub(crate) has_untitled: bool,
    pub(crate) defaults: Vec<DefaultEdit>,
}

impl Unsaved {
    pub(crate) fn files(&self) -> impl Iterator<Item = &String> {
        self.documents.keys().chain(&self.tables)
    }

    pub(crate) fn names(&self) -> Vec<String> {
        Unsaved::list(self.has_untitled, self.files(), &self.defaults)
    }

    /// What the user is told is unsaved.
    pub(crate) fn list<'a>(
        has_untitled: bool,
        files: impl Iterator<Item = &'a String>,
        defaults: &[DefaultEdit],
    ) -> Vec<String> {
        let defaults = (!defaults.is_empty()).then(|| "the defaults of Rust classes".into());
        has_untitled
            .then(|| "Untitled".into())
            .into_iter()
            .chain(files.cloned())
            .chain(defaults)
            .collect()
    }

    pub(crate) fn has(&self, level: &OpenLevel) -> bool {
        level.path.as_ref().map_or(self.has_untitled, |path| self.documents.contains_key(path))
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_untitled && self.files().next().is_none() && self.defaults.is_empty()
    }
}

impl Project {
    pub(crate) fn unsaved(&mut self) -> Unsaved {
        let mut documents = BTreeMap::new();
        for (path, saved) in &self.saved {
            let now = self.objects.to_document(self.save_of(path));
            let is_same = match (saved, &now, self.level_at(path)) {
                (None, ..) => false,
                (Some(saved), now, Some(_)) => now.as_ref() == Ok(saved),
                // Of a file that is not open, only the game in play can change the objects.
                (Some(saved), Ok(now), None) => {
                    (&saved.classes, &saved.templates) == (&now.classes, &now.templates)
                }
                (Some(_), Err(_), None) => true,
            };
            documents.extend((!is_same).then(|| (path.clone(), now)));
        }
        let has_actors = |level| self.objects.subobjects(level).next().is_some();
        Unsaved {
            documents,
            tables: self.drafts.paths().into_iter().filter(|it| self.is_data_file(it)).collect(),
            has_untitled: self.untitled().is_some_and(has_actors),
            defaults: self.default_edits(),
        }
    }
}
