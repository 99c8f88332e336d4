//! Many transactions as one step.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Change;
use crate::class::ClassId;
use crate::handle::RawHandle;
use crate::hash::HashSet;

/// One movement of a user's hand, such as a drag, whose transactions make a single step: see
/// [`Objects::transaction_in`](crate::Objects::transaction_in).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gesture(u64);

impl Gesture {
    /// A gesture unlike any other.
    pub fn new() -> Gesture {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Gesture(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Default for Gesture {
    fn default() -> Gesture {
        Gesture::new()
    }
}

/// What an entry of a value or a pin is about.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Value { property: usize, is_inherited: bool },
    Pin { leaf: usize },
}

fn subject(change: &Change) -> Option<(RawHandle, ClassId, Subject)> {
    match *change {
        Change::Value { object, class, property, is_inherited, .. } => {
            Some((object, class, Subject::Value { property, is_inherited }))
        }
        Change::Pin { object, class, leaf, .. } => Some((object, class, Subject::Pin { leaf })),
        _ => None,
    }
}

/// Adds `later` to `changes`, so that a long drag takes no more room than a short one: of the entries
/// for one value with no change of structure between them, the first alone decides a replay.
pub(super) fn append(changes: &mut Vec<Change>, later: Vec<Change>) {
    let mut covered: HashSet<_> = changes.iter().rev().map_while(subject).collect();
    changes.extend(later.into_iter().filter(|change| match subject(change) {
        Some(subject) => !covered.contains(&subject),
        None => {
            covered.clear();
            true
        }
    }));
}
