//! Placing, copying, moving and attaching actors.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use uclass::prelude::*;
use uclass::{Gesture, WorldPhase};

use super::values::archetypes;
use crate::Result;

/// The length of the random part of a name.
const TAG_LENGTH: usize = 6;
/// No vowels, so that no word comes up.
const TAG_LETTERS: &str = "0123456789bcdfghjkmnpqrstvwxz";

/// What actors can be made from.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Class(Class<Actor>),
    /// An actor, or a group of them.
    Template(Obj),
}

impl Source {
    pub(crate) fn name(self, objects: &Objects) -> String {
        match self {
            Source::Class(class) => class.info(objects).map_or("Actor", |info| info.name()).into(),
            Source::Template(template) => objects.name(template).unwrap_or_default().to_string(),
        }
    }

    pub(crate) fn archetype(self, objects: &mut Objects) -> Result<Obj> {
        Ok(match self {
            Source::Class(class) => objects.cdo_of(class)?.upcast(),
            Source::Template(template) => template,
        })
    }
}

pub(crate) fn place(
    objects: &mut Objects,
    level: Obj<Level>,
    source: Source,
    [x, y]: [f32; 2],
) -> Result<Vec<Obj<Actor>>> {
    let (name, archetype) = (source.name(objects), source.archetype(objects)?);
    objects.transaction(&format!("Place {name}"), |objects| {
        let Some(template) = archetype.cast::<Actor>(objects) else {
            let group = objects.create_with(NewObject::<Object>::new().template(archetype))?;
            let members =
                Vec::from_iter(objects.subobjects(group).filter_map(|it| it.cast(objects)));
            adopt(objects, level, &members)?;
            objects.try_destroy(group)?;
            shift(objects, &members, [x, y])?;
            return Ok(members);
        };
        let params = SpawnParams::<Actor>::new()
            .template(template)
            .level(level)
            .unique_name(fresh_name(&name))
            .transform(Transform::from_location([x, y, 0.0]))
            .collision(CollisionHandling::AlwaysSpawn);
        Ok(vec![level.world(objects).spawn_with(objects, params)?])
    })
}

/// Takes actors that are in no world into a level, under new names.
fn adopt(objects: &mut Objects, level: Obj<Level>, actors: &[Obj<Actor>]) -> Result {
    for &actor in actors {
        rename_afresh(objects, actor, actor)?;
        objects.reparent(actor, level)?;
    }
    let world = level.world(objects);
    Ok(actors.iter().try_for_each(|&actor| world.add_actor(objects, actor))?)
}

pub(crate) fn duplicate(
    objects: &mut Objects,
    actors: &[Obj<Actor>],
    offset: f32,
) -> Result<Vec<Obj<Actor>>> {
    objects.transaction(&label("Duplicate", objects, actors), |objects| {
        let copies = objects.duplicate_all(actors)?;
        for (&copy, original) in copies.iter().zip(actors) {
            rename_afresh(objects, copy, *original)?;
            original.world(objects).add_actor(objects, copy)?;
        }
        shift(objects, &copies, [offset, -offset])?;
        Ok(copies)
    })
}

pub(crate) fn delete(objects: &mut Objects, actors: &[Obj<Actor>]) -> Result {
    Ok(objects.transaction(&label("Delete", objects, actors), |objects| {
        actors.iter().try_for_each(|&actor| match actor.is_valid(objects) {
            true => objects.try_destroy(actor),
            false => Ok(()),
        })
    })?)
}

/// Gives actors new transforms. In play that is outside the history, since they end with their world.
pub(crate) fn transform(
    objects: &mut Objects,
    verb: &str,
    changes: &[(Obj<Actor>, Transform)],
    gesture: Gesture,
) -> Result {
    let actors = Vec::from_iter(changes.iter().map(|&(actor, _)| actor));
    let work = |objects: &mut Objects| {
        changes.iter().try_for_each(|&(actor, new)| match actor.is_valid(objects) {
            true => actor.set_actor_transform(objects, new),
            false => Ok(()),
        })
    };
    if actors.iter().any(|it| it.world(objects).phase(objects) == Some(WorldPhase::Playing)) {
        return Ok(work(objects)?);
    }
    Ok(objects.transaction_in(gesture, &label(verb, objects, &actors), work)?)
}

pub(super) fn shift(objects: &mut Objects, actors: &[Obj<Actor>], [x, y]: [f32; 2]) -> Result {
    for actor in topmost(objects, actors) {
        actor.add_actor_offset(objects, [x, y, 0.0])?;
    }
    Ok(())
}

/// Those that do not hang on another of them, and so carry the rest along.
pub(crate) fn topmost(objects: &Objects, actors: &[Obj<Actor>]) -> Vec<Obj<Actor>> {
    let all = HashSet::<_>::from_iter(actors.iter().copied());
    let parent = |actor: &Obj<Actor>| actor.attach_parent_actor(objects);
    let is_carried =
        |actor| std::iter::successors(parent(actor), parent).any(|it| all.contains(&it));
    actors.iter().filter(|actor| !is_carried(actor)).copied().collect()
}

/// Attaches actors to another, or detaches them if `target` is a level. Either way they stay where
/// they are, and move to the target's level with all that hangs on them.
pub(crate) fn drop_on(objects: &mut Objects, actors: &[Obj<Actor>], target: Obj) -> Result {
    let parent = target.cast::<Actor>(objects);
    let level = parent.map_or(Some(target), |parent| objects.outer(parent)).unwrap_or_default();
    let verb = match parent {
        Some(_) => "Attach",
        None if actors.iter().all(|&actor| objects.outer(actor) == Some(level)) => "Detach",
        None => "Move",
    };
    objects.transaction(&label(verb, objects, actors), |objects| {
        for actor in topmost(objects, actors) {
            match parent {
                Some(parent) => {
                    [actor, parent].into_iter().try_for_each(|it| give_root(objects, it))?;
                    actor.attach_to_actor(objects, parent, AttachRule::KeepWorld)?;
                }
                None => actor.detach_from_actor(objects, AttachRule::KeepWorld)?,
            }
            let mut moving = vec![actor];
            while let Some(actor) = moving.pop() {
                moving.extend(actor.attached_actors(objects));
                let namesake =
                    objects.subobject_named(level, objects.name(actor).unwrap_or_default());
                if namesake.is_some_and(|other| other != actor.upcast()) {
                    rename_afresh(objects, actor, actor)?;
                }
                if objects.outer(actor) != Some(level) {
                    objects.reparent(actor, level)?;
                }
            }
        }
        Ok(())
    })
}

/// Only scene components can be attached, and many a class has none.
fn give_root(objects: &mut Objects, actor: Obj<Actor>) -> Result {
    if actor.root_component(objects).is_none() {
        let place = actor.actor_transform(objects).unwrap_or_default();
        actor.set_actor_transform(objects, Transform::IDENTITY)?;
        actor.add_component_with(
            objects,
            NewObject::<SceneComponent>::new().unique_name("Root"),
            |_| (),
        )?;
        actor.set_actor_transform(objects, place)?;
    }
    Ok(())
}

/// Runs `on_construction` again for the actors that an edit may have reached, as part of its step.
pub(crate) fn reconstruct(
    objects: &mut Objects,
    world: Obj<World>,
    edited: &[Obj],
    gesture: Gesture,
) -> Result {
    // An edit of an actor's component is left alone, or construction could overwrite it at once.
    let templates = |&object: &Obj| {
        let outers = std::iter::successors(objects.outer(object), |&inner| objects.outer(inner));
        outers.take_while(|&outer| objects.is_template(outer)).chain([object])
    };
    let edited = HashSet::<Obj>::from_iter(edited.iter().flat_map(templates));
    let is_reached =
        |it: &Obj<Actor>| archetypes(objects, it.upcast()).any(|it| edited.contains(&it));
    let actors = Vec::from_iter(world.actors::<Actor>(objects).filter(is_reached));
    Ok(objects.transaction_in(gesture, "Construct", |objects| {
        actors.into_iter().try_for_each(|actor| actor.rerun_construction(objects))
    })?)
}

pub(crate) fn label(verb: &str, objects: &Objects, actors: &[Obj<Actor>]) -> String {
    match actors {
        &[only] => format!("{verb} {}", objects.name(only).unwrap_or_default()),
        _ => format!("{verb} {} actors", actors.len()),
    }
}

/// Names the actor after `model`, with a new random part.
pub(super) fn rename_afresh(objects: &mut Objects, actor: Obj<Actor>, model: Obj<Actor>) -> Result {
    let name = objects.name(model).unwrap_or_default().to_string();
    Ok(objects.rename(actor, fresh_name(stem(&name)))?)
}

/// The name without its random part.
pub(crate) fn stem(name: &str) -> &str {
    let is_tag =
        |tag: &str| tag.len() == TAG_LENGTH && tag.chars().all(|it| TAG_LETTERS.contains(it));
    name.rsplit_once('_').filter(|(_, tag)| is_tag(tag)).map_or(name, |(stem, _)| stem)
}

/// A name such as `Knight_k3x9q2`. With counted names, two people who each add a knight on their own
/// branch would both add `Knight_7`.
fn fresh_name(stem: &str) -> String {
    let (random, letters) = (RandomState::new(), TAG_LETTERS.as_bytes());
    // The first is no digit, or a name could end in a number, which a store would count on from.
    let letter = |at| {
        let letters = if at == 0 { &letters[10..] } else { letters };
        char::from(letters[random.hash_one(at) as usize % letters.len()])
    };
    format!("{stem}_{}", String::from_iter((0..TAG_LENGTH).map(letter)))
}
