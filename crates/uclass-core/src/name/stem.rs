//! The process-wide table of the texts of names.
//!
//! A [`Name`] is `Copy`, so nobody can tell when the last one is gone. A stem that a program has had
//! as a `Name` is therefore *permanent*. Any other lives only as long as it has a [`Lease`], and then
//! its number goes to another text. Inside the library a name with such a stem is like a slot: good
//! while its holder is there. Each public function that gives out a `Name` makes it permanent first.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, OnceLock};

use parking_lot::RwLock;

use super::Name;
use crate::hash::SeededMap;
use crate::naming::CDO_PREFIX;

/// The text of a name without its number: an index into the table, and the bit `ODD`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stem(u32);

/// Set for text that may be no name for an object, so that checking any other reads no text.
const ODD: u32 = 1 << 31;

static TABLE: LazyLock<RwLock<Table>> = LazyLock::new(|| {
    let stems = [("None".into(), Stem::NONE)].into_iter().collect();
    RwLock::new(Table { stems, entries: vec![Entry::default()], vacant: Vec::new() })
});

/// The text of each permanent stem but the first, in pages that double in size and so never move.
/// That lets a name be spelt without a lock.
static PERMANENT: [OnceLock<Page>; 31] = [const { OnceLock::new() }; 31];

type Page = Box<[OnceLock<Arc<str>>]>;

struct Table {
    stems: SeededMap<Arc<str>, Stem>,
    entries: Vec<Entry>,
    vacant: Vec<u32>,
}

#[derive(Default)]
struct Entry {
    text: Option<Arc<str>>,
    /// Not counted any more once the stem is permanent.
    leases: usize,
}

impl Table {
    fn find_or_add(&mut self, text: &str) -> Stem {
        if let Some(&stem) = self.stems.get(text) {
            return stem;
        }
        let index = self.vacant.pop().unwrap_or_else(|| {
            assert!(self.entries.len() < ODD as usize, "the name table is full");
            self.entries.push(Entry::default());
            self.entries.len() as u32 - 1
        });
        // A number brings the last `_` of the prefix.
        let like_a_cdo = text.starts_with(&CDO_PREFIX[..CDO_PREFIX.len() - 1]);
        let is_odd = text.is_empty() || text.contains('/') || like_a_cdo;
        let (stem, text) = (Stem(if is_odd { index | ODD } else { index }), Arc::<str>::from(text));
        self.entries[stem.index()].text = Some(Arc::clone(&text));
        self.stems.insert(text, stem);
        stem
    }

    fn text(&self, stem: Stem) -> &Arc<str> {
        self.entries[stem.index()].text.as_ref().expect("a stem in use is permanent or leased")
    }

    /// Takes `&mut self`, so that no lease can end meanwhile.
    fn make_permanent(&mut self, stem: Stem) -> &'static str {
        let Some(page) = stem.index().checked_ilog2() else { return "None" };
        let texts =
            PERMANENT[page as usize].get_or_init(|| vec![OnceLock::new(); 1 << page].into());
        texts[stem.index() - (1 << page)].get_or_init(|| Arc::clone(self.text(stem)))
    }

    fn end_lease(&mut self, stem: Stem) {
        let entry = &mut self.entries[stem.index()];
        entry.leases -= 1;
        if entry.leases == 0
            && !stem.is_permanent()
            && let Some(text) = entry.text.take()
        {
            self.stems.remove(&text);
            self.vacant.push(stem.index() as u32);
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
        (self.0 & !ODD) as usize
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
        Some(PERMANENT[page as usize].get()?[self.index() - (1 << page)].get()?)
    }

    /// Keeps the stem for the rest of the process, and gives its text.
    #[inline]
    pub(super) fn make_permanent(self) -> &'static str {
        self.permanent_text().unwrap_or_else(|| TABLE.write().make_permanent(self))
    }

    #[inline]
    pub(crate) fn text(self) -> Cow<'static, str> {
        self.permanent_text().map_or_else(|| self.leased_text().into(), Cow::Borrowed)
    }

    fn leased_text(self) -> String {
        String::from(&**TABLE.read().text(self))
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
            table.entries[stem.index()].leases += 1;
            stem
        }))
    }

    /// The stem must be permanent, or have a lease already.
    #[inline]
    pub(crate) fn of(stem: Stem) -> Lease {
        if !stem.is_permanent() {
            TABLE.write().entries[stem.index()].leases += 1;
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
