//! Slurm's commands: sbatch, squeue and scontrol. sacct is not used, since many sites lack it.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::process::Command;

use crate::oracle::SlurmSettings;
use crate::{Error, Result};

/// How Slurm words a failure to talk to its controller.
const UNANSWERED: [&str; 13] = [
    "Unable to contact",
    "timed out",
    "Zero Bytes",
    "standby",
    "Communication",
    "Unexpected message",
    "missing socket",
    "Message send failure",
    "Message receive failure",
    "Insane message length",
    "Connection re",
    "Transport endpoint",
    "Broken pipe",
];
/// Variables that would hide jobs from squeue, make sbatch wait, or pass for a task's own index.
const MISLEADING: [&str; 7] = [
    "SQUEUE_",
    "SBATCH_WAIT",
    "SBATCH_ARRAY",
    "SBATCH_CLUSTER",
    "SBATCH_JOB_NAME",
    "SLURM_ARRAY_",
    "SLURM_CLUSTERS",
];
/// What a job's variables start with. Passed on, they would describe the wrong job to `srun`.
const OF_A_JOB: [&str; 5] = ["SLURM_", "SLURMD_", "SRUN_", "PMI_", "PMIX_"];
/// Those of them that say how to reach the cluster and use it.
const OF_THE_SITE: [&str; 3] = ["SLURM_CONF", "SLURM_JWT", "SLURM_MPI_TYPE"];

/// What a command printed, or its complaint.
pub type Reply<T> = Result<T, String>;

/// A task of a job array. A plain job is task 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub name: String,
    pub index: usize,
}

/// A task that the controller knows. It forgets one `MinJobAge` after its end, and at once if it
/// is cancelled out of an array that is still waiting.
pub struct Listed {
    /// Such as `1234_7`.
    pub job: String,
    pub state: String,
    /// Why it is not running, unless it merely waits its turn.
    pub obstacle: Option<String>,
}

/// Why sbatch gave no job id.
#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The controller gave no answer. It may have taken the job all the same.
    Unanswered,
    /// There is no room for so many jobs now.
    Full,
    /// Trying again would not help.
    Final,
}

impl Refusal {
    pub fn of(complaint: &str) -> Self {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| complaint.contains(phrase));
        if says(&["MaxSubmit", "GrpSubmit", "temporarily un"]) {
            Self::Full
        } else if complaint.is_empty() || says(&UNANSWERED) {
            Self::Unanswered
        } else {
            Self::Final
        }
    }
}

/// The options of sbatch that all jobs share. Later ones win, so the user's own come last.
pub fn options(settings: &SlurmSettings) -> Vec<String> {
    let named = [
        ("partition", settings.partition.clone()),
        ("time", settings.time.as_ref().map(ToString::to_string)),
        ("cpus-per-task", settings.cpus.map(|cpus| cpus.to_string())),
        ("mem", settings.memory.as_ref().map(ToString::to_string)),
        ("account", settings.account.clone()),
    ];
    let named = named.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?)));
    named.chain(settings.options.iter().cloned()).collect()
}

/// Submits a script as `tasks` tasks, and gives their job ids. Slurm's own logs go to `folder`.
pub fn submit(
    script: File,
    name: &str,
    tasks: usize,
    options: &[String],
    folder: &Path,
) -> Result<Reply<Vec<String>>> {
    let mut sbatch = Command::new("sbatch");
    sbatch.args(["--parsable", &format!("--job-name={name}")]);
    // One task needs no array, and some sites have none.
    sbatch.args((tasks > 1).then(|| format!("--array=0-{}", tasks - 1)));
    sbatch.args(options).stdin(script).current_dir(folder);
    Ok(call(sbatch)?.and_then(|printed| {
        // The last line is `id` or `id;cluster`. Without one, the queue will tell.
        let job =
            printed.lines().last().and_then(|line| line.split(';').next()?.trim().parse().ok());
        let job: u64 = job.ok_or_else(String::new)?;
        Ok(match tasks {
            1 => vec![job.to_string()],
            _ => (0..tasks).map(|index| format!("{job}_{index}")).collect(),
        })
    }))
}

/// Our jobs of these names. Asking by id would be an error once a job is forgotten.
pub fn queue(names: &[&str]) -> Result<Reply<HashMap<Place, Listed>>> {
    let mut squeue = Command::new("squeue");
    squeue.args([
        "--me",
        "--all",
        "--states=all",
        "--array",
        "--noheader",
        "--format=%j %F %K %T %r",
    ]);
    squeue.arg(format!("--name={}", names.join(",")));
    Ok(call(squeue)?.map(|printed| printed.lines().filter_map(listed).collect()))
}

fn listed(line: &str) -> Option<(Place, Listed)> {
    let [name, job, index, state, reason] = line.trim().splitn(5, ' ').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let (index, job) = match index {
        "N/A" => (0, job.into()),
        _ => (index.parse().ok()?, format!("{job}_{index}")),
    };
    let obstacle = match state {
        "PENDING" => (!["None", "Priority", "Resources"].contains(&reason)).then(|| reason.into()),
        "SPECIAL_EXIT" | "REQUEUE_HOLD" | "RESV_DEL_HOLD" | "SUSPENDED" | "STOPPED" | "REVOKED" => {
            Some(state.into())
        }
        _ => None,
    };
    Some((Place { name: name.into(), index }, Listed { job, state: state.into(), obstacle }))
}

/// The most tasks that the site allows in one array.
pub fn largest_array() -> Result<Reply<usize>> {
    let mut scontrol = Command::new("scontrol");
    scontrol.args(["show", "config"]);
    Ok(call(scontrol)?.map(|config| largest_array_in(&config)))
}

fn largest_array_in(config: &str) -> usize {
    let limit = |key: &str| {
        let value = config.split_once(key)?.1.trim_start_matches([' ', '=']);
        value.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()
    };
    // A `MaxArraySize` of 0 switches arrays off.
    ["MaxArraySize", "max_array_tasks"].into_iter().filter_map(limit).min().unwrap_or(1).max(1)
}

fn call(mut command: Command) -> Result<Reply<String>> {
    let is_in_a_job =
        ["SLURM_JOB_ID", "SLURM_JOBID"].iter().any(|it| std::env::var_os(it).is_some());
    for (key, _) in std::env::vars_os() {
        let name = key.to_string_lossy();
        let is_among = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        if is_among(&MISLEADING) || is_in_a_job && is_among(&OF_A_JOB) && !is_among(&OF_THE_SITE) {
            command.env_remove(key);
        }
    }
    tracing::debug!(?command, "calling Slurm");
    let output = command.output().map_err(|error| {
        Error::other(format!(
            "cannot run {}: {error}; with [oracle.slurm], start runner on a machine of the cluster",
            command.get_program().display()
        ))
    })?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    Ok(if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lower_limit_on_arrays_counts() {
        let config = "MaxArraySize            = 1001\nSchedulerParameters = a,max_array_tasks=20,b";
        assert_eq!(largest_array_in(config), 20);
        assert_eq!(largest_array_in("MaxArraySize = 4\nMaxJobCount = 2"), 4);
        assert_eq!(largest_array_in("MaxArraySize = 0"), 1);
    }

    #[test]
    fn reads_tasks_and_plain_jobs() {
        let job = |line| listed(line).map(|(place, listed)| (place.index, listed.job));
        assert_eq!(job("a 12 N/A RUNNING None"), Some((0, "12".into())));
        assert_eq!(job("a 9 5 PENDING launch failed requeued held"), Some((5, "9_5".into())));
        assert_eq!(job("CLUSTER: local"), None);
    }

    #[test]
    fn only_some_refusals_are_final() {
        for (complaint, refusal) in [
            ("Socket timed out on send/recv operation", Refusal::Unanswered),
            ("Unable to contact slurm controller (connect failure)", Refusal::Unanswered),
            ("sbatch: error: QOSMaxSubmitJobPerUserLimit", Refusal::Full),
            ("Invalid partition name specified", Refusal::Final),
        ] {
            assert_eq!(Refusal::of(complaint), refusal);
        }
    }
}
