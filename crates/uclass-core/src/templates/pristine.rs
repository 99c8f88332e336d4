//! Class defaults as they were before any edit.
//!
//! A class that is first used after an edit must end up as if it had been used before. So the first
//! edit of a native CDO copies them all. From then on `construct` works against those copies, and the
//! new CDO catches up afterwards.

use super::{Capture, EditReport};
use crate::Error;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::instancing::{InstancingGraph, Purpose};
use crate::store::Store;

#[derive(Default)]
pub(crate) struct Pristine {
    /// For each object of a native CDO's tree, its copy. The copies' archetypes are copies too.
    copies: HashMap<RawHandle, RawHandle>,
    originals: HashMap<Slot, RawHandle>,
}

impl Pristine {
    pub(super) fn copy_of(&self, original: RawHandle) -> Option<RawHandle> {
        self.copies.get(&original).copied()
    }

    pub(super) fn forget(&mut self, copy: Slot) {
        if let Some(original) = self.originals.remove(&copy) {
            self.copies.remove(&original);
        }
    }

    pub(super) fn is_copy(&self, slot: Slot) -> bool {
        self.originals.contains_key(&slot)
    }
}

impl Store {
    /// The CDO as `construct` should see it.
    pub(crate) fn pristine(&self, cdo: RawHandle) -> RawHandle {
        self.templates.pristine.copy_of(cdo).unwrap_or(cdo)
    }

    /// The CDOs and their pristine copies, which are never collected.
    pub(crate) fn default_objects(&self) -> impl Iterator<Item = RawHandle> {
        let cdos = self.classes.iter().filter_map(|class| class.cdo);
        cdos.flat_map(|cdo| [Some(cdo), self.templates.pristine.copy_of(cdo)]).flatten()
    }

    pub(super) fn keep_pristine_before_editing(&mut self, top: Slot) {
        if self.templates.pristine.copies.is_empty()
            && self.is_cdo(top)
            && self.class_info(top).is_native()
        {
            let cdos =
                self.classes.iter().filter(|class| class.is_native()).filter_map(|class| class.cdo);
            self.keep_pristine(&cdos.map(RawHandle::slot).collect::<Vec<_>>());
        }
    }

    fn keep_pristine(&mut self, cdos: &[Slot]) {
        // One by one, so that a reference from one CDO to another stays as it is.
        let mut pairs = Vec::new();
        for &cdo in cdos {
            let graph = InstancingGraph::walk(self, &[cdo], Purpose::Template);
            let copies = graph.copy(self, &[Slot::NONE], false);
            pairs.extend(graph.sources().map(|it| self.slots.handle(it)).zip(copies));
        }
        let pristine = &mut self.templates.pristine;
        pristine.copies.extend(pairs.iter().copied());
        pristine.originals.extend(pairs.iter().map(|&(original, copy)| (copy.slot(), original)));
        for (original, copy) in pairs {
            let archetype =
                self.pristine(self.slots.handle(self.slots.links(original.slot()).archetype));
            self.set_archetype(copy.slot(), archetype.slot());
        }
    }

    /// Gives a CDO that was just built the edits that came before it.
    pub(crate) fn catch_up(&mut self, cdo: Slot) -> Result<(), Error> {
        if self.templates.pristine.copies.is_empty() {
            return Ok(());
        }
        let mut capture = Capture::new(self, [cdo]);
        self.keep_pristine(&[cdo]);
        let originals = &self.templates.pristine.originals;
        let original =
            |it: Slot| originals.get(&it).copied().filter(|&it| self.slots.resolve(it).is_some());
        for (lacked, _) in capture.objects.values_mut().flat_map(|captured| &mut captured.lacks) {
            *lacked = original(lacked.slot()).unwrap_or(*lacked);
        }
        // One whose original is gone keeps the copy as its archetype, and is dealt with as a stray.
        let moves = self
            .live_tree(cdo)
            .filter_map(|it| Some((it, original(self.slots.links(it).archetype)?)));
        for (slot, archetype) in moves.collect::<Vec<_>>() {
            self.set_archetype(slot, archetype.slot());
        }
        let ((), changes) =
            self.recorded_apart(|store| store.synchronise(capture, &mut EditReport::default()))?;
        self.release(changes);
        Ok(())
    }

    /// `archetype`, or if that has been removed, the nearest of its own archetypes that has not.
    pub(super) fn surviving_archetype(&self, mut archetype: Slot) -> Slot {
        while archetype != Slot::NONE {
            let pristine = &self.templates.pristine;
            let current =
                pristine.originals.get(&archetype).copied().unwrap_or(self.slots.handle(archetype));
            if self.slots.resolve(current).is_some() {
                return current.slot();
            }
            archetype = self.slots.links(archetype).archetype;
        }
        Slot::NONE
    }
}
