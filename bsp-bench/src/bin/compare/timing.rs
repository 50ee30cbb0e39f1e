//! Medians of repeated runs, in milliseconds.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Sampling goes on for this long per figure, and for three samples unless those take ten times as long.
const BUDGET: Duration = Duration::from_millis(250);

/// The median of each figure that `round` gives.
///
/// Times that are to be compared belong in one round, where a change of the machine's speed
/// affects them alike.
pub(crate) fn medians<const N: usize>(mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let (start, mut rounds) = (Instant::now(), Vec::new());
    while start.elapsed() < BUDGET * if rounds.len() < 3 { 10 } else { N as u32 } {
        rounds.push(round());
    }
    std::array::from_fn(|i| {
        rounds.sort_by(|a, b| a[i].total_cmp(&b[i]));
        rounds[(rounds.len() - 1) / 2][i]
    })
}

/// The time of one run of `work`. Dropping its result is not timed.
pub(crate) fn once<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _result = black_box(work());
    start.elapsed().as_secs_f64() * 1e3
}

/// The mean time of `step` over a lap of `steps`, so that rare slow steps count.
pub(crate) fn lap<T>(steps: usize, mut step: impl FnMut(usize) -> T) -> f64 {
    once(|| (0..steps).for_each(|i| _ = black_box(step(i)))) / steps as f64
}

/// The median time of `work`.
pub(crate) fn median<T>(mut work: impl FnMut() -> T) -> f64 {
    medians(|| [once(&mut work)])[0]
}

/// The time to copy this many bytes: the floor for anything that writes them.
pub(crate) fn copy(bytes: usize) -> f64 {
    let (source, mut target) = (vec![1_u8; bytes], vec![2_u8; bytes]);
    medians(|| [lap(8, |_| black_box(&mut target).copy_from_slice(&source))])[0]
}

/// Runs `work` with parallel code confined to one thread.
pub(crate) fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    pool.expect("a thread can be started").install(work)
}
