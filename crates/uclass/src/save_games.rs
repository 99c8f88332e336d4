//! Save games of worlds: the objects' part from the asset crate, and the world's own beside it.

use std::path::Path;

use uclass_actor::World;
use uclass_actor::persist::{PathSnapshot as Snapshot, Restoration};
use uclass_asset::engine::{self, Engine, Findings, Finished, Paths};
use uclass_asset::{Diagnostic, FileError, FileExt, Load};
use uclass_core::{Class, Context, Obj, Objects, Root};

use crate::LoadLevelExt;
use crate::levels::sealed::Sealed;

/// The methods of a world's handle that save its game and restore one.
///
/// Call them between frames.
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
    /// Saves the world's levels, actors and singletons, its clock, its timers and its order of ticks.
    /// Of an object that came from a file, it saves only the `save_game` properties.
    ///
    /// Returns a warning for each timer that cannot be saved.
    ///
    /// # Errors
    /// During a frame, while a deferred spawn is unfinished, and as
    /// [`SaveGameExt::save_game`](crate::SaveGameExt::save_game). The old file stays whole.
    #[doc(alias = "SaveGameToSlot")]
    fn save_game(
        self,
        cx: &(impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<Vec<Diagnostic>, FileError>;

    /// Makes this world the one in a save game, and returns the warnings. It loads the levels that it
    /// lacks, and starts to play if the saved one was playing.
    ///
    /// # Errors
    /// If the save has an error, needs a file that does not load, or does not suit this world; during a
    /// frame; and while a transaction is open. The whole save is checked first, so the world is unchanged.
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
}

impl WorldSaveExt for Obj<World> {
    fn save_game(
        self,
        cx: &(impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<Vec<Diagnostic>, FileError> {
        engine::save_game(cx.objects(), self.upcast(), path, |path_of| {
            Snapshot::take(cx.objects(), self, path_of).map_err(|error| error.to_string())
        })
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
        engine::restore_game(
            cx.objects_mut(),
            self.upcast(),
            save,
            |objects, snapshot: Snapshot| {
                snapshot.check_world(objects, self).map_err(|error| error.to_string())?;
                Ok(WorldEngine { world: self, snapshot, restoration: None })
            },
        )
    }
}

/// A world's part in a restore.
struct WorldEngine {
    world: Obj<World>,
    /// `begin` hands it to the restoration.
    snapshot: Snapshot,
    /// There is one from `begin` to `finish`.
    restoration: Option<Restoration>,
}

impl WorldEngine {
    fn is_level(&self, path: &str) -> bool {
        self.snapshot.levels().iter().any(|level| level == path)
    }

    fn restoration(&mut self) -> &mut Restoration {
        self.restoration.as_mut().expect("`begin` comes first")
    }
}

impl Engine for WorldEngine {
    fn load(
        &self,
        objects: &mut Objects,
        file: &str,
        path: &str,
    ) -> Result<(Root, Vec<Diagnostic>), FileError> {
        let (root, warnings) = if self.is_level(path) {
            let loaded = objects.load_with(Load::file(file).level())?;
            (loaded.root().upcast(), loaded.warnings().to_vec())
        } else {
            let loaded = objects.load_with(Load::file(file).fresh())?;
            (loaded.root(), loaded.warnings().to_vec())
        };
        Ok((root.root(objects), warnings))
    }

    fn check(&self, objects: &Objects, class_at: &dyn Fn(&str) -> Option<Class>) -> Findings {
        // A level has to lie directly in the world.
        let is_misplaced = |path: &str| self.is_level(path) && path.contains('/');
        let found =
            self.snapshot.check(objects, |path| class_at(path).filter(|_| !is_misplaced(path)));
        let mut findings = Findings { errors: found.errors, warnings: found.warnings };
        if findings.errors.is_empty() {
            // Loading the save's files has run hooks, which may have changed the world.
            let refusal = self.snapshot.check_world(objects, self.world).err();
            findings.errors.extend(refusal.map(|error| error.to_string()));
        }
        findings
    }

    fn begin(&mut self, objects: &mut Objects) {
        let begun = Restoration::begin(objects, self.world, std::mem::take(&mut self.snapshot));
        self.restoration = Some(begun.expect("`check` has just accepted the world"));
    }

    fn remove(&mut self, objects: &mut Objects, doomed: &[Obj]) {
        self.restoration().remove(objects, doomed);
    }

    fn admit(&mut self, objects: &mut Objects, object: Obj, path: &str) {
        self.restoration().admit(objects, object, path);
    }

    fn start(&mut self, objects: &mut Objects) {
        self.restoration().advance_world(objects);
    }

    fn settle(&mut self, objects: &mut Objects, paths: &Paths) {
        self.restoration().register_components(objects, paths);
    }

    fn finish(&mut self, objects: &mut Objects, paths: &Paths, placeholders: &Paths) -> Finished {
        let restoration = self.restoration.take().expect("`begin` comes first");
        let report = restoration.finish(objects, paths, placeholders);
        let detached =
            report.detached.iter().map(|component| (component.upcast(), "attach_parent"));
        Finished { superseded: detached.collect(), warnings: report.warnings }
    }
}
