//! Where things are: roots, attachments and transforms.

use uclass_actor::{Actor, ActorExt, SceneComponent, Transform};
use uclass_asset::{Data, ObjectEntry, Values};
use uclass_core::{Obj, Objects};

use super::line::Line;
use super::outline::{Block, Id, Outline, ROOT};
use super::transform::{Member, Part};
use super::{Faults, T3dReport, classes};
use crate::excerpt::excerpt;
use crate::names;
use crate::value_text::is_none;

const ROOT_COMPONENT: &str = "RootComponent";
const ATTACH_PARENT: &str = "AttachParent";
const COMPONENT_PARTS: [(&str, Part); 3] = [
    ("RelativeLocation", Part::Location),
    ("RelativeRotation", Part::Rotation),
    ("RelativeScale3D", Part::Scale),
];
/// Before Unreal Engine 4, an actor had its own place.
const ACTOR_PARTS: [(&str, Part); 2] =
    [("Location", Part::Location), ("Rotation", Part::ActorRotation)];
/// The second multiplies what the first gives.
const ACTOR_SCALES: [(&str, Part); 2] =
    [("DrawScale3D", Part::Scale), ("DrawScale", Part::ScaleFactor)];
const ABSOLUTE_FLAGS: [&str; 3] = ["bAbsoluteLocation", "bAbsoluteRotation", "bAbsoluteScale"];

/// For each block, whether the file uses it as a scene component.
pub(super) fn scene_components(outline: &Outline<'_>) -> Vec<bool> {
    let mut in_scene = vec![false; outline.blocks.len()];
    for (id, block) in outline.blocks.iter().enumerate() {
        let mut own = COMPONENT_PARTS.iter().map(|(name, _)| *name).chain([ATTACH_PARENT]);
        in_scene[id] |= own.any(|name| block.assignment(name).is_some());
        for link in
            [ROOT_COMPONENT, ATTACH_PARENT].into_iter().filter_map(|name| block.assignment(name))
        {
            if let Some(target) = outline.resolve(id, link.value().word()) {
                in_scene[target] = true;
            }
        }
    }
    in_scene
}

pub(super) fn place(
    objects: &Objects,
    outline: &mut Outline<'_>,
    report: &mut T3dReport,
    faults: &mut Faults<'_>,
) {
    let written = ROOT + 1..outline.blocks.len();
    let (parents, roots) = (vec![None; written.end], vec![None; written.end]);
    let mut scene = Scene { objects, outline, report, faults, parents, roots };
    written.clone().for_each(|id| scene.place_component(id));
    written.clone().for_each(|id| scene.place_actor(id));
    written.for_each(|id| scene.attach_actor(id));
    scene.break_cycles();
}

struct Scene<'s, 'a, 'n> {
    objects: &'s Objects,
    outline: &'s mut Outline<'a>,
    report: &'s mut T3dReport,
    faults: &'s mut Faults<'n>,
    /// For each component, what it is attached to and the line that says so.
    parents: Vec<Option<(Id, Line<'a>)>>,
    /// For each actor, its root if the file has that.
    roots: Vec<Option<Id>>,
}

impl<'a> Scene<'_, 'a, '_> {
    fn place_component(&mut self, id: Id) {
        if !self.outline.blocks[id].is_a::<SceneComponent>(self.objects) {
            return;
        }
        for (name, part) in COMPONENT_PARTS {
            let Some(given) = self.outline.blocks[id].assignment(name) else { continue };
            match part.read(&given, self.held_transform(id)) {
                Ok(member) => self.set_member(id, name, id, member),
                Err(reason) => self.warn_kept(given.line, name, &reason),
            }
        }
        // A component is never its own parent: that is a namesake in the `ParentActor`.
        let outer = &self.outline.blocks[self.outline.blocks[id].outer];
        let has_parent_actor = outer.attribute("ParentActor").is_some();
        let fits = |parent| parent != id || !has_parent_actor;
        if let Some((parent, line)) = self.link(id, ATTACH_PARENT, "attach_parent", fits) {
            self.attach(id, parent, line);
        }
    }

    fn place_actor(&mut self, id: Id) {
        if !self.outline.blocks[id].is_a::<Actor>(self.objects) {
            return;
        }
        if let Some((root, line)) = self.link(id, ROOT_COMPONENT, "root", |_| true) {
            let reference = self.outline.reference_to(root);
            self.outline.blocks[id].entry.values.insert("root".into(), reference);
            self.roots[id] = Some(root);
            // The components that the actor's class brings must move with it too.
            if !self.outline.blocks[root].is_inherited
                && let Some(default) = self.default_root(id)
                && default >= self.roots.len()
            {
                self.attach(default, root, line);
            }
            return;
        }
        let blocks = &self.outline.blocks;
        let is_scene = |&&part: &&Id| blocks[part].is_a::<SceneComponent>(self.objects);
        let mut components = blocks[id].inner.iter().filter(is_scene);
        let is_free =
            |&&part: &&Id| self.parents[part].is_none_or(|(parent, _)| blocks[parent].outer != id);
        self.roots[id] = components.find(is_free).copied();
        if self.roots[id].is_some() {
            return;
        }
        for (name, part) in ACTOR_PARTS {
            let Some(given) = self.outline.blocks[id].assignment(name) else { continue };
            let target = self.default_root(id).unwrap_or(id);
            match part.read(&given, self.held_transform(target)) {
                Ok(member) => self.set_member(id, name, target, member),
                Err(reason) => self.warn_kept(given.line, name, &reason),
            }
        }
        self.scale_actor(id);
    }

    fn scale_actor(&mut self, id: Id) {
        let mut product = None;
        for (name, part) in ACTOR_SCALES {
            let block = &self.outline.blocks[id];
            let Some(given) = block.assignment(name) else { continue };
            let class = self.objects.class_info(block.class);
            if class.and_then(|class| names::find(name, class.property_link())).is_some() {
                continue;
            }
            let target = self.default_root(id).unwrap_or(id);
            let mut held = self.held_transform(target);
            held.scale = product.unwrap_or(held.scale);
            match part.read(&given, held) {
                Ok(member) => {
                    product = member.numbers.as_array().copied();
                    self.set_member(id, name, target, member);
                }
                Err(reason) => self.warn_kept(given.line, name, &reason),
            }
        }
    }

    fn warn_kept(&mut self, line: Line<'_>, name: &str, reason: &str) {
        self.faults.warn(line, format!("`{name}` is only kept: {reason}"));
    }

    fn attach_actor(&mut self, id: Id) {
        let block = &self.outline.blocks[id];
        let Some(name) = block.attribute("ParentActor").filter(|name| !is_none(name)) else {
            return;
        };
        let (line, shown) = (block.line, excerpt(name).to_string());
        let parent =
            self.outline.resolve(ROOT, name).filter(|&found| self.outline.blocks[found].is_actor);
        let reason = match parent.map(|parent| (self.root_of(id), self.root_of(parent))) {
            Some((Some(root), _)) if self.parents.get(root).is_some_and(Option::is_some) => return,
            Some((Some(root), Some(parent))) => {
                self.outline.blocks[id].consume_attribute("ParentActor");
                return self.attach(root, parent, line);
            }
            Some((None, _)) => "the actor has no root component",
            Some(_) => "that has no root component",
            None => "that is not in the file",
        };
        self.faults.warn(line, format!("the actor is not attached to {shown}, since {reason}"));
    }

    /// The scene component that the line `name=..` refers to. The line is kept if there is none.
    fn link(
        &mut self,
        id: Id,
        name: &'static str,
        property: &str,
        fits: impl Fn(Id) -> bool,
    ) -> Option<(Id, Line<'a>)> {
        let given = self.outline.blocks[id].assignment(name)?;
        let node = given.value();
        let target = self.outline.resolve(id, node.word());
        let target =
            target.filter(|&found| self.outline.blocks[found].is_a::<SceneComponent>(self.objects));
        match target {
            Some(target) if !fits(target) => return None,
            None if !is_none(node.word()) => {
                let reason = format!("{} is no scene component in the file", excerpt(node.word()));
                self.warn_kept(given.line, name, &reason);
                return None;
            }
            _ => {}
        }
        self.report.count_property(&self.outline.blocks[id], name, Some(property));
        self.outline.blocks[id].consume(name);
        Some((target?, given.line))
    }

    fn attach(&mut self, id: Id, parent: Id, line: Line<'a>) {
        let reference = self.outline.reference_to(parent);
        let block = &mut self.outline.blocks[id];
        block.entry.values.insert("attach_parent".into(), reference);
        for flag in ABSOLUTE_FLAGS.into_iter().filter_map(|name| block.assignment(name)) {
            if flag.value().bool() == Ok(true) {
                let reason = "is only kept: the component follows its parent in every way";
                self.faults.warn(flag.line, format!("`{}` {reason}", flag.name));
            }
        }
        self.parents.resize(self.outline.blocks.len(), None);
        self.parents[id] = Some((parent, line));
    }

    /// Gives `target` the member that the line `name=..` of the block `id` stands for.
    fn set_member(&mut self, id: Id, name: &'static str, target: Id, member: Member) {
        let is_actor = self.outline.blocks[target].is_a::<Actor>(self.objects);
        let property = if is_actor { "rootless_transform" } else { "relative_transform" };
        let values = &mut self.outline.blocks[target].entry.values;
        if let Data::Table(members) =
            values.entry(property.into()).or_insert(Data::Table(Values::new()))
        {
            members.insert(member.name.into(), member.to_data());
        }
        let block = &mut self.outline.blocks[id];
        self.report.count_property(block, name, Some(property));
        if let Some(given) = block.assignment(name).filter(|_| !member.is_exact) {
            block.entry.values.insert(name.into(), Data::Text(given.text.into()));
        }
        block.consume(name);
    }

    fn held_transform(&self, id: Id) -> Transform {
        let archetype = self.outline.blocks[id].archetype;
        let component = archetype.cast::<SceneComponent>(self.objects);
        let actor = archetype.cast::<Actor>(self.objects);
        (component.map(|component| self.objects[component].relative_transform))
            .or_else(|| actor?.actor_transform(self.objects))
            .unwrap_or_default()
    }

    fn root_of(&mut self, actor: Id) -> Option<Id> {
        self.roots[actor].or_else(|| self.default_root(actor))
    }

    /// The root that the actor's class gives it. It gets a block if the file has none for it.
    fn default_root(&mut self, actor: Id) -> Option<Id> {
        let Block { archetype, line, .. } = self.outline.blocks[actor];
        let root: Obj =
            archetype.cast::<Actor>(self.objects)?.root_component(self.objects)?.upcast();
        let name = self
            .objects
            .name(root)
            .filter(|_| self.objects.outer(root) == Some(archetype))?
            .to_string();
        Some(self.outline.child(actor, &name).unwrap_or_else(|| {
            let entry = ObjectEntry::new(name);
            let mut block = Block { line, outer: actor, entry, ..Block::default() };
            classes::inherit(self.objects, &mut block, root);
            self.outline.add(block)
        }))
    }

    fn break_cycles(&mut self) {
        // The walk that first came to each component, so that each is visited once.
        let mut reached_from = vec![None; self.parents.len()];
        for start in 0..self.parents.len() {
            let mut id = start;
            while let Some(&Some((parent, line))) = self.parents.get(id) {
                if let Some(walk) = reached_from[id] {
                    if walk == start {
                        let block = &mut self.outline.blocks[id];
                        block.entry.values.remove("attach_parent");
                        let name = excerpt(&block.entry.name).to_string();
                        let reason =
                            format!("{name} is not attached, since it would be its own ancestor");
                        block.keep_unread(line, &reason, self.faults);
                    }
                    break;
                }
                reached_from[id] = Some(start);
                id = parent;
            }
        }
    }
}
