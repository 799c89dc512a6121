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

/// Evaluates one task at a time, on the caller's thread.
pub struct Function<F> {
    function: F,
    task: Option<Task>,
}

impl<F: FnMut(&Task) -> Result<Verdict>> Function<F> {
    pub fn new(function: F) -> Self {
        Self {
            function,
            task: None,
        }
    }
}

impl<F: FnMut(&Task) -> Result<Verdict>> Evaluator for Function<F> {
    fn start(&mut self, task: Task) -> Result<()> {
        self.task = Some(task);
        Ok(())
    }

    fn advance(&mut self) -> Result<Vec<Report>> {
        let Some(task) = self.task.take() else {
            return Ok(Vec::new());
        };
        let verdict = (self.function)(&task)?;
        Ok(vec![Report::Finished {
            id: task.id,
            verdict,
            log: String::new(),
        }])
    }
}
