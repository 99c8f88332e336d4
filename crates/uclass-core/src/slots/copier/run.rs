//! Making the copies. The numbers refer to the invariants of the copier.

use std::ptr::NonNull;

use scopeguard::ScopeGuard;

use super::{Copier, ListFix, Step};
use crate::Name;
use crate::class::{ObjectMut, ObjectRef};
use crate::handle::{RawHandle, Slot};
use crate::slots::block::Room;
use crate::slots::{Flags, GroupSet, Links, Slots};

/// Hears of a source and a slot in the group of its copy, unless that is in its last answer.
pub(crate) trait InNewGroup: FnMut(Slot, Slot) -> GroupSet {}

impl<F: FnMut(Slot, Slot) -> GroupSet> InNewGroup for F {}

impl Copier {
    /// Makes a live copy of each source, and returns that of the root, which is in no outer yet.
    /// If user code panics, nothing is left.
    pub(crate) fn copy(&mut self, slots: &mut Slots, mut notify: impl InNewGroup) -> RawHandle {
        self.get_ready(slots, Flags::empty());
        // SAFETY: it has just got ready.
        unsafe { self.copy_tree(slots, &mut notify) }.0
    }

    /// Copies the tree `count` times. Each root gets `flags` and the name that `name` gives for it and its tree, and goes to
    /// the end of the siblings that start with `first`. After a panic, the earlier ones stay.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn copy_siblings(
        &mut self,
        slots: &mut Slots,
        (first, flags, count): (Slot, Flags, usize),
        mut notify: impl InNewGroup,
        mut name: impl FnMut(RawHandle, &[RawHandle]) -> Name,
    ) {
        self.get_ready(slots, flags);
        let first = slots.links_address(first);
        // SAFETY: a run releases no block, so these stay valid. No reference into them is kept.
        unsafe {
            let Links { outer, previous: mut last, .. } = first.read();
            let mut elder = slots.links_address(last);
            let mut append = |(root, mut place): (RawHandle, NonNull<Links>),
                              tree: &[RawHandle]| {
                let links = place.as_mut();
                (links.name, links.outer, links.previous) = (name(root, tree), outer, last);
                last = root.slot();
                (*elder.as_ptr()).next = last;
                (*first.as_ptr()).previous = last;
                elder = place;
            };
            if self.is_lone {
                let root = self.steps.get_unchecked_mut(0);
                for _ in 0..count {
                    let made = root.copy_alone(slots, &mut notify);
                    append(made, &[made.0]);
                }
            } else {
                for _ in 0..count {
                    append(
                        self.copy_tree(slots, &mut notify),
                        self.copies.get_unchecked(..self.steps.len()),
                    );
                }
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_ready(&mut self, slots: &mut Slots, root_flags: Flags) {
        if self.epoch != slots.epoch {
            self.refresh_addresses(slots);
        }
        // SAFETY: there is a root (2).
        unsafe { self.steps.get_unchecked_mut(0) }.flags = self.root_flags | root_flags;
    }

    /// Returns the root and its links.
    ///
    /// # Safety
    /// The copier's epoch must be that of `slots`. It still is afterwards.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn copy_tree(
        &mut self,
        slots: &mut Slots,
        notify: &mut impl InNewGroup,
    ) -> (RawHandle, NonNull<Links>) {
        // SAFETY: as the caller promises. There is a root (2), whose room is set before it is read (4).
        unsafe {
            self.fill_and_connect(slots, notify);
            (*self.copies.get_unchecked(0), self.steps.get_unchecked(0).latest.links)
        }
    }

    /// # Safety
    /// As for `copy_tree`.
    #[inline(never)]
    unsafe fn fill_and_connect(&mut self, slots: &mut Slots, notify: &mut impl InNewGroup) {
        let mut guard =
            scopeguard::guard((slots, &mut *self.copies, 0), |(slots, copies, made)| {
                slots.discard(&copies[..made]);
            });
        let (slots, copies, made) = &mut *guard;
        for step in &mut self.steps {
            // SAFETY: the epochs agree, and there is an entry for each step (2).
            unsafe { (*copies.get_unchecked_mut(*made), step.latest) = step.copy(slots, notify) };
            *made += 1;
        }
        if !self.lists.is_empty() {
            // SAFETY: they have just been made. A list of another crate may panic, so the guard is still there.
            unsafe { fix_lists(&self.lists, &self.steps, copies) };
        }
        ScopeGuard::into_inner(guard);
        // SAFETY: they have just been made.
        unsafe { self.connect() }
    }

    /// Writes the links of the copies, and their references to each other.
    ///
    /// # Safety
    /// They must just have been made (4), and their slots must still be borrowed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn connect(&self) {
        // SAFETY: each number is a position in `copies` (2).
        let copy = |number: usize| *unsafe { self.copies.get_unchecked(number) };
        for step in &self.steps {
            let [outer, first_child, next, previous] =
                step.relatives.map(|number| copy(number as usize).slot());
            let links = Links { outer, first_child, next, previous, ..step.links };
            // SAFETY: as the caller promises.
            unsafe { step.latest.links.write(links) };
        }
        for fix in &self.fixes {
            // SAFETY: the holder is a step (2), and a word is laid out as an `Option<RawHandle>` (3).
            // It does not become `None`, which a plain handle could not hold.
            let word = unsafe {
                let holder = &*self.steps.as_ptr().byte_add(fix.holder);
                holder.latest.object.add(fix.offset).cast::<Option<RawHandle>>().as_mut()
            };
            if word.map_or(0, RawHandle::bits) == fix.expected.bits() {
                *word = Some(copy(fix.target));
            }
        }
    }
}

/// # Safety
/// As for `connect`.
#[inline(never)]
unsafe fn fix_lists(lists: &[(usize, ListFix)], steps: &[Step], copies: &[RawHandle]) {
    for (holder, list) in lists {
        let step = &steps[*holder];
        // SAFETY: the step's copy is there and of its class (1, 4), and nothing else refers to it yet.
        let mut object = unsafe { ObjectMut::from_raw(step.latest.object, step.class) };
        list.apply(object.nested(list.site), copies);
    }
}

impl Step {
    /// As `Copier::copy_tree`, for the step of a copier that `is_lone`.
    ///
    /// # Safety
    /// As for `copy`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn copy_alone(
        &mut self,
        slots: &mut Slots,
        notify: &mut impl InNewGroup,
    ) -> (RawHandle, NonNull<Links>) {
        // SAFETY: as the caller promises. The room's links are there to be written.
        unsafe {
            let (copy, room) = self.copy(slots, notify);
            room.links.write(self.links);
            (copy, room.links)
        }
    }

    /// Makes the object, but leaves its links.
    ///
    /// # Safety
    /// The copier's epoch must be that of `slots`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn copy(
        &mut self,
        slots: &mut Slots,
        notify: &mut impl InNewGroup,
    ) -> (RawHandle, Room) {
        // SAFETY: the cursor and the source are there, and of one class (1). A refill does not end
        // the epoch, and leaves slots at hand. The colour of new objects is never `Vacant`.
        unsafe {
            if self.cursor.as_ref().is_empty() {
                slots.refill(self.pool);
            }
            let cursor = self.cursor.as_mut();
            if self.group != cursor.group() {
                std::hint::cold_path();
                self.group = cursor.group();
                if !self.known.contains(self.group) {
                    self.known = notify(self.source, self.group);
                }
            }
            let write =
                |room| ObjectRef::from_raw(self.object, self.class).copy_to(room, &self.recipe);
            cursor.fill((&slots.reached, &slots.stamp, &self.flags), write)
        }
    }
}
