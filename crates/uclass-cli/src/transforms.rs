//! The transforms in a file that a spawn would refuse. A load takes any numbers.

use std::collections::HashMap;

use uclass::prelude::*;
use uclass::{Diagnostic, FileSource, Folder, Severity};
use uclass_actor::__private::{check_transform, rootless_transform};
use uclass_asset::__private::{Key, Keys, decode, locate};

use crate::source::{Format, Source};

/// Those of the file's classes, templates and objects. `root` is the file's, just loaded.
pub(crate) fn invalid(
    objects: &mut Objects,
    source: &Source<'_>,
    root: Obj,
    severity: Severity,
) -> Vec<Diagnostic> {
    let file = source.name();
    let mut search = Search { file: &file, severity, seen: HashMap::new(), found: Vec::new() };
    for entry in &source.document().classes {
        if let Ok(defaults) = objects.find_class(&entry.name).and_then(|it| objects.cdo_of(it)) {
            search.visit(objects, defaults, Top::Class(&entry.name), &mut Vec::new());
        }
    }
    for entry in &source.document().templates {
        if let Ok(template) = objects.load_object(&format!("{file}#/templates/{}", entry.name)) {
            search.visit(objects, template, Top::Template(&entry.name), &mut Vec::new());
        }
    }
    search.visit(objects, root, Top::Root, &mut Vec::new());

    let has_lines = !search.found.is_empty() && Format::of(file.as_ref()) == Some(Format::Toml);
    let bytes = has_lines.then(|| Folder::default().read(&file).ok()).flatten();
    match bytes.as_ref().and_then(|bytes| decode(&file, bytes).ok()) {
        Some(text) => locate(&text, search.found),
        None => search.found.into_iter().map(|(diagnostic, _)| diagnostic).collect(),
    }
}

#[derive(Clone, Copy)]
enum Top<'a> {
    Class(&'a str),
    Template(&'a str),
    Root,
}

struct Search<'a> {
    file: &'a str,
    severity: Severity,
    /// Each object's faults, so that one is not reported again for all that inherit it.
    seen: HashMap<Obj, Vec<Fault>>,
    found: Vec<(Diagnostic, Keys)>,
}

#[derive(PartialEq)]
struct Fault {
    keys: [&'static str; 2],
    message: String,
}

impl Search<'_> {
    /// `path` has the objects from below `top` down to `object`.
    fn visit(&mut self, objects: &Objects, object: Obj, top: Top<'_>, path: &mut Vec<Obj>) {
        let faults = faults_of(objects, object);
        if !faults.is_empty() {
            let inherited = objects.archetype(object).and_then(|it| self.seen.get(&it));
            let names = path.iter().map(|&it| objects.name(it).unwrap_or_default().to_string());
            let (label, entry) = place(top, &names.collect::<Vec<_>>());
            for fault in faults.iter().filter(|it| inherited.is_none_or(|all| !all.contains(it))) {
                let message = format!("{label}: `{}` {}", fault.keys.join("."), fault.message);
                let keys = entry.iter().cloned().chain(fault.keys.map(|it| Key::Name(it.into())));
                self.found
                    .push((Diagnostic::new(self.severity, self.file, message), keys.collect()));
            }
            self.seen.insert(object, faults);
        }
        for inner in objects.subobjects(object) {
            path.push(inner);
            self.visit(objects, inner, top, path);
            path.pop();
        }
    }
}

fn faults_of(objects: &Objects, object: Obj) -> Vec<Fault> {
    let (property, transform) = if let Some(actor) = object.cast::<Actor>(objects) {
        ("rootless_transform", rootless_transform(&objects[actor]))
    } else if let Some(component) = object.cast::<SceneComponent>(objects) {
        ("relative_transform", objects[component].relative_transform)
    } else {
        return Vec::new();
    };
    let (Transform { location, rotation, scale, .. }, plain) = (transform, Transform::IDENTITY);
    let parts = [
        ("location", &location[..], plain.with_location(location), "finite"),
        (
            "rotation",
            &rotation[..],
            plain.with_rotation(rotation),
            "a unit quaternion `[x, y, z, w]`",
        ),
        ("scale", &scale[..], plain.with_scale(scale), "finite"),
    ];
    let wrong = parts.into_iter().filter(|&(_, _, alone, _)| check_transform(alone).is_err());
    let fault = |(part, numbers, _, wanted)| Fault {
        keys: [property, part],
        message: format!("is {numbers:?}, which is not {wanted}"),
    };
    wrong.map(fault).collect()
}

/// What messages call the object, and the keys of its values in the text format.
fn place(top: Top<'_>, names: &[String]) -> (String, Keys) {
    let mut names: Vec<_> = names.iter().map(String::as_str).collect();
    let (table, values) = match top {
        Top::Root if names.is_empty() => {
            return ("the root".into(), ["root", "values"].map(|it| Key::Name(it.into())).into());
        }
        Top::Root => ("objects", "values"),
        Top::Template(_) => ("templates", "values"),
        Top::Class(_) => ("classes", if names.is_empty() { "defaults" } else { "values" }),
    };
    if let Top::Class(name) | Top::Template(name) = top {
        names.insert(0, name);
    }
    let steps = names.iter().flat_map(|&name| ["subobjects", name]).skip(1);
    let keys = [table].into_iter().chain(steps).chain([values]);
    (format!("`{}`", names.join("/")), keys.map(|it| Key::Name(it.into())).collect())
}
