//! Saving and restoring what ticks when.
//!
//! The order within a list depends on when each object began play, so it cannot be worked out again.
//! It mostly is the *tree order*, though: levels, their actors, each followed by its components. So
//! only the exceptions are saved. The list `a b e f c d` has three runs, and is saved as `e c`.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, Property, Weak};

use super::saved::{Standing, standing};
use super::schedule::{self, Schedule};
use super::{TickSettings, order, settings_changed};
use crate::handles::path_of;
use crate::lifecycle::{
    Flags, actor_state, components_in, record_of, record_of_mut, require_cleanup,
};
use crate::snapshot::Findings;
use crate::world::{world_members, world_state, world_state_mut};
use crate::{Actor, World};

/// The ticking of a world, or of one actor and its components.
// The names of the fields in this file are in saved games.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct SavedTicking {
    /// The native classes that have ticked, in their turns.
    pub(super) classes: Vec<String>,
    /// In their order, the objects that do not follow the one before them in tree order. Listing
    /// others too does no harm.
    pub(super) runs: Vec<Weak>,
    pub(super) tickers: Vec<SavedTicker>,
    pub(super) prerequisites: Vec<Prerequisite>,
    /// Those of [`Kept`], which may form a cycle with the ones in force.
    pub(super) waiting: Vec<Prerequisite>,
}

/// An object that has more to it than its `initial_tick`.
#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct SavedTicker {
    pub(super) object: Weak,
    /// The seconds since its last tick, if it counts them.
    pub(super) waited: f64,
    /// Its settings, if they were changed at run time.
    pub(super) settings: Option<TickSettings>,
}

#[derive(Property, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Prerequisite {
    pub(super) later: Weak,
    pub(super) earlier: Weak,
}

/// What a world has been given and cannot put in force yet. It goes into the world's snapshots.
#[derive(Default)]
pub(super) struct Kept {
    /// These two are about placeholders.
    runs: Vec<Obj>,
    tickers: IndexMap<Obj, SavedTicker>,
    /// One end of each is in an absent level, or is a placeholder that cannot tick.
    prerequisites: IndexSet<Prerequisite>,
}

impl Kept {
    pub(super) fn redirect(&mut self, new: &dyn Fn(Weak) -> Weak) {
        let redirected = |link: &Prerequisite| Prerequisite {
            later: new(link.later),
            earlier: new(link.earlier),
        };
        self.prerequisites = self.prerequisites.iter().map(redirected).collect();
    }
}

/// The actor and its components, or the actor alone if none of them can have to do with ticking.
fn tickers_in(
    objects: &Objects,
    actor: Obj<Actor>,
    components_tick: bool,
) -> impl Iterator<Item = Obj> {
    let has_records = || {
        actor_state(objects, actor)
            .is_some_and(|state| state.record.flags.contains(Flags::NEEDS_CLEANUP))
    };
    let components =
        (components_tick || has_records()).then(|| components_in(objects, actor.upcast()));
    std::iter::once(actor.upcast()).chain(components.into_iter().flatten().map(Obj::upcast))
}

fn in_tree_order(objects: &Objects, world: Obj<World>) -> impl Iterator<Item = Obj> {
    let components_tick = schedule_of(objects, world).is_some_and(Schedule::has_components);
    world_members(objects, world).flat_map(move |actor| tickers_in(objects, actor, components_tick))
}

fn schedule_of(objects: &Objects, world: Obj<World>) -> Option<&Schedule> {
    world_state(objects, world).map(|state| &state.schedule)
}

fn kept_mut(objects: &mut Objects, world: Obj<World>) -> Option<&mut Kept> {
    world_state_mut(objects, world).map(|state| &mut state.schedule.kept)
}

impl SavedTicking {
    pub(crate) fn take(objects: &Objects, world: Obj<World>) -> SavedTicking {
        let mut saved = SavedTicking::default();
        let Some(schedule) = schedule_of(objects, world) else { return saved };
        let is_saved = |object| standing(objects, world, object) == Standing::Saved;
        let turns = objects.classes().filter_map(|class| {
            Some((schedule.turn_of(class.index())?, class.qualified_name().to_owned()))
        });
        saved.classes = turns.collect::<BTreeMap<_, _>>().into_values().collect();

        let kept = &schedule.kept;
        saved
            .tickers
            .extend(kept.tickers.iter().filter(|kept| is_saved(*kept.0)).map(|kept| kept.1));
        // The members of each list in tree order, with their places in that list.
        let mut lists = BTreeMap::<_, Vec<_>>::new();
        for ticker in in_tree_order(objects, world) {
            let Some(record) = record_of(objects, ticker) else { continue };
            let is_linked = schedule.graph.rank(ticker).is_some();
            if (record.tick_slot.is_none() && record.extras.is_none() && !is_linked)
                || !is_saved(ticker)
            {
                continue;
            }
            saved.tickers.extend(SavedTicker::of(objects, schedule, ticker));
            // In the order of the followers, since they change lists in that order when this one does.
            let later = schedule.graph.followers_of(ticker).filter(|&other| is_saved(other));
            saved.prerequisites.extend(later.map(|later| Prerequisite::new(later, ticker)));
            if let Some(slot) = record.tick_slot {
                lists.entry(slot.list).or_default().push((slot.index, ticker));
            }
        }
        let runs: Vec<_> = if schedule.graph.postponed.is_empty() {
            let members = schedule.lists_in_order().filter_map(|list| lists.get(&list));
            members.flat_map(|members| starts_of_runs(members)).collect()
        } else {
            // Some are about to change lists, so tree order within today's lists says nothing.
            schedule.tickers().into_iter().filter(|&ticker| is_saved(ticker)).collect()
        };
        let kept_runs = kept.runs.iter().copied().filter(|&placeholder| is_saved(placeholder));
        saved.runs = runs.into_iter().chain(kept_runs).map(Obj::downgrade).collect();
        saved.waiting.extend(kept.prerequisites.iter().filter(|link| link.may_return(objects)));
        saved
    }

    /// Records an actor whose level is about to leave, unless there is nothing to record. Its play
    /// must not have ended yet, and no actor of the level may have left.
    pub(crate) fn pause(
        objects: &Objects,
        world: Obj<World>,
        actor: Obj<Actor>,
    ) -> Option<SavedTicking> {
        let (schedule, mut saved) = (schedule_of(objects, world)?, SavedTicking::default());
        for ticker in tickers_in(objects, actor, schedule.has_components()) {
            saved.tickers.extend(schedule.kept.tickers.get(&ticker));
            saved.tickers.extend(SavedTicker::of(objects, schedule, ticker));
            let (earlier, later) =
                (schedule.graph.prerequisites_of(ticker), schedule.graph.followers_of(ticker));
            saved.prerequisites.extend(earlier.map(|earlier| Prerequisite::new(ticker, earlier)));
            saved.prerequisites.extend(later.map(|later| Prerequisite::new(later, ticker)));
        }
        (saved != SavedTicking::default()).then_some(saved)
    }

    pub(crate) fn check(&self, objects: &Objects, findings: &mut Findings) {
        let name = |object: Weak| path_of(objects, object.upgrade(objects).unwrap_or_default());
        for ticker in &self.tickers {
            let object = std::fmt::from_fn(|f| f.write_str(&name(ticker.object)));
            findings.check_time(format_args!("the time since `{object}` ticked"), ticker.waited);
            let interval = ticker.settings.map_or(0.0, |settings| settings.interval);
            findings.check_time(format_args!("the tick interval of `{object}`"), interval);
        }
        if let Some(object) = self.object_behind_a_cycle().map(name) {
            findings.errors.push(format!("the tick prerequisites of `{object}` form a cycle"));
        }
    }

    /// An object that is on a cycle of prerequisites or ticks after one: a topological sort leaves
    /// it over.
    fn object_behind_a_cycle(&self) -> Option<Weak> {
        let (mut waits_for, mut followers) =
            (IndexMap::<_, usize>::new(), IndexMap::<_, Vec<_>>::new());
        for link in &self.prerequisites {
            if !link.later.is_null() && !link.earlier.is_null() {
                *waits_for.entry(link.later).or_default() += 1;
                followers.entry(link.earlier).or_default().push(link.later);
            }
        }
        let mut free: Vec<_> =
            followers.keys().filter(|&earlier| !waits_for.contains_key(earlier)).collect();
        while let Some(earlier) = free.pop() {
            for later in followers.get(earlier).into_iter().flatten() {
                waits_for[later] -= 1;
                free.extend((waits_for[later] == 0).then_some(later));
            }
        }
        waits_for.into_iter().find_map(|(object, count)| (count > 0).then_some(object))
    }

    /// Puts a world's ticking in place after its start-up, with its levels in the saved order.
    ///
    /// `started` tells the objects that had been through start-up in the saved game. The others keep
    /// what their start-up has set, and tick last.
    pub(crate) fn restore(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        started: &dyn Fn(Obj) -> bool,
        placeholders: &IndexSet<Obj>,
        warnings: &mut Vec<String>,
    ) {
        let Some(kept) = kept_mut(objects, world) else { return };
        *kept = Kept::default();
        let all: Vec<_> = in_tree_order(objects, world).collect();
        self.apply(objects, world, &all, started, placeholders, warnings);
        order::settle(objects, world);

        let runs: IndexSet<_> =
            self.runs.iter().filter_map(|start| start.upgrade(objects)).collect();
        let kept_runs = runs.iter().filter(|&start| placeholders.contains(start));
        if let Some(kept) = kept_mut(objects, world) {
            kept.runs.extend(kept_runs);
        }

        // Each object gets the number of its run, and a stable sort does the rest.
        let (mut order, mut run_by_list) = (Vec::new(), BTreeMap::new());
        for ticker in in_tree_order(objects, world) {
            let Some(slot) = record_of(objects, ticker).and_then(|record| record.tick_slot) else {
                continue;
            };
            let run = run_by_list.entry(slot.list).or_insert(0);
            *run = runs.get_index_of(&ticker).map_or(*run, |at| at + 1);
            let is_saved = started(ticker) || runs.contains(&ticker);
            order.push((if is_saved { (*run, 0) } else { (usize::MAX, slot.index) }, slot, ticker));
        }
        order.sort_by_key(|&(place, ..)| place);
        let classes = self.classes.iter().filter_map(|name| {
            schedule::native_index(objects, objects.class_info(objects.find_class(name).ok()?)?)
        });
        let classes: Vec<_> = classes.collect();
        let slots = order.iter().map(|&(_, slot, _)| slot);
        if !schedule_of(objects, world).is_some_and(|schedule| schedule.has_order(&classes, slots))
        {
            let tickers = order.into_iter().map(|(.., ticker)| ticker);
            schedule::rebuild(objects, world, &classes, tickers);
        }
        self.apply_waits(objects, world);
    }

    /// Puts back what `pause` has recorded, once the actor's level has started again.
    pub(crate) fn resume(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        actor: Obj<Actor>,
        started: &dyn Fn(Obj) -> bool,
        placeholders: &IndexSet<Obj>,
        warnings: &mut Vec<String>,
    ) {
        let own: smallvec::SmallVec<[_; 8]> = tickers_in(objects, actor, true).collect();
        self.apply(objects, world, &own, started, placeholders, warnings);
        self.apply_waits(objects, world);
        let Some(kept) = kept_mut(objects, world) else { return };
        let is_own = |end: Weak| own.iter().any(|ticker| ticker.downgrade() == end);
        let due =
            kept.prerequisites.extract_if(.., |link| is_own(link.later) || is_own(link.earlier));
        for link in due.collect::<Vec<_>>() {
            link.add(objects, world, warnings);
        }
    }

    /// Replaces the settings and prerequisites that start-up has given to `tickers`.
    fn apply(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        tickers: &[Obj],
        started: &dyn Fn(Obj) -> bool,
        placeholders: &IndexSet<Obj>,
        warnings: &mut Vec<String>,
    ) {
        let mut with_settings = IndexSet::new();
        for saved in &self.tickers {
            let Some(ticker) = saved.object.upgrade(objects) else { continue };
            if placeholders.contains(&ticker) {
                kept_mut(objects, world).map(|kept| kept.tickers.insert(ticker, *saved));
            }
            if saved.settings.is_some() {
                replace_settings(objects, ticker, saved.settings);
                with_settings.insert(ticker);
            }
        }
        for &ticker in tickers {
            let has_changed = record_of(objects, ticker).is_some_and(schedule::has_records);
            if !has_changed || !started(ticker) {
                continue;
            }
            if !with_settings.contains(&ticker) {
                replace_settings(objects, ticker, None);
            }
            let Some(schedule) = schedule_of(objects, world) else { return };
            // Also those that are saved, which come back in their saved order.
            let unwanted =
                schedule.graph.prerequisites_of(ticker).filter(|&earlier| started(earlier));
            for earlier in unwanted.collect::<Vec<_>>() {
                order::remove_prerequisite(objects, ticker, earlier);
            }
        }
        self.prerequisites
            .iter()
            .chain(&self.waiting)
            .for_each(|link| link.add(objects, world, warnings));
    }

    fn apply_waits(&self, objects: &mut Objects, world: Obj<World>) {
        for ticker in &self.tickers {
            if let Some(object) = ticker.object.upgrade(objects) {
                schedule::set_waited(objects, world, object, ticker.waited);
            }
        }
    }
}

fn replace_settings(objects: &mut Objects, ticker: Obj, settings: Option<TickSettings>) {
    if let Some(record) = record_of_mut(objects, ticker)
        && settings != record.extras.as_ref().and_then(|extras| extras.tick)
    {
        record.extras_mut().tick = settings;
        require_cleanup(objects, retype(ticker));
        settings_changed(objects, ticker);
    }
}

/// `members` are those of one list in tree order, each with its place in the list.
fn starts_of_runs(members: &[(u32, Obj)]) -> Vec<Obj> {
    let mut in_turn: Vec<_> = (0..members.len()).collect();
    in_turn.sort_by_key(|&at| members[at].0);
    let mut next = 0;
    in_turn.retain(|&at| std::mem::replace(&mut next, at + 1) != at);
    in_turn.into_iter().map(|at| members[at].1).collect()
}

impl SavedTicker {
    fn of(objects: &Objects, schedule: &Schedule, object: Obj) -> Option<SavedTicker> {
        let record = record_of(objects, object)?;
        let settings = record.extras.as_ref().and_then(|extras| extras.tick);
        let waited = record.tick_slot.map_or(0.0, |slot| schedule.waited(slot));
        let is_kept =
            schedule.kept.tickers.get(&object).is_some_and(|kept| kept.settings == settings);
        ((waited > 0.0 || settings.is_some()) && !is_kept).then(|| SavedTicker {
            object: object.downgrade(),
            waited,
            settings,
        })
    }
}

impl Prerequisite {
    fn new(later: Obj, earlier: Obj) -> Prerequisite {
        Prerequisite { later: later.downgrade(), earlier: earlier.downgrade() }
    }

    fn may_return(&self, objects: &Objects) -> bool {
        let exists = |end: Weak| end.upgrade(objects).is_some() || objects.is_awaited(end);
        exists(self.later) && exists(self.earlier)
    }

    /// Puts it in force, or keeps it for when both its ends are in the world.
    fn add(self, objects: &mut Objects, world: Obj<World>, warnings: &mut Vec<String>) {
        let in_world = |end: Weak| {
            end.upgrade(objects).filter(|&end| order::active_world_of(objects, end) == Some(world))
        };
        if let Some((later, earlier)) = in_world(self.later).zip(in_world(self.earlier)) {
            if let Err(error) = order::add_prerequisite(objects, later, earlier) {
                warnings.push(format!("a tick prerequisite is dropped: {error}"));
            }
        } else if self.may_return(objects) {
            kept_mut(objects, world).map(|kept| kept.prerequisites.insert(self));
        }
    }
}
