//! Hash maps with a fast hasher. It is seeded anew in each run, so that no file can choose keys that
//! collide. Nothing that is written or shown may follow their order.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, Seeded>;
pub(crate) type HashSet<K> = std::collections::HashSet<K, Seeded>;

/// `ahash` with the standard library's randomness, which needs no further crate on any platform.
#[derive(Clone)]
pub(crate) struct Seeded(ahash::RandomState);

impl Default for Seeded {
    fn default() -> Seeded {
        static SEEDS: LazyLock<[u64; 4]> =
            LazyLock::new(|| [0, 1, 2, 3].map(|part| RandomState::new().hash_one(part)));
        let [a, b, c, d] = *SEEDS;
        Seeded(ahash::RandomState::with_seeds(a, b, c, d))
    }
}

impl BuildHasher for Seeded {
    type Hasher = ahash::AHasher;

    #[inline]
    fn build_hasher(&self) -> ahash::AHasher {
        self.0.build_hasher()
    }
}
