//! The changes that the editor makes to a level, each as one step of the history.

use std::hash::{BuildHasher, RandomState};

use uclass::Gesture;
use uclass::prelude::*;
use uclass_egui::Edited;

use crate::{Document, Result};

/// What an actor can be made from: a class, or a template of it.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub(crate) class: Class<Actor>,
    pub(crate) template: Option<Obj<Actor>>,
}

impl Source {
    pub(crate) fn name(self, objects: &Objects) -> String {
        match self.template.and_then(|it| objects.name(it)) {
            Some(name) => name.to_string(),
            None => self.class.info(objects).map_or("Actor", |info| info.name()).into(),
        }
    }

    pub(crate) fn archetype(self, objects: &mut Objects) -> Result<Obj<Actor>> {
        Ok(self.template.map_or_else(|| objects.cdo_of(self.class), Ok)?)
    }
}

pub(crate) fn place(
    Document { objects, world, .. }: &mut Document,
    source: Source,
    [x, y]: [f32; 2],
) -> Result<Obj<Actor>> {
    let name = fresh_name(&source.name(objects));
    let params = SpawnParams::<Actor>::new()
        .template(source.archetype(objects)?)
        .unique_name(&name)
        .transform(Transform::from_location([x, y, 0.0]))
        .collision(CollisionHandling::AlwaysSpawn);
    Ok(objects.transaction(&format!("Place {name}"), |it| world.spawn_with(it, params))?)
}

/// Defines a class in data, and gives its class default object.
pub(crate) fn subclass(
    Document { objects, .. }: &mut Document,
    parent: Class,
    name: &str,
) -> Result<Obj> {
    if objects.classes().any(|it| it.name() == name) {
        return Err(format!("there is a class `{name}` already").into());
    }
    let definition = ClassDefinition::<Object>::new(&format!("game.{name}"), parent);
    Ok(objects.transaction(&format!("New class {name}"), |objects| {
        let class = objects.define_class(definition, |_| Ok(()))?;
        objects.cdo_of(class)
    })?)
}

pub(crate) fn duplicate(
    Document { objects, world, .. }: &mut Document,
    actor: Obj<Actor>,
    offset: f32,
) -> Result<Obj<Actor>> {
    let original = objects.name(actor).unwrap_or_default().to_string();
    let name = fresh_name(original.rsplit_once('_').map_or(&original, |(stem, _)| stem));
    objects.transaction(&label("Duplicate", objects, actor), |objects| {
        let copy = objects.duplicate(actor)?;
        objects.rename(copy, name)?;
        world.add_actor(objects, copy)?;
        let [x, y, _] = actor.actor_transform(objects).unwrap_or_default().location;
        move_to(objects, copy, [x + offset, y - offset])?;
        Ok(copy)
    })
}

pub(crate) fn delete(Document { objects, .. }: &mut Document, actor: Obj<Actor>) -> Result {
    Ok(objects.transaction(&label("Delete", objects, actor), |it| it.try_destroy(actor))?)
}

/// An actor in play is moved outside the history, since it ends with its world.
pub(crate) fn drag(
    Document { objects, world, .. }: &mut Document,
    actor: Obj<Actor>,
    to: [f32; 2],
    gesture: Gesture,
) -> Result {
    if actor.world(objects) != *world {
        return move_to(objects, actor, to);
    }
    objects.transaction_in(gesture, &label("Move", objects, actor), |it| move_to(it, actor, to))
}

/// Runs `on_construction` again for the actors that an edit may have reached, as part of its step.
pub(crate) fn reconstruct(Document { objects, world, .. }: &mut Document, edit: Edited) -> Result {
    let outers = std::iter::successors(Some(edit.object), |&it| objects.outer(it));
    // An edit of an actor's component is left alone, or construction could overwrite it at once.
    let edited: Vec<_> =
        outers.take_while(|&it| it == edit.object || objects.is_template(it)).collect();
    let is_reached = |actor: &Obj<Actor>| {
        let mut origins = std::iter::successors(Some(actor.upcast()), |&it| objects.archetype(it));
        origins.any(|it| edited.contains(&it))
    };
    let actors: Vec<_> = world.actors::<Actor>(objects).filter(is_reached).collect();
    Ok(objects.transaction_in(edit.gesture, "Construct", |objects| {
        actors.into_iter().try_for_each(|actor| actor.rerun_construction(objects))
    })?)
}

fn move_to(objects: &mut Objects, actor: Obj<Actor>, [x, y]: [f32; 2]) -> Result {
    let Some(old) = actor.actor_transform(objects) else { return Ok(()) };
    Ok(actor.set_actor_transform(objects, old.with_location([x, y, old.location[2]]))?)
}

fn label(verb: &str, objects: &Objects, actor: Obj<Actor>) -> String {
    format!("{verb} {}", objects.name(actor).unwrap_or_default())
}

/// A name such as `Knight_k3x9q2`. With counted names, two people who each add a knight on their own
/// branch would both add `Knight_7`.
fn fresh_name(stem: &str) -> String {
    // No vowels, so that no word comes up.
    const LETTERS: &[u8] = b"0123456789bcdfghjkmnpqrstvwxz";
    let random = RandomState::new();
    let letter = |at| char::from(LETTERS[random.hash_one(at) as usize % LETTERS.len()]);
    let tag: String = (0..6).map(letter).collect();
    format!("{stem}_{tag}")
}
