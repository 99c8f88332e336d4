//! Which tags there are.
//!
//! A `Tag` is `Copy`, so its name stays for the process. Only a declaration makes one: text that merely
//! mentions a tag is looked up and never kept.

use std::collections::BTreeMap;
use std::sync::{LazyLock, PoisonError, RwLock};

use uclass_core::Objects;

use super::tag::flaw;
use super::{Tag, TagError};
use crate::load::Catalog;
use crate::suggest::nearest;

/// Declares gameplay tags as constants. Their parents are declared with them.
///
/// A doc comment becomes the tag's comment. `aliases` are its former names, which files can still use.
///
/// ```
/// uclass_data::tags! {
///     /// Hurts each second.
///     pub BURN = "Damage.Fire.Burn", aliases = ["Damage.Burn"];
///     pub WET = "Status.Wet";
/// }
///
/// assert_eq!("Damage.Burn".parse(), Ok(BURN));
/// ```
///
/// A malformed name does not compile:
///
/// ```compile_fail,E0080
/// uclass_data::tags! { BURN = "Damage..Burn"; }
/// ```
#[macro_export]
macro_rules! tags {
    ($(
        $(#[doc = $doc:literal])*
        $visibility:vis $constant:ident = $name:literal $(, aliases = [$($alias:literal),* $(,)?])?;
    )*) => {$(
        $(#[doc = $doc])*
        #[doc = ""]
        #[doc = concat!("The tag `", $name, "`.")]
        #[allow(dead_code, reason = "files may be all that use it")]
        $visibility const $constant: $crate::Tag = $crate::tag_macro_support::Declaration::tag($name);

        $crate::tag_macro_support::submit! {
            $crate::tag_macro_support::Declaration {
                tag: $constant,
                doc: &[$($doc),*],
                aliases: &[$($($alias),*)?],
            }
        }
    )*};
}

/// One line of [`tags!`].
#[derive(Debug)]
#[doc(hidden)]
pub struct Declaration {
    pub tag: Tag,
    pub doc: &'static [&'static str],
    pub aliases: &'static [&'static str],
}

impl Declaration {
    /// # Panics
    /// If `name` is no tag, which in a constant is a compile error.
    pub const fn tag(name: &'static str) -> Tag {
        match flaw(name) {
            Some(flaw) => panic!("{}", flaw),
            None => Tag(name),
        }
    }
}

inventory::collect!(Declaration);

pub(super) static IN_CODE: LazyLock<Declared> = LazyLock::new(|| {
    let mut declarations = Vec::from_iter(inventory::iter::<Declaration>);
    // The linker's order must not decide between two that disagree.
    declarations.sort_by_key(|declaration| (declaration.tag, declaration.doc));
    let mut declared = Declared::default();
    for Declaration { tag, doc, aliases } in declarations {
        declared.add(*tag, &Vec::from_iter(doc.iter().map(|line| line.trim())).join(" "));
        declared.redirects.extend(aliases.iter().map(|&alias| (alias.into(), tag.0.into())));
    }
    declared
});

/// Those of code and of every store, for reflection, config and serde, which have no store to ask.
pub(super) static IN_PROCESS: LazyLock<RwLock<Declared>> = LazyLock::new(|| IN_CODE.clone().into());

pub(super) fn find_in_process(name: &str) -> Result<Tag, TagError> {
    IN_PROCESS.read().unwrap_or_else(PoisonError::into_inner).find(name)
}

/// The first few words of a text that is no tag, but may be several.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |sign: char| sign.is_whitespace() || ",;|&+/".contains(sign);
    text.split(is_gap).filter(|word| !word.is_empty()).take(8)
}

/// How many renames may follow each other, which also ends a circle of them.
const MAX_RENAMES: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Declared {
    /// The one with the empty name has the top-level tags as its children.
    entries: BTreeMap<&'static str, Entry>,
    /// From a former name to the next.
    pub(super) redirects: BTreeMap<String, String>,
}

#[derive(Clone, Default)]
struct Entry {
    comment: String,
    children: Vec<Tag>,
}

impl Declared {
    pub(crate) fn of(objects: &Objects) -> &Declared {
        objects
            .resource::<Catalog>()
            .and_then(|catalog| catalog.tags.as_deref())
            .unwrap_or(&IN_CODE)
    }

    /// Declares a tag and its parents. Of several comments the first counts.
    pub(super) fn add(&mut self, tag: Tag, comment: &str) {
        let new = Vec::from_iter(tag.ancestors().take_while(|above| self.exact(above.0).is_none()));
        for tag in new {
            self.entries.entry(tag.parent().unwrap_or_default().0).or_default().children.push(tag);
        }
        let entry = self.entries.entry(tag.0).or_default();
        if entry.comment.is_empty() {
            entry.comment = comment.into();
        }
    }

    pub(crate) fn all(&self) -> Vec<(Tag, &str)> {
        let named = self.entries.iter().filter(|(name, _)| !name.is_empty());
        let mut all = Vec::from_iter(named.map(|(name, entry)| (Tag(name), &*entry.comment)));
        all.sort();
        all
    }

    pub(super) fn exact(&self, name: &str) -> Option<Tag> {
        self.entries.get_key_value(name).map(|(name, _)| Tag(name))
    }

    pub(crate) fn find(&self, name: &str) -> Result<Tag, TagError> {
        if name.is_empty() {
            return Ok(Tag::NONE);
        }
        self.exact(name).or_else(|| self.renamed(name)).ok_or_else(|| self.unknown(name))
    }

    /// A redirect also takes along what was below its old name.
    fn renamed(&self, name: &str) -> Option<Tag> {
        let next = |name: &String| {
            flaw(name).is_none().then_some(())?;
            let dots = name.rmatch_indices('.').map(|(dot, _)| dot);
            let redirect =
                |end| Some(format!("{}{}", self.redirects.get(&name[..end])?, &name[end..]));
            std::iter::once(name.len()).chain(dots).find_map(redirect)
        };
        let names = std::iter::successors(Some(name.to_owned()), next);
        names.take(MAX_RENAMES + 1).find_map(|name| self.exact(&name))
    }

    fn unknown(&self, name: &str) -> TagError {
        if words(name).filter(|word| self.exact(word).is_some()).count() > 1 {
            let advice = "this takes one tag; in a list, part tags with `,`";
            return TagError(format!("`{name}` is several tags, and {advice}"));
        }
        let hint = match self.suggestion(name) {
            Some(nearest) => format!("; did you mean `{nearest}`?"),
            None if self.entries.is_empty() => {
                "; no tag is declared yet, by `tags!` or by `load_tags`".into()
            }
            None => flaw(name).map(|flaw| format!(": {flaw}")).unwrap_or_default(),
        };
        TagError(format!("there is no tag `{name}`{hint}"))
    }

    /// Corrects each part among its siblings, which is quick among any number of tags. Failing that it
    /// looks for a missing or a wrong parent, and then for a slip in the dots.
    fn suggestion(&self, name: &str) -> Option<Tag> {
        let by_parts = name.split('.').try_fold(Tag::NONE, |parent, part| {
            let children = &self.entries.get(parent.0)?.children;
            let called = |leaf| children.iter().copied().find(|child| child.leaf() == leaf);
            called(part)
                .or_else(|| called(nearest(part, children.iter().map(|child| child.leaf()))?))
        });
        let tags = || self.entries.keys().skip(1).map(|name| Tag(name));
        by_parts
            .or_else(|| tags().find(|tag| name.rsplit('.').next() == Some(tag.leaf())))
            .or_else(|| nearest(name, tags().map(Tag::as_str)).map(Tag))
    }
}
