//! The journal on disk: JSON lines that are only ever appended, by one writer at a time.

mod conflict;
mod line;
mod lock;
mod read;

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::{Entry, Id};
use crate::{Code, Diagnostic, Error, Result};
pub use line::Numbered;
use line::{Chain, FORMAT, Header};
use lock::Lock;
use sheet::sync_folder_of;

pub const FILE_NAME: &str = "journal.jsonl";

pub struct Journal {
    folder: PathBuf,
    access: Arc<Mutex<Access>>,
    end: End,
    /// The next append first moves the present file out of the way.
    starts_afresh: bool,
    pub first_id: Id,
    pub notices: Vec<Diagnostic>,
}

enum Access {
    Read,
    /// A campaign that has no folder yet takes its lock with its first entry.
    Write(Option<Lock>),
    /// Entries are accepted and not kept.
    Discard,
}

/// Takes a campaign's right to write away from another thread, which may be deep in a fit.
pub struct Revoker(Weak<Mutex<Access>>);

impl Revoker {
    /// Waits for an entry that is being written, and frees the lock. No entry follows.
    pub fn revoke(&self) {
        if let Some(access) = self.0.upgrade() {
            *access.lock().unwrap_or_else(PoisonError::into_inner) = Access::Read;
        }
    }
}

/// How the file ended when it was last read or written.
#[derive(Default)]
struct End {
    /// Bytes of finished entries.
    length: u64,
    /// The last entry is whole but for its line break.
    lacks_break: bool,
    /// What follows the finished entries.
    torn: Vec<u8>,
    chain: Chain,
}

impl Journal {
    pub fn reader(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            access: Arc::new(Access::Read.into()),
            end: End::default(),
            starts_afresh: false,
            first_id: 1,
            notices: Vec::new(),
        }
    }

    pub fn writer(folder: &Path) -> Result<Self> {
        let lock = folder.exists().then(|| Lock::take(folder)).transpose()?;
        Ok(Self { access: Arc::new(Access::Write(lock).into()), ..Self::reader(folder) })
    }

    pub fn revoker(&self) -> Revoker {
        Revoker(Arc::downgrade(&self.access))
    }

    pub fn discarding() -> Self {
        Self { access: Arc::new(Access::Discard.into()), ..Self::reader(Path::new("")) }
    }

    fn path(&self) -> PathBuf {
        self.folder.join(FILE_NAME)
    }

    /// From the next append on, the journal is a new one. Until then the old one stays.
    pub fn start_afresh(&mut self, first_id: Id) {
        self.starts_afresh = self.end.length > 0;
        self.first_id = first_id;
    }

    /// Returns once the entries are on disk. After an error, the journal holds what it held before.
    pub fn append(&mut self, entries: &[Entry]) -> Result<()> {
        let access = Arc::clone(&self.access);
        let mut access = access.lock().unwrap_or_else(PoisonError::into_inner);
        match &mut *access {
            Access::Read => return Err(Error::other("this campaign was opened only for reading")),
            Access::Write(lock @ None) => *lock = Some(Lock::take(&self.folder)?),
            Access::Write(Some(_)) => {}
            Access::Discard => return Ok(()),
        }
        let kept = if self.starts_afresh { 0 } else { self.end.length };
        let mut text = Vec::new();
        let mut chain = if kept == 0 { Chain::default() } else { self.end.chain.clone() };
        if kept > 0 && self.end.lacks_break {
            text.push(b'\n');
        }
        if !chain.is_linked {
            let header = Header { format: FORMAT, first_id: self.first_id };
            chain.write(&header, &mut text).map_err(Error::other)?;
        }
        entries.iter().try_for_each(|entry| chain.write(entry, &mut text)).map_err(Error::other)?;
        let written = if self.starts_afresh { self.replace(&text) } else { self.extend(&text) };
        written.map_err(|error| {
            Error::other(format!(
                "{}. Nothing was recorded.",
                Error::file("write", &self.path(), &error)
            ))
        })?;
        self.end = End { length: kept + text.len() as u64, chain, ..End::default() };
        self.starts_afresh = false;
        Ok(())
    }

    fn extend(&mut self, text: &[u8]) -> io::Result<()> {
        let length = self.end.length;
        // Windows cannot shorten a file that is open only for appending.
        let mut file = File::options().create(length == 0).write(true).open(self.path())?;
        if file.metadata()?.len() != length + self.end.torn.len() as u64 {
            return Err(io::Error::other(
                "another program has changed it since it was read; try again",
            ));
        }
        if !self.end.torn.is_empty() {
            let aside = self.unused(|number| format!("torn-{number}.txt"));
            write_durably(&aside, &self.end.torn)?;
            file.set_len(length)?;
            self.end.torn.clear();
            self.notices.push(
                Code::Journal
                    .says(format!("The incomplete line was set aside in {}.", aside.display())),
            );
        }
        if length == 0 {
            sync_folder_of(&self.path());
            sync_folder_of(&self.folder);
        }
        file.seek(SeekFrom::Start(length))?;
        file.write_all(text).and_then(|()| file.sync_data()).inspect_err(|_| {
            // If this fails too, what is left is a torn line, which the next reader ignores.
            file.set_len(length).ok();
        })
    }

    /// The old journal is copied, not moved, so that there is a whole journal at every moment.
    fn replace(&mut self, text: &[u8]) -> io::Result<()> {
        let aside = self.unused(|number| format!("set-aside-{number}"));
        fs::create_dir(&aside)?;
        write_durably(&aside.join(FILE_NAME), &fs::read(self.path())?)?;
        let staged = self.path().with_extension("new");
        write_durably(&staged, text)?;
        fs::rename(staged, self.path())?;
        sync_folder_of(&self.path());
        self.notices.push(
            Code::Journal
                .says(format!("The old state was set aside in {}", aside.display()))
                .remedy("{dir} opens it."),
        );
        Ok(())
    }

    fn unused(&self, name: impl Fn(usize) -> String) -> PathBuf {
        let mut number = 1;
        while self.folder.join(name(number)).exists() {
            number += 1;
        }
        self.folder.join(name(number))
    }
}

fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    sync_folder_of(path);
    Ok(())
}
