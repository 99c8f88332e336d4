//! Plays a level in a Bevy app without a window. uclass walks the guards, a system lifts them, and the
//! entities show both: `cargo run -p uclass-bevy --example patrol`.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use uclass::bevy::prelude::*;

mod classes {
    use uclass::prelude::*;

    #[derive(UClass, Default)]
    #[uclass(overrides(ActorHooks))]
    pub struct Guard {
        #[base]
        actor: Actor,
        pub speed: f32,
    }

    impl Construct for Guard {
        fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
            init.create_default_subobject::<SceneComponent>("Body");
        }
    }

    #[uoverride]
    impl ActorHooks for Guard {
        fn tick(this: &mut This<Self>, delta: f32) {
            let step = [this.speed * delta, 0.0, 0.0];
            Actor::add_offset(this, step).expect("the step is finite");
        }
    }
}

#[derive(Component, PartialEq)]
struct Speed(f32);

fn main() -> AppExit {
    let file_path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/patrol/assets").into();
    let assets = AssetPlugin { file_path, ..AssetPlugin::default() };
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), bevy_app::ScheduleRunnerPlugin::default()))
        .add_plugins((TimePlugin, TransformPlugin, assets, UclassPlugin::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)))
        .add_systems(Startup, load)
        .add_systems(Update, lift)
        .add_systems(Last, report);
    app.for_class::<classes::Guard>().follow(|guard| Speed(guard.speed));
    app.run()
}

fn load(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(LevelFile::new(assets.load("yard.toml")));
}

fn lift(mut guards: Query<&mut Transform, With<Speed>>, time: Res<Time>) {
    guards.iter_mut().for_each(|mut guard| guard.translation.y += time.delta_secs());
}

fn report(
    level: Single<&LevelState>,
    guards: Query<(&Name, &Speed, &GlobalTransform)>,
    time: Res<Time>,
    mut exit: MessageWriter<AppExit>,
) {
    for (name, Speed(speed), place) in &guards {
        println!(
            "{:4.2} s  {name:5} at {} with speed {speed}",
            time.elapsed_secs(),
            place.translation()
        );
    }
    if let LevelState::Failed(error) = *level {
        eprintln!("{error}");
        exit.write(AppExit::error());
    } else if time.elapsed_secs() >= 2.0 {
        exit.write(AppExit::Success);
    }
}
