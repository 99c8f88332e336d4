//! What a task has done since it named its stand-in, and catching up with that after a restore.
//!
//! A future cannot be saved. But all that it learns of the game comes from `with` and from its waits,
//! so a new one that is given the same results in the same order comes to the same point.

use std::task::Waker;

use uclass_core::extend::{View, WeakValue};
use uclass_core::{Name, Objects, Property};

use super::job::{Kind, State, Status};
use super::saved::SavedWait;

/// It bounds the memory of a task that loops without naming its stand-in again.
const MOST_ENTRIES: usize = 10_000;

// The names of the fields and variants in this file are in saved games.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(super) struct Journal {
    /// The stand-in.
    pub(super) function: Name,
    pub(super) arguments: Vec<WeakValue>,
    /// The qualified name of the class whose version of the function has started the task.
    pub(super) class: String,
    entries: Vec<Entry>,
    /// Why no task could catch up with it. Such a journal is never saved.
    #[uproperty(skip)]
    pub(super) flaw: Option<&'static str>,
}

#[derive(Property, Clone, Debug, PartialEq)]
enum Entry {
    Step(WeakValue),
    Wait { ordinal: u32, kind: Kind, result: WeakValue },
}

/// How far a restored task has caught up.
#[derive(Default)]
pub(super) struct Replay {
    /// The position of the next entry.
    next: usize,
    /// Steps that come before the naming of the stand-in are not in the journal.
    has_begun: bool,
    /// A wait has been given the next entry, and has not accepted it yet.
    is_offered: bool,
    /// The waits that were in progress.
    pub(super) waits: Vec<SavedWait>,
}

impl Replay {
    pub(super) fn new(waits: Vec<SavedWait>) -> Replay {
        Replay { waits, ..Replay::default() }
    }
}

impl Journal {
    /// The arguments and the results.
    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut WeakValue> {
        let results = self.entries.iter_mut().map(|entry| match entry {
            Entry::Step(result) | Entry::Wait { result, .. } => result,
        });
        self.arguments.iter_mut().chain(results)
    }

    pub(super) fn spoil(&mut self, flaw: &'static str) {
        (self.flaw, self.entries) = (Some(flaw), Vec::new());
    }

    fn record(&mut self, result: View<'_>, entry: impl FnOnce(WeakValue) -> Entry) {
        if self.entries.len() >= MOST_ENTRIES {
            self.spoil("it has taken too many steps since it named its stand-in");
        } else if self.flaw.is_none() {
            self.entries.push(entry(WeakValue::new(&result.to_value())));
        }
    }
}

impl State {
    pub(super) fn name_stand_in(
        &mut self,
        class: String,
        function: Name,
        arguments: Vec<WeakValue>,
    ) {
        self.next_ordinal = 0;
        for wait in &mut self.waits {
            wait.ordinal = self.next_ordinal;
            self.next_ordinal += 1;
        }
        if let Some(replay) = self.replay.as_mut().filter(|replay| replay.next == 0) {
            replay.has_begun = true;
            return;
        }
        self.diverge();
        self.journal = Some(Journal { function, arguments, class, ..Journal::default() });
    }

    pub(super) fn record_step(&mut self, result: View<'_>) {
        if let Some(journal) = self.journal.as_mut().filter(|_| self.replay.is_none()) {
            journal.record(result, Entry::Step);
        }
    }

    pub(super) fn record_wait(&mut self, id: u64, result: View<'_>) {
        if let Some(at) = self.position(id)
            && let Some(journal) = &mut self.journal
        {
            let (ordinal, kind) = (self.waits[at].ordinal, self.waits[at].cause.kind());
            journal.record(result, |result| Entry::Wait { ordinal, kind, result });
        }
    }

    /// The saved result of the step that the task has come to, if it is catching up.
    pub(super) fn replay_step<R: Property>(&mut self, objects: &Objects) -> Option<R> {
        let replay = self.replay.as_ref().filter(|replay| replay.has_begun)?;
        let result = match self.journal.as_ref()?.entries.get(replay.next).cloned() {
            Some(Entry::Step(result)) => self.accept(objects, &result),
            _ => None,
        };
        if result.is_none() {
            self.diverge();
        }
        result
    }

    /// Moves on to the next entry, if this one's `result` is an `R`.
    pub(super) fn accept<R: Property>(
        &mut self,
        objects: &Objects,
        result: &WeakValue,
    ) -> Option<R> {
        let (result, replay) = (result.to_typed(objects)?, self.replay.as_mut()?);
        (replay.next, replay.is_offered) = (replay.next + 1, false);
        Some(result)
    }

    /// Ends the wait of the next entry and gives its waker, or else ends the replay.
    pub(super) fn replay_next_wait(&mut self) -> Option<Waker> {
        let (replay, entries) = (self.replay.as_mut()?, &self.journal.as_ref()?.entries);
        // A task that has not named the stand-in stands for what follows the first steps.
        if !std::mem::replace(&mut replay.has_begun, true) {
            replay.next =
                entries.iter().take_while(|entry| matches!(entry, Entry::Step(_))).count();
        }
        let Some(entry) = entries.get(replay.next) else {
            let saved = self.replay.take()?.waits;
            self.inherit(&saved, true);
            return None;
        };
        if let Entry::Wait { ordinal, kind, result } = entry
            && !std::mem::replace(&mut replay.is_offered, true)
            && let Some(wait) = (self.waits.iter_mut())
                .find(|wait| (wait.ordinal, wait.cause.kind()) == (*ordinal, *kind))
        {
            wait.status = Status::Replayed(result.clone());
            return Some(wait.waker.clone());
        }
        self.diverge();
        None
    }

    /// Ends a replay that the task does not follow, as after a patch. The task goes on from there.
    fn diverge(&mut self) {
        let Some((replay, journal)) = self.replay.take().zip(self.journal.as_mut()) else { return };
        tracing::warn!(
            target: "uclass::lifecycle",
            "the task that `{}` has started does not repeat what the saved one did, and goes on after \
             {} of its {} steps",
            journal.function,
            replay.next,
            journal.entries.len(),
        );
        journal.entries.truncate(replay.next);
        self.waits.iter_mut().for_each(|wait| wait.status = Status::Waiting);
    }
}
