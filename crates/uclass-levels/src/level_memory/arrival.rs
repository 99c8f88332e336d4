//! Making a level ready to enter a world: what the world remembers of it, its place, and the
//! references into it and out of it.

use std::sync::{Mutex, PoisonError};

use uclass_actor::WorldKind;
use uclass_actor::persist::{RestoreReport, Resumption, Snapshot};
use uclass_actor::prelude::*;
use uclass_asset::engine::{self, Listed, Remembered, Restored, Unpacking};
use uclass_asset::{Diagnostic, FileError, FileExt};
use uclass_core::extend::Column;
use uclass_core::{Obj, Objects};

use super::{departure, emigrants, placement, redirect_in};
use crate::save_games::Worlds;

/// The work on a level before it enters, in slices. Dropping it changes nothing but that level.
#[derive(Debug)]
pub(crate) struct Arrival {
    level: Obj<Level>,
    /// `None` once it has been left beside the level.
    work: Option<Work>,
}

#[derive(Debug)]
struct Work {
    remembered: Option<Obj<Remembered>>,
    /// For a new load of a level that the world remembers.
    unpacking: Option<Unpacking>,
    /// For any other new load.
    unplaced: Vec<Obj>,
    references: engine::Arrival,
}

/// Beside a level whose arrival has been worked out in slices.
struct Prepared(Mutex<Work>);

impl Column for Prepared {}

/// Beside a level that is back, until its actors have started.
struct Returning(Restored);

impl Column for Returning {}

impl Arrival {
    pub(crate) fn new(
        objects: &Objects,
        world: Obj<World>,
        level: Obj<Level>,
        remembered: Option<Obj<Remembered>>,
    ) -> Arrival {
        Arrival { level, work: Some(Work::new(objects, world, level, remembered)) }
    }

    /// Tells whether the level can enter. What is left then takes little time.
    pub(crate) fn step(
        &mut self,
        objects: &mut Objects,
        should_stop: &mut dyn FnMut() -> bool,
    ) -> Result<bool, FileError> {
        if let Some(work) = &mut self.work
            && !work.step(objects, should_stop)?
        {
            return Ok(false);
        }
        self.work.take().map(|work| objects.insert_column(self.level, Prepared(work.into())));
        Ok(true)
    }
}

impl Work {
    fn new(
        objects: &Objects,
        world: Obj<World>,
        level: Obj<Level>,
        remembered: Option<Obj<Remembered>>,
    ) -> Work {
        let is_new = !placement::is_done(objects, level);
        let unpacking =
            remembered.filter(|_| is_new).map(|memory| Unpacking::new(memory, level, &Worlds));
        let unplaced = if is_new && unpacking.is_none() {
            objects.subobjects(level).collect()
        } else {
            Vec::new()
        };
        Work { remembered, unpacking, unplaced, references: engine::Arrival::new(level, world) }
    }

    fn step(
        &mut self,
        objects: &mut Objects,
        should_stop: &mut dyn FnMut() -> bool,
    ) -> Result<bool, FileError> {
        if let (Some(remembered), Some(unpacking)) = (self.remembered, &mut self.unpacking)
            && !(departure::pack(objects, remembered, should_stop)?
                && unpacking.step(objects, should_stop)?)
        {
            return Ok(false);
        }
        while let Some(object) = self.unplaced.pop() {
            placement::place(objects, object);
            if self.unplaced.len().is_multiple_of(4) && should_stop() {
                return Ok(false);
            }
        }
        Ok(self.references.step(objects, should_stop))
    }
}

/// Does all that is left of the level's arrival, and moves it into the world.
pub(super) fn enter(
    objects: &mut Objects,
    world: Obj<World>,
    level: Obj<Level>,
) -> Result<Option<Resumption>, FileError> {
    let mut work = match objects.remove_column::<Prepared>(level) {
        Some(prepared) => prepared.0.into_inner().unwrap_or_else(PoisonError::into_inner),
        None => {
            let remembered = memory_for(objects, world, level);
            Work::new(objects, world, level, remembered)
        }
    };
    work.step(objects, &mut || false)?;
    let mut returning = None;
    if let (Some(remembered), Some(unpacking)) = (work.remembered, work.unpacking) {
        let (snapshot, listed, restored) = unpacking.finish::<Snapshot>(objects)?;
        let snapshot = snapshot.unwrap_or_default();
        if let Some(fault) = snapshot.check_level(objects).errors.first() {
            return Err(FileError::about(objects.file_of(level).unwrap_or_default(), fault));
        }
        let closures = departure::take_closures(objects, remembered);
        returning = Some(Resumption { closures, ..resumption(snapshot, listed) });
        _ = objects.insert_column(level, Returning(restored));
    }
    if work.remembered.is_none() && !placement::is_done(objects, level) {
        emigrants::displace_twins(objects, world, level);
    }
    placement::mark_done(objects, level);
    work.references.finish(objects, work.remembered, &redirect_in(world));
    Ok(returning)
}

/// The stand-in whose place the level takes, if any.
fn memory_for(
    objects: &mut Objects,
    world: Obj<World>,
    level: Obj<Level>,
) -> Option<Obj<Remembered>> {
    match Remembered::of(objects, level) {
        Some(own) if own.world(objects) == world => Some(own),
        Some(in_other_world) => {
            Remembered::forget(objects, in_other_world);
            None
        }
        None if placement::is_done(objects, level)
            || world.kind(objects) == Some(WorldKind::Editor) =>
        {
            None
        }
        None => Remembered::of_file(objects, world, objects.file_of(level)?).first().copied(),
    }
}

pub(crate) fn resumption(snapshot: Snapshot, listed: Listed) -> Resumption {
    let Listed { placed, made, placeholders, only, .. } = listed;
    Resumption { snapshot, placed, made, placeholders, only, ..Resumption::default() }
}

pub(super) fn finish_return(objects: &mut Objects, level: Obj<Level>, report: RestoreReport) {
    if let Some(Returning(restored)) = objects.remove_column(level) {
        finish_restoring(objects, restored, report);
    }
}

/// Returns the warnings, which are logged too.
pub(crate) fn finish_restoring(
    objects: &mut Objects,
    restored: Restored,
    report: RestoreReport,
) -> Vec<Diagnostic> {
    for component in report.detached {
        restored.supersede(objects, component.upcast(), "attach_parent");
    }
    restored.finish(objects, report.warnings)
}
