//! Finding and redirecting the references inside a value.

use std::any::TypeId;
use std::cell::Cell;

use super::erased::Run;
use super::{PropertyFlags, Shape, TypeInfo, ValueMut, View};
use crate::handle::RawHandle;

bitflags::bitflags! {
    /// How a reference is held, as the fields on the way to it say.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct RefMode: u8 {
        const WEAK = 1;
        const SHARED = 1 << 1;
        const TRANSIENT = 1 << 2;
        const DUPLICATE_TRANSIENT = 1 << 3;
    }
}

impl RefMode {
    /// The mode inside a field with `flags`.
    pub(crate) fn within(mut self, flags: PropertyFlags) -> RefMode {
        for (flag, mode) in [
            (PropertyFlags::SHARED, RefMode::SHARED),
            (PropertyFlags::TRANSIENT, RefMode::TRANSIENT),
            (PropertyFlags::DUPLICATE_TRANSIENT, RefMode::DUPLICATE_TRANSIENT),
        ] {
            if flags.contains(flag) {
                self |= mode;
            }
        }
        self
    }

    pub(crate) fn weak_if(self, weak: bool) -> RefMode {
        if weak { self | RefMode::WEAK } else { self }
    }
}

impl TypeInfo {
    /// Whether `test` holds for this type or one inside it, proxies included.
    pub(crate) fn contains(&self, test: &dyn Fn(&TypeInfo) -> bool) -> bool {
        // The way down, kept on the stack: the collector asks this, and must not allocate.
        struct Trail<'a>(&'a TypeInfo, Option<&'a Trail<'a>>);

        fn proxy_id(ty: &TypeInfo) -> Option<TypeId> {
            if let Shape::Proxy { proxy, .. } = ty.shape { Some(proxy().id) } else { None }
        }

        fn search(trail: &Trail<'_>, test: &dyn Fn(&TypeInfo) -> bool) -> bool {
            let ty = trail.0;
            let mut outer = std::iter::successors(trail.1, |step| step.1).map(|step| step.0);
            // One Rust type can have different descriptions on the two sides of an adapter.
            let is_repeat = match proxy_id(ty) {
                None => {
                    outer.take_while(|ty| proxy_id(ty).is_none()).any(|outer| outer.id == ty.id)
                }
                proxy => outer.any(|outer| outer.id == ty.id && proxy_id(outer) == proxy),
            };
            if is_repeat {
                return false;
            }
            let inside = |part: &TypeInfo| search(&Trail(part, Some(trail)), test);
            test(ty)
                || match ty.shape {
                    Shape::Scalar(_) | Shape::Handle { .. } => false,
                    Shape::Proxy { proxy, .. } => inside(proxy()),
                    Shape::Struct { fields, .. } => fields.iter().any(|field| inside(field.ty())),
                    Shape::Enum { variants, .. } => {
                        variants.iter().flat_map(|it| it.fields()).any(|field| inside(field.ty()))
                    }
                    Shape::Sequence { item, .. } => inside(item()),
                    Shape::Keyed { key, value, .. } => {
                        inside(key()) || value.is_some_and(|value| inside(value()))
                    }
                }
        }
        search(&Trail(self, None), test)
    }
}

/// Whether a value of this type can hold a strong or weak handle.
pub(crate) fn holds_references(ty: &TypeInfo) -> bool {
    ty.contains(&|part| matches!(part.shape, Shape::Handle { .. }))
}

/// Below this many items, looking at them is cheaper than asking their type.
const FEW_ITEMS: usize = 8;

/// Calls `visit` with each handle in `value`, null ones included. Adapters and other crates'
/// lists are the only user code that it runs.
pub(crate) fn for_each_reference(
    value: View<'_>,
    mode: RefMode,
    visit: &mut impl FnMut(RawHandle, RefMode),
) {
    match value.ty().shape {
        Shape::Scalar(_) => {}
        Shape::Proxy { proxy, ops } => {
            if holds_references(proxy()) {
                for_each_reference(ops.proxy(value).view(), mode, visit);
            }
        }
        Shape::Handle { weak, .. } => visit(value.handle(), mode.weak_if(weak)),
        Shape::Struct { .. } | Shape::Enum { .. } => {
            for (at, field) in value.fields().iter().enumerate() {
                for_each_reference(value.field(at), mode.within(field.flags()), visit);
            }
        }
        Shape::Sequence { item, .. } => {
            for run in value.item_runs(0, usize::MAX) {
                if run.len() < FEW_ITEMS || holds_references(item()) {
                    run.for_each_reference(mode, visit);
                }
            }
        }
        Shape::Keyed { ops, .. } => {
            if ops.len(value) < FEW_ITEMS || holds_references(value.ty()) {
                ops.for_each(value, &mut |key, mapped| {
                    for_each_reference(key, mode, visit);
                    for_each_reference(mapped, mode, visit);
                });
            }
        }
    }
}

impl Run<'_> {
    pub(crate) fn for_each_reference(
        self,
        mode: RefMode,
        visit: &mut impl FnMut(RawHandle, RefMode),
    ) {
        match self.as_handle_words() {
            Some((words, weak)) => {
                words.iter().flatten().for_each(|&handle| visit(handle, mode.weak_if(weak)));
            }
            None => self.iter().for_each(|item| for_each_reference(item, mode, visit)),
        }
    }
}

/// Replaces each handle in `value` by what `redirect` gives for it, in map keys and sets too.
pub(crate) fn redirect_references(
    mut value: ValueMut<'_>,
    mode: RefMode,
    redirect: &dyn Fn(RawHandle, RefMode) -> RawHandle,
) {
    match value.ty().shape {
        Shape::Scalar(_) => {}
        Shape::Proxy { proxy, ops } => {
            if holds_references(proxy()) {
                let (mut proxy, has_changed) = (ops.proxy(value.as_ref()), Cell::new(false));
                redirect_references(proxy.as_mut(), mode, &|old, mode| {
                    let new = redirect(old, mode);
                    has_changed.set(has_changed.get() || new != old);
                    new
                });
                // The way through a proxy may lose what that leaves out, so it is not taken for nothing.
                if has_changed.get()
                    && let Ok(mut new) = ops.restore(value.ty(), proxy)
                {
                    value.swap(&mut new);
                }
            }
        }
        Shape::Handle { weak, .. } => {
            let handle = value.handle();
            *handle = redirect(*handle, mode.weak_if(weak));
        }
        Shape::Struct { .. } | Shape::Enum { .. } => {
            for (at, field) in value.as_ref().fields().iter().enumerate() {
                let mode = mode.within(field.flags());
                redirect_references(value.reborrow().field(at), mode, redirect);
            }
        }
        Shape::Sequence { item, .. } => {
            if value.as_ref().item_count() < FEW_ITEMS || holds_references(item()) {
                let items = value.item_runs().into_iter().flatten().flatten();
                items.for_each(|item| redirect_references(item, mode, redirect));
            }
        }
        Shape::Keyed { ops, .. } => {
            let (key, mapped) = value.ty().entry_types();
            let inside = &mut |part: ValueMut<'_>| redirect_references(part, mode, redirect);
            if holds_references(mapped) {
                ops.for_each_value_mut(value.reborrow(), inside);
            }
            if holds_references(key) {
                ops.rekey(value, inside);
            }
        }
    }
}
