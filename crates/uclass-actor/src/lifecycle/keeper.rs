//! The calls through which another crate remembers a world's levels and works at the edges of frames.

use std::sync::Arc;

use uclass_core::extend::Resource;
use uclass_core::{Obj, ObjectName, Objects};

use super::{HookRunner, RestoreReport, Resumption};
use crate::world::world_state;
use crate::{Actor, Level, World};

/// What the worlds of a store tell the crate that keeps their levels and saves. Each method does
/// nothing by default.
///
/// The calls about levels come while the world is held, so what they ask of it as a whole waits.
#[allow(unused_variables)]
pub trait Keeper: Send + Sync + 'static {
    /// `level` is about to enter `world`. With a [`Resumption`] it starts as that says; without one, as
    /// its own [`Paused`](crate::persist::Paused) says, or else as a new level.
    ///
    /// # Errors
    /// The reason why the level must not enter. A travel has ended the old levels by now, so it logs
    /// the reason and goes on.
    fn entering(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        level: Obj<Level>,
    ) -> Result<Option<Resumption>, String> {
        Ok(None)
    }

    /// A level for which `entering` gave a resumption has started.
    fn resumed(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        level: Obj<Level>,
        report: RestoreReport,
    ) {
    }

    /// `level` has streamed out of `world`, where it had `name`, and has its
    /// [`Paused`](crate::persist::Paused).
    fn left(&self, objects: &mut Objects, world: Obj<World>, level: Obj<Level>, name: ObjectName) {}

    /// `level` is about to be destroyed, by itself or by a travel. None of its actors has ended yet, and
    /// the `travellers` will not. A restore and the end of the world do not call this.
    fn ending(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        level: Obj<Level>,
        travellers: &[Obj<Actor>],
    ) {
    }

    /// A travel has destroyed the old levels, or if it `remembers` them, streamed them out. The actors
    /// that it keeps lie directly in the world until the new level's `entering` is over.
    fn travelling(&self, objects: &mut Objects, world: Obj<World>, remembers: bool) {}

    /// A frame is about to begin. The world is at rest, so it can be saved, restored or changed.
    fn frame_begins(&self, objects: &mut Objects, world: Obj<World>) {}

    /// A frame is over. The world is at rest.
    fn frame_ends(&self, objects: &mut Objects, world: Obj<World>) {}
}

#[derive(Default)]
struct Installed(Option<Arc<dyn Keeper>>);

impl Resource for Installed {}

/// Makes `keeper` that of all the store's worlds, in place of any other.
pub fn set_keeper(objects: &mut Objects, keeper: impl Keeper) {
    objects.resource_mut::<Installed>().0 = Some(Arc::new(keeper));
}

/// Whether the store has a [`Keeper`].
pub fn has_keeper(objects: &Objects) -> bool {
    objects.resource::<Installed>().is_some()
}

impl HookRunner<'_> {
    /// `None` if there is no keeper, or it panics.
    pub(super) fn ask_keeper<R>(
        &mut self,
        ask: impl FnOnce(&dyn Keeper, &mut Objects) -> R,
    ) -> Option<R> {
        let keeper = self.objects.resource::<Installed>()?.0.clone()?;
        self.call(|objects| ask(&*keeper, objects))
    }

    pub(crate) fn frame_begins(&mut self, world: Obj<World>) {
        self.ask_keeper(|keeper, objects| keeper.frame_begins(objects, world));
    }

    pub(crate) fn frame_ends(&mut self, world: Obj<World>) {
        // The frame may have destroyed its world.
        if world_state(self.objects, world).is_some() {
            self.ask_keeper(|keeper, objects| keeper.frame_ends(objects, world));
        }
    }
}
