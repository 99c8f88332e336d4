//! Actors and components whose data-defined classes override lifecycle hooks.

use std::sync::{Arc, Mutex};

use uclass_actor::prelude::*;
use uclass_actor::{EndPlayReason, SpawnParams};
use uclass_core::Behaviour;
use uclass_core::extend::WeakValue;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
#[uclass(package = "behaviour", overrides(ActorHooks))]
struct Mill {
    #[base]
    actor: Actor,
    turns: u32,
    ground: Event<u32>,
}

#[uoverride]
impl ActorHooks for Mill {
    fn tick(this: &mut This<Self>, _: f32) {
        this.turns += 1;
    }
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn hooks(&self, names: &[&str]) -> Behaviour {
        names.iter().fold(Behaviour::new(), |behaviour, name| {
            let log = self.clone();
            behaviour.hook(name, move |call| {
                log.0.lock().unwrap().push(format!(
                    "{}{:?}",
                    call.function().name(),
                    call.arguments()
                ));
                Ok(())
            })
        })
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

fn class<T: UClass + IsA<T>>(name: &str) -> ClassDefinition<T> {
    ClassDefinition::new(&format!("behaviour.{name}"), Class::of::<T>())
}

#[test]
fn closures_get_the_lifecycle_and_tick_apart_from_their_native_class() {
    let ((mut objects, world), log) = (World::for_test(), Log::default());
    let hooks = log.hooks(&["begin_play", "tick", "end_play"]);
    let idle = objects.define_class(class::<Mill>("Idle").behaviour(hooks), |_| Ok(())).unwrap();
    let idle = world.spawn_with(&mut objects, SpawnParams::new().class(idle)).unwrap();
    let native = world.spawn::<Mill>(&mut objects, Transform::IDENTITY).unwrap();
    world.tick(&mut objects, 0.5);
    assert_eq!((objects[idle].turns, objects[native].turns), (0, 1));
    idle.destroy(&mut objects);
    let end = format!("end_play[{:?}]", EndPlayReason::Destroyed);
    assert_eq!(log.take(), ["begin_play[]", "tick[0.5]", &end]);
}

#[test]
fn playing_objects_start_and_stop_ticking_with_their_behaviour() {
    let ((mut objects, world), log) = (World::for_test(), Log::default());
    let part = objects.define_class(class::<Component>("Part"), |_| Ok(())).unwrap();
    let add_part = |defaults: &mut uclass_core::Edit<'_, Actor>| {
        defaults.add_subobject(NewObject::new().class(part).name("Part")).map(drop)
    };
    let whole = objects.define_class(class::<Actor>("Whole"), add_part).unwrap();
    let mill = objects.define_class(class::<Mill>("Windmill"), |_| Ok(())).unwrap();
    world.spawn_with(&mut objects, SpawnParams::new().class(whole)).unwrap();
    let windmill = world.spawn_with(&mut objects, SpawnParams::new().class(mill)).unwrap();
    let classes: [Class; 3] = [part.upcast(), whole.upcast(), mill.upcast()];

    for (hooks, ticks, turns) in
        [(&[][..], 0, 1), (&["tick"], 3, 1), (&[], 0, 2), (&["tick"], 3, 2)]
    {
        classes.iter().for_each(|&class| objects.set_behaviour(class, log.hooks(hooks)).unwrap());
        world.tick(&mut objects, 1.0);
        assert_eq!((log.take().len(), objects[windmill].turns), (ticks, turns));
    }
}

#[test]
fn a_class_whose_script_is_not_loaded_is_edited_but_does_not_play() {
    let (mut objects, game) = World::for_test();
    let mill = class::<Mill>("Scripted").script("mill.luau");
    let mill = objects.define_class(mill, |_| Ok(())).unwrap();
    let error = game.spawn_with(&mut objects, SpawnParams::new().class(mill)).unwrap_err();
    assert!(
        error.to_string().contains("`mill.luau` of `behaviour.Scripted` is not loaded"),
        "{error}"
    );

    let level = objects.create::<Level>();
    objects.create_with(NewObject::new().class(mill).subobject_of(level)).unwrap();
    assert!(game.add_level(&mut objects, level).is_err());
    let editor = World::create_editor(&mut objects);
    editor.spawn_with(&mut objects, SpawnParams::new().class(mill)).unwrap();
    assert!(editor.play_in_editor(&mut objects).is_err());

    objects.set_behaviour(mill, Behaviour::new()).unwrap();
    game.add_level(&mut objects, level).unwrap();
}

#[test]
fn a_task_waits_for_an_event_by_its_path() {
    let (mut objects, world) = World::for_test();
    let mill = world.spawn::<Mill>(&mut objects, Transform::IDENTITY).unwrap();
    let task = async move |task: Task<Mill>| {
        let sacks: WeakValue = task.event_at(mill, "ground").await;
        task.with(|this| this.turns = sacks.to_typed(this.objects()).unwrap());
    };
    world.start_task(&mut objects, mill, task).unwrap();
    mill.broadcast(&mut objects, |mill| &mill.ground, 12).unwrap();
    assert_eq!(objects[mill].turns, 12);
}
