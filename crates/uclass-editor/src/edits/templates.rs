//! Making a template from actors.

use uclass::extend::View;
use uclass::prelude::*;

use super::actors::topmost;
use super::values::{redirected, tree, twin};
use crate::Result;
use crate::project::Project;

/// One actor gives a template of its class. Several give a group: a template that holds one for each,
/// with their places, attachments and references among each other. The actors then follow it.
pub(crate) fn make(
    project: &mut Project,
    actors: &[Obj<Actor>],
    name: &str,
    file: &str,
) -> Result<Obj> {
    if project.objects.top_level().any(|top| project.objects.name(top).is_some_and(|it| it == name))
    {
        return Err(format!("there is a template `{name}` already").into());
    }
    project.define(&format!("New template {name}"), file, |objects, save| {
        let new = NewObject::<Object>::new().name(name);
        let (template, members) = match actors {
            &[only] => objects.create_template(new.template(only)).map(|it| (it, vec![it]))?,
            _ => make_group(objects, new, actors)?,
        };
        let pairs = Vec::from_iter(actors.iter().map(|actor| actor.upcast()).zip(members));
        copy_references(objects, &pairs)?;
        for (actor, member) in pairs {
            follow(objects, actor, member)?;
        }
        Ok((template, save.template(template)))
    })
}

/// Gives the group, and its member for each actor.
fn make_group(
    objects: &mut Objects,
    new: NewObject<Object>,
    actors: &[Obj<Actor>],
) -> Result<(Obj, Vec<Obj>)> {
    let holder = objects.create::<Object>();
    let copies = objects.duplicate_into(actors, holder)?;
    let group = objects.create_template(new.template(holder))?;
    let members = copies.iter().map(|copy| twin(objects, holder, group, copy.upcast()));
    let members: Vec<_> =
        members.collect::<Option<_>>().ok_or("a transient actor cannot be in a template")?;
    objects.try_destroy(holder)?;

    // The group's origin is at the last actor, so that an offset on the grid stays on it.
    let tops = topmost(objects, actors);
    let [x, y, _] = tops.last().and_then(|top| top.actor_location(objects)).unwrap_or_default();
    for (&actor, member) in actors.iter().zip(&members) {
        let mut place = actor.actor_transform(objects).unwrap_or_default();
        let parent = actor.attach_parent_actor(objects).filter(|parent| actors.contains(parent));
        match parent.and(actor.root_component(objects)) {
            Some(root) => place = objects[root].relative_transform,
            None => {
                place.location = [place.location[0] - x, place.location[1] - y, place.location[2]]
            }
        }
        let (holder, path) = placement(objects, *member);
        objects.edit_value(holder, path, &View::of(&place).to_value())?;
    }
    Ok((group, members))
}

/// Where an actor's transform is kept.
fn placement(objects: &Objects, actor: Obj) -> (Obj, &'static str) {
    match actor.cast::<Actor>(objects).and_then(|actor| actor.root_component(objects)) {
        Some(root) => (root.upcast(), "relative_transform"),
        None => (actor, "rootless_transform"),
    }
}

/// Points the template's references where the actors' are, as far as that is inside the template. One
/// to any other actor is left out, since the template is for every level.
fn copy_references(objects: &mut Objects, pairs: &[(Obj, Obj)]) -> Result {
    for &(actor, member) in pairs {
        for object in tree(objects, actor) {
            let Some(copy) = twin(objects, actor, member, object) else { continue };
            let map = |target: Obj| {
                let inside =
                    pairs.iter().find_map(|&(it, member)| twin(objects, it, member, target));
                let is_in_level = !target.is_valid(objects) || !target.world(objects).is_null();
                inside.unwrap_or(if is_in_level { Obj::null() } else { target })
            };
            for (path, value) in redirected(objects, object, &map) {
                if objects.get_value(copy, &path)? != value {
                    objects.edit_value(copy, &path, &value)?;
                }
            }
        }
    }
    Ok(())
}

/// The actor keeps only the overrides in which it differs from the template.
fn follow(objects: &mut Objects, actor: Obj, template: Obj) -> Result {
    objects.set_archetype(actor, template)?;
    let (root, transform) = placement(objects, actor);
    for object in tree(objects, actor) {
        let archetype = objects.archetype(object).unwrap_or_default();
        for path in objects.overrides(object)?.into_iter().map(|it| it.path) {
            let is_place = object == root && path.starts_with(transform);
            if !is_place && objects.get_value(object, &path) == objects.get_value(archetype, &path)
            {
                objects.revert(object, &path)?;
            }
        }
    }
    Ok(())
}
