//! Timers, on which life spans and tasks are built.

mod format1;
mod life_span;
mod queue;
mod resuming;
mod saved;
mod tasks;

use std::panic::Location;

use uclass_core::extend::{View, WeakValue};
use uclass_core::{Context, Error, Name, Obj, Objects, Property, This, UClass, Value, Weak};

pub(crate) use format1::PathTimers;
pub(crate) use life_span::{remaining_life_span, set_life_span, start_life_span};
use queue::{Action, Closure, LIFE_SPAN, Timer, sweep, visit_of};
pub(crate) use queue::{Key, Timers};
pub(crate) use resuming::settle_timers;
pub use saved::Closures;
use saved::{Progress, SavedTimer};
pub(crate) use saved::{SavedTimers, Site, redirect_value};
pub(crate) use tasks::{NEVER, TaskTimer, set_task_timer, tasks_of};

use crate::error::{check_instance, check_time};
use crate::handles::{HandleOf, enclosing, erase};
use crate::lifecycle::{Flags, actor_state, is_resumed};
use crate::world::{check_open, world_of, world_state, world_state_mut};
use crate::{Actor, Level, World, WorldError};

/// Names a timer. The default names none.
///
/// In a property, it names the same timer after a restore, and after the timer's level has been out.
#[doc(alias = "FTimerHandle")]
#[derive(Property, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TimerHandle {
    /// The world whose clock the timer runs by.
    #[uproperty(read_only)]
    pub(crate) world: Weak<World>,
    /// The object that it calls.
    #[uproperty(read_only)]
    pub(crate) object: Weak,
    /// Which of that object's timers it is.
    #[uproperty(read_only)]
    number: u64,
}

impl TimerHandle {
    /// Lets a game be saved without this timer, and returns the handle.
    ///
    /// A closure that was set in play cannot be saved, and makes the save fail unless it is declared
    /// expendable in this way. A timer that calls a function is saved all the same.
    ///
    /// ```
    /// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
    /// #[derive(UClass, Default)]
    /// struct Target { #[base] actor: Actor, #[uproperty(transient)] flashing: bool }
    ///
    /// let (mut objects, world) = World::for_test();
    /// let target = world.spawn::<Target>(&mut objects, Transform::IDENTITY)?;
    /// let flash = world.set_timer(&mut objects, target, 0.25, |this| this.flashing = false)?;
    /// flash.expendable(&mut objects);
    /// assert_eq!(world.remaining_time(&objects, flash), Some(0.25));
    /// # Ok::<(), WorldError>(())
    /// ```
    pub fn expendable(self, cx: &mut (impl Context + ?Sized)) -> TimerHandle {
        let world = self.world.upgrade(cx).unwrap_or_default();
        let state = world_state_mut(cx.objects_mut(), world);
        let timer = state.and_then(|state| state.timers.all.get_mut(&self.key()));
        if let Some(Timer { action: Action::Closure(closure), .. }) = timer {
            closure.is_expendable = true;
        }
        self
    }

    pub(crate) fn key(self) -> Key {
        (self.object, self.number)
    }
}

/// The methods of a world's handle that run code later.
///
/// Timers fire before the last tick group, earliest first, while the world is playing and not paused.
/// A timer ends with its object, and stands still while that object's level is out of the world.
///
/// A save game holds the timers that call a function by name, and the times of those closures that
/// a start-up hook has set. Any other closure makes the save fail, unless it is
/// [`expendable`](TimerHandle::expendable).
pub trait WorldTimerExt: HandleOf<World> {
    /// Calls `callback` on `object` once, after `seconds`.
    ///
    /// # Errors
    /// If the world is stale or ending, or the time is negative or not finite. Also if the object
    /// is stale, a template, in another world, or in an actor that is in none.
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
    #[track_caller]
    fn set_timer<T: UClass>(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<T>,
        seconds: f32,
        callback: impl FnOnce(&mut This<T>) + Send + Sync + 'static,
    ) -> Result<TimerHandle, WorldError> {
        check_time("a timer's delay", seconds)?;
        let mut callback = Some(callback);
        let callback =
            closure_action(move |this| callback.take().map_or((), |callback| callback(this)));
        set_timer(cx.objects_mut(), self.base_handle(), object, seconds, false, callback)
    }

    /// Calls `callback` on `object` every `seconds`, which must be more than zero.
    ///
    /// It does not drift. In a long frame it fires once for each period, up to a thousand times.
    ///
    /// # Errors
    /// As for [`set_timer`](Self::set_timer), and for a period of zero.
    #[track_caller]
    fn set_repeating_timer<T: UClass>(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<T>,
        seconds: f32,
        callback: impl FnMut(&mut This<T>) + Send + Sync + 'static,
    ) -> Result<TimerHandle, WorldError> {
        check_period(seconds)?;
        set_timer(
            cx.objects_mut(),
            self.base_handle(),
            object,
            seconds,
            true,
            closure_action(callback),
        )
    }

    /// Calls the object's `#[ufunction]` of that name once, after `seconds`.
    ///
    /// # Errors
    /// As for [`set_timer`](Self::set_timer), and unless the object's class has such a function
    /// without parameters.
    ///
    /// ```
    /// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
    /// #[derive(UClass, Default)]
    /// struct Fuse { #[base] actor: Actor }
    ///
    /// #[umethods]
    /// impl Fuse {
    ///     #[ufunction]
    ///     fn burn_out(this: &mut This<Self>) {
    ///         Actor::destroy(this);
    ///     }
    /// }
    ///
    /// let (mut objects, world) = World::for_test();
    /// let fuse = world.spawn::<Fuse>(&mut objects, Transform::IDENTITY)?;
    /// world.set_function_timer(&mut objects, fuse, 2.0, "burn_out")?;
    /// world.tick(&mut objects, 2.0);
    /// assert!(!fuse.is_valid(&objects));
    /// # Ok::<(), WorldError>(())
    /// ```
    #[doc(alias = "SetTimerByFunctionName")]
    fn set_function_timer(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<impl UClass>,
        seconds: f32,
        function: &str,
    ) -> Result<TimerHandle, WorldError> {
        self.set_function_timer_with(cx, object, seconds, function, ())
    }

    /// As [`set_function_timer`](Self::set_function_timer), with one argument or a tuple of them.
    ///
    /// The arguments are kept as [`Value`]s, and saved with the timer. A handle among them keeps
    /// nothing alive: the function gets null if its object is gone.
    ///
    /// # Errors
    /// As for [`set_timer`](Self::set_timer), and unless the object's class has such a function and
    /// the arguments fit its parameters.
    ///
    /// ```
    /// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
    /// #[derive(UClass, Default)]
    /// struct Knight { #[base] actor: Actor, wounds: u32, hurt_by: Weak<Actor> }
    ///
    /// #[umethods]
    /// impl Knight {
    ///     #[ufunction]
    ///     fn poison(this: &mut This<Self>, wounds: u32, by: Weak<Actor>) {
    ///         (this.wounds, this.hurt_by) = (wounds, by);
    ///     }
    /// }
    ///
    /// let (mut objects, world) = World::for_test();
    /// let knight = world.spawn::<Knight>(&mut objects, Transform::IDENTITY)?;
    /// let snake = world.spawn::<Actor>(&mut objects, Transform::IDENTITY)?;
    /// world.set_function_timer_with(&mut objects, knight, 2.0, "poison", (3, snake))?;
    /// world.tick(&mut objects, 2.0);
    /// assert_eq!((objects[knight].wounds, objects[knight].hurt_by), (3, snake.downgrade()));
    /// # Ok::<(), WorldError>(())
    /// ```
    fn set_function_timer_with(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<impl UClass>,
        seconds: f32,
        function: &str,
        arguments: impl Property,
    ) -> Result<TimerHandle, WorldError> {
        check_time("a timer's delay", seconds)?;
        let action = function_action(cx.objects(), erase(object), function, View::of(&arguments))?;
        set_timer(cx.objects_mut(), self.base_handle(), object, seconds, false, action)
    }

    /// As [`set_function_timer`](Self::set_function_timer), repeating as
    /// [`set_repeating_timer`](Self::set_repeating_timer) does.
    ///
    /// # Errors
    /// As for `set_function_timer`, and for a period of zero.
    fn set_repeating_function_timer(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<impl UClass>,
        seconds: f32,
        function: &str,
    ) -> Result<TimerHandle, WorldError> {
        self.set_repeating_function_timer_with(cx, object, seconds, function, ())
    }

    /// As [`set_function_timer_with`](Self::set_function_timer_with), repeating as
    /// [`set_repeating_timer`](Self::set_repeating_timer) does.
    ///
    /// # Errors
    /// As for `set_function_timer_with`, and for a period of zero.
    fn set_repeating_function_timer_with(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<impl UClass>,
        seconds: f32,
        function: &str,
        arguments: impl Property,
    ) -> Result<TimerHandle, WorldError> {
        check_period(seconds)?;
        let action = function_action(cx.objects(), erase(object), function, View::of(&arguments))?;
        set_timer(cx.objects_mut(), self.base_handle(), object, seconds, true, action)
    }

    /// Cancels a timer, also from its own callback, and tells whether it was still to fire.
    #[doc(alias = "ClearTimer")]
    fn cancel_timer(self, cx: &mut (impl Context + ?Sized), timer: TimerHandle) -> bool {
        let was_running = self.remaining_time(cx, timer).is_some();
        if timer.world == self.base_handle().downgrade() {
            cancel(cx.objects_mut(), self.base_handle(), timer.key());
        }
        was_running
    }

    /// The seconds until a timer of this world next fires, unless it has ended.
    fn remaining_time(self, cx: &(impl Context + ?Sized), timer: TimerHandle) -> Option<f32> {
        let world = timer.world.upgrade(cx).filter(|&world| world == self.base_handle())?;
        remaining_time(cx.objects(), world, timer.object.upgrade(cx)?, timer.number)
    }
}

impl WorldTimerExt for Obj<World> {}

fn check_period(seconds: f32) -> Result<(), WorldError> {
    let is_valid = seconds.is_finite() && seconds > 0.0;
    is_valid.then_some(()).ok_or(WorldError::InvalidTime { what: "a timer's period", seconds })
}

fn remaining_time(objects: &Objects, world: Obj<World>, object: Obj, number: u64) -> Option<f32> {
    let state = world_state(objects, world)?;
    let left = state.timers.expected_time(object, number).or_else(|| {
        let timer = state.timers.all.get(&(object.downgrade(), number))?;
        let is_running = timer.deadline.is_finite() && timer.is_alive(objects);
        is_running.then_some(timer.deadline - state.clock.time)
    })?;
    Some(left.max(0.0) as f32)
}

fn cancel(objects: &mut Objects, world: Obj<World>, key: Key) -> Option<()> {
    let object = key.0.upgrade(objects)?;
    let state = world_state_mut(objects, world)?;
    // A start-up hook that runs again had its way the first time.
    if state.starter.is_null() {
        state.timers.cancel_expected(object, key.1);
    }
    let timer = state.timers.remove(key).filter(|timer| timer.deadline.is_finite())?;
    // An end hook that tidies up must not stop for good what start-up sets again when it is back.
    if timer.setter.upgrade(objects).is_some_and(|setter| is_ending(objects, setter)) {
        let owner = world_state_mut(objects, world)?.timers.owners.get_mut(&timer.object);
        let origin =
            owner.and_then(|owner| owner.origins.iter_mut().rfind(|origin| origin.number == key.1));
        if let Some(origin) = origin {
            origin.progress = Progress::Suspended { deadline: timer.deadline, turn: timer.turn };
            if let Action::Task(_) = timer.action {
                origin.action = timer.to_saved(key.1).action;
            }
        }
    }
    Some(())
}

/// Whether the play of the object's actor is ending.
fn is_ending(objects: &Objects, object: Obj) -> bool {
    let state = enclosing(objects, object).and_then(|actor| actor_state(objects, actor));
    state.is_some_and(|state| state.ending.is_some())
}

#[track_caller]
fn closure_action<T: UClass>(
    mut callback: impl FnMut(&mut This<T>) + Send + Sync + 'static,
) -> Action {
    let callback = Box::new(move |objects: &mut Objects, object: Obj| {
        if let Some(object) = object.cast::<T>(objects) {
            objects.with_this(object, &mut callback);
        }
    });
    Action::Closure(Closure {
        callback: Some(callback),
        site: Location::caller(),
        is_expendable: false,
    })
}

fn function_action(
    objects: &Objects,
    object: Obj,
    function: &str,
    arguments: View<'_>,
) -> Result<Action, WorldError> {
    let arguments = checked_arguments(objects, object, function, arguments)?;
    Ok(Action::Function { name: Name::new(function), arguments })
}

/// One argument, a tuple of them or a `Vec<WeakValue>`, as a list that fits the object's function.
pub(crate) fn checked_arguments(
    objects: &Objects,
    object: Obj,
    function: &str,
    arguments: View<'_>,
) -> Result<Vec<WeakValue>, Error> {
    if let Some(list) = arguments.downcast::<Vec<WeakValue>>() {
        return check_call(objects, object, function, list).map(|()| list.clone());
    }
    let is_tuple = arguments.ty().full_name().starts_with('(');
    let arguments: Vec<_> = match arguments.to_value() {
        Value::Struct(members) if is_tuple => {
            members.iter().map(|(_, member)| WeakValue::new(member)).collect()
        }
        single => vec![WeakValue::new(&single)],
    };
    check_call(objects, object, function, &arguments)?;
    Ok(arguments)
}

pub(crate) fn to_values(objects: &Objects, arguments: &[WeakValue]) -> Vec<Value> {
    arguments.iter().map(|argument| argument.to_value(objects)).collect()
}

fn check_call(
    objects: &Objects,
    object: Obj,
    function: &str,
    arguments: &[WeakValue],
) -> Result<(), Error> {
    objects.check_call(object, function, &to_values(objects, arguments))
}

/// An actor and all that is inside it, or a level and what is inside it but in none of its actors.
fn owned_by(objects: &Objects, owner: Obj) -> impl Iterator<Item = Obj> {
    let is_level = owner.cast::<Level>(objects).is_some();
    let mut found = smallvec::SmallVec::<[_; 8]>::from_elem(owner, 1);
    let mut next = 0;
    while let Some(&outer) = found.get(next) {
        let is_member =
            |inner: &Obj| is_level && next == 0 && inner.cast::<Actor>(objects).is_some();
        found.extend(objects.subobjects(outer).filter(|inner| !is_member(inner)));
        next += 1;
    }
    found.into_iter()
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
    let actor_visit = visit_of(objects, object);
    let actor = actor_visit.and_then(|(actor, _)| actor_state(objects, actor));
    if actor.is_some_and(|state| !state.record.flags.contains(Flags::IN_WORLD))
        || !(home.is_null() || home == world)
    {
        return Err(WorldError::not_in(objects, object, world));
    }
    sweep(objects, world);

    let Some(state) = world_state_mut(objects, world) else { return Ok(TimerHandle::default()) };
    let (timers, is_life_span) = (&mut state.timers, matches!(action, Action::Destroy));
    let setter = if is_life_span { Obj::null() } else { state.starter };
    let deadline = match (is_life_span || !setter.is_null()) && timers.is_unsettled(object) {
        true => f64::INFINITY,
        false => timers.deadline_after(state.clock.time, seconds),
    };
    let (turn, setter) = (timers.next_turn, setter.downgrade());
    let timer = Timer { deadline, seconds, repeats, turn, object, actor_visit, setter, action };
    let number = if setter.is_null() {
        let number = if is_life_span { LIFE_SPAN } else { timers.next_number(object) };
        timers.insert(number, timer);
        number
    } else {
        set_in_start_up(objects, world, timer).unwrap_or_default()
    };
    Ok(TimerHandle { world: world.downgrade(), object: object.downgrade(), number })
}

/// Queues a timer that a start-up hook sets, and notes it for the time when that hook runs again. It
/// gives the timer's number, which is that of the first time if this is the second.
fn set_in_start_up(objects: &mut Objects, world: Obj<World>, timer: Timer) -> Option<u64> {
    let (object, setter) = (timer.object, timer.setter.upgrade(objects)?);
    let setter_visit = visit_of(objects, setter);
    let origin = SavedTimer { progress: Progress::Ended, setter_visit, ..timer.to_saved(0) };
    let has_stayed = is_resumed(objects, world, setter).is_some()
        && is_resumed(objects, world, object).is_none();

    let timers = &mut world_state_mut(objects, world)?.timers;
    if has_stayed && let Some(number) = timers.claim_earlier(object, &origin) {
        let key = (object.downgrade(), number);
        match (timers.all.get_mut(&key), timer.action) {
            // The old closure has captured the handles of the level's old objects.
            (Some(Timer { action: Action::Closure(old), .. }), Action::Closure(new)) => {
                old.callback = new.callback;
            }
            (None, action) => {
                let origins = &mut timers.owners[&object].origins;
                let earlier = origins.iter_mut().find(|earlier| earlier.number == number)?;
                if std::mem::take(&mut earlier.progress) != Progress::Ended {
                    timers.insert(number, Timer { action, ..timer });
                }
            }
            _ => {}
        }
        return Some(number);
    }
    let claimed = timers.claim_number(object, &origin, setter_visit == timer.actor_visit);
    let number = claimed.unwrap_or_else(|| timers.next_number(object));
    let mut origins = std::mem::take(timers.owners[&object].origins_mut(timer.actor_visit));
    timers.insert(number, timer);
    // Those of setters that have gone would pile up on an object that outlives many.
    if origins.len() == origins.capacity() {
        origins.retain(|origin| origin.has_setter(objects));
        origins.reserve_exact(origins.len().max(1));
    }
    origins.push(SavedTimer { number, ..origin });
    world_state_mut(objects, world)?.timers.owners[&object].origins = origins;
    Some(number)
}
