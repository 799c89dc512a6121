//! A run against an oracle, to the end of the campaign.

use sheet::Overwrite;

use super::{Answer, Restart, Session};
use crate::batch::Shortage;
use crate::campaign::Campaign;
use crate::oracle::Oracle;
use crate::run::{End, Event};
use crate::{Code, Error, Result};

pub(super) fn run(restart: &Restart, session: &Session) -> Result<Answer> {
    let (settings, frontend) = (session.settings()?, session.frontend);
    let oracle =
        frontend.oracle(&settings).map_or_else(|| Oracle::of(&settings), |it| Ok(Some(it)))?;
    let missing = || {
        Code::Laboratory
            .says("the campaign has no [oracle]")
            .remedy("give <run> a function, or use <ask> and <tell>")
    };
    let (oracle, budget) = (oracle.ok_or_else(missing)?, settings.budget.clone());
    if budget.evaluations.is_none() && budget.patience.is_none() && budget.target.is_empty() {
        return Err(settings
            .error_at(&["budget"], "this run would never end; set `evaluations` in [budget]"));
    }
    let source = Some((&*oracle.identity, &oracle.contents));
    let mut campaign =
        session.announced(Campaign::open_with(settings.into(), source, restart.change()?)?);
    frontend.begin(budget.evaluations.unwrap_or_default(), true)?;
    let observe = |event: Event| match event {
        Event::Notice(notice) => session.notify([notice.clone()]),
        step => frontend.observe(step),
    };
    match crate::run::run(&mut campaign, oracle, frontend.stop(), observe)? {
        End::Interrupted => {
            return Err(Error::other(
                "interrupted. What was finished is recorded; run again to go on.",
            ));
        }
        // The summary says why.
        End::Over(Shortage::Stopped(_)) => {}
        End::Over(shortage) => session.notify([shortage.notice("")]),
    }
    let summary = campaign.summary();
    let mut answer = Answer::new(&summary, summary.to_json());
    // The results are safe in the journal, so a page that cannot be written does not fail the run.
    match crate::report::write(&summary, None, Overwrite::Never) {
        Ok(path) => answer.text += &format!("\nReport: {}", path.display()),
        Err(error) => {
            let notice = format!("No report was written: {}", error.diagnostics[0].message);
            session.notify([Code::System.says(notice)]);
        }
    }
    Ok(answer)
}
