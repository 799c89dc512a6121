//! Which row is the header, and which of its cells is which name.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::grid::Row;
use super::number;
use diagnostic::wording::nearest;

/// Element symbols that in capitals spell a molecule.
const TWINS: [&str; 6] = ["co", "no", "hf", "cs", "cn", "ho"];

/// What the reader of a sheet hopes to find in it. The default knows nothing.
#[derive(Default)]
pub struct Expected {
    names: Vec<String>,
    /// The table is the one that has any of the first so many names.
    essential: usize,
    /// Positions in `names`, by their folded spelling.
    folded: FxHashMap<String, Vec<usize>>,
    pub(crate) labels: Vec<String>,
    pub(crate) spellings: Vec<super::Spelling>,
}

impl Expected {
    /// A table with some of the `essential` names, perhaps `others`,
    /// and perhaps these labels in its cells.
    pub fn new(essential: &[&str], others: &[&str], labels: Vec<String>) -> Self {
        let mut expected = Expected { labels, ..Expected::default() };
        essential.iter().for_each(|name| expected.add(name));
        expected.essential = expected.names.len();
        others.iter().for_each(|name| expected.add(name));
        expected
    }

    /// The same table, in which some inputs may be spelled in other columns.
    pub fn spelled(mut self, spellings: &[super::Spelling]) -> Self {
        spellings.iter().flat_map(|spelling| spelling.titles()).for_each(|title| self.add(title));
        Self { spellings: spellings.to_vec(), ..self }
    }

    fn add(&mut self, name: &str) {
        let alike = self.folded.entry(fold(name)).or_default();
        if !alike.iter().any(|&known| self.names[known] == name) {
            alike.push(self.names.len());
            self.names.push(name.to_owned());
        }
    }

    pub(crate) fn is_essential(&self, name: &str) -> bool {
        self.names[..self.essential].iter().any(|essential| essential == name)
    }

    fn alike(&self, title: &str) -> &[usize] {
        self.folded.get(&fold(title)).map_or(&[], Vec::as_slice)
    }

    /// The column of each name: by exact spelling, or else by the only title that is like it.
    pub(crate) fn columns(&self, titles: &[String]) -> Result<FxHashMap<String, usize>, Doubt> {
        let mut found: FxHashMap<String, usize> = FxHashMap::default();
        let mut loose = Vec::new();
        for (column, title) in titles.iter().enumerate() {
            let alike = self.alike(title);
            match alike.iter().map(|&name| &self.names[name]).find(|name| *name == title) {
                Some(name) => claim(&mut found, name, column)?,
                None if alike.is_empty() => {}
                None => loose.push((column, title, alike)),
            }
        }
        let exact = found.clone();
        let mut matched = exact.keys().chain(loose.iter().map(|(_, title, _)| *title));
        let all_capitals = !matched.any(|title| title.contains(char::is_lowercase));
        for (column, title, alike) in loose {
            let open = alike
                .iter()
                .map(|&name| &self.names[name])
                .filter(|name| !exact.contains_key(*name));
            let fitting: Vec<_> =
                open.filter(|name| all_capitals || !are_twins(title, name)).collect();
            match fitting[..] {
                [] => {}
                [name] => claim(&mut found, name, column)?,
                _ => {
                    return Err(Doubt::Either {
                        column,
                        names: fitting.into_iter().cloned().collect(),
                    });
                }
            }
        }
        Ok(found)
    }
}

/// Why a header cannot be matched to the names.
pub(crate) enum Doubt {
    Twice { name: String, columns: [usize; 2] },
    Either { column: usize, names: Vec<String> },
}

fn claim(found: &mut FxHashMap<String, usize>, name: &str, column: usize) -> Result<(), Doubt> {
    match found.insert(name.to_owned(), column) {
        Some(first) => Err(Doubt::Twice { name: name.to_owned(), columns: [first, column] }),
        None => Ok(()),
    }
}

/// Cobalt and carbon monoxide: two things, not one name in two cases.
fn are_twins(title: &str, name: &str) -> bool {
    TWINS.contains(&fold(name).as_str())
        && title.starts_with(char::is_uppercase)
        && name.starts_with(char::is_uppercase)
}

/// A name without its letter case, spaces and underscores.
pub fn fold(name: &str) -> String {
    let counts = |letter: &char| !letter.is_whitespace() && *letter != '_';
    if name.is_ascii() {
        return name.chars().filter(counts).map(|letter| letter.to_ascii_lowercase()).collect();
    }
    // Through capitals, so that ß meets SS.
    name.nfkc().filter(counts).flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

/// Whether `title` is `name` with a unit, as `Yield (%)` and `% yield` are for `yield`.
pub fn adds_unit(title: &str, name: &str) -> bool {
    let (title, name) = (fold(title), fold(name));
    let unit = title.strip_prefix(&name).unwrap_or_default();
    title.strip_prefix('%') == Some(&name)
        || unit.starts_with(['(', '[', '/', ',', '%', '°'])
        || ["in%", "pct", "percent"].contains(&unit)
}

/// The title that was most likely meant as `name`.
pub(crate) fn likely<'a>(name: &str, titles: &[&'a str]) -> Option<&'a str> {
    let with_unit = titles.iter().copied().find(|title| adds_unit(title, name));
    with_unit.or_else(|| nearest(name, titles.iter().copied()))
}

/// A row that may be the header.
pub(crate) struct Header {
    /// Among the rows that are not empty.
    pub index: usize,
    pub titles: Vec<String>,
    /// How many of the expected names it has.
    pub found: usize,
    has_essential: bool,
}

impl Header {
    /// Whether it heads the table that is wanted, not just a remark that has one of its names.
    pub fn fits(&self, expected: &Expected) -> bool {
        self.has_essential
            && self.found >= expected.essential.min(1) + usize::from(expected.names.len() > 1)
    }
}

/// The first row that has most of the expected names.
pub(crate) fn by_names(top: &[Row], expected: &Expected) -> Option<Header> {
    let is_name = |text: &str| !expected.alike(text).is_empty();
    let candidates =
        (0..top.len()).rev().filter(|&index| top[index].filled().any(|(_, text)| is_name(text)));
    let headers = candidates.map(|index| {
        let titles = titles(top, index, |lower, upper| {
            lower.is_empty() || (is_name(upper) && !is_name(lower) && !number::is_number(lower))
        });
        let mut names: Vec<usize> =
            titles.iter().flat_map(|title| expected.alike(title)).copied().collect();
        names.sort_unstable();
        names.dedup();
        let has_essential = names.first().is_some_and(|&name| name < expected.essential);
        Header { index, titles, found: names.len(), has_essential }
    });
    // Width decides between a line such as "yield: in percent" and the header below it.
    headers.max_by_key(|header| {
        (header.found, header.titles.iter().filter(|title| !title.is_empty()).count())
    })
}

/// For a sheet whose names are not known: the first row with most different words in it.
pub(crate) fn by_shape(top: &[Row]) -> Option<Header> {
    let words = |index: usize| {
        let words =
            top[index].filled().map(|(_, text)| text).filter(|text| !number::is_number(text));
        words.collect::<rustc_hash::FxHashSet<_>>().len()
    };
    let index =
        (0..top.len()).rev().max_by_key(|&index| words(index)).filter(|&index| words(index) > 0)?;
    Some(Header {
        index,
        titles: titles(top, index, |lower, _| lower.is_empty()),
        found: 0,
        has_essential: false,
    })
}

/// The row right above the header, unless it is just a title.
pub(crate) fn upper_row<'a>(top: &'a [Row], index: usize) -> Option<&'a Row<'a>> {
    top[..index]
        .last()
        .filter(|upper| upper.number + 1 == top[index].number && upper.filled().count() > 1)
}

/// A header of two rows has some titles in the upper one, merged downwards.
fn titles(top: &[Row], index: usize, take_upper: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let lower = &top[index];
    let upper = upper_row(top, index);
    let width = lower.fields.len().max(upper.map_or(0, |upper| upper.fields.len()));
    let title = |column| match upper.map(|upper| upper.text(column)) {
        Some(above) if take_upper(lower.text(column), above) => above,
        _ => lower.text(column),
    };
    (0..width).map(|column| title(column).to_owned()).collect()
}
