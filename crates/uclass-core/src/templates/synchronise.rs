//! Making captured objects follow their archetypes again: first classes and subobjects, then values.

use super::capture::Captured;
use super::{Capture, EditReport};
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::history::Change;
use crate::reflect::identical;
use crate::slots::Flags;
use crate::store::Store;
use crate::{Error, Obj};

/// One run over a capture.
pub(super) struct Pass<'a> {
    pub(super) store: &'a mut Store,
    pub(super) capture: Capture,
    pub(super) report: &'a mut EditReport,
    /// Objects whose native class changed, with the objects that took their places.
    pub(super) replaced: HashMap<RawHandle, RawHandle>,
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
        let order = std::mem::take(&mut capture.order);
        let mut pass = Pass {
            store: self,
            capture,
            report,
            replaced: HashMap::default(),
            visited: Vec::new(),
        };
        for object in order {
            if pass.store.slots.resolve(object).is_some() {
                let slot = pass.follow_class(object.slot())?;
                pass.visited.push(pass.store.slots.handle(slot));
                pass.follow_subobjects(slot)?;
            }
        }
        pass.redirect_replaced()?;
        for object in std::mem::take(&mut pass.visited) {
            if pass.store.slots.resolve(object).is_some() {
                pass.follow_values(object);
            }
        }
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
        let settled = || Captured { is_settled: true, keeps_values: true, ..Captured::default() };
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
            let captured = self.captured(slot);
            (captured.is_settled, captured.keeps_values) = (true, true);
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

    fn follow_values(&mut self, object: RawHandle) {
        let slot = object.slot();
        let captured = std::mem::take(self.captured(slot));
        for property in (0..self.store.inherited_count(slot)).filter(|_| !captured.keeps_values) {
            if self.capture.settled.contains(&(object, property)) {
                continue;
            }
            let store = &*self.store;
            let (value, inherited) =
                (store.property(slot, property), store.inherited(slot, property));
            let leaves = &store.class_info(slot).leaves;
            // An override that the archetype has just caught up with would otherwise be lost.
            let overtaken = leaves.of_property(property).filter(|&at| {
                captured.own.contains(at)
                    && !captured.dangling.contains(&property)
                    && !store.is_pinned(slot, at)
                    && !store.is_transient_leaf(slot, at)
                    && identical(leaves[at].of(value), leaves[at].of(inherited.as_ref()))
            });
            let overtaken: Vec<_> = overtaken.collect();
            let merged =
                store.merged(slot, property, inherited.as_ref(), |at| !captured.own.contains(at));
            drop(inherited);
            merged.into_iter().for_each(|merged| self.store.assign(slot, property, merged));
            overtaken.into_iter().for_each(|leaf| self.store.pin(slot, leaf..leaf + 1, true));
        }
    }

    /// Whether anything in the tree would be lost with it.
    pub(super) fn has_edits(&mut self, root: Slot) -> bool {
        self.store.live_tree(root).collect::<Vec<_>>().into_iter().any(|slot| {
            let Captured { own, is_inherited, .. } = self.captured(slot).clone();
            let store = &*self.store;
            let is_own_subobject = !is_inherited && store.slots.flags(slot).contains(Flags::OWNED);
            is_own_subobject || own.iter().any(|leaf| !store.is_transient_leaf(slot, leaf))
        })
    }

    /// Keeps a tree whose archetype is gone as its outer's own, with all its values.
    pub(super) fn keep_orphan(&mut self, root: Slot) {
        for slot in self.store.live_tree(root).collect::<Vec<_>>() {
            if !std::mem::take(&mut self.captured(slot).is_inherited) {
                continue;
            }
            let former = self.store.slots.links(slot).archetype;
            let archetype =
                self.store.surviving_archetype(self.store.slots.links(former).archetype);
            let same_class =
                self.store.class_info(archetype).class == self.store.class_info(slot).class;
            let cdo = self.store.class_info(slot).cdo.map_or(archetype, RawHandle::slot);
            self.store.change_archetype(slot, if same_class { archetype } else { cdo });
            let captured = self.captured(slot);
            (captured.is_settled, captured.keeps_values) = (true, true);
        }
        self.report.orphans.push(Obj::from_raw(self.store.slots.handle(root)));
    }
}
