//! Which objects a copy takes, and copying them directly.

use scopeguard::ScopeGuard;

use crate::PropertyFlags;
use crate::class::Recipe;
use crate::handle::{RawHandle, Slot};
use crate::hash::{HashMap, HashSet};
use crate::reflect::{RefMode, redirect_references};
use crate::slots::{Flags, Links};
use crate::store::{Store, inner_first};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Instance,
    /// The copy is a template, and so keeps what the store's role does not need.
    Template,
    Duplicate,
}

/// Maps each object of some source trees to one new object.
#[doc(alias = "FObjectInstancingGraph")]
pub(crate) struct InstancingGraph {
    purpose: Purpose,
    /// The objects to copy, outers first.
    pub(super) nodes: Vec<Node>,
    /// Every object in the source trees, with its node unless it is left out.
    pub(super) inside: HashMap<RawHandle, Option<usize>>,
}

pub(super) struct Node {
    pub(super) source: Slot,
    pub(super) flags: Flags,
    /// The copy's links, with node numbers in place of the slots of its relatives.
    pub(super) links: Links,
}

/// An object in the source trees.
struct Candidate {
    slot: Slot,
    outer: Option<usize>,
    /// It, or an object that it is inside, is never copied.
    barred: bool,
    taken: bool,
}

impl InstancingGraph {
    /// Takes the roots, what they own, and whatever else inside them those refer to.
    pub(crate) fn walk(store: &Store, roots: &[Slot], purpose: Purpose) -> InstancingGraph {
        let (mut candidates, positions) = list_candidates(store, roots, purpose);
        let position_of = |slot| positions.get(&store.slots.handle(slot)).copied();
        let mut unfollowed = RefMode::SHARED | RefMode::TRANSIENT;
        unfollowed.set(RefMode::DUPLICATE_TRANSIENT, purpose == Purpose::Duplicate);

        let mut wanted: Vec<usize> = roots.iter().filter_map(|&root| position_of(root)).collect();
        while let Some(position) = wanted.pop() {
            let candidate = &mut candidates[position];
            if candidate.barred || std::mem::replace(&mut candidate.taken, true) {
                continue;
            }
            wanted.extend(candidate.outer);
            let is_owned = |&child: &Slot| store.slots.flags(child).contains(Flags::OWNED);
            wanted.extend(store.children(candidate.slot).filter(is_owned).filter_map(position_of));
            store.for_each_reference(candidate.slot, |target, mode, _| {
                wanted.extend(positions.get(&target).filter(|_| !mode.intersects(unfollowed)));
            });
        }

        let mut graph = InstancingGraph { purpose, nodes: Vec::new(), inside: HashMap::default() };
        let mut numbers = Vec::with_capacity(candidates.len());
        for candidate in &candidates {
            let outer = candidate.outer.and_then(|outer| numbers[outer]);
            let number = candidate.taken.then(|| graph.add(store, candidate.slot, outer));
            numbers.push(number);
            graph.inside.insert(store.slots.handle(candidate.slot), number);
        }
        graph
    }

    fn add(&mut self, store: &Store, source: Slot, outer: Option<usize>) -> usize {
        let number = Slot(self.nodes.len() as u32);
        let from = store.slots.links(source);
        let archetype = if store.is_template(source) { source } else { from.archetype };
        let mut links = Links::new(from.name, from.class, archetype);
        let mut flags = store.slots.flags(source) & Flags::COPIED;
        flags.set(Flags::TEMPLATE, self.purpose == Purpose::Template);
        flags.set(Flags::LINKED, outer.is_some() || !store.is_cdo(archetype));

        if let Some(outer) = outer {
            links.outer = Slot(outer as u32);
            self.nodes[outer].flags |= Flags::LINKED;
            match self.nodes[outer].links.first_child.some() {
                None => (self.nodes[outer].links.first_child, links.previous) = (number, number),
                Some(first) => {
                    let last = &mut self.nodes[first.0 as usize].links.previous;
                    links.previous = std::mem::replace(last, number);
                    self.nodes[links.previous.0 as usize].links.next = number;
                }
            }
        }
        self.nodes.push(Node { source, flags, links });
        self.nodes.len() - 1
    }

    /// The objects to copy, in node order.
    pub(crate) fn sources(&self) -> impl Iterator<Item = Slot> {
        self.nodes.iter().map(|node| node.source)
    }

    /// The numbers of the nodes that have no outer in the graph.
    pub(super) fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&number| self.nodes[number].links.outer == Slot::NONE)
    }

    /// The node numbers with each object after all that are inside it.
    pub(super) fn inner_first(&self) -> Vec<usize> {
        inner_first(self.nodes.iter().map(|node| node.links.outer.0 as usize).enumerate())
    }

    /// Makes the copies, and returns them in node order. Each root knows its outer from `outers`,
    /// but is not yet in that outer's list. If user code panics, nothing is left.
    pub(crate) fn copy(
        &self,
        store: &mut Store,
        outers: &[Slot],
        transients_from_cdo: bool,
    ) -> Vec<RawHandle> {
        let pool_of = |store: &Store, node: &Node| store.classes[node.links.class].pool;
        let copies: Vec<_> =
            self.nodes.iter().map(|node| store.slots.reserve(pool_of(store, node))).collect();
        let mut store = scopeguard::guard(store, |store| store.slots.discard(&copies));
        let redirect = |target, mode| match self.inside.get(&target) {
            Some(&node) => redirected(target, mode, node, &copies),
            None => target,
        };
        for (node, copy) in self.nodes.iter().zip(copies.iter().map(|copy| copy.slot())) {
            let (recipe, header) =
                (store.recipe_for(node.source, self.purpose), node.header(&copies));
            store.slots.fill_with_copy(copy, node.source, &recipe, header).redirect(&redirect);
            if let Some(mut record) = store.slots.record(node.source).cloned() {
                record.redirect(&redirect);
                store.slots.replace_record(copy, Some(record));
            }
            store.templates.instances.add(node.links.archetype, copy);
        }
        for (root, &outer) in self.roots().zip(outers) {
            store.slots.links_mut(copies[root].slot()).outer = outer;
        }
        for copy in &copies {
            if self.purpose == Purpose::Duplicate {
                store.reset_duplicate_transients(copy.slot());
            }
            if transients_from_cdo {
                store.take_transients_from_cdo(copy.slot());
            }
        }
        let store = ScopeGuard::into_inner(store);
        for (node, copy) in self.nodes.iter().zip(&copies) {
            store.copy_pins(node.source, copy.slot(), self.purpose);
        }
        store.note_births(&copies);
        copies
    }
}

/// What a reference to an object in the source trees becomes.
#[inline]
pub(super) fn redirected(
    target: RawHandle,
    mode: RefMode,
    node: Option<usize>,
    copies: &[RawHandle],
) -> RawHandle {
    match node {
        _ if mode.contains(RefMode::SHARED) => target,
        Some(node) if !mode.contains(RefMode::TRANSIENT) => copies[node],
        _ => RawHandle::NULL,
    }
}

impl Node {
    fn header(&self, copies: &[RawHandle]) -> (Flags, Links) {
        let slot = |number: Slot| copies.get(number.0 as usize).map_or(Slot::NONE, |it| it.slot());
        let Links { outer, first_child, next, previous, .. } = self.links;
        let links = Links {
            outer: slot(outer),
            first_child: slot(first_child),
            next: slot(next),
            previous: slot(previous),
            ..self.links
        };
        (self.flags, links)
    }
}

/// Everything inside the roots, outers first, and the position of each.
fn list_candidates(
    store: &Store,
    roots: &[Slot],
    purpose: Purpose,
) -> (Vec<Candidate>, HashMap<RawHandle, usize>) {
    let (mut candidates, mut positions) = (Vec::<Candidate>::new(), HashMap::default());
    let all_roots: HashSet<Slot> = roots.iter().copied().collect();
    for &root in roots {
        let is_nested = store.outers_from(root).skip(1).any(|outer| all_roots.contains(&outer));
        if is_nested || positions.contains_key(&store.slots.handle(root)) {
            continue;
        }
        let bar = match (store.is_template(root), purpose) {
            (true, Purpose::Template) => Flags::empty(),
            (true, _) => Flags::EXCLUDED,
            (false, _) => Flags::TRANSIENT,
        };
        let is_from_live = purpose == Purpose::Template && !store.is_template(root);
        for slot in store.live_tree(root) {
            let outer = store.slots.handle(store.slots.links(slot).outer);
            let outer = positions.get(&outer).copied();
            let barred = outer.is_some_and(|outer: usize| {
                candidates[outer].barred
                    || store.slots.flags(slot).intersects(bar)
                    || is_from_live && store.is_derived(slot)
            });
            positions.insert(store.slots.handle(slot), candidates.len());
            candidates.push(Candidate { slot, outer, barred, taken: false });
        }
    }
    (candidates, positions)
}

impl Store {
    pub(crate) fn is_cdo(&self, slot: Slot) -> bool {
        slot != Slot::NONE && self.class_info(slot).cdo.is_some_and(|cdo| cdo.slot() == slot)
    }

    /// A template gets everything, or it would override what `Default` gives afresh each time.
    pub(super) fn recipe_for(&self, source: Slot, purpose: Purpose) -> Recipe {
        let class = self.class_info(source);
        if class.native.post_construct && purpose != Purpose::Template && self.is_cdo(source) {
            let native_count = class.native.layout.properties().len();
            let link = self.post_construct_link(class.id).into_iter();
            Recipe::only(class.native, link.filter(|&property| property < native_count))
        } else {
            class.recipe.clone()
        }
    }

    /// The copy of a live object has the same archetype, and so the same overrides.
    fn copy_pins(&mut self, source: Slot, copy: Slot, purpose: Purpose) {
        let Some(pins) = self.pins(source).filter(|_| !self.is_template(source)) else { return };
        let class = self.class_info(source);
        let is_reset = |&leaf: &usize| {
            let flags = class.properties[class.leaves[leaf].property].flags();
            purpose == Purpose::Duplicate && flags.contains(PropertyFlags::DUPLICATE_TRANSIENT)
        };
        self.replace_pins(copy, pins.iter().filter(|leaf| !is_reset(leaf)).collect());
    }

    fn reset_duplicate_transients(&mut self, copy: Slot) {
        let archetype = self.slots.links(copy).archetype;
        self.take_flagged(copy, archetype, PropertyFlags::DUPLICATE_TRANSIENT);
    }

    fn take_transients_from_cdo(&mut self, copy: Slot) {
        let cdo = self.class_info(copy).cdo.expect("a class with objects has its CDO");
        self.take_flagged(copy, cdo.slot(), PropertyFlags::TRANSIENT);
    }

    /// Gives the properties of `copy` that have `flag` their values in `template`.
    fn take_flagged(&mut self, copy: Slot, template: Slot, flag: PropertyFlags) {
        for index in 0..self.class_info(copy).properties.len() {
            let flags = self.class_info(copy).properties[index].flags();
            if !flags.contains(flag) {
                continue;
            }
            let top = self.top(template);
            let mut value = self.property(template, index).to_owned_value();
            redirect_references(value.as_mut(), RefMode::empty().within(flags), &|target, mode| {
                let inside =
                    self.slots.resolve(target).is_some() && self.is_within(target.slot(), top);
                match mode {
                    _ if !inside || mode.contains(RefMode::SHARED) => target,
                    _ if mode.contains(RefMode::TRANSIENT) => RawHandle::NULL,
                    _ => self.instanced_reference(copy, target),
                }
            });
            self.property_raw(copy, index).swap(&mut value);
        }
    }
}
