//! Interned names.

mod object_name;
mod outside;
mod stem;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::sync::LazyLock;

use parking_lot::RwLock;

pub use object_name::ObjectName;
pub use outside::TentativeNames;
pub(crate) use outside::charge;
pub(crate) use stem::{Lease, Stem};

use crate::hash::SeededMap;

/// An interned, case-sensitive string that copies and compares like an integer.
///
/// A trailing number is kept apart from the text, so `Goblin_1` to `Goblin_1000000` share one
/// entry of the process-wide table. Text that has been a `Name` is never freed, since a copy may be
/// anywhere. So files and other input can add only [a limited amount](Name::set_outside_limit). For
/// text from strangers use `String`, or [`ObjectName`] to name objects.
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
    pub const NONE: Name = Name { stem: Stem::NONE, suffix: 0 };

    /// Interns `text`.
    pub fn new(text: &str) -> Name {
        let (stem, suffix) = split(text);
        Name { stem: Stem::new(stem), suffix }
    }

    /// The whole text, which stays for the rest of the process.
    ///
    /// A numbered name is spelt out when this is first asked of it. Comparing a name with text and
    /// formatting it keep nothing, so do that with the generated names of short-lived objects.
    ///
    /// ```
    /// # use uclass_core::Name;
    /// assert!(matches!(Name::new("Goblin_7").as_str(), "Goblin_7"));
    /// ```
    #[inline]
    pub fn as_str(self) -> &'static str {
        // From here on the stem's number cannot pass to another text, so it is good as a key.
        let base = self.base_text();
        self.number().map_or(base, |number| self.spelt_out(base, number))
    }

    fn spelt_out(self, base: &str, number: u32) -> &'static str {
        static TEXTS: LazyLock<RwLock<SeededMap<Name, &str>>> = LazyLock::new(RwLock::default);
        let known = TEXTS.read().get(&self).copied();
        known.unwrap_or_else(|| {
            TEXTS
                .write()
                .entry(self)
                .or_insert_with(|| Box::leak(format!("{base}_{number}").into()))
        })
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
        self.stem.make_permanent()
    }

    /// The name as a program may have it.
    #[inline]
    pub(crate) fn made_permanent(self) -> Name {
        self.stem.make_permanent();
        self
    }

    /// Whether the process holds the text of that name already, apart from its number. Text that
    /// becomes a `Name` is never freed, so a server can refuse a stranger's name that is not known.
    pub fn is_known(text: &str) -> bool {
        Name::existing(text).is_some()
    }

    /// The name spelt `text`, unless nothing can be called that yet. It interns nothing, and is
    /// good only to search by.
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
            0 => self.stem.text(),
            suffix => Cow::Owned(format!("{}_{}", self.stem.text(), suffix - 1)),
        }
    }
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

/// By text and then by number, so the order is the same on every run.
impl Ord for Name {
    fn cmp(&self, other: &Name) -> Ordering {
        if self.stem == other.stem {
            self.suffix.cmp(&other.suffix)
        } else {
            self.stem.compare_texts(other.stem)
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
        split(text) == (&*self.stem.text(), self.suffix)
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
