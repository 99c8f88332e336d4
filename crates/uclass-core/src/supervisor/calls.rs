//! The store's calls to supervisors. Each lends them the whole store, so these are its methods.

use std::collections::btree_map::{BTreeMap, Entry};

use super::{Notice, Operation, Release, Supervisor, Writer};
use crate::class::LeafSet;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::privileged::Builder;
use crate::store::Store;
use crate::templates::Inheritance;
use crate::{Error, Obj, Objects};

impl Store {
    /// Why the object's supervisor does not allow that, if it does not.
    pub(crate) fn objection(&self, slot: Slot, to: Operation) -> Option<&'static str> {
        self.heap.supervisor(slot)?.objection(self.as_objects(), self.heap.obj(slot), to)
    }

    /// The first object of the tree that has an objection, and that. Templates have none.
    pub(crate) fn objection_in_tree(
        &self,
        root: Slot,
        to: Operation,
    ) -> Option<(Slot, &'static str)> {
        let mut tree = self.heap.live_tree(root).filter(|&slot| !self.heap.is_template(slot));
        tree.find_map(|slot| Some((slot, self.objection(slot, to)?)))
    }

    /// Why the supervisor of a live object does not let its archetype have that value.
    pub(crate) fn objection_to_applying(
        &self,
        slot: Slot,
        property: usize,
    ) -> Option<&'static str> {
        let supervisor = self.heap.supervisor(slot).filter(|_| !self.heap.is_template(slot))?;
        let property = &self.heap.class_info(slot).properties[property];
        supervisor.objection_to_applying(self.as_objects(), self.heap.obj(slot), property)
    }

    /// Whether the leaf is pinned, by a pin or because it is local.
    pub(crate) fn is_pinned(&self, slot: Slot, leaf: usize) -> bool {
        self.templates.has_pin(slot, leaf)
            || self.heap.supervisor(slot).is_some()
                && self.is_local(slot, self.heap.class_info(slot).leaves[leaf].property)
    }

    fn is_local(&self, slot: Slot, property: usize) -> bool {
        let (object, property) =
            (self.heap.obj(slot), &self.heap.class_info(slot).properties[property]);
        let supervisor = self.heap.supervisor(slot).filter(|_| !self.heap.is_template(slot));
        supervisor
            .is_some_and(|supervisor| supervisor.is_local(self.as_objects(), object, property))
    }

    /// As `Templates::overridden_leaves`, with the leaves that are local.
    pub(crate) fn overridden_leaves(&self, slot: Slot) -> LeafSet {
        let mut overridden = self.templates.overridden_leaves(&self.heap, slot);
        if self.heap.supervisor(slot).is_some() {
            let object = Inheritance::of(&self.heap, slot);
            for property in object.properties().filter(|&property| self.is_local(slot, property)) {
                object.leaves().of_property(property).for_each(|leaf| overridden.set(leaf, true));
            }
        }
        overridden
    }

    /// Whether a live object is one that each instance of a template makes for itself.
    pub(crate) fn is_generated(&self, slot: Slot) -> bool {
        let (supervisor, object) = (self.heap.supervisor(slot), self.heap.obj(slot));
        supervisor.is_some_and(|supervisor| supervisor.is_generated(self.as_objects(), object))
    }

    /// Takes what is local out of the `copies` in a new template, where their `sources` are live.
    pub(crate) fn strip_local(
        &mut self,
        sources: impl Iterator<Item = Slot>,
        copies: &[RawHandle],
    ) {
        let live = sources.zip(copies).filter(|&(source, _)| !self.heap.is_template(source));
        let pairs: Vec<_> =
            live.map(|(source, &copy)| (self.heap.obj(source), Obj::from_raw(copy))).collect();
        let copies: HashMap<Obj, Obj> = pairs.iter().copied().collect();
        let copy_of = |source: Obj| copies.get(&source).copied().unwrap_or_default();
        for (source, _) in pairs {
            if let Some(supervisor) = self.heap.supervisor(source.raw.slot()) {
                supervisor.strip_local(&mut Writer(self), source, &copy_of);
            }
        }
    }
}

impl Release {
    /// Tells the supervisors of the object's subobjects.
    pub(crate) fn announce(&self, builder: &mut Builder<'_>) {
        let objects = builder.objects();
        for supervisor in objects.supervisors_of(objects.subobjects(self.object)) {
            supervisor.outer_released(builder, self);
        }
    }
}

impl Objects {
    /// Checks the rules that classes have for their references, such as that some may form no cycle.
    ///
    /// [`Objects::set_value`] and [`Objects::set_property`] do that by themselves. After writing through
    /// [`Objects::view_mut`], call it with the objects that you have changed, and take the change back
    /// if it fails.
    ///
    /// # Errors
    /// Names an object that breaks a rule, and the rule.
    pub fn check_references(&self, changed: &[Obj]) -> Result<(), Error> {
        let mut supervisors = self.supervisors_of(changed.iter().copied()).into_iter();
        match supervisors.find_map(|supervisor| supervisor.broken_reference(self, changed)) {
            Some((object, reason)) => {
                Err(self.store.heap.refusal("change", object.raw.slot(), reason))
            }
            None => Ok(()),
        }
    }

    /// Each supervisor of those objects, usually once.
    fn supervisors_of(&self, objects: impl Iterator<Item = Obj>) -> Vec<&'static dyn Supervisor> {
        let (heap, mut all) = (&self.store.heap, Vec::<&dyn Supervisor>::new());
        for supervisor in objects.filter_map(|object| heap.supervisor(heap.locate(object.raw)?)) {
            if !all.iter().any(|&known| std::ptr::eq(known, supervisor)) {
                all.push(supervisor);
            }
        }
        all
    }

    /// Tells the object's supervisor, if the object is live and has one.
    pub(crate) fn notify(&mut self, object: RawHandle, notice: Notice) {
        let heap = &self.store.heap;
        if let Some(supervisor) = heap.locate(object).and_then(|slot| heap.supervisor(slot)) {
            supervisor.notify(self, Obj::from_raw(object), notice);
        }
    }

    /// As `notify` for each object of a tree that is no template, outers first.
    pub(crate) fn notify_tree(&mut self, root: RawHandle, notice: Notice) {
        let heap = &self.store.heap;
        let Some(root) = heap.locate(root).filter(|&root| !heap.is_template(root)) else { return };
        let supervised = heap.live_tree(root).filter(|&slot| heap.supervisor(slot).is_some());
        for object in supervised.map(|slot| heap.handle(slot)).collect::<Vec<_>>() {
            self.notify(object, notice);
        }
    }
}

/// Live objects that are about to follow a template, each with the object that holds its local values.
#[derive(Default)]
pub(crate) struct LocalHolders(BTreeMap<RawHandle, RawHandle>);

impl LocalHolders {
    /// Only the first note of an object counts.
    pub(crate) fn note(&mut self, store: &Store, slot: Slot) {
        if let Some(supervisor) = store.heap.supervisor(slot)
            && !store.heap.is_template(slot)
            && let Entry::Vacant(entry) = self.0.entry(store.heap.handle(slot))
            && let Some(holder) = supervisor.local_holder(store.as_objects(), store.heap.obj(slot))
        {
            entry.insert(holder.raw);
        }
    }

    /// Lets each object keep its local values, now that it has followed.
    pub(crate) fn carry_over(self, store: &mut Store, replaced: &HashMap<RawHandle, RawHandle>) {
        let current = |object| Obj::from_raw(replaced.get(&object).copied().unwrap_or(object));
        for (object, holder) in self.0 {
            let (object, heap) = (current(object), &store.heap);
            if let Some(supervisor) = heap.locate(object.raw).and_then(|slot| heap.supervisor(slot))
            {
                supervisor.carry_local(&mut Writer(store), object, current(holder));
            }
        }
    }
}
