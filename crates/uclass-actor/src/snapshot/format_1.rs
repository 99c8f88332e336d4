//! The snapshots in save games of format 1, which name objects by paths.

use std::collections::BTreeMap;

use uclass_core::extend::retype;
use uclass_core::{Obj, Property};

use super::{Fact, Facts, Phase, Place, Snapshot};
use crate::Transform;
use crate::tick::{PathTicking, PathTimers};

/// A [`Snapshot`] as a save game of format 1 holds it.
// The names of these fields, and of their types, are in those saves.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub struct PathSnapshot {
    phase: Phase,
    time: f64,
    paused: bool,
    /// The persistent level comes first.
    levels: Vec<String>,
    /// Each actor in the world, with its creation time.
    actors: BTreeMap<String, f64>,
    remote_owned: Vec<String>,
    /// The life spans that `set_life_span` has chosen.
    life_spans: BTreeMap<String, f32>,
    /// The components that `register_component` was called for.
    registered: Vec<String>,
    /// The order of a component's children in other actors, where it has several.
    attached: BTreeMap<String, Vec<String>>,
    /// The transform in the world of each component that is attached to another actor's.
    places: BTreeMap<String, Transform>,
    ticking: PathTicking,
    timers: PathTimers,
}

impl PathSnapshot {
    /// The paths of the levels, the persistent one first.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// The same with handles. `find` gives the object at a path, or null.
    pub fn into_snapshot(self, find: &dyn Fn(&str) -> Obj) -> Snapshot {
        let mut facts = Facts::default();
        let mut add = |path: &String, fact| facts.push(find(path), fact);
        self.actors.iter().for_each(|(actor, &time)| add(actor, Fact::CreatedAt(time)));
        self.remote_owned.iter().for_each(|actor| add(actor, Fact::RemoteOwned));
        self.life_spans.iter().for_each(|(actor, &seconds)| add(actor, Fact::LifeSpan(seconds)));
        self.registered.iter().for_each(|component| add(component, Fact::Registered));
        for (parent, children) in &self.attached {
            let children = children.iter().map(|child| retype(find(child)).downgrade());
            add(parent, Fact::Children(children.collect()));
        }
        for (child, &world_transform) in &self.places {
            add(child, Fact::Place(Box::new(Place { world_transform, ..Place::default() })));
        }
        Snapshot {
            phase: self.phase,
            time: self.time,
            paused: self.paused,
            levels: self.levels.iter().map(|level| retype(find(level)).downgrade()).collect(),
            facts,
            ticking: self.ticking.to_saved(find),
            timers: self.timers.to_saved(find, self.time),
        }
    }
}
