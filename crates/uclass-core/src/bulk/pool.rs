//! Where a store gets threads from.

use std::sync::Arc;

use crate::Objects;
use crate::extend::Resource;

/// Threads for a store's parallel loops and ticks. A host implements it for its own job system, and
/// passes that to [`Objects::set_thread_pool`].
///
/// A pool decides only how long the work takes. Whatever it leaves undone, the calling thread does.
///
/// ```
/// # use uclass_core::{Objects, ThreadPool};
/// struct Scoped(usize);
///
/// impl ThreadPool for Scoped {
///     fn threads(&self) -> usize {
///         self.0
///     }
///
///     fn run(&self, count: usize, work: &(dyn Fn() + Sync)) {
///         std::thread::scope(|scope| {
///             (1..count).for_each(|_| _ = scope.spawn(work));
///             work();
///         });
///     }
/// }
///
/// let mut objects = Objects::new();
/// objects.set_thread_pool(Scoped(4));
/// assert_eq!(objects.thread_count(), 4);
/// ```
pub trait ThreadPool: Send + Sync + 'static {
    /// How many threads can work at once.
    fn threads(&self) -> usize;

    /// Calls `work` at least `count` times, on as many threads as are free, and waits for those calls.
    /// Each takes pieces of the job until none is left. `count` is from two to [`threads`](Self::threads).
    fn run(&self, count: usize, work: &(dyn Fn() + Sync));
}

/// The pool that keeps all work on the calling thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct SingleThread;

impl ThreadPool for SingleThread {
    fn threads(&self) -> usize {
        1
    }

    fn run(&self, _: usize, work: &(dyn Fn() + Sync)) {
        work();
    }
}

/// For a pool that several stores share.
impl<P: ThreadPool + ?Sized> ThreadPool for Arc<P> {
    fn threads(&self) -> usize {
        P::threads(self)
    }

    fn run(&self, count: usize, work: &(dyn Fn() + Sync)) {
        P::run(self, count, work);
    }
}

/// What a store has until it is given a pool.
#[cfg(not(feature = "rayon-1"))]
pub(super) const DEFAULT: &dyn ThreadPool = &SingleThread;
#[cfg(feature = "rayon-1")]
pub(super) const DEFAULT: &dyn ThreadPool = &with_rayon::CurrentPool;

#[cfg(feature = "rayon-1")]
mod with_rayon {
    use super::ThreadPool;

    /// The rayon pool that the caller runs in, or else the global one.
    pub(super) struct CurrentPool;

    impl ThreadPool for CurrentPool {
        fn threads(&self) -> usize {
            rayon::current_num_threads()
        }

        fn run(&self, count: usize, work: &(dyn Fn() + Sync)) {
            rayon::in_place_scope(|scope| share(scope, count, work));
        }
    }

    impl ThreadPool for rayon::ThreadPool {
        fn threads(&self) -> usize {
            self.current_num_threads()
        }

        fn run(&self, count: usize, work: &(dyn Fn() + Sync)) {
            self.in_place_scope(|scope| share(scope, count, work));
        }
    }

    /// The caller works too, since it is awake and its caches are warm. It still wakes `count` others:
    /// the system often queues the first behind the caller, and leaves another core idle for milliseconds.
    fn share<'a>(scope: &rayon::Scope<'a>, count: usize, work: &'a (dyn Fn() + Sync)) {
        (0..count).for_each(|_| scope.spawn(move |_| work()));
        work();
    }
}

#[derive(Default)]
struct ChosenPool(Option<Arc<dyn ThreadPool>>);

impl Resource for ChosenPool {}

impl Objects {
    /// Gives the store the threads for its parallel loops and ticks. Their results do not depend on it.
    ///
    /// Until then it uses rayon's global pool with the feature `rayon-1`, and otherwise only the
    /// calling thread.
    pub fn set_thread_pool(&mut self, pool: impl ThreadPool) {
        self.resource_mut::<ChosenPool>().0 = Some(Arc::new(pool));
    }

    /// How many threads its parallel loops and ticks can use.
    pub fn thread_count(&self) -> usize {
        self.chosen_pool().map_or(DEFAULT, |pool| &**pool).threads().max(1)
    }

    pub(super) fn chosen_pool(&self) -> Option<&Arc<dyn ThreadPool>> {
        self.resource::<ChosenPool>()?.0.as_ref()
    }
}
