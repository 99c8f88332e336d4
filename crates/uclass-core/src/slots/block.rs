//! The memory of up to 1,024 objects of one native class.
//!
//! Invariants:
//! 1. `values` has room for `headers.len()` objects of `class`, and never moves.
//! 2. The room at an index holds an object exactly when its header's status is not `Vacant`. Only
//!    this module takes a status into or out of `Vacant`.
//! 3. `values` is a raw allocation, so a pointer to an object stays valid across borrows of the
//!    block, until that object is vacated.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::any::{Any, TypeId};
use std::ptr::NonNull;

use super::side::{SideColumn, SideData};
use super::{Flags, Header, Links, Status, pages};
use crate::Name;
use crate::class::{ClassId, Linked, ObjectMut, ObjectRef, OwnedObject, Recipe};
use crate::handle::Slot;
use crate::reflect::Record;

// The fields that every access reads come first, and share a cache line.
#[repr(C, align(64))]
pub(super) struct Block {
    headers: Box<[Header]>,
    values: NonNull<u8>,
    stride: usize,
    class: &'static Linked,
    pub(super) links: Box<[Links]>,
    pub(super) side: Option<Box<dyn SideColumn>>,
    /// The type behind `side`, which asking the box itself would cost a call.
    side_type: TypeId,
    /// What `values` was allocated with.
    layout: Layout,
    /// Empty until an object of a data-defined class needs one.
    pub(super) records: Vec<Option<Record>>,
}

// SAFETY: a block owns its objects, and every class is `Send + Sync`.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

fn values_layout(class: &Linked, capacity: usize) -> Layout {
    let one = class.memory_layout();
    // At least a byte, since the allocator takes no empty request.
    Layout::from_size_align(one.size().saturating_mul(capacity).max(1), one.align())
        .expect("a block of objects fits in memory")
}

/// A hint, which does nothing where stable Rust has no such instruction.
#[inline]
pub(super) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it accepts any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    let _ = address;
}

impl Block {
    pub(super) fn new(class: &'static Linked, capacity: usize, generation: u32) -> Block {
        let header = Header { generation, status: Status::Vacant, flags: Flags::empty() };
        let links = Links::new(Name::NONE, ClassId::default(), Slot::NONE);
        let side = class.side.map(|side| (side.new_column)(capacity));
        let layout = values_layout(class, capacity);
        // SAFETY: the layout is not empty.
        let values = NonNull::new(unsafe { alloc::alloc(layout) });
        Block {
            headers: vec![header; capacity].into(),
            values: values.unwrap_or_else(|| alloc::handle_alloc_error(layout)),
            stride: class.memory_layout().size(),
            class,
            links: vec![links; capacity].into(),
            side_type: side.as_deref().map_or(TypeId::of::<()>(), |it| (it as &dyn Any).type_id()),
            side,
            layout,
            records: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn class(&self) -> &'static Linked {
        self.class
    }

    #[inline]
    pub(super) fn headers(&self) -> &[Header] {
        &self.headers
    }

    #[inline]
    pub(super) fn column<S: SideData>(&self) -> Option<&Vec<S>> {
        let column = self.side.as_deref().filter(|_| self.side_type == TypeId::of::<Vec<S>>())?;
        // SAFETY: `new` took the type from this column, and nothing puts another in its place.
        Some(unsafe { &*std::ptr::from_ref(column).cast() })
    }

    #[inline]
    pub(super) fn column_mut<S: SideData>(&mut self) -> Option<&mut Vec<S>> {
        let column =
            self.side.as_deref_mut().filter(|_| self.side_type == TypeId::of::<Vec<S>>())?;
        // SAFETY: as in `column`.
        Some(unsafe { &mut *std::ptr::from_mut(column).cast() })
    }

    #[inline]
    pub(super) fn flags_mut(&mut self, index: usize) -> &mut Flags {
        &mut self.headers[index].flags
    }

    #[inline]
    pub(super) fn prefetch_header(&self, index: usize) {
        prefetch(self.headers.as_ptr().wrapping_add(index));
    }

    /// Its first and last references, which mostly covers them all.
    #[inline]
    pub(super) fn prefetch_object(&self, index: usize) {
        self.prefetch_header(index);
        let object = self.values.as_ptr().wrapping_add(index * self.stride);
        for offset in self.class.layout.reference_span() {
            prefetch(object.wrapping_add(offset));
        }
    }

    #[inline]
    pub(super) fn entry_mut(&mut self, index: usize) -> (&mut Flags, &mut Links) {
        (&mut self.headers[index].flags, &mut self.links[index])
    }

    /// Moves an object on to another stage.
    #[inline]
    pub(super) fn set_status(&mut self, index: usize, status: Status) {
        let header = &mut self.headers[index];
        assert!(header.status != Status::Vacant && status != Status::Vacant);
        header.status = status;
    }

    /// The address of the room at `index`, if it is occupied or not as asked.
    #[inline]
    fn room(&self, index: usize, occupied: bool) -> Option<NonNull<u8>> {
        let status = self.headers.get(index)?.status;
        // SAFETY: the index is in bounds (1).
        ((status != Status::Vacant) == occupied)
            .then(|| unsafe { self.values.add(index * self.stride) })
    }

    #[inline]
    pub(super) fn address(&self, index: usize) -> Option<NonNull<u8>> {
        self.room(index, true)
    }

    #[inline]
    pub(super) fn object(&self, index: usize) -> Option<ObjectRef<'_>> {
        // SAFETY: an object is there (2), borrowed with the block.
        self.address(index).map(|ptr| unsafe { ObjectRef::from_raw(ptr, self.class) })
    }

    #[inline]
    pub(super) fn object_mut(&mut self, index: usize) -> Option<ObjectMut<'_>> {
        // SAFETY: an object is there (2), borrowed with the block.
        self.address(index).map(|ptr| unsafe { ObjectMut::from_raw(ptr, self.class) })
    }

    #[inline]
    fn vacant_room(&self, index: usize, class: &Linked) -> NonNull<u8> {
        let room = self.room(index, false).filter(|_| std::ptr::eq(class, self.class));
        room.expect("an object goes into a vacant slot of its own class")
    }

    /// Fills a vacant slot of `blocks` with a copy of the object in another. Returns the copy.
    #[inline(always)]
    pub(super) fn fill_with_copy<'a>(
        blocks: &'a mut [Block],
        (block, index): (usize, usize),
        source: (usize, usize),
        recipe: &Recipe,
        (status, flags, links): (Status, Flags, Links),
    ) -> ObjectMut<'a> {
        assert!(status != Status::Vacant);
        let source = blocks[source.0].object(source.1).expect("the source of a copy exists");
        let room = blocks[block].vacant_room(index, source.class());
        // SAFETY: the room is vacant and of that class. It stays vacant if this unwinds.
        unsafe { source.copy_to(room, recipe) };
        let block = &mut blocks[block];
        let header = &mut block.headers[index];
        (header.status, header.flags) = (status, flags);
        block.links[index] = links;
        // SAFETY: it was just initialised, and is borrowed with the block.
        unsafe { ObjectMut::from_raw(room, block.class) }
    }

    pub(super) fn fill(&mut self, index: usize, object: OwnedObject, status: Status) {
        assert!(status != Status::Vacant);
        let room = self.vacant_room(index, object.as_ref().class());
        // SAFETY: the room is vacant and of that class.
        unsafe { object.move_to(room) };
        self.headers[index].status = status;
    }

    /// Frees an empty block, and gives its pages back to the system.
    pub(super) fn release(mut self) {
        assert!(self.headers.iter().all(|header| header.status == Status::Vacant));
        let bytes = self.stride * self.headers.len();
        // SAFETY: the block owns that much (1), and no object is in it (2).
        pages::discard::<u8>(unsafe {
            NonNull::slice_from_raw_parts(self.values.cast(), bytes).as_mut()
        });
        pages::release(std::mem::take(&mut self.links).into_vec());
        pages::release(std::mem::take(&mut self.records));
        if let Some(side) = self.side.take() {
            side.release();
        }
        pages::release(std::mem::take(&mut self.headers).into_vec());
    }

    /// Starts the slot's next generation, and drops its object if it has one.
    ///
    /// # Safety
    /// No pointer to that object may be used again (3).
    #[inline]
    pub(super) unsafe fn vacate(&mut self, index: usize) {
        let object = self.address(index);
        let _record = self.records.get_mut(index).and_then(Option::take);
        let generation = self.headers[index].generation.saturating_add(1);
        self.headers[index] = Header { generation, status: Status::Vacant, flags: Flags::empty() };
        if let Some(side) = &mut self.side {
            side.reset(index);
        }
        if let Some(object) = object {
            // SAFETY: the slot is vacant already, so a panic here cannot lead to a second drop.
            unsafe { self.class.drop_in_place(object) }
        }
    }
}

/// Objects that are still inside leak: the store vacates them first, where it can catch a panic.
impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.values.as_ptr(), self.layout) }
    }
}
