//! Calls that are chosen at run time: reflected functions, events and interfaces.

mod bindings;
mod bound;
mod call;
mod event;
mod info;
mod interface;
mod targets;

pub use bound::Bindings;
pub(crate) use bound::event_mask;
pub use event::Event;
pub use info::{
    FunctionDecl, FunctionInfo, OneFamilyWithFunctions, OneUmethodsBlockWithFunctions, Returned,
    function, returned,
};
pub use interface::{Interface, UInterface};
pub use targets::{has_late_targets, unfit_targets};
