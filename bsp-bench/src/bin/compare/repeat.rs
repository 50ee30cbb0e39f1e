//! One piece of work and nothing else, for a profiler to watch.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bsp_bench::{Workload, generated, jumps, orbit};
use bsp_tree::{BuildOptions, Tree};

use crate::sorter::view;
use crate::table::figure;
use crate::{Options, Result};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Work {
    /// Build a model or a scalable shape with the default preset
    Build,
    /// The same with the fast preset
    BuildFast,
    /// The same with the best preset
    BuildBest,
    /// Order it from scratch
    Afresh,
    /// Re-order it during an orbit
    Orbit,
    /// Re-order it for an eye that jumps
    Jumps,
}

fn repeat<T>(name: &str, seconds: u64, mut step: impl FnMut(usize) -> T) {
    let (start, mut steps) = (Instant::now(), 0);
    while steps == 0 || start.elapsed() < Duration::from_secs(seconds) {
        black_box(step(steps));
        steps += 1;
    }
    let mean = figure(start.elapsed().as_secs_f64() * 1e3 / steps as f64);
    println!("{name}: {steps} times, {mean} ms each");
}

/// Returns 1, or 0 if `--only` allows nothing.
pub(crate) fn run(
    work: Work,
    seconds: u64,
    models: &[Workload],
    options: &Options,
) -> Result<usize> {
    let shapes = generated::SCALABLE.iter().map(|shape| shape(1_000_000));
    let Some(model) = (models.iter().cloned().chain(shapes)).find(|m| options.wants(&m.name))
    else {
        return Ok(0);
    };
    let build = |preset| {
        repeat(&model.name, seconds, |_| {
            Tree::with_options(model.mesh(), &preset)
        })
    };
    match work {
        Work::Build => build(BuildOptions::default()),
        Work::BuildFast => build(BuildOptions::fast()),
        Work::BuildBest => build(BuildOptions::best()),
        Work::Afresh | Work::Orbit | Work::Jumps => {
            let eyes = if work == Work::Orbit {
                orbit(&model)
            } else {
                jumps(&model)
            };
            let mut order = Tree::new(model.mesh())?.order();
            repeat(&model.name, seconds, |step| {
                if work == Work::Afresh {
                    order.reset();
                }
                order.update(view(eyes[step % eyes.len()]))
            });
        }
    }
    Ok(1)
}
