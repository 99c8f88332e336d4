//! Playing the lines of one key in order, to find the values that they leave.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;

use super::IniError;
use super::syntax::Operator;
use crate::excerpt::excerpt;
use crate::value_text::Node;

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
        Node::parse(self.text).map(drop).map_err(|reason| {
            let reason = format!("{}: {reason}", excerpt(&self.edit.key));
            IniError::malformed(self.file(), self.line(), reason)
        })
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
    pub(super) text: String,
}

/// The values that `edits` leave, by rising index, where each line holds one.
pub(super) fn layer<'a>(edits: &[&'a Edit]) -> Vec<IniValue<'a>> {
    let Ok(values) = layer_split(edits, |edit| Ok::<_, Infallible>(vec![&edit.text]));
    values
}

/// As [`layer`], with `split` giving the values that a `K=V` line stands for. Only a property's
/// type can tell whether `(a,b)` is one value or two.
pub(super) fn layer_split<'a, E>(
    edits: &[&'a Edit],
    split: impl Fn(&'a Edit) -> Result<Vec<&'a str>, E>,
) -> Result<Vec<IniValue<'a>>, E> {
    let last_set = edits.iter().rfind(|edit| edit.operator == Operator::Set);
    let first_layer = last_set.map_or(0, |edit| edit.layer);
    let mut list = List::default();
    for &edit in edits.iter().filter(|edit| edit.layer >= first_layer) {
        let text = edit.text.as_str();
        match edit.operator {
            Operator::Set => split(edit)?.into_iter().for_each(|text| list.push(text, edit)),
            Operator::SetElement(index) => list.set(IniValue { index, text, edit }),
            Operator::AddUnique if list.contains(text) => {}
            Operator::AddUnique | Operator::Add => list.push(text, edit),
            Operator::Remove => list.remove(text),
            Operator::Clear => list = List::default(),
        }
    }
    Ok(list.values)
}

/// Sparse, so that a high index costs nothing.
#[derive(Default)]
struct List<'a> {
    values: Vec<IniValue<'a>>,
    /// How many values have each text, so that thousands of `+K=V` lines take linear time.
    counts: HashMap<&'a str, usize>,
}

impl<'a> List<'a> {
    fn contains(&self, text: &str) -> bool {
        self.counts.get(text).is_some_and(|&count| count > 0)
    }

    fn push(&mut self, text: &'a str, edit: &'a Edit) {
        let index = self.values.last().map_or(0, |last| last.index + 1);
        self.set(IniValue { index, text, edit });
    }

    fn set(&mut self, value: IniValue<'a>) {
        *self.counts.entry(value.text).or_default() += 1;
        match self.values.binary_search_by_key(&value.index, IniValue::index) {
            Ok(at) => {
                let replaced = std::mem::replace(&mut self.values[at], value);
                self.uncount(replaced.text);
            }
            Err(at) => self.values.insert(at, value),
        }
    }

    fn remove(&mut self, text: &'a str) {
        if self.contains(text)
            && let Some(at) = self.values.iter().position(|value| value.text == text)
        {
            self.uncount(text);
            self.values.remove(at);
            self.values[at..].iter_mut().for_each(|later| later.index -= 1);
        }
    }

    fn uncount(&mut self, text: &'a str) {
        self.counts.entry(text).and_modify(|count| *count -= 1);
    }
}
