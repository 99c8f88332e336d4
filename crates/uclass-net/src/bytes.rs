//! The numbers and texts that all parts of the wire format are made of.

use uclass_core::extend::Misfit;

use crate::DisconnectReason;

/// What is wrong with the bytes of a peer.
#[derive(Debug)]
pub(crate) struct Malformed(pub(crate) String);

pub(crate) type Decoded<T = ()> = Result<T, Malformed>;

#[cold]
pub(crate) fn malformed<T>(fault: &str) -> Decoded<T> {
    Err(Malformed(fault.into()))
}

impl From<Misfit> for Malformed {
    fn from(misfit: Misfit) -> Self {
        Malformed(misfit.to_string())
    }
}

impl From<Malformed> for DisconnectReason {
    fn from(Malformed(fault): Malformed) -> Self {
        DisconnectReason::Malformed(fault)
    }
}

/// Appending to a buffer.
pub(crate) trait Put {
    /// Seven bits a byte, lowest first. The top bit says that more follow.
    fn number(&mut self, number: u64);

    /// The bytes after their count.
    fn sized(&mut self, bytes: &[u8]);

    /// The difference between two ids.
    fn step(&mut self, step: i64);

    fn text(&mut self, text: &str) {
        self.sized(text.as_bytes());
    }
}

impl Put for Vec<u8> {
    #[inline]
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    #[inline]
    fn step(&mut self, step: i64) {
        let beyond = step.wrapping_sub(LONG_STEP.into());
        if (1..LONG_STEP.into()).contains(&step) {
            self.push(step as u8);
        } else if (0..(256 - i64::from(LONG_STEP)) << 8).contains(&beyond) {
            self.extend([LONG_STEP + (beyond >> 8) as u8, beyond as u8]);
        } else {
            self.push(0);
            self.number(((step << 1) ^ (step >> 63)).cast_unsigned());
        }
    }

    fn sized(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }
}

/// The most bytes that a number takes.
pub(crate) const NUMBER_BYTES: usize = 10;

/// A step from one id to the next that is shorter than this takes one byte. Ids mostly rise, and by
/// little. The first bytes from here up start a step of two bytes, and zero one of any size or sign.
const LONG_STEP: u8 = 248;

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn bytes(&mut self, count: u64) -> Decoded<&'a [u8]> {
        let taken = usize::try_from(count).ok().and_then(|count| self.0.split_off(..count));
        taken.map_or_else(|| malformed("the data ends early"), Ok)
    }

    pub(crate) fn byte(&mut self) -> Decoded<u8> {
        Ok(self.bytes(1)?[0])
    }

    pub(crate) fn number(&mut self) -> Decoded<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            if shift == 63 && byte > 1 {
                break;
            }
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        malformed("a number has more than 64 bits")
    }

    pub(crate) fn step(&mut self) -> Decoded<i64> {
        Ok(match self.byte()? {
            0 => self
                .number()
                .map(|folded| (folded >> 1).cast_signed() ^ -(folded & 1).cast_signed())?,
            short @ ..LONG_STEP => short.into(),
            high => {
                i64::from(LONG_STEP) + (i64::from(high - LONG_STEP) << 8 | i64::from(self.byte()?))
            }
        })
    }

    /// A number that counts up from zero, and so leaves room to add to it.
    pub(crate) fn counter(&mut self) -> Decoded<u64> {
        let number = self.number()?;
        if number >> 62 == 0 { Ok(number) } else { malformed("a counter is too large") }
    }

    pub(crate) fn sized(&mut self) -> Decoded<&'a [u8]> {
        let count = self.number()?;
        self.bytes(count)
    }

    pub(crate) fn text(&mut self) -> Decoded<&'a str> {
        text(self.sized()?)
    }

    /// A count, and that many items. Each takes a byte at least, so a false count costs no memory.
    pub(crate) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Decoded<T>,
    ) -> Decoded<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..self.number()? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(crate) fn rest(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.0)
    }

    pub(crate) fn end(self) -> Decoded {
        if self.is_empty() { Ok(()) } else { malformed("there are bytes left over") }
    }
}

pub(crate) fn text(bytes: &[u8]) -> Decoded<&str> {
    str::from_utf8(bytes).or_else(|_| malformed("a text is not UTF-8"))
}

#[cfg(test)]
mod tests {
    use super::{Put, Reader};

    #[test]
    fn every_step_is_read_as_it_was_written() {
        for step in (-300..3000).chain([i64::MIN, i64::MAX]) {
            let mut bytes = Vec::new();
            bytes.step(step);
            let mut reader = Reader(&bytes);
            assert_eq!((reader.step().unwrap(), reader.is_empty()), (step, true));
            assert_eq!(bytes.len() == 1, (1..248).contains(&step));
        }
    }
}
