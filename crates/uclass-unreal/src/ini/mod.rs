//! Layered INI config.

mod config;
mod error;
mod layering;
mod property;
mod source;
mod syntax;

pub use config::{IniConfig, IniKey, IniSection};
pub use error::IniError;
pub use layering::IniValue;
