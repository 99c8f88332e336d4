//! Tick groups among Bevy's systems.

use bevy_app::Update;
use bevy_ecs::prelude::{IntoScheduleConfigs, ResMut};
use bevy_host::{FrameTime, Game, Uclass};
use uclass::prelude::*;

use crate::{app, objects};

#[derive(UClass, Default)]
struct Diary {
    lines: Vec<String>,
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Writer {
    #[base]
    actor: Actor,
    diary: Obj<Diary>,
}

#[uoverride]
impl ActorHooks for Writer {
    fn tick(this: &mut This<Self>, delta: f32) {
        let (diary, group) = (this.diary, this.initial_tick.group);
        this[diary].lines.push(format!("{group:?} {delta}"));
    }
}

#[test]
fn a_system_runs_between_two_tick_groups() {
    let (mut app, world) = app();
    let diary = objects(&mut app).create::<Diary>();
    for group in [TickGroup::PostUpdateWork, TickGroup::PostPhysics, TickGroup::PrePhysics] {
        let objects = objects(&mut app);
        let pending = world.spawn_deferred::<Writer>(objects, Transform::IDENTITY).unwrap();
        objects[pending.handle()].diary = diary;
        objects[pending.handle()].initial_tick.group = group;
        pending.finish(objects, Transform::IDENTITY).unwrap();
    }
    let physics = move |mut game: ResMut<Game>| game.objects[diary].lines.push("physics".into());
    let [before, after] = [TickGroup::PrePhysics, TickGroup::PostPhysics].map(Uclass::Tick);
    app.add_systems(Update, physics.after(before).before(after)).insert_resource(FrameTime(0.5));

    app.update();
    let lines = ["PrePhysics 0.5", "physics", "PostPhysics 0.5", "PostUpdateWork 0.5"];
    assert_eq!(objects(&mut app)[diary].lines, lines);
}
