//! What the file crate asks of a world while it saves, packs and restores objects.

use uclass_actor::persist::{self, Paused, Resumption, Snapshot};
use uclass_actor::prelude::*;
use uclass_asset::engine::{Emigrant, Engine};
use uclass_asset::{Data, Load, Values};
use uclass_core::extend::{OwnedValue, View};
use uclass_core::{Obj, Objects, Property};

use crate::level_memory::{self, placement};
use crate::levels::level_load;
use crate::streaming::{self, Waiting};

/// The `state` of a world's save game. The names of these fields are in saves.
#[derive(Property, Clone, Default)]
pub(super) struct SavedWorld {
    /// The names of the levels. A restore needs them before there are objects for handles to lead to.
    pub(super) levels: Vec<String>,
    pub(super) world: Snapshot,
    pub(super) streaming: Waiting,
    pub(super) emigrants: Vec<Emigrant>,
}

pub(crate) struct Worlds;

impl Engine for Worlds {
    fn state(
        &self,
        objects: &Objects,
        root: Obj,
        warnings: &mut Vec<String>,
    ) -> Result<Option<OwnedValue>, String> {
        if let Some(level) = root.cast(objects) {
            return Ok(Paused::of(objects, level)
                .map(|paused| View::of(paused.snapshot()).to_owned_value()));
        }
        let world = uclass_core::extend::retype::<World>(root);
        let streaming = streaming::waiting(objects, world)?;
        let taken = Snapshot::take(objects, world)
            .and_then(|taken| level_memory::check_savable(objects, world).map(|()| taken));
        let (snapshot, found) = taken.map_err(|error| error.to_string())?;
        warnings.extend(found);
        warnings.extend(level_memory::unsaved(objects, world).into_iter().map(|level| {
            let name = objects.path(level).unwrap_or_default();
            format!(
                "the level `{name}` is not saved, since it is neither in the world nor from a file"
            )
        }));
        let names = world.levels(objects).filter_map(|level| objects.object_name(level));
        let saved = SavedWorld {
            levels: names.map(|name| name.to_string()).collect(),
            world: snapshot,
            emigrants: level_memory::emigrants::all(objects, world),
            streaming,
        };
        Ok(Some(View::of(&saved).to_owned_value()))
    }

    fn left_out(&self, objects: &Objects, root: Obj) -> Vec<Obj> {
        let abandoned = root.cast(objects).map(|world| persist::abandoned_spawns(objects, world));
        abandoned.into_iter().flatten().map(Obj::upcast).collect()
    }

    fn overrule(&self, objects: &Objects, object: Obj, set_saved: &mut dyn FnMut(&str, bool)) {
        persist::as_loaded(objects, object).iter().for_each(|property| set_saved(property, false));
        if let Some((property, has_changed)) = placement::change_since(objects, object) {
            set_saved(property, has_changed);
        }
    }

    fn load(&self, file: &str, path: &str, table: &Values) -> Load {
        // Format 1 has the same list under another key.
        let levels = ["state", "world"].into_iter().find_map(|key| match table.get(key)? {
            Data::Table(state) => state.get("levels"),
            _ => None,
        });
        match levels {
            Some(Data::List(levels)) if levels.iter().any(|level| level.as_str() == Some(path)) => {
                level_load(file).untyped()
            }
            _ => Load::file(file),
        }
    }

    fn loaded(&self, objects: &mut Objects, root: Obj) {
        if let Some(level) = root.cast(objects) {
            placement::mark_done(objects, level);
        } else if let Some(world) = root.cast(objects) {
            // A world has taken its levels in while it loaded, and they are to go to another.
            _ = persist::restore(objects, world, |_| Resumption::default());
        }
    }

    fn place(&self, objects: &mut Objects, object: Obj) {
        placement::place(objects, object);
    }

    fn restarts(&self, objects: &Objects, object: Obj) -> bool {
        let mut outwards = std::iter::successors(Some(object), |&inner| objects.outer(inner));
        outwards.any(|outer| outer.cast::<Level>(objects).is_some())
    }

    fn handle_kept(&self, objects: &mut Objects, staged: Obj, kept: Obj) {
        placement::take_over(objects, staged, kept);
    }
}
