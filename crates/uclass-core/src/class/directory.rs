//! Finding a store's classes by something other than their qualified names.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::{Class, ClassInfo};

/// How many names on each side of a misspelt one are offered, in each of the two orders.
const NEIGHBOURS: usize = 8;

/// Indices of the classes in use. Each is a set of pairs, in which the null class sorts first.
#[derive(Default)]
pub(super) struct Directory {
    by_short_name: BTreeSet<(&'static str, Class)>,
    by_ending: BTreeSet<(Backwards, Class)>,
    by_alias: BTreeSet<(String, Class)>,
    by_parent: BTreeSet<(Class, Class)>,
}

impl Directory {
    /// Adds the class, or takes it out.
    pub(super) fn list(&mut self, info: &ClassInfo, is_listed: bool) {
        fn set<K: Ord>(index: &mut BTreeSet<K>, key: K, is_listed: bool) {
            let _ = if is_listed { index.insert(key) } else { index.remove(&key) };
        }
        let class = info.class;
        set(&mut self.by_short_name, (class.short_name(), class), is_listed);
        set(&mut self.by_ending, (Backwards(class.short_name()), class), is_listed);
        set(&mut self.by_parent, (info.parent().unwrap_or_default(), class), is_listed);
        for alias in info.aliases() {
            set(&mut self.by_alias, (alias.to_string(), class), is_listed);
            set(&mut self.by_alias, (format!("{}.{alias}", class.package()), class), is_listed);
        }
    }

    /// The classes that have `name` as their short name, or as an alias with or without the package.
    pub(super) fn called(&self, name: &str) -> BTreeSet<Class> {
        let by_short_name: &BTreeSet<(&str, Class)> = &self.by_short_name;
        under(by_short_name, name).chain(under(&self.by_alias, name.into())).collect()
    }

    /// The classes that derive directly from `parent`.
    pub(super) fn children(&self, parent: Class) -> impl Iterator<Item = Class> {
        under(&self.by_parent, parent)
    }

    /// A few classes whose short names start or end most like `name`. A typo spares one of its ends.
    pub(super) fn neighbours(&self, name: &str) -> Vec<Class> {
        let name = name.rsplit('.').next().unwrap_or(name);
        let by_short_name: &BTreeSet<(&str, Class)> = &self.by_short_name;
        let by_ending: &BTreeSet<(Backwards<&str>, Class)> = &self.by_ending;
        around(by_short_name, name).chain(around(by_ending, Backwards(name))).collect()
    }
}

fn under<K: Ord + Clone>(index: &BTreeSet<(K, Class)>, key: K) -> impl Iterator<Item = Class> {
    let from_key = index.range((key.clone(), Class::null())..);
    from_key.take_while(move |(other, _)| *other == key).map(|&(_, class)| class)
}

fn around<K: Ord>(index: &BTreeSet<(K, Class)>, key: K) -> impl Iterator<Item = Class> {
    let place = (key, Class::null());
    let before = index.range(..&place).rev().take(NEIGHBOURS);
    before.chain(index.range(&place..).take(NEIGHBOURS)).map(|&(_, class)| class)
}

/// Text that is ordered from its end.
#[derive(PartialEq, Eq)]
struct Backwards<T = &'static str>(T);

impl Ord for Backwards<&str> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.bytes().rev().cmp(other.0.bytes().rev())
    }
}

impl PartialOrd for Backwards<&str> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
