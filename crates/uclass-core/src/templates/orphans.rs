//! Copies that outlast the subobjects that they were made from.

use super::capture::Captured;
use super::synchronise::Pass;
use crate::Obj;
use crate::handle::Slot;
use crate::slots::Flags;
use crate::store::Store;

impl Pass<'_> {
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
        self.store.disinherit(root).into_iter().for_each(|slot| self.keep_as_it_is(slot));
        self.report.orphans.push(Obj::from_raw(self.store.slots.handle(root)));
    }

    /// For an object that has had to take another archetype.
    pub(super) fn keep_as_it_is(&mut self, slot: Slot) {
        let class = self.store.class_info(slot);
        let leaves = (0..class.properties.len()).flat_map(|at| class.leaves.of_property(at));
        let kept = leaves.collect();
        let captured = self.captured(slot);
        (captured.is_settled, captured.kept) = (true, kept);
    }
}

impl Store {
    /// Makes the copy of a subobject an instance of the whole template behind that. No value changes,
    /// so what it had from the subobjects in between becomes its own. Returns the objects that this
    /// gives other archetypes.
    pub(super) fn disinherit(&mut self, root: Slot) -> Vec<Slot> {
        let mut moved = Vec::new();
        while let Some(original) = self.slots.links(root).archetype.some()
            && self.slots.links(original).outer != Slot::NONE
        {
            let parts = self.live_tree(root).filter(|&part| {
                let mut way = self.outers_from(part).take_while(|&it| it != root);
                way.all(|it| self.is_inherited_subobject(it))
            });
            for part in parts.collect::<Vec<_>>() {
                let former = self.slots.links(part).archetype;
                self.change_archetype(part, self.slots.links(former).archetype);
                moved.push(part);
            }
        }
        moved
    }
}
