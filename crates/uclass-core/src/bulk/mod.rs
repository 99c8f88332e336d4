//! Work on many objects at once: loops over a class, on one thread or on several.

mod phases;
mod pool;
mod threads;

pub use phases::read_then_write;
pub use pool::{SingleThread, ThreadPool};
use threads::Threads;

use crate::{Obj, Objects, UClass};

/// The size of piece that leaves each block whole.
const WHOLE_BLOCKS: usize = usize::MAX;

impl Objects {
    /// Every live object of class `T` or a subclass, templates apart, in the order of their memory.
    ///
    /// That order is the same on every run of a program. It is not that of creation, and a save does
    /// not keep it.
    ///
    /// ```
    /// # use uclass_core::prelude::*;
    /// #[derive(UClass, Default)]
    /// struct Animal { legs: u32 }
    ///
    /// #[derive(UClass, Default)]
    /// struct Dog { #[base] animal: Animal }
    ///
    /// let mut objects = Objects::new();
    /// objects.create::<Animal>();
    /// objects.create::<Dog>();
    /// objects.iter_mut::<Animal>().for_each(|(_, animal)| animal.legs = 4);
    /// assert_eq!(objects.iter::<Animal>().map(|(_, animal)| animal.legs).sum::<u32>(), 8);
    /// ```
    #[doc(alias("TObjectIterator", "for_each", "query"))]
    #[inline]
    pub fn iter<T: UClass>(&self) -> impl Iterator<Item = (Obj<T>, &T)> {
        self.store.heap.slots.instances(WHOLE_BLOCKS).flatten()
    }

    /// As [`iter`](Self::iter), mutably.
    ///
    /// All the objects count as borrowed mutably, for undo and for the readers of changes, however
    /// far the loop gets.
    #[doc(alias = "for_each_mut")]
    #[inline]
    pub fn iter_mut<T: UClass>(&mut self) -> impl Iterator<Item = (Obj<T>, &mut T)> {
        self.before_writing_all::<T>();
        self.store.heap.slots.instances_mut(WHOLE_BLOCKS).flatten()
    }

    /// What `visit` gives for each object of [`iter`](Self::iter), in that order. The calls are
    /// shared among the [store's threads](Self::set_thread_pool), and can read the whole store.
    ///
    /// # Panics
    /// If `visit` does: with the panic of the first such object, once all have been visited.
    ///
    /// ```
    /// # use uclass_core::prelude::*;
    /// #[derive(UClass, Default)]
    /// struct Tower { height: u32, rival: Obj<Tower> }
    ///
    /// let mut objects = Objects::new();
    /// let (low, high) = (objects.create::<Tower>(), objects.create::<Tower>());
    /// objects[low] = Tower { height: 2, rival: high };
    /// objects[high] = Tower { height: 9, rival: low };
    /// let wins = objects.par_map(|_, tower: &Tower| tower.height > objects[tower.rival].height);
    /// assert_eq!(wins, [false, true]);
    /// ```
    #[doc(alias("par_for_each", "par_iter", "ParallelFor"))]
    pub fn par_map<T: UClass, R: Send>(&self, visit: impl Fn(Obj<T>, &T) -> R + Sync) -> Vec<R> {
        let (threads, slots) = (Threads::of(self), &self.store.heap.slots);
        let pieces = slots.instances(threads.piece_size(slots.capacity_for::<T>()));
        let (results, panic) =
            threads.run(pieces, Vec::with_capacity, |results, (handle, object)| {
                results.push(visit(handle, object));
            });
        panic.resume();
        let mut all = Vec::with_capacity(results.iter().map(Vec::len).sum());
        results.into_iter().for_each(|mut piece| all.append(&mut piece));
        all
    }

    /// Calls `visit` on each object of [`iter_mut`](Self::iter_mut). The calls are shared among the
    /// [store's threads](Self::set_thread_pool).
    ///
    /// # Panics
    /// If `visit` does: with the panic of the first such object, once all have been visited.
    #[doc(alias = "par_iter_mut")]
    pub fn par_for_each_mut<T: UClass>(&mut self, visit: impl Fn(Obj<T>, &mut T) + Sync) {
        self.before_writing_all::<T>();
        let (threads, slots) = (Threads::of(self), &mut self.store.heap.slots);
        let size = threads.piece_size(slots.capacity_for::<T>());
        let pieces = slots.instances_mut(size);
        threads.run(pieces, |_| (), |(), (handle, object)| visit(handle, object)).1.resume();
    }

    #[inline]
    fn before_writing_all<T: UClass>(&mut self) {
        if self.store.heap.slots.is_watched() {
            let groups = self.store.heap.slots.instance_groups::<T>();
            self.store.before_joint_write(groups.into_iter());
        }
    }
}
