//! Writing what a load has made into the store's record of each file, and comparing a reloaded file
//! with its record.

use uclass_core::{Obj, Objects, Root};

use super::definitions::Definitions;
use super::faults::Faults;
use super::files::File;
use super::gaps::Gap;
use crate::document::Keys;
use crate::hash::{HashMap, HashSet};
use crate::moves::Moves;
use crate::registry::{FiledClass, FiledTemplate, KeepAlive, Record, Registry};
use crate::{Severity, UnknownData, tree};

/// Records the files of a load that has succeeded.
pub(super) struct Recorder<'a> {
    pub(super) definitions: &'a Definitions,
    /// By the index of each one's definition.
    pub(super) classes: &'a HashMap<usize, FiledClass>,
    pub(super) faults: &'a Faults,
    /// The requested file's objects are the caller's alone.
    pub(super) is_fresh: bool,
}

impl Recorder<'_> {
    /// Returns the file's root.
    pub(super) fn record(&self, objects: &mut Objects, file: &File) -> Root {
        let (root, is_new, packed) = (file.root.get(), file.is_new.get(), file.packed());
        let mut record = Registry::of(objects).record_or_new(&file.parsed.path);
        // A load leaves the definitions of an earlier one as they are, and a reload must notice.
        let is_all_new = is_new && !packed.has_definitions();
        if record.stored.is_none() || file.is_reloaded || is_all_new {
            record.stored = file.parsed.stored.clone().or(record.stored);
        }
        if let Some((_, checksum)) = file.parsed.stored {
            record.seen.checksums.insert(checksum);
            if is_new {
                record.seen.note_root(objects, root, checksum);
            }
        }
        record.imports = packed.imports.iter().map(|import| file.resolve(import)).collect();
        record.referenced = packed.referenced.iter().map(|(name, _)| file.resolve(name)).collect();
        if is_new || file.is_reloaded {
            record.gaps = file.gaps.found();
            record.moves = Moves::listed(&file.parsed.path, &packed.moved);
        }
        self.list_definitions(objects, file, &mut record);
        let (guard, is_callers) = (root.root(objects), file.is_requested && self.is_fresh);
        let is_kept_alive = record.keep_alive.is_some() && record.root.is_valid(objects);
        if is_new && !(is_callers && is_kept_alive) {
            let keep_alive = KeepAlive { _guard: guard.clone(), is_unclaimed: !file.is_requested };
            (record.root, record.keep_alive) = (root, (!is_callers).then_some(keep_alive));
        }
        Registry::insert(objects, record, root);
        guard
    }

    /// Makes the file the home of the definitions that an abandoned load could not take back, so that
    /// a later load takes them over.
    pub(super) fn record_leftovers(&self, objects: &mut Objects, file: &File) {
        let mut record = Registry::of(objects).record_or_new(&file.parsed.path);
        self.list_definitions(objects, file, &mut record);
        record.templates.retain(|filed| filed.handle().is_valid(objects));
        Registry::insert(objects, record, Obj::null());
    }

    /// Lists the file's classes and templates in its record, and warns of those that it has lost.
    fn list_definitions(&self, objects: &mut Objects, file: &File, record: &mut Record) {
        let old_classes = std::mem::take(&mut record.classes);
        let old_templates = std::mem::take(&mut record.templates);
        let by_handle: HashMap<_, _> =
            old_templates.iter().map(|old| (old.handle(), old)).collect();
        for definition in self.definitions.of_file(file) {
            let (template, name) = (definition.template.get(), definition.name.clone());
            match by_handle.get(&template).copied() {
                _ if definition.is_class() => {
                    record.classes.extend(self.classes.get(&definition.index).cloned());
                }
                Some(old) => record.templates.push(old.named(name)),
                None => record.templates.push(FiledTemplate::new(objects, template, name)),
            }
        }
        Registry::take_over_classes(objects, record);
        let warn = |fault| self.faults.report_in(Severity::Warning, file, Keys::new(), fault);
        let classes: HashSet<_> = record.classes.iter().filter_map(FiledClass::class).collect();
        let templates: HashSet<_> = record.templates.iter().map(FiledTemplate::handle).collect();
        for (filed, old) in old_classes.iter().filter_map(|filed| Some((filed, filed.class()?))) {
            let home = Registry::of(objects).class_home(old);
            if classes.contains(&old) || home.is_some_and(|home| home.path != record.path) {
                continue;
            } else if old.info(objects).is_some() {
                warn(format!("the file no longer has `{old}`, which stays defined for now"));
            } else if self.definitions.classes_named(&old.to_string()).next().is_some() {
                // It has been renamed, and stays listed for an undo to bring back.
                record.classes.push(filed.clone());
                record.left_out.0.extend((!record.left_out.0.contains(&old)).then_some(old));
            }
        }
        for old @ FiledTemplate { name, .. } in &old_templates {
            if !templates.contains(&old.handle()) && old.handle().is_valid(objects) {
                warn(format!(
                    "the file no longer has the template `{name}`, so a file that uses it will be \
                     saved with a copy; if it was renamed, list that name in its `aliases`"
                ));
            }
        }
    }
}

/// How grave an unknown class or type is. A load keeps what it does not know, but a reload would put
/// a placeholder in place of live values, so it refuses a name that is new to the file.
pub(super) fn severity_of_unknown(objects: &Objects, file: &File, name: &str) -> Severity {
    let Some(record) = file.record(objects).filter(|_| file.is_reloaded) else {
        return Severity::Warning;
    };
    if file.gaps.policy().severity(&Gap::Class(name.into())) == Severity::Warning {
        return Severity::Warning;
    }
    let in_class = record.classes.iter().any(|filed| match filed {
        FiledClass::Defined(_, unknown) => unknown.iter().any(|(_, property)| property.ty == name),
        FiledClass::Shared(_) => false,
        FiledClass::Kept(class) => class.name == name || filed.name() == name,
    });
    let cdos =
        record.classes.iter().filter_map(|filed| filed.class()?.info(objects)?.existing_cdo());
    let tops = cdos.chain(record.templates.iter().map(FiledTemplate::handle));
    let holders = tree::descendants(objects, tops)
        .filter_map(|object: Obj| object.cast::<UnknownData>(objects));
    let mut missing = holders.filter_map(|holder| objects[holder].placeholder_for());
    if in_class || missing.any(|class| class == name) { Severity::Warning } else { Severity::Error }
}
