//! The one error type: what is wrong, and whose fault it is.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use serde::Serialize;

use crate::{Code, Diagnostic, PLAIN, Spelling};

/// The result of anything that a user may have to hear about.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request was not met.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Error {
    /// The first faults, so that one visit to a sheet mends them all.
    pub diagnostics: Vec<Diagnostic>,
    /// How many more there are.
    pub more: usize,
}

/// The most faults of one code that an error keeps.
const KEPT: usize = 12;

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic], more: 0 }
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.worded(&PLAIN))
    }
}

impl std::error::Error for Error {}

impl Error {
    /// A fault in the request. Nothing was changed.
    pub fn input(text: impl Display) -> Self {
        Code::Request.says(text).into()
    }

    /// A fault that is not the input's.
    pub fn other(text: impl Display) -> Self {
        Code::System.says(text).into()
    }

    /// The same, with more to the remedy of its last fault; see [`Diagnostic::remedy`].
    pub fn remedy(mut self, text: &'static str) -> Self {
        let last = self.diagnostics.pop();
        self.diagnostics.extend(last.map(|last| last.remedy(text)));
        self
    }

    /// The same faults, under another code.
    pub fn coded(mut self, code: Code) -> Self {
        self.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.code = code);
        self
    }

    /// Gathers further faults. Every row runs into a fault of the header, which counts once.
    pub fn push(&mut self, other: Error) {
        self.more += other.more;
        for fault in other.diagnostics {
            if self.diagnostics.iter().filter(|known| known.code == fault.code).count() >= KEPT {
                self.more += 1;
            } else if !self.diagnostics.contains(&fault) {
                self.diagnostics.push(fault);
            }
        }
    }

    /// The value, or nothing once its error is gathered.
    pub fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    /// This error, if it has gathered any fault.
    pub fn into_result(self) -> Result<()> {
        if self.diagnostics.is_empty() { Ok(()) } else { Err(self) }
    }

    /// A line for each fault. A remedy with options is given once, after the last that shares it.
    pub fn worded(&self, spelling: &Spelling) -> String {
        let line = |(at, fault): (usize, &Diagnostic)| {
            let mut fault = fault.clone();
            let option = fault.remedy.iter().position(|it| !matches!(it, crate::Phrase::Text(_)));
            if let Some(start) = option.map(|option| option - 1)
                && self.diagnostics[at + 1..]
                    .iter()
                    .any(|it| it.remedy.ends_with(&fault.remedy[start..]))
            {
                fault.remedy.truncate(start);
            }
            fault.worded(spelling).trim_end().to_owned()
        };
        let more = (self.more > 0).then(|| format!("and {} more", self.more));
        self.diagnostics.iter().enumerate().map(line).chain(more).collect::<Vec<_>>().join("\n")
    }

    /// A file operation failed, as in `Error::file("read", path, &error)`.
    /// A path that leads nowhere is the input's fault.
    pub fn file(action: &str, path: &Path, error: &io::Error) -> Self {
        use io::ErrorKind::*;
        let problem = format!("cannot {action} {}", path.display());
        match error.kind() {
            _ if is_held_elsewhere(error) => Self::other(format!(
                "{problem}: another program, such as Excel, has it open; \
                 close it there and try again"
            )),
            InvalidFilename => Self::input(format!(
                "{problem}: the name is too long, or has a character that is not allowed"
            )),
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

    /// The exit code of a process that ends with this error: 2 if the input is at fault, else 1.
    pub fn exit_code(&self) -> u8 {
        let is_ours =
            |fault: &Diagnostic| matches!(fault.code, Code::Locked | Code::Oracle | Code::System);
        if self.diagnostics.iter().any(is_ours) { 1 } else { 2 }
    }
}

/// Whether this is one of Windows' sharing and lock violations, which have no kind of their own.
pub fn is_held_elsewhere(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(32 | 33))
}
