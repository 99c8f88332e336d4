//! The built-in shapes, and the answer that they give to spawns.

use glam::Vec3;
use rstar::Envelope;
use uclass_core::{Obj, Objects, UClass};

use super::geometry::{Form, Solid};
use crate::lifecycle::components_in;
use crate::spatial::{self, Bounds};
use crate::world::world_members;
use crate::{Actor, ComponentExt, SceneComponent, SpawnCollision, SpawnQuery, Transform, scene};

/// How many obstacles in turn a blocked actor is pushed out of before the search gives up.
const MOST_PUSHES: usize = 16;

/// A scene component that takes up room.
#[doc(alias = "UShapeComponent")]
#[derive(UClass, Debug)]
#[uclass(package = "uclass", abstract)]
pub struct ShapeComponent {
    #[base]
    scene: SceneComponent,
    /// Whether it blocks spawns and is blocked, as by default. Turn it off for a trigger.
    #[uproperty(category = "Shape")]
    pub blocks: bool,
}

impl Default for ShapeComponent {
    fn default() -> Self {
        ShapeComponent { scene: SceneComponent::default(), blocks: true }
    }
}

/// A sphere around the component's origin.
#[doc(alias = "USphereComponent")]
#[derive(UClass, Debug)]
#[uclass(package = "uclass")]
pub struct SphereComponent {
    #[base]
    shape: ShapeComponent,
    /// The radius, 0.5 by default, which the smallest of the three scales multiplies.
    #[uproperty(category = "Shape")]
    pub radius: f32,
}

impl Default for SphereComponent {
    fn default() -> Self {
        SphereComponent { shape: ShapeComponent::default(), radius: 0.5 }
    }
}

/// A box around the component's origin, which rotates and scales with it.
#[doc(alias = "UBoxComponent")]
#[derive(UClass, Debug)]
#[uclass(package = "uclass")]
pub struct BoxComponent {
    #[base]
    shape: ShapeComponent,
    /// Half its size along each axis, 0.5 by default.
    #[uproperty(category = "Shape")]
    pub half_extents: [f32; 3],
}

impl Default for BoxComponent {
    fn default() -> Self {
        BoxComponent { shape: ShapeComponent::default(), half_extents: [0.5; 3] }
    }
}

/// A world's answer to spawns until the host gives it another: it tests the new actor's spheres and
/// boxes against all registered ones, and adjusts by pushing the actor out of what it overlaps.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ShapeCollision;

impl SpawnCollision for ShapeCollision {
    fn is_blocked(&self, objects: &Objects, query: &SpawnQuery) -> bool {
        let own = new_actor_solids(objects, query);
        let blocks = |obstacle: Solid| own.iter().any(|own| own.escape_from(&obstacle).is_some());
        match actors_near(objects, query, &own) {
            Some(near) => obstacles(objects, query, near.into_iter()).any(blocks),
            None => obstacles(objects, query, world_members(objects, query.world)).any(blocks),
        }
    }

    fn find_free_location(&self, objects: &Objects, query: &SpawnQuery) -> Option<[f32; 3]> {
        let (own, start) = (new_actor_solids(objects, query), Vec3::from(query.transform.location));
        let (mut shift, mut around, mut has_all) = (Vec3::ZERO, Vec::new(), false);
        for _ in 0..=MOST_PUSHES {
            let moved = own.iter().map(|own| Solid { centre: own.centre + shift, ..*own });
            let moved = Vec::from_iter(moved);
            if !has_all {
                let near = actors_near(objects, query, &moved);
                has_all = near.is_none();
                let actors = near.unwrap_or_else(|| world_members(objects, query.world).collect());
                around = obstacles(objects, query, actors.into_iter()).collect();
            }
            let escapes = moved
                .iter()
                .flat_map(|own| around.iter().filter_map(|obstacle| own.escape_from(obstacle)));
            let Some(deepest) = escapes.max_by(|a, b| a.length().total_cmp(&b.length())) else {
                return Some((start + shift).into());
            };
            // Far from the origin, rounding would otherwise leave a sliver of the overlap.
            let rounding = 4.0 * f32::EPSILON * (start + shift).abs().max_element();
            shift += deepest + deepest.normalize() * rounding;
        }
        None
    }
}

fn shapes_of(objects: &Objects, actor: Obj<Actor>) -> impl Iterator<Item = Obj<ShapeComponent>> {
    let shapes =
        components_in(objects, actor.upcast()).filter_map(|component| component.cast(objects));
    shapes.filter(|&shape: &Obj<ShapeComponent>| objects[shape].blocks)
}

fn solid(objects: &Objects, shape: Obj<ShapeComponent>, at: Transform) -> Option<Solid> {
    let scale = Vec3::from(at.scale).abs();
    let form = if let Some(sphere) = shape.cast::<SphereComponent>(objects) {
        Form::Sphere { radius: objects[sphere].radius.abs() * scale.min_element() }
    } else {
        let half_extents = Vec3::from(objects[shape.cast::<BoxComponent>(objects)?].half_extents);
        Form::Box { half_extents: half_extents.abs() * scale, rotation: at.quat().normalize() }
    };
    Some(Solid { centre: at.location.into(), form })
}

/// The shapes that move with the new actor's root, where they would be.
fn new_actor_solids(objects: &Objects, query: &SpawnQuery) -> Vec<Solid> {
    let root = scene::root_of(objects, query.actor);
    let placed = |shape: Obj<ShapeComponent>| {
        let chain = || scene::self_and_ancestors(objects, shape.upcast());
        let below_root = chain().position(|(link, _)| Some(link) == root)?;
        let relative = chain().take(below_root).map(|(_, link)| link.relative_transform);
        solid(objects, shape, scene::compose(relative.chain([query.transform]))?)
    };
    let registers = |shape: &Obj<ShapeComponent>| {
        objects[*shape].auto_register || (query.is_placed && shape.is_component_registered(objects))
    };
    shapes_of(objects, query.actor).filter(registers).filter_map(placed).collect()
}

/// The actors whose shapes may touch `solids`. `None` stands for all.
fn actors_near(objects: &Objects, query: &SpawnQuery, solids: &[Solid]) -> Option<Vec<Obj<Actor>>> {
    match solids.iter().filter_map(Solid::bounds).reduce(|all, next| all.merged(&next)) {
        Some(region) => spatial::candidates(objects, query.world, region),
        None => Some(Vec::new()),
    }
}

fn obstacles(
    objects: &Objects,
    query: &SpawnQuery,
    actors: impl Iterator<Item = Obj<Actor>>,
) -> impl Iterator<Item = Solid> {
    actors
        .filter(|&actor| !(query.is_placed && actor == query.actor))
        .flat_map(|actor| shapes_of(objects, actor))
        .filter(|shape| shape.is_component_registered(objects))
        .filter_map(|shape| placed_solid(objects, shape))
}

fn placed_solid(objects: &Objects, shape: Obj<ShapeComponent>) -> Option<Solid> {
    solid(objects, shape, scene::world_transform(objects, shape.upcast())?)
}

/// Those of the actor's blocking shapes, registered or not.
pub(crate) fn bounds_of_shapes(
    objects: &Objects,
    actor: Obj<Actor>,
) -> impl Iterator<Item = Bounds> {
    shapes_of(objects, actor).filter_map(|shape| placed_solid(objects, shape)?.bounds())
}
