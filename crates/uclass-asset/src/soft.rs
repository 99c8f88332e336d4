//! Loading what a soft reference names: a file, `#`, and an object or template in it.

use uclass_core::{Obj, Objects};

use crate::registry::{Registry, find};
use crate::{FileError, FileExt, paths, tree};

/// As `find`, after loading the file if that finds nothing.
pub(crate) fn load(objects: &mut Objects, path: &str) -> Result<Obj, FileError> {
    if let Some(found) = objects.find(path).or_else(|| find(objects, path)) {
        return Ok(found);
    }
    let (file, inside) = paths::split_soft(path);
    let root = objects.load_file(&file)?.root();
    find(objects, path).ok_or_else(|| {
        let templates =
            Registry::of(objects).record(&file).into_iter().flat_map(|record| &record.templates);
        let names =
            tree::child_names(objects, root).chain(templates.map(|filed| filed.name.clone()));
        let hint = tree::suggest(inside, names);
        FileError::about(&file, format_args!("there is no object or template `{inside}`{hint}"))
    })
}
