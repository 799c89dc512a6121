//! Bytes to text, in the encoding that chardetng finds.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, WINDOWS_1252};

/// The detector is slow once a byte is not ASCII, so it sees only this many from there on.
const SAMPLE_BYTES: usize = 1 << 20;

/// A file's text and encoding. A lone µ says too little of its code page, so Western letters in
/// `expected`, some text that the file should have, tell the detector to favour Western Europe's.
pub(crate) fn decode<'a>(bytes: &'a [u8], expected: &str) -> (Cow<'a, str>, &'static Encoding) {
    let is_western = !expected.is_ascii() && !WINDOWS_1252.encode(expected).2;
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    let guess = detector.guess(is_western.then_some(b"de"), Utf8Detection::Allow);
    let (text, encoding, _) = guess.decode(bytes);
    (text, encoding)
}
