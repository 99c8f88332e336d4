//! Virtual calls: the context of a hook, the tables, and the limit on nesting.

mod context;
mod depth;
mod dispatch;
mod family;
mod this;

pub use context::Context;
pub use depth::{MAX_CALL_DEPTH, check_depth, nest, self_call};
pub use dispatch::{
    call, call_ref, forward, forward_ref, native_table, super_table, table, unimplemented,
};
pub use family::{Declares, Family, FamilyOverride, HookTables, Overrides};
pub use this::{This, downcast, downcast_ref};
