//! Moving an actor to another level of its world.
//!
//! Its timers, ticks and attachments belong to the world, so a move changes nothing but its outer. That
//! holds only between levels that have come equally far, which is what the checks here see to.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::{Flags, LevelState, Stage, actor_state, editing, is_resumed, level_state};
use crate::Actor;
use crate::world::world_state;

/// What becomes of a request to give an actor another outer.
pub(crate) enum Moving {
    /// It is in no world, and so an object like any other.
    IsPlain,
    Proceeds,
    /// A start-up hook asks for it again in a restore, where the saved level counts.
    IsHeld,
    IsRefused(&'static str),
}

pub(crate) fn on_move_actor(objects: &Objects, actor: Obj, outer: Obj) -> Moving {
    let record = actor_state(objects, retype(actor)).map(|state| &state.record);
    let Some(record) = record.filter(|record| record.flags.contains(Flags::IN_WORLD)) else {
        return Moving::IsPlain;
    };
    let stage = world_state(objects, record.world).map_or(Stage::None, |world| world.stage);
    let home = objects.outer(actor).and_then(|level| level_state(objects, retype(level)));
    let is_half_way = |level: &LevelState| level.passage.is_some() || level.stage < stage;
    Moving::IsRefused(match level_state(objects, retype(outer)) {
        None => "an actor in a world can only move to another level of that world",
        Some(level) if level.world.is_null() => "that level is in no world",
        Some(level) if level.world != record.world => "that level is in another world",
        Some(_) if is_resumed(objects, record.world, actor) == Some(true) => return Moving::IsHeld,
        Some(level) if level.is_leaving => "that level is leaving the world",
        Some(level) if is_half_way(level) => "that level is half way into or out of the world",
        Some(_) if home.is_none_or(|home| home.is_leaving) => "its level is leaving the world",
        Some(_) if home.is_some_and(is_half_way) => {
            "its level is half way into or out of the world"
        }
        Some(_) if !record.is_active() => "it is being destroyed",
        Some(_) if record.stage < stage => "it has not started as far as its world has",
        Some(_) => return Moving::Proceeds,
    })
}

/// An undo or a redo has moved the actor. One of the two levels may have come or gone since the move
/// was first made, so the actor leaves its world or joins one.
pub(crate) fn on_actor_moved(objects: &mut Objects, actor: Obj) {
    let Some(state) = actor_state(objects, retype::<Actor>(actor)) else { return };
    let level = objects.outer(actor).and_then(|level| level_state(objects, retype(level)));
    let world = level.map_or(Obj::null(), |level| level.world);
    if state.record.world != world {
        editing::on_park_actor(objects, actor);
        editing::on_actor_arrival(objects, actor);
    }
    super::resume::note_move(objects, world, retype(actor));
}
