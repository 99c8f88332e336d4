//! Finding the targets that a value's type cannot rule out, but that a call would fail for.

use super::event::unfit_bindings;
use crate::reflect::View;
use crate::{Kind, Obj, Objects, TypeInfo};

/// Whether the type can hold an `Event`, an `Interface` or a `Soft`.
#[doc(hidden)]
pub fn has_late_targets(ty: &TypeInfo) -> bool {
    ty.contains(&|part| {
        part.is_implemented_by.is_some()
            || part.event_arguments().is_some()
            || matches!(part.kind(), Kind::Soft(_))
    })
}

/// If the value is an `Event` or an `Interface`: each of its targets that cannot be called, and why.
#[doc(hidden)]
pub fn unfit_targets(objects: &Objects, value: View<'_>) -> Vec<(Obj, String)> {
    let Some(is_implemented_by) = value.ty().is_implemented_by else {
        return unfit_bindings(objects, value);
    };
    let target = Obj::from_raw(value.handle());
    let lacking = objects.class_info_of(target).filter(|class| !is_implemented_by(class));
    let explain = |class: &crate::ClassInfo| {
        format!("its target is of class `{}`, which is no `{}`", class.class(), value.ty().name())
    };
    Vec::from_iter(lacking.map(|class| (target, explain(class))))
}
