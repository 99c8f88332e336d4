//! Spawning, destroying and weighing flat objects and trees.

mod actor;
mod bevy;
mod check;
mod floor;
mod hecs;
mod knight;
mod uclass;

use std::hash::Hash;

use anyhow::{Result, ensure};

use crate::contest::{Contestant, nanos_each, time};

/// A store with a template, from which it makes instances.
trait Spawner: Sized + 'static {
    const NAME: &'static str;

    type Handle: Copy + Eq + Hash;

    fn new() -> Result<Self>;

    fn spawn(&mut self) -> Self::Handle;

    /// Tells a floor how many instances are to come.
    fn reserve(&mut self, _count: usize) {}

    /// Destroys `instances`, which are all there are, and leaves their memory ready for reuse.
    fn destroy(&mut self, instances: &[Self::Handle]);

    /// How many objects the store holds, templates included.
    fn object_count(&self) -> usize;

    /// Fails unless the instance equals the template, with references into its own tree.
    fn check(&self, instance: Self::Handle) -> Result<()>;
}

/// A store that can make many instances in one call.
trait BatchSpawner: Spawner {
    /// Leaves their handles in `instances`, which is empty.
    fn spawn_batch(&mut self, count: usize, instances: &mut Vec<Self::Handle>);
}

/// Where a round's instances go.
#[derive(Clone, Copy)]
pub enum Memory {
    /// Into the store that has just destroyed the instances of the round before.
    Reused,
    /// Into a new store, on pages that the process has not touched.
    Fresh,
}

pub fn flat(memory: Memory, count: usize) -> Vec<Contestant> {
    vec![
        spawning(memory, count, one_by_one::<uclass::Flat>),
        spawning(memory, count, one_by_one::<floor::Flat>),
        spawning(memory, count, one_by_one::<hecs::Flat>),
        spawning(memory, count, one_by_one::<bevy::Flat>),
    ]
}

pub fn flat_batch(memory: Memory, count: usize) -> Vec<Contestant> {
    vec![
        spawning(memory, count, uclass::Flat::spawn_batch),
        spawning(memory, count, floor::Flat::spawn_batch),
        spawning(memory, count, hecs::Flat::spawn_batch),
    ]
}

pub fn tree(memory: Memory, count: usize) -> Vec<Contestant> {
    vec![
        spawning(memory, count, one_by_one::<uclass::Tree>),
        spawning(memory, count, one_by_one::<floor::Tree>),
        spawning(memory, count, one_by_one::<hecs::Tree>),
        spawning(memory, count, one_by_one::<bevy::Tree>),
    ]
}

pub fn tree_batch(memory: Memory, count: usize) -> Vec<Contestant> {
    vec![
        spawning(memory, count, uclass::Tree::spawn_batch),
        spawning(memory, count, floor::Tree::spawn_batch),
        spawning(memory, count, hecs::Tree::spawn_batch),
    ]
}

pub fn tree_watched(count: usize) -> Vec<Contestant> {
    vec![
        spawning(Memory::Reused, count, uclass::Watched::spawn_and_read),
        spawning(Memory::Reused, count, one_by_one::<hecs::Tree>),
    ]
}

pub fn tree_list(count: usize) -> Vec<Contestant> {
    vec![
        spawning(Memory::Reused, count, one_by_one::<uclass::ListTree>),
        spawning(Memory::Reused, count, one_by_one::<hecs::ListTree>),
    ]
}

pub fn knight(count: usize) -> Vec<Contestant> {
    vec![
        spawning(Memory::Reused, count, one_by_one::<knight::Knights>),
        spawning(Memory::Reused, count, one_by_one::<bevy::Knights>),
    ]
}

pub fn actor(memory: Memory, count: usize) -> Vec<Contestant> {
    vec![
        spawning(memory, count, one_by_one::<actor::Tree>),
        spawning(memory, count, one_by_one::<bevy::Tree>),
    ]
}

pub fn destroy_tree(count: usize) -> Vec<Contestant> {
    vec![
        destroying::<uclass::Tree>(count),
        destroying::<hecs::Tree>(count),
        destroying::<bevy::Tree>(count),
    ]
}

pub fn memory_tree(count: usize) -> Vec<Contestant> {
    vec![
        weighing::<uclass::Tree>(count),
        weighing::<floor::Tree>(count),
        weighing::<hecs::Tree>(count),
        weighing::<bevy::Tree>(count),
    ]
}

/// Makes that many instances, and puts their handles in an empty list.
type Fill<S> = fn(&mut S, usize, &mut Vec<<S as Spawner>::Handle>);

fn one_by_one<S: Spawner>(store: &mut S, count: usize, instances: &mut Vec<S::Handle>) {
    store.reserve(count);
    instances.extend((0..count).map(|_| store.spawn()));
}

fn spawning<S: Spawner>(memory: Memory, count: usize, fill: Fill<S>) -> Contestant {
    // Earlier stores are kept: the allocator would hand their pages to some contestants and not to
    // others, depending on the sizes they ask for.
    let mut stores: Vec<S> = Vec::new();
    let mut instances = Vec::with_capacity(count);
    Contestant::new(S::NAME, move || {
        let store = match (memory, stores.last_mut()) {
            (Memory::Reused, Some(store)) => {
                store.destroy(&instances);
                store
            }
            _ => stores.push_mut(S::new()?),
        };
        instances.clear();
        let (elapsed, ()) = time(store, |store| fill(store, count, &mut instances));
        check::instances(store, count, &instances)?;
        Ok(nanos_each(elapsed, count))
    })
}

fn destroying<S: Spawner>(count: usize) -> Contestant {
    let mut kept: Option<S> = None;
    let mut instances = Vec::with_capacity(count);
    Contestant::new(S::NAME, move || {
        let store = match &mut kept {
            Some(store) => store,
            None => kept.insert(S::new()?),
        };
        let objects_before = store.object_count();
        instances.clear();
        one_by_one(store, count, &mut instances);
        check::instances(store, count, &instances)?;

        let blocks_before = alloc_metrics::thread_metrics().allocations;
        let (elapsed, ()) = time(store, |store| store.destroy(&instances));
        let freed = blocks_before - alloc_metrics::thread_metrics().allocations;

        let left = store.object_count().abs_diff(objects_before);
        ensure!(left == 0, "the number of objects is off by {left}");
        // Each root owns a string and a list. The store may have allocated a little for itself.
        let owned = 2 * count as isize;
        ensure!(freed >= owned - owned / 100, "only {freed} of {owned} heap blocks were freed");
        Ok(nanos_each(elapsed, count))
    })
}

/// Counts the bytes that a new store asks of the allocator, spare capacity included.
fn weighing<S: Spawner>(count: usize) -> Contestant {
    let mut instances = Vec::with_capacity(count);
    Contestant::new(S::NAME, move || {
        let mut store = S::new()?;
        instances.clear();
        let before = alloc_metrics::thread_metrics();
        one_by_one(&mut store, count, &mut instances);
        let grown = alloc_metrics::thread_metrics() - before;
        check::instances(&store, count, &instances)?;
        Ok(grown.allocated_bytes as f64 / count as f64)
    })
}
