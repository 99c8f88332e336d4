//! Renames that config declares.

use std::collections::BTreeMap;

use uclass_core::{ClassInfo, Error, Objects, Property, UClass};

/// Renames for old files, from the config section `[CoreRedirects]`. They are for the names that no
/// `alias` covers, and apply only to a name that finds nothing by itself.
///
/// ```ini
/// [CoreRedirects]
/// +ClassRedirects=(OldName="game.Player",NewName="game.Hero")
/// +PropertyRedirects=(OldName="Hero.hp",NewName="health")
/// +EnumRedirects=(OldName="Mood",ValueChanges=(("Quiet","Calm")))
/// +SubobjectRedirects=(OldName="Chest.lid",NewName="cover")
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
