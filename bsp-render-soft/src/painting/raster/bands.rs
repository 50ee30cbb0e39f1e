//! Bands of rows, which threads paint independently.

use std::ops::{Range, RangeInclusive};

#[cfg(feature = "parallel")]
use rayon::prelude::*;

use super::options::RasterOptions;

pub(super) const BAND_ROWS: usize = 8;

pub(super) fn band_count(options: &RasterOptions) -> usize {
    (options.height as usize).div_ceil(BAND_ROWS)
}

/// The bands that hold some rows of samples, of which there is at least one, all in the picture.
pub(super) fn bands_of(rows: &Range<i32>, samples_across: usize) -> RangeInclusive<usize> {
    let band = |row: i32| (row as usize >> samples_across.trailing_zeros()) / BAND_ROWS;
    band(rows.start)..=band(rows.end - 1)
}

/// Hands each band of rows, with its number, to one of a few workers.
pub(super) fn for_each_band<Worker>(
    pixels: &mut [[u8; 4]],
    options: &RasterOptions,
    new_worker: impl Fn() -> Worker + Sync,
    work: impl Fn(&mut Worker, usize, &mut [[u8; 4]]) + Sync,
) {
    let bands = pixels
        .chunks_mut(BAND_ROWS * options.width as usize)
        .enumerate();
    #[cfg(feature = "parallel")]
    {
        // A queue gives one worker to a thread; rayon's own splitting would make one for each split.
        let queue = std::sync::Mutex::new(bands);
        let next = || queue.lock().ok()?.next();
        (0..rayon::current_num_threads())
            .into_par_iter()
            .for_each(|_| {
                let mut worker = None;
                while let Some((band, pixels)) = next() {
                    work(worker.get_or_insert_with(&new_worker), band, pixels);
                }
            });
    }
    #[cfg(not(feature = "parallel"))]
    {
        let mut worker = new_worker();
        bands.for_each(|(band, pixels)| work(&mut worker, band, pixels));
    }
}
