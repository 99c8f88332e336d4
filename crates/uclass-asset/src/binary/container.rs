//! The header that tells a whole file of a known version from anything else.

use crc32fast::Hasher;

use crate::limits::FORMAT_VERSION;

/// As in PNG, the bytes around the letters show a transfer that took the file for text.
const MAGIC: [u8; 8] = *b"\x89UCB\r\n\x1a\n";
pub(super) const HEADER_BYTES: usize = 24;

/// Fills in the header, for which `file` starts with room.
pub(super) fn seal(file: &mut [u8], format: u32) {
    let (header, body) = file.split_at_mut(HEADER_BYTES);
    header[..8].copy_from_slice(&MAGIC);
    header[8..12].copy_from_slice(&format.to_le_bytes());
    header[12..20].copy_from_slice(&(body.len() as u64).to_le_bytes());
    header[20..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
}

fn number_at<const N: usize>(file: &[u8], offset: usize) -> Option<[u8; N]> {
    file.get(offset..)?.first_chunk().copied()
}

pub(super) fn version(file: &[u8]) -> Option<u32> {
    number_at(file, 8).filter(|_| file.starts_with(&MAGIC)).map(u32::from_le_bytes)
}

/// The CRC-32 of a whole file that has been sealed or checked. It reads only the header.
pub(crate) fn checksum(file: &[u8]) -> u32 {
    let (header, body) = file.split_at(HEADER_BYTES);
    let of_body = u32::from_le_bytes(number_at(header, 20).unwrap_or_default());
    let mut whole = Hasher::new();
    whole.update(header);
    whole.combine(&Hasher::new_with_initial_len(of_body, body.len() as u64));
    whole.finalize()
}

pub(crate) fn check_not_newer(file: &[u8]) -> Result<(), String> {
    match version(file) {
        Some(version) if version > FORMAT_VERSION => Err(format!(
            "the file has format {version}, but this program reads only up to {FORMAT_VERSION}"
        )),
        _ => Ok(()),
    }
}

pub(super) fn check(file: &[u8]) -> Result<(), String> {
    if !MAGIC.starts_with(&file[..file.len().min(MAGIC.len())]) {
        return Err(match file.get(1..4) == Some(&MAGIC[1..4]) {
            true => "the file is damaged; something has copied it as text".into(),
            false => "this is no `.ucb` file".into(),
        });
    }
    check_not_newer(file)?;
    let (Some(length), Some(checksum)) = (number_at(file, 12), number_at(file, 20)) else {
        return Err(format!("the file is cut off: it has only {} bytes", file.len()));
    };
    let (body, length) = (&file[HEADER_BYTES..], u64::from_le_bytes(length));
    if (body.len() as u64) < length {
        Err(format!("the file is cut off: it has {} of {length} bytes of content", body.len()))
    } else if body.len() as u64 > length
        || version(file) == Some(0)
        || crc32fast::hash(body) != u32::from_le_bytes(checksum)
    {
        Err("the file is damaged: its header does not match its content".into())
    } else {
        Ok(())
    }
}
