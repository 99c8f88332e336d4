//! The names of a table's rows.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

use uclass_asset::{Diagnostic, Severity};

use super::Rows;
use crate::suggest::nearest;

/// How many names before a misspelt one, in the order of the alphabet, the search for it starts.
const NEIGHBOURS: usize = 1024;
/// How many rows a warning lists.
const MOST_LISTED: usize = 5;

#[derive(Default)]
pub(crate) struct RowNames {
    pub(crate) in_order: Vec<Arc<str>>,
    /// By name and by alias.
    positions: HashMap<Arc<str>, usize>,
    /// The path of each file, with the position of its first row.
    files: Vec<(String, usize)>,
    /// Made for the first suggestion.
    sorted: OnceLock<Vec<Arc<str>>>,
}

impl RowNames {
    /// The path of the file that has the row at a position. Past the end, that is the last file.
    pub(crate) fn file_at(&self, position: usize) -> &str {
        self.files.iter().rfind(|(_, first)| *first <= position).map_or("", |(path, _)| path)
    }

    /// Those of the files of one table. A name that is taken is a fault of the later row.
    pub(crate) fn of(files: &mut [Rows<'_>]) -> RowNames {
        let mut names = RowNames::default();
        for rows in files {
            let first = names.in_order.len();
            names.files.push((rows.path().into(), first));
            for (at, (name, aliases)) in std::mem::take(&mut rows.names).into_iter().enumerate() {
                names.in_order.push(name.into());
                let own = Arc::clone(&names.in_order[first + at]);
                for name in std::iter::once(own).chain(aliases.into_iter().map(Arc::from)) {
                    names.take(name, first + at).unwrap_or_else(|fault| rows.report(at, fault));
                }
            }
        }
        names
    }

    fn take(&mut self, name: Arc<str>, position: usize) -> Result<(), String> {
        match self.positions.entry(name) {
            Entry::Vacant(vacant) => _ = vacant.insert(position),
            Entry::Occupied(taken) => {
                let (name, &earlier) = (taken.key().clone(), taken.get());
                let (row, file) = (&self.in_order[earlier], self.file_of(earlier));
                let owner = if *row == name { "an earlier row".into() } else { format!("`{row}`") };
                return Err(format!("{owner} in `{file}` is called `{name}` already"));
            }
        }
        Ok(())
    }

    fn file_of(&self, position: usize) -> &str {
        self.files.iter().rfind(|(_, first)| *first <= position).map_or("", |(path, _)| path)
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// The message for a name that no row has.
    pub(crate) fn missing(&self, name: &str) -> String {
        let sorted = self.sorted.get_or_init(|| {
            let mut sorted = self.in_order.clone();
            sorted.sort();
            sorted
        });
        // A search gives up after some thousand names, so it starts with the likeliest.
        let start = sorted.partition_point(|other| **other < *name).saturating_sub(NEIGHBOURS);
        let candidates = sorted[start..].iter().chain(&sorted[..start]).map(|other| &**other);
        let files = Vec::from_iter(self.files.iter().map(|(path, _)| &**path)).join("` or `");
        let hint = nearest(name, candidates).map(|row| format!("; did you mean `{row}`?"));
        format!("there is no row `{name}` in `{files}`{}", hint.unwrap_or_default())
    }

    /// Warns of the rows that `new` lacks, since objects in play may refer to them.
    pub(crate) fn warn_of_gone(&self, new: &RowNames) -> Option<Diagnostic> {
        let is_gone = |&at: &usize| new.position(&self.in_order[at]).is_none();
        let gone = Vec::from_iter((0..self.in_order.len()).filter(is_gone));
        let listed = Vec::from_iter(gone.iter().take(MOST_LISTED).map(|&at| &*self.in_order[at]));
        let more = match gone.len() - listed.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let message = format!(
            "references in play to `{}`{more} now find no row; a renamed row can list its former \
             name under `aliases`",
            listed.join("`, `")
        );
        Some(Diagnostic::new(Severity::Warning, self.file_of(*gone.first()?), message))
    }
}
