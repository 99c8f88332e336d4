//! Listing a tree that is to be written.

use std::collections::HashMap;

use uclass_core::{ClassInfo, Obj, Objects};

use super::fingerprint::Fingerprints;
use super::{Entry, lineage};
use crate::references::{self, ROOT};

/// A tree's objects, and the text of references to them.
pub(crate) struct Survey<'a> {
    objects: &'a Objects,
    /// Each before those inside it.
    pub(crate) listed: Vec<(Obj, &'a ClassInfo, Entry)>,
    /// Of every object in the tree. It is `None` for one that a load would not bring back.
    paths: HashMap<Obj, Option<String>>,
}

/// What becomes of an object in a load.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Written,
    /// It is transient, but its outer's archetype makes it again.
    Remade,
    Lost,
}

impl<'a> Survey<'a> {
    pub(crate) fn of(objects: &'a Objects, root: Obj) -> Result<Self, String> {
        let class = objects.class_info_of(root).ok_or("the handle is null or stale")?;
        // A class default object is read back as an archetype made from itself.
        let is_cdo = class.existing_cdo() == Some(root);
        let mut survey = Survey { objects, listed: Vec::new(), paths: HashMap::new() };
        let mut fingerprints = Fingerprints::default();
        let mut waiting = vec![(root, ROOT.to_owned(), Fate::Written)];
        while let Some((object, path, fate)) = waiting.pop() {
            let first_inner = waiting.len();
            for inner in objects.subobjects(object) {
                let fate = match fate {
                    Fate::Written if !objects.is_transient(inner) => Fate::Written,
                    Fate::Written | Fate::Remade if is_cdo || is_inherited(objects, inner) => {
                        Fate::Remade
                    }
                    _ => Fate::Lost,
                };
                waiting.push((inner, format!("{path}/{}", name(objects, inner)), fate));
            }
            waiting[first_inner..].reverse();
            if let Some(class) = objects.class_info_of(object).filter(|_| fate == Fate::Written) {
                let mut entry = Entry { path: path.clone(), ..describe(objects, object, class)? };
                entry.template = object == root && objects.is_template(root);
                if !is_cdo {
                    add_origin(objects, object, object == root, &mut fingerprints, &mut entry)?;
                }
                survey.listed.push((object, class, entry));
            }
            survey.paths.insert(object, (fate != Fate::Lost).then_some(path));
        }
        Ok(survey)
    }

    /// The text of a reference. A stale one counts as null, as it does everywhere in reflection.
    pub(crate) fn reference(&self, target: Obj) -> Result<String, String> {
        match self.paths.get(&target) {
            Some(Some(path)) => Ok(path.clone()),
            Some(None) => Err(format!(
                "it refers to `{}`, which is transient and so is left out; mark the property `transient` too",
                self.objects.path(target).unwrap_or_default()
            )),
            None if target.is_valid(self.objects) => references::outside(self.objects, target),
            None => Ok(String::new()),
        }
    }
}

fn name(objects: &Objects, object: Obj) -> String {
    objects.object_name(object).map_or_else(|| "None".into(), |name| name.to_string())
}

/// Whether a new instance of its outer's archetype has an object like it.
fn is_inherited(objects: &Objects, object: Obj) -> bool {
    let source = objects.outer(object).and_then(|outer| objects.archetype(outer));
    let namesake = source.and_then(|source| namesake_in(objects, source, object));
    namesake.is_some() && namesake == objects.archetype(object)
}

fn describe(objects: &Objects, object: Obj, class: &ClassInfo) -> Result<Entry, String> {
    let versioned = lineage(objects, class).filter(|class| class.version() != 0);
    let mut pinned = Vec::new();
    if objects.pinned_leaves(object).is_some() {
        let overrides = objects.overrides(object).map_err(|error| error.to_string())?;
        pinned.extend(overrides.into_iter().filter(|own| own.is_pinned).map(|own| own.path));
    }
    Ok(Entry {
        class: class.qualified_name().into(),
        versions: versioned.map(|class| (class.qualified_name().into(), class.version())).collect(),
        pinned,
        ..Entry::default()
    })
}

/// Says what the object is made from, and what it lacks of that.
fn add_origin(
    objects: &Objects,
    object: Obj,
    is_root: bool,
    fingerprints: &mut Fingerprints,
    entry: &mut Entry,
) -> Result<(), String> {
    let Some(archetype) = objects.archetype(object) else { return Ok(()) };
    entry.added = !is_root && !is_inherited(objects, object);
    entry.unowned = entry.added && !objects.is_owned(object);
    let cdo = objects.class_info_of(object).and_then(ClassInfo::existing_cdo);
    if (is_root || entry.added) && cdo != Some(archetype) {
        entry.archetype = references::outside(objects, archetype)?;
        entry.fingerprint = fingerprints.of(objects, archetype)?.into();
    }
    let is_lacking = |&source: &Obj| namesake_in(objects, object, source).is_none();
    let lacking = objects.subobjects(archetype).filter(is_lacking);
    entry.removed = lacking.map(|source| name(objects, source)).collect();
    Ok(())
}

/// The subobject of `outer` that is called as `other` is. No `Name` is made, which would stay for good.
fn namesake_in(objects: &Objects, outer: Obj, other: Obj) -> Option<Obj> {
    objects.find_subobject(outer, &objects.object_name(other)?.to_string())
}
