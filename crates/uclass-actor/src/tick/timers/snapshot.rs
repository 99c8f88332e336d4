//! Saving, checking and restoring a world's timers.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use uclass_core::extend::{did_you_mean, retype};
use uclass_core::{Class, Name, Obj, Objects, Property};

use super::queue::{Action, LIFE_SPAN, Timer, Timers};
use super::{TimerHandle, has_timer_function};
use crate::World;
use crate::handles::{enclosing, path_of};
use crate::lifecycle::{actor_state, actor_state_mut};
use crate::snapshot::{CarryOver, Findings, PathOf, Restored};
use crate::world::{world_state, world_state_mut};

const REMEDY: &str = "make it a `#[ufunction]`, and use `set_function_timer`";

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct SavedTimers {
    horizon: f64,
    /// In the order in which they were set.
    running: Vec<SavedTimer>,
    last_numbers: BTreeMap<String, u64>,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct SavedTimer {
    object: String,
    number: u64,
    deadline: f64,
    seconds: f32,
    repeats: bool,
    action: SavedAction,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
enum SavedAction {
    /// Only its times are known. They go to the same timer if a hook sets that again.
    #[default]
    Closure,
    Destroy,
    Function(String),
}

fn in_order(timers: &Timers) -> Vec<(u64, &Timer)> {
    let mut all: Vec<_> = timers.all.iter().map(|(&(_, number), timer)| (number, timer)).collect();
    all.sort_by_key(|(_, timer)| timer.turn);
    all
}

impl SavedTimers {
    pub(crate) fn take(
        objects: &Objects,
        world: Obj<World>,
        path: PathOf<'_>,
        warnings: &mut Vec<String>,
    ) -> SavedTimers {
        let Some(timers) = world_state(objects, world).map(|state| &state.timers) else {
            return SavedTimers::default();
        };
        let mut running = Vec::new();
        for (number, timer) in
            in_order(timers).into_iter().filter(|entry| entry.1.is_alive(objects))
        {
            let &Timer { deadline, seconds, repeats, .. } = timer;
            let name = || path_of(objects, timer.object);
            let Some(object) = path(timer.object) else {
                // A transient object is meant to be left out, with all that it has.
                if enclosing::<World>(objects, timer.object).is_none() {
                    let name = name();
                    warnings.push(format!(
                        "a timer of `{name}` is not saved: the object is outside the world"
                    ));
                }
                continue;
            };
            let action = match timer.action {
                Action::Destroy => SavedAction::Destroy,
                Action::Function(function) => SavedAction::Function(function.to_string()),
                Action::Closure(_) => {
                    warnings.push(format!(
                        "a timer of `{}` calls a closure, which cannot be saved; {REMEDY}",
                        name()
                    ));
                    SavedAction::Closure
                }
            };
            running.push(SavedTimer { object, number, deadline, seconds, repeats, action });
        }
        let numbers = timers.numbers.iter();
        let last_numbers =
            numbers.filter_map(|(&object, &last)| Some((path(object)?, last))).collect();
        SavedTimers { horizon: timers.horizon, running, last_numbers }
    }

    /// Adds what `old` says of placeholders. Their timers have stood still for `elapsed` seconds.
    pub(crate) fn carry_over(&mut self, old: &Self, carry: &CarryOver<'_>, elapsed: f64) {
        for (object, &last) in &old.last_numbers {
            let Some(object) = carry.placeholder(object) else { continue };
            let own = self.last_numbers.entry(object).or_default();
            *own = last.max(*own);
        }
        let own: IndexSet<_> =
            self.running.iter().map(|timer| (timer.object.clone(), timer.number)).collect();
        for timer in &old.running {
            let Some(object) = carry.placeholder(&timer.object) else { continue };
            let has_run = timer.action == SavedAction::Destroy && carry.is_actor(&timer.object);
            if !has_run && !own.contains(&(object.clone(), timer.number)) {
                let deadline = timer.deadline + elapsed;
                self.running.push(SavedTimer { object, deadline, ..timer.clone() });
            }
        }
    }

    pub(crate) fn check(&self, findings: &mut Findings) {
        findings.check_time("the timers' `horizon`", self.horizon);
        for (object, &last) in &self.last_numbers {
            if last > u64::MAX / 2 {
                findings.errors.push(format!("`{object}` cannot have had {last} timers"));
            }
        }
        for SavedTimer { object, number, deadline, seconds, repeats, action } in &self.running {
            findings.check_time(format_args!("the deadline of a timer of `{object}`"), *deadline);
            findings.check_time(format_args!("the delay of a timer of `{object}`"), *seconds);
            let is_life_span = *action == SavedAction::Destroy;
            let fault = if *repeats && (*seconds == 0.0 || is_life_span) {
                "cannot repeat"
            } else if is_life_span != (*number == LIFE_SPAN) {
                "has the wrong number: a life span has 0, and no other timer"
            } else if *number > self.last_numbers.get(object).copied().unwrap_or(LIFE_SPAN) {
                "has a number above the object's last"
            } else {
                ""
            };
            if !fault.is_empty() {
                findings.errors.push(format!("a timer of `{object}` {fault}"));
            }
        }
    }

    /// Warns of each timer whose function its object's class no longer has.
    pub(crate) fn check_functions(
        &self,
        objects: &Objects,
        class_at: &dyn Fn(&str) -> Option<Class>,
        findings: &mut Findings,
    ) {
        for SavedTimer { object, action, .. } in &self.running {
            if let (SavedAction::Function(function), Some(class)) = (action, class_at(object))
                && let Some(class) = objects.class_info(class)
                && !has_timer_function(class, function)
            {
                let usable = class.functions().filter(|other| other.parameters().is_empty());
                let hint = did_you_mean(function, usable.map(|other| other.name()));
                findings.warnings.push(format!(
                    "a timer of `{object}` is dropped: `{}` has no `#[ufunction]` called \
                     `{function}` without parameters{hint}",
                    class.name()
                ));
            }
        }
    }

    /// Replaces the timers of the restored objects. Those of any other keep their remaining time,
    /// while the clock jumps by `jump`.
    pub(crate) fn restore(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        restored: &Restored<'_>,
        jump: f64,
        warnings: &mut Vec<String>,
    ) {
        let Some(state) = world_state_mut(objects, world) else { return };
        let mut fresh = std::mem::take(&mut state.timers);
        fresh.all.retain(|_, timer| timer.is_alive(objects));
        fresh.all.sort_by(|_, a, _, b| a.turn.cmp(&b.turn));
        let mut unclaimed: IndexMap<_, _> =
            fresh.all.into_iter().map(|(key, timer)| (key, Some(timer))).collect();

        let mut timers = Timers::default();
        // A negative zero would sort last.
        (timers.horizon, timers.numbers) = (self.horizon.abs(), fresh.numbers);
        for (path, &last) in &self.last_numbers {
            if let Some(object) = restored.find(path) {
                let own = timers.numbers.entry(object).or_default();
                *own = last.max(*own);
            }
        }
        for saved in &self.running {
            let Some(object) = restored.find(&saved.object) else { continue };
            let existing = unclaimed.get_mut(&(object.downgrade(), saved.number));
            if let Some(timer) = saved.revive(objects, object, existing, warnings) {
                timers.insert(saved.number, timer);
            }
        }
        for ((_, number), timer) in unclaimed {
            let Some(timer) = timer else { continue };
            if !restored.contains(timer.object) {
                let deadline = (timer.deadline + jump).max(timers.horizon.next_up());
                timers.insert(number, Timer { deadline, ..timer });
            } else if matches!(timer.action, Action::Closure(_)) {
                warnings.push(format!(
                    "a timer of `{}` that calls a closure is cancelled, since it was not running in \
                     the saved game",
                    path_of(objects, timer.object)
                ));
            }
        }

        for &(object, number) in timers.all.keys().filter(|key| key.1 == LIFE_SPAN) {
            let actor = object.upgrade(objects).map(retype).unwrap_or_default();
            if let Some(state) = actor_state_mut(objects, actor) {
                let timer = TimerHandle { world: world.downgrade(), object, number };
                state.record.extras_mut().life_timer = Some(timer);
            }
        }
        if let Some(state) = world_state_mut(objects, world) {
            state.timers = timers;
        }
    }
}

impl SavedTimer {
    /// `existing` is the timer that has this one's number in the world as it was before.
    fn revive(
        &self,
        objects: &Objects,
        object: Obj,
        existing: Option<&mut Option<Timer>>,
        warnings: &mut Vec<String>,
    ) -> Option<Timer> {
        let &SavedTimer { deadline, seconds, repeats, .. } = self;
        let action = match &self.action {
            SavedAction::Destroy => Action::Destroy,
            SavedAction::Function(function) => {
                has_timer_function(objects.class_info_of(object)?, function).then_some(())?;
                Action::Function(Name::new(function))
            }
            SavedAction::Closure => {
                let is_same = |timer: &mut Timer| {
                    matches!(timer.action, Action::Closure(_))
                        && (timer.seconds, timer.repeats) == (seconds, repeats)
                };
                let Some(existing) = existing.and_then(|existing| existing.take_if(is_same)) else {
                    warnings.push(format!(
                        "a timer of `{}` is lost, since it called a closure; {REMEDY}",
                        path_of(objects, object)
                    ));
                    return None;
                };
                existing.action
            }
        };
        let actor = enclosing(objects, object);
        let actor_visit =
            actor.and_then(|actor| Some((actor, actor_state(objects, actor)?.departures)));
        Some(Timer {
            deadline: deadline.abs(),
            seconds,
            repeats,
            turn: 0,
            object,
            actor_visit,
            action,
        })
    }
}
