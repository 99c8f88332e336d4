//! The memory of up to 1,024 objects of one native class.
//!
//! Invariants:
//! 1. `values` has room for `headers.len()` objects of `class`, and there are as many `links`. None
//!    of the three moves before the block is released.
//! 2. The room at an index holds an object exactly when its header's status is not `Vacant`. Only
//!    this module takes a status into or out of `Vacant`.
//! 3. `values` is a raw allocation, so a pointer to an object stays valid across borrows of the
//!    block, until that object is vacated. The other two are vectors and not boxes, so that the same
//!    holds for a pointer from `as_ptr`.
//! 4. Each of `columns` has as many cells as there are headers, and `first_column` is true of them.

#![allow(unsafe_code)]

mod cursor;
mod entry;
mod instances;
mod values;
mod view;

use std::any::TypeId;
use std::num::NonZeroU32;
use std::ptr::NonNull;

pub(super) use cursor::{Cursor, Room};
pub(crate) use entry::{Entry, EntryMut};
pub(crate) use view::BlockView;
pub use view::CacheHint;

use super::column::{BlockColumn, reset_all};
use super::poison::{poison, unpoison};
use super::{Header, Links, Stamp, Status, pages};
use crate::Name;
use crate::class::{ClassId, Linked, ObjectMut, ObjectRef};
use crate::extend::Column;
use crate::handle::Slot;
use crate::reflect::Record;

const CACHE_LINE: usize = 64;
/// How many slots beyond the one that is vacated an object is fetched into the cache, and how much of it.
const DROPS_AHEAD: usize = 8;
const MOST_LINES_AHEAD: usize = 4;

// The fields that every access reads come first, and share a cache line.
#[repr(C, align(64))]
pub(super) struct Block {
    headers: Vec<Header>,
    values: NonNull<u8>,
    stride: usize,
    class: &'static Linked,
    links: Vec<Links>,
    pub(super) columns: Box<[BlockColumn]>,
    /// Those of the first column, which is so found without another load.
    first_column: (TypeId, NonNull<u8>),
    /// Empty until an object of a data-defined class needs one.
    pub(super) records: Box<[Option<Record>]>,
}

const _: () = assert!(size_of::<Block>() <= 128);

// SAFETY: a block owns its objects, and every class is `Send + Sync`.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

/// With no column it names a type that is no `Column`.
fn first_of(columns: &[BlockColumn]) -> (TypeId, NonNull<u8>) {
    let none = (TypeId::of::<()>(), NonNull::dangling());
    columns.first().map_or(none, |column| (column.value_type, column.first_cell))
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
    pub(super) fn new(
        class: &'static Linked,
        capacity: usize,
        (number, generation): (u32, u32),
    ) -> Block {
        let generation = NonZeroU32::new(generation).expect("generations start at one");
        let header = Header::vacant(generation);
        let links = Links::new(Name::NONE, ClassId::default(), Slot::NONE);
        let columns: Box<[_]> = class.columns.iter().map(|column| (column.new)(capacity)).collect();
        let values = values::allocate(class.memory_layout(), capacity, number);
        poison(values, class.memory_layout().size() * capacity);
        Block {
            headers: vec![header; capacity],
            values,
            stride: class.memory_layout().size(),
            class,
            links: vec![links; capacity],
            first_column: first_of(&columns),
            columns,
            records: Box::default(),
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
    pub(super) fn set_stamp(&mut self, index: usize, stamp: Stamp) {
        if let Some(header) = self.headers.get_mut(index) {
            header.stamp = stamp;
        }
    }

    pub(super) fn add_column(&mut self, column: BlockColumn) {
        self.columns = std::mem::take(&mut self.columns).into_iter().chain([column]).collect();
        self.first_column = first_of(&self.columns);
    }

    #[inline]
    fn cell_address<C: Column>(&self, index: usize) -> Option<NonNull<Option<C>>> {
        let is_wanted = |column: &&BlockColumn| column.value_type == TypeId::of::<C>();
        let first_cell = match self.first_column {
            (value_type, first_cell) if value_type == TypeId::of::<C>() => first_cell,
            _ => self.columns.get(1..)?.iter().find(is_wanted)?.first_cell,
        };
        // SAFETY: the column has a cell of that type for each header (4).
        (index < self.headers.len()).then(|| unsafe { first_cell.cast().add(index) })
    }

    #[inline]
    pub(super) fn cell<C: Column>(&self, index: usize) -> Option<&Option<C>> {
        // SAFETY: the column stays as long as the block, and is borrowed with it.
        self.cell_address(index).map(|cell| unsafe { cell.as_ref() })
    }

    #[inline]
    pub(super) fn cell_mut<C: Column>(&mut self, index: usize) -> Option<&mut Option<C>> {
        // SAFETY: as in `cell`.
        self.cell_address(index).map(|mut cell| unsafe { cell.as_mut() })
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
    pub(super) fn prefetch_links(&self, index: usize) {
        prefetch(self.links.as_ptr().wrapping_add(index));
    }

    /// Moves an object on to the stage `to`, if it is at `from`. Tells whether it was.
    #[inline]
    pub(super) fn move_on(&mut self, index: usize, from: Status, to: Status) -> bool {
        assert!(from != Status::Vacant && to != Status::Vacant);
        let status = &mut self.headers[index].status;
        let is_due = *status == from;
        if is_due {
            *status = to;
        }
        is_due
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

    /// Has `write` make an object of `class` in a vacant slot. It stays vacant if that unwinds.
    ///
    /// # Safety
    /// `write` must leave such an object at the address that it gets.
    pub(super) unsafe fn fill(
        &mut self,
        (index, class, status): (usize, &Linked, Status),
        write: impl FnOnce(NonNull<u8>),
    ) {
        assert!(status != Status::Vacant);
        let room = self.room(index, false).filter(|_| std::ptr::eq(class, self.class));
        let room = room.expect("an object goes into a vacant slot of its own class");
        unpoison(room, self.stride);
        write(room);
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
        pages::release(std::mem::take(&mut self.links));
        pages::release(std::mem::take(&mut self.records).into_vec());
        self.first_column = first_of(&[]);
        std::mem::take(&mut self.columns).into_iter().for_each(|column| column.cells.release());
        pages::release(self.free_values());
    }

    /// Leaves the block with no slots, and returns the headers that it had.
    fn free_values(&mut self) -> Vec<Header> {
        let headers = std::mem::take(&mut self.headers);
        // SAFETY: `new` allocated it so, and with no headers nothing leads there or frees it again.
        unsafe { values::free(self.values, self.class.memory_layout(), headers.len()) };
        headers
    }

    /// Whether its slots can be vacated without dropping anything.
    #[inline]
    pub(super) fn is_inert(&self) -> bool {
        !self.class.needs_drop() && self.columns.is_empty() && self.records.is_empty()
    }

    /// Starts the slot's next generation. Whatever is in the slot leaks.
    ///
    /// # Safety
    /// No pointer to its object may be used again (3).
    #[inline]
    pub(super) unsafe fn forget(&mut self, index: usize) {
        self.address(index).inspect(|&object| poison(object, self.stride));
        let header = &mut self.headers[index];
        let generation = header.generation.saturating_add(1);
        *header = Header::vacant(generation);
    }

    /// As `forget`, but drops the slot's object if it has one.
    ///
    /// # Safety
    /// As for `forget`.
    #[inline]
    pub(super) unsafe fn vacate(&mut self, index: usize) {
        // A sweep drops objects in the order of memory.
        let later = self.values.as_ptr().wrapping_add((index + DROPS_AHEAD) * self.stride);
        for line in 0..self.stride.div_ceil(CACHE_LINE).min(MOST_LINES_AHEAD) {
            prefetch(later.wrapping_add(line * CACHE_LINE));
        }
        let object = self.address(index);
        let _record = self.records.get_mut(index).and_then(Option::take);
        // SAFETY: as the caller promises.
        unsafe { self.forget(index) };
        // After the object, even if dropping that panics.
        let _columns = scopeguard::guard(&mut self.columns, |columns| reset_all(columns, index));
        if let Some(object) = object {
            unpoison(object, self.stride);
            // SAFETY: the slot is vacant already, so a panic here cannot lead to a second drop.
            unsafe { self.class.drop_in_place(object) };
            poison(object, self.stride);
        }
    }
}

/// Objects that are still inside leak: the store vacates them first, where it can catch a panic.
impl Drop for Block {
    fn drop(&mut self) {
        self.free_values();
    }
}
