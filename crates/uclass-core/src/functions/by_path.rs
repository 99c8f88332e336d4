//! Binding to and broadcasting an event that is known by its path, and not by its Rust type.

use std::any::Any;

use crate::extend::{Attribute, Pinning, View, ViewMut};
use crate::reflect::Shape;
use crate::{Error, Event, Obj, Objects, Property, TypeInfo, UClass};

/// What needs the type of an event's arguments. Its first member has this as an attribute.
#[derive(Debug)]
pub(super) struct EventOps {
    arguments: fn() -> &'static TypeInfo,
    view: fn(&dyn Any) -> Option<View<'_>>,
    address: fn(View<'_>) -> Option<*const ()>,
    bind: fn(&mut Objects, Obj, &str, Obj, &str) -> Result<(), Error>,
    remove: fn(ViewMut<'_>, Obj, &str) -> bool,
    broadcast: fn(&mut Objects, Obj, &str, View<'_>) -> Result<(), Error>,
}

impl Attribute for EventOps {}

impl EventOps {
    pub(super) const fn of<A: Property>() -> EventOps {
        EventOps {
            arguments: TypeInfo::of::<A>,
            view: |arguments| arguments.downcast_ref::<A>().map(View::of),
            address: |event| Some(std::ptr::from_ref(event.downcast::<Event<A>>()?).cast()),
            bind: |objects, source, path, target, function| {
                Event::<A>::bind_at(
                    objects,
                    |objects| {
                        let event = objects.view_mut(source, path, Pinning::Keep)?;
                        event.downcast().ok_or_else(|| no_event(path))
                    },
                    target,
                    function,
                )
            },
            remove: |event, target, function| {
                event.downcast::<Event<A>>().is_some_and(|event| event.remove(target, function))
            },
            broadcast: |objects, source, path, arguments| {
                let wrong = || Error::WrongType {
                    path: path.into(),
                    actual: TypeInfo::of::<Event<A>>().name(),
                    given: format!("Event<{:?}>", arguments.ty()),
                };
                Event::<A>::broadcast_at(
                    objects,
                    source,
                    |objects| objects.view(source, path)?.downcast().ok_or_else(|| no_event(path)),
                    arguments.downcast().ok_or_else(wrong)?,
                )
            },
        }
    }

    fn of_type(ty: &TypeInfo) -> Option<&'static EventOps> {
        let Shape::Struct { fields: [authored, ..], .. } = ty.shape else { return None };
        authored.attribute()
    }

    fn at(objects: &Objects, source: Obj, path: &str) -> Result<&'static EventOps, Error> {
        EventOps::of_type(objects.view(source, path)?.ty()).ok_or_else(|| no_event(path))
    }
}

fn no_event(path: &str) -> Error {
    Error::InvalidPath { path: path.into(), reason: "it is no event".into() }
}

impl TypeInfo {
    /// If this is an [`Event<A>`]: the description of `A`.
    pub fn event_arguments(&self) -> Option<&'static TypeInfo> {
        EventOps::of_type(self).map(|ops| (ops.arguments)())
    }
}

impl View<'_> {
    /// If this is the `event` that [`before_broadcast`](crate::extend::Resource::before_broadcast) is told
    /// of: a view of its `arguments`.
    pub fn broadcast_arguments(self, event: *const (), arguments: &dyn Any) -> Option<View<'_>> {
        let ops = EventOps::of_type(self.ty())?;
        (ops.view)(arguments).filter(|_| (ops.address)(self) == Some(event))
    }
}

impl Objects {
    /// As [`Event::bind`], for the event at `path` of `source`.
    ///
    /// # Errors
    /// As that, and if the path leads to no event.
    pub fn bind_event(
        &mut self,
        source: Obj<impl UClass>,
        path: &str,
        target: Obj<impl UClass>,
        function: &str,
    ) -> Result<(), Error> {
        let (source, target) = (Obj::from_raw(source.raw), Obj::from_raw(target.raw));
        (EventOps::at(self, source, path)?.bind)(self, source, path, target, function)
    }

    /// As [`Event::remove`], for the event at `path` of `source`.
    ///
    /// # Errors
    /// If `source` is null, stale or a template, or the path leads to no event.
    pub fn unbind_event(
        &mut self,
        source: Obj<impl UClass>,
        path: &str,
        target: Obj<impl UClass>,
        function: &str,
    ) -> Result<bool, Error> {
        let remove = EventOps::at(self, Obj::from_raw(source.raw), path)?.remove;
        Ok(remove(self.view_mut(source, path, Pinning::Keep)?, Obj::from_raw(target.raw), function))
    }

    /// As [`Obj::broadcast`], for the event at `path` of `source`.
    ///
    /// # Errors
    /// As that, and if the path leads to no event or `arguments` is not of its
    /// [type](TypeInfo::event_arguments).
    pub fn broadcast_event(
        &mut self,
        source: Obj<impl UClass>,
        path: &str,
        arguments: View<'_>,
    ) -> Result<(), Error> {
        let source = Obj::from_raw(source.raw);
        (EventOps::at(self, source, path)?.broadcast)(self, source, path, arguments)
    }
}
