//! All that this crate needs of core beyond its public API. No other module names a hidden item.

pub(crate) mod hooks;
pub(crate) mod supervisors;
pub(crate) mod unchecked;
