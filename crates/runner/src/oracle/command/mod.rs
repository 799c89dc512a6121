//! An oracle that is a program: attempts, retries, and what counts as whose fault.

mod answer;
mod arguments;
mod attempt;
mod lease;
mod local;
mod log;
mod slurm;
#[cfg(unix)]
mod strays;
mod supervisor;
mod tree;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::attempt::{Attempt, Ending, Protocol};
use self::local::Local;
use self::slurm::Slurm;
pub use self::supervisor::{Supervisor, supervise_with};
use super::{AnswerFormat, Evaluator, OnCrash, OracleSettings, Report, Task};
use crate::Code;
use crate::Result;
use crate::campaign::Verdict;
use crate::config::Settings;

/// The longest wait between two looks at a stop flag, a clock or a log.
const MOMENT: Duration = Duration::from_millis(50);
/// How long the children of a command that has exited may go on: a `tee` may still have the answer.
const LINGER: Duration = Duration::from_millis(500);

/// Sleeps for a small part of the time waited so far, so that a quick command is not held up.
fn pause(since: Instant) {
    std::thread::sleep((since.elapsed() / 50).clamp(Duration::from_millis(1), MOMENT));
}

/// Where attempts run.
trait Engine {
    fn launch(&mut self, attempt: Attempt) -> Result<()>;
    /// Takes over an attempt that an earlier run left open.
    fn adopt(&mut self, attempt: Attempt);
    /// Works or waits for a moment, and says what has happened.
    fn advance(&mut self) -> Result<Vec<News>>;
    /// Ends the processes on this machine.
    fn halt(&mut self) -> Vec<News>;
}

enum News {
    Ended(Box<Attempt>, Ending),
    Other(Report),
}

struct CommandOracle {
    protocol: Arc<Protocol>,
    engine: Box<dyn Engine>,
    workers: usize,
    retries: usize,
    on_crash: OnCrash,
    has_shown_a_crash: bool,
}

pub fn evaluator(oracle: &OracleSettings, settings: &Settings) -> Result<Box<dyn Evaluator>> {
    let protocol = protocol(oracle, settings)?;
    let (engine, workers): (Box<dyn Engine>, _) = match &oracle.slurm {
        Some(_) if cfg!(windows) => {
            let advice = "Slurm needs Linux; run this campaign on the cluster";
            return Err(settings.error_at(&["oracle", "slurm"], advice));
        }
        Some(slurm) => (Box::new(Slurm::new(slurm, settings)), settings.budget.batch),
        None => {
            if let Some(fault) = arguments::program_fault(&protocol.command, &protocol.home) {
                return Err(settings.error_at(&["oracle", "command"], fault));
            }
            (Box::new(Local::new()), 1)
        }
    };
    Ok(Box::new(CommandOracle {
        protocol: Arc::new(protocol),
        engine,
        workers: oracle.workers.unwrap_or(workers),
        retries: oracle.retries.unwrap_or(1),
        on_crash: oracle.on_crash.unwrap_or_default(),
        has_shown_a_crash: false,
    }))
}

pub fn hints(oracle: &OracleSettings, settings: &Settings) -> Result<Vec<crate::Diagnostic>> {
    let protocol = protocol(oracle, settings)?;
    let names: Vec<_> =
        settings.space.columns().iter().map(|column| column.name.as_str()).collect();
    let mut hints = arguments::warnings(&protocol.command, &protocol.home, &names);
    // A cluster's nodes may have programs that this machine lacks.
    if oracle.slurm.is_none() {
        hints.extend(arguments::program_fault(&protocol.command, &protocol.home));
    }
    Ok(hints.iter().map(|hint| Code::Oracle.says(hint)).collect())
}

fn protocol(oracle: &OracleSettings, settings: &Settings) -> Result<Protocol> {
    let format = oracle.answer.unwrap_or_default();
    if format == AnswerFormat::Number && settings.objectives.len() > 1 {
        let advice = "one number cannot answer several objectives; have the command print JSON";
        return Err(settings.error_at(&["oracle", "answer"], advice));
    }
    Ok(Protocol {
        command: oracle.command.clone().unwrap_or_default(),
        identity: oracle.identity(),
        home: settings.home.clone(),
        evaluations: settings.state.join("evaluations"),
        timeout: oracle.timeout.map(Duration::from_secs_f64),
        format,
        objectives: settings.objectives.clone(),
    })
}

impl CommandOracle {
    fn launch(&mut self, task: Task, faults: usize) -> Result<()> {
        self.engine.launch(Attempt::create(task, faults, &self.protocol)?)
    }

    fn judge(&mut self, attempt: Attempt, ending: Ending, reports: &mut Vec<Report>) -> Result<()> {
        log::tend(&attempt.folder, log::shorten);
        let (id, label) = (attempt.task.id, &attempt.task.label);
        let finished = |verdict, log| Report::Finished { id, verdict, log };
        match ending {
            Ending::Answered(verdict) => reports.push(finished(verdict, String::new())),
            Ending::Crashed(why) if self.on_crash == OnCrash::Failed => {
                // A broken command would otherwise use up the budget in silence.
                if !std::mem::replace(&mut self.has_shown_a_crash, true) {
                    let notice = format!("{label} counts as failed: {why}\n{}", attempt.log());
                    reports.push(Report::Notice(Code::Oracle.says(notice)));
                }
                reports.push(finished(Verdict::Failed(why), String::new()));
            }
            Ending::Crashed(why) | Ending::Lost(why) => {
                attempt.write(attempt::ERROR, &format!("{why}\n"))?;
                if attempt.faults < self.retries {
                    reports.push(Report::Notice(
                        Code::Oracle.says(format!("{label}: {why}. Trying again.")),
                    ));
                    self.launch(attempt.task, attempt.faults + 1)?;
                } else {
                    reports.push(finished(Verdict::Error(why), attempt.log()));
                }
            }
            Ending::Unfinished => self.launch(attempt.task, attempt.faults)?,
        }
        Ok(())
    }
}

impl Evaluator for CommandOracle {
    fn workers(&self) -> usize {
        self.workers
    }

    fn has_begun(&self, task: &Task) -> bool {
        Attempt::left_open(task, &self.protocol).is_some()
    }

    fn start(&mut self, task: Task) -> Result<()> {
        match Attempt::left_open(&task, &self.protocol) {
            Some(attempt) => self.engine.adopt(attempt),
            None => self.launch(task, 0)?,
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<Vec<Report>> {
        let mut reports = Vec::new();
        for news in self.engine.advance()? {
            match news {
                News::Ended(attempt, ending) => self.judge(*attempt, ending, &mut reports)?,
                News::Other(report) => reports.push(report),
            }
        }
        Ok(reports)
    }

    /// Attempts without an answer stay open for the next run to judge.
    fn halt(&mut self) -> Vec<Report> {
        let report = |news| match news {
            News::Other(report) => Some(report),
            News::Ended(attempt, ending) => {
                log::tend(&attempt.folder, log::shorten);
                let Ending::Answered(verdict) = ending else {
                    return None;
                };
                Some(Report::Finished { id: attempt.task.id, verdict, log: String::new() })
            }
        };
        self.engine.halt().into_iter().filter_map(report).collect()
    }
}
