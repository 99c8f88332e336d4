use uclass_actor::NetRole;
use uclass_core::{MAX_CALL_DEPTH, Role, StoreOptions, Value};

use crate::probe::*;

/// Its root is raised and doubled by default.
#[derive(UClass, Default)]
struct Tall {
    #[base]
    probe: Probe,
    #[uproperty(expose_on_spawn)]
    aim: [f32; 2],
    secret: u32,
}

impl Construct for Tall {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init[self.body].relative_transform = at(0.0, 0.0, 1.0).with_scale([2.0; 3]);
    }
}

#[derive(UClass, Default)]
#[uclass(abstract)]
struct Vague {
    #[base]
    actor: Actor,
}

#[derive(UClass, Default)]
#[uclass(only_for(server))]
struct Referee {
    #[base]
    actor: Actor,
}

/// The error of a spawn that must leave no trace.
#[track_caller]
fn refusal<T: IsA<Actor>>(
    objects: &mut Objects,
    world: Obj<World>,
    params: SpawnParams<T>,
) -> String {
    let before = world.persistent_level(objects).level_actors::<Actor>(objects).len();
    log();
    let error = world.spawn_with(objects, params).unwrap_err();
    assert_eq!(world.persistent_level(objects).level_actors::<Actor>(objects).len(), before);
    assert_eq!(log(), [""; 0]);
    error.to_string()
}

#[test]
fn owner_instigator_time_role_and_transform_are_set_before_the_first_component_hook() {
    let (mut objects, world) = playing();
    let [owner, instigator] =
        ["Owner", "Instigator"].map(|it| spawn::<Actor>(&mut objects, world, it));
    world.tick(&mut objects, 1.5);
    in_hook("Hero/Body", "on_component_created", move |objects, hit| {
        let (actor, status) = (&objects[hit.actor], hit.actor.actor_status(objects).unwrap());
        assert_eq!((actor.owner, actor.instigator, hit.world), (owner, instigator, world));
        assert_eq!((status.creation_time, status.net_role), (1.5, NetRole::Proxy));
        assert_eq!(hit.actor.actor_transform(objects), Some(at(1.0, 2.0, 3.0)));
        mark("checked");
    });
    let params = named::<Probe>("Hero").owner(owner).instigator(instigator).remote_owned();
    world.spawn_with(&mut objects, params.transform(at(1.0, 2.0, 3.0))).unwrap();
    assert_eq!(log_of(&["mark"]), ["checked mark"]);
    assert_eq!(owner.actor_status(&objects).unwrap().net_role, NetRole::Authority);
}

#[test]
fn the_class_can_be_chosen_at_run_time() {
    let (mut objects, world) = playing();
    let params = SpawnParams::<Probe>::new().class(Class::of::<Tall>());
    assert!(world.spawn_with(&mut objects, params).unwrap().cast::<Tall>(&objects).is_some());
    let null = SpawnParams::<Probe>::new().class(Class::null());
    assert_eq!(refusal(&mut objects, world, null), "the class is null");
}

#[test]
fn a_name_is_required_or_made_unique() {
    let (mut objects, world) = playing();
    let first = spawn::<Dot>(&mut objects, world, "Hero");
    let taken = refusal(&mut objects, world, named::<Dot>("Hero"));
    assert_eq!(taken, "the name `Hero` is taken in `World_0/Level`");
    let second = world.spawn_with(&mut objects, SpawnParams::<Dot>::new().unique_name("Hero"));
    assert_eq!(objects.name(second.unwrap()).unwrap(), "Hero_0");
    let unnamed = world.spawn::<Dot>(&mut objects, HERE).unwrap();
    assert_eq!(objects.path(unnamed).unwrap(), "World_0/Level/Dot_0");
    first.destroy(&mut objects);
    assert!(world.spawn_with(&mut objects, named::<Dot>("Hero")).is_ok());
}

#[test]
fn an_archetype_gives_its_values_and_its_root_transform() {
    let (mut objects, world) = playing();
    let model = objects.create::<Probe>();
    objects[model].power = 9;
    model.set_actor_transform(&mut objects, at(0.0, 0.0, 4.0)).unwrap();
    let archetype = objects.create_template(NewObject::<Probe>::new().template(model)).unwrap();
    let params = SpawnParams::<Probe>::new().template(archetype).transform(at(1.0, 0.0, 0.0));
    let copy = world.spawn_with(&mut objects, params).unwrap();
    assert_eq!((objects[copy].power, objects.archetype(copy)), (9, Some(archetype.upcast())));
    assert_eq!(copy.actor_transform(&objects), Some(at(1.0, 0.0, 4.0)));
}

#[test]
fn a_live_template_gives_its_values_but_not_its_place() {
    let (mut objects, world) = playing();
    in_hooks(|objects, hit| {
        if hit.hook == "on_construction" {
            hit.actor.add_component::<Part>(objects, "Hat").unwrap();
        }
    });
    let horse = spawn::<Probe>(&mut objects, world, "Horse");
    let model = world.spawn::<Tall>(&mut objects, at(50.0, 0.0, 0.0)).unwrap();
    model.attach_to_actor(&mut objects, horse, AttachRule::KeepWorld).unwrap();
    objects[model].secret = 7;
    log();

    let params = named::<Tall>("Copy").template(model).transform(at(1.0, 0.0, 0.0));
    let copy = world.spawn_with(&mut objects, params).unwrap();
    assert_eq!(objects[copy].secret, 7);
    assert_eq!(copy.actor_transform(&objects), Some(at(1.0, 0.0, 1.0).with_scale([2.0; 3])));
    assert_eq!(copy.attach_parent_actor(&objects), None);
    assert_eq!(names(&objects, copy.components::<Component>(&objects)), ["Body", "Arm", "Hat"]);
    assert_eq!(log_of(&["post_load", "post_actor_created"]), ["Copy post_actor_created"]);
    audit(objects);
}

#[test]
fn the_level_is_the_given_one_else_the_owners_else_the_persistent_one() {
    let (mut objects, world) = playing();
    let cave = objects.create::<Level>();
    world.add_level(&mut objects, cave).unwrap();
    let home = world.persistent_level(&objects);
    let owner = world.spawn_with(&mut objects, SpawnParams::<Dot>::new().level(cave)).unwrap();
    let mut level_for = |params: SpawnParams<Dot>| {
        world.spawn_with(&mut objects, params).unwrap().actor_status(&objects).unwrap().level
    };
    assert_eq!(level_for(SpawnParams::new().owner(owner)), cave);
    assert_eq!(level_for(SpawnParams::new().owner(owner).level(home)), home);
    assert_eq!(level_for(SpawnParams::new().instigator(owner)), home);
}

#[test]
fn on_construction_sees_exposed_values() {
    let (mut objects, world) = playing();
    in_hook("Hero", "on_construction", |objects, hit| {
        let hero = &objects[hit.actor.cast::<Tall>(objects).unwrap()];
        mark(format!("{} {:?}", hero.power, hero.aim));
    });
    let params =
        named::<Tall>("Hero").set_property("power", 4_u32).set_value("aim[1]", Value::Int(2));
    world.spawn_with(&mut objects, params).unwrap();
    assert_eq!(log_of(&["mark"]), ["4 [0.0, 2.0] mark"]);
}

#[test]
fn a_wrong_exposed_value_is_refused() {
    let (mut objects, world) = playing();
    let mut refuse = |params: SpawnParams<Tall>| refusal(&mut objects, world, params);
    assert_eq!(
        refuse(SpawnParams::new().set_property("secret", 1_u32)),
        "`Tall.secret` is not exposed: mark it `#[uproperty(expose_on_spawn)]`, or in a file `expose_on_spawn = true`"
    );
    assert_eq!(
        refuse(SpawnParams::new().set_property("power", 1.0_f32)),
        "`power` has type `u32`, not `f32`"
    );
    assert!(refuse(SpawnParams::new().set_property("powr", 1_u32)).contains("`power`"));

    let misfit = SpawnParams::<Tall>::new().set_value("power", Value::Int(-1));
    let error = world.spawn_with(&mut objects, misfit).unwrap_err();
    assert!(matches!(error, WorldError::Object(Error::InvalidValue { .. })));
    assert_eq!(world.persistent_level(&objects).level_actors::<Actor>(&objects).len(), 0);
}

#[test]
fn an_invalid_transform_is_refused() {
    let (mut objects, world) = playing();
    for (transform, reason) in [
        (at(f32::NAN, 0.0, 0.0), "the transform is not finite"),
        (HERE.with_scale([1.0, f32::INFINITY, 1.0]), "the transform is not finite"),
        (HERE.with_axis_angle([0.0; 3], 1.0), "the transform is not finite"),
        (HERE.with_rotation([0.0; 4]), "the rotation is not a unit quaternion"),
    ] {
        let params = SpawnParams::<Probe>::new().transform(transform).no_fail();
        assert!(refusal(&mut objects, world, params).starts_with(reason));
    }
}

#[test]
fn an_owner_instigator_or_level_from_elsewhere_is_refused() {
    let (mut objects, world) = playing();
    let other = World::create(&mut objects);
    let stranger = spawn::<Dot>(&mut objects, other, "Stranger");
    let new = SpawnParams::<Probe>::new;
    let elsewhere = "`World_1/Level/Stranger` is not in the world `World_0`";
    assert_eq!(refusal(&mut objects, world, new().owner(stranger)), elsewhere);
    assert_eq!(refusal(&mut objects, world, new().instigator(stranger)), elsewhere);
    let params = new().level(other.persistent_level(&objects));
    assert_eq!(
        refusal(&mut objects, world, params),
        "`World_1/Level` is not in the world `World_0`"
    );
    stranger.destroy(&mut objects);
    assert!(refusal(&mut objects, world, new().owner(stranger)).contains("stale"));
    assert!(refusal(&mut objects, world, new().template(Obj::<Probe>::null())).contains("null"));
}

#[test]
fn a_class_without_instances_and_a_world_that_is_gone_are_refused() {
    let (mut objects, world) = playing();
    assert!(refusal(&mut objects, world, SpawnParams::<Vague>::new()).contains("is abstract"));
    let template = objects.cdo::<World>();
    assert!(refusal(&mut objects, template, SpawnParams::<Dot>::new()).contains("not set up"));
    world.destroy(&mut objects);
    assert!(refusal(&mut objects, world, SpawnParams::<Dot>::new()).contains("stale"));

    let mut client = Objects::with_options(StoreOptions::default().role(Role::Client));
    let world = World::create(&mut client);
    assert!(refusal(&mut client, world, SpawnParams::<Referee>::new()).contains("client store"));
}

#[test]
fn a_world_being_torn_down_refuses_spawns() {
    let (mut objects, world) = playing();
    spawn::<Dot>(&mut objects, world, "Hero");
    in_hook("Hero", "end_play", |objects, hit| {
        mark(hit.world.spawn::<Dot>(objects, HERE).unwrap_err().to_string());
    });
    world.destroy(&mut objects);
    assert_eq!(log_of(&["mark"]), ["`World_0` is being torn down mark"]);
}

#[test]
fn the_roots_default_transform_is_composed_with_the_spawn_transform() {
    let (mut objects, world) = playing();
    let turned = at(10.0, 0.0, 0.0).with_axis_angle([0.0, 1.0, 0.0], 90_f32.to_radians());
    let params = SpawnParams::<Tall>::new().transform(turned.with_scale([3.0; 3]));
    let multiplied = world.spawn_with(&mut objects, params.clone()).unwrap();
    let overridden = world.spawn_with(&mut objects, params.scale_method(ScaleMethod::Override));
    let expected = turned.with_location([13.0, 0.0, 0.0]);
    assert_near(multiplied.actor_transform(&objects), expected.with_scale([6.0; 3]));
    assert_near(overridden.unwrap().actor_transform(&objects), expected.with_scale([3.0; 3]));
}

#[test]
fn an_unfinished_actor_is_listed_and_never_begins_or_ticks() {
    let (mut objects, world) = loaded();
    let pending = world.spawn_deferred::<Probe>(&mut objects, HERE).unwrap();
    let waiting = world.spawn_deferred::<Probe>(&mut objects, HERE).unwrap();
    log();
    world.start_play(&mut objects);
    world.tick(&mut objects, 1.0);
    objects.collect_garbage();
    assert_eq!(log(), [""; 0]);
    assert_eq!(world.unfinished_actors(&objects).len(), 2);

    let finished = pending.finish(&mut objects, HERE).unwrap();
    assert!(finished.actor_status(&objects).unwrap().is_playing);
    assert!(!waiting.handle().actor_status(&objects).unwrap().is_finished);
    assert!(world.unfinished_actors(&objects).eq([waiting.handle().upcast()]));
    audit(objects);
}

#[test]
fn a_dropped_pending_spawn_is_destroyed_when_the_frame_ends_and_no_save_fails_for_it() {
    use uclass_actor::persist::{Snapshot, abandoned_spawns};

    let (mut objects, world) = playing();
    let pending = world.spawn_deferred::<Probe>(&mut objects, HERE).unwrap();
    let dropped = pending.handle();
    world.set_timer(&mut objects, dropped, 5.0, |_| {}).unwrap();
    assert!(Snapshot::take(&objects, world).is_err());
    drop(pending);
    assert_eq!(abandoned_spawns(&objects, world), [dropped.upcast()]);
    assert_eq!(Snapshot::take(&objects, world).unwrap().1, [""; 0]);

    let held = world.spawn_deferred::<Probe>(&mut objects, HERE).unwrap();
    world.begin_frame(&mut objects, 1.0).unwrap();
    world.tick_group(&mut objects, TickGroup::PostPhysics).unwrap();
    assert!(dropped.is_valid(&objects));
    log();
    world.tick_group(&mut objects, TickGroup::PostUpdateWork).unwrap();
    assert!(!dropped.is_valid(&objects));
    assert_eq!(log_of(&["begin_play", "end_play", "destroyed"]).len(), 1);
    held.finish(&mut objects, HERE).unwrap();
    audit(objects);
}

#[test]
fn a_level_does_not_take_a_dropped_pending_spawn_along() {
    let (mut objects, world) = playing();
    let cave = objects.create::<Level>();
    world.add_level(&mut objects, cave).unwrap();
    drop(world.spawn_deferred_with(&mut objects, named::<Probe>("Dropped").level(cave)).unwrap());
    let _kept = world.remove_level(&mut objects, cave).unwrap();
    assert_eq!(cave.level_actors::<Actor>(&objects).len(), 0);
    audit(objects);
}

#[test]
fn only_another_transform_at_finish_moves_the_actor() {
    let (mut objects, world) = playing();
    let mut finish_at = |transform| {
        let pending = world.spawn_deferred::<Tall>(&mut objects, at(1.0, 0.0, 0.0)).unwrap();
        pending.handle().set_actor_transform(&mut objects, at(7.0, 7.0, 7.0)).unwrap();
        let actor = pending.finish(&mut objects, transform).unwrap();
        actor.actor_transform(&objects).unwrap().location
    };
    assert_eq!(finish_at(at(1.0, 0.0, 0.0)), [7.0, 7.0, 7.0]);
    assert_eq!(finish_at(at(2.0, 0.0, 0.0)), [2.0, 0.0, 1.0]);
}

#[test]
fn a_finish_that_fails_leaves_no_actor() {
    let (mut objects, world) = playing();
    let pending = world.spawn_deferred::<Probe>(&mut objects, HERE).unwrap();
    let result = pending.finish(&mut objects, at(f32::NAN, 0.0, 0.0));
    assert!(matches!(result, Err(WorldError::InvalidTransform { .. })));

    let pending = world.spawn_deferred::<Probe>(&mut objects, HERE).unwrap();
    pending.handle().destroy(&mut objects);
    let error = pending.finish(&mut objects, HERE).unwrap_err();
    assert_eq!(error.to_string(), "the new `Probe` was destroyed while it was starting up");
    assert_eq!(world.actors::<Actor>(&objects).len(), 0);
    audit(objects);
}

#[test]
fn a_pending_spawn_finishes_nothing_in_another_store_or_after_its_world() {
    let [(mut objects, world), (mut other, other_world)] = [playing(), playing()];
    let stray = world.spawn_deferred::<Probe>(&mut objects, HERE).unwrap();
    let late = other_world.spawn_deferred::<Probe>(&mut other, HERE).unwrap();
    log();
    assert!(stray.finish(&mut other, HERE).is_err());
    assert_eq!(log(), [""; 0]);
    assert_eq!(world.unfinished_actors(&objects).len(), 1);

    assert!(other_world.destroy(&mut other));
    other.collect_garbage();
    assert!(late.finish(&mut other, HERE).is_err());
    audit(objects);
}

#[test]
fn an_actor_finished_while_its_level_is_out_starts_when_that_is_back() {
    let (mut objects, world) = playing();
    record_events(&mut objects, world);
    let cave = objects.create::<Level>();
    world.add_level(&mut objects, cave).unwrap();
    let pending = world.spawn_deferred_with(&mut objects, named::<Dot>("Bat").level(cave)).unwrap();
    let _guard = world.remove_level(&mut objects, cave).unwrap();
    log();
    pending.finish(&mut objects, HERE).unwrap();
    assert_eq!(log(), [""; 0]);
    world.add_level(&mut objects, cave).unwrap();
    let hooks = ["post_load", "on_construction", "actor_spawned", "begin_play"];
    assert_eq!(log_of(&hooks), ["Bat on_construction", "Bat actor_spawned", "Bat begin_play"]);
}

#[test]
fn listeners_come_in_order_and_meet_only_live_actors() {
    let (mut objects, world) = playing();
    let listen = |objects: &mut Objects, name: &'static str| {
        let listener = move |objects: &mut Objects, actor: Obj<Actor>| {
            mark(name);
            if name == "second" && objects.name(actor).unwrap() == "Doomed" {
                actor.destroy(objects);
            }
        };
        world.listen(objects, WorldEvent::ActorSpawned, listener).unwrap()
    };
    let [first, ..] = ["first", "second", "third"].map(|name| listen(&mut objects, name));
    assert!(world.spawn_with(&mut objects, named::<Dot>("Doomed")).is_err());
    assert_eq!(log_of(&["mark", "begin_play"]), ["first mark", "second mark"]);

    let other = World::create(&mut objects);
    assert!(!other.stop_listening(&mut objects, first));
    assert!(
        world.stop_listening(&mut objects, first) && !world.stop_listening(&mut objects, first)
    );
    spawn::<Actor>(&mut objects, world, "Fine");
    assert_eq!(log(), ["second mark", "third mark"]);
}

#[test]
fn a_listener_added_during_an_event_hears_only_later_ones() {
    let (mut objects, world) = playing();
    let add_another = move |objects: &mut Objects, _| {
        world.listen(objects, WorldEvent::ActorSpawned, |_, _| mark("late")).unwrap();
    };
    world.listen(&mut objects, WorldEvent::ActorSpawned, add_another).unwrap();
    spawn::<Actor>(&mut objects, world, "A");
    assert_eq!(log(), [""; 0]);
    spawn::<Actor>(&mut objects, world, "B");
    assert_eq!(log(), ["late mark"]);
}

#[test]
fn endless_spawning_from_any_hook_meets_an_error_and_not_the_end_of_the_stack() {
    for hook in ["post_init_properties", "actor_spawned", "on_register", "begin_play"] {
        let (mut objects, world) = playing();
        record_events(&mut objects, world);
        in_hooks(move |objects, hit| {
            if hit.hook == hook
                && !hit.name.ends_with("Arm")
                && (hook == "on_register" || hit.is_on_actor())
                && let Err(error) = world.spawn::<Probe>(objects, HERE)
            {
                assert_eq!(error, WorldError::Object(Error::TooDeep));
            }
        });
        world.spawn::<Probe>(&mut objects, HERE).unwrap();
        assert_eq!(world.actors::<Probe>(&objects).len(), MAX_CALL_DEPTH, "in {hook}");
        audit(objects);
    }
}

#[test]
fn a_duplicate_joins_the_world_through_add_actor() {
    let (mut objects, world) = playing();
    let hero = spawn::<Probe>(&mut objects, world, "Hero");
    let twin = objects.duplicate(hero).unwrap();
    assert_eq!((world.actors::<Probe>(&objects).len(), twin.actor_status(&objects)), (1, None));
    let stray = objects.create_with(NewObject::<Dot>::new().name("Stray")).unwrap();
    log();

    world.add_actor(&mut objects, twin).unwrap();
    world.add_actor(&mut objects, stray).unwrap();
    assert_eq!(
        log_of(&["post_load", "on_construction", "post_actor_created"]),
        ["Stray post_load", "Stray on_construction"]
    );
    objects.collect_garbage();
    assert!(
        world.actors::<Actor>(&objects).all(|it| it.actor_status(&objects).unwrap().is_playing)
    );
    assert_eq!(names(&objects, world.actors::<Actor>(&objects)), ["Hero", "Hero_0", "Stray"]);
    assert!(matches!(world.add_actor(&mut objects, hero), Err(WorldError::AlreadyInWorld { .. })));
    audit(objects);
}
