//! The policy, and the memory that a store holds.

use std::time::Duration;

use uclass_core::prelude::*;
use uclass_core::{ClassUsage, GcBudget, GcPolicy};

use crate::gc_fixtures::*;

fn with_policy(policy: GcPolicy) -> Box<Objects> {
    let mut objects = Objects::new();
    objects.set_gc_policy(Some(policy));
    objects
}

fn whole_cycles() -> GcPolicy {
    GcPolicy::default().slice(GcBudget::work(usize::MAX))
}

fn reserved(objects: &Objects) -> usize {
    objects.memory_usage().reserved_bytes
}

/// Runs frames of a second each, and counts the collections that end.
fn run_frames(objects: &mut Objects, frames: usize) -> usize {
    (0..frames).filter_map(|_| objects.run_gc_policy(1.0)).count()
}

#[test]
fn a_new_store_keeps_up_with_any_rate_of_garbage_in_the_same_way_on_every_run() {
    let sizes = |rate| {
        let mut objects = Objects::new();
        objects.run_gc_policy(0.0);
        let sizes = (0..40).map(|_| {
            let litter = plain_objects(&mut objects, rate);
            assert!(litter[..rate / 2].iter().all(|object| object.destroy(&mut objects)));
            objects.run_gc_policy(0.0);
            objects.len()
        });
        sizes.collect::<Vec<_>>()
    };
    for rate in [300, 20_000] {
        let first = sizes(rate);
        assert!(first.iter().all(|&size| size <= 3 * rate), "{first:?}");
        assert_eq!(first, sizes(rate));
    }
}

#[test]
fn a_new_store_spares_its_set_up_until_the_program_takes_over() {
    let take_over: [fn(&mut Objects); 2] = [
        |objects| _ = objects.collect_garbage(),
        |objects| objects.set_gc_policy(Some(GcPolicy::default())),
    ];
    for take_over in take_over {
        let mut objects = Objects::new();
        let (in_a_variable, (guarded, guard)) =
            (objects.create::<Knot>(), rooted::<Knot>(&mut objects));
        objects.run_gc_policy(0.0);
        let [held, litter] = [(); 2].map(|()| objects.create::<Knot>());
        objects[in_a_variable].next = held.upcast();
        drop(guard);
        let alive = |objects: &Objects| {
            [in_a_variable, held, guarded, litter].map(|object| object.is_valid(objects))
        };
        run_frames(&mut objects, 30);
        assert_eq!(alive(&objects), [true, true, false, false]);
        let error = objects.try_get(litter).err().unwrap().to_string();
        assert!(error.contains("`handle.root(&mut objects)`"), "{error}");

        take_over(&mut objects);
        run_frames(&mut objects, 30);
        assert_eq!(alive(&objects), [false; 4]);
    }
}

#[test]
fn a_new_store_finds_what_a_root_lets_go_of_although_no_object_comes_or_goes() {
    let mut objects = Objects::new();
    let (keeper, _guard) = rooted::<Knot>(&mut objects);
    let [held, ann, bob] = [(); 3].map(|()| objects.create::<Knot>());
    for (from, to) in [(keeper, held), (ann, bob), (bob, ann)] {
        objects[from].next = to.upcast();
    }
    run_frames(&mut objects, 100);
    assert!(held.is_valid(&objects));
    objects[keeper].next = Obj::null();
    run_frames(&mut objects, 61);
    assert_eq!([held, ann, bob].map(|knot| knot.is_valid(&objects)), [false, true, true]);
}

#[test]
fn a_store_without_frames_frees_destroyed_objects_and_no_others() {
    let mut objects = Objects::new();
    let in_a_variable = objects.create::<Knot>();
    for _ in 0..50 {
        assert!(plain_objects(&mut objects, 100).iter().all(|it| it.destroy(&mut objects)));
        objects.free_destroyed();
    }
    assert!(in_a_variable.is_valid(&objects));
    assert_eq!(objects.collect_garbage().dropped, 1);
}

#[test]
fn a_new_store_slows_down_while_no_object_comes_or_goes() {
    let mut objects = Objects::new();
    let (level, _) = load_level(&mut objects);
    let loaded = reserved(&objects);
    assert_eq!(run_frames(&mut objects, 59), 0);
    level.handle().destroy(&mut objects);
    assert_eq!(run_frames(&mut objects, 59), 2);
    assert!(reserved(&objects) < loaded / 100);
}

#[test]
fn the_policy_collects_when_its_interval_has_passed() {
    let mut objects = with_policy(whole_cycles().interval(Duration::from_secs(3)));
    let ends: Vec<_> = (0..6).map(|_| objects.run_gc_policy(1.0).is_some()).collect();
    assert_eq!(ends, [false, false, true, false, false, true]);
    assert_eq!([f32::NAN, -5.0, 2.0].map(|delta| objects.run_gc_policy(delta)), [None; 3]);
    assert!(objects.run_gc_policy(1.0).is_some());
    objects.set_gc_policy(None);
    assert_eq!(objects.run_gc_policy(100.0), None);
}

#[test]
fn the_policy_collects_when_enough_objects_have_come_or_gone() {
    let mut objects = with_policy(whole_cycles().growth(0.25));
    let (keeper, _root) = rooted::<Knot>(&mut objects);
    let kept = plain_objects(&mut objects, 8000);
    objects[keeper].list.clone_from(&kept);
    assert!(objects.run_gc_policy(0.0).is_some());

    plain_objects(&mut objects, 1900);
    assert_eq!(objects.run_gc_policy(0.0), None);
    plain_objects(&mut objects, 200);
    assert_eq!(objects.run_gc_policy(0.0).unwrap().dropped, 2100);

    assert!(kept[..1900].iter().all(|it| it.destroy(&mut objects)));
    assert_eq!(objects.run_gc_policy(0.0), None);
    assert!(kept[1900..2100].iter().all(|it| it.destroy(&mut objects)));
    assert_eq!(objects.run_gc_policy(0.0).unwrap().dropped, 2100);
}

#[test]
fn the_policy_keeps_up_with_more_garbage_than_its_slices_could_take() {
    for slice in [GcBudget::work(10), GcBudget::time(Duration::ZERO)] {
        let mut objects = with_policy(GcPolicy::default().slice(slice));
        let mut peak_of_frames = |frames| {
            let sizes = (0..frames).map(|_| {
                objects.create_batch(NewObject::<Mortal>::new(), 100).unwrap();
                objects.run_gc_policy(0.0);
                reserved(&objects)
            });
            sizes.max().unwrap()
        };
        let (early, late) = (peak_of_frames(50), peak_of_frames(150));
        assert!(late <= early * 3 / 2, "{early} bytes grew to {late}");
    }
}

#[test]
fn loading_a_level_during_a_cycle_causes_no_long_slice() {
    let mut objects = with_policy(GcPolicy::default().slice(GcBudget::work(100)));
    plain_objects(&mut objects, 2000);
    assert_eq!(objects.run_gc_policy(0.0), None);
    plain_objects(&mut objects, 10_000);
    assert_eq!([(); 10].map(|()| objects.run_gc_policy(0.0)), [None; 10]);
}

#[test]
fn waves_of_objects_reuse_their_memory() {
    let mut objects = Objects::new();
    let sizes = [(); 4].map(|()| {
        plain_objects(&mut objects, 5000);
        let full = reserved(&objects);
        objects.collect_garbage();
        [full, reserved(&objects)]
    });
    assert_eq!(sizes, [[sizes[0][0]; 2]; 4]);
}

fn load_level(objects: &mut Objects) -> (Root, Vec<Obj<Knot>>) {
    let (level, root) = rooted::<Object>(objects);
    (root, objects.create_batch(NewObject::new().subobject_of(level), 20_000).unwrap())
}

#[test]
fn the_policy_gives_the_memory_of_an_unloaded_level_back() {
    let mut objects = with_policy(GcPolicy::default().slice(GcBudget::work(5000)));
    let (level, _) = load_level(&mut objects);
    let loaded = reserved(&objects);
    level.handle().destroy(&mut objects);
    for _ in 0..200 {
        objects.run_gc_policy(0.1);
    }
    assert!(reserved(&objects) < loaded / 100);
}

#[test]
fn shrinking_gives_memory_back_at_once_and_old_handles_stay_stale() {
    let mut objects = Objects::new();
    let (level, old) = load_level(&mut objects);
    let loaded = reserved(&objects);
    drop(level);
    objects.collect_garbage();
    objects.collect_step(GcBudget::work(0));
    objects.shrink_to_fit();
    assert!(reserved(&objects) < loaded / 100);

    let (_level, new) = load_level(&mut objects);
    objects.collect_garbage();
    assert!(old.iter().all(|it| !it.is_valid(&objects)));
    assert!(new.iter().all(|it| it.is_valid(&objects)));
}

#[test]
fn memory_usage_counts_objects_and_bytes_by_class() {
    #[derive(UClass, Default)]
    struct Boulder {
        weight: [[u64; 32]; 4],
    }

    let mut objects = Objects::new();
    let boulders = objects.create_batch(NewObject::<Boulder>::new(), 5).unwrap();
    plain_objects(&mut objects, 10);
    boulders[0].destroy(&mut objects);
    let counts = |it: &ClassUsage| (it.class, it.instances, it.templates, it.awaiting_drop);
    let usage = objects.memory_usage();
    let expected = [(Class::of::<Boulder>(), 4, 1, 1), (Class::of::<Object>(), 10, 1, 0)];
    assert_eq!(usage.classes.iter().map(counts).collect::<Vec<_>>(), expected);
    let header = usage.classes[1].bytes / 11;
    assert_eq!(usage.classes[0].bytes, 6 * (size_of::<Boulder>() + header));
    assert!(usage.reserved_bytes >= usage.classes.iter().map(|it| it.bytes).sum());
}

#[test]
fn the_work_that_new_objects_owe_can_be_done_before_the_frame_ends() {
    let is_collecting_after = |policy: Option<GcPolicy>, count| {
        let mut objects = Objects::new();
        objects.set_gc_policy(policy);
        objects.create_batch(NewObject::<Object>::new(), 1000).unwrap();
        objects.collect_owed();
        assert!(!objects.is_collecting(), "it starts no collection");
        objects.collect_step(GcBudget::work(0));
        objects.create_batch(NewObject::<Object>::new(), count).unwrap();
        objects.collect_owed();
        objects.is_collecting()
    };
    let policy = Some(GcPolicy::default());
    assert!(is_collecting_after(policy, 1) && !is_collecting_after(policy, 5000));
    assert!(is_collecting_after(None, 5000));
}
