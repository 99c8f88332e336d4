//! Layered INI config.

mod config;
mod error;
mod layering;
mod lines;
mod list;
mod meaning;
mod property;
mod redirects;
mod section_name;
mod source;
mod syntax;

pub use config::{IniConfig, IniKey, IniSection};
pub use error::IniError;
pub use layering::IniValue;
