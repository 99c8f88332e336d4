//! The value that the lines for one property give it.

use uclass_core::{ConfigError, ConfigOrigin, ConfigValue, Kind, TypeInfo, Value};

use super::layering::{Edit, layer, layer_split};
use super::syntax::{Operator, has_trailing_comment};
use crate::value_text::{Collection, is_none, read};

/// What `edits`, in file order, make of a property of type `ty` that holds `current`.
pub(super) fn value(
    edits: &[&Edit],
    ty: &'static TypeInfo,
    current: &Value,
) -> Result<Option<ConfigValue>, ConfigError> {
    let Some(last) = edits.last() else { return Ok(None) };
    // Whether it is a comment or part of the value cannot be told, and `-K=V ; why` would miss.
    let mut with_values = edits.iter().filter(|edit| edit.operator != Operator::Clear);
    if let Some(edit) = with_values.find(|edit| has_trailing_comment(&edit.text)) {
        let reason = "a comment needs a line of its own; if this is all one value, quote it";
        return Err(edit.error(reason.into()));
    }

    let mut origins = Vec::new();
    let value = if let Some(collection) = Collection::of(ty) {
        elements(edits, collection, Some(current), &mut origins)?
    } else if let Kind::Option(inner) = ty.kind()
        && let Some(collection) = Collection::of(inner)
    {
        optional_elements(edits, collection, current, &mut origins)?
    } else {
        return single(edits, ty, current);
    };
    Ok(Some(ConfigValue::new(value, last.origin()).with_element_origins(origins)))
}

/// Of several values left for a property that holds one, the last counts.
fn single(
    edits: &[&Edit],
    ty: &'static TypeInfo,
    current: &Value,
) -> Result<Option<ConfigValue>, ConfigError> {
    if let Some(edit) = edits.iter().find(|edit| matches!(edit.operator, Operator::SetElement(_))) {
        return Err(edit.error(format!("a `{}` is no list, so it takes no index", ty.name())));
    }
    layer(edits).into_iter().try_fold(None, |_, given| {
        let value = read(given.text(), ty, Some(current)).map_err(|why| given.edit.error(why))?;
        Ok(Some(ConfigValue::new(value, given.edit.origin())))
    })
}

fn elements(
    edits: &[&Edit],
    collection: Collection,
    current: Option<&Value>,
    origins: &mut Vec<(usize, ConfigOrigin)>,
) -> Result<Value, ConfigError> {
    let values =
        layer_split(edits, |edit| collection.split(&edit.text).map_err(|why| edit.error(why)))?;
    let mut builder = collection.builder(current);
    for given in values {
        builder.add_text(given.index(), given.text()).map_err(|why| given.edit.error(why))?;
        origins.push((builder.len() - 1, given.edit.origin()));
    }
    Ok(builder.finish())
}

/// `K=None` unsets the option, and any later line starts a collection in it.
fn optional_elements(
    edits: &[&Edit],
    collection: Collection,
    current: &Value,
    origins: &mut Vec<(usize, ConfigOrigin)>,
) -> Result<Value, ConfigError> {
    let unset =
        edits.iter().rposition(|edit| edit.operator == Operator::Set && is_none(&edit.text));
    let (edits, held) = match (unset, current) {
        (Some(at), _) => (&edits[at + 1..], None),
        (None, Value::Option(held)) => (edits, held.as_deref()),
        (None, _) => (edits, None),
    };
    let value =
        (!edits.is_empty()).then(|| elements(edits, collection, held, origins).map(Box::new));
    Ok(Value::Option(value.transpose()?))
}

impl Edit {
    pub(super) fn origin(&self) -> ConfigOrigin {
        ConfigOrigin::new(&*self.file, self.line, &*self.key)
    }

    fn error(&self, reason: String) -> ConfigError {
        ConfigError::new(self.origin(), reason)
    }
}
