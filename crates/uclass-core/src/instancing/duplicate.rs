//! Duplicating live objects.

use super::twins::{Successors, lasting_values};
use super::{InstancingGraph, Purpose};
use crate::handle::{RawHandle, Slot};
use crate::hooks::check_depth;
use crate::slots::Flags;
use crate::store::Store;
use crate::{Error, Obj, Objects, UClass};

/// Sees each source with its copy, before any hook runs.
pub(crate) type BeforeHooks<'a> = &'a mut dyn FnMut(&mut Objects, &[(Obj, Obj)]);

impl Objects {
    /// Copies a live object and its subobjects into the same outer, under a new number.
    ///
    /// The duplicate has its source's archetype and values. It gets `post_init_properties`, of which
    /// only the changes to skipped, `transient` and `duplicate_transient` fields last; then
    /// `post_duplicate`; then `post_load`. Transient subobjects are left out, and one that
    /// the hook makes again is there only once.
    ///
    /// Where another crate runs the source through a lifecycle, the duplicate has not begun that.
    ///
    /// # Errors
    /// For a null or stale handle, a template and a transient object.
    ///
    /// # Examples
    ///
    /// ```
    /// # use uclass_core::prelude::*;
    /// #[derive(UClass, Default)]
    /// struct Guard { health: u32, #[uproperty(duplicate_transient)] badge: u64 }
    ///
    /// let mut objects = Objects::new();
    /// let guard = objects.create::<Guard>();
    /// objects[guard] = Guard { health: 7, badge: 1234 };
    /// let twin = objects.duplicate(guard)?;
    /// assert_eq!((objects[twin].health, objects[twin].badge), (7, 0));
    /// # Ok::<(), uclass_core::Error>(())
    /// ```
    #[doc(alias = "DuplicateObject")]
    pub fn duplicate<T: UClass>(&mut self, source: Obj<T>) -> Result<Obj<T>, Error> {
        Ok(self.duplicate_all(&[source])?[0])
    }

    /// Duplicates several objects together, so that the copies refer to each other. They are
    /// returned in the order of their sources.
    ///
    /// # Errors
    /// If [`Objects::duplicate`] would fail for any of them.
    pub fn duplicate_all<T: UClass>(&mut self, sources: &[Obj<T>]) -> Result<Vec<Obj<T>>, Error> {
        self.duplicate_with(sources, None, &mut |_, _| {})
    }

    /// As [`Objects::duplicate_all`], into `outer`, or with a null handle to the top level. A copy
    /// keeps its source's name if that is free there.
    ///
    /// # Errors
    /// As for `duplicate_all`, and if `outer` is stale or a template.
    pub fn duplicate_into<T: UClass>(
        &mut self,
        sources: &[Obj<T>],
        outer: Obj<impl UClass>,
    ) -> Result<Vec<Obj<T>>, Error> {
        self.duplicate_with(sources, Some(Obj::from_raw(outer.raw)), &mut |_, _| {})
    }

    pub(crate) fn duplicate_with<T: UClass>(
        &mut self,
        sources: &[Obj<T>],
        outer: Option<Obj>,
        before_hooks: BeforeHooks<'_>,
    ) -> Result<Vec<Obj<T>>, Error> {
        let slots = sources.iter().map(|&source| self.store.heap.slot(source));
        let slots = slots.collect::<Result<Vec<_>, _>>()?;
        let copies = self.duplicate_slots(&slots, outer, before_hooks)?;
        Ok(copies.into_iter().map(Obj::from_raw).collect())
    }

    /// Not generic, so that it is compiled once.
    fn duplicate_slots(
        &mut self,
        sources: &[Slot],
        outer: Option<Obj>,
        before_hooks: BeforeHooks<'_>,
    ) -> Result<Vec<RawHandle>, Error> {
        let store = &mut self.store;
        check_depth().map_err(|_| Error::TooDeep)?;
        let heap = &store.heap;
        let outer = outer.map(|outer| heap.outer_slot(outer)).transpose()?;
        let graph = InstancingGraph::walk(heap, sources, Purpose::Duplicate);
        let number_of = |&source: &Slot| match graph.inside[&heap.handle(source)] {
            _ if heap.is_template(source) => {
                Err(heap.refusal("duplicate", source, "it is a template; use `create_template`"))
            }
            Some(number) if !heap.has(source, Flags::TRANSIENT) => Ok(number),
            _ => Err(heap.refusal("duplicate", source, "it is transient")),
        };
        let numbers = sources.iter().map(number_of).collect::<Result<Vec<_>, _>>()?;

        let outer_of = |root: usize| outer.unwrap_or_else(|| heap.outer(graph.nodes[root].source));
        let outers: Vec<_> = graph.roots().map(outer_of).collect();
        let mut journal = store.journal();
        let copies = graph.copy(&mut journal, &outers, false);
        let roots: Vec<_> = graph.roots().map(|root| copies[root]).collect();
        for (root, outer) in roots.iter().map(|root| root.slot()).zip(outers) {
            if outer == Slot::NONE {
                journal.mutator.heap.slots.flags_mut(root).remove(Flags::OWNED);
            }
            journal.mutator.insert(root, outer, Slot::NONE);
            journal.record_creation(root);
        }

        let pair = |(source, &copy)| (store.heap.obj(source), Obj::from_raw(copy));
        let mut pairs: Vec<_> = graph.sources().zip(&copies).map(pair).collect();
        let order: Vec<_> = graph.inner_first().into_iter().map(|number| copies[number]).collect();
        let mut successors = Successors::default();
        self.while_starting(&order, &roots, |objects| {
            before_hooks(objects, &pairs);
            successors = objects.post_init_keeping_values(&order);
            let order: Vec<_> =
                order.iter().map(|copy| *successors.get(copy).unwrap_or(copy)).collect();
            order.iter().for_each(|&copy| objects.run_hook(copy, |table| table.post_duplicate));
            objects.post_load(&order);
        });
        let current = |number: usize| *successors.get(&copies[number]).unwrap_or(&copies[number]);
        pairs.iter_mut().enumerate().for_each(|(number, (_, copy))| copy.raw = current(number));
        self.tell_resources_of_duplicates(&pairs);
        Ok(numbers.into_iter().map(current).collect())
    }

    /// `post_init_properties` is written for fresh objects, and must neither undo a source's state nor
    /// double its subobjects.
    pub(super) fn post_init_keeping_values(&mut self, order: &[RawHandle]) -> Successors {
        let Store { heap, observers, displaceable, .. } = &mut self.store;
        let has_hook = |copy: &RawHandle| heap.has_post_init(copy.slot());
        if observers.is_empty() && !order.iter().any(has_hook) {
            return Successors::default();
        }
        let live = order.iter().filter_map(|&copy| heap.locate(copy));
        let mut values: Vec<_> = live.clone().flat_map(|copy| lasting_values(heap, copy)).collect();
        let inner = live.flat_map(|copy| heap.slots.children(copy));
        let added = inner.filter(|&child| !heap.is_inherited_subobject(child));
        let (added, arrivals) =
            (Vec::from_iter(added.map(|child| heap.handle(child))), heap.arrivals);
        displaceable.extend(added.iter().map(|&copy| (copy, None)));
        let mut objects = scopeguard::guard(self, |objects| {
            added.iter().for_each(|copy| _ = objects.store.displaceable.remove(copy));
        });

        objects.post_init(order);
        for (copy, index, value) in &mut values {
            if let Some(copy) = objects.store.heap.locate(*copy) {
                objects.store.before_write(copy);
                objects.store.heap.property_mut(copy, *index).swap(value);
            }
        }
        match objects.store.heap.arrivals == arrivals {
            true => Successors::default(),
            false => objects.remove_twins(order, &values),
        }
    }
}
