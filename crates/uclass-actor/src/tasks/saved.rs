//! A task in a save game, or in the memory of a level that is out.

use std::sync::Arc;

use uclass_core::extend::WeakValue;
use uclass_core::{Name, Property, Weak};

use super::job::{Cause, Job, Kind, State, Wait};
use super::journal::{Journal, Replay};
use crate::tick::{Site, redirect_value};

/// What to do about a task at that place, in the words of its language.
fn remedy(site: Site) -> &'static str {
    match site.is_in_script() {
        true => {
            "call `stand_in` with the name of a declared function that starts it, or call `expendable()`"
        }
        false => {
            "name a `#[ufunction]` that starts it with `task.stand_in`, or mark the task `expendable`"
        }
    }
}

// The names of the fields in this file are in saved games.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct SavedTask {
    pub(crate) site: Site,
    expendable: bool,
    stand_in: Option<Journal>,
    waits: Vec<SavedWait>,
}

/// A wait that was in progress.
#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct SavedWait {
    kind: Kind,
    site: Site,
    /// That is where the task's first wait was.
    is_first: bool,
    /// These two are for a wait for time.
    seconds: f32,
    deadline: Option<f64>,
}

impl SavedWait {
    fn of(wait: &Wait, first: Option<Site>) -> SavedWait {
        let (kind, deadline) = (wait.cause.kind(), wait.cause.deadline());
        let seconds = if let Cause::Time { seconds, .. } = wait.cause { seconds } else { 0.0 };
        SavedWait { kind, site: wait.site, is_first: first == Some(wait.site), seconds, deadline }
    }
}

impl SavedTask {
    /// The function that stands in for it, and the arguments.
    pub(crate) fn stand_in(&self) -> Option<(Name, &[WeakValue])> {
        self.stand_in.as_ref().map(|journal| (journal.function, &journal.arguments[..]))
    }

    pub(crate) fn deadlines(&self) -> impl Iterator<Item = f64> {
        self.waits.iter().filter_map(|wait| wait.deadline)
    }

    /// A task that waits for its stand-in to be called.
    pub(crate) fn to_job(&self) -> Arc<Job> {
        let mut state = State::new(self.site);
        (state.is_expendable, state.journal) = (self.expendable, self.stand_in.clone());
        state.replay = Some(Replay::new(self.waits.clone()));
        Job::new(state)
    }

    /// Gives the deadlines to the task that start-up has started in its place. It tells what is amiss
    /// if that does not wait where this one did.
    pub(crate) fn hand_over(&self, job: &Job) -> Option<String> {
        let mut state = job.shared.state();
        state.is_expendable |= self.expendable;
        let missed = state.inherit(&self.waits, false).filter(|_| !self.expendable)?;
        Some(format!(
            "starts over: it was waiting at {missed}, and start-up has not brought it there; {}",
            remedy(missed)
        ))
    }

    /// What is amiss if nothing takes its place.
    pub(crate) fn loss(&self) -> Option<String> {
        let site = Some(self.site).filter(|_| !self.expendable)?;
        Some(format!(
            "is lost: it was started at {site}, and start-up has not done so again; {}",
            remedy(site)
        ))
    }

    pub(crate) fn redirect(&mut self, new: &dyn Fn(Weak) -> Weak) {
        let values = self.stand_in.iter_mut().flat_map(Journal::values_mut);
        values.for_each(|value| redirect_value(value, new));
    }
}

impl Job {
    pub(crate) fn to_saved(&self) -> SavedTask {
        let state = self.shared.state();
        let waits = match &state.replay {
            Some(replay) => replay.waits.clone(),
            None => state.waiting().map(|wait| SavedWait::of(wait, state.first_wait)).collect(),
        };
        let stand_in = state.journal.as_ref().filter(|_| state.flaw().is_none()).cloned();
        SavedTask { site: state.site, expendable: state.is_expendable, stand_in, waits }
    }

    /// Whether a save may leave it behind.
    pub(crate) fn is_expendable(&self) -> bool {
        self.shared.state().is_expendable
    }

    /// Why a restore would lose it. `restarts` says that a start-up hook will start it again.
    pub(crate) fn obstacle_to_saving(&self, restarts: bool) -> Option<String> {
        let state = self.shared.state();
        let reason = match (&state.journal, state.flaw()) {
            _ if state.is_expendable => return None,
            (Some(_), Some(flaw)) => format!("cannot be restored: {flaw}; name the stand-in again"),
            (None, _) if !restarts => {
                format!("is not started again by any start-up hook; {}", remedy(state.site))
            }
            _ => return None,
        };
        Some(format!("its task that was started at {} {reason}", state.site))
    }

    /// Points its handles at the objects of a level that is back. It tells whether a wait has changed.
    pub(crate) fn redirect(&self, new: &dyn Fn(Weak) -> Weak) -> bool {
        let mut state = self.shared.state();
        let values = state.journal.iter_mut().flat_map(Journal::values_mut);
        values.for_each(|value| redirect_value(value, new));
        let subjects = state.waits.iter_mut().filter_map(|wait| match &mut wait.cause {
            Cause::Broadcast { source, .. } => Some(source),
            Cause::End(timer) => Some(&mut timer.object),
            _ => None,
        });
        subjects.fold(false, |has_changed, subject| {
            let old = std::mem::replace(subject, new(*subject));
            has_changed || old != *subject
        })
    }
}

impl State {
    fn flaw(&self) -> Option<&'static str> {
        let running = self.is_polled.then_some("it is in the middle of a step");
        self.journal.as_ref()?.flaw.or(running)
    }

    /// Gives each saved wait's deadline to the wait that fits it best, and returns the site of one that
    /// has no equal. `is_same_task` lets any two waits for time fit.
    pub(super) fn inherit(&mut self, saved: &[SavedWait], is_same_task: bool) -> Option<Site> {
        self.anchor = saved.iter().filter_map(|wait| wait.deadline).min_by(f64::total_cmp);
        let mut unclaimed = saved.to_vec();
        let mut heirs: Vec<_> = self.waits.iter_mut().collect();
        let (mut missed, first) = (None, self.first_wait);
        // A delay may be random, and a patch may have moved the line.
        let rounds = [(true, true), (true, false), (false, true), (false, false)];
        for (same_site, same_delay) in rounds.into_iter().take(3 + usize::from(is_same_task)) {
            if !same_site {
                missed = missed.or(unclaimed.first().map(|wait| wait.site));
            }
            heirs.retain_mut(|heir| {
                let own = SavedWait::of(heir, first);
                let fits = |saved: &SavedWait| {
                    let has_only_moved = same_delay && saved.is_first && own.is_first;
                    saved.kind == own.kind
                        && (!same_site || saved.site == own.site || has_only_moved)
                        && (!same_delay || saved.seconds == own.seconds)
                };
                let claimed = unclaimed.iter().position(fits).map(|at| unclaimed.remove(at));
                if let Cause::Time { deadline, .. } = &mut heir.cause {
                    *deadline = claimed.and_then(|saved| saved.deadline);
                }
                claimed.is_none()
            });
        }
        missed
    }
}
