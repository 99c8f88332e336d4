//! Creating objects from a class or a template.

use scopeguard::ScopeGuard;

use super::append::unusual;
use super::job::Job;
use super::new_object::Request;
use super::{InstancingGraph, NewObject, Purpose};
use crate::error::or_panic;
use crate::handle::{RawHandle, Slot};
use crate::naming::Naming;
use crate::slots::Flags;
use crate::store::Store;
use crate::{Error, Obj, Objects, UClass};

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
        or_panic(self.create_with(NewObject::new()))
    }

    /// Creates an object and its subobjects.
    ///
    /// The template's properties are copied and references into its tree redirected. Then each new
    /// object gets `post_init_properties`, inner ones first, and then the observers run.
    ///
    /// # Errors
    /// For an abstract or wrongly defined class, a template of another class, a stale outer or
    /// template, or a name that is invalid or taken. Nothing is created then.
    ///
    /// # Panics
    /// If a `Clone`, a `Default` or a hook does. The new objects are removed.
    #[inline]
    pub fn create_with<T: UClass>(&mut self, new: NewObject<T>) -> Result<Obj<T>, Error> {
        match self.store.append_one(&new.request) {
            Some(root) => Ok(Obj::from_raw(root)),
            None => self.create_by_job(&new.request).map(Obj::from_raw),
        }
    }

    /// Creates `count` objects alike, all or none, faster than one by one.
    ///
    /// All are made before the first hook runs.
    ///
    /// # Errors
    /// As for [`Objects::create_with`], and if the batch is too large or has one name for several.
    pub fn create_batch<T: UClass>(
        &mut self,
        new: NewObject<T>,
        count: usize,
    ) -> Result<Vec<Obj<T>>, Error> {
        let mut made = Vec::new();
        self.create_batch_into(new, count, &mut made)?;
        Ok(made)
    }

    /// As [`create_batch`](Objects::create_batch), but adds the handles to `list`, whose memory can
    /// then serve batch after batch.
    ///
    /// # Errors
    /// As for `create_batch`. After an error or a panic the list holds what it did before.
    pub fn create_batch_into<T: UClass>(
        &mut self,
        new: NewObject<T>,
        count: usize,
        list: &mut Vec<Obj<T>>,
    ) -> Result<(), Error> {
        // Both conversions keep the allocation, and spare each class its own copy of the work.
        let raw: Vec<_> = std::mem::take(list).into_iter().map(|object| object.raw).collect();
        let mut raw =
            scopeguard::guard(raw, |raw| *list = raw.into_iter().map(Obj::from_raw).collect());
        self.create_many(&new.request, count, &mut raw)
    }

    /// Creates an archetype: a template that is a copy of a CDO, of another archetype or of a live
    /// object. It gets no hooks, and its instances keep it alive, as references and roots do.
    ///
    /// Where another crate manages a live source, the template lacks what that has only by its
    /// situation, and the subobjects that each instance generates for itself.
    ///
    /// # Errors
    /// As for [`Objects::create_with`], except that the class may be abstract; and if it has an outer.
    pub fn create_template<T: UClass>(&mut self, new: NewObject<T>) -> Result<Obj<T>, Error> {
        self.store.tidy();
        self.store.create_template(&new).map(Obj::from_raw)
    }

    #[inline(never)]
    fn create_by_job(&mut self, request: &Request) -> Result<RawHandle, Error> {
        if let Some(old) = self.store.overseer.and_then(|overseer| self.claim(overseer, request)) {
            return Ok(old);
        }
        if !matches!(request.naming, Naming::Generated) {
            self.store.tidy();
            if !self.store.displaceable.is_empty() {
                self.store.make_room(request);
            }
        }
        let mut job = Job::prepare(&mut self.store, request)?;
        let root = job.run(&mut self.store, request);
        if job.has_hooks {
            let mut order = self.store.spare_lists.take();
            job.append_hook_order(&self.store.plans, &mut order);
            self.start_up(&order, &[root], job.is_live());
            self.store.spare_lists.give_back(order);
        }
        Ok(root)
    }

    pub(crate) fn create_without_hooks<T>(&mut self, new: NewObject<T>) -> Result<Obj<T>, Error> {
        let mut job = Job::prepare(&mut self.store, &new.request)?;
        Ok(Obj::from_raw(job.run(&mut self.store, &new.request)))
    }

    fn create_many(
        &mut self,
        request: &Request,
        count: usize,
        list: &mut Vec<RawHandle>,
    ) -> Result<(), Error> {
        let mut job = Job::prepare(&mut self.store, request)?;
        if let (Naming::Exact(name), 2..) = (request.naming, count) {
            return Err(self.store.heap.name_taken(job.outer, name));
        }
        if count.saturating_mul(job.object_count(&self.store.plans)) >= u32::MAX as usize {
            return Err(Error::TooManyObjects { count });
        }
        let (before, mut order) = (list.len(), Vec::new());
        list.reserve(count);
        let mut guard = scopeguard::guard((self, list), |(objects, list)| {
            // No hook has run, so no supervisor has anything to end.
            for root in list.drain(before..) {
                let tree = objects.store.heap.slots.tree(root.slot());
                let tree: Vec<_> = tree.map(|entry| entry.handle()).collect();
                objects.store.mutator().kill_tree(root.slot(), &tree);
            }
        });
        let (objects, list) = &mut *guard;
        for left in (1..=count).rev() {
            let store = &mut objects.store;
            if !job.has_hooks
                && request.append(store.mutator(), left, |root| list.push(root)).is_some()
            {
                break;
            }
            list.push(job.run(store, request));
            if job.has_hooks {
                job.append_hook_order(&store.plans, &mut order);
            }
        }
        let (objects, list) = ScopeGuard::into_inner(guard);
        // After a panic in a hook, `start_up` has destroyed them.
        let list = scopeguard::guard(list, |list| list.truncate(before));
        objects.start_up(&order, &list[before..], job.is_live());
        ScopeGuard::into_inner(list);
        Ok(())
    }
}

/// Finding a source may build a CDO, and copying a live one asks its supervisor.
impl Store {
    /// Unlike a job it has no error to return, and so returns in a register.
    fn append_one(&mut self, request: &Request) -> Option<RawHandle> {
        let mut root = None;
        (self.observers.is_empty() && self.overseer.is_none()).then_some(()).or_else(unusual)?;
        request.append(self.mutator(), 1, |made| root = Some(made))?;
        root
    }

    /// The object to copy.
    pub(super) fn source_of(&mut self, request: &Request) -> Result<Slot, Error> {
        if let Some(template) = request.check_template(&self.heap)? {
            return Ok(template);
        }
        let base = request.base.class();
        let class = self.heap.register(request.class.unwrap_or(base))?;
        // What a data-defined class derives from depends on the store, and on when.
        let found = &self.heap.classes[class];
        if !found.is_native() && !found.is_a(base) {
            return Err(found.mismatch(base));
        }
        self.default_object(class)
    }

    pub(crate) fn create_template<T>(&mut self, new: &NewObject<T>) -> Result<RawHandle, Error> {
        let outer = new.request.check_place(&self.heap)?;
        let source = self.source_of(&new.request)?;
        if outer != Slot::NONE {
            let reason = "templates stay at the top level";
            return Err(self.heap.refusal("put a template in", outer, reason));
        }
        Ok(self.copy_as_template(new, source, outer))
    }

    /// The object to copy, for a subobject that an edit adds to the template `outer`.
    pub(crate) fn source_of_subobject<T>(
        &mut self,
        new: &NewObject<T>,
        outer: Slot,
    ) -> Result<Slot, Error> {
        self.heap.check_naming(outer, new.request.naming)?;
        let source = self.source_of(&new.request)?;
        self.heap.check_instantiable_in(source, self.heap.outermost(outer))?;
        Ok(source)
    }

    /// Carries out a checked request for a template, or with an `outer` for a template's subobject.
    pub(crate) fn copy_as_template<T>(
        &mut self,
        new: &NewObject<T>,
        source: Slot,
        outer: Slot,
    ) -> RawHandle {
        let mut request = new.request;
        request.flags.set(Flags::OWNED, outer != Slot::NONE);
        let is_generated = |slot| !self.heap.is_template(source) && self.is_generated(slot);
        let graph =
            InstancingGraph::walk_without(&self.heap, &[source], Purpose::Template, &is_generated);
        let copies = graph.copy(&mut self.journal(), &[outer], request.transients_from_cdo);
        let counter = self.heap.class_info(source).counter;
        request.place(self.journal(), copies[0].slot(), outer, counter);
        self.strip_local(graph.sources(), &copies);
        copies[0]
    }

    /// Makes an owned subobject of the live `outer` from the template `source`.
    pub(crate) fn copy_without_hooks<T>(
        &mut self,
        new: &NewObject<T>,
        source: Slot,
        outer: Slot,
    ) -> RawHandle {
        let (mut request, counter) = (new.request, self.heap.class_info(source).counter);
        request.flags.insert(Flags::OWNED);
        let mut journal = self.journal();
        let copy =
            InstancingGraph::copy_template(&mut journal, source, outer, Purpose::Instance)[0];
        request.place(journal, copy.slot(), outer, counter);
        copy
    }
}
