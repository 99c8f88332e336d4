//! A level as its file has it, which both sides load in the same way.
//!
//! The client plays that load. The server only compares its own level with it, to find what play has
//! changed, and so need not have watched the level from its start.

use std::collections::BTreeMap;

use uclass_actor::persist::migrate_placement;
use uclass_actor::prelude::*;
use uclass_asset::Load;
use uclass_core::{Class, Obj, Objects};

use crate::bytes::Put;
use crate::directory::{Reference, name_of, subobjects_of};
use crate::hash::fingerprint;
use crate::messages::transform_bytes;
use crate::schema::{FieldRole, Layouts};
use crate::state::{Capture, Node, patch};

pub(crate) fn load(file: &str) -> Load<Level> {
    Load::file(file).root::<Level>().fresh().apart(Class::of::<Actor>(), |_| {}).without_post_load()
}

/// Puts the actors of a new load in their places, as streaming does, and lists them by name.
pub(crate) fn place(
    objects: &mut Objects,
    level: Obj<Level>,
    offset: Transform,
) -> BTreeMap<String, Obj<Actor>> {
    for actor in level.level_actors::<Actor>(objects) {
        migrate_placement(objects, actor);
        let is_free = actor
            .root_component(objects)
            .is_none_or(|root| objects[root].attach_parent().is_null());
        if let Some(place) =
            actor.actor_transform(objects).filter(|_| is_free && offset != Transform::IDENTITY)
        {
            // What a file gives need not be a valid transform, and then it stays.
            _ = actor.set_actor_transform(objects, place.then(offset));
        }
    }
    level
        .level_actors::<Actor>(objects)
        .map(|actor| (name_of(objects, actor.upcast()), actor))
        .collect()
}

/// Whether two checksums are of the same actors, whatever their values.
pub(crate) fn have_same_actors(one: u64, other: u64) -> bool {
    one >> 32 == other >> 32
}

/// A hash of the replicated actors' names and classes, above one of their values. It leaves out what config and a store's role can change.
pub(crate) fn checksum(
    objects: &Objects,
    layouts: &mut Layouts,
    actors: &BTreeMap<String, Obj<Actor>>,
) -> u64 {
    let mut capture = Capture { objects, now: 0, step: None, name: &mut |_| Reference::Null };
    let (mut names, mut bytes) = (Vec::new(), Vec::new());
    for (name, &actor) in actors {
        let Some(layout) = layouts.of_replicated(objects, actor) else { continue };
        names.text(name);
        names.text(&layout.class);
        bytes.extend(actor.actor_transform(objects).into_iter().flat_map(transform_bytes));
        let parts = subobjects_of(objects, actor).into_iter().map(|(part, _)| part);
        for object in [actor.upcast()].into_iter().chain(parts) {
            let Some(layout) = layouts.of(objects, object) else { continue };
            let fields = layout
                .fields
                .iter()
                .filter(|field| field.role == FieldRole::Marked && !field.is_config);
            for view in fields.filter_map(|field| objects.view(object, &field.path).ok()) {
                let mut node = Node::default();
                capture.value(&mut node, view);
                bytes.extend(patch::to_key(&node));
            }
        }
    }
    fingerprint(&names) << 32 | fingerprint(&bytes) >> 32
}
