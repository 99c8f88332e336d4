//! What a file format asks about each object, answered from the store's own tables.

use std::borrow::Cow;

use crate::class::LeafSet;
use crate::handle::Slot;
use crate::reflect::{View, identical};
use crate::slots::Flags;
use crate::supervisor::Operation;
use crate::{Name, Obj, Objects, UClass};

/// For the functions that panic unless their object is live.
#[inline]
#[track_caller]
pub(super) fn slot_of(objects: &Objects, object: Obj) -> Slot {
    objects.store.heap.locate(object.raw).expect("the object is live")
}

/// As [`Objects::overridden_leaves`]. Those that a supervisor calls local count only `with_local`.
#[inline]
pub fn own_leaves(objects: &Objects, object: Obj, with_local: bool) -> LeafSet {
    let (store, slot) = (&objects.store, slot_of(objects, object));
    match with_local {
        true => store.overridden_leaves(slot),
        false => store.templates.overridden_leaves(&store.heap, slot),
    }
}

/// If config has set this leaf of a data-defined class's CDO: what the class itself gave it, if anything.
pub fn authored_value(objects: &Objects, cdo: Obj, at: usize) -> Option<Option<View<'_>>> {
    let (heap, slot) = (&objects.store.heap, slot_of(objects, cdo));
    let (source, class) = (objects.store.templates.config.as_deref()?, heap.class_info(slot));
    let (leaf, property) = (&class.leaves[at], class.leaves[at].property);
    if !heap.is_cdo(slot) || !class.properties[property].flags().is_config() {
        return None;
    }
    let authored = class.unconfigured.iter().find(|(index, _)| *index == property);
    let (authored, current) =
        (authored.map(|(_, value)| value.view()), heap.property(slot, property));
    let base = authored.unwrap_or(current);
    let configured = source.applied_to(heap, class.id, property, base).ok()??;
    let is_configured = source.leaves_set(class, property, base).contains(&at)
        && identical(leaf.of(configured.view()), leaf.of(current));
    is_configured.then(|| authored.map(|value| leaf.of(value)))
}

/// Where an object stands, found with one lookup. As each name here, its name is [lent](crate::ObjectName::lent).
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

/// Gives the value of each of a live object's leaves by its number, and looks the object up only once.
#[inline(always)]
pub fn leaf_values<'a>(objects: &'a Objects, object: Obj) -> impl Fn(usize) -> View<'a> {
    objects.store.heap.leaf_values(slot_of(objects, object))
}

/// As [`Objects::subobjects`], from the last to the first.
pub fn newest_subobjects(objects: &Objects, outer: Obj) -> impl Iterator<Item = Obj> {
    let heap = &objects.store.heap;
    let first = heap.locate(outer.raw).and_then(|outer| heap.slots.first_child(outer).some());
    let last = first.map(|first| heap.slots.links(first).previous);
    std::iter::successors(last, |&slot| heap.slots.elder_sibling(slot).some())
        .filter_map(|slot| heap.object_in(slot))
}

/// The subobjects that are neither transient nor of the class `Except`.
#[inline]
pub fn lasting_subobjects<Except: UClass>(
    objects: &Objects,
    outer: Obj,
) -> impl Iterator<Item = Obj> {
    let (slots, outer) = (&objects.store.heap.slots, objects.store.heap.locate(outer.raw));
    let mut next = outer.map_or(Slot::NONE, |outer| slots.first_child(outer));
    std::iter::from_fn(move || {
        loop {
            let entry = slots.entry(next.some()?);
            next = entry.links.next;
            if slots.is_live(entry.slot)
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

/// Whether the tree has an object that its supervisor does not let move.
pub fn has_fixed_objects(objects: &Objects, root: Obj) -> bool {
    let objection = |root| objects.store.objection_in_tree(root, Operation::Move);
    objects.store.heap.locate(root.raw).and_then(objection).is_some()
}

/// Whether any native CDO has been edited. Until then no template has an `unedited_copy`.
pub fn has_edited_native_cdos(objects: &Objects) -> bool {
    !objects.store.templates.unedited.is_empty()
}

/// For a native CDO or an object inside one, its copy from before the first edit of any native CDO.
#[inline]
pub fn unedited_copy(objects: &Objects, template: Obj) -> Option<Obj> {
    objects.store.templates.unedited.copy_of(template.raw).map(Obj::from_raw)
}

/// Each stem from which the store has generated a name, with its next number.
pub fn numbering(objects: &Objects) -> impl Iterator<Item = (Cow<'static, str>, u32)> {
    objects.store.heap.names.counters.numbering()
}
