//! Borrowed and owned objects whose class is known only at run time.
//!
//! Invariants:
//! 1. An `ObjectRef` or `ObjectMut` points at an initialised value of exactly its `class`, borrowed
//!    as `&` or `&mut` would be for its lifetime. An `OwnedObject` owns one.
//! 2. A class's `ClassLayout` is true of its struct, and `plain` properties are `Copy`. That is the
//!    promise of `unsafe impl UClass`, carried over by `layout`.

#![allow(unsafe_code)]

use std::alloc::Layout;
use std::any::Any;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::ptr::{self, NonNull};
use std::slice;
use std::sync::Arc;

use super::layout::RefSite;
use super::{CopyList, Fingerprint, Linked, Place, Places, UClass};
use crate::handle::RawHandle;
use crate::reflect::{RefMode, ValueMut, View, for_each_reference, redirect_references};

const OTHER_CLASS: &str = "the places are those of another class";

/// What can be done to the struct of a class without naming it.
pub(crate) struct ClassOps {
    pub(super) type_name: fn() -> &'static str,
    layout: Layout,
    boxed_default: fn() -> Box<dyn Any + Send + Sync>,
    write_default: unsafe fn(NonNull<u8>),
    write_copy: unsafe fn(NonNull<u8>, NonNull<u8>),
    drop: Option<unsafe fn(NonNull<u8>)>,
    /// These two take an object of a subclass as well, and touch only this class's own fields.
    copy_opaque: Option<fn(ObjectMut<'_>, ObjectRef<'_>)>,
    fingerprints: Option<fn(ObjectRef<'_>, &mut Vec<Fingerprint>)>,
}

impl ClassOps {
    pub(super) const fn of<T: UClass>() -> ClassOps {
        unsafe fn write_default<T: UClass>(target: NonNull<u8>) {
            // SAFETY: the caller passes room for a `T`.
            unsafe { target.cast().write(T::default()) }
        }
        unsafe fn write_copy<T: UClass>(target: NonNull<u8>, source: NonNull<u8>) {
            // SAFETY: the caller passes room for a `T`, and another `T`.
            unsafe { target.cast().write(T::__copy(source.cast().as_ref())) }
        }
        unsafe fn drop<T>(object: NonNull<u8>) {
            // SAFETY: the caller passes a `T` that it will not use again.
            unsafe { object.cast::<T>().drop_in_place() }
        }
        fn copy_opaque<T: UClass>(target: ObjectMut<'_>, source: ObjectRef<'_>) {
            let (target, source) =
                target.downcast().zip(source.downcast()).expect("both are a `T`");
            T::__copy_opaque(target, source);
        }
        fn fingerprints<T: UClass>(object: ObjectRef<'_>, all: &mut Vec<Fingerprint>) {
            let mut add =
                |field, print| all.push(Fingerprint { class: T::__DECL.name, field, print });
            T::__fingerprints(object.downcast().expect("it is a `T`"), &mut add);
        }
        ClassOps {
            copy_opaque: if T::__DECL.has_opaque_fields { Some(copy_opaque::<T>) } else { None },
            fingerprints: if T::__DECL.has_skipped_fields { Some(fingerprints::<T>) } else { None },
            type_name: std::any::type_name::<T>,
            layout: Layout::new::<T>(),
            boxed_default: || Box::new(T::default()),
            write_default: write_default::<T>,
            write_copy: write_copy::<T>,
            drop: if std::mem::needs_drop::<T>() { Some(drop::<T>) } else { None },
        }
    }
}

/// How an object is made from another of its class.
#[derive(Clone)]
pub(crate) enum Recipe {
    /// By copying its bytes, for a class with nothing but `Copy` properties. That spares a call.
    Bytes(PlainSize),
    /// By the copy that the derive emitted.
    Copy,
    /// By `Default`, and then these properties.
    DefaultThen(Arc<CopyList>),
}

/// The size of a class that is copied as bytes. It is in `PlainSize::RANGE`.
#[derive(Clone, Copy)]
pub(crate) struct PlainSize {
    size: usize,
    class: &'static Linked,
}

impl PlainSize {
    const RANGE: RangeInclusive<usize> = 16..=256;

    /// # Safety
    /// Both must be of this size, and must not overlap.
    #[inline(always)]
    unsafe fn copy(self, target: NonNull<u8>, source: NonNull<u8>) {
        let size = self.size;
        // SAFETY: in each range of sizes, both chunks lie inside the object.
        let chunk =
            |at, len| unsafe { target.add(at).copy_from_nonoverlapping(source.add(at), len) };
        let ends = |head, tail| {
            chunk(0, head);
            chunk(size - tail, tail);
        };
        // Chunks of a fixed length need no call, and between them cover the object.
        if size <= 64 {
            if size <= 32 { ends(16, 16) } else { ends(32, 32) }
        } else if size <= 128 {
            if size <= 80 { ends(64, 16) } else { ends(64, 64) }
        } else if size <= 160 {
            ends(128, 32);
        } else {
            ends(128, 128);
        }
    }
}

impl Recipe {
    /// Copies all of PropertyLink.
    pub(crate) fn whole(class: &'static Linked) -> Recipe {
        let (properties, size) = (class.layout.properties(), class.memory_layout().size());
        if class.starts_from_default {
            Recipe::only(class, 0..properties.len())
        } else if PlainSize::RANGE.contains(&size)
            && !class.has_opaque_fields
            && properties.iter().all(|property| property.decl.plain)
        {
            Recipe::Bytes(PlainSize { size, class })
        } else {
            Recipe::Copy
        }
    }

    pub(crate) fn is_for(&self, class: &Linked) -> bool {
        match self {
            Recipe::Bytes(plain) => ptr::eq(plain.class, class),
            Recipe::Copy => true,
            Recipe::DefaultThen(list) => ptr::eq(list.class, class.native),
        }
    }

    pub(crate) fn only(class: &'static Linked, properties: impl Iterator<Item = usize>) -> Recipe {
        Recipe::DefaultThen(Arc::new(CopyList::new(class, properties)))
    }
}

impl Linked {
    #[inline]
    pub(crate) fn memory_layout(&self) -> Layout {
        self.native.ops.layout
    }

    #[inline]
    pub(crate) fn needs_drop(&self) -> bool {
        self.native.ops.drop.is_some()
    }

    /// # Safety
    /// `object` must be a value of this class that is not used again.
    #[inline]
    pub(crate) unsafe fn drop_in_place(&self, object: NonNull<u8>) {
        if let Some(drop) = self.native.ops.drop {
            // SAFETY: as the caller promises.
            unsafe { drop(object) }
        }
    }
}

/// A shared borrow of an object.
#[derive(Clone, Copy)]
pub(crate) struct ObjectRef<'a> {
    ptr: NonNull<u8>,
    class: &'static Linked,
    borrow: PhantomData<&'a ()>,
}

impl<'a> ObjectRef<'a> {
    /// # Safety
    /// Invariant 1 must hold.
    #[inline]
    pub(crate) unsafe fn from_raw(ptr: NonNull<u8>, class: &'static Linked) -> Self {
        ObjectRef { ptr, class, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn class(self) -> &'static Linked {
        self.class
    }

    #[inline]
    fn part<T: UClass>(self) -> Option<NonNull<T>> {
        let offset = self.class.layout.offset_of(T::__native(), T::__DEPTH)?;
        // SAFETY: the base lies inside the object (2).
        Some(unsafe { self.ptr.add(offset).cast() })
    }

    #[inline]
    pub(crate) fn downcast<T: UClass>(self) -> Option<&'a T> {
        // SAFETY: a `T` is there, and shares the borrow (1).
        self.part().map(|part| unsafe { part.as_ref() })
    }

    #[inline]
    fn locate(self, place: &Place) -> Option<NonNull<u8>> {
        let base = self.class.offset_of(place.class, place.depth)?;
        // SAFETY: the place lies inside that base, which lies inside the object (2).
        Some(unsafe { self.ptr.add(base + place.offset) })
    }

    /// `None` if the object is not of the place's class.
    #[inline]
    pub(crate) fn at(self, place: &Place) -> Option<View<'a>> {
        // SAFETY: a value of that type is there, and shares the borrow (1, 2).
        self.locate(place).map(|ptr| unsafe { View::from_raw(ptr, place.ty) })
    }

    /// Gives the value at each position in `places`, which must be of the object's own class.
    #[inline]
    pub(crate) fn each_at(self, places: &'a Places) -> impl Fn(usize) -> Option<View<'a>> {
        assert!(ptr::eq(self.class.native, places.class.native), "{OTHER_CLASS}");
        let all = &places.all[..];
        move |at| {
            let &(offset, ty) = all.get(at)?;
            // SAFETY: a value of that type is there, and shares the borrow (1, 2).
            Some(unsafe { View::from_raw(self.ptr.add(offset), ty) })
        }
    }

    /// A bit for each of the first `places` in which bytes alone show `other` to have the same value.
    #[inline]
    pub(crate) fn same_places(self, other: ObjectRef<'_>, places: &Places) -> u64 {
        if ![self.class, other.class].iter().all(|class| ptr::eq(class.native, places.class.native))
        {
            return 0;
        }
        let same = places.runs.iter().filter(|(run, _)| {
            // SAFETY: both are of the class of `places` (1, 2). A run covers only numbers and `bool`s, so
            // it has no padding and no cell.
            let bytes = |at: NonNull<u8>| unsafe {
                slice::from_raw_parts(at.add(run.start).as_ptr(), run.len())
            };
            bytes(self.ptr) == bytes(other.ptr)
        });
        same.fold(0, |all, (_, bits)| all | bits)
    }

    #[inline]
    pub(crate) fn property(self, index: usize) -> View<'a> {
        let property = &self.class.layout.properties()[index];
        // SAFETY: the layout is this object's own (1, 2).
        unsafe { View::from_raw(self.ptr.add(property.decl.offset), property.ty()) }
    }

    /// The handle at each of the layout's `words`, the fixed places of handles.
    #[inline]
    pub(crate) fn words(self) -> impl Iterator<Item = (Option<RawHandle>, &'static RefSite)> {
        // SAFETY: each of the object's own words is laid out as an `Option<RawHandle>` (1, 2).
        let read = move |site: &RefSite| unsafe { self.ptr.add(site.offset).cast().read() };
        self.class.layout.words().iter().map(move |site| (read(site), site))
    }

    /// The content of those words that keep their targets alive.
    #[inline]
    pub(crate) fn strong_words(self) -> impl ExactSizeIterator<Item = Option<RawHandle>> {
        // SAFETY: as in `words`.
        let read = move |&offset: &usize| unsafe { self.ptr.add(offset).cast().read() };
        self.class.layout.strong_words.iter().map(read)
    }

    /// The value at one of the layout's `nested` sites.
    #[inline]
    pub(crate) fn nested(self, index: usize) -> View<'a> {
        let site = &self.class.layout.nested()[index];
        // SAFETY: the layout is this object's own (1, 2).
        unsafe { View::from_raw(self.ptr.add(site.offset), site.ty) }
    }

    /// Calls `visit` with each handle in the object's properties, and the property's index.
    pub(crate) fn for_each_reference(self, mut visit: impl FnMut(RawHandle, RefMode, usize)) {
        for (word, site) in self.words() {
            word.inspect(|&handle| visit(handle, site.mode, site.property));
        }
        for (index, site) in self.class.layout.nested().iter().enumerate() {
            let visit = &mut |handle, mode| visit(handle, mode, site.property);
            for_each_reference(self.nested(index), site.mode, visit);
        }
    }

    /// Writes a copy of this object to `target`. If user code panics, nothing is left there.
    ///
    /// # Safety
    /// `target` must be unused room for an object of this class, and `recipe` must be for that class.
    #[inline(always)]
    pub(crate) unsafe fn copy_to(self, target: NonNull<u8>, recipe: &Recipe) {
        let class = self.class;
        match recipe {
            // SAFETY: as the caller promises. With no skipped field, all that it holds is `Copy` (2).
            Recipe::Bytes(size) => unsafe { size.copy(target, self.ptr) },
            // SAFETY: as the caller promises.
            Recipe::Copy => unsafe { (class.native.ops.write_copy)(target, self.ptr) },
            // SAFETY: as the caller promises.
            Recipe::DefaultThen(list) => unsafe { self.copy_over_default(target, list) },
        }
    }

    /// # Safety
    /// As for `copy_to`.
    #[inline(never)]
    unsafe fn copy_over_default(self, target: NonNull<u8>, list: &CopyList) {
        let class = self.class;
        // SAFETY: as the caller promises.
        unsafe { (class.native.ops.write_default)(target) };
        // SAFETY: the object is whole between assignments, and the caller will not own it.
        let guard = scopeguard::guard((), |()| unsafe { class.drop_in_place(target) });
        // SAFETY: it was just initialised, and nothing else refers to it.
        let mut copy = unsafe { ObjectMut::from_raw(target, class) };
        copy.reborrow().copy_properties(self, list);
        if class.has_opaque_fields {
            let copiers =
                class.layout.ancestors().iter().filter_map(|base| base.class.ops.copy_opaque);
            copiers.for_each(|copy_opaque| copy_opaque(copy.reborrow(), self));
        }
        scopeguard::ScopeGuard::into_inner(guard);
    }

    /// Those of all its skipped fields, bases first.
    pub(crate) fn fingerprints(self) -> Vec<Fingerprint> {
        let (mut all, bases) = (Vec::new(), self.class.layout.ancestors().iter());
        bases.filter_map(|base| base.class.ops.fingerprints).for_each(|add| add(self, &mut all));
        all
    }
}

/// An exclusive borrow of an object.
pub(crate) struct ObjectMut<'a> {
    shared: ObjectRef<'a>,
    borrow: PhantomData<&'a mut ()>,
}

impl<'a> ObjectMut<'a> {
    /// # Safety
    /// Invariant 1 must hold.
    #[inline]
    pub(crate) unsafe fn from_raw(ptr: NonNull<u8>, class: &'static Linked) -> Self {
        ObjectMut { shared: ObjectRef { ptr, class, borrow: PhantomData }, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> ObjectMut<'_> {
        ObjectMut { shared: self.shared, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn downcast<T: UClass>(self) -> Option<&'a mut T> {
        // SAFETY: a `T` is there, and takes over the borrow (1).
        self.shared.part().map(|mut part| unsafe { part.as_mut() })
    }

    #[inline]
    pub(crate) fn at(self, place: &Place) -> Option<ValueMut<'a>> {
        // SAFETY: a value of that type is there, and takes over the borrow (1, 2).
        self.shared.locate(place).map(|ptr| unsafe { ValueMut::from_raw(ptr, place.ty) })
    }

    /// The value at that position in `places`, which must be of the object's own class.
    #[inline]
    pub(crate) fn one_of(self, places: &Places, at: usize) -> Option<ValueMut<'a>> {
        assert!(ptr::eq(self.shared.class.native, places.class.native), "{OTHER_CLASS}");
        let &(offset, ty) = places.all.get(at)?;
        // SAFETY: a value of that type is there, and takes over the borrow (1, 2).
        Some(unsafe { ValueMut::from_raw(self.shared.ptr.add(offset), ty) })
    }

    #[inline]
    pub(crate) fn property(self, index: usize) -> ValueMut<'a> {
        let property = &self.shared.class.layout.properties()[index];
        // SAFETY: the layout is this object's own (1, 2).
        unsafe { ValueMut::from_raw(self.shared.ptr.add(property.decl.offset), property.ty()) }
    }

    /// The handle at one of the layout's `words`, unless that is an `Option` and `None`.
    #[inline]
    pub(crate) fn word(&mut self, index: usize) -> Option<&mut RawHandle> {
        let offset = self.shared.class.layout.words()[index].offset;
        // SAFETY: the word is laid out as an `Option<RawHandle>` (2). The caller cannot make it
        // `None`, which a plain handle could not hold.
        unsafe { self.shared.ptr.add(offset).cast::<Option<RawHandle>>().as_mut() }.as_mut()
    }

    #[inline]
    pub(crate) fn nested(&mut self, index: usize) -> ValueMut<'_> {
        let site = &self.shared.class.layout.nested()[index];
        // SAFETY: the layout is this object's own (1, 2).
        unsafe { ValueMut::from_raw(self.shared.ptr.add(site.offset), site.ty) }
    }

    /// Replaces each handle in the object's properties by what `redirect` gives for it.
    pub(crate) fn redirect(&mut self, redirect: &dyn Fn(RawHandle, RefMode) -> RawHandle) {
        let layout = &self.shared.class.layout;
        for (index, site) in layout.words().iter().enumerate() {
            if let Some(handle) = self.word(index) {
                *handle = redirect(*handle, site.mode);
            }
        }
        for (index, site) in layout.nested().iter().enumerate() {
            redirect_references(self.nested(index), site.mode, redirect);
        }
    }

    fn copy_properties(&mut self, source: ObjectRef<'_>, list: &CopyList) {
        let fits = |object: ObjectRef<'_>| ptr::eq(object.class.native, list.class);
        assert!(fits(self.shared) && fits(source), "a copy list belongs to one class");
        for run in &list.runs {
            // SAFETY: in both objects the run holds the same `Copy` fields and nothing else (2),
            // and an exclusive borrow cannot overlap `source` (1).
            unsafe {
                let target = self.shared.ptr.add(run.start);
                target.copy_from_nonoverlapping(source.ptr.add(run.start), run.len());
            }
        }
        for &index in &list.cloned {
            self.reborrow().property(index).assign(source.property(index));
        }
    }
}

/// An object outside any store.
pub(crate) struct OwnedObject {
    value: Box<dyn Any + Send + Sync>,
    class: &'static Linked,
}

impl OwnedObject {
    pub(crate) fn default_of(class: &'static Linked) -> OwnedObject {
        OwnedObject { value: (class.native.ops.boxed_default)(), class }
    }

    pub(crate) fn as_ref(&self) -> ObjectRef<'_> {
        // SAFETY: the box holds the struct of `class`.
        unsafe { ObjectRef::from_raw(NonNull::from(&*self.value).cast(), self.class) }
    }

    pub(crate) fn as_mut(&mut self) -> ObjectMut<'_> {
        // SAFETY: as in `as_ref`.
        unsafe { ObjectMut::from_raw(NonNull::from(&mut *self.value).cast(), self.class) }
    }

    /// # Safety
    /// `target` must be unused room for an object of this class.
    pub(crate) unsafe fn move_to(self, target: NonNull<u8>) {
        let layout = self.class.memory_layout();
        let source = Box::into_raw(self.value).cast::<u8>();
        // SAFETY: the value moves to the caller's room, and the box's memory, which came from the
        // global allocator with this layout unless it is empty, is freed without a drop.
        unsafe {
            ptr::copy_nonoverlapping(source, target.as_ptr(), layout.size());
            if layout.size() != 0 {
                std::alloc::dealloc(source, layout);
            }
        }
    }
}
