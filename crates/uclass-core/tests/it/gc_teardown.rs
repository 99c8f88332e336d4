//! The last hooks of an object, in a collection and at the end of a store.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use uclass_core::prelude::*;
use uclass_core::{GcBudget, GcPolicy, GcReport};

use crate::gc_fixtures::Stage::{Ask, Begin, Drop, Finish};
use crate::gc_fixtures::*;

#[test]
fn all_garbage_begins_before_any_finishes() {
    for units in [0, usize::MAX] {
        let (mut objects, log) = (Objects::new(), Log::default());
        let ephemeral = objects.create::<Ephemeral>();
        objects[ephemeral].witness = log.witness(20);
        let mortals: Vec<_> = (0..20).map(|number| log.mortal(&mut objects, number)).collect();
        mortals[7].destroy(&mut objects);
        assert_eq!(log.all(), []);
        let (report, _) = run_cycle(&mut objects, units, |_, _| {});
        assert_eq!((report.unreachable, report.dropped), (20, 21));
        assert!(log.all()[..20].iter().all(|&(_, stage)| stage == Begin));
        assert!((0..20).all(|number| log.of(number) == TEARDOWN) && log.of(20) == [Drop]);
    }
}

#[test]
fn an_object_that_is_not_ready_is_asked_at_each_later_collection_step_or_frame() {
    let (mut objects, log) = (Objects::new(), Log::default());
    let mortal = log.mortal(&mut objects, 0);
    objects[mortal].delays = 3;
    let report = objects.collect_garbage();
    assert_eq!((report.unreachable, report.dropped, report.waiting), (1, 0, 1));
    assert_eq!(objects.collect_garbage().waiting, 1);
    assert_eq!(log.of(0), [Begin, Ask, Ask]);
    objects.set_gc_policy(Some(GcPolicy::default()));
    objects.run_gc_policy(0.0);
    assert_eq!(log.of(0), [Begin, Ask, Ask, Ask]);
    objects.collect_step(GcBudget::work(0));
    assert_eq!(log.of(0), [Begin, Ask, Ask, Ask, Ask, Finish, Drop]);
}

#[test]
fn objects_that_are_never_ready_hold_up_no_others() {
    let (mut objects, log) = (Objects::new(), Log::default());
    for number in 0..50 {
        let mortal = log.mortal(&mut objects, number);
        objects[mortal].delays = if number == 49 { 1 } else { usize::MAX };
    }
    assert_eq!(objects.collect_garbage().waiting, 50);
    plain_objects(&mut objects, 500);
    let (report, _) = run_cycle(&mut objects, 4, |_, _| {});
    assert_eq!((report.dropped, report.waiting), (501, 49));
}

#[test]
fn all_handles_to_garbage_go_stale_together() {
    let mut objects = Objects::new();
    let garbage = plain_objects(&mut objects, 100);
    let mut seen_stale = 0;
    run_cycle(&mut objects, 1, |objects, _| {
        let left = garbage.iter().filter_map(|it| it.downgrade().upgrade(objects)).count();
        assert!(left == 0 || left == 100);
        assert_eq!(objects.len(), left);
        assert_eq!(objects.find::<Object>("Object_99").is_some(), left == 100);
        seen_stale += usize::from(left == 0);
    });
    assert!(seen_stale > 100);
}

#[test]
fn the_name_of_garbage_is_free_before_the_sweep_gets_to_it() {
    let mut objects = Objects::new();
    plain_objects(&mut objects, 100);
    let named = || NewObject::<Object>::new().name("Heir");
    let old = objects.create_with(named()).unwrap();
    let mut heir = None;
    run_cycle(&mut objects, 1, |objects, _| {
        if !old.is_valid(objects) {
            heir.get_or_insert_with(|| objects.create_with(named()).unwrap());
        }
    });
    assert!(heir.is_some() && objects.find("Heir") == heir);
}

#[test]
fn teardown_cannot_revive_an_object_by_storing_its_handle() {
    let (mut objects, log) = (Objects::new(), Log::default());
    let (keeper, _root) = rooted::<Knot>(&mut objects);
    let [a, b] = [0, 1].map(|number| log.mortal(&mut objects, number));
    (objects[a].next, objects[b].next) = (b.upcast(), a.upcast());
    objects[a].last_wish = Some(Box::new(move |this| {
        assert!(!this.next.is_valid(this));
        this[keeper].next = this.handle().upcast();
    }));
    objects.collect_garbage();
    assert_eq!(objects[keeper].next, a.upcast());
    for _ in 0..3 {
        let newcomers = objects.create_batch(NewObject::<Mortal>::new(), 3000).unwrap();
        assert!(objects.get(objects[keeper].next).is_none());
        assert_eq!(objects.collect_garbage().dropped, newcomers.len());
        objects.shrink_to_fit();
    }
    assert_eq!([log.of(0), log.of(1)], [TEARDOWN; 2]);
}

#[test]
fn a_teardown_hook_may_create_and_destroy_but_gets_no_collection() {
    let (mut objects, log) = (Objects::new(), Log::default());
    let (victim, _root) = rooted::<Knot>(&mut objects);
    let mortal = log.mortal(&mut objects, 0);
    objects[mortal].last_wish = Some(Box::new(move |this| {
        let objects = this.objects_mut();
        objects.create_with(NewObject::<Knot>::new().name("Debris")).unwrap();
        victim.destroy(objects);
        assert_eq!(objects.collect_garbage(), GcReport::default());
        assert_eq!(objects.collect_step(GcBudget::work(1000)), None);
        objects.shrink_to_fit();
    }));
    let first = objects.collect_garbage();
    assert!(objects.find::<Knot>("Debris").is_some());
    assert_eq!(first.dropped + objects.collect_garbage().dropped, 3);
}

/// Makes a mortal whose teardown makes and destroys another like it, and so on.
fn start_dynasty(objects: &mut Objects, alive: Arc<AtomicUsize>) {
    let heir = objects.create::<Mortal>();
    alive.fetch_add(1, Ordering::Relaxed);
    let alive = scopeguard::guard(alive, |alive| {
        alive.fetch_sub(1, Ordering::Relaxed);
    });
    objects[heir].last_wish =
        Some(Box::new(move |this| start_dynasty(this.objects_mut(), Arc::clone(&alive))));
    heir.destroy(objects);
}

#[test]
fn teardown_that_always_makes_more_garbage_stalls_neither_a_collection_nor_the_end_of_the_store() {
    let (mut objects, alive) = (Objects::new(), Arc::default());
    start_dynasty(&mut objects, Arc::clone(&alive));
    assert!(objects.collect_garbage().dropped > 0);
    assert_eq!(alive.load(Ordering::Relaxed), 1);
    drop(objects);
    assert_eq!(alive.load(Ordering::Relaxed), 0);
}

#[test]
fn after_a_panic_in_teardown_the_next_collection_goes_on_and_no_step_repeats() {
    for stage in TEARDOWN {
        let (mut objects, log) = (Objects::new(), Log::default());
        let mortals = [0, 1, 2].map(|number| log.mortal(&mut objects, number));
        objects[mortals[1]].witness.panics_in = Some(stage);
        assert_eq!(survive(|| objects.collect_garbage()), None);
        let (survivor, _root) = rooted::<Mortal>(&mut objects);
        assert_eq!(objects.collect_garbage().dropped, 3);
        assert_eq!([0, 1, 2].map(|number| log.of(number)), [TEARDOWN; 3], "{stage:?}");
        assert!(survivor.is_valid(&objects));
    }
}

#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks))]
struct NervousWitness {
    #[uproperty(skip)]
    secret: Obj,
    #[uproperty(skip)]
    panics: AtomicBool,
}

#[uoverride]
impl ObjectHooks for NervousWitness {
    fn add_referenced_objects(this: &This<Self>, collector: &mut ReferenceCollector) {
        if this.panics.swap(false, Ordering::Relaxed) {
            panic_on_purpose();
        }
        collector.add(this.secret);
    }
}

#[test]
fn a_report_that_panics_is_asked_for_again() {
    let mut objects = Objects::new();
    let (witness, _root) = rooted::<NervousWitness>(&mut objects);
    objects[witness] = NervousWitness { secret: objects.create(), panics: true.into() };
    assert_eq!(survive(|| objects.collect_garbage()), None);
    assert_eq!(objects.collect_garbage().unreachable, 0);
}

#[test]
fn templates_get_no_teardown_hooks() {
    #[derive(UClass, Default)]
    #[uclass(overrides(ObjectHooks))]
    struct Tripwire;

    #[uoverride]
    impl ObjectHooks for Tripwire {
        fn begin_destroy(_this: &mut This<Self>) {
            panic!("a template got a hook");
        }
    }

    let mut objects = Objects::new();
    objects.create_template(NewObject::<Tripwire>::new()).unwrap();
    assert_eq!(objects.collect_garbage().dropped, 1);
}

#[test]
fn dropping_a_store_at_any_point_of_a_collection_tears_each_object_down_once() {
    for slices in 0..40 {
        let (mut objects, log) = (Objects::new(), Log::default());
        let [rooted, destroyed, slow, _] = [0, 1, 2, 3].map(|it| log.mortal(&mut objects, it));
        let root = rooted.root(&mut objects);
        destroyed.destroy(&mut objects);
        objects[slow].delays = usize::MAX;
        for _ in 0..slices {
            objects.collect_step(GcBudget::work(1));
        }
        drop(objects);
        drop(root);
        for number in 0..4 {
            let stages = log.of(number).into_iter().filter(|&stage| stage != Ask);
            assert_eq!(stages.collect::<Vec<_>>(), [Begin, Finish, Drop]);
        }
    }
}

#[test]
fn dropping_a_store_finishes_before_it_passes_a_panic_on() {
    let (mut objects, log) = (Objects::new(), Log::default());
    for (number, stage) in TEARDOWN.into_iter().enumerate() {
        let mortal = log.mortal(&mut objects, number);
        objects[mortal].witness.panics_in = Some(stage);
    }
    assert_eq!(survive(|| drop(objects)), None);
    assert!((0..4).all(|number| log.of(number) == [Begin, Finish, Drop]));
}

#[test]
fn a_store_dropped_by_a_panic_survives_another_in_its_teardown() {
    let log = Log::default();
    survive(|| {
        let mut objects = Objects::new();
        let mortal = log.mortal(&mut objects, 0);
        objects[mortal].witness.panics_in = Some(Begin);
        panic_on_purpose();
    });
    assert_eq!(log.of(0), [Begin, Finish, Drop]);
}
