//! Reads an input as changes to a series of datagrams.

/// Each change is a byte for its kind, two for a place in the datagram, one for a length, and that
/// many bytes. When the input has run out, datagrams pass as they are.
pub struct Tampering<'a> {
    input: &'a [u8],
    previous: Option<Vec<u8>>,
    has_forged: bool,
}

impl<'a> Tampering<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Tampering { input, previous: None, has_forged: false }
    }

    pub fn none() -> Self {
        Tampering::new(&[])
    }

    /// Whether a datagram has been altered, which is more than a bad network does.
    pub fn has_forged(&self) -> bool {
        self.has_forged
    }

    /// What arrives in place of the next datagram.
    pub(super) fn apply(&mut self, original: Vec<u8>) -> Vec<Vec<u8>> {
        let mut datagram = original.clone();
        let previous = self.previous.replace(original);
        let mut arrivals = Vec::new();
        while let Some((&[kind, low, high, length], rest)) = self.input.split_first_chunk() {
            let bytes;
            (bytes, self.input) = rest.split_at(rest.len().min(length.into()));
            let at = usize::from(u16::from_le_bytes([low, high])) % (datagram.len() + 1);
            match kind % 8 {
                0 => break,
                1 => return arrivals,
                2 => arrivals.extend(previous.clone()),
                3 => datagram[at..].iter_mut().zip(bytes).for_each(|(old, mask)| *old ^= mask),
                4 => datagram[at..].iter_mut().zip(bytes).for_each(|(old, new)| *old = *new),
                5 => drop(datagram.splice(at..at, bytes.iter().copied())),
                6 => drop(datagram.drain(at..datagram.len().min(at + bytes.len()))),
                _ => drop(datagram.splice(at.., bytes.iter().copied())),
            }
        }
        self.has_forged |= self.previous.as_ref() != Some(&datagram);
        arrivals.push(datagram);
        arrivals
    }
}
