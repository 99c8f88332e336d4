//! State that another crate keeps in a store.

use std::any::{Any, TypeId};

use crate::{Obj, Objects, Weak};

/// State of which a store holds one value, made by `Default` when it is first borrowed mutably.
///
/// The store calls the functions below from then on. It neither traces nor undoes a resource: hold
/// a [`Root`](crate::Root) to keep an object alive.
///
/// ```
/// # use uclass_core::{Objects, extend::Resource};
/// #[derive(Default)]
/// struct Score(u32);
///
/// impl Resource for Score {}
///
/// let mut objects = Objects::new();
/// objects.resource_mut::<Score>().0 += 5;
/// assert_eq!(objects.resource::<Score>().map(|score| score.0), Some(5));
/// ```
#[allow(unused_variables)]
pub trait Resource: Default + Send + Sync + 'static {
    /// The store is being dropped. Its objects are all still there.
    fn before_shutdown(objects: &mut Objects) {}

    /// An edit, an undo or a redo has replaced objects by ones of another native class. Each pair is
    /// a stale handle and the live one in its place. No hook has run yet.
    fn objects_replaced(objects: &mut Objects, pairs: &[(Obj, Obj)]) {}

    /// Objects have been duplicated, and the copies have had their hooks. Each pair is a source and its
    /// copy, either of which a hook may have destroyed.
    fn objects_duplicated(objects: &mut Objects, pairs: &[(Obj, Obj)]) {}

    /// A collection is about to look for what is reachable, so a [`Root`](crate::Root) that is made or
    /// dropped now counts for it.
    fn before_collection(objects: &mut Objects) {}

    /// A collection has ended.
    fn after_collection(objects: &mut Objects) {}

    /// An event of `source` is being broadcast, and no bound function has been called yet. Its address
    /// tells it from the object's other events.
    fn before_broadcast(objects: &mut Objects, source: Obj, event: *const (), arguments: &dyn Any) {
    }

    /// The object that [`Soft::resolve`](crate::Soft::resolve) is to give for a path that is none of
    /// the store's own. `origin` is the root of the level that the reference was loaded in, or null.
    fn resolve_soft(objects: &Objects, path: &str, origin: Obj) -> Option<Obj> {
        None
    }

    /// Whether a stale handle is that of an object which is only away, as one in a level that has
    /// streamed out is. The resource will point such handles at the object when that is back.
    fn is_awaited(objects: &Objects, stale: Weak) -> bool {
        false
    }
}

impl Objects {
    /// The store's `R`, unless nothing has asked for it mutably yet.
    #[inline]
    pub fn resource<R: Resource>(&self) -> Option<&R> {
        self.store.resources.get()
    }

    /// The store's `R`, which is made if it has none.
    #[inline]
    pub fn resource_mut<R: Resource>(&mut self) -> &mut R {
        self.store.resources.get_or_default()
    }

    /// Whether a [resource](Resource::is_awaited) expects the object of a stale handle back, so that
    /// the handle must not be dropped.
    pub fn is_awaited(&self, stale: Weak) -> bool {
        !stale.is_null()
            && self.store.resources.0.iter().any(|entry| (entry.is_awaited)(self, stale))
    }

    /// Tells each resource, in the order of their first use, of objects that were replaced.
    pub(crate) fn tell_resources_of_replacements(&mut self, pairs: &[(Obj, Obj)]) {
        for at in 0..self.store.resources.0.len() {
            (self.store.resources.0[at].objects_replaced)(self, pairs);
        }
    }

    pub(crate) fn tell_resources_of_collection(&mut self, which: fn(Collection) -> Callback) {
        for at in 0..self.store.resources.0.len() {
            which(self.store.resources.0[at].collection)(self);
        }
    }

    pub(crate) fn tell_resources_of_broadcast(
        &mut self,
        source: Obj,
        event: *const (),
        arguments: &dyn Any,
    ) {
        for at in 0..self.store.resources.0.len() {
            (self.store.resources.0[at].before_broadcast)(self, source, event, arguments);
        }
    }

    pub(crate) fn tell_resources_of_duplicates(&mut self, pairs: &[(Obj, Obj)]) {
        for at in 0..self.store.resources.0.len() {
            (self.store.resources.0[at].objects_duplicated)(self, pairs);
        }
    }
}

/// There are only a few, so a search beats a hash.
#[derive(Default)]
pub(crate) struct Resources(Vec<Entry>);

struct Entry {
    id: TypeId,
    value: Box<dyn Any + Send + Sync>,
    before_shutdown: fn(&mut Objects),
    objects_replaced: fn(&mut Objects, &[(Obj, Obj)]),
    objects_duplicated: fn(&mut Objects, &[(Obj, Obj)]),
    collection: Collection,
    before_broadcast: fn(&mut Objects, Obj, *const (), &dyn Any),
    resolve_soft: fn(&Objects, &str, Obj) -> Option<Obj>,
    is_awaited: fn(&Objects, Weak) -> bool,
}

type Callback = fn(&mut Objects);

#[derive(Clone, Copy)]
pub(crate) struct Collection {
    pub(crate) before: Callback,
    pub(crate) after: Callback,
}

impl Resources {
    #[inline]
    fn position<R: Resource>(&self) -> Option<usize> {
        self.0.iter().position(|entry| entry.id == TypeId::of::<R>())
    }

    #[inline]
    fn get<R: Resource>(&self) -> Option<&R> {
        self.0[self.position::<R>()?].value.downcast_ref()
    }

    #[inline]
    pub(crate) fn get_or_default<R: Resource>(&mut self) -> &mut R {
        let position = self.position::<R>().unwrap_or_else(|| {
            self.0.push(Entry {
                id: TypeId::of::<R>(),
                value: Box::new(R::default()),
                before_shutdown: R::before_shutdown,
                objects_replaced: R::objects_replaced,
                objects_duplicated: R::objects_duplicated,
                collection: Collection { before: R::before_collection, after: R::after_collection },
                before_broadcast: R::before_broadcast,
                resolve_soft: R::resolve_soft,
                is_awaited: R::is_awaited,
            });
            self.0.len() - 1
        });
        self.0[position].value.downcast_mut().expect("a resource is filed under its own type")
    }

    /// The latest resource's comes first, since it may rely on earlier ones.
    pub(crate) fn shutdown_callbacks(&self) -> Vec<fn(&mut Objects)> {
        self.0.iter().rev().map(|entry| entry.before_shutdown).collect()
    }

    pub(crate) fn resolve_soft(&self, objects: &Objects, path: &str, origin: Obj) -> Option<Obj> {
        self.0.iter().find_map(|entry| (entry.resolve_soft)(objects, path, origin))
    }
}
