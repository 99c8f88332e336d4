//! A template's instancing graph, compiled into a flat list of copies and reference fixes.

use scopeguard::ScopeGuard;

use super::graph::{Node, recipe_for, redirected};
use super::{InstancingGraph, Purpose};
use crate::class::{ClassId, Linked, NativeClass, ObjectRef, RefSite};
use crate::handle::{RawHandle, Slot};
use crate::hash::{HashMap, HashSet};
use crate::heap::Heap;
use crate::naming::Counter;
use crate::reflect::{RefMode, Shape, for_each_reference, redirect_references};
use crate::slots::{Copier, ListFix, Original, Slots, WordFix};
use crate::templates::{Instances, Templates};
use crate::{Class, ClassInfo};

/// How to instance one template. A stale plan would give wrong values, but stays memory-safe.
pub(super) struct Plan {
    pub(super) class: Class,
    pub(super) native: &'static Linked,
    /// A base of that class: the one that the last request asked for.
    pub(super) last_base: &'static NativeClass,
    pub(super) counter: Counter,
    pub(super) copier: Copier,
    lookups: Vec<Lookups>,
    /// The template's objects in the order of their handles, each with its node unless it is left out.
    inside: Vec<(RawHandle, Option<usize>)>,
    pub(super) inner_first: Vec<usize>,
    /// Those of its objects, each once.
    pub(super) classes: Vec<ClassId>,
    pub(super) has_post_init: bool,
    /// It has neither that hook nor lookups.
    pub(super) is_only_copied: bool,
}

/// What the copier leaves to be done for one copy: these, and its record.
struct Lookups {
    node: usize,
    source: Slot,
    /// The layout's words in cloned properties that refer into the template. They are looked up
    /// after cloning, since a `Clone` may move a reference anywhere within its property.
    cloned_words: Vec<(usize, RefMode)>,
    /// Likewise the layout's nested sites, which are walked.
    nested: Vec<(usize, RefMode)>,
}

impl Plan {
    pub(super) fn compile(heap: &Heap, templates: &Templates, template: Slot) -> Plan {
        let graph = InstancingGraph::walk(heap, &[template], Purpose::Instance);
        let inner_first = graph.inner_first();
        let InstancingGraph { nodes, inside, .. } = graph;
        let has_post_init = nodes.iter().any(|node| heap.has_post_init(node.source));
        let mut seen = HashSet::default();
        let classes = nodes.iter().map(|node| node.links.class).filter(|&id| seen.insert(id));
        let classes = classes.collect();
        let originals =
            nodes.iter().map(|node| original(heap, templates, node, &inside, nodes.len()));
        let copier = Copier::new(&heap.slots, originals.collect());
        let lookups = nodes.iter().enumerate();
        let lookups =
            lookups.filter_map(|(at, node)| Lookups::find(heap, at, node.source, &inside));
        let lookups: Vec<_> = lookups.collect();
        let is_only_copied = lookups.is_empty() && !has_post_init;
        let mut inside: Vec<_> = inside.into_iter().collect();
        inside.sort_unstable();
        let &ClassInfo { class, native, counter, .. } = heap.class_info(template);
        Plan {
            class,
            native,
            last_base: native.native,
            counter,
            copier,
            lookups,
            inside,
            inner_first,
            classes,
            has_post_init,
            is_only_copied,
        }
    }

    /// Makes one instance, in no outer yet, and returns its root. If user code panics, nothing is left.
    pub(super) fn run(&mut self, slots: &mut Slots, made: &mut Instances) -> RawHandle {
        let root = self.copier.copy(slots, |source, copy| made.add(source, copy));
        if !self.lookups.is_empty() {
            self.redirect_by_lookup(slots);
        }
        root
    }

    #[inline(never)]
    fn redirect_by_lookup(&self, slots: &mut Slots) {
        let (inside, copies) = (&self.inside, self.copier.copies());
        let redirect =
            |target, mode| match inside.binary_search_by_key(&target, |&(source, _)| source) {
                Ok(found) => redirected(target, mode, inside[found].1, copies),
                Err(_) => target,
            };
        let mut slots = scopeguard::guard(slots, |slots| slots.discard(copies));
        for lookups in &self.lookups {
            let copy = copies[lookups.node].slot();
            let mut object = slots.object_mut(copy).expect("the copy was just made");
            for &(word, mode) in &lookups.cloned_words {
                if let Some(word) = object.word(word) {
                    *word = redirect(*word, mode);
                }
            }
            for &(site, mode) in &lookups.nested {
                redirect_references(object.nested(site), mode, &redirect);
            }
            if let Some(mut record) = slots.record(lookups.source).cloned() {
                record.redirect(&redirect);
                slots.replace_record(copy, Some(record));
            }
        }
        ScopeGuard::into_inner(slots);
    }
}

type Inside = HashMap<RawHandle, Option<usize>>;

/// The copier fixes the references in `Copy` properties that lead into the template, and those in
/// lists of handles. `count` is the number of nodes.
fn original(
    heap: &Heap,
    templates: &Templates,
    &Node { source, flags, links }: &Node,
    inside: &Inside,
    count: usize,
) -> Original {
    let object = heap.slots.object(source).expect("a template is live");
    let properties = object.class().layout.properties();
    let words = object.words().enumerate().filter_map(|(word, (handle, site))| {
        let is_fixed = properties[site.property].decl.plain && !site.mode.contains(RefMode::SHARED);
        let expected = handle.filter(|_| is_fixed)?;
        let target = inside.get(&expected)?.filter(|_| !site.mode.contains(RefMode::TRANSIENT));
        Some(WordFix { word, expected, target })
    });
    let sites = object.class().layout.nested().iter().enumerate();
    let lists =
        sites.filter(|(_, site)| is_list_of_handles(object, site)).filter_map(|(at, site)| {
            let mut items = Vec::new();
            for_each_reference(object.nested(at), site.mode, &mut |handle, mode| {
                let node = inside.get(&handle).filter(|_| !mode.contains(RefMode::SHARED));
                let is_kept = !mode.contains(RefMode::TRANSIENT);
                items.push((handle, node.map(|node| node.filter(|_| is_kept).unwrap_or(count))));
            });
            items.iter().any(|(_, to)| to.is_some()).then(|| ListFix::new(at, items.into_iter()))
        });
    let (pool, recipe) =
        (heap.class_info(source).pool, recipe_for(heap, templates, source, Purpose::Instance));
    Original { source, pool, recipe, flags, links, words: words.collect(), lists: lists.collect() }
}

/// Only a whole property counts, since the `Clone` of a struct could move a handle into or out of its list.
fn is_list_of_handles(object: ObjectRef<'_>, site: &RefSite) -> bool {
    let shape = object.class().layout.properties()[site.property].ty().shape;
    matches!(shape, Shape::Sequence { item, .. } if item().as_handle_word().is_some())
}

impl Lookups {
    fn find(heap: &Heap, node: usize, source: Slot, inside: &Inside) -> Option<Lookups> {
        let object = heap.slots.object(source).expect("a template is live");
        let layout = &object.class().layout;
        let mut leads_inside = vec![false; layout.properties().len()];
        object.for_each_reference(|target, _, property| {
            leads_inside[property] |= inside.contains_key(&target);
        });
        let is_plain = |property: usize| layout.properties()[property].decl.plain;

        let cloned_words = layout.words().iter().enumerate();
        let cloned_words = cloned_words
            .filter(|(_, site)| leads_inside[site.property] && !is_plain(site.property));
        let nested =
            layout.nested().iter().enumerate().filter(|(_, site)| {
                leads_inside[site.property] && !is_list_of_handles(object, site)
            });
        let cloned_words: Vec<_> = cloned_words.map(|(index, site)| (index, site.mode)).collect();
        let nested: Vec<_> = nested.map(|(index, site)| (index, site.mode)).collect();
        (!cloned_words.is_empty() || !nested.is_empty() || heap.slots.record(source).is_some())
            .then_some(Lookups { node, source, cloned_words, nested })
    }
}
