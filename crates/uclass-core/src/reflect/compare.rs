//! Equality by bits.

use super::{Shape, ValueRef};

/// Whether two values of one type are the same in every reflected part. NaN equals itself, and the
/// two zeros differ.
pub(crate) fn identical(a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
    let same_fields = || (0..a.fields().len()).all(|at| identical(a.field(at), b.field(at)));
    match a.ty().shape {
        Shape::Scalar(ops) => ops.identical(a, b),
        Shape::Handle { .. } => a.handle() == b.handle(),
        Shape::Struct { .. } => same_fields(),
        Shape::Enum { ops, .. } => ops.variant(a) == ops.variant(b) && same_fields(),
        Shape::Sequence { .. } if let (Some(a), Some(b)) = (a.as_run(), b.as_run()) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| identical(a, b))
        }
        Shape::Sequence { .. } => {
            a.item_count() == b.item_count()
                && a.items().zip(b.items()).all(|(a, b)| identical(a, b))
        }
        Shape::Keyed { ops, .. } => {
            let mut same = ops.len(a) == ops.len(b);
            ops.for_each(a, &mut |key, value| {
                same = same && ops.get(b, key).is_some_and(|other| identical(value, other));
            });
            same
        }
        Shape::Proxy { ops, .. } => identical(ops.proxy(a).as_ref(), ops.proxy(b).as_ref()),
    }
}
