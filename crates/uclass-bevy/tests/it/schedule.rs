//! The world's frames among Bevy's systems.

use bevy_app::{FixedPostUpdate, PostUpdate, Update};
use bevy_ecs::prelude::{IntoScheduleConfigs, Query, With};
use bevy_time::{Fixed, Time};
use uclass::bevy::sync_entities;

use super::*;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Walker {
    #[base]
    actor: Actor,
    /// The delta and the place at each tick.
    ticks: Vec<(f32, f32)>,
}

#[uoverride]
impl ActorHooks for Walker {
    fn tick(this: &mut This<Self>, delta: f32) {
        let x = Actor::location(this).unwrap()[0];
        this.ticks.push((delta, x));
        Actor::add_offset(this, [1.0, 0.0, 0.0]).unwrap();
    }
}

fn push(mut all: Query<&mut EntityTransform, With<Mirrors>>) {
    all.iter_mut().for_each(|mut transform| transform.translation.x += 10.0);
}

#[test]
fn a_tick_gets_bevys_delta_and_adds_to_what_a_system_has_done() {
    let mut app = app();
    app.add_systems(Update, push);
    let walker = spawn::<Walker>(&mut app, 0.0);
    (0..3).for_each(|_| _ = update_and_compare(&mut app));
    assert_eq!(objects(&mut app)[walker].ticks, [(0.0, 0.0), (0.125, 11.0), (0.125, 22.0)]);
}

#[test]
fn physics_runs_between_two_tick_groups() {
    let mut app = app();
    let [before, after] = [TickGroup::PrePhysics, TickGroup::PostPhysics].map(UclassSystems::Tick);
    let physics = (sync_entities, push, sync_entities).chain();
    app.add_systems(PostUpdate, physics.after(before).before(after));
    let [early, late] = [TickGroup::PrePhysics, TickGroup::PostPhysics].map(|group| {
        let (objects, world) = game(&mut app);
        let pending = world.spawn_deferred::<Walker>(objects, Transform::IDENTITY).unwrap();
        let walker = pending.handle();
        objects[walker].initial_tick.group = group;
        pending.finish(objects, Transform::IDENTITY).unwrap();
        walker
    });
    update_and_compare(&mut app);
    assert_eq!([early, late].map(|walker| objects(&mut app)[walker].ticks[0].1), [0.0, 10.0]);
}

#[test]
fn a_fixed_schedule_ticks_by_its_own_step() {
    let plugin = UclassPlugin::default().in_schedule(FixedPostUpdate);
    let mut app = app_with(App::new(), AssetPlugin::default(), plugin);
    app.insert_resource(Time::<Fixed>::from_seconds(0.0625));
    let walker = spawn::<Walker>(&mut app, 0.0);
    (0..2).for_each(|_| _ = update_and_compare(&mut app));
    assert_eq!(objects(&mut app)[walker].ticks, [(0.0625, 0.0), (0.0625, 1.0)]);
}

#[test]
#[should_panic = "add `UclassPlugin` after `DefaultPlugins`"]
fn a_plugin_that_comes_too_early_says_so() {
    App::new().add_plugins(UclassPlugin::default());
}
