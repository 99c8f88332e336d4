//! Unreal's text formats for uclass: layered INI config, and the value text inside it.
//!
//! Start at [`IniConfig`]. Games depend on the `uclass` crate, which re-exports this one.

#![forbid(unsafe_code)]

mod encoding;
mod excerpt;
mod ini;
mod names;
mod value_text;

pub use ini::{IniConfig, IniError, IniKey, IniSection, IniValue};
