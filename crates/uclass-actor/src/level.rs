//! The level class, and finding the actors in one. Levels enter and leave worlds in
//! `lifecycle::transition`.

use uclass_core::{Context, IsA, NewObject, Obj, ObjectName, Objects, UClass};

use crate::handles::HandleOf;
use crate::lifecycle::{Flags, LevelState, actor_state, level_state};
use crate::privileged::supervisors::LevelSupervisor;
use crate::{Actor, Handles, Transform, WorldError, scene};

/// A set of actors that enter and leave a world together. They are its subobjects.
///
/// A level outside a world runs no actor hooks, and is collected unless something refers to it.
///
/// ```
/// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
/// let (mut objects, world) = World::for_test();
/// let cave = objects.create::<Level>();
/// let rock = cave.place_actor::<Actor>(&mut objects, "Rock", Transform::IDENTITY)?;
/// assert!(rock.world(&objects).is_null());
///
/// world.add_level(&mut objects, cave)?;
/// assert!(rock.actor_status(&objects).unwrap().is_playing);
/// # Ok::<(), WorldError>(())
/// ```
#[doc(alias = "ULevel")]
#[derive(UClass, Debug, Default)]
#[uclass(package = "uclass", column = LevelState, supervisor = LevelSupervisor)]
#[non_exhaustive]
pub struct Level {
    /// Where this instance of the level's file lies in its world.
    #[uproperty(read_only)]
    offset: Transform,
}

impl Level {
    /// What the places in the level's file were composed with when it was streamed in.
    pub fn offset(&self) -> Transform {
        self.offset
    }
}

/// The methods of a level's handle.
pub trait LevelExt: HandleOf<Level> {
    /// Creates an actor in a level that is in no world, as loading a file would. Its root's default
    /// transform is composed with `transform`.
    ///
    /// # Errors
    /// If the level is in a world, where actors are spawned, or the transform is
    /// [invalid](Transform::validate), and as for [`Objects::create_with`].
    fn place_actor<T: IsA<Actor>>(
        self,
        cx: &mut (impl Context + ?Sized),
        name: impl Into<ObjectName>,
        transform: Transform,
    ) -> Result<Obj<T>, WorldError> {
        let (objects, level) = (cx.objects_mut(), self.base_handle());
        transform.validate()?;
        if level_state(objects, level).is_some_and(|state| !state.world.is_null()) {
            let reason = "it is in a world, so spawn the actor";
            return Err(WorldError::refused(objects, "place an actor in", level, reason));
        }
        let actor = objects.create_with(NewObject::<T>::new().subobject_of(level).name(name))?;
        if let Some(default) = scene::actor_transform(objects, actor.upcast()) {
            scene::set_actor_transform(objects, actor.upcast(), default.then(transform));
        }
        Ok(actor)
    }

    /// The level's actors of class `T` or a subclass, in the order in which they came.
    fn level_actors<T: IsA<Actor>>(self, cx: &(impl Context + ?Sized)) -> Handles<T> {
        let objects = cx.objects();
        Handles::new(
            objects.subobjects(self.base_handle()).filter_map(|object| object.cast(objects)),
        )
    }
}

impl<T: IsA<Level>> LevelExt for Obj<T> {}

pub(crate) fn actors_in(objects: &Objects, level: Obj<Level>) -> impl Iterator<Item = Obj<Actor>> {
    objects.subobjects(level).filter_map(|object| object.cast(objects))
}

/// The level's actors that are in its world.
pub(crate) fn level_members(
    objects: &Objects,
    level: Obj<Level>,
) -> impl Iterator<Item = Obj<Actor>> {
    actors_in(objects, level).filter(|&actor| {
        actor_state(objects, actor)
            .is_some_and(|state| state.record.flags.contains(Flags::IN_WORLD))
    })
}
