//! The panel of the selection's properties.

use egui::{Align, Layout, Ui};
use uclass::prelude::*;

use crate::action::{Action, Next};
use crate::editor::Editor;

impl Editor {
    pub(crate) fn show_inspector(&mut self, ui: &mut Ui) -> Option<Action> {
        ui.take_available_width();
        ui.add_space(4.0);
        ui.strong("Details");
        let last = self.selection.last().copied().unwrap_or_default();
        let objects = &self.project.objects;
        let action = match last.cast::<Level>(objects) {
            Some(level) => self.show_level(ui, level),
            None if objects.is_template(last) => self.show_home(ui, last),
            None => None,
        };
        // The editor names levels by their files, and a plain one has nothing else to edit.
        let is_plain = |&object: &Obj| objects.class_of(object) == Some(Class::of::<Level>());
        let shown = Vec::from_iter(self.selection.iter().copied().filter(|it| !is_plain(it)));
        if shown.is_empty() && !self.selection.is_empty() {
            return action;
        }
        if let Some(edit) = self.details.show_many(ui, &mut self.project.objects, &shown) {
            let edited = if shown.last() == Some(&edit.object) { shown } else { vec![edit.object] };
            self.unconstructed = Some((edited, edit.gesture));
        }
        action
    }

    fn show_level(&self, ui: &mut Ui, level: Obj<Level>) -> Option<Action> {
        let open = self.project.level(level)?;
        ui.heading(open.name());
        ui.weak("New and pasted actors go to this level. Drag actors onto it to move them here.");
        let can_revert = open.path.is_some() && self.upkeep.unsaved.has(open);
        let buttons = ui.horizontal(|ui| {
            let close = ui.button("Close level").clicked().then_some(Next::Close(level));
            let revert = ui.add_enabled(can_revert, egui::Button::new("Revert level"));
            close.or(revert.clicked().then_some(Next::Revert(level)))
        });
        buttons.inner.map(Action::Go)
    }

    /// Tells where the changes to a template are saved.
    fn show_home(&self, ui: &mut Ui, template: Obj) -> Option<Action> {
        let objects = &self.project.objects;
        let top = std::iter::successors(Some(template), |&inner| objects.outer(inner)).last()?;
        let class = objects.class_info_of(top).filter(|class| class.existing_cdo() == Some(top));
        let edits = &self.upkeep.unsaved.defaults;
        let is_edited =
            class.is_some_and(|it| edits.iter().any(|edit| edit.class == it.qualified_name()));
        let row = ui.horizontal(|ui| {
            match objects.file_of(template) {
                Some(file) => ui.weak(format!("Saved in {file}")),
                None if is_edited => {
                    ui.colored_label(ui.visuals().warn_fg_color, "No file can hold these edits")
                }
                None => ui.weak("From Rust code"),
            };
            let label = if is_edited { "Keep as a subclass" } else { "New subclass" };
            let button = |ui: &mut Ui| class.filter(|_| ui.small_button(label).clicked());
            ui.with_layout(Layout::right_to_left(Align::Center), button).inner
        });
        row.inner.map(|class| Action::AskForSubclass(class.class()))
    }
}
