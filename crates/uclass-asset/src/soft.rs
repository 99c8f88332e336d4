//! The paths that a soft reference holds: a file, `#`, and an object or template in it.

use uclass_core::__private::ext;
use uclass_core::{Name, Obj, Objects};

use crate::registry::Registry;
use crate::{FileError, FileExt, paths};

/// The file, and the path inside it. Without `#`, the whole is a file, and means its root.
pub(crate) fn split(path: &str) -> (String, &str) {
    let (file, inside) = path.split_once('#').unwrap_or((path, ""));
    (paths::normalised(file), inside)
}

/// An object of a loaded file, or else a template of it.
pub(crate) fn find(objects: &Objects, path: &str) -> Option<Obj> {
    let (file, inside) = split(path);
    let record = Registry::of(objects).record(&file)?;
    let descend = |start: Obj, path: &str| {
        let mut names = path.split('/').filter(|name| !name.is_empty());
        names.try_fold(start, |outer, name| ext::child_named(objects, outer, Name::new(name)))
    };
    let template = |path: &str| {
        let (name, rest) = path.split_once('/').unwrap_or((path, ""));
        descend(record.template(objects, name)?, rest)
    };
    match inside.strip_prefix("/templates/") {
        Some(path) => template(path),
        None => descend(record.root, inside)
            .filter(|it| it.is_valid(objects))
            .or_else(|| template(inside)),
    }
}

/// As `find`, after loading the file if that finds nothing.
pub(crate) fn load(objects: &mut Objects, path: &str) -> Result<Obj, FileError> {
    if let Some(found) = objects.find(path).or_else(|| find(objects, path)) {
        return Ok(found);
    }
    let (file, inside) = split(path);
    let root = objects.load_file(&file)?.root();
    find(objects, path).ok_or_else(|| {
        let names = objects.subobjects(root).filter_map(|it| Some(objects.name(it)?.to_string()));
        let templates =
            Registry::of(objects).record(&file).into_iter().flat_map(|it| &it.templates);
        let names: Vec<_> = names.chain(templates.map(|it| it.name.clone())).collect();
        let hint = ext::hint(&ext::nearest(inside, names.iter().map(String::as_str)));
        FileError::about(&file, format_args!("there is no object or template `{inside}`{hint}"))
    })
}
