//! Reading a number that is not spelt as its type would be: `1` for a float, `2.0` for an integer.

use super::Decoder;
use super::decode::Decoded;
use crate::binary::NAN_PREFIX;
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

/// Of a NaN that is written as a float, only the sign counts.
#[inline]
pub(super) fn without_payload(float: f64) -> f64 {
    if float.is_nan() { f64::NAN.copysign(float) } else { float }
}

fn nan_bits(data: &Data) -> Option<u64> {
    u64::from_str_radix(data.as_str()?.strip_prefix(NAN_PREFIX)?, 16).ok()
}
