//! Loading what a soft reference names: a file, `#`, and an object or template in it.

use uclass_core::__private::ext;
use uclass_core::{Obj, Objects};

use crate::load::Mode;
use crate::registry::{Registry, find};
use crate::{FileError, Load, paths};

/// As `find`, after loading the file if that finds nothing.
pub(crate) fn load(objects: &mut Objects, path: &str) -> Result<Obj, FileError> {
    if let Some(found) = objects.find(path).or_else(|| find(objects, path)) {
        return Ok(found);
    }
    let (file, inside) = paths::split_soft(path);
    let root = crate::load::load(objects, Load::file(&file), Mode::Load)?.root();
    find(objects, path).ok_or_else(|| {
        let names = objects.subobjects(root).filter_map(|it| Some(objects.name(it)?.to_string()));
        let templates =
            Registry::of(objects).record(&file).into_iter().flat_map(|it| &it.templates);
        let names: Vec<_> = names.chain(templates.map(|it| it.name.clone())).collect();
        let hint = ext::hint(&ext::nearest(inside, names.iter().map(String::as_str)));
        FileError::about(&file, format_args!("there is no object or template `{inside}`{hint}"))
    })
}
