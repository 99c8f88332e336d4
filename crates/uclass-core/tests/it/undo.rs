//! Transactions, undo and redo of live objects.

use uclass_core::prelude::*;
use uclass_core::{Error, GcBudget};

use crate::fixture::*;
use crate::garage::*;
use crate::gc_fixtures::{Log, Stage, TEARDOWN, panic_on_purpose, survive};

#[test]
fn undo_and_redo_restore_values_and_pins_however_they_were_written() {
    let mut objects = store();
    let truck = objects.create::<Truck>();
    objects.set_property(truck, "colour", 4_u32).unwrap();
    let front = objects[truck].front;
    assert_round_trip(&mut objects, &[truck], |objects| {
        objects[truck].stops.push(1);
        objects[truck].fuel = 5;
        objects.set_property(truck, "size.width", 0_u32).unwrap();
        objects.revert(truck, "colour").unwrap();
        objects[truck].stops.push(2);
        front.during_hook(objects, &mut |this| this.colour = 3).unwrap();
    });
}

#[test]
fn undo_and_redo_restore_names_outers_and_order() {
    let mut objects = store();
    let trucks = [(); 2].map(|()| objects.create::<Truck>());
    let Truck { front, back, .. } = objects[trucks[0]];
    assert_round_trip(&mut objects, &trucks, |objects| {
        objects.rename(front, "Spare").unwrap();
        objects.reparent(front, trucks[1]).unwrap();
        objects.rename(back, "Front").unwrap();
    });
}

#[test]
fn undo_and_redo_restore_created_duplicated_and_destroyed_trees() {
    let mut objects = store();
    let yard = objects.create::<Part>();
    let [first, second, _] = ["A", "B", "C"].map(|it| add::<Truck>(&mut objects, yard, it));
    assert_round_trip(&mut objects, &[yard], |objects| {
        objects[second].speed = 2.0;
        objects.duplicate(second).unwrap();
        objects[second].front.destroy(objects);
        second.destroy(objects);
        first.destroy(objects);
        let namesake = add::<Wheel>(objects, yard, "B");
        objects[namesake].grip = 1.0;
        add::<Part>(objects, yard, "Brief").destroy(objects);
        objects.create_batch(NewObject::<Part>::new().subobject_of(namesake), 3).unwrap();
    });
}

#[test]
fn a_restored_subobject_leaves_no_override_behind() {
    let mut objects = store();
    let truck = objects.create::<Truck>();
    let before = state_of(&objects, &[truck]);
    step(&mut objects, |objects| {
        edit_cdo::<Truck>(objects, |truck| truck.speed = 1.0);
        objects[truck].front.destroy(objects);
    });
    for _ in 0..2 {
        objects.undo().unwrap();
        assert_eq!(state_of(&objects, &[truck]), before);
        objects.redo().unwrap();
    }
}

#[test]
fn undo_leaves_what_changed_outside_the_step() {
    let mut objects = store();
    let truck = objects.create::<Truck>();
    step(&mut objects, |objects| objects[truck].speed = 1.0);
    objects[truck].colour = 2;
    objects.undo().unwrap();
    assert_eq!((objects[truck].speed, objects[truck].colour), (0.0, 2));
}

#[test]
fn restored_objects_get_post_edit_change_and_are_not_initialised_again() {
    let mut objects = store();
    let [changed, destroyed, _] =
        ["A", "B", "C"].map(|it| objects.create_with(named::<Part>(it)).unwrap());
    step(&mut objects, |objects| {
        objects[changed].colour = 1;
        objects[changed].link = changed.upcast();
        destroyed.destroy(objects);
    });
    take_log();
    objects.undo().unwrap();
    assert_eq!(sorted_log(), ["edit A", "edit B"]);
    objects.redo().unwrap();
    assert_eq!(take_log(), ["edit A"]);
}

#[test]
fn references_to_a_restored_object_work_again() {
    let mut objects = store();
    let (truck, watcher) = (objects.create::<Truck>(), objects.create::<Part>());
    let (front, soft) = (objects[truck].front, Soft::<Wheel>::new("Truck_0/Front"));
    objects[watcher].link = front.upcast();
    let _root = watcher.root(&mut objects);
    let reach = |objects: &Objects| {
        let linked = objects[watcher].link.cast::<Wheel>(objects);
        [linked, front.downgrade().upgrade(objects), soft.resolve(objects)]
    };

    step(&mut objects, |objects| truck.destroy(objects));
    objects.collect_garbage();
    objects.create_batch(NewObject::<Truck>::new(), 100).unwrap();
    assert_eq!(reach(&objects), [None; 3]);
    assert_eq!(refusal(objects.try_get(truck).map(drop)), stale_text("Truck"));

    objects.undo().unwrap();
    objects.collect_garbage();
    assert_eq!(reach(&objects), [Some(front); 3]);
}

#[test]
fn a_root_guard_holds_a_restored_object_again() {
    let mut objects = store();
    let root = objects.create::<Part>().root(&mut objects);
    step(&mut objects, |objects| root.handle().destroy(objects));
    objects.collect_garbage();
    objects.undo().unwrap();
    objects.clear_history();
    objects.collect_garbage();
    assert!(root.handle().is_valid(&objects));
}

#[test]
fn a_parked_objects_name_is_reserved_until_its_step_is_dropped() {
    let mut objects = store();
    let bolt = objects.create_with(named::<Part>("Bolt")).unwrap();
    let other = objects.create::<Part>();
    step(&mut objects, |objects| bolt.destroy(objects));

    let taken = "\"Bolt\" cannot be a name: it is reserved for a destroyed object that an undo can \
                 bring back";
    assert_eq!(objects.find::<Part>("Bolt"), None);
    assert_eq!(refusal(objects.create_with(named::<Part>("Bolt"))), taken);
    assert_eq!(refusal(objects.rename(other, "Bolt")), taken);
    let numbered = objects.create_with(NewObject::<Part>::new().unique_name("Bolt")).unwrap();
    assert_ne!(name_of(&objects, numbered), "Bolt");

    objects.clear_history();
    objects.rename(other, "Bolt").unwrap();
}

#[test]
fn a_later_step_may_take_a_parked_objects_name() {
    let mut objects = store();
    let old = objects.create_with(named::<Part>("Bolt")).unwrap();
    step(&mut objects, |objects| old.destroy(objects));
    let new = step(&mut objects, |objects| objects.create_with(named::<Part>("Bolt")).unwrap());
    while objects.undo().unwrap().is_some() {}
    assert_eq!(objects.find("Bolt"), Some(old));
    while objects.redo().unwrap().is_some() {}
    assert_eq!(objects.find("Bolt"), Some(new));
}

#[test]
fn a_name_that_was_taken_outside_the_history_comes_back_with_a_number() {
    let mut objects = store();
    let old = objects.create_with(named::<Part>("Bolt")).unwrap();
    step(&mut objects, |objects| objects.rename(old, "Nut").unwrap());
    let new = objects.create_with(named::<Part>("Bolt")).unwrap();
    objects.undo().unwrap();
    assert_eq!(objects.find("Bolt"), Some(new));
    assert!(name_of(&objects, old).starts_with("Bolt_"));
}

#[test]
fn a_parked_object_is_torn_down_once_when_its_step_is_dropped() {
    let ways: [fn(&mut Objects); 3] = [
        Objects::clear_history,
        |objects| objects.set_history_limit(0),
        |objects| (0..100).for_each(|_| _ = step(objects, Objects::create::<Part>)),
    ];
    for drop_step in ways {
        let (mut objects, log) = (store(), Log::default());
        let (outer, inner) = (log.mortal(&mut objects, 0), log.mortal(&mut objects, 1));
        objects[outer].next = inner.upcast();
        objects.reparent(inner, outer).unwrap();
        step(&mut objects, |objects| outer.destroy(objects));
        for travel in [Objects::undo, Objects::redo] {
            objects.collect_garbage();
            travel(&mut objects).unwrap();
        }
        objects.collect_garbage();
        assert_eq!(log.all(), []);

        drop_step(&mut objects);
        objects.collect_garbage();
        assert_eq!([log.of(0), log.of(1)], [TEARDOWN; 2]);
        drop(objects);
        assert_eq!([log.of(0), log.of(1)], [TEARDOWN; 2]);
    }
}

#[test]
fn an_undone_creation_is_torn_down_when_a_new_step_ends_the_chance_to_redo() {
    let (mut objects, log) = (store(), Log::default());
    step(&mut objects, |objects| log.mortal(objects, 0));
    objects.undo().unwrap();
    objects.collect_garbage();
    assert_eq!(log.all(), []);

    step(&mut objects, Objects::create::<Part>);
    objects.collect_garbage();
    assert_eq!((objects.redo(), log.of(0)), (Ok(None), TEARDOWN.into()));
}

#[test]
fn parked_objects_are_torn_down_with_the_store() {
    let (mut objects, log) = (store(), Log::default());
    step(&mut objects, |objects| log.mortal(objects, 0).destroy(objects));
    step(&mut objects, |objects| log.mortal(objects, 1));
    objects.undo().unwrap();
    drop(objects);
    assert_eq!([log.of(0), log.of(1)], [[Stage::Begin, Stage::Finish, Stage::Drop]; 2]);
}

#[test]
fn the_history_keeps_alive_what_undo_needs_and_no_longer() {
    let mut objects = store();
    let [holder, former, parked, parkeds] = [(); 4].map(|()| objects.create::<Part>());
    (objects[holder].link, objects[parked].link) = (former.upcast(), parkeds.upcast());
    step(&mut objects, |objects| {
        objects[holder].link = Obj::null();
        parked.destroy(objects);
        objects[holder].colour = 1;
        objects.collect_garbage();
    });
    objects.collect_garbage();
    objects.undo().unwrap();
    assert_eq!(objects[holder].link, former.upcast());
    assert!(former.is_valid(&objects) && parkeds.is_valid(&objects));

    objects.clear_history();
    assert_eq!(objects.collect_garbage().unreachable, 4);
}

#[test]
fn an_undo_at_any_point_of_a_sliced_collection_loses_nothing() {
    for slices in 0.. {
        let mut objects = store();
        let [holder, parked, parkeds] = [(); 3].map(|()| objects.create::<Truck>());
        (objects[holder].link, objects[parked].link) = (parked.upcast(), parkeds.upcast());
        let _root = holder.root(&mut objects);
        step(&mut objects, |objects| parked.destroy(objects));
        let has_ended = (0..slices).any(|_| objects.collect_step(GcBudget::work(1)).is_some());
        objects.undo().unwrap();
        objects.clear_history();
        while objects.collect_step(GcBudget::work(1)).is_none() {}
        assert!(objects[parked].front.is_valid(&objects) && parkeds.is_valid(&objects));
        if has_ended {
            break;
        }
    }
}

#[test]
fn an_object_destroyed_outside_the_history_stays_destroyed() {
    let (mut objects, log) = (store(), Log::default());
    let (outer, inner) = (objects.create::<Part>(), log.mortal(&mut objects, 0));
    objects.reparent(inner, outer).unwrap();
    step(&mut objects, |objects| {
        objects[outer].colour = 1;
        inner.destroy(objects);
    });
    outer.destroy(&mut objects);
    objects.collect_garbage();
    let newcomer = objects.create::<Part>();
    objects[newcomer].colour = 5;

    for travel in [Objects::undo, Objects::redo, Objects::undo] {
        assert!(travel(&mut objects).unwrap().is_some());
        assert!(!outer.is_valid(&objects) && !inner.is_valid(&objects));
    }
    assert_eq!(objects[newcomer].colour, 5);
    objects.clear_history();
    objects.collect_garbage();
    assert_eq!(log.of(0), TEARDOWN);
}

#[test]
fn a_transaction_that_fails_or_panics_is_taken_back_and_leaves_the_history() {
    let endings: [fn() -> Result<(), &'static str>; 2] = [|| Err("no"), || panic_on_purpose()];
    for ending in endings {
        let (mut objects, log) = (store(), Log::default());
        let trucks @ [truck, cdo] = [objects.create::<Truck>(), objects.cdo()];
        step(&mut objects, Objects::create::<Part>);
        objects.undo().unwrap();
        let before = state_of(&objects, &trucks);
        let outcome = survive(|| {
            objects.transaction("Doomed", |objects| {
                objects[truck].colour = 1;
                edit(objects, cdo, |it| it.remove_subobject(it.back).unwrap());
                objects[truck].front.destroy(objects);
                log.mortal(objects, 0);
                ending()
            })
        });
        assert_ne!(outcome, Some(Ok(())));
        assert_eq!(state_of(&objects, &trucks), before);
        objects.collect_garbage();
        assert_eq!((log.of(0), objects.undo_label()), (TEARDOWN.into(), None));
        assert!(objects.redo().unwrap().is_some());
    }
}

#[test]
fn an_inner_transaction_joins_the_outer_one_or_fails_alone() {
    let mut objects = store();
    let truck = objects.create::<Truck>();
    step(&mut objects, |objects| {
        objects[truck].stops.push(1);
        step(objects, |objects| objects[truck].stops.push(2));
        let failed = objects.transaction("Inner", |objects| {
            objects[truck].stops.push(3);
            Err::<(), _>("no")
        });
        assert_eq!(failed, Err("no"));
        objects[truck].stops.push(4);
    });
    assert_eq!(objects[truck].stops, [1, 2, 4]);
    objects.undo().unwrap();
    assert_eq!((objects[truck].stops.len(), objects.undo()), (0, Ok(None)));
}

#[test]
fn steps_have_labels_and_a_limit_and_an_idle_transaction_is_none() {
    let mut objects = store();
    let part = objects.create::<Part>();
    objects.set_history_limit(2);
    for (label, colour) in [("One", 1), ("Two", 2), ("Three", 3), ("Idle", 3)] {
        let paint = |objects: &mut Objects| objects.try_get_mut(part).map(|it| it.colour = colour);
        objects.transaction(label, paint).unwrap();
    }
    assert!(objects.undo().unwrap().is_some());
    assert_eq!((objects.undo_label(), objects.redo_label()), (Some("Two"), Some("Three")));
    assert_eq!(
        (objects.undo(), objects.undo(), objects[part].colour),
        (Ok(Some(Default::default())), Ok(None), 1)
    );
}

#[test]
fn the_history_cannot_move_inside_a_transaction() {
    let mut objects = store();
    step(&mut objects, |objects| {
        assert_eq!(objects.redo(), Err(Error::HistoryBusy));
        assert_eq!(
            refusal(objects.undo()),
            "cannot undo or redo inside a transaction, an undo or a redo"
        );
    });
}

#[derive(UClass, Default)]
#[uclass(package = "undo", overrides(ObjectHooks))]
struct Meddler {
    level: u32,
    #[uproperty(transient)]
    echo: u32,
}

#[uoverride]
impl ObjectHooks for Meddler {
    fn post_edit_change(this: &mut This<Self>) {
        let (handle, objects) = (this.handle(), this.objects_mut());
        assert_eq!(objects.undo(), Err(Error::HistoryBusy));
        step(objects, |objects| objects[handle].echo += 1);
    }
}

#[test]
fn what_a_hook_does_in_answer_to_an_undo_is_no_step() {
    let mut objects = store();
    let meddler = objects.create::<Meddler>();
    step(&mut objects, |objects| objects[meddler].level = 1);
    assert_eq!(
        (objects.undo(), objects.undo_label().is_none()),
        (Ok(Some(Default::default())), true)
    );
    assert!(objects.redo().unwrap().is_some());
    assert_eq!((objects[meddler].level, objects[meddler].echo), (1, 2));
}
