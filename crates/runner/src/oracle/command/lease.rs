//! Telling whether a process that an earlier run started is still alive.
//!
//! The process holds a lock on a file. The lock ends with it, and unlike a process id it cannot
//! come to mean another process after a reboot.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

/// The lease lasts as long as the file is open. On Unix it can be handed to a child.
pub fn take(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    file.lock_shared()?;
    Ok(file)
}

/// Whether nobody holds the lease. If so, `meanwhile` runs before anybody can take it.
pub fn has_lapsed(path: &Path, meanwhile: impl FnOnce()) -> bool {
    // NFS grants an exclusive lock only on a file that is open for writing.
    let file = File::options().write(true).open(path);
    let is_held =
        file.as_ref().is_ok_and(|it| matches!(it.try_lock(), Err(TryLockError::WouldBlock)));
    // A virus scanner or a sync program on Windows may bar writers for a moment.
    let is_held = is_held || file.as_ref().is_err_and(diagnostic::is_held_elsewhere);
    if !is_held {
        meanwhile();
    }
    !is_held
}
