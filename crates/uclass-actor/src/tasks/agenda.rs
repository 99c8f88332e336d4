//! Which of a world's tasks wait for what, so that a frame passes over the others.

use std::any::Any;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::atomic::Ordering;
use std::sync::{self, Arc};

use indexmap::IndexSet;
use parking_lot::Mutex;
use uclass_core::extend::{Resource, retype};
use uclass_core::{Obj, Objects, Weak};

use super::job::{Cause, Job};
use crate::lifecycle::{HookRunner, record_of, record_of_mut, require_cleanup};
use crate::tick::{NEVER, TimerKey, tasks_of};
use crate::world::{world_of, world_state, world_state_mut};
use crate::{Component, TimerHandle, World};

/// A task's turn, which orders tasks by their start, and its key.
pub(super) type Place = (u64, TimerKey);

/// The tasks that wakers have asked for, from any thread.
pub(super) type Mailbox = Arc<Mutex<Vec<TimerKey>>>;

/// Something that tasks wait for. Time is none: the timers see to that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Frame,
    Notice(&'static str),
    /// Of any event of this object.
    Broadcast(Weak),
    End(TimerKey),
}

/// A place in it may be that of a task which has ended.
#[derive(Default)]
pub(crate) struct Agenda {
    pub(super) watchers: HashMap<Topic, BTreeSet<Place>>,
    /// Those with a wait that may be over, to be looked at after the timers.
    pub(super) to_check: BTreeSet<Place>,
    pub(super) mailbox: Mailbox,
    /// Those that a restore or a level's return has put back or changed, and that are to be listed anew.
    pub(crate) resumed: VecDeque<TimerKey>,
    /// The restored task whose stand-in is being called, until a new task takes its place.
    pub(super) vacancy: Option<TimerKey>,
    pub(super) is_resuming: bool,
    /// Those whose levels have left, by the keys that they had.
    pub(super) away: HashMap<TimerKey, sync::Weak<Job>>,
    /// The objects with tasks that are neither actors nor components, and so go without a word.
    plain_objects: IndexSet<Obj>,
}

impl Agenda {
    pub(super) fn notify(&mut self, topic: Topic) {
        self.to_check.extend(self.watchers.get(&topic).into_iter().flatten());
    }

    /// Notes a task that leaves with its level.
    pub(crate) fn see_off(&mut self, key: TimerKey, job: &Arc<Job>) {
        self.unlist(key, std::mem::take(&mut job.shared.state().listed));
        self.away.insert(key, Arc::downgrade(job));
        self.notify(Topic::End(key));
    }

    /// Points the tasks that are away at the objects of a level that is back.
    pub(crate) fn redirect(&mut self, new: &dyn Fn(Weak) -> Weak) {
        self.away.retain(|key, job| {
            job.upgrade().inspect(|job| _ = job.redirect(new)).is_some() && new(key.0) == key.0
        });
    }

    /// Forgets the tasks that have ended unnoticed.
    pub(crate) fn sweep(&mut self, exists: impl Fn(&TimerKey) -> bool) {
        self.watchers.retain(|_, places| {
            places.retain(|(_, key)| exists(key));
            !places.is_empty()
        });
        self.away.retain(|_, job| job.strong_count() > 0);
    }

    fn unlist(&mut self, key: TimerKey, (topics, turn): (Vec<Topic>, u64)) {
        for topic in topics {
            if let Some(places) = self.watchers.get_mut(&topic)
                && places.remove(&(turn, key))
                && places.is_empty()
            {
                self.watchers.remove(&topic);
            }
        }
    }
}

pub(super) fn agenda_mut(objects: &mut Objects, world: Obj<World>) -> Option<&mut Agenda> {
    world_state_mut(objects, world).map(|state| &mut state.timers.agenda)
}

/// Brings the task's timer and the agenda in line with its waits. With `anew`, it is taken to be on no
/// list. It does nothing for a task that start-up has started again, until that is settled.
pub(super) fn list(objects: &mut Objects, timer: TimerHandle, anew: bool) -> Option<()> {
    let task = timer.task(objects).filter(|task| task.is_settled())?;
    let mut state = task.job.shared.state();
    let world = world_state(objects, task.world)?;
    let (shift, frames) = (state.anchor.map_or(0.0, |old| task.deadline - old), world.clock.frames);
    for wait in &mut state.waits {
        match &mut wait.cause {
            Cause::Time { seconds, deadline } => {
                let fresh = || world.timers.deadline_after(world.clock.time, *seconds).min(NEVER);
                *deadline = Some(deadline.map_or_else(fresh, |deadline| deadline + shift));
            }
            Cause::NextFrame { begun_in } => _ = begun_in.get_or_insert(frames),
            _ => {}
        }
    }
    state.anchor = state.earliest().map(|(_, deadline)| deadline);

    let mut topics = Vec::new();
    for wait in state.waiting() {
        match wait.cause {
            Cause::Time { .. } => {}
            Cause::NextFrame { .. } | Cause::Condition => topics.push(Topic::Frame),
            Cause::Notice(topic) => topics.push(Topic::Notice(topic)),
            Cause::Broadcast { source, .. } => topics.push(Topic::Broadcast(source)),
            Cause::End(other) if is_end_reported(objects, timer, other) => {
                topics.push(Topic::End(other.key()));
            }
            Cause::End(_) => topics.push(Topic::Frame),
        }
    }
    timer.move_task(objects, state.anchor.unwrap_or(NEVER));

    let (agenda, place) = (agenda_mut(objects, task.world)?, (task.turn, timer.key()));
    if anew || state.listed.0 != topics {
        let old = std::mem::replace(&mut state.listed, (topics, task.turn));
        agenda.unlist(place.1, old);
        for &topic in &state.listed.0 {
            agenda.watchers.entry(topic).or_default().insert(place);
        }
    }
    // What a new wait is for may be over already.
    let needs_look = |cause: &Cause| matches!(cause, Cause::Notice(_) | Cause::End(_));
    let seen = if anew { 0 } else { state.first_unlisted };
    if state.waiting().any(|wait| wait.id >= seen && needs_look(&wait.cause)) {
        agenda.to_check.insert(place);
    }
    state.first_unlisted = state.next_id;
    if anew || state.address.is_none() {
        state.address = Some((Arc::clone(&agenda.mailbox), place.1));
        if task.job.shared.is_woken.load(Ordering::Acquire) {
            state.post();
        }
    }
    Some(())
}

/// Whether the agenda hears when `other` ends. Nothing tells it of the destruction of an object that is
/// neither an actor nor a component, or of what happens outside its world.
fn is_end_reported(objects: &Objects, waiter: TimerHandle, other: TimerHandle) -> bool {
    let is_told = |object| other.object == waiter.object || record_of(objects, object).is_some();
    other.world == waiter.world && other.task(objects).is_some_and(|task| is_told(task.object))
}

/// Whether a task is over, and not merely away with its level.
pub(super) fn has_ended(objects: &Objects, timer: TimerHandle) -> bool {
    let world = timer.world.upgrade(objects).and_then(|world| world_state(objects, world));
    let is_leaving = timer.object.upgrade(objects).is_some()
        && world.is_some_and(|world| world.timers.agenda.away.contains_key(&timer.key()));
    !(timer.is_running(objects) || is_leaving || objects.is_awaited(timer.object))
}

/// Takes a task that is ending off the agenda, and tells those that wait for it.
pub(super) fn forget(objects: &mut Objects, timer: TimerHandle) -> Option<()> {
    let listed =
        timer.task(objects).map(|task| std::mem::take(&mut task.job.shared.state().listed));
    let agenda = agenda_mut(objects, timer.world.upgrade(objects)?)?;
    agenda.unlist(timer.key(), listed.unwrap_or_default());
    agenda.notify(Topic::End(timer.key()));
    Some(())
}

pub(super) fn end(objects: &mut Objects, timer: TimerHandle) {
    forget(objects, timer);
    timer.remove(objects);
}

/// Ends the tasks of an actor or a component that leaves its world.
pub(crate) fn end_tasks_of(objects: &mut Objects, object: Obj) {
    if objects.resource::<WorldsWithTasks>().is_some() {
        end_all(objects, world_of(objects, object), object);
    }
}

fn end_all(objects: &mut Objects, world: Obj<World>, object: Obj) {
    for timer in tasks_of(objects, world, object) {
        end(objects, timer);
    }
}

/// Makes sure that the world hears of broadcasts and collections, and of the object's leaving.
pub(super) fn enrol(objects: &mut Objects, world: Obj<World>, object: Obj) {
    if !objects.resource_mut::<WorldsWithTasks>().0.contains(&world) {
        let mut worlds = WorldsWithTasks::all(objects);
        worlds.push(world);
        objects.resource_mut::<WorldsWithTasks>().0 = worlds.into_vec();
    }
    // Only a record with extras is cleared when it leaves.
    if record_of_mut(objects, object).map(|record| record.extras_mut()).is_none() {
        agenda_mut(objects, world).map(|agenda| agenda.plain_objects.insert(object));
    } else if object.cast::<Component>(objects).is_some() {
        require_cleanup(objects, retype(object));
    }
}

/// The worlds that have had a task.
#[derive(Default)]
struct WorldsWithTasks(Vec<Obj<World>>);

impl WorldsWithTasks {
    fn all(objects: &Objects) -> smallvec::SmallVec<[Obj<World>; 4]> {
        let worlds = objects.resource::<Self>().into_iter().flat_map(|worlds| &worlds.0);
        worlds.copied().filter(|world| world.is_valid(objects)).collect()
    }
}

impl Resource for WorldsWithTasks {
    /// A task whose object is gone may hold a `Root`.
    fn before_collection(objects: &mut Objects) {
        for world in Self::all(objects) {
            let Some(agenda) = agenda_mut(objects, world) else { continue };
            let plain = std::mem::take(&mut agenda.plain_objects);
            let (live, gone): (IndexSet<_>, IndexSet<_>) =
                plain.into_iter().partition(|object| object.is_valid(objects));
            if let Some(agenda) = agenda_mut(objects, world) {
                agenda.plain_objects = live;
            }
            for object in gone {
                end_all(objects, world, object);
            }
        }
    }

    fn before_broadcast(objects: &mut Objects, source: Obj, event: *const (), arguments: &dyn Any) {
        let topic = Topic::Broadcast(source.downgrade());
        let mut hearers = Vec::new();
        for world in Self::all(objects) {
            let agenda = world_state(objects, world).map(|state| &state.timers.agenda);
            let places = agenda.and_then(|agenda| agenda.watchers.get(&topic));
            for &(turn, key) in places.into_iter().flatten() {
                let timer = TimerHandle::new(world, key);
                let task = timer.task(objects).filter(|task| task.turn == turn && task.is_alive);
                if task.is_some_and(|task| task.job.hear(objects, source, event, arguments)) {
                    hearers.push(timer);
                }
            }
        }
        if !hearers.is_empty() {
            HookRunner::run(objects, |runner| {
                hearers.into_iter().for_each(|timer| _ = runner.drive(timer));
            });
        }
    }
}
