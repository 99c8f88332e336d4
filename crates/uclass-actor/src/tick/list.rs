//! Running one list of what ticks.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, This, UClass};

use super::entries::Entries;
use super::schedule::TickHook;
use crate::World;
use crate::handles::path_of;
use crate::privileged::hooks::tick_each;

/// A class's own loop over a list, which the macros put in its table of hooks.
pub(crate) type TickLoop = fn(&mut Objects, &mut Ticks<'_>);

/// The ticks that one list has left in this frame. Only the macros' code can name it.
#[allow(missing_debug_implementations)]
pub struct Ticks<'a> {
    pub(super) entries: &'a Entries,
    /// The position of the first entry that has not had its turn.
    pub(super) next: usize,
    /// Where the list pauses for the spatial index, unless it ends before. A parallel tick never pauses.
    pub(super) end: usize,
    pub(super) hook: TickHook,
    pub(super) world: Obj<World>,
    pub(super) delta: f32,
    pub(super) is_paused: bool,
    pub(super) is_traced: bool,
}

impl Ticks<'_> {
    /// Calls `tick` on each object that is due. After a panic, the entries behind that one are left.
    #[inline]
    pub fn run<T: UClass>(&mut self, objects: &mut Objects, tick: impl Fn(&mut This<T>, f32)) {
        match self.is_traced || self.is_paused {
            true => self.run_by_pointer(objects),
            false => tick_each(
                objects,
                self.entries.due(&mut self.next, self.end, self.delta, false),
                tick,
            ),
        }
    }

    /// As `run`, for a trace, for a pause and for a class that has no loop.
    pub(super) fn run_by_pointer(&mut self, objects: &mut Objects) {
        match self.hook {
            TickHook::Actor(hook) => self.call_each(objects, hook),
            TickHook::Component(hook) => self.call_each(objects, hook),
        }
    }

    fn call_each<T: UClass>(&mut self, objects: &mut Objects, hook: fn(&mut This<T>, f32)) {
        let is_traced = self.is_traced;
        let due = self.entries.due(&mut self.next, self.end, self.delta, self.is_paused);
        tick_each(objects, due, |this: &mut This<T>, delta| {
            if is_traced {
                trace_tick(this.objects(), retype(this.handle()), delta);
            }
            hook(this, delta);
        });
    }
}

#[cold]
pub(super) fn trace_tick(objects: &Objects, ticker: Obj, delta: f32) {
    let object = path_of(objects, ticker);
    tracing::trace!(target: "uclass::tick", %object, delta, "tick");
}
