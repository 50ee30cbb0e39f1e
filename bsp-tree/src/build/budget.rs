use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::options::BuildOptions;
use crate::Error;

/// What all threads of a build have done, and whether they may go on.
pub(super) struct Budget<'a> {
    options: &'a BuildOptions,
    elements: usize,
    /// The most pieces that there may be.
    most: usize,
    /// Pieces that exist, each of which will become at least one fragment.
    pieces: AtomicUsize,
    finished: AtomicUsize,
    cancelled: AtomicBool,
}

/// One thread's work since it last reported.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    pub(super) classified: usize,
    pub(super) cuts: usize,
    pub(super) finished: usize,
}

impl Tally {
    pub(super) fn is_due(&self) -> bool {
        self.classified >= 1 << 16
    }
}

impl<'a> Budget<'a> {
    pub(super) fn new(
        options: &'a BuildOptions,
        elements: usize,
        pieces: usize,
        finished: usize,
    ) -> Self {
        let (pieces, finished) = (pieces.into(), finished.into());
        Self {
            options,
            elements,
            most: options.limit(elements),
            pieces,
            finished,
            cancelled: false.into(),
        }
    }

    /// Whether the build may go on.
    pub(super) fn check(&self) -> Result<(), Error> {
        if self.pieces.load(Relaxed) > self.most {
            let (elements, limit) = (self.elements, self.most);
            return Err(Error::FragmentLimit { elements, limit });
        }
        if self.cancelled.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        Ok(())
    }

    pub(super) fn report(&self, tally: &mut Tally) -> Result<(), Error> {
        let Tally { cuts, finished, .. } = std::mem::take(tally);
        let finished = self.finished.fetch_add(finished, Relaxed) + finished;
        let pieces = self.pieces.fetch_add(cuts, Relaxed) + cuts;
        self.check()?;
        let done = (finished as f32 / pieces.max(1) as f32).min(1.0);
        let asks_to_stop = || {
            self.options
                .progress
                .as_ref()
                .is_some_and(|tell| tell(done).is_break())
        };
        if asks_to_stop() {
            self.cancelled.store(true, Relaxed);
            return Err(Error::Cancelled);
        }
        Ok(())
    }
}
