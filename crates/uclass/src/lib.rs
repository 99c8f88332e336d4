//! Unreal's object model for Rust engines.

#![forbid(unsafe_code)]

pub use uclass_actor::*;
pub use uclass_core::*;
#[cfg(feature = "unreal")]
pub use uclass_unreal::*;

/// What nearly every file that declares or uses classes needs.
pub mod prelude {
    pub use uclass_actor::prelude::*;
    pub use uclass_core::prelude::*;
}
