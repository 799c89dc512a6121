//! The copy that OneDrive, Dropbox and their like keep when two computers have written to one
//! journal.

use std::fs;
use std::path::Path;

use super::FILE_NAME;
use crate::{Code, Diagnostic};

/// Points out a copy beside the journal that holds entries which the journal lacks.
pub(super) fn find(folder: &Path, journal: &[u8]) -> Option<Diagnostic> {
    let names =
        fs::read_dir(folder).ok()?.flatten().filter_map(|it| it.file_name().into_string().ok());
    let is_copy = |name: &String| {
        let name = name.to_lowercase();
        name != FILE_NAME && name.starts_with("journal") && name.ends_with(".jsonl")
    };
    let mut copies = Vec::from_iter(names.filter(is_copy));
    copies.sort();
    copies.into_iter().find_map(|name| {
        let copy = fs::read(folder.join(&name)).ok().filter(|copy| !begins_with(journal, copy))?;
        let fault = Code::Journal.says(format!(
            "`{name}` in {} has entries that the journal lacks, \
             as when a synced folder was used on two computers at once",
            folder.display()
        ));
        Some(fault.remedy(match begins_with(&copy, journal) {
            true => {
                "it has all of the journal's too, \
                 so rename it to journal.jsonl in the journal's place"
            }
            false => {
                "move it into a new folder and call it journal.jsonl there. <export> with {dir} \
                 then lists its results; tell those that are missing here, without their ids."
            }
        }))
    })
}

/// Line by line, since git may have changed the line breaks of one.
fn begins_with(whole: &[u8], start: &[u8]) -> bool {
    let mut whole = lines(whole);
    lines(start).all(|line| whole.next() == Some(line))
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}
