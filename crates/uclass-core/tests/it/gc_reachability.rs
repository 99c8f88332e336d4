//! What a collection keeps, and how to ask why.

use std::collections::{BTreeMap, HashSet, VecDeque};

use uclass_core::KeptBy;
use uclass_core::extend::Column;
use uclass_core::prelude::*;

use crate::gc_fixtures::*;

#[test]
fn with_the_policy_off_nothing_is_collected_unless_asked() {
    let mut objects = Objects::new();
    objects.set_gc_policy(None);
    objects.run_gc_policy(0.0);
    let garbage = plain_objects(&mut objects, 5000);
    assert_eq!(objects.run_gc_policy(1000.0), None);
    assert!(garbage.iter().all(|it| it.is_valid(&objects)));
    let report = objects.collect_garbage();
    assert_eq!((report.unreachable, report.dropped, report.waiting), (5000, 5000, 0));
    assert!(objects.is_empty());
}

#[test]
fn a_root_keeps_its_object_until_the_last_clone_is_dropped() {
    let mut objects = Objects::new();
    let (object, root) = rooted::<Knot>(&mut objects);
    let clone = root.clone();
    drop(root);
    objects.collect_garbage();
    assert!(object.is_valid(&objects));
    std::thread::spawn(|| drop(clone)).join().unwrap();
    objects.collect_garbage();
    assert!(!object.is_valid(&objects));
}

#[test]
fn a_root_does_not_keep_the_successor_of_a_destroyed_object() {
    let mut objects = Objects::new();
    let (object, _root) = rooted::<Object>(&mut objects);
    object.destroy(&mut objects);
    assert_eq!(objects.collect_garbage().dropped, 1);
    plain_objects(&mut objects, 100);
    assert_eq!(objects.collect_garbage().unreachable, 100);
}

#[derive(UClass, Default)]
struct Kennel;

impl Construct for Kennel {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Knot>("Dog");
    }
}

#[test]
fn class_default_objects_are_roots() {
    let mut objects = Objects::new();
    let cdo = objects.cdo::<Kennel>();
    assert_eq!(objects.collect_garbage().unreachable, 0);
    let dog = objects.find_subobject::<Knot>(cdo, "Dog").unwrap();
    let chain = objects.why_alive(dog).unwrap();
    assert_eq!(chain.steps(), [(cdo.upcast(), KeptBy::Class), (dog.upcast(), KeptBy::Owner)]);
}

#[test]
fn an_object_in_a_hook_is_a_root() {
    let mut objects = Objects::new();
    let (knot, friend) = (objects.create::<Knot>(), objects.create::<Object>());
    objects[knot].next = friend;
    let collect = &mut |this: &mut This<Knot>| {
        assert_eq!(this.objects_mut().collect_garbage().unreachable, 0);
        assert_eq!(this.objects().why_alive(knot).unwrap().steps()[0].1, KeptBy::RunningHook);
    };
    knot.perform(&mut objects, collect).unwrap();
    assert_eq!(objects.collect_garbage().unreachable, 2);
}

#[test]
fn a_destroyed_object_and_its_references_last_while_its_hook_runs() {
    let (mut objects, log) = (Objects::new(), Log::default());
    let (mortal, friend) = (log.mortal(&mut objects, 0), objects.create::<Object>());
    objects[mortal].next = friend;
    let destroy_and_collect = &mut |this: &mut This<Knot>| {
        mortal.destroy(this);
        this.objects_mut().collect_garbage();
        assert!(this.next.is_valid(this) && log.all().is_empty());
    };
    mortal.perform(&mut objects, destroy_and_collect).unwrap();
    assert_eq!(objects.collect_garbage().dropped, 2);
    assert_eq!(log.of(0), TEARDOWN);
}

#[test]
fn new_objects_survive_a_collection_in_their_start_up() {
    let mut objects = Objects::new();
    objects.on_post_init_instance::<Knot>(|objects, _| _ = objects.collect_garbage());
    let kennels = objects.create_batch(NewObject::<Kennel>::new(), 3).unwrap();
    let copy = objects.duplicate(kennels[0]).unwrap();
    assert!(objects.find_subobject::<Knot>(copy, "Dog").is_some());
    let kennels = objects.create_batch(NewObject::<Kennel>::new(), 3).unwrap();
    assert!(kennels.iter().all(|&it| objects.subobjects(it).count() == 1));
}

#[derive(Property, Clone, Default)]
struct Pouch {
    strong: Obj,
    weak: Weak,
}

#[derive(Property, Clone, Default)]
enum Hand {
    #[default]
    Empty,
    Holding(Pouch),
}

#[derive(UClass, Default)]
struct Hoarder {
    #[base]
    knot: Knot,
    option: Option<Obj>,
    pouch: Pouch,
    hand: Hand,
    array: [Obj; 2],
    boxed: Box<Pouch>,
    queue: VecDeque<Pouch>,
    rows: Vec<Vec<Obj>>,
    set: HashSet<Obj>,
    pairs: BTreeMap<Obj, Obj>,
    #[uproperty(transient)]
    transient: Obj,
    #[uproperty(shared)]
    shared: Obj,
    watched: Vec<Weak>,
    soft: Soft,
    #[uproperty(skip)]
    unreported: Obj,
}

#[test]
fn strong_references_keep_their_targets_in_any_container_and_others_do_not() {
    let mut objects = Objects::new();
    let (hoarder, _root) = rooted::<Hoarder>(&mut objects);
    let (kept, lost) = (plain_objects(&mut objects, 13), plain_objects(&mut objects, 7));
    let pouch = |a: usize, b: usize| Pouch { strong: kept[a], weak: lost[b].downgrade() };
    objects[hoarder] = Hoarder {
        knot: Knot { next: kept[0], ..Knot::default() },
        option: Some(kept[1]),
        pouch: pouch(2, 0),
        hand: Hand::Holding(pouch(3, 1)),
        array: [Obj::null(), kept[4]],
        boxed: Box::new(pouch(5, 2)),
        queue: [pouch(6, 3)].into(),
        rows: vec![vec![], vec![kept[7]]],
        set: [kept[8]].into(),
        pairs: [(kept[9], kept[10])].into(),
        transient: kept[11],
        shared: kept[12],
        watched: vec![lost[4].downgrade()],
        soft: Soft::new(&objects.path(lost[5]).unwrap()),
        unreported: lost[6],
    };
    assert_eq!(objects[hoarder].soft.resolve(&objects), Some(lost[5]));
    assert!(kept.iter().all(|&it| objects.why_alive(it).is_some()));
    assert!(lost.iter().all(|&it| objects.why_alive(it).is_none()));

    assert_eq!(objects.collect_garbage().unreachable, lost.len());
    assert!(kept.iter().all(|it| it.is_valid(&objects)));
    assert_eq!(objects[hoarder].watched[0].upgrade(&objects), None);
    assert_eq!(objects[hoarder].soft.resolve(&objects), None);
    assert!(!objects[hoarder].unreported.is_valid(&objects));
}

#[test]
fn an_object_keeps_its_outer_and_what_it_owns_but_not_what_is_merely_inside() {
    let mut objects = Objects::new();
    let outer = objects.create::<Object>();
    let [first, kept, last] = [(); 3].map(|()| inside::<Object>(&mut objects, outer));
    let owned = owned_by::<Object>(&mut objects, outer);
    let _root = kept.root(&mut objects);
    objects.collect_garbage();
    assert!(!first.is_valid(&objects) && !last.is_valid(&objects));
    assert_eq!(objects.subobjects(outer).collect::<Vec<_>>(), [kept, owned]);
}

#[test]
fn an_instance_keeps_its_archetypes() {
    let mut objects = Objects::new();
    let base = objects.create_template(NewObject::<Kennel>::new()).unwrap();
    let variant = objects.create_template(NewObject::<Kennel>::new().template(base)).unwrap();
    let instance = objects.create_with(NewObject::<Kennel>::new().template(variant)).unwrap();
    let root = instance.root(&mut objects);
    assert_eq!(objects.collect_garbage().unreachable, 0);
    drop(root);
    assert_eq!(objects.collect_garbage().unreachable, 6);
}

#[test]
fn reported_references_keep_their_targets() {
    let mut objects = Objects::new();
    let (informant, _root) = rooted::<Informant>(&mut objects);
    let (held, target) = (objects[informant].held.clone(), objects.create::<Object>());
    held.lock().unwrap().extend([Obj::null(), target]);
    assert_eq!(objects.collect_garbage().unreachable, 0);
    held.lock().unwrap().clear();
    assert_eq!(objects.collect_garbage().unreachable, 1);
}

#[derive(Default)]
struct Leash(Obj);

impl Column for Leash {
    const REFERENCES: Option<fn(&Self, &mut ReferenceCollector)> =
        Some(|leash, collector| collector.add(leash.0));
}

#[derive(UClass, Default)]
#[uclass(column = Leash)]
struct Walker;

#[test]
fn a_column_keeps_its_targets_whenever_it_is_set() {
    for moment in 1..10 {
        let mut objects = Objects::new();
        let (walker, _root) = rooted::<Walker>(&mut objects);
        let (pack, _root) = rooted::<Knot>(&mut objects);
        objects[pack].list = plain_objects(&mut objects, 1000);
        let dog = objects.create::<Object>();
        run_cycle(&mut objects, 10, |objects, slice| {
            if slice == moment {
                objects.column_mut::<Leash>(walker).unwrap().0 = dog;
            }
        });
        assert!(dog.is_valid(&objects));
    }
}

const MILLION: usize = 1_000_000;

#[test]
fn a_chain_of_a_million_references_needs_no_stack() {
    #[derive(UClass, Default)]
    struct ChainLink {
        next: Obj<ChainLink>,
    }

    let mut objects = Objects::new();
    let links = objects.create_batch(NewObject::<ChainLink>::new(), MILLION).unwrap();
    links.windows(2).for_each(|pair| objects[pair[0]].next = pair[1]);
    let root = links[0].root(&mut objects);
    assert_eq!(objects.collect_garbage().unreachable, 0);
    drop(root);
    assert_eq!(objects.collect_garbage().dropped, MILLION);
}

#[test]
fn a_million_nested_objects_need_no_stack() {
    let mut objects = Objects::new();
    let (top, root) = rooted::<Object>(&mut objects);
    let innermost = (1..MILLION).fold(top, |outer, _| owned_by(&mut objects, outer));
    assert_eq!(objects.collect_garbage().unreachable, 0);
    let inner_root = innermost.root(&mut objects);
    drop(root);
    assert_eq!(objects.collect_garbage().unreachable, 0);
    drop(inner_root);
    assert_eq!(objects.collect_garbage().dropped, MILLION);
}

#[test]
fn why_alive_gives_the_shortest_chain() {
    let mut objects = Objects::new();
    let (first, _root) = rooted::<Knot>(&mut objects);
    let [a, b, c, goal] = [(); 4].map(|()| objects.create::<Knot>());
    for (from, to) in [(first, a), (a, b), (b, goal), (goal, first), (c, goal)] {
        objects[from].next = to.upcast();
    }
    objects[first].weak = goal.downgrade().upcast();
    objects[first].list.push(c.upcast());
    let property = |name: &str| KeptBy::Property(name.into());
    let expected = [(first, KeptBy::Root), (c, property("list")), (goal, property("next"))];
    let expected = expected.map(|(object, kept_by)| (object.upcast(), kept_by));
    assert_eq!(objects.why_alive(goal).unwrap().steps(), expected);
    goal.destroy(&mut objects);
    assert!(objects.why_alive(goal).is_none());
}

#[test]
fn why_alive_names_each_kind_of_link() {
    let mut objects = Objects::new();
    let template = objects.create_template(NewObject::<Knot>::new().name("Model")).unwrap();
    let house = objects.create_with(NewObject::<Knot>::new().template(template).name("House"));
    let guest = inside::<Object>(&mut objects, house.unwrap());
    let (agency, _root) = rooted::<Object>(&mut objects);
    let informant = owned_by::<Informant>(&mut objects, agency);
    objects[informant].held.lock().unwrap().push(guest);
    let lines = [
        "Object_1 is a root",
        "  which owns Object_1/Informant_0",
        "  which reports House/Object_0",
        "  which is inside House",
        "  whose archetype is Model\n",
    ];
    assert_eq!(objects.why_alive(template).unwrap().to_string(), lines.join("\n"));
}

#[test]
fn the_siblings_that_outlive_any_runs_of_garbage_stay_in_order() {
    for kept_bits in 0..1_u32 << 10 {
        let mut objects = Objects::new();
        let outer = objects.create::<Object>().root(&mut objects);
        let inside = || NewObject::<Object>::new().outer(outer.handle());
        let mut kept = objects.create_batch(inside(), 10).unwrap();
        let mut bits = (0..).map(|at| kept_bits >> at & 1 == 1);
        kept.retain(|_| bits.next() == Some(true));
        let _roots: Vec<_> = kept.iter().map(|child| child.root(&mut objects)).collect();
        assert_eq!(objects.collect_garbage().unreachable, 10 - kept.len());
        kept.push(objects.create_with(inside()).unwrap());
        assert_eq!(objects.subobjects(outer.handle()).collect::<Vec<_>>(), kept);
    }
}
