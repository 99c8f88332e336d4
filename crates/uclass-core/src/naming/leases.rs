//! Keeping the texts of a store's names.

use crate::hash::{HashMap, HashSet};
use crate::name::{Lease, Stem};

/// About what a stem takes besides its text.
const OVERHEAD_BYTES: usize = 128;

/// So much may lie idle in any store.
const SLACK_BYTES: usize = 64 << 10;

/// A lease for each stem that has entered the store, and is not permanent.
///
/// Creation copies names without counting them, so which are still in use is found by a search.
#[derive(Default)]
pub(crate) struct Leases {
    by_stem: HashMap<Stem, Lease>,
    /// The stem that was asked for last, since numbered names come in runs.
    last: Stem,
    /// What has been taken since the last search.
    new_bytes: usize,
}

impl Leases {
    #[inline]
    pub(crate) fn hold(&mut self, stem: Stem) {
        if std::mem::replace(&mut self.last, stem) != stem && !stem.is_permanent() {
            self.by_stem.entry(stem).or_insert_with(|| {
                self.new_bytes += OVERHEAD_BYTES + stem.text().len();
                Lease::of(stem)
            });
        }
    }

    /// Whether enough is new to pay for a search of so many slots.
    #[inline]
    pub(crate) fn are_worth_a_search(&self, slots: usize) -> bool {
        self.new_bytes > SLACK_BYTES.max(4 * slots).max(self.by_stem.len() * OVERHEAD_BYTES / 2)
    }

    pub(crate) fn keep_only(&mut self, used: &HashSet<Stem>) {
        self.by_stem.retain(|stem, _| used.contains(stem));
        self.by_stem.shrink_to(2 * self.by_stem.len());
        (self.last, self.new_bytes) = Default::default();
    }
}
