//! Noting how objects differ from their archetypes, before those change.

use std::collections::BTreeSet;

use crate::Name;
use crate::class::LeafSet;
use crate::handle::{RawHandle, Slot};
use crate::hash::{HashMap, HashSet};
use crate::reflect::{RefMode, for_each_reference, identical};
use crate::slots::Flags;
use crate::store::Store;

/// Some templates, and everything that is made from them or is inside something that is.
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

#[derive(Clone, Default)]
pub(super) struct Captured {
    /// The leaves that do not follow the archetype.
    pub(super) own: LeafSet,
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
    /// But a replay could not bring back a subobject of it, which had ended for good.
    pub(super) is_bereft: bool,
}

impl Captured {
    /// For an object that is to become just like its archetype.
    pub(super) fn follower() -> Captured {
        Captured { is_inherited: true, ..Captured::default() }
    }
}

impl Capture {
    /// `tops` are whole templates.
    pub(crate) fn new(store: &Store, tops: impl IntoIterator<Item = Slot>) -> Capture {
        let mut reached = HashSet::default();
        let (mut template_tops, mut live) = (BTreeSet::new(), Vec::new());
        let mut pending: Vec<Slot> = tops.into_iter().collect();
        while let Some(slot) = pending.pop() {
            if !reached.insert(slot) {
                continue;
            }
            pending.extend(store.children(slot));
            if store.is_template(slot) {
                // The rest of a template may refer to a part that goes, and pass that reference on.
                let top = store.top(slot);
                pending.extend(template_tops.insert(top).then_some(top));
                pending.extend(store.instances_of(slot));
            } else {
                live.push(slot);
            }
        }
        live.retain(|&slot| !reached.contains(&store.slots.links(slot).outer));
        live.sort_unstable();

        let roots = store.archetypes_first(&template_tops).into_iter().chain(live);
        let slots =
            roots.flat_map(|root| store.live_tree(root)).filter(|slot| reached.contains(slot));
        let order: Vec<_> = slots.map(|slot| store.slots.handle(slot)).collect();
        let objects = order.iter().map(|&object| (object, store.captured(object.slot()))).collect();
        Capture {
            order,
            objects,
            settled: HashSet::default(),
            replayed: None,
            replaced: HashMap::default(),
            revived: HashSet::default(),
        }
    }
}

impl Store {
    fn captured(&self, slot: Slot) -> Captured {
        let links = self.slots.links(slot);
        let Some(archetype) = links.archetype.some() else { return Captured::default() };
        let copied: HashSet<Slot> =
            self.children(slot).map(|it| self.slots.links(it).archetype).collect();
        let lacks =
            self.instanced_children(archetype, slot).filter(|child| !copied.contains(child));
        let mut originals = self.children(archetype);
        let mut inherited = self.children(slot).filter(|&it| self.is_inherited_subobject(it));
        let has_own_order =
            !inherited.all(|copy| originals.any(|it| it == self.slots.links(copy).archetype));
        Captured {
            own: self.own_leaves(slot),
            dangling: self.dangling(slot),
            has_own_order,
            is_inherited: self.is_inherited_subobject(slot),
            has_own_name: links.name != self.slots.links(archetype).name,
            has_own_class: self.class_info(slot).class != self.class_info(archetype).class,
            lacks: lacks.map(|it| (self.slots.handle(it), self.slots.links(it).name)).collect(),
            ..Captured::default()
        }
    }

    fn dangling(&self, slot: Slot) -> Vec<(usize, RawHandle)> {
        let mut properties = BTreeSet::new();
        self.for_each_reference(slot, |target, _, property| {
            properties.extend(self.is_stale(target).then_some(property));
        });
        let (leaves, mut dangling) = (&self.class_info(slot).leaves, Vec::new());
        for &property in properties.range(..self.inherited_count(slot)) {
            let (value, inherited) =
                (self.property(slot, property), self.inherited(slot, property));
            for at in leaves.of_property(property) {
                if !identical(leaves[at].of(value), leaves[at].of(inherited.as_ref())) {
                    for_each_reference(leaves[at].of(value), RefMode::empty(), &mut |target, _| {
                        dangling.extend(self.is_stale(target).then_some((at, target)));
                    });
                }
            }
        }
        dangling
    }

    /// The subobjects of `archetype` that an object like `instance` gets copies of.
    pub(super) fn instanced_children(
        &self,
        archetype: Slot,
        instance: Slot,
    ) -> impl Iterator<Item = Slot> {
        let keeps_all = self.is_template(instance);
        self.children(archetype)
            .filter(move |&it| keeps_all || !self.slots.flags(it).contains(Flags::EXCLUDED))
    }
}
