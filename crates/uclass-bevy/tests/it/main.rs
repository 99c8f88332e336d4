//! The plugin in apps without a window.

mod classes;
mod files;
mod mirror;
mod random_play;
mod schedule;

use std::collections::BTreeSet;
use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::{ChildOf, Entity};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::{GlobalTransform, Transform as EntityTransform, TransformPlugin};
use uclass::bevy::prelude::*;
use uclass::prelude::*;

#[derive(UClass, Default)]
struct Cart {
    #[base]
    actor: Actor,
    load: u32,
    seat: Obj<SceneComponent>,
}

impl Construct for Cart {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let body = init.create_default_subobject::<SceneComponent>("Body");
        self.seat = init.create_default_subobject("Seat");
        init[self.seat].setup_attachment(body);
        init[self.seat].relative_transform.location = [0.0, 1.0, 0.0];
    }
}

fn app() -> App {
    app_with(App::new(), AssetPlugin::default(), UclassPlugin::default())
}

fn app_with(mut app: App, assets: AssetPlugin, plugin: UclassPlugin) -> App {
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, assets, plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(125)));
    app
}

fn game(app: &mut App) -> (&mut Objects, Obj<World>) {
    let Game { objects, world } = app.world_mut().resource_mut::<Game>().into_inner();
    (objects, *world)
}

fn objects(app: &mut App) -> &mut Objects {
    game(app).0
}

fn spawn<T: IsA<Actor>>(app: &mut App, x: f32) -> Obj<T> {
    let (objects, world) = game(app);
    world.spawn(objects, Transform::from_location([x, 0.0, 0.0])).unwrap()
}

#[track_caller]
fn entity(app: &App, object: Obj<impl UClass>) -> Entity {
    app.world().resource::<ObjectEntities>().get(object).unwrap()
}

/// Runs a frame, compares all entities with the world, and tells how many actors there are.
#[track_caller]
fn update_and_compare(app: &mut App) -> usize {
    app.update();
    let mut all = app.world_mut().query::<&Mirrors>();
    let (ecs, Game { objects, world }) = (app.world(), app.world().resource::<Game>());
    let check = |object: Obj, parent: Obj, place: Transform| {
        let (found, path) = (ecs.entity(entity(app, object)), objects.path(object).unwrap());
        let name = found.get::<bevy_ecs::name::Name>().unwrap();
        assert_eq!(name.as_str(), objects.object_name(object).unwrap().to_string());
        assert_eq!(found.get::<Mirrors>().unwrap().object(), object);
        let parent = parent.is_valid(objects).then(|| entity(app, parent));
        assert_eq!(found.get().map(ChildOf::parent), parent, "{path}");
        let shown = found.get::<GlobalTransform>().unwrap().to_matrix().to_cols_array();
        let mut pairs = shown.iter().zip(place.to_matrix().into_iter().flatten());
        assert!(
            pairs.all(|(one, other)| (one - other).abs() < 0.01),
            "{path}: {shown:?}, {place:?}"
        );
        object
    };
    let mut expected = BTreeSet::new();
    for actor in world.actors::<Actor>(objects) {
        let root = actor.root_component(objects);
        let parent = root.map(|root| objects[root].attach_parent()).unwrap_or_default();
        expected.insert(check(
            actor.upcast(),
            parent.upcast(),
            actor.actor_transform(objects).unwrap(),
        ));
        for part in actor.components::<SceneComponent>(objects) {
            let own = objects[part].attach_parent().upcast();
            let parent = if Some(part) == root { actor.upcast() } else { own };
            expected.insert(check(part.upcast(), parent, part.world_transform(objects).unwrap()));
        }
    }
    let mut mirrored: Vec<_> = all.iter(ecs).map(Mirrors::object).collect();
    mirrored.sort();
    assert_eq!(mirrored, Vec::from_iter(expected));
    world.actors::<Actor>(objects).len()
}
