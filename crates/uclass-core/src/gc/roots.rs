//! What is alive in its own right.

use std::sync::{Arc, Weak};

use super::Phase;
use super::budget::Meter;
use crate::Objects;
use crate::handle::RawHandle;
use crate::store::Store;

#[derive(Default)]
pub(super) struct Roots {
    /// The targets of `Root` guards. An entry lapses when its guards are gone.
    guards: Vec<(RawHandle, Weak<()>)>,
    /// How many of `guards` this cycle has marked.
    marked: usize,
    /// Objects that an operation in progress needs, innermost last.
    pub(super) held: Vec<RawHandle>,
}

impl Roots {
    pub(super) fn guarded(&self) -> impl Iterator<Item = RawHandle> {
        self.guards.iter().filter(|(_, token)| token.strong_count() > 0).map(|(object, _)| *object)
    }

    pub(super) fn restart(&mut self) {
        self.marked = 0;
    }

    pub(super) fn trim(&mut self) {
        self.guards.shrink_to(4 * self.guards.len());
    }
}

impl Store {
    pub(crate) fn add_root(&mut self, object: RawHandle) -> Arc<()> {
        let token = Arc::new(());
        let is_marking = self.gc.phase == Phase::Marking;
        let roots = &mut self.gc.roots;
        // A program that never collects still must not pile up lapsed entries.
        if !is_marking && roots.guards.len() == roots.guards.capacity() {
            roots.guards.retain(|(_, token)| token.strong_count() > 0);
            roots.guards.reserve(roots.guards.len());
        }
        roots.guards.push((object, Arc::downgrade(&token)));
        if is_marking {
            // Counting it as marked keeps a stream of new guards from prolonging the cycle.
            let newest = roots.guards.len() - 1;
            roots.guards.swap(roots.marked, newest);
            roots.marked += 1;
            self.shade(object);
        }
        token
    }

    /// Lets each guard keep the replacement of its object, too.
    pub(crate) fn extend_roots(&mut self, replacement: impl Fn(RawHandle) -> Option<RawHandle>) {
        let guards = &mut self.gc.roots.guards;
        let more =
            guards.iter().filter_map(|(old, token)| Some((replacement(*old)?, token.clone())));
        let more: Vec<_> = more.collect();
        guards.extend(more);
    }

    /// Marks some guarded objects. Tells whether there were any left.
    pub(super) fn mark_some_guards(&mut self, meter: &mut Meter) -> bool {
        let batch = meter.batch(64).min(self.gc.roots.guards.len() - self.gc.roots.marked);
        for _ in 0..batch {
            let roots = &mut self.gc.roots;
            let (object, token) = &roots.guards[roots.marked];
            if token.strong_count() > 0 {
                let object = *object;
                roots.marked += 1;
                self.shade(object);
            } else {
                roots.guards.swap_remove(roots.marked);
            }
        }
        meter.spend(batch);
        batch > 0
    }
}

impl Objects {
    /// Keeps `objects` from being collected while `scope` runs.
    pub(crate) fn holding<R>(
        &mut self,
        objects: &[RawHandle],
        scope: impl FnOnce(&mut Objects) -> R,
    ) -> R {
        let outside = self.store.gc.roots.held.len();
        self.store.gc.roots.held.extend_from_slice(objects);
        scope(&mut scopeguard::guard(self, |objects| objects.store.gc.roots.held.truncate(outside)))
    }
}
