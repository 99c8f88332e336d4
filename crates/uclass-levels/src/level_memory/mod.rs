//! A world's memory of the levels that have streamed out.
//!
//! A level that leaves gets a `Remembered` in the world, under its name. Once nobody holds the guard
//! from `remove_level`, the level is packed into that and destroyed. A later load of its file is
//! unpacked from there on its way in.

mod arrival;
mod departure;
pub(crate) mod emigrants;
pub(crate) mod placement;

use std::collections::HashSet;

use uclass_actor::WorldKind;
use uclass_actor::persist::{self, Keeper, RestoreReport, Resumption};
use uclass_actor::prelude::*;
use uclass_asset::engine::{self, Emigrant, Remembered};
use uclass_core::extend::Column;
use uclass_core::{Obj, ObjectName, Objects, Weak};

pub(crate) use arrival::{Arrival, finish_restoring, resumption};
pub(crate) use departure::{Departure, check_savable};

/// Makes the store's worlds remember their levels, and carry out requests at the ends of frames.
pub(crate) fn install(objects: &mut Objects) {
    if !persist::has_keeper(objects) {
        persist::set_keeper(objects, LevelKeeper);
    }
}

/// The stand-in for the level that had that name.
pub(crate) fn remembered(
    objects: &Objects,
    world: Obj<World>,
    name: &str,
) -> Option<Obj<Remembered>> {
    objects.find_subobject(world, name)
}

pub(crate) fn all_remembered(objects: &Objects, world: Obj<World>) -> Vec<Obj<Remembered>> {
    objects.subobjects(world).filter_map(|object| object.cast(objects)).collect()
}

/// Beside a world: the levels that have left it and are still there.
#[derive(Default)]
struct Left {
    /// Those of a game, by their stand-ins.
    to_pack: Vec<Obj<Remembered>>,
    /// Those of an editor, which remembers nothing.
    closed: Vec<Weak<Level>>,
    /// Those of a game that came from no file, so that nothing could load them again.
    without_files: Vec<Weak<Level>>,
}

impl Column for Left {}

fn left_of(objects: &mut Objects, world: Obj<World>) -> Option<&mut Left> {
    if objects.column::<Left>(world).is_none() {
        objects.insert_column(world, Left::default()).ok()?;
    }
    objects.column_mut(world)
}

/// The levels that have left and that the program still holds, but that no save can bring back.
pub(crate) fn unsaved(objects: &Objects, world: Obj<World>) -> Vec<Obj<Level>> {
    let all = objects.column::<Left>(world).into_iter().flat_map(|left| &left.without_files);
    let is_held = |level: &Obj<Level>| {
        level.world(objects).is_null() && engine::is_guarded(objects, level.upcast())
    };
    all.filter_map(|level| level.upgrade(objects)).filter(is_held).collect()
}

/// Passes the handles that the world keeps outside properties to `new`.
fn redirect_in(world: Obj<World>) -> impl Fn(&mut Objects, &dyn Fn(Weak) -> Option<Obj>) {
    move |objects, new| {
        persist::redirect_references(objects, world, new);
        emigrants::redirect(objects, world, new);
    }
}

struct LevelKeeper;

impl Keeper for LevelKeeper {
    fn entering(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        level: Obj<Level>,
    ) -> Result<Option<Resumption>, String> {
        departure::destroy_closed_twins(objects, world, level);
        arrival::enter(objects, world, level).map_err(|error| error.to_string())
    }

    fn resumed(
        &self,
        objects: &mut Objects,
        _: Obj<World>,
        level: Obj<Level>,
        report: RestoreReport,
    ) {
        arrival::finish_return(objects, level, report);
    }

    fn left(&self, objects: &mut Objects, world: Obj<World>, level: Obj<Level>, name: ObjectName) {
        if world.kind(objects) == Some(WorldKind::Editor) {
            left_of(objects, world)
                .into_iter()
                .for_each(|left| left.closed.push(level.downgrade()));
            return;
        }
        // One that was copied with its world has no such mark.
        placement::mark_done(objects, level);
        if engine::source_of(objects, level.upcast()).is_none() {
            let others = unsaved(objects, world).into_iter().filter(|&other| other != level);
            let all = others.chain([level]).map(Obj::downgrade).collect();
            if let Some(left) = left_of(objects, world) {
                left.without_files = all;
            }
            return;
        }
        // An end hook may have given the name to something else.
        let remembered = Remembered::for_tree(objects, level, world, name).or_else(|_| {
            let unique = ObjectName::from(format!("Level{:x}", level.to_bits()));
            Remembered::for_tree(objects, level, world, unique)
        });
        left_of(objects, world)
            .into_iter()
            .for_each(|left| left.to_pack.extend(remembered.iter().flatten()));
    }

    fn ending(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        level: Obj<Level>,
        travellers: &[Obj<Actor>],
    ) {
        if world.kind(objects) != Some(WorldKind::Editor) {
            let travellers: HashSet<Obj> = travellers.iter().map(|actor| actor.upcast()).collect();
            let left = Emigrant::of(objects, level, &|actor| travellers.contains(&actor));
            emigrants::add(objects, world, left);
        }
        engine::Arrival::expect_after_destruction(objects, level);
    }

    fn travelling(&self, objects: &mut Objects, world: Obj<World>, remembers: bool) {
        crate::streaming::cancel_all(objects, world);
        if !remembers {
            all_remembered(objects, world)
                .into_iter()
                .for_each(|level| departure::forget(objects, world, level));
        }
    }

    fn frame_begins(&self, objects: &mut Objects, world: Obj<World>) {
        departure::pack_unguarded(objects, world);
    }

    fn frame_ends(&self, objects: &mut Objects, world: Obj<World>) {
        departure::pack_unguarded(objects, world);
        crate::streaming::run(objects, world);
        crate::save_games::carry_out_requests(objects, world);
    }
}

/// Has the world forget the level of that name, or its loads of that file, and tells whether it had any.
pub(crate) fn forget(objects: &mut Objects, world: Obj<World>, level: &std::path::Path) -> bool {
    let named = level.to_str().and_then(|name| remembered(objects, world, name));
    let levels =
        named.map_or_else(|| Remembered::of_file(objects, world, level), |named| vec![named]);
    levels.iter().for_each(|&level| departure::forget(objects, world, level));
    !levels.is_empty()
}
