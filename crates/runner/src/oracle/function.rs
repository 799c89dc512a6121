//! An oracle that is a function in this process.

use super::{Evaluator, Report, Task};
use crate::campaign::Verdict;
use crate::{Error, Result};

/// Why a function has no results for a recipe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The recipe is bad. It spends budget, and the search avoids its neighbourhood.
    Failed(String),
    /// The machinery went wrong. No budget is spent, and the next run tries the recipe again.
    Error(String),
    /// End the run with this error. The recipe stays pending.
    Abort(String),
}

impl Fault {
    pub(super) fn verdict(self) -> Result<Verdict> {
        match self {
            Self::Failed(why) => Ok(Verdict::Failed(why)),
            Self::Error(why) => Ok(Verdict::Error(why)),
            Self::Abort(why) => Err(Error::other(why)),
        }
    }
}

/// Evaluates on the caller's thread.
pub struct Function<F> {
    function: F,
    at_once: usize,
    tasks: Vec<Task>,
}

impl<F: FnMut(&Task) -> Result<Verdict>> Function<F> {
    /// For a function whose every result is worth recording before the next call.
    pub fn costly(function: F) -> Self {
        Self { function, at_once: 1, tasks: Vec::new() }
    }

    /// For a function that is quicker than the disk: a whole batch is recorded at once.
    pub fn cheap(batch: usize, function: F) -> Self {
        Self { at_once: batch, ..Self::costly(function) }
    }
}

impl<F: FnMut(&Task) -> Result<Verdict>> Evaluator for Function<F> {
    fn workers(&self) -> usize {
        self.at_once
    }

    fn start(&mut self, task: Task) -> Result<()> {
        self.tasks.push(task);
        Ok(())
    }

    fn advance(&mut self) -> Result<Vec<Report>> {
        let evaluate = |task: Task| {
            Ok(Report::Finished {
                id: task.id,
                verdict: (self.function)(&task)?,
                log: String::new(),
            })
        };
        self.tasks.drain(..).map(evaluate).collect()
    }
}
