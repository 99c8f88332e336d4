//! The one way in which this crate calls user code: hooks, listeners, timers and tasks.
//!
//! A [`HookRunner`] lasts for one operation, such as a spawn or a frame. It catches panics so that
//! the operation can finish, and writes the trace. The modules beside this one add the lifecycle's
//! steps to it as methods.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use tracing::Level;
use uclass_core::{Obj, Objects, This, UClass};

use crate::handles::{erase, path_of};
use crate::world::world_state_mut;
use crate::{EndPlayReason, World};

const TARGET: &str = "uclass::lifecycle";
const NOT_OVERRIDDEN: &str = "no class overrides it";

/// Carries one operation through, and keeps the first panic of its hooks for the end.
pub(crate) struct HookRunner<'a> {
    pub(crate) objects: &'a mut Objects,
    /// Counts calls of user code. While it is unchanged, so is all that the operation has read.
    pub(super) calls: u64,
    pub(super) is_traced: bool,
    /// It is starting the objects of a resumption that holds their values.
    pub(super) is_holding: bool,
    panic: Option<Box<dyn Any + Send>>,
}

impl HookRunner<'_> {
    /// Runs `operation`, and then resumes the first panic of the user code that it called.
    #[inline]
    pub(crate) fn run<R>(objects: &mut Objects, operation: impl FnOnce(&mut HookRunner) -> R) -> R {
        let is_traced = tracing::enabled!(target: TARGET, Level::DEBUG);
        let mut runner =
            HookRunner { objects, calls: 0, is_traced, is_holding: false, panic: None };
        let result = operation(&mut runner);
        match runner.panic {
            Some(panic) => resume_unwind(panic),
            None => result,
        }
    }

    /// Runs `operation` with `world` held, and then the transitions that had to wait for it. The
    /// world is null for actors that are in none.
    #[inline]
    pub(crate) fn run_holding<R>(
        objects: &mut Objects,
        world: Obj<World>,
        operation: impl FnOnce(&mut HookRunner) -> R,
    ) -> R {
        let result = HookRunner::run(objects, |runner| {
            runner.hold(world);
            let result = runner.catch(operation);
            runner.release(world);
            result
        });
        result.expect("only a panic leaves no result, and `run` has resumed it")
    }

    /// Makes the world's transitions wait until the matching `release`.
    #[inline]
    pub(crate) fn hold(&mut self, world: Obj<World>) {
        if let Some(state) = world_state_mut(self.objects, world) {
            state.holds += 1;
        }
    }

    #[inline]
    pub(crate) fn release(&mut self, world: Obj<World>) {
        if let Some(state) = world_state_mut(self.objects, world) {
            state.holds -= 1;
            let has_resumed_tasks = !state.timers.agenda.resumed.is_empty();
            if state.holds == 0 && (has_resumed_tasks || !state.waiting.is_empty()) {
                self.resume_tasks(world);
                self.run_waiting(world);
            }
        }
    }

    #[inline]
    pub(super) fn catch<R>(&mut self, work: impl FnOnce(&mut HookRunner) -> R) -> Option<R> {
        match catch_unwind(AssertUnwindSafe(|| work(self))) {
            Ok(result) => Some(result),
            Err(panic) => {
                self.panic.get_or_insert(panic);
                None
            }
        }
    }

    /// Calls user code, or code that may. `None` means that it panicked.
    #[inline]
    pub(crate) fn call<R>(&mut self, code: impl FnOnce(&mut Objects) -> R) -> Option<R> {
        self.calls += 1;
        self.catch(|runner| code(runner.objects))
    }

    #[inline]
    pub(crate) fn has_panicked(&self) -> bool {
        self.panic.is_some()
    }

    pub(crate) fn destroy(&mut self, object: Obj<impl UClass>) {
        self.call(|objects| object.destroy(objects));
    }

    /// Calls a hook, unless the object's class has none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn hook<T: UClass>(
        &mut self,
        object: Obj<T>,
        name: &'static str,
        hook: Option<impl FnOnce(&mut This<T>)>,
    ) {
        match hook {
            Some(hook) => self.enter(object, name, hook),
            None => self.trace_skip(object, name, NOT_OVERRIDDEN),
        }
    }

    /// As `hook`, with the reason in the trace.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn end_play_hook<T: UClass>(
        &mut self,
        object: Obj<T>,
        reason: EndPlayReason,
        hook: Option<fn(&mut This<T>, EndPlayReason)>,
    ) {
        let Some(hook) = hook else { return self.trace_skip(object, "end_play", NOT_OVERRIDDEN) };
        if self.is_traced {
            trace_end_play(self.objects, erase(object), reason);
        }
        self.call(|objects| objects.with_this(object, |this| hook(this, reason)));
    }

    fn enter<T: UClass>(&mut self, object: Obj<T>, name: &str, hook: impl FnOnce(&mut This<T>)) {
        self.trace_step(object, name);
        self.call(|objects| objects.with_this(object, hook));
    }

    /// Adds a step to the trace.
    #[inline]
    pub(crate) fn trace_step(&self, object: Obj<impl UClass>, step: &str) {
        if self.is_traced {
            trace(self.objects, erase(object), step, None);
        }
    }

    /// Adds to the trace why a step is left out.
    #[inline]
    pub(crate) fn trace_skip(&self, object: Obj<impl UClass>, step: &str, why: &str) {
        if self.is_traced {
            trace(self.objects, erase(object), step, Some(why));
        }
    }

    /// Reports a request that has no caller to return its error to.
    #[cold]
    pub(crate) fn warn(request: &str, error: &dyn std::error::Error) {
        tracing::warn!(target: TARGET, "{request} did nothing: {error}");
    }
}

#[cold]
fn trace_end_play(objects: &Objects, object: Obj, reason: EndPlayReason) {
    tracing::debug!(target: TARGET, object = %path_of(objects, object), ?reason, "end_play");
}

#[cold]
pub(super) fn trace(objects: &Objects, object: Obj, step: &str, skipped: Option<&str>) {
    let object = std::fmt::from_fn(|f| f.write_str(&path_of(objects, object)));
    match skipped {
        None => tracing::debug!(target: TARGET, %object, "{step}"),
        Some(why) => tracing::debug!(target: TARGET, %object, why, "{step} skipped"),
    }
}
