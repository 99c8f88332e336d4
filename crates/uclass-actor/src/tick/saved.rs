//! What a snapshot of a world, or of a level that has left it, holds of timers and ticks.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, Weak};

pub(crate) use super::saved_ticking::SavedTicking;
pub use super::timers::Closures;
pub(crate) use super::timers::{SavedTimers, settle_timers};
use crate::World;
use crate::lifecycle::{Flags, actor_state};
use crate::world::world_state_mut;

/// Points the handles that a world keeps outside any property at what `new` gives for them: the
/// arguments of timers, and the tick prerequisites that lead into absent levels.
///
/// Call it when a level is back with new objects, before that level starts.
pub fn redirect(objects: &mut Objects, world: Obj<World>, new: &dyn Fn(Weak) -> Option<Obj>) {
    let new = |old: Weak| new(old).map_or(old, Obj::downgrade);
    if let Some(state) = world_state_mut(objects, world) {
        state.timers.redirect(&new);
        state.schedule.kept.redirect(&new);
    }
}

/// Where an object is with regard to a save of its world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Saved,
    /// It is transient or an abandoned spawn, or inside one.
    Transient,
    /// It is outside the world, or gone.
    Outside,
}

pub(super) fn standing(objects: &Objects, world: Obj<World>, object: Obj) -> Standing {
    let mut is_transient = false;
    for inner in std::iter::successors(Some(object), |&inner| objects.outer(inner)) {
        if inner == world.upcast() {
            return if is_transient { Standing::Transient } else { Standing::Saved };
        }
        // A spawn that may still be finished makes the whole save fail.
        let is_abandoned = actor_state(objects, retype(inner))
            .is_some_and(|state| state.record.flags.contains(Flags::UNFINISHED));
        is_transient |= is_abandoned || objects.is_transient(inner);
    }
    if is_transient { Standing::Transient } else { Standing::Outside }
}
