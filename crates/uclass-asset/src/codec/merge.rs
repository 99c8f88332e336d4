//! Writing back what a load did not understand of a value, however the value has been edited since.
//!
//! It merges three ways: whatever is still as it was loaded is written as the file had it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::alignment::{LIST_MARK, MAP_MARK, gap};
use crate::{Data, Values};

/// Which part of a value as it was loaded each part had become at the last save. The next save compares
/// with that, so that edits do not add up until an element cannot be recognised.
#[derive(Clone, Default)]
pub(crate) struct Pairing {
    /// Those that the value had, and then the loaded ones that it had lost, which an undo may bring
    /// back. It is empty while the value is as it was loaded.
    parts: Vec<Part>,
    /// How many of them it had.
    present: usize,
}

/// An element of a list, which has no key, or an entry of a table.
#[derive(Clone)]
struct Part {
    key: String,
    value: Data,
    /// Its position in the loaded value, unless it has been added since.
    origin: Option<usize>,
    inner: Pairing,
}

impl Pairing {
    /// The values of the parts, which are those that were `loaded` unless a save has seen others.
    fn values<'a>(&mut self, loaded: impl Iterator<Item = (&'a str, &'a Data)>) -> Vec<Data> {
        if self.parts.is_empty() {
            let known = loaded.enumerate().filter(|(_, (_, value))| **value != gap());
            self.parts.extend(known.map(|(at, (key, value))| Part {
                key: key.into(),
                value: without_gaps(value),
                origin: Some(at),
                inner: Pairing::default(),
            }));
            self.present = self.parts.len();
        }
        self.parts.iter().map(|part| part.value.clone()).collect()
    }

    /// Makes `current` the parts, each in succession to its match among the former ones, and returns them.
    fn advance(
        &mut self,
        current: impl IntoIterator<Item = (String, Data)>,
        matches: Vec<Option<usize>>,
    ) -> &mut [Part] {
        let mut former = Vec::from_iter(self.parts.drain(..).map(Some));
        for ((key, value), found) in current.into_iter().zip(matches) {
            let earlier = found.and_then(|at| former[at].take());
            let (origin, inner) = earlier.map(|part| (part.origin, part.inner)).unwrap_or_default();
            self.parts.push(Part { key, value, origin, inner });
        }
        self.present = self.parts.len();
        self.parts.extend(former.into_iter().flatten().filter(|part| part.origin.is_some()));
        &mut self.parts[..self.present]
    }
}

/// What to write for a value that is `current` now, given how it was aligned at its load. It brings
/// `pairing` up to date.
pub(crate) fn merge(written: &Data, loaded: &Data, current: Data, pairing: &mut Pairing) -> Data {
    match (written, loaded, current) {
        (_, _, current) if current == without_gaps(loaded) => {
            *pairing = Pairing::default();
            written.clone()
        }
        (Data::List(written), Data::List(loaded), Data::List(current))
            if written.len() == loaded.len() =>
        {
            Data::List(merge_list(written, loaded, current, pairing))
        }
        // A tuple or a vector that the file has as a table.
        (Data::Table(_), Data::Table(members), Data::List(current))
            if let Some(names) = members.keys().find_map(|key| key.strip_prefix(LIST_MARK)) =>
        {
            let members = names.split(' ').map(String::from).zip(current);
            merge(written, loaded, Data::Table(members.collect()), pairing)
        }
        (Data::Table(written), Data::Table(loaded), Data::Table(current)) => {
            Data::Table(merge_table(written, loaded, current, pairing))
        }
        (_, _, current) => current,
    }
}

/// In a map, an entry with a new key is taken for one whose key is gone, if their values are alike.
fn merge_table(
    written: &Values,
    loaded: &Values,
    current: Values,
    pairing: &mut Pairing,
) -> Values {
    let former = pairing.values(loaded.iter().map(|(key, value)| (&**key, value)));
    let by_key = BTreeMap::from_iter(pairing.parts.iter().map(|part| &part.key).zip(0..));
    let mut matches = Vec::from_iter(current.keys().map(|key| by_key.get(key).copied()));
    if loaded.contains_key(MAP_MARK) && matches.contains(&None) {
        let gone = (0..former.len()).filter(|&at| !current.contains_key(&pairing.parts[at].key));
        let values = Vec::from_iter(current.values());
        match_by_content(&former, gone, |at| values[at], &mut matches);
    }
    let entries = Vec::from_iter(loaded);
    let left_out = written.iter().filter(|(key, _)| loaded.get(*key) == Some(&gap()));
    let mut merged = Values::from_iter(left_out.map(|(key, data)| (key.clone(), data.clone())));
    for Part { key, value, origin, inner } in pairing.advance(current, matches) {
        let base = origin.and_then(|at| Some((written.get(entries[at].0)?, entries[at].1)));
        let value = match base {
            Some((written, loaded)) => merge(written, loaded, value.clone(), inner),
            None => value.clone(),
        };
        merged.insert(key.clone(), value);
    }
    merged
}

/// An element that was left out stays behind the one that it came after, or the nearest before that.
fn merge_list(
    written: &[Data],
    loaded: &[Data],
    current: Vec<Data>,
    pairing: &mut Pairing,
) -> Vec<Data> {
    let former = pairing.values(loaded.iter().map(|element| ("", element)));
    let matches = origins(&former, pairing.present, &current);
    let parts = pairing.advance(current.into_iter().map(|value| (String::new(), value)), matches);
    let mut is_there = vec![false; loaded.len()];
    parts.iter().filter_map(|part| part.origin).for_each(|at| is_there[at] = true);
    let left_out_from = |start: usize| {
        let run = (start..loaded.len()).take_while(|&at| !is_there[at]);
        run.filter(|&at| loaded[at] == gap()).map(|at| written[at].clone())
    };
    let mut merged = Vec::from_iter(left_out_from(0));
    for Part { value, origin, inner, .. } in parts {
        match *origin {
            Some(at) => {
                merged.push(merge(&written[at], &loaded[at], value.clone(), inner));
                merged.extend(left_out_from(at + 1));
            }
            None => merged.push(value.clone()),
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

/// For each present element, the loaded one that it most likely is. That is an equal one, in the same
/// place if possible, or else the one with which it shares the most values that no other has, or else
/// the one in its place. Only the first `placed` of them have a place.
pub(super) fn origins(loaded: &[Data], placed: usize, current: &[Data]) -> Vec<Option<usize>> {
    let in_place = |at: usize| at < placed && current.get(at) == Some(&loaded[at]);
    let mut origins = Vec::from_iter((0..current.len()).map(|at| in_place(at).then_some(at)));
    let moved = (0..loaded.len()).filter(|&at| !in_place(at));
    let mut left = match_by_content(loaded, moved, |at| &current[at], &mut origins);
    let changed = Vec::from_iter((0..current.len()).filter(|&at| origins[at].is_none()));
    let forwards = changed.iter().map(|&at| (at, -1));
    for (at, step) in forwards.chain(changed.iter().rev().map(|&at| (at, 1))) {
        let neighbour = at.checked_add_signed(step).and_then(|next| *origins.get(next)?);
        let places = [neighbour.and_then(|old| old.checked_add_signed(-step)), Some(at)];
        if origins[at].is_none() {
            origins[at] =
                places.into_iter().flatten().find(|old| *old < placed && left.remove(old));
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

/// How many traits two elements share, and whether a name or an id is among them.
type Likeness = (usize, bool);

/// The positions of each changed element and each loaded one with which it shares traits that no other
/// loaded one has, those that share the most first. Between equals, a shared name or id decides.
fn rank_by_traits<'a>(
    loaded: &'a [Data],
    changed: impl Iterator<Item = (usize, &'a Data)>,
) -> Vec<(Reverse<Likeness>, usize, usize)> {
    let mut owners = BTreeMap::<Trait, Option<usize>>::new();
    for (old, element) in loaded.iter().enumerate() {
        for_each_trait(("", element), &mut |found| {
            owners.entry(found).or_insert(Some(old)).take_if(|owner| *owner != old);
        });
    }
    let mut shared = BTreeMap::<_, Likeness>::new();
    for (at, element) in changed {
        for_each_trait(("", element), &mut |found| {
            if let Some(&Some(old)) = owners.get(&found) {
                let (count, is_named) = shared.entry((at, old)).or_default();
                *count += 1;
                *is_named |= is_identifying(found.0);
            }
        });
    }
    let mut ranked =
        Vec::from_iter(shared.into_iter().map(|((at, old), count)| (Reverse(count), at, old)));
    ranked.sort_unstable();
    ranked
}

/// Whether a member of that name usually tells which element it is in, as `id` and `item_name` do.
fn is_identifying(member: &str) -> bool {
    matches!(member.rsplit('_').next(), Some("id" | "guid" | "uuid" | "key" | "name"))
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
