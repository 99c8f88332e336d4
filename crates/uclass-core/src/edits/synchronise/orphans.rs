//! Copies that outlast the subobjects that they were made from.

use super::{Captured, Pass};
use crate::handle::Slot;
use crate::history::Journal;
use crate::slots::Flags;
use crate::templates::Inheritance;

impl Pass<'_> {
    /// Whether anything in the tree would be lost with it.
    pub(super) fn has_edits(&mut self, root: Slot) -> bool {
        self.store.heap.live_tree(root).collect::<Vec<_>>().into_iter().any(|slot| {
            let Captured { overridden, is_inherited, .. } = self.captured(slot).clone();
            let object = Inheritance::of(&self.store.heap, slot);
            let is_own_subobject = !is_inherited && self.store.heap.has(slot, Flags::OWNED);
            is_own_subobject || overridden.iter().any(|leaf| !object.is_transient(leaf))
        })
    }

    /// Keeps a tree whose archetype is gone as its outer's own, with all its values.
    pub(super) fn keep_orphan(&mut self, root: Slot) {
        disinherit(self.store.journal(), root)
            .into_iter()
            .for_each(|slot| self.keep_as_it_is(slot));
        self.report.orphans.push(self.store.heap.obj(root));
    }

    /// For an object that has had to take another archetype.
    pub(super) fn keep_as_it_is(&mut self, slot: Slot) {
        let class = self.store.heap.class_info(slot);
        let leaves = (0..class.properties.len()).flat_map(|at| class.leaves.of_property(at));
        let kept = leaves.collect();
        let captured = self.captured(slot);
        (captured.is_settled, captured.kept) = (true, kept);
    }
}

/// Makes the copy of a subobject an instance of the whole template behind that. No value changes, so
/// what it had from the subobjects in between becomes its own. Returns the objects that this gives
/// other archetypes.
pub(crate) fn disinherit(mut journal: Journal<'_>, root: Slot) -> Vec<Slot> {
    let mut moved = Vec::new();
    while let heap = journal.heap()
        && let Some(original) = heap.archetype(root).some()
        && heap.outer(original) != Slot::NONE
    {
        let parts = heap.live_tree(root).filter(|&part| {
            let mut way = heap.slots.outers_from(part).take_while(|&outer| outer != root);
            way.all(|outer| heap.is_inherited_subobject(outer))
        });
        for part in parts.collect::<Vec<_>>() {
            let former = journal.heap().archetype(part);
            journal.change_archetype(part, journal.heap().archetype(former));
            moved.push(part);
        }
    }
    moved
}
