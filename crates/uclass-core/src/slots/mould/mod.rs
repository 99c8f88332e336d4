//! Copying the same few objects again and again, with all that can be known beforehand worked out.
//!
//! Invariants:
//! 1. While `epoch` is that of the slots, each part's `object` is an object of its `class` there,
//!    and its `cursor` is that of its pool, which is of that class. So is its `recipe`, always.
//! 2. `copies` has an entry for each part and then a null handle, and every number in a part's
//!    `relatives` or in a fix is a position in it. A fix's `holder` is a part.
//! 3. A fix's `offset` is that of one of the words of its holder's class.
//! 4. A part's `latest` means something only during a cast, which sets it first.

#![allow(unsafe_code)]

mod cast;

use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};

use super::block::{Cursor, Room};
use super::{Flags, GroupSet, Links, PoolId, Slots};
use crate::class::{Linked, Recipe};
use crate::handle::{RawHandle, Slot};

/// Stands for a time in which one store has freed no slot and added no pool. No two such times have the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Epoch(u64);

impl Epoch {
    /// That of slots which have changed since a mould last looked. No mould has it.
    pub(super) const UNSEEN: Epoch = Epoch(0);

    /// That of a mould which has yet to look. No slots have it.
    const NEVER: Epoch = Epoch(u64::MAX);

    fn new() -> Epoch {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Epoch(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// One object to copy.
pub(crate) struct Pattern {
    pub(crate) source: Slot,
    pub(crate) pool: PoolId,
    pub(crate) recipe: Recipe,
    pub(crate) flags: Flags,
    /// With the numbers of patterns in place of the slots of relatives.
    pub(crate) links: Links,
    pub(crate) words: Vec<WordFix>,
}

/// A reference at a fixed offset that is to lead to another of the copies, or to be null.
pub(crate) struct WordFix {
    pub(crate) word: usize,
    /// Any other value stays as it is.
    pub(crate) expected: RawHandle,
    pub(crate) target: Option<usize>,
}

pub(crate) struct Mould {
    parts: Box<[Part]>,
    fixes: Box<[Fix]>,
    copies: Box<[RawHandle]>,
    /// The root's own, which a cast adds to.
    root_flags: Flags,
    /// It has one part, and no fixes.
    is_lone: bool,
    epoch: Epoch,
}

// SAFETY: the pointers are followed only while the slots that they lead into are borrowed mutably.
unsafe impl Send for Mould {}
// SAFETY: as above.
unsafe impl Sync for Mould {}

struct Part {
    source: Slot,
    object: NonNull<u8>,
    class: &'static Linked,
    pool: PoolId,
    cursor: NonNull<Cursor>,
    recipe: Recipe,
    flags: Flags,
    /// With no relatives.
    links: Links,
    /// The numbers of its outer, its first child, and its next and previous siblings.
    relatives: [u32; 4],
    /// The group of slots that its last copy went to.
    group: Slot,
    /// Groups near that one in which its copies need no announcing.
    known: GroupSet,
    latest: Room,
}

struct Fix {
    /// How many bytes into `parts` its part is.
    holder: usize,
    offset: usize,
    expected: RawHandle,
    target: usize,
}

impl Mould {
    /// The first pattern is the root.
    pub(crate) fn new(slots: &Slots, patterns: Vec<Pattern>) -> Mould {
        let count = patterns.len();
        assert!(count > 0, "a mould has a root");
        let root_flags = patterns[0].flags - Flags::OWNED;
        let (mut parts, mut fixes) = (Vec::with_capacity(count), Vec::new());
        for Pattern { source, pool, recipe, flags, links, words } in patterns {
            let class = slots.class(source);
            assert!(recipe.is_for(class));
            fixes.extend(words.into_iter().map(|WordFix { word, expected, target }| Fix {
                holder: size_of_val(&parts[..]),
                offset: class.layout.words()[word].offset(),
                expected,
                target: target.unwrap_or(count).min(count),
            }));
            let Links { outer, first_child, next, previous, .. } = links;
            let relatives = [outer, first_child, next, previous].map(|it| it.0.min(count as u32));
            let links = Links::new(links.name, links.class, links.archetype);
            let (object, cursor) = (NonNull::dangling(), NonNull::dangling());
            let (group, latest) = (Slot::NONE, Room::NOWHERE);
            parts.push(Part {
                source,
                object,
                class,
                pool,
                cursor,
                recipe,
                flags,
                links,
                relatives,
                group,
                known: GroupSet::default(),
                latest,
            });
        }
        let (copies, is_lone) =
            (vec![RawHandle::NULL; count + 1].into(), count == 1 && fixes.is_empty());
        Mould {
            parts: parts.into(),
            fixes: fixes.into(),
            copies,
            root_flags,
            is_lone,
            epoch: Epoch::NEVER,
        }
    }

    /// The objects of the latest `cast`, root first.
    #[inline]
    pub(crate) fn copies(&self) -> &[RawHandle] {
        &self.copies[..self.parts.len()]
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.parts.len()
    }

    #[cold]
    fn look_at(&mut self, slots: &mut Slots) {
        // If this fails halfway, the pointers are of no one epoch.
        self.epoch = Epoch::NEVER;
        for part in &mut self.parts {
            let pool = part.pool.0 as usize;
            let classes = [slots.class(part.source), slots.pools[pool].class];
            assert!(classes.iter().all(|&class| std::ptr::eq(class, part.class)));
            part.object = slots.address(part.source).expect("the source of a copy exists");
            // SAFETY: the pool is in bounds. Coming from `as_mut_ptr`, this outlives later borrows.
            part.cursor = unsafe {
                NonNull::new_unchecked(&raw mut (*slots.pools.as_mut_ptr().add(pool)).at_hand)
            };
        }
        if slots.epoch == Epoch::UNSEEN {
            slots.epoch = Epoch::new();
        }
        self.epoch = slots.epoch;
    }
}
