//! When a world has an index.
//!
//! An index costs something for each change and saves something for each query, so with many moves and
//! few queries a scan is faster. A world therefore starts without one. After some scans it counts the
//! changes for a while, and builds an index if that would have paid. It drops one that has stopped paying,
//! and waits longer before the next trial. All of this counts work, and never reads a clock.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicIsize, AtomicUsize};

use parking_lot::{RwLock, RwLockWriteGuard};
use uclass_core::extend::{ChangeReader, retype};
use uclass_core::{Obj, Objects};

use super::Bounds;
use super::index::{Index, cost};
use crate::lifecycle::{Flags, actor_state};
use crate::world::{WorldState, world_members, world_state, world_state_mut};
use crate::{Actor, World};

/// Fewer actors are always scanned.
const FEW_ACTORS: usize = 64;
/// The scans before the first trial, and during each.
const TRIAL_SCANS: usize = 16;
/// What a change is expected to cost an index, as a move does where many actors move.
const EXPECTED_COST: usize = 32;
/// An index may lose as much as this many scans take before it is dropped.
const CREDIT: usize = 64;
/// How many ticks run before the index catches up with them. Their actors are loose meanwhile.
const STRETCH: usize = 16;
/// A longer list of ticks pauses after its first stretch, to see whether its hooks query.
const LONG_LIST: usize = 1024;

/// A world's index, or its way to one.
#[derive(Default)]
pub(crate) struct Spatial {
    phase: Phase,
    /// Since the phase began, or since the index last settled.
    queries: AtomicUsize,
    /// The trials and indices in a row that have not paid. Each doubles the wait for the next.
    setbacks: u32,
}

#[derive(Default)]
enum Phase {
    #[default]
    Scanning,
    Trial {
        reader: ChangeReader,
        actors: usize,
        changes: usize,
    },
    Indexed {
        index: Box<RwLock<Index>>,
        /// What it has saved less what it has cost, in actors that a scan visits.
        balance: AtomicIsize,
    },
}

/// An occasion on which the store can be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    /// Queries may follow.
    BeforeWork,
    /// In the middle of a list of ticks, which is worth following only if they query.
    WithinList,
    /// Both the changes and the queries of a frame have been seen.
    FrameEnd,
    /// The program asks for an index.
    Request,
}

/// The world's actors that may touch `region`, in the world's order. `None` stands for all of them.
pub(crate) fn candidates(
    objects: &Objects,
    world: Obj<World>,
    region: Bounds,
) -> Option<Vec<Obj<Actor>>> {
    let state = world_state(objects, world)?;
    state.spatial.queries.fetch_add(1, Relaxed);
    let Phase::Indexed { index: lock, balance } = &state.spatial.phase else { return None };
    let mut index = lock.read();
    if index.is_behind(objects) {
        drop(index);
        let mut behind = lock.write();
        behind.take_in_changes(objects);
        index = RwLockWriteGuard::downgrade(behind);
    }
    let (found, all) = (index.candidates(region), index.len());
    drop(index);
    let spent = found.as_ref().map_or(all + all / 8, |found| found.len() * cost::CANDIDATE);
    balance.fetch_add(all.cast_signed() - spent.cast_signed(), Relaxed);

    let in_order = |(rank, actor): (u64, Obj<Actor>)| {
        actor_state(objects, actor)?.record.flags.contains(Flags::IN_WORLD).then_some(())?;
        let level = retype(objects.outer(actor)?);
        Some((state.levels.iter().position(|&own| own == level)?, rank, actor))
    };
    let mut found: Vec<_> = found?.into_iter().filter_map(in_order).collect();
    found.sort_unstable_by_key(|&(level, rank, _)| (level, rank));
    Some(found.into_iter().map(|(.., actor)| actor).collect())
}

/// Lets the index catch up, come or go.
#[inline]
pub(crate) fn keep_up(objects: &mut Objects, world: Obj<World>, moment: Moment) {
    let Some(WorldState { spatial, .. }) = world_state_mut(objects, world) else { return };
    if !matches!(spatial.phase, Phase::Scanning)
        || *spatial.queries.get_mut() >= TRIAL_SCANS << spatial.setbacks
        || moment == Moment::Request
    {
        advance(objects, world, moment);
    }
}

/// Keeps up with a list of ticks of which `done` have run, and tells how many may run before the next call.
#[inline]
pub(crate) fn stretch(objects: &mut Objects, world: Obj<World>, done: usize, left: usize) -> usize {
    let Some(WorldState { spatial, .. }) = world_state_mut(objects, world) else { return left };
    let stretch = match (&spatial.phase, *spatial.queries.get_mut()) {
        (Phase::Scanning, 0) => return if done == 0 && left > LONG_LIST { STRETCH } else { left },
        (Phase::Indexed { .. }, 1..) => STRETCH,
        // Doubling pauses a list that does not query only a few times.
        _ => STRETCH.max(done),
    };
    keep_up(objects, world, if done == 0 { Moment::BeforeWork } else { Moment::WithinList });
    stretch
}

#[cold]
fn advance(objects: &mut Objects, world: Obj<World>, moment: Moment) {
    let Some(state) = world_state_mut(objects, world) else { return };
    let mut spatial = std::mem::take(&mut state.spatial);
    spatial.advance(objects, world, moment);
    if let Some(state) = world_state_mut(objects, world) {
        state.spatial = spatial;
    }
}

impl Spatial {
    fn advance(&mut self, objects: &mut Objects, world: Obj<World>, moment: Moment) {
        let queries = *self.queries.get_mut();
        match &mut self.phase {
            Phase::Indexed { .. } if moment == Moment::WithinList && queries == 0 => {}
            Phase::Indexed { index, balance } => {
                let (index, balance) = (index.get_mut(), balance.get_mut());
                index.settle(objects);
                *balance -= std::mem::take(&mut index.work).cast_signed();
                *self.queries.get_mut() = 0;
                let credit = (CREDIT * index.len()).cast_signed();
                if moment == Moment::FrameEnd && *balance < 0 {
                    self.give_up(2, 10);
                } else if moment == Moment::FrameEnd && *balance > credit {
                    (*balance, self.setbacks) = (credit, 0);
                }
            }
            _ if moment == Moment::Request => self.build(objects, world),
            Phase::Scanning => {
                *self.queries.get_mut() = 0;
                let actors = world_members(objects, world).count();
                if actors >= FEW_ACTORS {
                    self.phase =
                        Phase::Trial { reader: ChangeReader::new(objects), actors, changes: 0 };
                }
            }
            Phase::Trial { reader, actors, changes } => {
                *changes = changes.saturating_add(reader.read(objects).len());
                let pays =
                    changes.saturating_mul(EXPECTED_COST) / *actors < queries.max(TRIAL_SCANS);
                if pays && queries >= TRIAL_SCANS {
                    self.build(objects, world);
                } else if !pays && moment == Moment::FrameEnd {
                    self.give_up(1, 4);
                }
            }
        }
    }

    fn build(&mut self, objects: &mut Objects, world: Obj<World>) {
        let index = Index::new(objects, world);
        let balance = AtomicIsize::new((CREDIT / 2 * index.len()).cast_signed());
        self.phase = Phase::Indexed { index: Box::new(RwLock::new(index)), balance };
        *self.queries.get_mut() = 0;
    }

    /// A lost index has cost more than a lost trial, and so counts for more `setbacks`, up to a higher `limit`.
    fn give_up(&mut self, setbacks: u32, limit: u32) {
        let setbacks = (self.setbacks + setbacks).min(limit).max(self.setbacks);
        *self = Spatial { setbacks, ..Spatial::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prelude::*;

    /// Plays frames in which each actor moves or none does, and tells in how many there was an index.
    fn indexed_frames(
        objects: &mut Objects,
        world: Obj<World>,
        moves: bool,
        queries: usize,
    ) -> usize {
        let frame = |_: &usize| {
            for actor in world.actors::<Actor>(objects).filter(|_| moves) {
                actor.add_actor_offset(objects, [0.0, 1.0, 0.0]).unwrap();
            }
            world.tick(objects, 0.1);
            (0..queries).for_each(|_| _ = world.actors_in_radius::<Actor>(objects, [0.0; 3], 1.0));
            matches!(world_state(objects, world).unwrap().spatial.phase, Phase::Indexed { .. })
        };
        (0..60).filter(frame).count()
    }

    #[test]
    fn a_world_has_an_index_only_while_that_pays() {
        let (mut objects, world) = World::for_test();
        for x in 0..100_u8 {
            let place = Transform::from_location([x.into(), 0.0, 0.0]);
            world.spawn::<Actor>(&mut objects, place).unwrap();
        }
        assert_eq!(indexed_frames(&mut objects, world, false, 0), 0);
        assert_eq!(indexed_frames(&mut objects, world, true, 1), 0);
        assert!(indexed_frames(&mut objects, world, true, 100) > 55);
        assert!(indexed_frames(&mut objects, world, true, 0) < 5);
        assert!(indexed_frames(&mut objects, world, false, 4) > 30);
    }
}
