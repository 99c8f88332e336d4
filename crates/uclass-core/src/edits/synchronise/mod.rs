//! Making objects follow their archetypes again after a change of structure.
//!
//! 1. Before the change, a [`Capture`] notes how each object that it can reach differs from its
//!    archetype.
//! 2. After it, what the change has itself set is marked as *settled*, so that it is left alone.
//! 3. A `Pass` gives each object its archetype's class and subobjects, but for the noted differences,
//!    and then does the same for values.

mod capture;
mod orphans;
mod reclass;
mod settle;
mod subobjects;

pub(super) use capture::Capture;
use capture::Captured;
pub(super) use orphans::disinherit;

use super::EditReport;
use crate::Error;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashSet;
use crate::history::Change;
use crate::store::Store;
use crate::supervisor::LocalHolders;
use crate::templates::{Inheritance, refers_to};

/// One run over a capture. Supervisors have a say in it, and can read the whole store.
struct Pass<'a> {
    store: &'a mut Store,
    capture: Capture,
    report: &'a mut EditReport,
    /// The objects whose values are still to follow, archetypes first.
    visited: Vec<RawHandle>,
}

impl Capture {
    /// Must run while recording, since it can fail halfway.
    pub(super) fn synchronise(
        mut self,
        store: &mut Store,
        report: &mut EditReport,
    ) -> Result<(), Error> {
        let (order, mark) = (std::mem::take(&mut self.order), store.journal().flush());
        let mut holders = LocalHolders::default();
        let live = order.iter().filter_map(|&object| store.heap.locate(object));
        live.for_each(|slot| holders.note(store, slot));
        let mut pass = Pass { store, capture: self, report, visited: Vec::new() };
        pass.follow_replacements();
        for object in order {
            if let Some(slot) = pass.store.heap.locate(object) {
                let slot = pass.follow_class(slot)?;
                pass.visited.push(pass.store.heap.handle(slot));
                pass.follow_subobjects(slot)?;
            }
        }
        pass.redirect_replaced()?;
        let restructured = pass.restructured_since(mark);
        for object in std::mem::take(&mut pass.visited) {
            if let Some(slot) = pass.store.heap.locate(object) {
                let root = pass.store.heap.instancing_root(slot);
                pass.follow_values(object, restructured.contains(&root));
            }
        }
        holders.carry_over(pass.store, &pass.capture.replaced);
        Ok(())
    }
}

impl Pass<'_> {
    /// An object that was not captured is as it should be.
    fn captured(&mut self, slot: Slot) -> &mut Captured {
        let settled =
            || Captured { is_settled: true, has_final_values: true, ..Captured::default() };
        self.capture.objects.entry(self.store.heap.handle(slot)).or_insert_with(settled)
    }

    /// Gives the object the class that it should now have, and returns it or its replacement.
    fn follow_class(&mut self, slot: Slot) -> Result<Slot, Error> {
        let Some(archetype) = self.store.heap.archetype(slot).some() else { return Ok(slot) };
        let surviving =
            self.store.templates.unedited.surviving_archetype(&self.store.heap, archetype);
        if surviving != archetype {
            self.store.journal().change_archetype(slot, surviving);
            self.keep_as_it_is(slot);
        }
        let (has_own_class, heap) = (self.captured(slot).has_own_class, &self.store.heap);
        let own = heap.class_info(slot);
        let latest = heap.classes.id_of(own.class).unwrap_or(own.id);
        let class = match heap.is_cdo(slot) {
            // It is a draft, whose class is newer than the one that the name stands for.
            true if heap.classes[latest].cdo != own.cdo => own.id,
            false if !has_own_class => heap.class_id(surviving),
            _ => latest,
        };
        if class == own.id { Ok(slot) } else { self.change_class(slot, class) }
    }

    /// The roots of the instances in which the entries from `mark` on changed more than values.
    fn restructured_since(&self, mark: usize) -> HashSet<Slot> {
        let objects = self.store.history.since(mark).iter().filter_map(|change| match *change {
            Change::Presence { object, position, .. } => Some([object, position.outer]),
            Change::Archetype { object, .. } | Change::Class { object, .. } => Some([object; 2]),
            _ => None,
        });
        let live = objects.flatten().filter_map(|object| self.store.heap.locate(object));
        live.map(|slot| self.store.heap.instancing_root(slot)).collect()
    }

    fn follow_values(&mut self, object: RawHandle, is_restructured: bool) {
        let (captured, heap) = (std::mem::take(self.captured(object.slot())), &self.store.heap);
        if captured.has_final_values {
            return;
        }
        let archetype = heap.handle(heap.archetype(object.slot()));
        for property in Inheritance::of(heap, object.slot()).properties() {
            let Capture { settled, replayed, .. } = &self.capture;
            let is_due = is_restructured
                || replayed.as_ref().is_none_or(|written| written.contains(&(archetype, property)));
            if is_due && !settled.contains(&(object, property)) {
                self.follow_property(object.slot(), property, &captured);
            }
        }
    }

    fn follow_property(&mut self, slot: Slot, property: usize, captured: &Captured) {
        let (heap, object) = (&self.store.heap, Inheritance::of(&self.store.heap, slot));
        let (leaves, value, inherited) =
            (object.leaves(), object.own(property), object.inherited(property));
        let has_just_gone =
            |target| self.capture.objects.contains_key(&target) && !heap.contains(target);
        // An override that the archetype has just come to equal would be lost without a pin.
        let needs_pin = |&at: &usize| {
            captured.overridden.contains(at)
                && !self.store.is_pinned(slot, at)
                && !object.is_transient(at)
                && object.agree(leaves[at].of(value), leaves[at].of(inherited.view()))
                && !refers_to(leaves[at].of(value), has_just_gone)
        };
        let to_pin: Vec<_> = leaves.of_property(property).filter(needs_pin).collect();
        let follows = |at| !captured.overridden.contains(at) && !captured.kept.contains(at);
        let merged = object.merged(property, inherited.view(), follows);
        drop(inherited);
        if let Some(merged) = merged {
            self.store.journal().inherit(slot, property, merged);
            if let Some(replayed) = &mut self.capture.replayed {
                replayed.insert((self.store.heap.handle(slot), property));
            }
        }
        self.store.journal().set_pins(slot, to_pin, true);
    }
}
