//! Letting a class that is first used after an edit end up as if it had been used before: see
//! `UneditedCdos`.

use super::Editor;
use super::synchronise::Capture;
use crate::Error;
use crate::handle::Slot;
use crate::instancing::{InstancingGraph, Purpose};

impl Editor<'_> {
    /// Must precede each edit of the whole `template`.
    pub(super) fn keep_unedited_before_editing(&mut self, template: Slot) {
        let heap = &self.store.heap;
        if self.store.templates.unedited.is_empty()
            && heap.is_cdo(template)
            && heap.class_info(template).is_native()
        {
            let native = heap.classes.iter().filter(|class| class.is_native());
            self.keep_unedited(native.filter_map(|class| Some(class.cdo?.slot())).collect());
        }
    }

    fn keep_unedited(&mut self, cdos: Vec<Slot>) {
        let (mut journal, mut pairs) = (self.store.journal(), Vec::new());
        // One by one, so that a reference from one CDO to another stays as it is.
        for cdo in cdos {
            let graph = InstancingGraph::walk(journal.heap(), &[cdo], Purpose::Template);
            pairs.extend(graph.sources().zip(graph.copy(&mut journal, &[Slot::NONE], false)));
        }
        let mut mutator = journal.mutator;
        for &(original, copy) in &pairs {
            mutator.templates.unedited.insert(mutator.heap.handle(original), copy);
        }
        for (original, copy) in pairs {
            let archetype = mutator.heap.handle(mutator.heap.archetype(original));
            mutator.set_archetype(copy.slot(), mutator.templates.unedited.version_of(archetype));
        }
    }

    /// Gives a CDO that was just built the edits that came before it. It records for itself.
    pub(crate) fn catch_up(&mut self, cdo: Slot) -> Result<(), Error> {
        if self.store.templates.unedited.is_empty() {
            return Ok(());
        }
        let mut capture = Capture::new(self.store, [cdo]);
        self.keep_unedited(vec![cdo]);
        let (heap, unedited) = (&self.store.heap, &self.store.templates.unedited);
        let original =
            |copy| unedited.original_of(copy).filter(|&original| heap.contains(original));
        capture.redirect_lacked(|lacked| original(lacked.slot()));
        // One whose original is gone keeps the copy as its archetype, and is dealt with as a stray.
        let moves =
            heap.live_tree(cdo).filter_map(|slot| Some((slot, original(heap.archetype(slot))?)));
        for (slot, archetype) in moves.collect::<Vec<_>>() {
            self.store.mutator().set_archetype(slot, archetype.slot());
        }
        let ((), changes) =
            self.store.recorded_apart(|store| capture.synchronise(store, self.report))?;
        self.store.journal().release(changes);
        Ok(())
    }
}
