//! Choosing an object, a class, a tag or a row from a list.

use egui::{Atom, AtomExt, Button, Popup, PopupCloseBehavior, ScrollArea, Ui, vec2};
use uclass_actor::{ObjWorldExt, World};
use uclass_core::{Class, ClassInfo, Kind, Obj, Objects, TypeInfo, Value};

use super::field::Field;
use super::sheet::{Sheet, describe};
use super::terms::terms;
use crate::icon::Icon;
use crate::placeholder::contents;
use crate::search::Search;

const NONE: &str = "None";

/// The list that is open. It is made when it opens, and filtered when its search changes.
#[derive(Debug, Default)]
pub(super) struct Picker {
    search: Search,
    choices: Vec<(String, Value)>,
    found: Vec<usize>,
}

impl Sheet<'_> {
    pub(super) fn picker(&mut self, ui: &mut Ui, field: &Field, value: &Value) -> Option<Value> {
        let (objects, kind, name) = (self.objects, field.ty.kind(), self.name(field));
        let (text, name) = match (kind, value) {
            (Kind::Soft(_), _) => (String::new(), format!("Pick {name}")),
            (_, &Value::Ref(target)) if !target.is_null() => (describe(objects, target), name),
            (_, Value::Text(class)) if !class.is_empty() => (class.clone(), name),
            _ => (NONE.into(), name),
        };
        let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
        let arrow_room = Atom::default().atom_size(vec2(12.0, 0.0));
        let button = Button::new((text.atom_shrink(true), Atom::grow(), arrow_room)).gap(0.0);
        let mut button = ui.add(button.truncate().min_size(size)).accessible_name(name);
        let colour = ui.style().interact(&button).text_color();
        Icon::Open.paint(ui, button.rect.right_center() - vec2(13.0, 0.0), colour);
        if let Some(path) = if let &Value::Ref(it) = value { objects.path(it) } else { None } {
            button = button.on_hover_text(path);
        }

        let picker = &mut self.state.picker;
        if button.clicked() {
            let choices = choices(objects, self.object, field.ty);
            *picker = Picker { found: (0..choices.len()).collect(), choices, ..Picker::default() };
        }
        let popup = Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let chosen = popup.width(280.0).show(|ui| picker.show(ui, value, button.clicked()));
        chosen?.inner.filter(|chosen| chosen != value)
    }
}

impl Picker {
    fn show(&mut self, ui: &mut Ui, present: &Value, is_new: bool) -> Option<Value> {
        let search = self.search.show(ui, "Search choices");
        if is_new || ui.memory(|memory| memory.focused().is_none()) && !search.lost_focus() {
            search.request_focus();
        }
        if search.changed() {
            let mut text = String::new();
            let matches = |&at: &usize| {
                text.clone_from(&self.choices[at].0);
                self.search.matches(&mut text)
            };
            self.found = (0..self.choices.len()).filter(matches).collect();
        }
        let takes_first = search.lost_focus() && ui.input(|it| it.key_pressed(egui::Key::Enter));
        let mut chosen =
            self.found.first().copied().filter(|_| takes_first && !self.search.is_empty());
        let height = ui.spacing().interact_size.y;
        ScrollArea::vertical().max_height(260.0).show_rows(
            ui,
            height,
            self.found.len(),
            |ui, rows| {
                for &at in &self.found[rows] {
                    let (label, value) = &self.choices[at];
                    if ui
                        .add(Button::selectable(value == present, label.as_str()).truncate())
                        .clicked()
                    {
                        chosen = Some(at);
                    }
                }
            },
        );
        let value = self.choices[chosen?].1.clone();
        ui.close();
        Some(value)
    }
}

/// Null, and then all that a property of `holder` could be set to.
fn choices(objects: &Objects, holder: Obj, ty: &TypeInfo) -> Vec<(String, Value)> {
    let (null, others): (_, Vec<_>) = match ty.kind() {
        Kind::Class(base) => {
            let classes =
                objects.classes().filter(|it| it.is_a(base)).map(ClassInfo::qualified_name);
            (
                Value::Text("".into()),
                classes.map(|it| (it.into(), Value::Text(it.into()))).collect(),
            )
        }
        Kind::Soft(class) => {
            let paths = targets(objects, holder, class).filter_map(|it| objects.path(it));
            (Value::Text("".into()), paths.map(|it| (it.clone(), Value::Text(it))).collect())
        }
        Kind::Obj(class) | Kind::Weak(class) => {
            let choice = |it| Some((short_path(objects, it)?, Value::Ref(it)));
            (Value::Ref(Obj::null()), targets(objects, holder, class).filter_map(choice).collect())
        }
        _ => {
            let choice = |term: &str| (term.into(), Value::Text(term.into()));
            (Value::Text("".into()), terms(objects, ty).into_iter().map(choice).collect())
        }
    };
    std::iter::once((NONE.into(), null)).chain(others).collect()
}

/// The objects of `class` in the holder's own tree, and then in the others at the top level. Other
/// worlds are left out, and for a template so is all that is live.
fn targets(objects: &Objects, holder: Obj, class: Class) -> impl Iterator<Item = Obj> {
    let own = std::iter::successors(Some(holder), |&it| objects.outer(it)).last().unwrap_or(holder);
    let others = objects.top_level().filter(move |&top| {
        top != own
            && top.cast::<World>(objects).is_none()
            && (objects.is_template(top) || !objects.is_template(holder))
    });
    let trees = std::iter::once(own).chain(others).flat_map(move |top| {
        let mut outers = vec![contents(objects, top)];
        std::iter::once(top).chain(std::iter::from_fn(move || {
            loop {
                match outers.last_mut()?.next() {
                    Some(next) => {
                        break Some(next).inspect(|&it| outers.push(contents(objects, it)));
                    }
                    None => outers.pop(),
                };
            }
        }))
    });
    trees.filter(move |&it| {
        objects.class_of(it).and_then(|it| it.info(objects)).is_some_and(|it| it.is_a(class))
    })
}

/// The path without its world, which all the choices would repeat.
fn short_path(objects: &Objects, object: Obj) -> Option<String> {
    let path = objects.path(object)?;
    let inner = path.split_once('/').filter(|_| !object.world(objects).is_null());
    Some(inner.map_or(&*path, |(_, inner)| inner).into())
}
