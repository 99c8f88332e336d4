//! Merging values, whose types are not known.

use std::collections::{BTreeMap, BTreeSet};

use super::{Merger, Three, leading};
use crate::{Data, Values};

/// The keys that any of the maps has.
pub(super) fn keys<T>(all: Three<&BTreeMap<String, T>>) -> impl Iterator<Item = &String> {
    BTreeSet::from_iter(all.into_iter().flat_map(BTreeMap::keys)).into_iter()
}

impl Merger<'_> {
    /// `prefix` leads from the entry's property to these members.
    pub(super) fn values(&mut self, entry: &str, prefix: &str, all: Three<&Values>) -> Values {
        let merge = |name: &String| {
            let all = all.map(|values| values.get(name));
            Some((name.clone(), self.value(entry, &format!("{prefix}{name}"), all)?))
        };
        keys(all).filter_map(merge).collect()
    }

    /// A list is one value: half of one rotation and half of another would be neither.
    pub(super) fn value(
        &mut self,
        entry: &str,
        key: &str,
        all: Three<Option<&Data>>,
    ) -> Option<Data> {
        if let Some(side) = leading(all, is_same) {
            return side.of(all).cloned();
        }
        let empty = Values::new();
        let tables = match all {
            [None, Some(Data::Table(ours)), Some(Data::Table(theirs))] => [&empty, ours, theirs],
            [Some(Data::Table(base)), Some(Data::Table(ours)), Some(Data::Table(theirs))] => {
                [base, ours, theirs]
            }
            _ => return self.both_change(entry, key).of(all).cloned(),
        };
        match tables.map(variant) {
            [_, Some(ours), Some(theirs)] if ours != theirs => {
                self.both_change(entry, key).of(all).cloned()
            }
            _ => Some(Data::Table(self.values(entry, &format!("{key}."), tables))),
        }
    }
}

/// The name of the variant that a table is, going by how Rust spells those.
fn variant(table: &Values) -> Option<&String> {
    table.keys().next().filter(|name| table.len() == 1 && name.starts_with(char::is_uppercase))
}

pub(super) fn is_same(a: Option<&Data>, b: Option<&Data>) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| a.says_same_as(b))
}
