//! Making entities what their objects are now.
//!
//! The app's observers run as entities change, and may do anything. So all edits are worked out first,
//! and are applied with every resource in place, each to an entity that may have gone.

use bevy_ecs::name::Name;
use bevy_ecs::prelude::{ChildOf, Children, Entity, EntityWorldMut};
use bevy_ecs::world::World as Ecs;
use bevy_transform::components::Transform as EntityTransform;
use uclass_actor::Transform;
use uclass_core::{Class, Obj};

use super::suspects::Suspects;
use super::{HashMap, Link, Mirrors, ObjectEntities, Place, from_bevy, is_same, to_bevy};
use crate::Game;
use crate::classes::{Edit, RuleSet, Rules};

/// What one entity is to be.
struct Update {
    object: Obj,
    entity: Entity,
    place: Place,
    /// If it has changed.
    name: Option<Name>,
    old_rules: RuleSet,
    rules: RuleSet,
}

pub(super) fn update(ecs: &mut Ecs, suspects: &[Obj]) {
    if suspects.is_empty() {
        return;
    }
    let (updates, unlinked) = ecs.resource_scope::<ObjectEntities, _>(|ecs, mut entities| {
        relink(ecs, &mut entities, suspects)
    });
    let rules = ecs.resource::<Rules>();
    let edits = |of: &Update| rules.edits(ecs, of.object, &of.old_rules, &of.rules);
    let edits: Vec<_> = updates.iter().map(edits).collect();

    for update in &updates {
        if let Ok(mut entity) = ecs.get_entity_mut(update.entity) {
            set_transform(&mut entity, update.place.transform);
        }
    }
    // Transforms come first, since Bevy warns of a parent that has none.
    for update in &updates {
        set_parent(ecs, update.object);
    }
    if updates.iter().any(|update| update.name.is_some()) {
        let orphans = std::mem::take(&mut ecs.resource_mut::<Suspects>().orphans);
        let mut orphans = Vec::from_iter(orphans);
        orphans.sort_unstable();
        orphans.into_iter().for_each(|orphan| set_parent(ecs, orphan));
    }
    despawn(ecs, &unlinked);
    for (Update { object, entity, name, .. }, edits) in updates.into_iter().zip(edits) {
        let introduce = name.map(|name| -> Edit {
            Box::new(move |entity| _ = entity.insert(name).insert_if_new(Mirrors(object)))
        });
        for edit in introduce.into_iter().chain(edits) {
            if let Ok(mut entity) = ecs.get_entity_mut(entity) {
                edit(&mut entity);
            }
        }
    }
}

pub(super) fn despawn_all(ecs: &mut Ecs) {
    let entities = std::mem::take(&mut *ecs.resource_mut::<ObjectEntities>());
    let mut entities: Vec<_> = entities.objects.keys().copied().collect();
    entities.sort_unstable();
    despawn(ecs, &entities);
}

/// Brings the links up to date, and spawns an empty entity for each new one. It also gives the entities
/// that have lost their links.
fn relink(
    ecs: &mut Ecs,
    entities: &mut ObjectEntities,
    suspects: &[Obj],
) -> (Vec<Update>, Vec<Entity>) {
    let (mut updates, mut unlinked) = (Vec::with_capacity(suspects.len()), Vec::new());
    let mut rules_by_class = HashMap::<Class, RuleSet>::default();
    for &object in suspects {
        let game = ecs.resource::<Game>();
        let place = Place::of(&game.objects, game.world, object);
        // An object that has refused to be destroyed with its entity gets another.
        if let Some(entity) = entities.get(object)
            && (place.is_none() || ecs.get::<Mirrors>(entity).is_none())
        {
            entities.links.remove(&object);
            entities.objects.remove(&entity);
            unlinked.push(entity);
        }
        let (Some(place), Some(class)) = (place, game.objects.class_info_of(object)) else {
            continue;
        };
        let rules = rules_by_class.entry(class.class());
        let rules =
            rules.or_insert_with(|| ecs.resource::<Rules>().of(&game.objects, class)).clone();
        let name = game.objects.object_name(object);

        let link = entities.links.entry(object).or_insert_with(|| {
            let entity = ecs.spawn_empty().id();
            entities.objects.insert(entity, object);
            Link { entity, place, name: None, rules: RuleSet::default() }
        });
        let new_name = name.as_ref().filter(|_| name != link.name);
        let new_name = new_name.map(|name| Name::new(name.to_string()));
        (link.place, link.name) = (place, name);
        let old_rules = std::mem::replace(&mut link.rules, rules.clone());
        updates.push(Update {
            object,
            entity: link.entity,
            place,
            name: new_name,
            old_rules,
            rules,
        });
    }
    (updates, unlinked)
}

fn set_transform(entity: &mut EntityWorldMut<'_>, transform: Transform) {
    match entity.get_mut::<EntityTransform>() {
        Some(own) if is_same(from_bevy(&own), transform) => {}
        Some(mut own) => *own = to_bevy(transform),
        None => _ = entity.insert(to_bevy(transform)),
    }
}

fn set_parent(ecs: &mut Ecs, object: Obj) {
    let entities = ecs.resource::<ObjectEntities>();
    let Some(&Link { entity, place, .. }) = entities.links.get(&object) else { return };
    let parent = entities.get(place.parent).filter(|&parent| parent != entity);
    if parent.is_none() && !place.parent.is_null() {
        ecs.resource_mut::<Suspects>().orphans.insert(object);
    }
    if let Ok(mut entity) = ecs.get_entity_mut(entity)
        && entity.get().map(ChildOf::parent) != parent
    {
        match parent {
            Some(parent) => entity.insert(ChildOf(parent)),
            None => entity.remove::<ChildOf>(),
        };
    }
}

/// Despawns the entities with the children that the app has given them, but not those whose objects remain.
fn despawn(ecs: &mut Ecs, unlinked: &[Entity]) {
    let children = unlinked.iter().filter_map(|&entity| ecs.get::<Children>(entity)).flatten();
    let objects = &ecs.resource::<ObjectEntities>().objects;
    let remaining: Vec<_> = children.filter_map(|child| objects.get(child).copied()).collect();
    remaining.into_iter().for_each(|object| set_parent(ecs, object));
    for &entity in unlinked {
        _ = ecs.try_despawn(entity);
    }
}
