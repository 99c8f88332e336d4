//! The hash tables used inside the crate. Their order must never reach an output.

use std::hash::BuildHasherDefault;

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, BuildHasherDefault<ahash::AHasher>>;
pub(crate) type HashSet<K> = std::collections::HashSet<K, BuildHasherDefault<ahash::AHasher>>;
