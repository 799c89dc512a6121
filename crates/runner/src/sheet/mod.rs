//! Sheets, in and out: CSV, TSV and workbooks.
//!
//! Reading goes from bytes to cells (`source`, `encoding`, `separated`, `workbook`, `grid`), from cells to a table (`header`,
//! `clutter`, `read`), and from a table to meaning (`amount`, `label`, `recipes`, `outcomes`).

mod amount;
mod bench_sheet;
mod clutter;
mod descriptors;
mod draft;
mod encoding;
mod fault;
mod grid;
mod header;
mod label;
mod measured;
mod number;
mod outcomes;
mod read;
mod recipes;
mod separated;
mod source;
mod spelling;
mod table;
mod view;
mod workbook;
mod write;

pub use descriptors::read_descriptors;
pub(crate) use draft::sync_folder_of;
pub use draft::{Draft, Overwrite};
pub(crate) use encoding::decode;
pub(crate) use fault::{Faults, quoted};
pub use grid::MAX_COLUMNS;
pub(crate) use grid::{Row, letters};
pub(crate) use header::{Expected, fold};
pub(crate) use label::{appearance, failure, is_pending, is_vacant};
pub use measured::read_measured;
pub(crate) use measured::row_checksums;
pub(crate) use number::{is_number, shifted};
pub(crate) use outcomes::{Outcome, OutcomeColumns};
pub(crate) use read::Sheet;
pub(crate) use recipes::RecipeColumns;
pub use source::Source;
pub use spelling::Spelling;
pub use table::{Cell, Style, Table};
pub(crate) use write::{Format, Lines, byte_order_mark};
pub use write::{check_target, draft, to_csv, write};
