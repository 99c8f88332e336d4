//! Taking one request through its phases.
//!
//! ```text
//! in:         Loading ─ Arriving ─ Checking ─ Entering
//! cancelled:  Loading   Discarding            Exiting ─ Departing
//! out:        AboutToExit ─ Exiting ─ Departing
//! soft:       LoadingSoft ─ Resolving
//! ```

use std::mem::replace;
use std::sync::{Mutex, PoisonError};
use std::task::{Poll, ready};

use uclass_actor::WorldKind;
use uclass_actor::persist::{LevelEntry, LevelExit};
use uclass_actor::prelude::*;
use uclass_asset::engine::{Loading, Remembered, dismantle};
use uclass_asset::{FileError, FileExt};
use uclass_core::extend::Pinning;
use uclass_core::{Error, Obj, Object, Objects, Property, Root};

use super::budget::{Meter, StreamBudget};
use super::cycles::CycleSearch;
use super::level_named;
use super::request::{LevelRequest, Request, is_same_file};
use crate::level_memory::{Arrival, Departure, remembered};
use crate::levels::level_load;

pub(super) struct Job {
    world: Obj<World>,
    request: Request,
    phase: Phase,
    /// Its files have been read, or there are none.
    is_ready: bool,
    /// Why it is being taken back.
    error: Option<FileError>,
    pub(super) effort: Effort,
}

/// What a job has had so far. A save holds it, so the names of these fields are in saves.
#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Effort {
    /// The frames in which it has waited for its files.
    frames: u32,
    units: u64,
}

enum Phase {
    LoadingSoft(Loading),
    /// The files of the soft path are there.
    Resolving,
    Loading(Loading<Level>),
    /// The level gets what the world remembers of it. The lock only makes the job `Sync`.
    Arriving(Root<Level>, Box<Mutex<Arrival>>),
    Checking(Root<Level>, CycleSearch),
    /// Its actors register and begin to play.
    Entering(Root<Level>, LevelEntry),
    AboutToExit,
    /// They end their play.
    Exiting(Root<Level>, LevelExit),
    /// It is packed into the world's memory, unless it was new and cancelled, and destroyed. The guard
    /// keeps the world from doing that at once.
    Departing {
        departure: Departure,
        _guard: Root<Level>,
    },
    /// It is destroyed, and the world's memory stays as it is.
    Discarding(Root<Level>),
    Over,
}

impl Job {
    /// Starts to read its files. It changes nothing until its first step.
    pub(super) fn new(objects: &mut Objects, world: Obj<World>, request: Request) -> Job {
        let phase = match &request {
            Request::In(level) => Ok(start_loading(objects, world, level)),
            Request::Out(_) => Ok(Phase::AboutToExit),
            Request::Soft(path) => next_soft_load(objects, path),
        };
        let (phase, error) = phase.map_or_else(|error| (Phase::Over, Some(error)), |ok| (ok, None));
        Job { world, request, phase, is_ready: false, error, effort: Effort::default() }
    }

    /// Takes a new job as far as that of a saved game had come, and tells whether that had begun to work.
    pub(super) fn catch_up(
        &mut self,
        objects: &mut Objects,
        Effort { frames, units }: Effort,
    ) -> bool {
        while self.effort.frames < frames && !self.is_ready {
            self.look_at_files(false);
        }
        let meter = &mut Meter::new(StreamBudget::work(units.try_into().unwrap_or(usize::MAX)));
        if units > 0
            && let Poll::Ready(outcome) = self.step(objects, meter, &|_| true)
        {
            self.error = outcome.err();
        }
        units > 0
    }

    /// To be called once a frame before the first step. Unless the budget is one of time, it goes by
    /// the number of calls and not by the thread that reads.
    pub(super) fn look_at_files(&mut self, is_timed: bool) {
        fn is_read<T: uclass_core::UClass>(loading: &mut Loading<T>, is_timed: bool) -> bool {
            if is_timed { loading.is_read() } else { loading.count_frame() }
        }
        self.effort.frames += u32::from(!self.is_ready);
        self.is_ready = match &mut self.phase {
            Phase::LoadingSoft(loading) => is_read(loading, is_timed),
            Phase::Loading(loading) => is_read(loading, is_timed),
            _ => true,
        };
    }

    pub(super) fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// Whether its level is partly in play.
    pub(super) fn is_half_way(&self) -> bool {
        matches!(self.phase, Phase::Entering(..) | Phase::Exiting(..))
    }

    /// Goes on until the budget is spent. Hooks can change what `is_wanted` says.
    pub(super) fn step(
        &mut self,
        objects: &mut Objects,
        meter: &mut Meter,
        is_wanted: &dyn Fn(&Objects) -> bool,
    ) -> Poll<Result<(), FileError>> {
        let before = meter.spent;
        let outcome = self.run_phases(objects, meter, is_wanted);
        self.effort.units += meter.spent - before;
        outcome
    }

    fn run_phases(
        &mut self,
        objects: &mut Objects,
        meter: &mut Meter,
        is_wanted: &dyn Fn(&Objects) -> bool,
    ) -> Poll<Result<(), FileError>> {
        loop {
            if !is_wanted(objects) {
                self.turn_back(objects);
            }
            if let Phase::Over = self.phase {
                return Poll::Ready(self.error.take().map_or(Ok(()), Err));
            }
            if let Err(error) = ready!(self.run_phase(objects, meter, is_wanted)) {
                self.error = Some(error);
                self.turn_back(objects);
            }
            if meter.spend(1) && !matches!(self.phase, Phase::Over) {
                return Poll::Pending;
            }
        }
    }

    /// Ready when the phase is over, and the next has begun.
    fn run_phase(
        &mut self,
        objects: &mut Objects,
        meter: &mut Meter,
        is_wanted: &dyn Fn(&Objects) -> bool,
    ) -> Poll<Result<(), FileError>> {
        let over = |is_over: bool| if is_over { Poll::Ready(()) } else { Poll::Pending };
        let world = self.world;
        self.phase = match (&mut self.phase, &self.request) {
            (Phase::LoadingSoft(loading), Request::Soft(path)) => {
                let loaded = ready!(loading.step(objects, &mut || meter.spend(1)));
                self.phase = Phase::Over;
                loaded?;
                next_soft_load(objects, path)?
            }
            (Phase::Resolving, Request::Soft(path)) => {
                self.phase = Phase::Over;
                objects.load_object::<Object>(path)?;
                Phase::Over
            }
            (Phase::Loading(loading), Request::In(request)) => {
                let loaded = ready!(loading.step(objects, &mut || meter.spend(1)));
                self.phase = Phase::Over;
                let level = loaded?.root().root(objects);
                if !level.handle().is_valid(objects) {
                    // A restore has finished the load to get at its files, and then been refused.
                    self.phase = start_loading(objects, world, request);
                    return Poll::Pending;
                }
                self.phase = Phase::Discarding(level.clone());
                let arrival = begin_arrival(objects, world, level.handle(), request)?;
                Phase::Arriving(level, Box::new(arrival.into()))
            }
            (Phase::Arriving(level, arrival), _) => {
                let arrival = arrival.get_mut().unwrap_or_else(PoisonError::into_inner);
                ready!(over(arrival.step(objects, &mut || meter.spend(1))?));
                Phase::Checking(level.clone(), CycleSearch::new(objects, level.handle()))
            }
            (Phase::Checking(level, search), Request::In(request)) => {
                let is_over = search.step(objects, &mut || meter.spend(1)).map_err(|component| {
                    let path = objects.path(component).unwrap_or_default();
                    request.error(format_args!("`{path}` is on a cycle of attachments"))
                });
                ready!(over(is_over?));
                Phase::Entering(
                    level.clone(),
                    begin_entry(objects, world, level.handle(), request)?,
                )
            }
            (Phase::Entering(level, entry), _) => {
                ready!(over(entry.step(objects, &mut || meter.spend(1))));
                match is_wanted(objects) {
                    true => Phase::Over,
                    // One of its last hooks has cancelled it.
                    false => begin_exit(objects, world, level.handle()).unwrap_or(Phase::Over),
                }
            }
            (Phase::AboutToExit, Request::Out(name)) => {
                self.phase = Phase::Over;
                let level = level_named(objects, world, name);
                let exit = level.map_or(Ok(Phase::Over), |level| begin_exit(objects, world, level));
                exit.map_err(|error| FileError::about(name, error))?
            }
            (Phase::Exiting(level, exit), _) => {
                ready!(over(exit.step(objects, &mut || meter.spend(1))));
                Phase::Departing {
                    departure: Departure::new(objects, level.handle()),
                    _guard: level.clone(),
                }
            }
            (Phase::Departing { departure, .. }, _) => {
                ready!(over(departure.step(objects, &mut || meter.spend(1))));
                Phase::Over
            }
            (Phase::Discarding(level), _) => {
                ready!(over(dismantle(objects, level.handle().upcast(), &mut || meter.spend(1))));
                Phase::Over
            }
            _ => Phase::Over,
        };
        Poll::Ready(Ok(()))
    }

    /// Turns a level or a file that is coming to going. Any other job goes on.
    fn turn_back(&mut self, objects: &mut Objects) {
        self.phase = match replace(&mut self.phase, Phase::Over) {
            Phase::LoadingSoft(mut loading) => {
                loading.cancel();
                Phase::LoadingSoft(loading)
            }
            Phase::Loading(mut loading) => {
                loading.cancel();
                Phase::Loading(loading)
            }
            Phase::Resolving => Phase::Over,
            Phase::Arriving(level, _) | Phase::Checking(level, _) => Phase::Discarding(level),
            Phase::Entering(level, entry) => {
                entry.cancel(objects).map_or(Phase::Over, |exit| Phase::Exiting(level, exit))
            }
            going => going,
        };
    }

    /// Ends at once what it does outside the world. What is inside, the caller is replacing.
    pub(super) fn abandon(mut self, objects: &mut Objects) {
        match &self.phase {
            Phase::Entering(..) | Phase::AboutToExit | Phase::Exiting(..) => {}
            _ => _ = self.step(objects, &mut Meter::unlimited(), &|_| false),
        }
    }

    /// From 0 to 1, in whichever direction it is going.
    pub(super) fn progress(&self) -> f32 {
        match &self.phase {
            Phase::LoadingSoft(loading) => loading.progress(),
            Phase::Loading(loading) => 0.5 * loading.progress(),
            Phase::Arriving(..) | Phase::Checking(..) => 0.5,
            Phase::Entering(_, entry) => 0.6 + 0.4 * entry.progress(),
            Phase::AboutToExit => 0.0,
            Phase::Exiting(_, exit) => 0.5 * exit.progress(),
            Phase::Departing { .. } | Phase::Discarding(_) => 0.5,
            Phase::Resolving | Phase::Over => 1.0,
        }
    }
}

fn start_loading(objects: &mut Objects, world: Obj<World>, level: &LevelRequest) -> Phase {
    let load = level_load(&level.file);
    let load = if level.is_strict { load.strict() } else { load };
    let is_editor = world.kind(objects) == Some(WorldKind::Editor);
    Phase::Loading(Loading::start(objects, if is_editor { load.for_editing() } else { load }))
}

fn next_soft_load(objects: &mut Objects, path: &str) -> Result<Phase, FileError> {
    Ok(Loading::start_soft(objects, path)?.map_or(Phase::Resolving, Phase::LoadingSoft))
}

/// Gives a level that has been loaded its offset, unless it is to get that from the world's memory.
fn begin_arrival(
    objects: &mut Objects,
    world: Obj<World>,
    level: Obj<Level>,
    request: &LevelRequest,
) -> Result<Arrival, FileError> {
    let memory = remembered(objects, world, &request.name);
    let is_other =
        |memory: Obj<Remembered>| !is_same_file(objects, objects[memory].file(), &request.file);
    if memory.is_some_and(is_other) {
        return Err(request.name_is_taken());
    } else if memory.is_none() && request.offset != objects[level].offset() {
        let offset = objects.view_mut(level, "offset", Pinning::Pin);
        let offset = offset.map_err(|error| request.error(error))?.downcast();
        *offset.expect("a level's offset is a transform") = request.offset;
    }
    Ok(Arrival::new(objects, world, level, memory))
}

fn begin_entry(
    objects: &mut Objects,
    world: Obj<World>,
    level: Obj<Level>,
    request: &LevelRequest,
) -> Result<LevelEntry, FileError> {
    let offset = objects.try_get(level).map_err(|error| request.error(error))?.offset();
    let namesake = objects.find_subobject::<Object>(world, &request.name);
    if offset != request.offset
        || namesake.is_some() && remembered(objects, world, &request.name).is_none()
    {
        return Err(request.name_is_taken());
    }
    // Outside the world another object may have the name. Then the level gets it inside.
    match objects.rename(level, &*request.name) {
        Ok(()) | Err(Error::NameTaken { .. }) => {}
        Err(error) => return Err(request.error(error)),
    }
    let entry = LevelEntry::begin(objects, world, level).map_err(|error| request.error(error))?;
    _ = objects.rename(level, &*request.name);
    Ok(entry)
}

fn begin_exit(
    objects: &mut Objects,
    world: Obj<World>,
    level: Obj<Level>,
) -> Result<Phase, WorldError> {
    let exit = LevelExit::begin(objects, world, level)?;
    Ok(Phase::Exiting(level.root(objects), exit))
}
