//! Keeping a build within its fragment limit, and telling the caller how far it is.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::options::BuildOptions;
use crate::Error;

/// What all threads of a build have done, and whether they may go on.
pub(crate) struct BuildProgress<'a> {
    options: &'a BuildOptions,
    elements: usize,
    /// Pieces that exist, each of which will become at least one fragment.
    pieces: AtomicUsize,
    finished: AtomicUsize,
    cancelled: AtomicBool,
}

/// The pieces that one thread has handled since it last reported.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unreported {
    pub(crate) classified: usize,
    pub(crate) cuts: usize,
    pub(super) finished: usize,
}

impl<'a> BuildProgress<'a> {
    pub(crate) fn new(
        options: &'a BuildOptions,
        elements: usize,
        pieces: usize,
        finished: usize,
    ) -> Self {
        Self {
            options,
            elements,
            pieces: pieces.into(),
            finished: finished.into(),
            cancelled: false.into(),
        }
    }

    /// Whether the build may go on.
    pub(super) fn check(&self) -> Result<(), Error> {
        let (elements, limit) = (self.elements, self.options.limit.for_count(self.elements));
        if self.pieces.load(Relaxed) > limit {
            return Err(Error::FragmentLimit { elements, limit });
        }
        if self.cancelled.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        Ok(())
    }

    pub(crate) fn report(&self, work: &mut Unreported) -> Result<(), Error> {
        let Unreported { cuts, finished, .. } = std::mem::take(work);
        let finished = self.finished.fetch_add(finished, Relaxed) + finished;
        let pieces = self.pieces.fetch_add(cuts, Relaxed) + cuts;
        self.check()?;
        if let Some(tell) = &self.options.progress
            && tell((finished as f32 / pieces.max(1) as f32).min(1.0)).is_break()
        {
            self.cancelled.store(true, Relaxed);
            return Err(Error::Cancelled);
        }
        Ok(())
    }
}
