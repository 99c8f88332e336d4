//! What is on the screen. A panel changes no level itself, but returns an action.

pub(crate) mod browser;
mod camera;
pub(crate) mod classes;
pub(crate) mod dialog;
pub(crate) mod drawer;
mod gizmo;
mod inspector;
mod marker;
mod table;
mod toolbar;
pub(crate) mod viewport;
