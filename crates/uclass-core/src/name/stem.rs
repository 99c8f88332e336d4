//! The process-wide table of the texts of names.
//!
//! A [`Name`] is `Copy`, so nobody can tell when the last one is gone. A stem that a program has had
//! as a `Name` is therefore *permanent*. Any other lives only as long as it has a [`Lease`], and then
//! its number goes to another text. Inside the library a name with such a stem is like a slot: good
//! while its holder is there. Each public function that gives out a `Name` makes it permanent first.
//!
//! The exception is a name that [`TentativeNames`] holds, of which a hook can have made a copy. When
//! that is taken back, its number goes on with a new generation, so the copy never gets another text.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::{Arc, LazyLock, OnceLock};

use parking_lot::RwLock;

use super::Name;
#[cfg(doc)]
use super::TentativeNames;
use super::outside::{self, Holder};
use crate::hash::{HashMap, SeededMap};
use crate::naming::CDO_PREFIX;

/// The text of a name without its number: an index into the table, its generation, and the bit `ODD`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stem(u32);

/// Set for text that may be no name for an object, so that checking any other reads no text.
const ODD: u32 = 1 << 31;
const INDEX_BITS: u32 = 26;
/// What one more generation adds to a stem.
const GENERATION: u32 = 1 << INDEX_BITS;

/// The text of a stem that was taken back.
const FORGOTTEN: &str = "(forgotten)";

static TABLE: LazyLock<RwLock<Table>> = LazyLock::new(|| {
    let stems = [("None".into(), Stem::NONE)].into_iter().collect();
    let (vacant, held) = Default::default();
    RwLock::new(Table { stems, entries: vec![Entry::default()], vacant, held })
});

/// The text of each permanent stem but the first, in pages that double in size and so never move.
/// That lets a name be spelt without a lock.
static PERMANENT: [OnceLock<Page>; INDEX_BITS as usize] = [const { OnceLock::new() }; _];

type Page = Box<[OnceLock<(Stem, Arc<str>)>]>;

struct Table {
    stems: SeededMap<Arc<str>, Stem>,
    entries: Vec<Entry>,
    /// Without the bit `ODD`.
    vacant: Vec<Stem>,
    /// The tentative stems, on each of which its holder has a lease.
    held: HashMap<Holder, Vec<Stem>>,
}

#[derive(Default)]
struct Entry {
    stem: Stem,
    text: Option<Arc<str>>,
    /// Not counted any more once the stem is permanent.
    leases: u32,
    /// The last one that took it as a tentative name. Its text then counts as from outside.
    holder: Option<Holder>,
}

impl Table {
    fn find_or_add(&mut self, text: &str) -> Stem {
        if let Some(&stem) = self.stems.get(text) {
            return stem;
        }
        let Stem(bits) = self.vacant.pop().unwrap_or_else(|| {
            assert!(self.entries.len() < GENERATION as usize, "the name table is full");
            self.entries.push(Entry::default());
            Stem(self.entries.len() as u32 - 1)
        });
        // A number brings the last `_` of the prefix.
        let like_a_cdo = text.starts_with(&CDO_PREFIX[..CDO_PREFIX.len() - 1]);
        let is_odd = text.is_empty() || text.contains('/') || like_a_cdo;
        let (stem, text) = (Stem(if is_odd { bits | ODD } else { bits }), Arc::<str>::from(text));
        self.entries[stem.index()] =
            Entry { stem, text: Some(Arc::clone(&text)), ..Entry::default() };
        self.stems.insert(text, stem);
        stem
    }

    /// `None` if the stem was taken back.
    fn entry(&self, stem: Stem) -> Option<&Entry> {
        Some(&self.entries[stem.index()]).filter(|entry| entry.stem == stem)
    }

    fn text(&self, stem: Stem) -> &str {
        let leased = || self.entry(stem)?.text.as_deref();
        stem.permanent_text().or_else(leased).unwrap_or(FORGOTTEN)
    }

    /// Whether reading the stem's text makes it permanent. A program may sort by that text, so it must
    /// not change afterwards.
    fn is_kept_once_read(&self, stem: Stem) -> bool {
        outside::holder().is_none() && self.entry(stem).is_some_and(|entry| entry.holder.is_some())
    }

    /// Takes `&mut self`, so that no lease can end meanwhile.
    fn make_permanent(&mut self, stem: Stem) -> &'static str {
        let Some(page) = stem.index().checked_ilog2() else { return "None" };
        let Some(Entry { text: Some(text), .. }) = self.entry(stem) else { return FORGOTTEN };
        let texts =
            PERMANENT[page as usize].get_or_init(|| vec![OnceLock::new(); 1 << page].into());
        &texts[stem.index() - (1 << page)].get_or_init(|| (stem, Arc::clone(text))).1
    }

    fn start_lease(&mut self, stem: Stem) {
        if self.entry(stem).is_some() {
            self.entries[stem.index()].leases += 1;
        }
    }

    fn end_lease(&mut self, stem: Stem) {
        if stem.is_permanent() || self.entry(stem).is_none() {
            return;
        }
        let entry = &mut self.entries[stem.index()];
        entry.leases -= 1;
        if entry.leases == 0
            && let Entry { text: Some(text), holder, .. } = std::mem::take(entry)
        {
            self.stems.remove(&text);
            holder.inspect(|_| outside::refund(&text));
            let next = (stem.0 & !ODD) + holder.map_or(0, |_| GENERATION);
            // An index whose generations are used up is retired.
            self.vacant.extend((next < ODD).then_some(Stem(next)));
        }
    }
}

impl Stem {
    pub(super) const NONE: Stem = Stem(0);
    pub(crate) const MAX_NUMBER: u32 = u32::MAX - 1;

    /// The permanent stem with that text.
    pub(crate) fn new(text: &str) -> Stem {
        Stem::existing_permanent(text).unwrap_or_else(|| {
            let mut table = TABLE.write();
            let stem = table.find_or_add(text);
            table.make_permanent(stem);
            stem
        })
    }

    /// As `new` within the limit for text from outside, and tentative if this thread has a holder.
    pub(super) fn from_outside(text: &str) -> Result<Stem, String> {
        let holder_of = |table: &Table, stem: Stem| table.entries[stem.index()].holder;
        let (table, holder) = (TABLE.read(), outside::holder());
        if let Some(&stem) = table.stems.get(text)
            && (stem.is_permanent() || holder.is_some() && holder_of(&table, stem) == holder)
        {
            return Ok(stem);
        }
        drop(table);
        let mut table = TABLE.write();
        let is_paid = |&stem: &Stem| stem.is_permanent() || holder_of(&table, stem).is_some();
        if !table.stems.get(text).is_some_and(is_paid) {
            outside::charge(text)?;
        }
        let stem = table.find_or_add(text);
        if let Some(holder) = holder {
            table.start_lease(stem);
            table.entries[stem.index()].holder = Some(holder);
            table.held.entry(holder).or_default().push(stem);
        } else {
            table.make_permanent(stem);
        }
        Ok(stem)
    }

    /// Makes the holder's stems permanent, or else ends its leases on them.
    pub(super) fn settle(holder: Holder, are_kept: bool) {
        let mut table = TABLE.write();
        for stem in table.held.remove(&holder).into_iter().flatten() {
            if are_kept { _ = table.make_permanent(stem) } else { table.end_lease(stem) }
        }
    }

    pub(super) fn existing(text: &str) -> Option<Stem> {
        TABLE.read().stems.get(text).copied()
    }

    /// Asks under the lock, since a stem without a lease can pass to another text.
    fn existing_permanent(text: &str) -> Option<Stem> {
        let table = TABLE.read();
        table.stems.get(text).copied().filter(|stem| stem.is_permanent())
    }

    #[inline]
    fn index(self) -> usize {
        (self.0 % GENERATION) as usize
    }

    /// False only if an object can be called that, with or without a number.
    #[inline]
    pub(crate) fn is_odd(self) -> bool {
        self.0 & ODD != 0
    }

    #[inline]
    pub(crate) fn is_permanent(self) -> bool {
        self.permanent_text().is_some()
    }

    #[inline]
    fn permanent_text(self) -> Option<&'static str> {
        let Some(page) = self.index().checked_ilog2() else { return Some("None") };
        let (stem, text) = PERMANENT[page as usize].get()?[self.index() - (1 << page)].get()?;
        (*stem == self).then_some(text)
    }

    /// Keeps the stem for the rest of the process, and gives its text.
    #[inline]
    pub(super) fn make_permanent(self) -> &'static str {
        self.permanent_text().unwrap_or_else(|| TABLE.write().make_permanent(self))
    }

    #[inline]
    pub(crate) fn text(self) -> Cow<'static, str> {
        self.permanent_text().map_or_else(|| self.leased_text(), Cow::Borrowed)
    }

    fn leased_text(self) -> Cow<'static, str> {
        let table = TABLE.read();
        if !table.is_kept_once_read(self) {
            return table.text(self).to_owned().into();
        }
        drop(table);
        self.make_permanent().into()
    }

    #[inline]
    pub(super) fn compare_texts(self, other: Stem) -> Ordering {
        match self.permanent_text().zip(other.permanent_text()) {
            Some((own, other)) => own.cmp(other),
            // A load that fills a sorted map would otherwise copy both texts for each comparison.
            None if outside::holder().is_some() => {
                let table = TABLE.read();
                table.text(self).cmp(table.text(other))
            }
            None => self.text().cmp(&other.text()),
        }
    }

    #[inline]
    pub(crate) fn numbered(self, number: u32) -> Name {
        Name { stem: self, suffix: number + 1 }
    }
}

/// Keeps a stem in the table until it is dropped.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Lease(Stem);

impl Lease {
    pub(crate) fn new(text: &str) -> Lease {
        Lease(Stem::existing_permanent(text).unwrap_or_else(|| {
            let mut table = TABLE.write();
            let stem = table.find_or_add(text);
            table.start_lease(stem);
            stem
        }))
    }

    /// The stem must be permanent, or have a lease already.
    #[inline]
    pub(crate) fn of(stem: Stem) -> Lease {
        if !stem.is_permanent() {
            TABLE.write().start_lease(stem);
        }
        Lease(stem)
    }

    #[inline]
    pub(crate) fn stem(&self) -> Stem {
        self.0
    }
}

impl Clone for Lease {
    #[inline]
    fn clone(&self) -> Lease {
        Lease::of(self.0)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if !self.0.is_permanent() {
            TABLE.write().end_lease(self.0);
        }
    }
}
