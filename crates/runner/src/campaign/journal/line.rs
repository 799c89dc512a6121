//! One line of the journal: a JSON object whose last key, `crc`, is the CRC-32 of all before it.

use serde::{Deserialize, Serialize};

use crate::campaign::{Entry, Id};

/// The format that this version writes, and the newest that it reads.
pub const FORMAT: u64 = 1;

const CHECKSUM_KEY: &[u8] = br#","crc":""#;
/// The key, eight hexadecimal digits and `"}`.
const CHECKSUM_LENGTH: usize = CHECKSUM_KEY.len() + 10;

/// The first line.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: u64,
    /// Above 1 after `--fresh`, so that an old sheet cannot answer a new recipe.
    #[serde(default)]
    pub first_id: Id,
}

/// Adds a value and its line break to `text`.
pub fn write(value: &impl Serialize, text: &mut Vec<u8>) -> serde_json::Result<()> {
    let start = text.len();
    serde_json::to_writer(&mut *text, value)?;
    text.pop();
    let checksum = checksum(&text[start..]);
    text.extend(checksum);
    text.push(b'\n');
    Ok(())
}

fn checksum(body: &[u8]) -> Vec<u8> {
    [CHECKSUM_KEY, format!("{:08x}\"}}", crc32fast::hash(body)).as_bytes()].concat()
}

/// Reads a line without its line break. One with no checksum was mended by hand, and is trusted.
pub fn read<T: for<'a> Deserialize<'a>>(line: &mut [u8]) -> Result<T, String> {
    let mut end = line.len();
    if let Some(body) =
        end.checked_sub(CHECKSUM_LENGTH).filter(|&body| line[body..].starts_with(CHECKSUM_KEY))
    {
        if line[body..] != checksum(&line[..body]) {
            return Err("it does not match its checksum".into());
        }
        line[body] = b'}';
        end = body + 1;
    }
    serde_json::from_slice(&line[..end])
        .map_err(|error| error.to_string().replace("at line 1 column", "at column"))
}

/// An entry, and the line that it stands on.
pub struct Numbered {
    pub line: usize,
    pub entry: Entry,
}
