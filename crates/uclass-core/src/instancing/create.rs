//! Creating objects from a class or a template.

use scopeguard::ScopeGuard;

use super::job::Job;
use super::new_object::Request;
use super::{InstancingGraph, NewObject, Purpose};
use crate::handle::{RawHandle, Slot};
use crate::store::{Naming, Store};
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
        match self.store.append_one(&new.request) {
            Some(root) => Ok(Obj::from_raw(root)),
            None => self.create_by_job(&new.request).map(Obj::from_raw),
        }
    }

    /// Creates `count` objects alike, all or none, faster than one by one.
    ///
    /// All are made before the first hook runs.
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
    /// then serve batch after batch. After an error or a panic the list holds what it did before.
    pub fn create_batch_into<T: UClass>(
        &mut self,
        new: NewObject<T>,
        count: usize,
        list: &mut Vec<Obj<T>>,
    ) -> Result<(), Error> {
        // Both conversions keep the allocation, and spare each class its own copy of the work.
        let raw: Vec<_> = std::mem::take(list).into_iter().map(|it| it.raw).collect();
        let mut raw =
            scopeguard::guard(raw, |raw| *list = raw.into_iter().map(Obj::from_raw).collect());
        self.create_many(&new.request, count, &mut raw)
    }

    /// Creates an archetype: a template that is a copy of a CDO, of another archetype or of a live
    /// object. It gets no hooks. The copy of an actor has neither its place, its owner and instigator,
    /// nor the components that its `on_construction` made.
    ///
    /// Its instances keep it alive, as references and roots do. It cannot have an outer.
    pub fn create_template<T: UClass>(&mut self, new: NewObject<T>) -> Result<Obj<T>, Error> {
        self.store.create_template(&new).map(Obj::from_raw)
    }

    #[inline(never)]
    fn create_by_job(&mut self, request: &Request) -> Result<RawHandle, Error> {
        let mut job = self.store.prepare(request)?;
        let root = self.store.instance(&mut job, request);
        if job.has_hooks {
            self.start_up_one(&job, root);
        }
        Ok(root)
    }

    fn start_up_one(&mut self, job: &Job, root: RawHandle) {
        let mut order = self.store.borrow_list();
        self.store.append_hook_order(job, &mut order);
        self.start_up(&order, &[root], job.is_live());
        self.store.return_list(order);
    }

    fn create_many(
        &mut self,
        request: &Request,
        count: usize,
        list: &mut Vec<RawHandle>,
    ) -> Result<(), Error> {
        let mut job = self.store.prepare(request)?;
        if let (Naming::Exact(name), 2..) = (request.naming, count) {
            return Err(self.store.name_taken(job.outer, name));
        }
        if count.saturating_mul(self.store.object_count(&job)) >= u32::MAX as usize {
            return Err(Error::TooManyObjects { count });
        }
        let (before, mut order) = (list.len(), Vec::new());
        list.reserve(count);
        let mut guard = scopeguard::guard((self, list), |(objects, list)| {
            list.drain(before..).for_each(|root| objects.store.abandon(root));
        });
        let (objects, list) = &mut *guard;
        for left in (1..=count).rev() {
            if !job.has_hooks
                && objects.store.append(request, left, |root| list.push(root)).is_some()
            {
                break;
            }
            list.push(objects.store.instance(&mut job, request));
            if job.has_hooks {
                objects.store.append_hook_order(&job, &mut order);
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

impl Store {
    pub(crate) fn create_template<T>(&mut self, new: &NewObject<T>) -> Result<RawHandle, Error> {
        let outer = self.check_place(&new.request)?;
        let source = self.source_of(&new.request)?;
        if outer != Slot::NONE {
            return Err(self.refusal(
                "put a template in",
                outer,
                "templates stay at the top level",
            ));
        }
        let graph = InstancingGraph::walk(self, &[source], Purpose::Template);
        let copies = graph.copy(self, &[outer], new.request.transients_from_cdo);
        self.place(copies[0].slot(), outer, &new.request, self.class_info(source).counter);
        self.generalise(graph.sources(), &copies);
        Ok(copies[0])
    }
}
