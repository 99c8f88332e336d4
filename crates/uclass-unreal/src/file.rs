//! Reading a file of bounded size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub(crate) fn read(path: &Path, max_mib: u64) -> io::Result<Vec<u8>> {
    let limit = max_mib << 20;
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    // A pipe or a device has no length to ask for, so the read is bounded too.
    if file.metadata()?.len() > limit
        || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit
    {
        let reason = format!("it is larger than {max_mib} MiB");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, reason));
    }
    Ok(bytes)
}
