//! Which classes a section is for.

use uclass_core::ClassInfo;

use crate::names::fold;

/// A class as a section's name gives it, in a form that ignores case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct ClassName {
    /// `None` fits every package.
    package: Option<String>,
    pub(super) name: String,
}

impl ClassName {
    fn new(package: Option<&str>, name: &str) -> ClassName {
        ClassName { package: package.map(fold), name: name.to_lowercase() }
    }

    /// The class in `Class`, `package.Class`, `/Script/package.Class` or `/Game/Class.Class_C`.
    pub(super) fn parse(section: &str) -> ClassName {
        let section = section.to_lowercase();
        match section.rsplit_once('.') {
            Some((path, name)) if let Some(package) = path.strip_prefix("/script/") => {
                ClassName::new(Some(package), name)
            }
            // The path of a Blueprint is that of its asset, and says nothing of a package.
            Some((path, name)) if path.starts_with('/') && name.ends_with("_c") => {
                ClassName::new(None, &name[..name.len() - "_c".len()])
            }
            Some((package, name)) => ClassName::new(Some(package), name),
            None => ClassName::new(None, &section),
        }
    }

    /// The class in `Object Class`, which is the section of one object.
    pub(super) fn of_object(section: &str) -> Option<ClassName> {
        section.rsplit_once(' ').map(|(_object, class)| ClassName::parse(class))
    }

    /// All that fit the class, by its name or an alias.
    pub(super) fn all_for(class: &ClassInfo) -> impl Iterator<Item = ClassName> {
        class.aliases().iter().copied().chain([class.name()]).flat_map(|known| {
            let (package, name) = known.rsplit_once('.').unwrap_or((class.package(), known));
            [Some(package), None].map(|package| ClassName::new(package, name))
        })
    }
}
