//! A struct whose fields are chosen at run time: the properties that a data-defined class adds.
//!
//! Invariants:
//! 1. A `Record` owns an allocation of its layout, with a value of each field's type at its offset.
//! 2. The plain fields fill the first `plain_bytes`. They are scalars and handles without a
//!    destructor, all of them `Copy`.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::slice::Iter;
use std::sync::Arc;

use super::{
    RefMode, Shape, TypeInfo, ValueMut, View, for_each_reference, holds_references,
    redirect_references,
};
use crate::PropertyInfo;
use crate::handle::RawHandle;

pub(crate) struct RecordLayout {
    layout: Layout,
    fields: Vec<(usize, &'static TypeInfo)>,
    plain_bytes: usize,
    /// The fields that are not plain.
    cloned: Vec<usize>,
    /// The fields that can hold references.
    references: Vec<(usize, RefMode)>,
}

impl RecordLayout {
    pub(crate) fn new(properties: &[PropertyInfo]) -> RecordLayout {
        let mut fields: Vec<_> = properties.iter().map(|property| (0, property.ty())).collect();
        let is_plain = |&index: &usize| {
            let (_, ty) = fields[index];
            matches!(ty.shape, Shape::Scalar(_) | Shape::Handle { .. }) && !ty.ops.needs_drop()
        };
        let (plain, cloned): (Vec<_>, Vec<_>) = (0..properties.len()).partition(is_plain);
        let mut layout = Layout::new::<()>();
        let mut place = |indices: &[usize]| {
            for &index in indices {
                let extended = layout.extend(fields[index].1.ops.layout());
                (layout, fields[index].0) = extended.expect("the properties fit in memory");
            }
            layout.size()
        };
        let plain_bytes = place(&plain);
        let size = place(&cloned);
        let references = properties.iter().enumerate().filter(|(_, it)| holds_references(it.ty()));
        RecordLayout {
            // At least a byte, since the allocator takes no empty request.
            layout: Layout::from_size_align(size.max(1), layout.align()).expect("it was valid"),
            fields,
            plain_bytes,
            cloned,
            references: references
                .map(|(at, it)| (at, RefMode::empty().within(it.flags())))
                .collect(),
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.layout.size()
    }
}

pub(crate) struct Record {
    bytes: NonNull<u8>,
    layout: Arc<RecordLayout>,
    /// How many of the layout's `cloned` fields are initialised: all, once it is built.
    built: usize,
}

// SAFETY: a record owns its fields, and every property type is `Send + Sync`.
unsafe impl Send for Record {}
// SAFETY: as above.
unsafe impl Sync for Record {}

impl Record {
    /// A record of clones of `values`, one for each field.
    pub(crate) fn new<'a>(
        layout: &Arc<RecordLayout>,
        values: impl Fn(usize) -> View<'a>,
    ) -> Record {
        let mut record = Record::allocate(layout);
        for index in (0..layout.fields.len()).filter(|index| !layout.cloned.contains(index)) {
            record.initialise(index, values(index));
        }
        record.finish(values)
    }

    fn allocate(layout: &Arc<RecordLayout>) -> Record {
        // SAFETY: the layout is not empty.
        let bytes = NonNull::new(unsafe { alloc::alloc(layout.layout) });
        let bytes = bytes.unwrap_or_else(|| alloc::handle_alloc_error(layout.layout));
        Record { bytes, layout: Arc::clone(layout), built: 0 }
    }

    /// If a `Clone` panics, `Drop` sees to just the fields before it.
    fn finish<'a>(mut self, values: impl Fn(usize) -> View<'a>) -> Record {
        while let Some(&index) = self.layout.cloned.get(self.built) {
            self.initialise(index, values(index));
            self.built += 1;
        }
        self
    }

    fn initialise(&mut self, index: usize, value: View<'_>) {
        let (offset, ty) = self.layout.fields[index];
        // SAFETY: there is room for that type at that offset (1); `clone_to` checks the value's.
        unsafe { ty.ops.clone_to(value, self.bytes.add(offset)) }
    }

    pub(crate) fn field(&self, index: usize) -> View<'_> {
        let (offset, ty) = self.layout.fields[index];
        // SAFETY: the value is there (1), borrowed with the record.
        unsafe { View::from_raw(self.bytes.add(offset), ty) }
    }

    pub(crate) fn field_mut(&mut self, index: usize) -> ValueMut<'_> {
        let (offset, ty) = self.layout.fields[index];
        // SAFETY: as in `field`.
        unsafe { ValueMut::from_raw(self.bytes.add(offset), ty) }
    }

    /// The fields that can hold references.
    pub(crate) fn references(&self) -> &[(usize, RefMode)] {
        &self.layout.references
    }

    pub(crate) fn for_each_reference(&self, mut visit: impl FnMut(RawHandle, RefMode, usize)) {
        for &(index, mode) in self.references() {
            for_each_reference(self.field(index), mode, &mut |it, mode| visit(it, mode, index));
        }
    }

    pub(crate) fn redirect(&mut self, redirect: &dyn Fn(RawHandle, RefMode) -> RawHandle) {
        for at in 0..self.references().len() {
            let (index, mode) = self.references()[at];
            redirect_references(self.field_mut(index), mode, redirect);
        }
    }
}

impl Clone for Record {
    fn clone(&self) -> Record {
        let copy = Record::allocate(&self.layout);
        // SAFETY: those bytes hold `Copy` fields alone (2), and the allocations are distinct.
        unsafe { copy.bytes.copy_from_nonoverlapping(self.bytes, self.layout.plain_bytes) };
        copy.finish(|index| self.field(index))
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let drop_fields = |left: &mut Iter<'_, usize>| {
            for &index in left {
                let (offset, ty) = self.layout.fields[index];
                // SAFETY: the field is initialised, and the iterator yields it only once.
                unsafe { ty.ops.drop_in_place(self.bytes.add(offset)) }
            }
        };
        // As in a struct, the other fields are dropped even if one's `Drop` panics.
        let mut left = scopeguard::guard(self.layout.cloned[..self.built].iter(), |mut left| {
            drop_fields(&mut left);
            // SAFETY: `allocate` used this layout.
            unsafe { alloc::dealloc(self.bytes.as_ptr(), self.layout.layout) }
        });
        drop_fields(&mut left);
    }
}
