//! Buffers that are kept from frame to frame.

use std::fmt;
use std::sync::{Mutex, PoisonError};

/// Visits buffers to add up their memory, and perhaps first to give back what they do not use.
#[derive(Debug)]
pub(crate) struct Buffers {
    shrinks: bool,
    pub(crate) bytes: usize,
}

impl Buffers {
    pub(crate) fn new(shrinks: bool) -> Self {
        Self { shrinks, bytes: 0 }
    }

    pub(crate) fn is_shrinking(&self) -> bool {
        self.shrinks
    }

    pub(crate) fn add<T>(&mut self, buffer: &mut Vec<T>) -> &mut Self {
        if self.shrinks && buffer.capacity() > 2 * buffer.len() {
            buffer.shrink_to_fit();
        }
        self.add_bytes(buffer.capacity() * size_of::<T>())
    }

    pub(crate) fn add_bytes(&mut self, bytes: usize) -> &mut Self {
        self.bytes += bytes;
        self
    }
}

/// Scratch space for as many threads as ask for it at once. A clone starts with none.
#[derive(Default)]
pub(crate) struct Spares<T>(Mutex<Vec<Box<T>>>);

impl<T: Default> Spares<T> {
    pub(crate) fn with(&self, work: impl FnOnce(&mut T)) {
        // The lock is held for one push or pop, which leaves nothing half done.
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = lock().pop();
        let mut spare = spare.unwrap_or_default();
        work(&mut spare);
        lock().push(spare);
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        let spares = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        spares.iter_mut().map(Box::as_mut)
    }
}

impl<T: Default> Clone for Spares<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> fmt::Debug for Spares<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spares").finish_non_exhaustive()
    }
}
