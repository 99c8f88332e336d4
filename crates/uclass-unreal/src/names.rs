//! Matching Unreal's spelling of a name to Rust's.

use std::collections::HashMap;

use uclass_core::extend::nearest_name;
use uclass_core::{Kind, PropertyInfo, VariantInfo};

/// Something that a file can name.
pub(crate) trait Named {
    fn name(&self) -> &str;
    fn aliases(&self) -> &[&str];

    /// Whether Unreal would start its name with `b`.
    fn is_flag(&self) -> bool {
        false
    }
}

impl Named for PropertyInfo {
    fn name(&self) -> &str {
        self.name()
    }

    fn aliases(&self) -> &[&str] {
        self.aliases()
    }

    fn is_flag(&self) -> bool {
        match self.ty().kind() {
            Kind::Option(inner) => matches!(inner.kind(), Kind::Bool),
            kind => matches!(kind, Kind::Bool),
        }
    }
}

impl Named for VariantInfo {
    fn name(&self) -> &str {
        self.name()
    }

    fn aliases(&self) -> &[&str] {
        self.aliases()
    }
}

/// How a written name fits a declared one, best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// `bLock` means `lock` rather than `block`.
    MarkedFlag,
    Loose,
    /// `BLOCK` means `lock` only if there is no `block`.
    LooseFlag,
}

fn fit(written: &str, declared: &str, named: &impl Named) -> Option<Fit> {
    let unmarked = written.strip_prefix(['b', 'B']);
    if written == declared {
        Some(Fit::Exact)
    } else if loosely_equal(written, declared) {
        Some(Fit::Loose)
    } else if unmarked.is_some_and(|rest| loosely_equal(rest, declared)) && named.is_flag() {
        let marked = written.starts_with('b') && written[1..].starts_with(char::is_uppercase);
        Some(if marked { Fit::MarkedFlag } else { Fit::LooseFlag })
    } else {
        None
    }
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase)
}

/// The name in lower case and without underscores.
pub(crate) fn fold(name: &str) -> String {
    letters(name).collect()
}

/// Whether two names differ only in case and underscores.
pub(crate) fn loosely_equal(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

/// The candidate that `written` fits best: by name before alias, and the first of equals.
pub(crate) fn find<'a, T: Named>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a T>,
) -> Option<&'a T> {
    let ranked = candidates.into_iter().filter_map(|candidate| {
        let by_name = fit(written, candidate.name(), candidate).map(|fit| (false, fit));
        let aliases = candidate.aliases().iter();
        let by_alias = || aliases.filter_map(|alias| fit(written, alias, candidate)).min();
        Some((by_name.or_else(|| Some((true, by_alias()?)))?, candidate))
    });
    ranked.min_by(|a, b| a.0.cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// Every folded name under which something may be written.
pub(crate) fn spellings(named: &impl Named) -> impl Iterator<Item = String> {
    let declared = named.aliases().iter().copied().chain([named.name()]).map(fold);
    declared.flat_map(|name| [named.is_flag().then(|| format!("b{name}")), Some(name)]).flatten()
}

/// Does what [`find`] does, for many names and many candidates.
pub(crate) struct NameIndex<'a, T>(HashMap<String, Vec<&'a T>>);

impl<'a, T: Named> NameIndex<'a, T> {
    pub(crate) fn new(candidates: impl Iterator<Item = &'a T>) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for candidate in candidates {
            spellings(candidate).for_each(|name| index.entry(name).or_default().push(candidate));
        }
        NameIndex(index)
    }

    pub(crate) fn find(&self, written: &str) -> Option<&'a T> {
        find(written, self.0.get(&fold(written))?.iter().copied())
    }
}

/// The name that `written` is likely a misspelling of.
pub(crate) fn nearest<'a, T: Named + 'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a T> + Clone,
) -> Option<&'a str> {
    let nearest = |name| nearest_name(name, candidates.clone().into_iter().map(T::name));
    nearest(written).or_else(|| nearest(written.strip_prefix('b')?))
}
