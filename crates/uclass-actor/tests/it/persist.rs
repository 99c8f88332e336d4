//! Restoring a world through `persist`, without files: the objects stay, and start again as saved ones.
//! Whole save games are tested in the `uclass` crate.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use uclass_actor::WorldPhase;
use uclass_actor::persist::{self, Resumption, Snapshot, as_loaded, migrate_placement};
use uclass_core::extend::Member;

use crate::probe::*;

/// An actor without hooks, for those of others to work on.
#[derive(UClass, Default)]
pub struct Bell {
    #[base]
    actor: Actor,
    pub rung: Event<u32>,
    pub heard: u32,
    pub guard: Obj<Actor>,
    #[uproperty(transient, expose_on_spawn)]
    echo: u32,
    #[uproperty(expose_on_spawn)]
    pitch: u32,
}

#[umethods]
impl Bell {
    #[ufunction]
    fn hear(this: &mut This<Self>, strokes: u32) {
        this.heard += strokes;
    }
}

fn snapshot_of(objects: &Objects, world: Obj<World>) -> Snapshot {
    Snapshot::take(objects, world).unwrap().0
}

/// Saves and restores at once.
fn reload(objects: &mut Objects, world: Obj<World>) {
    let snapshot = snapshot_of(objects, world);
    restore_in_place(objects, world, snapshot, |_| {});
}

fn actors(objects: &Objects, world: Obj<World>) -> Vec<Obj<Actor>> {
    world.actors(objects).collect()
}

/// Gives what the script of a hook has noted.
fn noted<T>() -> (Rc<Cell<Vec<T>>>, impl Fn(T)) {
    let all = Rc::new(Cell::new(Vec::new()));
    let shared = Rc::clone(&all);
    (all, move |item| {
        let mut items = shared.take();
        items.push(item);
        shared.set(items);
    })
}

#[test]
fn all_end_before_any_is_destroyed_and_each_starts_in_the_way_that_it_came() {
    let (mut objects, world) = playing();
    let made = spawn::<Dot>(&mut objects, world, "Made");
    let placed = spawn::<Dot>(&mut objects, world, "Placed");
    let (level, snapshot) = (world.persistent_level(&objects), snapshot_of(&objects, world));
    log();
    persist::restore(&mut objects, world, |objects| {
        let ends = ["Made end_play(RemovedFromWorld)", "Placed end_play(RemovedFromWorld)"];
        assert_eq!(log(), [ends, ["Made destroyed", "Placed destroyed"]].concat());
        assert!(made.is_valid(objects) && made.actor_status(objects).is_none());
        let (placed, made) = (vec![placed.upcast()], vec![level.upcast(), made.upcast()]);
        Resumption { snapshot, placed, made, ..Resumption::default() }
    })
    .unwrap();
    assert_eq!(
        log_of(&["post_load", "post_actor_created", "on_construction", "begin_play"]),
        [
            "Placed post_load",
            "Made post_actor_created",
            "Made on_construction",
            "Made begin_play",
            "Placed begin_play"
        ]
    );
}

#[test]
fn the_clock_and_what_the_world_keeps_about_an_actor_come_back() {
    let (mut objects, world) = playing();
    world.tick(&mut objects, 0.5);
    let spark = world.spawn_with(&mut objects, named::<Dot>("Spark").remote_owned()).unwrap();
    spark.set_life_span(&mut objects, 4.0).unwrap();
    world.tick(&mut objects, 1.0);
    world.set_paused(&mut objects, true).unwrap();
    let (snapshot, status) = (snapshot_of(&objects, world), spark.actor_status(&objects));
    world.set_paused(&mut objects, false).unwrap();
    world.tick(&mut objects, 2.0);

    in_hook("Spark", "begin_play", move |objects, _| {
        assert_eq!(world.time(objects), 1.5);
        spark.set_life_span(objects, 9.0).unwrap();
    });
    restore_in_place(&mut objects, world, snapshot, |_| {});
    assert!(world.is_paused(&objects));
    assert_eq!(spark.actor_status(&objects), status);
    assert_eq!(spark.remaining_life_span(&objects), Some(3.0));
}

#[test]
fn an_actor_that_play_has_not_touched_takes_no_room_in_a_snapshot() {
    let size = |count: usize| {
        let (mut objects, world) = playing();
        let level = objects.create::<Level>();
        for at in 0..count {
            level.place_actor::<Probe>(&mut objects, format!("Probe_{at}").as_str(), HERE).unwrap();
        }
        world.add_level(&mut objects, level).unwrap();
        world.tick(&mut objects, 1.0);
        format!("{:?}", snapshot_of(&objects, world)).matches("Weak").count()
    };
    assert_eq!(size(50), size(1));
}

#[test]
fn begin_play_sees_the_saved_values_and_changes_only_transient_ones() {
    let (mut objects, world) = playing();
    let first = spawn::<Probe>(&mut objects, world, "First");
    let (second, bell) =
        (spawn::<Probe>(&mut objects, world, "Second"), spawn::<Bell>(&mut objects, world, "Bell"));
    (objects[first].power, objects[second].power) = (7, 8);
    let (seen, see) = noted();
    in_hooks(move |objects, hit| {
        if hit.is_on_actor() && hit.hook == "begin_play" {
            see((objects[first].power, objects[second].power));
        }
        if hit.is_on_actor() && ["on_construction", "begin_play"].contains(&hit.hook) {
            (objects[first].power, objects[second].power, objects[first].friend) = (1, 2, second);
            objects.set_property(bell, "heard", 3_u32).unwrap();
            objects[bell].echo = 4;
        }
    });
    reload(&mut objects, world);
    assert_eq!(seen.take(), [(7, 8), (7, 8)]);
    assert_eq!((objects[first].power, objects[first].friend), (7, Obj::null()));
    assert_eq!((objects[bell].heard, objects[bell].echo), (0, 4));
    assert_eq!(objects.is_overridden(bell, "heard"), Ok(false));
}

#[test]
fn a_binding_that_play_has_removed_stays_removed_and_one_to_a_transient_actor_is_made_again() {
    let (mut objects, world) = playing();
    let [bell, monk, deaf] =
        ["Bell", "Monk", "Deaf"].map(|name| spawn::<Bell>(&mut objects, world, name));
    in_hook("Abbot", "begin_play", move |objects, _| {
        let hud = world.spawn_with(objects, named::<Bell>("Hud").transient()).unwrap();
        for listener in [monk, deaf, hud] {
            Event::bind(objects, bell, |bell| &mut bell.rung, listener, "hear").unwrap();
        }
        objects[bell].guard = hud.upcast();
    });
    spawn::<Dot>(&mut objects, world, "Abbot");
    objects[bell].rung.remove(deaf, "hear");
    let snapshot = snapshot_of(&objects, world);
    restore_in_place(&mut objects, world, snapshot, |objects| {
        _ = objects[bell].guard.destroy(objects)
    });

    bell.broadcast(&mut objects, |bell| &bell.rung, 1).unwrap();
    let hud = objects[bell].guard.cast(&objects).unwrap();
    assert_eq!([monk, deaf, hud].map(|listener| objects[listener].heard), [1, 0, 1]);
}

#[test]
fn a_hook_gets_back_the_actors_that_it_spawned_and_those_that_died_stay_dead() {
    let (mut objects, world) = playing();
    let (spawned, note) = noted();
    in_hook("Nest", "begin_play", move |objects, _| {
        for _ in 0..3 {
            let drone = world.spawn::<Dot>(objects, HERE).unwrap();
            assert!(drone.actor_status(objects).unwrap().is_playing);
            note(drone);
        }
    });
    spawn::<Dot>(&mut objects, world, "Nest");
    let first = spawned.take();
    first[1].destroy(&mut objects);
    let before = actors(&objects, world);
    for _ in 0..2 {
        log();
        reload(&mut objects, world);
        let again = spawned.take();
        assert_eq!([again[0], again[2]], [first[0], first[2]]);
        assert_eq!(actors(&objects, world), before);
        let twin: Vec<_> =
            hits().into_iter().filter(|hit| hit.actor == again[1].upcast()).collect();
        assert!(twin.iter().any(|hit| hit.hook == "end_play"));
        assert!(twin.iter().all(|hit| hit.hook != "destroyed"));
    }
}

#[test]
fn a_spawn_that_a_hook_now_skips_does_not_shift_the_others() {
    let (mut objects, world) = playing();
    let (spawned, note) = noted();
    in_hook("Nest", "begin_play", move |objects, hit| {
        if objects[hit.actor].tags.is_empty() {
            world.spawn::<Dot>(objects, HERE).unwrap();
            objects[hit.actor].tags.push("HasQueen".into());
        }
        note(world.spawn::<Dot>(objects, HERE).unwrap());
    });
    spawn::<Dot>(&mut objects, world, "Nest");
    let first = spawned.take();
    reload(&mut objects, world);
    assert_eq!((spawned.take(), actors(&objects, world).len()), (first, 3));
}

#[test]
fn spawns_are_claimed_in_order_when_their_code_has_moved() {
    let (mut objects, world) = playing();
    let ((first, note), (second, note_again)) = (noted(), noted());
    in_hook("Nest", "begin_play", move |objects, _| {
        (0..2).for_each(|_| note(world.spawn::<Dot>(objects, HERE).unwrap()));
    });
    spawn::<Dot>(&mut objects, world, "Nest");
    in_hook("Nest", "begin_play", move |objects, _| {
        (0..2).for_each(|_| note_again(world.spawn::<Dot>(objects, HERE).unwrap()));
    });
    reload(&mut objects, world);
    assert_eq!(second.take(), first.take());
}

#[test]
fn a_claimed_spawn_is_not_blocked_by_itself_and_takes_only_transient_values() {
    let (mut objects, world) = playing();
    let (spawned, note) = noted();
    in_hook("Tower/Arm", "begin_play", move |objects, _| {
        let params = named::<Bell>("Bell").collision(CollisionHandling::FailIfBlocked);
        let params = params.set_property("echo", 1_u32).set_property("pitch", 2_u32);
        let pending = world.spawn_deferred_with(objects, params).unwrap();
        objects[pending.handle()].heard = 3;
        note(pending.finish(objects, at(1.0, 0.0, 0.0)).unwrap());
    });
    spawn::<Probe>(&mut objects, world, "Tower");
    let bell = spawned.take()[0];
    bell.add_component::<SphereComponent>(&mut objects, "Body").unwrap();
    bell.set_actor_transform(&mut objects, HERE).unwrap();
    (objects[bell].echo, objects[bell].pitch, objects[bell].heard) = (0, 20, 30);
    reload(&mut objects, world);
    assert_eq!(spawned.take(), [bell]);
    assert_eq!((objects[bell].echo, objects[bell].pitch, objects[bell].heard), (1, 20, 30));
    assert_eq!(bell.actor_transform(&objects), Some(HERE));
}

#[test]
fn a_hook_gets_back_the_components_and_subobjects_that_it_added() {
    let (mut objects, world) = playing();
    let (added, note) = noted::<[Obj; 4]>();
    in_hook("Tank", "begin_play", move |objects, &Hit { actor, .. }| {
        let gun = actor.add_component::<Part>(objects, "Gun").unwrap();
        let lost = actor.add_component::<Part>(objects, "Lost").unwrap();
        let lamp =
            actor.add_component_with(objects, NewObject::<Part>::new(), |lamp| lamp.size = 1);
        let bag = objects.create_with(NewObject::<Object>::new().subobject_of(actor).name("Bag"));
        note([gun.upcast(), lamp.unwrap().upcast(), bag.unwrap(), lost.upcast()]);
    });
    let tank = world.spawn_with(&mut objects, named::<Dot>("Tank").transform(at(2.0, 0.0, 0.0)));
    let (tank, first) = (tank.unwrap(), added.take()[0]);
    let lamp = first[1].cast::<Part>(&objects).unwrap();
    objects[lamp].size = 5;
    first[3].destroy(&mut objects);
    reload(&mut objects, world);
    assert_eq!(added.take()[0][..3], first[..3]);
    assert!(objects.subobjects(tank).eq(first[..3].iter().copied()));
    assert_eq!((objects[lamp].size, lamp.is_component_playing(&objects)), (5, true));
    assert_eq!(tank.actor_transform(&objects), Some(at(2.0, 0.0, 0.0)));
}

#[test]
fn an_actor_that_is_newer_than_the_save_starts_as_on_a_first_load() {
    let (mut objects, world) = playing();
    let bell = spawn::<Bell>(&mut objects, world, "Bell");
    let (level, snapshot) = (world.persistent_level(&objects), snapshot_of(&objects, world));
    in_hook("New", "begin_play", move |objects, hit| {
        objects[hit.actor].tags.push("Begun".into());
        objects[bell].guard = spawn::<Actor>(objects, world, "Guard");
    });
    persist::restore(&mut objects, world, |objects| {
        let made = tree(objects, world);
        level.place_actor::<Dot>(objects, "New", HERE).unwrap();
        Resumption { snapshot, made, ..Resumption::default() }
    })
    .unwrap();
    let all = actors(&objects, world);
    assert_eq!(names(&objects, all.iter().copied()), ["Bell", "New", "Guard"]);
    assert_eq!((objects[bell].guard, &*objects[all[1]].tags), (all[2], &["Begun".into()][..]));
}

#[test]
fn hooks_cannot_destroy_saved_objects_and_their_requests_are_dropped() {
    let (mut objects, world) = playing();
    let (victim, _) =
        (spawn::<Probe>(&mut objects, world, "Victim"), spawn::<Dot>(&mut objects, world, "Keg"));
    let before = tree(&objects, world);
    in_hooks(move |objects, hit| {
        if hit.name == "Keg" && ["end_play", "destroyed", "begin_play"].contains(&hit.hook) {
            if hit.hook == "begin_play" {
                objects[victim].arm.destroy(objects);
            }
            victim.destroy(objects);
            _ = world.spawn::<Dot>(objects, HERE);
            let next = objects.create::<Level>();
            world.travel(objects, next, &[]).unwrap();
        }
    });
    reload(&mut objects, world);
    assert!(world.tick(&mut objects, 1.0));
    assert_eq!(tree(&objects, world), before);
    in_hooks(|_, _| {});
    assert!(victim.destroy(&mut objects) && !victim.is_valid(&objects));
}

#[test]
fn a_restore_is_completed_before_a_panic_goes_on() {
    for hook in ["end_play", "destroyed", "post_actor_created", "begin_play"] {
        let (mut objects, world) = playing();
        let [bad, good] = ["Bad", "Good"].map(|name| spawn::<Probe>(&mut objects, world, name));
        in_hook("Bad", hook, move |objects, hit| {
            objects[good].power = if hit.hook == "begin_play" { 9 } else { 0 };
            fail()
        });
        assert!(fails(|| reload(&mut objects, world)));
        assert!([bad, good].iter().all(|actor| actor.actor_status(&objects).unwrap().is_playing));
        assert!(objects[good].power == 0 && world.tick(&mut objects, 1.0));
        in_hooks(|_, _| {});
    }
}

#[test]
fn a_world_whose_objects_could_not_be_replaced_is_left_with_an_empty_level() {
    let (mut objects, world) = playing();
    assert!(fails(|| persist::restore(&mut objects, world, |_| fail())));
    assert_eq!(world.levels(&objects).len(), 1);
    assert!(world.spawn::<Dot>(&mut objects, HERE).is_ok() && world.tick(&mut objects, 1.0));
}

#[test]
fn a_world_can_go_back_to_before_its_play_and_then_begins_for_the_first_time() {
    let (mut objects, world) = loaded();
    let probe = spawn::<Probe>(&mut objects, world, "Probe");
    let snapshot = snapshot_of(&objects, world);
    world.start_play(&mut objects);
    restore_in_place(&mut objects, world, snapshot, |_| {});
    assert_eq!(world.phase(&objects), Some(WorldPhase::Loaded));
    in_hook("Probe", "begin_play", move |objects, _| objects[probe].power = 3);
    world.start_play(&mut objects);
    assert_eq!(objects[probe].power, 3);
}

#[test]
fn an_actor_that_only_lay_in_a_level_stays_out_of_the_world() {
    let (mut objects, world) = playing();
    let new = NewObject::<Dot>::new().subobject_of(world.persistent_level(&objects));
    let outsider = objects.create_with(new).unwrap();
    reload(&mut objects, world);
    assert_eq!(outsider.actor_status(&objects), None);
}

#[test]
fn children_keep_their_order_and_one_whose_parent_is_gone_keeps_its_place() {
    let (mut objects, world) = playing();
    let [cart, lost, a, b, orphan] =
        ["Cart", "Lost", "A", "B", "Orphan"].map(|name| spawn::<Probe>(&mut objects, world, name));
    lost.set_actor_transform(&mut objects, at(5.0, 0.0, 0.0)).unwrap();
    let pairs = [(b, cart), (a, cart), (orphan, lost)];
    for (child, parent) in pairs {
        child.attach_to_actor(&mut objects, parent, AttachRule::SnapToTarget).unwrap();
    }
    let snapshot = snapshot_of(&objects, world);
    let report = persist::restore(&mut objects, world, |objects| {
        for (child, parent) in pairs {
            let (child, parent) = (objects[child].body, objects[parent].body);
            objects[child].setup_attachment(parent);
            objects[child].relative_transform = HERE;
        }
        lost.destroy(objects);
        Resumption { snapshot, made: tree(objects, world), ..Resumption::default() }
    });
    assert_eq!(names(&objects, cart.attached_actors(&objects)), ["B", "A"]);
    assert_eq!(orphan.actor_transform(&objects), Some(at(5.0, 0.0, 0.0)));
    assert_eq!(report.unwrap().detached, [objects[orphan].body.upcast()]);
}

#[test]
fn an_actor_that_has_gained_a_root_keeps_its_place() {
    let (mut objects, world) = playing();
    let dot = world.spawn::<Dot>(&mut objects, at(3.0, 0.0, 0.0)).unwrap();
    let snapshot = snapshot_of(&objects, world);
    persist::restore(&mut objects, world, |objects| {
        let made = tree(objects, world);
        objects.create_with(NewObject::<Part>::new().subobject_of(dot)).unwrap();
        Resumption { snapshot, made, ..Resumption::default() }
    })
    .unwrap();
    assert!(dot.root_component(&objects).is_some());
    assert_eq!(dot.actor_transform(&objects), Some(at(3.0, 0.0, 0.0)));
}

#[test]
fn what_a_snapshot_says_of_a_placeholder_goes_into_the_next_one() {
    let (mut objects, world) = playing();
    world.tick(&mut objects, 1.0);
    let ghost = world.spawn_with(&mut objects, named::<Dot>("Ghost").remote_owned()).unwrap();
    let (level, status) = (world.persistent_level(&objects), ghost.actor_status(&objects));
    let stand_in = objects.create::<Object>();
    let holder = objects.create::<Holder>();
    objects[holder].snapshot = snapshot_of(&objects, world);

    let snapshot = replaced(&mut objects, holder, ghost.upcast(), stand_in);
    persist::restore(&mut objects, world, |objects| {
        let shelf = objects.create::<Level>();
        objects.reparent(ghost, shelf).unwrap();
        objects.reparent(stand_in, level).unwrap();
        let (made, placeholders) = (tree(objects, world), vec![stand_in]);
        Resumption { snapshot, made, placeholders, ..Resumption::default() }
    })
    .unwrap();

    objects[holder].snapshot = snapshot_of(&objects, world);
    let snapshot = replaced(&mut objects, holder, stand_in, ghost.upcast());
    restore_in_place(&mut objects, world, snapshot, |objects| {
        objects.reparent(ghost, level).unwrap()
    });
    assert_eq!(ghost.actor_status(&objects), status);
}

#[derive(UClass, Default)]
struct Holder {
    snapshot: Snapshot,
}

/// The holder's snapshot, with its facts about `old` turned into facts about `new`.
fn replaced(objects: &mut Objects, holder: Obj<Holder>, old: Obj, new: Obj) -> Snapshot {
    let subjects = (0..).map(|at| format!("snapshot.facts.0[{at}].0"));
    for subject in subjects {
        let Ok(object) = objects.get_property::<Weak>(holder, &subject) else { break };
        if object == old.downgrade() {
            objects.set_property(holder, &subject, new.downgrade()).unwrap();
        }
    }
    objects[holder].snapshot.clone()
}

#[test]
fn a_save_of_format_1_holds_only_its_own_leaves_of_a_placed_actor() {
    let (mut objects, world) = playing();
    world.tick(&mut objects, 1.0);
    let (tower, guard) = (
        spawn::<Probe>(&mut objects, world, "Tower"),
        spawn::<Probe>(&mut objects, world, "Guard"),
    );
    objects[tower].power = 7;
    let members = Member::all(objects.class_info_of(tower).unwrap());
    let power = members.into_iter().find(|member| member.name == "power").unwrap().leaves;
    let only = Some(HashMap::from([(tower.upcast(), power.collect())]));
    let snapshot = snapshot_of(&objects, world);
    in_hook("Tower", "begin_play", move |objects, _| {
        let guard = world.spawn(objects, HERE).unwrap();
        (objects[tower].power, objects[tower].friend) = (100, guard);
    });
    persist::restore(&mut objects, world, |objects| {
        let (placed, mut made) = (tree(objects, tower), tree(objects, world));
        made.retain(|object| !placed.contains(object));
        Resumption { snapshot, placed, made, only, ..Resumption::default() }
    })
    .unwrap();
    assert_eq!((objects[tower].power, objects[tower].friend), (7, guard));
    assert_eq!(actors(&objects, world).len(), 2);
}

#[test]
fn checking_finds_what_keeps_a_snapshot_from_being_restored() {
    let (mut objects, world) = playing();
    let cave = objects.create::<Level>();
    world.add_level(&mut objects, cave).unwrap();
    let snapshot = snapshot_of(&objects, world);
    assert!(snapshot.levels().eq(world.levels(&objects).map(Obj::downgrade)));
    assert_eq!(snapshot.check(&objects, world).errors, [""; 0]);
    assert_eq!(Snapshot::default().check(&objects, world).errors, ["a world needs a level"]);
    let editor = World::create_editor(&mut objects);
    assert!(snapshot.check(&objects, editor).errors[0].ends_with("the game was saved in play"));
    cave.destroy(&mut objects);
    let errors = snapshot.check(&objects, world).errors;
    assert_eq!(errors, ["one of the world's levels is not in the save"]);
}

#[test]
fn a_restore_is_refused_in_a_frame_and_in_a_transaction() {
    let (mut objects, world) = playing();
    let refusal = |objects: &mut Objects| {
        persist::restore(objects, world, |_| unreachable!()).unwrap_err().to_string()
    };
    let in_transaction = objects.transaction("Edit", |objects| Ok::<_, Error>(refusal(objects)));
    assert!(in_transaction.unwrap().contains("a transaction is open"));
    world.begin_frame(&mut objects, 1.0).unwrap();
    assert!(refusal(&mut objects).contains("do it between frames"));
}

#[test]
fn a_placement_from_before_the_root_moves_to_the_root_once() {
    let mut objects = Objects::new();
    let actor = objects.create::<Probe>();
    objects.set_property(actor, "rootless_transform", at(4.0, 0.0, 0.0)).unwrap();
    for _ in 0..2 {
        migrate_placement(&mut objects, actor.upcast());
        assert_eq!(actor.actor_transform(&objects), Some(at(4.0, 0.0, 0.0)));
        assert_eq!(objects[actor].rootless_transform(), Transform::IDENTITY);
    }
}

#[test]
fn a_save_leaves_out_that_a_placed_actor_has_been_constructed() {
    let (mut objects, world) = playing();
    let probe = spawn::<Probe>(&mut objects, world, "Probe");
    assert_eq!(as_loaded(&objects, probe.upcast()), ["constructed", "construction"]);
    assert_eq!(as_loaded(&objects, objects[probe].body.upcast()), [""; 0]);
}
