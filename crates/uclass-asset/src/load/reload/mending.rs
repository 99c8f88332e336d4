//! Reloading the files whose gaps a reload may have filled.

use uclass_core::Objects;

use crate::hash::HashSet;
use crate::load::{Gap, Load, Loaded, Mode, load};
use crate::registry::{Checksum, Record, Registry};
use crate::{Diagnostic, FileError, Severity, paths, text_file};

/// Reloads the file at `path`, and then each that has missed something which may be there now. For a
/// file that was missing itself, it is those that load it.
pub(crate) fn reload(objects: &mut Objects, path: &str) -> Result<Loaded, FileError> {
    let is_loaded = Registry::of(objects).record(path).is_some();
    let (text, mut seen) = (text_file::reload(objects, path), HashSet::default());
    let (has_terms, mut pending) = (text.is_some(), vec![path.to_owned()]);
    let own = text.or_else(|| is_loaded.then(|| load(objects, Load::file(path), Mode::Reload)));
    let (own, mut warnings) = (own.transpose()?, Vec::new());
    seen.insert(paths::identity(path));
    while let Some(arrived) = pending.pop() {
        let waiting = Registry::of(objects).records().filter(|record| {
            awaits(objects, record, &arrived, has_terms) && is_unchanged(objects, record)
        });
        let waiting = waiting.filter(|record| seen.insert(paths::identity(&record.path)));
        let waiting = waiting.filter_map(|record| Some(record.stored.clone()?.0));
        for file in Vec::from_iter(waiting) {
            match load(objects, Load::file(&file), Mode::Reload) {
                Ok(mended) => {
                    warnings.extend(mended.warnings);
                    pending.push(file);
                }
                Err(error) if own.is_none() && Registry::of(objects).record(path).is_none() => {
                    return Err(error);
                }
                Err(error) => warnings.extend(error.diagnostics().iter().map(|fault| {
                    let fault = format!("it cannot be mended: {}", fault.message());
                    Diagnostic::new(Severity::Warning, &file, fault)
                })),
            }
        }
    }
    let mut loaded = match (own, Registry::of(objects).record(path).map(|record| record.root)) {
        (Some(own), _) => own,
        (None, Some(root)) => Loaded { root: root.root(objects), warnings: Vec::new() },
        (None, None) => return Err(FileError::about(path, "the file is not loaded")),
    };
    loaded.warnings.append(&mut warnings);
    Ok(loaded)
}

/// Whether the file of `record` has a gap that the file `arrived` may fill.
fn awaits(objects: &Objects, record: &Record, arrived: &str, has_terms: bool) -> bool {
    let is_meant = |written: &str| paths::is_same_file(&resolve(objects, record, written), arrived);
    let is_imported = record.imports.iter().any(|import| paths::is_same_file(import, arrived));
    record.gaps.iter().any(|gap| match gap {
        Gap::File(written) => is_meant(written),
        Gap::Object(reference) => reference.file.as_deref().map_or(is_imported, is_meant),
        Gap::Class(name) => objects.find_class(name).is_ok(),
        Gap::Term(_) => has_terms,
    })
}

/// Mending must not bring in a change that nobody has asked for, and that may be half written.
fn is_unchanged(objects: &Objects, record: &Record) -> bool {
    record.stored.as_ref().is_some_and(|(file, checksum)| {
        Registry::of(objects).source.read(file).is_ok_and(|bytes| Checksum::of(&bytes) == *checksum)
    })
}

/// The files that loaded files name in vain.
pub(crate) fn missing_files(objects: &Objects) -> impl Iterator<Item = String> {
    let registry = Registry::of(objects);
    let gaps =
        registry.records().flat_map(|record| record.gaps.iter().map(move |gap| (record, gap)));
    let named = gaps.filter_map(|(record, gap)| match gap {
        Gap::File(written) => Some(resolve(objects, record, written)),
        _ => None,
    });
    named.filter(|path| registry.record(path).is_none())
}

fn resolve(objects: &Objects, record: &Record, written: &str) -> String {
    Registry::of(objects).source.canonical(&paths::resolve_path(&record.path, written))
}
