//! A template's instancing graph, compiled into a flat list of copies and reference fixes.

use scopeguard::ScopeGuard;

use super::graph::{Node, redirected};
use super::{InstancingGraph, Purpose};
use crate::class::{Linked, Recipe};
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::reflect::{RefMode, redirect_references};
use crate::slots::{PoolId, Slots};
use crate::store::{Counter, Store};
use crate::templates::Instances;
use crate::{Class, ClassInfo};

/// How to instance one template. A stale plan would give wrong values, but stays memory-safe.
pub(super) struct Plan {
    pub(super) class: Class,
    pub(super) native: &'static Linked,
    pub(super) counter: Counter,
    /// The objects of the latest instance, root first.
    pub(super) copies: Vec<RawHandle>,
    steps: Vec<Step>,
    /// The template's objects in the order of their handles, each with its step unless it is left out.
    inside: Vec<(RawHandle, Option<usize>)>,
    pub(super) inner_first: Vec<usize>,
    pub(super) has_post_init: bool,
}

struct Step {
    node: Node,
    pool: PoolId,
    recipe: Recipe,
    words: Vec<WordFix>,
    /// The layout's words in cloned properties that refer into the template. They are looked up
    /// after cloning, since a `Clone` may move a reference anywhere within its property.
    cloned_words: Vec<(usize, RefMode)>,
    /// Likewise the layout's nested sites, which are walked.
    nested: Vec<(usize, RefMode)>,
    /// It has any of those, or a record to copy.
    has_lookups: bool,
    /// The group of slots that the source was last told its instances use.
    last_group: u32,
}

/// A reference at a fixed offset in a `Copy` property that leads into the template.
struct WordFix {
    word: usize,
    expected: RawHandle,
    /// The step whose copy it gets. Past the end for null.
    target: usize,
}

impl Plan {
    pub(super) fn compile(store: &Store, template: Slot) -> Plan {
        let graph = InstancingGraph::walk(store, &[template], Purpose::Instance);
        let inner_first = graph.inner_first();
        let InstancingGraph { nodes, inside, .. } = graph;
        let has_post_init = nodes.iter().any(|node| store.slots.class(node.source).has_post_init);
        let steps = nodes.into_iter().map(|node| Step::compile(store, node, &inside)).collect();
        let mut inside: Vec<_> = inside.into_iter().collect();
        inside.sort_unstable();
        let &ClassInfo { class, native, counter, .. } = store.class_info(template);
        let copies = vec![RawHandle::NULL; inner_first.len()];
        Plan { class, native, counter, copies, steps, inside, inner_first, has_post_init }
    }

    /// Makes one instance, in no outer yet, and returns its objects. If user code panics, nothing is
    /// left.
    #[inline(always)]
    pub(super) fn run(&mut self, slots: &mut Slots, instances: &mut Instances) -> &[RawHandle] {
        for (step, copy) in self.steps.iter().zip(&mut self.copies) {
            *copy = slots.reserve(step.pool);
        }
        let copies = &self.copies[..];
        let mut slots = scopeguard::guard(slots, |slots| {
            copies.iter().for_each(|copy| slots.free(copy.slot()));
        });
        for (step, copy) in self.steps.iter_mut().zip(copies) {
            let (source, header) = (step.node.source, step.node.header(copies));
            let mut object = slots.fill_with_copy(copy.slot(), source, &step.recipe, header);
            for fix in &step.words {
                if let Some(word) = object.word(fix.word).filter(|word| **word == fix.expected) {
                    *word = copies.get(fix.target).copied().unwrap_or(RawHandle::NULL);
                }
            }
            if step.has_lookups {
                step.redirect_by_lookup(&mut slots, copy.slot(), &self.inside, copies);
            }
            if step.last_group != Instances::group_of(copy.slot()) {
                step.last_group = Instances::group_of(copy.slot());
                instances.add(source, copy.slot());
            }
        }
        ScopeGuard::into_inner(slots);
        copies
    }
}

impl Step {
    #[inline(never)]
    fn redirect_by_lookup(
        &self,
        slots: &mut Slots,
        copy: Slot,
        inside: &[(RawHandle, Option<usize>)],
        copies: &[RawHandle],
    ) {
        let redirect =
            |target, mode| match inside.binary_search_by_key(&target, |&(source, _)| source) {
                Ok(found) => redirected(target, mode, inside[found].1, copies),
                Err(_) => target,
            };
        let mut object = slots.object_mut(copy).expect("the copy was just made");
        for &(word, mode) in &self.cloned_words {
            if let Some(word) = object.word(word) {
                *word = redirect(*word, mode);
            }
        }
        for &(site, mode) in &self.nested {
            redirect_references(object.nested(site), mode, &redirect);
        }
        if let Some(mut record) = slots.record(self.node.source).cloned() {
            record.redirect(&redirect);
            slots.replace_record(copy, Some(record));
        }
    }

    fn compile(store: &Store, node: Node, inside: &HashMap<RawHandle, Option<usize>>) -> Step {
        let object = store.slots.object(node.source).expect("a template is live");
        let layout = &object.class().layout;
        let mut leads_inside = vec![false; layout.properties().len()];
        object.for_each_reference(|target, _, property| {
            leads_inside[property] |= inside.contains_key(&target);
        });
        let is_plain = |property: usize| layout.properties()[property].decl.plain;

        let words = object.words().enumerate().filter(|(_, (_, site))| is_plain(site.property));
        let words = words.filter_map(|(word, (handle, site))| {
            let expected = handle.filter(|_| !site.mode.contains(RefMode::SHARED))?;
            let target = inside.get(&expected)?.filter(|_| !site.mode.contains(RefMode::TRANSIENT));
            Some(WordFix { word, expected, target: target.unwrap_or(usize::MAX) })
        });
        let cloned_words = layout.words().iter().enumerate();
        let cloned_words = cloned_words
            .filter(|(_, site)| leads_inside[site.property] && !is_plain(site.property));
        let nested =
            layout.nested().iter().enumerate().filter(|(_, site)| leads_inside[site.property]);
        let cloned_words: Vec<_> = cloned_words.map(|(index, site)| (index, site.mode)).collect();
        let nested: Vec<_> = nested.map(|(index, site)| (index, site.mode)).collect();
        Step {
            pool: store.class_info(node.source).pool,
            recipe: store.recipe_for(node.source, Purpose::Instance),
            has_lookups: !cloned_words.is_empty()
                || !nested.is_empty()
                || store.slots.record(node.source).is_some(),
            last_group: Instances::group_of(Slot::NONE),
            words: words.collect(),
            cloned_words,
            nested,
            node,
        }
    }
}
