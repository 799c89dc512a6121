//! One attempt as a task of a Slurm job.
//!
//! Before a job is submitted, each of its attempts gets a ticket with the job's name, which is
//! unique. So a run that died before it learned the job's id still finds the job. A task whose
//! ticket has gone to another job does nothing, so no attempt runs twice.

use std::time::{Duration, Instant};

use super::client::Place;
use crate::Result;
use crate::oracle::command::LINGER;
use crate::oracle::command::attempt::{
    Attempt, ERROR, EXIT_STATUS, Ending, RESULTS, SCRIPT, STDOUT, quote,
};

const TICKET: &str = "slurm-ticket";
/// Left by a task whose command ran past the oracle's `timeout`.
const TIMED_OUT: &str = "timed-out";

/// An attempt that has, or may have, been submitted.
pub struct Ticketed {
    pub attempt: Attempt,
    pub place: Place,
    /// Known once sbatch or the queue has shown it.
    pub job: Option<String>,
    /// When its job was first seen to be over.
    over_since: Option<Instant>,
}

impl Ticketed {
    pub fn issue(attempt: Attempt, place: Place) -> Result<Self> {
        attempt.write(TICKET, &format!("{} {}\n", place.name, place.index))?;
        Ok(Self { attempt, place, job: None, over_since: None })
    }

    /// The place on an attempt's ticket, if it has one.
    pub fn place_of(attempt: &Attempt) -> Option<Place> {
        let ticket = attempt.read(TICKET)?;
        let (name, index) = ticket.strip_suffix('\n')?.split_once(' ')?;
        Some(Place { name: name.into(), index: index.parse().ok()? })
    }

    pub fn resume(attempt: Attempt, place: Place) -> Self {
        let recorded = attempt.task.job.clone().filter(|job| job.attempt == attempt.number);
        Self { job: recorded.map(|job| job.job), attempt, place, over_since: None }
    }

    /// Whether there is any sign that Slurm took it.
    pub fn was_submitted(&self) -> bool {
        self.job.is_some() || self.attempt.folder.join(STDOUT).exists()
    }

    /// How it ended, given its state in the queue; none for a job that Slurm has forgotten.
    /// The folder alone cannot tell: a job that has left an exit status may yet be requeued.
    pub fn ending(&mut self, state: Option<&str>, file_delay: Duration) -> Option<Ending> {
        let job = self.job.as_ref().map_or("its job".into(), |job| format!("job {job}"));
        let crashed = |how: &str, key: &str| {
            Some(Ending::Crashed(format!("{job} ran out of {how}; see `{key}` in [oracle.slurm]")))
        };
        match state {
            Some("TIMEOUT") => crashed("time", "time"),
            Some("OUT_OF_MEMORY") => crashed("memory", "memory"),
            Some(state @ ("CANCELLED" | "PREEMPTED" | "NODE_FAIL" | "BOOT_FAIL" | "DEADLINE")) => {
                Some(Ending::Lost(format!("Slurm ended {job} as {state}")))
            }
            Some("COMPLETED" | "FAILED") | None if self.attempt.read(TIMED_OUT).is_some() => {
                Some(Ending::timed_out(self.attempt.timeout().unwrap_or_default()))
            }
            Some("COMPLETED" | "FAILED") | None => {
                let is_overdue =
                    self.over_since.get_or_insert_with(Instant::now).elapsed() >= file_delay;
                match self.attempt.ending() {
                    Some(Ending::Crashed(_))
                        if self.attempt.exit_status() == Some(0) && !is_overdue =>
                    {
                        None
                    }
                    None if is_overdue => Some(Ending::Lost(format!(
                        "{job} ended without a trace: it was cancelled or ran out of time, \
                         or its node does not share this folder"
                    ))),
                    ending => ending,
                }
            }
            Some(_) => {
                self.over_since = None;
                None
            }
        }
    }
}

/// The batch script for these tasks. A requeued task starts it again from the top.
pub fn job_script(name: &str, tasks: &[Ticketed]) -> Result<String> {
    let mut script = String::from("#!/bin/sh\ntask=${SLURM_ARRAY_TASK_ID:-0}\ncase $task in\n");
    for task in tasks {
        let folder = quote(&task.attempt.folder.to_string_lossy())?;
        script += &format!("{}) cd {folder} || exit ;;\n", task.place.index);
    }
    // Slurm's own limit counts in minutes, and is checked about twice a minute.
    let timeout =
        tasks[0].attempt.timeout().map(|timeout| format!("timeout {} ", timeout.as_secs_f64()));
    let timeout = timeout.unwrap_or_default();
    script += &format!(
        "esac\n\
         [ \"$(cat {TICKET})\" = \"{name} $task\" ] && [ ! -e {ERROR} ] || exit\n\
         rm -f {EXIT_STATUS} {RESULTS} {TIMED_OUT}\n\
         [ ! -e {STDOUT} ] || mv {STDOUT} before-requeue.log\n\
         {timeout}/bin/sh {SCRIPT}\n\
         [ $? != 124 ] || : >{TIMED_OUT}\n\
         sleep {linger}\n\
         [ \"$(cat {EXIT_STATUS})\" = 0 ]\n",
        linger = LINGER.as_secs_f64(),
    );
    Ok(script)
}
