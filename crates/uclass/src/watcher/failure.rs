//! A reload that has failed, and what may make it succeed although its file stays the same.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use uclass_asset::tools::{Checksum, resolve_path, stored_files};
use uclass_asset::{Document, FileError, FileExt, FileSource};
use uclass_core::Objects;

use super::tracker::Tracker;

pub(super) struct Failure {
    /// The content that failed to load.
    pub(super) content: Checksum,
    /// What was reported, which is not reported again.
    message: String,
    /// Of the files that the store had then. `None` if the file is malformed, which no other can mend.
    store: Option<u64>,
    /// The files that it needs and the store lacks, each with what it last held.
    needs: BTreeMap<String, (Option<Tracker>, Option<Checksum>)>,
}

impl Failure {
    pub(super) fn new(content: Checksum) -> Failure {
        Failure { content, message: String::new(), store: None, needs: BTreeMap::new() }
    }

    /// Notes an attempt, and tells whether its error is news.
    pub(super) fn note(&mut self, objects: &Objects, path: &str, error: &FileError) -> bool {
        let source = objects.file_source();
        let (named, mut earlier) = (named_by(&*source, path), std::mem::take(&mut self.needs));
        // Such as a script.
        let blamed = error.diagnostics().iter().map(|fault| fault.file().to_owned());
        let mut pending = Vec::from_iter(blamed.filter(|file| file != path));
        self.store = (named.is_some() || !pending.is_empty()).then(|| fingerprint(objects));
        pending.extend(named.into_iter().flatten());
        let loaded: BTreeSet<_> = stored_files(objects).map(|(file, _)| file).collect();
        while let Some(file) = pending.pop() {
            if !loaded.contains(&*file)
                && !self.needs.contains_key(&file)
                && source.may_be_named(&file)
            {
                pending.extend(named_by(&*source, &file).into_iter().flatten());
                self.needs.insert(file.clone(), earlier.remove(&file).unwrap_or_default());
            }
        }
        std::mem::replace(&mut self.message, error.to_string()) != self.message
    }

    /// Whether another file has changed since the last attempt.
    pub(super) fn is_worth_retrying(&mut self, objects: &Objects, now: Instant) -> bool {
        let Some(store) = &mut self.store else { return false };
        let source = objects.file_source();
        let mut has_changed = std::mem::replace(store, fingerprint(objects)) != *store;
        for (path, (tracker, seen)) in &mut self.needs {
            let Some(on_disk) = source.disk_path(path) else { continue };
            let tracker = tracker.get_or_insert_with(|| Tracker::new(&on_disk, now));
            if let Some(Ok(bytes)) = tracker.poll(&on_disk, now, *seen, || source.read(path)) {
                has_changed |= seen.replace(Checksum::of(&bytes)) != *seen;
            }
        }
        has_changed
    }
}

/// The files that the one at `path` imports or refers to, unless it cannot be read.
fn named_by(source: &dyn FileSource, path: &str) -> Option<Vec<String>> {
    let mut document = Document::read(source, path).ok()?;
    let mut named = BTreeSet::from_iter(std::mem::take(&mut document.imports));
    document.for_each_reference(&mut |reference| named.extend(reference.file.take()));
    Some(named.iter().map(|written| source.canonical(&resolve_path(path, written))).collect())
}

fn fingerprint(objects: &Objects) -> u64 {
    let mut hasher = DefaultHasher::new();
    stored_files(objects).for_each(|file| file.hash(&mut hasher));
    hasher.finish()
}
