//! Making one object's subobjects follow its archetype's.
//!
//! The archetype's subobjects are the *originals*. A *stray* is a copy whose original is gone.

use super::capture::originals_for;
use super::{Captured, Pass};
use crate::Error;
use crate::handle::Slot;
use crate::hash::{HashMap, HashSet};
use crate::history::Change;
use crate::instancing::{InstancingGraph, Purpose};
use crate::slots::Flags;
use crate::templates::{Inheritance, refers_to};

impl Pass<'_> {
    pub(super) fn follow_subobjects(&mut self, outer: Slot) -> Result<(), Error> {
        let Captured { is_settled, misses_subobject, mut lacks, has_own_order, .. } =
            self.captured(outer).clone();
        if self.store.heap.archetype(outer) == Slot::NONE {
            return Ok(());
        } else if is_settled {
            return if misses_subobject { self.remake_missing(outer) } else { Ok(()) };
        }
        // The change may hide these differences, and an undo must not take that for agreement.
        let children: Vec<Slot> = self.store.heap.slots.children(outer).collect();
        let is_renamed = |&child: &Slot| {
            let child = self.captured(child);
            child.is_inherited && child.has_own_name
        };
        if !lacks.is_empty() || has_own_order || children.iter().any(is_renamed) {
            let object = self.store.heap.handle(outer);
            self.store.journal().record(Change::Reviewed { object });
        }
        let originals: Vec<Slot> = originals_for(&self.store.heap, outer).collect();
        let copies = self.pair_up(outer, children, &originals);
        let in_order: Vec<_> =
            originals.iter().filter_map(|original| copies.get(original).copied()).collect();
        self.follow_names(in_order.clone())?;
        if !has_own_order {
            self.follow_order(outer, &in_order);
        }
        for (lacked, _) in &mut lacks {
            *lacked = self.capture.replaced.get(lacked).copied().unwrap_or(*lacked);
        }
        let mut previous = None;
        for original in originals {
            let heap = &self.store.heap;
            let is_lacked = |&(lacked, name): &_| {
                lacked == heap.handle(original) || name == heap.name(original)
            };
            if let Some(&copy) = copies.get(&original) {
                previous = Some(copy);
            } else if heap.has(original, Flags::OWNED) && !lacks.iter().any(is_lacked) {
                previous = Some(self.add_copy(outer, original, previous)?);
            }
        }
        Ok(())
    }

    /// Gives an object that is otherwise settled new copies of the originals that a replay has
    /// brought back.
    fn remake_missing(&mut self, outer: Slot) -> Result<(), Error> {
        let (mut previous, mut made) = (None, Vec::new());
        for original in originals_for(&self.store.heap, outer).collect::<Vec<_>>() {
            let heap = &self.store.heap;
            if let Some(copy) = heap.child_made_from(outer, original) {
                previous = Some(copy);
            } else if self.capture.revived.contains(&heap.handle(original))
                && heap.has(original, Flags::OWNED)
                && heap.child_named(outer, heap.name(original)).is_none()
            {
                previous = Some(self.add_copy(outer, original, previous)?);
                made.extend(previous);
            }
        }
        self.mend_references(self.store.heap.instancing_root(outer), &made);
        Ok(())
    }

    /// In the tree of `root`, makes what has lost its target follow the archetype into the new trees.
    fn mend_references(&mut self, root: Slot, made: &[Slot]) {
        for slot in self.store.heap.live_tree(root).collect::<Vec<_>>() {
            for property in Inheritance::of(&self.store.heap, slot).properties() {
                let (heap, object) = (&self.store.heap, Inheritance::of(&self.store.heap, slot));
                let is_dead = |target| heap.is_dead(target);
                let is_new = |target| made.iter().any(|&new| heap.leads_into(target, new));
                let (leaves, value) = (object.leaves(), object.own(property));
                if !refers_to(value, is_dead) {
                    continue;
                }
                let inherited = object.inherited(property);
                let merged = object.merged(property, inherited.view(), |at| {
                    refers_to(leaves[at].of(value), is_dead)
                        && refers_to(leaves[at].of(inherited.view()), is_new)
                });
                merged
                    .into_iter()
                    .for_each(|merged| self.store.journal().inherit(slot, property, merged));
            }
        }
    }

    /// Renames the copies that go by the names of their originals.
    fn follow_names(&mut self, mut copies: Vec<Slot>) -> Result<(), Error> {
        copies.retain(|&copy| !self.captured(copy).has_own_name);
        let heap = &self.store.heap;
        let names =
            copies.iter().map(|&copy| (copy, heap.name(copy), heap.name(heap.archetype(copy))));
        let renames: Vec<_> = names.filter(|(_, old, new)| old != new).collect();
        let mut journal = self.store.journal();
        // An undo can swap names, so each one that another copy needs is given up first.
        for &(copy, old, _) in &renames {
            if renames.iter().any(|&(.., needed)| needed == old) {
                journal.rename_aside(copy);
            }
        }
        renames.into_iter().try_for_each(|(copy, _, new)| journal.rename(copy, new))
    }

    /// Finds the copy of each original among `children`, and deals with the strays.
    fn pair_up(
        &mut self,
        outer: Slot,
        children: Vec<Slot>,
        originals: &[Slot],
    ) -> HashMap<Slot, Slot> {
        let originals: HashSet<Slot> = originals.iter().copied().collect();
        let (mut copies, mut strays) = (HashMap::default(), Vec::new());
        for child in children {
            let original = self.store.heap.archetype(child);
            if originals.contains(&original) {
                // Further ones are duplicates of the first, which go by their own names.
                copies.entry(original).or_insert(child);
            } else if self.captured(child).is_inherited {
                strays.push(child);
            }
        }
        for stray in strays {
            let (is_renamed, heap) = (self.captured(stray).has_own_name, &self.store.heap);
            let name = heap.name(if is_renamed { heap.archetype(stray) } else { stray });
            let namesake = heap.child_named(heap.archetype(outer), name);
            match namesake.filter(|found| originals.contains(found) && !copies.contains_key(found))
            {
                Some(original) => {
                    self.store.journal().change_archetype(stray, original);
                    copies.insert(original, stray);
                }
                None if self.has_edits(stray) => self.keep_orphan(stray),
                None => self.store.journal().remove(stray),
            }
        }
        copies
    }

    /// Puts `copies` in that order, which a redefinition may have changed.
    fn follow_order(&mut self, outer: Slot, copies: &[Slot]) {
        let is_in_order = {
            let mut children = self.store.heap.slots.children(outer);
            copies.iter().all(|&copy| children.any(|child| child == copy))
        };
        for pair in copies.windows(2).rev().filter(|_| !is_in_order) {
            self.store.journal().move_to(pair[0], outer, pair[1]);
        }
    }

    /// Gives `outer` its copy of `original`, after the sibling `previous`. A subobject of the same
    /// name and class that it has already becomes that copy.
    fn add_copy(
        &mut self,
        outer: Slot,
        original: Slot,
        previous: Option<Slot>,
    ) -> Result<Slot, Error> {
        let heap = &self.store.heap;
        let (name, class) = (heap.name(original), heap.class_info(original).class);
        if let Some(existing) = heap.child_named(outer, name) {
            if heap.class_info(existing).class != class || self.captured(existing).is_inherited {
                return Err(self.store.heap.name_taken(outer, name));
            }
            self.store.journal().change_archetype(existing, original);
            self.captured(existing).has_own_name = false;
            return Ok(existing);
        }
        let purpose = if heap.is_template(outer) { Purpose::Template } else { Purpose::Instance };
        let next =
            previous.map_or(heap.slots.first_child(outer), |elder| heap.slots.links(elder).next);
        let mut journal = self.store.journal();
        let copies = InstancingGraph::copy_template(&mut journal, original, outer, purpose);
        let root = copies[0].slot();
        journal.mutator.insert(root, outer, next);
        journal.record_creation(root);
        // References that lead out of the copied part are redirected with the other values.
        let new = Captured { is_settled: true, is_inherited: true, ..Captured::default() };
        self.capture.objects.extend(copies.iter().map(|&copy| (copy, new.clone())));
        self.visited.extend(copies);
        Ok(root)
    }
}
