//! The sections of the panel: a heading, and each object's properties by category.

use egui::{Id, Label, RichText, Ui};
use uclass_actor::{Actor, ActorExt, Level};
use uclass_core::{ClassInfo, Obj, Objects, Override, PropertyInfo};

use super::State;
use super::command::{Command, Verb};
use super::field::{Field, sentence_case};
use super::peers::Peers;
use super::scalar;
use crate::placeholder::{class_name, contents, unknown_class, unknown_values};

/// More subobjects than this are the outliner's business.
const MOST_SUBOBJECTS: usize = 64;

/// The rows of one object, during one frame.
pub(super) struct Sheet<'a> {
    pub(super) objects: &'a Objects,
    pub(super) object: Obj,
    pub(super) peers: Peers<'a>,
    pub(super) state: &'a mut State,
    pub(super) overrides: Vec<Override>,
    /// For a subobject, its path from the object that the panel shows, and a slash.
    prefix: String,
    pub(super) id: Id,
    commands: &'a mut Vec<Command>,
}

fn class_of(objects: &Objects, object: Obj) -> Option<&ClassInfo> {
    objects.class_of(object)?.info(objects)
}

pub(super) fn show_heading(
    ui: &mut Ui,
    objects: &Objects,
    Peers { shown: object, others }: Peers<'_>,
    state: &mut State,
    commands: &mut Vec<Command>,
) {
    if !others.is_empty() {
        ui.heading(format!("{} objects", others.len() + 1));
        ui.weak(format!("With the values of {}. An edit reaches all.", describe(objects, object)));
        return;
    }
    let (Some(class), Some(name)) = (class_of(objects, object), objects.name(object)) else {
        return;
    };
    let archetype = objects.archetype(object).unwrap_or_default();
    if objects.is_template(object) || objects.outer(archetype).is_some() {
        ui.heading(describe(objects, object));
    } else {
        let id = ui.make_persistent_id(("name", object));
        let (response, new) = scalar::text(ui, id, &name.to_string(), egui::TextStyle::Heading);
        state.is_typing |= response.accessible_name("Name").has_focus();
        commands.extend(new.map(|it| Command { object, path: "".into(), verb: Verb::Rename(it) }));
    }
    let origin = match unknown_class(objects, object) {
        Some(unknown) => format!("Placeholder for the unknown class {unknown}"),
        None if archetype.is_null() => class.name().into(),
        None => format!("Follows {}", describe(objects, archetype)),
    };
    let label = ui.label(RichText::new(origin).weak());
    label.on_hover_text(format!("{}\n{}", class.qualified_name(), class.doc()).trim_end());
}

/// `Knight defaults` for a class default object, and the path for any other template.
pub(super) fn describe(objects: &Objects, object: Obj) -> String {
    let name = objects.name(object).unwrap_or_default();
    match (class_of(objects, object), objects.outer(object)) {
        (Some(class), _) if class.existing_cdo() == Some(object) => {
            format!("{} defaults", class.name())
        }
        (_, Some(outer)) if objects.is_template(object) => {
            format!("{}/{name}", describe(objects, outer))
        }
        _ => name.to_string(),
    }
}

pub(super) fn show_sheets(
    ui: &mut Ui,
    objects: &Objects,
    peers: Peers<'_>,
    state: &mut State,
    commands: &mut Vec<Command>,
) {
    let (object, overrides) = (peers.shown, Vec::new());
    ui.spacing_mut().item_spacing = egui::vec2(3.0, 1.0);
    let (id, prefix) = (ui.make_persistent_id("sheet"), String::new());
    let mut sheet = Sheet { objects, object, peers, state, overrides, prefix, id, commands };
    let placement = placement(objects, object);
    if let Some((holder, name)) = placement {
        sheet.show_placement(ui, holder, name);
    }
    sheet.show_object(ui, object, placement);
}

/// Where an actor's transform is kept.
pub(super) fn placement(objects: &Objects, object: Obj) -> Option<(Obj, &'static str)> {
    Some(match object.cast::<Actor>(objects)?.root_component(objects) {
        Some(root) => (root.upcast(), "relative_transform"),
        None => (object, "rootless_transform"),
    })
}

impl<'a> Sheet<'a> {
    pub(super) fn ask(&mut self, field: &Field, verb: Verb) {
        self.commands.push(Command { object: self.object, path: field.path.clone(), verb });
    }

    /// What a screen reader calls the field.
    pub(super) fn name(&self, field: &Field) -> String {
        format!("{}{}", self.prefix, field.path)
    }

    pub(super) fn id(&self, field: &Field) -> Id {
        self.id.with((self.object, &field.path, field.depth))
    }

    fn turn_to(&mut self, object: Obj) {
        self.object = object;
        self.overrides = self.objects.overrides(object).unwrap_or_default();
    }

    /// An actor's transform comes first, whichever object holds it.
    fn show_placement(&mut self, ui: &mut Ui, holder: Obj, name: &str) {
        let objects = self.objects;
        let Some(property) = class_of(objects, holder).and_then(|it| it.property(name)) else {
            return;
        };
        let (Ok(value), true) = (
            objects.get_value(holder, name),
            self.state.search.matches(&mut "transform location rotation scale".into()),
        ) else {
            return;
        };
        self.turn_to(holder);
        // A placed actor always overrides its transform, so a mark would say nothing.
        let can_revert = objects.is_template(holder);
        let field = Field { can_revert, ..Field::property(property, name.into()) };
        if self.section(ui, "Transform", "Placement", true, 0) {
            self.show_members(ui, &field, &value, 0);
        }
    }

    fn show_object(&mut self, ui: &mut Ui, object: Obj, placement: Option<(Obj, &str)>) {
        let objects = self.objects;
        let Some(class) = class_of(objects, object) else { return };
        let is_subobject = !self.prefix.is_empty();
        let mut categories = self.categories(class, |property| {
            let is_unused = placement.is_some() && property.name() == "rootless_transform";
            !is_unused
                && placement != Some((object, property.name()))
                && self.peers.all_have(objects, object, property.name())
        });
        self.turn_to(object);
        if is_subobject {
            // One section each, or a few components would bury the actor in headings.
            let title = match (self.prefix.trim_end_matches('/'), class_name(objects, object)) {
                (path, class) if path == class => path.into(),
                (path, class) => format!("{path} ({class})"),
            };
            categories = vec![(title, categories.into_iter().flat_map(|it| it.1).collect())];
        }
        let mut is_open = !is_subobject || !self.state.search.is_empty();
        for (title, properties) in categories.iter().filter(|it| !it.1.is_empty()) {
            let key = format!("{}{title}", self.prefix);
            let fields: Vec<_> = properties.iter().map(|it| self.field(class, it)).collect();
            let overridden = fields.iter().filter(|it| self.is_overridden(it)).count();
            if self.section(ui, title, &key, !is_subobject, overridden) {
                for field in &fields {
                    if let Ok(value) = objects.get_value(object, &field.path) {
                        self.show_value(ui, field, &value);
                    }
                }
                is_open = true;
            }
        }
        if is_open || categories.iter().all(|it| it.1.is_empty()) {
            self.show_unknown_values(ui);
        }

        let is_part = |&it: &Obj| {
            objects.is_owned(it)
                && it.cast::<Actor>(objects).is_none()
                && it.cast::<Level>(objects).is_none()
        };
        for subobject in contents(objects, object).take(MOST_SUBOBJECTS).filter(is_part) {
            let outer_end = self.prefix.len();
            self.prefix += &format!("{}/", objects.name(subobject).unwrap_or_default());
            self.show_object(ui, subobject, placement);
            self.prefix.truncate(outer_end);
        }
    }

    /// What the object's file said that no property took. It is kept as it is.
    fn show_unknown_values(&mut self, ui: &mut Ui) {
        let mut values = unknown_values(self.objects, self.object);
        values.retain(|(path, _)| self.state.search.matches(&mut format!("{}{path}", self.prefix)));
        let title = match self.prefix.strip_suffix('/') {
            Some(path) => format!("Unknown values of {path}"),
            None => "Unknown values".into(),
        };
        if !values.is_empty() && self.section(ui, &title, &title, true, 0) {
            for (path, text) in values {
                self.row(ui, &Field::unknown(path), |_, ui| ui.add(Label::new(text).truncate()));
            }
        }
    }

    /// The properties that the search finds. One without a category goes under its class's name.
    fn categories(
        &self,
        class: &'a ClassInfo,
        is_wanted: impl Fn(&PropertyInfo) -> bool,
    ) -> Vec<(String, Vec<&'a PropertyInfo>)> {
        let mut categories: Vec<(String, Vec<_>)> = Vec::new();
        for property in class.property_link().filter(|it| is_wanted(it)) {
            let declarer = property.declared_by().info(self.objects).map_or("", ClassInfo::name);
            let (title, name) = (property.category().unwrap_or(declarer), property.name());
            let mut text = format!("{}{title} {name} {}", self.prefix, sentence_case(name));
            match categories.iter_mut().find(|it| it.0 == title) {
                _ if !self.state.search.matches(&mut text) => {}
                Some((_, properties)) => properties.push(property),
                None => categories.push((title.into(), vec![property])),
            }
        }
        categories
    }

    fn field(&self, class: &ClassInfo, property: &'a PropertyInfo) -> Field<'a> {
        let (objects, name, declarer) = (self.objects, property.name(), property.declared_by());
        let is_hidden = class.property(name).is_some_and(|it| it.declared_by() != declarer);
        let path = match declarer.info(objects) {
            Some(base) if is_hidden => format!("{}.{name}", base.name()),
            _ => name.into(),
        };
        let archetype = objects.archetype(self.object).and_then(|it| class_of(objects, it));
        let can_revert = archetype.is_some_and(|it| it.is_a(declarer));
        Field { can_revert, ..Field::property(property, path) }
    }
}
