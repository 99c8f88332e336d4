//! Writing back what a load did not understand of a value, however the value has been edited since.
//!
//! It merges three ways: whatever is still as it was loaded is written as the file had it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::alignment::{LIST_MARK, MAP_MARK, gap};
use crate::{Data, Values};

/// What to write for a value that is `current` now, given how it was aligned at its load.
pub(crate) fn merge(written: &Data, loaded: &Data, current: Data) -> Data {
    match (written, loaded, current) {
        (_, _, current) if current == without_gaps(loaded) => written.clone(),
        (Data::List(written), Data::List(loaded), Data::List(current))
            if written.len() == loaded.len() =>
        {
            Data::List(merge_list(written, loaded, current))
        }
        // A tuple or a vector that the file has as a table.
        (Data::Table(_), Data::Table(members), Data::List(current))
            if let Some(names) = members.keys().find_map(|key| key.strip_prefix(LIST_MARK)) =>
        {
            merge(
                written,
                loaded,
                Data::Table(names.split(' ').map(String::from).zip(current).collect()),
            )
        }
        (Data::Table(written), Data::Table(loaded), Data::Table(mut current)) => {
            let renamed = renamed_keys(loaded, &current);
            for (name, (written, loaded)) in
                written.iter().filter_map(|(name, w)| Some((name, (w, loaded.get(name)?))))
            {
                let name = renamed.get(name).unwrap_or(name);
                let merged = match current.remove(name) {
                    Some(current) => Some(merge(written, loaded, current)),
                    None => (*loaded == gap()).then(|| written.clone()),
                };
                current.extend(merged.map(|merged| (name.clone(), merged)));
            }
            Data::Table(current)
        }
        (_, _, current) => current,
    }
}

/// If the table is a map: the present key of each loaded entry that has most likely got another. That is
/// a new key with an equal value, or else with the value that shares the most that no other has.
fn renamed_keys<'a>(loaded: &'a Values, current: &Values) -> BTreeMap<&'a String, String> {
    let added = Vec::from_iter(current.iter().filter(|(key, _)| !loaded.contains_key(*key)));
    if added.is_empty() || !loaded.contains_key(MAP_MARK) {
        return BTreeMap::new();
    }
    let known = loaded.iter().filter(|(_, value)| **value != gap());
    let (keys, values): (Vec<_>, Vec<_>) =
        known.map(|(key, value)| (key, without_gaps(value))).unzip();
    let gone = (0..keys.len()).filter(|&old| !current.contains_key(keys[old]));
    let mut origins = vec![None; added.len()];
    match_by_content(&values, gone, |at| added[at].1, &mut origins);
    origins
        .into_iter()
        .zip(added)
        .filter_map(|(old, (key, _))| Some((keys[old?], key.clone())))
        .collect()
}

/// An element that was left out stays behind the one that it came after, or the nearest before that.
fn merge_list(written: &[Data], loaded: &[Data], current: Vec<Data>) -> Vec<Data> {
    let known = Vec::from_iter((0..loaded.len()).filter(|&at| loaded[at] != gap()));
    let origins =
        origins(&Vec::from_iter(known.iter().map(|&at| without_gaps(&loaded[at]))), &current);
    let mut is_there = vec![false; loaded.len()];
    origins.iter().flatten().for_each(|&origin| is_there[known[origin]] = true);
    let left_out_from = |start: usize| {
        let run = (start..loaded.len()).take_while(|&at| !is_there[at]);
        run.filter(|&at| loaded[at] == gap()).map(|at| written[at].clone())
    };
    let mut merged = Vec::from_iter(left_out_from(0));
    for (element, origin) in current.into_iter().zip(origins) {
        match origin.map(|origin| known[origin]) {
            Some(at) => merged.extend(
                [merge(&written[at], &loaded[at], element)]
                    .into_iter()
                    .chain(left_out_from(at + 1)),
            ),
            None => merged.push(element),
        }
    }
    merged
}

pub(super) fn without_gaps(data: &Data) -> Data {
    match data {
        Data::List(items) => {
            Data::List(items.iter().filter(|item| **item != gap()).map(without_gaps).collect())
        }
        Data::Table(members) => {
            let known = members.iter().filter(|(_, member)| **member != gap());
            Data::Table(known.map(|(name, member)| (name.clone(), without_gaps(member))).collect())
        }
        _ => data.clone(),
    }
}

/// For each present element, the loaded one that it most likely is. Elements have no identity, so that
/// is an equal one, in the same place if possible, or else the one with which it shares the most values
/// that no other has, or else the one in its place.
pub(super) fn origins(loaded: &[Data], current: &[Data]) -> Vec<Option<usize>> {
    let in_place = |at: usize| loaded.get(at).is_some_and(|old| current.get(at) == Some(old));
    let mut origins = Vec::from_iter((0..current.len()).map(|at| in_place(at).then_some(at)));
    let moved = (0..loaded.len()).filter(|&at| !in_place(at));
    let mut left = match_by_content(loaded, moved, |at| &current[at], &mut origins);
    let changed = Vec::from_iter((0..current.len()).filter(|&at| origins[at].is_none()));
    let forwards = changed.iter().map(|&at| (at, -1));
    for (at, step) in forwards.chain(changed.iter().rev().map(|&at| (at, 1))) {
        let neighbour = at.checked_add_signed(step).and_then(|next| *origins.get(next)?);
        let places = [neighbour.and_then(|old| old.checked_add_signed(-step)), Some(at)];
        if origins[at].is_none() {
            origins[at] = places.into_iter().flatten().find(|old| left.remove(old));
        }
    }
    origins
}

/// Gives each `current` element that has no origin yet one of the `free` loaded ones, if that is equal
/// or shares traits with it. Returns those that are still free.
fn match_by_content<'a>(
    loaded: &'a [Data],
    free: impl Iterator<Item = usize>,
    current: impl Fn(usize) -> &'a Data,
    origins: &mut [Option<usize>],
) -> BTreeSet<usize> {
    let mut unmatched = BTreeMap::<&Data, VecDeque<usize>>::new();
    free.for_each(|old| unmatched.entry(&loaded[old]).or_default().push_back(old));
    for (at, origin) in origins.iter_mut().enumerate().filter(|(_, origin)| origin.is_none()) {
        *origin = unmatched.get_mut(current(at)).and_then(VecDeque::pop_front);
    }
    let mut left = BTreeSet::from_iter(unmatched.into_values().flatten());
    let changed = (0..origins.len()).filter(|&at| origins[at].is_none());
    for (_, at, old) in rank_by_traits(loaded, changed.map(|at| (at, current(at)))) {
        if origins[at].is_none() && left.remove(&old) {
            origins[at] = Some(old);
        }
    }
    left
}

/// A plain value inside an element, with the name of the member that it lies under.
type Trait<'a> = (&'a str, &'a Data);

/// The positions of each changed element and each loaded one with which it shares traits that no other
/// loaded one has, those that share the most first.
fn rank_by_traits<'a>(
    loaded: &'a [Data],
    changed: impl Iterator<Item = (usize, &'a Data)>,
) -> Vec<(Reverse<usize>, usize, usize)> {
    let mut owners = BTreeMap::<Trait, Option<usize>>::new();
    for (old, element) in loaded.iter().enumerate() {
        for_each_trait(("", element), &mut |found| {
            owners.entry(found).or_insert(Some(old)).take_if(|owner| *owner != old);
        });
    }
    let mut shared = BTreeMap::<_, usize>::new();
    for (at, element) in changed {
        for_each_trait(("", element), &mut |found| {
            if let Some(&Some(old)) = owners.get(&found) {
                *shared.entry((at, old)).or_default() += 1;
            }
        });
    }
    let mut ranked =
        Vec::from_iter(shared.into_iter().map(|((at, old), count)| (Reverse(count), at, old)));
    ranked.sort_unstable();
    ranked
}

/// Leaves out the values that any new element has.
fn for_each_trait<'a>((name, data): Trait<'a>, visit: &mut impl FnMut(Trait<'a>)) {
    match data {
        Data::List(items) => items.iter().for_each(|item| for_each_trait((name, item), visit)),
        Data::Table(members) => {
            members.iter().for_each(|(name, member)| for_each_trait((name, member), visit))
        }
        Data::None | Data::Bool(false) | Data::Int(0) | Data::Float(0.0) => {}
        Data::Text(text) if text.is_empty() => {}
        _ => visit((name, data)),
    }
}
