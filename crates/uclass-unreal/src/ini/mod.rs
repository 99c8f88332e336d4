//! Layered INI config.

mod config;
mod error;
mod layering;
mod syntax;

pub use config::{IniConfig, IniKey, IniSection};
pub use error::IniError;
pub use layering::IniValue;
