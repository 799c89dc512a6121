//! Reading a journal. Only its last line can be unfinished, and then it has no line break.

use std::io::ErrorKind;

use super::line::{FORMAT, Flaw, Header, Numbered};
use super::{Access, End, Journal, conflict};
use crate::{Code, Error, Result};

impl Journal {
    /// Every finished entry. This changes nothing on disk.
    pub fn read(&mut self) -> Result<Vec<Numbered>> {
        let path = self.path();
        let text = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            text => text.map_err(|error| Error::file("read", &path, &error))?,
        };
        if let Some(conflict) = conflict::find(&self.folder, &text) {
            // A batch that ignored the other computer's would repeat its experiments.
            match self.access.lock().as_deref() {
                Ok(Access::Read) => self.notices.push(conflict),
                _ => return Err(conflict.into()),
            }
        }
        self.end = End::default();
        let mut entries = Vec::new();
        let (mut rest, mut buffer, mut number) = (&text[..], Vec::new(), 0);
        while !rest.is_empty() {
            number += 1;
            let (whole, after) =
                rest.split_at(memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1));
            let finished = whole.ends_with(b"\n");
            whole
                .strip_prefix("\u{feff}".as_bytes())
                .unwrap_or(whole)
                .trim_ascii()
                .clone_into(&mut buffer);
            let outcome = if number == 1 || buffer.starts_with(br#"{"format""#) {
                self.refuse_newer(&buffer)?;
                let header = self.end.chain.read(&mut buffer);
                header.map(|header: Header| self.first_id = header.first_id.max(1))
            } else if buffer.is_empty() {
                Ok(())
            } else {
                let entry = self.end.chain.read(&mut buffer);
                entry.map(|entry| entries.push(Numbered { line: number, entry }))
            };
            match outcome {
                Ok(()) => {
                    self.end.length += whole.len() as u64;
                    self.end.lacks_break = !finished;
                }
                Err(Flaw::Misplaced(fault)) => return Err(self.misplaced(number, &fault)),
                Err(Flaw::Unknown(fault)) => return Err(self.unknown(number, &fault)),
                Err(Flaw::Damaged(fault)) if finished => return Err(self.damaged(number, &fault)),
                Err(Flaw::Damaged(_)) => {
                    self.end.torn = whole.to_vec();
                    self.notices.push(Code::Journal.says(format!(
                        "warning: line {number} of {} is incomplete, as when writing is cut short, \
                         and is ignored. If it was a `tell`, tell that sheet again.",
                        path.display()
                    )));
                }
            }
            rest = after;
        }
        Ok(entries)
    }

    /// A newer format may differ in everything but this one key, so it is read first.
    fn refuse_newer(&self, header: &[u8]) -> Result<()> {
        let header: serde_json::Value = serde_json::from_slice(header).unwrap_or_default();
        match header["format"].as_u64() {
            Some(format) if format > FORMAT => Err(Error::from(Code::Journal.says(format!(
                "{} is in the newer format {format}, and this runner reads format {FORMAT}; \
                 upgrade runner",
                self.path().display()
            )))),
            _ => Ok(()),
        }
    }

    fn misplaced(&self, line: usize, fault: &str) -> Error {
        Error::from(Code::Journal.says(format!(
            "line {line} of {} is out of place: {fault}. \
             A line was lost, or two copies of the journal were merged.\n\
             Nothing was changed. Restore one whole copy from a backup or from git, \
             and tell the later sheets again.",
            self.path().display()
        )))
    }

    fn unknown(&self, line: usize, fault: &str) -> Error {
        Error::from(Code::Journal.says(format!(
            "line {line} of {} was written by a newer runner ({fault}); upgrade runner",
            self.path().display()
        )))
    }

    /// The refusal of a line that cannot be right.
    pub fn damaged(&self, line: usize, fault: &str) -> Error {
        Error::from(Code::Journal.says(format!(
            "line {line} of {} is damaged: {fault}.\n\
             Nothing was changed. Restore the file from a backup or from git, \
             or mend that line by hand and remove its \"crc\" key.",
            self.path().display()
        )))
    }
}
