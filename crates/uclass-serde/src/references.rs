//! References as text: `""` for null, `"."` for the tree's root, `"./Mast/Sail"` for an object inside
//! it, and `"/Harbour/Crane"` for one outside.

use uclass_core::extend::did_you_mean;
use uclass_core::{Obj, Objects};

pub(crate) const ROOT: &str = ".";
pub(crate) const INSIDE: &str = "./";

/// The text for an object outside the tree.
pub(crate) fn outside(objects: &Objects, target: Obj) -> Result<String, String> {
    let path = objects.path(target).unwrap_or_default();
    match objects.find(&path) == Some(target) {
        true => Ok(format!("/{path}")),
        false => Err(format!("it refers to `{path}`, which that path does not find")),
    }
}

/// The object that `text` leads to. It builds a class default object that the path needs.
pub(crate) fn resolve(objects: &mut Objects, root: Obj, text: &str) -> Result<Obj, String> {
    let Some(path) = text.strip_prefix('/') else {
        return if text.is_empty() { Ok(Obj::null()) } else { inside(objects, root, text) };
    };
    if let Some(found) = objects.find(path) {
        return Ok(found);
    }
    let (first, rest) =
        path.split_once('/').map_or((path, None), |(first, rest)| (first, Some(rest)));
    let top = match (objects.find(first), first.strip_prefix("Default__")) {
        (Some(top), _) => top,
        (None, Some(class)) => {
            let cdo = objects.find_class(class).and_then(|class| objects.cdo_of(class));
            cdo.map_err(|error| error.to_string())?
        }
        (None, None) => return Err(missing(objects, text, first, objects.top_level())),
    };
    rest.map_or(Ok(top), |rest| descend(objects, top, rest, text))
}

/// The object at `"."` or `"./Mast/Sail"`.
pub(crate) fn inside(objects: &Objects, root: Obj, text: &str) -> Result<Obj, String> {
    match text.strip_prefix(INSIDE) {
        Some(path) => descend(objects, root, path, text),
        None if text == ROOT => Ok(root),
        None => Err(format!(
            "{text:?} is not a reference; write \"./{text}\" for an object in the tree, or \"/{text}\" for one outside"
        )),
    }
}

fn descend(objects: &Objects, top: Obj, path: &str, text: &str) -> Result<Obj, String> {
    path.split('/').try_fold(top, |outer, name| {
        let found = child(objects, outer, name);
        found.ok_or_else(|| missing(objects, text, name, objects.subobjects(outer)))
    })
}

/// The object in `outer` that has that name, or had it before its template was renamed.
pub(crate) fn child(objects: &Objects, outer: Obj, name: &str) -> Option<Obj> {
    let was_called = |&inner: &Obj| objects.former_names(inner).iter().any(|former| former == name);
    objects.find_subobject(outer, name).or_else(|| objects.subobjects(outer).find(was_called))
}

fn missing(objects: &Objects, text: &str, name: &str, near: impl Iterator<Item = Obj>) -> String {
    let names: Vec<_> =
        near.filter_map(|object| Some(objects.object_name(object)?.to_string())).collect();
    format!(
        "there is no object at `{text}`{}",
        did_you_mean(name, names.iter().map(String::as_str))
    )
}
