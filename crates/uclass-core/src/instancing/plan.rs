//! A template's instancing graph, compiled into a flat list of copies and reference fixes.

use scopeguard::ScopeGuard;

use super::graph::{Node, redirected};
use super::{InstancingGraph, Purpose};
use crate::class::{ClassId, Recipe};
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::reflect::{RefMode, redirect_references};
use crate::slots::{PoolId, Slots};
use crate::store::Store;
use crate::templates::Instances;

/// How to instance one template. A stale plan would give wrong values, but stays memory-safe.
pub(crate) struct Plan {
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
    has_record: bool,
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
    fn compile(store: &Store, template: Slot) -> Plan {
        let graph = InstancingGraph::walk(store, &[template], Purpose::Instance);
        let inner_first = graph.inner_first();
        let InstancingGraph { nodes, inside, .. } = graph;
        let has_post_init = nodes.iter().any(|node| store.slots.class(node.source).has_post_init);
        let steps = nodes.into_iter().map(|node| Step::compile(store, node, &inside)).collect();
        let mut inside: Vec<_> = inside.into_iter().collect();
        inside.sort_unstable();
        Plan { steps, inside, inner_first, has_post_init }
    }

    /// Makes one instance, in no outer yet, and appends its objects to `created`, root first. If user
    /// code panics, nothing is left.
    #[inline]
    pub(super) fn run(
        &mut self,
        slots: &mut Slots,
        instances: &mut Instances,
        created: &mut Vec<RawHandle>,
    ) {
        let start = created.len();
        created.extend(self.steps.iter().map(|step| slots.reserve(step.pool)));
        let copies = &created[start..];
        let mut slots = scopeguard::guard(slots, |slots| {
            copies.iter().for_each(|copy| slots.free(copy.slot()));
        });
        let inside = &self.inside;
        let redirect =
            |target, mode| match inside.binary_search_by_key(&target, |&(source, _)| source) {
                Ok(found) => redirected(target, mode, inside[found].1, copies),
                Err(_) => target,
            };
        for (step, copy) in self.steps.iter_mut().zip(copies) {
            let (source, header) = (step.node.source, step.node.header(copies));
            let mut object = slots.fill_with_copy(copy.slot(), source, &step.recipe, header);
            for fix in &step.words {
                if let Some(word) = object.word(fix.word).filter(|word| **word == fix.expected) {
                    *word = copies.get(fix.target).copied().unwrap_or(RawHandle::NULL);
                }
            }
            for &(word, mode) in &step.cloned_words {
                if let Some(word) = object.word(word) {
                    *word = redirect(*word, mode);
                }
            }
            for &(site, mode) in &step.nested {
                redirect_references(object.nested(site), mode, &redirect);
            }
            if step.has_record {
                let mut record = slots.record(source).cloned();
                record.iter_mut().for_each(|record| record.redirect(&redirect));
                slots.replace_record(copy.slot(), record);
            }
            if step.last_group != Instances::group_of(copy.slot()) {
                step.last_group = Instances::group_of(copy.slot());
                instances.add(source, copy.slot());
            }
        }
        ScopeGuard::into_inner(slots);
    }

    pub(super) fn object_count(&self) -> usize {
        self.steps.len()
    }
}

impl Step {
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
        Step {
            pool: store.class_info(node.source).pool,
            recipe: store.recipe_for(node.source, Purpose::Instance),
            has_record: store.slots.record(node.source).is_some(),
            last_group: Instances::group_of(Slot::NONE),
            words: words.collect(),
            cloned_words: cloned_words.map(|(index, site)| (index, site.mode)).collect(),
            nested: nested.map(|(index, site)| (index, site.mode)).collect(),
            node,
        }
    }
}

/// The plans compiled so far.
#[derive(Default)]
pub(crate) struct Plans {
    /// By class, so that the common spawn hashes nothing.
    of_cdos: Vec<Option<Plan>>,
    of_archetypes: HashMap<Slot, Plan>,
}

/// Which plan: the class's if the template is its CDO.
#[derive(Clone, Copy)]
pub(super) enum PlanKey {
    Cdo(ClassId),
    Archetype(Slot),
}

impl Plans {
    #[inline]
    pub(super) fn get(&self, key: PlanKey) -> Option<&Plan> {
        match key {
            PlanKey::Cdo(class) => self.of_cdos.get(class.index())?.as_ref(),
            PlanKey::Archetype(template) => self.of_archetypes.get(&template),
        }
    }

    #[inline]
    pub(super) fn get_mut(&mut self, key: PlanKey) -> Option<&mut Plan> {
        match key {
            PlanKey::Cdo(class) => self.of_cdos.get_mut(class.index())?.as_mut(),
            PlanKey::Archetype(template) => self.of_archetypes.get_mut(&template),
        }
    }

    pub(crate) fn forget_cdo(&mut self, class: ClassId) {
        self.of_cdos.get_mut(class.index()).map(Option::take);
    }

    pub(crate) fn forget(&mut self, template: Slot) {
        self.of_archetypes.remove(&template);
    }
}

impl Store {
    #[cold]
    pub(super) fn compile_plan(&mut self, key: PlanKey, template: Slot) {
        let plan = Plan::compile(self, template);
        match key {
            PlanKey::Cdo(class) => {
                let plans = &mut self.plans.of_cdos;
                plans.resize_with(plans.len().max(class.index() + 1), || None);
                plans[class.index()] = Some(plan);
            }
            PlanKey::Archetype(template) => {
                self.plans.of_archetypes.insert(template, plan);
            }
        }
    }
}
