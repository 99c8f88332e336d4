use uclass_core::MAX_CALL_DEPTH;

use crate::probe::*;

const START_UP: [&str; 8] = [
    "on_component_created",
    "on_register",
    "post_actor_created",
    "on_construction",
    "pre_initialize_components",
    "initialize_component",
    "post_initialize_components",
    "begin_play",
];

#[test]
fn handles_are_stale_when_destroy_returns_and_a_second_destroy_is_harmless() {
    let (mut objects, world) = playing();
    let hero = spawn::<Probe>(&mut objects, world, "Hero");
    let arm = objects[hero].arm;
    assert!(hero.destroy(&mut objects));
    assert!(!hero.is_valid(&objects) && !arm.is_valid(&objects));
    log();
    assert!(!hero.destroy(&mut objects));
    assert_eq!(log(), [""; 0]);
}

#[test]
fn an_actor_is_in_its_level_through_destroyed_and_still_knows_its_world_afterwards() {
    let (mut objects, world) = playing();
    let hero = spawn::<Probe>(&mut objects, world, "Hero");
    in_hooks(move |objects, hit| {
        if hit.is("Hero", "destroyed") || hit.is("Hero/Arm", "on_unregister") {
            mark(format!("{} {}", world.actors::<Probe>(objects).len(), hit.world == world));
        }
    });
    hero.destroy(&mut objects);
    assert_eq!(log_of(&["mark"]), ["1 true mark", "0 true mark"]);
}

#[test]
fn destroying_during_begin_play_waits_until_all_have_begun() {
    for name in ["Hero/Body", "Hero"] {
        let (mut objects, world) = playing();
        in_hook(name, "begin_play", |objects, hit| {
            assert!(hit.actor.destroy(objects));
            assert!(hit.actor.actor_status(objects).unwrap().is_being_destroyed);
        });
        let result = world.spawn_with(&mut objects, named::<Probe>("Hero"));
        assert!(matches!(result, Err(WorldError::Destroyed { .. })));
        let log = log_of(&["begin_play", "end_play"]);
        assert_eq!(log[2..4], ["Hero begin_play", "Hero end_play(Destroyed)"]);
        audit(objects);
    }
}

#[test]
fn destroying_during_an_added_components_begin_play_waits_too() {
    let (mut objects, world) = playing();
    let hero = spawn::<Dot>(&mut objects, world, "Hero");
    in_hook("Hero/Bomb", "begin_play", |objects, hit| {
        hit.actor.destroy(objects);
        assert!(hit.actor.is_valid(objects));
    });
    assert!(hero.add_component::<Part>(&mut objects, "Bomb").is_err());
    assert!(!hero.is_valid(&objects));
    audit(objects);
}

#[test]
fn destroying_in_another_hook_is_immediate_and_no_later_start_up_hook_runs() {
    for hook in
        ["post_init_properties", "actor_pre_spawn", "actor_spawned"].iter().chain(&START_UP[..7])
    {
        let (mut objects, world) = playing();
        record_events(&mut objects, world);
        in_hooks(move |objects, hit| {
            if hit.hook == *hook {
                hit.actor.destroy(objects);
                assert!(!hit.actor.is_valid(objects));
                mark("destroyed");
            }
        });
        let result = world.spawn::<Probe>(&mut objects, HERE);
        assert!(matches!(result, Err(WorldError::Destroyed { .. })), "in {hook}");
        assert_eq!(log().last().unwrap(), "destroyed mark", "in {hook}");
        audit(objects);
    }
}

#[test]
fn no_fail_returns_the_stale_handle() {
    let (mut objects, world) = playing();
    in_hook("Hero", "post_actor_created", |objects, hit| assert!(hit.actor.destroy(objects)));
    let hero = world.spawn_with(&mut objects, named::<Dot>("Hero").no_fail()).unwrap();
    assert!(!hero.is_null() && !hero.is_valid(&objects));
    let pending = world.spawn_deferred_with(&mut objects, named::<Dot>("Hero").no_fail()).unwrap();
    assert!(!pending.finish(&mut objects, HERE).unwrap().is_valid(&objects));
}

#[test]
fn a_hook_can_use_its_object_and_its_world_after_destroying_it() {
    #[derive(UClass, Default)]
    #[uclass(overrides(ActorHooks))]
    struct Shell {
        #[base]
        actor: Actor,
        pieces: u32,
    }

    #[uoverride]
    impl ActorHooks for Shell {
        fn tick(this: &mut This<Self>, _: f32) {
            this.handle().destroy(this);
            this.objects_mut().collect_garbage();
            for _ in 0..this.pieces {
                this.world().spawn::<Dot>(this, HERE).unwrap();
            }
        }
    }

    let (mut objects, world) = playing();
    spawn::<Shell>(&mut objects, world, "Shell").get_mut(&mut objects).unwrap().pieces = 2;
    world.tick(&mut objects, 1.0);
    assert_eq!(names(&objects, world.actors::<Actor>(&objects)), ["Dot_0", "Dot_1"]);
}

#[test]
fn class_defaults_and_the_persistent_level_refuse() {
    let (mut objects, world) = playing();
    let (cdo, hero) = (objects.cdo::<Probe>(), spawn::<Probe>(&mut objects, world, "Hero"));
    assert!(!cdo.destroy(&mut objects));
    let error = objects.try_destroy(world.persistent_level(&objects)).unwrap_err();
    assert!(error.to_string().contains("needs its persistent level"));
    assert!(hero.actor_status(&objects).unwrap().is_playing);
}

#[test]
fn a_long_chain_of_destructions_does_not_overflow_the_stack() {
    let (mut objects, world) = playing();
    let mut last = Obj::null();
    for _ in 0..4 * MAX_CALL_DEPTH {
        last = world.spawn_with(&mut objects, SpawnParams::<Dot>::new().owner(last)).unwrap();
    }
    in_hooks(|objects, hit| {
        if hit.hook == "end_play" {
            objects[hit.actor].owner.destroy(objects);
        }
    });
    last.destroy(&mut objects);
    assert_eq!(world.actors::<Dot>(&objects).len(), 0);
    audit(objects);
}

#[test]
fn a_spawn_whose_hook_panics_leaves_no_actor_and_a_usable_world() {
    for hook in ["post_init_properties", "actor_pre_spawn", "actor_spawned"].iter().chain(&START_UP)
    {
        let (mut objects, world) = playing();
        record_events(&mut objects, world);
        in_hooks(move |_, hit| {
            if hit.hook == *hook && hit.name.starts_with("Bad") {
                fail()
            }
        });
        assert!(fails(|| world.spawn_with(&mut objects, named::<Probe>("Bad"))), "in {hook}");
        spawn::<Dot>(&mut objects, world, "Good");
        log();
        assert!(world.tick(&mut objects, 1.0));
        assert_eq!(log(), ["Good tick(1)"]);
        assert_eq!(world.persistent_level(&objects).level_actors::<Actor>(&objects).len(), 1);
        audit(objects);
    }
}

#[test]
fn a_destruction_whose_hooks_all_panic_is_completed() {
    let (mut objects, world) = playing();
    let hero = spawn::<Probe>(&mut objects, world, "Hero");
    log();
    in_hooks(|_, _| fail());
    assert!(fails(|| hero.destroy(&mut objects)));
    assert!(!hero.is_valid(&objects));
    assert_eq!(log().len(), 10);
    audit(objects);
}

#[test]
fn a_level_enters_play_whole_though_its_hooks_panic() {
    let (mut objects, world) = playing();
    let level = level_of::<Probe>(&mut objects, &["A", "B"]);
    in_hooks(|_, _| fail());
    assert!(fails(|| world.add_level(&mut objects, level)));
    assert_eq!(log_of(&["post_load", "begin_play"]).len(), 12);
    audit(objects);
}

#[test]
fn a_store_dropped_by_a_panic_still_ends_play() {
    let (mut objects, world) = playing();
    spawn::<Dot>(&mut objects, world, "Hero");
    in_hooks(|_, _| fail());
    assert!(fails(move || world.tick(&mut objects, 1.0)));
    assert_eq!(log_of(&["end_play"]), ["Hero end_play(Quit)"]);
}
