//! Columns that together spell one input: flags of 0 and 1, and slots such as M1, M2 and M3.

use indexmap::{IndexMap, IndexSet};

use super::mixtures::Mixture;
use super::survey::{Cells, Column};
use sheet::is_vacant;

/// The `M` of `M1`, and the `metal` of `metal_2`.
pub(super) fn stem(name: &str) -> Option<&str> {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (stem.len() < name.len() && !stem.is_empty()).then(|| stem.trim_end_matches([' ', '_', '-']))
}

/// Takes out numbered columns of labels that share labels or have amounts, as one mixture each.
pub(super) fn take_slots(columns: &mut Vec<Column>) -> Vec<Mixture> {
    let mut families: IndexMap<&str, Vec<&Column>> = IndexMap::new();
    for column in columns.iter().filter(|column| column.labels().is_some()) {
        if let Some(stem) = stem(&column.name) {
            families.entry(stem).or_default().push(column);
        }
    }
    let mixtures: Vec<_> = families.values().filter_map(|slots| mixture(slots, columns)).collect();
    columns.retain(|it| {
        !mixtures.iter().any(|m| m.slots.contains(&it.name) || m.amounts.contains(&it.name))
    });
    mixtures
}

fn mixture(slots: &[&Column], columns: &[Column]) -> Option<Mixture> {
    let labels = slots.iter().flat_map(|slot| slot.labels().into_iter().flatten());
    let labels: Vec<&String> = labels.filter(|label| !is_vacant(label)).collect();
    let mut names: IndexSet<&String> = labels.iter().copied().collect();
    names.sort();
    // A number that follows the label, such as an atomic number, is less likely its amount.
    let amount_of = |slot: &&Column| {
        let is_named = |it: &&Column| {
            it.name.match_indices(&slot.name).any(|(at, name)| {
                !it.name[at + name.len()..].starts_with(|next: char| next.is_ascii_digit())
            })
        };
        columns
            .iter()
            .filter(|it| it.labels().is_none())
            .filter(is_named)
            .min_by_key(|it| it.follows(slot))
    };
    let amounts: Vec<&Column> =
        slots.iter().map(amount_of).collect::<Option<_>>().unwrap_or_default();
    let is_taken = columns.iter().any(|column| names.contains(&column.name));
    if slots.len() < 2 || is_taken || amounts.is_empty() && names.len() == labels.len() {
        return None;
    }
    let mut sums = vec![vec![0.0; slots[0].levels.len()]; names.len()];
    for (at, slot) in slots.iter().enumerate() {
        for (row, &level) in slot.levels.iter().enumerate() {
            if let Some(name) = names.get_index_of(&&slot.labels()?[level]) {
                sums[name][row] += amounts.get(at).map_or(1.0, |column| column.amount(row));
            }
        }
    }
    let component = |(name, sums): (&&String, _)| Column {
        name: name.to_string(),
        cells: Cells::Numbers(sums),
        ..slots[0].clone()
    };
    let titles = |columns: &[&Column]| columns.iter().map(|it| it.name.clone()).collect();
    let mixture = Mixture::of(names.iter().zip(sums).map(component).collect(), None);
    Some(Mixture { slots: titles(slots), amounts: titles(&amounts), ..mixture })
}

/// A choice that a sheet spells as flags.
pub(super) struct Flags {
    pub name: String,
    pub choices: Vec<String>,
    pub titles: Vec<String>,
}

impl Flags {
    /// The choice that a mixture really is, if every row has exactly 1 of one component.
    pub fn of(mixture: &Mixture, is_taken: impl Fn(&str) -> bool) -> Option<Self> {
        let is_one_hot = mixture.total == (1.0, 1.0)
            && mixture.slots.is_empty()
            && mixture.sums().all(|sum| sum == 1.0)
            && mixture.present() == (1, 1);
        let titles: Vec<String> = mixture.components.iter().map(|it| it.name.clone()).collect();
        let ends = titles[0].rmatch_indices(['_', ' ', '=', ':', '.', '-']).map(|(at, _)| at + 1);
        let is_shared = |&end: &usize| {
            titles.iter().all(|it| it.len() > end && it.starts_with(&titles[0][..end]))
        };
        let prefix = ends.into_iter().find(is_shared).unwrap_or(0);
        let own = titles[0][..prefix.saturating_sub(1)].trim().to_owned();
        let names = [own, "choice".into()].into_iter().chain((2..).map(|n| format!("choice{n}")));
        let name = names.into_iter().find(|name| !name.is_empty() && !is_taken(name))?;
        let choices = titles.iter().map(|title| title[prefix..].trim().to_owned()).collect();
        is_one_hot.then_some(Self { name, choices, titles })
    }
}
