//! Values beside objects.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use uclass_core::extend::Column;
use uclass_core::prelude::*;
use uclass_core::{Error, GcBudget};

use crate::fixture::store;
use crate::garage::*;
use crate::gc_fixtures::{Knot, panic_on_purpose, plain_objects, rooted, run_cycle, survive};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Tag(u32);

impl Column for Tag {}

/// Counts its clones, to show when one is dropped.
struct Token(#[expect(dead_code)] Arc<()>);

impl Column for Token {}

#[derive(UClass, Default)]
#[uclass(column = Tag)]
struct Tagged {
    weight: u8,
}

#[derive(UClass, Default)]
struct Heavy {
    #[base]
    tagged: Tagged,
}

#[test]
fn each_object_has_its_own_value_of_each_type() {
    let mut objects = Objects::new();
    let [first, second] = [(); 2].map(|()| objects.create::<Object>());
    assert_eq!(objects.insert_column(first, Tag(1)), Ok(None));
    objects.insert_column(first, Token(Arc::default())).unwrap();
    assert_eq!((objects.column(first), objects.column::<Tag>(second)), (Some(&Tag(1)), None));
    assert!(objects.column_mut::<Tag>(second).is_none());

    objects.column_mut::<Tag>(first).unwrap().0 = 2;
    assert_eq!(objects.insert_column(first, Tag(3)), Ok(Some(Tag(2))));
    assert_eq!(objects.remove_column(first), Some(Tag(3)));
    assert!(objects.column::<Tag>(first).is_none() && objects.column::<Token>(first).is_some());

    first.destroy(&mut objects);
    assert!(objects.column::<Token>(first).is_none());
    assert!(matches!(objects.insert_column(first, Tag(4)), Err(Error::StaleHandle { .. })));
}

#[test]
fn a_declared_column_starts_at_its_default_in_every_subclass_and_reused_slot() {
    let mut objects = Objects::new();
    for _ in 0..3 {
        let heavy = objects.create::<Heavy>();
        assert_eq!(
            objects.column_mut(heavy).map(|tag| std::mem::replace(tag, Tag(9))),
            Some(Tag(0))
        );
        heavy.destroy(&mut objects);
        objects.collect_garbage();
    }
}

#[test]
fn copies_assignments_undo_and_readers_pass_it_by() {
    let mut objects = Objects::new();
    let tagged = objects.create::<Tagged>();
    objects.set_change_feed(true);
    *objects.column_mut(tagged).unwrap() = Tag(5);
    assert_eq!(objects.drain_changes(), []);

    let retag = |objects: &mut Objects| {
        objects[tagged] = Tagged { weight: 1 };
        objects.insert_column(tagged, Tag(6))
    };
    assert_eq!(objects.transaction("Retag", retag), Ok(Some(Tag(5))));
    objects.undo().unwrap();
    let copy = objects.duplicate(tagged).unwrap();
    assert_eq!([tagged, copy].map(|object| objects.column(object)), [Some(&Tag(6)), Some(&Tag(0))]);
}

#[test]
fn it_is_dropped_with_its_object_or_its_store_even_if_another_panics() {
    struct Bomb;
    impl Column for Bomb {}
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic_on_purpose()
        }
    }

    let (mut objects, token) = (Objects::new(), Arc::new(()));
    let (doomed, (kept, _root)) = (objects.create::<Object>(), rooted::<Object>(&mut objects));
    assert!(objects.insert_column(doomed, Bomb).is_ok());
    for object in [doomed, kept] {
        objects.insert_column(object, Token(Arc::clone(&token))).unwrap();
    }
    assert!(survive(|| objects.collect_garbage()).is_none());
    assert_eq!(Arc::strong_count(&token), 2);
    let successors = plain_objects(&mut objects, 20);
    assert!(successors.iter().all(|&object| objects.column::<Token>(object).is_none()));
    drop(objects);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn an_inserted_one_keeps_its_targets_whenever_in_a_cycle_it_is_inserted_or_changed() {
    struct Leash(Obj);
    impl Column for Leash {
        const REFERENCES: Option<fn(&Self, &mut ReferenceCollector)> =
            Some(|leash, collector| collector.add(leash.0));
    }

    for moment in 1..10 {
        let mut objects = Objects::new();
        let [(early, _early), (late, _late)] = [(); 2].map(|()| rooted::<Object>(&mut objects));
        let (pack, _pack) = rooted::<Knot>(&mut objects);
        objects[pack].list = plain_objects(&mut objects, 1000);
        let dogs = plain_objects(&mut objects, 3);
        objects.insert_column(early, Leash(Obj::null())).unwrap();
        run_cycle(&mut objects, 10, |objects, slice| {
            if slice == moment {
                objects.column_mut::<Leash>(early).unwrap().0 = dogs[0];
                objects.insert_column(late, Leash(dogs[1])).unwrap();
            }
        });
        objects.collect_garbage();
        assert!(dogs.iter().map(|dog| dog.is_valid(&objects)).eq([true, true, false]));
    }
}

#[test]
fn it_follows_a_change_of_native_class_and_its_undo() {
    let mut objects = store();
    let lorry = template::<Truck>(&mut objects, "Lorry");
    let live = spawn(&mut objects, lorry, "Live");
    let (original, old) = (objects[lorry].front, objects[live].front);
    objects.insert_column(old, Tag(7)).unwrap();
    let reclass = |objects: &mut Objects| {
        lorry.edit_template(objects, |edit| {
            edit.reclass_subobject(original, Class::<Wheel>::of::<SpikedWheel>()).map(drop)
        })
    };
    objects.transaction("Spikes", reclass).unwrap();
    let new = objects[live].front;
    assert_eq!((new != old, objects.column(new)), (true, Some(&Tag(7))));

    *objects.column_mut(new).unwrap() = Tag(8);
    objects.undo().unwrap();
    assert_eq!(objects.column(old), Some(&Tag(8)));
}

#[test]
fn a_panic_while_it_reports_its_targets_loses_none_and_stops_no_write() {
    /// It panics the first time that it is asked.
    struct Snag(Obj, AtomicBool);
    impl Column for Snag {
        const REFERENCES: Option<fn(&Self, &mut ReferenceCollector)> =
            Some(|snag, collector| match snag.1.swap(false, Ordering::Relaxed) {
                true => panic_on_purpose(),
                false => collector.add(snag.0),
            });
    }

    // With many new objects, the code that makes them scans the changed ones.
    for newcomers in [0, 600] {
        let mut objects = Objects::new();
        let (owner, _owner) = rooted::<Object>(&mut objects);
        let (pack, _pack) = rooted::<Knot>(&mut objects);
        objects[pack].list = plain_objects(&mut objects, 5000);
        let dog = objects.create::<Object>();
        (0..20).for_each(|_| assert!(objects.collect_step(GcBudget::work(100)).is_none()));
        objects.insert_column(owner, Snag(dog, true.into())).unwrap();
        plain_objects(&mut objects, newcomers);
        while survive(|| objects.collect_step(GcBudget::work(100))).flatten().is_none() {}
        assert!(dog.is_valid(&objects));
    }
}

#[test]
fn an_inserted_one_counts_as_memory() {
    let mut objects = Objects::new();
    let object = objects.create::<Object>();
    let before = objects.memory_usage();
    objects.insert_column(object, Tag(1)).unwrap();
    let after = objects.memory_usage();
    assert_eq!(after.classes[0].bytes - before.classes[0].bytes, size_of::<Option<Tag>>());
    assert!(after.reserved_bytes > before.reserved_bytes);
}
