//! Collecting in slices, with changes in between.

use std::time::Duration;

use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, GcBudget, PropertyDefinition};

use crate::gc_fixtures::*;

/// Lets `change` see a rooted object and a stray one after each slice of marking in turn. The object
/// that it returns, and whatever that refers to, must survive.
fn at_each_moment(change: impl Fn(&mut Objects, Obj<Knot>, Obj<Knot>) -> Obj<Knot>) {
    for moment in 1.. {
        let mut objects = Objects::new();
        let (keeper, _root) = rooted::<Knot>(&mut objects);
        objects[keeper].list = (0..5).map(|_| objects.create::<Knot>().upcast()).collect();
        objects[keeper].map = [(0, objects.create())].into();
        let (stray, baggage) = (objects.create::<Knot>(), objects.create::<Object>());
        objects[stray].next = baggage;
        let mut saved = None;
        run_cycle(&mut objects, 1, |objects, slice| {
            if slice == moment && stray.is_valid(objects) {
                saved = Some(change(objects, keeper, stray));
            }
        });
        let Some(saved) = saved else { return assert!(moment > 5) };
        assert!(saved.is_valid(&objects) && baggage.is_valid(&objects), "after slice {moment}");
    }
}

#[test]
fn an_object_upgraded_from_a_weak_handle_during_marking_survives() {
    at_each_moment(|objects, keeper, stray| {
        objects[keeper].next = stray.downgrade().upgrade(objects).unwrap().upcast();
        stray
    });
}

#[test]
fn a_reference_set_by_reflection_or_in_a_hook_during_marking_counts() {
    at_each_moment(|objects, keeper, stray| {
        objects.set_property(keeper, "list[0]", stray.upcast::<Object>()).unwrap();
        stray
    });
    at_each_moment(|objects, keeper, stray| {
        keeper.perform(objects, &mut |this| this.next = stray.upcast()).unwrap();
        stray
    });
}

#[test]
fn an_object_rooted_during_marking_survives() {
    let roots = std::cell::RefCell::new(Vec::new());
    at_each_moment(|objects, _, stray| {
        roots.borrow_mut().push(stray.root(objects));
        stray
    });
}

#[test]
fn an_object_duplicated_during_marking_keeps_what_it_refers_to() {
    at_each_moment(|objects, keeper, stray| {
        let copy = objects.duplicate(stray).unwrap();
        objects[keeper].next = copy.upcast();
        copy
    });
}

#[test]
fn an_object_created_during_marking_keeps_its_outer() {
    at_each_moment(|objects, keeper, stray| {
        objects[keeper].next = inside(objects, stray);
        stray
    });
}

#[test]
fn reparenting_during_marking_keeps_the_new_outer() {
    at_each_moment(|objects, keeper, stray| {
        objects.reparent(keeper, stray).unwrap();
        stray
    });
    // Without references of its own, this one is never scanned again.
    at_each_moment(|objects, keeper, stray| {
        let pebble = objects[keeper].map[&0];
        objects.reparent(pebble, stray).unwrap();
        stray
    });
}

#[test]
fn a_property_that_a_data_defined_class_adds_counts_when_set_during_marking() {
    for moment in 1..10 {
        let mut objects = Objects::new();
        let definition = ClassDefinition::<Object>::new("game.Leashed", Class::of::<Object>())
            .property(PropertyDefinition::new("pet", Obj::<Object>::null()));
        let class = objects.define_class(definition, |_| Ok(())).unwrap();
        let owner = objects.create_with(NewObject::new().class(class)).unwrap();
        let (_root, (ballast, _ballast)) = (owner.root(&mut objects), rooted::<Knot>(&mut objects));
        objects[ballast].list = vec![Obj::null(); 1000];
        let pet = objects.create::<Object>();
        run_cycle(&mut objects, 10, |objects, slice| {
            if slice == moment {
                objects.set_property(owner, "pet", pet).unwrap();
            }
        });
        assert_eq!(objects.collect_garbage().unreachable, 0);
        assert!(pet.is_valid(&objects));
    }
}

#[test]
fn a_tree_parked_and_brought_back_at_any_two_points_of_a_cycle_stays_whole() {
    for (parked, back) in
        (1..60).step_by(2).flat_map(|at| [0, 3, 20, 200].map(|gap| (at, at + gap)))
    {
        let mut objects = Objects::new();
        let (level, _root) = rooted::<Knot>(&mut objects);
        let tree = owned_by::<KnotCluster>(&mut objects, level);
        let (part, texture) = (owned_by::<Knot>(&mut objects, tree), objects.create::<Object>());
        objects[part].next = texture;
        objects.collect_garbage();
        inside::<Object>(&mut objects, part);
        for slice in 1..=back {
            objects.collect_step(GcBudget::work(1));
            if slice == parked {
                objects.transaction("Delete", |objects| objects.try_destroy(tree)).unwrap();
            }
        }
        assert!(objects.undo().unwrap().is_some());
        objects.clear_history();
        objects.collect_garbage();
        assert!(part.is_valid(&objects) && texture.is_valid(&objects), "{parked} and {back}");
        assert_eq!((objects.len(), objects.subobjects(part).count()), (4, 0));
    }
}

#[test]
fn a_report_that_changes_unnoticed_during_marking_counts() {
    for moment in 1..30 {
        let mut objects = Objects::new();
        let (informant, _root) = rooted::<Informant>(&mut objects);
        let (held, stray) = (objects[informant].held.clone(), objects.create::<Object>());
        run_cycle(&mut objects, 1, |objects, slice| {
            if slice == moment && stray.is_valid(objects) {
                held.lock().unwrap().push(stray);
            }
        });
        assert_eq!(stray.is_valid(&objects), !held.lock().unwrap().is_empty());
    }
}

#[test]
fn many_changes_between_two_slices_all_count() {
    let mut objects = Objects::new();
    let (keeper, _root) = rooted::<Knot>(&mut objects);
    let holders = objects.create_batch(NewObject::<Knot>::new(), 500).unwrap();
    objects[keeper].list = holders.iter().map(|it| it.upcast()).collect();
    let (ballast, _root) = rooted::<Knot>(&mut objects);
    objects[ballast].list = vec![Obj::null(); 100_000];
    let strays = plain_objects(&mut objects, holders.len());
    assert_eq!(objects.collect_step(GcBudget::work(10_000)), None);
    for (at, (&holder, &stray)) in holders.iter().zip(&strays).enumerate() {
        objects[holder].list = vec![Obj::null(); at % 2 * 1000];
        objects[holder].list.push(stray);
    }
    assert_eq!(run_cycle(&mut objects, 10_000, |_, _| {}).0.unreachable, 0);
}

#[test]
fn what_becomes_garbage_during_a_cycle_goes_in_the_next() {
    let mut objects = Objects::new();
    let (keeper, _root) = rooted::<Knot>(&mut objects);
    objects[keeper].list = plain_objects(&mut objects, 20);
    run_cycle(&mut objects, 8, |objects, _| {
        objects[keeper].list.pop();
        objects[keeper].next = objects.create();
    });
    run_cycle(&mut objects, 8, |_, _| {});
    assert_eq!(objects.len(), 2 + objects[keeper].list.len());
}

#[test]
fn a_full_collection_in_the_middle_of_a_cycle_takes_all_garbage() {
    let mut objects = Objects::new();
    let (keeper, root) = rooted::<Knot>(&mut objects);
    objects[keeper].list = plain_objects(&mut objects, 1000);
    assert_eq!(objects.collect_step(GcBudget::work(100)), None);
    assert!(objects.is_collecting());
    drop(root);
    assert_eq!(objects.collect_garbage().unreachable, 1001);
    assert!(!objects.is_collecting());
}

#[test]
fn a_work_budget_gives_the_same_slices_on_every_run() {
    let slices = |units| {
        let mut objects = Objects::new();
        let (keeper, _root) = rooted::<Knot>(&mut objects);
        objects[keeper].list = plain_objects(&mut objects, 2000);
        plain_objects(&mut objects, 2000);
        run_cycle(&mut objects, units, |_, _| {}).1
    };
    assert_eq!(slices(100), slices(100));
    assert!(slices(100) > 5 * slices(1000));
}

#[test]
fn any_time_budget_makes_progress() {
    let mut objects = Objects::new();
    plain_objects(&mut objects, 100);
    let mut slices = (0..1000).map(|_| objects.collect_step(GcBudget::time(Duration::ZERO)));
    assert_eq!(slices.next(), Some(None));
    assert_eq!(slices.find_map(|report| report).unwrap().dropped, 100);
    assert!(objects.collect_step(GcBudget::time(Duration::MAX)).is_some());
}

#[test]
fn a_slice_ends_after_the_hook_that_uses_up_its_time() {
    let (mut objects, log) = (Objects::new(), Log::default());
    let budget = Duration::from_millis(2);
    for number in 0..8 {
        let mortal = log.mortal(&mut objects, number);
        objects[mortal].last_wish = Some(Box::new(move |_| std::thread::sleep(budget)));
    }
    let begun = || log.all().iter().filter(|entry| entry.1 == Stage::Begin).count();
    while begun() < 8 {
        let before = begun();
        objects.collect_step(GcBudget::time(budget));
        assert!(begun() <= before + 1);
    }
}

/// The number of slices before the handle of some garbage goes stale.
fn slices_of_marking(objects: &mut Objects, units: usize) -> usize {
    let (canary, mut slices) = (objects.create::<Object>(), 0);
    let (report, _) = run_cycle(objects, units, |objects, _| {
        slices += usize::from(canary.is_valid(objects));
    });
    assert_eq!(report.unreachable, 1);
    slices
}

#[test]
fn a_million_references_in_one_object_are_marked_in_pieces_while_they_change() {
    let mut objects = Objects::new();
    let (keeper, _root) = rooted::<Knot>(&mut objects);
    objects[keeper].list = plain_objects(&mut objects, 1_000_000);
    let (canary, mut slices) = (objects.create::<Object>(), 0);
    let (report, _) = run_cycle(&mut objects, 50_000, |objects, slice| {
        slices += usize::from(canary.is_valid(objects));
        // Moves one that marking has yet to see to a place that it has passed.
        objects[keeper].list.swap(slice, 1_000_000 - slice);
    });
    assert_eq!(report.unreachable, 1);
    assert!(slices >= 20, "{slices}");
}

#[test]
fn a_changing_list_is_not_read_in_one_slice_if_every_object_has_been_reached() {
    let mut objects = Objects::new();
    let (keeper, _root) = rooted::<Knot>(&mut objects);
    objects[keeper].list = plain_objects(&mut objects, 20_000);
    objects[keeper].list[7].destroy(&mut objects);
    let (report, slices) = run_cycle(&mut objects, 1000, |objects, slice| {
        objects[keeper].list.swap(slice, 20_000 - slice);
    });
    assert_eq!((report.unreachable, report.dropped), (0, 1));
    // Two readings in pieces. Only a fifth would ignore the budget.
    assert!((60..80).contains(&slices), "{slices}");
}

#[test]
fn a_long_list_that_a_data_defined_class_adds_is_read_in_pieces() {
    let mut objects = Objects::new();
    let definition = ClassDefinition::<Object>::new("game.Herder", Class::of::<Object>())
        .property(PropertyDefinition::new("herd", Vec::<Obj>::new()));
    let class = objects.define_class(definition, |_| Ok(())).unwrap();
    let owner = objects.create_with(NewObject::new().class(class)).unwrap();
    let _root = owner.root(&mut objects);
    let [first, last, replacement] = [(); 3].map(|()| objects.create::<Object>());
    let herd = [vec![first; 20_000], vec![last]].concat();
    objects.set_property(owner, "herd", herd).unwrap();
    // A list that was read at once would keep `last`.
    run_cycle(&mut objects, 1000, |objects, slice| {
        if slice == 5 {
            objects.set_property(owner, "herd[20000]", replacement).unwrap();
        }
    });
    let alive = [first, last, replacement].map(|object| object.is_valid(&objects));
    assert_eq!(alive, [true, false, true]);
}

#[test]
fn the_targets_of_a_large_map_or_report_and_many_subobjects_are_marked_in_pieces() {
    let fillings: [fn(&mut Objects, Obj<Informant>); 3] = [
        |objects, it| objects[it].map = (0..).zip(plain_objects(objects, 20_000)).collect(),
        |objects, it| *objects[it].held.lock().unwrap() = plain_objects(objects, 20_000),
        |objects, it| {
            drop(objects.create_batch(NewObject::<Object>::new().subobject_of(it), 20_000))
        },
    ];
    for fill in fillings {
        let mut objects = Objects::new();
        let (keeper, _root) = rooted(&mut objects);
        fill(&mut objects, keeper);
        assert!(slices_of_marking(&mut objects, 1000) >= 19);
    }
}

#[test]
fn objects_without_references_are_not_scanned() {
    #[derive(UClass, Default)]
    struct Ledger {
        numbers: Vec<u32>,
    }

    let mut objects = Objects::new();
    let (ledger, _root) = rooted::<Ledger>(&mut objects);
    objects[ledger].numbers = vec![0; 1_000_000];
    assert_eq!(slices_of_marking(&mut objects, 100), 0);
}

/// Checks that a cycle ends though `change` makes more work between slices than a slice does.
#[track_caller]
fn outlasts(mut change: impl FnMut(&mut Objects, Obj<Knot>)) {
    let mut objects = Objects::new();
    let (keeper, _root) = rooted::<Knot>(&mut objects);
    objects[keeper].list = vec![Obj::null(); 600];
    objects.create_batch(NewObject::<Knot>::new().subobject_of(keeper), 100).unwrap();
    let canary = objects.create::<Object>();
    run_cycle(&mut objects, 200, |objects, slice| {
        assert!(slice < 1000, "the cycle does not end");
        change(objects, keeper);
    });
    assert!(!canary.is_valid(&objects));
}

#[test]
fn a_cycle_ends_while_a_list_keeps_growing() {
    outlasts(|objects, keeper| objects[keeper].list.extend([Obj::null(); 250]));
}

#[test]
fn a_cycle_ends_while_all_objects_keep_changing() {
    outlasts(|objects, keeper| {
        for child in objects.subobjects(keeper).collect::<Vec<_>>() {
            let child = child.cast::<Knot>(objects).unwrap();
            objects[child].list = vec![keeper.upcast(); 10];
        }
    });
}

#[test]
fn a_cycle_ends_while_subobjects_keep_moving_to_the_end() {
    let mut objects = Objects::new();
    let (keeper, _root) = rooted::<Knot>(&mut objects);
    objects.create_batch(NewObject::<Object>::new().subobject_of(keeper), 100).unwrap();
    let (report, _) = run_cycle(&mut objects, 2, |objects, _| {
        for _ in 0..2 {
            let child = objects.subobjects(keeper).nth(40).unwrap();
            objects.reparent(child, keeper).unwrap();
        }
    });
    assert_eq!(report.unreachable, 0);
}

#[test]
fn a_cycle_ends_while_subobjects_keep_arriving() {
    outlasts(|objects, keeper| {
        objects.create_batch(NewObject::<Object>::new().subobject_of(keeper), 250).unwrap();
    });
}

#[test]
fn a_cycle_ends_while_objects_keep_being_made_and_destroyed() {
    outlasts(|objects, _| {
        for object in plain_objects(objects, 250) {
            object.destroy(objects);
        }
    });
}

#[test]
fn a_cycle_ends_while_roots_keep_being_added() {
    let mut roots = Vec::new();
    outlasts(|objects, keeper| roots.extend((0..250).map(|_| keeper.root(objects))));
}

#[test]
fn a_cycle_ends_while_objects_that_report_keep_being_made() {
    outlasts(|objects, _| drop(objects.create_batch(NewObject::<Informant>::new(), 210)));
}

#[test]
fn a_loop_over_slices_gets_its_report_when_the_policy_ends_the_collection() {
    let mut objects = Objects::new();
    let owner = objects.create::<Object>().root(&mut objects);
    objects.create_batch(NewObject::<Object>::new().subobject_of(owner.handle()), 200).unwrap();
    objects.create::<Object>();
    objects.set_gc_policy(Some(uclass_core::GcPolicy::default().slice(GcBudget::work(1 << 20))));
    assert_eq!(objects.collect_step(GcBudget::work(10)), None);
    let report = objects.run_gc_policy(0.0);
    assert_eq!(report.map(|report| report.unreachable), Some(1));
    assert_eq!(objects.collect_step(GcBudget::work(10)), report);
    assert_eq!(objects.collect_step(GcBudget::work(10)), None);
}

#[test]
fn lists_inside_other_containers_are_read_in_pieces() {
    #[derive(UClass, Default)]
    struct Pasture {
        herds: Vec<Option<(u8, Vec<Obj>)>>,
    }

    // One long list, and many short ones.
    for (herds, size) in [(1, 20_000), (200, 200)] {
        let mut objects = Objects::new();
        let (pasture, _root) = rooted::<Pasture>(&mut objects);
        let [common, rare, replacement] = [(); 3].map(|()| objects.create::<Object>());
        objects[pasture].herds = vec![Some((0, vec![common; size])); herds];
        let set_rare = |objects: &mut Objects, object| {
            objects[pasture].herds[herds / 2].as_mut().unwrap().1[size - 1] = object;
        };
        set_rare(&mut objects, rare);
        // Lists that were read at once would keep `rare`.
        run_cycle(&mut objects, 1000, |objects, slice| {
            if slice == 5 {
                set_rare(objects, replacement);
            }
        });
        let alive = [common, rare, replacement].map(|object| object.is_valid(&objects));
        assert_eq!(alive, [true, false, true]);
    }
}
