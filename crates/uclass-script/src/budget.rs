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
    /// that are searched, and each element that is copied, moved or searched. A spawn takes 100.
    pub fn steps(self, steps: u32) -> Self {
        ScriptBudget { steps, ..self }
    }

    /// Sets the bytes that all scripts together may keep. Less than 1 MiB counts as that.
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

const BYTES_PER_STEP: usize = 256;
const DEPTH_OF_A_CALL_FROM_THE_GAME: i64 = 8;
const LEAST_HEAP: usize = 1 << 20;
/// A collection also frees the userdata of objects, which each then needs again. So it should be rare.
const LEAST_GARBAGE: usize = 8 << 20;
/// What a call may hold in passing without being taken for the one that fills the heap.
const PASSING_BYTES: usize = 64 << 10;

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
    /// The heap's size at the last step, and after the last collection.
    seen_bytes: Cell<usize>,
    live_bytes: Cell<usize>,
    collect_at: Cell<usize>,
    halt: Cell<Option<Box<Halt>>>,
}

impl Meter {
    /// Starts a call from the game. The outermost one gets a new budget.
    #[inline]
    pub(crate) fn enter(&self, heap_bytes: usize) {
        if self.nesting.replace(self.nesting.get() + 1) == 0 {
            self.steps_left.set(self.budget.get().steps.into());
            self.seen_bytes.set(heap_bytes);
        }
    }

    /// Ends what `enter` has started, and gives the reason if the call was halted.
    #[inline]
    pub(crate) fn leave(&self) -> Option<Halt> {
        self.nesting.set(self.nesting.get() - 1);
        let halt = *self.halt.take()?;
        if let Halt::Spent(error) = &halt
            && self.nesting.get() > 0
        {
            self.halt(Halt::Spent(error.clone()));
        }
        Some(halt)
    }

    /// Counts a step, and tells whether all is well and no collection is due.
    #[inline]
    pub(crate) fn step(&self, heap_bytes: usize, depth: i32) -> bool {
        let grown = heap_bytes.saturating_sub(self.seen_bytes.replace(heap_bytes));
        self.spend(1 + grown / BYTES_PER_STEP)
            && !self.is_too_deep(depth)
            && !self.wants_collection(heap_bytes)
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

    #[inline]
    pub(crate) fn wants_collection(&self, heap_bytes: usize) -> bool {
        heap_bytes > self.collect_at.get()
    }

    /// Notes what a collection has left, and tells whether the heap is within its budget, or at least has
    /// not grown.
    pub(crate) fn collected(&self, live: usize) -> bool {
        let (before, most) = (self.live_bytes.replace(live), self.budget.get().memory);
        self.seen_bytes.set(live);
        self.collect_at.set((2 * live).max(live + LEAST_GARBAGE).min(most.max(live + most / 16)));
        live <= most || live <= before + PASSING_BYTES
    }

    /// Which limit on steps or depth has been passed, if any.
    pub(crate) fn excess(&self, depth: i32) -> Option<String> {
        let ScriptBudget { steps, depth: deepest, .. } = self.budget.get();
        if self.steps_left.get() < 0 {
            return Some(format!("the call has used up its budget of {steps} steps"));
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
