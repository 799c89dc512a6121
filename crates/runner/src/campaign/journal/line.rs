//! One line of the journal: a JSON object that ends in its `link` to the line before and in `crc`,
//! the CRC-32 of all before that key.

use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::campaign::{Entry, Id};

/// The format that this version writes, and the newest that it reads.
pub const FORMAT: u64 = 2;

const LINK_KEY: &[u8] = br#","link":{"#;
const CHECKSUM_KEY: &[u8] = br#","crc":""#;
/// The key, eight hexadecimal digits and `"}`.
const CHECKSUM_LENGTH: usize = CHECKSUM_KEY.len() + 10;

/// The first line, and the line from which an older journal goes on in a newer format.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: u64,
    /// Above 1 after `--fresh`, so that ids go on counting.
    #[serde(default)]
    pub first_id: Id,
}

/// An entry, and the line that it stands on.
pub struct Numbered {
    pub line: usize,
    pub entry: Entry,
}

#[derive(Serialize, Deserialize)]
struct Link {
    line: usize,
    /// The checksum of the line before, if it had one.
    after: Option<String>,
    time: String,
}

/// Why a line cannot be taken.
pub enum Flaw {
    /// Its own bytes are wrong.
    Damaged(String),
    /// It is whole, but was not written after the line above it.
    Misplaced(String),
    /// It is whole, but holds something that this version does not know.
    Unknown(String),
}

/// The last line so far, to which the next is tied.
#[derive(Clone, Default)]
pub struct Chain {
    lines: usize,
    checksum: Option<String>,
    /// Whether lines have links, as they do from format 2 on.
    pub is_linked: bool,
}

fn checksum(body: &[u8]) -> String {
    format!("{:08x}", crc32fast::hash(body))
}

impl Chain {
    /// Adds a value and its line break to `text`.
    pub fn write(&mut self, value: &impl Serialize, text: &mut Vec<u8>) -> serde_json::Result<()> {
        let start = text.len();
        serde_json::to_writer(&mut *text, value)?;
        text.pop();
        text.extend(&LINK_KEY[..LINK_KEY.len() - 1]);
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let link = Link { line: self.lines + 1, after: self.checksum.take(), time };
        serde_json::to_writer(&mut *text, &link)?;
        let sum = checksum(&text[start..]);
        text.extend([CHECKSUM_KEY, sum.as_bytes(), b"\"}\n"].concat());
        *self = Self { lines: link.line, checksum: Some(sum), is_linked: true };
        Ok(())
    }

    /// Reads a line without its line break. One with no checksum was mended by hand, and is
    /// trusted.
    pub fn read<T: DeserializeOwned>(&mut self, line: &mut [u8]) -> Result<T, Flaw> {
        let words =
            |error: serde_json::Error| error.to_string().replace("at line 1 column", "at column");
        let checked = line.len().checked_sub(CHECKSUM_LENGTH);
        let checked = checked.filter(|&body| line[body..].starts_with(CHECKSUM_KEY));
        let sum = checked.map(|body| checksum(&line[..body]));
        if sum.as_ref().is_some_and(|sum| !line.ends_with(format!("{sum}\"}}").as_bytes())) {
            return Err(Flaw::Damaged("it does not match its checksum".into()));
        }
        let object = line.strip_suffix(b"}").map(<[u8]>::len);
        let mut end = checked.or(object).ok_or(Flaw::Damaged("it is cut short".into()))?;
        let mut link = None;
        if let Some(start) = memchr::memmem::rfind(&line[..end], LINK_KEY) {
            let text = &line[start + LINK_KEY.len() - 1..end];
            link = Some(serde_json::from_slice(text).map_err(|error| Flaw::Damaged(words(error)))?);
            end = start;
        }
        if sum.is_some() {
            self.admit(link.as_ref()).map_err(Flaw::Misplaced)?;
        }
        line[end] = b'}';
        let flaw = if sum.is_some() { Flaw::Unknown } else { Flaw::Damaged };
        let value = serde_json::from_slice(&line[..=end]).map_err(|error| flaw(words(error)))?;
        self.is_linked |= link.is_some();
        (self.lines, self.checksum) = (link.map_or(self.lines + 1, |link| link.line), sum);
        Ok(value)
    }

    fn admit(&self, link: Option<&Link>) -> Result<(), String> {
        match link {
            None if self.is_linked => Err("it is of an older format than the line above it".into()),
            Some(Link { line, .. }) if *line != self.lines + 1 => {
                Err(format!("it was written as line {line}, and follows line {}", self.lines))
            }
            Some(Link { after: Some(after), .. })
                if self.checksum.as_ref().is_some_and(|sum| sum != after) =>
            {
                Err("it was written after another line than the one above it".into())
            }
            _ => Ok(()),
        }
    }
}
