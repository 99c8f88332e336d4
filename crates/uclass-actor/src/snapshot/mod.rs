//! Recording what a world or a level keeps beside its objects' properties, and checking that record.
//! `crate::persist` exports it, and `lifecycle::resume` puts it back.

mod facts;
mod format_1;
mod places;

use std::fmt::Display;

use uclass_core::{Obj, Objects, Property, Weak};

use crate::lifecycle::{Flags, Stage, actor_state, level_state};
use crate::privileged::hooks::check_depth;
use crate::tick::saved::{SavedTicking, SavedTimers};
use crate::world::check_open;
use crate::{Level, World, WorldError, WorldKind};
pub(crate) use facts::{Fact, Facts, Place, Severed, Spawned, may_matter};
pub use format_1::PathSnapshot;
pub(crate) use places::{keep_detached_place, keep_rootless_place};

/// What a world keeps beside its objects' properties, between two frames: its clock, its levels, its
/// timers and life spans, and what ticks when. A [`Paused`](crate::persist::Paused) level has one too.
///
/// It is a [`Property`] that names objects by [`Weak`] handles, so whatever can store a property can
/// store it. An actor with nothing special about it takes no room.
// The names of these fields, and of their types, are in saved games.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    phase: Phase,
    pub(crate) time: f64,
    pub(crate) paused: bool,
    /// The persistent level comes first.
    levels: Vec<Weak<Level>>,
    pub(crate) facts: Facts,
    /// A world's. A level has these two among the facts of its actors.
    pub(crate) ticking: SavedTicking,
    pub(crate) timers: SavedTimers,
}

#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Loaded,
    Initialized,
    Playing,
}

impl From<Stage> for Phase {
    fn from(stage: Stage) -> Phase {
        match stage {
            Stage::Begun => Phase::Playing,
            Stage::Initialized => Phase::Initialized,
            _ => Phase::Loaded,
        }
    }
}

/// What [`Snapshot::check`] has found wrong, as messages for a person.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// The reasons why the snapshot cannot be restored.
    pub errors: Vec<String>,
    /// The parts that a restore will leave out.
    pub warnings: Vec<String>,
}

impl Findings {
    pub(crate) fn check_time(&mut self, what: impl Display, seconds: impl Into<f64>) {
        let seconds = seconds.into();
        if !(seconds.is_finite() && seconds >= 0.0) {
            self.errors.push(format!("{seconds} seconds cannot be {what}"));
        }
    }
}

/// Fails unless the world is between frames, with none of its hooks running.
fn check_at_rest(
    objects: &Objects,
    world: Obj<World>,
    action: &'static str,
) -> Result<(), WorldError> {
    let state = check_open(objects, world)?;
    if state.clock.is_in_frame() || state.holds > 0 {
        let reason = "a frame or one of its hooks is running; do it between frames";
        return Err(WorldError::refused(objects, action, world, reason));
    }
    Ok(())
}

/// Fails unless some snapshot could be restored into `world` now.
pub(crate) fn check_restorable(objects: &Objects, world: Obj<World>) -> Result<(), WorldError> {
    check_depth()?;
    check_at_rest(objects, world, "restore")?;
    if objects.is_recording() {
        let reason = "a transaction is open, and this cannot be undone";
        return Err(WorldError::refused(objects, "restore", world, reason));
    }
    Ok(())
}

impl Snapshot {
    /// Records `world` without its transient objects, with a warning for each part that is left out.
    ///
    /// # Errors
    /// If the world is stale or ending, a frame or a hook of it is running, a level is half way in or
    /// out, a deferred spawn is unfinished, or a timer calls a closure that a restore would lose.
    pub fn take(
        objects: &Objects,
        world: Obj<World>,
    ) -> Result<(Snapshot, Vec<String>), WorldError> {
        check_at_rest(objects, world, "save")?;
        let (state, mut warnings) = (check_open(objects, world)?, Vec::new());
        let (mut levels, mut facts) = (Vec::new(), Facts::default());
        for &level in state.levels.iter().filter(|&&level| !objects.is_transient(level)) {
            levels.push(level.downgrade());
            record_level(objects, level, &mut facts)?;
        }
        facts.0.extend(state.kept_facts.0.iter().filter(|kept| may_matter(objects, kept)).cloned());
        let snapshot = Snapshot {
            phase: state.stage.into(),
            time: state.clock.time,
            paused: state.clock.is_paused,
            levels,
            facts,
            ticking: SavedTicking::take(objects, world),
            timers: SavedTimers::take(objects, world, &mut warnings)?,
        };
        Ok((snapshot, warnings))
    }

    /// That of a level which has left at `stage`.
    pub(crate) fn of_level(level: Obj<Level>, stage: Stage, facts: Facts) -> Snapshot {
        let levels = vec![level.downgrade()];
        Snapshot { phase: stage.into(), levels, facts, ..Snapshot::default() }
    }

    /// Finds all that keeps a world's snapshot, which may have come from a file, from being restored
    /// into `world` now. Its handles must lead to objects like those that the restore will have.
    pub fn check(&self, objects: &Objects, world: Obj<World>) -> Findings {
        let mut findings = self.check_level(objects);
        let refusal = check_restorable(objects, world).and_then(|()| {
            if check_open(objects, world)?.kind == WorldKind::Editor && self.phase != Phase::Loaded
            {
                let reason = "it is an editor world, and the game was saved in play";
                return Err(WorldError::refused(objects, "restore", world, reason));
            }
            Ok(())
        });
        findings.errors.extend(refusal.err().map(|error| error.to_string()));
        if self.levels.is_empty() {
            findings.errors.push("a world needs a level".into());
        } else if self.levels.iter().any(|level| level.upgrade(objects).is_none()) {
            findings.errors.push("one of the world's levels is not in the save".into());
        }
        findings
    }

    /// As [`check`](Self::check), for the snapshot of a level.
    pub fn check_level(&self, objects: &Objects) -> Findings {
        let mut findings = Findings::default();
        findings.check_time("the world's time", self.time);
        self.facts.check(objects, &mut findings);
        self.ticking.check(objects, &mut findings);
        self.timers.check(objects, &mut findings);
        findings
    }

    /// Gives a warning for each timer that can no longer call its function, which a restore would
    /// otherwise give when it is too late to refuse. It passes over the objects that `is_placeholder`
    /// accepts, whose timers wait for a program that has their classes.
    pub fn review_timers(
        &mut self,
        objects: &Objects,
        is_placeholder: impl Fn(Obj) -> bool,
    ) -> Vec<String> {
        self.timers.review(objects, &is_placeholder)
    }

    /// The levels, the persistent one first.
    pub fn levels(&self) -> impl Iterator<Item = Weak<Level>> {
        self.levels.iter().copied()
    }

    pub(crate) fn stage(&self) -> Stage {
        match self.phase {
            Phase::Loaded => Stage::Registered,
            Phase::Initialized => Stage::Initialized,
            Phase::Playing => Stage::Begun,
        }
    }
}

fn record_level(objects: &Objects, level: Obj<Level>, facts: &mut Facts) -> Result<(), WorldError> {
    let Some(state) = level_state(objects, level) else { return Ok(()) };
    if state.passage.is_some() {
        let reason = "it is half way into or out of its world";
        return Err(WorldError::refused(objects, "save", level, reason));
    }
    facts.push(level, Fact::CreatedAt(state.entered_at));
    let abandoned = crate::spawn::abandoned_spawns(objects, state.world);
    for actor in crate::level::actors_in(objects, level) {
        let flags = actor_state(objects, actor).map(|state| state.record.flags).unwrap_or_default();
        if objects.is_transient(actor) {
            continue;
        } else if !flags.contains(Flags::IN_WORLD) {
            facts.push(actor, Fact::Outside);
        } else if !flags.contains(Flags::UNFINISHED) {
            facts.record_actor(objects, actor, state.entered_at);
        } else if !abandoned.contains(&actor) {
            let reason = "its deferred spawn is not finished";
            return Err(WorldError::refused(objects, "save", actor, reason));
        }
    }
    Ok(())
}
