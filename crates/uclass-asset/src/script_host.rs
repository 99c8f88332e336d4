//! The way from a load to the crate that runs scripts.

use uclass_core::{Class, Objects};

use crate::Diagnostic;

/// Gives classes the behaviour of the [scripts](uclass_core::ClassInfo::script) that they name, and
/// returns what is wrong with those. A crate announces one with `inventory::submit!`.
///
/// A load calls it once a file's classes are defined, before it makes any of their objects, and fails if
/// there is an error. Without a host the classes keep their `script` and have no behaviour.
#[derive(Clone, Copy, Debug)]
pub struct ScriptHost(pub fn(&mut Objects, &[Class]) -> Vec<Diagnostic>);

inventory::collect!(ScriptHost);

impl ScriptHost {
    pub(crate) fn linked() -> Option<&'static ScriptHost> {
        inventory::iter::<ScriptHost>.into_iter().next()
    }
}
