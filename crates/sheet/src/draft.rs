//! Writing a file whole or not at all, and never over someone's work unless asked to.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use diagnostic::{Code, Error, Result};

/// Whether a file that is already there may be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    /// Refuse: the file may hold results.
    Never,
    /// Replace it.
    Force,
}

impl Overwrite {
    /// What a request's `force` asks for.
    pub fn forced(force: bool) -> Self {
        if force { Overwrite::Force } else { Overwrite::Never }
    }
}

/// A file that takes its name only once it is complete. Dropped before that, it leaves nothing
/// behind.
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
    overwrite: Overwrite,
}

impl Draft {
    /// An empty draft beside `path`.
    pub fn new(path: &Path, overwrite: Overwrite) -> Result<Draft> {
        let shown = path.display();
        check_name(path)?;
        if path.is_dir() {
            return Err(Error::input(format!("{shown} is a folder; give the name of a file")));
        }
        if overwrite == Overwrite::Never && path.exists() {
            let fault = Code::Exists.says(format!("{shown} already exists and may hold your work"));
            return Err(fault.remedy("choose another name, or add {force} to replace it").into());
        }
        // A file that Excel holds is refused now, before a batch is recorded that has no sheet.
        if cfg!(windows) && path.exists() {
            File::options()
                .write(true)
                .open(path)
                .map_err(|error| Error::file("write", path, &error))?;
        }
        // Made as any new file is, not private as temporary files are: colleagues open it on a
        // shared drive.
        let file =
            tempfile::Builder::new().make_in(folder_of(path), |draft| File::create_new(draft));
        let file = file.map_err(|error| Error::file("write", path, &error))?;
        Ok(Draft { file, path: path.to_owned(), overwrite })
    }

    /// Adds to the draft.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file
            .as_file_mut()
            .write_all(bytes)
            .map_err(|error| Error::file("write", &self.path, &error))
    }

    /// Adds the last bytes, and gives the draft its name.
    pub fn finish(mut self, bytes: &[u8]) -> Result<()> {
        self.append(bytes)?;
        self.place()
    }

    /// Gives the draft its name.
    pub fn place(self) -> Result<()> {
        self.file.as_file().sync_all().map_err(|error| Error::file("write", &self.path, &error))?;
        let placed = match self.overwrite {
            Overwrite::Force => self.file.persist(&self.path),
            Overwrite::Never => self.file.persist_noclobber(&self.path),
        };
        placed.map_err(|refusal| Error::file("write", &self.path, &refusal.error))?;
        sync_folder_of(&self.path);
        Ok(())
    }
}

/// On Windows, refuses a name that would mean a device or a part of another file.
pub fn check_name(path: &Path) -> Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match cfg!(windows) && is_reserved(&name) {
        true => {
            Err(Error::input(format!("Windows allows no file named {name}; choose another name")))
        }
        false => Ok(()),
    }
}

fn is_reserved(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
        || port.is_some_and(|number| number.chars().count() == 1 && "123456789¹²³".contains(number))
        || name.contains(['<', '>', ':', '"', '|', '?', '*'])
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes a new name survive a power cut. Windows and some network file systems cannot do this.
pub fn sync_folder_of(path: &Path) {
    File::open(folder_of(path)).and_then(|folder| folder.sync_all()).ok();
}
