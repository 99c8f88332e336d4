//! The steps of saving a file, in order: what it is to hold, its bytes, and the store's record of it.

use uclass_core::{Class, Obj, Objects};

use super::renames::Finder;
use super::saver::encode;
use super::storing::{old_content, store_over};
use super::{Save, unseen};
use crate::binary::Packed;
use crate::paths::{self, Format};
use crate::registry::{FiledClass, FiledTemplate, Record, Registry};
use crate::{CoreRedirects, Document, FileError};

pub(crate) fn to_document(objects: &mut Objects, save: &Save) -> Result<Document, FileError> {
    let path = paths::own(&*Registry::of(objects).source, &save.path)?;
    let record = contents(objects, &path, save).map_err(|fault| FileError::about(&path, fault))?;
    let packed = Packed::parse(encode(objects, &path, &record)?);
    Ok(packed.map_err(|fault| FileError::about(&path, fault))?.to_document())
}

pub(crate) fn save(objects: &mut Objects, save: &Save) -> Result<(), FileError> {
    let path = paths::own(&*Registry::of(objects).source, &save.path)?;
    Format::of(&path)?;
    let mut record =
        contents(objects, &path, save).map_err(|fault| FileError::about(&path, fault))?;
    let bytes = encode(objects, &path, &record)?;
    // A config that is wrong has been reported where it was loaded.
    let redirects = CoreRedirects::of(objects).unwrap_or_default();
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
    let mut places = None;
    let mut find_renames = |old: Option<&Document>, new: &Document| {
        let finder = Finder::new(objects, &record, &redirects, new);
        let renames = old.map(|old| finder.renames(old)).unwrap_or_default();
        places = Some(finder.into_places());
        renames
    };
    let checksum = store_over(source, &path, &old, bytes, &mut find_renames, &same_class)?;
    places.into_iter().for_each(|places| places.remember(objects, &record));
    if record.stored.as_ref().is_none_or(|(stored, _)| *stored == path) {
        record.stored = Some((path, checksum));
        record.seen.note_root(objects, record.root, checksum);
    }
    record.seen.checksums.insert(checksum);
    let root = record.root;
    // References to the file lead to the objects that it was last saved from.
    if Registry::of(objects).record(&record.path).is_some_and(|old| old.root != root) {
        record.keep_alive = None;
    }
    Registry::insert(objects, record, root);
    Ok(())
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
    let Record { imports, mut classes, mut templates, .. } = origin.cloned().unwrap_or_default();
    for &class in &save.classes {
        if class.info(objects).is_none_or(|info| info.is_native()) {
            return Err(format!("`{class}` is no data-defined class of this store"));
        }
        let filed = registry.class_home(class).map(|home| home.filed(class));
        classes.push(filed.unwrap_or(FiledClass::Defined(class, Vec::new())));
    }
    for &template in &save.templates {
        templates.push(own_template(objects, template)?);
    }
    add_new(&mut record.imports, imports, String::clone);
    add_new(&mut record.classes, classes, FiledClass::name);
    add_new(&mut record.templates, templates, FiledTemplate::handle);
    // Another file may since have defined a class of the name of one that was undone.
    let has_moved = |class: Class| {
        record.left_out.0.contains(&class)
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
    let name = objects.name(template).unwrap_or_default().to_string();
    Ok(FiledTemplate::new(objects, template, name))
}

/// Appends those of `more` whose `key` is not in the list yet.
fn add_new<T, K: PartialEq>(list: &mut Vec<T>, more: Vec<T>, key: impl Fn(&T) -> K) {
    for new in more {
        list.extend(list.iter().all(|listed| key(listed) != key(&new)).then_some(new));
    }
}
