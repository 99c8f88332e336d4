//! `on_construction`, and running it again.

use indexmap::{IndexMap, IndexSet};
use uclass_core::{Class, Obj, Objects, Value};

use super::{ActorScope, Flags, HookRunner, Stage, actor_state, components_in};
use crate::error::check_instance;
use crate::privileged::hooks::check_depth;
use crate::privileged::unchecked;
use crate::{Actor, Component, WorldError, scene};

/// The values that were pinned in a constructed component.
struct PinnedValues {
    old: Obj,
    /// Its path inside the actor.
    name: String,
    class: Class,
    values: Vec<(String, Value)>,
}

impl HookRunner<'_> {
    #[inline]
    pub(super) fn construct(&mut self, scope: &mut ActorScope) {
        let actor = scope.actor;
        let Some(state) = self.active(actor) else { return };
        let not_due = Flags::CONSTRUCTED | Flags::UNFINISHED;
        if state.flags.intersects(not_due) || state.stage < Stage::Registered {
            return;
        }
        state.flags |= Flags::CONSTRUCTED;
        // Saved only for a class with the hook, so that one which gains it later runs it on load.
        if scope.hooks.on_construction.is_some()
            && let Some(actor) = self.objects.get_mut(actor)
        {
            actor.constructed = true;
        }
        self.run_construction(scope);
    }

    #[inline]
    fn run_construction(&mut self, scope: &mut ActorScope) {
        let (actor, hook) = (scope.actor, scope.hooks.on_construction);
        if hook.is_none() {
            return self.hook(actor, "on_construction", hook);
        }
        self.run_construction_hook(scope);
    }

    fn run_construction_hook(&mut self, scope: &ActorScope) {
        let (actor, hook) = (scope.actor, scope.hooks.on_construction);
        let before = scope.components(self.objects);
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
        let made: Vec<_> = components().filter(|component| !before.contains(component)).collect();
        for &component in &made {
            self.objects[component].made_by_construction = true;
            unchecked::unpin_constructed(self.objects, component);
        }
        made.into_iter().for_each(|component| self.catch_up_component(actor, component));
    }

    /// Destroys the components that `on_construction` made, in this actor or in its original.
    pub(crate) fn destroy_constructed(&mut self, actor: Obj<Actor>) {
        let mut doomed = constructed(self.objects, actor);
        // The root goes last, or each of its children in turn would inherit all the others.
        let root = scene::root_of(self.objects, actor).map(Obj::upcast);
        doomed.sort_by_key(|&component| Some(component) == root);
        doomed.into_iter().for_each(|component| self.destroy(component));
    }
}

pub(crate) fn rerun_construction(
    objects: &mut Objects,
    actor: Obj<Actor>,
) -> Result<(), WorldError> {
    check_instance(objects, actor)?;
    check_depth()?;
    let refuse = |reason| Err(WorldError::refused(objects, "construct again", actor, reason));
    let world = match actor_state(objects, actor).map(|state| &state.record) {
        Some(state) if state.flags.intersects(Flags::CONSTRUCTING | Flags::BEGINNING) => {
            return refuse("its `on_construction` or a `begin_play` is running");
        }
        Some(state) if state.is_active() && state.flags.contains(Flags::CONSTRUCTED) => state.world,
        _ => return refuse("it has not been constructed in a world"),
    };
    let placement = scene::placement_of(objects, actor);
    let old = constructed(objects, actor);
    let edits: Vec<_> =
        old.iter().filter_map(|&component| PinnedValues::new(objects, actor, component)).collect();
    let attachments = scene::attachments_to_other_actors(objects, &old);
    HookRunner::run_holding(objects, world, |runner| {
        let Some(state) = runner.active(actor) else { return };
        state.flags |= Flags::CONSTRUCTING;
        runner.destroy_constructed(actor);
        runner.run_construction(&mut ActorScope::new(runner.objects, actor, world));
        let Some(state) = runner.active(actor) else { return };
        state.flags -= Flags::CONSTRUCTING;

        let successors = restore(runner.objects, actor, edits);
        let successor = |old: Obj| successors.get(&old).copied().unwrap_or(old);
        scene::restore_attachments(runner.objects, attachments, successor);
        if let Some(placement) = placement {
            scene::restore_placement(runner.objects, actor, placement);
        }
    });
    Ok(())
}

fn constructed(objects: &Objects, actor: Obj<Actor>) -> Vec<Obj<Component>> {
    components_in(objects, actor.upcast())
        .filter(|&component| objects[component].made_by_construction)
        .collect()
}

impl PinnedValues {
    fn new(
        objects: &Objects,
        actor: Obj<Actor>,
        component: Obj<Component>,
    ) -> Option<PinnedValues> {
        let pinned = objects
            .overrides(component)
            .ok()?
            .into_iter()
            .filter(|overridden| overridden.is_pinned);
        let value = |path: String| Some((path.clone(), objects.get_value(component, &path).ok()?));
        Some(PinnedValues {
            old: component.upcast(),
            name: objects.path(component)?.split_off(objects.path(actor)?.len() + 1),
            class: objects.class_of(component)?.upcast(),
            values: pinned.filter_map(|overridden| value(overridden.path)).collect(),
        })
    }
}

/// Applies each old component's edits to the new one of its name and class, and pairs the two.
fn restore(
    objects: &mut Objects,
    actor: Obj<Actor>,
    edits: Vec<PinnedValues>,
) -> IndexMap<Obj, Obj> {
    let successor = |edits: &PinnedValues| {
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
                HookRunner::warn("keeping an edited value", &error);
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
            members.iter_mut().for_each(|(_, record)| redirect(record, target));
        }
        _ => {}
    }
}
