//! Playing the lines of one key in order, to find the values that they leave.

use std::convert::Infallible;
use std::sync::Arc;

use uclass_core::extend::OwnedValue;
use uclass_core::{ConfigError, ConfigOrigin, Objects, Property, TypeInfo};

use super::IniError;
use super::list::{Label, List};
use super::syntax::{Operator, before_brackets};
use crate::excerpt::excerpt;
use crate::names::loosely_equal;
use crate::value_text::{self, Node};

/// One value of a key after layering, with the line that gave it.
#[derive(Clone, Copy, Debug)]
pub struct IniValue<'a> {
    index: usize,
    text: &'a str,
    pub(super) edit: &'a Edit,
}

impl<'a> IniValue<'a> {
    /// The value text as written, quotes included.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Its position in the key's list. `Key[N]=` lines can leave positions out.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The path or name of the layer that gave it.
    pub fn file(&self) -> &'a str {
        &self.edit.file
    }

    /// The line that gave it, counted from 1.
    pub fn line(&self) -> usize {
        self.edit.line
    }

    /// Checks its quotes, escapes and parentheses, which needs no class.
    ///
    /// Adding a layer does not check this, because a string property also takes bare text such as
    /// `(c) Someone`.
    ///
    /// # Errors
    /// If one is malformed or unbalanced, with the line of the value.
    pub fn check_syntax(&self) -> Result<(), IniError> {
        Node::parse(self.text).map(drop).map_err(|reason| self.malformed(reason))
    }

    /// Reads it as a `T`, as config would for a property of that type. `objects` has the classes that
    /// it may name.
    ///
    /// # Errors
    /// If it is malformed or does not fit, with the line of the value.
    pub fn parse<T: Property>(&self, objects: &Objects) -> Result<T, IniError> {
        let ty = TypeInfo::of::<T>();
        let value = value_text::read(self.text, ty, None).map_err(|fault| self.malformed(fault))?;
        let built = OwnedValue::build(ty, |target| target.set_value(&value, objects));
        built.map(OwnedValue::into_inner).map_err(|misfit| self.malformed(misfit.to_string()))
    }

    fn malformed(&self, reason: String) -> IniError {
        let reason = format!("{}: {reason}", excerpt(&self.edit.key));
        IniError::malformed(self.file(), self.line(), reason)
    }
}

/// A line that changes a key.
#[derive(Clone, Debug)]
pub(super) struct Edit {
    pub(super) layer: usize,
    pub(super) file: Arc<str>,
    pub(super) line: usize,
    /// As this line spells it.
    pub(super) key: String,
    pub(super) operator: Operator,
    pub(super) text: Arc<str>,
    /// Why the brackets in the key are no index, which is an error if it is meant for a property.
    pub(super) bad_index: Option<String>,
}

impl Edit {
    /// The name of the property that it is meant for.
    pub(super) fn subject(&self) -> &str {
        if self.bad_index.is_some() { before_brackets(&self.key) } else { &self.key }
    }

    pub(super) fn position(&self) -> (usize, usize) {
        (self.layer, self.line)
    }

    pub(super) fn origin(&self) -> ConfigOrigin {
        ConfigOrigin::new(&*self.file, self.line, &*self.key)
    }

    pub(super) fn error(&self, reason: impl Into<String>) -> ConfigError {
        ConfigError::new(self.origin(), reason)
    }
}

/// The values that `edits` leave, by rising index, where each line holds one.
pub(super) fn layer<'a>(edits: &[&'a Edit]) -> Vec<IniValue<'a>> {
    let split = |edit: &'a Edit| Ok::<_, Infallible>(vec![&*edit.text]);
    let Ok(values) = layer_typed(&[edits], split, |_| None);
    values
}

/// As [`layer`], for the lines of each class from a base down, and with what only a type can tell.
///
/// `split` gives the values that a `K=V` line stands for, as `(a,b)` may be one or two. `meaning` is
/// the same for texts that spell one value.
pub(super) fn layer_typed<'a, E>(
    classes: &[&[&'a Edit]],
    split: impl Fn(&'a Edit) -> Result<Vec<&'a str>, E>,
    meaning: impl Fn(&str) -> Option<String>,
) -> Result<Vec<IniValue<'a>>, E> {
    let edits = in_force(classes);
    let member = edits.iter().rfind(|edit| edit.operator.names_member()).map(|edit| &*edit.text);
    let has_removals = edits.iter().any(|edit| edit.operator == Operator::Remove);
    let by_id = |text: &str| Some(Label::Id(member_of(text, member?)?));
    let by_meaning = |text: &str| Some(Label::Meaning(has_removals.then(|| meaning(text))??));
    let put = |list: &mut List<'a, _>, place, text: &'a str, edit| {
        let labels = [Some(Label::Text(text)), by_meaning(text), by_id(text)];
        list.put(place, (text, edit), labels.into_iter().flatten().collect());
    };

    let (mut list, mut is_keyed) = (List::new(), false);
    for edit in edits {
        let text = &*edit.text;
        match edit.operator {
            Operator::Set => {
                for text in split(edit)? {
                    let end = list.end();
                    put(&mut list, end, text, edit);
                }
            }
            Operator::SetElement(index) => {
                let place = list.place_of(index);
                put(&mut list, place, text, edit);
            }
            Operator::AddUnique if list.find(&Label::Text(text)).is_some() => {}
            Operator::AddUnique | Operator::Add => {
                let namesake = by_id(text).filter(|_| is_keyed).and_then(|id| list.find(&id));
                let place = namesake.unwrap_or_else(|| list.end());
                put(&mut list, place, text, edit);
            }
            Operator::Remove => {
                let found = list.find(&Label::Text(text)).or_else(|| list.find(&by_meaning(text)?));
                found.into_iter().for_each(|place| list.remove(place));
            }
            Operator::Clear => list = List::new(),
            Operator::KeyBy | Operator::KeyObjectsBy => is_keyed = true,
        }
    }
    Ok(list.into_entries().map(|(index, (text, edit))| IniValue { index, text, edit }).collect())
}

/// The `K=V` lines that drop an addition of their own layer, which no `!K` has dropped on purpose.
pub(super) fn overwriting(edits: &[Edit]) -> impl Iterator<Item = usize> {
    let mut added_in = None;
    edits.iter().filter_map(move |edit| {
        match edit.operator {
            Operator::Add | Operator::AddUnique => added_in = Some(edit.layer),
            Operator::Clear => added_in = None,
            _ => {}
        }
        let overwrites = edit.operator == Operator::Set && added_in == Some(edit.layer);
        overwrites.then_some(edit.line)
    })
}

/// Without the lines that the last `K=V` drops: those of earlier classes and layers, and additions.
fn in_force<'a>(classes: &[&[&'a Edit]]) -> Vec<&'a Edit> {
    let lines = classes
        .iter()
        .enumerate()
        .flat_map(|(class, edits)| edits.iter().map(move |&edit| ((class, edit.layer), edit)));
    let last_set = lines.clone().rfind(|(_, edit)| edit.operator == Operator::Set);
    let stays = |&(level, edit): &(_, &Edit)| {
        last_set.is_none_or(|(set_level, set)| match edit.operator {
            Operator::KeyBy | Operator::KeyObjectsBy => true,
            Operator::Add | Operator::AddUnique => (level, edit.line) > (set_level, set.line),
            _ => level >= set_level,
        })
    };
    lines.filter(stays).map(|(_, edit)| edit).collect()
}

/// The value of `member`, if `text` is a struct that gives it.
fn member_of(text: &str, member: &str) -> Option<String> {
    let node = Node::parse(text).ok()?;
    let mut items = node.items()?.iter();
    let item = items.find(|item| item.name.is_some_and(|name| loosely_equal(name, member)))?;
    Some(item.value.word().into())
}
