//! Virtual calls: the context of a hook, the tables, and the limit on nesting.

mod context;
mod depth;
mod dispatch;
mod family;
mod this;

pub use context::Context;
pub(crate) use depth::Depth;
pub use depth::{MAX_CALL_DEPTH, check_depth, nest, self_call};
pub use dispatch::{
    call, call_ref, forward, forward_ref, native_table, super_table, table, unimplemented,
};
pub use family::{Declares, DeclaresParallelTick, Family, FamilyOverride, HookTables, Overrides};
pub use this::{This, downcast, downcast_ref};
