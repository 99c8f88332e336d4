//! The limits on what scripts use, and the meter that holds them to those.

use std::any::Any;
use std::cell::Cell;

use crate::ScriptError;

/// What the scripts of a store may use. No limit depends on the clock, so a script that passes one
/// fails at the same line on every run. `pcall` cannot catch that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct ScriptBudget {
    steps: u32,
    memory: usize,
    depth: u32,
}

/// 1,000,000 steps, 128 MiB and a depth of 256.
impl Default for ScriptBudget {
    fn default() -> Self {
        ScriptBudget { steps: 1_000_000, memory: 128 << 20, depth: 256 }
    }
}

impl ScriptBudget {
    /// Sets the steps of one call from the game, with all the scripts that it leads to, up to a wait.
    ///
    /// Each call, return and round of a loop is a step. So are 256 bytes that are allocated, 64 of a string
    /// that are searched, and each element that is copied, moved or searched. A call into the game
    /// takes 10 more, a spawn 100, and a query one for every four actors of the world.
    ///
    /// One step can compare whole strings. So a function's steps cost one more for each 4 KiB of the
    /// longest string that it or its file has had, or for each 256 values that it has passed at once.
    pub fn steps(self, steps: u32) -> Self {
        ScriptBudget { steps, ..self }
    }

    /// Sets the bytes that all scripts together may keep. Less than 1 MiB counts as that.
    ///
    /// While they keep more, only the scripts that have more than an equal share of it fail.
    pub fn memory(self, bytes: usize) -> Self {
        ScriptBudget { memory: bytes.max(LEAST_HEAP), ..self }
    }

    /// Sets how deep calls may nest. One that leads through the game into another script counts as eight.
    pub fn depth(self, depth: u32) -> Self {
        ScriptBudget { depth, ..self }
    }

    /// Where the allocator refuses. The budget is checked between steps, and one step may ask for anything.
    pub(crate) fn hard_memory_limit(self) -> usize {
        self.memory.saturating_mul(2).saturating_add(4 * LEAST_HEAP).min(isize::MAX as usize)
    }
}

pub(crate) const BYTES_PER_STEP: usize = 256;
/// So many bytes can be compared or copied in about the time of a step that reaches the game.
pub(crate) const LARGE: usize = 4096;
const DEPTH_OF_A_CALL_FROM_THE_GAME: i64 = 8;
const LEAST_HEAP: usize = 1 << 20;
/// A collection also frees the userdata of objects, which each then needs again. So it should be rare.
const LEAST_GARBAGE: usize = 8 << 20;

/// Whom a function's memory is charged to, and what its steps cost.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tab {
    /// Luau's category for its script's memory. Zero is for what belongs to no script.
    pub(crate) account: u8,
    /// The bytes of the longest string, or run of values, that it may have at hand.
    pub(crate) longest: u32,
}

impl Tab {
    pub(crate) fn new(account: u8, longest: usize) -> Tab {
        Tab { account, longest: longest.try_into().unwrap_or(u32::MAX) }
    }

    /// Of one step.
    #[inline]
    pub(crate) fn price(self) -> usize {
        1 + self.longest as usize / LARGE
    }
}

/// Why all scripts on the stack have to end.
pub(crate) enum Halt {
    Spent(ScriptError),
    /// Rust code that a script has called has panicked.
    Panic(Box<dyn Any + Send>),
}

/// What the running call has left of the budget.
///
/// Luau paces its own collector by the clock, so that is turned off, and the meter asks for a whole
/// collection each time the heap has doubled.
#[derive(Default)]
pub(crate) struct Meter {
    pub(crate) budget: Cell<ScriptBudget>,
    steps_left: Cell<i64>,
    /// How many calls from the game are on the stack.
    nesting: Cell<i64>,
    /// That of the innermost one.
    pub(crate) tab: Cell<Tab>,
    /// The heap's size at the last step.
    seen_bytes: Cell<usize>,
    collect_at: Cell<usize>,
    /// The last collection has left more than the budget.
    is_full: Cell<bool>,
    /// How many scripts share the memory.
    pub(crate) accounts: Cell<usize>,
    halt: Cell<Option<Box<Halt>>>,
}

impl Meter {
    /// Starts a call from the game, and gives the tab of its caller. The outermost one gets a new budget.
    #[inline]
    pub(crate) fn enter(&self, heap_bytes: usize, tab: Tab) -> Tab {
        if self.nesting.replace(self.nesting.get() + 1) == 0 {
            self.steps_left.set(self.budget.get().steps.into());
            self.seen_bytes.set(heap_bytes);
        }
        self.tab.replace(tab)
    }

    /// Ends what `enter` has started. Gives the call's tab, and the reason if it was halted.
    #[inline]
    pub(crate) fn leave(&self, outer: Tab) -> (Tab, Option<Box<Halt>>) {
        self.nesting.set(self.nesting.get() - 1);
        let halt = self.halt.take();
        if let Some(Halt::Spent(error)) = halt.as_deref()
            && self.nesting.get() > 0
        {
            self.halt(Halt::Spent(ScriptError { count: 0, ..error.clone() }));
        }
        (self.tab.replace(outer), halt)
    }

    /// Counts a step, and tells whether all is well and the memory needs no look.
    #[inline]
    pub(crate) fn step(&self, heap_bytes: usize, depth: i32) -> bool {
        let grown = heap_bytes.saturating_sub(self.seen_bytes.replace(heap_bytes));
        self.spend(self.price() + grown / BYTES_PER_STEP)
            && !self.is_too_deep(depth)
            && heap_bytes <= self.collect_at.get()
            && !self.is_full.get()
    }

    #[inline]
    pub(crate) fn price(&self) -> usize {
        self.tab.get().price()
    }

    /// Notes that the running function has a string, or a run of values, of that many bytes.
    #[inline]
    pub(crate) fn note_size(&self, bytes: impl TryInto<u32>) {
        let bytes = bytes.try_into().unwrap_or(u32::MAX);
        self.tab.update(|tab| Tab { longest: tab.longest.max(bytes), ..tab });
    }

    /// Charges for a large block at once, since it may be freed or replace another within the step.
    pub(crate) fn note_block(&self, old_bytes: usize, new_bytes: usize) {
        self.spend(new_bytes / BYTES_PER_STEP);
        self.seen_bytes.update(|seen| (seen + new_bytes).saturating_sub(old_bytes));
    }

    /// Tells whether that many steps were left.
    #[inline]
    pub(crate) fn spend(&self, steps: usize) -> bool {
        let steps = i64::try_from(steps).unwrap_or(i64::MAX);
        self.steps_left.set(self.steps_left.get().saturating_sub(steps));
        self.steps_left.get() >= 0
    }

    #[inline]
    fn is_too_deep(&self, depth: i32) -> bool {
        let outer = (self.nesting.get() - 1) * DEPTH_OF_A_CALL_FROM_THE_GAME;
        outer + i64::from(depth) > self.budget.get().depth.into()
    }

    /// Collects if that is due, and tells whether the running script has to end for what it keeps.
    ///
    /// Those within their shares go on, so the heap can come to twice the budget, and no further.
    pub(crate) fn is_over_its_share(
        &self,
        own_bytes: impl Fn() -> usize,
        collect: impl FnOnce() -> usize,
    ) -> bool {
        let share = self.budget.get().memory / self.accounts.get().max(1);
        let is_over = || self.is_full.get() && own_bytes() > share;
        if self.seen_bytes.get() > self.collect_at.get() || is_over() {
            self.collected(collect());
        }
        is_over()
    }

    /// Notes what a collection has left.
    pub(crate) fn collected(&self, live: usize) {
        let most = self.budget.get().memory;
        self.seen_bytes.set(live);
        self.is_full.set(live > most);
        self.collect_at.set((2 * live).max(live + LEAST_GARBAGE).min(most.max(live + most / 16)));
    }

    /// Which limit on steps or depth has been passed, if any.
    pub(crate) fn excess(&self, depth: i32) -> Option<String> {
        let ScriptBudget { steps, depth: deepest, .. } = self.budget.get();
        if self.steps_left.get() < 0 {
            let spent = format!("the call has used up its budget of {steps} steps");
            return Some(match self.price() {
                1 => spent,
                price => format!(
                    "{spent}, at {price} for each, since it has a long string or many values"
                ),
            });
        }
        self.is_too_deep(depth).then(|| format!("calls are nested past the budget of {deepest}"))
    }

    pub(crate) fn excess_of_memory(&self) -> String {
        format!("scripts have used up their budget of {} bytes of memory", self.budget.get().memory)
    }

    /// Makes each further step fail. Of two budgets the first stands, and a panic outranks them.
    pub(crate) fn halt(&self, halt: Halt) {
        self.steps_left.set(-1);
        let earlier = self.halt.take().filter(|_| matches!(halt, Halt::Spent(_)));
        self.halt.set(earlier.or_else(|| Some(Box::new(halt))));
    }
}
