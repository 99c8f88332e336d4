//! Conditions on a set of tags.

use std::fmt;
use std::ops::{BitAnd, BitOr, Not};
use std::str::FromStr;

use uclass_asset::tools::{Term, Vocabulary};
use uclass_core::{Adapter, Objects, Property, Type};

use super::declared::{Declared, find_in_process};
use super::query_text::{Fault, parse};
use super::{Tag, TagError, TagSet};

/// A condition on a [`TagSet`], stored as text such as `Damage.Fire & !(Status.Wet | Status.Frozen)`.
///
/// In code, join tags and queries with the same operators. The default has no text, and matches every
/// set.
///
/// ```
/// # use uclass_data::TagSet;
/// uclass_data::tags! {
///     FIRE = "Damage.Fire";
///     BURN = "Damage.Fire.Burn";
///     WET = "Status.Wet";
/// }
///
/// let query = FIRE & !WET;
/// assert!(query.matches(&TagSet::from([BURN])));
/// assert!(!query.matches(&TagSet::from([BURN, WET])));
/// assert_eq!("Damage.Fire & !Status.Wet".parse(), Ok(query));
/// ```
///
/// # Panics
/// An operator panics if its result would be nested more than 64 deep. A chain of one operator is
/// one level.
#[doc(alias = "FGameplayTagQuery")]
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TagQuery(Condition);

/// Bounds the recursion of everything that walks a query.
pub(super) const MAX_DEPTH: usize = 64;

/// A list never has one element or one of its own sort, and no `Not` holds another. So each condition
/// has one spelling.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Condition {
    Has(Tag),
    Exact(Tag),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub(super) const ALWAYS: Condition = Condition::All(Vec::new());

    pub(super) fn all(parts: impl IntoIterator<Item = Condition>) -> Condition {
        let flat = |part| if let Condition::All(parts) = part { parts } else { vec![part] };
        Condition::list(parts.into_iter().flat_map(flat).collect(), Condition::All)
    }

    pub(super) fn any(parts: impl IntoIterator<Item = Condition>) -> Condition {
        let flat = |part| if let Condition::Any(parts) = part { parts } else { vec![part] };
        match Vec::from_iter(parts.into_iter().flat_map(flat)) {
            parts if parts.is_empty() => Condition::ALWAYS.negated(),
            parts => Condition::list(parts, Condition::Any),
        }
    }

    fn list(parts: Vec<Condition>, join: fn(Vec<Condition>) -> Condition) -> Condition {
        <[_; 1]>::try_from(parts).map_or_else(join, |[only]| only)
    }

    pub(super) fn negated(self) -> Condition {
        if let Condition::Not(inner) = self { *inner } else { Condition::Not(self.into()) }
    }

    pub(super) fn depth(&self) -> usize {
        match self {
            Condition::Has(_) | Condition::Exact(_) => 0,
            Condition::Not(inner) => 1 + inner.depth(),
            Condition::All(parts) | Condition::Any(parts) => {
                1 + parts.iter().map(Condition::depth).max().unwrap_or(0)
            }
        }
    }

    fn holds(&self, tags: &TagSet) -> bool {
        match self {
            Condition::Has(tag) => tags.has(*tag),
            Condition::Exact(tag) => tags.has_exact(*tag),
            Condition::Not(inner) => !inner.holds(tags),
            Condition::All(parts) => parts.iter().all(|part| part.holds(tags)),
            Condition::Any(parts) => parts.iter().any(|part| part.holds(tags)),
        }
    }
}

impl TagQuery {
    /// Whether the set meets the condition. It allocates nothing.
    pub fn matches(&self, tags: &TagSet) -> bool {
        self.0.holds(tags)
    }

    /// Asks for that very tag and none below it, which is spelt `=Damage.Fire`.
    pub fn exact(tag: Tag) -> TagQuery {
        if tag.is_none() { tag.into() } else { TagQuery(Condition::Exact(tag)) }
    }

    /// Asks for each of the tags.
    pub fn all(tags: impl IntoIterator<Item = Tag>) -> TagQuery {
        TagQuery(Condition::all(tags.into_iter().map(|tag| TagQuery::from(tag).0)))
    }

    /// Asks for one of the tags.
    pub fn any(tags: impl IntoIterator<Item = Tag>) -> TagQuery {
        TagQuery(Condition::any(tags.into_iter().map(|tag| TagQuery::from(tag).0)))
    }

    fn new(condition: Condition) -> TagQuery {
        assert!(condition.depth() <= MAX_DEPTH, "the query is nested more than {MAX_DEPTH} deep");
        TagQuery(condition)
    }
}

impl Default for TagQuery {
    fn default() -> TagQuery {
        TagQuery(Condition::ALWAYS)
    }
}

/// Asks for the tag or one below it.
impl From<Tag> for TagQuery {
    fn from(tag: Tag) -> TagQuery {
        TagQuery(if tag.is_none() { Condition::ALWAYS.negated() } else { Condition::Has(tag) })
    }
}

macro_rules! operators {
    ($($operand:ty),*) => {$(
        impl<Q: Into<TagQuery>> BitAnd<Q> for $operand {
            type Output = TagQuery;

            fn bitand(self, other: Q) -> TagQuery {
                TagQuery::new(Condition::all([TagQuery::from(self).0, other.into().0]))
            }
        }

        impl<Q: Into<TagQuery>> BitOr<Q> for $operand {
            type Output = TagQuery;

            fn bitor(self, other: Q) -> TagQuery {
                TagQuery::new(Condition::any([TagQuery::from(self).0, other.into().0]))
            }
        }

        impl Not for $operand {
            type Output = TagQuery;

            fn not(self) -> TagQuery {
                TagQuery::new(TagQuery::from(self).0.negated())
            }
        }
    )*};
}

operators!(Tag, TagQuery);

impl fmt::Display for TagQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for TagQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TagQuery({:?})", self.to_string())
    }
}

/// Finds its tags as [`Tag`]'s `from_str` does.
impl FromStr for TagQuery {
    type Err = TagError;

    fn from_str(text: &str) -> Result<TagQuery, TagError> {
        match parse(text, &mut find_in_process) {
            Ok(condition) => Ok(TagQuery(condition)),
            Err(Fault::Unknown(message) | Fault::Malformed(message)) => Err(TagError(message)),
        }
    }
}

struct AsText;

impl Adapter for AsText {
    type Foreign = TagQuery;
    type Proxy = String;

    fn to_proxy(query: &TagQuery) -> String {
        query.to_string()
    }

    fn from_proxy(text: String) -> Result<TagQuery, String> {
        text.parse().map_err(|TagError(message)| message)
    }
}

impl Property for TagQuery {
    const TYPE: Type<Self> = Type::adapted::<AsText>().with_attribute(&Vocabulary(term));
}

fn term(objects: &Objects, text: &str) -> Term {
    let (declared, mut is_renamed) = (Declared::of(objects), false);
    let find = &mut |name: &str| declared.find(name).inspect(|tag| is_renamed |= tag.0 != name);
    match parse(text, find) {
        Ok(condition) if is_renamed => Term::Renamed(condition.to_string()),
        Ok(_) => Term::Known,
        Err(Fault::Unknown(message)) => Term::Unknown(message),
        Err(Fault::Malformed(message)) => Term::Refused(message),
    }
}
