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

use super::de::Unknown;
use super::{Address, MAP};
use crate::SerdeError;

/// How often a key is tried among the same other keys; after that the last verdict stands. Each try
/// reads the whole value, so without a limit a long list would take quadratic time.
const MAX_TRIES: usize = 16;
/// The search ends when this many tries have found their key ignored.
const MAX_FINDS: usize = 64;

/// Up to `most` of the keys of `given` that are ignored. `rewrite` reads a value as the type and
/// writes it again, and has made `written` of `given`.
pub(super) fn find(
    (given, written): (&Value, &Value),
    rewrite: &dyn Fn(&Value) -> Option<Value>,
    most: usize,
) -> Vec<Unknown> {
    if given == written {
        return Vec::new();
    }
    let (route, verdicts, hasher, finds, found) = Default::default();
    let mut search =
        Search { whole: given, written, rewrite, route, verdicts, hasher, finds, found, most };
    search.visit(given, Some(written));
    search.found
}

struct Search<'a> {
    whole: &'a Value,
    written: &'a Value,
    rewrite: &'a dyn Fn(&Value) -> Option<Value>,
    /// The positions among [`parts`] that lead to the value at hand, each with its key.
    route: Vec<(usize, Option<Cow<'a, str>>)>,
    /// The number of tries and the last verdict, by the hash of a table's keys and the key's position.
    verdicts: HashMap<(u64, usize), (usize, bool)>,
    hasher: RandomState,
    finds: usize,
    found: Vec<Unknown>,
    most: usize,
}

impl<'a> Search<'a> {
    /// `None` once it has found enough.
    fn visit(&mut self, given: &'a Value, written: Option<&Value>) -> Option<()> {
        let given = parts(given);
        let written = written.map(parts).unwrap_or_default();
        let by_key = by_key(&written);
        let keys = self.hasher.hash_one(Vec::from_iter(given.iter().map(|(key, _)| key)));
        for (at, (key, part)) in given.into_iter().enumerate() {
            let counterpart = match &key {
                Some(key) => by_key.get(key).copied(),
                None => written.get(at).map(|(_, part)| *part),
            };
            self.route.push((at, key.clone()));
            match key.filter(|_| counterpart.is_none() && self.is_ignored((keys, at))) {
                Some(key) => {
                    let known = written.iter().filter_map(|(key, _)| key.as_deref());
                    let hint = did_you_mean(&key, known);
                    let message = self.placed(&format!("there is no field `{key}`{hint}"));
                    self.found.push(Unknown { key: key.into(), at: Address::of(part), message });
                    (self.found.len() < self.most && self.finds < MAX_FINDS).then_some(())?;
                }
                None => self.visit(part, counterpart)?,
            }
            self.route.pop();
        }
        Some(())
    }

    /// The message, with the way to the table that holds the value at hand.
    fn placed(&self, message: &str) -> String {
        let steps = self.route.iter().rev().skip(1);
        let inside = |error: SerdeError, (at, key): &(usize, Option<Cow<str>>)| match key {
            Some(key) => error.inside(format_args!(".{key}")),
            None => error.inside(format_args!("[{at}]")),
        };
        steps.fold(SerdeError::new(message), inside).to_string()
    }

    /// Whether the value at the end of the route makes no difference.
    fn is_ignored(&mut self, key: (u64, usize)) -> bool {
        let (tries, verdict) = self.verdicts.entry(key).or_default();
        if *tries < MAX_TRIES {
            // No field takes both of these and gives the same for each.
            let stand_ins = [Value::Bool(true), Value::List(vec![Value::Text("?".into())])];
            *tries += 1;
            *verdict = stand_ins.into_iter().all(|stand_in| {
                let mut changed = self.whole.clone();
                *self.route.iter().fold(&mut changed, |value, (at, _)| part_mut(value, *at)) =
                    stand_in;
                // As text, since a NaN does not equal itself.
                (self.rewrite)(&changed)
                    .is_some_and(|again| again.to_string() == self.written.to_string())
            });
            self.finds += usize::from(*verdict);
        }
        *verdict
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
