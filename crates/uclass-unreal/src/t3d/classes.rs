//! Choosing each object's class, or the stand-in for it.

use std::collections::HashMap;

use uclass_actor::{Actor, BoxComponent, Component, Level, SceneComponent, SphereComponent, World};
use uclass_asset::{CoreRedirects, FileError, UnknownData};
use uclass_core::{Class, ClassInfo, Error, IsA, Obj, Object, Objects};

use super::outline::{Block, Id, Outline, ROOT};
use super::references::{short_name, unwrap};
use super::{Faults, T3dReport, placement};
use crate::excerpt::excerpt;
use crate::names::fold;

pub(super) const BUILT_IN_PACKAGE: &str = "uclass";

/// The class that each name in the file matches.
pub(super) struct Classes {
    pub(super) redirects: CoreRedirects,
    known: HashMap<String, Option<Class>>,
    /// The store's classes by their folded names; `None` where several have one.
    alike: HashMap<String, Option<Class>>,
}

impl Classes {
    fn new(objects: &Objects, redirects: CoreRedirects) -> Classes {
        let mut alike = HashMap::new();
        for class in objects.classes() {
            let entry = alike.entry(fold(class.name()));
            entry.and_modify(|only| *only = None).or_insert(Some(class.class()));
        }
        Classes { redirects, known: HashMap::new(), alike }
    }

    pub(super) fn find(&mut self, objects: &Objects, written: &str) -> Option<Class> {
        if let Some(&known) = self.known.get(written) {
            return known;
        }
        let found = self.search(objects, unwrap(written).1);
        *self.known.entry(written.into()).or_insert(found)
    }

    fn search(&self, objects: &Objects, written: &str) -> Option<Class> {
        let (qualified, short) = (written.trim_start_matches("/Script/"), short_name(written));
        // Unreal adds `_C` to the name of a Blueprint.
        let blueprint = short.strip_suffix("_C").unwrap_or(short);
        let renamed = if short == "ActorComponent" { "uclass.Component" } else { short };
        let mut spellings = [written, qualified, short, blueprint, renamed].into_iter();
        let class = spellings.find_map(|name| self.redirects.find_class(objects, name).ok());
        class.map(ClassInfo::class).or_else(|| *self.alike.get(&fold(blueprint))?)
    }
}

pub(super) fn assign(
    objects: &mut Objects,
    outline: &mut Outline<'_>,
    report: &mut T3dReport,
    faults: &mut Faults<'_>,
) -> Result<Classes, FileError> {
    let root_line = outline.blocks[ROOT].line;
    let redirects = register_built_ins(objects).and_then(|()| CoreRedirects::of(objects));
    let redirects = redirects.map_err(|error| faults.fatal(root_line, error.to_string()))?;
    let is_level = outline.has_container || outline.blocks.iter().any(|block| block.is_actor);
    let root = &mut outline.blocks[ROOT];
    root.class = if is_level { class_of::<Level>() } else { class_of::<Object>() };
    root.entry.class = is_level.then(|| root.class.to_string());

    let mut classes = Classes::new(objects, redirects);
    let in_scene = placement::scene_components(outline);
    for (id, &is_in_scene) in in_scene.iter().enumerate().skip(1) {
        if let Err(reason) = choose(objects, outline, id, is_in_scene, &mut classes, faults) {
            faults.error(outline.blocks[id].line, reason);
        }
        report.count_object(&outline.blocks[id]);
    }
    Ok(classes)
}

/// A store without discovery has not met them yet.
fn register_built_ins(objects: &mut Objects) -> Result<(), Error> {
    objects.register::<Actor>()?;
    objects.register::<Level>()?;
    objects.register::<BoxComponent>()?;
    objects.register::<SphereComponent>().map(drop)
}

fn class_of<T: IsA<Object>>() -> Class {
    Class::of::<T>()
}

fn choose(
    objects: &mut Objects,
    outline: &mut Outline<'_>,
    id: Id,
    is_in_scene: bool,
    classes: &mut Classes,
    faults: &mut Faults<'_>,
) -> Result<(), String> {
    let outer = &outline.blocks[outline.blocks[id].outer];
    let (outer_archetype, is_in_actor) = (outer.archetype, outer.is_actor);
    let block = &mut outline.blocks[id];
    if block.written_class.is_none() {
        let wrapper = |name| unwrap(block.attribute(name)?).0.map(str::to_owned);
        block.written_class =
            wrapper("ExportPath").or_else(|| wrapper("Archetype")).map(Into::into);
    }
    let written = block.written_class.clone();
    let matched = written.as_deref().and_then(|written| classes.find(objects, written));
    let matched = matched.filter(|&class| can_be(objects, class, block));

    // A class's own subobject stays unless the file asks for a class that it does not have.
    let inherited = objects.find_subobject::<Object>(outer_archetype, &block.entry.name);
    let inherited = inherited.filter(|&original| {
        let class = objects.class_of(original).and_then(|class| objects.class_info(class));
        matched.is_none_or(|matched| class.is_some_and(|class| class.is_a(matched)))
    });
    if let Some(inherited) = inherited {
        inherit(objects, block, inherited);
        if let Some(written) = written.filter(|_| matched != Some(block.class)) {
            block.keep_attribute(block.header_key(), "Class", &written);
        }
        return Ok(());
    }

    let name = written.as_deref().unwrap_or_default();
    block.class = matched.unwrap_or_else(|| stand_in(block, name, is_in_actor, is_in_scene));
    block.archetype = objects.cdo_of(block.class).map_err(|error| error.to_string())?;
    block.is_placeholder = matched.is_none();
    name_class(objects, block);
    let Some(written) = written else {
        let (name, class) = (excerpt(&block.entry.name).to_string(), block.class);
        let reason = format!("{name} has no `Class=`, so it becomes a `{class}`");
        block.keep_unread(block.line, &reason, faults);
        return Ok(());
    };
    if block.is_placeholder {
        // Otherwise a load would find the very class that `can_be` refused.
        let prefix = if objects.find_class(&written).is_ok() { "/Script/Unreal." } else { "" };
        block.entry.class = Some(format!("{prefix}{written}"));
        block.entry.stand_in = nearest_built_in(objects, block);
    }
    Ok(())
}

/// Makes the block stand for a subobject that its outer's class has.
pub(super) fn inherit(objects: &Objects, block: &mut Block<'_>, subobject: Obj) {
    block.class = objects.class_of(subobject).unwrap_or_default();
    block.archetype = subobject;
    block.is_inherited = true;
    name_class(objects, block);
}

fn name_class(objects: &Objects, block: &mut Block<'_>) {
    block.entry.class = Some(block.class.to_string());
    // With a stand-in, a tool that lacks the game's classes still knows where things are.
    if objects.class_info(block.class).is_some_and(|class| class.package() != BUILT_IN_PACKAGE) {
        block.entry.stand_in = nearest_built_in(objects, block);
    }
}

fn nearest_built_in(objects: &Objects, block: &Block<'_>) -> Option<String> {
    let stand_ins = [
        class_of::<Actor>(),
        class_of::<SceneComponent>(),
        class_of::<Component>(),
        class_of::<Object>(),
    ];
    stand_ins
        .into_iter()
        .find(|&class| block.derives_from(objects, class))
        .map(|class| class.to_string())
}

/// Whether a class of the right name is also of the right sort.
fn can_be(objects: &Objects, class: Class, block: &Block<'_>) -> bool {
    objects.class_info(class).is_some_and(|class| {
        !class.is_abstract()
            && !class.is_a(class_of::<World>())
            && !class.is_a(class_of::<Level>())
            && !class.is_a(class_of::<UnknownData>())
            && (!block.is_actor || class.is_a(class_of::<Actor>()))
    })
}

/// T3D does not say what a class derives from, so this goes by how the object is used and named.
fn stand_in(block: &Block<'_>, written: &str, is_in_actor: bool, is_in_scene: bool) -> Class {
    let name = short_name(written);
    let is_from_blueprint =
        block.attribute("Archetype").is_some_and(|name| name.contains("_GEN_VARIABLE"))
            || block.assignment("CreationMethod").is_some();
    if block.is_actor {
        class_of::<Actor>()
    } else if is_in_scene {
        class_of::<SceneComponent>()
    } else if name.ends_with("Component")
        || is_in_actor && (name.contains("Component") || is_from_blueprint)
    {
        class_of::<Component>()
    } else {
        class_of::<Object>()
    }
}
