//! Attempts as Slurm jobs: submitting arrays, and watching the queue.

mod client;
mod task;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
use std::{fs, mem, thread};

use self::client::{Listed, Place, Refusal};
use self::task::Ticketed;
use super::attempt::{Attempt, Ending, plain};
use super::{Engine, MOMENT, News, lease, log};
use crate::campaign::Job;
use crate::config::Settings;
use crate::oracle::{Report, SlurmSettings};
use crate::{Error, Result};

/// Unless `poll` is shorter still.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);

pub struct Slurm {
    options: Vec<String>,
    longest_pause: Duration,
    file_delay: Duration,
    /// Holds the batch scripts and Slurm's own logs.
    folder: PathBuf,
    largest_array: Option<usize>,
    waiting: Vec<Attempt>,
    ticketed: Vec<Ticketed>,
    next_look: Instant,
    /// A call has gone wrong, so nothing is submitted before the next look at the queue.
    holds_back: bool,
    news: Vec<News>,
}

impl Slurm {
    pub fn new(slurm: &SlurmSettings, settings: &Settings) -> Self {
        Self {
            options: client::options(slurm),
            longest_pause: Duration::from_secs_f64(slurm.poll.unwrap_or(30.0)),
            file_delay: Duration::from_secs_f64(slurm.file_delay.unwrap_or(60.0)),
            folder: settings.state.join("slurm"),
            largest_array: None,
            waiting: Vec::new(),
            ticketed: Vec::new(),
            next_look: Instant::now(),
            holds_back: false,
            news: Vec::new(),
        }
    }

    /// Submits one array, and halves it for as long as the site has no room for it.
    fn submit(&mut self) -> Result<()> {
        let largest = match self
            .largest_array
            .map_or_else(client::largest_array, |known| Ok(Ok(known)))?
        {
            Ok(largest) => *self.largest_array.insert(largest),
            Err(complaint) if Refusal::of(&complaint) == Refusal::Final => {
                return Err(Error::other(format!("cannot ask Slurm for its limits:\n{complaint}")));
            }
            Err(complaint) => {
                self.hold_back(complaint);
                return Ok(());
            }
        };
        let mut count = largest.min(self.waiting.len());
        while let Err(complaint) = self.submit_array(count)? {
            if Refusal::of(&complaint) == Refusal::Final {
                return Err(Error::other(format!(
                    "Slurm refused the jobs:\n{complaint}\nCorrect [oracle.slurm] and run again."
                )));
            }
            if Refusal::of(&complaint) == Refusal::Full {
                let refused = self.ticketed.drain(self.ticketed.len() - count..);
                self.waiting.splice(..0, refused.map(|task| task.attempt));
                count /= 2;
                if count > 0 {
                    continue;
                }
            }
            self.hold_back(complaint);
            break;
        }
        Ok(())
    }

    /// Moves the first `count` waiting attempts to the ticketed, whether or not Slurm takes them.
    fn submit_array(&mut self, count: usize) -> Result<client::Reply<()>> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let name = format!("{}.{:x}", plain(&self.waiting[0].task.label), now.as_micros());
        let issue =
            |(index, attempt)| Ticketed::issue(attempt, Place { name: name.clone(), index });
        let mut tasks: Vec<_> =
            self.waiting.drain(..count).enumerate().map(issue).collect::<Result<_>>()?;
        let (path, script) = (self.script_path(&name), task::job_script(&name, &tasks)?);
        fs::create_dir_all(&self.folder)
            .and_then(|()| fs::write(&path, script))
            .map_err(|error| Error::file("write", &path, &error))?;
        let lease = lease::take(&path).map_err(|error| Error::file("lock", &path, &error))?;
        let reply = client::submit(lease, &name, count, &self.options, &self.folder)?;
        let reply = reply.map(|jobs| {
            let jobs = tasks.iter_mut().zip(jobs).map(|(task, job)| learn(task, job)).collect();
            self.news.push(News::Other(Report::Submitted(jobs)));
        });
        let was_idle = self.ticketed.is_empty();
        self.ticketed.append(&mut tasks);
        if was_idle {
            self.pause();
        }
        Ok(reply)
    }

    fn script_path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.sh"))
    }

    fn look(&mut self) -> Result<()> {
        let names: BTreeSet<_> =
            self.ticketed.iter().map(|task| task.place.name.as_str()).collect();
        let names = Vec::from_iter(names);
        // The sbatch of a run that was killed may still be talking to the controller.
        if names.iter().any(|name| !lease::has_lapsed(&self.script_path(name), || ())) {
            return Ok(());
        }
        match if names.is_empty() { Ok(HashMap::new()) } else { client::queue(&names)? } {
            Ok(queue) => {
                self.holds_back = false;
                self.compare(queue);
            }
            Err(complaint) => self.hold_back(complaint),
        }
        Ok(())
    }

    fn compare(&mut self, mut queue: HashMap<Place, Listed>) {
        let obstacles: BTreeSet<_> = queue.values().filter_map(|it| it.obstacle.as_ref()).collect();
        for obstacle in obstacles {
            self.tell(format!(
                "Slurm keeps jobs waiting, for the reason `{obstacle}`. \
                 `squeue --me` lists them, and `scontrol release` frees one that is held."
            ));
        }
        let (mut found, mut ended) = (Vec::new(), Vec::new());
        for mut task in mem::take(&mut self.ticketed) {
            let (job, state) = queue.remove(&task.place).map(|it| (it.job, it.state)).unzip();
            found.extend(job.filter(|_| task.job.is_none()).map(|job| learn(&mut task, job)));
            if !task.was_submitted() {
                self.waiting.push(task.attempt);
            } else if let Some(ending) = task.ending(state.as_deref(), self.file_delay) {
                ended.push(News::Ended(Box::new(task.attempt), ending));
            } else {
                log::tend(&task.attempt.folder, log::hollow);
                self.ticketed.push(task);
            }
        }
        if !found.is_empty() {
            self.news.push(News::Other(Report::Submitted(found)));
        }
        self.news.append(&mut ended);
    }

    /// The longer jobs take, the less often the controller is asked.
    fn pause(&mut self) {
        let oldest = self.ticketed.first().map(|task| &task.attempt).or(self.waiting.first());
        let pause = oldest.map(Attempt::age).unwrap_or_default() / 10;
        self.next_look = Instant::now() + pause.max(SHORTEST_PAUSE).min(self.longest_pause);
    }

    fn hold_back(&mut self, complaint: String) {
        self.holds_back = true;
        self.pause();
        self.tell(format!("Waiting for Slurm, which is down or full: {complaint}"));
    }

    fn tell(&mut self, notice: String) {
        self.news.push(News::Other(Report::Notice(crate::Code::Oracle.says(notice))));
    }
}

/// Notes a task's job id, and gives what the journal should say of it.
fn learn(task: &mut Ticketed, job: String) -> Job {
    task.job = Some(job.clone());
    Job { id: task.attempt.task.id, job, attempt: task.attempt.number }
}

impl Engine for Slurm {
    fn launch(&mut self, attempt: Attempt) -> Result<()> {
        self.waiting.push(attempt);
        Ok(())
    }

    fn adopt(&mut self, attempt: Attempt) {
        match Ticketed::place_of(&attempt) {
            Some(place) => self.ticketed.push(Ticketed::resume(attempt, place)),
            None => {
                let ending = attempt.ending().unwrap_or(Ending::Unfinished);
                self.news.push(News::Ended(Box::new(attempt), ending));
            }
        }
    }

    fn advance(&mut self) -> Result<Vec<News>> {
        if !self.waiting.is_empty() && !self.holds_back {
            self.submit()?;
        } else if Instant::now() >= self.next_look {
            self.look()?;
            self.pause();
        } else {
            thread::sleep(MOMENT);
        }
        Ok(mem::take(&mut self.news))
    }

    /// Jobs are left alone: their place in the queue is worth keeping.
    fn halt(&mut self) -> Vec<News> {
        let jobs = self.ticketed.iter().filter_map(|task| task.job.as_ref()?.split('_').next());
        let jobs = Vec::from_iter(jobs.collect::<BTreeSet<_>>()).join(" ");
        if !jobs.is_empty() {
            self.tell(format!(
                "The jobs stay with Slurm, and the next run collects them. \
                 `scancel {jobs}` ends them."
            ));
        }
        mem::take(&mut self.news)
    }
}
