//! An actor's life span: a timer that destroys it.

use uclass_core::{Obj, Objects};

use super::{Action, LIFE_SPAN, remaining_time, set_timer};
use crate::error::{check_instance, check_time};
use crate::lifecycle::{Flags, actor_state, actor_state_mut};
use crate::world::world_state_mut;
use crate::{Actor, World, WorldError};

pub(crate) fn set_life_span(
    objects: &mut Objects,
    actor: Obj<Actor>,
    seconds: f32,
) -> Result<(), WorldError> {
    check_instance(objects, actor)?;
    check_time("a life span", seconds)?;
    let Some(state) = actor_state_mut(objects, actor).map(|state| &mut state.record) else {
        return Ok(());
    };
    let (world, is_playing) = (state.world, state.flags.contains(Flags::BEGUN));
    let extras = state.extras_mut();
    (extras.life_span, extras.life_left) = (Some(seconds), None);
    if is_playing {
        start_life_span(objects, world, actor);
    }
    Ok(())
}

/// Starts the life span of an actor in play, in place of any that is running.
#[inline]
pub(crate) fn start_life_span(objects: &mut Objects, world: Obj<World>, actor: Obj<Actor>) {
    let initial = objects.get(actor).map_or(0.0, |actor| actor.initial_life_span);
    if initial > 0.0
        || actor_state(objects, actor).is_some_and(|state| state.record.extras.is_some())
    {
        restart_life_span(objects, world, actor, initial);
    }
}

fn restart_life_span(objects: &mut Objects, world: Obj<World>, actor: Obj<Actor>, initial: f32) {
    let Some(state) = actor_state_mut(objects, actor) else { return };
    let extras = state.record.extras.as_deref_mut();
    let (chosen, running) = extras.map_or((None, None), |extras| {
        // Zero would mean living on.
        let left = extras.life_left.take().map(|left| left.max(f32::MIN_POSITIVE));
        (left.or(extras.life_span), extras.life_timer.take())
    });
    // Not `cancel_timer`, which would also end a saved life span that is about to go on.
    if let Some((running, state)) = running.zip(world_state_mut(objects, world)) {
        state.timers.cancel(running);
    }
    let seconds = chosen.unwrap_or(initial);
    if seconds > 0.0 && seconds.is_finite() {
        let timer = set_timer(objects, world, actor, seconds, false, Action::Destroy).ok();
        if let Some(state) = actor_state_mut(objects, actor) {
            state.record.extras_mut().life_timer = timer;
        }
    }
}

pub(crate) fn remaining_life_span(objects: &Objects, actor: Obj<Actor>) -> Option<f32> {
    remaining_time(objects, actor_state(objects, actor)?.record.world, actor.upcast(), LIFE_SPAN)
}
