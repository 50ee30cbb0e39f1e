use std::ops::Range;

const WORDS: usize = 16;
const CHUNKS: usize = WORDS * 64;

/// Which parts of a buffer have been written, in a fixed number of equal chunks.
#[derive(Clone, Debug)]
pub(super) struct Changes {
    bits: [u64; WORDS],
    /// The base-2 logarithm of a chunk's length.
    shift: u32,
    len: usize,
}

impl Changes {
    pub(super) fn new(len: usize) -> Self {
        Self {
            bits: [0; WORDS],
            shift: len.div_ceil(CHUNKS).next_power_of_two().ilog2(),
            len,
        }
    }

    pub(super) fn set_all(&mut self, changed: bool) {
        self.bits = [if changed { u64::MAX } else { 0 }; WORDS];
    }

    pub(super) fn any(&self) -> bool {
        self.bits != [0; WORDS]
    }

    /// Records a range that is not empty.
    pub(super) fn add(&mut self, range: Range<usize>) {
        for chunk in range.start >> self.shift..=(range.end - 1) >> self.shift {
            self.bits[chunk / 64] |= 1 << (chunk % 64);
        }
    }

    pub(super) fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let is_set = |chunk: &usize| self.bits[chunk / 64] & (1 << (chunk % 64)) != 0;
        let mut chunks = 0..self.len.div_ceil(1 << self.shift);
        std::iter::from_fn(move || {
            let first = chunks.find(is_set)?;
            let end = chunks
                .find(|chunk| !is_set(chunk))
                .map_or(self.len, |end| end << self.shift);
            Some(first << self.shift..end)
        })
    }
}
