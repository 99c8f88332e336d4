//! Engine state that is stored beside each object of a class.

use std::any::Any;

use crate::{Obj, Objects, ReferenceCollector};

/// State for each object of a hierarchy that is neither copied nor reflected, and that overwriting
/// the object's struct cannot reach. A class names its type with `#[uclass(side = ..)]`.
#[doc(hidden)]
pub trait SideData: Default + Send + Sync + 'static {
    /// Reports the references that the data keeps alive.
    const TRACE: Option<fn(&Self, &mut ReferenceCollector)> = None;
    /// Called on each such object of a tree about to be destroyed, outers first, while all handles
    /// are valid. A destruction that is deferred or refused is called off, and a later one calls this
    /// again. One in which this panics is completed first.
    const ON_DESTROY: Option<OnDestroy> = None;

    /// Why `reparent` may not move the object, or anything that it is inside, right now.
    fn why_fixed(&self) -> Option<&'static str> {
        None
    }
}

pub(crate) type OnDestroy = fn(&mut Objects, object: Obj, root: Obj) -> Destroy;

/// The answer of [`SideData::ON_DESTROY`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Destroy {
    Proceed,
    /// The callback's owner will ask again later.
    Defer,
    /// The destruction fails, for this reason.
    Refuse(&'static str),
}

#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct SideType {
    pub(super) new_column: fn(usize) -> Box<dyn SideColumn>,
    pub(crate) size: usize,
    pub(crate) is_traced: bool,
    pub(crate) on_destroy: Option<OnDestroy>,
}

impl SideType {
    pub const fn of<S: SideData>() -> SideType {
        SideType {
            new_column: |len| {
                Box::new(std::iter::repeat_with(S::default).take(len).collect::<Vec<_>>())
            },
            size: size_of::<S>(),
            is_traced: S::TRACE.is_some(),
            on_destroy: S::ON_DESTROY,
        }
    }
}

/// The side data of one block. Vacant slots hold the default.
pub(crate) trait SideColumn: Any + Send + Sync {
    fn reset(&mut self, index: usize);
    fn trace(&self, index: usize, collector: &mut ReferenceCollector);
    fn release(self: Box<Self>);
    fn why_fixed(&self, index: usize) -> Option<&'static str>;
}

impl<S: SideData> SideColumn for Vec<S> {
    fn reset(&mut self, index: usize) {
        self[index] = S::default();
    }

    fn trace(&self, index: usize, collector: &mut ReferenceCollector) {
        if let Some(trace) = S::TRACE {
            trace(&self[index], collector);
        }
    }

    fn release(self: Box<Self>) {
        super::pages::release(*self);
    }

    fn why_fixed(&self, index: usize) -> Option<&'static str> {
        self[index].why_fixed()
    }
}
