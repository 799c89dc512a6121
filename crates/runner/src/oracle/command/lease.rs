//! Telling whether a process that an earlier run started is still alive.
//!
//! The process gets a locked file as its standard input. The lock ends with it, and unlike a
//! process id it cannot come to mean another process after a reboot.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::{Error, Result};

/// The file to give to the process.
pub fn take(path: &Path) -> Result<File> {
    File::open(path)
        .and_then(|file| file.lock_shared().map(|()| file))
        .map_err(|error| Error::file("lock", path, &error))
}

pub fn is_held(path: &Path) -> bool {
    // NFS grants an exclusive lock only on a file that is open for writing.
    let file = File::options().write(true).open(path);
    file.is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}
