//! The snapshots in save games of format 1, which name objects by paths.

use uclass_core::Obj;
use uclass_core::extend::retype;

use super::{Fact, Facts, PathSnapshot, Place, Snapshot};

impl PathSnapshot {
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
