//! A world's timers in the order of their deadlines, and firing them.

use std::collections::BTreeSet;
use std::panic::Location;
use std::sync::Arc;

use indexmap::IndexMap;
use uclass_core::extend::WeakValue;
use uclass_core::{Name, Obj, Objects, Weak};

use super::TimerHandle;
use super::resuming::Expected;
use super::saved::SavedTimer;
use crate::handles::enclosing;
use crate::lifecycle::{HookRunner, actor_state};
use crate::tasks::{Agenda, Job};
use crate::world::{world_state, world_state_mut};
use crate::{Actor, World};

/// A repeating timer that is further behind than this skips the rest, so that a frame always ends.
const MOST_REPEATS_IN_A_FRAME: f64 = 1000.0;

/// A timer's object and its number among that object's timers. Counting for each object apart lets a
/// timer keep its number while its level is out.
pub(crate) type Key = (Weak, u64);

/// The number of an actor's life span. Other timers count from one.
pub(super) const LIFE_SPAN: u64 = 0;

/// The actor that an object is or is inside, and how often that has left a world.
pub(super) type Visit = Option<(Obj<Actor>, u32)>;

pub(super) fn visit_of(objects: &Objects, object: Obj) -> Visit {
    let actor = enclosing(objects, object)?;
    Some((actor, actor_state(objects, actor)?.departures))
}

#[derive(Default)]
pub(crate) struct Timers {
    pub(super) all: IndexMap<Key, Timer>,
    /// By the bits of each deadline, which sort as it does since it is not negative, and the turn.
    queue: BTreeSet<(u64, u64, Key)>,
    /// The objects that have had a timer other than a life span.
    pub(super) owners: IndexMap<Obj, Owner>,
    pub(super) expected: IndexMap<Obj, Expected>,
    pub(super) next_turn: u64,
    /// What `next_turn` was in the game that was last restored.
    pub(super) restored_turn: u64,
    /// The time up to which timers have fired. A new one is due later, so it waits for the next frame.
    pub(super) horizon: f64,
    /// The count at which to look for timers whose objects are gone.
    next_sweep: usize,
    pub(crate) agenda: Agenda,
}

#[derive(Default)]
pub(super) struct Owner {
    pub(super) last_number: u64,
    /// The numbers of its running timers, among some that have ended or are there twice.
    pub(super) numbers: smallvec::SmallVec<[u64; 2]>,
    /// The timers that start-up hooks have set on it in `visit`, in order, also those that have ended.
    pub(super) origins: Vec<SavedTimer>,
    visit: Visit,
}

impl Owner {
    pub(super) fn origins(&self, objects: &Objects, object: Obj) -> &[SavedTimer] {
        if self.visit == visit_of(objects, object) { &self.origins } else { &[] }
    }

    pub(super) fn origins_mut(&mut self, visit: Visit) -> &mut Vec<SavedTimer> {
        if std::mem::replace(&mut self.visit, visit) != visit {
            self.origins.clear();
        }
        &mut self.origins
    }
}

pub(super) struct Timer {
    /// Infinite while it waits to take over a saved timer's.
    pub(super) deadline: f64,
    /// The delay that it was set with, which is also its period if it repeats.
    pub(super) seconds: f32,
    pub(super) repeats: bool,
    /// Decides between equal deadlines. It counts the world's timers.
    pub(super) turn: u64,
    pub(super) object: Obj,
    /// As it was when the timer was set.
    pub(super) actor_visit: Visit,
    /// The object whose start-up hook has set it, or null.
    pub(super) setter: Weak,
    pub(super) action: Action,
}

pub(super) enum Action {
    Destroy,
    Function { name: Name, arguments: Vec<WeakValue> },
    Closure(Closure),
    Task(Arc<Job>),
}

pub(super) struct Closure {
    /// Empty while it runs.
    pub(super) callback: Option<Callback>,
    pub(super) site: &'static Location<'static>,
    pub(super) is_expendable: bool,
}

/// It is given its object, which has a new handle after its level has been out.
type Callback = Box<dyn FnMut(&mut Objects, Obj) + Send + Sync>;

impl Timer {
    pub(super) fn is_alive(&self, objects: &Objects) -> bool {
        let has_not_left = |(actor, departures)| {
            actor_state(objects, actor).is_some_and(|state| state.departures == departures)
        };
        self.object.is_valid(objects) && self.actor_visit.is_none_or(has_not_left)
    }

    pub(super) fn is_expendable(&self) -> bool {
        match &self.action {
            Action::Closure(closure) => closure.is_expendable,
            Action::Task(job) => job.is_expendable(),
            _ => false,
        }
    }

    fn place(&self, key: Key) -> (u64, u64, Key) {
        (self.deadline.to_bits(), self.turn, key)
    }
}

impl Timers {
    pub(super) fn next_number(&mut self, object: Obj) -> u64 {
        let owner = self.owners.entry(object).or_default();
        owner.last_number += 1;
        owner.last_number
    }

    /// When a timer that is set at `now` is due.
    pub(crate) fn deadline_after(&self, now: f64, seconds: f32) -> f64 {
        (now + f64::from(seconds)).max(self.horizon.next_up())
    }

    /// Queues a timer that has stood still. A task must then be listed anew.
    pub(super) fn put_back(&mut self, number: u64, timer: Timer) {
        if let Action::Task(_) = timer.action {
            self.agenda.resumed.push_back((timer.object.downgrade(), number));
        }
        self.insert(number, timer);
    }

    /// Gives a timer another deadline. It may have been taken off the queue to fire.
    pub(super) fn requeue(&mut self, key: Key, deadline: f64) -> Option<()> {
        let timer = self.all.get_mut(&key)?;
        self.queue.remove(&timer.place(key));
        timer.deadline = deadline;
        self.queue.insert(timer.place(key));
        Some(())
    }

    /// Queues a timer in place of any with its number.
    pub(super) fn insert(&mut self, number: u64, timer: Timer) {
        let (object, key) = (timer.object, (timer.object.downgrade(), number));
        let place = timer.place(key);
        self.next_turn = self.next_turn.max(timer.turn + 1);
        if let Some(replaced) = self.all.insert(key, timer) {
            self.queue.remove(&replaced.place(key));
        }
        self.queue.insert(place);
        if number != LIFE_SPAN {
            let numbers = &mut self.owners.entry(object).or_default().numbers;
            if numbers.len() == numbers.capacity() {
                numbers.retain(|&mut number| self.all.contains_key(&(key.0, number)));
                numbers.reserve(numbers.len());
            }
            numbers.push(number);
        }
    }

    pub(in crate::tick) fn cancel(&mut self, timer: TimerHandle) -> bool {
        self.remove(timer.key()).is_some()
    }

    pub(super) fn remove(&mut self, key: Key) -> Option<Timer> {
        let removed = self.all.swap_remove(&key)?;
        self.queue.remove(&removed.place(key));
        Some(removed)
    }

    /// Forgets the object, and gives the timers that it had.
    pub(super) fn remove_all_of(&mut self, object: Obj) -> Vec<(Key, Timer)> {
        let numbers = self.owners.swap_remove(&object).unwrap_or_default().numbers;
        let numbers = numbers.into_iter().chain([LIFE_SPAN]);
        let keys = numbers.map(|number| (object.downgrade(), number));
        keys.filter_map(|key| Some((key, self.remove(key)?))).collect()
    }

    /// The object's running timers with their numbers. One may come twice.
    pub(super) fn running<'a>(
        &'a self,
        objects: &'a Objects,
        object: Obj,
    ) -> impl Iterator<Item = (u64, &'a Timer)> {
        let numbers = self.owners.get(&object).into_iter().flat_map(|owner| &owner.numbers);
        std::iter::once(&LIFE_SPAN).chain(numbers).filter_map(move |&number| {
            let timer = self.all.get(&(object.downgrade(), number))?;
            timer.is_alive(objects).then_some((number, timer))
        })
    }

    /// Each object that has or has had a timer, once. Some may be gone.
    pub(super) fn objects(&self) -> impl Iterator<Item = Obj> {
        let mortal = self.all.iter().filter(|(key, _)| key.1 == LIFE_SPAN);
        let mortal = mortal.map(|(_, timer)| timer.object);
        self.owners.keys().copied().chain(mortal.filter(|object| !self.owners.contains_key(object)))
    }

    /// Whether the object is among `objects`.
    pub(super) fn knows(&self, object: Obj) -> bool {
        self.owners.contains_key(&object) || self.all.contains_key(&(object.downgrade(), LIFE_SPAN))
    }

    pub(super) fn is_unused(&self) -> bool {
        self.size() == 0
    }

    /// Takes the earliest timer that is due off the queue. A repeating one is queued again.
    fn pop_due(&mut self) -> Option<Key> {
        self.queue.first().filter(|place| f64::from_bits(place.0) <= self.horizon)?;
        let (.., key) = self.queue.pop_first()?;
        let timer = self.all.get_mut(&key)?;
        if timer.repeats {
            let period = f64::from(timer.seconds);
            let earliest = self.horizon - period * (MOST_REPEATS_IN_A_FRAME - 2.0);
            timer.deadline = (timer.deadline + period).max(earliest).max(timer.deadline.next_up());
            self.queue.insert(timer.place(key));
        }
        Some(key)
    }

    fn size(&self) -> usize {
        self.all.len() + self.owners.len()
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
    timers.owners.retain(|object, _| object.is_valid(objects));
    let _unused: Vec<_> =
        timers.expected.extract_if(.., |object, _| !object.is_valid(objects)).collect();
    timers.agenda.sweep(|key| timers.all.contains_key(key));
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
            Action::Task(_) => return self.fire_task(TimerHandle::new(world, key)),
            Action::Destroy => Action::Destroy,
            Action::Function { name, arguments } => {
                Action::Function { name: *name, arguments: arguments.clone() }
            }
            Action::Closure(closure) => {
                Action::Closure(Closure { callback: closure.callback.take(), ..*closure })
            }
        };
        if !timer.repeats || !is_alive {
            timers.remove(key);
        }
        match is_alive.then_some(action)? {
            Action::Destroy => {
                self.trace_step(object, "life span ends");
                self.destroy(object);
            }
            Action::Function { name, arguments } => {
                self.trace_step(object, "timer");
                let arguments = super::to_values(self.objects, &arguments);
                let called = self
                    .call(|objects| objects.call_function(object, &name.to_string(), &arguments))?;
                called.inspect_err(|error| HookRunner::warn("a timer", error)).ok();
            }
            Action::Closure(closure) => {
                let mut callback = closure.callback?;
                self.trace_step(object, "timer");
                self.call(|objects| callback(objects, object));
                let timers = &mut world_state_mut(self.objects, world)?.timers;
                if let Action::Closure(closure) = &mut timers.all.get_mut(&key)?.action {
                    closure.callback.get_or_insert(callback);
                }
            }
            Action::Task(_) => {}
        }
        Some(())
    }
}
