//! Save games of worlds: the objects' part from the asset crate, and the world's own beside it.

mod requests;
mod worlds;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;

use uclass_actor::persist::{self, PathSnapshot};
use uclass_actor::{World, WorldError};
use uclass_asset::engine::{self, Staged};
use uclass_asset::{Diagnostic, FileError, Load, Severity, UnknownData};
use uclass_core::{Context, Obj, Objects};

use crate::levels::sealed::Sealed;
use crate::{level_memory, streaming};
use requests::Request;
use worlds::SavedWorld;

pub use requests::RequestOutcome;
pub(crate) use requests::carry_out_requests;
pub(crate) use worlds::Worlds;

/// The methods of a world's handle that save its game and restore one.
///
/// ```
/// # use uclass::{MemoryFiles, prelude::*};
/// let (mut objects, world) = World::for_test();
/// objects.set_file_source(MemoryFiles::new());
/// world.spawn::<Actor>(&mut objects, Transform::IDENTITY)?;
/// world.tick(&mut objects, 0.5);
/// world.save_game(&objects, "slot.ucb")?;
///
/// let restored = World::create(&mut objects);
/// restored.restore_game(&mut objects, "slot.ucb")?;
/// assert_eq!((restored.time(&objects), restored.actors::<Actor>(&objects).len()), (0.5, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait WorldSaveExt: Sealed {
    /// Saves all that play has changed: in the world's levels, also those that have streamed out, in its
    /// singletons, and in its clock, timers and order of ticks. It returns the warnings.
    ///
    /// # Errors
    /// During a frame and while a streamed level is entering or leaving, where
    /// [`request_save`](Self::request_save) serves; for a timer that calls a
    /// closure which start-up will not set again; while a deferred spawn is unfinished; and as
    /// [`SaveGameExt::save_game`](uclass_asset::SaveGameExt::save_game). The old file stays whole.
    #[doc(alias = "SaveGameToSlot")]
    fn save_game(
        self,
        cx: &(impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<Vec<Diagnostic>, FileError>;

    /// Makes this world the one in a save game, and returns the warnings. All its actors end play,
    /// and the saved ones start with their saved values.
    ///
    /// # Errors
    /// If the save has an error, needs a file that does not load, or does not suit this world; during a
    /// frame; and while a transaction is open. The whole save is checked first, so nothing has changed.
    ///
    /// # Panics
    /// If a hook does, once the restore is complete.
    #[doc(alias = "LoadGameFromSlot")]
    fn restore_game(
        self,
        cx: &mut (impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<Vec<Diagnostic>, FileError>;

    /// As [`restore_game`](Self::restore_game), for a save that is [`strict`](Load::strict),
    /// [read ahead](Load::read_ahead) or a [document](Load::document).
    ///
    /// # Errors
    /// As that, and if a strict restore has a warning.
    fn restore_game_with(
        self,
        cx: &mut (impl Context + ?Sized),
        save: Load,
    ) -> Result<Vec<Diagnostic>, FileError>;

    /// Has the game saved when the frame ends, or between frames when the next one does. Any hook can
    /// call it.
    ///
    /// # Errors
    /// If the world is stale. What comes of the save is a [`RequestOutcome`].
    fn request_save(
        self,
        cx: &mut (impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<(), WorldError>;

    /// As [`request_save`](Self::request_save), for a restore.
    ///
    /// # Errors
    /// If the world is stale.
    fn request_restore(
        self,
        cx: &mut (impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<(), WorldError>;

    /// Takes what has come of the requests since the last call, oldest first. Of those for one path
    /// the world keeps the last save's and the last restore's. Each failure is also logged.
    fn take_request_outcomes(self, cx: &mut (impl Context + ?Sized)) -> Vec<RequestOutcome>;
}

impl WorldSaveExt for Obj<World> {
    fn save_game(
        self,
        cx: &(impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<Vec<Diagnostic>, FileError> {
        engine::save_game(cx.objects(), self.upcast(), path, &Worlds)
    }

    fn restore_game(
        self,
        cx: &mut (impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<Vec<Diagnostic>, FileError> {
        self.restore_game_with(cx, Load::file(path))
    }

    fn restore_game_with(
        self,
        cx: &mut (impl Context + ?Sized),
        save: Load,
    ) -> Result<Vec<Diagnostic>, FileError> {
        restore(cx.objects_mut(), self, save)
    }

    fn request_save(
        self,
        cx: &mut (impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<(), WorldError> {
        requests::add(
            cx.objects_mut(),
            self,
            Request { path: path.as_ref().into(), is_restore: false },
        )
    }

    fn request_restore(
        self,
        cx: &mut (impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<(), WorldError> {
        requests::add(
            cx.objects_mut(),
            self,
            Request { path: path.as_ref().into(), is_restore: true },
        )
    }

    fn take_request_outcomes(self, cx: &mut (impl Context + ?Sized)) -> Vec<RequestOutcome> {
        requests::take_outcomes(cx.objects_mut(), self)
    }
}

fn restore(
    objects: &mut Objects,
    world: Obj<World>,
    save: Load,
) -> Result<Vec<Diagnostic>, FileError> {
    level_memory::install(objects);
    let mut staged = Staged::new(objects, world.upcast(), save, &Worlds)?;
    let saved = checked_state(objects, world, &mut staged).unwrap_or_default();
    let (name, accepted) = (staged.name().to_owned(), staged.accept(objects)?);

    streaming::cancel_all(objects, world);
    let streams = saved.streaming.clone();
    let (waiting, mut restored) = (requests::take_waiting(objects, world), None);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        persist::restore(objects, world, |objects| {
            let (saved, listed, rest) = accepted.commit(objects, saved);
            restored = Some(rest);
            level_memory::emigrants::set(objects, world, saved.emigrants);
            level_memory::resumption(saved.world, listed)
        })
    }));
    let (report, panic) = match outcome {
        Ok(report) => (report.map_err(|error| FileError::about(&name, error))?, None),
        Err(panic) => (Default::default(), Some(panic)),
    };
    let warnings =
        restored.map(|restored| level_memory::finish_restoring(objects, restored, report));
    // The saved game has had the effects of what its start-up asks for.
    requests::set_waiting(objects, world, waiting);
    streaming::set_waiting(objects, world, streams);
    panic.map_or(Ok(warnings.unwrap_or_default()), |panic| resume_unwind(panic))
}

/// It reports what is wrong with the state to `staged`.
fn checked_state(objects: &Objects, world: Obj<World>, staged: &mut Staged) -> Option<SavedWorld> {
    let mut saved = staged.state(objects).or_else(|| {
        let former: PathSnapshot = staged.former_state(objects)?;
        let world = former.into_snapshot(&|path| staged.find(objects, path).unwrap_or_default());
        Some(SavedWorld { world, ..SavedWorld::default() })
    })?;
    let mut findings = saved.world.check(objects, world);
    findings.warnings.extend(saved.world.review_timers(objects, |object| {
        UnknownData::of(objects, object)
            .is_some_and(|data| objects[data].placeholder_for().is_some())
    }));
    findings.errors.into_iter().for_each(|fault| staged.report(objects, Severity::Error, &fault));
    findings
        .warnings
        .into_iter()
        .for_each(|fault| staged.report(objects, Severity::Warning, &fault));
    Some(saved)
}
