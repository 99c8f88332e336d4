//! The tick that all objects of a class take at once.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use uclass_core::{Obj, Objects, This, UClass};

use super::commands::{Queue, TickCommands};
use super::entries::Entries;
use super::list::{Ticks, trace_tick};
use crate::ThisWorldExt;
use crate::privileged::hooks::{Declared, tick_in_phases};

/// The `tick` of an actor or a component class whose objects tick on the store's
/// [threads](Objects::set_thread_pool). `#[uoverride(tick = ParallelTick)]` makes it so.
///
/// When the class's turn comes, all its objects [`read`](Self::read), then all
/// [`write`](Self::write), and then their [commands](TickCommands) are applied in the order in which
/// they would have ticked. So the result is the same on any number of threads.
///
/// ```
/// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
/// #[derive(UClass, Default)]
/// #[uclass(overrides(ActorHooks))]
/// struct Ember { #[base] actor: Actor, heat: f32, neighbour: Obj<Ember> }
///
/// #[uoverride(tick = ParallelTick)]
/// impl ActorHooks for Ember {}
///
/// impl ParallelTick for Ember {
///     type Input = f32;
///
///     fn read(this: &This<Self>, _: f32) -> f32 {
///         this.neighbour.get(this).map_or(0.0, |neighbour| neighbour.heat)
///     }
///
///     fn write(&mut self, nearby: f32, delta: f32, commands: &mut TickCommands<Self>) {
///         self.heat += (nearby - self.heat) * delta;
///         if self.heat < 1.0 {
///             commands.destroy(commands.handle());
///         }
///     }
/// }
///
/// let (mut objects, world) = World::for_test();
/// let hot = world.spawn::<Ember>(&mut objects, Transform::IDENTITY)?;
/// let cold = world.spawn::<Ember>(&mut objects, Transform::IDENTITY)?;
/// (objects[hot].heat, objects[cold].neighbour) = (8.0, hot);
/// world.tick(&mut objects, 0.25);
/// assert_eq!((objects[hot].heat, objects[cold].heat), (6.0, 2.0));
/// # Ok::<(), WorldError>(())
/// ```
#[doc(alias = "bRunOnAnyThread")]
pub trait ParallelTick: UClass + Declared {
    /// What `read` passes to `write`.
    type Input: Send + 'static;

    /// Looks at anything in the store, while nothing changes. `delta` is the seconds since the
    /// object's last tick.
    fn read(this: &This<Self>, delta: f32) -> Self::Input;

    /// Changes this object, and queues all other changes.
    fn write(&mut self, input: Self::Input, delta: f32, commands: &mut TickCommands<'_, Self>);

    /// All three steps for one object, which is what `super_tick` runs.
    #[doc(hidden)]
    fn __tick_one(this: &mut This<Self>, delta: f32) {
        let (input, mut queue) = (Self::read(this, delta), Queue::default());
        let mut commands = TickCommands::new(this.handle(), this.world(), &mut queue);
        let write = || Self::write(this, input, delta, &mut commands);
        let written = catch_unwind(AssertUnwindSafe(write));
        let applied =
            catch_unwind(AssertUnwindSafe(|| Queue::apply(this.objects_mut(), vec![queue])));
        written.and(applied).unwrap_or_else(|panic| resume_unwind(panic));
    }

    #[doc(hidden)]
    fn __tick_all(objects: &mut Objects, ticks: &mut Ticks<'_>) {
        let Ticks { entries, world, delta, is_paused, .. } = *ticks;
        ticks.next = entries.len();
        if ticks.is_traced {
            trace_all(objects, entries, delta, is_paused);
        }
        tick_in_phases(
            objects,
            entries.len(),
            |index| entries.ticker_if_due(index, delta, is_paused),
            |this, delta| (Self::read(this, delta), delta),
            |object: &mut Self, handle: Obj<Self>, (input, delta), queue: &mut Queue| {
                object.write(input, delta, &mut TickCommands::new(handle, world, queue));
            },
            Queue::apply,
        );
    }
}

/// On the calling thread, where the lines come in order and reach its subscriber.
#[cold]
fn trace_all(objects: &Objects, entries: &Entries, delta: f32, is_paused: bool) {
    for entry in (0..entries.len()).map(|index| entries.get(index)) {
        if let Some(delta) = entry.peek(delta, is_paused) {
            trace_tick(objects, entry.ticker(), delta);
        }
    }
}
