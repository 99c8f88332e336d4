//! Hash maps with a fast hasher. Nothing that is written may follow their order.

use std::hash::BuildHasherDefault;

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, BuildHasherDefault<ahash::AHasher>>;
pub(crate) type HashSet<K> = std::collections::HashSet<K, BuildHasherDefault<ahash::AHasher>>;
