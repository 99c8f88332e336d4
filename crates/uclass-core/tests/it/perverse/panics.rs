//! A panic at each step of user code, in each operation.

use std::collections::BTreeSet;

use super::fuse::with_fuse;
use super::tour::{Scene, Stop, TOUR};

/// Returns the sorts of step that panicked.
fn panic_at_every_step(stop: &Stop) -> BTreeSet<&'static str> {
    let mut blown = BTreeSet::new();
    for steps in 0.. {
        let mut scene = Scene::new();
        (stop.prepare)(&mut scene).unwrap();
        let before = scene.dump();
        match with_fuse(steps, || (stop.action)(&mut scene)) {
            Ok(outcome) => {
                outcome.unwrap();
                scene.finish(stop.name);
                break;
            }
            Err(step) => {
                let context = format!("{}, with a panic at step {steps} ({step})", stop.name);
                // Hooks and drops may come when the work is done, and then it stays.
                if !["hook", "drop"].contains(&step) {
                    assert_eq!(scene.dump(), before, "{context}");
                }
                scene.finish(&context);
                blown.insert(step);
            }
        }
    }
    assert!(!blown.is_empty(), "{} runs no user code", stop.name);
    blown
}

#[test]
fn after_a_panic_anywhere_the_store_works_and_each_value_is_dropped_once() {
    let blown: BTreeSet<_> = TOUR.iter().flat_map(panic_at_every_step).collect();
    assert_eq!(Vec::from_iter(blown), ["adapter", "clone", "default", "drop", "hook", "key"]);
}
