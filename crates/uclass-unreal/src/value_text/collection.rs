//! Arrays, lists, sets and maps, written whole or an element at a time.

use uclass_core::{Kind, TypeInfo, Value};

use super::convert::{convert, is_tuple, read, scalar_newtype};
use super::syntax::{Form, Item, Node};

/// A short array is a vector to Unreal, with these members.
const AXES: [&str; 4] = ["X", "Y", "Z", "W"];

/// A type with elements. A map's element is the pair `(key,value)`.
#[derive(Clone, Copy)]
pub(crate) enum Collection {
    Array(&'static TypeInfo, usize),
    List(&'static TypeInfo),
    Set(&'static TypeInfo),
    Map(&'static TypeInfo, &'static TypeInfo),
}

impl Collection {
    pub(crate) fn of(ty: &TypeInfo) -> Option<Self> {
        match ty.kind() {
            Kind::Array(item, len) => Some(Self::Array(item, len)),
            Kind::List(item) => Some(Self::List(item)),
            Kind::Set(item) => Some(Self::Set(item)),
            Kind::Map(key, value) => Some(Self::Map(key, value)),
            _ => None,
        }
    }

    /// Starts a value of this type, for a place that holds `current`.
    pub(crate) fn builder(self, current: Option<&Value>) -> Builder<'_> {
        Builder { collection: self, current, elements: Vec::new(), entries: Vec::new() }
    }

    /// The texts of the elements in `text`, which is either the whole collection or one element.
    pub(crate) fn split(self, text: &str) -> Result<Vec<&str>, String> {
        if !text.is_empty() && !text.starts_with('(') {
            return Ok(vec![text]);
        }
        let node = Node::parse(text)?;
        if self.looks_like_element(&node) && node.items().is_some_and(|items| !items.is_empty()) {
            return Ok(vec![text]);
        }
        Ok(list_items(&node)?.iter().map(|item| item.value.source).collect())
    }

    pub(super) fn convert(self, node: &Node<'_>, current: Option<&Value>) -> Result<Value, String> {
        let mut builder = self.builder(current);
        if let Self::Array(_, len @ 2..=4) = self
            && let Some(axes) = node.named(&AXES[..len])
            && axes.iter().any(Option::is_some)
        {
            for (index, axis) in axes.into_iter().enumerate() {
                let added = axis.map_or(Ok(()), |axis| builder.add_node(index, axis));
                added.map_err(|reason| format!("in `{}`: {reason}", AXES[index]))?;
            }
            builder.fill()?;
            return Ok(builder.finish());
        }
        for (index, item) in list_items(node)?.iter().enumerate() {
            let added = builder.add_node(index, &item.value);
            added.map_err(|reason| format!("in element {index}: {reason}"))?;
        }
        Ok(builder.finish())
    }

    /// What the element at `index` holds beforehand. Only arrays keep their elements.
    pub(super) fn held(self, index: usize, current: Option<&Value>) -> Option<&Value> {
        match (self, current) {
            (Self::Array(..), Some(Value::List(held))) => held.get(index),
            _ => None,
        }
    }

    /// Fills `elements` up to `index`, so that the next one lands there.
    pub(super) fn pad(
        self,
        elements: &mut Vec<Value>,
        index: usize,
        current: Option<&Value>,
    ) -> Result<(), String> {
        let item = match self {
            Self::Array(_, len) if index >= len => {
                return Err(format!(
                    "the array has {len} elements, so there is no element {index}"
                ));
            }
            Self::Array(item, _) | Self::List(item) => item,
            Self::Set(_) | Self::Map(..) => return Ok(()),
        };
        for skipped in elements.len()..index {
            let filler = self.held(skipped, current).cloned().or_else(|| item.default_value());
            elements.push(filler.ok_or_else(|| {
                format!("element {skipped} is not given, and `{}` has no default", item.name())
            })?);
        }
        Ok(())
    }

    fn looks_like_element(self, node: &Node<'_>) -> bool {
        match self {
            Self::Array(item, _) | Self::List(item) | Self::Set(item) => looks_like(node, item),
            Self::Map(key, _) => starts_with(node, |first| looks_like(first, key)),
        }
    }
}

/// Whether `node` opens with as many parentheses as a `ty` does.
fn looks_like(node: &Node<'_>, ty: &TypeInfo) -> bool {
    if let Some(collection) = Collection::of(ty) {
        return starts_with(node, |first| collection.looks_like_element(first));
    }
    let is_group = matches!(node.form, Form::Group(_));
    match ty.kind() {
        Kind::Option(inner) => !is_group || looks_like(node, inner),
        Kind::Struct(fields) if scalar_newtype(fields).is_some() => !is_group,
        Kind::Struct(fields) if is_tuple(fields) => {
            starts_with(node, |first| looks_like(first, fields[0].ty()))
        }
        Kind::Struct(_) => starts_with(node, |_| false),
        _ => !is_group,
    }
}

/// Whether `node` is a group, and no first item without a name fails `test`.
fn starts_with(node: &Node<'_>, test: impl FnOnce(&Node<'_>) -> bool) -> bool {
    let passes = |first: &Item<'_>| first.name.is_some() || test(&first.value);
    node.items().is_some_and(|items| items.first().is_none_or(passes))
}

fn list_items<'n, 'a>(node: &'n Node<'a>) -> Result<&'n [Item<'a>], String> {
    let items = node.items().filter(|items| items.iter().all(|item| item.name.is_none()));
    items.ok_or_else(|| node.expected("a list such as `(a,b)`"))
}

/// Gathers a collection's elements, by rising index.
pub(crate) struct Builder<'a> {
    collection: Collection,
    current: Option<&'a Value>,
    elements: Vec<Value>,
    entries: Vec<(Value, Value)>,
}

impl Builder<'_> {
    /// Adds the element that all of `text` spells.
    pub(crate) fn add_text(&mut self, index: usize, text: &str) -> Result<(), String> {
        match self.collection {
            Collection::Array(item, _) | Collection::List(item) | Collection::Set(item) => {
                self.add_element(index, |held| read(text, item, held))
            }
            Collection::Map(..) => self.add_node(index, &Node::parse(text)?),
        }
    }

    pub(crate) fn add_node(&mut self, index: usize, node: &Node<'_>) -> Result<(), String> {
        match self.collection {
            Collection::Array(item, _) | Collection::List(item) | Collection::Set(item) => {
                self.add_element(index, |held| convert(node, item, held))
            }
            Collection::Map(key_type, value_type) => {
                let Ok([key, value]) = list_items(node) else {
                    return Err(node.expected("a pair such as `(key,value)`"));
                };
                let key = convert(&key.value, key_type, None)?;
                self.entries.push((key, convert(&value.value, value_type, None)?));
                Ok(())
            }
        }
    }

    fn add_element(
        &mut self,
        index: usize,
        element: impl FnOnce(Option<&Value>) -> Result<Value, String>,
    ) -> Result<(), String> {
        self.collection.pad(&mut self.elements, index, self.current)?;
        self.elements.push(element(self.collection.held(index, self.current))?);
        Ok(())
    }

    /// How many elements there are so far, skipped ones included.
    pub(crate) fn len(&self) -> usize {
        self.elements.len() + self.entries.len()
    }

    /// Gives the elements of an array that were left out at its end the values that they hold.
    pub(crate) fn fill(&mut self) -> Result<(), String> {
        let Collection::Array(item, len) = self.collection else { return Ok(()) };
        Collection::Array(item, len + 1).pad(&mut self.elements, len, self.current)
    }

    pub(crate) fn finish(self) -> Value {
        match self.collection {
            Collection::Map(..) => Value::Map(self.entries),
            _ => Value::List(self.elements),
        }
    }
}
