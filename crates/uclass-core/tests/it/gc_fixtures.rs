//! Classes and helpers for the collector's tests.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};

use uclass_core::prelude::*;
use uclass_core::{GcBudget, GcReport};

#[derive(UClass, Default)]
pub struct Knot {
    pub next: Obj,
    pub list: Vec<Obj>,
    pub map: HashMap<usize, Obj>,
    pub weak: Weak,
}

#[uvirtual(Knot)]
pub trait KnotHooks {
    fn perform(this: &mut This<Self>, action: &mut dyn FnMut(&mut This<Knot>)) {
        action(this);
    }
}

#[derive(UClass, Default)]
#[uclass(cluster)]
pub struct KnotCluster {
    #[base]
    knot: Knot,
}

/// Its references can change without the store's knowledge.
#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks))]
pub struct Informant {
    #[base]
    knot: Knot,
    #[uproperty(skip)]
    pub held: Arc<Mutex<Vec<Obj>>>,
}

#[uoverride]
impl ObjectHooks for Informant {
    fn add_referenced_objects(this: &This<Self>, collector: &mut ReferenceCollector) {
        this.held.lock().unwrap().iter().for_each(|&object| collector.add(object));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Begin,
    Ask,
    Finish,
    Drop,
}

pub const TEARDOWN: [Stage; 4] = [Stage::Begin, Stage::Ask, Stage::Finish, Stage::Drop];

/// The teardown steps of all witnesses, in order, each with the witness's number.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<(usize, Stage)>>>);

impl Log {
    pub fn witness(&self, number: usize) -> Witness {
        Witness { log: self.clone(), number, panics_in: None }
    }

    pub fn mortal(&self, objects: &mut Objects, number: usize) -> Obj<Mortal> {
        let mortal = objects.create::<Mortal>();
        objects[mortal].witness = self.witness(number);
        mortal
    }

    pub fn all(&self) -> Vec<(usize, Stage)> {
        self.0.lock().unwrap().clone()
    }

    pub fn of(&self, number: usize) -> Vec<Stage> {
        let log = self.0.lock().unwrap();
        log.iter().filter(|entry| entry.0 == number).map(|entry| entry.1).collect()
    }
}

#[derive(Default)]
pub struct Witness {
    log: Log,
    number: usize,
    pub panics_in: Option<Stage>,
}

impl Witness {
    fn record(&self, stage: Stage) {
        self.log.0.lock().unwrap().push((self.number, stage));
        if self.panics_in == Some(stage) {
            panic_on_purpose();
        }
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        self.record(Stage::Drop);
    }
}

/// Has a `Drop`, but no teardown hooks.
#[derive(UClass, Default)]
pub struct Ephemeral {
    #[base]
    knot: Knot,
    #[uproperty(skip)]
    pub witness: Witness,
}

type LastWish = Box<dyn FnOnce(&mut This<Mortal>) + Send + Sync>;

#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks))]
pub struct Mortal {
    #[base]
    knot: Knot,
    #[uproperty(skip)]
    pub witness: Witness,
    /// How often it answers that it is not ready.
    #[uproperty(skip)]
    pub delays: usize,
    /// Runs in `begin_destroy`.
    #[uproperty(skip)]
    pub last_wish: Option<LastWish>,
}

#[uoverride]
impl ObjectHooks for Mortal {
    fn begin_destroy(this: &mut This<Self>) {
        if let Some(wish) = this.last_wish.take() {
            wish(this);
        }
        this.witness.record(Stage::Begin);
    }

    fn is_ready_for_finish_destroy(this: &mut This<Self>) -> bool {
        this.witness.record(Stage::Ask);
        let is_ready = this.delays == 0;
        this.delays = this.delays.saturating_sub(1);
        is_ready
    }

    fn finish_destroy(this: &mut This<Self>) {
        this.witness.record(Stage::Finish);
    }
}

struct OnPurpose;

/// Unwinds without printing.
pub fn panic_on_purpose() -> ! {
    resume_unwind(Box::new(OnPurpose))
}

/// `None` if `action` ends in [`panic_on_purpose`]. Any other panic passes on.
pub fn survive<R>(action: impl FnOnce() -> R) -> Option<R> {
    match catch_unwind(AssertUnwindSafe(action)) {
        Ok(result) => Some(result),
        Err(panic) if panic.is::<OnPurpose>() => None,
        Err(panic) => resume_unwind(panic),
    }
}

pub fn rooted<T: UClass>(objects: &mut Objects) -> (Obj<T>, Root<T>) {
    let object = objects.create::<T>();
    (object, object.root(objects))
}

pub fn owned_by<T: UClass>(objects: &mut Objects, owner: Obj<impl UClass>) -> Obj<T> {
    objects.create_with(NewObject::new().subobject_of(owner)).unwrap()
}

pub fn inside<T: UClass>(objects: &mut Objects, outer: Obj<impl UClass>) -> Obj<T> {
    objects.create_with(NewObject::new().outer(outer)).unwrap()
}

pub fn plain_objects(objects: &mut Objects, count: usize) -> Vec<Obj> {
    objects.create_batch(NewObject::new(), count).unwrap()
}

/// Runs slices of `units` until a collection ends, and `between` after each but the last. Returns
/// the report and the number of slices.
#[track_caller]
pub fn run_cycle(
    objects: &mut Objects,
    units: usize,
    mut between: impl FnMut(&mut Objects, usize),
) -> (GcReport, usize) {
    for slice in 1..=20_000 {
        if let Some(report) = objects.collect_step(GcBudget::work(units)) {
            return (report, slice);
        }
        between(objects, slice);
    }
    panic!("the collection does not end");
}
