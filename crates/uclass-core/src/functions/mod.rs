//! Calls that are chosen at run time: reflected functions, events and interfaces.

mod behaviour;
mod bindings;
mod bound;
mod by_path;
mod call;
mod event;
mod info;
mod interface;
mod invocation;
mod targets;

pub(crate) use behaviour::Body;
pub use behaviour::{Behaviour, FunctionDefinition};
pub use bound::Bindings;
pub(crate) use bound::event_mask;
pub use event::Event;
pub use info::{
    FunctionDecl, FunctionInfo, HookDecl, Invoke, OneFamilyWithFunctions,
    OneUmethodsBlockWithFunctions, Returned, function, returned,
};
pub use interface::{Interface, InterfaceInfo, UInterface};
pub use invocation::{Access, Call};
pub use targets::{has_late_targets, unfit_targets};
