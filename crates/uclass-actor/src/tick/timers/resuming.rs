//! Putting saved timers back, around the start-up hooks that set some of them again.
//!
//! Before the hooks, an object's saved timers become *expected*. A hook that sets a timer is given
//! the number of the expected one that it most likely means, so that a saved `TimerHandle` and the
//! new one agree. After the hooks the object is *settled*: each saved timer that was running goes on
//! with its own times, and whatever else start-up has set is dropped. Frames may pass in between, so
//! until then none of the object's timers runs.

use std::collections::HashMap;

use indexmap::IndexSet;
use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, Weak};

use super::queue::{Action, LIFE_SPAN, Timer, Timers, visit_of};
use super::saved::{Closures, Progress, REMEDY, SavedAction, SavedTimer, SavedTimers};
use super::{TimerHandle, owned_by};
use crate::handles::{enclosing, path_of};
use crate::lifecycle::{actor_state, actor_state_mut};
use crate::tick::saved::{Standing, standing};
use crate::world::{world_state, world_state_mut};
use crate::{Actor, Level, World, WorldTickExt};

/// The saved timers of an object that has not been settled. A placeholder never is.
#[derive(Default)]
pub(super) struct Expected {
    pub(super) timers: Vec<SavedTimer>,
    /// The world's time when they stopped.
    pub(super) time: f64,
    /// By turn, those that were kept while the object's level was out.
    pub(super) closures: HashMap<u64, Action>,
    /// The positions of the timers whose numbers no hook has been given.
    unclaimed: Vec<usize>,
    is_placeholder: bool,
}

/// How well a timer that start-up sets fits a saved one. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    /// The same site or function, and the same delay.
    Exact,
    /// The delay may be random, or depend on saved values.
    SameSite,
    /// A patch may have moved the line or renamed the function.
    SameDelay,
}

/// A timer that a start-up hook sets.
#[derive(Clone, Copy)]
struct Call<'a> {
    timer: &'a SavedTimer,
    /// How many start-up has set on the object before it.
    ordinal: usize,
    /// The hook is one of the object's own actor.
    is_own: bool,
}

impl Call<'_> {
    fn likeness(self, saved: &SavedTimer) -> Option<Likeness> {
        use SavedAction::{Closure, Function, Task};
        let (same_delay, same_setter) =
            (self.timer.seconds == saved.seconds, self.timer.setter == saved.setter);
        (self.timer.repeats == saved.repeats).then_some(())?;
        let same_site = match (&self.timer.action, &saved.action) {
            // Format 1 knows a closure by its number and its delay alone.
            (Closure { .. }, Closure { site, .. }) if site.line == 0 => {
                let is_same = same_delay && saved.number == self.ordinal as u64 + 1;
                return is_same.then_some(Likeness::Exact);
            }
            (Closure { site, .. }, Closure { site: saved, .. }) => site == saved,
            (Function { name, .. }, Function { name: saved, .. }) => name == saved,
            (Task(task), Task(saved)) => task.site == saved.site,
            _ => return None,
        };
        // A hook may start again, from saved values, what was started in play. And a transient
        // setter is a new object each time.
        let may_be_same = same_setter || (saved.setter.is_null() && (self.is_own || same_delay));
        match (same_site && may_be_same, same_delay) {
            (true, true) => Some(Likeness::Exact),
            (true, false) => Some(Likeness::SameSite),
            (false, true) => same_setter.then_some(Likeness::SameDelay),
            (false, false) => None,
        }
    }

    /// Takes the first of `unclaimed` that fits so well, and gives its position in `saved`.
    fn claim(
        self,
        likeness: Likeness,
        saved: &[SavedTimer],
        unclaimed: &mut Vec<usize>,
    ) -> Option<usize> {
        let fits = |&at: &usize| self.likeness(&saved[at]) == Some(likeness);
        Some(unclaimed.remove(unclaimed.iter().rposition(fits)?))
    }
}

impl Likeness {
    const ALL: [Likeness; 3] = [Likeness::Exact, Likeness::SameSite, Likeness::SameDelay];
}

/// All positions in `timers`, the first last, since they are mostly taken in order.
fn all_unclaimed(timers: &[SavedTimer]) -> Vec<usize> {
    (0..timers.len()).rev().collect()
}

impl Timers {
    /// The number of the expected timer that a start-up hook most likely means by `timer`.
    pub(super) fn claim_number(
        &mut self,
        object: Obj,
        timer: &SavedTimer,
        is_own: bool,
    ) -> Option<u64> {
        let expected =
            self.expected.get_mut(&object).filter(|expected| !expected.is_placeholder)?;
        let ordinal = self.owners.get(&object).map_or(0, |owner| owner.origins.len());
        let call = Call { timer, ordinal, is_own };
        let claim = |likeness| call.claim(likeness, &expected.timers, &mut expected.unclaimed);
        Likeness::ALL.into_iter().find_map(claim).map(|at| expected.timers[at].number)
    }

    /// Whether what start-up sets on the object is to wait until that is settled.
    pub(super) fn is_unsettled(&self, object: Obj) -> bool {
        self.expected.get(&object).is_some_and(|expected| !expected.is_placeholder)
    }

    /// Starts a timer that has waited in vain for a saved one to take over.
    fn release(&mut self, object: Obj, number: u64, now: f64) {
        let key = (object.downgrade(), number);
        if self.all.get(&key).is_some_and(|timer| timer.deadline.is_infinite())
            && let Some(timer) = self.remove(key)
        {
            let deadline = self.deadline_after(now, timer.seconds);
            self.put_back(number, Timer { deadline, ..timer });
        }
    }

    /// The seconds that are left of a saved timer that is sure to go on. A closure is only once
    /// start-up has set it again, or a hook that asks first would never do so.
    pub(super) fn expected_time(&self, object: Obj, number: u64) -> Option<f64> {
        let expected = self.expected.get(&object)?;
        let timer = &expected.timers[expected.position(number)?];
        let is_sure = self.all.contains_key(&(object.downgrade(), number))
            || matches!(timer.progress, Progress::Running { .. })
                && match &timer.action {
                    SavedAction::Closure { .. } => false,
                    SavedAction::Task(task) => task.stand_in().is_some() || timer.setter.is_null(),
                    _ => true,
                };
        Some(timer.progress.place().filter(|_| is_sure)?.0 - expected.time)
    }

    pub(super) fn cancel_expected(&mut self, object: Obj, number: u64) -> Option<()> {
        let expected = self.expected.get_mut(&object)?;
        let at = expected.position(number)?;
        expected.timers[at].progress = Progress::Ended;
        Some(())
    }

    /// For a hook that runs again as its level returns, and sets `timer` on an object that has stayed
    /// in the world: the number of the one that it set there before.
    pub(super) fn claim_earlier(&mut self, object: Obj, timer: &SavedTimer) -> Option<u64> {
        let call = Call { timer, ordinal: 0, is_own: false };
        let origins = &mut self.owners.get_mut(&object)?.origins;
        let at = Likeness::ALL.into_iter().find_map(|likeness| {
            origins.iter().position(|earlier| {
                earlier.setter == timer.setter
                    && earlier.setter_visit != timer.setter_visit
                    && call.likeness(earlier) == Some(likeness)
            })
        })?;
        origins[at].setter_visit = timer.setter_visit;
        Some(origins[at].number)
    }
}

impl Expected {
    fn position(&self, number: u64) -> Option<usize> {
        self.timers.binary_search_by_key(&number, |timer| timer.number).ok()
    }
}

impl SavedTimers {
    /// Sets the world's clock to the saved time, drops the timers inside the world, and expects the
    /// saved ones. No start-up hook may have run yet.
    ///
    /// Timers on objects outside the world keep the time that they have left, but for those that
    /// start-up is about to set again.
    pub(crate) fn restore(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        placeholders: &IndexSet<Obj>,
    ) {
        let Some(state) = world_state_mut(objects, world) else { return };
        let jump = self.time - std::mem::replace(&mut state.clock.time, self.time);
        let mut old = std::mem::take(&mut state.timers);
        let mut timers = Timers::default();
        // A negative zero would sort last.
        (timers.horizon, timers.next_turn) = (self.horizon.abs(), self.next_turn);
        timers.restored_turn = self.next_turn;
        let is_outside =
            |object: Obj| object.is_valid(objects) && enclosing(objects, object) != Some(world);
        timers.owners.extend(old.owners.extract_if(.., |&object, _| is_outside(object)));
        timers.owners.values_mut().for_each(|owner| owner.origins.clear());
        old.all.sort_by(|_, a, _, b| a.turn.cmp(&b.turn));
        for ((_, number), timer) in old.all {
            if timer.setter.is_null() && timer.is_alive(objects) && is_outside(timer.object) {
                let deadline = (timer.deadline + jump).max(timers.horizon.next_up());
                timers.put_back(number, Timer { deadline, turn: timers.next_turn, ..timer });
            }
        }
        if let Some(state) = world_state_mut(objects, world) {
            state.timers = timers;
        }
        self.resume(objects, world, &mut Closures::default(), placeholders);
    }

    /// Expects the timers that `pause` has taken. No start-up hook of their level may have run yet.
    pub(crate) fn resume(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        closures: &mut Closures,
        placeholders: &IndexSet<Obj>,
    ) {
        for saved in &self.objects {
            let Some(object) = saved.object.upgrade(objects) else { continue };
            let mut saved_timers = saved.timers.clone();
            for timer in saved_timers.iter_mut().filter(|timer| !timer.has_setter(objects)) {
                timer.setter = Weak::null();
            }
            let Some(state) = world_state_mut(objects, world) else { return };
            let turns = saved.timers.iter().filter_map(|timer| Some(timer.progress.place()?.1));
            let timers = &mut state.timers;
            timers.next_turn =
                turns.clone().fold(timers.next_turn, |next, turn| next.max(turn + 1));
            let owner = timers.owners.entry(object).or_default();
            owner.last_number = owner.last_number.max(saved.last_number);
            owner.origins.clear();
            let expected = Expected {
                timers: saved_timers,
                time: self.time,
                closures: turns.filter_map(|turn| closures.by_turn.remove_entry(&turn)).collect(),
                unclaimed: all_unclaimed(&saved.timers),
                is_placeholder: placeholders.contains(&object),
            };
            timers.expected.insert(object, expected);
        }
    }
}

/// Lets saved timers go on after start-up: those of an actor with all that is inside it, or all that
/// are left in a level or in the world.
///
/// `started` tells the objects that had been through start-up when they were saved. What the hooks
/// of any other actor have set stays.
pub(crate) fn settle_timers(
    objects: &mut Objects,
    world: Obj<World>,
    owner: Obj,
    started: &dyn Fn(Obj) -> bool,
    warnings: &mut Vec<String>,
) {
    let Some(timers) = world_state(objects, world).map(|state| &state.timers) else { return };
    if timers.is_unused() && owner != world.upcast() {
        return;
    }
    let due: Vec<_> = if owner == world.upcast() {
        let is_inside = |&object: &Obj| standing(objects, world, object) != Standing::Outside;
        timers.objects().filter(is_inside).collect()
    } else if actor_state(objects, retype(owner)).is_some() {
        // What another actor's hook has yet to set again waits for the end of the level.
        let is_foreign = |timer: &SavedTimer| {
            timer
                .setter
                .upgrade(objects)
                .is_some_and(|setter| enclosing(objects, setter) != Some(retype::<Actor>(owner)))
        };
        let waits = |object: &Obj| {
            timers
                .expected
                .get(object)
                .is_some_and(|expected| expected.timers.iter().any(is_foreign))
        };
        owned_by(objects, owner).filter(|&object| timers.knows(object) && !waits(&object)).collect()
    } else {
        let is_left = |(&object, expected): (&Obj, &Expected)| {
            let is_inside = enclosing::<Level>(objects, object) == Some(retype(owner));
            (is_inside && !expected.is_placeholder).then_some(object)
        };
        let own = owned_by(objects, owner).filter(|&object| timers.knows(object));
        let all: IndexSet<_> = own.chain(timers.expected.iter().filter_map(is_left)).collect();
        all.into_iter().collect()
    };
    for object in due {
        Settling { objects, world, object, warnings }.run(started);
    }
    // The timers that were dropped give their turns back, so that saving again changes nothing.
    if let Some(state) = world_state_mut(objects, world).filter(|_| owner == world.upcast()) {
        let turns = state.timers.all.values().map(|timer| timer.turn + 1);
        state.timers.next_turn = turns.fold(state.timers.restored_turn, u64::max);
    }
}

/// The origin of a timer that start-up has set again, and its action unless a hook has cancelled it.
type SetAgain = (SavedTimer, Option<Action>);

struct Settling<'a> {
    objects: &'a mut Objects,
    world: Obj<World>,
    object: Obj,
    warnings: &'a mut Vec<String>,
}

impl Settling<'_> {
    fn timers(&mut self) -> Option<&mut Timers> {
        world_state_mut(self.objects, self.world).map(|state| &mut state.timers)
    }

    fn run(&mut self, started: &dyn Fn(Obj) -> bool) -> Option<()> {
        let object = self.object;
        if started(object) {
            self.timers()?.remove((object.downgrade(), LIFE_SPAN));
        }
        let is_actor = actor_state(self.objects, retype(object)).is_some();
        let timers = self.timers()?;
        if let Some(expected) =
            timers.expected.get_mut(&object).filter(|expected| expected.is_placeholder)
        {
            // Its life span runs like any other, and the rest waits for a program with its class.
            let has_life_span = is_actor && expected.timers.first()?.number == LIFE_SPAN;
            let (life_span, time) =
                (has_life_span.then(|| expected.timers.remove(0))?, expected.time);
            return self.go_on(&life_span, time, Action::Destroy, false);
        }
        let Expected { timers: saved, time, mut closures, .. } =
            match timers.expected.swap_remove(&object) {
                Some(expected) => expected,
                None if started(object) => Expected::default(),
                None => return None,
            };

        let mut calls = self.take_calls(&saved, started)?;
        let mut origins = Vec::new();
        for (timer, call) in saved.iter().zip(&mut calls) {
            let is_set_again = call.is_some();
            let (origin, set_again) = call.take().unwrap_or_else(|| (timer.clone(), None));
            if !origin.setter.is_null() {
                // One whose setter is in an absent level stays suspended until that is back.
                let waits = !is_set_again && matches!(timer.progress, Progress::Suspended { .. });
                let progress = if waits { timer.progress } else { Progress::Ended };
                origins.push(SavedTimer { number: timer.number, progress, ..origin.clone() });
            }
            let turn = match timer.progress {
                Progress::Running { turn, .. } => turn,
                Progress::Suspended { turn, .. } if is_set_again => turn,
                _ => continue,
            };
            let kept = closures.remove(&turn);
            // Only a closure that start-up has just set is known to be set again next time.
            let restarts = set_again.is_some() || kept.is_none();
            if let Some(action) = self.choose_action(timer, set_again, kept) {
                self.go_on(
                    &SavedTimer { setter: origin.setter, ..timer.clone() },
                    time,
                    action,
                    restarts,
                );
            }
        }
        let visit = visit_of(self.objects, object);
        self.timers()?.owners.entry(object).or_default().origins_mut(visit).extend(origins);
        Some(())
    }

    /// Takes the timers that start-up has set again off the object. For each of `saved`, it gives the
    /// one that fits it.
    fn take_calls(
        &mut self,
        saved: &[SavedTimer],
        started: &dyn Fn(Obj) -> bool,
    ) -> Option<Vec<Option<SetAgain>>> {
        let object = self.object;
        let origins = std::mem::take(&mut self.timers()?.owners.entry(object).or_default().origins);
        let own = visit_of(self.objects, object);

        // Only now are all the calls known, so a good fit can go before a poor one that came first.
        let (mut unclaimed, mut claims) = (all_unclaimed(saved), vec![None; origins.len()]);
        for likeness in Likeness::ALL {
            for (ordinal, (timer, claim)) in origins.iter().zip(&mut claims).enumerate() {
                let call = Call { timer, ordinal, is_own: timer.setter_visit == own };
                *claim = claim.or_else(|| call.claim(likeness, saved, &mut unclaimed));
            }
        }
        let mut calls: Vec<_> = saved.iter().map(|_| None).collect();
        for (origin, claim) in origins.into_iter().zip(claims) {
            let is_new = origin.setter.upgrade(self.objects).is_some_and(|setter| !started(setter));
            let now = self.world.time(self.objects);
            let timers = self.timers()?;
            if claim.is_none() && (is_new || !started(object)) {
                timers.release(object, origin.number, now);
                timers.owners[&object].origins.push(origin);
                continue;
            }
            let action =
                timers.remove((object.downgrade(), origin.number)).map(|timer| timer.action);
            if let Some(at) = claim {
                calls[at] = Some((origin, action));
            }
        }
        Some(calls)
    }

    /// What a saved timer is to do: call its own function, or else what start-up has set for it, or
    /// else the closure that was kept.
    fn choose_action(
        &mut self,
        timer: &SavedTimer,
        set_again: Option<Action>,
        kept: Option<Action>,
    ) -> Option<Action> {
        let name = std::fmt::from_fn(|f| f.write_str(&path_of(self.objects, self.object)));
        match (timer.action_on(self.objects, self.object), &timer.action, set_again) {
            (Some(Ok(action)), ..) | (Some(Err(_)), _, Some(action)) => Some(action),
            (Some(Err(reason)), _, None) => {
                self.warnings.push(timer.dropped(self.objects, self.object, &reason));
                None
            }
            (
                None,
                &SavedAction::Closure { site, expendable },
                Some(Action::Closure(mut closure)),
            ) => {
                closure.is_expendable |= expendable;
                if site.line != 0 && site != closure.site.into() {
                    let warning = format!(
                        "timers that were set at {site} now call the closure at {}, which start-up \
                         has set with the same delay",
                        closure.site
                    );
                    self.warnings.extend((!self.warnings.contains(&warning)).then_some(warning));
                }
                Some(Action::Closure(closure))
            }
            (None, SavedAction::Closure { site, expendable: false }, _) if kept.is_none() => {
                self.warnings.push(format!(
                    "a timer of `{name}` is lost: it called the closure at {site}, and start-up has \
                     not set that again; {REMEDY}"
                ));
                None
            }
            (None, SavedAction::Task(task), Some(Action::Task(job))) => {
                let fault = task.hand_over(&job);
                self.warnings.extend(fault.map(|fault| format!("a task of `{name}` {fault}")));
                Some(Action::Task(job))
            }
            (None, SavedAction::Task(task), _) if kept.is_none() => {
                self.warnings
                    .extend(task.loss().map(|fault| format!("a task of `{name}` {fault}")));
                None
            }
            _ => kept,
        }
    }

    /// Queues a timer that has stood still since `stopped`. Without `restarts` it counts from now on
    /// as one that was set in play.
    fn go_on(
        &mut self,
        saved: &SavedTimer,
        stopped: f64,
        action: Action,
        restarts: bool,
    ) -> Option<()> {
        let (object, &SavedTimer { number, seconds, repeats, .. }) = (self.object, saved);
        let (deadline, turn) = saved.progress.place()?;
        let (actor_visit, setter) = (
            visit_of(self.objects, object),
            if restarts { saved.setter } else { Default::default() },
        );
        let state = world_state_mut(self.objects, self.world)?;
        // In a restored world the difference is zero, so the deadline keeps its bits.
        let deadline = deadline + (state.clock.time - stopped);
        let deadline = deadline.max(state.timers.horizon.next_up());
        let timer = Timer { deadline, seconds, repeats, turn, object, actor_visit, setter, action };
        state.timers.put_back(number, timer);
        if number == LIFE_SPAN {
            let timer =
                TimerHandle { world: self.world.downgrade(), object: object.downgrade(), number };
            actor_state_mut(self.objects, retype(object))?.record.extras_mut().life_timer =
                Some(timer);
        }
        Some(())
    }
}
