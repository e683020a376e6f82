//! Blocking reads and writes on streams that a client may have handed us in non-blocking mode.

use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

pub const CHUNK_BYTES: usize = 64 * 1024;

/// None once the stream has ended or broken.
pub fn read_chunk<'b>(from: &mut impl Read, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
    match retrying(|| from.read(buffer)) {
        Ok(0) => None,
        Ok(count) => Some(&buffer[..count]),
        Err(error) => {
            tracing::debug!(%error, "a relayed stream cannot be read");
            None
        }
    }
}

pub fn write_all(to: &mut impl Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        let written = retrying(|| to.write(bytes))?;
        bytes = &bytes[written..];
    }
    Ok(())
}

fn retrying<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match operation() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                std::thread::sleep(Duration::from_millis(1));
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}
