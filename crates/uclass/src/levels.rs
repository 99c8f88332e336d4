//! Levels in files: where worlds and files, which know nothing of each other, meet.

use std::path::Path;

use uclass_actor::{Actor, Component, Level, SceneComponent, World, WorldExt};
use uclass_asset::{FileError, FileExt, Load, Loaded};
use uclass_core::{Class, Context, Obj, Object, Objects};

pub(crate) mod sealed {
    pub trait Sealed {}

    impl Sealed for super::Obj<super::World> {}
    impl Sealed for super::Load {}
}

/// The method of a world's handle that loads a level.
pub trait WorldFileExt: sealed::Sealed {
    /// Loads a level and streams it in, as [`add_level`](WorldExt::add_level) does. Each call makes
    /// new actors.
    ///
    /// # Errors
    /// As [`load_file`](FileExt::load_file), and if the world is gone or refuses the level. No object
    /// of the level is left.
    ///
    /// # Panics
    /// If a hook does.
    ///
    /// # Example
    /// ```
    /// # use uclass::{MemoryFiles, prelude::*};
    /// let files = MemoryFiles::new();
    /// files.insert("cave.toml", "format = 1\nobjects.Rock.class = 'Actor'");
    /// let (mut objects, world) = World::for_test();
    /// objects.set_file_source(files);
    ///
    /// let cave = world.load_level(&mut objects, "cave.toml")?.root();
    /// let rock = objects.find_subobject::<Actor>(cave, "Rock").unwrap();
    /// assert!(rock.actor_status(&objects).unwrap().is_playing);
    /// # Ok::<(), uclass::FileError>(())
    /// ```
    fn load_level(
        self,
        cx: &mut (impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<Loaded<Level>, FileError>;
}

impl WorldFileExt for Obj<World> {
    fn load_level(
        self,
        cx: &mut (impl Context + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<Loaded<Level>, FileError> {
        let (objects, path) = (cx.objects_mut(), path.as_ref());
        let refused =
            |error: &dyn std::error::Error| FileError::about(&path.to_string_lossy(), error);
        objects.try_get(self).map_err(|error| refused(&error))?;
        let loaded = objects.load_with(Load::file(path).level())?;
        if let Err(error) = self.add_level(objects, loaded.root()) {
            loaded.root().destroy(objects);
            return Err(refused(&error));
        }
        Ok(loaded)
    }
}

/// Turns a [`Load`] into that of a level.
pub trait LoadLevelExt: sealed::Sealed {
    /// Loads the file as a [`fresh`](Load::fresh) level, to be added to a world or travelled to.
    ///
    /// Its placeholders are actors and components, so that a tool can show and move them.
    fn level(self) -> Load<Level>;
}

impl LoadLevelExt for Load {
    fn level(self) -> Load<Level> {
        self.root::<Level>().fresh().stand_in(stand_in)
    }
}

/// Guesses what an object of an unknown class is from its place and its values.
fn stand_in(objects: &Objects, outer: Obj, has_value: &dyn Fn(&str) -> bool) -> Class {
    if outer.cast::<Level>(objects).is_some() {
        Class::of::<Actor>()
    } else if has_value("relative_transform") || has_value("attach_parent") {
        Class::of::<SceneComponent>()
    } else if outer.cast::<Actor>(objects).is_some() {
        Class::of::<Component>()
    } else {
        Class::of::<Object>()
    }
}
