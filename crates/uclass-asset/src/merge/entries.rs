//! Merging lists of entries, and the entries of objects.

use std::borrow::Cow;

use super::order::{interleave, merge_names, merge_set};
use super::{Merger, Side, Three, describe, leading};
use crate::hash::{HashMap, HashSet};
use crate::{Data, ObjectEntry};

/// An object, a template, a class or a property.
pub(super) trait Entry: Clone {
    fn name(&self) -> &str;

    fn aliases(&self) -> &[String];

    /// Its path from the top of the file, inside the entry at `outer`.
    fn path(&self, outer: &str) -> String {
        format!("{outer}/{}", self.name())
    }

    /// If it only changes a subobject that its outer has anyway, the name which that has in the archetype.
    fn original(&self) -> Option<&str> {
        None
    }

    /// For one with an original: an entry that changes nothing, and so means the same as none.
    fn blank(&self) -> Option<Self> {
        None
    }

    fn is_same(&self, other: &Self) -> bool;

    fn merge(merger: &mut Merger<'_>, path: &str, all: Three<&Self>) -> Self;
}

/// What an entry has in common with its other versions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity<'a> {
    /// Its name in the base, if that has it.
    Named(&'a str),
    /// The name of the archetype's subobject that it changes.
    Inherited(&'a str),
}

/// The entries of `side` in order, each with its identity.
fn identify<'a, E: Entry>(base: &'a [E], side: &'a [E]) -> Vec<(Identity<'a>, &'a E)> {
    let mut gone = HashSet::from_iter(base.iter().map(E::name));
    let is_old = Vec::from_iter(side.iter().map(|entry| gone.remove(entry.name())));
    let mut inherited = HashSet::default();
    let identify = |(entry, is_old): (&'a E, bool)| {
        if let Some(original) = entry.original().filter(|&name| inherited.insert(name)) {
            return (Identity::Inherited(original), entry);
        }
        let mut former = entry.aliases().iter().map(String::as_str).filter(|_| !is_old);
        (Identity::Named(former.find(|name| gone.remove(name)).unwrap_or(entry.name())), entry)
    };
    side.iter().zip(is_old).map(identify).collect()
}

impl Merger<'_> {
    /// Merges the entries inside the one at `outer`.
    pub(super) fn entries<E: Entry>(&mut self, outer: &str, all: Three<&[E]>) -> Vec<E> {
        let lists = all.map(|side| identify(all[0], side));
        let names = lists.each_ref().map(|list| Vec::from_iter(list.iter().map(|(name, _)| *name)));
        let maps = lists.map(HashMap::from_iter);
        let order = interleave(names.each_ref().map(Vec::as_slice), || {
            self.conflict(format!("both sides reorder what is in {}", describe(outer)))
        });

        let (mut merged, mut taken) = (Vec::<E>::new(), HashMap::default());
        for name in order {
            let versions = maps.each_ref().map(|map| map.get(&name).copied());
            let Some(entry) = self.entry(outer, versions) else { continue };
            let at = *taken.entry(entry.name().to_owned()).or_insert(merged.len());
            if at == merged.len() {
                merged.push(entry);
                continue;
            }
            let clash = describe(&entry.path(outer));
            let winner =
                self.conflict(format!("each side has another entry as {clash}; rename one"));
            if winner.of(versions).is_some_and(|version| version.name() == entry.name()) {
                merged[at] = entry;
            }
        }
        merged
    }

    fn entry<E: Entry>(&mut self, outer: &str, all: Three<Option<&E>>) -> Option<E> {
        let any = all.into_iter().flatten().next()?;
        let path = any.path(outer);
        let deleter = [Side::Ours, Side::Theirs].into_iter().find(|side| side.of(all).is_none());
        let side = match (all, deleter) {
            ([Some(base), Some(ours), Some(theirs)], _) => {
                return Some(E::merge(self, &path, [base, ours, theirs]));
            }
            _ if let Some(blank) = any.blank() => {
                let merged = E::merge(self, &path, all.map(|entry| entry.unwrap_or(&blank)));
                return Some(merged).filter(|merged| all[0].is_none() || !merged.is_same(&blank));
            }
            ([None, Some(ours), Some(theirs)], _) if !ours.is_same(theirs) => self
                .conflict(format!("both sides add {}; to keep both, rename one", describe(&path))),
            ([Some(base), ..], Some(deleter)) => {
                let is_changed = !deleter.other().of(all)?.is_same(base);
                self.deletion(&path, deleter, is_changed)
            }
            _ => deleter.map_or(Side::Ours, Side::other),
        };
        side.of(all).cloned()
    }

    /// Who has their way with what `deleter` has deleted, and the other side has kept.
    fn deletion(&mut self, path: &str, deleter: Side, is_changed: bool) -> Side {
        let [own, other] = [deleter, deleter.other()].map(|side| &self.needs[side as usize]);
        let objection = match other.referrer(path).filter(|_| !own.has_moved(path)) {
            _ if is_changed => "changes it".into(),
            Some(referrer) => format!("now refers to it from {}", describe(referrer)),
            None => return deleter,
        };
        let (deleter, keeper, subject) = (deleter.name(), deleter.other().name(), describe(path));
        self.conflict(match own.has_moved(path) {
            true => format!(
                "{deleter} moves {subject} away, and {keeper} {objection}; make that change where \
                 `moved` says it is, or there will be two"
            ),
            false => format!("{deleter} deletes {subject}, and {keeper} {objection}"),
        })
    }

    pub(super) fn object(&mut self, path: &str, all: Three<&ObjectEntry>) -> ObjectEntry {
        let origin = self.whole(path, "class", all.map(|entry| (&entry.class, &entry.template)));
        let mut merged = ObjectEntry {
            name: self.whole(path, "name", all.map(|entry| &entry.name)).clone(),
            class: origin.0.clone(),
            template: origin.1.clone(),
            stand_in: self.whole(path, "stand_in", all.map(|entry| &entry.stand_in)).clone(),
            from: self.whole(path, "from", all.map(|entry| &entry.from)).clone(),
            is_loose: self.whole(path, "loose", all.map(|entry| entry.is_loose)),
            aliases: merge_set(all.map(|entry| &entry.aliases[..])),
            removed: merge_set(all.map(|entry| &entry.removed[..])),
            order: merge_names(all.map(|entry| &entry.order[..]), || {
                self.both_change(path, "order")
            }),
            versions: Default::default(),
            values: Default::default(),
            subobjects: Vec::new(),
        };
        self.versioned_values(path, all, &mut merged);
        self.subobjects(path, all, &mut merged);
        merged
    }

    /// Values that were written for two versions of a class do not mix: a migration takes all or none.
    fn versioned_values(&mut self, path: &str, all: Three<&ObjectEntry>, merged: &mut ObjectEntry) {
        let [_, ours, theirs] = all;
        if ours.versions == theirs.versions {
            merged.versions = ours.versions.clone();
            merged.values = self.values(path, "", all.map(|entry| &entry.values));
            return;
        }
        let is_same = |a: &ObjectEntry, b: &ObjectEntry| {
            a.versions == b.versions && Data::tables_say_same(&a.values, &b.values)
        };
        let side = leading(all, is_same).unwrap_or_else(|| {
            let entry = describe(path);
            self.conflict(format!("the sides have values for different versions in {entry}"))
        });
        (merged.versions, merged.values) =
            (side.of(all).versions.clone(), side.of(all).values.clone());
    }

    /// First settles the inherited subobjects that one side has removed and the other has not.
    fn subobjects(&mut self, path: &str, all: Three<&ObjectEntry>, merged: &mut ObjectEntry) {
        let mut lists = all.map(|outer| Cow::Borrowed(&outer.subobjects[..]));
        merged.removed.retain(|name| {
            let remover = match all.map(|entry| entry.removed.contains(name)) {
                [false, true, false] => Side::Ours,
                [false, false, true] => Side::Theirs,
                _ => return true,
            };
            let is_it = |entry: &ObjectEntry| entry.original() == Some(name);
            let [base, kept] = [all[0], remover.other().of(all)]
                .map(|outer| outer.subobjects.iter().find(|inner| is_it(inner)));
            let is_changed = kept.is_some_and(|kept| base.is_none_or(|base| !base.is_same(kept)));
            let winner = self.deletion(&format!("{path}/{name}"), remover, is_changed);
            // Only the winner has an entry for it now, so that is taken as it is.
            lists[0].to_mut().retain(|inner| !is_it(inner));
            winner.other().of(lists.each_mut()).to_mut().retain(|inner| !is_it(inner));
            winner == remover
        });
        merged.subobjects = self.entries(path, lists.each_ref().map(|list| &**list));
    }
}

impl Entry for ObjectEntry {
    fn name(&self) -> &str {
        &self.name
    }

    fn aliases(&self) -> &[String] {
        &self.aliases
    }

    fn original(&self) -> Option<&str> {
        let is_inherited = self.class.is_none() && self.template.is_none();
        is_inherited.then(|| self.from.as_deref().unwrap_or(&self.name))
    }

    fn blank(&self) -> Option<Self> {
        self.original().map(ObjectEntry::new)
    }

    fn is_same(&self, other: &Self) -> bool {
        fn exact(entry: &ObjectEntry) -> impl PartialEq {
            let ObjectEntry {
                name,
                class,
                template,
                stand_in,
                from,
                is_loose,
                aliases,
                removed,
                order,
                versions,
                values: _,
                subobjects,
            } = entry;
            (
                name,
                class,
                template,
                stand_in,
                from,
                is_loose,
                aliases,
                removed,
                order,
                versions,
                subobjects.len(),
            )
        }
        exact(self) == exact(other)
            && Data::tables_say_same(&self.values, &other.values)
            && self.subobjects.iter().zip(&other.subobjects).all(|(a, b)| a.is_same(b))
    }

    fn merge(merger: &mut Merger<'_>, path: &str, all: Three<&Self>) -> Self {
        merger.object(path, all)
    }
}
