use crate::probe::*;

/// Its child is made before its parent, and two components opt out of something.
#[derive(UClass, Default)]
struct Odd {
    #[base]
    actor: Actor,
    lazy: Obj<Part>,
}

impl Construct for Odd {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Object>("Notes");
        let [child, parent, lazy] =
            ["Child", "Parent", "Lazy"].map(|name| init.create_default_subobject::<Part>(name));
        init[child].setup_attachment(parent);
        init[child].wants_initialize = false;
        init[lazy].auto_register = false;
        self.lazy = lazy;
    }
}

#[derive(UClass, Default)]
struct Gun {
    #[base]
    part: Part,
}

impl Construct for Gun {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Part>("Scope");
    }
}

fn steps_of(name: &str) -> Vec<String> {
    let prefix = format!("{name} ");
    log().iter().filter_map(|line| line.strip_prefix(&prefix)).map(String::from).collect()
}

#[test]
fn components_are_the_subobjects_of_that_class_in_creation_order() {
    let (mut objects, world) = playing();
    let odd = spawn::<Odd>(&mut objects, world, "Odd");
    let gun = odd.add_component::<Gun>(&mut objects, "Gun").unwrap();
    odd.add_component::<Component>(&mut objects, "Brain").unwrap();
    let all = ["Child", "Parent", "Lazy", "Gun", "Scope", "Brain"];
    assert_eq!(names(&objects, odd.components::<Component>(&objects)), all);
    assert_eq!(names(&objects, odd.components::<Part>(&objects)), all[..5]);
    assert_eq!(odd.component::<Gun>(&objects), Some(gun));
    assert_eq!(odd.component::<BoxComponent>(&objects), None);
    let scope = objects.find_subobject::<Part>(gun, "Scope").unwrap();
    assert!(scope.is_component_playing(&objects) && scope.owning_actor(&objects) == odd.upcast());
    audit_allowing_opt_outs(objects);
}

/// `audit` expects every component to be initialized before it begins.
fn audit_allowing_opt_outs(objects: Box<Objects>) {
    drop(objects);
    let count = |hook| hits().iter().filter(|hit| hit.hook == hook).count();
    assert_eq!(count("begin_play"), count("end_play"));
    assert_eq!(count("initialize_component"), count("uninitialize_component"));
    assert_eq!(count("on_register"), count("on_unregister"));
    assert_eq!(count("on_component_created"), count("on_component_destroyed"));
}

#[test]
fn parents_register_first() {
    let (mut objects, world) = playing();
    spawn::<Odd>(&mut objects, world, "Odd");
    assert_eq!(log_of(&["on_register"]), ["Odd/Parent on_register", "Odd/Child on_register"]);
}

#[test]
fn the_root_is_the_named_component_else_the_first_unattached_one() {
    let (mut objects, world) = playing();
    let odd = spawn::<Odd>(&mut objects, world, "Odd");
    let root_name = |objects: &Objects| objects.name(odd.root_component(objects).unwrap()).unwrap();
    assert_eq!(root_name(&objects), "Parent");
    objects[odd].root = objects[odd].lazy.upcast();
    assert_eq!(root_name(&objects), "Lazy");
    let other = spawn::<Probe>(&mut objects, world, "Other");
    objects[odd].root = objects[other].body.upcast();
    assert_eq!(root_name(&objects), "Parent");
}

#[test]
fn an_actor_without_a_root_has_a_transform_that_its_first_scene_component_takes_over() {
    let (mut objects, world) = playing();
    let dot = world.spawn::<Dot>(&mut objects, at(1.0, 2.0, 3.0)).unwrap();
    assert_eq!(dot.root_component(&objects), None);
    assert_eq!(dot.actor_transform(&objects), Some(at(1.0, 2.0, 3.0)));
    let root = dot.add_component::<SceneComponent>(&mut objects, "Root").unwrap();
    assert_eq!(root.world_transform(&objects), Some(at(1.0, 2.0, 3.0)));
    dot.set_actor_transform(&mut objects, at(4.0, 0.0, 0.0)).unwrap();
    root.destroy(&mut objects);
    assert_eq!(dot.actor_transform(&objects), Some(at(4.0, 0.0, 0.0)));
}

#[test]
fn a_component_can_opt_out_of_initialization() {
    let (mut objects, world) = playing();
    spawn::<Odd>(&mut objects, world, "Odd").destroy(&mut objects);
    let expected = [
        "post_init_properties",
        "on_component_created",
        "on_register",
        "begin_play",
        "end_play(Destroyed)",
        "on_unregister",
        "on_component_destroyed",
    ];
    assert_eq!(steps_of("Odd/Child"), expected);
}

#[test]
fn an_unregistered_component_does_not_begin_until_it_is_registered() {
    let (mut objects, world) = playing();
    let odd = spawn::<Odd>(&mut objects, world, "Odd");
    let lazy = objects[odd].lazy;
    world.tick(&mut objects, 1.0);
    assert_eq!(steps_of("Odd/Lazy"), ["post_init_properties", "on_component_created"]);
    assert!(!lazy.is_component_registered(&objects));

    lazy.register_component(&mut objects).unwrap();
    lazy.register_component(&mut objects).unwrap();
    world.tick(&mut objects, 1.0);
    let expected = ["on_register", "initialize_component", "begin_play", "tick(1)"];
    assert_eq!(steps_of("Odd/Lazy"), expected);

    let loose = objects.create::<Part>();
    assert!(loose.register_component(&mut objects).unwrap_err().to_string().contains("no actor"));
}

#[test]
fn a_component_added_to_a_playing_actor_runs_its_missing_steps_at_once() {
    let (mut objects, world) = playing();
    let hero = world.spawn_with(&mut objects, named::<Probe>("Hero").transform(at(5.0, 0.0, 0.0)));
    in_hook("Hero/Hat", "on_component_created", |objects, hit| {
        assert_eq!(objects[hit.object.cast::<Part>(objects).unwrap()].size, 3);
    });
    let new = NewObject::<Part>::new().name("Hat");
    let hat = hero.unwrap().add_component_with(&mut objects, new, |hat| hat.size = 3).unwrap();
    let start = ["on_component_created", "on_register", "initialize_component", "begin_play"];
    assert_eq!(steps_of("Hero/Hat")[1..], start);
    assert_eq!(hat.world_transform(&objects), Some(at(5.0, 0.0, 0.0)));

    assert!(hat.destroy(&mut objects));
    world.tick(&mut objects, 1.0);
    let end = [
        "end_play(Destroyed)",
        "uninitialize_component",
        "on_unregister",
        "on_component_destroyed",
    ];
    assert_eq!(steps_of("Hero/Hat"), end);
    audit(objects);
}

#[test]
fn a_component_added_in_any_start_up_hook_begins_once() {
    for (name, hook) in [
        ("Hero", "post_init_properties"),
        ("Hero", "actor_pre_spawn"),
        ("Hero/Body", "on_component_created"),
        ("Hero/Body", "on_register"),
        ("Hero", "post_actor_created"),
        ("Hero", "on_construction"),
        ("Hero", "pre_initialize_components"),
        ("Hero/Body", "initialize_component"),
        ("Hero", "post_initialize_components"),
        ("Hero", "actor_spawned"),
        ("Hero/Body", "begin_play"),
        ("Hero", "begin_play"),
    ] {
        let (mut objects, world) = playing();
        record_events(&mut objects, world);
        in_hook(name, hook, |objects, hit| {
            hit.actor.add_component::<Part>(objects, "Hat").unwrap();
        });
        spawn::<Probe>(&mut objects, world, "Hero");
        let start = ["on_component_created", "on_register", "initialize_component", "begin_play"];
        assert_eq!(steps_of("Hero/Hat")[1..], start, "in {name} {hook}");
        audit(objects);
    }
}

#[test]
fn a_component_made_as_a_plain_subobject_during_a_spawn_catches_up() {
    for hook in ["post_actor_created", "on_construction", "post_initialize_components"] {
        let (mut objects, world) = playing();
        in_hook("Hero", hook, |objects, hit| {
            objects.create_with(NewObject::<Part>::new().subobject_of(hit.actor)).unwrap();
        });
        let hero = spawn::<Dot>(&mut objects, world, "Hero");
        assert!(hero.component::<Part>(&objects).unwrap().is_component_playing(&objects));
        audit(objects);
    }
}

#[test]
fn adding_a_component_fails_for_a_taken_name_a_dying_actor_and_a_self_destruction() {
    let (mut objects, world) = playing();
    let hero = spawn::<Probe>(&mut objects, world, "Hero");
    let taken = hero.add_component::<Part>(&mut objects, "Arm");
    assert!(matches!(taken, Err(WorldError::Object(Error::NameTaken { .. }))));

    in_hook("Hero/Hat", "begin_play", |objects, hit| assert!(hit.object.destroy(objects)));
    let gone = hero.add_component::<Part>(&mut objects, "Hat");
    assert!(matches!(gone, Err(WorldError::Destroyed { .. })));

    in_hook("Hero", "end_play", |objects, hit| {
        mark(hit.actor.add_component::<Part>(objects, "Late").unwrap_err().to_string());
    });
    hero.destroy(&mut objects);
    assert_eq!(log_of(&["mark"]), ["`World_0/Level/Hero` is being torn down mark"]);
    audit(objects);
}

/// Makes `on_construction` add two components, with the actor's power as their level and size.
fn construct_two_parts() {
    in_hook("Hero", "on_construction", |objects, hit| {
        let power = objects[hit.actor.cast::<Probe>(objects).unwrap()].power;
        for name in ["Left", "Right"] {
            let set_up = |part: &mut Part| (part.level, part.size) = (power, power);
            let part = hit.actor.add_component_with(objects, NewObject::new().name(name), set_up);
            objects.set_property(part.unwrap(), "level", power).unwrap();
        }
    });
}

#[test]
fn running_construction_again_replaces_its_components_and_keeps_their_pinned_values_by_name() {
    let (mut objects, world) = playing();
    construct_two_parts();
    let hero = world
        .spawn_with(&mut objects, named::<Probe>("Hero").set_property("power", 1_u32))
        .unwrap();
    let torch = hero.add_component::<Part>(&mut objects, "Torch").unwrap();
    let find = |objects: &Objects, name| objects.find_subobject::<Part>(hero, name).unwrap();
    let (left, right) = (find(&objects, "Left"), find(&objects, "Right"));
    objects.set_property(left, "size", 40_u32).unwrap();
    objects.set_property(left, "partner", right).unwrap();
    objects[right].size = 50;

    for power in [2, 3] {
        objects[hero].power = power;
        hero.rerun_construction(&mut objects).unwrap();
        let (left, right) = (find(&objects, "Left"), find(&objects, "Right"));
        assert_eq!((objects[left].level, objects[left].size), (power, 40));
        assert_eq!((objects[right].size, objects[left].partner), (power, right));
        assert!(left.is_component_playing(&objects));
    }
    assert!(!left.is_valid(&objects) && !right.is_valid(&objects) && torch.is_valid(&objects));
    assert_eq!(hero.components::<Part>(&objects).len(), 5);
    audit(objects);
}

#[test]
fn running_construction_again_keeps_the_actor_and_its_riders_in_place() {
    let (mut objects, world) = playing();
    in_hook("Cart", "on_construction", |objects, hit| {
        let raise = |root: &mut Part| root.relative_transform = at(0.0, 0.0, 1.0);
        hit.actor.add_component_with(objects, NewObject::new().name("Root"), raise).unwrap();
    });
    let cart = world.spawn_with(&mut objects, named::<Dot>("Cart").transform(at(5.0, 0.0, 0.0)));
    let (cart, rider) = (cart.unwrap(), spawn::<Probe>(&mut objects, world, "Rider"));
    rider.attach_to_actor(&mut objects, cart, AttachRule::KeepWorld).unwrap();
    cart.rerun_construction(&mut objects).unwrap();
    assert_eq!(cart.actor_transform(&objects), Some(at(5.0, 0.0, 1.0)));
    assert_eq!(rider.actor_transform(&objects), Some(HERE));
    assert_eq!(rider.attach_parent_actor(&objects), Some(cart.upcast()));
}

#[test]
fn construction_cannot_run_again_inside_itself_or_before_finish() {
    let (mut objects, world) = playing();
    in_hook("Hero", "on_construction", |objects, hit| {
        assert!(matches!(hit.actor.rerun_construction(objects), Err(WorldError::Refused { .. })));
    });
    spawn::<Probe>(&mut objects, world, "Hero").rerun_construction(&mut objects).unwrap();
    assert_eq!(log_of(&["on_construction"]).len(), 2);
    let pending = world.spawn_deferred::<Probe>(&mut objects, HERE).unwrap();
    assert!(pending.handle().rerun_construction(&mut objects).is_err());
}

#[test]
fn a_component_without_hooks_is_as_far_as_its_actor() {
    let (mut objects, world) = loaded();
    let level = objects.create::<Level>();
    let actor = level.place_actor::<Actor>(&mut objects, "Rock", HERE).unwrap();
    let plain = actor.add_component::<Component>(&mut objects, "Plain").unwrap();
    let off = |it: &mut Component| it.auto_register = false;
    let lazy = actor.add_component_with(&mut objects, NewObject::new(), off).unwrap();
    let state = |objects: &Objects| {
        [plain, lazy]
            .map(|it| (it.is_component_registered(objects), it.is_component_playing(objects)))
    };
    assert_eq!(state(&objects), [(false, false); 2]);
    world.add_level(&mut objects, level).unwrap();
    assert_eq!(state(&objects), [(true, false), (false, false)]);
    world.start_play(&mut objects);
    assert_eq!(state(&objects), [(true, true), (false, false)]);
    lazy.register_component(&mut objects).unwrap();
    assert_eq!(state(&objects), [(true, true); 2]);
    let _guard = world.remove_level(&mut objects, level).unwrap();
    assert_eq!(state(&objects), [(false, false); 2]);
}

#[test]
fn a_component_without_hooks_lets_go_of_riders_and_ticks_that_wait_for_it() {
    for destroy_only_the_component in [false, true] {
        let (mut objects, world) = playing();
        let horse = world.spawn::<Actor>(&mut objects, at(3.0, 0.0, 0.0)).unwrap();
        let saddle = horse.add_component::<SceneComponent>(&mut objects, "Saddle").unwrap();
        let [rider, _] = ["Rider", "Other"].map(|it| spawn::<Dot>(&mut objects, world, it));
        rider.add_component::<SceneComponent>(&mut objects, "Root").unwrap();
        rider.attach_to_actor(&mut objects, horse, AttachRule::SnapToTarget).unwrap();
        rider.add_tick_prerequisite(&mut objects, saddle).unwrap();
        world.set_timer(&mut objects, rider, 1.0, |_| mark("timer")).unwrap();
        saddle
            .change_tick_settings(&mut objects, |it| it.group = TickGroup::PostUpdateWork)
            .unwrap();
        let doomed: Obj = if destroy_only_the_component { saddle.upcast() } else { horse.upcast() };
        doomed.destroy(&mut objects);

        assert_eq!(rider.actor_transform(&objects), Some(at(3.0, 0.0, 0.0)));
        world.tick(&mut objects, 1.0);
        assert_eq!(log_of(&["tick", "mark"]), ["Other tick(1)", "Rider tick(1)", "timer mark"]);
    }
}
