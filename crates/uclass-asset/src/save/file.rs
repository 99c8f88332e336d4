//! The steps of saving a file, in order: what it is to hold, its bytes, and the store's record of it.

use std::hash::Hash;
use std::sync::Arc;

use uclass_core::{Class, Obj, Objects};

use super::classes::note_copies;
use super::saver::{Encoded, encode};
use super::storing::{old_content, store_over};
use super::{Save, comments, former_names, unseen};
use crate::binary::Packed;
use crate::codec::Plans;
use crate::edits::AsFiled;
use crate::hash::{HashMap, HashSet};
use crate::instances::Instances;
use crate::paths::{self, Format};
use crate::registry::{FiledClass, FiledTemplate, Record, Registry};
use crate::save_game::Baselines;
use crate::{CoreRedirects, Document, FileError, diagnostic, redirects, tree};

pub(crate) fn to_document(objects: &mut Objects, save: &Save) -> Result<Document, FileError> {
    let path = paths::own(&*Registry::of_mut(objects).source, &save.path)?;
    let mut record =
        contents(objects, &path, save).map_err(|fault| FileError::about(&path, fault))?;
    former_names::update(objects, &mut record);
    let packed = Packed::parse(encode(objects, &path, &record).bytes?);
    Ok(packed.map_err(|fault| FileError::about(&path, fault))?.to_document())
}

pub(crate) fn save(objects: &mut Objects, save: &Save) -> Result<(), FileError> {
    let path = paths::own(&*Registry::of_mut(objects).source, &save.path)?;
    Format::of(&path)?;
    // A config that is wrong has been reported where it was loaded.
    let redirects = CoreRedirects::of(objects).unwrap_or_default();
    let new = redirects::file(objects, &path);
    if !paths::is_same_file(&new, &path) {
        let fault =
            format!("config redirects this name to `{new}`, so no load would read the file");
        return Err(FileError::about(&path, fault));
    }
    let mut record =
        contents(objects, &path, save).map_err(|fault| FileError::about(&path, fault))?;
    let mut warnings = former_names::update(objects, &mut record);
    let Encoded { bytes, saved, unsaved, pairings } = encode(objects, &path, &record);
    let bytes = Arc::new(bytes?);
    let class = |name: &str| objects.find_class(name).ok();
    // A former name is brought up to date; a short one stays while it means the same.
    let same_class = |old: &str, new: &str| {
        old == new
            || new.rsplit('.').next() == Some(old)
                && class(old).is_some()
                && class(old) == class(new)
    };
    let source = &*Registry::of(objects).source;
    let old = old_content(source, &path)?;
    if !save.overwrites {
        unseen::check(&path, &record, &old, &bytes)?;
    }
    if let Some((file, name)) = unsaved.iter().find(|(file, _)| !waits_for(objects, file, &path)) {
        let fault = format!(
            "the file uses `{name}`, which has changed since `{file}` was loaded or saved, so it would \
             not load as it is now: save `{file}` first"
        );
        return Err(FileError::about(&path, fault));
    }
    let mut notes = None;
    let mut to_text = |new: &Document| {
        let file = (&*path, &old[..]);
        let (text, noted) = comments::text(objects, &record, file, new, &redirects, &same_class)?;
        notes = Some(noted);
        Ok(text)
    };
    let checksum = store_over(source, &path, &old, &bytes, &mut to_text)?;
    notes.into_iter().for_each(|notes| notes.remember(objects, &record));
    pairings.remember(objects);
    Baselines::note_saved(objects, record.root, &path);
    Instances::note_saved(objects, &path, bytes, saved);
    if record.stored.as_ref().is_none_or(|(stored, _)| *stored == path) {
        (record.stored, record.copies_as_of) = (Some((path, checksum)), Some(checksum));
        record.seen.note_root(objects, record.root, checksum);
    }
    record.seen.checksums.insert(checksum);
    record.seen.reload.take_if(|reload| reload.is_undone());
    warnings.append(&mut former_names::refile_templates(objects, &mut record));
    diagnostic::logged_warnings(&record.path, warnings);
    let root = record.root;
    record.roots.retain(|&(other, _)| other != root);
    record.is_kept = true;
    // References to the file lead to the objects that it was last saved from.
    if Registry::of(objects).record(&record.path).is_some_and(|old| old.root != root) {
        record.keep_alive = None;
    }
    let path = record.path.clone();
    Registry::insert(objects, record, root);
    let plans = Plans::default();
    definitions_at_home(objects, &path)
        .into_iter()
        .for_each(|top| AsFiled::note(objects, &plans, top));
    Ok(())
}

/// The templates and CDOs of a file, without the copies that it has of other files'.
fn definitions_at_home(objects: &Objects, path: &str) -> Vec<Obj> {
    let registry = Registry::of(objects);
    let Some(record) = registry.record(path) else { return Vec::new() };
    let is_home = |home: Option<&Record>| home.is_some_and(|home| home.path == path);
    let classes = record.classes.iter().filter_map(FiledClass::class);
    let cdos = classes.filter(|&class| is_home(registry.class_home(class)));
    let cdos = cdos.filter_map(|class| class.info(objects)?.existing_cdo());
    let templates = record.templates.iter().map(FiledTemplate::handle);
    cdos.chain(templates.filter(|&template| is_home(registry.home(template)))).collect()
}

/// Whether saving `file` would in turn ask for `path` to be saved first. One of them has to start.
fn waits_for(objects: &Objects, file: &str, path: &str) -> bool {
    let (mut pending, mut seen) = (vec![file.to_owned()], HashSet::default());
    while let Some(file) = pending.pop() {
        if paths::is_same_file(&file, path) {
            return true;
        } else if seen.insert(file.clone()) {
            let mut record = Registry::of(objects).record_or_new(&file);
            record.root = record.root.cast(objects).unwrap_or_default();
            pending.extend(encode(objects, &file, &record).unsaved.into_keys());
        }
    }
    false
}

/// The record that the file is to have: what it has, what the file of its root has, and what is added.
fn contents(objects: &mut Objects, path: &str, save: &Save) -> Result<Record, String> {
    let registry = Registry::of(objects);
    let mut record = registry.record_or_new(path);
    if let Some(root) = save.root {
        objects.try_get(root).map_err(|error| error.to_string())?;
        if objects.is_template(root) {
            return Err("a template cannot be a file's root; use `Save::template`".into());
        }
        record.root = root;
    } else if !record.root.is_null() && !record.root.is_valid(objects) {
        return Err("the file's objects are no longer loaded, and saving would drop them".into());
    }
    let origin = registry.home(record.root).filter(|home| home.path != record.path);
    let mut origin = origin.cloned().unwrap_or_default();
    [&mut record, &mut origin].into_iter().for_each(|record| note_copies(objects, record));
    let Record { imports, mut classes, mut templates, moves, copies, .. } = origin;
    record.copies.extend(copies);
    if record.moves.is_empty() {
        record.moves = moves;
    }
    let mut filed = HashMap::default();
    let homes: HashSet<_> =
        save.classes.iter().filter_map(|&class| Some(&registry.class_home(class)?.path)).collect();
    for home in homes.into_iter().filter_map(|home| registry.record(home)) {
        filed.extend(
            home.classes.iter().filter_map(|listed| Some(((&home.path, listed.class()?), listed))),
        );
    }
    for &class in &save.classes {
        if class.info(objects).is_none_or(|info| info.is_native()) {
            return Err(format!("`{class}` is no data-defined class of this store"));
        }
        let listed = registry.class_home(class).and_then(|home| filed.get(&(&home.path, class)));
        classes
            .push(listed.map_or(FiledClass::Defined(class, Vec::new()), |&listed| listed.clone()));
    }
    // A class that is added becomes the file's own.
    let added: HashSet<_> = save.classes.iter().collect();
    record
        .classes
        .retain(|filed| !matches!(filed, FiledClass::Shared(class) if added.contains(class)));
    for &template in &save.templates {
        templates.push(own_template(objects, template)?);
    }
    add_new(&mut record.imports, imports, String::clone);
    add_new(&mut record.classes, classes, FiledClass::name);
    add_new(&mut record.templates, templates, FiledTemplate::handle);
    // Another file may since have defined a class of the name of one that was undone.
    let left_out: HashSet<_> = record.left_out.0.iter().collect();
    let has_moved = |class: Class| {
        left_out.contains(&class)
            && Registry::of(objects).class_home(class).is_some_and(|home| home.path != record.path)
    };
    record.classes.retain(|filed| !filed.class().is_some_and(has_moved));
    record.left_out = record.gone(objects);
    Ok(record)
}

fn own_template(objects: &mut Objects, template: Obj) -> Result<FiledTemplate, String> {
    let path = objects.path(template).unwrap_or_else(|| "a stale handle".into());
    let cdo = objects.class_info_of(template).and_then(|class| class.existing_cdo());
    if !objects.is_template(template) || objects.outer(template).is_some() || cdo == Some(template)
    {
        return Err(format!("`{path}` is no template of its own: make one with `create_template`"));
    }
    let name = tree::name(objects, template).unwrap_or_default().to_string();
    Ok(FiledTemplate::new(objects, template, name))
}

/// Appends those of `more` whose `key` is not in the list yet.
fn add_new<T, K: Eq + Hash>(list: &mut Vec<T>, more: Vec<T>, key: impl Fn(&T) -> K) {
    let mut keys: HashSet<_> = list.iter().map(&key).collect();
    list.extend(more.into_iter().filter(|new| keys.insert(key(new))));
}
