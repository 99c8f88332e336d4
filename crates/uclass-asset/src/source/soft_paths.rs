//! Telling a soft path that the program has made up from one that it has read in a file.

use uclass_core::extend::{Content, Member, Scalar, View};
use uclass_core::{Kind, Objects};

use crate::hash::HashMap;
use crate::registry::Registry;
use crate::{paths, tree};

/// Treats `file` as one of the program's own paths, unless a `Soft` in the store leads into it.
///
/// It reads the whole store, but only for a file that is out of the source's reach so far.
pub(crate) fn admit_unless_held(objects: &mut Objects, file: &str) {
    // Until then the store has no source of its own.
    Registry::of_mut(objects);
    let (objects, registry) = (&*objects, Registry::of(objects));
    if registry.check_named(file).is_ok() {
        return;
    }
    let mut members = HashMap::default();
    let is_held = tree::everything(objects).any(|object| {
        let Some(class) = objects.class_info_of(object) else { return false };
        let properties = members.entry(class.index()).or_insert_with(|| Member::all(class));
        let mut values = properties.iter().filter_map(|part| objects.view(object, &part.path).ok());
        values.any(|value| leads_into(value, file))
    });
    if !is_held {
        registry.source.admit(file);
    }
}

fn leads_into(value: View<'_>, file: &str) -> bool {
    let inner = |inner: View<'_>| leads_into(inner, file);
    match value.read() {
        Content::Scalar(Scalar::Text(path)) => {
            matches!(value.ty().kind(), Kind::Soft(_)) && paths::split_soft(path).0 == file
        }
        Content::Option(content) => content.is_some_and(inner),
        Content::List(items) => items.as_bytes().is_none() && items.iter().any(inner),
        Content::Set(entries) | Content::Map(entries) => {
            entries.sorted().flat_map(<[_; 2]>::from).any(inner)
        }
        Content::Struct(fields) | Content::Variant(_, _, fields) => {
            fields.iter().any(|(_, field)| inner(field))
        }
        Content::Adapted(proxy) => inner(proxy.view()),
        _ => false,
    }
}
