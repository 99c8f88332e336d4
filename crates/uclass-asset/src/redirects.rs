//! Renames that config declares.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use uclass_core::{Class, ClassInfo, Error, Objects, Property, UClass};

use crate::paths::{self, Format, normalise_path};
use crate::registry::Registry;
use crate::{FileSource, tree};

/// Renames for old files, from the config section `[CoreRedirects]`. They are for the names that no
/// `alias` covers, and apply only to a name that finds nothing by itself. A file's redirect always
/// applies, so that a copy which an update has left behind is not read.
///
/// ```ini
/// [CoreRedirects]
/// +ClassRedirects=(OldName="game.Player",NewName="game.Hero")
/// +PropertyRedirects=(OldName="Hero.hp",NewName="health")
/// +EnumRedirects=(OldName="Mood",ValueChanges=(("Quiet","Calm")))
/// +SubobjectRedirects=(OldName="Chest.lid",NewName="cover")
/// +FileRedirects=(OldName="cell_1.toml",NewName="maps/village.toml")
/// ```
#[derive(UClass, Clone, Debug, Default)]
#[uclass(package = "uclass")]
pub struct CoreRedirects {
    /// Renamed classes.
    #[uproperty(config)]
    class_redirects: Vec<Redirect>,
    /// Renamed properties and struct members, each as `Owner.name`.
    #[uproperty(config)]
    property_redirects: Vec<Redirect>,
    /// Enums with renamed variants.
    #[uproperty(config)]
    enum_redirects: Vec<Redirect>,
    /// Renamed subobjects, each as `ClassOfOuter.name`.
    #[uproperty(config)]
    subobject_redirects: Vec<Redirect>,
    /// Renamed files, each by its path from the source's root.
    #[uproperty(config)]
    file_redirects: Vec<Redirect>,
}

/// The last four are read so that an Unreal project's section loads. They have no effect.
#[derive(Property, Clone, Debug, Default)]
struct Redirect {
    old_name: String,
    new_name: String,
    value_changes: BTreeMap<String, String>,
    override_class_name: String,
    instance_only: bool,
    match_substring: bool,
    removed: bool,
}

/// Without Unreal's `/Script/`.
fn plain(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

/// A name without a package fits every package.
fn same_class(a: &str, b: &str) -> bool {
    let (a, b) = (plain(a), plain(b));
    a == b || last_part(a) == b || a == last_part(b)
}

/// The names that `name` leads to, one rename after the other. It ends on a cycle, too.
fn chain<'a>(
    name: &'a str,
    most: usize,
    next: impl Fn(&str) -> Option<&'a str>,
) -> impl Iterator<Item = &'a str> {
    std::iter::successors(Some(name), move |&name| next(name)).take(most + 1)
}

/// For an importer that has to match names as a load would.
impl CoreRedirects {
    #[inline]
    pub(crate) fn renames_properties(&self) -> bool {
        !self.property_redirects.is_empty()
    }

    /// The redirects in the store's config.
    ///
    /// # Errors
    /// If the config has a wrong value in their section.
    pub fn of(objects: &mut Objects) -> Result<CoreRedirects, Error> {
        let class = objects.register::<CoreRedirects>()?;
        // Building the CDO this way returns a wrong config value as an error.
        objects.post_construct_link(class.upcast())?;
        let cdo = objects.cdo::<CoreRedirects>();
        Ok(objects[cdo].clone())
    }

    /// As `of`, once a load has built them.
    pub(crate) fn built(objects: &Objects) -> CoreRedirects {
        objects.existing_cdo::<CoreRedirects>().map(|cdo| objects[cdo].clone()).unwrap_or_default()
    }

    /// `name`, and then each that it is redirected to. The other lists of names are alike.
    pub(crate) fn class_names<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        chain(name, self.class_redirects.len(), |name| {
            let mut renames =
                self.class_redirects.iter().filter(|rename| !rename.new_name.is_empty());
            renames
                .find(|rename| same_class(&rename.old_name, name))
                .map(|rename| plain(&rename.new_name))
        })
    }

    /// The class that `name` finds by itself, or else through a redirect.
    ///
    /// # Errors
    /// As [`Objects::find_class`] for `name`, if no redirect finds one either.
    pub fn find_class<'a>(&self, objects: &'a Objects, name: &str) -> Result<&'a ClassInfo, Error> {
        let redirected =
            || self.class_names(name).skip(1).find_map(|new| objects.find_class(new).ok());
        let class = objects.find_class(name).or_else(|error| redirected().ok_or(error))?;
        objects.class_info(class).ok_or(Error::NullClass)
    }

    /// `name`, and then each name that it is redirected to as a property of `class`.
    pub fn property_names<'a>(
        &'a self,
        objects: &'a Objects,
        class: &'a ClassInfo,
        name: &'a str,
    ) -> impl Iterator<Item = &'a str> {
        inner_names(&self.property_redirects, name, move |owner| {
            self.is_base(objects, owner, class)
        })
    }

    pub(crate) fn subobject_names<'a>(
        &'a self,
        objects: &'a Objects,
        outer: &'a ClassInfo,
        name: &'a str,
    ) -> impl Iterator<Item = &'a str> {
        inner_names(&self.subobject_redirects, name, move |owner| {
            self.is_base(objects, owner, outer)
        })
    }

    pub(crate) fn member_names<'a>(
        &'a self,
        ty: &'a str,
        name: &'a str,
    ) -> impl Iterator<Item = &'a str> {
        inner_names(&self.property_redirects, name, move |owner| same_class(owner, ty))
    }

    pub(crate) fn variant_names<'a>(
        &'a self,
        ty: &'a str,
        name: &'a str,
    ) -> impl Iterator<Item = &'a str> {
        let is_for = |rename: &&Redirect| {
            same_class(&rename.old_name, ty) || same_class(&rename.new_name, ty)
        };
        let changes: Vec<_> = self
            .enum_redirects
            .iter()
            .filter(is_for)
            .flat_map(|rename| &rename.value_changes)
            .collect();
        chain(name, changes.len(), move |name| {
            changes.iter().find(|(old, _)| last_part(old) == name).map(|(_, new)| last_part(new))
        })
    }

    fn is_base(&self, objects: &Objects, name: &str, class: &ClassInfo) -> bool {
        self.find_class(objects, plain(name)).is_ok_and(|base| class.is_a(base.class()))
    }
}

/// For the redirects that are spelt `Owner.name`, or just `name` for every owner.
fn inner_names<'a>(
    redirects: &'a [Redirect],
    name: &'a str,
    is_owner: impl Fn(&str) -> bool,
) -> impl Iterator<Item = &'a str> {
    chain(name, redirects.len(), move |name| {
        let applies = |rename: &&Redirect| match rename.old_name.rsplit_once('.') {
            Some((owner, old)) => old == name && is_owner(owner),
            None => rename.old_name == name,
        };
        redirects.iter().find(applies).map(|rename| last_part(&rename.new_name))
    })
}

/// The path that the file `path` has now, in the same format. Both start at the source's root.
pub(crate) fn file<'a>(objects: &Objects, path: &'a str) -> Cow<'a, str> {
    renamed_file(&file_redirects(objects), path).map_or(path.into(), Cow::Owned)
}

/// Each former path of a file that `FileRedirects` names, with its present one.
pub fn renamed_files(objects: &Objects) -> Vec<(String, String)> {
    let redirects = file_redirects(objects);
    let old = redirects.iter().map(|rename| normalise_path(&rename.old_name));
    old.filter_map(|old| renamed_file(&redirects, &old).map(|new| (old, new))).collect()
}

/// The store's source for reading: the canonical path of a renamed file is its new one.
pub(crate) fn source(objects: &Objects) -> Arc<dyn FileSource> {
    let (source, redirects) = (Arc::clone(&Registry::of(objects).source), file_redirects(objects));
    match redirects.is_empty() {
        true => source,
        false => Arc::new(Redirected { source, redirects: redirects.into_owned() }),
    }
}

/// Before the first load there is no CDO to ask.
fn file_redirects(objects: &Objects) -> Cow<'_, [Redirect]> {
    if let Some(cdo) = objects.existing_cdo::<CoreRedirects>() {
        return Cow::Borrowed(&objects[cdo].file_redirects);
    }
    let class = Class::of::<CoreRedirects>();
    Cow::Owned(
        tree::configured_value(objects, class, "file_redirects", &Vec::new()).unwrap_or_default(),
    )
}

fn renamed_file(redirects: &[Redirect], path: &str) -> Option<String> {
    let from = |path: &str| {
        let is_from = |rename: &Redirect| {
            !rename.new_name.is_empty()
                && paths::is_same_file(&normalise_path(&rename.old_name), path)
        };
        redirects.iter().rposition(is_from)
    };
    let new_name = |at: usize| normalise_path(&redirects[at].new_name);
    let steps = std::iter::successors(from(path), |&at| from(&new_name(at)));
    let steps = Vec::from_iter(steps.take(2 * redirects.len()));
    // A file that has got an old name back makes a circle, which ends at its latest line.
    let last = steps.iter().skip(redirects.len()).max().or(steps.last())?;
    let new = new_name(*last);
    Some(Format::of(path).map(|format| format.twin_of(&new)).unwrap_or(new))
}

struct Redirected {
    source: Arc<dyn FileSource>,
    redirects: Vec<Redirect>,
}

impl FileSource for Redirected {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.source.read(path)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.source.write(path, bytes)
    }

    fn disk_path(&self, path: &str) -> Option<PathBuf> {
        self.source.disk_path(path)
    }

    fn canonical(&self, path: &str) -> String {
        let old = self.source.canonical(path);
        let new =
            renamed_file(&self.redirects, path).or_else(|| renamed_file(&self.redirects, &old));
        new.map_or(old, |new| self.source.canonical(&new))
    }

    fn may_be_named(&self, path: &str) -> bool {
        self.source.may_be_named(path)
    }

    fn admit(&self, path: &str) {
        self.source.admit(path);
    }
}
