//! Equality by bits.

use super::keyed::Order;
use super::{Items, SequenceKind, Shape, View};

/// Whether two values of one type are the same in every reflected part. NaN equals itself, and the
/// two zeros differ.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn identical(a: View<'_>, b: View<'_>) -> bool {
    if let Some(number) = a.ty().number {
        return number.identical(a, b);
    }
    let of_lengths = |of_a, of_b| of_a == of_b && (of_a == 0 || identical_parts(a, b));
    match a.ty().shape {
        Shape::Scalar(ops) => ops.identical(a, b),
        Shape::Handle { .. } => a.handle() == b.handle(),
        Shape::Enum { ops, variants } => {
            let at = ops.variant(a);
            at == ops.variant(b) && (variants[at].fields().is_empty() || identical_parts(a, b))
        }
        Shape::Sequence { kind: SequenceKind::Option | SequenceKind::List, ops, .. } => {
            of_lengths(ops.len(a), ops.len(b))
        }
        Shape::Keyed { ops, .. } => of_lengths(ops.len(a), ops.len(b)),
        _ => identical_parts(a, b),
    }
}

/// For two values of one variant, or of one length.
fn identical_parts(a: View<'_>, b: View<'_>) -> bool {
    match a.ty().shape {
        Shape::Sequence { kind: SequenceKind::Boxed | SequenceKind::Option, item, ops } => {
            let item = item();
            ops.first(a, item).zip(ops.first(b, item)).is_none_or(|(a, b)| identical(a, b))
        }
        Shape::Sequence { .. } => {
            let (a, b) = (Items::of(a), Items::of(b));
            match a.as_bytes().and_then(|a| Some((a, b.as_bytes()?))) {
                Some((a, b)) => a == b,
                None => a.iter().zip(b.iter()).all(|(a, b)| identical(a, b)),
            }
        }
        Shape::Keyed { ops, .. } if ops.order() == Order::Inserted => ops.identical_in_order(a, b),
        Shape::Keyed { ops, .. } => {
            let mut same = true;
            ops.for_each(a, &mut |key, value| {
                same = same && ops.get(b, key).is_some_and(|other| identical(value, other));
            });
            same
        }
        Shape::Proxy { ops, .. } => ops.identical(a, b),
        _ => (0..a.fields().len()).all(|at| identical(a.field(at), b.field(at))),
    }
}
