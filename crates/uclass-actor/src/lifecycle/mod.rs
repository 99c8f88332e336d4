//! Takes actors and components through their stages, and calls their hooks in order.
//!
//! Four rules keep a world consistent whatever its hooks do:
//!
//! 1. A step is recorded before its hook runs, so it cannot run twice, and the steps that end an
//!    object are those recorded for it.
//! 2. Nothing read before a hook is trusted after it: each step looks at the record again.
//! 3. While actors start up or end, their world is *held*: changes to the world as a whole wait in a
//!    queue until the outermost operation is over.
//! 4. A hook that panics counts as having run. The operation finishes, and then the panic goes on.

mod construction;
pub(crate) mod editing;
mod fingerprints;
mod keeper;
pub(crate) mod moving;
mod passage;
pub(crate) mod placement;
mod reconstruction;
mod restoring;
mod resume;
mod runner;
mod scope;
mod start_up;
mod state;
pub(crate) mod tear_down;
mod transition;

pub use keeper::{Keeper, has_keeper, set_keeper};
pub use passage::{LevelEntry, LevelExit, Paused};
pub(crate) use reconstruction::rerun_construction;
pub use restoring::restore;
pub(crate) use resume::{Claim, Resuming, Site, Wanted, is_repeating, is_resumed, note_spawn};
pub use resume::{RestoreReport, Resumption, redirect_references};
pub(crate) use runner::HookRunner;
pub(crate) use scope::{ActorScope, components_in};
pub(crate) use state::{
    ActorState, ComponentState, Flags, LevelState, Record, Stage, actor_state, actor_state_mut,
    component_state, component_state_mut, level_state, record_of, record_of_mut, require_cleanup,
};
pub(crate) use transition::Transition;
