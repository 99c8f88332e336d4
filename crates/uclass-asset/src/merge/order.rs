//! Merging lists of names.

use std::hash::Hash;

use super::{Side, Three, leading};
use crate::hash::{HashMap, HashSet};

/// Every name that either side has, in an order that keeps what both have done. If both have reordered
/// the list, `on_conflict` says whose order counts.
pub(super) fn interleave<N: Copy + Eq + Hash>(
    all: Three<&[N]>,
    on_conflict: impl FnOnce() -> Side,
) -> Vec<N> {
    let sets = all.map(|names| HashSet::from_iter(names.iter().copied()));
    let is_in_all = |name: &N| sets.iter().all(|set| set.contains(name));
    let old = all.map(|names| Vec::from_iter(names.iter().copied().filter(is_in_all)));
    let lead = leading(old.each_ref(), PartialEq::eq).unwrap_or_else(on_conflict);

    // What only the other side has follows the name that is before it there.
    let (mut followers, mut last_shared) = (HashMap::<_, Vec<_>>::default(), None);
    for &name in lead.other().of(all) {
        match lead.of(sets.each_ref()).contains(&name) {
            true => last_shared = Some(name),
            false => followers.entry(last_shared).or_default().push(name),
        }
    }
    let (mut merged, mut last_shared) = (Vec::new(), None);
    for &name in lead.of(all) {
        if lead.other().of(sets.each_ref()).contains(&name) {
            merged.extend(followers.remove(&last_shared.replace(name)).unwrap_or_default());
        }
        merged.push(name);
    }
    merged.extend(followers.remove(&last_shared).unwrap_or_default());
    merged
}

/// The names that neither side has taken out.
pub(super) fn merge_names(
    all: Three<&[String]>,
    on_conflict: impl FnOnce() -> Side,
) -> Vec<String> {
    if let Some(side) = leading(all, PartialEq::eq) {
        return side.of(all).to_vec();
    }
    let all = all.map(|names| Vec::from_iter(names.iter().map(String::as_str)));
    let [base, ours, theirs] =
        all.each_ref().map(|names| HashSet::from_iter(names.iter().copied()));
    let stays =
        |name: &&str| !base.contains(name) || (ours.contains(name) && theirs.contains(name));
    let merged = interleave(all.each_ref().map(Vec::as_slice), on_conflict);
    merged.into_iter().filter(stays).map(String::from).collect()
}

/// As [`merge_names`], for names whose order is not worth a conflict.
pub(super) fn merge_set(all: Three<&[String]>) -> Vec<String> {
    merge_names(all, || Side::Ours)
}
