//! Random mutation between slices, checked against a naive search from the roots.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed};
use uclass_core::GcBudget;
use uclass_core::prelude::*;

use crate::gc_fixtures::*;

/// An action, and the numbers from which it picks its objects.
type Step = (Action, [usize; 3]);

#[derive(Clone, Copy, Debug)]
enum Action {
    Create,
    CreateCrowd,
    MakeTemplate,
    Instantiate,
    Duplicate,
    Reparent,
    Destroy,
    Refer,
    /// Moves the references of one object to another, which is what hides them from marking.
    Steal,
    Pad,
    SetWeak,
    Upgrade,
    Report,
    Root,
    Unroot,
    SwitchClusters,
    /// Takes the next few steps inside a hook.
    EnterHook,
    Slice,
    Collect,
}

fn step() -> impl Strategy<Value = Step> {
    let weights = [
        (24, Action::Create),
        (1, Action::CreateCrowd),
        (1, Action::MakeTemplate),
        (3, Action::Instantiate),
        (4, Action::Duplicate),
        (12, Action::Reparent),
        (4, Action::Destroy),
        (24, Action::Refer),
        (8, Action::Steal),
        (1, Action::Pad),
        (4, Action::SetWeak),
        (6, Action::Upgrade),
        (16, Action::Report),
        (6, Action::Root),
        (3, Action::Unroot),
        (1, Action::SwitchClusters),
        (6, Action::EnterHook),
        (50, Action::Slice),
        (1, Action::Collect),
    ];
    let actions: Vec<_> = weights.into_iter().flat_map(|(weight, it)| vec![it; weight]).collect();
    (prop::sample::select(actions), prop::array::uniform3(0..10_000usize))
}

const MOST_OBJECTS: usize = 60;

struct Known {
    handle: Obj,
    /// What its witness must have logged in the end, if it has one.
    teardown: Vec<Stage>,
}

struct Model<'a> {
    steps: std::slice::Iter<'a, Step>,
    clusters: bool,
    panics: bool,
    log: Log,
    known: Vec<Known>,
    roots: Vec<Root>,
    /// The objects in a hook, each with what it referred to when it was last seen alive.
    running: Vec<(Obj, Vec<Obj>)>,
    /// In some cycles the steps leave alone what was garbage at the start, so that has to go.
    doomed: Option<BTreeSet<Obj>>,
}

fn references(objects: &Objects, object: Obj) -> Vec<Obj> {
    let mut targets = Vec::new();
    if let Some(knot) = object.cast::<Knot>(objects).map(|it| &objects[it]) {
        targets.extend(knot.list.iter().chain(knot.map.values()).chain([&knot.next]));
    }
    if let Some(informant) = object.cast::<Informant>(objects) {
        targets.extend(objects[informant].held.lock().unwrap().iter());
    }
    targets.retain(|target: &Obj| !target.is_null());
    targets
}

impl Model<'_> {
    fn reachable(&self, objects: &Objects) -> BTreeSet<Obj> {
        let mut pending: Vec<Obj> = self.roots.iter().map(Root::handle).collect();
        for (object, last_seen) in &self.running {
            pending.push(*object);
            pending.extend(last_seen.iter().filter(|_| !object.is_valid(objects)));
        }
        let mut found = BTreeSet::new();
        while let Some(object) = pending.pop() {
            if object.is_valid(objects) && found.insert(object) {
                pending.extend(references(objects, object));
                pending.extend(objects.outer(object).into_iter().chain(objects.archetype(object)));
                pending.extend(objects.subobjects(object).filter(|&it| objects.is_owned(it)));
            }
        }
        found
    }

    /// Registers a new tree, and gives its objects their witnesses and their quirks.
    fn adopt(&mut self, objects: &mut Objects, object: Obj, dice: usize) {
        let (number, mut teardown) = (self.known.len(), Vec::new());
        let witness = || {
            let mut witness = self.log.witness(number);
            witness.panics_in = TEARDOWN.get((dice + number) % 9).copied().filter(|_| self.panics);
            witness
        };
        if let Some(mortal) = object.cast::<Mortal>(objects).and_then(|it| objects.get_mut(it)) {
            mortal.witness = witness();
            if mortal.witness.panics_in != Some(Stage::Ask) {
                mortal.delays = dice % 5 / 2;
            }
            teardown = TEARDOWN.to_vec();
            teardown.splice(1..1, vec![Stage::Ask; mortal.delays]);
            mortal.last_wish = Some(Box::new(|this| {
                assert!(!this.handle().is_valid(this));
                let debris = this.objects_mut().create::<Knot>();
                (this[debris].next, this.next) = (this.handle().upcast(), debris.upcast());
            }));
        }
        if let Some(it) = object.cast::<Ephemeral>(objects).and_then(|it| objects.get_mut(it)) {
            it.witness = witness();
            teardown = vec![Stage::Drop];
        }
        self.known.push(Known { handle: object, teardown });
        for child in objects.subobjects(object).collect::<Vec<_>>() {
            self.adopt(objects, child, dice);
        }
    }

    fn create(&mut self, objects: &mut Objects, new: NewObject<Object>, outer: Obj, dice: usize) {
        let new = match dice % 4 {
            0 => new,
            1 => new.outer(outer),
            _ => new.subobject_of(outer),
        };
        if let Ok(object) = objects.create_with(new) {
            self.adopt(objects, object, dice / 4);
        }
    }

    /// Takes one step. The store may refuse it, as it does a move into a template.
    fn take(&mut self, objects: &mut Objects, (action, [x, y, dice]): Step) {
        let is_spared = |it: &Obj| self.doomed.as_ref().is_some_and(|all| all.contains(it));
        let handles = self.known.iter().map(|known| known.handle);
        let live: Vec<_> = handles.filter(|it| it.is_valid(objects) && !is_spared(it)).collect();
        let pick = |at: usize| live.get(at % live.len().max(1)).copied().unwrap_or_default();
        let (a, b) = (pick(x), pick(y));
        let as_knot = |it: Obj| it.cast::<Knot>(objects).unwrap_or_default();
        let (knot, other) = (as_knot(a), as_knot(b));
        let upgraded = other.get(objects).and_then(|it| it.weak.upgrade(objects));
        let upgraded = upgraded.filter(|it| !is_spared(it));
        let has_room = live.len() < MOST_OBJECTS;
        match action {
            Action::Create | Action::CreateCrowd if has_room => {
                let classes = [
                    Class::of::<Object>(),
                    Class::of::<Knot>(),
                    Class::of::<KnotCluster>(),
                    Class::of::<KnotCluster>(),
                    Class::of::<Informant>(),
                    Class::of::<Ephemeral>(),
                    Class::of::<Mortal>(),
                ];
                for at in 0..if matches!(action, Action::Create) { 1 } else { 50 } {
                    let new = NewObject::new().class(classes[(y + at) % classes.len()]);
                    self.create(objects, new, a, dice + at);
                }
            }
            Action::MakeTemplate if has_room => {
                if let Ok(template) = objects.create_template(NewObject::new().template(a)) {
                    self.adopt(objects, template, dice);
                }
            }
            Action::Instantiate if has_room => {
                let template = live.iter().copied().rfind(|&it| objects.is_template(it));
                self.create(objects, NewObject::new().template(template.unwrap_or(b)), a, dice);
            }
            Action::Duplicate if has_room => {
                if let Ok(copy) = objects.duplicate(a) {
                    self.adopt(objects, copy, dice);
                }
            }
            Action::Reparent => {
                drop(objects.reparent(a, if dice % 5 == 0 { Obj::null() } else { b }))
            }
            Action::Destroy => {
                for (object, last_seen) in
                    self.running.iter_mut().filter(|it| it.0.is_valid(objects))
                {
                    *last_seen = references(objects, *object);
                }
                let victim = self.running.last().filter(|_| dice % 2 == 0).map_or(a, |it| it.0);
                victim.destroy(objects);
            }
            Action::Refer => match (knot.get_mut(objects), dice % 4) {
                (None, _) => {}
                (Some(knot), 0) => knot.list.insert(0, b),
                (Some(knot), 1) => drop(knot.map.insert(y % 3, b)),
                (Some(knot), 2) => knot.next = b,
                (Some(_), _) => objects.set_property(knot, "next", b).unwrap(),
            },
            Action::Steal => {
                let loot = other.get_mut(objects).map(|it| std::mem::take(&mut it.list));
                if let Some((knot, loot)) = knot.get_mut(objects).zip(loot) {
                    knot.list = loot;
                }
            }
            Action::Pad => {
                if let Some(knot) = knot.get_mut(objects) {
                    knot.list.splice(0..0, [Obj::null(); 520]);
                }
            }
            Action::SetWeak => {
                knot.get_mut(objects).into_iter().for_each(|it| it.weak = b.downgrade())
            }
            Action::Upgrade => {
                if let Some((knot, target)) = knot.get_mut(objects).zip(upgraded) {
                    knot.next = target;
                }
            }
            Action::Report => {
                let informants = live.iter().filter_map(|it| it.cast::<Informant>(objects));
                let informants = informants.filter(|&it| !objects.is_template(it));
                if let Some(informant) = informants.cycle().nth(x % 16) {
                    *objects[informant].held.lock().unwrap() = vec![b, pick(dice), pick(x)];
                }
            }
            Action::Root => self.roots.push(a.root(objects)),
            Action::Unroot if !self.roots.is_empty() => {
                drop(self.roots.swap_remove(x % self.roots.len()));
            }
            Action::SwitchClusters => objects.set_gc_clusters(self.clusters && dice % 4 != 0),
            Action::EnterHook => {
                let _ = knot.perform(objects, &mut |this| {
                    this.next = b;
                    self.running.push((a, Vec::new()));
                    self.run(this.objects_mut(), dice % 24);
                    self.running.pop();
                });
            }
            Action::Slice => self.slice(objects, [0, 4, 16, 64, 256][x % 5], dice % 2 == 0),
            Action::Collect => {
                let expected = self.reachable(objects);
                self.doomed = None;
                let mut attempts = (0..1000).map(|_| survive(|| objects.collect_garbage()));
                attempts.find_map(|report| report).expect("each panic happens once");
                let handles = self.known.iter().map(|known| known.handle);
                for handle in handles {
                    assert_eq!(handle.is_valid(objects), expected.contains(&handle), "{handle:?}");
                }
            }
            _ => {}
        }
    }

    fn slice(&mut self, objects: &mut Objects, units: usize, spare_garbage: bool) {
        let reachable = self.reachable(objects);
        if !objects.is_collecting() {
            let is_running = |it: &Obj| self.running.iter().any(|(running, _)| running == it);
            let handles = self.known.iter().map(|known| known.handle);
            let garbage = handles.filter(|it| !reachable.contains(it) && !is_running(it));
            self.doomed = spare_garbage.then(|| garbage.collect());
        }
        let report = survive(|| objects.collect_step(GcBudget::work(units))).flatten();
        assert_eq!(self.reachable(objects), reachable, "something reachable was collected");
        if report.is_none() {
            return;
        }
        for &object in &reachable {
            let outer = objects.outer(object);
            assert!(outer.is_none_or(|outer| objects.subobjects(outer).any(|it| it == object)));
        }
        let Some(doomed) = self.doomed.take() else { return };
        for (number, known) in self.known.iter().enumerate() {
            if doomed.contains(&known.handle) {
                assert!(!known.handle.is_valid(objects), "{:?} outlived a cycle", known.handle);
                let is_prompt = known.teardown.len() <= TEARDOWN.len();
                assert!(!is_prompt || self.log.of(number) == known.teardown);
            }
        }
    }

    fn run(&mut self, objects: &mut Objects, count: usize) {
        for _ in 0..count {
            let Some(&step) = self.steps.next() else { return };
            self.take(objects, step);
        }
    }
}

fn check(steps: &[Step], clusters: bool, panics: bool) {
    let mut objects = Objects::new();
    objects.set_gc_clusters(clusters);
    let mut model = Model {
        steps: steps.iter(),
        clusters,
        panics,
        log: Log::default(),
        known: Vec::new(),
        roots: Vec::new(),
        running: Vec::new(),
        doomed: None,
    };
    model.run(&mut objects, usize::MAX);

    model.roots.clear();
    for _ in 0..4 {
        model.take(&mut objects, (Action::Collect, [0; 3]));
    }
    assert!(objects.is_empty());
    assert!(objects.memory_usage().classes.iter().all(|usage| usage.awaiting_drop == 0));
    drop(objects);
    for (number, known) in model.known.iter().enumerate() {
        assert_eq!(model.log.of(number), known.teardown, "{:?}", known.handle);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn slices_free_exactly_the_garbage_with_clusters(
        steps in prop::collection::vec(step(), 0..800),
        panics: bool,
    ) {
        check(&steps, true, panics);
    }

    #[test]
    fn slices_free_exactly_the_garbage_without_clusters(
        steps in prop::collection::vec(step(), 0..800),
        panics: bool,
    ) {
        check(&steps, false, panics);
    }
}
