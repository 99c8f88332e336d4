//! Many transactions as one step.

use std::sync::atomic::{AtomicU64, Ordering};

use super::steps::needed_entries;
use super::{Change, History};
use crate::hash::HashSet;
use crate::heap::Heap;
use crate::slots::Slots;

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

/// What a step knows while its gesture may add to it.
pub(super) struct Open {
    gesture: Gesture,
    /// Which entries to keep when the gesture is over. Until then all stay, since a later transaction
    /// may come to depend on them.
    pub(super) needed: Vec<bool>,
    newcomers: Newcomers,
}

/// Whether objects have been made outside the history since the gesture changed a template. Such a
/// *newcomer* starts with the template's values of mid-gesture, so an entry that a later transaction
/// wrote for it would undo only back to those. That transaction has to start a new step.
#[derive(Clone, Copy, PartialEq)]
enum Newcomers {
    /// No template has changed.
    Harmless,
    NoneYet,
    /// The first came when the step had this many entries.
    After(usize),
}

impl Open {
    pub(super) fn new(gesture: Gesture) -> Open {
        Open { gesture, needed: Vec::new(), newcomers: Newcomers::Harmless }
    }

    /// Whether the step, which has the `earlier` entries, can take the `later` ones.
    pub(super) fn admits(
        &self,
        heap: &Heap,
        gesture: Option<Gesture>,
        (earlier, later): (&[Change], &[Change]),
    ) -> bool {
        if gesture != Some(self.gesture) {
            return false;
        }
        let Newcomers::After(count) = self.newcomers else { return true };
        let older: HashSet<_> = earlier[..count].iter().map(Change::object).collect();
        let needed = needed_entries(heap, earlier.iter().chain(later));
        let mut later = later.iter().zip(&needed[earlier.len()..]);
        later.all(|(change, &is_needed)| !is_needed || older.contains(&change.object()))
    }

    /// Must follow each addition to the step.
    pub(super) fn update(&mut self, heap: &Heap, changes: &[Change]) {
        let is_of_template =
            |change: &Change| change.object().is_none_or(|object| heap.is_template(object.slot()));
        if self.newcomers == Newcomers::Harmless && changes.iter().any(is_of_template) {
            self.newcomers = Newcomers::NoneYet;
        }
        self.needed = needed_entries(heap, changes.iter());
    }
}

impl History {
    /// Whether an open step wants to hear of the next object that is made.
    pub(super) fn awaits_newcomer(&self) -> bool {
        let open = self.done.back().and_then(|step| step.open.as_ref());
        open.is_some_and(|open| open.newcomers == Newcomers::NoneYet)
    }

    pub(super) fn note_newcomer(&mut self, slots: &mut Slots) {
        if self.awaits_newcomer()
            && !self.is_recording()
            && let Some(step) = self.done.back_mut()
            && let Some(open) = &mut step.open
        {
            open.newcomers = Newcomers::After(step.changes.len());
            self.update_watching(slots);
        }
    }
}

/// Adds `later` to `changes`, so that a long drag takes no more room than a short one: of the entries
/// for one value with no change of structure between them, the first alone decides a replay.
pub(super) fn append(changes: &mut Vec<Change>, later: Vec<Change>) {
    let subject = |change: &Change| match *change {
        Change::Value { object, class, property, is_inherited, .. } => {
            Some((object, class, property, is_inherited))
        }
        _ => None,
    };
    let is_pin = |change: &Change| matches!(change, Change::Pin { .. });
    let mut covered: HashSet<_> =
        changes.iter().rev().filter(|change| !is_pin(change)).map_while(subject).collect();
    for change in later {
        match subject(&change) {
            Some(subject) if covered.contains(&subject) => continue,
            None if !is_pin(&change) => covered.clear(),
            _ => {}
        }
        changes.push(change);
    }
}
