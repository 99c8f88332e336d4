//! Subobjects that `post_init_properties` makes again in a copy.
//!
//! Say an owl's hook gives it a brain. A copy of the owl has a copy of that brain, and then the hook
//! makes a second. The two are *twins*, and one of them goes.

use super::new_object::Request;
use crate::handle::{RawHandle, Slot};
use crate::hash::{HashMap, HashSet};
use crate::heap::Heap;
use crate::naming::Naming;
use crate::reflect::{OwnedValue, RefMode, for_each_reference};
use crate::slots::Flags;
use crate::store::Store;
use crate::supervisor::Operation;
use crate::{Name, Obj, Object, Objects, PropertyFlags};

/// A property of an object, with a value that it has had.
pub(super) type Saved = (RawHandle, usize, OwnedValue);

/// Copies that have gone, each with the object in its place.
pub(super) type Successors = HashMap<RawHandle, RawHandle>;

impl Store {
    /// Renames a copy that has the name which a hook asks for, so that the hook works as in a new object.
    #[cold]
    pub(super) fn make_room(&mut self, request: &Request) {
        if let (Naming::Exact(name), Some((outer, _))) = (request.naming, request.outer)
            && let Some(outer) = self.heap.locate(outer)
            && let Some(copy) = self.heap.child_named(outer, name)
            && let Some(displaced) = self.displaceable.get_mut(&self.heap.handle(copy))
        {
            displaced.get_or_insert(name);
            self.journal().rename_aside(copy);
        }
    }

    /// The name that a copy came with.
    fn own_name(&self, copy: Slot) -> Name {
        let displaced = self.displaceable.get(&self.heap.handle(copy));
        displaced.copied().flatten().unwrap_or(self.heap.name(copy))
    }

    /// Each new subobject of `outer`, with its twin among the `copies` if it has one.
    fn twins_in(&self, outer: Slot, copies: &HashSet<RawHandle>) -> Vec<(Slot, Option<Slot>)> {
        let heap = &self.heap;
        let is_added =
            |&child: &Slot| heap.slots.is_live(child) && !heap.is_inherited_subobject(child);
        let children = heap.slots.children(outer).filter(is_added);
        let (old, new): (Vec<_>, Vec<_>) =
            children.partition(|&child| copies.contains(&heap.handle(child)));
        let likeness = |slot| (heap.class_id(slot), self.own_name(slot).stem());
        let mut alike = HashMap::<_, Vec<_>>::default();
        old.into_iter().rev().for_each(|copy| alike.entry(likeness(copy)).or_default().push(copy));
        // One that has begun a lifecycle stands for no other.
        let lasting = new.into_iter().filter(|&made| {
            !heap.has(made, Flags::TRANSIENT) && self.objection(made, Operation::Move).is_none()
        });
        lasting.map(|made| (made, alike.get_mut(&likeness(made)).and_then(Vec::pop))).collect()
    }

    /// Gives the tree of `made` the state of the tree of `copy`, and notes which object stands for which.
    fn take_over(&mut self, made: Slot, copy: Slot, successors: &mut Successors) {
        let mut pairs = vec![(made, copy)];
        while let Some((made, copy)) = pairs.pop() {
            successors.insert(self.heap.handle(copy), self.heap.handle(made));
            for (_, property, value) in lasting_values(&self.heap, copy).collect::<Vec<_>>() {
                self.journal().assign(made, property, value);
            }
            let pins = self.templates.pins(copy).cloned().unwrap_or_default();
            self.journal().set_pins(made, pins.iter(), true);

            let heap = &self.heap;
            let is_live = |&child: &Slot| heap.slots.is_live(child);
            let likeness = |slot| (heap.class_id(slot), heap.name(slot).stem());
            let (mut alike, mut unmatched) = (HashMap::<_, Vec<_>>::default(), Vec::new());
            for child in heap.slots.children(made).filter(is_live) {
                alike.entry(likeness(child)).or_default().insert(0, child);
            }
            for child in heap.slots.children(copy).filter(is_live) {
                match alike.get_mut(&likeness(child)).and_then(Vec::pop) {
                    Some(twin) => pairs.push((twin, child)),
                    None => unmatched.push(child),
                }
            }
            unmatched.into_iter().for_each(|child| self.journal().move_to(child, made, Slot::NONE));
        }
    }
}

impl Objects {
    /// Leaves one of each pair of twins, once the copies have their sources' values back in place of
    /// those that the hooks gave them, which are `discarded`.
    ///
    /// The copy stays if a property refers to it. Otherwise the hook may have kept its handle where no
    /// copy reaches, so the new object stays and takes the copy's state. A new object without a twin
    /// goes if a discarded value referred to it.
    pub(super) fn remove_twins(&mut self, order: &[RawHandle], discarded: &[Saved]) -> Successors {
        let (heap, copies) = (&self.store.heap, order.iter().copied().collect());
        let live = order.iter().filter_map(|&copy| heap.locate(copy));
        let (wanted, abandoned) = (
            targets(&live.flat_map(|copy| lasting_values(heap, copy)).collect::<Vec<_>>()),
            targets(discarded),
        );
        let (mut successors, mut leaving) = (Successors::default(), Vec::new());
        for &outer in order {
            let store = &mut self.store;
            let Some(outer) = store.heap.locate(outer) else { continue };
            for (made, twin) in store.twins_in(outer, &copies) {
                let (new, name) = (store.heap.handle(made), twin.map(|copy| store.own_name(copy)));
                match twin.map(|copy| store.heap.handle(copy)) {
                    Some(copy) if wanted.contains(&copy) => _ = successors.insert(new, copy),
                    Some(copy) => store.take_over(made, copy.slot(), &mut successors),
                    None if abandoned.contains(&new) => {}
                    None => continue,
                }
                let loser = twin.map(|copy| store.heap.handle(copy));
                leaving.push((loser.filter(|copy| !wanted.contains(copy)).unwrap_or(new), name));
            }
        }

        let heap = &self.store.heap;
        let holders = order.iter().chain(successors.values()).filter_map(|&kept| heap.locate(kept));
        let successor = |target| successors.get(&target).copied();
        for (holder, property, value) in heap.redirected_properties(holders, successor) {
            self.store.journal().assign(holder, property, value);
        }
        for (loser, name) in leaving {
            let is_gone = self.try_destroy(Obj::<Object>::from_raw(loser)).is_ok();
            if let (true, Some(name)) = (is_gone, name)
                && let Some(winner) = self.store.heap.locate(successors[&loser])
            {
                // If a hook has taken the name meanwhile, the object keeps the one that it has.
                _ = self.store.journal().rename(winner, name);
            }
        }
        successors
    }
}

/// Copies of the values that a duplicate has from its source.
pub(super) fn lasting_values(heap: &Heap, slot: Slot) -> impl Iterator<Item = Saved> {
    let per_instance = PropertyFlags::TRANSIENT | PropertyFlags::DUPLICATE_TRANSIENT;
    let properties = heap.class_info(slot).properties.iter().enumerate();
    let lasting = properties.filter(move |(_, info)| !info.flags().intersects(per_instance));
    lasting.map(move |(at, _)| (heap.handle(slot), at, heap.property(slot, at).to_owned_value()))
}

fn targets(values: &[Saved]) -> HashSet<RawHandle> {
    let mut targets = HashSet::default();
    for (_, _, value) in values {
        for_each_reference(value.view(), RefMode::empty(), &mut |target, _| {
            _ = targets.insert(target)
        });
    }
    targets
}
