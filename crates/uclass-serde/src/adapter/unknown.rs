//! Finding the keys and variants in a value that a serde type does not know, so that a file can load
//! the rest and keep those.
//!
//! Serde stops at its first fault. So each round leaves out what was at fault, with all that is like
//! it, and reads again. A value that cannot do without a part is left out in turn.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde::de::DeserializeOwned;
use uclass_core::Value;
use uclass_core::extend::UnknownPart;

use super::de::Unknown;
use super::{Address, Error, Source, ignored, ser};

/// After this many the whole value counts as unknown, which keeps the time linear.
const MAX_ROUNDS: usize = 64;

/// The value, and up to `most` of the keys that the type has passed over.
pub(super) fn read<T: Serialize + DeserializeOwned>(
    given: &Value,
    most: usize,
) -> Result<(T, Vec<Unknown>), Error> {
    let unknown = RefCell::default();
    let value = T::deserialize(Source::new(given, Some(&unknown)))?;
    let Ok(written) = value.serialize(ser::Sink) else { return Ok((value, Vec::new())) };
    let mut unknown: Vec<Unknown> = unknown.into_inner();
    if !unknown.is_empty() {
        // Nothing is lost if the type writes the key itself, as for a tag or `skip_deserializing`.
        let mut written_keys = HashSet::new();
        add_keys(&written, &mut written_keys);
        unknown.retain(|unknown| !written_keys.contains(&*unknown.key));
    }
    if unknown.is_empty() {
        let rewrite = |given: &Value| {
            T::deserialize(Source::new(given, None)).ok()?.serialize(ser::Sink).ok()
        };
        unknown = ignored::find((given, &written), &rewrite, most);
    }
    Ok((value, unknown))
}

fn add_keys<'a>(value: &'a Value, keys: &mut HashSet<&'a str>) {
    for (key, part) in children(value) {
        keys.extend(key);
        add_keys(part, keys);
    }
}

/// Reads a value as the type, and gives the keys that it has passed over.
type Read<'a> = &'a dyn Fn(&Value) -> Result<Vec<Unknown>, Error>;

/// `None` if the value has a fault of another kind.
pub(super) fn parts(given: &Value, read: Read<'_>) -> Option<Vec<UnknownPart>> {
    let mut left_out = LeftOut::default();
    for _ in 0..MAX_ROUNDS {
        if left_out.has(given) {
            return Some(left_out.list(given));
        }
        let (rest, mut places) = (left_out.rest_of(given), HashMap::new());
        left_out.place_all((given, &rest), &mut Vec::new(), &mut places);
        match read(&rest) {
            Ok(keys) if keys.is_empty() => return Some(left_out.list(given)),
            Ok(keys) => {
                for key in keys {
                    left_out.add(places.get(&key.at)?.0, &key.message);
                }
            }
            Err(error) => {
                let (culprit, way) = &places[&error.at.unwrap_or(Address::of(&rest))];
                left_out.blame(given, (culprit, way), &error)?;
            }
        }
    }
    let reason = "it has too many different keys and variants that its type does not know".into();
    Some(vec![UnknownPart { route: Vec::new(), reason }])
}

/// The keys that lead to a value, with `None` for any position in a list.
type Way<'a> = Vec<Option<&'a str>>;

/// The reason for each part of the given value that is left out.
#[derive(Default)]
struct LeftOut(HashMap<Address, String>);

impl LeftOut {
    fn has(&self, value: &Value) -> bool {
        self.0.contains_key(&Address::of(value))
    }

    fn add(&mut self, value: &Value, reason: &str) {
        self.0.entry(Address::of(value)).or_insert_with(|| reason.into());
    }

    fn remaining<'a>(&self, value: &'a Value) -> impl Iterator<Item = Child<'a>> {
        children(value).filter(|(_, part)| !self.has(part))
    }

    fn rest_of(&self, value: &Value) -> Value {
        let rest = self.remaining(value).map(|(key, part)| (key, self.rest_of(part)));
        match value {
            Value::List(_) => Value::List(rest.map(|(_, item)| item).collect()),
            Value::Struct(_) => Value::Struct(
                rest.map(|(key, part)| (key.unwrap_or_default().into(), part)).collect(),
            ),
            _ => value.clone(),
        }
    }

    /// Notes, for each value in the `rest`, the given one that it is made from and the way to that.
    fn place_all<'a>(
        &self,
        (given, rest): (&'a Value, &Value),
        way: &mut Way<'a>,
        places: &mut HashMap<Address, (&'a Value, Way<'a>)>,
    ) {
        places.insert(Address::of(rest), (given, way.clone()));
        for ((key, given), (_, rest)) in self.remaining(given).zip(children(rest)) {
            way.push(key);
            self.place_all((given, rest), way, places);
            way.pop();
        }
    }

    /// Leaves out what has caused the error in `culprit`. `None` if that is nothing unknown.
    fn blame<'a>(
        &mut self,
        whole: &'a Value,
        (culprit, way): (&'a Value, &Way<'a>),
        error: &Error,
    ) -> Option<()> {
        let (mut way, mut reason) = (way.clone(), error.reason().to_owned());
        let blamed = if let Some(name) = &error.variant {
            // Serde reads a tagged enum from a copy, so the name may lie further in.
            let found = self.find_variant(culprit, name, &mut way)?;
            let is_key = way.last() == Some(&Some(name));
            alike(whole, &way).filter(|&other| is_key || other == found).collect()
        } else if let Some(cause) = self.first_reason(culprit) {
            reason = cause.into();
            let lacks =
                |value| Vec::from_iter(children(value).map(|(key, part)| (key, self.has(part))));
            let own =
                Some(lacks(culprit)).filter(|own| own.iter().any(|&(_, is_lacked)| is_lacked));
            let others = alike(whole, &way).filter(|&other| own == Some(lacks(other)));
            others.chain([culprit]).collect()
        } else {
            reason.contains("did not match any variant of untagged enum").then(|| vec![culprit])?
        };
        blamed.into_iter().for_each(|value| self.add(value, &reason));
        Some(())
    }

    /// The text `name` in the value, or else what stands under that key. It extends `way` to there.
    fn find_variant<'a>(
        &self,
        value: &'a Value,
        name: &str,
        way: &mut Way<'a>,
    ) -> Option<&'a Value> {
        if way.last() == Some(&Some(name)) || matches!(value, Value::Text(text) if text == name) {
            return Some(value);
        }
        self.remaining(value).find_map(|(key, part)| {
            way.push(key);
            let found = self.find_variant(part, name, way);
            way.pop_if(|_| found.is_none());
            found
        })
    }

    fn first_reason(&self, value: &Value) -> Option<&str> {
        let inner = || children(value).find_map(|(_, part)| self.first_reason(part));
        self.0.get(&Address::of(value)).map(String::as_str).or_else(inner)
    }

    /// The outermost of the parts that are left out.
    fn list(&self, value: &Value) -> Vec<UnknownPart> {
        if let Some(reason) = self.0.get(&Address::of(value)) {
            return vec![UnknownPart { route: Vec::new(), reason: reason.clone() }];
        }
        let mut all = Vec::new();
        for (at, (_, child)) in children(value).enumerate() {
            all.extend(self.list(child).into_iter().map(|mut part| {
                part.route.insert(0, at);
                part
            }));
        }
        all
    }
}

/// A member with its key, or an element.
type Child<'a> = (Option<&'a str>, &'a Value);

/// A file gives no other sorts of value that have parts.
fn children(value: &Value) -> impl Iterator<Item = Child<'_>> {
    let (items, members) = match value {
        Value::List(items) => (&items[..], &[][..]),
        Value::Struct(members) => (&[][..], &members[..]),
        _ => (&[][..], &[][..]),
    };
    let members = members.iter().map(|(key, member)| (Some(&**key), member));
    items.iter().map(|item| (None, item)).chain(members)
}

/// All the values that the way leads to.
fn alike<'a>(whole: &'a Value, way: &Way<'_>) -> impl Iterator<Item = &'a Value> + use<'a> {
    let step = |values: Vec<&'a Value>, wanted: &Option<&str>| {
        let parts = values.into_iter().flat_map(children);
        parts.filter(|(key, _)| key == wanted).map(|(_, part)| part).collect()
    };
    way.iter().fold(vec![whole], step).into_iter()
}
