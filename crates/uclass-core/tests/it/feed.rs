//! The change feed.

use uclass_core::ObjectChange::{Changed, Created, Destroyed, Relocated};
use uclass_core::prelude::*;

use crate::fixture::*;
use crate::garage::*;

/// A store with a truck in it, whose feed has just been switched on.
fn watched() -> (Box<Objects>, Obj<Truck>, [Obj; 3]) {
    let mut objects = store();
    let truck = objects.create::<Truck>();
    let tree = [truck.upcast(), objects[truck].front.upcast(), objects[truck].back.upcast()];
    objects.set_change_feed(true);
    (objects, truck, tree)
}

#[test]
fn nothing_is_reported_while_the_feed_is_off() {
    let (mut objects, truck, [root, ..]) = watched();
    assert_eq!(objects.drain_changes(), []);
    objects[truck].speed = 1.0;
    objects.set_change_feed(false);
    objects[truck].speed = 2.0;
    objects.create::<Part>().destroy(&mut objects);
    objects.set_change_feed(true);
    assert_eq!(objects.drain_changes(), []);

    objects[truck].speed = 3.0;
    objects.set_change_feed(true);
    assert_eq!(objects.drain_changes(), [Changed(root)]);
}

#[test]
fn every_way_of_creating_reports_outers_first_and_no_change_besides() {
    type Create = fn(&mut Objects, Obj<Truck>) -> Obj<Truck>;
    let ways: [Create; 4] = [
        |objects, _| objects.create(),
        |objects, _| objects.create_batch(NewObject::new(), 1).unwrap()[0],
        |objects, truck| objects.duplicate(truck).unwrap(),
        instance_of,
    ];
    for create in ways {
        let (mut objects, truck, _) = watched();
        let new = create(&mut objects, truck);
        objects[new].speed = 1.0;
        let tree = [new.upcast(), objects[new].front.upcast(), objects[new].back.upcast()];
        assert_eq!(objects.drain_changes(), tree.map(Created));
    }
}

#[test]
fn every_way_of_changing_is_reported_once_between_two_drains() {
    let ways: [fn(&mut Objects, Obj<Truck>); 6] = [
        |objects, truck| objects[truck].speed += 1.0,
        |objects, truck| objects.set_property(truck, "stops", vec![1_u32]).unwrap(),
        |objects, truck| objects.set_value(truck, "speed", &uclass_core::Value::Int(1)).unwrap(),
        |objects, truck| truck.during_hook(objects, &mut |this| this.colour += 1).unwrap(),
        |objects, _| _ = edit_cdo::<Truck>(objects, |truck| truck.speed += 1.0),
        |objects, truck| step(objects, |objects| objects[truck].speed += 1.0),
    ];
    for (number, change) in ways.into_iter().enumerate() {
        let (mut objects, truck, [root, ..]) = watched();
        for _ in 0..2 {
            change(&mut objects, truck);
            change(&mut objects, truck);
            assert_eq!(objects.drain_changes(), [Changed(root)], "way {number}");
        }
    }
}

#[test]
fn each_rename_and_move_is_reported_besides_the_one_change() {
    let (mut objects, truck, [root, ..]) = watched();
    step(&mut objects, |objects| {
        objects.rename(truck, "Lorry").unwrap();
        objects.reparent(truck, NO_OUTER).unwrap();
    });
    assert_eq!(objects.drain_changes(), [Changed(root), Relocated(root), Relocated(root)]);
    objects.undo().unwrap();
    assert_eq!(objects.drain_changes(), [Changed(root), Relocated(root), Relocated(root)]);
}

#[test]
fn reading_collecting_and_making_templates_report_nothing() {
    let (mut objects, truck, _) = watched();
    let _root = truck.root(&mut objects);
    truck.during_hook(&mut objects, &mut |this| assert_eq!(this.colour, 0)).unwrap();
    objects.get_value(truck, "speed").unwrap();
    let lorry = template::<Truck>(&mut objects, "Lorry");
    attach::<Ski>(&mut objects, lorry, "Ski");
    objects.collect_garbage();
    assert!(!lorry.is_valid(&objects));
    assert_eq!(objects.drain_changes(), []);
}

#[test]
fn destroyed_and_collected_objects_are_reported_once() {
    let (mut objects, _, [root, front, back]) = watched();
    front.destroy(&mut objects);
    assert_eq!(objects.drain_changes(), [Destroyed(front)]);
    objects.collect_garbage();
    let changes = objects.drain_changes();
    assert!(changes.len() == 2 && [root, back].iter().all(|&it| changes.contains(&Destroyed(it))));
}

#[test]
fn a_short_life_is_reported_in_order_and_the_slots_next_object_afresh() {
    let (mut objects, truck, _) = watched();
    let _root = truck.root(&mut objects);
    let brief = objects.create::<Object>();
    objects.collect_garbage();
    let next = objects.create::<Object>();
    assert_eq!(objects.drain_changes(), [Created(brief), Destroyed(brief), Created(next)]);
    objects.get_mut(next);
    assert_eq!(objects.drain_changes(), [Changed(next)]);
}

#[test]
fn subobjects_that_an_edit_adds_and_removes_are_reported() {
    let (mut objects, truck, [root, front, _]) = watched();
    let cdo = objects.cdo::<Truck>();
    attach::<Ski>(&mut objects, cdo, "Ski");
    assert_eq!(objects.drain_changes(), [Created(inner(&objects, truck, "Ski"))]);
    edit(&mut objects, cdo, |it| it.remove_subobject(it.front).unwrap());
    assert_eq!(objects.drain_changes(), [Destroyed(front), Changed(root)]);
}

#[test]
fn undo_and_redo_are_reported_and_dropping_the_history_is_not() {
    let (mut objects, truck, tree) = watched();
    step(&mut objects, |objects| truck.destroy(objects));
    assert_eq!(objects.drain_changes(), tree.map(Destroyed));
    objects.undo().unwrap();
    assert_eq!(objects.drain_changes(), tree.map(Created));
    step(&mut objects, |objects| objects[truck].speed = 1.0);
    objects.drain_changes();
    objects.undo().unwrap();
    assert_eq!(objects.drain_changes(), [Changed(tree[0])]);

    step(&mut objects, |objects| truck.destroy(objects));
    objects.drain_changes();
    objects.clear_history();
    objects.collect_garbage();
    assert_eq!(objects.drain_changes(), []);
}

#[test]
fn a_mirror_stays_true_through_a_failed_edit_and_a_replacement() {
    let (mut objects, truck, tree) = watched();
    let mut mirror = std::collections::BTreeSet::from(tree);
    for fails in [true, false] {
        let outcome = objects.cdo::<Truck>().edit_template(&mut objects, |it| {
            it.add_subobject(named::<Ski>("Ski"))?;
            it.remove_subobject(it.back)?;
            it.reclass_subobject(it.front, Class::<Wheel>::of::<SpikedWheel>())?;
            if fails { Err(uclass_core::Error::NullClass) } else { Ok(()) }
        });
        assert_eq!(outcome.is_err(), fails);
        for change in objects.drain_changes() {
            match change {
                Created(object) => assert!(mirror.insert(object)),
                Destroyed(object) => assert!(mirror.remove(&object)),
                Changed(object) | Relocated(object) => assert!(mirror.contains(&object)),
                _ => unreachable!(),
            }
        }
        assert_eq!(mirror, objects.subobjects(truck).chain([tree[0]]).collect());
    }
}
