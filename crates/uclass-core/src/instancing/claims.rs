//! Running the hooks that once made a tree of objects over that tree again.
//!
//! While an [`Overseer`] is set, a hook that asks for an object which it has made before gets that
//! one back, and destroys none that the overseer spares.

use super::new_object::Request;
use crate::handle::{RawHandle, Slot};
use crate::naming::Naming;
use crate::slots::Flags;
use crate::{Obj, Objects};

/// The questions that the store asks meanwhile. Each gets `holder` and then the object in question.
#[derive(Clone, Copy, Debug)]
pub struct Overseer {
    /// The object with which the overseer keeps its state.
    pub holder: Obj,
    /// Whether `destroy` is to pass over the object.
    pub spares: fn(&Objects, Obj, Obj) -> bool,
    /// Whether this outer may have objects to give back.
    pub offers: fn(&Objects, Obj, Obj) -> bool,
    /// Whether to give back this object, which is like the one that is asked for.
    pub claims: fn(&mut Objects, Obj, Obj) -> bool,
}

impl Objects {
    /// The existing object that is to stand for the one which `request` asks for.
    #[cold]
    pub(super) fn claim(&mut self, overseer: Overseer, request: &Request) -> Option<RawHandle> {
        let (outer, _) = request.outer?;
        (overseer.offers)(self, overseer.holder, Obj::from_raw(outer)).then_some(())?;
        let source = self.store.source_of(request).ok()?;
        let (heap, outer) = (&self.store.heap, self.store.heap.locate(outer)?);
        let has_the_name = |child: Slot| match request.naming {
            Naming::Exact(name) => heap.name(child) == name,
            Naming::Unique(name) => heap.name(child).stem() == name.stem(),
            Naming::Generated => heap.name(child).stem().text() == heap.class_info(source).name(),
        };
        let is_alike = |&child: &Slot| {
            heap.slots.is_live(child)
                && heap.class_id(child) == heap.class_id(source)
                && (heap.archetype(child) == source || !heap.is_template(source))
                && heap.has(child, Flags::TRANSIENT) == request.flags.contains(Flags::TRANSIENT)
                && !heap.is_inherited_subobject(child)
                && has_the_name(child)
        };
        let handle = |child| heap.handle(child);
        let alike: Vec<_> = match request.naming {
            Naming::Exact(name) => {
                heap.child_named(outer, name).into_iter().filter(is_alike).map(handle).collect()
            }
            _ => heap.slots.children(outer).filter(is_alike).map(handle).collect(),
        };
        alike.into_iter().find(|&old| (overseer.claims)(self, overseer.holder, Obj::from_raw(old)))
    }
}
