//! The panel below the view, which shows the warnings or the tables when asked to.

use egui::{Atom, Button, Panel, RichText, ScrollArea, Ui, vec2};
use uclass::prelude::*;

use super::table::Tables;
use crate::action::Action;
use crate::project::Warning;

#[derive(Default)]
pub(crate) struct Drawer {
    page: Option<Page>,
    tables: Tables,
}

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Warnings,
    Tables,
}

impl Drawer {
    /// From right to left.
    pub(super) fn show_switches(&mut self, ui: &mut Ui, objects: &Objects, warnings: usize) {
        let count = match warnings {
            0 => RichText::new("No warnings"),
            1 => RichText::new("1 warning").color(ui.visuals().warn_fg_color),
            count => RichText::new(format!("{count} warnings")).color(ui.visuals().warn_fg_color),
        };
        let tables = objects.tables().next().map(|_| (Page::Tables, "Tables".into()));
        for (page, text) in [(Page::Warnings, count)].into_iter().chain(tables) {
            if ui.add(Button::new(text).selected(self.page == Some(page))).clicked() {
                self.page = Some(page).filter(|_| self.page != Some(page));
            }
        }
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        objects: &Objects,
        warnings: &[Warning],
    ) -> Option<Action> {
        let page = self.page?;
        let panel = Panel::bottom("drawer").resizable(true).default_size(210.0).min_size(90.0);
        let shown = panel.show(ui, |ui| {
            ui.add_space(4.0);
            match page {
                Page::Warnings => show_warnings(ui, warnings),
                Page::Tables => self.tables.show(ui, objects),
            }
        });
        shown.inner
    }
}

fn show_warnings(ui: &mut Ui, warnings: &[Warning]) -> Option<Action> {
    ui.horizontal(|ui| {
        ui.strong("Warnings");
        ui.weak(if warnings.is_empty() {
            "There are none."
        } else {
            "Click one to go to its object."
        });
    });
    let (height, mut action) = (ui.spacing().interact_size.y, None);
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, height, warnings.len(), |ui, rows| {
        for Warning { place, text, object, .. } in &warnings[rows] {
            let line = text.lines().next().unwrap_or_default();
            let mut job = egui::text::LayoutJob::default();
            for part in [RichText::new(format!("{place}  ")).weak(), RichText::new(line)] {
                part.append_to(&mut job, ui.style(), Default::default(), egui::Align::Center);
            }
            let row = Button::selectable(false, (job, Atom::grow())).truncate();
            let row =
                ui.add(row.min_size(vec2(ui.available_width(), height))).accessible_name(text);
            if row.on_hover_text(text).clicked() && !object.is_null() {
                action = Some(Action::Reveal(*object));
            }
        }
    });
    action
}
