//! What a file says about each object, beside what loading makes of it.

use std::collections::HashMap;

use uclass::persist::migrate_placement;
use uclass::prelude::*;
use uclass::{ObjectEntry, UnknownData, Values};

pub(super) struct Listed<'a> {
    /// The names from below the root.
    pub(super) path: Vec<String>,
    /// For a placeholder, the one that it stands for.
    pub(super) class: String,
    pub(super) is_placeholder: bool,
    pub(super) is_actor: bool,
    pub(super) location: Option<[f32; 3]>,
    /// A subobject that a class brings has none, unless the file changes it.
    pub(super) entry: Option<&'a ObjectEntry>,
}

impl Listed<'_> {
    pub(super) fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub(super) fn values(&self) -> &Values {
        static NONE: Values = Values::new();
        self.entry.map_or(&NONE, |entry| &entry.values)
    }
}

/// Moves the actors as entering a world does before any hook runs.
pub(super) fn place_as_in_a_world(objects: &mut Objects, root: Obj) {
    let mut pending = vec![root];
    while let Some(object) = pending.pop() {
        pending.extend(objects.subobjects(object));
        if let Some(actor) = object.cast(objects) {
            migrate_placement(objects, actor);
        }
    }
}

/// Everything inside `root`, each object before its subobjects.
pub(super) fn list<'a>(objects: &Objects, root: Obj, entry: &'a ObjectEntry) -> Vec<Listed<'a>> {
    let mut places = Places { objects, known: HashMap::new() };
    let (mut listed, mut pending) = (Vec::new(), vec![(root, Vec::new(), Some(entry))]);
    while let Some((object, path, entry)) = pending.pop() {
        let entries = entry.iter().flat_map(|entry| &entry.subobjects);
        let entries: HashMap<_, _> = entries.map(|entry| (entry.name.as_str(), entry)).collect();
        let first = pending.len();
        for inner in
            objects.subobjects(object).filter(|inner| inner.cast::<UnknownData>(objects).is_none())
        {
            let name = objects.name(inner).unwrap_or_default().to_string();
            let former = || {
                objects.former_names(inner).iter().find_map(|name| entries.get(&*name.to_string()))
            };
            let entry = entries.get(&*name).or_else(former).copied();
            pending.push((inner, [&path[..], &[name]].concat(), entry));
        }
        pending[first..].reverse();

        if object != root {
            let stands_for = UnknownData::of(objects, object)
                .and_then(|holder| objects[holder].placeholder_for());
            let own = || objects.class_of(object).unwrap_or_default().to_string();
            listed.push(Listed {
                path,
                class: stands_for.map_or_else(own, Into::into),
                is_placeholder: stands_for.is_some(),
                is_actor: object.cast::<Actor>(objects).is_some(),
                location: places.of(object).map(|transform| transform.location),
                entry,
            });
        }
    }
    listed
}

/// World transforms, each composed once, so that a long chain of attachments takes linear time.
struct Places<'a> {
    objects: &'a Objects,
    known: HashMap<Obj<SceneComponent>, Option<Transform>>,
}

impl Places<'_> {
    fn of(&mut self, object: Obj) -> Option<Transform> {
        let objects = self.objects;
        let mut next = match object.cast::<Actor>(objects) {
            Some(actor) => match actor.root_component(objects) {
                Some(root) => root,
                None => return actor.actor_transform(objects),
            },
            None => object.cast(objects)?,
        };
        let mut chain = Vec::new();
        while let Some(component) = objects.get(next).filter(|_| !self.known.contains_key(&next)) {
            // Entered now, so that a cycle ends.
            self.known.insert(next, None);
            chain.push((next, component.relative_transform));
            next = component.attach_parent();
        }
        let mut world = self.known.get(&next).copied().flatten();
        for (component, relative) in chain.into_iter().rev() {
            world = Some(world.map_or(relative, |parent| relative.then(parent)));
            self.known.insert(component, world);
        }
        world
    }
}
