//! Guards that are never dropped, and hooks that pull the store from under themselves.

use std::mem::forget;
use std::sync::Arc;

use uclass_core::__private::privileged;
use uclass_core::prelude::*;
use uclass_core::{GcBudget, MAX_CALL_DEPTH};

use super::fuse::{Token, alive};
use crate::fixture::*;

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
struct Sawyer {
    branch: String,
    token: Token,
}

/// Frees all that can be freed, and fills the gaps with new objects.
fn saw(objects: &mut Objects) {
    objects.clear_history();
    objects.collect_garbage();
    objects.shrink_to_fit();
    objects.create_batch(NewObject::<Sawyer>::new(), 30).unwrap();
}

#[umethods]
impl Sawyer {
    /// Has `cut` remove this object, and then uses it.
    fn sit(this: &mut This<Self>, cut: fn(&mut Objects, Obj<Sawyer>)) -> String {
        this.branch = "held".into();
        let handle = this.handle();
        cut(this.objects_mut(), handle);
        saw(this.objects_mut());
        this.token.check();
        this.branch.push('!');
        this.branch.clone()
    }
}

#[test]
fn a_hook_keeps_its_object_however_that_is_removed() {
    let cuts: [fn(&mut Objects, Obj<Sawyer>); 5] = [
        |_, _| {},
        |objects, own| assert!(own.destroy(objects)),
        |objects, own| assert!(objects.outer(own).unwrap().destroy(objects)),
        |objects, own| objects.transaction("Park", |objects| objects.try_destroy(own)).unwrap(),
        |objects, _| assert!(objects.undo().unwrap().is_some()),
    ];
    for cut in cuts {
        let mut objects = store();
        // Far enough from the default object for its block to empty.
        objects.create_batch(NewObject::<Sawyer>::new(), 40).unwrap();
        let outer = objects.create::<Object>();
        let create =
            |it: &mut Objects| it.create_with(NewObject::<Sawyer>::new().subobject_of(outer));
        let sawyer = objects.transaction("Create", create).unwrap();
        assert_eq!(sawyer.sit(&mut objects, cut).unwrap(), "held!");
        drop(objects);
        assert!(alive().is_empty());
    }
}

#[test]
fn a_run_of_hooks_passes_over_objects_whose_block_an_earlier_hook_released() {
    let mut objects = store();
    let all = objects.create_batch(NewObject::<Sawyer>::new(), 100).unwrap();
    let kept = [3, 20, 99].map(|at| all[at].root(&mut objects));
    let mut visited = Vec::new();
    privileged::with_each(&mut objects, all[3..].iter().map(|&it| (it, ())), |this, ()| {
        visited.push(this.handle());
        this.sit(|objects, own| assert!(own.destroy(objects)));
    });
    assert_eq!(visited, kept.each_ref().map(Root::handle));
}

#[test]
fn a_forgotten_root_keeps_its_object_but_not_the_next_in_its_slot() {
    let mut objects = store();
    let first = objects.create::<Sawyer>();
    forget(first.root(&mut objects));
    objects.collect_garbage();
    assert!(first.destroy(&mut objects));
    saw(&mut objects);
    objects.collect_garbage();
    assert!(objects.is_empty());
}

#[test]
fn a_root_may_outlive_its_store_on_another_thread() {
    let mut objects = store();
    let root = objects.create::<Sawyer>().root(&mut objects);
    drop(objects);
    assert!(alive().is_empty());
    std::thread::spawn(move || drop((root.clone(), root))).join().unwrap();
}

#[test]
fn a_forgotten_level_of_nesting_only_lowers_the_limit() {
    let mut objects = store();
    let sawyer = objects.create::<Sawyer>();
    let outside = privileged::nest();
    (1..MAX_CALL_DEPTH).for_each(|_| forget(privileged::nest()));
    assert_eq!(sawyer.sit(&mut objects, |_, _| {}), Err(CallError::TooDeep));
    drop(outside);
    assert!(sawyer.sit(&mut objects, |_, _| {}).is_ok());
}

#[test]
fn a_store_can_move_to_another_allocation_in_the_middle_of_its_work() {
    let mut objects = store();
    let kept = objects.create::<Sawyer>().root(&mut objects);
    objects.create_batch(NewObject::<Sawyer>::new(), 30).unwrap();
    objects.collect_step(GcBudget::work(1));

    // This copies the bytes of an unsized value, which `swap` cannot.
    let mut moved = Arc::<Objects>::from(objects);
    let objects = Arc::get_mut(&mut moved).unwrap();
    objects.create::<Sawyer>();
    assert_eq!(kept.handle().sit(objects, |_, _| {}).unwrap(), "held!");
    drop(moved);
    assert!(alive().is_empty());
}
