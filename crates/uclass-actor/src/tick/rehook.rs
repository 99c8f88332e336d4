//! Following a data-defined class that has gained or lost its `tick` while its objects play.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::schedule::{hook_of, start, start_component, stop};
use crate::lifecycle::{Flags, Stage, components_in, level_state, record_of, record_of_mut};
use crate::privileged::hooks::{has_hooks, hook_changes};
use crate::world::{world_members, world_state_mut};
use crate::{Actor, World};

/// Brings the world's lists in line with the store's classes, if any has changed its hooks.
#[inline]
pub(super) fn follow_classes(objects: &mut Objects, world: Obj<World>) {
    let changes = hook_changes(objects);
    if let Some(state) = world_state_mut(objects, world)
        && std::mem::replace(&mut state.schedule.hook_changes, changes) != changes
    {
        for actor in Vec::from_iter(world_members(objects, world)) {
            follow_actor(objects, world, actor);
        }
    }
}

#[cold]
fn follow_actor(objects: &mut Objects, world: Obj<World>, actor: Obj<Actor>) {
    let has_begun =
        record_of(objects, actor.upcast()).is_some_and(|own| own.flags.contains(Flags::BEGUN));
    // A level on its way out has stopped ticking, and looks at the hooks again if it turns back.
    let level = objects.outer(actor).and_then(|level| level_state(objects, retype(level)));
    if !has_begun || level.is_none_or(|level| level.is_leaving) {
        return;
    }
    let is_defined = |objects: &Objects, object: Obj| {
        objects.class_info_of(object).is_some_and(|class| !class.is_native())
    };
    let components = components_in(objects, actor.upcast());
    for component in Vec::from_iter(components.filter(|own| is_defined(objects, own.upcast()))) {
        let is_hooked = has_hooks(objects, component);
        let auto_register = objects[component].auto_register;
        let Some(record) = record_of_mut(objects, component.upcast()) else { continue };
        // A component without hooks has no record of its own, and is as far as its actor.
        if is_hooked && auto_register && record.world.is_null() {
            (record.world, record.stage) = (world, Stage::Begun);
            record.flags |= Flags::CREATED;
        }
        match record.stage == Stage::Begun && hook_of(objects, component.upcast()).is_some() {
            true => start_component(objects, world, component),
            false => stop(objects, component.upcast()),
        }
    }
    if is_defined(objects, actor.upcast()) {
        match hook_of(objects, actor.upcast()) {
            Some(_) => start(objects, world, actor.upcast()),
            None => stop(objects, actor.upcast()),
        }
    }
}
