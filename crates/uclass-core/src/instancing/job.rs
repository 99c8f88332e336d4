//! Checking a request to create, and carrying it out up to the hooks.

use super::new_object::Request;
use super::plan::Plan;
use super::plans::PlanId;
use super::{InstancingGraph, NewObject, Purpose};
use crate::handle::{RawHandle, Slot};
use crate::hooks::check_depth;
use crate::slots::{EntryMut, Flags};
use crate::store::{Counter, Store};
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
    /// The source is a live object, whose values outlast `post_init_properties` as in a duplicate.
    pub(super) fn is_live(&self) -> bool {
        matches!(&self.source, Source::Graph(walk) if walk.is_live)
    }
}

impl Store {
    pub(super) fn prepare(&mut self, request: &Request) -> Result<Job, Error> {
        let outer = self.check_place(request)?;
        let job = match self.plans.fitting(&self.slots, &self.classes, request) {
            Some((id, _)) => self.planned_job(id, outer),
            None => self.prepare_afresh(request, outer)?,
        };
        if job.has_hooks {
            check_depth().map_err(|_| Error::TooDeep)?;
        }
        Ok(job)
    }

    fn planned_job(&self, id: PlanId, outer: Slot) -> Job {
        let plan = self.plans.get(id);
        let has_hooks = plan.has_post_init || !self.observers.is_empty();
        Job { source: Source::Plan(id), outer, counter: plan.counter, has_hooks }
    }

    #[inline(never)]
    fn prepare_afresh(&mut self, request: &Request, outer: Slot) -> Result<Job, Error> {
        let template = self.source_of(request)?;
        let (class, flags) = (self.class_info(template), self.slots.flags(template));
        if class.is_abstract() {
            return Err(Error::AbstractClass { class: class.name().into() });
        }
        if flags.contains(Flags::EXCLUDED) {
            return Err(Error::NotInRole { class: class.name().into(), role: self.role });
        }
        let is_live = !flags.contains(Flags::TEMPLATE);
        if !is_live && !request.transients_from_cdo {
            let known = self.plans.find(&self.slots, self.slots.handle(template));
            let id = known.unwrap_or_else(|| {
                let plan = Plan::compile(self, template);
                self.plans.insert(template, plan)
            });
            return Ok(self.planned_job(id, outer));
        }
        let purpose = if is_live { Purpose::Duplicate } else { Purpose::Instance };
        let graph = InstancingGraph::walk(self, &[template], purpose);
        let source = Source::Graph(Box::new(Walk { graph, is_live, copies: Vec::new() }));
        Ok(Job { source, outer, counter: class.counter, has_hooks: true })
    }

    /// Checks the outer and the name, and gives the outer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn check_place(&self, request: &Request) -> Result<Slot, Error> {
        let outer = match request.outer.map(|outer| self.named_slot(outer)).transpose()? {
            Some(outer) if self.is_template(outer) => return Err(self.template_error(outer)),
            outer => outer.unwrap_or(Slot::NONE),
        };
        self.check_naming(outer, request.naming)?;
        Ok(outer)
    }

    /// The object to copy.
    pub(super) fn source_of(&mut self, request: &Request) -> Result<Slot, Error> {
        match request.template {
            Some(template) => self.check_template(self.named_slot(template)?, request),
            None => {
                let class = self.class_id(request.class.unwrap_or_else(|| request.base.class()))?;
                // What a data-defined class derives from depends on the store, and on when.
                let (found, base) = (&self.classes[class], request.base.class());
                if !found.is_native() && !found.is_a(base) {
                    let expected = base.short_name().into();
                    return Err(Error::WrongClass { expected, found: found.name().into() });
                }
                Ok(self.default_object(class)?.slot())
            }
        }
    }

    fn check_template(&self, source: Slot, request: &Request) -> Result<Slot, Error> {
        if request.class.is_some_and(Class::is_null) {
            return Err(Error::NullClass);
        }
        let (found, base) = (self.class_info(source), request.base.class());
        if !request.class.map_or_else(|| found.is_a(base), |class| class == found.class()) {
            let expected = request.class.unwrap_or(base).short_name().into();
            return Err(Error::WrongClass { expected, found: found.name().into() });
        }
        if self.slots.flags(source) & (Flags::TEMPLATE | Flags::TRANSIENT) == Flags::TRANSIENT {
            return Err(self.refusal("copy", source, "it is transient"));
        }
        Ok(source)
    }

    #[inline]
    fn named_slot(&self, (handle, class): (RawHandle, &'static str)) -> Result<Slot, Error> {
        match self.slots.resolve(handle) {
            Some(_) => Ok(handle.slot()),
            None if handle.is_null() => Err(Error::NullHandle { class }),
            None => Err(Error::StaleHandle { class }),
        }
    }

    /// Makes and places one instance, and returns its root.
    pub(super) fn instance(&mut self, job: &mut Job, request: &Request) -> RawHandle {
        match &mut job.source {
            Source::Plan(id) => self.instance_planned(*id, job.outer, request),
            Source::Graph(walk) => {
                walk.copies = walk.graph.copy(self, &[job.outer], request.transients_from_cdo);
                self.place(walk.copies[0].slot(), job.outer, request, job.counter);
                walk.copies[0]
            }
        }
    }

    fn instance_planned(&mut self, id: PlanId, outer: Slot, request: &Request) -> RawHandle {
        let plan = self.plans.get_mut(id);
        let root = plan.run(&mut self.slots, &mut self.templates.instances);
        let counter = plan.counter;
        self.gc.count_births(plan.mould.len());
        if self.watching {
            self.note_planned_appearances(id);
        }
        self.place(root.slot(), outer, request, counter);
        root
    }

    #[inline(never)]
    fn note_planned_appearances(&mut self, id: PlanId) {
        let mut copies = self.borrow_list();
        copies.extend_from_slice(self.plans.get(id).mould.copies());
        self.note_appearances(&copies);
        self.return_list(copies);
    }

    pub(super) fn place(&mut self, root: Slot, outer: Slot, request: &Request, counter: Counter) {
        let name = self.claim_name(outer, request.naming, counter);
        let EntryMut { flags, links, .. } = self.slots.entry_mut(root);
        (*flags, links.name) = ((*flags - Flags::OWNED) | request.flags, name);
        self.attach(root, outer);
        self.record_creation(root);
    }

    /// Appends the objects of the job's latest instance, inner ones first.
    pub(super) fn append_hook_order(&self, job: &Job, order: &mut Vec<RawHandle>) {
        let mut append = |numbers: &[usize], copies: &[RawHandle]| {
            order.extend(numbers.iter().map(|&number| copies[number]));
        };
        match &job.source {
            Source::Plan(id) => {
                append(&self.plans.get(*id).inner_first, self.plans.get(*id).mould.copies())
            }
            Source::Graph(walk) => append(&walk.graph.inner_first(), &walk.copies),
        }
    }

    pub(super) fn object_count(&self, job: &Job) -> usize {
        match &job.source {
            Source::Plan(id) => self.plans.get(*id).mould.len(),
            Source::Graph(walk) => walk.graph.nodes.len(),
        }
    }
}

/// Subobjects that an edit adds to a template.
impl Store {
    /// The object to copy, for a subobject that an edit adds to the template `outer`.
    pub(crate) fn check_subobject_request<T>(
        &mut self,
        new: &NewObject<T>,
        outer: Slot,
    ) -> Result<Slot, Error> {
        self.check_naming(outer, new.request.naming)?;
        let source = self.source_of(&new.request)?;
        self.check_instantiable_in(source, self.top(outer))?;
        Ok(source)
    }

    /// Only an abstract class may have a subobject of an abstract class.
    pub(crate) fn check_instantiable_in(&self, source: Slot, top: Slot) -> Result<(), Error> {
        let class = self.class_info(source);
        if class.is_abstract() && !self.class_info(top).is_abstract() {
            return Err(Error::AbstractClass { class: class.name().into() });
        }
        Ok(())
    }

    pub(crate) fn add_template_subobject<T>(
        &mut self,
        new: &NewObject<T>,
        source: Slot,
        outer: Slot,
    ) -> RawHandle {
        let graph = InstancingGraph::walk(self, &[source], Purpose::Template);
        let copies = graph.copy(self, &[outer], new.request.transients_from_cdo);
        let request = Request { flags: new.request.flags | Flags::OWNED, ..new.request };
        self.place(copies[0].slot(), outer, &request, self.class_info(source).counter);
        self.generalise(graph.sources(), &copies);
        copies[0]
    }
}
