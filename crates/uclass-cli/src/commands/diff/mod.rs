//! `uclass diff`

mod facts;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use facts::{Fact, Item};
use uclass::Data;

use crate::output::{ADDED, NAME, REMOVED};
use crate::shown::{shown, value};
use crate::{Failure, Output, Stores, source};

/// Compare two files by object and property, whatever their formats
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  uclass diff harbour.toml harbour.ucb
  uclass diff old/harbour.t3d harbour.toml

Exits with 1 if the files differ.")]
pub(crate) struct Diff {
    /// The file whose side is marked `-`
    a: PathBuf,
    /// The file whose side is marked `+`
    b: PathBuf,
}

impl Diff {
    pub(super) fn run(self, stores: &Stores<'_>, output: &Output) -> Result<(), Failure> {
        let mut objects = stores.make()?;
        let (a, b) = (source::read(&mut objects, &self.a)?, source::read(&mut objects, &self.b)?);
        let (a, b) = (facts::of(a.document()), facts::of(b.document()));
        let [in_a, in_b] = [&a, &b].map(|items| {
            items.iter().map(|item| (item.label.as_str(), item)).collect::<HashMap<_, _>>()
        });

        let mut differ = false;
        for old in &a {
            differ |= match in_b.get(old.label.as_str()) {
                Some(new) => print_changes(old, new, output),
                None => print_whole(old, Side::Removed, output),
            };
        }
        for new in b.iter().filter(|item| !in_a.contains_key(item.label.as_str())) {
            differ |= print_whole(new, Side::Added, output);
        }
        if differ { Err(Failure::Reported) } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
enum Side {
    Removed,
    Added,
}

impl Side {
    fn line(self, indent: &str, text: impl std::fmt::Display) -> String {
        match self {
            Side::Removed => format!("{indent}{REMOVED}- {text}{REMOVED:#}"),
            Side::Added => format!("{indent}{ADDED}+ {text}{ADDED:#}"),
        }
    }

    fn fact(self, name: &str, data: &Data) -> String {
        self.line("    ", format_args!("{} = {}", shown(name), value(data)))
    }
}

fn print_whole(item: &Item<'_>, side: Side, output: &Output) -> bool {
    output.line(side.line("", shown(&item.label)));
    item.facts.iter().for_each(|(fact, data)| output.line(side.fact(&fact.to_string(), data)));
    true
}

/// Returns whether there are any.
fn print_changes(old: &Item<'_>, new: &Item<'_>, output: &Output) -> bool {
    let mut lines = Vec::new();
    for fact in old.facts.keys().chain(new.facts.keys()).collect::<BTreeSet<&Fact<'_>>>() {
        let [old, new] = [old, new].map(|item| item.facts.get(fact).map(|data| &**data));
        if !old.zip(new).is_some_and(|(old, new)| old.says_same_as(new)) {
            compare(&fact.to_string(), old, new, &mut lines);
        }
    }
    // Order sets the order of hooks. What only one side has is reported by itself.
    let [old_order, new_order] = [(old, new), (new, old)].map(|(item, other)| {
        let shared: BTreeSet<_> = other.inner.iter().collect();
        item.inner.iter().filter(|name| shared.contains(name)).collect::<Vec<_>>()
    });
    if let Some((second, first)) = old_order.iter().zip(&new_order).find(|(a, b)| a != b) {
        lines.push(format!("    ~ {} now comes before {}", shown(first), shown(second)));
    }
    if !lines.is_empty() {
        output.line(format_args!("{NAME}~ {}{NAME:#}\n{}", shown(&old.label), lines.join("\n")));
    }
    !lines.is_empty()
}

/// Goes down to the members, and to the elements of long lists, that differ.
fn compare(name: &str, old: Option<&Data>, new: Option<&Data>, lines: &mut Vec<String>) {
    /// A vector or a quaternion is easier to read whole.
    const SHORT_LIST: usize = 4;
    match (old, new) {
        (Some(old), Some(new)) if old.says_same_as(new) => {}
        (Some(Data::Table(old)), Some(Data::Table(new))) => {
            for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                compare(&format!("{name}.{key}"), old.get(key), new.get(key), lines);
            }
        }
        (Some(Data::List(old)), Some(Data::List(new)))
            if old.len() == new.len() && old.len() > SHORT_LIST =>
        {
            for (at, (old, new)) in old.iter().zip(new).enumerate() {
                compare(&format!("{name}[{at}]"), Some(old), Some(new), lines);
            }
        }
        _ => {
            lines.extend(old.map(|old| Side::Removed.fact(name, old)));
            lines.extend(new.map(|new| Side::Added.fact(name, new)));
        }
    }
}
