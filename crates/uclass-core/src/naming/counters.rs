//! The numbers of generated names, such as the 7 of `Lamp_7`.

use std::borrow::Cow;

use crate::Name;
use crate::hash::HashMap;
use crate::name::{Lease, Stem};

/// A counter for each stem that has been used.
#[derive(Default)]
pub(crate) struct Counters {
    counts: Vec<Count>,
    by_stem: HashMap<Stem, Counter>,
}

/// The position of one stem's counter. A class keeps its own, so that creation hashes nothing.
#[derive(Clone, Copy)]
pub(crate) struct Counter(u32);

struct Count {
    stem: Lease,
    next: u32,
    /// Lower numbers may be in use: the count has wrapped around, or has been set back.
    unused_from: u32,
}

impl Counters {
    pub(crate) fn of(&mut self, stem: Stem) -> Counter {
        *self.by_stem.entry(stem).or_insert_with(|| {
            self.counts.push(Count { stem: Lease::of(stem), next: 0, unused_from: 0 });
            Counter(self.counts.len() as u32 - 1)
        })
    }

    #[inline]
    pub(super) fn next(&mut self, counter: Counter) -> Name {
        let count = &mut self.counts[counter.0 as usize];
        let name = count.stem.stem().numbered(count.next);
        count.next += 1;
        if count.next > Stem::MAX_NUMBER {
            std::hint::cold_path();
            (count.next, count.unused_from) = (0, u32::MAX);
        }
        name
    }

    /// Whether the counter's next name may have been given before.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn may_repeat(&self, counter: Counter) -> bool {
        let count = &self.counts[counter.0 as usize];
        count.next < count.unused_from
    }

    /// The counter's stem and its next number, for the caller to give out and advance, unless one of
    /// the next `count` names may have been given before.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn unused(&mut self, counter: Counter, count: usize) -> Option<(Stem, &mut u32)> {
        let Count { stem, next, unused_from } = &mut self.counts[counter.0 as usize];
        (*next >= *unused_from && count <= (Stem::MAX_NUMBER - *next) as usize)
            .then_some((stem.stem(), next))
    }

    /// Each stem that has generated a name, with its next number.
    pub(crate) fn numbering(&self) -> impl Iterator<Item = (Cow<'static, str>, u32)> {
        self.counts
            .iter()
            .filter(|count| count.next > 0)
            .map(|used| (used.stem.stem().text(), used.next))
    }

    /// Makes those stems go on from those numbers, and all others from zero. Names that are in use
    /// are skipped when their turn comes.
    pub(crate) fn set_numbering<'a>(&mut self, numbering: impl Iterator<Item = (&'a str, u32)>) {
        for count in &mut self.counts {
            count.unused_from = count.unused_from.max(std::mem::take(&mut count.next));
        }
        for (stem, next) in numbering {
            let counter = self.of(Lease::new(stem).stem());
            self.counts[counter.0 as usize].next = next.min(Stem::MAX_NUMBER);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::name::Stem;
    use crate::{NewObject, Object, Objects};

    // `Object` is the first class of every store, and so has the first counter.

    #[test]
    fn a_counter_that_wraps_around_skips_the_names_in_use() {
        let mut objects = Objects::new();
        let first = objects.create::<Object>();
        objects.store.heap.names.counters.counts[0].next = Stem::MAX_NUMBER;
        let made = [first, objects.create::<Object>(), objects.create::<Object>()];
        let names = made.map(|object| objects.name(object).unwrap().to_string());
        assert_eq!(names, ["Object_0", "Object_4294967294", "Object_1"]);
    }

    #[test]
    fn a_batch_goes_on_across_the_wrap() {
        let mut objects = Objects::new();
        objects.create::<Object>();
        objects.store.heap.names.counters.counts[0].next = Stem::MAX_NUMBER - 1;
        let made = objects.create_batch(NewObject::<Object>::new(), 4).unwrap();
        let names: Vec<_> =
            made.iter().map(|&new| objects.name(new).unwrap().to_string()).collect();
        assert_eq!(names, ["Object_4294967293", "Object_4294967294", "Object_1", "Object_2"]);
    }
}
