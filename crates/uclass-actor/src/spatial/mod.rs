//! Finding actors by their places.
//!
//! The index only proposes candidates, in the world's order. Each is then tested as a scan would test
//! it, so no result shows whether there is an index, or what it has been through.
//!
//! | Module | Job |
//! |---|---|
//! | `index` | An R-tree of actors, which follows the store's changes |
//! | `upkeep` | Gives a world an index for as long as that saves more than it costs |

mod index;
mod upkeep;

use rstar::{AABB, Envelope};
use uclass_core::{Context, IsA, Obj, Objects};

pub(crate) use upkeep::{Moment, Spatial, candidates, keep_up, stretch};

use crate::handles::HandleOf;
use crate::world::world_members;
use crate::{Actor, Handles, World, scene};

/// A box along the axes. In `f64`, the volume of any box of `f32`s is finite, as the tree needs.
pub(crate) type Bounds = AABB<[f64; 3]>;

/// The methods of a world's handle that find actors by their locations.
///
/// Actors come in the order of [`actors`](crate::WorldQueryExt::actors), and are found where they are at
/// this moment. One whose location is not finite is never found. A world that asks often keeps an index
/// by itself.
///
/// ```
/// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
/// let (mut objects, world) = World::for_test();
/// let near = world.spawn::<Actor>(&mut objects, Transform::from_location([3.0, 4.0, 0.0]))?;
/// let far = world.spawn::<Actor>(&mut objects, Transform::from_location([9.0, 0.0, 0.0]))?;
/// assert!(world.actors_in_radius::<Actor>(&objects, [0.0; 3], 5.0).eq([near]));
/// assert!(world.actors_in_box::<Actor>(&objects, [0.0; 3], [9.0; 3]).eq([near, far]));
/// # Ok::<(), WorldError>(())
/// ```
pub trait WorldSpatialExt: HandleOf<World> {
    /// The actors of class `T` or a subclass that are at most `radius` from `centre`.
    #[doc(alias = "SphereOverlapActors")]
    fn actors_in_radius<T: IsA<Actor>>(
        self,
        cx: &(impl Context + ?Sized),
        centre: impl Into<[f32; 3]>,
        radius: f32,
    ) -> Handles<T> {
        let (centre, radius) = (centre.into().map(f64::from), f64::from(radius));
        let is_inside = |point: [f64; 3]| {
            let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - centre[axis]);
            x * x + y * y + z * z <= radius * radius
        };
        let corners = [-radius, radius].map(|offset| centre.map(|at| at + offset));
        find(cx.objects(), self.base_handle(), corners, is_inside)
    }

    /// The actors of class `T` or a subclass that are at or between `min` and `max` on every axis. A limit
    /// may be infinite.
    #[doc(alias = "BoxOverlapActors")]
    fn actors_in_box<T: IsA<Actor>>(
        self,
        cx: &(impl Context + ?Sized),
        min: impl Into<[f32; 3]>,
        max: impl Into<[f32; 3]>,
    ) -> Handles<T> {
        let corners = [min.into(), max.into()].map(|corner| corner.map(f64::from));
        find(cx.objects(), self.base_handle(), corners, |_| true)
    }

    /// Builds the index or brings it up to date, as a tick does when that pays. It changes no result, and
    /// speeds up a run of queries that follows many spawns or moves with no tick between.
    fn index_actors(self, cx: &mut (impl Context + ?Sized)) {
        keep_up(cx.objects_mut(), self.base_handle(), Moment::Request);
    }
}

impl WorldSpatialExt for Obj<World> {}

fn find<T: IsA<Actor>>(
    objects: &Objects,
    world: Obj<World>,
    [min, max]: [[f64; 3]; 2],
    is_inside: impl Fn([f64; 3]) -> bool,
) -> Handles<T> {
    // A NaN fails this too.
    if !(0..3).all(|axis| min[axis] <= max[axis]) {
        return Handles::new([]);
    }
    let region = Bounds::from_corners(min, max);
    let matching = |actor: Obj<Actor>| {
        let (found, point) = (actor.cast(objects)?, location(objects, actor)?);
        (is_inside(point) && region.contains_point(&point)).then_some(found)
    };
    match candidates(objects, world, region) {
        Some(near) => Handles::new(near.into_iter().filter_map(matching)),
        None => Handles::new(world_members(objects, world).filter_map(matching)),
    }
}

/// `None` unless it is finite.
#[inline]
fn location(objects: &Objects, actor: Obj<Actor>) -> Option<[f64; 3]> {
    let location = scene::actor_transform(objects, actor)?.location;
    location.iter().all(|at| at.is_finite()).then(|| location.map(f64::from))
}
