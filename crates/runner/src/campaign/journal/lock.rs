//! One writer at a time, by a lock of the operating system that dies with its process.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::{Code, Error, Result};

/// It is on a file of its own, as `--fresh` replaces the journal and Windows' locks bar readers.
pub struct Lock(File);

impl Lock {
    pub fn take(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)
            .map_err(|error| Error::file("create the folder", folder, &error))?;
        // Windows locks no file that is open only for appending.
        let file =
            File::options().create(true).write(true).truncate(false).open(folder.join("lock"));
        let file = file.map_err(|error| Error::file("write in", folder, &error))?;
        let shown = folder.display();
        match lock_soon(&file) {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::WouldBlock) => {
                let remedy = "wait for it to end, or stop it. \
                              `status`, `export` and `predict` work meanwhile.";
                let fault = Code::Locked.says(format!("another runner holds the lock on {shown}"));
                Err(fault.remedy(remedy).into())
            }
            Err(TryLockError::Error(error)) => {
                let fault = Error::other(format!("cannot lock {shown}: {error}"));
                Err(fault.remedy("with {dir}, keep the state on a file system that has locks"))
            }
        }
    }
}

/// After `kill -9`, a child that was just being started holds the lock for some milliseconds more.
fn lock_soon(file: &File) -> Result<(), TryLockError> {
    let deadline = Instant::now() + Duration::from_secs(1);
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                thread::sleep(Duration::from_millis(20))
            }
            outcome => return outcome,
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough while a child that is being started shares the file.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}
