//! The tree for people.

use uclass::{ClassEntry, Data, Document, ObjectEntry, Values};

use super::Listed;
use crate::Output;
use crate::output::{ASIDE, CLASS, NAME};
use crate::shown::{origin, reference, shortened, shown, value};

/// `--json` has all of a longer value.
const MOST_VALUE_CHARS: usize = 160;

/// Only what it says: the classes and places of most of its objects are in its levels.
pub(super) fn print_save_game(document: &Document, output: &Output) {
    print(document, &[], output);
    document.root.removed.iter().for_each(|name| output.line(heading("", name, "", " (removed)")));
    document.root.subobjects.iter().for_each(|entry| print_entry("", entry, 0, output));
    output.line("save game");
    document.save_game.iter().for_each(|state| print_members(state, 1, output));
}

/// As `print_values`, with a line for each member of a table, since a world's state is long.
fn print_members(values: &Values, depth: usize, output: &Output) {
    for (name, data) in values {
        if let Data::Table(members) = data {
            output.line(format_args!("{}{}", "  ".repeat(depth), shown(name)));
            print_members(members, depth + 1, output);
        } else {
            print_value(name, data, depth, output);
        }
    }
}

pub(super) fn print(document: &Document, listed: &[Listed<'_>], output: &Output) {
    document.imports.iter().for_each(|file| output.line(format_args!("import {}", shown(file))));
    for (former, place) in &document.moved {
        output.line(format_args!("moved {} to {}", shown(former), reference(place)));
    }
    document.classes.iter().for_each(|class| print_class(class, output));
    document.templates.iter().for_each(|template| print_entry("template ", template, 0, output));
    print_values(&document.root.values, 0, output);
    for object in listed {
        let template = object.entry.and_then(|entry| entry.template.as_ref());
        let mut notes =
            template.map(|template| format!(" from {}", reference(template))).unwrap_or_default();
        if object.is_placeholder {
            notes += " (placeholder)";
        }
        if let Some([x, y, z]) = object.location.map(|location| location.map(rounded)) {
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
    values.iter().for_each(|(name, data)| print_value(name, data, depth, output));
}

fn print_value(name: &str, data: &Data, depth: usize, output: &Output) {
    let (indent, value) = ("  ".repeat(depth), shortened(value(data), MOST_VALUE_CHARS));
    output.line(format_args!("{indent}{} = {value}", shown(name)));
}

fn print_class(class: &ClassEntry, output: &Output) {
    output.line(heading("class ", &class.name, &class.parent, ""));
    class.script.iter().for_each(|script| output.line(format_args!("  script {}", shown(script))));
    for property in &class.properties {
        let default = property
            .default
            .as_ref()
            .map(|default| format!(" = {}", value(default)))
            .unwrap_or_default();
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
