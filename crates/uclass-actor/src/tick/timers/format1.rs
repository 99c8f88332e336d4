//! Timers as save games of format 1 hold them, by their objects' paths.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use uclass_core::extend::{did_you_mean, retype};
use uclass_core::{Class, Name, Obj, Objects, Property};

use super::TimerHandle;
use super::queue::{Action, LIFE_SPAN, Timer, Timers};
use super::saved::{ObjectTimers, Progress, SavedAction, SavedTimer, SavedTimers, Site};
use crate::World;
use crate::handles::{enclosing, path_of};
use crate::lifecycle::{actor_state, actor_state_mut};
use crate::snapshot::{CarryOver, Findings, PathOf, Restored};
use crate::world::{world_state, world_state_mut};

const REMEDY: &str = "make it a `#[ufunction]`, and use `set_function_timer`";

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct PathTimers {
    horizon: f64,
    /// In the order in which they were set.
    running: Vec<PathTimer>,
    last_numbers: BTreeMap<String, u64>,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct PathTimer {
    object: String,
    number: u64,
    deadline: f64,
    seconds: f32,
    repeats: bool,
    action: PathAction,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
enum PathAction {
    /// Only its times are known. They go to the same timer if a hook sets that again.
    #[default]
    Closure,
    Destroy,
    Function(String),
}

impl PathTimers {
    /// `find` gives the object at a path, or null. `time` is the saved world's.
    pub(crate) fn to_saved(&self, find: &dyn Fn(&str) -> Obj, time: f64) -> SavedTimers {
        let mut by_path = BTreeMap::<&str, ObjectTimers>::new();
        for (path, &last_number) in &self.last_numbers {
            by_path.entry(path).or_default().last_number = last_number;
        }
        for (turn, timer) in (0..).zip(&self.running) {
            let &PathTimer { number, deadline, seconds, repeats, .. } = timer;
            let action = match &timer.action {
                PathAction::Closure => {
                    SavedAction::Closure { site: Site::default(), expendable: false }
                }
                PathAction::Destroy => SavedAction::Destroy,
                PathAction::Function(name) => {
                    SavedAction::Function { name: Name::new(name), arguments: Vec::new() }
                }
            };
            let progress = Progress::Running { deadline, turn };
            let saved =
                SavedTimer { number, action, seconds, repeats, progress, ..SavedTimer::default() };
            by_path.entry(&timer.object).or_default().timers.push(saved);
        }
        let objects = by_path.into_iter().map(|(path, mut saved)| {
            saved.timers.sort_by_key(|timer| timer.number);
            ObjectTimers { object: find(path).downgrade(), ..saved }
        });
        let next_turn = self.running.len() as u64;
        SavedTimers { time, horizon: self.horizon, next_turn, objects: objects.collect() }
    }
}

fn has_timer_function(class: &uclass_core::ClassInfo, name: &str) -> bool {
    class.function(name).is_some_and(|function| function.parameters().is_empty())
}

fn in_order(timers: &Timers) -> Vec<(u64, &Timer)> {
    let mut all: Vec<_> = timers.all.iter().map(|(&(_, number), timer)| (number, timer)).collect();
    all.sort_by_key(|(_, timer)| timer.turn);
    all
}

impl PathTimers {
    pub(crate) fn take(
        objects: &Objects,
        world: Obj<World>,
        path: PathOf<'_>,
        warnings: &mut Vec<String>,
    ) -> PathTimers {
        let Some(timers) = world_state(objects, world).map(|state| &state.timers) else {
            return PathTimers::default();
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
                Action::Destroy => PathAction::Destroy,
                Action::Function { name: function, .. } => {
                    PathAction::Function(function.to_string())
                }
                Action::Closure(_) => {
                    warnings.push(format!(
                        "a timer of `{}` calls a closure, which cannot be saved; {REMEDY}",
                        name()
                    ));
                    PathAction::Closure
                }
            };
            running.push(PathTimer { object, number, deadline, seconds, repeats, action });
        }
        let numbers = timers.owners.iter();
        let last_numbers = numbers
            .filter_map(|(&object, owner)| Some((path(object)?, owner.last_number)))
            .collect();
        PathTimers { horizon: timers.horizon, running, last_numbers }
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
            let has_run = timer.action == PathAction::Destroy && carry.is_actor(&timer.object);
            if !has_run && !own.contains(&(object.clone(), timer.number)) {
                let deadline = timer.deadline + elapsed;
                self.running.push(PathTimer { object, deadline, ..timer.clone() });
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
        for PathTimer { object, number, deadline, seconds, repeats, action } in &self.running {
            findings.check_time(format_args!("the deadline of a timer of `{object}`"), *deadline);
            findings.check_time(format_args!("the delay of a timer of `{object}`"), *seconds);
            let is_life_span = *action == PathAction::Destroy;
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
        for PathTimer { object, action, .. } in &self.running {
            if let (PathAction::Function(function), Some(class)) = (action, class_at(object))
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
        (timers.horizon, timers.owners) = (self.horizon.abs(), fresh.owners);
        for (path, &last) in &self.last_numbers {
            if let Some(object) = restored.find(path) {
                let own = &mut timers.owners.entry(object).or_default().last_number;
                *own = last.max(*own);
            }
        }
        for saved in &self.running {
            let Some(object) = restored.find(&saved.object) else { continue };
            let existing = unclaimed.get_mut(&(object.downgrade(), saved.number));
            if let Some(timer) = saved.revive(objects, object, existing, warnings) {
                timers.insert(saved.number, Timer { turn: timers.next_turn, ..timer });
            }
        }
        for ((_, number), timer) in unclaimed {
            let Some(timer) = timer else { continue };
            if !restored.contains(timer.object) {
                let deadline = (timer.deadline + jump).max(timers.horizon.next_up());
                timers.insert(number, Timer { deadline, turn: timers.next_turn, ..timer });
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

impl PathTimer {
    /// `existing` is the timer that has this one's number in the world as it was before.
    fn revive(
        &self,
        objects: &Objects,
        object: Obj,
        existing: Option<&mut Option<Timer>>,
        warnings: &mut Vec<String>,
    ) -> Option<Timer> {
        let &PathTimer { deadline, seconds, repeats, .. } = self;
        let action = match &self.action {
            PathAction::Destroy => Action::Destroy,
            PathAction::Function(function) => {
                has_timer_function(objects.class_info_of(object)?, function).then_some(())?;
                Action::Function { name: Name::new(function), arguments: Vec::new() }
            }
            PathAction::Closure => {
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
            setter: Default::default(),
            action,
        })
    }
}
