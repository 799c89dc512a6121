//! Bytes to text, in the encoding that chardetng finds.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The detector is slow once a byte is not ASCII, so it sees only this many from there on.
const SAMPLE_BYTES: usize = 1 << 20;
/// The region to favour where the letters are few. Without one, the µ of `µL` is taken for Chinese.
const WESTERN_EUROPE: &[u8] = b"de";

/// A file's text and encoding, or why it has none.
pub fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, &'static Encoding), String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    detector.feed(&bytes[..end], end == bytes.len());
    let (text, encoding, is_malformed) =
        detector.guess(Some(WESTERN_EUROPE), Utf8Detection::Allow).decode(bytes);
    if is_malformed {
        let line = 1 + text.lines().take_while(|line| !line.contains('\u{fffd}')).count();
        let encoding = encoding.name();
        return Err(format!("line {line} is not in {encoding}, as the rest is; save it as UTF-8"));
    }
    Ok((text, encoding))
}
