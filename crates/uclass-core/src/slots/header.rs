//! What the store keeps about an object, outside the object's struct.

use std::num::NonZeroU32;

use super::Stamp;
use crate::Name;
use crate::class::ClassId;
use crate::handle::{RawHandle, Slot};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u16 {
        /// A CDO, an archetype, or an object inside one.
        const TEMPLATE = 1;
        /// Its outer keeps it alive, and is copied with it.
        const OWNED = 1 << 1;
        const TRANSIENT = 1 << 2;
        /// A template that the store's role does not need.
        const EXCLUDED = 1 << 3;
        /// Some child was given a numbered name, which a generated one could meet.
        const NUMBERED_CHILDREN = 1 << 4;
        /// It has, or has had, an outer, a child, or an archetype that can be collected. Without
        /// this, marking does not load its `Links`.
        const LINKED = 1 << 5;
        /// Supervisors are being told of its destruction.
        const DESTROYING = 1 << 6;
        /// Marking has seen it, and must hear of its next change.
        const BARRIER = 1 << 7;
        /// It has too many references to scan again on every change.
        const HEAVY = 1 << 8;
        /// It belongs to a cluster, which its next change dissolves.
        const CLUSTERED = 1 << 9;
        /// Its cluster was dissolved since the last collection, so forming one again can wait.
        const DISSOLVED = 1 << 10;
        /// It has a `Record` of properties that a data-defined class adds.
        const EXTENDED = 1 << 11;
        /// Some of its values are pinned as overrides.
        const PINNED = 1 << 12;
        /// It has been given a value in a column that reports references.
        const TRACED_COLUMN = 1 << 14;
        /// It has had `post_load`, or is to go without.
        const LOADED = 1 << 15;

        /// Mutable access must go through `Collector::note_write`.
        const WATCHED = Self::BARRIER.bits() | Self::CLUSTERED.bits();
        /// With any of these, its outer keeps it alive. A template must not lose a part to a collection.
        const KEPT_BY_OUTER = Self::OWNED.bits() | Self::TEMPLATE.bits();
        /// With any of these it can refer to others, even if its native class cannot.
        const EXTRA_EDGES = Self::EXTENDED.bits() | Self::TRACED_COLUMN.bits();
        /// With any of these, another part of the store must hear of its death.
        const KNOWN_ELSEWHERE = Self::CLUSTERED.bits()
            | Self::TEMPLATE.bits()
            | Self::PINNED.bits();
        /// What a copy takes from its source.
        const COPIED = Self::OWNED.bits()
            | Self::TRANSIENT.bits()
            | Self::EXCLUDED.bits()
            | Self::NUMBERED_CHILDREN.bits();
    }
}

bitflags::bitflags! {
    /// The parts of a store that can ask to hear of changes to objects.
    #[derive(Clone, Copy)]
    pub(crate) struct Watchers: u8 {
        const MARKING = 1;
        const CLUSTERS = 1 << 1;
        const HISTORY = 1 << 2;
        const READERS = 1 << 3;
        const ORIGINALS = 1 << 4;

        const COLLECTOR = Self::MARKING.bits() | Self::CLUSTERS.bits();
        /// Those that may copy any object before it is written to.
        const COPYING = Self::HISTORY.bits() | Self::ORIGINALS.bits();
    }
}

/// The stages of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Status {
    /// No object. Every other stage has one.
    Vacant,
    /// Destroyed or collected; its teardown has not started.
    Dead,
    /// `begin_destroy` has been called.
    Begun,
    /// It was not ready for `finish_destroy`, and is in the collector's list of those.
    Waiting,
    /// `finish_destroy` has been called.
    Finished,
    /// Gone, but the history can bring it back.
    Parked,
    /// The two colours of live objects. Each collection swaps which one means "reached".
    Red,
    Blue,
}

impl Status {
    #[inline]
    pub(crate) fn is_coloured(self) -> bool {
        matches!(self, Status::Red | Status::Blue)
    }
}

/// The eight bytes that every access reads.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub(super) generation: NonZeroU32,
    pub(super) status: Status,
    pub(super) stamp: Stamp,
    pub(crate) flags: Flags,
}

impl Header {
    /// Whether its object is live, and the handle's. `visible` has a bit for each live `Status`.
    #[inline]
    pub(super) fn is_current(&self, handle: RawHandle, visible: u32) -> bool {
        self.generation.get() == handle.generation() && visible >> self.status as u32 & 1 == 1
    }

    /// Whether its object is live and no template.
    #[inline]
    pub(super) fn is_instance(&self, visible: u32) -> bool {
        visible >> self.status as u32 & 1 == 1 && !self.flags.contains(Flags::TEMPLATE)
    }

    #[inline]
    pub(super) fn vacant(generation: NonZeroU32) -> Header {
        Header { generation, status: Status::Vacant, stamp: Stamp::NONE, flags: Flags::empty() }
    }

    #[inline]
    pub(super) fn handle(&self, slot: Slot) -> RawHandle {
        RawHandle::new(slot, self.generation.get())
    }
}

/// An object's identity and its place in the tree.
///
/// Siblings form a list in creation order, in which the first one's `previous` is the last.
#[derive(Clone, Copy)]
#[repr(align(32))] // So that none straddles two cache lines.
pub(crate) struct Links {
    pub(crate) name: Name,
    pub(crate) class: ClassId,
    pub(crate) archetype: Slot,
    pub(crate) outer: Slot,
    pub(crate) first_child: Slot,
    pub(crate) next: Slot,
    pub(crate) previous: Slot,
}

impl Links {
    pub(crate) fn new(name: Name, class: ClassId, archetype: Slot) -> Links {
        let none = Slot::NONE;
        Links { name, class, archetype, outer: none, first_child: none, next: none, previous: none }
    }
}

const _: () = assert!(size_of::<Header>() == 8 && size_of::<Links>() == 32);
