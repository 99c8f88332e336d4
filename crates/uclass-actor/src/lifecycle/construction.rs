//! `on_construction`, and running it again.

use indexmap::{IndexMap, IndexSet};
use uclass_core::{Class, Obj, Objects, Value};

use super::{Driver, Flags, Stage, Subject, actor_state, components_in};
use crate::error::check_instance;
use crate::privileged::hooks::check_depth;
use crate::privileged::unchecked;
use crate::{Actor, Component, WorldError, scene};

/// The values that were pinned in a constructed component.
struct Edits {
    old: Obj,
    /// Its path inside the actor.
    name: String,
    class: Class,
    values: Vec<(String, Value)>,
}

impl Driver<'_> {
    #[inline]
    pub(super) fn construct(&mut self, subject: &mut Subject) {
        let actor = subject.actor;
        let Some(state) = self.active(actor) else { return };
        let not_due = Flags::CONSTRUCTED | Flags::UNFINISHED;
        if state.flags.intersects(not_due) || state.stage < Stage::Registered {
            return;
        }
        state.flags |= Flags::CONSTRUCTED;
        // Without the hook there is nothing to remember, and a class that gains one still runs it.
        if subject.hooks.on_construction.is_some()
            && let Some(actor) = self.objects.get_mut(actor)
        {
            actor.constructed = true;
        }
        self.run_construction(subject);
    }

    #[inline]
    fn run_construction(&mut self, subject: &mut Subject) {
        let (actor, hook) = (subject.actor, subject.hooks.on_construction);
        if hook.is_none() {
            return self.hook(actor, "on_construction", hook);
        }
        self.run_construction_hook(subject);
    }

    fn run_construction_hook(&mut self, subject: &Subject) {
        let (actor, hook) = (subject.actor, subject.hooks.on_construction);
        let before = subject.components(self.objects);
        let Some(state) = self.active(actor) else { return };
        state.flags |= Flags::CONSTRUCTING;
        self.hook(actor, "on_construction", hook);
        let Some(state) = self.active(actor) else { return };
        state.flags -= Flags::CONSTRUCTING;

        let components = || components_in(self.objects, actor.upcast());
        if components().eq(before.iter().copied()) {
            return;
        }
        let before: IndexSet<_> = before.into_iter().collect();
        let made: Vec<_> = components().filter(|it| !before.contains(it)).collect();
        for &component in &made {
            self.objects[component].made_by_construction = true;
            // What the hook sets through reflection, it must be free to set otherwise next time.
            unchecked::unpin_constructed(self.objects, component);
        }
        made.into_iter().for_each(|component| self.catch_up_component(actor, component));
    }

    /// Destroys what `on_construction` made, also in the actor that this one is a copy of.
    pub(crate) fn destroy_constructed(&mut self, actor: Obj<Actor>) {
        constructed(self.objects, actor).into_iter().for_each(|component| self.destroy(component));
    }
}

pub(crate) fn rerun_construction(
    objects: &mut Objects,
    actor: Obj<Actor>,
) -> Result<(), WorldError> {
    check_instance(objects, actor)?;
    check_depth()?;
    let refuse = |reason| Err(WorldError::refused(objects, "construct again", actor, reason));
    let world = match actor_state(objects, actor).map(|state| &state.member) {
        Some(state) if state.flags.intersects(Flags::CONSTRUCTING | Flags::BEGINNING) => {
            return refuse("its `on_construction` or a `begin_play` is running");
        }
        Some(state) if state.is_active() && state.flags.contains(Flags::CONSTRUCTED) => state.world,
        _ => return refuse("it has not been constructed in a world"),
    };
    let placement = scene::actor_transform(objects, actor);
    let old = constructed(objects, actor);
    let edits: Vec<_> = old.iter().filter_map(|&it| Edits::new(objects, actor, it)).collect();
    let links = scene::links_to_other_actors(objects, &old);
    Driver::run_holding(objects, world, |driver| {
        let Some(state) = driver.active(actor) else { return };
        state.flags |= Flags::CONSTRUCTING;
        driver.destroy_constructed(actor);
        driver.run_construction(&mut Subject::new(driver.objects, actor, world));
        let Some(state) = driver.active(actor) else { return };
        state.flags -= Flags::CONSTRUCTING;

        let successors = restore(driver.objects, actor, edits);
        let successor = |old: Obj| successors.get(&old).copied().unwrap_or(old);
        scene::restore_links(driver.objects, links, successor);
        if let Some(placement) = placement
            && scene::actor_transform(driver.objects, actor) != Some(placement)
        {
            scene::set_actor_transform(driver.objects, actor, placement);
        }
    });
    Ok(())
}

fn constructed(objects: &Objects, actor: Obj<Actor>) -> Vec<Obj<Component>> {
    components_in(objects, actor.upcast()).filter(|&it| objects[it].made_by_construction).collect()
}

impl Edits {
    fn new(objects: &Objects, actor: Obj<Actor>, component: Obj<Component>) -> Option<Edits> {
        let pinned = objects.overrides(component).ok()?.into_iter().filter(|it| it.is_pinned);
        let value = |path: String| Some((path.clone(), objects.get_value(component, &path).ok()?));
        Some(Edits {
            old: component.upcast(),
            name: objects.path(component)?.split_off(objects.path(actor)?.len() + 1),
            class: objects.class_of(component)?.upcast(),
            values: pinned.filter_map(|it| value(it.path)).collect(),
        })
    }
}

/// Applies each old component's edits to the new one of its name and class, and pairs the two.
fn restore(objects: &mut Objects, actor: Obj<Actor>, edits: Vec<Edits>) -> IndexMap<Obj, Obj> {
    let successor = |edits: &Edits| {
        let new: Obj = objects.find_subobject(actor, &edits.name)?;
        (objects.class_of(new) == Some(edits.class)).then_some((edits.old, new))
    };
    let successors: IndexMap<_, _> = edits.iter().filter_map(successor).collect();
    for edits in edits {
        let Some(&new) = successors.get(&edits.old) else { continue };
        for (path, mut value) in edits.values {
            let target = |old: Obj| successors.get(&old).copied().or(old.cast(objects));
            redirect(&mut value, &|old| target(old).unwrap_or_default());
            if let Err(error) = objects.set_value(new, path.as_str(), &value) {
                Driver::warn("keeping an edited value", &error);
            }
        }
    }
    successors
}

fn redirect(value: &mut Value, target: &dyn Fn(Obj) -> Obj) {
    match value {
        Value::Ref(object) => *object = target(*object),
        Value::Option(Some(inner)) => redirect(inner, target),
        Value::List(items) => items.iter_mut().for_each(|item| redirect(item, target)),
        Value::Map(entries) => entries.iter_mut().for_each(|(key, value)| {
            redirect(key, target);
            redirect(value, target);
        }),
        Value::Struct(members) | Value::Variant(_, members) => {
            members.iter_mut().for_each(|(_, member)| redirect(member, target));
        }
        _ => {}
    }
}
