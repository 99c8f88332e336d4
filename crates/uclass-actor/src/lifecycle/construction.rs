//! `on_construction`, and running it again.

use indexmap::{IndexMap, IndexSet};
use uclass_core::{Class, Obj, Objects, PropertyFlags, Value};

use super::{
    Driver, Flags, Stage, Subject, actor_state, component_state, component_state_mut, components_in,
};
use crate::error::{check_depth, check_instance};
use crate::{Actor, Component, WorldError, scene};

/// What was changed in a constructed component since its construction.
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
        if let Some(actor) = self.objects.get_mut(actor) {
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
        subject.refresh(self);
        let Some(state) = self.active(actor) else { return };
        state.flags |= Flags::CONSTRUCTING;
        self.hook(actor, "on_construction", hook);
        let Some(state) = self.active(actor) else { return };
        state.flags -= Flags::CONSTRUCTING;

        let components = || components_in(self.objects, actor.upcast());
        if components().eq(subject.parts.iter().map(|part| part.handle)) {
            return;
        }
        let before: IndexSet<_> = subject.parts.iter().map(|part| part.handle).collect();
        let made: Vec<_> = components().filter(|it| !before.contains(it)).collect();
        for &component in &made {
            self.objects[component].made_by_construction = true;
            let values = lasting_values(self.objects, component).map(|(_, value)| value).collect();
            if let Some(state) = component_state_mut(self.objects, component) {
                state.extras_mut().constructed_values = values;
            }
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

/// The component's properties that are not transient, each with a path that finds it.
fn lasting_values(
    objects: &Objects,
    component: Obj<Component>,
) -> impl Iterator<Item = (String, Value)> {
    let class = objects.class_of(component).and_then(|class| objects.class_info(class.upcast()));
    let properties = class.into_iter().flat_map(|it| it.property_link().map(move |own| (it, own)));
    properties.filter_map(move |(class, property)| {
        if property.flags().contains(PropertyFlags::TRANSIENT) {
            return None;
        }
        let path = if class.property(property.name())?.declared_by() == property.declared_by() {
            property.name().to_owned()
        } else {
            format!("{}.{}", objects.class_info(property.declared_by())?.name(), property.name())
        };
        let value = objects.get_value(component, path.as_str()).ok()?;
        Some((path, value))
    })
}

impl Edits {
    fn new(objects: &Objects, actor: Obj<Actor>, component: Obj<Component>) -> Option<Edits> {
        let extras = component_state(objects, component)?.extras.as_deref();
        let constructed = extras.map_or(&[][..], |extras| &extras.constructed_values);
        let values = lasting_values(objects, component).zip(constructed);
        Some(Edits {
            old: component.upcast(),
            name: objects.path(component)?.split_off(objects.path(actor)?.len() + 1),
            class: objects.class_of(component)?.upcast(),
            values: values.filter(|((_, now), then)| now != *then).map(|(now, _)| now).collect(),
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
