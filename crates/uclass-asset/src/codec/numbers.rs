//! Reading a number that is not spelt as its type would be, such as `1` for a float or `2.0` for an
//! integer, and reading many integers at once.

use uclass_core::Kind;
use uclass_core::extend::ItemsMut;

use super::decode::Decoded;
use super::{Decoder, Layout};
use crate::binary::{Cursor, NAN_PREFIX, tagged_int};
use crate::{Data, Severity};

impl Decoder<'_> {
    pub(super) fn integer(&mut self, data: &Data) -> Decoded<i128> {
        match *data {
            Data::Float(float) if float.fract() == 0.0 && float.abs() < i128::MAX as f64 => {
                Ok(float as i128)
            }
            Data::Float(float) => {
                self.refuse(Severity::Error, format!("{float} is no whole number"))
            }
            Data::Text(ref text)
                if let Ok(int) = text.parse::<i128>()
                    && i64::try_from(int).is_err() =>
            {
                Ok(int)
            }
            _ => self.expected("an integer", data),
        }
    }

    pub(super) fn f64(&mut self, data: &Data) -> Decoded<f64> {
        match *data {
            Data::Float(float) => Ok(without_payload(float)),
            Data::Int(int) => {
                if int as f64 as i128 != i128::from(int) {
                    self.note(Severity::Warning, format!("{int} is rounded to {}", int as f64));
                }
                Ok(int as f64)
            }
            _ => match nan_bits(data).map(f64::from_bits) {
                Some(nan) if nan.is_nan() => Ok(nan),
                _ => self.expected("a number", data),
            },
        }
    }

    pub(super) fn f32(&mut self, data: &Data) -> Decoded<f32> {
        let payload = nan_bits(data).and_then(|bits| u32::try_from(bits).ok()).map(f32::from_bits);
        if let Some(nan) = payload.filter(|float| float.is_nan()) {
            return Ok(nan);
        }
        let wide = self.f64(data)?;
        let narrow = wide as f32;
        if wide.is_nan() {
            return Ok(if wide.is_sign_negative() { -f32::NAN } else { f32::NAN });
        } else if narrow.is_infinite() && wide.is_finite() {
            return self.refuse(Severity::Error, format!("{wide:e} is too large for an `f32`"));
        } else if f64::from(narrow) != wide && Data::from(narrow) != Data::Float(wide) {
            self.note(Severity::Warning, format!("an `f32` rounds {wide:?} to {narrow:?}"));
        }
        Ok(narrow)
    }
}

/// Appends as many as it can of the `count` integers that follow, and returns how many. One loop serves
/// every width up to eight bytes, since those are the first bytes of an `i64`.
#[inline(never)]
pub(super) fn read_integers(
    count: usize,
    cursor: &mut Cursor<'_>,
    items: &mut ItemsMut<'_>,
    item: &Layout,
) -> usize {
    const BATCH: usize = 32;
    let size = item.ty.plain_size().filter(|_| cfg!(target_endian = "little"));
    let (Kind::Int { min, max }, Some(size @ ..=8)) = (item.kind, size) else { return 0 };
    let (range, mut memory) = (min as i64..=max.try_into().unwrap_or(i64::MAX), [0; 8 * BATCH]);
    items.reserve(count);
    for done in (0..count).step_by(BATCH) {
        let batch = BATCH.min(count - done);
        let rest = (0..batch).try_fold(cursor.position(), |bytes, at| {
            let (int, rest) = tagged_int(bytes).filter(|(int, _)| range.contains(int))?;
            memory[at * size..][..8].copy_from_slice(&int.to_le_bytes());
            Some(rest)
        });
        match rest {
            Some(rest) if items.push_bytes(&memory[..batch * size]) => cursor.go_to(rest),
            _ => return done,
        }
    }
    count
}

/// Of a NaN that is written as a float, only the sign counts.
#[inline]
pub(super) fn without_payload(float: f64) -> f64 {
    if float.is_nan() { f64::NAN.copysign(float) } else { float }
}

fn nan_bits(data: &Data) -> Option<u64> {
    u64::from_str_radix(data.as_str()?.strip_prefix(NAN_PREFIX)?, 16).ok()
}
