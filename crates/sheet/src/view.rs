//! What calamine does not say of a workbook: what is hidden, and whether formulas were calculated.

use std::io::{BufReader, Cursor};
use std::ops::Range;

use quick_xml::events::Event;

use super::source::Unreadable;

/// The parts of a worksheet that are out of sight.
#[derive(Clone, Default)]
pub(crate) struct Hidden {
    /// Rising, and counted from 1.
    pub rows: Vec<u32>,
    pub columns: Vec<Range<usize>>,
}

/// An element's attributes, by their names without a prefix.
type Attributes<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Calls `visit` for each element of one part of the workbook.
fn scan(
    bytes: &[u8],
    part: &str,
    mut visit: impl FnMut(&str, Attributes),
) -> Result<(), Unreadable> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(archive.by_name(part)?));
    let mut buffer = Vec::new();
    loop {
        match reader.read_event_into(&mut buffer)? {
            Event::Eof => return Ok(()),
            Event::Start(element) | Event::Empty(element) => {
                visit(element.local_name().as_ref(), &|name| {
                    let mut all = element.attributes().flatten();
                    let found = all.find(|it| it.key.local_name().as_ref() == name)?;
                    Some(quick_xml::escape::unescape(&found.value).ok()?.into_owned())
                });
            }
            _ => {}
        }
        buffer.clear();
    }
}

fn is_set(value: Option<String>) -> Option<bool> {
    value.map(|value| value == "1" || value == "true")
}

/// What is hidden on a worksheet,
/// and whether the program that saved it left formulas to be calculated.
pub(crate) fn read(bytes: &[u8], worksheet: &str) -> Result<(Hidden, bool), Unreadable> {
    let (mut id, mut is_uncalculated, mut part) = (None, false, String::new());
    scan(bytes, "xl/workbook.xml", |element, get| match element {
        "sheet" if get("name").as_deref() == Some(worksheet) => id = get("id"),
        "calcPr" => {
            is_uncalculated = is_set(get("fullCalcOnLoad")) == Some(true)
                || is_set(get("calcOnSave")) == Some(false)
                || is_set(get("calcCompleted")) == Some(false)
        }
        _ => {}
    })?;
    scan(bytes, "xl/_rels/workbook.xml.rels", |_, get| {
        if let Some(target) = get("Target").filter(|_| get("Id") == id) {
            part = format!("xl/{}", target.trim_start_matches('/').trim_start_matches("xl/"));
        }
    })?;
    let (mut hidden, mut row) = (Hidden::default(), 0_u32);
    scan(bytes, &part, |element, get| {
        let number = |name| get(name).and_then(|value| value.parse::<f64>().ok());
        let is_hidden = |size| is_set(get("hidden")) == Some(true) || number(size) == Some(0.0);
        if element == "row" {
            row = number("r").map_or(row.saturating_add(1), |row| row as u32);
            hidden.rows.extend(is_hidden("ht").then_some(row));
        } else if element == "col" && is_hidden("width") {
            let ends = number("min").zip(number("max"));
            hidden.columns.extend(ends.map(|(first, last)| (first - 1.0) as usize..last as usize));
        }
    })?;
    hidden.rows.sort_unstable();
    Ok((hidden, is_uncalculated))
}
