//! Ids as users see them: `hcn-0042-kqm`.
//!
//! The letters come from the number and from a key that no other campaign has. So another
//! campaign's id, or a mistyped one, answers no recipe. Ids from format 1 have no letters.

use super::Id;

/// No vowels, so that they spell no word, and no `l`, which reads as 1.
const LETTERS: &[u8; 19] = b"bcdfghjkmnpqrstvwxz";

pub(super) fn spelled(name: &str, id: Id, key: Option<u32>) -> String {
    let Some(key) = key else {
        return format!("{name}-{id:04}");
    };
    // A CRC is linear, and the product keeps two keys from agreeing on many ids at once.
    let mixed = (id ^ u64::from(key) << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = crc32fast::hash(&mixed.to_le_bytes()) as usize;
    let letters = [1, 19, 19 * 19].map(|place| char::from(LETTERS[hash / place % 19]));
    format!("{name}-{id:04}-{}", String::from_iter(letters))
}

/// The name, the number and any letters of a text that has the form of an id.
pub(super) fn parts(text: &str) -> Option<(&str, Id, Option<&str>)> {
    let (rest, last) = text.trim().rsplit_once('-')?;
    if let Ok(id) = last.parse() {
        return Some((rest, id, None));
    }
    let (name, number) = rest.rsplit_once('-')?;
    let is_letters = last.len() == 3 && last.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_letters.then_some((name, number.parse().ok()?, Some(last)))
}
