//! What must tick before what. Each linked object has a rank above those of its prerequisites, and
//! the frame runs in the order of ranks.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::schedule::reschedule;
use super::settings::settings_of;
use crate::handles::{enclosing, path_of};
use crate::lifecycle::{Flags, actor_state, record_of, record_of_mut, require_cleanup};
use crate::world::{world_state, world_state_mut};
use crate::{TickGroup, World, WorldError};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub(super) group: TickGroup,
    /// The length of its longest chain of prerequisites within that group.
    depth: u32,
}

impl Rank {
    pub(super) fn first_in(group: TickGroup) -> Rank {
        Rank { group, depth: 0 }
    }
}

#[derive(Default)]
pub(super) struct Prerequisites(IndexMap<Obj, Node>);

#[derive(Default)]
struct Node {
    before: IndexSet<Obj>,
    after: IndexSet<Obj>,
    rank: Rank,
}

impl Prerequisites {
    #[inline]
    pub(super) fn rank(&self, ticker: Obj) -> Option<Rank> {
        self.0.get(&ticker).map(|node| node.rank)
    }

    /// Each linked object with those that tick after it.
    pub(super) fn followers(&self) -> impl Iterator<Item = (Obj, &IndexSet<Obj>)> {
        self.0.iter().map(|(&ticker, node)| (ticker, &node.after))
    }

    /// The objects from `last` back to `first`, if `last` ticks after `first` or is it.
    fn chain(&self, last: Obj, first: Obj) -> Option<Vec<Obj>> {
        // Each object that ticks after `first`, with the one through which it does.
        let mut reached = IndexMap::from([(first, None)]);
        let mut next = 0;
        while !reached.contains_key(&last) {
            let (&earlier, _) = reached.get_index(next)?;
            for &later in self.0.get(&earlier).into_iter().flat_map(|node| &node.after) {
                reached.entry(later).or_insert(Some(earlier));
            }
            next += 1;
        }
        Some(std::iter::successors(Some(last), |later| reached[later]).collect())
    }
}

fn graph(objects: &mut Objects, world: Obj<World>) -> Option<&mut Prerequisites> {
    world_state_mut(objects, world).map(|state| &mut state.schedule.prerequisites)
}

/// The world of an actor or a component that is not on its way out of it.
fn active_world_of(objects: &Objects, ticker: Obj) -> Option<Obj<World>> {
    record_of(objects, ticker).filter(|record| !record.flags.contains(Flags::DESTROYING))?;
    let actor = &actor_state(objects, enclosing(objects, ticker)?)?.record;
    (actor.is_active() && objects.is_owned(ticker)).then_some(actor.world)
}

pub(super) fn add(objects: &mut Objects, later: Obj, earlier: Obj) -> Result<(), WorldError> {
    let refuse = |object, reason| WorldError::refused(objects, "order the tick of", object, reason);
    let world =
        active_world_of(objects, later).ok_or_else(|| refuse(later, "it is not in a world"))?;
    if record_of(objects, earlier).is_none() {
        return Err(refuse(earlier, "it is neither an actor nor a component"));
    } else if active_world_of(objects, earlier) != Some(world) {
        return Err(WorldError::not_in(objects, earlier, world));
    }
    let state = world_state(objects, world);
    if let Some(chain) = state.and_then(|state| state.schedule.prerequisites.chain(earlier, later))
    {
        let chain = [later].into_iter().chain(chain).map(|link| path_of(objects, link)).collect();
        return Err(WorldError::PrerequisiteCycle { chain });
    }
    if let Some(Prerequisites(nodes)) = graph(objects, world) {
        nodes.entry(later).or_default().before.insert(earlier);
        nodes.entry(earlier).or_default().after.insert(later);
    }
    for ticker in [earlier, later] {
        if let Some(state) = record_of_mut(objects, ticker) {
            state.flags |= Flags::IN_TICK_GRAPH;
            state.world = world;
        }
        require_cleanup(objects, retype(ticker));
    }
    update_ranks(objects, world, [earlier, later]);
    Ok(())
}

pub(super) fn remove(objects: &mut Objects, later: Obj, earlier: Obj) -> bool {
    let world = record_of(objects, later).map_or(Obj::null(), |state| state.world);
    let Some(Prerequisites(nodes)) = graph(objects, world) else { return false };
    let was_linked = nodes.get_mut(&later).is_some_and(|node| node.before.swap_remove(&earlier));
    if was_linked {
        nodes[&earlier].after.swap_remove(&later);
        update_ranks(objects, world, [later]);
    }
    was_linked
}

pub(super) fn unlink(objects: &mut Objects, world: Obj<World>, ticker: Obj) {
    let Some(Prerequisites(nodes)) = graph(objects, world) else { return };
    let Some(node) = nodes.swap_remove(&ticker) else { return };
    for earlier in &node.before {
        nodes[earlier].after.swap_remove(&ticker);
    }
    for later in &node.after {
        nodes[later].before.swap_remove(&ticker);
    }
    update_ranks(objects, world, node.after);
}

/// Ranks `tickers` anew, and whatever ticks after one whose rank changes.
pub(super) fn update_ranks(
    objects: &mut Objects,
    world: Obj<World>,
    tickers: impl IntoIterator<Item = Obj>,
) {
    let mut queue = VecDeque::from_iter(tickers);
    while let Some(ticker) = queue.pop_front() {
        let own = Rank::first_in(settings_of(objects, ticker).unwrap_or_default().group);
        let Some(Prerequisites(nodes)) = graph(objects, world) else { return };
        let Some(node) = nodes.get(&ticker) else { continue };
        let behind =
            |earlier: &Obj| Rank { depth: nodes[earlier].rank.depth + 1, ..nodes[earlier].rank };
        let rank = node.before.iter().map(behind).fold(own, Rank::max);
        if rank != node.rank {
            queue.extend(&node.after);
            nodes[&ticker].rank = rank;
            reschedule(objects, world, ticker);
        }
    }
}
