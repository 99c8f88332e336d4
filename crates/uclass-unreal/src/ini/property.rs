//! The value that the lines for one property give it.

use std::collections::HashMap;

use uclass_core::{ConfigError, ConfigValue, Kind, TypeInfo, Value};

use super::layering::{Edit, layer, layer_typed};
use super::meaning::meaning;
use super::syntax::{Operator, trailing_comment};
use crate::excerpt::excerpt;
use crate::value_text::{Collection, Form, Node, Unknown, is_none, is_tuple, known, read};

/// What the lines of a class make of a property of type `ty` that holds `current`.
///
/// `inherited` has the lines of each of its bases, from the root down. All are in file order.
pub(super) fn value(
    inherited: &[Vec<&Edit>],
    own: &[&Edit],
    ty: &'static TypeInfo,
    current: &Value,
) -> Result<Option<ConfigValue>, ConfigError> {
    let cleaned = |edits: &[&Edit]| edits.iter().map(|edit| checked(edit, ty)).collect();
    let classes = inherited.iter().map(Vec::as_slice).chain([own]).map(cleaned);
    let classes: Vec<Vec<Edit>> = classes.collect::<Result<_, _>>()?;
    let mut inherited: Vec<Vec<_>> = classes.iter().map(|edits| edits.iter().collect()).collect();
    let own = inherited.pop().unwrap_or_default();
    layered(&inherited, &own, ty, current)
}

fn layered<'a>(
    inherited: &[Vec<&'a Edit>],
    own: &[&'a Edit],
    ty: &'static TypeInfo,
    current: &Value,
) -> Result<Option<ConfigValue>, ConfigError> {
    let Some(last) = own.iter().rfind(|edit| !edit.operator.names_member()) else {
        return Ok(None);
    };
    let Some((list_type, collection)) = collection_in(ty) else { return single(own, ty, current) };
    let is_optional = Collection::of(ty).is_none();
    let mut held = match current {
        Value::Option(held) => held.as_deref(),
        held => Some(held),
    };

    // An array keeps the elements that are not given, so it has those of its bases already.
    let inherited = if matches!(collection, Collection::Array(..)) { &[] } else { inherited };
    let mut classes: Vec<_> = inherited.iter().map(Vec::as_slice).chain([own]).collect();
    // `K=None` unsets an option, and any later line starts a collection in it.
    let unsets =
        |edit: &&Edit| is_optional && edit.operator == Operator::Set && is_none(&edit.text);
    if unsets(last) {
        return Ok(Some(ConfigValue::new(Value::Option(None), last.origin())));
    }
    let only_removes = !matches!(collection, Collection::Array(..))
        && classes
            .iter()
            .copied()
            .flatten()
            .all(|edit| edit.operator == Operator::Remove || edit.operator.names_member());
    for class in 0..classes.len() {
        if let Some(at) = classes[class].iter().rposition(unsets) {
            classes[..class].fill(&[]);
            (classes[class], held) = (&classes[class][at + 1..], None);
        }
    }

    let meaning_of = |text: &str| {
        let mut one = collection.builder(None);
        one.add_text(0, text).ok()?;
        Some(meaning(&one.finish(), list_type, None))
    };
    let mut origins = Vec::new();
    let value = if only_removes {
        let Some(held) = held else { return Ok(None) };
        let removals = own.iter().filter(|edit| edit.operator == Operator::Remove);
        without(held, list_type, removals.filter_map(|edit| meaning_of(&edit.text)))
    } else {
        let split = |edit: &'a Edit| collection.split(&edit.text).map_err(|why| edit.error(why));
        let mut builder = collection.builder(held);
        for given in layer_typed(&classes, split, meaning_of)? {
            builder.add_text(given.index(), given.text()).map_err(|why| {
                let hint = two_spellings(given.edit).map(|hint| format!("; {hint}"));
                given.edit.error(why + &hint.unwrap_or_default())
            })?;
            origins.push((builder.len() - 1, given.edit.origin()));
        }
        let whole = builder.finish();
        if let (Collection::List(item) | Collection::Set(item), Value::List(items)) =
            (collection, &whole)
            && Unknown::first_in(&whole).is_some()
        {
            let is_lost = |&at: &usize| known(items[at].clone(), item, None).is_none();
            let lost = Vec::from_iter((0..items.len()).filter(is_lost));
            origins.retain_mut(|(at, _)| {
                lost.binary_search(at).map_err(|before| *at -= before).is_err()
            });
        }
        let Some(value) = known(whole, list_type, held) else { return Ok(None) };
        value
    };
    let value = if is_optional { Value::Option(Some(Box::new(value))) } else { value };
    Ok(Some(ConfigValue::new(value, last.origin()).with_element_origins(origins)))
}

/// The line without a comment after its value, if it has a form that the type can take.
fn checked(edit: &Edit, ty: &'static TypeInfo) -> Result<Edit, ConfigError> {
    if let Some(reason) = &edit.bad_index {
        return Err(edit.error(reason));
    }
    let comment = trailing_comment(&edit.text).filter(|_| edit.operator != Operator::Clear);
    let Some(text) = comment.map(|at| edit.text[..at].trim_end()) else { return Ok(edit.clone()) };
    let has_ended = match Node::parse(text).map(|node| node.form) {
        Ok(Form::Quoted(_)) => true,
        Ok(Form::Group(_)) => edit.operator == Operator::Set && collection_in(ty).is_some(),
        _ => false,
    };
    if !has_ended && takes_bare_text(ty) {
        let reason = "a comment needs a line of its own; if this is all one value, quote it";
        return Err(edit.error(reason));
    }
    Ok(Edit { text: text.into(), ..edit.clone() })
}

/// Whether what looks like a comment could be part of a value of the type, or of one element.
fn takes_bare_text(ty: &'static TypeInfo) -> bool {
    let plain =
        |ty: &'static TypeInfo| if let Kind::Option(inner) = ty.kind() { inner } else { ty };
    let element = match plain(ty).kind() {
        Kind::Array(item, _) | Kind::List(item) | Kind::Set(item) => plain(item),
        _ => plain(ty),
    };
    match element.kind() {
        Kind::Bool | Kind::Int { .. } | Kind::F32 | Kind::F64 | Kind::Enum(_) | Kind::Map(..) => {
            false
        }
        Kind::Struct(fields) => is_tuple(fields) && fields.len() == 1,
        _ => true,
    }
}

/// The type's collection, which may be in an option.
fn collection_in(ty: &'static TypeInfo) -> Option<(&'static TypeInfo, Collection)> {
    let ty = if let Kind::Option(inner) = ty.kind() { inner } else { ty };
    Some((ty, Collection::of(ty)?))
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
    layer(edits).into_iter().try_fold(None, |earlier, given| {
        let value = read(given.text(), ty, Some(current)).map_err(|why| given.edit.error(why))?;
        let value = known(value, ty, Some(current));
        Ok(value.map(|value| ConfigValue::new(value, given.edit.origin())).or(earlier))
    })
}

/// The collection `held`, less one element for each of the meanings in `removals`.
fn without(held: &Value, ty: &'static TypeInfo, removals: impl Iterator<Item = String>) -> Value {
    let mut counts = HashMap::<_, usize>::new();
    removals.for_each(|removal| *counts.entry(removal).or_default() += 1);
    let mut stays = |one: Value| {
        let count = counts.get_mut(&meaning(&one, ty, None)).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_none()
    };
    let mut left = held.clone();
    match &mut left {
        Value::List(items) => items.retain(|item| stays(Value::List(vec![item.clone()]))),
        Value::Map(entries) => entries.retain(|entry| stays(Value::Map(vec![entry.clone()]))),
        _ => {}
    }
    left
}

/// A warning for a line that has a meaning, but likely not the one that its author had in mind.
pub(super) fn doubt(edit: &Edit, ty: &'static TypeInfo) -> Option<ConfigError> {
    if let Some(reason) = unknown_part(edit, ty) {
        return Some(edit.error(format!("a part is left out: {reason}")));
    } else if let Some(hint) = collection_in(ty).and_then(|_| two_spellings(edit)) {
        return Some(edit.error(format!("this is taken as one element; {hint}")));
    }
    let Form::Quoted(string) = Node::parse(&edit.text).ok()?.form else { return None };
    let is_windows_path = edit.text.get(2..4) == Some(":\\");
    (is_windows_path && string.contains(char::is_control)).then(|| {
        let taken = excerpt(&string);
        edit.error(format!(
            "{taken} has a line break or a tab; in quotes, write each `\\` as `\\\\`"
        ))
    })
}

/// What is wrong with the first variant or member of the line that the type does not have.
pub(super) fn unknown_part(edit: &Edit, ty: &'static TypeInfo) -> Option<String> {
    let Edit { text, operator, .. } = checked(edit, ty).ok()?;
    let gives = !matches!(operator, Operator::Clear | Operator::Remove) && !operator.names_member();
    let reason = |value: Value| Some(Unknown::first_in(&value)?.reason.to_owned());
    let (_, collection) = match collection_in(ty) {
        _ if !gives || is_none(&text) && matches!(ty.kind(), Kind::Option(_)) => return None,
        None => return reason(read(&text, ty, None).ok()?),
        Some(found) => found,
    };
    let texts =
        if operator == Operator::Set { collection.split(&text).ok()? } else { vec![&*text] };
    texts.into_iter().find_map(|text| {
        let mut one = collection.builder(None);
        one.add_text(0, text).ok().and_then(|()| reason(one.finish()))
    })
}

/// How to write `K=a,b` for a collection so that it is clear.
fn two_spellings(edit: &Edit) -> Option<String> {
    let Edit { key, text, operator: Operator::Set, .. } = edit else { return None };
    let text = text[..trailing_comment(text).unwrap_or(text.len())].trim_end();
    (text.contains(',') && matches!(Node::parse(text).ok()?.form, Form::Bare)).then(|| {
        let (several, one) = (format!("{key}=({text})"), format!("{key}=\"{text}\""));
        format!("write {} for several, or {} for one", excerpt(&several), excerpt(&one))
    })
}
