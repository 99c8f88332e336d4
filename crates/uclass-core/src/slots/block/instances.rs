//! Reaching objects as their Rust types: one by its handle, or all of a class, block by block.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use super::{Block, prefetch};
use crate::handle::{RawHandle, Slot};
use crate::slots::{BLOCK_SLOTS, Header, SlotSet, Slots, split};
use crate::{Obj, UClass};

/// How many objects ahead of the one that is visited are fetched into the cache.
const LOOKAHEAD: usize = 32;

/// The addresses of the `T`s in some adjacent slots: live objects that are no templates.
struct Addresses<'a, T> {
    headers: slice::Iter<'a, Header>,
    /// That of the next header.
    slot: u32,
    /// Where the `T` of that slot lies.
    value: *mut u8,
    stride: usize,
    visible: u32,
    class: PhantomData<fn() -> T>,
}

// SAFETY: it leads only to objects, and every class is `Send + Sync`.
unsafe impl<T: UClass> Send for Addresses<'_, T> {}

impl<T: UClass> Iterator for Addresses<'_, T> {
    type Item = (Obj<T>, NonNull<T>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (header, slot, value) = (self.headers.next()?, Slot(self.slot), self.value);
            self.slot += 1;
            self.value = value.wrapping_add(self.stride);
            if header.is_instance(self.visible) {
                // A loop mostly uses the fields that its class adds.
                let own = if T::__BASE_OFFSET == 0 { size_of::<T::Base>() } else { 0 };
                prefetch(value.wrapping_add(LOOKAHEAD * self.stride + own));
                // SAFETY: the address is inside the object of that header (1).
                let value = unsafe { NonNull::new_unchecked(value.cast()) };
                return Some((Obj::from_raw(header.handle(slot)), value));
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.headers.len()))
    }
}

impl Slots {
    /// The address of the `T` in the handle's object, if that is live and has one.
    ///
    /// Each load here takes room that a further miss of the cache could use, so there are few.
    #[inline]
    fn address_of<T: UClass>(&self, handle: RawHandle) -> Option<NonNull<T>> {
        // Before any branch, so that a loop reads them once.
        let (blocks, visible) = (&self.blocks[..], self.visible);
        let (number, index) = split(handle.slot());
        let block = blocks.get(number)?;
        block.headers.get(index).filter(|header| header.is_current(handle, visible))?;
        // Most handles name their object's own class, whose stride is a constant.
        let offset = match T::__native().is_linked_as(block.class) {
            true => index * size_of::<T>(),
            false => {
                index * block.stride + block.class.layout.offset_of(T::__native(), T::__DEPTH)?
            }
        };
        // SAFETY: a live slot has an object (1, 2), with a `T` at that place.
        Some(unsafe { block.values.add(offset).cast() })
    }

    /// The handle's object, if that is live and a `T`.
    #[inline]
    pub(crate) fn get<T: UClass>(&self, handle: RawHandle) -> Option<&T> {
        // SAFETY: the object is borrowed with the slots.
        self.address_of(handle).map(|object| unsafe { object.as_ref() })
    }

    /// As `get`. Nobody hears of the change: that is for the caller to see to.
    #[inline]
    pub(crate) fn get_mut<T: UClass>(&mut self, handle: RawHandle) -> Option<&mut T> {
        // SAFETY: the object is borrowed exclusively with the slots.
        self.address_of(handle).map(|mut object| unsafe { object.as_mut() })
    }

    /// The blocks of `T` and its subclasses, each with its first slot and the offset of the `T`.
    #[inline]
    fn blocks_of<T: UClass>(&self) -> impl Iterator<Item = (usize, &Block, usize)> {
        self.blocks.iter().enumerate().filter_map(|(number, block)| {
            let offset = block.class.layout.offset_of(T::__native(), T::__DEPTH)?;
            Some((number * BLOCK_SLOTS, block, offset))
        })
    }

    /// How many slots, vacant or not, are for `T` and its subclasses.
    pub(crate) fn capacity_for<T: UClass>(&self) -> usize {
        self.blocks_of::<T>().map(|(_, block, _)| block.headers.len()).sum()
    }

    /// The slots of `instances`.
    pub(crate) fn instance_groups<T: UClass>(&self) -> Vec<SlotSet> {
        let add = |bits, header: &Header| 2 * bits + u64::from(header.is_instance(self.visible));
        let groups = self.addresses::<T>(SlotSet::GROUP as usize);
        groups
            .map(|group| SlotSet { first: group.slot, bits: group.headers.rfold(0, add) })
            .collect()
    }

    #[inline]
    fn addresses<T: UClass>(&self, most: usize) -> impl Iterator<Item = Addresses<'_, T>> {
        let visible = self.visible;
        self.blocks_of::<T>().flat_map(move |(first, block, offset)| {
            block.headers.chunks(most).enumerate().map(move |(number, headers)| Addresses {
                headers: headers.iter(),
                slot: (first + number * most) as u32,
                value: block.values.as_ptr().wrapping_add(number * most * block.stride + offset),
                stride: block.stride,
                visible,
                class: PhantomData,
            })
        })
    }

    /// The live `T`s that are no templates, in pieces of at `most` that many slots.
    #[inline]
    pub(crate) fn instances<T: UClass>(
        &self,
        most: usize,
    ) -> impl Iterator<Item = impl Iterator<Item = (Obj<T>, &T)> + Send> {
        // SAFETY: an object is there (2), borrowed with the slots.
        let lend = |(handle, object): (_, NonNull<T>)| (handle, unsafe { object.as_ref() });
        self.addresses(most).map(move |piece| piece.map(lend))
    }

    /// As `instances`. Nobody hears of the changes: that is for the caller to see to.
    #[inline]
    pub(crate) fn instances_mut<T: UClass>(
        &mut self,
        most: usize,
    ) -> impl Iterator<Item = impl Iterator<Item = (Obj<T>, &mut T)> + Send> {
        // SAFETY: an object is there (2), borrowed exclusively with the slots, and each comes once.
        // The walk itself reads only headers, which lie apart from the objects.
        let lend = |(handle, mut object): (_, NonNull<T>)| (handle, unsafe { object.as_mut() });
        self.addresses(most).map(move |piece| piece.map(lend))
    }
}
