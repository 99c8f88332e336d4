//! Destroying the actors whose `PendingSpawn` was dropped. A drop cannot reach the store, so it leaves
//! a note for the end of the frame.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use uclass_core::extend::Column;
use uclass_core::{Obj, Objects};

use crate::lifecycle::{Flags, HookRunner, actor_state};
use crate::{Actor, World};

/// The actors of one world whose tokens have been dropped.
#[derive(Clone, Default)]
struct Dropped(Arc<Mutex<Vec<Obj<Actor>>>>);

impl Column for Dropped {}

impl Dropped {
    fn actors(&self) -> MutexGuard<'_, Vec<Obj<Actor>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gives its actor up when it is dropped, unless it has been redeemed.
pub(super) struct Token {
    actor: Obj<Actor>,
    dropped: Option<Dropped>,
}

impl Token {
    pub(super) fn new(objects: &mut Objects, world: Obj<World>, actor: Obj<Actor>) -> Token {
        let dropped = objects.column::<Dropped>(world).cloned().unwrap_or_else(|| {
            let dropped = Dropped::default();
            // A world that a hook has just destroyed has taken the actor with it.
            _ = objects.insert_column(world, dropped.clone());
            dropped
        });
        Token { actor, dropped: Some(dropped) }
    }

    pub(super) fn redeem(mut self) {
        self.dropped = None;
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        if let Some(dropped) = &self.dropped {
            dropped.actors().push(self.actor);
        }
    }
}

fn is_unfinished(objects: &Objects, actor: Obj<Actor>) -> bool {
    actor_state(objects, actor).is_some_and(|state| state.record.flags.contains(Flags::UNFINISHED))
}

pub(crate) fn is_abandoned(objects: &Objects, world: Obj<World>, actor: Obj<Actor>) -> bool {
    is_unfinished(objects, actor)
        && objects.column::<Dropped>(world).is_some_and(|dropped| dropped.actors().contains(&actor))
}

/// The actors whose [`PendingSpawn`](crate::PendingSpawn) has been dropped. The end of the frame will
/// destroy them, so a save leaves them out.
pub fn abandoned_spawns(objects: &Objects, world: Obj<World>) -> Vec<Obj<Actor>> {
    let dropped = objects.column::<Dropped>(world).map(|dropped| dropped.actors().clone());
    dropped.into_iter().flatten().filter(|&actor| is_unfinished(objects, actor)).collect()
}

impl HookRunner<'_> {
    pub(crate) fn destroy_abandoned_spawns(&mut self, world: Obj<World>) {
        let Some(dropped) = self.objects.column::<Dropped>(world) else { return };
        let actors = std::mem::take(&mut *dropped.actors());
        for actor in actors {
            if is_unfinished(self.objects, actor) {
                self.trace_step(actor, "its `PendingSpawn` was dropped");
                self.destroy(actor);
            }
        }
    }
}
