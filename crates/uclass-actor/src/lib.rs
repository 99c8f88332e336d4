//! Worlds, levels, actors and components, and the lifecycle that runs their hooks.
//!
//! Most programs depend on the `uclass` crate instead, which has the manual.
//!
//! ```
//! use uclass_actor::prelude::*;
//! use uclass_core::prelude::*;
//!
//! #[derive(UClass, Default)]
//! #[uclass(overrides(ActorHooks))]
//! struct Candle { #[base] actor: Actor, burnt: f32 }
//!
//! #[uoverride]
//! impl ActorHooks for Candle {
//!     fn tick(this: &mut This<Self>, delta: f32) {
//!         this.burnt += delta;
//!     }
//! }
//!
//! let (mut objects, world) = World::for_test();
//! let candle = world.spawn::<Candle>(&mut objects, Transform::IDENTITY)?;
//! world.tick(&mut objects, 0.25);
//! assert_eq!(objects[candle].burnt, 0.25);
//! # Ok::<(), WorldError>(())
//! ```
//!
//! Everything here is a method of a handle, brought in by the traits of the [`prelude`]. A query
//! gives `None`, null, `false` or nothing for a null or stale handle; a change gives an error.

#![forbid(unsafe_code)]

mod actor;
mod collision;
mod component;
mod error;
mod handles;
mod level;
mod lifecycle;
pub mod persist;
mod privileged;
mod scene;
#[cfg(feature = "serde")]
mod serde_impls;
mod snapshot;
mod spatial;
mod spawn;
mod tasks;
mod tick;
mod transform;
mod verbs;
mod veto;
mod world;

pub use actor::{Actor, ActorExt, ActorHooks, ActorStatus, EndPlayReason, NetRole};
pub use collision::{
    BoxComponent, CollisionHandling, ShapeCollision, ShapeComponent, SpawnCollision, SpawnQuery,
    SphereComponent,
};
pub use component::{Component, ComponentExt, ComponentHooks};
pub use error::WorldError;
pub use handles::Handles;
pub use level::{Level, LevelExt};
pub use scene::{AttachRule, SceneComponent, SceneComponentExt};
pub use spatial::WorldSpatialExt;
pub use spawn::{PendingSpawn, ScaleMethod, SpawnParams, WorldSpawnExt};
pub use tasks::{IntoSeconds, Task, TaskHandle, Winner, WorldTaskExt};
pub use tick::{
    FrameTimes, ParallelTick, TickCommands, TickExt, TickGroup, TickSettings, TimerHandle,
    WorldTickExt, WorldTimerExt,
};
pub use transform::Transform;
pub use veto::DestroyVeto;
pub use world::{
    ListenerHandle, ObjWorldExt, ThisWorldExt, Travel, World, WorldEvent, WorldEventExt, WorldExt,
    WorldKind, WorldPhase, WorldQueryExt,
};

/// What gameplay code needs, with the traits that put methods on handles.
pub mod prelude {
    pub use crate::{
        Actor, ActorExt, ActorHooks, AttachRule, BoxComponent, CollisionHandling, Component,
        ComponentExt, ComponentHooks, EndPlayReason, Level, LevelExt, ObjWorldExt, ParallelTick,
        PendingSpawn, ScaleMethod, SceneComponent, SceneComponentExt, SpawnParams, SphereComponent,
        Task, TaskHandle, ThisWorldExt, TickCommands, TickExt, TickGroup, TickSettings,
        TimerHandle, Transform, Travel, Winner, World, WorldError, WorldEvent, WorldEventExt,
        WorldExt, WorldQueryExt, WorldSpatialExt, WorldSpawnExt, WorldTaskExt, WorldTickExt,
        WorldTimerExt,
    };
}
