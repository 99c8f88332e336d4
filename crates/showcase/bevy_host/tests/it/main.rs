//! The plugin in a running app.

mod mirror;
mod schedule;

use bevy_app::App;
use bevy_host::{Game, UclassPlugin};
use uclass::prelude::*;

fn app() -> (App, Obj<World>) {
    let (objects, world) = World::for_test();
    let mut app = App::new();
    app.add_plugins(UclassPlugin).insert_resource(Game { objects, world });
    (app, world)
}

fn objects(app: &mut App) -> &mut Objects {
    &mut app.world_mut().resource_mut::<Game>().into_inner().objects
}
