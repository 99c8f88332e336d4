//! The hash tables used inside the crate. Their order must never reach an output.

use std::hash::{BuildHasher, BuildHasherDefault, RandomState};
use std::sync::LazyLock;

/// For keys that the store gives out, such as slots and handles.
pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, BuildHasherDefault<ahash::AHasher>>;
pub(crate) type HashSet<K> = std::collections::HashSet<K, BuildHasherDefault<ahash::AHasher>>;

/// For keys that a stranger can choose: text, and names, whose numbers are hashed as they are.
pub(crate) type SeededMap<K, V> = std::collections::HashMap<K, V, Seeded>;
pub(crate) type SeededSet<K> = std::collections::HashSet<K, Seeded>;

/// Hashes with keys that the system draws for each process, so nobody can prepare collisions.
#[derive(Clone)]
pub(crate) struct Seeded(&'static ahash::RandomState);

impl Default for Seeded {
    fn default() -> Seeded {
        static KEYS: LazyLock<ahash::RandomState> = LazyLock::new(|| {
            let [a, b, c, d] = [(); 4].map(|()| RandomState::new().hash_one(()));
            ahash::RandomState::with_seeds(a, b, c, d)
        });
        Seeded(&KEYS)
    }
}

impl BuildHasher for Seeded {
    type Hasher = ahash::AHasher;

    #[inline]
    fn build_hasher(&self) -> ahash::AHasher {
        self.0.build_hasher()
    }
}
