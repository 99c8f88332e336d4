//! Recording timers, for a save game or while their level is out. `resuming` puts them back.
//!
//! A closure cannot be written to a file. If a start-up hook has set it, its times are enough, since
//! that hook will set it again. Any other makes the save fail, unless it is expendable.

use std::collections::HashMap;
use std::fmt;
use std::panic::Location;

use uclass_core::extend::WeakValue;
use uclass_core::{Name, Obj, Objects, Property, Weak};

use super::queue::{Action, Closure, LIFE_SPAN, Timer, Timers, Visit};
use super::{check_call, owned_by};
use crate::handles::{enclosing, path_of};
use crate::snapshot::Findings;
use crate::tasks::SavedTask;
use crate::tick::saved::{Standing, standing};
use crate::world::{world_state, world_state_mut};
use crate::{Actor, Level, World, WorldError};

pub(super) const REMEDY: &str = "call a `#[ufunction]` with `set_function_timer` or \
    `set_function_timer_with` instead, or mark the timer `expendable`";

/// The timers of a world, or of one actor with all that is inside it.
// The names of the fields and variants in this file are in saved games.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct SavedTimers {
    /// The world's time when they stopped.
    pub(super) time: f64,
    /// These two are a whole world's.
    pub(super) horizon: f64,
    pub(super) next_turn: u64,
    pub(super) objects: Vec<ObjectTimers>,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(super) struct ObjectTimers {
    pub(super) object: Weak,
    pub(super) last_number: u64,
    /// By their numbers, which is the order in which they were set.
    pub(super) timers: Vec<SavedTimer>,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(super) struct SavedTimer {
    pub(super) number: u64,
    pub(super) action: SavedAction,
    pub(super) seconds: f32,
    pub(super) repeats: bool,
    /// The object whose start-up hook has set it, or null.
    pub(super) setter: Weak,
    pub(super) progress: Progress,
    /// In an origin, the visit of the setter's actor in which it was set. A snapshot has none.
    #[uproperty(skip)]
    pub(super) setter_visit: Visit,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(super) enum SavedAction {
    #[default]
    Destroy,
    Function {
        name: Name,
        arguments: Vec<WeakValue>,
    },
    Closure {
        site: Site,
        expendable: bool,
    },
    Task(Box<SavedTask>),
}

#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Progress {
    /// It has fired or been cancelled. It is recorded so that start-up cannot bring it back.
    #[default]
    Ended,
    Running {
        deadline: f64,
        turn: u64,
    },
    /// It goes on only if start-up sets it again: an end hook has cancelled it as its level left, or
    /// its function is gone.
    Suspended {
        deadline: f64,
        turn: u64,
    },
}

/// The place in the source at which a closure was set or a task started. Format 1 has none, which is line 0.
#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Site {
    pub(super) file: Name,
    pub(super) line: u32,
    pub(super) column: u32,
}

impl From<&Location<'_>> for Site {
    fn from(location: &Location<'_>) -> Site {
        Site { file: Name::new(location.file()), line: location.line(), column: location.column() }
    }
}

impl Site {
    /// A line of a script, which has no column.
    pub(crate) fn in_script(file: &str, line: u32) -> Site {
        Site { file: Name::new(file), line, column: 0 }
    }

    pub(crate) fn is_in_script(self) -> bool {
        self.line != 0 && self.column == 0
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str("an unknown line"),
            line if self.is_in_script() => write!(f, "{}:{line}", self.file),
            line => write!(f, "{}:{line}:{}", self.file, self.column),
        }
    }
}

/// The closures and tasks of a level that has left its world, which no file can hold.
#[derive(Default)]
pub struct Closures {
    /// By the turns of their timers, which last when the objects get new handles.
    pub(super) by_turn: HashMap<u64, Action>,
    unsavable: Option<WorldError>,
}

impl Closures {
    /// Checks that a game can be saved while the level is out.
    ///
    /// # Errors
    /// If one of the closures is not expendable, and the level's start-up will not set it again.
    pub fn check_savable(&self) -> Result<(), WorldError> {
        self.unsavable.clone().map_or(Ok(()), Err)
    }
}

impl fmt::Debug for Closures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Closures").field("len", &self.by_turn.len()).finish_non_exhaustive()
    }
}

impl SavedTimers {
    /// Records a world's timers, with a warning for each one on an object outside the world.
    ///
    /// # Errors
    /// For a closure that would be lost.
    pub(crate) fn take(
        objects: &Objects,
        world: Obj<World>,
        warnings: &mut Vec<String>,
    ) -> Result<SavedTimers, WorldError> {
        let Some(state) = world_state(objects, world) else { return Ok(SavedTimers::default()) };
        let (timers, time) = (&state.timers, state.clock.time);
        let mut saved = Vec::new();
        for object in timers.objects() {
            let mut running = timers.running(objects, object).map(|(_, timer)| timer);
            match standing(objects, world, object) {
                Standing::Transient => {}
                Standing::Outside => {
                    if running.any(|timer| !timer.is_expendable() && timer.setter.is_null()) {
                        warnings.push(format!(
                            "a timer of `{}` is not saved: the object is outside the world",
                            path_of(objects, object)
                        ));
                    }
                }
                Standing::Saved => {
                    let restarts = |setter| standing(objects, world, setter) != Standing::Outside;
                    running.try_for_each(|timer| check_savable(objects, timer, &restarts))?;
                    saved.extend(timers.record(objects, object, time));
                }
            }
        }
        let (horizon, next_turn) = (timers.horizon, timers.next_turn);
        Ok(SavedTimers { time, horizon, next_turn, objects: saved })
    }

    /// Takes out of the world the timers of an actor whose play has just ended as its level leaves,
    /// or those of that level and its objects in no actor. `None` if they have never had one.
    pub(crate) fn pause(
        objects: &mut Objects,
        world: Obj<World>,
        owner: Obj,
        closures: &mut Closures,
    ) -> Option<SavedTimers> {
        let state = world_state(objects, world).filter(|state| !state.timers.is_unused())?;
        let (timers, time) = (&state.timers, state.clock.time);
        let level = enclosing::<Level>(objects, owner);
        let restarts = |setter| enclosing(objects, setter) == level;
        let mut saved = SavedTimers { time, ..SavedTimers::default() };
        for object in owned_by(objects, owner) {
            let Some(record) = timers.record(objects, object, time) else { continue };
            if closures.unsavable.is_none() && standing(objects, world, object) == Standing::Saved {
                let mut running = timers.running(objects, object);
                closures.unsavable =
                    running.find_map(|(_, timer)| check_savable(objects, timer, &restarts).err());
            }
            saved.objects.push(record);
        }
        for record in &saved.objects {
            let object = record.object.upgrade(objects)?;
            let timers = &mut world_state_mut(objects, world)?.timers;
            if let Some(expected) = timers.expected.swap_remove(&object) {
                closures.by_turn.extend(expected.closures);
            }
            for (key, timer) in timers.remove_all_of(object) {
                if let Action::Task(job) = &timer.action {
                    timers.agenda.see_off(key, job);
                }
                if let Action::Closure(_) | Action::Task(_) = timer.action {
                    closures.by_turn.insert(timer.turn, timer.action);
                }
            }
        }
        (!saved.objects.is_empty()).then_some(saved)
    }

    /// Warns now of the functions that are gone, so that `settle_timers` need not.
    pub(crate) fn review(
        &mut self,
        objects: &Objects,
        is_placeholder: &dyn Fn(Obj) -> bool,
    ) -> Vec<String> {
        let mut warnings = Vec::new();
        for saved in &mut self.objects {
            let Some(object) = saved.object.upgrade(objects) else { continue };
            for timer in saved.timers.iter_mut().filter(|timer| timer.progress != Progress::Ended) {
                if let Some(Err(reason)) = timer.action_on(objects, object)
                    && !is_placeholder(object)
                {
                    warnings.push(timer.dropped(objects, object, &reason));
                    // Start-up may still set one with the same delay, which takes the times over.
                    timer.progress = timer.progress.suspended();
                }
            }
        }
        warnings
    }

    /// Finds what is wrong with timers from a file, whose handles lead to the objects that they will
    /// run on.
    pub(crate) fn check(&self, objects: &Objects, findings: &mut Findings) {
        const MOST: u64 = u64::MAX / 2;
        findings.check_time("the timers' `time`", self.time);
        findings.check_time("the timers' `horizon`", self.horizon);
        if self.next_turn > MOST {
            findings.errors.push(format!("a world cannot have had {} timers", self.next_turn));
        }
        for ObjectTimers { object, last_number, timers } in &self.objects {
            let object = object.upgrade(objects).unwrap_or_default();
            let name = fmt::from_fn(|f| f.write_str(&path_of(objects, object)));
            if *last_number > MOST {
                findings.errors.push(format!("`{name}` cannot have had {last_number} timers"));
            }
            for (at, timer) in timers.iter().enumerate() {
                let (deadline, turn) = timer.progress.place().unwrap_or_default();
                findings.check_time(format_args!("the deadline of a timer of `{name}`"), deadline);
                findings
                    .check_time(format_args!("the delay of a timer of `{name}`"), timer.seconds);
                if let SavedAction::Task(task) = &timer.action {
                    for deadline in task.deadlines() {
                        findings
                            .check_time(format_args!("the end of a wait of `{name}`"), deadline);
                    }
                }
                let is_life_span = timer.action == SavedAction::Destroy;
                let is_task = matches!(timer.action, SavedAction::Task(_));
                let fault = if timer.repeats && (timer.seconds == 0.0 || is_life_span || is_task) {
                    "cannot repeat"
                } else if is_life_span != (timer.number == LIFE_SPAN) {
                    "has the wrong number: a life span has 0, and no other timer"
                } else if timer.number > *last_number {
                    "has a number above the object's last"
                } else if at > 0 && timer.number <= timers[at - 1].number {
                    "has a number that is not above that of the one before"
                } else if turn > MOST {
                    "has a turn that no world reaches"
                } else {
                    continue;
                };
                findings.errors.push(format!("a timer of `{name}` {fault}"));
            }
        }
    }
}

/// Fails for a closure or a task that a restore would lose. `restarts` tells the objects whose start-up will run
/// again with the timer's object there.
fn check_savable(
    objects: &Objects,
    timer: &Timer,
    restarts: &dyn Fn(Obj) -> bool,
) -> Result<(), WorldError> {
    let restarts = || timer.setter.upgrade(objects).is_some_and(restarts);
    let obstacle = match &timer.action {
        Action::Closure(Closure { site, is_expendable: false, .. }) if !restarts() => {
            Some(format!(
                "its timer that was set at {site} calls a closure, which no start-up hook will set \
             again; {REMEDY}"
            ))
        }
        Action::Task(job) => job.obstacle_to_saving(restarts()),
        _ => None,
    };
    obstacle
        .map_or(Ok(()), |reason| Err(WorldError::refused(objects, "save", timer.object, &reason)))
}

/// Points the references in `value` at what `new` gives for them.
pub(crate) fn redirect_value(value: &mut WeakValue, new: &dyn Fn(Weak) -> Weak) {
    *value = WeakValue::new(&value.to_value_with(&|old| Obj::from_bits(new(old).to_bits())));
}

impl Timers {
    /// All that there is to say of the object's timers at `time`, if anything.
    fn record(&self, objects: &Objects, object: Obj, time: f64) -> Option<ObjectTimers> {
        let owner = self.owners.get(&object);
        let running = self.running(objects, object);
        let mut timers: Vec<_> = running.map(|(number, timer)| timer.to_saved(number)).collect();
        let origins = owner.into_iter().flat_map(|owner| owner.origins(objects, object));
        timers.extend(origins.filter(|origin| origin.has_setter(objects)).cloned());
        if let Some(expected) = self.expected.get(&object) {
            timers.extend(expected.timers.iter().map(|timer| timer.delayed(time - expected.time)));
        }
        // The sort is stable, so of a running timer and its origin the first stays.
        timers.sort_by_key(|timer| timer.number);
        timers.dedup_by_key(|timer| timer.number);
        timers.iter_mut().for_each(|timer| timer.setter_visit = None);
        let last_number = owner.map_or(LIFE_SPAN, |owner| owner.last_number);
        (last_number > LIFE_SPAN || !timers.is_empty()).then(|| ObjectTimers {
            object: object.downgrade(),
            last_number,
            timers,
        })
    }

    pub(in crate::tick) fn redirect(&mut self, new: &dyn Fn(Weak) -> Weak) {
        let redirect_arguments = |arguments: &mut [WeakValue]| {
            arguments.iter_mut().for_each(|argument| redirect_value(argument, new));
        };
        self.agenda.redirect(new);
        for origin in self.owners.values_mut().flat_map(|owner| &mut owner.origins) {
            origin.setter = new(origin.setter);
        }
        for (&key, timer) in &mut self.all {
            timer.setter = new(timer.setter);
            match &mut timer.action {
                Action::Function { arguments, .. } => redirect_arguments(arguments),
                Action::Task(job) => self.agenda.resumed.extend(job.redirect(new).then_some(key)),
                _ => {}
            }
        }
        for timer in self.expected.values_mut().flat_map(|expected| &mut expected.timers) {
            match &mut timer.action {
                SavedAction::Function { arguments, .. } => redirect_arguments(arguments),
                SavedAction::Task(task) => task.redirect(new),
                _ => {}
            }
        }
    }
}

impl Timer {
    pub(super) fn to_saved(&self, number: u64) -> SavedTimer {
        let &Timer { seconds, repeats, setter, deadline, turn, .. } = self;
        let action = match &self.action {
            Action::Destroy => SavedAction::Destroy,
            Action::Function { name, arguments } => {
                SavedAction::Function { name: *name, arguments: arguments.clone() }
            }
            Action::Closure(closure) => SavedAction::Closure {
                site: closure.site.into(),
                expendable: closure.is_expendable,
            },
            Action::Task(job) => SavedAction::Task(Box::new(job.to_saved())),
        };
        let progress = Progress::Running { deadline, turn };
        SavedTimer { number, action, seconds, repeats, setter, progress, setter_visit: None }
    }
}

impl SavedTimer {
    /// Whether the object whose start-up has set it is there, or may come back.
    pub(super) fn has_setter(&self, objects: &Objects) -> bool {
        self.setter.upgrade(objects).is_some() || objects.is_awaited(self.setter)
    }

    /// The timer after it has stood still for `seconds`.
    fn delayed(&self, seconds: f64) -> SavedTimer {
        let mut timer = self.clone();
        if let Progress::Running { deadline, .. } | Progress::Suspended { deadline, .. } =
            &mut timer.progress
        {
            *deadline += seconds;
        }
        timer
    }

    /// What it does when it fires on `object`, or why it cannot be done. `None` for a closure, and for a
    /// task without a stand-in.
    pub(super) fn action_on(
        &self,
        objects: &Objects,
        object: Obj,
    ) -> Option<Result<Action, String>> {
        match &self.action {
            SavedAction::Destroy => Some(match object.cast::<Actor>(objects) {
                Some(_) => Ok(Action::Destroy),
                None => Err("only an actor has a life span".into()),
            }),
            SavedAction::Closure { .. } => None,
            SavedAction::Task(task) => task.stand_in().map(|(name, arguments)| {
                check_call(objects, object, &name.to_string(), arguments)
                    .map(|()| Action::Task(task.to_job()))
                    .map_err(|error| error.to_string())
            }),
            SavedAction::Function { name, arguments } => Some(
                check_call(objects, object, &name.to_string(), arguments)
                    .map(|()| Action::Function { name: *name, arguments: arguments.clone() })
                    .map_err(|error| error.to_string()),
            ),
        }
    }

    pub(super) fn dropped(&self, objects: &Objects, object: Obj, reason: &str) -> String {
        let what = if let SavedAction::Task(_) = self.action { "task" } else { "timer" };
        format!("a {what} of `{}` is dropped: {reason}", path_of(objects, object))
    }
}

impl Progress {
    fn suspended(self) -> Progress {
        self.place().map_or(self, |(deadline, turn)| Progress::Suspended { deadline, turn })
    }

    /// The deadline and the turn, unless the timer has ended.
    pub(super) fn place(self) -> Option<(f64, u64)> {
        match self {
            Progress::Ended => None,
            Progress::Running { deadline, turn } | Progress::Suspended { deadline, turn } => {
                Some((deadline, turn))
            }
        }
    }
}
