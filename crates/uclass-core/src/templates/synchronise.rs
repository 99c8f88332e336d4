//! Making captured objects follow their archetypes again: first classes and subobjects, then values.

use super::capture::Captured;
use super::engine::Places;
use super::inherited::refers_to;
use super::{Capture, EditReport};
use crate::Error;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashSet;
use crate::history::Change;
use crate::store::Store;

/// One run over a capture.
pub(super) struct Pass<'a> {
    pub(super) store: &'a mut Store,
    pub(super) capture: Capture,
    pub(super) report: &'a mut EditReport,
    /// The objects whose values are to be settled, archetypes first.
    pub(super) visited: Vec<RawHandle>,
}

impl Store {
    /// Must run while recording, since it can fail halfway.
    pub(crate) fn synchronise(
        &mut self,
        mut capture: Capture,
        report: &mut EditReport,
    ) -> Result<(), Error> {
        let (order, mark) = (std::mem::take(&mut capture.order), self.flush());
        let mut places = Places::default();
        let live = order.iter().filter(|&&object| self.slots.resolve(object).is_some());
        live.for_each(|object| places.note(self, object.slot()));
        let mut pass = Pass { store: self, capture, report, visited: Vec::new() };
        pass.follow_replacements();
        for object in order {
            if pass.store.slots.resolve(object).is_some() {
                let slot = pass.follow_class(object.slot())?;
                pass.visited.push(pass.store.slots.handle(slot));
                pass.follow_subobjects(slot)?;
            }
        }
        pass.redirect_replaced()?;
        let restructured = pass.restructured_since(mark);
        for object in std::mem::take(&mut pass.visited) {
            if pass.store.slots.resolve(object).is_some() {
                let root = pass.store.instancing_root(object.slot());
                pass.follow_values(object, restructured.contains(&root));
            }
        }
        places.keep(pass.store, &pass.capture.replaced);
        Ok(())
    }

    pub(super) fn change_archetype(&mut self, slot: Slot, archetype: Slot) {
        if self.slots.links(slot).archetype != archetype {
            let (object, archetype) = (self.slots.handle(slot), self.slots.handle(archetype));
            self.change(Change::Archetype { object, archetype });
        }
    }
}

impl Pass<'_> {
    pub(super) fn captured(&mut self, slot: Slot) -> &mut Captured {
        let settled =
            || Captured { is_settled: true, has_final_values: true, ..Captured::default() };
        self.capture.objects.entry(self.store.slots.handle(slot)).or_insert_with(settled)
    }

    /// Gives the object the class that it should now have, and returns it or its replacement.
    fn follow_class(&mut self, slot: Slot) -> Result<Slot, Error> {
        let Some(archetype) = self.store.slots.links(slot).archetype.some() else {
            return Ok(slot);
        };
        let surviving = self.store.surviving_archetype(archetype);
        if surviving != archetype {
            self.store.change_archetype(slot, surviving);
            self.keep_as_it_is(slot);
        }
        let own = self.store.class_info(slot);
        let latest = self.store.classes.id_of(own.class).unwrap_or(own.id);
        let is_draft = self.store.is_cdo(slot) && self.store.classes[latest].cdo != own.cdo;
        let class = if is_draft {
            own.id
        } else if self.store.is_cdo(slot) || self.captured(slot).has_own_class {
            latest
        } else {
            self.store.slots.links(surviving).class
        };
        if class == self.store.slots.links(slot).class {
            Ok(slot)
        } else {
            self.change_class(slot, class)
        }
    }

    /// The roots of the instances in which the entries from `mark` on changed more than values.
    fn restructured_since(&self, mark: usize) -> HashSet<Slot> {
        let store = &*self.store;
        let objects = store.changes_since(mark).iter().filter_map(|change| match change {
            Change::Presence { position, .. } => Some([change.object()?, position.outer]),
            Change::Archetype { object, .. } | Change::Class { object, .. } => Some([*object; 2]),
            _ => None,
        });
        let live = objects.flatten().filter(|&object| store.slots.resolve(object).is_some());
        live.map(|object| store.instancing_root(object.slot())).collect()
    }

    fn follow_values(&mut self, object: RawHandle, is_restructured: bool) {
        let slot = object.slot();
        let captured = std::mem::take(self.captured(slot));
        if captured.has_final_values {
            return;
        }
        let archetype = self.store.slots.handle(self.store.slots.links(slot).archetype);
        for property in 0..self.store.inherited_count(slot) {
            let Capture { settled, replayed, .. } = &self.capture;
            let is_due = is_restructured
                || replayed.as_ref().is_none_or(|it| it.contains(&(archetype, property)));
            if is_due && !settled.contains(&(object, property)) {
                self.follow_property(object, property, &captured);
            }
        }
    }

    fn follow_property(&mut self, object: RawHandle, property: usize, captured: &Captured) {
        let (store, slot) = (&*self.store, object.slot());
        let (value, inherited) = (store.property(slot, property), store.inherited(slot, property));
        let leaves = &store.class_info(slot).leaves;
        let has_just_gone = |target| {
            self.capture.objects.contains_key(&target) && store.slots.resolve(target).is_none()
        };
        // An override that the archetype has just caught up with would otherwise be lost.
        let is_overtaken = |&at: &usize| {
            captured.own.contains(at)
                && !store.is_pinned(slot, at)
                && !store.is_transient_leaf(slot, at)
                && store.agree(leaves[at].of(value), leaves[at].of(inherited.as_ref()))
                && !refers_to(leaves[at].of(value), has_just_gone)
        };
        let overtaken: Vec<_> = leaves.of_property(property).filter(is_overtaken).collect();
        let follows = |at| !captured.own.contains(at) && !captured.kept.contains(at);
        let merged = store.merged(slot, property, inherited.as_ref(), follows);
        drop(inherited);
        if let Some(merged) = merged {
            self.store.inherit(slot, property, merged);
            if let Some(replayed) = &mut self.capture.replayed {
                replayed.insert((object, property));
            }
        }
        overtaken.into_iter().for_each(|leaf| self.store.pin(slot, leaf..leaf + 1, true));
    }
}
