//! A property whose shape no type describes.

use super::Value;

/// A property that holds any [`Value`] without references, as the proxy of an
/// [`Adapter`](crate::Adapter) for types that describe themselves only at run time.
///
/// It is written and overridden whole. A file spells it without its Rust types, so what comes back
/// is the plainest reading: a struct for every table, a list for every map whose keys are not text,
/// text for a variant without fields, `F64` for every float, and the content for a `Some`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Freeform(Result<Value, String>);

impl Freeform {
    /// Holds `value`, or is [failed](Freeform::failed) if that has a reference, which nothing would trace.
    pub fn new(value: Value) -> Freeform {
        match has_reference(&value) {
            true => Freeform::failed("a freeform value cannot hold a reference"),
            false => Freeform(Ok(value)),
        }
    }

    /// Stands for a value that could not be converted. It equals no other, so it is always an
    /// override, and saving it fails with `reason`.
    pub fn failed(reason: impl Into<String>) -> Freeform {
        Freeform(Err(reason.into()))
    }

    /// The value.
    ///
    /// # Errors
    /// The reason why there is none.
    pub fn value(&self) -> Result<&Value, &str> {
        self.0.as_ref().map_err(String::as_str)
    }
}

/// A member or an element of a [`Freeform`] that an [`Adapter`](crate::Adapter) does not know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownPart {
    /// Its position in each struct and list on the way to it. It is empty for the whole value.
    pub route: Vec<usize>,
    /// What to tell the user.
    pub reason: String,
}

/// An empty struct.
impl Default for Freeform {
    fn default() -> Self {
        Freeform(Ok(Value::Struct(Vec::new())))
    }
}

fn has_reference(value: &Value) -> bool {
    match value {
        Value::Ref(_) => true,
        Value::Option(content) => content.as_deref().is_some_and(has_reference),
        Value::List(items) => items.iter().any(has_reference),
        Value::Map(entries) => entries.iter().any(|(k, v)| has_reference(k) || has_reference(v)),
        Value::Struct(members) | Value::Variant(_, members) => {
            members.iter().any(|(_, member)| has_reference(member))
        }
        Value::Bool(_) | Value::Int(_) | Value::F32(_) | Value::F64(_) | Value::Text(_) => false,
    }
}
