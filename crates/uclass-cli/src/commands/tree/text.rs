//! The tree for people.

use uclass::{ClassEntry, Document, ObjectEntry, Values};

use super::Listed;
use crate::Output;
use crate::output::{ASIDE, CLASS, NAME};
use crate::shown::{origin, reference, shortened, shown, value};

/// `--json` has all of a longer value.
const MOST_VALUE_CHARS: usize = 160;

pub(super) fn print(document: &Document, listed: &[Listed<'_>], output: &Output) {
    document.imports.iter().for_each(|file| output.line(format_args!("import {}", shown(file))));
    document.classes.iter().for_each(|class| print_class(class, output));
    document.templates.iter().for_each(|template| print_entry("template ", template, 0, output));
    print_values(&document.root.values, 0, output);
    for object in listed {
        let template = object.entry.and_then(|entry| entry.template.as_ref());
        let mut notes = template.map(|it| format!(" from {}", reference(it))).unwrap_or_default();
        if object.is_placeholder {
            notes += " (placeholder)";
        }
        if let Some([x, y, z]) = object.location.map(|it| it.map(rounded)) {
            notes += &format!(" at ({x}, {y}, {z})");
        }
        let depth = object.path.len() - 1;
        output.line(heading(&"  ".repeat(depth), object.name(), &object.class, &notes));
        print_values(object.values(), depth + 1, output);
    }
}

/// Without the error of a rotation, and without the sign of a zero.
fn rounded(number: f32) -> f64 {
    (f64::from(number) * 100.0).round() / 100.0 + 0.0
}

fn heading(lead: &str, name: &str, class: &str, notes: &str) -> String {
    let colon = if class.is_empty() { "" } else { ": " };
    let (name, class, notes) = (shown(name), shown(class), shown(notes));
    format!("{lead}{NAME}{name}{NAME:#}{colon}{CLASS}{class}{CLASS:#}{ASIDE}{notes}{ASIDE:#}")
}

fn print_values(values: &Values, depth: usize, output: &Output) {
    let indent = "  ".repeat(depth);
    for (name, data) in values {
        output.line(format_args!(
            "{indent}{} = {}",
            shown(name),
            shortened(value(data), MOST_VALUE_CHARS)
        ));
    }
}

fn print_class(class: &ClassEntry, output: &Output) {
    output.line(heading("class ", &class.name, &class.parent, ""));
    for property in &class.properties {
        let default =
            property.default.as_ref().map(|it| format!(" = {}", value(it))).unwrap_or_default();
        output.line(format_args!(
            "  property {}: {}{default}",
            shown(&property.name),
            shown(&property.ty)
        ));
    }
    print_content(&class.defaults, 1, output);
}

fn print_entry(lead: &str, entry: &ObjectEntry, depth: usize, output: &Output) {
    let lead = "  ".repeat(depth) + lead;
    output.line(heading(&lead, &entry.name, &origin(entry).unwrap_or_default(), ""));
    print_content(entry, depth + 1, output);
}

fn print_content(entry: &ObjectEntry, depth: usize, output: &Output) {
    print_values(&entry.values, depth, output);
    for name in &entry.removed {
        output.line(heading(&"  ".repeat(depth), name, "", " (removed)"));
    }
    entry.subobjects.iter().for_each(|inner| print_entry("", inner, depth, output));
}
