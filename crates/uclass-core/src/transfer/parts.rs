//! An object's values leaf by leaf, and how the object differs from its archetype.
//!
//! The functions that take an object panic unless it is live.

use std::ops::Range;

use super::View;
use crate::handle::Slot;
use crate::reflect::{Shape, identical};
use crate::slots::Flags;
use crate::{ClassInfo, Name, Obj, Objects, PropertyInfo, UClass, Value};

/// A property, or a member of one that is a struct.
#[derive(Debug)]
pub struct Part {
    /// `Base.name` for a property that a subclass hides.
    pub name: String,
    pub info: PropertyInfo,
    pub leaves: Range<usize>,
    /// `None` for a leaf.
    pub members: Option<Vec<Part>>,
}

/// The properties of a class, its bases' first.
pub fn parts(class: &ClassInfo) -> Vec<Part> {
    let properties = class.properties.iter().enumerate();
    properties.map(|(at, it)| part(class, at, &[], class.property_name(at), it)).collect()
}

fn part(
    class: &ClassInfo,
    property: usize,
    way: &[usize],
    name: String,
    info: &PropertyInfo,
) -> Part {
    let members = if let Shape::Struct { fields, .. } = info.ty().shape {
        let saved = fields.iter().enumerate().filter(|(_, it)| !super::is_never_saved(it.ty()));
        let member = |(at, it): (usize, &PropertyInfo)| {
            part(class, property, &[way, &[at]].concat(), it.name().into(), it)
        };
        Some(saved.map(member).collect())
    } else {
        None
    };
    Part { name, info: *info, leaves: class.leaves.under(property, way), members }
}

/// The position in `parts` of the property with that name or alias.
pub fn find_part(class: &ClassInfo, name: &str) -> Option<usize> {
    class.find_property(name)
}

pub use crate::class::LeafSet as LeafMask;

#[inline]
#[track_caller]
pub(super) fn slot_of(objects: &Objects, object: Obj) -> Slot {
    objects.store.heap.slots.resolve(object.raw).expect("the object is live");
    object.raw.slot()
}

/// The object's class, with a small number that stands for that until it is redefined.
#[inline]
pub fn class_key(objects: &Objects, object: Obj) -> Option<(usize, &ClassInfo)> {
    objects.store.heap.slots.resolve(object.raw)?;
    let class = objects.store.heap.class_info(object.raw.slot());
    Some((class.id.index(), class))
}

#[inline(always)]
pub fn leaf_value(objects: &Objects, object: Obj, leaf: usize) -> View<'_> {
    let (store, slot) = (&objects.store, slot_of(objects, object));
    let leaf = &store.heap.class_info(slot).leaves[leaf];
    View(leaf.of(store.heap.property(slot, leaf.property)))
}

/// The inherited leaves that the object overrides, `transient` ones included. Those that only the
/// engine pins count `with_placement`.
#[inline]
pub fn own_leaves(objects: &Objects, object: Obj, with_placement: bool) -> LeafMask {
    let (store, slot) = (&objects.store, slot_of(objects, object));
    if with_placement {
        store.overridden_leaves(slot)
    } else {
        store.templates.overridden_leaves(&store.heap, slot)
    }
}

/// The leaves that were set through reflection or from a file.
pub fn pinned_leaves(objects: &Objects, object: Obj) -> LeafMask {
    objects.pinned_leaves(object).cloned().unwrap_or_default()
}

/// If config has set this leaf of a data-defined class's CDO: what the class itself gave it, if anything.
pub fn authored_value(objects: &Objects, cdo: Obj, leaf: usize) -> Option<Option<Value>> {
    let (store, slot) = (&objects.store, slot_of(objects, cdo));
    let (source, class) = (store.templates.config.as_deref()?, store.heap.class_info(slot));
    let (at, leaf) = (leaf, &class.leaves[leaf]);
    if !store.heap.is_cdo(slot) || !class.properties[leaf.property].flags().is_config() {
        return None;
    }
    let authored = class.unconfigured.iter().find(|(it, _)| *it == leaf.property);
    let authored = authored.map(|(_, value)| value.view());
    let current = store.heap.property(slot, leaf.property);
    let base = authored.unwrap_or(current);
    let configured = source.applied_to(&store.heap, class.id, leaf.property, base).ok()??;
    let is_configured = source.leaves_set(class, leaf.property, base).contains(&at)
        && identical(leaf.of(configured.view()), leaf.of(current));
    is_configured.then(|| authored.map(|it| Value::of(leaf.of(it))))
}

/// Where an object stands, found with one lookup.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub name: Name,
    /// Null if it has none.
    pub archetype: Obj,
    pub is_owned: bool,
    pub is_template: bool,
    /// False only if it has no subobjects.
    pub is_outer: bool,
}

/// `None` if the object is gone.
#[inline(always)]
pub fn standing(objects: &Objects, object: Obj) -> Option<Standing> {
    let store = &objects.store;
    let flags = store.heap.slots.resolve(object.raw)?.flags;
    let links = store.heap.slots.links(object.raw.slot());
    Some(Standing {
        name: links.name,
        archetype: store.heap.object_in(links.archetype).unwrap_or_default(),
        is_owned: flags.contains(Flags::OWNED),
        is_template: flags.contains(Flags::TEMPLATE),
        is_outer: links.first_child != Slot::NONE,
    })
}

/// The subobjects that are neither transient nor of the class `Except`.
#[inline]
pub fn lasting_subobjects<Except: UClass>(
    objects: &Objects,
    outer: Obj,
) -> impl Iterator<Item = Obj> {
    let store = &objects.store;
    let mut next =
        store.heap.live_slot(outer).map_or(Slot::NONE, |outer| store.heap.slots.first_child(outer));
    std::iter::from_fn(move || {
        loop {
            let entry = store.heap.slots.entry(next.some()?);
            next = entry.links.next;
            if store.heap.slots.is_live(entry.slot)
                && !entry.header.flags.contains(Flags::TRANSIENT)
                && entry.class.layout.offset_of(Except::__native(), Except::__DEPTH).is_none()
            {
                return Some(Obj::from_raw(entry.handle()));
            }
        }
    })
}

/// Whether the object is the copy of a subobject of its outer's archetype.
#[inline]
pub fn is_inherited(objects: &Objects, object: Obj) -> bool {
    objects.store.heap.is_inherited_subobject(slot_of(objects, object))
}

/// Whether `outer` is missing something if it has no copy of `original`, a subobject of its archetype.
#[inline]
pub fn is_lacked(objects: &Objects, outer: Obj, original: Obj) -> bool {
    let flags = objects.store.heap.slots.flags(slot_of(objects, original));
    !flags.contains(Flags::TRANSIENT)
        && (objects.is_template(outer) || !flags.contains(Flags::EXCLUDED))
}

/// Adds the names of `object` and its outers inside `scope`, the innermost first. `None` if it is
/// not in there, or if one of them is transient.
#[inline]
pub fn names_inside(
    objects: &Objects,
    object: Obj,
    scope: Obj,
    names: &mut Vec<Name>,
) -> Option<()> {
    let slots = &objects.store.heap.slots;
    let mut entry = slots.entry(slot_of(objects, object));
    while entry.handle() != scope.raw {
        (!entry.header.flags.contains(Flags::TRANSIENT)).then(|| names.push(entry.links.name))?;
        entry = slots.entry(entry.links.outer.some()?);
    }
    Some(())
}

/// Starts loading what the store keeps about the object, and its references, into the cache.
#[inline]
pub fn prefetch(objects: &Objects, object: Obj) {
    objects.store.heap.slots.prefetch_object(object.raw.slot());
    objects.store.heap.slots.prefetch_links(object.raw.slot());
}

/// The former names of this very template, oldest first.
pub fn declared_aliases(objects: &Objects, template: Obj) -> &[Name] {
    objects.store.templates.former_names(slot_of(objects, template))
}
