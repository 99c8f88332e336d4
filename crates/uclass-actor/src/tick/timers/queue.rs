//! A world's timers in the order of their deadlines, and firing them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use uclass_core::{Name, Obj, Objects, Weak};

use super::TimerHandle;
use crate::lifecycle::{HookRunner, actor_state};
use crate::world::{world_state, world_state_mut};
use crate::{Actor, World};

/// A repeating timer that is further behind than this skips the rest, so that a frame always ends.
const MOST_REPEATS_IN_A_FRAME: f64 = 1000.0;

/// A timer's object and its number among that object's timers. Counting for each object apart gives
/// the timers of a `begin_play` the same numbers whatever else is in the world, and so in a restored
/// game too.
pub(super) type Key = (Weak, u64);

/// The number of an actor's life span. Other timers count from one.
pub(super) const LIFE_SPAN: u64 = 0;

#[derive(Default)]
pub(crate) struct Timers {
    pub(super) all: IndexMap<Key, Timer>,
    /// By the bits of each deadline, which sort as it does since it is not negative, and the turn.
    queue: BTreeMap<(u64, u64), Key>,
    /// The last number that each object's timers were given.
    pub(super) numbers: IndexMap<Obj, u64>,
    next_turn: u64,
    /// The time up to which timers have fired. A new one is due later, so it waits for the next frame.
    pub(super) horizon: f64,
    /// The count at which to look for timers whose objects are gone.
    next_sweep: usize,
}

pub(super) struct Timer {
    pub(super) deadline: f64,
    /// The delay that it was set with, which is also its period if it repeats.
    pub(super) seconds: f32,
    pub(super) repeats: bool,
    /// Decides between equal deadlines. `insert` sets it.
    pub(super) turn: u64,
    pub(super) object: Obj,
    /// The actor that `object` is or is inside, and its `departures` when the timer was set.
    pub(super) actor_visit: Option<(Obj<Actor>, u32)>,
    pub(super) action: Action,
}

pub(super) enum Action {
    Destroy,
    Function(Name),
    /// Empty while it runs.
    Closure(Option<Callback>),
}

type Callback = Box<dyn FnMut(&mut Objects) + Send + Sync>;

impl Timer {
    pub(super) fn is_alive(&self, objects: &Objects) -> bool {
        let has_not_left = |(actor, departures)| {
            actor_state(objects, actor).is_some_and(|state| state.departures == departures)
        };
        self.object.is_valid(objects) && self.actor_visit.is_none_or(has_not_left)
    }

    fn place(&self) -> (u64, u64) {
        (self.deadline.to_bits(), self.turn)
    }
}

impl Timers {
    pub(super) fn next_number(&mut self, object: Obj) -> u64 {
        let last = self.numbers.entry(object).or_insert(LIFE_SPAN);
        *last += 1;
        *last
    }

    /// Queues a timer after all others with its deadline, in place of any with its number.
    pub(super) fn insert(&mut self, number: u64, mut timer: Timer) {
        let key = (timer.object.downgrade(), number);
        timer.turn = self.next_turn;
        self.next_turn += 1;
        self.queue.insert(timer.place(), key);
        if let Some(replaced) = self.all.insert(key, timer) {
            self.queue.remove(&replaced.place());
        }
    }

    pub(in crate::tick) fn cancel(&mut self, timer: TimerHandle) -> bool {
        self.remove(timer.key()).is_some()
    }

    pub(super) fn remove(&mut self, key: Key) -> Option<Timer> {
        let removed = self.all.swap_remove(&key)?;
        self.queue.remove(&removed.place());
        Some(removed)
    }

    /// Takes the earliest timer that is due off the queue. A repeating one is queued again.
    fn pop_due(&mut self) -> Option<Key> {
        let first = self.queue.first_entry();
        let key = first.filter(|entry| f64::from_bits(entry.key().0) <= self.horizon)?.remove();
        let timer = self.all.get_mut(&key)?;
        if timer.repeats {
            let period = f64::from(timer.seconds);
            let earliest = self.horizon - period * (MOST_REPEATS_IN_A_FRAME - 2.0);
            timer.deadline = (timer.deadline + period).max(earliest).max(timer.deadline.next_up());
            self.queue.insert(timer.place(), key);
        }
        Some(key)
    }

    fn size(&self) -> usize {
        self.all.len() + self.numbers.len()
    }
}

/// Drops the timers and numbers of objects that are gone. It waits until their count has doubled, so
/// that it costs each timer a constant.
pub(super) fn sweep(objects: &mut Objects, world: Obj<World>) {
    let state = world_state_mut(objects, world)
        .filter(|state| state.timers.size() >= state.timers.next_sweep);
    let Some(mut timers) = state.map(|state| std::mem::take(&mut state.timers)) else { return };
    let ended = timers.all.iter().filter(|(_, timer)| !timer.is_alive(objects));
    let ended: Vec<_> = ended.map(|(&key, _)| key).collect();
    // Dropping a closure runs user code, so that waits until the timers are back.
    let _ended: Vec<_> = ended.into_iter().filter_map(|key| timers.remove(key)).collect();
    timers.numbers.retain(|object, _| object.is_valid(objects));
    timers.next_sweep = 2 * timers.size() + 64;
    if let Some(state) = world_state_mut(objects, world) {
        state.timers = timers;
    }
}

impl HookRunner<'_> {
    pub(in crate::tick) fn fire_timers(&mut self, world: Obj<World>, slack: f64) {
        if let Some(state) = world_state_mut(self.objects, world) {
            state.timers.horizon = state.clock.time + slack;
        }
        while let Some(key) =
            world_state_mut(self.objects, world).and_then(|state| state.timers.pop_due())
        {
            self.fire(world, key);
        }
    }

    fn fire(&mut self, world: Obj<World>, key: Key) -> Option<()> {
        let is_alive =
            world_state(self.objects, world)?.timers.all.get(&key)?.is_alive(self.objects);
        let timers = &mut world_state_mut(self.objects, world)?.timers;
        let timer = timers.all.get_mut(&key)?;
        let object = timer.object;
        let action = match &mut timer.action {
            Action::Destroy => Action::Destroy,
            Action::Function(name) => Action::Function(*name),
            Action::Closure(callback) => Action::Closure(callback.take()),
        };
        if !timer.repeats || !is_alive {
            timers.remove(key);
        }
        match is_alive.then_some(action)? {
            Action::Destroy => {
                self.trace_step(object, "life span ends");
                self.destroy(object);
            }
            Action::Function(name) => {
                self.trace_step(object, "timer");
                let called =
                    self.call(|objects| objects.call_function(object, &name.to_string(), &[]))?;
                called.inspect_err(|error| HookRunner::warn("a timer", error)).ok();
            }
            Action::Closure(callback) => {
                let mut callback = callback?;
                self.trace_step(object, "timer");
                self.call(&mut callback);
                let timers = &mut world_state_mut(self.objects, world)?.timers;
                timers.all.get_mut(&key)?.action = Action::Closure(Some(callback));
            }
        }
        Some(())
    }
}
