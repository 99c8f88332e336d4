//! "Did you mean" among many names, for a file with many faults.

use std::cmp::Reverse;

use uclass_core::extend::nearest_name;

/// How many candidates are looked at.
const MOST_SCANNED: usize = 4096;
/// How many of those are compared letter by letter, which is what takes the time.
const MOST_COMPARED: usize = 8;

/// The candidate that `name` is likely a slip for. A slip leaves most of the start and the end alone.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let is_same = |(a, b): &(u8, u8)| a.eq_ignore_ascii_case(b);
    let shared = |other: &str| {
        let start = name.bytes().zip(other.bytes()).take_while(is_same).count();
        start + name.bytes().rev().zip(other.bytes().rev()).take_while(is_same).count()
    };
    let rank = |other: &'a str| (Reverse(shared(other)), other.len().abs_diff(name.len()), other);
    let mut ranked = Vec::from_iter(candidates.take(MOST_SCANNED).map(rank));
    if ranked.len() > MOST_COMPARED {
        ranked.select_nth_unstable(MOST_COMPARED);
        ranked.truncate(MOST_COMPARED);
    }
    nearest_name(name, ranked.into_iter().map(|(.., other)| other))
}
