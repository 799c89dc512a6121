//! Attempts as processes on this machine, each watched by a thread.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::attempt::{Attempt, Ending, SCRIPT, STOP};
use super::supervisor::Supervisor;
use super::{Engine, MOMENT, News, lease, pause};
use crate::{Error, Result};

/// A longer pause means that the laptop slept, and the command with it. That is no time-out.
const ASLEEP: Duration = Duration::from_secs(10);

pub struct Local {
    halted: Arc<AtomicBool>,
    running: usize,
    sender: Sender<News>,
    receiver: Receiver<News>,
}

/// A supervisor that this run started.
type Started = JoinHandle<io::Result<()>>;

impl Local {
    pub fn new() -> Self {
        let (sender, receiver) = channel();
        Self { halted: Arc::default(), running: 0, sender, receiver }
    }

    fn watch(&mut self, attempt: Attempt, supervisor: Option<Started>) {
        let (halted, sender) = (self.halted.clone(), self.sender.clone());
        self.running += 1;
        thread::spawn(move || {
            let ending = wait(&attempt, supervisor.as_ref(), &halted);
            sender.send(News::Ended(Box::new(attempt), ending))
        });
    }
}

impl Engine for Local {
    fn launch(&mut self, attempt: Attempt) -> Result<()> {
        let (folder, id) = (attempt.folder.clone(), attempt.task.label.clone());
        let supervisor =
            Supervisor { folder, id, words: attempt.words() }.start().map_err(|error| {
                Error::other(format!("cannot start a process: {error}; try fewer `workers`"))
            })?;
        self.watch(attempt, Some(supervisor));
        Ok(())
    }

    fn adopt(&mut self, attempt: Attempt) {
        self.watch(attempt, None);
    }

    fn advance(&mut self) -> Result<Vec<News>> {
        let first = self.receiver.recv_timeout(MOMENT).ok();
        let news: Vec<_> = first.into_iter().chain(self.receiver.try_iter()).collect();
        self.running -= news.len();
        Ok(news)
    }

    fn halt(&mut self) -> Vec<News> {
        self.halted.store(true, Ordering::Relaxed);
        self.receiver.iter().take(std::mem::take(&mut self.running)).collect()
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        self.halt();
    }
}

/// Waits for an attempt to end, or has it ended. Without a supervisor, an earlier run started it.
fn wait(attempt: &Attempt, supervisor: Option<&Started>, halted: &AtomicBool) -> Ending {
    let began = Instant::now();
    let mut age = if supervisor.is_some() { Duration::ZERO } else { attempt.age() };
    let is_over = || match supervisor {
        Some(supervisor) => supervisor.is_finished(),
        // One that is only now starting must run nothing, since the recipe gets a new attempt.
        None => lease::has_lapsed(&attempt.folder.join(SCRIPT), || drop(attempt.write(STOP, ""))),
    };
    let reason_to_stop = |age| match halted.load(Ordering::Relaxed) {
        true => Some(Ending::Unfinished),
        false => attempt.timeout().filter(|&timeout| age >= timeout).map(Ending::timed_out),
    };
    let mut stopped = None;
    while !is_over() {
        let looked = Instant::now();
        if stopped.is_none()
            && let Some(reason) = reason_to_stop(age)
        {
            // A command that cannot be told to stop, as on a full disk, is left to the next run.
            if attempt.write(STOP, "").is_err() {
                return reason;
            }
            stopped = Some(reason);
        }
        pause(began);
        age += looked.elapsed().min(ASLEEP);
    }
    attempt.ending().or(stopped).unwrap_or_else(|| {
        #[cfg(unix)]
        super::strays::end(&attempt.folder, None);
        match supervisor {
            Some(_) => Ending::Lost("the command was killed from outside".into()),
            None => Ending::Unfinished,
        }
    })
}
