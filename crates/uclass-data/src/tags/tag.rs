//! One tag.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use uclass_asset::tools::{Term, Vocabulary};
use uclass_core::{Adapter, Objects, Property, Type};

use super::declared::{Declared, find_in_process};

/// A name in a hierarchy, such as `Damage.Fire.Burn`, which also counts as each of its parents.
///
/// Declare tags with [`tags!`](crate::tags!), or in a file and then
/// [find](crate::DataExt::find_tag) them. No method allocates or takes a lock.
///
/// ```
/// uclass_data::tags! {
///     FIRE = "Damage.Fire";
///     BURN = "Damage.Fire.Burn";
/// }
///
/// assert!(BURN.matches(FIRE) && !FIRE.matches(BURN));
/// assert_eq!(BURN.parent(), Some(FIRE));
/// ```
#[doc(alias = "FGameplayTag")]
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Tag(pub(super) &'static str);

const MAX_TAG_BYTES: usize = 1024;

impl Tag {
    /// The default, which is stored as an empty string. It matches nothing, and nothing matches it.
    pub const NONE: Tag = Tag("");

    /// Its whole name.
    pub const fn as_str(self) -> &'static str {
        self.0
    }

    /// Whether this is [`Tag::NONE`].
    pub const fn is_none(self) -> bool {
        self.0.is_empty()
    }

    /// Whether this is `other`, or lies below it.
    #[inline]
    pub fn matches(self, other: Tag) -> bool {
        let ends_there = self.0.as_bytes().get(other.0.len()).is_none_or(|&next| next == b'.');
        ends_there && !other.is_none() && self.0.starts_with(other.0)
    }

    /// The tag right above it.
    pub fn parent(self) -> Option<Tag> {
        self.0.rsplit_once('.').map(|(parent, _)| Tag(parent))
    }

    /// The tag itself and then each above it.
    pub fn ancestors(self) -> impl Iterator<Item = Tag> + Clone {
        std::iter::successors(Some(self).filter(|tag| !tag.is_none()), |tag| tag.parent())
    }

    /// The last part of its name, as the `Burn` of `Damage.Fire.Burn`.
    pub fn leaf(self) -> &'static str {
        self.0.rsplit_once('.').map_or(self.0, |(_, leaf)| leaf)
    }
}

/// Why `name` cannot be a tag's. The signs that it refuses are those of queries, lists and INI values.
pub(super) const fn flaw(name: &str) -> Option<&'static str> {
    let (bytes, mut at) = (name.as_bytes(), 0);
    if bytes.len() > MAX_TAG_BYTES {
        return Some("a tag's name has at most 1024 bytes");
    }
    while at <= bytes.len() {
        let before = if at == 0 { b'.' } else { bytes[at - 1] };
        match (before, if at == bytes.len() { b'.' } else { bytes[at] }) {
            (b'.', b'.') => return Some("no part of a tag's name can be empty"),
            (b'.', b' ') | (b' ', b'.') => {
                return Some("no part of a tag's name can start or end with a space");
            }
            (_, 0..=0x1f | 0x7f) => return Some("a tag's name cannot hold a control character"),
            (_, b'"' | b'\'' | b',' | b';' | b'&' | b'|' | b'!' | b'=')
            | (_, b'(' | b')' | b'[' | b']') => {
                return Some("a tag's name cannot hold a quote, a bracket, or any of `,;&|!=`");
            }
            _ => at += 1,
        }
    }
    None
}

/// By name, part by part, so the tags below one come right after it.
impl Ord for Tag {
    fn cmp(&self, other: &Tag) -> Ordering {
        let rank = |byte| if byte == b'.' { 0 } else { byte };
        self.0.bytes().map(rank).cmp(other.0.bytes().map(rank))
    }
}

impl PartialOrd for Tag {
    fn partial_cmp(&self, other: &Tag) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

impl fmt::Debug for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tag({:?})", self.0)
    }
}

/// Finds a tag that code declares, or that any store of the process has loaded.
impl FromStr for Tag {
    type Err = TagError;

    fn from_str(name: &str) -> Result<Tag, TagError> {
        find_in_process(name)
    }
}

struct AsName;

impl Adapter for AsName {
    type Foreign = Tag;
    type Proxy = String;

    fn to_proxy(tag: &Tag) -> String {
        tag.0.into()
    }

    fn from_proxy(name: String) -> Result<Tag, String> {
        name.parse().map_err(|TagError(message)| message)
    }
}

impl Property for Tag {
    const TYPE: Type<Self> = Type::adapted::<AsName>().with_attribute(&Vocabulary(term));
}

fn term(objects: &Objects, name: &str) -> Term {
    match Declared::of(objects).find(name) {
        Ok(tag) if tag.0 == name => Term::Known,
        Ok(tag) => Term::Renamed(tag.0.into()),
        Err(TagError(message)) => Term::Unknown(message),
    }
}

/// Why a text is no tag or no query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TagError(pub(super) String);

impl fmt::Display for TagError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TagError {}
