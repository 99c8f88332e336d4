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
    /// In a replay, the properties that it wrote. An object that keeps its structure follows these
    /// alone, since its other values are as they were when the step was made.
    pub(super) replayed: Option<HashSet<(RawHandle, usize)>>,
    /// Objects whose native class changed, with the objects that took their places.
    pub(super) replaced: HashMap<RawHandle, RawHandle>,
}

#[derive(Clone, Default)]
pub(super) struct Captured {
    /// The leaves that do not follow the archetype.
    pub(super) own: LeafSet,
    /// Further leaves that keep their values, because their archetype has gone.
    pub(super) kept: LeafSet,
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
        Capture {
            order,
            objects,
            settled: HashSet::default(),
            replayed: None,
            replaced: HashMap::default(),
        }
    }

    /// As `leave_alone`, for the entries of an undo, a redo or a rollback.
    pub(crate) fn note_replay(&mut self, store: &Store, changes: &[Change]) {
        self.leave_alone(store, changes);
        self.replayed = Some(self.settled.clone());

        let mut successions = HashMap::default();
        for change in changes {
            if let &Change::Replaced { object, by } = change {
                successions.entry(object).or_insert_with(Vec::new).push(by);
                successions.entry(by).or_insert_with(Vec::new).push(object);
            }
        }
        // Of the objects that have replaced one another, at most one is live.
        for &heir in successions.keys().filter(|&&it| store.slots.resolve(it).is_some()) {
            let mut pending = successions[&heir].clone();
            while let Some(other) = pending.pop() {
                if other != heir && self.replaced.insert(other, heir).is_none() {
                    pending.extend(&successions[&other]);
                }
            }
        }
    }

    pub(crate) fn is_replaced(&self, object: RawHandle) -> bool {
        self.replaced.contains_key(&object)
    }

    /// Exempts from `synchronise` whatever these entries, which were exchanged since, have decided.
    pub(super) fn leave_alone(&mut self, store: &Store, changes: &[Change]) {
        if self.order.is_empty() {
            return;
        }
        for change in changes {
            let mut settle = |object: &RawHandle, with_values: bool| {
                if let Some(captured) = self.objects.get_mut(object) {
                    captured.is_settled = true;
                    captured.has_final_values |= with_values;
                }
            };
            match change {
                Change::Value { object, property, .. } if !store.dangles(*object, *property) => {
                    self.settled.insert((*object, *property));
                }
                Change::Pin { object, class, leaf, pinned }
                    if *pinned
                        != store.pins(object.slot()).is_some_and(|it| it.contains(*leaf)) =>
                {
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
                Change::Archetype { object, .. } if store.slots.resolve(*object).is_some() => {
                    settle(object, true);
                    settle(&store.position(object.slot()).outer, false);
                }
                Change::Class { object, .. } => settle(object, true),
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
        Captured {
            own: self.own_leaves(slot),
            has_own_order,
            is_inherited: self.is_inherited_subobject(slot),
            has_own_name: links.name != self.slots.links(archetype).name,
            has_own_class: self.class_info(slot).class != self.class_info(archetype).class,
            lacks: lacks.map(|it| (self.slots.handle(it), self.slots.links(it).name)).collect(),
            ..Captured::default()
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
