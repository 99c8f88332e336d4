//! Timers, and the life spans that are built on them.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use uclass_core::__private::ext;
use uclass_core::{Context, Obj, Objects, This, UClass};

use crate::error::{check_instance, check_time};
use crate::handles::{HandleOf, enclosing, erase};
use crate::lifecycle::{Driver, Flags, actor_state, actor_state_mut};
use crate::world::{check_open, world_of, world_state, world_state_mut};
use crate::{Actor, World, WorldError};

/// A repeating timer that is further behind than this skips the rest, so that a frame always ends.
const MOST_REPEATS_IN_A_FRAME: f64 = 1000.0;

/// Names a timer. The default names none.
#[doc(alias = "FTimerHandle")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TimerHandle {
    world: Obj<World>,
    id: u64,
}

type Callback = Box<dyn FnMut(&mut Objects) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Timers {
    all: IndexMap<u64, Timer>,
    /// The bits of each deadline, which sort as it does since it is not negative, and the id.
    queue: BTreeSet<(u64, u64)>,
    next_id: u64,
    /// The time up to which timers have fired. A new one is due later, so it waits for the next frame.
    horizon: f64,
    /// The count at which to look for timers whose objects are gone.
    next_sweep: usize,
}

struct Timer {
    deadline: f64,
    period: Option<f64>,
    object: Obj,
    /// The actor that `object` is or is inside, and the count of its stays in a world.
    stay: Option<(Obj<Actor>, u32)>,
    action: Action,
}

enum Action {
    Destroy,
    /// Empty while it runs.
    Call(Option<Callback>),
}

impl Timer {
    fn is_alive(&self, objects: &Objects) -> bool {
        let stays = |(actor, stay)| actor_state(objects, actor).is_some_and(|it| it.stay == stay);
        self.object.is_valid(objects) && self.stay.is_none_or(stays)
    }
}

impl Timers {
    pub(super) fn cancel(&mut self, timer: TimerHandle) -> bool {
        let removed = self.all.swap_remove(&timer.id);
        removed.is_some_and(|removed| self.queue.remove(&(removed.deadline.to_bits(), timer.id)))
    }

    /// Takes the earliest timer that is due off the queue. A repeating one is queued again.
    fn pop_due(&mut self) -> Option<u64> {
        self.queue.first().filter(|first| f64::from_bits(first.0) <= self.horizon)?;
        let (_, id) = self.queue.pop_first()?;
        let timer = self.all.get_mut(&id)?;
        if let Some(period) = timer.period {
            let earliest = self.horizon - period * (MOST_REPEATS_IN_A_FRAME - 2.0);
            timer.deadline = (timer.deadline + period).max(earliest).max(timer.deadline.next_up());
            self.queue.insert((timer.deadline.to_bits(), id));
        }
        Some(id)
    }
}

/// The methods of a world's handle that run code later.
///
/// Timers fire before the last tick group, earliest first, while the world is playing and not paused.
/// A timer ends with its object, and when that object's actor leaves the world.
pub trait WorldTimerExt: HandleOf<World> {
    /// Calls `callback` on `object` once, after `seconds`.
    ///
    /// Fails for a negative or non-finite time, and for an object in another world or in an actor
    /// that is in none.
    ///
    /// ```
    /// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
    /// #[derive(UClass, Default)]
    /// struct Door { #[base] actor: Actor, open: bool }
    ///
    /// let (mut objects, world) = World::for_test();
    /// let door = world.spawn::<Door>(&mut objects, Transform::IDENTITY)?;
    /// world.set_timer(&mut objects, door, 2.0, |this| this.open = true)?;
    /// world.tick(&mut objects, 1.0);
    /// assert!(!objects[door].open);
    /// world.tick(&mut objects, 1.0);
    /// assert!(objects[door].open);
    /// # Ok::<(), WorldError>(())
    /// ```
    fn set_timer<T: UClass>(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<T>,
        seconds: f32,
        callback: impl FnOnce(&mut This<T>) + Send + Sync + 'static,
    ) -> Result<TimerHandle, WorldError> {
        check_time("a timer's delay", seconds)?;
        let mut callback = Some(callback);
        let callback = on(object, move |this| callback.take().map_or((), |it| it(this)));
        set_timer(cx.objects_mut(), self.base_handle(), object, seconds, false, callback)
    }

    /// Calls `callback` on `object` every `seconds`, which must be more than zero.
    ///
    /// It does not drift. In a long frame it fires once for each period, up to a thousand times.
    fn set_repeating_timer<T: UClass>(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<T>,
        seconds: f32,
        callback: impl FnMut(&mut This<T>) + Send + Sync + 'static,
    ) -> Result<TimerHandle, WorldError> {
        if !(seconds.is_finite() && seconds > 0.0) {
            return Err(WorldError::InvalidTime { what: "a timer's period", seconds });
        }
        set_timer(cx.objects_mut(), self.base_handle(), object, seconds, true, on(object, callback))
    }

    /// Cancels a timer, also from its own callback, and tells whether it was still to fire.
    #[doc(alias = "ClearTimer")]
    fn cancel_timer(self, cx: &mut (impl Context + ?Sized), timer: TimerHandle) -> bool {
        let was_running = self.remaining_time(cx, timer).is_some();
        let state = world_state_mut(cx.objects_mut(), self.base_handle());
        was_running && state.is_some_and(|state| state.timers.cancel(timer))
    }

    /// The seconds until a timer of this world next fires, unless it has ended.
    fn remaining_time(self, cx: &(impl Context + ?Sized), timer: TimerHandle) -> Option<f32> {
        let state = world_state(cx.objects(), timer.world);
        let state = state.filter(|_| timer.world == self.base_handle())?;
        let timer = state.timers.all.get(&timer.id).filter(|it| it.is_alive(cx.objects()))?;
        Some((timer.deadline - state.clock.time).max(0.0) as f32)
    }
}

impl WorldTimerExt for Obj<World> {}

fn on<T: UClass>(
    object: Obj<T>,
    mut callback: impl FnMut(&mut This<T>) + Send + Sync + 'static,
) -> Action {
    Action::Call(Some(Box::new(move |objects| {
        ext::with_this(objects, object, &mut callback);
    })))
}

fn set_timer(
    objects: &mut Objects,
    world: Obj<World>,
    object: Obj<impl UClass>,
    seconds: f32,
    repeats: bool,
    action: Action,
) -> Result<TimerHandle, WorldError> {
    check_open(objects, world)?;
    check_instance(objects, object)?;
    let (object, home) = (erase(object), world_of(objects, object));
    let actor = enclosing(objects, object).and_then(|it| Some((it, actor_state(objects, it)?)));
    if actor.is_some_and(|(_, state)| !state.member.flags.contains(Flags::IN_WORLD))
        || !(home.is_null() || home == world)
    {
        return Err(WorldError::not_in(objects, object, world));
    }
    let stay = actor.map(|(actor, state)| (actor, state.stay));
    sweep(objects, world);

    let Some(state) = world_state_mut(objects, world) else { return Ok(TimerHandle::default()) };
    let timers = &mut state.timers;
    let deadline = (state.clock.time + f64::from(seconds)).max(timers.horizon.next_up());
    let (id, period) = (timers.next_id, repeats.then_some(f64::from(seconds)));
    timers.next_id += 1;
    timers.all.insert(id, Timer { deadline, period, object, stay, action });
    timers.queue.insert((deadline.to_bits(), id));
    Ok(TimerHandle { world, id })
}

/// Drops the timers that have ended with their objects, whenever their number may have doubled.
fn sweep(objects: &mut Objects, world: Obj<World>) {
    let timers = world_state(objects, world).map(|state| &state.timers);
    let Some(timers) = timers.filter(|timers| timers.all.len() >= timers.next_sweep) else {
        return;
    };
    let ended = timers.all.iter().filter(|(_, timer)| !timer.is_alive(objects));
    let ended: Vec<_> = ended.map(|(&id, _)| TimerHandle { world, id }).collect();
    if let Some(state) = world_state_mut(objects, world) {
        for timer in ended {
            state.timers.cancel(timer);
        }
        state.timers.next_sweep = 2 * state.timers.all.len() + 64;
    }
}

impl Driver<'_> {
    pub(super) fn fire_timers(&mut self, world: Obj<World>, slack: f64) {
        if let Some(state) = world_state_mut(self.objects, world) {
            state.timers.horizon = state.clock.time + slack;
        }
        while let Some(id) = world_state_mut(self.objects, world).and_then(|it| it.timers.pop_due())
        {
            self.fire(TimerHandle { world, id });
        }
    }

    fn fire(&mut self, handle: TimerHandle) -> Option<()> {
        let timer = world_state(self.objects, handle.world)?.timers.all.get(&handle.id)?;
        let is_alive = timer.is_alive(self.objects);
        let timers = &mut world_state_mut(self.objects, handle.world)?.timers;
        let timer = timers.all.get_mut(&handle.id)?;
        let (object, action) =
            (timer.object, std::mem::replace(&mut timer.action, Action::Call(None)));
        if timer.period.is_none() || !is_alive {
            timers.cancel(handle);
        }
        match action {
            Action::Destroy if is_alive => {
                self.note(object, "life span ends");
                self.destroy(object);
            }
            Action::Call(Some(mut callback)) if is_alive => {
                self.note(object, "timer");
                self.call(&mut callback);
                let timers = &mut world_state_mut(self.objects, handle.world)?.timers;
                timers.all.get_mut(&handle.id)?.action = Action::Call(Some(callback));
            }
            _ => {}
        }
        Some(())
    }
}

pub(crate) fn set_life_span(
    objects: &mut Objects,
    actor: Obj<Actor>,
    seconds: f32,
) -> Result<(), WorldError> {
    check_instance(objects, actor)?;
    check_time("a life span", seconds)?;
    let Some(state) = actor_state_mut(objects, actor).map(|it| &mut it.member) else {
        return Ok(());
    };
    let (world, is_playing) = (state.world, state.flags.contains(Flags::BEGUN));
    state.extras_mut().life_span = Some(seconds);
    if is_playing {
        start_life_span(objects, world, actor);
    }
    Ok(())
}

/// Starts the life span of an actor in play, in place of any that is running.
#[inline]
pub(crate) fn start_life_span(objects: &mut Objects, world: Obj<World>, actor: Obj<Actor>) {
    let initial = objects.get(actor).map_or(0.0, |actor| actor.initial_life_span);
    if initial > 0.0 || actor_state(objects, actor).is_some_and(|it| it.member.extras.is_some()) {
        restart_life_span(objects, world, actor, initial);
    }
}

fn restart_life_span(objects: &mut Objects, world: Obj<World>, actor: Obj<Actor>, initial: f32) {
    let Some(state) = actor_state_mut(objects, actor) else { return };
    let extras = state.member.extras.as_deref_mut();
    let (chosen, running) = extras.map_or((None, None), |it| (it.life_span, it.life_timer.take()));
    if let Some(running) = running {
        world.cancel_timer(objects, running);
    }
    let seconds = chosen.unwrap_or(initial);
    if seconds > 0.0 && seconds.is_finite() {
        let timer = set_timer(objects, world, actor, seconds, false, Action::Destroy).ok();
        if let Some(state) = actor_state_mut(objects, actor) {
            state.member.extras_mut().life_timer = timer;
        }
    }
}

pub(crate) fn remaining_life_span(objects: &Objects, actor: Obj<Actor>) -> Option<f32> {
    let timer = actor_state(objects, actor)?.member.extras.as_ref()?.life_timer?;
    timer.world.remaining_time(objects, timer)
}
