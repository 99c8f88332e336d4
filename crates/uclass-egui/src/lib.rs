//! An [`Outliner`] and a [`Details`] panel for uclass objects, driven by reflection alone.
//!
//! They draw into a `Ui` of **egui 0.38**, so the host must use that version, and are behind the
//! default feature `egui-0_38`. They need no window system, renderer or particular font.
//!
//! ```
//! # use {uclass_actor::prelude::*, uclass_core::prelude::*};
//! use uclass_egui::{Details, Outliner};
//!
//! let mut objects = Objects::new();
//! objects.set_change_feed(true);
//! let world = World::create_editor(&mut objects);
//! let (mut outliner, mut details, mut selection) = (Outliner::new(), Details::new(), Obj::null());
//!
//! # egui::__run_test_ui(|ui| {
//! // In each frame:
//! outliner.note_changes(&objects.drain_changes());
//! egui::Panel::left("outliner").show(ui, |ui| {
//!     outliner.show(ui, &objects, world.upcast(), &mut selection);
//! });
//! details.show(ui, &mut objects, selection);
//! # });
//! ```
//!
//! With the feature `files`, which is on by default, an object of an unknown class is shown under that
//! class's name, with the values that its file had. With `data`, also on by default, tags and the rows of
//! tables are picked from lists.

#![cfg(feature = "egui-0_38")]
#![forbid(unsafe_code)]

mod details;
mod icon;
mod outliner;
mod placeholder;
mod search;

pub use details::{Details, Edited};
pub use outliner::{Dropped, Outliner};
