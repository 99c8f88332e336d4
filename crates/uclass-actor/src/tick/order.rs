//! Keeping a world's [`TickGraph`] in line with its prerequisites and attachments, and its schedule in
//! line with that graph.

use std::collections::VecDeque;

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::graph::TickGraph;
use super::schedule::{move_to_end, reschedule};
use super::settings::settings_of;
use crate::handles::{enclosing, path_of};
use crate::lifecycle::{
    Flags, actor_state, component_state, record_of, record_of_mut, require_cleanup,
};
use crate::world::world_state_mut;
use crate::{SceneComponent, World, WorldError};

/// How far one change is followed at once.
const EDGES_PER_CHANGE: usize = 16;

fn graph(objects: &mut Objects, world: Obj<World>) -> Option<&mut TickGraph> {
    world_state_mut(objects, world).map(|state| &mut state.schedule.graph)
}

/// The world of an actor or a component that is not on its way out of it.
pub(super) fn active_world_of(objects: &Objects, ticker: Obj) -> Option<Obj<World>> {
    record_of(objects, ticker).filter(|record| !record.flags.contains(Flags::DESTROYING))?;
    let actor = &actor_state(objects, enclosing(objects, ticker)?)?.record;
    (actor.is_active() && objects.is_owned(ticker)).then_some(actor.world)
}

/// Makes sure that the object is taken out of the graph when it leaves its world.
fn mark_as_in_graph(objects: &mut Objects, world: Obj<World>, ticker: Obj) {
    if let Some(record) = record_of_mut(objects, ticker) {
        record.flags |= Flags::IN_TICK_GRAPH;
        record.world = world;
    }
    require_cleanup(objects, retype(ticker));
}

pub(super) fn add_prerequisite(
    objects: &mut Objects,
    later: Obj,
    earlier: Obj,
) -> Result<(), WorldError> {
    let refuse = |object, reason| WorldError::refused(objects, "order the tick of", object, reason);
    let world =
        active_world_of(objects, later).ok_or_else(|| refuse(later, "it is not in a world"))?;
    if record_of(objects, earlier).is_none() {
        return Err(refuse(earlier, "it is neither an actor nor a component"));
    } else if active_world_of(objects, earlier) != Some(world) {
        return Err(WorldError::not_in(objects, earlier, world));
    }
    let Some(graph) = graph(objects, world) else { return Ok(()) };
    let unranked = graph.add_prerequisite(later, earlier).map_err(|chain| {
        let chain = [later].into_iter().chain(chain).map(|link| path_of(objects, link));
        WorldError::PrerequisiteCycle { chain: chain.collect() }
    })?;
    mark_as_in_graph(objects, world, earlier);
    mark_as_in_graph(objects, world, later);
    update_ranks(objects, world, unranked);
    Ok(())
}

pub(super) fn remove_prerequisite(objects: &mut Objects, later: Obj, earlier: Obj) -> bool {
    let world = record_of(objects, later).map_or(Obj::null(), |record| record.world);
    let unranked =
        graph(objects, world).and_then(|graph| graph.remove_prerequisite(later, earlier));
    unranked.map(|unranked| update_ranks(objects, world, unranked)).is_some()
}

/// Gives the graph the present attach parent of a component, if that matters to any tick.
#[inline]
pub(crate) fn follow_attachment(objects: &mut Objects, component: Obj<SceneComponent>) {
    if let Some(record) = component_state(objects, component.upcast())
        && record.flags.intersects(Flags::TICKS | Flags::IN_TICK_GRAPH)
    {
        link_ancestors(objects, record.world, component);
    }
}

/// Goes up the chain of attach parents until the graph has it right.
pub(super) fn link_ancestors(
    objects: &mut Objects,
    world: Obj<World>,
    mut child: Obj<SceneComponent>,
) {
    let mut unranked = Vec::new();
    while let Some(parent) = objects.get(child).map(SceneComponent::attach_parent) {
        let wanted =
            Some(parent.upcast()).filter(|&parent| active_world_of(objects, parent) == Some(world));
        let Some(graph) =
            graph(objects, world).filter(|graph| graph.parent(child.upcast()) != wanted)
        else {
            break;
        };
        unranked.extend(graph.set_parent(child.upcast(), wanted));
        mark_as_in_graph(objects, world, child.upcast());
        let Some(wanted) = wanted else { break };
        mark_as_in_graph(objects, world, wanted);
        unranked.push(wanted);
        child = parent;
    }
    // Parents first, so that each is ranked once.
    update_ranks(objects, world, unranked.into_iter().rev());
}

pub(super) fn remove_from_graph(objects: &mut Objects, world: Obj<World>, ticker: Obj) {
    let Some(graph) = graph(objects, world) else { return };
    let unranked = graph.remove(ticker);
    update_ranks(objects, world, unranked);
}

/// Ranks `tickers` anew, and whatever ticks after one whose rank changes.
///
/// What would take long is left to [`settle`], or building a chain from its end would be quadratic.
pub(super) fn update_ranks(
    objects: &mut Objects,
    world: Obj<World>,
    tickers: impl IntoIterator<Item = Obj>,
) {
    let mut queue = VecDeque::from_iter(tickers);
    let mut allowance = EDGES_PER_CHANGE + 2 * queue.len();
    while let Some(ticker) = queue.pop_front() {
        let Some(graph) = graph(objects, world) else { return };
        match allowance.checked_sub(graph.cost_of_ranking(ticker)) {
            Some(left) => allowance = left,
            None => {
                graph.postponed.extend(graph.rank(ticker).map(|_| ticker));
                continue;
            }
        }
        if update_rank(objects, world, ticker, &mut queue) {
            reschedule(objects, world, ticker);
        }
    }
}

/// Ranks what has been postponed, and moves it to the ends of its lists. A save game can so tell the
/// coming order without ranking anything.
pub(super) fn settle(objects: &mut Objects, world: Obj<World>) {
    let Some(graph) = graph(objects, world).filter(|graph| !graph.postponed.is_empty()) else {
        return;
    };
    let unsettled = graph.unsettled();
    graph.postponed.clear();
    let mut followers = Vec::new();
    for ticker in unsettled {
        update_rank(objects, world, ticker, &mut followers);
        followers.clear();
        move_to_end(objects, world, ticker);
    }
}

/// As [`TickGraph::update_rank`], with the object's present settings.
fn update_rank(
    objects: &mut Objects,
    world: Obj<World>,
    ticker: Obj,
    unranked: &mut impl Extend<Obj>,
) -> bool {
    let group = settings_of(objects, ticker).unwrap_or_default().group;
    let ticks =
        record_of(objects, ticker).is_some_and(|record| record.flags.contains(Flags::TICKS));
    graph(objects, world).is_some_and(|graph| graph.update_rank(ticker, group, ticks, unranked))
}
