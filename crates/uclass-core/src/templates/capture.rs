//! Noting how objects differ from their archetypes, before those change.

use std::collections::BTreeSet;

use crate::Name;
use crate::class::LeafSet;
use crate::handle::{RawHandle, Slot};
use crate::hash::{HashMap, HashSet};
use crate::history::Change;
use crate::slots::Flags;
use crate::store::Store;

/// Some templates, and everything that is made from them or is inside something that is.
pub(crate) struct Capture {
    /// Archetypes before their instances, and outers before their subobjects.
    pub(super) order: Vec<RawHandle>,
    pub(super) objects: HashMap<RawHandle, Captured>,
    /// Properties that already have their final values.
    pub(super) settled: HashSet<(RawHandle, usize)>,
}

#[derive(Clone, Default)]
pub(super) struct Captured {
    /// The leaves that do not follow the archetype.
    pub(super) own: LeafSet,
    /// The properties that hold a stale reference, which an undo may make good again.
    pub(super) dangling: Vec<usize>,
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
    /// None of its values follows the archetype this time.
    pub(super) keeps_values: bool,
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
                template_tops.insert(store.top(slot));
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
        Capture { order, objects, settled: HashSet::default() }
    }

    /// Exempts from `synchronise` whatever these entries, which were exchanged since, have decided.
    pub(crate) fn leave_alone(&mut self, store: &Store, changes: &[Change]) {
        if self.order.is_empty() {
            return;
        }
        for change in changes {
            let mut settle = |object: &RawHandle, keeps_values: bool| {
                if let Some(captured) = self.objects.get_mut(object) {
                    captured.is_settled = true;
                    captured.keeps_values |= keeps_values;
                }
            };
            match change {
                Change::Value { object, property, .. } if !store.dangles(*object, *property) => {
                    self.settled.insert((*object, *property));
                }
                Change::Pin { object, class, leaf, .. } => {
                    self.settled.insert((*object, store.classes[*class].leaves[*leaf].property));
                }
                // One that was destroyed for good could not come back, and is made anew.
                Change::Presence { object, position, .. }
                    if store.is_parked(*object) || store.slots.resolve(*object).is_some() =>
                {
                    settle(&position.outer, false);
                }
                Change::Position { object, position, .. }
                    if store.slots.resolve(*object).is_some() =>
                {
                    settle(&position.outer, false);
                    settle(&store.position(object.slot()).outer, false);
                }
                Change::Name { object, .. } if store.slots.resolve(*object).is_some() => {
                    settle(&store.position(object.slot()).outer, false);
                }
                Change::Archetype { object, .. } | Change::Class { object, .. } => {
                    settle(object, true)
                }
                Change::Reviewed { object } => settle(object, false),
                _ => {}
            }
        }
    }
}

impl Store {
    /// Whether the property refers to an object that is gone for good, such as a component that was in
    /// play. It is better off following the archetype, to the copy that is made anew.
    fn dangles(&self, object: RawHandle, property: usize) -> bool {
        let is_gone = |it: RawHandle| {
            !it.is_null() && self.slots.resolve(it).is_none() && !self.is_parked(it)
        };
        let mut dangles = false;
        if self.slots.resolve(object).is_some() {
            self.for_each_reference(object.slot(), |it, _, at| {
                dangles |= at == property && is_gone(it)
            });
        }
        dangles
    }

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
        let mut dangling = Vec::new();
        self.for_each_reference(slot, |it, _, property| {
            dangling
                .extend((!it.is_null() && self.slots.resolve(it).is_none()).then_some(property));
        });
        Captured {
            own: self.own_leaves(slot),
            dangling,
            has_own_order,
            is_inherited: self.is_inherited_subobject(slot),
            has_own_name: links.name != self.slots.links(archetype).name,
            has_own_class: self.class_info(slot).class != self.class_info(archetype).class,
            lacks: lacks.map(|it| (self.slots.handle(it), self.slots.links(it).name)).collect(),
            is_settled: false,
            keeps_values: false,
        }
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
