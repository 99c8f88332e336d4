//! What a world tells the host about its actors.

use std::sync::Arc;

use uclass_core::{Context, Obj, Objects};

use super::{check_open, world_state, world_state_mut};
use crate::handles::HandleOf;
use crate::lifecycle::HookRunner;
use crate::privileged::hooks::as_nested_hook;
use crate::{Actor, World, WorldError};

/// Something that happens to an actor of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WorldEvent {
    /// A spawn has created the actor, and has not yet placed it or run an actor hook.
    ActorPreSpawn,
    /// A spawned actor is finished, and about to begin play if its world is playing.
    ActorSpawned,
    /// An actor, spawned or loaded, has had `destroyed`. Its handle is still valid.
    ActorDestroyed,
}

/// Names a listener, to remove it by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListenerHandle {
    world: Obj<World>,
    id: u64,
}

type Callback = Arc<dyn Fn(&mut Objects, Obj<Actor>) + Send + Sync>;

#[derive(Default)]
pub(super) struct Listeners {
    /// In the order of their ids.
    all: Vec<(u64, WorldEvent, Callback)>,
    next_id: u64,
}

/// The methods of a world's handle that listen to it.
pub trait WorldEventExt: HandleOf<World> {
    /// Calls `listener` with the actor at each such event, after those that were added earlier.
    ///
    /// A listener may do whatever a hook may, and so can be entered again: hence `Fn`. One that is
    /// added during an event does not hear it, and none hears of an actor that is gone.
    ///
    /// # Errors
    /// If the world is stale or ending.
    ///
    /// ```
    /// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
    /// let (mut objects, world) = World::for_test();
    /// world.listen(&mut objects, WorldEvent::ActorSpawned, |objects, actor| {
    ///     objects[actor].tags.push("New".into());
    /// })?;
    /// let actor = world.spawn::<Actor>(&mut objects, Transform::IDENTITY)?;
    /// assert_eq!(objects[actor].tags, ["New"]);
    /// # Ok::<(), WorldError>(())
    /// ```
    fn listen(
        self,
        cx: &mut (impl Context + ?Sized),
        event: WorldEvent,
        listener: impl Fn(&mut Objects, Obj<Actor>) + Send + Sync + 'static,
    ) -> Result<ListenerHandle, WorldError> {
        let world = self.base_handle();
        let id = check_open(cx.objects(), world)?.listeners.next_id;
        if let Some(state) = world_state_mut(cx.objects_mut(), world) {
            state.listeners.all.push((id, event, Arc::new(listener)));
            state.listeners.next_id += 1;
        }
        Ok(ListenerHandle { world, id })
    }

    /// Removes a listener, and tells whether this world had it.
    fn stop_listening(self, cx: &mut (impl Context + ?Sized), listener: ListenerHandle) -> bool {
        let world = self.base_handle();
        let state = world_state_mut(cx.objects_mut(), world).filter(|_| listener.world == world);
        state.is_some_and(|state| {
            let all = &mut state.listeners.all;
            all.binary_search_by_key(&listener.id, |entry| entry.0).map(|at| all.remove(at)).is_ok()
        })
    }
}

impl WorldEventExt for Obj<World> {}

impl HookRunner<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn emit(&mut self, world: Obj<World>, event: WorldEvent, actor: Obj<Actor>) {
        let Some(state) = world_state(self.objects, world) else { return };
        if self.is_traced() || !state.listeners.all.is_empty() {
            self.emit_to_all(world, event, actor, state.listeners.next_id);
        }
    }

    /// Whether the world's events go to a listener or to the trace.
    #[inline]
    pub(crate) fn is_heard(&self, world: Obj<World>) -> bool {
        let state = world_state(self.objects, world);
        self.is_traced() || state.is_some_and(|state| !state.listeners.all.is_empty())
    }

    #[inline(never)]
    fn emit_to_all(&mut self, world: Obj<World>, event: WorldEvent, actor: Obj<Actor>, end: u64) {
        let name = match event {
            WorldEvent::ActorPreSpawn => "actor_pre_spawn",
            WorldEvent::ActorSpawned => "actor_spawned",
            WorldEvent::ActorDestroyed => "actor_destroyed",
        };
        self.trace_step(actor, name);
        as_nested_hook(|| self.call_listeners(world, event, actor, end));
    }

    fn call_listeners(
        &mut self,
        world: Obj<World>,
        event: WorldEvent,
        actor: Obj<Actor>,
        end: u64,
    ) {
        let mut from = 0;
        while actor.is_valid(self.objects)
            && let Some(state) = world_state(self.objects, world)
        {
            let all = &state.listeners.all;
            let mut rest = all[all.partition_point(|entry| entry.0 < from)..].iter();
            let Some((id, _, listener)) = rest.find(|entry| entry.1 == event && entry.0 < end)
            else {
                return;
            };
            let listener = Arc::clone(listener);
            from = id + 1;
            self.call(move |objects| listener(objects, actor));
        }
    }
}
