//! `Clone`, `Hash`, `Eq`, `Ord` and adapters that answer as they please.

use std::collections::BTreeSet;

use uclass_core::prelude::*;

use super::beasts::{Den, Shifty, lying};
use super::fuse::with_fuse;
use super::tour::{Scene, TOUR};
use crate::fixture::*;

#[test]
fn lies_in_any_operation_leave_the_store_working() {
    for stop in &TOUR {
        for seed in 0..12 {
            let mut scene = Scene::new();
            (stop.prepare)(&mut scene).unwrap();
            // An adapter may refuse its own proxy, but nothing else can go wrong.
            if let Err(error) = lying(seed, || (stop.action)(&mut scene)) {
                assert!(error.to_string().contains("not today"), "{}: {error}", stop.name);
            }
            scene.finish(&format!("{}, with seed {seed}", stop.name));
        }
    }
}

#[test]
fn lies_and_a_panic_together_do_too() {
    for stop in &TOUR {
        for seed in 0..12 {
            let mut scene = Scene::new();
            (stop.prepare)(&mut scene).unwrap();
            _ = lying(seed, || with_fuse((seed * seed) as usize, || (stop.action)(&mut scene)));
            scene.finish(&format!("{}, with seed {seed}", stop.name));
        }
    }
}

#[test]
fn a_reference_is_redirected_in_whatever_variant_the_clone_chose() {
    let mut objects = store();
    objects.create::<Den>();
    let mut dens = lying(1, || objects.create_batch(NewObject::<Den>::new(), 40).unwrap());
    dens.extend((0..40).map(|seed| lying(seed, || objects.create::<Den>())));
    let mut variants = BTreeSet::new();
    for den in dens {
        let runt = objects.find_subobject(den, "Runt").unwrap();
        for shifty in &objects[den].shifty {
            let (variant, is_intact) = match shifty {
                Shifty::Nothing => ("nothing", true),
                Shifty::Handle(held) => ("handle", *held == runt),
                Shifty::Number(number) => ("number", *number == u64::MAX),
                Shifty::Heap(held, _) => ("heap", held.iter().all(|&held| held == runt)),
            };
            assert!(is_intact, "{variant}");
            variants.insert(variant);
        }
    }
    assert_eq!(variants.len(), 4);
}
