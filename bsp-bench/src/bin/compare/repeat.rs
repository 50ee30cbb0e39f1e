//! One piece of work and nothing else, for a profiler to watch.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bsp_bench::{Particles, Workload, generated, jumps, orbit, scenes};
use bsp_dynamic::Placement;
use bsp_geom::glam::DVec3;
use bsp_tree::{BuildOptions, Tree};

use crate::Options;
use crate::moving::{Motion, Player, particles_level};
use crate::sorter::view;
use crate::table::figure;

#[derive(Clone, Copy, clap::ValueEnum)]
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
    /// Play a moving scene, such as herd or regatta
    Frame,
    /// The same with point containers
    FramePoint,
    /// The same with ten objects moving and the eye still
    FrameTen,
    /// The same with only the eye moving
    FrameEye,
    /// Play 100,000 particles
    Particles,
}

fn repeat<T>(name: &str, seconds: u64, mut step: impl FnMut(usize) -> T) -> String {
    let (start, mut steps) = (Instant::now(), 0);
    while steps == 0 || start.elapsed() < Duration::from_secs(seconds) {
        black_box(step(steps));
        steps += 1;
    }
    let mean = figure(start.elapsed().as_secs_f64() * 1e3 / steps as f64);
    format!("{name}: {steps} times, {mean} ms each")
}

/// Returns 1, or 0 if `--only` allows nothing.
pub(crate) fn run(work: Work, seconds: u64, models: &[Workload], options: &Options) -> usize {
    let model = || {
        let shapes = generated::SCALABLE.iter().map(|shape| shape(1_000_000));
        (models.iter().cloned().chain(shapes)).find(|model| options.wants(&model.name))
    };
    let build = |preset| {
        let model = model()?;
        Some(repeat(&model.name, seconds, |_| {
            Tree::with_options(model.mesh(), &preset).expect("within the limits")
        }))
    };
    let order = |path: fn(&Workload) -> Vec<DVec3>, is_afresh| {
        let model = model()?;
        let (eyes, tree) = (path(&model), Tree::new(model.mesh()));
        let mut order = tree.expect("within the limits").order();
        Some(repeat(&model.name, seconds, |step| {
            if is_afresh {
                order.reset();
            }
            order.update(view(eyes[step % eyes.len()]))
        }))
    };
    let play = |placement, motion| {
        let movers = scenes(models, |name| options.wants(name)).next()?;
        let mut player = Player::new(&movers, placement);
        Some(repeat(movers.name, seconds, |_| _ = player.step(motion)))
    };
    let summary = match work {
        Work::Build => build(BuildOptions::default()),
        Work::BuildFast => build(BuildOptions::fast()),
        Work::BuildBest => build(BuildOptions::best()),
        Work::Afresh => order(jumps, true),
        Work::Orbit => order(orbit, false),
        Work::Jumps => order(jumps, false),
        Work::Frame => play(Placement::Exact, Motion::ALL),
        Work::FramePoint => play(Placement::Point, Motion::ALL),
        Work::FrameTen => play(Placement::Exact, Motion::TEN_OBJECTS),
        Work::FrameEye => play(Placement::Exact, Motion::EYE),
        Work::Particles => {
            let mut particles = Particles::new(&particles_level(models), 100_000);
            Some(repeat("particles", seconds, |_| _ = particles.step()))
        }
    };
    summary.inspect(|line| println!("{line}")).iter().count()
}
