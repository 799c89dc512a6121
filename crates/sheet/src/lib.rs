//! Sheets, in and out: CSV, TSV and workbooks.
//!
//! Reading goes from bytes to cells (`source`, `encoding`, `separated`, `workbook`, `grid`), from
//! cells to a table (`header`, `clutter`, `read`), and from a table to meaning (`amount`, `label`,
//! `spelling`).

mod amount;
mod bench_sheet;
mod clutter;
mod descriptors;
mod draft;
mod encoding;
mod grid;
mod header;
mod label;
mod missing;
mod number;
mod read;
mod separated;
mod source;
mod spelling;
mod table;
mod view;
mod workbook;
mod write;

pub use bench_sheet::workbook;
pub use descriptors::read_descriptors;
pub use draft::{Draft, Overwrite, check_name, sync_folder_of};
pub use encoding::decode;
pub use grid::{MAX_COLUMNS, Row};
pub use header::{Expected, adds_unit, fold};
pub use label::{appearance, choice, failure, is_blank, is_pending, is_vacant};
pub use number::{is_number, shifted, strip_percent};
pub use read::Sheet;
pub use source::Source;
pub use spelling::Spelling;
pub use table::{Cell, Style, Table};
pub use write::{Format, Lines, byte_order_mark, check_target, draft, to_csv, write};
