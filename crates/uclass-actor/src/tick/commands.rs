//! The changes that a parallel tick leaves for later.

use std::fmt;

use uclass_core::extend::retype;
use uclass_core::{IsA, Obj, Objects, This, UClass};

use crate::lifecycle::HookRunner;
use crate::{Actor, ActorExt, SpawnParams, Transform, World, WorldError, WorldSpawnExt};

/// Where a [`ParallelTick`](crate::ParallelTick) of a `T` queues what it cannot do to its own fields.
///
/// The commands are applied on the thread that ticks the world, once all objects of the class have
/// written and before anything else ticks: object by object in their order of ticking, and each
/// object's in the order given. One whose target is gone by then does nothing.
pub struct TickCommands<'a, T> {
    handle: Obj<T>,
    world: Obj<World>,
    queue: &'a mut Queue,
}

impl<'a, T: UClass> TickCommands<'a, T> {
    #[inline]
    pub(super) fn new(handle: Obj<T>, world: Obj<World>, queue: &'a mut Queue) -> Self {
        TickCommands { handle, world, queue }
    }

    /// The object that ticks.
    #[inline]
    pub fn handle(&self) -> Obj<T> {
        self.handle
    }

    /// The world that it ticks in.
    #[inline]
    pub fn world(&self) -> Obj<World> {
        self.world
    }

    /// The same queue, to pass to the `write` of a base class.
    #[inline]
    pub fn upcast<B: UClass>(&mut self) -> TickCommands<'_, B>
    where
        T: IsA<B>,
    {
        TickCommands::new(self.handle.upcast(), self.world, self.queue)
    }

    /// Spawns an `A`: see [`spawn_with`](Self::spawn_with).
    pub fn spawn<A: IsA<Actor>>(&mut self, transform: Transform) {
        self.spawn_with(SpawnParams::<A>::new().transform(transform));
    }

    /// Spawns an actor in this world. A failure is logged; to handle it, or to get the new actor's
    /// handle, spawn inside [`call`](Self::call) or [`run`](Self::run).
    pub fn spawn_with<A: IsA<Actor>>(&mut self, params: SpawnParams<A>) {
        let world = self.world;
        self.run(move |objects| {
            if let Err(error) = world.spawn_with(objects, params) {
                HookRunner::warn("a queued spawn", &error);
            }
        });
    }

    /// Destroys an object, which may be this one.
    pub fn destroy(&mut self, object: Obj<impl UClass>) {
        self.queue.0.push(Command::Destroy(retype(object)));
    }

    /// Calls `hook` on an object, which may be this one, with the same `this` as a hook.
    pub fn call<U: UClass>(
        &mut self,
        object: Obj<U>,
        hook: impl FnOnce(&mut This<U>) + Send + 'static,
    ) {
        self.run(move |objects| _ = objects.with_this(object, hook));
    }

    /// Runs `command` with the store, whatever has been destroyed by then.
    pub fn run(&mut self, command: impl FnOnce(&mut Objects) + Send + 'static) {
        self.queue.0.push(Command::Run(Box::new(command)));
    }
}

/// An actor's place is that of its root, which is another object, so it moves by command.
impl<T: IsA<Actor>> TickCommands<'_, T> {
    /// Queues [`set_actor_transform`](ActorExt::set_actor_transform) for this actor.
    ///
    /// # Errors
    /// If the transform is [invalid](Transform::validate). Nothing is queued then.
    #[inline]
    pub fn set_transform(&mut self, transform: Transform) -> Result<(), WorldError> {
        self.queue_move(transform, Motion::Transform(transform))
    }

    /// Queues [`set_actor_location`](ActorExt::set_actor_location) for this actor.
    ///
    /// # Errors
    /// If the location is not finite.
    #[inline]
    pub fn set_location(&mut self, location: impl Into<[f32; 3]>) -> Result<(), WorldError> {
        let location = location.into();
        self.queue_move(Transform::from_location(location), Motion::Location(location))
    }

    /// Queues [`set_actor_rotation`](ActorExt::set_actor_rotation) for this actor.
    ///
    /// # Errors
    /// If the rotation is not a unit quaternion.
    #[inline]
    pub fn set_rotation(&mut self, rotation: impl Into<[f32; 4]>) -> Result<(), WorldError> {
        let rotation = rotation.into();
        self.queue_move(Transform::IDENTITY.with_rotation(rotation), Motion::Rotation(rotation))
    }

    /// Queues [`add_actor_offset`](ActorExt::add_actor_offset) for this actor.
    ///
    /// # Errors
    /// If the offset is not finite.
    #[inline]
    pub fn add_offset(&mut self, offset: impl Into<[f32; 3]>) -> Result<(), WorldError> {
        let offset = offset.into();
        self.queue_move(Transform::from_location(offset), Motion::Offset(offset))
    }

    #[inline]
    fn queue_move(&mut self, checked: Transform, motion: Motion) -> Result<(), WorldError> {
        checked.validate()?;
        self.queue.0.push(Command::Move(self.handle.upcast(), motion));
        Ok(())
    }
}

impl<T: UClass> fmt::Debug for TickCommands<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TickCommands").field("handle", &self.handle).finish_non_exhaustive()
    }
}

/// The commands of some objects that follow each other in a list.
#[derive(Default)]
pub(super) struct Queue(Vec<Command>);

/// What many objects do in every frame has a variant, and so needs no box.
enum Command {
    Move(Obj<Actor>, Motion),
    Destroy(Obj),
    Run(Box<dyn FnOnce(&mut Objects) + Send>),
}

enum Motion {
    Transform(Transform),
    Location([f32; 3]),
    Rotation([f32; 4]),
    Offset([f32; 3]),
}

impl Queue {
    /// Applies every command, and then resumes the first panic.
    pub(super) fn apply(objects: &mut Objects, queues: Vec<Queue>) {
        HookRunner::run(objects, |runner| {
            for command in queues.into_iter().flat_map(|queue| queue.0) {
                runner.call(|objects| match command {
                    Command::Move(actor, motion) => motion.apply(objects, actor),
                    Command::Destroy(object) => _ = object.destroy(objects),
                    Command::Run(command) => command(objects),
                });
            }
        });
    }
}

impl Motion {
    fn apply(self, objects: &mut Objects, actor: Obj<Actor>) {
        let result = match self {
            Motion::Transform(transform) => actor.set_actor_transform(objects, transform),
            Motion::Location(location) => actor.set_actor_location(objects, location),
            Motion::Rotation(rotation) => actor.set_actor_rotation(objects, rotation),
            Motion::Offset(offset) => actor.add_actor_offset(objects, offset),
        };
        if let Err(error) = result
            && actor.is_valid(objects)
        {
            HookRunner::warn("a queued move", &error);
        }
    }
}
