//! When errors stop a run.

use crate::Error;
use crate::config::OracleSettings;
use diagnostic::wording::counted;

const IN_A_ROW: usize = 5;
const IN_ALL: usize = 20;

/// Counts a run's evaluations, and those that ended in an error.
#[derive(Default)]
pub struct ErrorCount {
    max_in_a_row: Option<usize>,
    max_in_all: Option<usize>,
    evaluations: usize,
    in_a_row: usize,
    in_all: usize,
    /// What the user should see of the last error.
    last: String,
    /// The limit that was reached. From then on the count stands still.
    reached: Option<String>,
}

impl ErrorCount {
    pub fn new(oracle: Option<&OracleSettings>) -> Self {
        Self {
            max_in_a_row: oracle.and_then(|oracle| oracle.max_errors_in_a_row),
            max_in_all: oracle.and_then(|oracle| oracle.max_errors),
            ..Self::default()
        }
    }

    pub fn result(&mut self) {
        self.evaluations += 1;
        self.in_a_row = 0;
    }

    pub fn error(&mut self, account: String) {
        if self.is_too_high() {
            return;
        }
        self.evaluations += 1;
        self.in_a_row += 1;
        self.in_all += 1;
        self.last = account;
        if self.in_a_row >= self.max_in_a_row.unwrap_or(IN_A_ROW) {
            self.reached = Some(format!("{} in a row", counted(self.in_a_row, "error")));
        } else if self.in_all >= self.max_in_all.unwrap_or(IN_ALL.max(self.evaluations / 10)) {
            self.reached = Some(counted(self.in_all, "error"));
        }
    }

    pub fn is_too_high(&self) -> bool {
        self.reached.is_some()
    }

    /// The error that the run ends with: a limit was reached, or errors are all that it has.
    pub fn verdict(&self, has_results: bool) -> Option<Error> {
        let only_errors = (self.in_all > 0 && !has_results).then(|| counted(self.in_all, "error"));
        let errors = self.reached.clone().or(only_errors)?;
        let message = format!(
            "the run stopped after {errors}. The last was {}\n\
             Errors spend no budget: fix the cause and run again to go on. If the recipes \
             themselves make a command crash, set `on_crash = \"failed\"` in [oracle].",
            self.last
        );
        Some(Error::other(message).coded(crate::Code::Oracle))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After how many evaluations a run stops if every `period`-th is an error.
    fn stops_after(period: usize) -> Option<usize> {
        let mut count = ErrorCount::new(None);
        (1..10_000).find(|evaluation| {
            match evaluation % period {
                0 => count.error(String::new()),
                _ => count.result(),
            }
            count.is_too_high()
        })
    }

    #[test]
    fn frequent_errors_stop_a_run_and_rare_ones_do_not() {
        assert_eq!([1, 3, 20].map(stops_after), [Some(5), Some(60), None]);
    }
}
