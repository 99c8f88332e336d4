//! Slots near the end of their generations, which no test could reach through the public API.

use super::Slots;
use super::allocation::RETIRED;
use crate::handle::RawHandle;
use crate::hash::HashSet;
use crate::{Object, UClass};

/// Takes and frees slots that have three lives each, and returns their handles.
fn wear_out(release: bool) -> (Slots, Vec<RawHandle>) {
    let mut slots = Slots::new(RETIRED - 3);
    let pool = slots.add_pool(Object::__native().linked());
    let mut handles = Vec::new();
    for wave in 0..40 {
        let taken: Vec<_> = (0..1 + wave % 11).map(|_| slots.reserve(pool)).collect();
        taken.iter().for_each(|handle| slots.free(handle.slot()));
        handles.extend(taken);
        if release {
            slots.release_blocks(0, false, || false);
        }
    }
    (slots, handles)
}

#[test]
fn a_slot_whose_generations_are_used_up_is_never_used_again() {
    for release in [false, true] {
        let (_, handles) = wear_out(release);
        assert_eq!(handles.iter().collect::<HashSet<_>>().len(), handles.len());
        assert!(handles.iter().all(|one| (RETIRED - 3..RETIRED).contains(&one.generation())));
        assert_eq!(handles.iter().filter(|one| one.slot() == handles[0].slot()).count(), 3);
    }
}

#[test]
fn the_memory_of_retired_slots_is_released() {
    let (mut slots, _) = wear_out(false);
    assert!(slots.reserved_bytes() > 0);
    slots.release_blocks(0, false, || false);
    assert_eq!(slots.reserved_bytes(), 0);
}
