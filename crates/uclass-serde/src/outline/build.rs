//! Making the objects that an outline lists, or finding them for a patch.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use uclass_core::extend::{Pinning, retype};
use uclass_core::{Edit, Error, IsA, NewObject, Obj, Object, Objects, Root};

use super::fingerprint::Fingerprints;
use super::{Entry, lineage};
use crate::SerdeError;
use crate::references::{self, ROOT};

/// A world takes in its levels as it is created, so it would not know the actors that are added to them
/// afterwards. It goes by name because this crate does not depend on the actors' crate.
const WORLD: &str = "uclass.World";

/// The caller's parameters for a root, without their type.
pub(crate) trait Placement {
    /// `source` takes the place of the caller's own class and template.
    fn create(
        &self,
        objects: &mut Objects,
        source: Option<Obj>,
        is_template: bool,
    ) -> Result<Obj, String>;
}

impl<T: IsA<T>> Placement for NewObject<T> {
    fn create(
        &self,
        objects: &mut Objects,
        source: Option<Obj>,
        is_template: bool,
    ) -> Result<Obj, String> {
        let mut new = self.clone();
        if let Some((source, class)) =
            source.and_then(|source| Some((source, objects.class_of(source)?)))
        {
            let Some(class) = class.cast::<T>(objects) else {
                return Err(format!("`{class}` is not a `{}`", uclass_core::Class::<T>::of::<T>()));
            };
            new = new.class(class).template(retype::<T>(source));
        }
        let made =
            if is_template { objects.create_template(new) } else { objects.create_with(new) };
        made.map(retype).map_err(|error| error.to_string())
    }
}

/// Where subobjects come and go: among live objects, or in an edit of a template.
trait Site {
    fn objects(&self) -> &Objects;
    fn add(&mut self, new: NewObject<Object>) -> Result<Obj, Error>;
    fn remove(&mut self, object: Obj) -> Result<(), Error>;
}

/// The roots keep new objects alive, in case a hook collects garbage.
struct Live<'a>(&'a mut Objects, &'a mut Vec<Root>);

impl Site for Live<'_> {
    fn objects(&self) -> &Objects {
        self.0
    }

    fn add(&mut self, new: NewObject<Object>) -> Result<Obj, Error> {
        self.0.create_with(new).inspect(|added| self.1.push(added.root(self.0)))
    }

    fn remove(&mut self, object: Obj) -> Result<(), Error> {
        self.0.try_destroy(object)
    }
}

impl Site for Edit<'_, Object> {
    fn objects(&self) -> &Objects {
        Edit::objects(self)
    }

    fn add(&mut self, new: NewObject<Object>) -> Result<Obj, Error> {
        self.add_subobject(new)
    }

    fn remove(&mut self, object: Obj) -> Result<(), Error> {
        self.remove_subobject(object)
    }
}

fn fault(entry: &Entry, reason: impl Display) -> SerdeError {
    SerdeError::new(reason).inside(&entry.path)
}

/// Makes the tree. The new objects go into `made`, the root first, also if a later one fails.
pub(crate) fn build(
    objects: &mut Objects,
    entries: &[Entry],
    placement: &dyn Placement,
    made: &mut Vec<Root>,
) -> Result<(), SerdeError> {
    let Some(first) = entries.first().filter(|first| first.path == ROOT) else {
        return Err(SerdeError::new("the list of objects must start with the path \".\""));
    };
    let mut fingerprints = Fingerprints::default();
    let sources = entries.iter().map(|entry| {
        let source =
            source(objects, entry, &mut fingerprints).map_err(|reason| fault(entry, reason))?;
        Ok(source.root(objects))
    });
    let sources = sources.collect::<Result<Vec<_>, _>>()?;
    let root = placement.create(objects, Some(sources[0].handle()), first.template);
    let root = root.map_err(SerdeError::new)?;
    made.push(root.root(objects));
    if !first.template {
        let listed = populate(&mut Live(objects, made), root, entries, &sources)?;
        restore_order(objects, &listed);
        return Ok(());
    }
    let mut outcome = Ok(());
    let edited = root.edit_template(objects, |edit| {
        outcome = populate(edit, root, entries, &sources).map(drop);
        Ok(())
    });
    outcome.and(edited.map(drop).map_err(SerdeError::new))
}

/// The template that the object is made from, unless it comes with its outer.
fn source(
    objects: &mut Objects,
    entry: &Entry,
    fingerprints: &mut Fingerprints,
) -> Result<Obj, String> {
    let class = objects.find_class(&entry.class).map_err(|error| error.to_string())?;
    let is_world = |class| lineage(objects, class).any(|base| base.qualified_name() == WORLD);
    if objects.class_info(class).is_some_and(is_world) {
        return Err("a world cannot be deserialized, since it would not know its actors; \
                    serialize each level, and pass its copy to `add_level`"
            .into());
    }
    if entry.archetype.is_empty() {
        return objects.cdo_of(class).map_err(|error| error.to_string());
    }
    let archetype = references::resolve(objects, Obj::null(), &entry.archetype)?;
    if !objects.is_template(archetype) || objects.class_of(archetype) != Some(class) {
        return Err(format!("`{}` is not a template of the class `{class}`", entry.archetype));
    }
    if !entry.fingerprint.is_empty() && entry.fingerprint != fingerprints.of(objects, archetype)? {
        return Err(format!(
            "`{}` is another template than the one that this was made from, or has changed since; \
             correct `archetype`, or remove `fingerprint` to accept it",
            entry.archetype
        ));
    }
    Ok(archetype)
}

/// Adds and removes subobjects until the tree is as listed. Returns the object of each entry.
fn populate(
    site: &mut dyn Site,
    root: Obj,
    entries: &[Entry],
    sources: &[Root],
) -> Result<Vec<Obj>, SerdeError> {
    let (mut listed, mut seen) = (Vec::new(), HashSet::new());
    for (entry, source) in entries.iter().zip(sources) {
        let mut step = || {
            if !seen.insert(&entry.path) {
                return Err(format!("the path {:?} is listed twice", entry.path));
            }
            let object =
                if listed.is_empty() { root } else { place(site, root, entry, source.handle())? };
            check_versions(site.objects(), object, entry)?;
            for name in &entry.removed {
                if let Some(inner) = references::child(site.objects(), object, name) {
                    site.remove(inner).map_err(|error| error.to_string())?;
                }
            }
            Ok::<_, String>(object)
        };
        listed.push(step().map_err(|reason| fault(entry, reason))?);
    }
    Ok(listed)
}

/// Finds the subobject that came with its outer, or else makes it.
fn place(site: &mut dyn Site, root: Obj, entry: &Entry, source: Obj) -> Result<Obj, String> {
    let (outer, name) = entry.path.rsplit_once('/').ok_or("a subobject's path starts with `./`")?;
    let objects = site.objects();
    let outer = references::inside(objects, root, outer)?;
    let existing = match entry.added {
        true => objects.find_subobject(outer, name),
        false => references::child(objects, outer, name),
    };
    match existing {
        // An added one is there already if a hook of its outer makes it.
        Some(existing) if !entry.added || objects.archetype(existing) == Some(source) => {
            return Ok(existing);
        }
        Some(existing) => site.remove(existing).map_err(|error| error.to_string())?,
        None => {}
    }
    let new = NewObject::<Object>::new().template(source).name(name);
    let new = if entry.unowned { new.outer(outer) } else { new.subobject_of(outer) };
    site.add(new).map_err(|error| error.to_string())
}

/// Puts siblings in the order of the list. They are out of it if one took an inherited one's place.
fn restore_order(objects: &mut Objects, listed: &[Obj]) {
    let mut siblings = HashMap::<Obj, Vec<Obj>>::new();
    for &object in &listed[1..] {
        siblings.entry(objects.outer(object).unwrap_or_default()).or_default().push(object);
    }
    let is_listed: HashSet<_> = listed.iter().collect();
    for (&outer, wanted) in listed.iter().filter_map(|outer| siblings.get_key_value(outer)) {
        let present = objects.subobjects(outer).filter(|inner| is_listed.contains(inner));
        if !present.eq(wanted.iter().copied()) {
            // An actor's parts refuse to move while it is in a world, and keep the order they have.
            _ = wanted.iter().try_for_each(|&inner| objects.reparent(inner, outer));
        }
    }
}

/// Checks that a patch's list of objects fits the tree, which a patch leaves as it is.
pub(crate) fn check(objects: &Objects, root: Obj, entries: &[Entry]) -> Result<(), SerdeError> {
    entries.iter().try_for_each(|entry| {
        let object = references::inside(objects, root, &entry.path);
        let checked = object.and_then(|object| check_versions(objects, object, entry));
        checked.map_err(|reason| fault(entry, reason))
    })
}

/// Values of another version may mean something else, and only files can migrate them.
fn check_versions(objects: &Objects, object: Obj, entry: &Entry) -> Result<(), String> {
    let class = objects.class_info_of(object).ok_or("a hook has destroyed it")?;
    for class in lineage(objects, class) {
        let is_class =
            |name: &str| objects.find_class(name).is_ok_and(|named| named == class.class());
        let given = entry.versions.iter().find(|(name, _)| is_class(name));
        let (given, now) = (given.map_or(0, |(_, &version)| version), class.version());
        if given != now {
            let name = class.qualified_name();
            return Err(format!("it holds version {given} of `{name}`, which is at version {now}"));
        }
    }
    Ok(())
}

/// Pins what was pinned in the tree that was written. The values must be in place.
pub(crate) fn restore_pins(
    objects: &mut Objects,
    root: Obj,
    entries: &[Entry],
) -> Result<(), SerdeError> {
    for entry in entries.iter().filter(|entry| !entry.pinned.is_empty()) {
        let object = references::inside(objects, root, &entry.path).map_err(SerdeError::new)?;
        let mut paths = entry.pinned.iter().map(String::as_str);
        let pinned = if objects.is_template(root) {
            let pin = |edit: &mut Edit<'_, Object>| {
                paths.try_for_each(|path| {
                    edit.set_value(object, path, &edit.objects().get_value(object, path)?)
                })
            };
            root.edit_template(objects, pin).map(drop)
        } else {
            paths.try_for_each(|path| objects.view_mut(object, path, Pinning::Pin).map(drop))
        };
        pinned.map_err(|error| fault(entry, error))?;
    }
    Ok(())
}
