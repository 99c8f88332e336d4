//! The choices of form that capturing and restoring a value must agree on.

use uclass_core::Kind;

/// A list of bytes is cut into leaves of this many, which is what a node holds without allocating.
pub(super) const BYTES_IN_A_LEAF: usize = 16;

/// How an array or a list is laid out.
pub(super) enum Sequence {
    /// A leaf for each [`BYTES_IN_A_LEAF`] elements.
    Bytes,
    /// One leaf, for a short array of `f32` such as a location, whose members change together.
    Vector,
    /// A node for each element.
    Items,
}

impl Sequence {
    #[inline]
    pub(super) fn of(kind: Kind, step: Option<f64>) -> Sequence {
        match kind {
            Kind::Array(item, 1..=4) if step.is_none() && item.is::<f32>() => Sequence::Vector,
            Kind::Array(item, _) | Kind::List(item) if item.is::<u8>() => Sequence::Bytes,
            _ => Sequence::Items,
        }
    }
}

/// How many steps a quantized float is sent as. One that is too large or not finite is sent as it is.
pub(super) fn steps(value: f64, step: f64) -> Option<i64> {
    let steps = (value / step).round();
    (steps.abs() < (1_u64 << 52) as f64).then_some(steps as i64)
}

/// The value that a client gets for a quantized float.
pub(crate) fn quantized(value: f64, step: f64) -> f64 {
    steps(value, step).map_or(value, |steps| steps as f64 * step)
}

/// How many of an integer's lowest bytes it takes to tell it.
#[inline]
pub(super) fn integer_len(value: i128, is_signed: bool) -> usize {
    let magnitude = if value < 0 { !value } else { value };
    let bits = 128 - magnitude.leading_zeros() + u32::from(is_signed);
    bits.div_ceil(8).max(1) as usize
}

pub(super) fn read_integer(bytes: &[u8], is_signed: bool) -> Option<i128> {
    let is_negative = is_signed && *bytes.last()? >= 0x80;
    let mut all = [if is_negative { 0xff } else { 0 }; 16];
    all.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some(i128::from_le_bytes(all))
}
