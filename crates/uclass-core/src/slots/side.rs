//! Engine state that is stored beside each object of a class.

use std::any::Any;
use std::ptr::NonNull;

use crate::templates::Writer;
use crate::{Obj, Objects, PropertyInfo, ReferenceCollector};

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
    /// Why the object cannot be parked now, if it cannot.
    const REFUSES_PARKING: Option<Refusal> = None;
    /// Why the object cannot be replaced by one of another native class now, if it cannot.
    const REFUSES_REPLACEMENT: Option<Refusal> = None;
    /// Called instead of `ON_DESTROY` on a tree about to be parked. The data is kept meanwhile.
    const ON_PARK: Option<Notify> = None;
    /// Called on a tree that is back from being parked, or that an edit has added to a live object.
    const ON_ARRIVAL: Option<Notify> = None;
    /// Called when an edit or the history has changed the object, before any `post_edit_change`.
    const ON_EDIT: Option<Notify> = None;
    /// Whether that property of the object counts as pinned without a pin.
    const IS_PLACEMENT: Option<IsPlacement> = None;
    /// The object, or the one inside it, that holds its place. Asked before it follows a template.
    const PLACE_HOLDER: Option<PlaceHolder> = None;
    /// Called with that answer once the object has followed.
    const KEEP_PLACE: Option<KeepPlace> = None;
    /// Called before the object is parked or destroyed, if one of another native class has taken its
    /// place and its subobjects. It must run no hook.
    const ON_REPLACE: Option<OnReplace> = None;
    /// Whether the object is left out of a template that is made from a live one around it.
    const IS_DERIVED: Option<IsDerived> = None;
    /// Called on each live object that has been copied into a new template.
    const GENERALISE: Option<Generalise> = None;

    /// Why `reparent` may not move the object, or anything that it is inside, right now.
    fn why_fixed(&self) -> Option<&'static str> {
        None
    }
}

#[doc(hidden)]
pub type Notify = fn(&mut Objects, Obj);
#[doc(hidden)]
pub type Refusal = fn(&Objects, Obj) -> Option<&'static str>;
#[doc(hidden)]
pub type IsPlacement = fn(&Objects, Obj, &PropertyInfo) -> bool;
#[doc(hidden)]
pub type PlaceHolder = fn(&Objects, Obj) -> Obj;
#[doc(hidden)]
pub type KeepPlace = fn(&mut Writer<'_>, object: Obj, former_holder: Obj);
#[doc(hidden)]
pub type OnReplace = fn(&mut Objects, old: Obj, new: Obj);
#[doc(hidden)]
pub type IsDerived = fn(&Objects, Obj) -> bool;
/// `copy_of` gives null for an object that was not copied.
#[doc(hidden)]
pub type Generalise = fn(&mut Writer<'_>, source: Obj, copy_of: &dyn Fn(Obj) -> Obj);
#[doc(hidden)]
pub type OnDestroy = fn(&mut Objects, object: Obj, root: Obj) -> Destroy;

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
    pub(crate) refuses_parking: Option<Refusal>,
    pub(crate) refuses_replacement: Option<Refusal>,
    pub(crate) on_park: Option<Notify>,
    pub(crate) on_arrival: Option<Notify>,
    pub(crate) on_edit: Option<Notify>,
    pub(crate) is_placement: Option<IsPlacement>,
    pub(crate) place_holder: Option<PlaceHolder>,
    pub(crate) keep_place: Option<KeepPlace>,
    pub(crate) on_replace: Option<OnReplace>,
    pub(crate) is_derived: Option<IsDerived>,
    pub(crate) generalise: Option<Generalise>,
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
            refuses_parking: S::REFUSES_PARKING,
            refuses_replacement: S::REFUSES_REPLACEMENT,
            on_park: S::ON_PARK,
            on_arrival: S::ON_ARRIVAL,
            on_edit: S::ON_EDIT,
            is_placement: S::IS_PLACEMENT,
            place_holder: S::PLACE_HOLDER,
            keep_place: S::KEEP_PLACE,
            on_replace: S::ON_REPLACE,
            is_derived: S::IS_DERIVED,
            generalise: S::GENERALISE,
        }
    }
}

/// The side data of one block. Vacant slots hold the default.
pub(crate) trait SideColumn: Any + Send + Sync {
    fn items(&mut self) -> NonNull<u8>;
    fn reset(&mut self, index: usize);
    fn trace(&self, index: usize, collector: &mut ReferenceCollector);
    fn release(self: Box<Self>);
    fn why_fixed(&self, index: usize) -> Option<&'static str>;
}

impl<S: SideData> SideColumn for Vec<S> {
    fn items(&mut self) -> NonNull<u8> {
        NonNull::new(self.as_mut_ptr().cast()).expect("a vector has an address")
    }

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
