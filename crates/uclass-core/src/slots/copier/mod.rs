//! Copying the same few objects again and again, with all that can be known beforehand worked out.
//!
//! Invariants:
//! 1. While `epoch` is that of the slots, each step's `object` is an object of its `class` there,
//!    and its `cursor` is that of its pool, which is of that class. So is its `recipe`, always.
//! 2. `copies` has an entry for each step and then a null handle, and every number in a step's
//!    `relatives` or in a fix is a position in it. A fix's `holder` is a step.
//! 3. A fix's `offset` is that of one of the words of its holder's class.
//! 4. A step's `latest` means something only during a run, which sets it first.

#![allow(unsafe_code)]

mod lists;
mod run;

use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use lists::ListFix;

use super::block::{Cursor, Room};
use super::{Flags, GroupSet, Links, PoolId, Slots};
use crate::class::{Linked, Recipe};
use crate::handle::{RawHandle, Slot};

/// Stands for a time in which one store has freed no slot and added no pool. No two such times have the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Epoch(u64);

impl Epoch {
    /// That of slots which have changed since a copier last looked. No copier has it.
    pub(super) const UNSEEN: Epoch = Epoch(0);

    /// That of a copier which has yet to look. No slots have it.
    const NEVER: Epoch = Epoch(u64::MAX);

    fn new() -> Epoch {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Epoch(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// One object to copy.
pub(crate) struct Original {
    pub(crate) source: Slot,
    pub(crate) pool: PoolId,
    pub(crate) recipe: Recipe,
    pub(crate) flags: Flags,
    /// With the numbers of originals in place of the slots of relatives.
    pub(crate) links: Links,
    pub(crate) words: Vec<WordFix>,
    /// Their positions are the numbers of originals. The one after the last stands for null.
    pub(crate) lists: Vec<ListFix>,
}

/// A reference at a fixed offset that is to lead to another of the copies, or to be null.
pub(crate) struct WordFix {
    pub(crate) word: usize,
    /// Any other value stays as it is.
    pub(crate) expected: RawHandle,
    pub(crate) target: Option<usize>,
}

pub(crate) struct Copier {
    steps: Box<[Step]>,
    fixes: Box<[Fix]>,
    /// Each with the number of its step.
    lists: Box<[(usize, ListFix)]>,
    copies: Box<[RawHandle]>,
    /// The root's own, which a run adds to.
    root_flags: Flags,
    /// It has one step, and no fixes.
    is_lone: bool,
    epoch: Epoch,
}

// SAFETY: the pointers are followed only while the slots that they lead into are borrowed mutably.
unsafe impl Send for Copier {}
// SAFETY: as above.
unsafe impl Sync for Copier {}

struct Step {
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
    /// How many bytes into `steps` its step is.
    holder: usize,
    offset: usize,
    expected: RawHandle,
    target: usize,
}

impl Copier {
    /// The first original is the root.
    pub(crate) fn new(slots: &Slots, originals: Vec<Original>) -> Copier {
        let count = originals.len();
        assert!(count > 0, "a copier has a root");
        let root_flags = originals[0].flags - Flags::OWNED;
        let (mut steps, mut fixes) = (Vec::with_capacity(count), Vec::new());
        let mut all_lists = Vec::new();
        for Original { source, pool, recipe, flags, links, words, lists } in originals {
            let class = slots.class(source);
            assert!(recipe.is_for(class));
            fixes.extend(words.into_iter().map(|WordFix { word, expected, target }| Fix {
                holder: size_of_val(&steps[..]),
                offset: class.layout.words()[word].offset(),
                expected,
                target: target.unwrap_or(count).min(count),
            }));
            all_lists.extend(lists.into_iter().map(|list| (steps.len(), list)));
            let Links { outer, first_child, next, previous, .. } = links;
            let relatives =
                [outer, first_child, next, previous].map(|number| number.0.min(count as u32));
            let links = Links::new(links.name, links.class, links.archetype);
            let (object, cursor) = (NonNull::dangling(), NonNull::dangling());
            let (group, latest) = (Slot::NONE, Room::NOWHERE);
            steps.push(Step {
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
        let (copies, is_lone) = (
            vec![RawHandle::NULL; count + 1].into(),
            count == 1 && fixes.is_empty() && all_lists.is_empty(),
        );
        Copier {
            steps: steps.into(),
            fixes: fixes.into(),
            lists: all_lists.into(),
            copies,
            root_flags,
            is_lone,
            epoch: Epoch::NEVER,
        }
    }

    /// The objects of the latest copy of the tree, root first.
    #[inline]
    pub(crate) fn copies(&self) -> &[RawHandle] {
        &self.copies[..self.steps.len()]
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.steps.len()
    }

    #[cold]
    fn refresh_addresses(&mut self, slots: &mut Slots) {
        // If this fails halfway, the pointers are of no one epoch.
        self.epoch = Epoch::NEVER;
        for step in &mut self.steps {
            let pool = step.pool.0 as usize;
            let classes = [slots.class(step.source), slots.pools[pool].class];
            assert!(classes.iter().all(|&class| std::ptr::eq(class, step.class)));
            step.object = slots.address(step.source).expect("the source of a copy exists");
            // SAFETY: the pool is in bounds. Coming from `as_mut_ptr`, this outlives later borrows.
            step.cursor = unsafe {
                NonNull::new_unchecked(&raw mut (*slots.pools.as_mut_ptr().add(pool)).at_hand)
            };
        }
        if slots.epoch == Epoch::UNSEEN {
            slots.epoch = Epoch::new();
        }
        self.epoch = slots.epoch;
    }
}
