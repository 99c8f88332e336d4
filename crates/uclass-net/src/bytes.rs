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

    fn sized(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }
}

/// The most bytes that a number takes.
pub(crate) const NUMBER_BYTES: usize = 10;

/// Folds a difference so that small ones of either sign are small numbers.
#[inline]
pub(crate) fn zigzag(difference: i64) -> u64 {
    ((difference << 1) ^ (difference >> 63)).cast_unsigned()
}

pub(crate) fn unzigzag(number: u64) -> i64 {
    (number >> 1).cast_signed() ^ -(number & 1).cast_signed()
}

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
