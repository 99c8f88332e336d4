//! The plugin, and the systems that run the world's frames.

use std::fmt;

use bevy_app::{App, Plugin, PostUpdate};
use bevy_asset::AssetServer;
use bevy_ecs::prelude::{FromWorld, IntoScheduleConfigs, Res, ResMut, Resource, SystemSet};
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleConfigs, ScheduleLabel};
use bevy_ecs::system::ScheduleSystem;
use bevy_ecs::world::World as Ecs;
use bevy_time::Time;
use bevy_transform::TransformSystems;
use uclass_actor::prelude::*;
use uclass_asset::FileExt;
use uclass_core::{Obj, Objects};

use crate::{AssetFiles, files, sync, sync_entities};

/// Plays the [`Game`] by Bevy's time, and keeps an entity for each of its actors and scene components.
///
/// # Panics
/// When it is added, unless the app has Bevy's `TimePlugin` and `AssetPlugin`, as `DefaultPlugins` do.
#[derive(Debug)]
#[must_use]
pub struct UclassPlugin {
    schedule: InternedScheduleLabel,
    preloads: bool,
}

impl Default for UclassPlugin {
    fn default() -> Self {
        UclassPlugin { schedule: PostUpdate.intern(), preloads: cfg!(target_family = "wasm") }
    }
}

impl UclassPlugin {
    /// Runs the world's frames in another schedule than `PostUpdate`, such as `FixedPostUpdate`.
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        UclassPlugin { schedule: schedule.intern(), ..self }
    }

    /// Never waits for an asset source, which is the default on the web. The store can then read only
    /// the [`GameFile`](crate::GameFile)s that are loaded, and a [`LevelFile`](crate::LevelFile) first
    /// loads those that it names.
    pub fn preloading(self) -> Self {
        UclassPlugin { preloads: true, ..self }
    }
}

impl Plugin for UclassPlugin {
    fn build(&self, app: &mut App) {
        use TickGroup::{DuringPhysics, PostPhysics, PostUpdateWork, PrePhysics};
        use UclassSystems::{SyncAfter, SyncBefore, Tick};

        assert!(
            app.world().contains_resource::<Time>()
                && app.world().contains_resource::<AssetServer>(),
            "add `UclassPlugin` after `DefaultPlugins`, or after `TimePlugin` and `AssetPlugin`"
        );
        files::install(app, self.preloads);
        sync::install(app.world_mut());
        let frame = (
            sync_entities.in_set(SyncBefore),
            begin_frame.in_set(Tick(PrePhysics)),
            tick(PrePhysics),
            tick(DuringPhysics),
            tick(PostPhysics),
            tick(PostUpdateWork),
        );
        let last_sync = || sync_entities.in_set(SyncAfter).before(TransformSystems::Propagate);
        app.init_resource::<Game>()
            .add_systems(self.schedule, (frame.chain(), last_sync()).chain());
        if self.schedule != PostUpdate.intern() {
            app.add_systems(PostUpdate, last_sync());
        }
    }
}

/// The plugin's systems, in their order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UclassSystems {
    /// Requests levels and reloads files, in `PreUpdate`.
    Files,
    /// Brings actors and entities in step, so that the frame sees what systems have done.
    SyncBefore,
    /// Runs a tick group.
    Tick(TickGroup),
    /// Brings them in step again, before Bevy propagates transforms.
    SyncAfter,
}

/// The store, and the world in it that the app plays.
///
/// The plugin makes one whose world is playing and whose files are Bevy's assets. An app may put
/// another world or another store here at any time, and the entities follow.
#[derive(Resource)]
pub struct Game {
    /// The store.
    pub objects: Box<Objects>,
    /// The world that is ticked, and whose actors have entities.
    pub world: Obj<World>,
}

impl FromWorld for Game {
    fn from_world(ecs: &mut Ecs) -> Game {
        let mut objects = Objects::new();
        objects.set_file_source(ecs.resource::<AssetFiles>().clone());
        let world = World::create(&mut objects);
        world.start_play(&mut objects);
        Game { objects, world }
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game").field("world", &self.world).finish_non_exhaustive()
    }
}

fn begin_frame(mut game: ResMut<Game>, time: Res<Time>) {
    step(&mut game, |world, objects| world.begin_frame(objects, time.delta_secs()));
}

fn tick(group: TickGroup) -> ScheduleConfigs<ScheduleSystem> {
    let system = move |mut game: ResMut<Game>| {
        step(&mut game, |world, objects| world.tick_group(objects, group));
    };
    system.in_set(UclassSystems::Tick(group))
}

/// An app may be without a world for a while, as in a menu.
fn step(game: &mut Game, run: impl FnOnce(Obj<World>, &mut Objects) -> Result<(), WorldError>) {
    if game.world.is_valid(&game.objects)
        && let Err(error) = run(game.world, &mut game.objects)
    {
        tracing::warn!(target: "uclass::bevy", "{error}");
    }
}
