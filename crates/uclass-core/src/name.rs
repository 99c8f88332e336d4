//! Interned names.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{LazyLock, OnceLock};

use parking_lot::{Mutex, RwLock};

use crate::hash::SeededMap;

/// An interned, case-sensitive string that copies and compares like an integer.
///
/// A trailing number is kept apart from the text, so `Goblin_1` to `Goblin_1000000` share one
/// entry of the process-wide table. Entries are never freed: use `String` for arbitrary text.
///
/// ```
/// # use uclass_core::Name;
/// assert_eq!(Name::new("Goblin_7"), "Goblin_7");
/// assert!(Name::new("Goblin_7") < Name::new("Goblin_10"));
/// assert_eq!(Name::default(), "None");
/// ```
#[doc(alias = "FName")]
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Name {
    stem: Stem,
    /// The number plus one, or zero for none.
    suffix: u32,
}

impl Name {
    /// The default name, spelt `None`.
    pub const NONE: Name = Name { stem: Stem(0), suffix: 0 };

    /// Interns `text`.
    pub fn new(text: &str) -> Name {
        let (stem, suffix) = split(text);
        Name { stem: Stem::new(stem), suffix }
    }

    /// The number at its end, as the 7 of `Goblin_7`.
    #[inline]
    pub fn number(self) -> Option<u32> {
        self.suffix.checked_sub(1)
    }

    /// The same text with that number at its end, in place of any that it has. It interns nothing.
    ///
    /// # Panics
    /// If `number` is `u32::MAX`, which a name takes for text.
    #[inline]
    pub fn with_number(self, number: u32) -> Name {
        Name { suffix: number.checked_add(1).expect("a name's number is below `u32::MAX`"), ..self }
    }

    /// The text without the number, as the `Goblin` of `Goblin_7`.
    #[inline]
    pub fn base_text(self) -> &'static str {
        self.stem.text()
    }

    /// The name spelt `text`, unless nothing can be called that yet. It interns nothing, so use it
    /// to search by text that comes from outside.
    #[doc(hidden)]
    pub fn existing(text: &str) -> Option<Name> {
        let (stem, suffix) = split(text);
        Some(Name { stem: Stem::existing(stem)?, suffix })
    }

    pub(crate) fn stem(self) -> Stem {
        self.stem
    }

    pub(crate) fn is_numbered(self) -> bool {
        self.suffix != 0
    }

    pub(crate) fn text(self) -> Cow<'static, str> {
        match self.suffix {
            0 => Cow::Borrowed(self.stem.text()),
            suffix => Cow::Owned(format!("{}_{}", self.stem.text(), suffix - 1)),
        }
    }
}

/// `text` for the rest of the process. The same text is stored once.
pub(crate) fn intern(text: &str) -> &'static str {
    Stem::new(text).text()
}

/// As `intern`, for a list.
pub(crate) fn intern_list(list: Vec<&'static str>) -> &'static [&'static str] {
    static LISTS: Mutex<BTreeSet<&[&str]>> = Mutex::new(BTreeSet::new());
    let mut lists = LISTS.lock();
    let interned = lists.get(&list[..]).copied().unwrap_or_else(|| list.leak());
    lists.insert(interned);
    interned
}

/// Splits off a number only when it would print back the same.
fn split(text: &str) -> (&str, u32) {
    if !text.as_bytes().last().is_some_and(u8::is_ascii_digit) {
        return (text, 0);
    }
    let numbered = text.rsplit_once('_').and_then(|(stem, digits)| {
        let canonical = digits == "0" || digits.starts_with(|first| matches!(first, '1'..='9'));
        let number = digits.parse::<u32>().ok().filter(|_| canonical)?;
        Some((stem, number.checked_add(1)?))
    });
    numbered.unwrap_or((text, 0))
}

/// The text of a name without its number.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stem(u32);

static STEMS: LazyLock<RwLock<SeededMap<&'static str, Stem>>> =
    LazyLock::new(|| RwLock::new([("None", Stem(0))].into_iter().collect()));

/// The text of each stem but the first, in pages that double in size and so never move. That lets a
/// name be spelt without a lock.
static TEXTS: [OnceLock<Box<[OnceLock<&'static str>]>>; 32] = [const { OnceLock::new() }; 32];

impl Stem {
    pub(crate) const MAX_NUMBER: u32 = u32::MAX - 1;

    pub(crate) fn new(text: &str) -> Stem {
        Stem::existing(text).unwrap_or_else(|| {
            let mut stems = STEMS.write();
            if let Some(&raced) = stems.get(text) {
                return raced;
            }
            let stem = Stem(stems.len().try_into().expect("the name table is full"));
            let page = stem.0.ilog2();
            let texts =
                TEXTS[page as usize].get_or_init(|| vec![OnceLock::new(); 1 << page].into());
            let text =
                texts[(stem.0 - (1 << page)) as usize].get_or_init(|| Box::leak(text.into()));
            stems.insert(text, stem);
            stem
        })
    }

    fn existing(text: &str) -> Option<Stem> {
        STEMS.read().get(text).copied()
    }

    #[inline]
    pub(crate) fn text(self) -> &'static str {
        let Some(page) = self.0.checked_ilog2() else { return "None" };
        let text = TEXTS[page as usize]
            .get()
            .and_then(|texts| texts[(self.0 - (1 << page)) as usize].get());
        text.expect("a stem is made with its text")
    }

    #[inline]
    pub(crate) fn numbered(self, number: u32) -> Name {
        Name { stem: self, suffix: number + 1 }
    }
}

/// By text and then by number, so the order is the same on every run.
impl Ord for Name {
    fn cmp(&self, other: &Name) -> Ordering {
        if self.stem == other.stem {
            self.suffix.cmp(&other.suffix)
        } else {
            self.stem.text().cmp(other.stem.text())
        }
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq<str> for Name {
    fn eq(&self, text: &str) -> bool {
        split(text) == (self.stem.text(), self.suffix)
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, text: &&str) -> bool {
        self == *text
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        Name::new(text)
    }
}

impl From<String> for Name {
    fn from(text: String) -> Name {
        Name::new(&text)
    }
}

impl From<&String> for Name {
    fn from(text: &String) -> Name {
        Name::new(text)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&*self.text(), f)
    }
}
