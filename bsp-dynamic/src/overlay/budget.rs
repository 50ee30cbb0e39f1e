use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Error;

/// The cuts that all threads have made in one frame.
#[derive(Debug)]
pub(super) struct Budget {
    fragments: AtomicUsize,
    limit: usize,
}

impl Budget {
    pub(super) fn new(fragments: usize, limit: usize) -> Self {
        Self {
            fragments: fragments.into(),
            limit,
        }
    }

    #[inline]
    pub(super) fn spend(&self, cuts: usize) -> Result<(), Error> {
        if cuts > 0 && self.fragments.fetch_add(cuts, Ordering::Relaxed) + cuts > self.limit {
            return Err(Error::FragmentLimit(self.limit));
        }
        Ok(())
    }

    pub(super) fn fragments(&self) -> usize {
        self.fragments.load(Ordering::Relaxed)
    }
}
