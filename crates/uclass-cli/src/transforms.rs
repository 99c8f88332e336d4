//! The transforms in a file that a spawn would refuse. A load takes any numbers.

use std::collections::HashMap;

use uclass::prelude::*;
use uclass::tools::{EntryPath, locate};
use uclass::{Diagnostic, Folder, Severity};

use crate::source::Source;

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
        if let Ok(defaults) =
            objects.find_class(&entry.name).and_then(|class| objects.cdo_of(class))
        {
            search.visit(objects, defaults, EntryPath::class(&entry.name));
        }
    }
    for entry in &source.document().templates {
        if let Ok(template) = objects.load_object(&format!("{file}#/templates/{}", entry.name)) {
            search.visit(objects, template, EntryPath::template(&entry.name));
        }
    }
    search.visit(objects, root, EntryPath::root());

    locate(&Folder::default(), &file, search.found)
}

struct Search<'a> {
    file: &'a str,
    severity: Severity,
    /// Each object's faults, so that one is not reported again for all that inherit it.
    seen: HashMap<Obj, Vec<Fault>>,
    found: Vec<Diagnostic>,
}

#[derive(PartialEq)]
struct Fault {
    keys: [&'static str; 2],
    message: String,
}

impl Search<'_> {
    fn visit(&mut self, objects: &Objects, object: Obj, entry: EntryPath) {
        let faults = faults_of(objects, object);
        if !faults.is_empty() {
            let inherited = objects.archetype(object).and_then(|source| self.seen.get(&source));
            let is_own = |fault: &&Fault| inherited.is_none_or(|all| !all.contains(fault));
            for Fault { keys, message } in faults.iter().filter(is_own) {
                let message = format!("{entry}: `{}` {message}", keys.join("."));
                self.found.push(
                    Diagnostic::new(self.severity, self.file, message).at(entry.value_keys(keys)),
                );
            }
            self.seen.insert(object, faults);
        }
        for inner in objects.subobjects(object) {
            let name = objects.name(inner).unwrap_or_default().to_string();
            self.visit(objects, inner, entry.clone().subobject(name));
        }
    }
}

fn faults_of(objects: &Objects, object: Obj) -> Vec<Fault> {
    let (property, transform) = if let Some(actor) = object.cast::<Actor>(objects) {
        ("rootless_transform", objects[actor].rootless_transform())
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
    let wrong = parts.into_iter().filter(|&(_, _, alone, _)| alone.validate().is_err());
    let fault = |(part, numbers, _, wanted)| Fault {
        keys: [property, part],
        message: format!("is {numbers:?}, which is not {wanted}"),
    };
    wrong.map(fault).collect()
}
