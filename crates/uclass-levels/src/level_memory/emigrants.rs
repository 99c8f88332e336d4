//! The actors that have moved out of a level which then started afresh. Its file does not make them again.

use uclass_actor::prelude::*;
use uclass_asset::engine::Emigrant;
use uclass_core::extend::Column;
use uclass_core::{Obj, Objects, Weak};

/// Beside a world.
struct Emigrants(Vec<Emigrant>);

impl Column for Emigrants {}

/// Those that are still somewhere.
pub(crate) fn all(objects: &Objects, world: Obj<World>) -> Vec<Emigrant> {
    let all = objects.column::<Emigrants>(world).into_iter().flat_map(|all| &all.0);
    all.filter(|emigrant| emigrant.is_somewhere(objects)).cloned().collect()
}

pub(crate) fn set(objects: &mut Objects, world: Obj<World>, all: Vec<Emigrant>) {
    _ = objects.insert_column(world, Emigrants(all));
}

/// It also drops those that are nowhere, before a reference to one is led to a new namesake.
pub(super) fn add(objects: &mut Objects, world: Obj<World>, mut more: Vec<Emigrant>) {
    more.retain(|emigrant| emigrant.is_somewhere(objects));
    more.extend(all(objects, world));
    set(objects, world, more);
}

pub(super) fn redirect(
    objects: &mut Objects,
    world: Obj<World>,
    new: &dyn Fn(Weak) -> Option<Obj>,
) {
    for emigrant in objects.column_mut::<Emigrants>(world).into_iter().flat_map(|all| &mut all.0) {
        emigrant.object = new(emigrant.object).map_or(emigrant.object, Obj::downgrade);
    }
}

/// For a new load that is about to enter.
pub(super) fn displace_twins(objects: &mut Objects, world: Obj<World>, level: Obj<Level>) {
    let mut all = all(objects, world);
    Emigrant::displace_twins(objects, &mut all, level, world);
    set(objects, world, all);
}
