//! Value text for a property that no type describes, such as a serde field. Its looks alone decide.

use uclass_core::Value;

use super::is_none;
use super::scalar::is_quoted_or_macro;
use super::syntax::{Form, Item, Node};
use crate::excerpt::excerpt;

pub(super) fn convert(node: &Node<'_>) -> Result<Value, String> {
    Ok(match &node.form {
        _ if is_quoted_or_macro(node.source) => Value::Text(node.text()?.into()),
        Form::Group(items) => group(items)?,
        // As serde spells a variant: its name over its content, which for one unnamed field is that field.
        Form::Call(name, items) => {
            let content = match &items[..] {
                [Item { name: None, value, .. }] => convert(value)?,
                _ => group(items)?,
            };
            Value::Struct(vec![((*name).into(), content)])
        }
        Form::Bare | Form::Quoted(_) => word(node),
    })
}

fn word(node: &Node<'_>) -> Value {
    let word = node.source;
    match (word.to_ascii_lowercase().parse(), word.parse(), node.float()) {
        _ if is_none(word) => Value::Option(None),
        (Ok(flag), ..) => Value::Bool(flag),
        (_, Ok(int), _) => Value::Int(int),
        // Without a digit it is a word such as `Infinity`, which may be a name.
        (.., Ok(float)) if word.contains(|c: char| c.is_ascii_digit()) => Value::F64(float),
        _ => Value::Text(word.into()),
    }
}

fn group(items: &[Item<'_>]) -> Result<Value, String> {
    if items.first().is_some_and(|first| first.name.is_none()) {
        let element = |item: &Item<'_>| match item.name {
            Some(name) => Err(format!("expected an element, found the member {}", excerpt(name))),
            None => convert(&item.value),
        };
        return items.iter().map(element).collect::<Result<_, _>>().map(Value::List);
    }
    let member = |item: &Item<'_>| match (item.name, item.index) {
        (Some(name), None) => {
            let value =
                convert(&item.value).map_err(|reason| format!("in {}: {reason}", excerpt(name)));
            Ok((name.into(), value?))
        }
        (Some(name), Some(_)) => {
            Err(format!("{} takes no index; give the whole list", excerpt(name)))
        }
        (None, _) => Err(item.value.expected("`Member=Value`")),
    };
    items.iter().map(member).collect::<Result<_, _>>().map(Value::Struct)
}
