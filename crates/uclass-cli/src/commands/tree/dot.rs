//! The tree for Graphviz: a solid edge to each subobject, and a dashed one for each reference.

use std::collections::{BTreeSet, HashMap};

use uclass::Data;

use super::Listed;
use crate::Output;
use crate::shown::{shortened, shown};

const MOST_LABEL_CHARS: usize = 80;

pub(super) fn print(listed: &[Listed<'_>], output: &Output) {
    let numbers: HashMap<_, _> =
        listed.iter().enumerate().map(|(at, object)| (object.path.join("/"), at)).collect();
    output.line("digraph objects {\n  rankdir=LR;\n  node [shape=box];");
    for (at, object) in listed.iter().enumerate() {
        let (name, class) = (label(object.name()), label(&object.class));
        let style = if object.is_actor { ", style=bold" } else { "" };
        output.line(format_args!("  n{at} [label=\"{name}\\n{class}\"{style}];"));
        if let Some(outer) = numbers.get(&object.path[..object.path.len() - 1].join("/")) {
            output.line(format_args!("  n{outer} -> n{at};"));
        }
        for (property, data) in object.values() {
            let mut paths = BTreeSet::new();
            gather_references(data, &mut paths);
            for target in paths.into_iter().filter_map(|path| numbers.get(path)) {
                let property = label(property);
                output.line(format_args!(
                    "  n{at} -> n{target} [style=dashed, constraint=false, label=\"{property}\"];"
                ));
            }
        }
    }
    output.line("}");
}

fn gather_references<'a>(data: &'a Data, paths: &mut BTreeSet<&'a str>) {
    match data {
        Data::Ref(to) if to.file.is_none() => {
            paths.insert(to.path.strip_prefix("/objects/").unwrap_or(&to.path));
        }
        Data::List(items) => items.iter().for_each(|item| gather_references(item, paths)),
        Data::Table(members) => {
            members.values().for_each(|member| gather_references(member, paths))
        }
        _ => {}
    }
}

/// Graphviz expands backslash escapes and entities even inside quotes.
fn label(text: &str) -> String {
    let text = shortened(shown(text), MOST_LABEL_CHARS);
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
