//! Constructing actors again, and handing what was done to the old components over to the new ones.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use uclass_core::extend::retype;
use uclass_core::{Class, Name, Obj, Object, Objects, Root, Value};

use super::construction::constructed;
use super::{ActorScope, Flags, HookRunner, actor_state, fingerprints};
use crate::component::actor_of;
use crate::error::check_instance;
use crate::privileged::hooks::{actor_hooks, check_depth};
use crate::privileged::unchecked;
use crate::world::world_state_mut;
use crate::{Actor, Component, World, WorldError, scene};

/// What is to outlast a constructed component.
struct Legacy {
    old: Obj,
    /// Its path inside the actor.
    name: String,
    class: Class,
    /// The values that were set in it after construction.
    edits: Vec<(String, Value)>,
    /// Its subobjects that are neither inherited nor components, such as a file's unknown data.
    belongings: Vec<(Name, Root)>,
}

pub(crate) fn rerun_construction(
    objects: &mut Objects,
    actor: Obj<Actor>,
) -> Result<(), WorldError> {
    check_instance(objects, actor)?;
    check_depth()?;
    let world = world_to_construct_in(objects, actor)
        .map_err(|reason| WorldError::refused(objects, "construct again", actor, reason))?;
    HookRunner::run_holding(objects, world, |runner| runner.construct_again(world, &[actor]));
    Ok(())
}

fn world_to_construct_in(objects: &Objects, actor: Obj<Actor>) -> Result<Obj<World>, &'static str> {
    match actor_state(objects, actor).map(|state| &state.record) {
        Some(state) if state.flags.intersects(Flags::CONSTRUCTING | Flags::BEGINNING) => {
            Err("its `on_construction` or a `begin_play` is running")
        }
        Some(state) if state.is_active() && state.flags.contains(Flags::CONSTRUCTED) => {
            Ok(state.world)
        }
        _ => Err("it has not been constructed in a world"),
    }
}

/// Has an editor's next `construct_outdated` look at the actor, whose template may have changed.
/// One without the hook may stand in for a class that this program lacks, and keeps its components.
pub(super) fn doubt_construction(objects: &mut Objects, actor: Obj<Actor>) {
    if objects.get(actor).is_some_and(|actor| !actor.construction.is_empty())
        && let Ok(world) = world_to_construct_in(objects, actor)
        && fingerprints::is_editor(objects, world)
        && actor_hooks(objects, actor).on_construction.is_some()
        && let Some(state) = world_state_mut(objects, world)
    {
        state.doubtful.insert(actor);
    }
}

impl HookRunner<'_> {
    /// Constructs those of the world's doubtful actors again whose templates have changed.
    pub(super) fn construct_outdated(&mut self, world: Obj<World>) {
        let Some(state) = world_state_mut(self.objects, world) else { return };
        let mut actors = Vec::from_iter(std::mem::take(&mut state.doubtful));
        actors.retain(|&actor| {
            world_to_construct_in(self.objects, actor) == Ok(world)
                && fingerprints::is_outdated(self.objects, actor)
        });
        self.construct_again(world, &actors);
    }

    /// The actors are done together, since their components may refer to each other's, and so that
    /// the store is searched for references only once.
    fn construct_again(&mut self, world: Obj<World>, actors: &[Obj<Actor>]) {
        let (mut kept, mut attachments) = (Vec::new(), Vec::new());
        for &actor in actors {
            let old = constructed(self.objects, actor);
            attachments.extend(scene::lasting_attachments(self.objects, &old));
            // Among others, one that hangs from another moves with that one's new components.
            let parent = scene::root_of(self.objects, actor).and_then(|root| {
                actor_of(self.objects, self.objects[root].attach_parent().upcast())
            });
            let placement = scene::placement_of(self.objects, actor)
                .filter(|_| actors.len() == 1 || parent.is_none_or(|parent| parent == actor));
            kept.push((actor, placement, Legacy::of_all(self.objects, actor, &old)));
        }

        let mut successors = IndexMap::new();
        for (actor, _, legacies) in &kept {
            let Some(state) = self.active(*actor) else { continue };
            state.flags |= Flags::CONSTRUCTING;
            for (_, belonging) in legacies.iter().flat_map(|legacy| &legacy.belongings) {
                unchecked::move_belonging(self.objects, belonging.handle(), Obj::null());
            }
            let root = scene::root_of(self.objects, *actor).unwrap_or_default();
            self.destroy_constructed(*actor);
            self.run_construction(&mut ActorScope::new(self.objects, *actor, world));
            let Some(state) = self.active(*actor) else { continue };
            state.flags -= Flags::CONSTRUCTING;
            pair_up(self.objects, *actor, legacies, &mut successors);
            if let Some(&root) = successors.get(&root.upcast::<Object>()) {
                scene::reinstate_root(self.objects, *actor, retype(root));
            }
        }

        if !successors.is_empty() && fingerprints::is_editor(self.objects, world) {
            unchecked::redirect(self.objects, &|old| successors.get(&old).copied());
        }
        let placements: Vec<_> =
            kept.iter().filter_map(|(actor, placement, _)| Some((*actor, (*placement)?))).collect();
        for legacy in kept.into_iter().flat_map(|(_, _, legacies)| legacies) {
            legacy.hand_over(self, &successors);
        }
        let successor = |old: Obj| successors.get(&old).copied().unwrap_or(old);
        scene::restore_attachments(self.objects, attachments, successor);
        for (actor, placement) in placements {
            scene::restore_placement(self.objects, actor, placement);
        }
    }
}

impl Legacy {
    fn of_all(objects: &mut Objects, actor: Obj<Actor>, old: &[Obj<Component>]) -> Vec<Legacy> {
        let as_constructed = fingerprints::of_loaded_values(objects, actor);
        let new = |old: &Obj<Component>| Legacy::new(objects, actor, old.upcast(), &as_constructed);
        let mut legacies: Vec<_> = old.iter().filter_map(new).collect();
        for legacy in &mut legacies {
            let belongs = |inner: &Obj| {
                inner.cast::<Component>(objects).is_none()
                    && !unchecked::is_inherited(objects, *inner)
            };
            for inner in objects.subobjects(legacy.old).filter(belongs).collect::<Vec<_>>() {
                let name = objects.name(inner).unwrap_or_default();
                legacy.belongings.push((name, inner.root(objects)));
            }
        }
        legacies
    }

    fn new(
        objects: &Objects,
        actor: Obj<Actor>,
        old: Obj,
        as_constructed: &IndexSet<&str>,
    ) -> Option<Legacy> {
        let pinned = objects.overrides(old).ok()?.into_iter().filter(|value| value.is_pinned);
        let edit = |path: String| {
            let value = objects.get_value(old, &path).ok()?;
            let is_edit = as_constructed.is_empty()
                || !as_constructed
                    .contains(&*fingerprints::of_value(objects, actor, old, &path, &value));
            is_edit.then_some((path, value))
        };
        Some(Legacy {
            old,
            name: objects.path(old)?.split_off(objects.path(actor)?.len() + 1),
            class: objects.class_of(old)?.upcast(),
            edits: pinned.filter_map(|overridden| edit(overridden.path)).collect(),
            belongings: Vec::new(),
        })
    }

    fn hand_over(self, runner: &mut HookRunner, successors: &IndexMap<Obj, Obj>) {
        let objects = &mut *runner.objects;
        let new = successors.get(&self.old).copied().filter(|new| new.is_valid(objects));
        // What construction or a hook has put in the new one as well is no addition.
        let made: IndexSet<_> = objects
            .subobjects(new.unwrap_or_default())
            .filter(|&inner| !unchecked::is_inherited(objects, inner))
            .map(|inner| objects.class_of(inner))
            .collect();
        for (name, belonging) in self.belongings {
            let belonging = belonging.handle();
            match new.filter(|_| !made.contains(&runner.objects.class_of(belonging))) {
                Some(new) => {
                    unchecked::move_belonging(runner.objects, belonging, new);
                    // It keeps its number if the name is taken.
                    _ = runner.objects.rename(belonging, name);
                }
                None => runner.destroy(belonging),
            }
        }
        let Some(new) = new else { return };
        for (path, mut value) in self.edits {
            let target = |old: Obj| successors.get(&old).copied().or(old.cast(runner.objects));
            redirect(&mut value, &|old| target(old).unwrap_or_default());
            if let Err(error) = runner.objects.set_value(new, path.as_str(), &value) {
                HookRunner::warn("keeping an edited value", &error);
            }
        }
    }
}

/// Pairs each old component with the new one of its name and class. Generated names differ each
/// time, so those of a class are paired in their order.
fn pair_up(
    objects: &Objects,
    actor: Obj<Actor>,
    legacies: &[Legacy],
    successors: &mut IndexMap<Obj, Obj>,
) {
    let is_generated = |name: &str, class: Class| {
        let stem = name.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok());
        stem.is_some_and(|(stem, _)| class.info(objects).is_some_and(|class| class.name() == stem))
    };
    let mut unnamed = IndexMap::<Class, VecDeque<Obj>>::new();
    for new in constructed(objects, actor) {
        if let Some((name, class)) = objects.name(new).zip(objects.class_of(new))
            && is_generated(&name.to_string(), class.upcast())
        {
            unnamed.entry(class.upcast()).or_default().push_back(new.upcast());
        }
    }
    for legacy in legacies {
        let new = match is_generated(&legacy.name, legacy.class) {
            true => unnamed.get_mut(&legacy.class).and_then(VecDeque::pop_front),
            false => objects.find_subobject(actor, &legacy.name),
        };
        let new = new.filter(|&new| objects.class_of(new) == Some(legacy.class));
        successors.extend(new.map(|new| (legacy.old, new)));
    }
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
