//! The list of actor classes and templates, for placing actors and for editing defaults.

use egui::{Align, Button, Layout, RichText, ScrollArea, Sense, Ui};
use uclass::ClassInfo;
use uclass::prelude::*;

use crate::action::Action;
use crate::level::Source;

pub(crate) fn show(
    ui: &mut Ui,
    objects: &Objects,
    selection: Obj,
    can_place: bool,
) -> Option<Action> {
    ui.add_space(4.0);
    ui.strong("Classes");
    let is_template = |&it: &Obj| objects.is_template(it);
    let templates: Vec<Obj<Actor>> =
        objects.top_level().filter(is_template).filter_map(|it| it.cast(objects)).collect();
    let mut action = None;
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        let mut pending = vec![(Class::<Actor>::of::<Actor>(), 0)];
        while let Some((class, depth)) = pending.pop() {
            let Some(info) = class.info(objects) else { continue };
            let children = objects.classes().filter(|it| it.parent() == Some(class.upcast()));
            let mut children: Vec<_> = children.collect();
            children.sort_by(|a, b| b.name().cmp(a.name()));
            let children = children.into_iter().filter_map(|it| it.class().cast(objects));
            pending.extend(children.map(|child| (child, depth + 1)));

            let own = templates.iter().filter(|&&it| objects.class_of(it) == Some(class));
            for template in [None].into_iter().chain(own.copied().map(Some)) {
                let entry = Entry { objects, info, source: Source { class, template }, can_place };
                let row = ui.horizontal(|ui| {
                    ui.add_space(12.0 * (depth + usize::from(template.is_some())) as f32);
                    entry.show(ui, selection)
                });
                action = action.take().or(row.inner);
            }
        }
    });
    action
}

struct Entry<'a> {
    objects: &'a Objects,
    info: &'a ClassInfo,
    source: Source,
    can_place: bool,
}

impl Entry<'_> {
    fn show(&self, ui: &mut Ui, selection: Obj) -> Option<Action> {
        let Entry { objects, info, source, can_place } = *self;
        let name = source.name(objects);
        let is_selected =
            source.template.map(Obj::upcast).or(info.existing_cdo()) == Some(selection);
        let text = RichText::new(&name);
        let text = if info.is_abstract() { text.italics() } else { text };
        let label = ui.add(Button::selectable(is_selected, text).sense(Sense::click_and_drag()));
        let label = label.accessible_name(format!("Defaults of {name}")).on_hover_ui(|ui| {
            if let Some(summary) = info.doc().split("\n\n").next().filter(|it| !it.is_empty()) {
                ui.label(summary.replace('\n', " "));
            }
            ui.weak("Click to edit its defaults, or drag it into the level.");
        });
        if source.template.is_some() {
            ui.weak("template");
        } else if !info.is_native() {
            ui.weak("data").on_hover_text("Defined in a file, and not in Rust");
        }
        if can_place && !info.is_abstract() {
            label.dnd_set_drag_payload(source);
            let place = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.add_space(8.0);
                ui.small_button("Place").accessible_name(format!("Place {name}"))
            });
            if place.inner.clicked() {
                return Some(Action::Place(source, None));
            }
        }
        label.clicked().then_some(Action::ShowDefaults(source))
    }
}
