//! The panel of one object's properties.

mod collection;
mod command;
mod field;
mod freeform;
mod peers;
mod picker;
mod rotation;
mod row;
mod scalar;
mod sheet;
mod terms;
mod value;

use std::collections::HashSet;

use egui::{Id, ScrollArea, Ui};
use uclass_core::{Gesture, Obj, Objects};

use crate::search::Search;
use command::Command;
use peers::Peers;
use picker::Picker;

/// Shows and edits every property of an object, and of the subobjects that it owns.
///
/// Each edit is a step of the store's history, and so is each whole drag. Only changes to an object in
/// a playing world are left out, since they end with that world. The object may be a template, and then
/// all that is made from it follows.
#[derive(Debug, Default)]
pub struct Details {
    state: State,
    /// The last is the one whose values are shown.
    selection: Vec<Obj>,
    drag: Option<(Id, Gesture)>,
    error: Option<String>,
}

/// What the rows keep from frame to frame.
#[derive(Debug, Default)]
struct State {
    search: Search,
    picker: Picker,
    /// The groups that the user has opened or closed. They are named by path, and so stay that way for
    /// the next object.
    toggled: HashSet<String>,
    is_typing: bool,
}

/// A change that [`Details`] has just made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edited {
    /// The object that got a new value or name: the one shown, a subobject, or the archetype to which
    /// a value was applied.
    pub object: Obj,
    /// Pass it to [`Objects::transaction_in`] to make further work part of the same step.
    pub gesture: Gesture,
}

impl Details {
    /// A panel with an empty search.
    pub fn new() -> Details {
        Details::default()
    }

    /// Shows `object`, which may be null or stale, and fills the space that is left in `ui`.
    ///
    /// An edit that the store refuses changes nothing, and its error is shown above the properties.
    pub fn show(&mut self, ui: &mut Ui, objects: &mut Objects, object: Obj) -> Option<Edited> {
        self.show_many(ui, objects, &[object])
    }

    /// As [`show`](Self::show), for the properties that all of `selection` have.
    ///
    /// It shows the values of the last, and marks those in which the others differ. An edit reaches
    /// all in one step, and is reported for the last.
    pub fn show_many(
        &mut self,
        ui: &mut Ui,
        objects: &mut Objects,
        selection: &[Obj],
    ) -> Option<Edited> {
        let was_typing = std::mem::take(&mut self.state.is_typing);
        if selection != self.selection && was_typing {
            // One more frame with the old objects, in which the field commits its text.
            ui.memory_mut(|memory| memory.stop_text_input());
            ui.ctx().request_repaint();
        } else if selection != self.selection {
            (self.selection, self.error) = (selection.into(), None);
        }
        let live = Vec::from_iter(self.selection.iter().copied().filter(|it| it.is_valid(objects)));
        let Some((&shown, others)) = live.split_last() else {
            ui.weak("Nothing is selected");
            return None;
        };

        let (peers, mut commands) = (Peers { shown, others }, Vec::new());
        sheet::show_heading(ui, objects, peers, &mut self.state, &mut commands);
        self.state.search.show(ui, "Search properties");
        if let Some(error) = &self.error {
            ui.colored_label(ui.visuals().error_fg_color, error);
        }
        ScrollArea::vertical().id_salt("properties").auto_shrink(false).show(ui, |ui| {
            sheet::show_sheets(ui, objects, peers, &mut self.state, &mut commands);
        });

        let dragged = ui.ctx().dragged_id();
        let gesture =
            self.drag.filter(|it| Some(it.0) == dragged).map_or_else(Gesture::new, |it| it.1);
        self.drag = dragged.map(|id| (id, gesture));
        if !commands.is_empty() {
            ui.ctx().request_repaint();
        }
        commands.into_iter().fold(None, |last, command: Command| {
            let outcome = command.run(objects, peers, gesture);
            self.error = outcome.as_ref().err().cloned();
            outcome.ok().map(|object| Edited { object, gesture }).or(last)
        })
    }
}
