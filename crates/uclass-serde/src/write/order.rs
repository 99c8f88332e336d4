//! An order of a set or a map that depends on its content alone.

use uclass_core::extend::{Entries, View};
use uclass_core::{Kind, Value};

use crate::outline::Survey;

/// The keys and values, sorted unless they keep an order. References count by their paths, since their bits differ from store
/// to store. Keys that differ only in stale references become equal, and the least value stays,
/// as in a copy.
pub(super) fn sorted<'a>(
    entries: Entries<'a>,
    survey: &Survey<'_>,
) -> Result<Vec<(View<'a>, View<'a>)>, String> {
    let keeps_order = entries.keeps_order();
    let entries: Vec<_> = entries.sorted().collect();
    let is_simple =
        |key: View<'_>| matches!(key.ty().kind(), Kind::Int { .. } | Kind::String | Kind::Name);
    if keeps_order
        || entries
            .iter()
            .all(|&(key, _)| is_simple(key) || !references(&mut key.to_value(), &mut |_| ()))
    {
        return Ok(entries);
    }
    let mut keyed = Vec::with_capacity(entries.len());
    for (key, value) in entries {
        keyed.push((with_paths(key, survey)?, with_paths(value, survey)?, (key, value)));
    }
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.total_cmp(&b.1)));
    keyed.dedup_by(|later, first| later.0 == first.0);
    Ok(keyed.into_iter().map(|(.., entry)| entry).collect())
}

fn with_paths(view: View<'_>, survey: &Survey<'_>) -> Result<Value, String> {
    let (mut value, mut outcome) = (view.to_value(), Ok(()));
    references(&mut value, &mut |reference| {
        let Value::Ref(target) = *reference else { return };
        match survey.reference(target) {
            Ok(path) => *reference = Value::Text(path),
            Err(reason) => outcome = Err(reason),
        }
    });
    outcome.map(|()| value)
}

/// Visits each reference in `value`, and tells whether there was one.
fn references(value: &mut Value, visit: &mut dyn FnMut(&mut Value)) -> bool {
    let parts: Vec<_> = match value {
        Value::Ref(_) => {
            visit(value);
            return true;
        }
        Value::Option(content) => content.as_deref_mut().into_iter().collect(),
        Value::List(items) => items.iter_mut().collect(),
        Value::Map(entries) => entries.iter_mut().flat_map(|(key, value)| [key, value]).collect(),
        Value::Struct(members) | Value::Variant(_, members) => {
            members.iter_mut().map(|(_, member)| member).collect()
        }
        _ => Vec::new(),
    };
    parts.into_iter().fold(false, |found, part| references(part, visit) | found)
}
