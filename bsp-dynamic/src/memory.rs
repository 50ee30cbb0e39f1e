//! Buffers that are kept from frame to frame.

use std::fmt;
use std::sync::{Mutex, PoisonError};

/// The memory that a buffer holds, used or not.
pub(crate) fn bytes_of<T>(buffer: &Vec<T>) -> usize {
    buffer.capacity() * size_of::<T>()
}

/// Resizes a large buffer. If it must grow, it gets less spare room than doubling would give it.
pub(crate) fn resize<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / 4 - buffer.len());
    }
    buffer.resize(len, T::default());
}

/// A vector of anything.
pub(crate) trait Buffer {
    fn bytes(&self) -> usize;
    /// Gives back its spare room if that is much, and keeps a little to grow into.
    fn trim(&mut self);
}

impl<T> Buffer for Vec<T> {
    fn bytes(&self) -> usize {
        bytes_of(self)
    }

    fn trim(&mut self) {
        if self.capacity() > self.len() + self.len() / 2 {
            self.shrink_to(self.len() + self.len() / 8);
        }
    }
}

/// Something whose memory is in several buffers.
pub(crate) trait Buffers {
    fn for_each_buffer(&mut self, visit: &mut impl FnMut(&mut dyn Buffer));

    fn heap_bytes(&mut self) -> usize {
        let mut bytes = 0;
        self.for_each_buffer(&mut |buffer| bytes += buffer.bytes());
        bytes
    }

    fn trim(&mut self) {
        self.for_each_buffer(&mut |buffer| buffer.trim());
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
