//! The panel of the selection's properties.

use egui::{Align, Layout, Ui};

use crate::Editor;
use crate::action::Action;

impl Editor {
    pub(crate) fn show_inspector(&mut self, ui: &mut Ui) -> Option<Action> {
        let (objects, mut action) = (&self.document.objects, None);
        let class = objects.class_of(self.selection).and_then(|it| it.info(objects));
        ui.take_available_width();
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            ui.strong("Details");
            if let Some(class) = class.filter(|it| it.existing_cdo() == Some(self.selection)) {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let button = ui.small_button("New subclass");
                    if button.on_hover_text("Its defaults are saved with the level").clicked() {
                        action = Some(Action::AskForSubclass(class.class()));
                    }
                });
            }
        });
        if objects.is_template(self.selection) {
            match self.document.home_of(self.selection) {
                Ok(file) => ui.weak(format!("Saved in {file}")),
                Err(warning) => ui.colored_label(ui.visuals().warn_fg_color, warning),
            };
        }
        let edited = self.details.show(ui, &mut self.document.objects, self.selection);
        self.unconstructed = edited.or(self.unconstructed);
        action
    }
}
