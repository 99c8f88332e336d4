//! Edits of the defaults of Rust classes. No file can hold those, so they are offered as a subclass.

use uclass::extend::Member;
use uclass::prelude::*;
use uclass::{ClassInfo, Data, Reference, Value};

use super::Project;
use crate::Result;
use crate::edits::values::{archetypes, tree, way_to};

/// A value in which a class's default object, or a subobject of that, differs from the code's.
#[derive(Clone, PartialEq)]
pub(crate) struct DefaultEdit {
    pub(crate) class: String,
    /// Empty for the default object itself.
    pub(crate) subobject: String,
    pub(crate) property: String,
    pub(crate) value: Data,
}

impl DefaultEdit {
    fn holder(&self, objects: &mut Objects) -> Option<Obj> {
        let cdo = objects.cdo_of(objects.find_class(&self.class).ok()?).ok()?;
        if self.subobject.is_empty() {
            Some(cdo)
        } else {
            objects.find_subobject(cdo, &self.subobject)
        }
    }
}

/// In a form that is the same in every store.
fn data_at(objects: &Objects, object: Obj, path: &str) -> Option<Data> {
    let spell = |target| Reference::new(objects.path(target).unwrap_or_default());
    Data::from_view(objects.view(object, path).ok()?, spell).ok()
}

fn set_data(objects: &mut Objects, object: Obj, path: &str, data: &Data) -> Result {
    let ty = objects.view(object, path)?.ty();
    let find = |to: &Reference| Some(objects.find(&to.path).unwrap_or_default());
    let value = data.to_value(objects, ty, find)?.view().to_value();
    Ok(objects.edit_value(object, path, &value)?)
}

impl Project {
    pub(super) fn default_edits(&mut self) -> Vec<DefaultEdit> {
        let (objects, mut edits) = (&*self.objects, Vec::new());
        for class in objects.classes().filter(|class| class.is_native()) {
            let Some(cdo) = class.existing_cdo() else { continue };
            let Ok(original) = self.unedited.cdo_of(class.class()) else { continue };
            for object in tree(objects, cdo) {
                let subobject = way_to(objects, cdo, object);
                let inner = || self.unedited.find_subobject(original, &subobject);
                let original = if object == cdo { Some(original) } else { inner() };
                for property in original.map_or(Vec::new(), |it| self.edited_paths(object, it)) {
                    edits.extend(data_at(objects, object, &property).map(|value| DefaultEdit {
                        class: class.qualified_name().into(),
                        subobject: subobject.clone(),
                        property,
                        value,
                    }));
                }
            }
        }
        edits
    }

    /// Without those that only follow an edit of a base class.
    fn edited_paths(&self, object: Obj, original: Obj) -> Vec<String> {
        let (objects, unedited) = (&*self.objects, &*self.unedited);
        let differs = |object, original, path: &str| {
            data_at(objects, object, path) != data_at(unedited, original, path)
        };
        let members = objects.class_info_of(object).map(Member::all).unwrap_or_default();
        let (mut pending, mut found) =
            (Vec::from_iter(members.into_iter().map(|it| it.name)), Vec::new());
        while let Some(path) = pending.pop() {
            if !differs(object, original, &path) {
                continue;
            }
            let parts = match objects.get_value(object, &path) {
                Ok(Value::Struct(members)) => members,
                _ => Vec::new(),
            };
            let parts = Vec::from_iter(parts.iter().map(|(name, _)| format!("{path}.{name}")));
            let bases = objects.archetype(object).zip(unedited.archetype(original));
            if parts.first().is_some_and(|part| objects.view(object, part).is_ok()) {
                pending.extend(parts);
            } else if objects.is_overridden(object, &path) == Ok(true)
                || !bases.is_some_and(|(base, original)| differs(base, original, &path))
            {
                found.push(path);
            }
        }
        found
    }

    /// In a new store. One that no longer fits the code becomes a warning, with its value.
    pub(super) fn repeat_default_edits(&mut self, edits: &[DefaultEdit]) {
        for edit @ DefaultEdit { class, property, value, .. } in edits {
            let holder = edit.holder(&mut self.objects).unwrap_or_default();
            if let Err(error) = set_data(&mut self.objects, holder, property, value) {
                let text = format!("`{class}` cannot have `{property}` = {value} again: {error}");
                self.add_warning("Recovery", text, Obj::null());
            }
        }
    }

    /// Defines a class in a file, and gives its default object.
    ///
    /// If the parent is a Rust class whose defaults have been edited, the edits move to the new class,
    /// and so do the parent's actors. Whatever else has followed an edit keeps its value as an override.
    pub(crate) fn subclass(&mut self, parent: Class, name: &str, file: &str) -> Result<Obj> {
        if self.objects.classes().any(|class| class.name() == name) {
            return Err(format!("there is a class `{name}` already").into());
        }
        let parent_name =
            parent.info(&self.objects).map(ClassInfo::qualified_name).map(String::from);
        let mut edits = self.default_edits();
        edits.retain(|edit| Some(&edit.class) == parent_name.as_ref());
        let mut moves = Vec::new();
        for edit in edits {
            let original = edit.holder(&mut self.unedited).unwrap_or_default();
            let base = self.unedited.archetype(original).unwrap_or_default();
            let is_inherited = self.unedited.view(base, &edit.property).is_ok()
                && self.unedited.is_overridden(original, &edit.property) == Ok(false);
            let before =
                data_at(&self.unedited, original, &edit.property).ok_or("it has no value")?;
            let holder = edit.holder(&mut self.objects).unwrap_or_default();
            moves.push(Move { holder, path: edit.property, before, is_inherited });
        }
        let levels = Vec::from_iter(self.levels.iter().map(|level| level.root));
        let definition = ClassDefinition::<Object>::new(&format!("game.{name}"), parent);
        self.define(&format!("New class {name}"), file, |objects, save| {
            let class = objects.define_class(definition, |_| Ok(()))?;
            let (old, new) = (objects.cdo_of(parent)?, objects.cdo_of(class)?);
            if !moves.is_empty() {
                move_edits(objects, (old, new), &levels, &moves)?;
            }
            Ok((new, save.class(class)))
        })
    }
}

/// An edit that is to move from a Rust class to its subclass.
struct Move {
    holder: Obj,
    path: String,
    /// The value that the code gives it.
    before: Data,
    /// The code leaves that to a base class.
    is_inherited: bool,
}

fn move_edits(
    objects: &mut Objects,
    (old, new): (Obj, Obj),
    levels: &[Obj<Level>],
    moves: &[Move],
) -> Result {
    let actors = levels.iter().flat_map(|level| level.level_actors::<Actor>(objects));
    let actors = Vec::from_iter(actors.map(|actor| actor.upcast()));
    for &actor in &actors {
        if objects.archetype(actor) == Some(old) {
            objects.set_archetype(actor, new)?;
        }
    }
    let classes = objects.classes().filter(|class| !class.is_native());
    let templates = objects.top_level().filter(|&top| objects.is_template(top));
    let tops = classes.filter_map(ClassInfo::existing_cdo).chain(templates).chain(actors);
    let mut all = Vec::from_iter(tops.flat_map(|top| tree(objects, top)));
    // A template goes first, so that what is made from it needs no override.
    all.sort_by_cached_key(|&object| archetypes(objects, object).count());

    for Move { holder, path, before, is_inherited } in moves {
        let heirs = all.iter().filter(|&&it| archetypes(objects, it).any(|base| base == *holder));
        let values =
            Vec::from_iter(heirs.filter_map(|&it| Some((it, objects.get_value(it, path).ok()?))));
        if *is_inherited {
            objects.revert(*holder, path)?;
        } else {
            set_data(objects, *holder, path, before)?;
        }
        for (heir, value) in values {
            if objects.get_value(heir, path)? != value {
                objects.edit_value(heir, path, &value)?;
            }
        }
    }
    Ok(())
}
