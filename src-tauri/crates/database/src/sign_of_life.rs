//! A locked file by which other processes can tell that its maker still runs.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::open_private;

/// Locked under another name first, so it is never seen unlocked.
pub fn create_locked(path: &Path) -> io::Result<File> {
    let staged = path.with_extension("new");
    let file = open_private(&staged)?;
    file.lock()?;
    fs::rename(&staged, path)?;
    Ok(file)
}

pub fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| file.try_lock_shared().is_err())
}
