//! Which objects a copy takes, and copying them directly.

use scopeguard::ScopeGuard;

use crate::PropertyFlags;
use crate::class::Recipe;
use crate::handle::{RawHandle, Slot};
use crate::hash::{HashMap, HashSet};
use crate::heap::{Heap, inner_first};
use crate::history::Journal;
use crate::reflect::{RefMode, redirect_references};
use crate::slots::{Flags, Links};
use crate::templates::{Inheritance, Templates};

/// What a copy is to be.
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
    pub(crate) fn walk(heap: &Heap, roots: &[Slot], purpose: Purpose) -> InstancingGraph {
        InstancingGraph::walk_without(heap, roots, purpose, &|_| false)
    }

    /// As `walk`, but never takes a subobject that `is_barred`, nor anything inside one.
    pub(super) fn walk_without(
        heap: &Heap,
        roots: &[Slot],
        purpose: Purpose,
        is_barred: &dyn Fn(Slot) -> bool,
    ) -> InstancingGraph {
        let (mut candidates, positions) = list_candidates(heap, roots, purpose, is_barred);
        let position_of = |slot| positions.get(&heap.handle(slot)).copied();
        let mut unfollowed = RefMode::SHARED | RefMode::TRANSIENT;
        unfollowed.set(RefMode::DUPLICATE_TRANSIENT, purpose == Purpose::Duplicate);

        let mut wanted: Vec<usize> = roots.iter().filter_map(|&root| position_of(root)).collect();
        while let Some(position) = wanted.pop() {
            let candidate = &mut candidates[position];
            if candidate.barred || std::mem::replace(&mut candidate.taken, true) {
                continue;
            }
            wanted.extend(candidate.outer);
            let owned =
                heap.slots.children(candidate.slot).filter(|&child| heap.has(child, Flags::OWNED));
            wanted.extend(owned.filter_map(position_of));
            heap.for_each_reference(candidate.slot, |target, mode, _| {
                wanted.extend(positions.get(&target).filter(|_| !mode.intersects(unfollowed)));
            });
        }

        let mut graph = InstancingGraph { purpose, nodes: Vec::new(), inside: HashMap::default() };
        let mut numbers = Vec::with_capacity(candidates.len());
        for candidate in &candidates {
            let outer = candidate.outer.and_then(|outer| numbers[outer]);
            let number = candidate.taken.then(|| graph.add(heap, candidate.slot, outer));
            numbers.push(number);
            graph.inside.insert(heap.handle(candidate.slot), number);
        }
        graph
    }

    fn add(&mut self, heap: &Heap, source: Slot, outer: Option<usize>) -> usize {
        let number = Slot(self.nodes.len() as u32);
        let from = heap.slots.links(source);
        let archetype = if heap.is_template(source) { source } else { from.archetype };
        let mut links = Links::new(from.name, from.class, archetype);
        let mut flags = heap.slots.flags(source) & Flags::COPIED;
        flags.set(Flags::TEMPLATE, self.purpose == Purpose::Template);
        flags.set(Flags::LINKED, outer.is_some() || !heap.is_cdo(archetype));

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
        journal: &mut Journal<'_>,
        outers: &[Slot],
        transients_from_cdo: bool,
    ) -> Vec<RawHandle> {
        let (heap, templates) = (&mut *journal.mutator.heap, &mut *journal.mutator.templates);
        let reserve = |node: &Node| heap.slots.reserve(heap.classes[node.links.class].pool);
        let copies: Vec<_> = self.nodes.iter().map(reserve).collect();
        let mut heap = scopeguard::guard(heap, |heap| heap.slots.discard(&copies));
        let redirect = |target, mode| match self.inside.get(&target) {
            Some(&node) => redirected(target, mode, node, &copies),
            None => target,
        };
        let pairs = || self.nodes.iter().zip(copies.iter().map(|copy| copy.slot()));
        for (node, copy) in pairs() {
            let recipe = recipe_for(&heap, templates, node.source, self.purpose);
            let slots = &mut heap.slots;
            slots
                .fill_with_copy(copy, node.source, &recipe, node.header(&copies))
                .redirect(&redirect);
            if let Some(mut record) = slots.record(node.source).cloned() {
                record.redirect(&redirect);
                slots.replace_record(copy, Some(record));
            }
            templates.instances.add(node.links.archetype, copy);
        }
        for (root, &outer) in self.roots().zip(outers) {
            heap.slots.links_mut(copies[root].slot()).outer = outer;
        }
        for (node, copy) in pairs() {
            if self.purpose == Purpose::Duplicate {
                reset(&mut heap, copy, node.links.archetype, PropertyFlags::DUPLICATE_TRANSIENT);
            }
            if transients_from_cdo {
                let cdo = heap.class_info(copy).cdo.expect("a class with objects has its CDO");
                reset(&mut heap, copy, cdo.slot(), PropertyFlags::TRANSIENT);
            }
        }
        let heap = ScopeGuard::into_inner(heap);
        pairs().for_each(|(node, copy)| self.copy_pins(heap, templates, node.source, copy));
        journal.note_births(&copies);
        copies
    }

    /// Copies one template's tree for `outer`, in whose list it is not yet. The root comes first.
    pub(crate) fn copy_template(
        journal: &mut Journal<'_>,
        source: Slot,
        outer: Slot,
        purpose: Purpose,
    ) -> Vec<RawHandle> {
        InstancingGraph::walk(journal.heap(), &[source], purpose).copy(journal, &[outer], false)
    }

    /// The copy of a live object has the same archetype, and so the same overrides.
    fn copy_pins(&self, heap: &mut Heap, templates: &mut Templates, source: Slot, copy: Slot) {
        let Some(pins) = templates.pins(source).filter(|_| !heap.is_template(source)) else {
            return;
        };
        let class = heap.class_info(source);
        let is_kept = |&leaf: &usize| {
            let flags = class.properties[class.leaves[leaf].property].flags();
            self.purpose != Purpose::Duplicate
                || !flags.contains(PropertyFlags::DUPLICATE_TRANSIENT)
        };
        let kept = pins.iter().filter(is_kept).collect();
        templates.replace_pins(&mut heap.slots, copy, kept);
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
        let mut links = self.links;
        for link in [&mut links.outer, &mut links.first_child, &mut links.next, &mut links.previous]
        {
            *link = copies.get(link.0 as usize).map_or(Slot::NONE, |copy| copy.slot());
        }
        (self.flags, links)
    }
}

/// Everything inside the roots, outers first, and the position of each.
fn list_candidates(
    heap: &Heap,
    roots: &[Slot],
    purpose: Purpose,
    is_barred: &dyn Fn(Slot) -> bool,
) -> (Vec<Candidate>, HashMap<RawHandle, usize>) {
    let (mut candidates, mut positions) = (Vec::<Candidate>::new(), HashMap::default());
    let all_roots: HashSet<Slot> = roots.iter().copied().collect();
    for &root in roots {
        let is_nested =
            heap.slots.outers_from(root).skip(1).any(|outer| all_roots.contains(&outer));
        if is_nested || positions.contains_key(&heap.handle(root)) {
            continue;
        }
        let bar = match (heap.is_template(root), purpose) {
            (true, Purpose::Template) => Flags::empty(),
            (true, _) => Flags::EXCLUDED,
            (false, _) => Flags::TRANSIENT,
        };

        for slot in heap.live_tree(root) {
            let outer = positions.get(&heap.handle(heap.outer(slot))).copied();
            let barred = outer.is_some_and(|outer: usize| {
                candidates[outer].barred
                    || heap.slots.flags(slot).intersects(bar)
                    || is_barred(slot)
            });
            positions.insert(heap.handle(slot), candidates.len());
            candidates.push(Candidate { slot, outer, barred, taken: false });
        }
    }
    (candidates, positions)
}

/// How InitProperties fills a copy of `source`. Only an instance of a CDO can make do with
/// PostConstructLink: a template would override what `Default` gives afresh each time.
pub(super) fn recipe_for(
    heap: &Heap,
    templates: &Templates,
    source: Slot,
    purpose: Purpose,
) -> Recipe {
    let class = heap.class_info(source);
    if class.native.post_construct && purpose != Purpose::Template && heap.is_cdo(source) {
        let native_count = class.native.layout.properties().len();
        let link = templates.post_construct_link(heap, class.id).into_iter();
        Recipe::only(class.native, link.filter(|&property| property < native_count))
    } else {
        class.recipe.clone()
    }
}

/// Gives the properties of `copy` that have `flag` their values in `template`.
fn reset(heap: &mut Heap, copy: Slot, template: Slot, flag: PropertyFlags) {
    for index in 0..heap.class_info(copy).properties.len() {
        let flags = heap.class_info(copy).properties[index].flags();
        if !flags.contains(flag) {
            continue;
        }
        let whole = heap.outermost(template);
        let mut value = heap.property(template, index).to_owned_value();
        let redirect = |target, mode: RefMode| match mode {
            _ if mode.contains(RefMode::SHARED) || !heap.leads_into(target, whole) => target,
            _ if mode.contains(RefMode::TRANSIENT) => RawHandle::NULL,
            _ => Inheritance::of(heap, copy).counterpart(target),
        };
        redirect_references(value.as_mut(), RefMode::empty().within(flags), &redirect);
        heap.property_mut(copy, index).swap(&mut value);
    }
}
