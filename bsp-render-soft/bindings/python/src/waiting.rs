//! Long calls, which run without the interpreter lock and give way to Ctrl-C.

use std::fmt::Display;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use bsp_tree::BuildOptions;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);

pub(crate) fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// This process's threads. Rayon's global pool would hang after a fork, which copies no threads.
fn pool() -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut kept = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if let Some((_, pool)) = kept.filter(|&(owner, _)| owner == process) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().build();
    let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    Ok(kept.insert((process, Box::leak(Box::new(pool)))).1)
}

/// Runs `work` on other threads. If a signal handler raises, that is returned at once: a build with
/// the options that `work` is given then stops, and anything else finishes unheeded.
pub(crate) fn wait_for<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(BuildOptions) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let abandoned = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&abandoned);
    let options = BuildOptions::default().on_progress(move |_| {
        if flag.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    let (sender, receiver) = mpsc::channel();
    pool()?.spawn(move || _ = sender.send(panic::catch_unwind(AssertUnwindSafe(|| work(options)))));
    py.detach(move || {
        loop {
            if let Ok(outcome) = receiver.recv_timeout(SIGNAL_INTERVAL) {
                return outcome.unwrap_or_else(|cause| panic::resume_unwind(cause));
            }
            Python::attach(|py| py.check_signals())
                .inspect_err(|_| abandoned.store(true, Ordering::Relaxed))?;
        }
    })
}
