//! Putting new actors in a world.

mod abandoned;
mod from_hook;
mod params;
mod steps;

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

use uclass_core::extend::retype;
use uclass_core::{Context, IsA, Obj, UClass};

use abandoned::Token;
pub use abandoned::abandoned_spawns;
pub(crate) use abandoned::is_abandoned;
pub use params::{ScaleMethod, SpawnParams};
use steps::Unfinished;

use crate::handles::HandleOf;
use crate::world::{check_open, world_state_mut};
use crate::{Actor, SpawnCollision, Transform, World, WorldError};

/// The methods of a world's handle that put actors in it.
pub trait WorldSpawnExt: HandleOf<World> {
    /// Spawns a `T` in the persistent level: see [`spawn_with`](Self::spawn_with).
    ///
    /// # Errors
    /// As for `spawn_with`.
    #[doc(alias = "SpawnActor")]
    #[inline]
    #[track_caller]
    fn spawn<T: IsA<Actor>>(
        self,
        cx: &mut (impl Context + ?Sized),
        transform: Transform,
    ) -> Result<Obj<T>, WorldError> {
        self.spawn_with(cx, SpawnParams::new().transform(transform))
    }

    /// Creates an actor and takes it as far as its level has come, which in a playing world is
    /// through `begin_play`.
    ///
    /// # Errors
    /// If a parameter is wrong, the place is blocked, the world or the level is being torn down,
    /// hooks are nested too deep, or a hook destroys the new actor. No actor is left then.
    ///
    /// # Panics
    /// If a hook does. The actor is destroyed first.
    #[inline]
    #[track_caller]
    fn spawn_with<T: IsA<Actor>>(
        self,
        cx: &mut (impl Context + ?Sized),
        params: SpawnParams<T>,
    ) -> Result<Obj<T>, WorldError> {
        steps::spawn(cx.objects_mut(), self.base_handle(), &params.request, Location::caller())
            .map(retype)
    }

    /// Starts to spawn a `T`: see [`spawn_deferred_with`](Self::spawn_deferred_with).
    ///
    /// # Errors
    /// As for `spawn_with`.
    #[doc(alias = "SpawnActorDeferred")]
    #[track_caller]
    fn spawn_deferred<T: IsA<Actor>>(
        self,
        cx: &mut (impl Context + ?Sized),
        transform: Transform,
    ) -> Result<PendingSpawn<T>, WorldError> {
        self.spawn_deferred_with(cx, SpawnParams::new().transform(transform))
    }

    /// As [`spawn_with`](Self::spawn_with), but stops after `post_actor_created`, so that the caller
    /// can set the actor up before `on_construction` and `begin_play`.
    ///
    /// # Errors
    /// As for `spawn_with`.
    ///
    /// # Panics
    /// If a hook does. The actor is destroyed first.
    #[track_caller]
    fn spawn_deferred_with<T: IsA<Actor>>(
        self,
        cx: &mut (impl Context + ?Sized),
        params: SpawnParams<T>,
    ) -> Result<PendingSpawn<T>, WorldError> {
        let spawn = steps::spawn_deferred(
            cx.objects_mut(),
            self.base_handle(),
            &params.request,
            Location::caller(),
        )?;
        let token = Token::new(cx.objects_mut(), self.base_handle(), spawn.actor);
        Ok(PendingSpawn { spawn, token, class: PhantomData })
    }

    /// Takes in an actor that was made some other way, such as by `duplicate`, as a loaded one.
    ///
    /// It moves to the persistent level unless it is in one of the world's levels, gets `post_load`
    /// unless it has had it, and catches up with its level.
    ///
    /// # Errors
    /// If the actor is stale, a template, being destroyed or in a world already, its name is taken
    /// in the level, the world or the level is being torn down, or hooks are nested too deep.
    ///
    /// # Panics
    /// If a hook does, once the operation is complete.
    fn add_actor(
        self,
        cx: &mut (impl Context + ?Sized),
        actor: Obj<impl IsA<Actor>>,
    ) -> Result<(), WorldError> {
        steps::add_actor(cx.objects_mut(), self.base_handle(), actor.upcast())
    }

    /// Has `collision` tell this world's spawns whether there is room, in place of
    /// [`ShapeCollision`](crate::ShapeCollision).
    ///
    /// # Errors
    /// If the world is stale or ending.
    fn set_spawn_collision(
        self,
        cx: &mut (impl Context + ?Sized),
        collision: impl SpawnCollision,
    ) -> Result<(), WorldError> {
        check_open(cx.objects(), self.base_handle())?;
        if let Some(state) = world_state_mut(cx.objects_mut(), self.base_handle()) {
            state.collision = Some(Arc::new(collision));
        }
        Ok(())
    }
}

impl WorldSpawnExt for Obj<World> {}

/// An actor whose spawn has stopped after `post_actor_created`.
///
/// If this is dropped, the actor is destroyed when its world next ends a frame.
#[must_use = "the actor does not begin play until `finish` is called"]
pub struct PendingSpawn<T = Actor> {
    spawn: Unfinished,
    token: Token,
    class: PhantomData<fn() -> T>,
}

impl<T: UClass> PendingSpawn<T> {
    /// The actor.
    pub fn handle(&self) -> Obj<T> {
        retype(self.spawn.actor)
    }

    /// Runs the rest of the spawn. Another transform than the spawn's moves the actor; the same one
    /// leaves it wherever it is now.
    ///
    /// # Errors
    /// If the actor has been destroyed or a hook destroys it. Also if the transform is
    /// [invalid](Transform::validate), the place is now blocked, or hooks are nested too deep; the
    /// actor is destroyed then.
    ///
    /// # Panics
    /// If a hook does. The actor is destroyed first.
    #[doc(alias = "FinishSpawning")]
    pub fn finish(
        self,
        cx: &mut (impl Context + ?Sized),
        transform: Transform,
    ) -> Result<Obj<T>, WorldError> {
        let actor = steps::finish(cx.objects_mut(), &self.spawn, transform)?;
        self.token.redeem();
        Ok(retype(actor))
    }
}

impl<T: UClass> fmt::Debug for PendingSpawn<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PendingSpawn").field(&self.handle()).finish()
    }
}
