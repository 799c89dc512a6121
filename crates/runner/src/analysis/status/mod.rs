//! Where a campaign stands: counts, budget, the best recipes and the outlook.

mod json;
mod text;

pub(crate) use text::{aim, shown};

use super::{Analysis, Best, Outlook, Promising, Stop};
use crate::Diagnostic;
use crate::campaign::{Campaign, Status};

/// How many recipes are kept when there is one goal.
const LEADERS: usize = 10;

/// Where a campaign stands. It displays as the text of `status`.
pub struct Summary<'a> {
    pub(crate) analysis: Analysis<'a>,
    /// Why it is over, if it is.
    pub stop: Option<Stop>,
    /// With one goal the best few recipes in order; with several, the front.
    pub leaders: Vec<Best>,
    /// The recipe with the best readings, if it is not the first leader.
    pub highest: Option<Best>,
    /// The models' own optimum.
    pub promising: Option<Promising>,
    /// What another batch may bring.
    pub outlook: Option<Outlook>,
    /// How related work, hunches and screens have fared.
    pub guidance: Vec<super::Guidance>,
    /// Ways in which the history differs from today's file.
    pub notices: Vec<Diagnostic>,
    /// The best reading is in such doubt that nothing is forecast until it is repeated.
    awaits_repeat: bool,
}

impl Campaign {
    /// How many recipes have this status. A sweep's rows count as one.
    pub(crate) fn count(&self, status: Status) -> usize {
        self.history().with_status(status).filter(|record| record.head.is_none()).count()
    }

    /// Where the campaign stands. This fits the models.
    pub fn summary(&self) -> Summary<'_> {
        let analysis = Analysis::of(self);
        let menu = crate::reading::read_menu(self.settings()).ok().and_then(|it| it.0);
        let menu = menu.as_ref().map(|menu| &menu[0][..]);
        let awaits_repeat = analysis.awaits_repeat();
        Summary {
            stop: analysis.stop(),
            leaders: analysis.leaders(LEADERS),
            highest: analysis.highest(),
            promising: if awaits_repeat { None } else { analysis.promising(menu) },
            outlook: if awaits_repeat { None } else { analysis.outlook(menu) },
            guidance: analysis.guidance(),
            notices: self.changes(),
            awaits_repeat,
            analysis,
        }
    }
}

impl Summary<'_> {
    /// How many recipes have this status.
    pub fn count(&self, status: Status) -> usize {
        self.analysis.campaign.count(status)
    }
}
