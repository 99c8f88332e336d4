//! The hooks that new objects get.

use std::sync::Arc;

use crate::handle::RawHandle;
use crate::heap::Heap;
use crate::hooks::{Family, nest};
use crate::panics::FirstPanic;
use crate::slots::Flags;
use crate::{Class, Obj, Object, ObjectHooks, Objects, This, UClass};

type HookTable = <dyn ObjectHooks as Family>::Table;
type Notify = dyn Fn(&mut Objects, RawHandle) + Send + Sync;
type Hook = Option<fn(&mut This<Object>)>;

/// What `on_post_init_instance` has registered.
pub(crate) struct Observer {
    class: Class,
    notify: Arc<Notify>,
}

impl Objects {
    /// Calls `observer` with each new `T` from now on, subclasses and subobjects included, after its
    /// whole tree has had `post_init_properties`. Templates are not reported.
    #[doc(alias = "PostInitInstance")]
    pub fn on_post_init_instance<T: UClass>(
        &mut self,
        observer: impl Fn(&mut Objects, Obj<T>) + Send + Sync + 'static,
    ) {
        self.store.observers.push(Observer {
            class: Class::native::<T>(),
            notify: Arc::new(move |objects, object| observer(objects, Obj::from_raw(object))),
        });
    }

    /// Initialises the new objects in `order`, which make up the trees of `roots`.
    pub(super) fn start_up(&mut self, order: &[RawHandle], roots: &[RawHandle], keep_values: bool) {
        self.while_starting(order, roots, |objects| match keep_values {
            true => drop(objects.post_init_keeping_values(order)),
            false => objects.post_init(order),
        });
    }

    /// Runs hooks of new objects, which no collection takes meanwhile. A panic removes them.
    pub(super) fn while_starting(
        &mut self,
        objects: &[RawHandle],
        roots: &[RawHandle],
        hooks: impl FnOnce(&mut Objects),
    ) {
        self.keeping_alive(objects, |objects| {
            let mut panic = FirstPanic::default();
            if panic.catch(|| hooks(objects)).is_none() {
                // A full destruction, since the hooks may have started something that has to end.
                for &root in roots {
                    panic.catch(|| Obj::<Object>::from_raw(root).destroy(objects));
                }
            }
            panic.resume();
        });
    }

    pub(crate) fn post_init(&mut self, order: &[RawHandle]) {
        for &object in order {
            self.run_hook(object, |table| table.post_init_properties);
        }
        let _nesting = nest();
        // One that an observer adds starts with the next creation.
        let observers = self.store.observers.len();
        for &object in order {
            for at in 0..observers {
                let (heap, observer) = (&self.store.heap, &self.store.observers[at]);
                if heap.contains(object) && heap.class_info(object.slot()).is_a(observer.class) {
                    Arc::clone(&observer.notify)(self, object);
                }
            }
        }
    }

    /// A panic goes on when all have had their turn.
    pub(crate) fn post_load(&mut self, order: &[RawHandle]) {
        let mut panic = FirstPanic::default();
        for &object in order {
            if mark_loaded(&mut self.store.heap, object) {
                panic.catch(|| self.run_hook(object, |table| table.post_load_subobjects));
                panic.catch(|| self.run_hook(object, |table| table.post_load));
            }
        }
        panic.resume();
    }

    /// Calls a hook of the object, if that is still live and its class has one.
    #[inline]
    pub(crate) fn run_hook(&mut self, object: RawHandle, select: impl FnOnce(&HookTable) -> Hook) {
        let heap = &self.store.heap;
        if let Some(slot) = heap.locate(object)
            && let Some(hook) = select(heap.hooks(slot).get::<dyn ObjectHooks>())
        {
            This::enter(self, object, hook);
        }
    }
}

/// Tells whether the object is live and was still to get `post_load`.
pub(crate) fn mark_loaded(heap: &mut Heap, object: RawHandle) -> bool {
    let is_due = heap.contains(object) && !heap.has(object.slot(), Flags::LOADED);
    if is_due {
        heap.slots.flags_mut(object.slot()).insert(Flags::LOADED);
    }
    is_due
}
