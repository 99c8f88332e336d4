//! The end of a store.

use crate::panics::FirstPanic;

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
        let mut panic = FirstPanic::default();
        for callback in self.store.resources.shutdown_callbacks() {
            panic.catch(|| callback(self));
        }
        panic.catch(|| self.clear_history());
        self.store.gc.running = true;
        for round in 0.. {
            let slots = self.kill_everything();
            if slots.is_empty() {
                break;
            }
            for &slot in slots.iter().filter(|_| round < MOST_ROUNDS) {
                if self.store.heap.slots.status(slot) == Status::Dead {
                    panic.catch(|| self.begin_teardown(slot, &mut Meter::unlimited()));
                }
            }
            // Nothing can be waited for any more, so nobody is asked whether it is ready.
            for &slot in &slots {
                if round < MOST_ROUNDS {
                    panic.catch(|| self.finish_teardown(slot, &mut Meter::unlimited()));
                }
                if self.store.heap.slots.status(slot) != Status::Vacant {
                    panic.catch(|| self.store.heap.slots.free(slot));
                }
            }
        }
        if !std::thread::panicking() {
            panic.resume();
        }
    }

    /// Makes every handle stale, and lists the slots that hold objects.
    fn kill_everything(&mut self) -> Vec<Slot> {
        let store = &mut self.store;
        store.gc.phase = Phase::Condemning(Slot::NONE);
        let slots: Vec<_> = store.heap.slots.occupied().collect();
        for &slot in &slots {
            if store.heap.slots.status(slot).is_coloured() {
                store.mutator().kill(slot, Status::Dead);
            }
        }
        store.forget_all_objects();
        slots
    }
}
