//! What ticks when, as save games of format 1 hold it, by the objects' paths.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, Property};

use super::saved_ticking::{Prerequisite, SavedTicker, SavedTicking};
use super::{TickSettings, order, schedule};
use crate::World;
use crate::lifecycle::{record_of, record_of_mut, require_cleanup};
use crate::snapshot::{CarryOver, Findings, PathOf, Restored, actors_and_components};
use crate::world::world_state;

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct PathTicking {
    /// The native classes that have ticked, in their turns.
    classes: Vec<String>,
    order: Vec<String>,
    /// The seconds since the last tick, for those that count them.
    waited: BTreeMap<String, f64>,
    /// The settings that were changed at run time.
    settings: BTreeMap<String, TickSettings>,
    /// For each prerequisite, what ticks after it.
    followers: BTreeMap<String, Vec<String>>,
}

impl PathTicking {
    /// `find` gives the object at a path, or null.
    pub(crate) fn to_saved(&self, find: &dyn Fn(&str) -> Obj) -> SavedTicking {
        let weak = |path: &String| find(path).downgrade();
        let paths: IndexSet<_> = self.waited.keys().chain(self.settings.keys()).collect();
        let tickers = paths.into_iter().map(|path| SavedTicker {
            object: weak(path),
            waited: self.waited.get(path).copied().unwrap_or_default(),
            settings: self.settings.get(path).copied(),
        });
        let prerequisites = self.followers.iter().flat_map(|(earlier, later)| {
            later.iter().map(|later| Prerequisite { later: weak(later), earlier: weak(earlier) })
        });
        SavedTicking {
            classes: self.classes.clone(),
            runs: self.order.iter().map(weak).collect(),
            tickers: tickers.collect(),
            prerequisites: prerequisites.collect(),
            waiting: Vec::new(),
        }
    }
}

impl PathTicking {
    pub(crate) fn take(objects: &Objects, world: Obj<World>, path: PathOf<'_>) -> PathTicking {
        let mut saved = PathTicking::default();
        let Some(schedule) = world_state(objects, world).map(|state| &state.schedule) else {
            return saved;
        };
        let turns = objects.classes().filter_map(|class| {
            Some((schedule.turn_of(class.index())?, class.qualified_name().to_owned()))
        });
        saved.classes = turns.collect::<BTreeMap<_, _>>().into_values().collect();
        for (path, waited) in
            schedule.tickers().filter_map(|(ticker, waited)| Some((path(ticker)?, waited)))
        {
            if waited > 0.0 {
                saved.waited.insert(path.clone(), waited);
            }
            saved.order.push(path);
        }
        for ticker in actors_and_components(objects, world) {
            let settings =
                record_of(objects, ticker).and_then(|record| record.extras.as_ref()?.tick);
            saved.settings.extend(settings.and_then(|settings| Some((path(ticker)?, settings))));
        }
        for (earlier, later) in schedule.graph.followers() {
            let later: Vec<_> = later.iter().filter_map(|&follower| path(follower)).collect();
            saved
                .followers
                .extend(path(earlier).zip(Some(later).filter(|later| !later.is_empty())));
        }
        saved
    }

    /// Adds what `old` says of placeholders. They get the last turns.
    pub(crate) fn carry_over(
        &mut self,
        old: &Self,
        carry: &CarryOver<'_>,
        warnings: &mut Vec<String>,
    ) {
        carry.list(&old.order, &mut self.order);
        carry.map(&old.waited, &mut self.waited);
        carry.map(&old.settings, &mut self.settings);
        let own = self.followers.clone();
        for (earlier, later) in &old.followers {
            let is_absent = |follower: &&String| {
                carry.placeholder(earlier).or(carry.placeholder(follower)).is_some()
            };
            let Some(earlier) = carry.any(earlier) else { continue };
            for later in later.iter().filter(is_absent).filter_map(|follower| carry.any(follower)) {
                let followers = self.followers.entry(earlier.clone()).or_default();
                followers.extend((!followers.contains(&later)).then_some(later));
            }
        }
        if let Some(object) = self.object_behind_a_cycle() {
            warnings.push(format!(
                "the tick prerequisites of placeholders are not saved: with them, those of \
                 `{object}` would form a cycle"
            ));
            self.followers = own;
        }
    }

    pub(crate) fn check(&self, findings: &mut Findings) {
        for (object, &waited) in &self.waited {
            findings.check_time(format_args!("the time since `{object}` ticked"), waited);
        }
        for (object, settings) in &self.settings {
            findings.check_time(format_args!("the tick interval of `{object}`"), settings.interval);
        }
        if let Some(object) = self.object_behind_a_cycle() {
            findings.errors.push(format!("the tick prerequisites of `{object}` form a cycle"));
        }
    }

    /// An object that is on a cycle of prerequisites or ticks after one: a topological sort leaves it over.
    fn object_behind_a_cycle(&self) -> Option<&String> {
        let mut waits_for = IndexMap::<_, usize>::new();
        self.followers
            .values()
            .flatten()
            .for_each(|follower| *waits_for.entry(follower).or_default() += 1);
        let mut free: Vec<_> =
            self.followers.keys().filter(|earlier| !waits_for.contains_key(earlier)).collect();
        while let Some(earlier) = free.pop() {
            for later in self.followers.get(earlier).into_iter().flatten() {
                waits_for[&later] -= 1;
                free.extend((waits_for[&later] == 0).then_some(later));
            }
        }
        waits_for.into_iter().find_map(|(object, count)| (count > 0).then_some(object))
    }

    pub(crate) fn restore(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        restored: &Restored<'_>,
        warnings: &mut Vec<String>,
    ) {
        let Some(schedule) = world_state(objects, world).map(|state| &state.schedule) else {
            return;
        };
        let unsaved: Vec<_> =
            schedule.tickers().filter(|entry| !restored.contains(entry.0)).collect();
        let all: Vec<_> = actors_and_components(objects, world).collect();

        for &ticker in all.iter().filter(|&&ticker| restored.contains(ticker)) {
            let extras = record_of_mut(objects, ticker).and_then(|record| record.extras.as_mut());
            extras.map(|extras| extras.tick.take());
        }
        for (path, &settings) in &self.settings {
            let ticker = restored.find(path).unwrap_or_default();
            if let Some(state) = record_of_mut(objects, ticker) {
                state.extras_mut().tick = Some(settings);
                require_cleanup(objects, retype(ticker));
            }
        }
        self.restore_prerequisites(objects, world, restored, warnings);
        order::update_ranks(objects, world, all.iter().copied());
        order::settle(objects, world);

        let classes = self.classes.iter().filter_map(|name| {
            schedule::native_index(objects, objects.class_info(objects.find_class(name).ok()?)?)
        });
        let classes: Vec<_> = classes.collect();
        let waited = |path| self.waited.get(path).copied().unwrap_or_default();
        let saved = self.order.iter().filter_map(|path| Some((restored.find(path)?, waited(path))));
        // Scheduling leaves an object where it is, so the last part adds only what is missing.
        let tickers: Vec<_> =
            saved.chain(unsaved).chain(all.iter().map(|&ticker| (ticker, 0.0))).collect();
        schedule::rebuild(objects, world, &classes, &tickers);
    }

    fn restore_prerequisites(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        restored: &Restored<'_>,
        warnings: &mut Vec<String>,
    ) {
        let links = world_state(objects, world).map(|state| state.schedule.graph.followers());
        let links = links.into_iter().flatten().flat_map(|(earlier, later): (_, &IndexSet<_>)| {
            later.iter().map(move |&later| (earlier, later))
        });
        let replaced: Vec<_> =
            links.filter(|&(a, b)| restored.contains(a) && restored.contains(b)).collect();
        for (earlier, later) in replaced {
            order::remove_prerequisite(objects, later, earlier);
        }
        for (earlier, later) in &self.followers {
            let Some(earlier) = restored.find(earlier) else { continue };
            for later in later.iter().filter_map(|path| restored.find(path)) {
                if let Err(error) = order::add_prerequisite(objects, later, earlier) {
                    warnings.push(format!("a tick prerequisite is dropped: {error}"));
                }
            }
        }
    }
}
