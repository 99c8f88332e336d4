//! Levels in files: where worlds and files, which know nothing of each other, meet.

use std::collections::HashMap;
use std::path::Path;

use uclass_actor::WorldKind;
use uclass_actor::persist::migrate_placement;
use uclass_actor::prelude::*;
use uclass_asset::{FileError, FileExt, Load, Loaded};
use uclass_core::extend::{Pinning, retype};
use uclass_core::{Class, Context, Obj, Object, Objects};

use crate::level_memory::{self, placement};

pub(crate) mod sealed {
    pub trait Sealed {}

    impl Sealed for super::Obj<super::World> {}
    impl Sealed for super::Load {}
}

/// The method of a world's handle that loads a level.
pub trait WorldFileExt: sealed::Sealed {
    /// Loads a level and streams it in, as [`add_level`](WorldExt::add_level) does. If one from
    /// that file has streamed out, it comes back as it left; otherwise the call makes a further instance.
    /// An editor world loads it [for editing](Load::for_editing).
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

    /// Forgets the level of that name, or all from that file, if they have streamed out. The next load
    /// starts afresh, but for the actors that have moved to other levels. Tells whether there were any.
    fn forget_level(self, cx: &mut (impl Context + ?Sized), level: impl AsRef<Path>) -> bool;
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
        let load = level_load(path);
        let is_editor = self.kind(objects) == Some(WorldKind::Editor);
        let loaded = objects.load_with(if is_editor { load.for_editing() } else { load })?;
        if let Err(error) = self.add_level(objects, loaded.root()) {
            loaded.root().destroy(objects);
            return Err(refused(&error));
        }
        Ok(loaded)
    }

    fn forget_level(self, cx: &mut (impl Context + ?Sized), level: impl AsRef<Path>) -> bool {
        level_memory::forget(cx.objects_mut(), self, level.as_ref())
    }
}

/// For a level that a world is about to take in. That runs `post_load`, once the level has what the
/// world remembers of it, and its references to other levels.
pub(crate) fn level_load(path: impl AsRef<Path>) -> Load<Level> {
    Load::file(path).level().without_post_load()
}

/// Turns a [`Load`] into that of a level.
pub trait LoadLevelExt: sealed::Sealed {
    /// Loads the file as a [`fresh`](Load::fresh) level, to be added to a world or travelled to.
    ///
    /// The other levels that it refers to are not loaded: those references lead to their objects while
    /// both are in one world. Its placeholders are actors and components, so that a tool can show and move them.
    fn level(self) -> Load<Level>;
}

impl LoadLevelExt for Load {
    fn level(self) -> Load<Level> {
        self.root::<Level>()
            .fresh()
            .stand_in(stand_in)
            .review(review)
            .apart(Class::of::<Actor>(), level_memory::install)
    }
}

/// Places the actors as a world would, and finds the attachments that it would refuse.
fn review(objects: &mut Objects, level: Obj, live: Obj) -> Vec<(Obj, String)> {
    let offset = live.cast(objects).and_then(|live| placement::applied_offset(objects, live));
    let mut components = Vec::new();
    for actor in retype::<Level>(level).level_actors::<Actor>(objects) {
        let written = objects[actor].rootless_transform();
        migrate_placement(objects, actor);
        if objects[actor].rootless_transform() != written {
            // The place that has moved to the root is still the file's.
            let root = actor.root_component(objects).unwrap_or_default();
            _ = objects.view_mut(root, "relative_transform", Pinning::Pin);
        }
        offset.inspect(|&offset| placement::shift(objects, actor, offset));
        components.extend(actor.components::<SceneComponent>(objects));
    }
    attachment_cycles(objects, &components)
}

/// One component of each cycle, with the message.
fn attachment_cycles(objects: &Objects, all: &[Obj<SceneComponent>]) -> Vec<(Obj, String)> {
    let (mut first_reached_from, mut cycles) = (HashMap::new(), Vec::new());
    for &start in all {
        let mut link = start;
        while let Some(component) = objects.get(link) {
            if let Some(&earlier) = first_reached_from.get(&link) {
                let fault = "it is attached to itself, through a cycle of attachments";
                cycles.extend((earlier == start).then(|| (link.upcast(), fault.into())));
                break;
            }
            first_reached_from.insert(link, start);
            link = component.attach_parent();
        }
    }
    cycles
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
