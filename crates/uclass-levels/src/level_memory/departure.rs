//! Packing and destroying a level that has left its world.

use std::sync::{Mutex, PoisonError};

use uclass_actor::persist::{Closures, Paused};
use uclass_actor::prelude::*;
use uclass_asset::engine::{self, Emigrant, Packing, Remembered};
use uclass_asset::{FileError, FileExt};
use uclass_core::extend::{Column, retype};
use uclass_core::{Obj, Objects};

use super::{all_remembered, emigrants, left_of, redirect_in};
use crate::save_games::Worlds;

/// Beside a stand-in whose level is being packed. Whoever needs that done goes on with it.
struct Underway(Mutex<Packing>);

impl Column for Underway {}

/// Beside a stand-in: the timers of its level that call closures, which no file can hold.
struct KeptClosures(Closures);

impl Column for KeptClosures {}

/// The end of a level that has left its world, in slices.
#[derive(Debug)]
pub(crate) struct Departure {
    level: Obj<Level>,
    remembered: Option<Obj<Remembered>>,
}

impl Departure {
    pub(crate) fn new(objects: &Objects, level: Obj<Level>) -> Departure {
        Departure { level, remembered: Remembered::of(objects, level) }
    }

    /// Tells whether it is over. A level that cannot be packed stays whole, and fails the next save.
    pub(crate) fn step(
        &mut self,
        objects: &mut Objects,
        should_stop: &mut dyn FnMut() -> bool,
    ) -> bool {
        match self.remembered.filter(|remembered| remembered.is_valid(objects)) {
            Some(remembered) => pack(objects, remembered, should_stop).unwrap_or_else(|error| {
                tracing::error!(target: "uclass::files", "a level that has streamed out stays in memory: {error}");
                true
            }),
            // It may have been added again meanwhile.
            None => !self.level.world(objects).is_null() || engine::dismantle(objects, self.level.upcast(), should_stop),
        }
    }
}

/// Tells whether the stand-in's level is packed and gone.
pub(super) fn pack(
    objects: &mut Objects,
    remembered: Obj<Remembered>,
    should_stop: &mut dyn FnMut() -> bool,
) -> Result<bool, FileError> {
    let (world, level) = (
        remembered.world(objects),
        objects.get(remembered).map(Remembered::tree).unwrap_or_default(),
    );
    let mut packing = match objects.remove_column::<Underway>(remembered) {
        Some(underway) => underway.0.into_inner().unwrap_or_else(PoisonError::into_inner),
        None if level.is_valid(objects) => Packing::new(objects, remembered, &Worlds),
        None => return Ok(true),
    };
    let keep_closures = &mut |objects: &mut Objects| {
        let closures = Paused::take(objects, retype(level)).map(Paused::into_closures);
        _ = objects.insert_column(remembered, KeptClosures(closures.unwrap_or_default()));
    };
    let is_done = packing.step(objects, &redirect_in(world), keep_closures, should_stop)?;
    if !is_done {
        _ = objects.insert_column(remembered, Underway(packing.into()));
    }
    Ok(is_done)
}

pub(super) fn take_closures(objects: &mut Objects, remembered: Obj<Remembered>) -> Closures {
    objects.remove_column::<KeptClosures>(remembered).map(|kept| kept.0).unwrap_or_default()
}

/// Packs the levels whose guards have been dropped. That cannot be left to the collector, or the frame in
/// which the references to a level go stale would differ in a restored game.
pub(super) fn pack_unguarded(objects: &mut Objects, world: Obj<World>) {
    let Some(left) = objects.column_mut::<super::Left>(world) else { return };
    let mut waiting = std::mem::take(&mut left.to_pack);
    waiting.retain(|&remembered| {
        let Some(level) = objects.get(remembered).map(Remembered::tree) else { return false };
        let is_guarded = engine::is_guarded(objects, level);
        if !is_guarded && !level.is_null() {
            Departure { level: retype(level), remembered: Some(remembered) }
                .step(objects, &mut || false);
        }
        is_guarded
    });
    left_of(objects, world).into_iter().for_each(|left| left.to_pack.append(&mut waiting));
}

/// Destroys the stand-in, so that its level starts afresh.
pub(super) fn forget(objects: &mut Objects, world: Obj<World>, remembered: Obj<Remembered>) {
    let level = objects.get(remembered).map(Remembered::tree).unwrap_or_default();
    if !engine::is_guarded(objects, level) && level.world(objects) != world {
        // Packing is what notes the references into it.
        _ = pack(objects, remembered, &mut || false);
    }
    let left = Emigrant::of(objects, remembered, &|_| false);
    Remembered::forget(objects, remembered);
    emigrants::add(objects, world, left);
}

/// An editor's references into a level that it has closed keep that alive. They are to lead into the
/// level that it now opens from the same file.
pub(super) fn destroy_closed_twins(objects: &mut Objects, world: Obj<World>, level: Obj<Level>) {
    let Some(left) = objects.column_mut::<super::Left>(world) else { return };
    let mut closed = std::mem::take(&mut left.closed);
    closed.retain(|other| {
        let other = other
            .upgrade(objects)
            .filter(|&other| other != level && other.world(objects).is_null());
        let Some(other) = other else { return false };
        let is_twin =
            objects.file_of(level).is_some_and(|file| objects.file_of(other) == Some(file));
        !(is_twin && !engine::is_guarded(objects, other.upcast()) && other.destroy(objects))
    });
    left_of(objects, world).into_iter().for_each(|left| left.closed.append(&mut closed));
}

/// Fails if a level that has streamed out has a timer that no save can hold.
pub(crate) fn check_savable(objects: &Objects, world: Obj<World>) -> Result<(), WorldError> {
    all_remembered(objects, world).into_iter().try_for_each(|remembered| {
        Paused::of(objects, retype(objects[remembered].tree()))
            .map_or(Ok(()), Paused::check_savable)?;
        objects.column::<KeptClosures>(remembered).map_or(Ok(()), |kept| kept.0.check_savable())
    })
}
