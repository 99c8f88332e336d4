//! Compiled plans against the graph walk, on random trees.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use uclass_core::prelude::*;

use crate::fixture::*;

type Ref = Obj<Knot>;

#[derive(Property, Clone, Copy, Default, Debug, PartialEq)]
struct Pair {
    strong: Ref,
    #[uproperty(shared)]
    shared: Ref,
}

#[derive(Property, Clone, Default, Debug, PartialEq)]
enum Slack {
    #[default]
    Loose,
    Tied(Pair),
    Chained {
        next: Box<Slack>,
        end: Ref,
    },
}

/// A reference in every shape of container.
#[derive(Property, Clone, Default, Debug, PartialEq)]
struct Ties {
    field: Ref,
    option: Option<Ref>,
    boxed: Box<Ref>,
    tuple: (u8, Ref),
    array: [Ref; 2],
    long_array: Option<[Ref; 33]>,
    deque: VecDeque<Ref>,
    tree_set: BTreeSet<Ref>,
    hash_set: HashSet<Ref>,
    keys: HashMap<(usize, Ref), Ref>,
    values: BTreeMap<usize, Vec<Option<Ref>>>,
    slack: Slack,
}

#[derive(UClass, Default, Debug, PartialEq)]
#[uclass(package = "plans")]
struct Knot {
    id: usize,
    direct: Ref,
    weak: Option<Weak<Knot>>,
    pairs: [Pair; 2],
    list: Vec<Ref>,
    ties: Ties,
    #[uproperty(transient)]
    recent: Vec<Ref>,
    #[uproperty(transient)]
    last: Ref,
}

/// Has its base at an offset, and is copied through the property table.
#[derive(UClass, Default)]
#[uclass(package = "plans")]
#[repr(C)]
struct Hitch {
    #[uproperty(skip)]
    _scratch: [u8; 24],
    #[base]
    knot: Knot,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Hold {
    Followed,
    Shared,
    Transient,
}

/// One object of a tree. The first is the root.
#[derive(Clone, Debug)]
struct Node {
    /// Modulo the node's own number.
    outer: usize,
    owned: bool,
    transient: bool,
    is_hitch: bool,
    /// Each with the shape that holds it. Targets count modulo the nodes and two outsiders.
    references: Vec<(u8, usize)>,
}

/// The values of node `id`, with `target` giving each handle.
fn knot(id: usize, node: &Node, mut target: impl FnMut(usize, Hold) -> Ref) -> Knot {
    let mut knot = Knot { id, ..Knot::default() };
    let mut filled = BTreeSet::new();
    for (at, &(shape, to)) in node.references.iter().enumerate() {
        let is_collection = shape < 8;
        if !filled.insert(shape) && !is_collection {
            continue;
        }
        let hold = match shape {
            7 | 8 => Hold::Transient,
            9 => Hold::Shared,
            _ => Hold::Followed,
        };
        let (handle, ties) = (target(to, hold), &mut knot.ties);
        match shape {
            0 => knot.list.extend([handle; 5]),
            1 => ties.deque.push_front(handle),
            2 => ties.tree_set.extend([handle]),
            3 => ties.hash_set.extend([handle]),
            4 => ties.keys.extend([((at, handle), handle)]),
            5 => ties.values.extend([(at, vec![None, Some(handle)])]),
            6 if ties.slack == Slack::Loose => {
                ties.slack = Slack::Tied(Pair { strong: handle, shared: target(to, Hold::Shared) });
            }
            6 => ties.slack = Slack::Chained { next: ties.slack.clone().into(), end: handle },
            7 => knot.recent.push(handle),
            8 => knot.last = handle,
            9 => knot.pairs[0].shared = handle,
            10 => knot.pairs[1].strong = handle,
            11 => knot.direct = handle,
            12 => knot.weak = Some(handle.downgrade()),
            13 => ties.field = handle,
            14 => ties.option = Some(handle),
            15 => *ties.boxed = handle,
            16 => ties.tuple.1 = handle,
            17 => ties.array[1] = handle,
            _ => ties.long_array = Some([handle; 33]),
        }
    }
    knot
}

/// A live tree, and what its copies must look like.
struct Source {
    nodes: Vec<Node>,
    /// The nodes' objects, then an object outside the tree, then null.
    handles: Vec<Ref>,
}

impl Source {
    fn build(objects: &mut Objects, mut nodes: Vec<Node>) -> Source {
        nodes[0].transient = false;
        let mut handles: Vec<Ref> = Vec::new();
        for (id, node) in nodes.iter_mut().enumerate() {
            node.outer %= id.max(1);
            let class = if node.is_hitch { Class::of::<Hitch>() } else { Class::of::<Knot>() };
            let new = NewObject::new().class(class).name(format!("N{id}"));
            let new = match handles.get(node.outer) {
                Some(&outer) if node.owned => new.subobject_of(outer),
                Some(&outer) => new.outer(outer),
                None => new,
            };
            let new = if node.transient { new.transient() } else { new };
            handles.push(objects.create_with(new).unwrap());
        }
        handles.extend([objects.create::<Knot>(), Obj::null()]);
        for (id, node) in nodes.iter().enumerate() {
            objects[handles[id]] = knot(id, node, |to, _| handles[to % handles.len()]);
        }
        Source { nodes, handles }
    }

    /// The node, its outer, and so on up to but without the root.
    fn route(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(id), |&at| Some(self.nodes[at].outer)).take_while(|&at| at != 0)
    }

    /// The nodes that a copy takes, found by applying the rules until nothing changes.
    fn copied(&self) -> BTreeSet<usize> {
        let mut copied = BTreeSet::from([0]);
        loop {
            let mut wanted = Vec::new();
            for (id, node) in self.nodes.iter().enumerate() {
                if node.owned && copied.contains(&node.outer) {
                    wanted.push(id);
                }
                knot(id, node, |to, hold| {
                    if hold == Hold::Followed && copied.contains(&id) {
                        wanted.push(to % self.handles.len());
                    }
                    Obj::null()
                });
            }
            wanted.retain(|&id| {
                id < self.nodes.len() && self.route(id).all(|at| !self.nodes[at].transient)
            });
            let before = copied.len();
            copied.extend(wanted.into_iter().flat_map(|id| self.route(id)));
            if copied.len() == before {
                return copied;
            }
        }
    }

    fn assert_is_copy(&self, objects: &Objects, root: Ref) {
        let mut copies = BTreeMap::from([(0, root)]);
        let copied = self.copied();
        for &id in &copied {
            let inside: Vec<_> =
                copied.range(1..).filter(|&&it| self.nodes[it].outer == id).copied().collect();
            let names: Vec<_> = inside.iter().map(|id| format!("N{id}")).collect();
            assert_eq!(names_in(objects, copies[&id]), names);
            let found = objects.subobjects(copies[&id]).map(|it| it.cast(objects).unwrap());
            copies.extend(inside.into_iter().zip(found));
        }
        for (&id, &copy) in &copies {
            let expected = knot(id, &self.nodes[id], |to, hold| match to % self.handles.len() {
                to if to >= self.nodes.len() || hold == Hold::Shared => self.handles[to],
                _ if hold == Hold::Transient => Obj::null(),
                to => copies.get(&to).copied().unwrap_or_default(),
            });
            assert_eq!(objects[copy], expected);
            assert_eq!(objects.class_of(copy), objects.class_of(self.handles[id]));
            assert_eq!(objects.is_owned(copy), objects.is_owned(self.handles[id]));
        }
    }
}

fn nodes() -> impl Strategy<Value = Vec<Node>> {
    let references = prop::collection::vec((0..19_u8, 0..60_usize), 0..8);
    let node = (0..60_usize, any::<[bool; 2]>(), prop::bool::weighted(0.1), references);
    let node = node.prop_map(|(outer, [owned, is_hitch], transient, references)| Node {
        outer,
        owned,
        transient,
        is_hitch,
        references,
    });
    prop::collection::vec(node, 1..14)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_plan_and_the_walk_both_give_the_tree_that_the_rules_describe(nodes in nodes()) {
        let mut objects = store();
        let source = Source::build(&mut objects, nodes);
        let root = source.handles[0];
        let template = template_of(&mut objects, root);
        let derived = template_of(&mut objects, template);

        let mut planned = objects.create_batch(NewObject::new().template(template), 2).unwrap();
        planned.push(instance_of(&mut objects, derived));
        let walked = [instance_of(&mut objects, root), objects.duplicate(root).unwrap(), template];
        for copy in planned.into_iter().chain(walked) {
            source.assert_is_copy(&objects, copy);
        }
    }

    #[test]
    fn a_plan_and_the_walk_of_one_template_agree(mut nodes in nodes()) {
        // The walk of a template resets transient properties, so here they stay empty.
        for node in &mut nodes {
            node.references.retain(|(shape, _)| !matches!(shape, 7 | 8));
        }
        // With one salt, equal handles show that both allocate and link alike.
        let [planned, walked] = [false, true].map(|walk| {
            let options = uclass_core::StoreOptions::default().discovery(false).salt(1);
            let mut objects = Objects::with_options(options);
            objects.on_post_init_instance::<Knot>(|objects, it| {
                let place = (objects.path(it), objects.outer(it), objects.archetype(it));
                log(format!("{it:?} {place:?}"));
            });
            let root = Source::build(&mut objects, nodes.clone()).handles[0];
            let new = NewObject::<Knot>::new().template(template_of(&mut objects, root));
            take_log();
            let copy = objects.create_with(if walk { new.transients_from_cdo() } else { new });
            (objects.dump(copy.unwrap()), take_log())
        });
        prop_assert_eq!(planned, walked);
    }
}

/// A list whose copy is in the opposite order.
#[derive(Default)]
struct Reversing(Vec<Obj>);

impl Clone for Reversing {
    fn clone(&self) -> Self {
        self.0.iter().copied().rev().collect()
    }
}

impl AsRef<[Obj]> for Reversing {
    fn as_ref(&self) -> &[Obj] {
        &self.0
    }
}

impl AsMut<[Obj]> for Reversing {
    fn as_mut(&mut self) -> &mut [Obj] {
        &mut self.0
    }
}

impl FromIterator<Obj> for Reversing {
    fn from_iter<I: IntoIterator<Item = Obj>>(items: I) -> Self {
        Reversing(Vec::from_iter(items))
    }
}

impl Property for Reversing {
    const TYPE: uclass_core::Type<Self> = uclass_core::Type::list::<Obj>();
}

#[derive(UClass, Default)]
#[uclass(package = "plans")]
struct Rack {
    reversing: Reversing,
    wrapped: VecDeque<Option<Weak<Object>>>,
    #[uproperty(shared)]
    shared: Vec<Obj>,
}

impl Construct for Rack {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let [a, b] = ["A", "B"].map(|name| init.create_default_subobject::<Object>(name));
        self.reversing.0 = vec![a, Obj::null(), b, b];
        self.wrapped = [None, Some(b.downgrade())].into();
        self.wrapped.push_front(Some(a.downgrade()));
        self.shared = vec![a, b];
    }
}

#[test]
fn lists_of_handles_are_redirected_wherever_their_copies_have_them() {
    let mut objects = Objects::new();
    let cdo = objects.cdo::<Rack>();
    for rack in objects.create_batch::<Rack>(NewObject::new(), 3).unwrap() {
        let [a, b] = ["A", "B"].map(|name| objects.find_subobject(rack, name).unwrap());
        assert_eq!(objects[rack].reversing.0, [b, b, Obj::null(), a]);
        assert_eq!(objects[rack].wrapped, [Some(a.downgrade()), None, Some(b.downgrade())]);
        assert_eq!(objects[rack].shared, objects[cdo].shared);
    }
}
