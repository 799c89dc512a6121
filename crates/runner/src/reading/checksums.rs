//! What an oracle's files hold, so that an edited script or table counts as another oracle.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use sheet::{Row, Sheet};

use crate::Result;
use crate::config::Settings;

/// By file, the checksums of its parts. Files that cannot be read are left out.
pub(crate) fn contents(settings: &Settings) -> BTreeMap<String, Vec<u32>> {
    let Some(oracle) = &settings.oracle else {
        return BTreeMap::new();
    };
    let parts = |file: &str| match oracle.table {
        Some(_) => row_checksums(&settings.home.join(file), settings).ok(),
        None => Some(vec![checksum(&settings.home.join(file)).ok()?]),
    };
    oracle.files().into_iter().filter_map(|(file, _)| Some((file.clone(), parts(&file)?))).collect()
}

/// Carriage returns do not count, as git adds and removes them.
pub(crate) fn checksum(path: &Path) -> io::Result<u32> {
    // Opening a pipe would hang.
    let file = path.is_file().then(|| File::open(path)).ok_or(io::ErrorKind::NotFound)??;
    let (mut reader, mut sum) = (BufReader::with_capacity(1 << 16, file), crc32fast::Hasher::new());
    while let bytes @ [_, ..] = reader.fill_buf()? {
        let length = bytes.len();
        bytes.split(|&byte| byte == b'\r').for_each(|piece| sum.update(piece));
        reader.consume(length);
    }
    Ok(sum.finalize())
}

/// A checksum of each row, whatever the order of rows and columns and the spelling of numbers.
fn row_checksums(path: &Path, settings: &Settings) -> Result<Vec<u32>> {
    let sheet = Sheet::open(
        path.into(),
        &super::results(&settings.objectives, &[], settings.space.columns()),
    )?;
    let titles: Vec<u32> =
        sheet.titles.iter().map(|title| crc32fast::hash(sheet::fold(title).as_bytes())).collect();
    let of_row = |row: Row| {
        let of_cell = |(column, text): (usize, &str)| {
            let mut sum = crc32fast::Hasher::new_with_initial(titles[column]);
            match sheet.amount(&row, column, |_| true) {
                Ok(amount) => sum.update(&amount.value.to_le_bytes()),
                Err(_) => sum.update(text.as_bytes()),
            }
            sum.finalize()
        };
        let mut cells: Vec<_> = row.filled().map(of_cell).map(u32::to_le_bytes).collect();
        cells.sort_unstable();
        crc32fast::hash(cells.as_flattened())
    };
    let mut sums: Vec<u32> = sheet.rows().map(of_row).collect();
    sums.sort_unstable();
    Ok(sums)
}
