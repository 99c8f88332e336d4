//! Plays the arena's fight inside a headless Bevy app, and tells it from the entities' side.

use arena::fighter::Fighter;
use bevy_app::{App, AppExit, Last, ScheduleRunnerPlugin};
use bevy_ecs::name::Name as EntityName;
use bevy_ecs::prelude::{Local, MessageWriter, Query, Res};
use bevy_host::{ActorHandle, Game, Placement, UclassPlugin};
use uclass::prelude::*;

const TIME_LIMIT_SECONDS: f64 = 120.0;

fn main() -> Result<AppExit, Box<dyn std::error::Error>> {
    let mut objects = Objects::new();
    let world = World::create(&mut objects);
    world.load_level(&mut objects, arena::level_path())?;
    world.start_play(&mut objects);

    Ok(App::new()
        .add_plugins((ScheduleRunnerPlugin::default(), UclassPlugin))
        .insert_resource(Game { objects, world })
        .add_systems(Last, referee)
        .run())
}

/// Prints the entities every two seconds, and ends the app when one team is left.
fn referee(
    game: Res<Game>,
    entities: Query<(&ActorHandle, &EntityName, &Placement)>,
    mut next_report: Local<f64>,
    mut exit: MessageWriter<AppExit>,
) {
    let Game { objects, world } = &*game;
    let fighters = entities.iter().filter_map(|(actor, ..)| actor.0.cast::<Fighter>(objects));
    let teams: Vec<_> = fighters.map(|fighter| objects[fighter].team).collect();
    let time = world.time(objects);
    let is_over = teams.iter().all(|team| *team == teams[0]) || time > TIME_LIMIT_SECONDS;
    if time >= *next_report || is_over {
        *next_report += 2.0;
        let mut rows: Vec<_> = entities.iter().map(|(_, name, at)| (name, at.0.location)).collect();
        rows.sort_by_key(|(name, _)| name.as_str());
        println!("{time:5.2} s  {} entities", rows.len());
        rows.iter()
            .for_each(|(name, [x, y, _])| println!("  {:16} {x:6.2} {y:6.2}", name.as_str()));
    }
    if is_over {
        match teams.first().filter(|_| time <= TIME_LIMIT_SECONDS) {
            Some(team) => println!("{team:?} wins"),
            None => println!("A draw"),
        }
        exit.write(AppExit::Success);
    }
}
