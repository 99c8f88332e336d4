//! Equality by bits.

use super::{Items, Shape, View};

/// Whether two values of one type are the same in every reflected part. NaN equals itself, and the
/// two zeros differ.
pub(crate) fn identical(a: View<'_>, b: View<'_>) -> bool {
    let same_fields = || (0..a.fields().len()).all(|at| identical(a.field(at), b.field(at)));
    match a.ty().shape {
        Shape::Scalar(ops) => ops.identical(a, b),
        Shape::Handle { .. } => a.handle() == b.handle(),
        Shape::Struct { .. } => same_fields(),
        Shape::Enum { ops, .. } => ops.variant(a) == ops.variant(b) && same_fields(),
        Shape::Sequence { item, ops, .. } => {
            let [a, b] = [a, b].map(|value| Items(ops.runs(value, item())));
            match a.as_bytes().zip(b.as_bytes()) {
                Some((a, b)) => a == b,
                None => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| identical(a, b)),
            }
        }
        Shape::Keyed { ops, .. } => {
            let mut same = ops.len(a) == ops.len(b);
            ops.for_each(a, &mut |key, value| {
                same = same && ops.get(b, key).is_some_and(|other| identical(value, other));
            });
            same
        }
        Shape::Proxy { ops, .. } => identical(ops.proxy(a).view(), ops.proxy(b).view()),
    }
}
