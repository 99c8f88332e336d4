//! The end of a store.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Phase;
use super::budget::Meter;
use crate::Objects;
use crate::handle::Slot;
use crate::slots::Status;

/// Teardown hooks may create objects, whose hooks may create more. Past this many rounds the rest
/// are dropped without hooks.
const MOST_ROUNDS: usize = 16;

impl Objects {
    /// Tears down every object once, whatever panics, and then passes the first panic on.
    pub(crate) fn shut_down(&mut self) {
        let mut first_panic: Option<Box<dyn Any + Send>> = None;
        let mut attempt = |objects: &mut Objects, step: &dyn Fn(&mut Objects)| {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| step(objects))) {
                first_panic.get_or_insert(panic);
            }
        };
        for callback in self.store.resources.shutdown_callbacks() {
            attempt(self, &callback);
        }
        attempt(self, &Objects::clear_history);
        self.store.gc.running = true;
        for round in 0.. {
            let slots = self.kill_everything();
            if slots.is_empty() {
                break;
            }
            for &slot in slots.iter().filter(|_| round < MOST_ROUNDS) {
                if self.store.slots.status(slot) == Status::Dead {
                    attempt(self, &|objects| objects.begin_teardown(slot, &mut Meter::unlimited()));
                }
            }
            // Nothing can be waited for any more, so nobody is asked whether it is ready.
            for &slot in &slots {
                if round < MOST_ROUNDS {
                    attempt(self, &|objects| {
                        objects.finish_teardown(slot, &mut Meter::unlimited())
                    });
                }
                if self.store.slots.status(slot) != Status::Vacant {
                    attempt(self, &|objects| objects.store.slots.free(slot));
                }
            }
        }
        if let Some(panic) = first_panic.filter(|_| !std::thread::panicking()) {
            resume_unwind(panic);
        }
    }

    /// Makes every handle stale, and lists the slots that hold objects.
    fn kill_everything(&mut self) -> Vec<Slot> {
        let store = &mut self.store;
        store.gc.phase = Phase::Condemning(Slot::NONE);
        let slots: Vec<_> = store.slots.occupied().collect();
        for &slot in &slots {
            if store.slots.status(slot).is_coloured() {
                store.kill_one(slot);
            }
        }
        store.forget_all_objects();
        slots
    }
}
