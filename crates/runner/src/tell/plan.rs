//! From rows that have found their recipes to the answers that the journal gets.

use super::compare::{Effect, effect, same_number};
use super::lines::{Line, Reader};
use super::matching::without_repeated_ids;
use super::notes::same_note;
use super::rounding::Rounding;
use super::{TellRequest, Told};
use crate::campaign::{Answer, Id, Record, Status};
use crate::reading::{Outcome, slip};
use crate::{Code, Error, Result};
use diagnostic::wording::{counted, listed};
use sheet::{Cell, Style, Table};

/// What is to be recorded, and what to say of it.
pub(super) struct Plan {
    pub answers: Vec<Answer>,
    pub told: Told,
}

impl Plan {
    pub fn new(reader: &Reader, lines: Vec<Line>, request: &TellRequest) -> Result<Plan> {
        let (campaign, lines) = (reader.campaign, without_repeated_ids(reader, lines)?);
        let objectives =
            campaign.settings().objectives.iter().map(|objective| objective.name.as_str());
        let columns = ["row", "id", "change"].into_iter().chain(objectives);
        let changes = Table::new(columns.map(|name| (name.to_owned(), Style::Plain)));
        let mut planner = Planner {
            reader,
            request,
            rounding: Rounding::new(&campaign.settings().space),
            next_id: campaign.history().next_id(),
            plan: Plan { answers: Vec::new(), told: Told { changes, ..Told::default() } },
            objections: Error::default(),
            outside: None,
            sweeps: Default::default(),
        };
        for line in lines {
            match line.id.and_then(|id| campaign.history().get(id)) {
                Some(record) => planner.answer(line, record),
                None => planner.import(line),
            }
        }
        planner.objections.into_result()?;
        if let Some((count, example)) = planner.outside {
            let rows = counted(count, "row");
            planner.plan.told.notices.push(Code::Outside.says(format!(
                "Outside today's space, \
                 so learned from but never counted as best: {rows} ({example})."
            )));
        }
        Ok(planner.plan)
    }
}

struct Planner<'a> {
    reader: &'a Reader<'a>,
    request: &'a TellRequest,
    rounding: Rounding<'a>,
    next_id: Id,
    /// By recipe, the first imported row of its latest sweep, and the values that this has.
    sweeps: rustc_hash::FxHashMap<Vec<u64>, (Id, Vec<f64>)>,
    plan: Plan,
    /// What only an option lets through.
    objections: Error,
    /// How many new rows lie outside the space, and why the first does.
    outside: Option<(usize, String)>,
}

impl Planner<'_> {
    fn import(&mut self, line: Line) {
        self.check_amounts(&line);
        let outcomes = line.cells.iter().map(Outcome::value).collect();
        let failed = failure(&line.cells);
        let answer = Answer {
            head: self.head_of(&line),
            beside: line.beside,
            id: self.next_id,
            row: Some(line.row.into()),
            failed,
            notes: line.notes,
            ..Answer::default()
        };
        self.next_id += 1;
        self.plan.told.imported += 1;
        self.add(line.number, "imported", answer, outcomes);
    }

    /// The imported row whose id this one shares, as another value of the same sweep.
    fn head_of(&mut self, line: &Line) -> Option<Id> {
        let conditions = &self.reader.campaign.settings().conditions;
        let &(swept, _) = conditions.sweep.as_ref().filter(|_| line.beside.is_none())?;
        let is_chosen = |at: usize| at != swept && !conditions.observed.contains(&at);
        let recipe = line.row.iter().enumerate().filter(|(at, _)| is_chosen(*at));
        let (head, values) = self
            .sweeps
            .entry(recipe.map(|(_, value)| value.to_bits()).collect())
            .or_insert((self.next_id, Vec::new()));
        if values.contains(&line.row[swept]) {
            (*head, *values) = (self.next_id, Vec::new());
        }
        values.push(line.row[swept]);
        Some(*head).filter(|&head| head != self.next_id)
    }

    fn answer(&mut self, mut line: Line, record: &Record) {
        let differs = self.differs(&mut line, record);
        if differs {
            self.check_amounts(&line);
        }
        let effect = effect(&line.cells, record);
        if let Effect::Changes(objective) = effect {
            self.object_to_change(&line, record, objective);
        }
        line.notes.retain(|name, note| {
            record.notes.get(name).is_none_or(|known| !same_note(known, note))
        });

        let told = &mut self.plan.told;
        let was_open =
            matches!(record.status(), Status::Pending | Status::Cancelled | Status::Error);
        let (count, change) = match effect {
            Effect::Changes(_) => (&mut told.corrected, "corrected"),
            Effect::Adds if was_open => (&mut told.answered, "answered"),
            _ if effect == Effect::Adds || differs || !line.notes.is_empty() => {
                (&mut told.amended, "amended")
            }
            _ if line.cells.iter().all(|cell| *cell == Outcome::Blank) => return told.blank += 1,
            _ => return told.known += 1,
        };
        *count += 1;
        // The journal forgets a failed recipe's numbers unless they come again, and a bare number
        // ends a failure.
        let merged = |(cell, &recorded): (&Outcome, &f64)| match cell {
            _ if effect == Effect::Nothing => f64::NAN,
            Outcome::Blank => recorded,
            Outcome::Number(value) if same_number(*value, recorded) => recorded,
            _ => cell.value(),
        };
        let outcomes = line.cells.iter().zip(&record.outcomes).map(merged).collect();
        let failed = failure(&line.cells).filter(|_| effect != Effect::Nothing);
        let row = differs.then(|| line.row.into());
        let answer = Answer { id: record.id, row, failed, notes: line.notes, ..Answer::default() };
        self.add(line.number, change, answer, outcomes);
    }

    fn add(&mut self, number: u32, change: &str, answer: Answer, outcomes: Vec<f64>) {
        let sheet = self.reader.sheet;
        let columns = self.reader.outcomes.columns.iter().zip(&outcomes);
        let results = columns.filter_map(|(column, value)| column.filter(|_| !value.is_nan()));
        if let Some(fault) = sheet.hides(number, results) {
            self.objections.push(fault);
        }
        let told = &mut self.plan.told;
        told.failed += usize::from(answer.failed.is_some());
        let lead = [
            f64::from(number).into(),
            self.reader.campaign.history().label(answer.head.unwrap_or(answer.id)).into(),
            change.into(),
        ];
        let cell = |&value: &f64| {
            if value.is_nan() && answer.failed.is_some() { "failed".into() } else { value.into() }
        };
        told.changes.rows.push(lead.into_iter().chain(outcomes.iter().map(cell)).collect());
        self.plan.answers.push(Answer { outcomes: outcomes.into(), ..answer });
    }

    /// Whether a line's amounts are not the record's. Those that are only rounded get their digits
    /// back.
    fn differs(&mut self, line: &mut Line, record: &Record) -> bool {
        let campaign = self.reader.campaign;
        let mut differs = false;
        for (at, (told, &planned)) in line.row.iter_mut().zip(&record.row).enumerate() {
            if self.rounding.agrees(at, *told, planned) {
                *told = planned;
                continue;
            }
            differs = true;
            if !self.request.as_made && !campaign.settings().conditions.observed.contains(&at) {
                let shown =
                    |value| match crate::reading::cell(&campaign.history().columns()[at], value) {
                        Cell::Empty => "nothing".to_owned(),
                        cell => cell.to_string(),
                    };
                let id = campaign.history().label(record.id);
                let message =
                    format!("the sheet has {}, but {id} has {}", shown(*told), shown(planned));
                let fault =
                    self.reader.recipes.fault(line.number, at, message).coded(Code::OtherAmounts);
                self.objections.push(fault.remedy(
                    "Mend the sheet, or add {as_made} if the recipes were really made this way.",
                ));
            }
        }
        let space = &campaign.settings().space;
        if let Some(recipe) = differs.then(|| space.recipe(&line.row)).flatten() {
            space.write_row(&recipe, &mut line.row);
        }
        differs
    }

    /// Counts a new row that could not be proposed today. One that is far off is objected to.
    fn check_amounts(&mut self, line: &Line) {
        let campaign = self.reader.campaign;
        let (space, columns) = (&campaign.settings().space, campaign.history().columns());
        let violations = campaign.violations(&line.row);
        if violations.is_empty() {
            return;
        }
        if let Some((at, cause)) = slip(space, columns, &line.row).filter(|_| !self.request.outside)
        {
            let fault = self.reader.recipes.fault(line.number, at, cause).coded(Code::Outside);
            self.objections
                .push(fault.remedy("Mend the sheet, or add {outside} if these amounts are right."));
        }
        let first = || (0, format!("row {}: {}", line.number, listed(&violations)));
        self.outside.get_or_insert_with(first).0 += 1;
    }

    fn object_to_change(&mut self, line: &Line, record: &Record, objective: usize) {
        if self.request.correct {
            return;
        }
        let shown = |value: f64| {
            if value.is_nan() { "`failed`".to_owned() } else { value.to_string() }
        };
        let told = shown(line.cells[objective].value());
        let recorded = shown(record.outcomes[objective]);
        let id = self.reader.campaign.history().label(record.id);
        let message = format!("the sheet has {told}, but {recorded} is recorded for {id}");
        let fault = match self.reader.outcomes.columns[objective] {
            Some(column) => self.reader.sheet.fault(line.number, column, message),
            None => self.reader.sheet.row_fault(line.number, message),
        };
        self.objections.push(fault.coded(Code::OtherResult).remedy(match line.has_id {
            true => "Add {correct} to replace the recorded results.",
            false => "Add {correct} to replace the recorded results, or {replicates} to keep both.",
        }));
    }
}

/// The reason of the first cell that says `failed`.
fn failure(cells: &[Outcome]) -> Option<String> {
    cells.iter().find_map(Outcome::failure).map(str::to_owned)
}
