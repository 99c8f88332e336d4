//! Tick groups and settings, and the methods of a handle that change when it ticks.

use uclass_core::extend::retype;
use uclass_core::{Context, IsA, Obj, Objects, Property, UClass};

use super::{order, schedule};
use crate::error::{check_instance, check_time};
use crate::handles::{HandleOf, erase};
use crate::lifecycle::{record_of, record_of_mut, require_cleanup};
use crate::{Actor, Component, WorldError};

/// The parts of a frame, in their order.
#[doc(alias = "ETickingGroup")]
#[derive(Property, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TickGroup {
    /// Before the host's physics step.
    #[default]
    PrePhysics,
    /// While that step may be running.
    DuringPhysics,
    /// After that step.
    PostPhysics,
    /// Last, after timers and life spans.
    PostUpdateWork,
}

impl TickGroup {
    pub(super) const ALL: [TickGroup; 4] = [
        TickGroup::PrePhysics,
        TickGroup::DuringPhysics,
        TickGroup::PostPhysics,
        TickGroup::PostUpdateWork,
    ];
}

/// How an actor or a component ticks. By default it ticks in every frame that is not paused, in
/// the first group.
#[derive(Property, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TickSettings {
    /// Whether it ticks at all.
    pub enabled: bool,
    /// The group that it ticks in, unless a prerequisite or a ticking attach parent is in a later one.
    pub group: TickGroup,
    /// The least seconds between its ticks, or zero for every frame.
    pub interval: f32,
    /// Whether it also ticks while the world is paused.
    pub while_paused: bool,
}

impl Default for TickSettings {
    fn default() -> Self {
        TickSettings {
            enabled: true,
            group: TickGroup::PrePhysics,
            interval: 0.0,
            while_paused: false,
        }
    }
}

/// The methods of an actor's or a component's handle that control its ticking. `B` tells which of
/// the two it is, and is always inferred.
///
/// Switching ticking off counts at once. Any other change made during a frame counts from the next.
/// Settings and prerequisites last until the object leaves its world.
pub trait TickExt<B: UClass>: HandleOf<B> {
    /// The settings in force, which are its `initial_tick` until they are changed.
    fn tick_settings(self, cx: &(impl Context + ?Sized)) -> Option<TickSettings> {
        settings_of(cx.objects(), erase(self.base_handle()))
    }

    /// Changes the settings.
    ///
    /// # Errors
    /// If the handle is null or stale, or names a template, or the new interval is negative or not
    /// finite.
    ///
    /// ```
    /// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
    /// # let (mut objects, world) = World::for_test();
    /// # let guard = world.spawn::<Actor>(&mut objects, Transform::IDENTITY)?;
    /// guard.change_tick_settings(&mut objects, |tick| tick.interval = 0.5)?;
    /// assert_eq!(guard.tick_settings(&objects).unwrap().interval, 0.5);
    /// # Ok::<(), WorldError>(())
    /// ```
    #[doc(alias("SetActorTickInterval", "SetTickGroup", "SetTickableWhenPaused"))]
    fn change_tick_settings(
        self,
        cx: &mut (impl Context + ?Sized),
        change: impl FnOnce(&mut TickSettings),
    ) -> Result<(), WorldError> {
        let (objects, ticker) = (cx.objects_mut(), erase(self.base_handle()));
        check_instance(objects, self.base_handle())?;
        let mut settings = settings_of(objects, ticker).unwrap_or_default();
        change(&mut settings);
        check_time("a tick interval", settings.interval)?;
        if let Some(state) = record_of_mut(objects, ticker)
            && state.extras_mut().tick.replace(settings) != Some(settings)
        {
            require_cleanup(objects, retype(ticker));
            settings_changed(objects, ticker);
        }
        Ok(())
    }

    /// Switches ticking on or off.
    ///
    /// # Errors
    /// As for [`change_tick_settings`](Self::change_tick_settings).
    fn set_tick_enabled(
        self,
        cx: &mut (impl Context + ?Sized),
        enabled: bool,
    ) -> Result<(), WorldError> {
        self.change_tick_settings(cx, |settings| settings.enabled = enabled)
    }

    /// Makes this tick after `prerequisite` in each frame, in a later group if need be. It
    /// takes precedence over the order of attachment.
    ///
    /// # Errors
    /// Unless both are actors or components of one world, and if the prerequisites would form a
    /// cycle.
    fn add_tick_prerequisite(
        self,
        cx: &mut (impl Context + ?Sized),
        prerequisite: Obj<impl UClass>,
    ) -> Result<(), WorldError> {
        check_instance(cx.objects_mut(), self.base_handle())?;
        check_instance(cx.objects_mut(), prerequisite)?;
        order::add_prerequisite(cx.objects_mut(), erase(self.base_handle()), erase(prerequisite))
    }

    /// Removes a prerequisite, and tells whether it was one.
    fn remove_tick_prerequisite(
        self,
        cx: &mut (impl Context + ?Sized),
        prerequisite: Obj<impl UClass>,
    ) -> bool {
        order::remove_prerequisite(cx.objects_mut(), erase(self.base_handle()), erase(prerequisite))
    }
}

impl<T: IsA<Actor>> TickExt<Actor> for Obj<T> {}

impl<T: IsA<Component>> TickExt<Component> for Obj<T> {}

/// Brings the object's place in the frame in line with its settings, unless it already is.
pub(crate) fn settings_changed(objects: &mut Objects, ticker: Obj) {
    let Some(world) = record_of(objects, ticker).map(|state| state.world) else { return };
    order::update_ranks(objects, world, [ticker]);
    schedule::reschedule(objects, world, ticker);
}

pub(super) fn settings_of(objects: &Objects, ticker: Obj) -> Option<TickSettings> {
    let changed = record_of(objects, ticker)?.extras.as_ref().and_then(|extras| extras.tick);
    changed
        .or_else(|| objects.get::<Actor>(retype(ticker)).map(|actor| actor.initial_tick))
        .or_else(|| {
            objects.get::<Component>(retype(ticker)).map(|component| component.initial_tick)
        })
}
