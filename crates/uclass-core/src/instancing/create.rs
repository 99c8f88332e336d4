//! Creating objects from a class or a template.

use scopeguard::ScopeGuard;

use super::new_object::Request;
use super::plan::PlanKey;
use super::{InstancingGraph, NewObject, Purpose};
use crate::handle::{RawHandle, Slot};
use crate::hooks::check_depth;
use crate::slots::Flags;
use crate::store::{Counter, Naming, Store};
use crate::{Class, Error, Obj, Objects, UClass};

impl Objects {
    /// Creates a `T` and its subobjects from the class's defaults, at the top level.
    ///
    /// Nothing refers to it yet, so the next collection takes it unless it is stored or rooted.
    ///
    /// # Panics
    /// If the class is abstract, wrongly defined or not needed in this store's role.
    /// [`Objects::create_with`] returns those errors instead.
    #[doc(alias = "NewObject")]
    #[inline]
    #[track_caller]
    pub fn create<T: UClass>(&mut self) -> Obj<T> {
        match self.create_with(NewObject::new()) {
            Ok(object) => object,
            Err(error) => panic!("{error}"),
        }
    }

    /// Creates an object and its subobjects.
    ///
    /// The template's properties are copied and references into its tree redirected. Then each new
    /// object gets `post_init_properties`, inner ones first, and then the observers run.
    ///
    /// Fails, creating nothing, for an abstract or wrongly defined class, a template of another
    /// class, a stale outer or template, or a name that is invalid or taken. If a `Clone`, a
    /// `Default` or a hook panics, the new objects are removed.
    #[inline]
    pub fn create_with<T: UClass>(&mut self, new: NewObject<T>) -> Result<Obj<T>, Error> {
        self.create_one(&new.request).map(Obj::from_raw)
    }

    /// Creates `count` objects alike, all or none, faster than one by one.
    ///
    /// All are made before the first hook runs.
    pub fn create_batch<T: UClass>(
        &mut self,
        new: NewObject<T>,
        count: usize,
    ) -> Result<Vec<Obj<T>>, Error> {
        Ok(self.create_many(&new.request, count)?.into_iter().map(Obj::from_raw).collect())
    }

    /// Creates an archetype: a template that is a copy of a CDO, of another archetype or of a live
    /// object. It gets no hooks.
    ///
    /// Its instances keep it alive, as references and roots do. It cannot have an outer.
    pub fn create_template<T: UClass>(&mut self, new: NewObject<T>) -> Result<Obj<T>, Error> {
        let store = &mut self.store;
        let (source, outer) = store.check_request(&new.request)?;
        if outer != Slot::NONE {
            return Err(store.refusal(
                "put a template in",
                outer,
                "templates stay at the top level",
            ));
        }
        let graph = InstancingGraph::walk(store, &[source], Purpose::Template);
        let root = graph.copy(store, &[outer], new.request.transients_from_cdo)[0];
        store.place(root.slot(), outer, &new.request, store.class_info(source).counter);
        Ok(Obj::from_raw(root))
    }

    fn create_one(&mut self, request: &Request) -> Result<RawHandle, Error> {
        let mut created = self.store.borrow_list();
        let root = self.create_listing(request, &mut created);
        self.store.return_list(created);
        root
    }

    pub(crate) fn create_tree<T: UClass>(
        &mut self,
        new: &NewObject<T>,
        created: &mut Vec<RawHandle>,
    ) -> Result<Obj<T>, Error> {
        self.create_listing(&new.request, created).map(Obj::from_raw)
    }

    /// Lists the new objects in `created`, which is empty, outers first.
    #[inline]
    fn create_listing(
        &mut self,
        request: &Request,
        created: &mut Vec<RawHandle>,
    ) -> Result<RawHandle, Error> {
        let job = self.store.prepare(request)?;
        let root = self.store.instance(&job, request, created);
        if job.has_hooks {
            let mut order = self.store.borrow_list();
            self.store.append_hook_order(&job, created, &mut order);
            self.start_up(&order, &[root], job.is_live);
            self.store.return_list(order);
        }
        Ok(root)
    }

    fn create_many(&mut self, request: &Request, count: usize) -> Result<Vec<RawHandle>, Error> {
        let job = self.store.prepare(request)?;
        if let (Naming::Exact(name), 2..) = (request.naming, count) {
            return Err(self.store.name_taken(job.outer, name));
        }
        if count.saturating_mul(self.store.object_count(&job)) >= u32::MAX as usize {
            return Err(Error::TooManyObjects { count });
        }
        let (mut created, mut order) = (Vec::new(), Vec::new());
        let mut guard = scopeguard::guard((self, Vec::with_capacity(count)), |(objects, roots)| {
            roots.into_iter().for_each(|root| objects.store.abandon(root));
        });
        let (objects, roots) = &mut *guard;
        for _ in 0..count {
            created.clear();
            roots.push(objects.store.instance(&job, request, &mut created));
            if job.has_hooks {
                objects.store.append_hook_order(&job, &created, &mut order);
            }
        }
        let (objects, roots) = ScopeGuard::into_inner(guard);
        objects.start_up(&order, &roots, job.is_live);
        Ok(roots)
    }
}

/// A request that has passed its checks.
struct Job {
    source: Source,
    outer: Slot,
    counter: Counter,
    has_hooks: bool,
    /// The source is a live object, whose values outlast `post_init_properties` as in a duplicate.
    is_live: bool,
}

enum Source {
    Plan(PlanKey),
    /// For a live source, which may differ next time.
    Graph(Box<InstancingGraph>),
}

const COMPILED: &str = "`prepare` compiled the plan";

impl Store {
    /// The object to copy, and the outer.
    #[inline]
    fn check_request(&mut self, request: &Request) -> Result<(Slot, Slot), Error> {
        let outer = request.outer.map_or(Ok(Slot::NONE), |outer| self.named_slot(outer))?;
        if self.is_template(outer) {
            return Err(self.template_error(outer));
        }
        self.check_naming(outer, request.naming)?;
        Ok((self.source_of(request)?, outer))
    }

    #[inline]
    fn source_of(&mut self, request: &Request) -> Result<Slot, Error> {
        match request.template {
            Some(template) => self.check_template(self.named_slot(template)?, request),
            None => {
                let class = self.class_id(request.class.unwrap_or(request.base))?;
                // What a data-defined class derives from depends on the store, and on when.
                let found = &self.classes[class];
                if !found.is_native() && !found.is_a(request.base) {
                    let expected = request.base.short_name().into();
                    return Err(Error::WrongClass { expected, found: found.name().into() });
                }
                Ok(self.default_object(class)?.slot())
            }
        }
    }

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
        let root = graph.copy(self, &[outer], new.request.transients_from_cdo)[0];
        let request = Request { flags: new.request.flags | Flags::OWNED, ..new.request };
        self.place(root.slot(), outer, &request, self.class_info(source).counter);
        root
    }

    fn check_template(&self, source: Slot, request: &Request) -> Result<Slot, Error> {
        if request.class.is_some_and(Class::is_null) {
            return Err(Error::NullClass);
        }
        let found = self.class_info(source);
        if !request.class.map_or_else(|| found.is_a(request.base), |class| class == found.class()) {
            let expected = request.class.unwrap_or(request.base).short_name().into();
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

    #[inline]
    fn prepare(&mut self, request: &Request) -> Result<Job, Error> {
        let (template, outer) = self.check_request(request)?;
        let (class, flags) = (self.class_info(template), self.slots.flags(template));
        if class.is_abstract() {
            return Err(Error::AbstractClass { class: class.name().into() });
        }
        if flags.contains(Flags::EXCLUDED) {
            return Err(Error::NotInRole { class: class.name().into(), role: self.role });
        }
        let counter = class.counter;
        let is_live = !flags.contains(Flags::TEMPLATE);
        let (source, has_post_init) = if !is_live && !request.transients_from_cdo {
            let is_cdo = class.cdo.is_some_and(|cdo| cdo.slot() == template);
            let key = if is_cdo { PlanKey::Cdo(class.id) } else { PlanKey::Archetype(template) };
            let has_post_init = self.plans.get(key).map(|plan| plan.has_post_init);
            let has_post_init = has_post_init.unwrap_or_else(|| {
                self.compile_plan(key, template);
                self.plans.get(key).expect(COMPILED).has_post_init
            });
            (Source::Plan(key), has_post_init)
        } else {
            let purpose = if is_live { Purpose::Duplicate } else { Purpose::Instance };
            let graph = InstancingGraph::walk(self, &[template], purpose);
            (Source::Graph(Box::new(graph)), true)
        };
        let has_hooks = has_post_init || !self.observers.is_empty();
        if has_hooks {
            check_depth().map_err(|_| Error::TooDeep)?;
        }
        Ok(Job { source, outer, counter, has_hooks, is_live })
    }

    /// Makes and places one instance, listing its objects in `created`, which is empty.
    #[inline]
    fn instance(
        &mut self,
        job: &Job,
        request: &Request,
        created: &mut Vec<RawHandle>,
    ) -> RawHandle {
        match &job.source {
            Source::Plan(key) => {
                let plan = self.plans.get_mut(*key).expect(COMPILED);
                plan.run(&mut self.slots, &mut self.templates.instances, created);
                self.note_births(created);
            }
            Source::Graph(graph) => {
                *created = graph.copy(self, &[job.outer], request.transients_from_cdo);
            }
        }
        self.place(created[0].slot(), job.outer, request, job.counter);
        created[0]
    }

    #[inline]
    fn place(&mut self, root: Slot, outer: Slot, request: &Request, counter: Counter) {
        self.slots.links_mut(root).name = self.claim_name(outer, request.naming, counter);
        let flags = self.slots.flags_mut(root);
        *flags = (*flags - Flags::OWNED) | request.flags;
        self.attach(root, outer);
        self.record_creation(root);
    }

    fn append_hook_order(&self, job: &Job, created: &[RawHandle], order: &mut Vec<RawHandle>) {
        let mut append = |numbers: &[usize]| order.extend(numbers.iter().map(|&it| created[it]));
        match &job.source {
            Source::Plan(key) => append(&self.plans.get(*key).expect(COMPILED).inner_first),
            Source::Graph(graph) => append(&graph.inner_first()),
        }
    }

    fn object_count(&self, job: &Job) -> usize {
        match &job.source {
            Source::Plan(key) => self.plans.get(*key).expect(COMPILED).object_count(),
            Source::Graph(graph) => graph.nodes.len(),
        }
    }
}
