//! Equality by bits.

use super::{Items, SequenceKind, Shape, View};

/// Whether two values of one type are the same in every reflected part. NaN equals itself, and the
/// two zeros differ.
#[inline]
pub(crate) fn identical(a: View<'_>, b: View<'_>) -> bool {
    match a.ty().shape {
        Shape::Scalar(ops) => ops.identical(a, b),
        Shape::Handle { .. } => a.handle() == b.handle(),
        _ => identical_parts(a, b),
    }
}

fn identical_parts(a: View<'_>, b: View<'_>) -> bool {
    let same_fields = || (0..a.fields().len()).all(|at| identical(a.field(at), b.field(at)));
    match a.ty().shape {
        Shape::Enum { ops, .. } => ops.variant(a) == ops.variant(b) && same_fields(),
        Shape::Sequence { kind: SequenceKind::Boxed | SequenceKind::Option, item, ops } => {
            let item = item();
            match (ops.first(a, item), ops.first(b, item)) {
                (Some(a), Some(b)) => identical(a, b),
                (a, b) => a.is_none() && b.is_none(),
            }
        }
        Shape::Sequence { .. } => {
            let (a, b) = (Items::of(a), Items::of(b));
            a.len() == b.len()
                && match a.as_bytes().and_then(|a| Some((a, b.as_bytes()?))) {
                    Some((a, b)) => a == b,
                    None => a.iter().zip(b.iter()).all(|(a, b)| identical(a, b)),
                }
        }
        Shape::Keyed { ops, .. } if ops.len(a) != ops.len(b) => false,
        Shape::Keyed { ops, .. } => {
            let mut same = true;
            ops.for_each(a, &mut |key, value| {
                same = same && ops.get(b, key).is_some_and(|other| identical(value, other));
            });
            same
        }
        Shape::Proxy { ops, .. } => identical(ops.proxy(a).view(), ops.proxy(b).view()),
        _ => same_fields(),
    }
}
