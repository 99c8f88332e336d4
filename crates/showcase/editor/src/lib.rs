//! A level editor, on the public API of uclass and its egui widgets. It needs a `Ui` and no window,
//! so tests can work it.

mod action;
mod browser;
mod camera;
mod classes;
mod dialog;
mod document;
mod inspector;
mod level;
mod play;
mod toolbar;
mod viewport;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/editor.md")]
mod manual {}

use std::panic::{AssertUnwindSafe, catch_unwind};

use egui::{CentralPanel, Panel, Ui, ViewportCommand};
use uclass::prelude::*;
use uclass_egui::{Details, Edited, Outliner};

use action::{Action, Departure};
use dialog::Dialog;
pub use document::Document;
use viewport::Viewport;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Editor {
    document: Document,
    /// The copy of the document's world, while that plays.
    playing: Option<Obj<World>>,
    selection: Obj,
    outliner: Outliner,
    details: Details,
    viewport: Viewport,
    /// An edit after which `on_construction` must run again, once its drag is over.
    unconstructed: Option<Edited>,
    dialog: Option<Dialog>,
    status: String,
    title: String,
    may_close: bool,
}

impl Editor {
    pub fn new(mut document: Document) -> Editor {
        document.objects.set_change_feed(true);
        Editor {
            dialog: None,
            document,
            playing: None,
            selection: Obj::null(),
            outliner: Outliner::new(),
            details: Details::new(),
            viewport: Viewport::default(),
            unconstructed: None,
            status: String::new(),
            title: String::new(),
            may_close: false,
        }
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The world that is shown: the document's, or its copy in play.
    pub fn world(&self) -> Obj<World> {
        self.playing.unwrap_or(self.document.world)
    }

    pub fn selection(&self) -> Obj {
        self.selection
    }

    /// Runs one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        self.guarded(|editor| editor.tick(ui));
        let mut actions = Vec::new();
        if self.dialog.is_none() {
            actions.extend(self.shortcut(ui));
        }
        Panel::top("toolbar").show(ui, |ui| actions.extend(self.show_toolbar(ui)));
        Panel::bottom("status").show(ui, |ui| actions.extend(self.show_status(ui)));
        self.guarded(|editor| {
            editor.show_panels(ui, &mut actions);
            Ok(())
        });
        actions.extend(self.show_dialog(ui));
        if ui.input(|input| input.viewport().close_requested()) && !self.may_close {
            ui.send_viewport_cmd(ViewportCommand::CancelClose);
            actions.push(Action::Leave(Departure::Quit));
        }

        // Last, so that a save includes what a field has committed in this frame.
        if ui.dragged_id().is_none()
            && let Some(edited) = self.unconstructed.take()
        {
            self.guarded(|editor| level::reconstruct(&mut editor.document, edited));
        }
        for action in actions {
            self.guarded(|editor| editor.perform(action));
            ui.request_repaint();
        }
        if self.may_close {
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
        let title = format!("{} - uclass editor", self.document.caption());
        if self.title != title {
            self.title.clone_from(&title);
            ui.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }

    fn show_panels(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let (world, is_playing) = (self.world(), self.playing.is_some());
        let objects = &mut *self.document.objects;
        Panel::left("objects").default_size(260.0).size_range(180.0..=480.0).show(ui, |ui| {
            let classes = Panel::bottom("classes").resizable(true).default_size(240.0);
            classes.frame(egui::Frame::NONE).show(ui, |ui| {
                actions.extend(classes::show(ui, objects, self.selection, !is_playing));
            });
            ui.add_space(4.0);
            ui.strong(if is_playing { "Outliner (playing)" } else { "Outliner" });
            self.outliner.note_changes(&objects.drain_changes());
            let level = world.persistent_level(objects).upcast();
            self.outliner.show(ui, objects, level, &mut self.selection);
        });
        let details = Panel::right("details").default_size(380.0).size_range(280.0..=720.0);
        details.show(ui, |ui| actions.extend(self.show_inspector(ui)));
        CentralPanel::no_frame().show(ui, |ui| {
            let objects = &self.document.objects;
            actions.extend(self.viewport.show(ui, objects, world, &mut self.selection));
        });
    }

    /// Shows an error, or the panic of a hook, and carries on: the user has work to save.
    fn guarded(&mut self, work: impl FnOnce(&mut Editor) -> Result) {
        let text = match catch_unwind(AssertUnwindSafe(|| work(self))) {
            Ok(Ok(())) => return,
            Ok(Err(error)) => error.to_string(),
            Err(panic) => {
                _ = catch_unwind(AssertUnwindSafe(|| self.stop()));
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
                format!("The game's code panicked: {text}")
            }
        };
        self.dialog = Some(Dialog::Message { title: "That did not work", lines: vec![text] });
    }
}
