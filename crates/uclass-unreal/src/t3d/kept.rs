//! Values that no property takes, as data that has lost nothing.

use uclass_asset::{Data, MAX_VALUE_DEPTH, Values};

use super::line::Assignment;
use super::outline::{Id, Outline};
use super::references::{short_name, unwrap};
use crate::value_text::{Form, Item, Node};

/// A value under a name with such an ending is text, even if an object has that name too.
const TEXT_ENDINGS: [&str; 11] = [
    "Name",
    "Names",
    "Label",
    "Tag",
    "Tags",
    "Text",
    "Comment",
    "Description",
    "Path",
    "Group",
    "Event",
];

/// The lines of one property of the block `from`: a value, a list, or with gaps a table by index.
pub(super) fn data(outline: &Outline<'_>, from: Id, lines: &[Assignment<'_>]) -> Data {
    let keeper = Keeper { outline, from };
    let value = |line: &Assignment<'_>| keeper.value(&line.value(), line.name, 1);
    let index = |line: &Assignment<'_>| line.index.unwrap_or(0);
    match lines {
        [only] if only.index.is_none() => value(only),
        [.., last] if index(last) >= lines.len() => {
            Data::Table(lines.iter().map(|line| (index(line).to_string(), value(line))).collect())
        }
        _ => Data::List(lines.iter().map(value).collect()),
    }
}

/// The text `source` of the member `name`, which its struct does not have.
pub(super) fn member(outline: &Outline<'_>, from: Id, name: &str, source: &str) -> Data {
    let keep = |node| Keeper { outline, from }.value(&node, name, 1);
    Node::parse(source).map_or_else(|_| Data::Text(source.into()), keep)
}

/// The text `source` of a variant that its enum does not have, as a file spells variants.
pub(super) fn variant(outline: &Outline<'_>, from: Id, source: &str) -> Data {
    let keeper = Keeper { outline, from };
    let unqualified = |name: &str| name.rsplit("::").next().unwrap_or(name).to_owned();
    let spelt = Node::parse(source).ok().and_then(|node| match &node.form {
        Form::Call(name, items) => {
            let fields = match &items[..] {
                [Item { name: None, value, .. }] => keeper.value(value, name, 2),
                items => keeper.group(items, name, 2)?,
            };
            Some(Data::Table([(unqualified(name), fields)].into()))
        }
        _ => Some(Data::Text(unqualified(node.word()))),
    });
    spelt.unwrap_or_else(|| Data::Text(source.into()))
}

struct Keeper<'k, 'a> {
    outline: &'k Outline<'a>,
    from: Id,
}

impl Keeper<'_, '_> {
    fn value(&self, node: &Node<'_>, name: &str, depth: usize) -> Data {
        let data = match &node.form {
            Form::Bare => scalar(node.source).or_else(|| self.reference(node, name)),
            Form::Quoted(_) => self.reference(node, name),
            Form::Group(items) if depth < MAX_VALUE_DEPTH / 2 => self.group(items, name, depth + 1),
            Form::Group(_) | Form::Call(..) => None,
        };
        data.unwrap_or_else(|| Data::Text(node.word().into()))
    }

    /// `None` for one that is neither a list nor a struct with distinct members.
    fn group(&self, items: &[Item<'_>], name: &str, depth: usize) -> Option<Data> {
        if !items.is_empty() && items.iter().all(|item| item.name.is_none()) {
            return Some(Data::List(
                items.iter().map(|item| self.value(&item.value, name, depth)).collect(),
            ));
        }
        let mut members = Values::new();
        for Item { name, index, value } in items {
            let name = (*name)?;
            let key = index.map_or_else(|| name.into(), |index| format!("{name}[{index}]"));
            if members.insert(key, self.value(value, name, depth)).is_some() {
                return None;
            }
        }
        Some(Data::Table(members))
    }

    /// Without a type, a name alone may be text or a reference, so this takes only the likely ones.
    fn reference(&self, node: &Node<'_>, name: &str) -> Option<Data> {
        let (outline, text) = (self.outline, node.word());
        let target = match unwrap(text) {
            (Some(class), _) => outline.resolve(self.from, text).filter(|&target| {
                let written = outline.blocks[target].written_class.as_deref();
                written.is_none_or(|written| {
                    short_name(written).eq_ignore_ascii_case(short_name(class))
                })
            }),
            _ if text != name && TEXT_ENDINGS.iter().any(|ending| name.ends_with(ending)) => None,
            _ => match node.form {
                Form::Quoted(_) => outline.resolve_nearby(self.from, text),
                _ => outline.resolve(self.from, text),
            }
            .filter(|&target| text.ends_with(&outline.blocks[target].entry.name)),
        };
        Some(outline.reference_to(target?))
    }
}

/// A number counts only if it prints back as written, so that a GUID of digits stays text.
fn scalar(text: &str) -> Option<Data> {
    match text {
        "True" | "true" => return Some(Data::Bool(true)),
        "False" | "false" => return Some(Data::Bool(false)),
        "None" => return Some(Data::None),
        _ => {}
    }
    match text.split_once('.') {
        None => text.parse().ok().filter(|int: &i64| int.to_string() == text).map(Data::Int),
        Some((_, decimals)) if decimals.len() <= 32 => {
            let prints_back = |float: &f64| format!("{float:.*}", decimals.len()) == text;
            text.parse().ok().filter(prints_back).map(Data::Float)
        }
        Some(_) => None,
    }
}
