//! Text that has to be one of a list of names: a tag, or a row of a table.

use uclass_core::{Objects, TypeInfo};

#[cfg(feature = "data")]
use uclass_data::{DataExt, Tag};

#[cfg(feature = "data")]
pub(super) fn is_term(objects: &Objects, ty: &TypeInfo) -> bool {
    ty.is::<Tag>() || objects.tables().any(|table| table.reference.full_name() == ty.full_name())
}

/// The names that a value of the type can have.
#[cfg(feature = "data")]
pub(super) fn terms<'a>(objects: &'a Objects, ty: &TypeInfo) -> Vec<&'a str> {
    if ty.is::<Tag>() {
        return objects.declared_tags().into_iter().map(|(tag, _)| tag.as_str()).collect();
    }
    let table = objects.tables().find(|table| table.reference.full_name() == ty.full_name());
    table.and_then(|table| objects.row_names(table.row.full_name()).ok()).unwrap_or_default()
}

#[cfg(not(feature = "data"))]
pub(super) fn is_term(_: &Objects, _: &TypeInfo) -> bool {
    false
}

#[cfg(not(feature = "data"))]
pub(super) fn terms<'a>(_: &'a Objects, _: &TypeInfo) -> Vec<&'a str> {
    Vec::new()
}
