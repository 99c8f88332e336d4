//! uclass inside a Bevy app: the store is a resource, the tick groups are systems, and each actor has
//! an entity that mirrors it.

mod mirror;

use bevy_app::{App, First, Plugin, PostUpdate, Update};
use bevy_ecs::prelude::{IntoScheduleConfigs, Res, ResMut, Resource, Result, SystemSet};
use uclass::prelude::*;

pub use mirror::{ActorHandle, Entities, Placement};

/// The store, and the world in it that the app plays.
#[derive(Resource)]
pub struct Game {
    pub objects: Box<Objects>,
    pub world: Obj<World>,
}

/// The seconds that the next update plays. An app with a window would set it from Bevy's `Time`.
#[derive(Resource)]
pub struct FrameTime(pub f32);

/// The plugin's systems, to order others against.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Uclass {
    /// The last group is in `PostUpdate`, and the others are in `Update`.
    Tick(TickGroup),
    /// In `PostUpdate`, after the last group.
    Mirror,
}

/// Plays the [`Game`], which the app must insert.
pub struct UclassPlugin;

impl Plugin for UclassPlugin {
    fn build(&self, app: &mut App) {
        use TickGroup::{DuringPhysics, PostPhysics, PostUpdateWork, PrePhysics};
        let tick = |group| {
            let system = move |game: ResMut<Game>| -> Result {
                let Game { objects, world } = game.into_inner();
                Ok(world.tick_group(objects, group)?)
            };
            system.in_set(Uclass::Tick(group))
        };
        app.insert_resource(FrameTime(1.0 / 60.0))
            .init_resource::<Entities>()
            .add_systems(First, begin_frame)
            .add_systems(Update, (tick(PrePhysics), tick(DuringPhysics), tick(PostPhysics)).chain())
            .add_systems(
                PostUpdate,
                (tick(PostUpdateWork), mirror::update.in_set(Uclass::Mirror)).chain(),
            );
    }
}

fn begin_frame(game: ResMut<Game>, time: Res<FrameTime>) -> Result {
    let Game { objects, world } = game.into_inner();
    Ok(world.begin_frame(objects, time.0)?)
}
