//! Noting how objects differ from their archetypes, before those change.

use std::collections::BTreeSet;

use crate::Name;
use crate::class::LeafSet;
use crate::handle::{RawHandle, Slot};
use crate::hash::{HashMap, HashSet};
use crate::heap::Heap;
use crate::reflect::{RefMode, for_each_reference, identical};
use crate::slots::Flags;
use crate::store::Store;
use crate::templates::{Inheritance, archetypes_first};

/// Some templates, and everything that is made from them or is inside something that is.
#[derive(Default)]
pub(crate) struct Capture {
    /// Archetypes before their instances, and outers before their subobjects.
    pub(super) order: Vec<RawHandle>,
    pub(super) objects: HashMap<RawHandle, Captured>,
    /// Properties that already have their final values.
    pub(super) settled: HashSet<(RawHandle, usize)>,
    /// In a replay, the properties that it wrote. An object that keeps its structure follows these
    /// alone, since its other values are as they were when the step was made.
    pub(super) replayed: Option<HashSet<(RawHandle, usize)>>,
    /// Objects whose native class changed, with the objects that took their places.
    pub(super) replaced: HashMap<RawHandle, RawHandle>,
    /// In a replay, the templates that it brought back.
    pub(super) revived: HashSet<RawHandle>,
}

/// How one object differs from its archetype, and what of it is settled.
#[derive(Clone, Default)]
pub(super) struct Captured {
    pub(super) overridden: LeafSet,
    /// Further leaves that keep their values this time, although they were no overrides.
    pub(super) kept: LeafSet,
    /// Stale references by leaf that are not the archetype's, and that an undo may make good again.
    pub(super) dangling: Vec<(usize, RawHandle)>,
    /// It is the copy of a subobject of its outer's archetype, and goes when that goes.
    pub(super) is_inherited: bool,
    pub(super) has_own_name: bool,
    pub(super) has_own_class: bool,
    /// Its inherited subobjects are not in the order of their originals.
    pub(super) has_own_order: bool,
    /// The archetype's subobjects of which it has no copy.
    pub(super) lacks: Vec<(RawHandle, Name)>,
    /// Its name, class and subobjects are already as they should be.
    pub(super) is_settled: bool,
    /// So are its values and pins.
    pub(super) has_final_values: bool,
    /// Though settled, it is missing a subobject that a replay could not bring back, since that had
    /// been destroyed for good.
    pub(super) misses_subobject: bool,
}

impl Capture {
    /// `templates` are whole ones. Supervisors are asked what is local, so this reads the store.
    pub(crate) fn new(store: &Store, templates: impl IntoIterator<Item = Slot>) -> Capture {
        let (heap, mut reached) = (&store.heap, HashSet::default());
        let mut pending: Vec<Slot> = templates.into_iter().collect();
        let (mut templates, mut live) = (BTreeSet::new(), Vec::new());
        while let Some(slot) = pending.pop() {
            if !reached.insert(slot) {
                continue;
            }
            pending.extend(heap.slots.children(slot));
            if heap.is_template(slot) {
                // The rest of a template may refer to a part that goes, and pass that reference on.
                let whole = heap.outermost(slot);
                pending.extend(templates.insert(whole).then_some(whole));
                pending.extend(store.templates.instances.of(heap, slot));
            } else {
                live.push(slot);
            }
        }
        live.retain(|&slot| !reached.contains(&heap.outer(slot)));
        live.sort_unstable();

        let roots = archetypes_first(heap, &templates).into_iter().chain(live);
        let slots =
            roots.flat_map(|root| heap.live_tree(root)).filter(|slot| reached.contains(slot));
        let order: Vec<_> = slots.map(|slot| heap.handle(slot)).collect();
        let objects = order.iter().map(|&object| (object, Captured::new(store, object.slot())));
        Capture { objects: objects.collect(), order, ..Capture::default() }
    }

    /// Makes the object become just like its archetype.
    pub(crate) fn forget_overrides(&mut self, object: RawHandle) {
        self.objects.insert(object, Captured { is_inherited: true, ..Captured::default() });
    }

    /// Lets other subobjects stand for those of which objects have no copy.
    pub(crate) fn redirect_lacked(&mut self, redirect: impl Fn(RawHandle) -> Option<RawHandle>) {
        for (lacked, _) in self.objects.values_mut().flat_map(|captured| &mut captured.lacks) {
            *lacked = redirect(*lacked).unwrap_or(*lacked);
        }
    }
}

impl Captured {
    fn new(store: &Store, slot: Slot) -> Captured {
        let heap = &store.heap;
        let Some(archetype) = heap.archetype(slot).some() else { return Captured::default() };
        let copied: HashSet<Slot> =
            heap.slots.children(slot).map(|child| heap.archetype(child)).collect();
        let lacks = originals_for(heap, slot).filter(|original| !copied.contains(original));
        let mut originals = heap.slots.children(archetype);
        let mut copies =
            heap.slots.children(slot).filter(|&child| heap.is_inherited_subobject(child));
        Captured {
            overridden: store.overridden_leaves(slot),
            dangling: dangling(heap, slot),
            is_inherited: heap.is_inherited_subobject(slot),
            has_own_name: heap.name(slot) != heap.name(archetype),
            has_own_class: heap.class_info(slot).class != heap.class_info(archetype).class,
            has_own_order: !copies.all(|copy| originals.any(|next| next == heap.archetype(copy))),
            lacks: lacks.map(|original| (heap.handle(original), heap.name(original))).collect(),
            ..Captured::default()
        }
    }
}

fn dangling(heap: &Heap, slot: Slot) -> Vec<(usize, RawHandle)> {
    let (object, mut dangling) = (Inheritance::of(heap, slot), Vec::new());
    let properties = heap.properties_referring(slot, |target| heap.is_stale(target));
    for property in properties.into_iter().filter(|at| object.properties().contains(at)) {
        let (leaves, inherited) = (object.leaves(), object.inherited(property));
        for at in leaves.of_property(property) {
            let value = leaves[at].of(object.own(property));
            if !identical(value, leaves[at].of(inherited.view())) {
                for_each_reference(value, RefMode::empty(), &mut |target, _| {
                    dangling.extend(heap.is_stale(target).then_some((at, target)));
                });
            }
        }
    }
    dangling
}

/// The subobjects of its archetype that `instance` gets copies of. It must have an archetype.
pub(super) fn originals_for(heap: &Heap, instance: Slot) -> impl Iterator<Item = Slot> {
    let is_needed =
        move |&original: &Slot| heap.is_template(instance) || !heap.has(original, Flags::EXCLUDED);
    heap.slots.children(heap.archetype(instance)).filter(is_needed)
}
