//! `ask`
//!
//! The sheet is complete before the batch is recorded, and gets its name only afterwards. So no
//! sheet has ids that the journal lacks, and `export` can write a missing one.

use std::path::PathBuf;

use diagnostic::wording::{counted, listed, nearest, quoted, rounded};
use serde::Deserialize;
use serde_json::json;
use sheet::{Draft, Overwrite, Table};

use super::{Answer, Restart, Session};
use crate::batch::{self, AskRequest};
use crate::campaign::{Campaign, Status, protect};
use crate::config::Settings;
use crate::export::batch_sheet;
use crate::{Code, Error, Result};

/// The batch that is wanted.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Ask {
    /// Wells in all, references and repeats included [default: the file's batch]
    #[arg(short = 'n', long, value_name = "N")]
    pub count: Option<usize>,
    /// The sheet to write: .csv, .tsv or .xlsx
    #[arg(short, long, value_name = "FILE", default_value = "batch.csv")]
    pub out: Option<PathBuf>,
    /// Make these recipes again, as replicates
    #[arg(long, value_name = "ID", num_args = 1..)]
    pub repeat: Vec<String>,
    /// Fix a variable, an observed one or the fidelity for this batch; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub at: Vec<String>,
    /// Put the recipes of this sheet into the batch, and choose the rest around them
    #[arg(long, value_name = "SHEET")]
    pub add: Option<PathBuf>,
    /// Write each recipe's predictions and the reason for it to this sheet
    #[arg(long, value_name = "FILE")]
    pub why: Option<PathBuf>,
    /// Give those in the answer too.
    #[arg(skip)]
    pub explain: bool,
    /// Replace the sheet if it is there
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    #[serde(flatten)]
    restart: Restart,
}

impl Ask {
    pub(super) fn run(self, session: &Session) -> Result<Answer> {
        let mut campaign = session.open(&self.restart)?;
        let overwrite = Overwrite::forced(self.force);
        let settings = campaign.settings().clone();
        let (menu, left_out) = crate::reading::read_menu(&settings)?;
        let at =
            self.at.iter().map(|text| fixed_value(text, &settings)).collect::<Result<Vec<_>>>()?;
        let added = session.rows.or(self.add.as_deref().map(Into::into));
        let own = added.map_or(Ok(Vec::new()), |source| own_recipes(source, &at, &campaign))?;
        let request = AskRequest {
            count: self.count,
            repeat: campaign.history().find(&self.repeat)?,
            own,
            at,
            menu: menu.as_deref(),
            top_up: false,
        };
        for out in self.out.iter().chain(&self.why) {
            protect(&settings, out)?;
            sheet::check_target(out, overwrite)?;
        }
        if self.why.is_some() && self.why == self.out {
            return Err(super::session::clash("give {out} and {why} two different files"));
        }
        let is_workbook = self
            .out
            .as_ref()
            .is_some_and(|out| sheet::Format::of(out) == Ok(sheet::Format::Workbook));
        let explains = self.explain || is_workbook || self.why.is_some();
        if explains {
            campaign.models().ok();
        }
        let pending = campaign.count(Status::Pending);
        let batch = batch::propose(&campaign, &request)?;
        let mut table = batch_sheet(&campaign, &Vec::from_iter(&batch.records));
        table.annex = explains.then(|| {
            Table { title: Table::WHY.into(), ..batch::why(&campaign, &batch.records) }.into()
        });
        let why = self.why.as_ref().zip(table.annex.as_ref()).filter(|_| !table.rows.is_empty());
        let why = why.map(|(path, why)| sheet::draft(why, path, overwrite)).transpose()?;
        let out = self.out.as_ref().filter(|_| !table.rows.is_empty());
        let draft = out.map(|out| sheet::draft(&table, out, overwrite)).transpose()?;
        batch::commit(&mut campaign, &batch)?;
        draft.into_iter().chain(why).try_for_each(Draft::place).map_err(|error| {
            Error::other(format!("{error}. The batch is recorded."))
                .remedy("<export> with {pending} writes its sheet.")
        })?;
        session.notify(campaign.take_notices().into_iter().chain(left_out).chain(batch.notices));
        if pending > 0 && self.out.is_some() {
            let notice =
                Code::Batch.says(format!("Still pending: {}", counted(pending, "earlier recipe")));
            session.notify([notice.remedy("<export> with {pending} writes the sheet again.")]);
        }
        session.frontend.chose(&batch.models);
        let recipes =
            counted(batch.records.iter().filter(|it| it.head.is_none()).count(), "recipe");
        let opening = match table.rows.is_empty() {
            true => String::new(),
            false => format!("Only {recipes}, fewer than were asked for. "),
        };
        session.notify(batch.shortage.map(|shortage| shortage.notice(&opening)));
        let text = self.account(&table, batch.number, &recipes);
        Ok(Answer::new(text, json!({ "batch": batch.number, "why": table.annex })).with(table))
    }

    /// What was written where, and how much of each material that takes.
    fn account(&self, table: &Table, batch: usize, recipes: &str) -> String {
        let out = self.out.as_ref().map_or("the sheet".into(), |it| it.display().to_string());
        let Some((first, last)) = table.rows.first().zip(table.rows.last()) else {
            return format!("Nothing to propose, so {out} was not written.");
        };
        let (first, last) = (&first[0], &last[0]);
        let ids = if first == last { first.to_string() } else { format!("{first} to {last}") };
        let text = format!("Batch {batch}: wrote {recipes} ({ids}) to {out}.");
        let totals = table.columns.iter().zip(&table.totals).zip(&table.units);
        let totals = listed(totals.filter_map(|((name, total), unit)| {
            Some(format!("{name} {} {}", rounded((*total)?), unit.as_ref()?))
        }));
        if totals.is_empty() { text } else { format!("{text}\nIn all: {totals}.") }
    }
}

/// The column and the value of a text such as `temperature=250`.
fn fixed_value(text: &str, settings: &Settings) -> Result<(usize, f64)> {
    let space = &settings.space;
    let refuse = |why: String| Error::input(format!("{}: {why}", quoted(text)));
    let (name, typed) = text
        .split_once('=')
        .map(|(name, value)| (name.trim(), value.trim()))
        .ok_or_else(|| refuse("it is not of the form NAME=VALUE".into()))?;
    let names = || space.columns().iter().map(|column| &*column.name);
    let at = names().position(|it| it == name).ok_or_else(|| {
        let hint = nearest(name, names()).map(|it| format!("; did you mean `{it}`?"));
        refuse(format!("there is no variable or component `{name}`{}", hint.unwrap_or_default()))
    })?;
    let value = match space.columns()[at].choices() {
        [] => typed
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite())
            .ok_or_else(|| refuse("the value is not a number".into()))?,
        choices => sheet::choice(typed, choices, None).map_err(refuse)? as f64,
    };
    let nearest = space.nearest_value(at, value);
    match (nearest - value).abs() <= 1e-6 * value.abs() {
        true => Ok((at, nearest)),
        false => Err(refuse(format!(
            "`{name}` cannot have that value; the nearest that it can is {nearest}"
        ))),
    }
}

fn own_recipes(
    source: sheet::Source,
    at: &[(usize, f64)],
    campaign: &Campaign,
) -> Result<Vec<Vec<f64>>> {
    let (mut rows, mut faults) = (Vec::new(), Error::default());
    for (number, mut row) in crate::reading::recipes_in(source, campaign.settings(), at)? {
        row = campaign.unrounded(&row);
        let violations = campaign.settings().space.violations(&row);
        if !violations.is_empty() {
            let fault =
                format!("row {number} of your own recipes is not legal: {}", listed(violations));
            faults.push(Code::Outside.says(fault).into());
        }
        rows.push(row);
    }
    faults.into_result().map(|()| rows)
}
