//! Feeds a trial with seeded random bytes, and shrinks those that fail it.

use std::cell::RefCell;
use std::env;

use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Runs `trial` on `cases` strings of up to `length` bytes. A failure shows the shrunk bytes.
pub(crate) fn for_seeded_bytes(seed: u64, cases: u32, length: usize, trial: impl FnMut(&[u8])) {
    let mut runner = TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 2_000,
        ..Config::default()
    });
    let trial = RefCell::new(trial);
    let outcome = runner.run(&vec(any::<u8>(), 0..=length), |bytes| {
        trial.borrow_mut()(&bytes);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// A number that `cargo xtask soak` passes in the environment.
pub(crate) fn soak_setting(name: &str) -> u32 {
    let value = env::var(name).expect("the soak is started by `cargo xtask soak`");
    value.parse().unwrap()
}

/// The heap use of `work`, which is kept to one thread so that all of it is seen.
pub(crate) fn heap_use(work: impl FnOnce() + Send) -> allocation_counter::AllocationInfo {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    pool.unwrap().install(|| allocation_counter::measure(work))
}
