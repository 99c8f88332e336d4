//! Making one object's subobjects follow its archetype's.

use super::capture::Captured;
use super::inherited::refers_to;
use super::synchronise::Pass;
use crate::Error;
use crate::handle::{RawHandle, Slot};
use crate::hash::{HashMap, HashSet};
use crate::history::{Change, Position};
use crate::instancing::{InstancingGraph, Purpose};
use crate::slots::Flags;
use crate::store::{Naming, Store};

impl Pass<'_> {
    pub(super) fn follow_subobjects(&mut self, outer: Slot) -> Result<(), Error> {
        let Captured { is_settled, is_bereft, mut lacks, has_own_order, .. } =
            self.captured(outer).clone();
        let archetype = self.store.slots.links(outer).archetype;
        if archetype == Slot::NONE {
            return Ok(());
        } else if is_settled {
            return if is_bereft { self.make_anew(outer, archetype) } else { Ok(()) };
        }
        // The change may hide these differences, and an undo must not take that for agreement.
        let children: Vec<Slot> = self.store.children(outer).collect();
        let is_renamed = |child| {
            let child = self.captured(child);
            child.is_inherited && child.has_own_name
        };
        if !lacks.is_empty() || has_own_order || children.into_iter().any(is_renamed) {
            self.store.record(Change::Reviewed { object: self.store.slots.handle(outer) });
        }
        let wanted: Vec<Slot> = self.store.instanced_children(archetype, outer).collect();
        let mut copies = self.pair_up(outer, &wanted);
        let in_order: Vec<_> = wanted.iter().filter_map(|it| copies.get(it).copied()).collect();
        self.follow_names(outer, in_order.clone())?;
        self.follow_order(outer, in_order);
        for (lacked, _) in &mut lacks {
            *lacked = self.capture.replaced.get(lacked).copied().unwrap_or(*lacked);
        }
        let mut previous = None;
        for &original in &wanted {
            let (handle, name) =
                (self.store.slots.handle(original), self.store.slots.links(original).name);
            let is_lacked =
                lacks.iter().any(|&(lacked, as_name)| lacked == handle || as_name == name);
            let is_owned = self.store.slots.flags(original).contains(Flags::OWNED);
            if !copies.contains_key(&original) && !is_lacked && is_owned {
                copies.insert(original, self.add_copy(outer, original, previous)?);
            }
            previous = copies.get(&original).copied().or(previous);
        }
        Ok(())
    }

    /// Gives an object that is otherwise settled its copies of the subobjects that are back.
    fn make_anew(&mut self, outer: Slot, archetype: Slot) -> Result<(), Error> {
        let (mut previous, mut made) = (None, Vec::new());
        for original in self.store.instanced_children(archetype, outer).collect::<Vec<_>>() {
            let store = &*self.store;
            let mut copy =
                store.children(outer).find(|&it| store.slots.links(it).archetype == original);
            if copy.is_none()
                && self.capture.revived.contains(&store.slots.handle(original))
                && store.slots.flags(original).contains(Flags::OWNED)
                && store.child_named(outer, store.slots.links(original).name).is_none()
            {
                copy = Some(self.add_copy(outer, original, previous)?);
                made.extend(copy);
            }
            previous = copy.or(previous);
        }
        self.store.mend_references(self.store.instancing_root(outer), &made);
        Ok(())
    }

    /// Renames the copies that go by the names of their originals.
    fn follow_names(&mut self, outer: Slot, mut copies: Vec<Slot>) -> Result<(), Error> {
        copies.retain(|&copy| !self.captured(copy).has_own_name);
        let store = &mut *self.store;
        let name_of = |slot| store.slots.links(slot).name;
        let names =
            copies.iter().map(|&it| (it, name_of(it), name_of(store.slots.links(it).archetype)));
        let renames: Vec<_> = names.filter(|(_, old, new)| old != new).collect();
        // An undo can swap names, so each one that another copy needs is given up first.
        for &(copy, old, _) in &renames {
            if renames.iter().any(|&(.., needed)| needed == old) {
                let counter = store.class_info(copy).counter;
                let name = store.claim_name(outer, Naming::Unique(old), counter);
                store.change(Change::Name { object: store.slots.handle(copy), name });
            }
        }
        renames.into_iter().try_for_each(|(copy, _, new)| store.rename(copy, new))
    }

    /// Finds the copy of each wanted subobject, and deals with the copies of those that are gone.
    fn pair_up(&mut self, outer: Slot, wanted: &[Slot]) -> HashMap<Slot, Slot> {
        let wanted_set: HashSet<Slot> = wanted.iter().copied().collect();
        let (mut copies, mut strays) = (HashMap::default(), Vec::new());
        for child in self.store.children(outer).collect::<Vec<_>>() {
            let original = self.store.slots.links(child).archetype;
            if wanted_set.contains(&original) {
                // Further ones are duplicates of the first, which go by their own names.
                copies.entry(original).or_insert(child);
            } else if self.captured(child).is_inherited {
                strays.push(child);
            }
        }
        let archetype = self.store.slots.links(outer).archetype;
        for stray in strays {
            let renamed = self.captured(stray).has_own_name;
            let former = if renamed { self.store.slots.links(stray).archetype } else { stray };
            let namesake = self.store.child_named(archetype, self.store.slots.links(former).name);
            match namesake.filter(|it| wanted_set.contains(it) && !copies.contains_key(it)) {
                Some(original) => {
                    self.store.change_archetype(stray, original);
                    copies.insert(original, stray);
                }
                None if self.has_edits(stray) => self.keep_orphan(stray),
                None => self.store.remove(stray),
            }
        }
        copies
    }

    /// Puts `copies` in that order, which a redefinition may have changed.
    fn follow_order(&mut self, outer: Slot, copies: Vec<Slot>) {
        if self.captured(outer).has_own_order {
            return;
        }
        let store = &mut *self.store;
        let is_in_order = {
            let mut children = store.children(outer);
            copies.iter().all(|&copy| children.any(|child| child == copy))
        };
        for pair in copies.windows(2).rev().filter(|_| !is_in_order) {
            let [outer, object, next] = [outer, pair[0], pair[1]].map(|it| store.slots.handle(it));
            let owned = store.slots.flags(pair[0]).contains(Flags::OWNED);
            store.change(Change::Position { object, position: Position { outer, next }, owned });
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
        let (name, class) =
            (self.store.slots.links(original).name, self.store.class_info(original).class);
        if let Some(existing) = self.store.child_named(outer, name) {
            if self.store.class_info(existing).class != class
                || self.captured(existing).is_inherited
            {
                return Err(self.store.name_taken(outer, name));
            }
            self.store.change_archetype(existing, original);
            self.captured(existing).has_own_name = false;
            return Ok(existing);
        }
        let store = &mut *self.store;
        let purpose = if store.is_template(outer) { Purpose::Template } else { Purpose::Instance };
        let copies =
            InstancingGraph::walk(store, &[original], purpose).copy(store, &[outer], false);
        let root = copies[0].slot();
        let next = previous.map_or(store.first_child(outer), |it| store.slots.links(it).next);
        store.note_chosen_name(outer, name);
        store.attach_before(root, outer, next);
        store.record_creation(root);
        // References that lead out of the copied part are redirected with the other values.
        for copy in copies {
            self.capture
                .objects
                .insert(copy, Captured { is_settled: true, ..Captured::follower() });
            self.visited.push(copy);
        }
        Ok(root)
    }
}

impl Store {
    /// In the tree of `root`, makes what has lost its target follow the archetype into the new trees.
    fn mend_references(&mut self, root: Slot, made: &[Slot]) {
        for slot in self.live_tree(root).collect::<Vec<_>>() {
            for property in 0..self.inherited_count(slot) {
                let is_dead = |it| self.is_stale(it) && !self.is_parked(it);
                let is_new = |it: RawHandle| {
                    self.slots.resolve(it).is_some()
                        && made.iter().any(|&new| self.is_within(it.slot(), new))
                };
                let (leaves, value) =
                    (&self.class_info(slot).leaves, self.property(slot, property));
                if !refers_to(value, is_dead) {
                    continue;
                }
                let inherited = self.inherited(slot, property);
                let merged = self.merged(slot, property, inherited.as_ref(), |at| {
                    refers_to(leaves[at].of(value), is_dead)
                        && refers_to(leaves[at].of(inherited.as_ref()), is_new)
                });
                merged.into_iter().for_each(|merged| self.inherit(slot, property, merged));
            }
        }
    }
}
