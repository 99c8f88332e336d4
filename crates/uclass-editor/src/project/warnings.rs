//! What is wrong in the project, each with the object that it is about.

use uclass::extend::{Content, Scalar, View};
use uclass::prelude::*;
use uclass::tools::{Key, Term, Vocabulary};
use uclass::{Diagnostic, FileError, Kind, PropertyFlags, UnknownData, Value};

use super::{Project, Unsaved};
use crate::edits::values::{tree, way_to};

/// A script can fail in each frame, with another message every time.
const MOST_ADDED: usize = 200;

#[derive(Clone, PartialEq)]
pub(crate) struct Warning {
    /// A file, with a line if there is one.
    pub(crate) place: String,
    pub(crate) text: String,
    /// Null if it is about none.
    pub(crate) object: Obj,
    /// It is about what the object has kept of its file, and ends with that.
    is_about_unknown_data: bool,
}

impl Warning {
    pub(crate) fn new(place: &str, text: String, object: Obj) -> Warning {
        Warning { place: place.into(), text, object, is_about_unknown_data: false }
    }
}

impl Project {
    /// Replaces what an earlier load of the file has said.
    pub(super) fn note(&mut self, file: &str, outcome: Result<Vec<Diagnostic>, FileError>) {
        let (faults, prefix) = match outcome {
            Ok(warnings) => (warnings, ""),
            Err(error) => (error.diagnostics().to_vec(), "Not loaded: "),
        };
        let warning = |fault: &Diagnostic| {
            let line = fault.position().map(|(line, _)| format!(":{line}")).unwrap_or_default();
            let object = self.object_at(fault).unwrap_or_default();
            Warning {
                place: format!("{}{line}", fault.file()),
                text: format!("{prefix}{}", fault.message()),
                object,
                is_about_unknown_data: prefix.is_empty() && has_unknown_data(&self.objects, object),
            }
        };
        let warnings = faults.iter().map(warning).collect();
        self.notes.insert(file.into(), warnings);
    }

    /// Tells whether it is new.
    pub(crate) fn add_warning(&mut self, place: &str, text: String, object: Obj) -> bool {
        let (warning, notes) =
            (Warning::new(place, text, object), self.notes.entry("".into()).or_default());
        let is_new = notes.len() < MOST_ADDED && !notes.contains(&warning);
        notes.extend(is_new.then_some(warning));
        is_new
    }

    /// Forgets those of [`Self::add_warning`].
    pub(crate) fn clear_added_warnings(&mut self) {
        self.notes.remove("");
    }

    fn object_at(&self, fault: &Diagnostic) -> Option<Obj> {
        let objects = &*self.objects;
        let names = fault.keys().iter().map_while(|key| match key {
            Key::Name(name) => Some(name.as_str()),
            Key::Index(_) => None,
        });
        let names = Vec::from_iter(names);
        let [section, name, rest @ ..] = &names[..] else { return None };
        let top = match *section {
            "objects" => objects.find_subobject(self.level_at(fault.file())?.root, name)?,
            "classes" => objects.find_class(name).ok()?.info(objects)?.existing_cdo()?,
            _ => Soft::<Object>::new(&format!("{}#/templates/{name}", fault.file()))
                .resolve(objects)?,
        };
        let inner = rest.chunks_exact(2).take_while(|pair| pair[0] == "subobjects");
        Some(inner.fold(top, |outer, pair| objects.find_subobject(outer, pair[1]).unwrap_or(outer)))
    }

    /// It reads every open level.
    pub(crate) fn warnings(&self, unsaved: &Unsaved) -> Vec<Warning> {
        let (objects, mut all) = (&*self.objects, Vec::new());
        for edit in &unsaved.defaults {
            let class = objects.find_class(&edit.class).ok().and_then(|class| class.info(objects));
            let Some((class, cdo)) = class.and_then(|it| Some((it.name(), it.existing_cdo()?)))
            else {
                continue;
            };
            let text = format!(
                "no file can hold the edited defaults of `{class}`; keep them as a subclass"
            );
            all.push(Warning::new("Rust code", text, cdo));
        }
        all.dedup();
        for (path, error) in
            unsaved.documents.iter().filter_map(|(it, now)| Some((it, now.as_ref().err()?)))
        {
            let text = |fault: &Diagnostic| format!("Cannot be saved: {}", fault.message());
            let warning = |it| Warning::new(path, text(it), self.object_at(it).unwrap_or_default());
            all.extend(error.diagnostics().iter().map(warning));
        }
        for (path, _) in self.contested(unsaved) {
            let text = "the file has changed on disk, and has unsaved changes here; Reload asks what to do";
            all.push(Warning::new(&path, text.into(), Obj::null()));
        }
        let is_in_force = |warning: &&Warning| match warning.is_about_unknown_data {
            true => has_unknown_data(objects, warning.object),
            false => warning.object.is_null() || warning.object.is_valid(objects),
        };
        all.extend(self.notes.values().flatten().filter(is_in_force).cloned());
        for level in &self.levels {
            for object in tree(objects, level.root.upcast()) {
                faults_of(objects, object, &mut |fault| {
                    let text = format!("`{}`{fault}", way_to(objects, level.root.upcast(), object));
                    all.push(Warning::new(level.name(), text, object));
                });
            }
        }
        all
    }
}

fn has_unknown_data(objects: &Objects, object: Obj) -> bool {
    UnknownData::of(objects, object).is_some_and(|unknown| {
        objects[unknown].placeholder_for().is_some()
            || objects[unknown].values(objects).next().is_some()
    })
}

/// Those that edits bring about, and of which no load has told.
fn faults_of(objects: &Objects, object: Obj, report: &mut dyn FnMut(String)) {
    let class =
        objects.class_info_of(object).filter(|_| object.cast::<UnknownData>(objects).is_none());
    for property in class.into_iter().flat_map(|class| class.property_link()) {
        if let Ok(view) = objects.view(object, property.name())
            && !property.flags().contains(PropertyFlags::TRANSIENT)
        {
            check(objects, view, &mut |fault| report(format!(", `{}`: {fault}", property.name())));
        }
    }
    let place = object.cast::<Actor>(objects).and_then(|actor| actor.actor_transform(objects));
    if let Some(Err(error)) = place.map(Transform::validate) {
        report(format!(": {error}"));
    }
}

fn check(objects: &Objects, view: View<'_>, report: &mut dyn FnMut(&str)) {
    if let Some(Vocabulary(look_up)) = view.ty().attribute()
        && let Value::Text(text) = view.to_value()
        && let Term::Unknown(fault) | Term::Refused(fault) = look_up(objects, &text)
        && !text.is_empty()
    {
        return report(&fault);
    }
    match view.read() {
        Content::Scalar(Scalar::Ref(target))
            if matches!(view.ty().kind(), Kind::Obj(_))
                && !target.is_null()
                && !target.is_valid(objects)
                && !objects.is_awaited(target.downgrade()) =>
        {
            report("its target has been deleted, so it is saved as none");
        }
        Content::Adapted(proxy) => check(objects, proxy.view(), report),
        Content::Option(Some(inner)) => check(objects, inner, report),
        Content::List(items) if items.as_bytes().is_none() => {
            items.iter().for_each(|item| check(objects, item, report));
        }
        Content::Struct(fields) | Content::Variant(_, _, fields) => {
            fields.iter().for_each(|(_, field)| check(objects, field, report));
        }
        Content::Map(entries) | Content::Set(entries) => entries.for_each(|key, value| {
            check(objects, key, report);
            check(objects, value, report);
        }),
        _ => {}
    }
}
