//! The property tests, run for long.

use crate::shell::{Result, cargo, run};

/// How much to check.
#[derive(clap::Args)]
pub(crate) struct Soak {
    /// Static scenes to build and check
    #[arg(long, default_value_t = 100_000)]
    scenes: u32,
    /// Edits to make to moving scenes, each followed by a check
    #[arg(long, default_value_t = 1_000_000)]
    edits: u32,
    /// Chooses the scenes and the edits
    #[arg(long, default_value_t = 0)]
    seed: u32,
}

impl Soak {
    pub(crate) fn run(&self) -> Result {
        let mut tests = cargo(
            "test --release --no-fail-fast --all-features --package bsp-tree --package bsp-dynamic \
             --test tree --test scene -- --ignored --nocapture soak",
        );
        run(tests
            .env("SOAK_SCENES", self.scenes.to_string())
            .env("SOAK_EDITS", self.edits.to_string())
            .env("SOAK_SEED", self.seed.to_string()))
    }
}
