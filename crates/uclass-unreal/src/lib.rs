//! Unreal's text formats for uclass: layered INI config, T3D exports, and the value text in both.
//!
//! Start at [`IniConfig`] or [`T3dImport`]. Games depend on the `uclass` crate, which re-exports
//! this one.

#![forbid(unsafe_code)]

mod encoding;
mod excerpt;
mod file;
mod ini;
mod names;
mod t3d;
mod value_text;

pub use ini::{IniConfig, IniError, IniKey, IniSection, IniValue};
pub use t3d::{T3dClass, T3dImport, T3dProperty, T3dReport};
