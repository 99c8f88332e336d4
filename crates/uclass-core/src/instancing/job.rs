//! Checking a request to create, and carrying it out up to the hooks.

use super::new_object::Request;
use super::plan::Plan;
use super::plans::PlanId;
use super::{InstancingGraph, Plans, Purpose};
use crate::handle::{RawHandle, Slot};
use crate::heap::Heap;
use crate::history::Journal;
use crate::hooks::check_depth;
use crate::naming::Counter;
use crate::slots::{EntryMut, Flags, Watchers};
use crate::store::Store;
use crate::{Class, Error};

/// A request that has passed its checks.
pub(super) struct Job {
    source: Source,
    pub(super) outer: Slot,
    counter: Counter,
    pub(super) has_hooks: bool,
}

enum Source {
    Plan(PlanId),
    /// For a live source, which may differ next time, and for options that no plan covers.
    Graph(Box<Walk>),
}

struct Walk {
    graph: InstancingGraph,
    is_live: bool,
    /// The objects of the latest instance.
    copies: Vec<RawHandle>,
}

impl Job {
    /// It takes the whole store, since it may have to build a CDO.
    pub(super) fn prepare(store: &mut Store, request: &Request) -> Result<Job, Error> {
        let outer = request.check_place(&store.heap)?;
        let job = match store.plans.fitting(&store.heap.slots, &store.heap.classes, request) {
            Some((id, _)) => Job::planned(store, id, outer),
            None => Job::unplanned(store, request, outer)?,
        };
        if job.has_hooks {
            check_depth().map_err(|_| Error::TooDeep)?;
        }
        Ok(job)
    }

    fn planned(store: &Store, id: PlanId, outer: Slot) -> Job {
        let plan = store.plans.get(id);
        let has_hooks = plan.has_post_init || !store.observers.is_empty();
        Job { source: Source::Plan(id), outer, counter: plan.counter, has_hooks }
    }

    /// Makes all checks, and compiles a plan if one can serve.
    #[inline(never)]
    fn unplanned(store: &mut Store, request: &Request, outer: Slot) -> Result<Job, Error> {
        let template = store.source_of(request)?;
        let Store { heap, templates, plans, .. } = store;
        let class = heap.class_info(template);
        if class.is_abstract() {
            return Err(Error::AbstractClass { class: class.name().into() });
        }
        if heap.has(template, Flags::EXCLUDED) {
            return Err(Error::NotInRole { class: class.name().into(), role: heap.role });
        }
        let is_live = !heap.is_template(template);
        if !is_live && !request.transients_from_cdo {
            let known = plans.find(&heap.slots, heap.handle(template));
            let id = known.unwrap_or_else(|| {
                plans.insert(template, Plan::compile(heap, templates, template))
            });
            return Ok(Job::planned(store, id, outer));
        }
        let purpose = if is_live { Purpose::Duplicate } else { Purpose::Instance };
        let graph = InstancingGraph::walk(heap, &[template], purpose);
        let source = Source::Graph(Box::new(Walk { graph, is_live, copies: Vec::new() }));
        Ok(Job { source, outer, counter: class.counter, has_hooks: true })
    }

    /// Makes and places one instance, and returns its root.
    pub(super) fn run(&mut self, store: &mut Store, request: &Request) -> RawHandle {
        let root = match &mut self.source {
            Source::Plan(id) => {
                let plan = store.plans.get_mut(*id);
                let root = plan.run(&mut store.heap.slots, &mut store.templates.instances);
                if store.heap.slots.is_watched_by(Watchers::COLLECTOR | Watchers::HISTORY) {
                    let mut copies = store.spare_lists.take();
                    copies.extend_from_slice(plan.copier.copies());
                    store.journal().note_births(&copies);
                    store.spare_lists.give_back(copies);
                } else {
                    store.gc.count_births(plan.copier.len());
                    store.changes.report_creations(&mut store.heap.slots, plan.copier.copies());
                }
                root
            }
            Source::Graph(walk) => {
                walk.copies = walk.graph.copy(
                    &mut store.journal(),
                    &[self.outer],
                    request.transients_from_cdo,
                );
                walk.copies[0]
            }
        };
        request.place(store.journal(), root.slot(), self.outer, self.counter);
        root
    }

    /// The source is a live object, whose values outlast `post_init_properties` as in a duplicate.
    pub(super) fn is_live(&self) -> bool {
        matches!(&self.source, Source::Graph(walk) if walk.is_live)
    }

    /// Appends the objects of the latest instance, inner ones first.
    pub(super) fn append_hook_order(&self, plans: &Plans, order: &mut Vec<RawHandle>) {
        let mut append = |numbers: &[usize], copies: &[RawHandle]| {
            order.extend(numbers.iter().map(|&number| copies[number]));
        };
        match &self.source {
            Source::Plan(id) => append(&plans.get(*id).inner_first, plans.get(*id).copier.copies()),
            Source::Graph(walk) => append(&walk.graph.inner_first(), &walk.copies),
        }
    }

    pub(super) fn object_count(&self, plans: &Plans) -> usize {
        match &self.source {
            Source::Plan(id) => plans.get(*id).copier.len(),
            Source::Graph(walk) => walk.graph.nodes.len(),
        }
    }
}

impl Request {
    /// Checks the outer and the name, and gives the outer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn check_place(&self, heap: &Heap) -> Result<Slot, Error> {
        let outer = match self.outer.map(|outer| locate(heap, outer)).transpose()? {
            Some(outer) if heap.is_template(outer) => return Err(heap.template_error(outer)),
            outer => outer.unwrap_or(Slot::NONE),
        };
        heap.check_naming(outer, self.naming)?;
        Ok(outer)
    }

    /// Checks the template, if the request names one, and gives it.
    pub(super) fn check_template(&self, heap: &Heap) -> Result<Option<Slot>, Error> {
        let Some(template) = self.template else { return Ok(None) };
        let source = locate(heap, template)?;
        if self.class.is_some_and(Class::is_null) {
            return Err(Error::NullClass);
        }
        let (found, base) = (heap.class_info(source), self.base.class());
        if !self.class.map_or_else(|| found.is_a(base), |class| class == found.class()) {
            return Err(found.mismatch(self.class.unwrap_or(base)));
        }
        if heap.has(source, Flags::TRANSIENT) && !heap.is_template(source) {
            return Err(heap.refusal("copy", source, "it is transient"));
        }
        Ok(Some(source))
    }

    /// Gives the root of a new tree its name, its flags and its place in `outer`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn place(&self, journal: Journal<'_>, root: Slot, outer: Slot, counter: Counter) {
        let Journal { history, mut mutator } = journal;
        let Heap { slots, names, .. } = mutator.heap;
        let name = names.claim(slots, outer, self.naming, counter);
        let EntryMut { flags, links, .. } = slots.entry_mut(root);
        (*flags, links.name) = ((*flags - Flags::OWNED) | self.flags, name);
        mutator.attach(root, outer);
        if history.is_recording() {
            Journal { history, mutator }.record_creation(root);
        }
    }
}

#[inline]
fn locate(heap: &Heap, (handle, class): (RawHandle, &'static str)) -> Result<Slot, Error> {
    heap.locate(handle).ok_or_else(|| Error::dangling(handle, class))
}
