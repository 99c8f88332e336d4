//! The changes that the editor makes to levels, each as one step of the history.

pub(crate) mod actors;
pub(crate) mod clipboard;
pub(crate) mod templates;
pub(crate) mod values;
