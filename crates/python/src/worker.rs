//! The library works on other threads, while the caller's waits without the GIL.
//!
//! So the caller's thread is free to hear Ctrl-C in the middle of a fit, and it alone runs Python.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use runner::campaign::Revoker;
use runner::{Error, Result};

use crate::error::exception;

/// How often the waiting thread looks for a signal.
const TICK: Duration = Duration::from_millis(50);
/// As much as the main thread of the `runner` binary has.
const STACK_BYTES: usize = 8 << 20;

type Errand = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// A job's line to the thread that waits for it.
pub struct Caller {
    errands: Sender<Errand>,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    stop: AtomicBool,
    is_evaluating: AtomicBool,
    revoker: Mutex<Option<Revoker>>,
}

impl State {
    fn revoker(&self) -> MutexGuard<'_, Option<Revoker>> {
        self.revoker.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Caller {
    /// Raised once the caller has an exception to raise.
    pub fn stop(&self) -> &AtomicBool {
        &self.state.stop
    }

    /// While this is set, the caller waits for a job that it has stopped,
    /// so that no result is lost.
    pub fn set_evaluating(&self, is_evaluating: bool) {
        self.state.is_evaluating.store(is_evaluating, SeqCst);
    }

    /// Has the caller run Python code. `None` means that this or earlier code raised an exception.
    pub fn call<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let (reply, replies) = mpsc::channel();
        let errand = move |py: Python| code(py).map(|value| drop(reply.send(value)));
        self.errands.send(Box::new(errand)).ok();
        replies.recv().inspect_err(|_| self.stop().store(true, SeqCst)).ok()
    }

    /// Keeps the means to close a campaign to writing, for when the caller gives up waiting.
    pub fn hold(&self, revoker: Revoker) {
        let mut held = self.state.revoker();
        if self.stop().load(SeqCst) {
            revoker.revoke();
        }
        *held = Some(revoker);
    }
}

/// Does a job and waits for it. After an exception, such as Ctrl-C's, the job records nothing more.
pub fn work<T: Send + 'static>(
    py: Python,
    job: impl FnOnce(&Caller) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (errands, mut inbox) = mpsc::channel();
    let (done, outcome) = mpsc::channel();
    let state = Arc::<State>::default();
    let caller = Caller { errands, state: Arc::clone(&state) };
    // A pool for each call: the global one would have no threads in a child of `fork`.
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .panic_handler(drop)
        .build()
        .map_err(|error| exception(Error::other(format!("cannot start threads: {error}"))))?;
    pool.spawn(move || {
        done.send(job(&caller)).ok();
    });

    let mut raised = None;
    loop {
        let inbox = &mut inbox;
        let served = match py.detach(move || inbox.recv_timeout(TICK)) {
            Ok(errand) if raised.is_none() => py.check_signals().and_then(|()| errand(py)),
            Ok(_) | Err(RecvTimeoutError::Timeout) => py.check_signals(),
            Err(RecvTimeoutError::Disconnected) => break,
        };
        let is_second = served.is_err_and(|error| raised.replace(error).is_some());
        if raised.is_some() {
            state.stop.store(true, SeqCst);
            if is_second || !state.is_evaluating.load(SeqCst) {
                py.detach(|| state.revoker().as_ref().map(Revoker::revoke));
                break;
            }
        }
    }
    if let Some(error) = raised {
        return Err(error);
    }
    let panicked = |_| Error::other("a bug in evocat ended the call; standard error says where");
    outcome.try_recv().map_err(panicked).flatten().map_err(exception)
}
