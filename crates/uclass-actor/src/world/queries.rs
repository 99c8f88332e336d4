//! Finding a world's actors, and an object's world.

use uclass_core::{Context, Interface, IsA, Name, Obj, Objects, This, UClass, UInterface};

use super::{check_open, world_state};
use crate::error::check_instance;
use crate::handles::{HandleOf, enclosing, erase};
use crate::level::level_members;
use crate::lifecycle::{ActorState, ComponentState, Flags, actor_state};
use crate::{Actor, Handles, World, WorldError};

/// The methods of a world's handle that find its actors and singletons.
///
/// Actors come level by level, and within a level in the order in which they got there. Each of
/// these searches visits all the world's actors.
pub trait WorldQueryExt: HandleOf<World> {
    /// The actors of class `T` or a subclass, finished or not.
    #[doc(alias("TActorIterator", "GetAllActorsOfClass"))]
    fn actors<T: IsA<Actor>>(self, cx: &(impl Context + ?Sized)) -> Handles<T> {
        let objects = cx.objects();
        Handles::new(
            world_members(objects, self.base_handle()).filter_map(|actor| actor.cast(objects)),
        )
    }

    /// The actors of class `T` or a subclass that have `tag` among their [`tags`](Actor::tags).
    fn actors_with_tag<T: IsA<Actor>>(
        self,
        cx: &(impl Context + ?Sized),
        tag: impl Into<Name>,
    ) -> Handles<T> {
        let (objects, tag) = (cx.objects(), tag.into());
        let tagged = world_members(objects, self.base_handle())
            .filter(|&actor| objects[actor].tags.contains(&tag));
        Handles::new(tagged.filter_map(|actor| actor.cast(objects)))
    }

    /// The actors whose class implements the interface `I`.
    #[doc(alias = "GetAllActorsWithInterface")]
    fn actors_with_interface<I: ?Sized + UInterface>(
        self,
        cx: &(impl Context + ?Sized),
    ) -> Vec<Interface<I>> {
        let actors = world_members(cx.objects(), self.base_handle());
        actors.filter_map(|actor| Interface::cast(cx, actor)).collect()
    }

    /// The actors whose deferred spawn has not been finished.
    fn unfinished_actors(self, cx: &(impl Context + ?Sized)) -> Handles<Actor> {
        let objects = cx.objects();
        Handles::new(world_members(objects, self.base_handle()).filter(|&actor| {
            actor_state(objects, actor)
                .is_some_and(|state| state.record.flags.contains(Flags::UNFINISHED))
        }))
    }

    /// Whether the running start-up hook has run before, and does so again for a restore or for a level
    /// that is back.
    ///
    /// What it changes in the saved objects is put back. Ask this before a change to anything else that
    /// must not happen twice, such as taking a number from a random generator.
    fn is_repeating_start_up(self, cx: &(impl Context + ?Sized)) -> bool {
        crate::lifecycle::is_repeating(cx.objects(), self.base_handle())
    }

    /// The world's newest singleton of class `T` or a subclass.
    ///
    /// ```
    /// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
    /// #[derive(UClass, Default)]
    /// struct GameMode { lives: u32 }
    ///
    /// let (mut objects, world) = World::for_test();
    /// let mode = objects.create::<GameMode>();
    /// world.set_singleton(&mut objects, mode)?;
    /// objects.collect_garbage();
    /// assert_eq!(world.singleton::<GameMode>(&objects), Some(mode));
    /// # Ok::<(), WorldError>(())
    /// ```
    #[doc(alias("GameMode", "subsystem"))]
    fn singleton<T: UClass>(self, cx: &(impl Context + ?Sized)) -> Option<Obj<T>> {
        let singletons = &self.base_handle().get(cx)?.singletons;
        singletons.iter().rev().find_map(|singleton| singleton.cast(cx))
    }

    /// Makes `object` the world's `T`, in place of any other `T`, and keeps it alive.
    ///
    /// An object at the top level moves inside the world, so that a duplicate of the world gets its
    /// own.
    ///
    /// # Errors
    /// If the world is stale or ending, or the object is stale, a template, or inside anything but
    /// this world.
    fn set_singleton<T: UClass>(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<T>,
    ) -> Result<(), WorldError> {
        let (objects, world) = (cx.objects_mut(), self.base_handle());
        check_open(objects, world)?;
        check_instance(objects, object)?;
        if objects.outer(object).is_none() {
            objects.reparent(object, world)?;
        } else if world_of(objects, object) != world {
            return Err(WorldError::not_in(objects, object, world));
        }
        let others = objects[world].singletons.iter().copied();
        let others =
            others.filter(|other| other.is_valid(objects) && other.cast::<T>(objects).is_none());
        objects[world].singletons = others.chain([erase(object)]).collect();
        Ok(())
    }
}

impl WorldQueryExt for Obj<World> {}

pub(crate) fn world_members(
    objects: &Objects,
    world: Obj<World>,
) -> impl Iterator<Item = Obj<Actor>> {
    let levels = world_state(objects, world).into_iter().flat_map(|state| &state.levels);
    levels.flat_map(|&level| level_members(objects, level))
}

pub(crate) fn world_of(objects: &Objects, object: Obj<impl UClass>) -> Obj<World> {
    enclosing(objects, erase(object)).unwrap_or_default()
}

mod sealed {
    pub trait Sealed {}
}

/// Gives every handle a `world` method.
pub trait ObjWorldExt: sealed::Sealed {
    /// The world that the object is inside, or null.
    fn world(self, cx: &(impl Context + ?Sized)) -> Obj<World>;
}

impl<T> sealed::Sealed for Obj<T> {}

impl<T: UClass> ObjWorldExt for Obj<T> {
    fn world(self, cx: &(impl Context + ?Sized)) -> Obj<World> {
        world_of(cx.objects(), self)
    }
}

/// Gives every hook `this.world()`.
pub trait ThisWorldExt: sealed::Sealed {
    /// The world that the object is inside, or null. An actor or a component that has destroyed
    /// itself still knows it.
    fn world(&self) -> Obj<World>;
}

impl<T> sealed::Sealed for This<T> {}

impl<T: UClass> ThisWorldExt for This<T> {
    #[inline]
    fn world(&self) -> Obj<World> {
        let known = This::column::<ActorState>(self).map(|state| state.record.world);
        let known = known.or_else(|| This::column(self).map(ComponentState::world));
        known
            .filter(|world| !world.is_null())
            .unwrap_or_else(|| world_of(self.objects(), self.handle()))
    }
}
