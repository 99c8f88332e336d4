//! The lists of what ticks: one for each place in the frame and native class, and another for the
//! objects whose data-defined classes override `tick`.
//!
//! No list grows or shrinks during a frame. The frame shares the one that it is running through, so
//! it need not look the world up again after each hook, and a removal only marks its entry.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Bound;
use std::sync::Arc;

use uclass_core::{ClassInfo, Obj, Objects, This};

use super::entries::Entries;
use super::graph::{Rank, TickGraph};
use super::list::TickLoop;
use super::order;
use super::saved_ticking::Kept;
use super::settings::settings_of;
use crate::lifecycle::{Flags, Record, record_of, record_of_mut};
use crate::privileged::hooks::{TickFields, actor_hooks, component_hooks, has_defined_tick};
use crate::world::world_state_mut;
use crate::{Actor, Component, SceneComponent, TickGroup, World};

#[derive(Default)]
pub(crate) struct Schedule {
    lists: Vec<List>,
    order: BTreeMap<Key, NonZeroU32>,
    /// Each native class's turn among the lists of one rank, by the class's index. Turns are given
    /// out as classes first tick, since indices depend on how the program was linked.
    turns: Vec<Option<u32>>,
    class_count: u32,
    /// The objects to reschedule when the frame is over.
    moved: Vec<Obj>,
    /// A frame is running, so no list may grow or shrink.
    is_frozen: bool,
    pub(super) graph: TickGraph,
    pub(super) kept: Kept,
    /// The store's count of changes to hooks, when the lists were last brought in line with it.
    pub(super) hook_changes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    rank: Rank,
    turn: u32,
    is_defined: bool,
}

struct List {
    hook: TickHook,
    tick_loop: Option<TickLoop>,
    entries: Arc<Entries>,
    removed: usize,
}

/// A class's `tick`, and its own loop over that if it has one.
pub(super) type Ticking = (TickHook, Option<TickLoop>);

#[derive(Clone, Copy)]
pub(super) enum TickHook {
    Actor(fn(&mut This<Actor>, f32)),
    Component(fn(&mut This<Component>, f32)),
}

impl TickHook {
    fn address(self) -> usize {
        match self {
            TickHook::Actor(hook) => hook as usize,
            TickHook::Component(hook) => hook as usize,
        }
    }
}

/// Where an object's entry is.
#[derive(Clone, Copy)]
pub(crate) struct TickSlot {
    /// Counted from one.
    pub(super) list: NonZeroU32,
    pub(super) index: u32,
}

const NOT_SHARED: &str = "only a running frame shares a list";

impl Schedule {
    fn list_mut(&mut self, number: NonZeroU32) -> &mut List {
        &mut self.lists[number.get() as usize - 1]
    }

    fn turn(&mut self, class: usize) -> u32 {
        if self.turns.len() <= class {
            self.turns.resize(class + 1, None);
        }
        *self.turns[class].get_or_insert_with(|| {
            self.class_count += 1;
            self.class_count
        })
    }

    fn list_for(
        &mut self,
        rank: Rank,
        (class, is_defined): (usize, bool),
        (hook, tick_loop): Ticking,
    ) -> NonZeroU32 {
        let turn = self.turn(class);
        *self.order.entry(Key { rank, turn, is_defined }).or_insert_with(|| {
            self.lists.push(List { hook, tick_loop, entries: Arc::default(), removed: 0 });
            NonZeroU32::MIN.saturating_add(self.lists.len() as u32 - 1)
        })
    }

    /// The first list of `group` that comes after `previous` and has something to tick.
    pub(super) fn next_list(
        &self,
        group: TickGroup,
        previous: Option<Key>,
    ) -> Option<(Key, Ticking, Arc<Entries>)> {
        let first =
            Bound::Included(Key { rank: Rank::first_in(group), turn: 0, is_defined: false });
        let rest = self.order.range((previous.map_or(first, Bound::Excluded), Bound::Unbounded));
        rest.take_while(|(key, _)| key.rank.group == group).find_map(|(&key, number)| {
            let list = &self.lists[number.get() as usize - 1];
            (list.removed < list.entries.len())
                .then(|| (key, (list.hook, list.tick_loop), Arc::clone(&list.entries)))
        })
    }

    /// The numbers of the lists, in the order in which a frame runs them.
    pub(super) fn lists_in_order(&self) -> impl Iterator<Item = NonZeroU32> {
        self.order.values().copied()
    }

    pub(super) fn freeze(&mut self) {
        self.is_frozen = true;
    }
}

/// Ends a frame: makes the changes that it held back.
pub(super) fn thaw(objects: &mut Objects, world: Obj<World>) {
    let Some(state) = world_state_mut(objects, world) else { return };
    state.schedule.is_frozen = false;
    let (mut moved, list_count) =
        (std::mem::take(&mut state.schedule.moved), state.schedule.lists.len());
    for ticker in moved.drain(..) {
        reschedule(objects, world, ticker);
    }
    for number in (1..=list_count as u32).filter_map(NonZeroU32::new) {
        compact(objects, world, number);
    }
    if let Some(state) = world_state_mut(objects, world) {
        state.schedule.moved = moved;
    }
}

/// Starts the ticking of an object that has begun play and overrides `tick`.
pub(crate) fn start(objects: &mut Objects, world: Obj<World>, ticker: Obj) {
    let Some(state) = record_of_mut(objects, ticker) else { return };
    state.flags |= Flags::TICKS;
    if state.flags.contains(Flags::IN_TICK_GRAPH) {
        order::update_ranks(objects, world, [ticker]);
    }
    reschedule(objects, world, ticker);
}

/// As [`start`], after the components that this one is attached to.
pub(crate) fn start_component(objects: &mut Objects, world: Obj<World>, component: Obj<Component>) {
    if let Some(scene) = component.cast::<SceneComponent>(objects)
        && !objects[scene].attach_parent().is_null()
    {
        order::link_ancestors(objects, world, scene);
    }
    start(objects, world, component.upcast());
}

#[inline]
pub(crate) fn stop(objects: &mut Objects, ticker: Obj) {
    if let Some(state) =
        record_of_mut(objects, ticker).filter(|record| record.flags.contains(Flags::TICKS))
    {
        state.flags -= Flags::TICKS;
        remove(objects, ticker);
    }
}

/// Whether [`clear_records`] may have something to do.
#[inline]
pub(crate) fn has_records(state: &Record) -> bool {
    state.extras.is_some() || state.flags.contains(Flags::IN_TICK_GRAPH)
}

/// Drops the settings, prerequisites, life span and tasks of an object that leaves its world.
pub(crate) fn clear_records(objects: &mut Objects, ticker: Obj) {
    let Some(state) = record_of_mut(objects, ticker) else { return };
    let (world, is_linked) = (state.world, state.flags.contains(Flags::IN_TICK_GRAPH));
    state.flags -= Flags::IN_TICK_GRAPH;
    let may_have_tasks = state.extras.is_some();
    let life_timer = state.extras.as_mut().and_then(|extras| {
        (extras.tick, extras.life_span) = (None, None);
        extras.life_timer.take()
    });
    if let Some((timer, state)) = life_timer.zip(world_state_mut(objects, world)) {
        state.timers.cancel(timer);
    }
    if is_linked {
        order::remove_from_graph(objects, world, ticker);
    }
    if may_have_tasks {
        crate::tasks::end_tasks_of(objects, ticker);
    }
}

/// Marks the object's entry as removed, and gives the time that it had waited.
fn remove(objects: &mut Objects, ticker: Obj) -> Option<f64> {
    let state = record_of_mut(objects, ticker)?;
    let (world, slot) = (state.world, state.tick_slot.take()?);
    let list = world_state_mut(objects, world)?.schedule.list_mut(slot.list);
    list.removed += 1;
    let entry = list.entries.get(slot.index as usize);
    entry.remove();
    Some(entry.waited())
}

/// Brings the object's entry in line with its settings and its rank.
pub(super) fn reschedule(objects: &mut Objects, world: Obj<World>, ticker: Obj) -> Option<()> {
    enter(objects, world, ticker, true)
}

/// As [`reschedule`], but the object comes last in its list even if nothing else changes.
pub(super) fn move_to_end(objects: &mut Objects, world: Obj<World>, ticker: Obj) {
    enter(objects, world, ticker, false);
}

fn enter(objects: &mut Objects, world: Obj<World>, ticker: Obj, may_stay: bool) -> Option<()> {
    let state = record_of(objects, ticker)?;
    let slot =
        (state.flags.contains(Flags::TICKS) && state.world == world).then_some(state.tick_slot)?;
    let settings = settings_of(objects, ticker)?;
    if !settings.enabled {
        return remove(objects, ticker).map(drop);
    }
    let schedule = &mut world_state_mut(objects, world)?.schedule;
    if schedule.is_frozen {
        schedule.moved.push(ticker);
        return None;
    }
    let (info, (hook, fields)) = (objects.class_info_of(ticker)?, hook_of(objects, ticker)?);
    let is_defined = !info.is_native() && has_defined_tick(objects, ticker, hook.0.address());
    let class = (native_index(objects, info)?, is_defined);
    let schedule = &mut world_state_mut(objects, world)?.schedule;
    let rank = schedule.graph.rank(ticker).unwrap_or(Rank::first_in(settings.group));
    let number = schedule.list_for(rank, class, hook);
    // `initial_tick` is a plain field, so nothing has checked it.
    let (interval, while_paused) = (settings.interval.max(0.0), settings.while_paused);
    if let Some(slot) = slot.filter(|slot| may_stay && slot.list == number) {
        let entry = schedule.list_mut(number).entries.get(slot.index as usize);
        if entry.pace() == (interval, while_paused) {
            return None;
        }
    }
    let waited = remove(objects, ticker).unwrap_or_default();
    let list = world_state_mut(objects, world)?.schedule.list_mut(number);
    let entries = Arc::get_mut(&mut list.entries).expect(NOT_SHARED);
    let slot = TickSlot { list: number, index: entries.len() as u32 };
    entries.push(ticker, fields, (interval, while_paused), waited);
    let has_removed = list.removed > 0;
    record_of_mut(objects, ticker)?.tick_slot = Some(slot);
    has_removed.then(|| compact(objects, world, number))
}

/// The index of the native class that `class` is or derives from.
#[inline]
pub(super) fn native_index<'a>(objects: &'a Objects, mut class: &'a ClassInfo) -> Option<usize> {
    while !class.is_native() {
        class = objects.class_info(class.parent()?)?;
    }
    Some(class.index())
}

pub(super) fn hook_of(objects: &Objects, ticker: Obj) -> Option<(Ticking, TickFields)> {
    if let Some(actor) = ticker.cast::<Actor>(objects) {
        let hooks = actor_hooks(objects, actor);
        return Some((
            (TickHook::Actor(hooks.tick?), hooks.tick_loop),
            TickFields::of(objects, actor)?,
        ));
    }
    let component = ticker.cast::<Component>(objects)?;
    let hooks = component_hooks(objects, component)?;
    Some(((TickHook::Component(hooks.tick?), hooks.tick_loop), TickFields::of(objects, component)?))
}

/// Closes a list's gaps once they are half of it, which costs each removal a constant.
fn compact(objects: &mut Objects, world: Obj<World>, number: NonZeroU32) {
    let Some(state) = world_state_mut(objects, world) else { return };
    let list = state.schedule.list_mut(number);
    if 2 * list.removed <= list.entries.len() {
        return;
    }
    list.removed = 0;
    Arc::get_mut(&mut list.entries).expect(NOT_SHARED).close_gaps();
    for (index, ticker) in (0..).zip(Arc::clone(&list.entries).tickers()) {
        if let Some(state) = record_of_mut(objects, ticker) {
            state.tick_slot = Some(TickSlot { list: number, index });
        }
    }
}

/// What a save game needs to tick in the same order.
impl Schedule {
    /// The turn of a native class, if it has ticked here.
    pub(super) fn turn_of(&self, class: usize) -> Option<u32> {
        self.turns.get(class).copied().flatten()
    }

    /// Whether just these native classes have turns, and both they and the slots are in order.
    pub(super) fn has_order(
        &self,
        classes: &[usize],
        mut slots: impl Iterator<Item = TickSlot>,
    ) -> bool {
        let mut last = vec![0; self.lists.len()];
        classes.iter().map(|&class| self.turn_of(class)).eq((1..=self.class_count).map(Some))
            && slots.all(|slot| {
                std::mem::replace(&mut last[slot.list.get() as usize - 1], slot.index) <= slot.index
            })
    }

    /// Whether any component has ticked here.
    pub(super) fn has_components(&self) -> bool {
        self.lists.iter().any(|list| matches!(list.hook, TickHook::Component(_)))
    }

    /// The seconds since the last tick of an object that counts them.
    pub(super) fn waited(&self, slot: TickSlot) -> f64 {
        let list = &self.lists[slot.list.get() as usize - 1];
        list.entries.get(slot.index as usize).waited()
    }

    /// All that ticks. Those that will share a list in the next frame are in their order.
    pub(super) fn tickers(&self) -> Vec<Obj> {
        let lists = self.order.values().map(|number| &self.lists[number.get() as usize - 1]);
        let mut tickers = Vec::from_iter(lists.flat_map(|list| list.entries.tickers()));
        let unsettled = self.graph.unsettled();
        tickers.sort_by_key(|ticker| unsettled.get_index_of(ticker));
        tickers
    }
}

/// Starts the schedule afresh, with the native `classes` and then the `tickers` in the order given.
pub(super) fn rebuild(
    objects: &mut Objects,
    world: Obj<World>,
    classes: &[usize],
    tickers: impl Iterator<Item = Obj>,
) -> Option<()> {
    let schedule = &mut world_state_mut(objects, world)?.schedule;
    let mut old = std::mem::take(schedule);
    (schedule.graph, schedule.kept) =
        (std::mem::take(&mut old.graph), std::mem::take(&mut old.kept));
    classes.iter().for_each(|&class| _ = schedule.turn(class));
    for ticker in old.tickers() {
        record_of_mut(objects, ticker).map(|state| state.tick_slot.take());
    }
    tickers.for_each(|ticker| _ = reschedule(objects, world, ticker));
    Some(())
}

/// Sets the seconds since the last tick of an object that is in a list.
pub(super) fn set_waited(
    objects: &mut Objects,
    world: Obj<World>,
    ticker: Obj,
    waited: f64,
) -> Option<()> {
    let record =
        record_of(objects, ticker).filter(|record| record.world == world && waited > 0.0)?;
    let slot = record.tick_slot?;
    let list = world_state_mut(objects, world)?.schedule.list_mut(slot.list);
    list.entries.get(slot.index as usize).set_waited(waited);
    Some(())
}
