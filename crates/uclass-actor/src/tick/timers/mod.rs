//! Timers, and the life spans that are built on them.

mod life_span;
mod queue;
mod snapshot;

use uclass_core::{ClassInfo, Context, Name, Obj, Objects, Property, This, UClass, Weak};

pub(crate) use life_span::{remaining_life_span, set_life_span, start_life_span};
pub(crate) use queue::Timers;
use queue::{Action, Key, LIFE_SPAN, Timer, sweep};
pub(crate) use snapshot::SavedTimers;

use crate::error::{check_instance, check_time};
use crate::handles::{HandleOf, enclosing, erase};
use crate::lifecycle::{Flags, actor_state};
use crate::world::{check_open, world_of, world_state, world_state_mut};
use crate::{World, WorldError};

/// Names a timer. The default names none.
///
/// As a `save_game` property, it names the same timer after a restore.
#[doc(alias = "FTimerHandle")]
#[derive(Property, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TimerHandle {
    /// The world whose clock the timer runs by.
    #[uproperty(read_only)]
    world: Weak<World>,
    /// The object that it calls.
    #[uproperty(read_only)]
    object: Weak,
    /// Which of that object's timers it is.
    #[uproperty(read_only)]
    number: u64,
}

impl TimerHandle {
    fn key(self) -> Key {
        (self.object, self.number)
    }
}

/// The methods of a world's handle that run code later.
///
/// Timers fire before the last tick group, earliest first, while the world is playing and not paused.
/// A timer ends with its object, and when that object's actor leaves the world.
///
/// A save game holds the timers that call a function by name. It cannot hold a closure.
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
    fn set_timer<T: UClass>(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<T>,
        seconds: f32,
        callback: impl FnOnce(&mut This<T>) + Send + Sync + 'static,
    ) -> Result<TimerHandle, WorldError> {
        check_time("a timer's delay", seconds)?;
        let mut callback = Some(callback);
        let callback = closure_action(object, move |this| {
            callback.take().map_or((), |callback| callback(this))
        });
        set_timer(cx.objects_mut(), self.base_handle(), object, seconds, false, callback)
    }

    /// Calls `callback` on `object` every `seconds`, which must be more than zero.
    ///
    /// It does not drift. In a long frame it fires once for each period, up to a thousand times.
    ///
    /// # Errors
    /// As for [`set_timer`](Self::set_timer), and for a period of zero.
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
            closure_action(object, callback),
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
    ///         this.handle().destroy(this);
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
        check_time("a timer's delay", seconds)?;
        let action = function_action(cx.objects_mut(), erase(object), function)?;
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
        check_period(seconds)?;
        let action = function_action(cx.objects_mut(), erase(object), function)?;
        set_timer(cx.objects_mut(), self.base_handle(), object, seconds, true, action)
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
        let world = timer.world.upgrade(cx).filter(|&world| world == self.base_handle())?;
        let state = world_state(cx.objects(), world)?;
        let timer =
            state.timers.all.get(&timer.key()).filter(|timer| timer.is_alive(cx.objects()))?;
        Some((timer.deadline - state.clock.time).max(0.0) as f32)
    }
}

impl WorldTimerExt for Obj<World> {}

fn check_period(seconds: f32) -> Result<(), WorldError> {
    let is_valid = seconds.is_finite() && seconds > 0.0;
    is_valid.then_some(()).ok_or(WorldError::InvalidTime { what: "a timer's period", seconds })
}

fn closure_action<T: UClass>(
    object: Obj<T>,
    mut callback: impl FnMut(&mut This<T>) + Send + Sync + 'static,
) -> Action {
    Action::Closure(Some(Box::new(move |objects| {
        objects.with_this(object, &mut callback);
    })))
}

fn function_action(
    objects: &mut Objects,
    object: Obj,
    function: &str,
) -> Result<Action, WorldError> {
    if !objects.class_info_of(object).is_some_and(|class| has_timer_function(class, function)) {
        // This fails without calling, and its error says what is wrong.
        objects.call_function(object, function, &[])?;
    }
    Ok(Action::Function(Name::new(function)))
}

/// Whether the class has a `#[ufunction]` of that name without parameters.
fn has_timer_function(class: &ClassInfo, name: &str) -> bool {
    class.function(name).is_some_and(|function| function.parameters().is_empty())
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
    let actor =
        enclosing(objects, object).and_then(|actor| Some((actor, actor_state(objects, actor)?)));
    if actor.is_some_and(|(_, state)| !state.record.flags.contains(Flags::IN_WORLD))
        || !(home.is_null() || home == world)
    {
        return Err(WorldError::not_in(objects, object, world));
    }
    let actor_visit = actor.map(|(actor, state)| (actor, state.departures));
    sweep(objects, world);

    let Some(state) = world_state_mut(objects, world) else { return Ok(TimerHandle::default()) };
    let timers = &mut state.timers;
    let number = match action {
        Action::Destroy => LIFE_SPAN,
        _ => timers.next_number(object),
    };
    let deadline = (state.clock.time + f64::from(seconds)).max(timers.horizon.next_up());
    timers
        .insert(number, Timer { deadline, seconds, repeats, turn: 0, object, actor_visit, action });
    Ok(TimerHandle { world: world.downgrade(), object: object.downgrade(), number })
}
