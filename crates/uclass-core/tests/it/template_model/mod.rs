//! Random edits, overrides, redefinitions and undos, checked after each against a naive model.
//!
//! `PROPTEST_CASES` makes the run longer. A failure prints the operations that led to it.

mod classes;
mod compare;
mod dice;
mod edits;
mod forest;
mod operations;
mod structure;
mod values;

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed};
use uclass_core::prelude::*;
use uclass_core::{Gesture, StoreOptions};

use classes::{Bough, LATE_LEVEL, Latecomer, Twig};
use compare::{Handles, Mirror};
use dice::Dice;
use edits::{Ending, survive};
use forest::{Forest, Id, Val};

/// A seed, and those of the changes that it makes if it is an edit or a definition.
type Operation = (u64, Vec<u64>);
/// A seed, and the operations that it holds if it is a transaction.
type Step = (u64, Vec<Operation>);

const MOST_NODES: usize = 48;
const UNUSED_LEVEL: i32 = 9;

/// An instance that is made and destroyed outside the history. Whatever is undone or redone, it must
/// be like a fresh instance of its template, but for its one override.
struct Bystander {
    name: String,
    template: Id,
    level: Option<i32>,
}

/// One side of a step of the history.
struct Snapshot {
    forest: Forest,
    orders: Vec<Vec<Obj>>,
}

#[derive(Default)]
struct Run {
    forest: Forest,
    /// As of the last check.
    handles: Handles,
    /// The handle that each body had when it was first seen.
    bodies: BTreeMap<Id, Obj<Twig>>,
    roots: Vec<Root<Twig>>,
    bystanders: Vec<Bystander>,
    done: Vec<Snapshot>,
    undone: Vec<Snapshot>,
    /// The gesture that made the latest step, unless an undo or a redo has ended it.
    gesture: Option<Gesture>,
    mirror: Mirror,
    notes: Vec<String>,
}

impl Run {
    fn take(&mut self, objects: &mut Objects, (seed, operations): &Step) {
        let dice = &mut Dice::new(*seed);
        match dice.below(24) {
            0..4 => self.travel(objects, true),
            4..6 => self.travel(objects, false),
            6 => {
                self.note("clear the history".into());
                objects.clear_history();
                (self.done, self.undone, self.gesture) = (Vec::new(), Vec::new(), None);
            }
            7 => self.collect(objects, dice),
            8 | 9 => self.change_bystanders(objects, dice),
            10..21 if self.done.is_empty() && self.undone.is_empty() => {
                return operations.iter().for_each(|it| self.operate(objects, it));
            }
            _ => self.transaction(objects, dice, operations),
        }
        self.check(objects);
    }

    fn snapshot(&self, objects: &Objects) -> Snapshot {
        let mut handles = self.handles.clone();
        handles.retain(|&id, _| !self.forest[id].is_loose);
        Snapshot { forest: self.forest.clone(), orders: compare::orders(objects, &handles) }
    }

    fn restore(&mut self, objects: &mut Objects, snapshot: Snapshot) {
        self.forest = snapshot.forest;
        self.check(objects);
        assert_eq!(self.snapshot(objects).orders, snapshot.orders, "the order of subobjects");
    }

    fn transaction(&mut self, objects: &mut Objects, dice: &mut Dice, operations: &[Operation]) {
        let (before, ending) = (self.snapshot(objects), Ending::random(dice));
        let (label, revision) = (self.notes.len().to_string(), objects.revision());
        let gesture = match dice.below(3) {
            0 => None,
            _ => Some(self.gesture.unwrap_or_default()),
        };
        self.note(format!("begin a transaction in {gesture:?}"));
        let outcome = survive(|| {
            let work = |objects: &mut Objects| {
                for operation in operations {
                    if Dice::new(!operation.0).one_in(12) {
                        self.failed_inner_transaction(objects, operation);
                    } else {
                        self.operate(objects, operation);
                    }
                }
                self.note(format!("end it in {ending:?}"));
                ending.reach()
            };
            match gesture {
                Some(gesture) => objects.transaction_in(gesture, &label, work),
                None => objects.transaction(&label, work),
            }
        });
        if objects.revision() != revision {
            assert!(outcome.is_ok());
            let is_new = objects.undo_label() == Some(&label);
            assert!(is_new || gesture.is_some() && gesture == self.gesture);
            self.done.extend(is_new.then_some(before));
            self.gesture = gesture;
            self.undone.clear();
        } else {
            assert!(outcome.is_err() || self.forest.nodes == before.forest.nodes, "no step");
            self.restore(objects, before);
        }
    }

    fn failed_inner_transaction(&mut self, objects: &mut Objects, operation: &Operation) {
        let before = self.snapshot(objects);
        self.note("take back the next operation".into());
        let outcome = objects.transaction("Inner", |objects| {
            self.operate(objects, operation);
            Ending::Failure.reach()
        });
        assert!(outcome.is_err());
        self.restore(objects, before);
    }

    fn travel(&mut self, objects: &mut Objects, back: bool) {
        self.note(if back { "undo" } else { "redo" }.into());
        let present = self.snapshot(objects);
        self.gesture = None;
        let outcome = if back { objects.undo() } else { objects.redo() };
        let (from, to) = match back {
            true => (&mut self.done, &mut self.undone),
            false => (&mut self.undone, &mut self.done),
        };
        let Some(target) = from.last() else { return assert_eq!(outcome, Ok(None)) };
        if self.bystanders.iter().any(|it| !target.forest.has(it.template)) {
            return assert!(outcome.is_err(), "a template in use was taken back");
        }
        assert!(outcome.unwrap().is_some());
        let target = from.pop().unwrap();
        to.push(present);
        self.restore(objects, target);
    }

    fn change_bystanders(&mut self, objects: &mut Objects, dice: &mut Dice) {
        // Undoing a redefinition gives an object back all that it had, so only native classes qualify.
        let is_native = |id| self.forest.class(id) == self.forest.native_class(id);
        let follower =
            self.bystanders.iter_mut().find(|it| it.level.is_none() && is_native(it.template));
        if let Some(Bystander { name, level, .. }) = follower.filter(|_| dice.one_in(2)) {
            let object = objects.find::<Twig>(name).unwrap();
            objects[object].level = *level.insert(UNUSED_LEVEL);
            return self.notes.push(format!("write the level of {name}"));
        }
        if self.bystanders.len() > dice.below(4) {
            let Bystander { name, .. } = self.bystanders.remove(0);
            self.note(format!("destroy {name}"));
            return objects.try_destroy(objects.find::<Twig>(&name).unwrap()).unwrap();
        }
        let (template, name) =
            (self.random_template(dice), format!("by{}", self.forest.fresh_id()));
        let new = NewObject::<Twig>::new().template(self.handles[&template]).name(&*name);
        let object = objects.create_with(new).unwrap();
        let level = Some(dice.number()).filter(|&level| level != objects[object].level);
        objects[object].level = level.unwrap_or(objects[object].level);
        self.note(format!("create {name} from {}, {level:?}", self.forest.path(template)));
        self.roots.push(object.root(objects));
        self.bystanders.push(Bystander { name, template, level });
    }

    fn check(&mut self, objects: &mut Objects) {
        let mut forest = self.forest.clone();
        let mut levels = Vec::new();
        for Bystander { name, template, level } in &self.bystanders {
            levels.push((forest.instantiate(*template, None, name, false), *level));
        }
        if objects.existing_cdo::<Latecomer>().is_some() {
            let cdo = forest.add_class("Latecomer", forest.cdo("Bough"), Vec::new());
            levels.push((cdo, Some(LATE_LEVEL)));
        }
        for (id, level) in levels {
            level.inspect(|&level| forest.write(id, "level", Val::Int(level), true));
        }

        self.handles = compare::locate_all(objects, &forest);
        for id in forest.all(|_| true) {
            compare::check_values(objects, &forest, id, &self.handles);
        }
        for (_, &object) in self.handles.iter().filter(|&(&id, _)| !self.forest.has(id)) {
            compare::check_order(objects, object);
        }
        self.handles.retain(|&id, _| self.forest.has(id));
        for id in self.forest.all(|_| true) {
            compare::check_overrides(objects, &forest, id, &self.handles);
            let first = *self.bodies.entry(forest[id].body).or_insert(self.handles[&id]);
            assert_eq!(self.handles[&id], first, "the handle of {}", forest.path(id));
        }
        let loose = forest.nodes.values().filter(|it| it.is_loose);
        let loose = loose.filter_map(|it| objects.find::<Twig>(&it.name)).count();
        assert_eq!(objects.len(), forest.all(|it| !it.is_template).len() + loose, "live objects");
        self.mirror.catch_up(objects);
    }

    fn note(&mut self, note: String) {
        self.notes.push(note);
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("The run so far:\n{}", self.notes.join("\n"));
        }
    }
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let seed = || any::<u64>().no_shrink();
    vec((seed(), vec((seed(), vec(seed(), 1..5)), 1..4)), 0..60)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        max_shrink_iters: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_forest_of_templates_agrees_with_a_naive_model(steps in steps()) {
        let mut objects = Objects::with_options(StoreOptions::default().discovery(false));
        objects.set_change_feed(true);
        objects.cdo::<Bough>();
        let mut run = Run::default();
        run.forest = classes::native_forest();
        run.check(&mut objects);
        steps.iter().for_each(|step| run.take(&mut objects, step));
    }
}
