//! The garbage collector: precise, incremental, mark and sweep.
//!
//! A handle can come out of any variable at any time, so marking cannot rely on a snapshot. Instead
//! a reached object that changes is scanned again, and marking ends only in a slice that finds
//! nothing left to scan.
//!
//! The [`Collector`] marks with nothing but the slots borrowed. The steps that run hooks are methods
//! of `Objects`, in `cycle`, `sweep` and `shutdown`. The rest of the store owes it this:
//!
//! 1. `note_write` precedes each change to an object that has one of `Flags::WATCHED`.
//! 2. `note_new_edges` accompanies a new archetype, record or traced column.
//! 3. `note_appearances`, `note_attachment` and `note_detachment` are called while the collector watches.
//! 4. `forget_cluster` is called for each clustered object that dies or is parked.

mod barrier;
mod budget;
mod cluster;
mod cycle;
mod definitions;
mod diagnostics;
mod edges;
mod mark;
mod policy;
mod roots;
mod scan;
mod seen;
mod shutdown;
mod sweep;

use std::collections::VecDeque;

pub use budget::GcBudget;
pub use cycle::GcReport;
pub use definitions::remove_unused;
pub use diagnostics::{ClassUsage, KeptBy, MemoryUsage, Reachability};
pub use edges::ReferenceCollector;
pub use policy::GcPolicy;

use crate::handle::Slot;

/// The state of the collection in progress, and the roots.
#[derive(Default)]
pub(crate) struct Collector {
    phase: Phase,
    /// A slice is running, so a hook that asks for a collection gets none.
    running: bool,
    marking: mark::Marking,
    roots: roots::Roots,
    clusters: cluster::Clusters,
    /// Objects that were not ready for `finish_destroy`.
    waiting: VecDeque<Slot>,
    /// The object that is being asked whether it is ready. It is left here if that panics.
    asked: Option<Slot>,
    /// Where the sweep stops. Only new objects lie beyond, and it could chase those for ever.
    sweep_end: u32,
    /// The counts of the cycle in progress.
    report: GcReport,
    /// `collect_step` has worked on the cycle in progress, so its caller waits for the report.
    is_awaited: bool,
    /// The report of such a cycle, if the policy ended it.
    unclaimed: Option<GcReport>,
    pacing: policy::Pacing,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Idle,
    Marking,
    /// Unlinking garbage and calling `begin_destroy`, from that slot on.
    Condemning(Slot),
    /// Calling `finish_destroy` and dropping, from that slot on.
    Finishing(Slot),
    /// Releasing empty blocks, from that one on.
    Releasing(usize),
}
