//! Duplicating live objects.

use super::{InstancingGraph, Purpose};
use crate::handle::{RawHandle, Slot};
use crate::hooks::check_depth;
use crate::reflect::OwnedValue;
use crate::slots::Flags;
use crate::store::{Naming, Store};
use crate::{Error, Obj, Objects, PropertyFlags, UClass};

/// Sees each source with its copy, before any hook runs.
pub(crate) type BeforeHooks<'a> = &'a mut dyn FnMut(&mut Objects, &[(Obj, Obj)]);

impl Objects {
    /// Copies a live object and its subobjects into the same outer, under a new number.
    ///
    /// The duplicate has its source's archetype and values. It gets `post_init_properties`, of which
    /// only the changes to skipped, `transient` and `duplicate_transient` fields last; then
    /// `post_duplicate`; then `post_load`. Transient subobjects are left out.
    ///
    /// The duplicate of an actor takes no part in its world until that is given it with `add_actor`.
    ///
    /// Fails for a stale handle, a template and a transient object.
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
    pub fn duplicate_all<T: UClass>(&mut self, sources: &[Obj<T>]) -> Result<Vec<Obj<T>>, Error> {
        self.duplicate_with(sources, None, &mut |_, _| {})
    }

    /// As [`Objects::duplicate_all`], into `outer`, or with a null handle to the top level. A copy
    /// keeps its source's name if that is free there.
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
        let slots = sources.iter().map(|&source| self.store.slot(source));
        let slots = slots.collect::<Result<Vec<_>, _>>()?;
        let copies = self.duplicate_slots(&slots, outer, before_hooks)?;
        Ok(copies.into_iter().map(Obj::from_raw).collect())
    }

    fn duplicate_slots(
        &mut self,
        sources: &[Slot],
        outer: Option<Obj>,
        before_hooks: BeforeHooks<'_>,
    ) -> Result<Vec<RawHandle>, Error> {
        let store = &mut self.store;
        check_depth().map_err(|_| Error::TooDeep)?;
        let to_slot = |it: Obj| if it.is_null() { Ok(Slot::NONE) } else { store.instance_slot(it) };
        let outer = outer.map(to_slot).transpose()?;
        let graph = InstancingGraph::walk(store, sources, Purpose::Duplicate);
        let numbers = sources.iter().map(|&source| store.duplicated_node(&graph, source));
        let numbers = numbers.collect::<Result<Vec<_>, _>>()?;

        let own_outer = |root: usize| store.slots.links(graph.nodes[root].source).outer;
        let outers: Vec<_> =
            graph.roots().map(|it| outer.unwrap_or_else(|| own_outer(it))).collect();
        let copies = graph.copy(store, &outers, false);
        let roots: Vec<_> = graph.roots().map(|root| copies[root]).collect();
        for (root, &outer) in roots.iter().zip(&outers) {
            store.place_duplicate(root.slot(), outer);
        }

        let source_of =
            |number: usize| Obj::from_raw(store.slots.handle(graph.nodes[number].source));
        let pairs =
            copies.iter().enumerate().map(|(at, &copy)| (source_of(at), Obj::from_raw(copy)));
        let pairs: Vec<_> = pairs.collect();
        let order: Vec<_> = graph.inner_first().into_iter().map(|number| copies[number]).collect();
        self.while_starting(&order, &roots, |objects| {
            before_hooks(objects, &pairs);
            objects.post_init_keeping_values(&order);
            order.iter().for_each(|&copy| objects.run_hook(copy, |table| table.post_duplicate));
            objects.post_load(&order);
        });
        Ok(numbers.into_iter().map(|number| copies[number]).collect())
    }

    /// `post_init_properties` is written for fresh objects, and must not undo a source's state.
    pub(super) fn post_init_keeping_values(&mut self, order: &[RawHandle]) {
        let store = &self.store;
        let has_hook = |copy: &RawHandle| store.slots.class(copy.slot()).has_post_init;
        if store.observers.is_empty() && !order.iter().any(has_hook) {
            return;
        }
        let per_instance = PropertyFlags::TRANSIENT | PropertyFlags::DUPLICATE_TRANSIENT;
        let mut kept: Vec<(RawHandle, usize, OwnedValue)> = Vec::new();
        for &copy in order.iter().filter(|&&copy| store.slots.resolve(copy).is_some()) {
            let properties = store.class_info(copy.slot()).properties.iter().enumerate();
            let lasting = properties.filter(|(_, it)| !it.flags().intersects(per_instance));
            kept.extend(
                lasting.map(|(at, _)| (copy, at, store.property(copy.slot(), at).to_owned_value())),
            );
        }
        self.post_init(order);
        for (copy, index, mut value) in kept {
            if self.store.slots.resolve(copy).is_some() {
                self.store.property_mut(copy.slot(), index).swap(&mut value);
            }
        }
    }
}

impl Store {
    fn duplicated_node(&self, graph: &InstancingGraph, source: Slot) -> Result<usize, Error> {
        if self.is_template(source) {
            return Err(self.refusal(
                "duplicate",
                source,
                "it is a template; use `create_template`",
            ));
        }
        let node = graph.inside[&self.slots.handle(source)];
        node.filter(|_| !self.slots.flags(source).contains(Flags::TRANSIENT))
            .ok_or_else(|| self.refusal("duplicate", source, "it is transient"))
    }

    fn place_duplicate(&mut self, root: Slot, outer: Slot) {
        let naming = Naming::Unique(self.slots.links(root).name);
        let counter = self.class_info(root).counter;
        self.slots.links_mut(root).name = self.claim_name(outer, naming, counter);
        if outer == Slot::NONE {
            self.slots.flags_mut(root).remove(Flags::OWNED);
        }
        self.attach(root, outer);
        self.record_creation(root);
    }
}
