//! What a file format asks about the store as a whole.

use crate::reflect::View;
use crate::{Class, Objects, Property};

/// What config makes of `base` as that property of a registered class, unless it leaves it alone or is
/// wrong. It needs no CDO.
pub fn configured_value<V: Property>(
    objects: &Objects,
    class: Class,
    property: &str,
    base: &V,
) -> Option<V> {
    let (heap, source) = (&objects.store.heap, objects.store.templates.config.as_deref()?);
    let class = heap.classes.get(class)?;
    let value = source.applied_to(heap, class.id, class.find_property(property)?, View::of(base));
    Some(value.ok()??.into_inner())
}

/// A count that goes up whenever an object is renamed or moved.
pub fn relocations(objects: &Objects) -> u64 {
    objects.store.heap.relocations
}

/// A count that goes up with each public edit of a template, and with each undo, redo and rollback.
pub fn template_edits(objects: &Objects) -> u64 {
    objects.store.templates.edits
}
