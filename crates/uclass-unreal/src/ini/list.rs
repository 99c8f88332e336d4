//! A list that lines edit by position and by content, none in time that grows with its length.

use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Something by which a line can find an entry.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Label<'a> {
    /// Its text as written.
    Text(&'a str),
    /// What that text means for the element's type.
    Meaning(String),
    /// The member that an `@` line names.
    Id(String),
}

/// Where an entry lies. Unlike its index, that stays the same when an earlier entry is removed.
type Place = usize;

/// Sparse, so that a high index costs nothing.
pub(super) struct List<'a, T> {
    entries: BTreeMap<Place, (T, Vec<Label<'a>>)>,
    places: HashMap<Label<'a>, BTreeSet<Place>>,
    removed: Removed,
}

impl<'a, T> List<'a, T> {
    pub(super) fn new() -> Self {
        List { entries: BTreeMap::new(), places: HashMap::new(), removed: Removed::default() }
    }

    /// The first entry that has the label.
    pub(super) fn find(&self, label: &Label<'a>) -> Option<Place> {
        self.places.get(label)?.first().copied()
    }

    pub(super) fn place_of(&self, index: usize) -> Place {
        self.removed.place_of(index)
    }

    /// The place after the last entry.
    pub(super) fn end(&self) -> Place {
        let last = self.entries.last_key_value();
        self.place_of(last.map_or(0, |(&place, _)| self.removed.index_of(place) + 1))
    }

    pub(super) fn put(&mut self, place: Place, entry: T, labels: Vec<Label<'a>>) {
        self.vacate(place);
        for label in &labels {
            self.places.entry(label.clone()).or_default().insert(place);
        }
        self.entries.insert(place, (entry, labels));
    }

    /// Later entries move up.
    pub(super) fn remove(&mut self, place: Place) {
        self.vacate(place);
        self.removed.add(place);
    }

    fn vacate(&mut self, place: Place) {
        for label in self.entries.remove(&place).into_iter().flat_map(|(_, labels)| labels) {
            self.places.entry(label).or_default().remove(&place);
        }
    }

    /// The entries by rising index.
    pub(super) fn into_entries(self) -> impl Iterator<Item = (usize, T)> {
        let List { entries, removed, .. } = self;
        entries.into_iter().map(move |(place, (entry, _))| (removed.index_of(place), entry))
    }
}

/// The places that no longer count, as a sparse Fenwick tree: the node `n` counts those among the
/// `lowest_bit(n)` places before `n`.
#[derive(Default)]
struct Removed(HashMap<usize, usize>);

/// More places than a list in memory can have.
const PLACES: usize = 1 << 31;

impl Removed {
    fn add(&mut self, place: Place) {
        let mut node = place + 1;
        while node < PLACES {
            *self.0.entry(node).or_default() += 1;
            node += lowest_bit(node);
        }
    }

    fn count(&self, node: usize) -> usize {
        self.0.get(&node).copied().unwrap_or(0)
    }

    fn index_of(&self, place: Place) -> usize {
        let (mut node, mut index) = (place, place);
        while node > 0 {
            index -= self.count(node);
            node -= lowest_bit(node);
        }
        index
    }

    fn place_of(&self, mut index: usize) -> Place {
        let mut place = 0;
        for width in (0..PLACES.ilog2()).rev().map(|bit| 1 << bit) {
            let left = width - self.count(place + width);
            if left <= index {
                (place, index) = (place + width, index - left);
            }
        }
        place
    }
}

fn lowest_bit(number: usize) -> usize {
    number & number.wrapping_neg()
}
