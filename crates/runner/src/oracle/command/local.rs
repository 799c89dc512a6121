//! Attempts as processes on this machine, each watched by a thread.

use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use super::attempt::{Attempt, Ending, SCRIPT};
use super::{Engine, LINGER, MOMENT, News, lease, log, processes};
use crate::{Error, Result};

pub struct Local {
    halted: Arc<AtomicBool>,
    running: usize,
    sender: Sender<News>,
    receiver: Receiver<News>,
}

/// The shell that runs an attempt's script.
struct Shell {
    child: Child,
    /// The shell holds the other end. Reading it is a wait that can time out.
    lifeline: UnixStream,
}

impl Local {
    pub fn new() -> Self {
        let (sender, receiver) = channel();
        Self { halted: Arc::default(), running: 0, sender, receiver }
    }

    fn watch(&mut self, attempt: Attempt, shell: Option<Shell>) {
        let (halted, sender) = (self.halted.clone(), self.sender.clone());
        self.running += 1;
        thread::spawn(move || {
            let ending = wait(&attempt, shell, &halted);
            sender.send(News::Ended(Box::new(attempt), ending))
        });
    }
}

impl Engine for Local {
    fn launch(&mut self, attempt: Attempt) -> Result<()> {
        let lease = lease::take(&attempt.folder.join(SCRIPT))?;
        let shell = Shell::spawn(&attempt, lease.into()).map_err(|error| {
            Error::other(format!("cannot start a process: {error}; try fewer `workers`"))
        })?;
        self.watch(attempt, Some(shell));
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

impl Shell {
    /// The shell leads a process group, and at its end kills whatever is left in it. First it waits
    /// for the command's children, which hold the pipe of `$()`.
    fn spawn(attempt: &Attempt, lease: Stdio) -> io::Result<Self> {
        let (lifeline, far_end) = UnixStream::pair()?;
        lifeline.set_read_timeout(Some(MOMENT))?;
        let child = Command::new("/bin/sh")
            .args(["-c", &format!(": $(exec 9>&1; . ./{SCRIPT}); kill -s KILL 0")])
            .current_dir(&attempt.folder)
            .env(processes::MARK, &attempt.folder)
            .stdin(lease)
            .stdout(OwnedFd::from(far_end))
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { child, lifeline })
    }
}

/// Waits for an attempt to end, or ends it. Without a shell, it is one that an earlier run started.
fn wait(attempt: &Attempt, mut shell: Option<Shell>, halted: &AtomicBool) -> Ending {
    let began = Instant::now();
    let head_start = if shell.is_some() { Duration::ZERO } else { attempt.age() };
    let mut exited = None;
    let otherwise = loop {
        match &mut shell {
            Some(shell) => {
                if shell.lifeline.read(&mut [0]).is_ok() {
                    break Ending::Lost("the command was killed from outside".into());
                }
            }
            None if lease::is_held(&attempt.folder.join(SCRIPT)) => thread::sleep(MOMENT),
            None => break Ending::Unfinished,
        }
        if attempt.exit_status().is_some() {
            if exited.get_or_insert_with(Instant::now).elapsed() < LINGER {
                continue;
            }
            match &shell {
                Some(shell) => processes::kill_group(&shell.child),
                None => processes::end(&attempt.folder, None),
            }
            break Ending::Unfinished;
        }
        if halted.load(Ordering::Relaxed) {
            break Ending::Unfinished;
        }
        if let Some(timeout) =
            attempt.timeout().filter(|&timeout| head_start + began.elapsed() >= timeout)
        {
            break Ending::timed_out(timeout);
        }
        attempt.tend_logs(log::hollow);
    };
    let ending = attempt.ending().unwrap_or_else(|| {
        processes::end(&attempt.folder, shell.as_ref().map(|shell| &shell.child));
        otherwise
    });
    if let Some(mut shell) = shell {
        // This only reaps it: the command's status is in the folder.
        let _ = shell.child.wait();
    }
    ending
}
