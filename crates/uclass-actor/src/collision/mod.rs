//! Whether there is room for a new actor.

mod geometry;
mod shapes;

use uclass_core::{Obj, Objects, Property};

pub(crate) use shapes::bounds_of_shapes;
pub use shapes::{BoxComponent, ShapeCollision, ShapeComponent, SphereComponent};

use crate::spatial::{self, Moment};
use crate::world::world_state;
use crate::{Actor, Transform, World, WorldError};

/// What a spawn does when its place is blocked.
#[doc(alias = "ESpawnActorCollisionHandlingMethod")]
#[derive(Property, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CollisionHandling {
    /// Spawns there, and does not even ask.
    #[default]
    AlwaysSpawn,
    /// Spawns in a free place nearby, or else there.
    AdjustOrSpawn,
    /// Spawns in a free place nearby, or else fails.
    AdjustOrFail,
    /// Fails.
    FailIfBlocked,
}

/// Tells spawns whether there is room. The host's physics implements it, and
/// [`set_spawn_collision`](crate::WorldSpawnExt::set_spawn_collision) gives it to a world.
///
/// An implementation reaches a physics world that the host has lent through `objects.service()`.
pub trait SpawnCollision: Send + Sync + 'static {
    /// Whether the actor would overlap something.
    fn is_blocked(&self, objects: &Objects, query: &SpawnQuery) -> bool;

    /// A location nearby at which the root of a blocked actor would be free, if one can be found.
    fn find_free_location(&self, objects: &Objects, query: &SpawnQuery) -> Option<[f32; 3]> {
        let _ = (objects, query);
        None
    }
}

/// The actor and the place that a [`SpawnCollision`] is asked about.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpawnQuery {
    /// The world to look in.
    pub world: Obj<World>,
    /// The actor whose components give the shape: the one to be copied, unless `is_placed`.
    pub actor: Obj<Actor>,
    /// The world transform that the new actor's root would have.
    pub transform: Transform,
    /// Whether `actor` is the new actor itself, whose deferred spawn is finishing. It is in the world
    /// already, and does not block itself.
    pub is_placed: bool,
}

/// Where the root goes instead, if it has to move.
pub(crate) fn find_place(
    objects: &mut Objects,
    query: &SpawnQuery,
    handling: CollisionHandling,
    no_fail: bool,
) -> Result<Option<[f32; 3]>, WorldError> {
    spatial::keep_up(objects, query.world, Moment::BeforeWork);
    let objects = &*objects;
    let Some(state) = world_state(objects, query.world) else { return Ok(None) };
    let collision = state.collision.as_deref().unwrap_or(&ShapeCollision);
    if !collision.is_blocked(objects, query) {
        return Ok(None);
    }
    if handling != CollisionHandling::FailIfBlocked
        && let Some(location) = collision.find_free_location(objects, query)
    {
        query.transform.with_location(location).validate()?;
        return Ok(Some(location));
    }
    if no_fail || handling == CollisionHandling::AdjustOrSpawn {
        return Ok(None);
    }
    let class = objects.class_info_of(query.actor).map_or("Actor", |class| class.name()).into();
    Err(WorldError::Blocked { class, location: query.transform.location })
}
