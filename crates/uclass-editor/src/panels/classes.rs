//! The list of actor classes and templates, for placing actors and for editing defaults.

use egui::{Align, Button, Layout, RichText, ScrollArea, Sense, Ui};
use uclass::prelude::*;

use crate::action::Action;
use crate::edits::actors::{Source, stem};

pub(crate) fn show(
    ui: &mut Ui,
    objects: &Objects,
    selection: &[Obj],
    can_place: bool,
) -> Option<Action> {
    ui.add_space(4.0);
    ui.strong("Classes and templates");
    let mut action = None;
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (source, depth) in rows(objects) {
            let row = ui.horizontal(|ui| {
                ui.add_space(12.0 * depth as f32);
                show_row(ui, objects, source, selection, can_place)
            });
            action = action.take().or(row.inner);
        }
    });
    action
}

/// Each class with its templates and then its subclasses, and at the end each group with its members.
fn rows(objects: &Objects) -> Vec<(Source, usize)> {
    let is_actor = |object: &Obj| object.cast::<Actor>(objects).is_some();
    let templates = objects.top_level().filter(|&top| objects.is_template(top));
    let (templates, groups): (Vec<_>, Vec<_>) = templates.partition(is_actor);
    let (mut rows, mut pending) = (Vec::new(), vec![(Class::<Actor>::of::<Actor>(), 0)]);
    while let Some((class, depth)) = pending.pop() {
        let mut children =
            Vec::from_iter(objects.classes().filter(|it| it.parent() == Some(class.upcast())));
        children.sort_by(|a, b| b.name().cmp(a.name()));
        pending
            .extend(children.iter().filter_map(|it| Some((it.class().cast(objects)?, depth + 1))));
        rows.push((Source::Class(class), depth));
        let own = templates.iter().filter(|&&it| objects.class_of(it) == Some(class.upcast()));
        rows.extend(own.map(|&template| (Source::Template(template), depth + 1)));
    }
    for group in groups.into_iter().filter(|&it| objects.subobjects(it).any(|it| is_actor(&it))) {
        rows.push((Source::Template(group), 0));
        rows.extend(objects.subobjects(group).filter(is_actor).map(|it| (Source::Template(it), 1)));
    }
    rows
}

fn show_row(
    ui: &mut Ui,
    objects: &Objects,
    source: Source,
    selection: &[Obj],
    can_place: bool,
) -> Option<Action> {
    let (info, defaults, note) = match source {
        Source::Class(class) => {
            let info = class.info(objects)?;
            (info, info.existing_cdo(), if info.is_native() { "" } else { "data" })
        }
        Source::Template(template) => {
            let note = match template.cast::<Actor>(objects) {
                Some(_) if objects.outer(template).is_some() => "",
                Some(_) => "template",
                None => "group",
            };
            (objects.class_info_of(template)?, Some(template), note)
        }
    };
    let (name, is_member) =
        (source.name(objects), defaults.is_some_and(|it| objects.outer(it).is_some()));
    let text = RichText::new(if is_member { stem(&name) } else { &name });
    let text = if info.is_abstract() { text.italics() } else { text };
    let is_selected = defaults.is_some_and(|defaults| selection.contains(&defaults));
    let label = ui.add(Button::selectable(is_selected, text).sense(Sense::click_and_drag()));
    let label = label.accessible_name(format!("Defaults of {name}")).on_hover_ui(|ui| {
        if let Some(summary) =
            info.doc().split("\n\n").next().filter(|it| !it.is_empty() && note != "group")
        {
            ui.label(summary.replace('\n', " "));
        }
        ui.weak("Click to edit its defaults, or drag it into the level.");
    });
    ui.weak(note);
    if can_place && !info.is_abstract() && !is_member {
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
