//! Recording what a world keeps beside its objects' properties, checking that record, and putting
//! it back. `crate::persist` exports it, and `lifecycle::restoring` runs the hooks of a restore.

mod placeholders;
mod places;

use std::collections::BTreeMap;

use indexmap::IndexSet;
use uclass_core::extend::retype;
use uclass_core::{Class, Obj, Objects, Property};

use super::{Findings, Phase, actors_and_components, check_at_rest};
use crate::lifecycle::{
    Flags, Stage, actor_state, actor_state_mut, component_state_mut, record_of,
};
use crate::privileged::hooks::check_depth;
use crate::tick::{SavedTicking, SavedTimers};
use crate::world::{check_open, world_state, world_state_mut};
use crate::{
    Component, ComponentExt, Level, SceneComponent, Transform, World, WorldError, WorldKind,
    WorldTickExt, scene,
};
pub(crate) use placeholders::{CarryOver, PlaceholderState};

/// The path of an object in a save game, or `None` if it is left out.
pub(crate) type PathOf<'a> = &'a dyn Fn(Obj) -> Option<String>;

/// Live objects, by the paths that a [`PathSnapshot`] knows them by.
pub type Paths = BTreeMap<String, Obj>;

/// What a world keeps beside its objects' properties, between two frames: its clock, its levels, its
/// timers and life spans, and what ticks when.
///
/// It is a [`Property`] that holds no handle, so whatever can store a property can store it.
// The names of these fields, and of their types, are in saved games.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub struct PathSnapshot {
    pub(super) phase: Phase,
    pub(super) time: f64,
    pub(super) paused: bool,
    /// The persistent level comes first.
    pub(super) levels: Vec<String>,
    /// Each actor in the world, with its creation time.
    pub(super) actors: BTreeMap<String, f64>,
    pub(super) remote_owned: Vec<String>,
    /// The life spans that `set_life_span` has chosen.
    pub(super) life_spans: BTreeMap<String, f32>,
    /// The components that `register_component` was called for.
    pub(super) registered: Vec<String>,
    /// The order of a component's children in other actors, where it has several.
    pub(super) attached: BTreeMap<String, Vec<String>>,
    /// The transform in the world of each component that is attached to another actor's.
    pub(super) places: BTreeMap<String, Transform>,
    pub(super) ticking: SavedTicking,
    pub(super) timers: SavedTimers,
}

/// The live objects that a save game knows of.
pub(crate) struct Restored<'a> {
    paths: &'a Paths,
    all: IndexSet<Obj>,
}

impl Restored<'_> {
    pub(crate) fn find(&self, path: &str) -> Option<Obj> {
        self.paths.get(path).copied()
    }

    pub(crate) fn contains(&self, object: Obj) -> bool {
        self.all.contains(&object)
    }
}

impl PathSnapshot {
    /// Records `world`, with a warning for each part that cannot be recorded, such as a timer that
    /// calls a closure. An object for which `path_of` gives `None` is left out.
    ///
    /// # Errors
    /// If the world is stale or ending, a frame or a hook of it is running, or a deferred spawn is
    /// unfinished.
    pub fn take(
        objects: &Objects,
        world: Obj<World>,
        path_of: impl Fn(Obj) -> Option<String>,
    ) -> Result<(PathSnapshot, Vec<String>), WorldError> {
        let path: PathOf<'_> = &path_of;
        check_at_rest(objects, world, "save")?;
        let (state, mut warnings) = (check_open(objects, world)?, Vec::new());
        let mut saved = PathSnapshot {
            phase: match state.stage {
                Stage::Begun => Phase::Playing,
                Stage::Initialized => Phase::Initialized,
                _ => Phase::Loaded,
            },
            time: state.clock.time,
            paused: state.clock.is_paused,
            levels: state.levels.iter().filter_map(|level| path(level.upcast())).collect(),
            ticking: SavedTicking::take(objects, world, path),
            timers: SavedTimers::take(objects, world, path, &mut warnings),
            ..PathSnapshot::default()
        };
        for object in actors_and_components(objects, world) {
            let Some(state) = record_of(objects, object) else { continue };
            let actor = actor_state(objects, retype(object));
            let is_plain = actor.is_none() && state.extras.is_none();
            if is_plain && !state.flags.contains(Flags::REGISTER_REQUESTED) {
                continue;
            }
            let place = |child: Obj<SceneComponent>| {
                path(child.upcast()).zip(scene::uncollapsed_transform(objects, child))
            };
            let attached = scene::children_in_other_actors(objects, retype(object));
            saved.places.extend(attached.filter_map(place));
            let Some(name) = path(object) else { continue };
            if state.flags.contains(Flags::UNFINISHED) {
                let reason = "its deferred spawn is not finished";
                return Err(WorldError::refused(objects, "save", object, reason));
            }
            saved.actors.extend(actor.map(|actor| (name.clone(), actor.creation_time)));
            saved.remote_owned.extend(state.flags.contains(Flags::REMOTE).then(|| name.clone()));
            saved
                .registered
                .extend(state.flags.contains(Flags::REGISTER_REQUESTED).then(|| name.clone()));
            let life_span = state.extras.as_ref().and_then(|extras| extras.life_span);
            saved.life_spans.extend(life_span.map(|seconds| (name.clone(), seconds)));
            let children = scene::children_in_other_actors(objects, retype(object));
            let children: Vec<_> = children.filter_map(|child| path(child.upcast())).collect();
            saved.attached.extend((children.len() > 1).then_some((name, children)));
        }
        if let Some(placeholder_state) = &state.placeholder_state {
            placeholder_state.add_to(&mut saved, objects, path, &mut warnings);
        }
        Ok((saved, warnings))
    }

    /// Finds all that is wrong with a snapshot that was read from a file. `class_at` gives the class
    /// that the object at a path will have, or `None` if there will be none.
    pub fn check(&self, objects: &Objects, class_at: impl Fn(&str) -> Option<Class>) -> Findings {
        let mut findings = Findings::default();
        for path in &self.levels {
            if class_at(path).and_then(|class| class.cast::<Level>(objects)).is_none() {
                findings.errors.push(format!("the save has no level `{path}` in its world"));
            }
        }
        self.check_values(&mut findings);
        self.timers.check_functions(objects, &class_at, &mut findings);
        findings
    }

    /// The part of `check` that needs no classes.
    pub(crate) fn check_values(&self, findings: &mut Findings) {
        findings.errors.extend(self.levels.is_empty().then(|| "a world needs a level".into()));
        findings.check_time("the world's time", self.time);
        for (actor, &time) in &self.actors {
            findings.check_time(format_args!("the creation time of `{actor}`"), time);
        }
        for (actor, &seconds) in &self.life_spans {
            findings.check_time(format_args!("the life span of `{actor}`"), seconds);
        }
        self.ticking.check(findings);
        self.timers.check(findings);
    }

    /// Checks that the snapshot can be restored into `world` now.
    ///
    /// # Errors
    /// If the world is stale or ending, or a frame or a hook of it is running. Also if it has come
    /// further than the recorded one, or is an editor world and that one had started.
    pub fn check_world(&self, objects: &Objects, world: Obj<World>) -> Result<(), WorldError> {
        check_depth()?;
        check_at_rest(objects, world, "restore")?;
        let state = check_open(objects, world)?;
        let reason = if state.stage > self.stage() {
            "the game was saved before it had come as far as this world has"
        } else if state.kind == WorldKind::Editor && self.phase != Phase::Loaded {
            "it is an editor world, and the game was saved in play"
        } else {
            return Ok(());
        };
        Err(WorldError::refused(objects, "restore", world, reason))
    }

    /// The paths of the levels, the persistent one first.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    pub(crate) fn stage(&self) -> Stage {
        match self.phase {
            Phase::Loaded => Stage::Registered,
            Phase::Initialized => Stage::Initialized,
            Phase::Playing => Stage::Begun,
        }
    }

    pub(crate) fn creation_time(&self, actor: &str) -> Option<f64> {
        self.actors.get(actor).copied()
    }

    pub(crate) fn remote_owned(&self) -> &[String] {
        &self.remote_owned
    }

    /// The step of a restore that can run hooks.
    pub(crate) fn register_components(&self, objects: &mut Objects, paths: &Paths) {
        for &object in self.registered.iter().filter_map(|path| paths.get(path)) {
            if let Some(component) = object.cast::<Component>(objects) {
                // One that no actor owns any longer has nothing to register with.
                _ = component.register_component(objects);
            }
        }
    }

    /// Puts the state in place, and gives warnings. No hook runs.
    pub(crate) fn restore(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        paths: &Paths,
    ) -> Vec<String> {
        let restored = Restored { paths, all: paths.values().copied().collect() };
        let mut warnings = Vec::new();
        let remote: IndexSet<_> = self.remote_owned.iter().collect();
        for (path, &object) in paths {
            let Some(state) = actor_state_mut(objects, retype(object)) else {
                continue;
            };
            state.creation_time = self.creation_time(path).unwrap_or(state.creation_time);
            state.record.flags.set(Flags::REMOTE, remote.contains(path));
            let life_span = self.life_spans.get(path).copied();
            if life_span.is_some() || state.record.extras.is_some() {
                let extras = state.record.extras_mut();
                (extras.life_span, extras.life_timer) = (life_span, None);
            }
        }
        self.restore_attachments(objects, world, &restored);
        self.ticking.restore(objects, world, &restored, &mut warnings);
        let jump = self.time - world.time(objects);
        self.timers.restore(objects, world, &restored, jump, &mut warnings);

        let saved = self.levels.iter().filter_map(|path| restored.find(path)?.cast(objects));
        let present =
            world_state(objects, world).map(|state| state.levels.clone()).unwrap_or_default();
        let saved = saved.filter(|level| present.contains(level));
        let levels: IndexSet<_> = saved.chain(present.iter().copied()).collect();
        if let Some(state) = world_state_mut(objects, world) {
            state.levels = levels.into_iter().collect();
            (state.clock.time, state.clock.is_paused) = (self.time, self.paused);
        }
        warnings
    }

    /// Notes on each parent the children that the restored `attach_parent` properties give it.
    fn restore_attachments(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        restored: &Restored<'_>,
    ) {
        let all: Vec<_> = actors_and_components(objects, world).collect();
        for &parent in &all {
            let state = component_state_mut(objects, retype(parent));
            state
                .and_then(|record| record.extras.as_mut())
                .map(|extras| std::mem::take(&mut extras.attached));
        }
        let ordered = self.attached.values().flatten().filter_map(|path| restored.find(path));
        for child in ordered.chain(all) {
            scene::track_attachment(objects, retype(child));
        }
    }
}
