//! A set of tags.

use std::collections::BTreeSet;
use std::fmt;

use uclass_core::{Adapter, Property, Type};

use super::Tag;

/// Tags in order, each once. It is stored as a list of their names. No question allocates.
///
/// ```
/// # use uclass_data::TagSet;
/// uclass_data::tags! {
///     FIRE = "Damage.Fire";
///     BURN = "Damage.Fire.Burn";
/// }
///
/// let tags = TagSet::from([BURN]);
/// assert!(tags.has(FIRE) && !tags.has_exact(FIRE));
/// ```
#[doc(alias = "FGameplayTagContainer")]
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TagSet(Vec<Tag>);

impl TagSet {
    /// The empty set.
    pub const fn new() -> TagSet {
        TagSet(Vec::new())
    }

    /// Whether it holds `tag` or one below that.
    #[inline]
    pub fn has(&self, tag: Tag) -> bool {
        self.0.iter().any(|own| own.matches(tag))
    }

    /// Whether it holds that very tag.
    #[inline]
    pub fn has_exact(&self, tag: Tag) -> bool {
        self.0.contains(&tag)
    }

    /// Whether it [has](Self::has) one of `tags`, which may be an array or another set.
    pub fn has_any(&self, tags: impl IntoIterator<Item = Tag>) -> bool {
        tags.into_iter().any(|tag| self.has(tag))
    }

    /// Whether it [has](Self::has) each of `tags`, as it does if there are none.
    pub fn has_all(&self, tags: impl IntoIterator<Item = Tag>) -> bool {
        tags.into_iter().all(|tag| self.has(tag))
    }

    /// Those of its tags that are `tag` or lie below it.
    pub fn matching(&self, tag: Tag) -> impl Iterator<Item = Tag> + Clone {
        self.iter().filter(move |own| own.matches(tag))
    }

    /// Adds a tag, and tells whether it is new. [`Tag::NONE`] is left out.
    pub fn insert(&mut self, tag: Tag) -> bool {
        let place = self.0.binary_search(&tag).err().filter(|_| !tag.is_none());
        place.map(|at| self.0.insert(at, tag)).is_some()
    }

    /// Removes that very tag, and tells whether it was there.
    pub fn remove(&mut self, tag: Tag) -> bool {
        self.0.binary_search(&tag).map(|at| self.0.remove(at)).is_ok()
    }

    /// Keeps only the tags for which `keep` is true.
    pub fn retain(&mut self, mut keep: impl FnMut(Tag) -> bool) {
        self.0.retain(|&tag| keep(tag));
    }

    /// Removes all tags.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// How many tags it holds. Their parents do not count.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Its tags in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Tag> + Clone {
        self.into_iter()
    }
}

impl<'a> IntoIterator for &'a TagSet {
    type Item = Tag;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, Tag>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter().copied()
    }
}

impl Extend<Tag> for TagSet {
    fn extend<I: IntoIterator<Item = Tag>>(&mut self, tags: I) {
        self.0.extend(tags.into_iter().filter(|tag| !tag.is_none()));
        self.0.sort_unstable();
        self.0.dedup();
    }
}

impl FromIterator<Tag> for TagSet {
    fn from_iter<I: IntoIterator<Item = Tag>>(tags: I) -> TagSet {
        let mut set = TagSet::new();
        set.extend(tags);
        set
    }
}

impl<const N: usize> From<[Tag; N]> for TagSet {
    fn from(tags: [Tag; N]) -> TagSet {
        TagSet::from_iter(tags)
    }
}

impl fmt::Debug for TagSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(Tag::as_str)).finish()
    }
}

struct AsSet;

impl Adapter for AsSet {
    type Foreign = TagSet;
    type Proxy = BTreeSet<Tag>;

    fn to_proxy(tags: &TagSet) -> BTreeSet<Tag> {
        tags.iter().collect()
    }

    fn from_proxy(tags: BTreeSet<Tag>) -> Result<TagSet, String> {
        Ok(TagSet::from_iter(tags))
    }
}

impl Property for TagSet {
    const TYPE: Type<Self> = Type::adapted::<AsSet>();
}
