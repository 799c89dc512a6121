//! The one error type: a message for the user, and whose fault it is.

use std::fmt::Display;
use std::io;
use std::path::Path;

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words for the person with the file open.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A fault in the user's input. Nothing was changed.
    #[error("{0}")]
    Input(String),
    /// Anything else: the disk, another process, the oracle.
    #[error("{0}")]
    Other(String),
}

impl Error {
    /// A fault in the user's input.
    pub fn input(text: impl Display) -> Self {
        Self::Input(text.to_string())
    }

    /// A fault that is not the input's.
    pub fn other(text: impl Display) -> Self {
        Self::Other(text.to_string())
    }

    /// A file operation failed, as in `Error::file("read", path, &error)`.
    /// A path that leads nowhere is the input's fault.
    pub fn file(action: &str, path: &Path, error: &io::Error) -> Self {
        use io::ErrorKind::*;
        let problem = format!("cannot {action} {}", path.display());
        match error.kind() {
            NotFound | NotADirectory => Self::input(format!("{problem}: no such file or folder")),
            IsADirectory => Self::input(format!("{problem}: it is a folder, not a file")),
            StorageFull | QuotaExceeded | FileTooLarge => Self::other(format!(
                "{problem}: the disk or your quota is full; free some space and try again"
            )),
            PermissionDenied | ReadOnlyFilesystem => Self::other(format!(
                "{problem}: permission denied; the file or its folder is read-only, or not yours"
            )),
            _ => Self::other(format!("{problem}: {error}")),
        }
    }

    /// The exit code of a process that ends with this error.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Input(_) => 2,
            Self::Other(_) => 1,
        }
    }
}
