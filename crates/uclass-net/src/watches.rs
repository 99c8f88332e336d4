//! Who is to be looked at again when something happens to a key, such as the target of a reference.

use std::collections::{BTreeMap, BTreeSet};

pub(crate) struct Watches<K, W> {
    watchers: BTreeMap<K, BTreeSet<W>>,
    keys: BTreeMap<W, Vec<K>>,
}

impl<K, W> Default for Watches<K, W> {
    fn default() -> Self {
        Watches { watchers: BTreeMap::new(), keys: BTreeMap::new() }
    }
}

impl<K: Copy + Ord, W: Copy + Ord> Watches<K, W> {
    /// Has `watcher` watch these keys and no others.
    #[inline]
    pub(crate) fn set(&mut self, watcher: W, mut keys: Vec<K>) {
        keys.sort_unstable();
        keys.dedup();
        if self.keys.get(&watcher).map_or(&[][..], Vec::as_slice) == keys {
            return;
        }
        for key in self.keys.remove(&watcher).into_iter().flatten() {
            if let Some(watchers) = self.watchers.get_mut(&key)
                && watchers.remove(&watcher)
                && watchers.is_empty()
            {
                self.watchers.remove(&key);
            }
        }
        keys.iter().for_each(|&key| _ = self.watchers.entry(key).or_default().insert(watcher));
        if !keys.is_empty() {
            self.keys.insert(watcher, keys);
        }
    }

    #[inline]
    pub(crate) fn of(&self, key: K) -> impl Iterator<Item = W> {
        self.watchers.get(&key).into_iter().flatten().copied()
    }
}
