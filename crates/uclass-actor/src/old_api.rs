//! The former hidden API, on top of `persist`. It goes when its last caller has moved.

use uclass_core::{Class, Obj, Objects};

use crate::persist::{self, Findings, Paths};
pub use crate::persist::{Snapshot, migrate_placement as hand_placement_to_root};
use crate::{Actor, Transform, World, WorldError};

pub fn check_transform(transform: Transform) -> Result<(), WorldError> {
    transform.validate()
}

pub fn rootless_transform(actor: &Actor) -> Transform {
    actor.rootless_transform()
}

#[derive(Debug)]
pub struct Restoration {
    world: Obj<World>,
    snapshot: Snapshot,
    running: Option<persist::Restoration>,
    detached: Vec<Obj>,
}

impl Restoration {
    pub fn new(world: Obj<World>) -> Restoration {
        Restoration { world, snapshot: Snapshot::default(), running: None, detached: Vec::new() }
    }

    pub fn set_snapshot(&mut self, objects: &Objects, new: Snapshot) -> Result<(), WorldError> {
        self.snapshot = new;
        self.snapshot.check_world(objects, self.world)
    }

    pub fn is_level(&self, path: &str) -> bool {
        self.snapshot.levels().iter().any(|level| level == path)
    }

    pub fn check(&self, objects: &Objects, class_at: &dyn Fn(&str) -> Option<Class>) -> Findings {
        let mut findings = self.snapshot.check(objects, |path| {
            class_at(path).filter(|_| !self.is_level(path) || !path.contains('/'))
        });
        if findings.errors.is_empty() {
            // Loading the save's files has run hooks, which may have changed the world.
            let refusal = self.snapshot.check_world(objects, self.world).err();
            findings.errors.extend(refusal.map(|error| error.to_string()));
        }
        findings
    }

    pub fn begin(&mut self, objects: &mut Objects) {
        let begun = persist::Restoration::begin(objects, self.world, self.snapshot.clone());
        self.running = Some(begun.expect("the checks have passed"));
    }

    fn running(&mut self) -> &mut persist::Restoration {
        self.running.as_mut().expect("`begin` comes first")
    }

    pub fn start(&mut self, objects: &mut Objects) {
        self.running().advance_world(objects);
    }

    pub fn remove(&mut self, objects: &mut Objects, doomed: &[Obj]) {
        self.running().remove(objects, doomed);
    }

    pub fn admit(&mut self, objects: &mut Objects, object: Obj, path: &str) {
        self.running().admit(objects, object, path);
    }

    pub fn settle(&mut self, objects: &mut Objects, paths: &Paths) {
        self.running().register_components(objects, paths);
    }

    pub fn finish(&mut self, objects: &mut Objects, paths: &Paths, absent: &Paths) -> Vec<String> {
        let running = self.running.take().expect("`begin` comes first");
        let report = running.finish(objects, paths, absent);
        self.detached = report.detached.into_iter().map(Obj::upcast).collect();
        report.warnings
    }

    pub fn superseded(&self) -> Vec<(Obj, &'static str)> {
        self.detached.iter().map(|&component| (component, "attach_parent")).collect()
    }
}
