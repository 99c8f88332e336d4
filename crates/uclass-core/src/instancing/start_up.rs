//! The hooks that new objects get.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use crate::handle::RawHandle;
use crate::hooks::{Family, nest};
use crate::slots::Flags;
use crate::store::Store;
use crate::{Class, Obj, Object, ObjectHooks, Objects, This, UClass};

type HookTable = <dyn ObjectHooks as Family>::Table;
type Notify = dyn Fn(&mut Objects, RawHandle) + Send + Sync;
type Hook = Option<fn(&mut This<Object>)>;

#[derive(Clone)]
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
        let post_init = if keep_values { Self::post_init_keeping_values } else { Self::post_init };
        self.while_starting(order, roots, |objects| post_init(objects, order));
    }

    /// Runs hooks of new objects, which no collection takes meanwhile. A panic removes them.
    pub(super) fn while_starting(
        &mut self,
        objects: &[RawHandle],
        roots: &[RawHandle],
        hooks: impl FnOnce(&mut Objects),
    ) {
        self.holding(objects, |objects| {
            let Err(panic) = catch_unwind(AssertUnwindSafe(|| hooks(objects))) else { return };
            // A full destruction, since the hooks may have started something that has to end.
            for &root in roots {
                let _ = catch_unwind(AssertUnwindSafe(|| {
                    Obj::<Object>::from_raw(root).destroy(objects)
                }));
            }
            resume_unwind(panic);
        });
    }

    pub(crate) fn post_init(&mut self, order: &[RawHandle]) {
        for &object in order {
            self.run_hook(object, |table| table.post_init_properties);
        }
        let _level = nest();
        // One that an observer adds starts with the next creation.
        let observers = 0..self.store.observers.len();
        for (&object, index) in
            order.iter().flat_map(|it| observers.clone().map(move |at| (it, at)))
        {
            let (store, observer) = (&self.store, &self.store.observers[index]);
            if store.slots.resolve(object).is_some()
                && store.class_info(object.slot()).is_a(observer.class)
            {
                Arc::clone(&observer.notify)(self, object);
            }
        }
    }

    /// A panic goes on when all have had their turn.
    pub(crate) fn post_load(&mut self, order: &[RawHandle]) {
        let hooks: [fn(&HookTable) -> Hook; 2] = [|it| it.post_load_subobjects, |it| it.post_load];
        let mut first_panic = None;
        for &object in order {
            if self.store.mark_loaded(object) {
                for hook in hooks {
                    let result = catch_unwind(AssertUnwindSafe(|| self.run_hook(object, hook)));
                    first_panic = first_panic.or(result.err());
                }
            }
        }
        if let Some(panic) = first_panic {
            resume_unwind(panic);
        }
    }

    /// Calls a hook of the object, if that is still live and its class has one.
    #[inline]
    pub(crate) fn run_hook(&mut self, object: RawHandle, select: impl FnOnce(&HookTable) -> Hook) {
        if self.store.slots.resolve(object).is_some()
            && let Some(hook) =
                select(self.store.slots.class(object.slot()).hooks.get::<dyn ObjectHooks>())
        {
            This::enter(self, object, hook);
        }
    }
}

impl Store {
    /// Tells whether the object is live and was still to get `post_load`.
    pub(crate) fn mark_loaded(&mut self, object: RawHandle) -> bool {
        let is_due = self.slots.resolve(object).is_some_and(|it| !it.flags.contains(Flags::LOADED));
        if is_due {
            self.slots.flags_mut(object.slot()).insert(Flags::LOADED);
        }
        is_due
    }
}
