//! Classes that move from one file to another while the store has them.

use std::cell::RefCell;

use uclass_core::{Class, Objects};

use super::files::Files;
use super::gather::ParsedFile;
use crate::document::qualified;
use crate::hash::{HashMap, HashSet};
use crate::paths::Format;
use crate::registry::{Record, Registry};

/// Tells which classes their files have given up, so that another may take them over.
pub(super) struct MovedClasses {
    /// A reload may come before that of the file which a class has left, so it reads that.
    reads_files: bool,
    /// The names of the classes of each file that has been asked about.
    listed: RefCell<HashMap<String, HashSet<String>>>,
}

impl MovedClasses {
    pub(super) fn new(files: &Files) -> MovedClasses {
        let reads_files = files.all.iter().any(|file| file.is_reloaded);
        MovedClasses { reads_files, listed: RefCell::default() }
    }

    pub(super) fn has_left(&self, objects: &Objects, class: Class, home: &Record) -> bool {
        let mut listed = self.listed.borrow_mut();
        let names = listed.entry(home.path.clone()).or_insert_with(|| {
            let recorded = || home.classes.iter().map(|filed| filed.name()).collect();
            self.reads_files.then(|| read(objects, home)).flatten().unwrap_or_else(recorded)
        });
        !names.contains(&class.to_string())
    }
}

/// The names of the classes that the file has now, unless it cannot be read.
fn read(objects: &Objects, record: &Record) -> Option<HashSet<String>> {
    let (path, _) = record.stored.as_ref()?;
    match ParsedFile::read(&*Registry::of(objects).source, path, Format::of(path).ok()?) {
        Ok(parsed) => Some(
            parsed.ok()?.packed.classes.iter().map(|(class, _)| qualified(&class.name)).collect(),
        ),
        Err(error) => (error.kind() == std::io::ErrorKind::NotFound).then(HashSet::default),
    }
}
