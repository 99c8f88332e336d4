//! Finding a key that a serde type passes over where [`Source`](super::Source) cannot see it: serde
//! reads tagged enums, untagged enums and `flatten` from a copy of the input.
//!
//! A key that the type does not write back may still be an alias, or a field that is skipped while it
//! is empty. So it counts as ignored only if the result stays the same whatever the key holds.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use uclass_core::Value;
use uclass_core::extend::did_you_mean;

use super::MAP;
use crate::SerdeError;

/// How often a key is tried among the same other keys. Each try reads the whole value, so without a
/// limit a long list that uses an alias would take quadratic time.
const MAX_TRIES: usize = 16;

/// Fails at the first key of `given` that is ignored. `rewrite` reads a value as the type and writes
/// it again, and has made `written` of `given`.
pub(super) fn check(
    given: &Value,
    written: &Value,
    rewrite: &dyn Fn(&Value) -> Option<Value>,
) -> Result<(), SerdeError> {
    if given == written {
        return Ok(());
    }
    let (route, tries, hasher) = Default::default();
    Search { whole: given, written, rewrite, route, tries, hasher }.visit(given, Some(written))
}

struct Search<'a> {
    whole: &'a Value,
    written: &'a Value,
    rewrite: &'a dyn Fn(&Value) -> Option<Value>,
    /// The positions among [`parts`] that lead to the value at hand.
    route: Vec<usize>,
    /// By the hash of a table's keys, and the key's position.
    tries: HashMap<(u64, usize), usize>,
    hasher: RandomState,
}

impl Search<'_> {
    fn visit(&mut self, given: &Value, written: Option<&Value>) -> Result<(), SerdeError> {
        let given = parts(given);
        let written = written.map(parts).unwrap_or_default();
        let by_key = by_key(&written);
        let keys = self.hasher.hash_one(Vec::from_iter(given.iter().map(|(key, _)| key)));
        for (at, (key, part)) in given.iter().enumerate() {
            self.route.push(at);
            if let Some(key) = key {
                let counterpart = by_key.get(key).copied();
                if counterpart.is_none() && self.is_ignored((keys, at)) {
                    let known = written.iter().filter_map(|(key, _)| key.as_deref());
                    let hint = did_you_mean(key, known);
                    return Err(SerdeError::new(format_args!("there is no field `{key}`{hint}")));
                }
                let visited = self.visit(part, counterpart);
                visited.map_err(|error| error.inside(format_args!(".{key}")))?;
            } else {
                let visited = self.visit(part, written.get(at).map(|(_, part)| *part));
                visited.map_err(|error| error.inside(format_args!("[{at}]")))?;
            }
            self.route.pop();
        }
        Ok(())
    }

    /// Whether the value at the end of the route makes no difference.
    fn is_ignored(&mut self, key: (u64, usize)) -> bool {
        let tries = self.tries.entry(key).or_default();
        *tries += 1;
        // No field takes both of these and gives the same for each.
        let stand_ins = [Value::Bool(true), Value::List(vec![Value::Text("?".into())])];
        *tries <= MAX_TRIES
            && stand_ins.into_iter().all(|stand_in| {
                let mut changed = self.whole.clone();
                *self.route.iter().fold(&mut changed, |value, &at| part_mut(value, at)) = stand_in;
                // As text, since a NaN does not equal itself.
                (self.rewrite)(&changed)
                    .is_some_and(|again| again.to_string() == self.written.to_string())
            })
    }
}

/// A value inside another, with its key if it has one.
type Part<'a> = (Option<Cow<'a, str>>, &'a Value);

fn parts(value: &Value) -> Vec<Part<'_>> {
    match value {
        Value::Option(Some(content)) => vec![(None, content)],
        Value::List(items) => items.iter().map(|item| (None, item)).collect(),
        Value::Map(entries) => {
            entries.iter().map(|(key, value)| (Some(key_text(key)), value)).collect()
        }
        Value::Struct(members) | Value::Variant(_, members) => {
            members.iter().map(|(name, member)| (Some(name.into()), member)).collect()
        }
        _ => Vec::new(),
    }
}

fn part_mut(value: &mut Value, at: usize) -> &mut Value {
    match value {
        Value::Option(Some(content)) => content,
        Value::List(items) => &mut items[at],
        Value::Map(entries) => &mut entries[at].1,
        Value::Struct(members) | Value::Variant(_, members) => &mut members[at].1,
        _ => unreachable!("a route leads through values that have parts"),
    }
}

/// A map that is written as pairs may have been given as a table, so its keys are here too.
fn by_key<'a>(written: &[Part<'a>]) -> HashMap<Cow<'a, str>, &'a Value> {
    let mut found: HashMap<_, _> =
        written.iter().filter_map(|(key, part)| Some((key.clone()?, *part))).collect();
    if let Some(Value::List(pairs)) = found.get(MAP).copied() {
        found.extend(pairs.iter().filter_map(|pair| match pair {
            Value::List(pair) if let [key, value] = &pair[..] => Some((key_text(key), value)),
            _ => None,
        }));
    }
    found
}

fn key_text(key: &Value) -> Cow<'_, str> {
    match key {
        Value::Text(text) => text.into(),
        other => other.to_string().into(),
    }
}
