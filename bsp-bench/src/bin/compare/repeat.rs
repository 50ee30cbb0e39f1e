//! One piece of work and nothing else, for a profiler to watch.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bsp_bench::{Deforming, Particles, Workload, generated, jumps, orbit, scenes};
use bsp_dynamic::Placement;
use bsp_geom::glam::DVec3;
use bsp_tree::{BuildOptions, Tree};

use crate::deforming;
use crate::moving::{Motion, Player, particles_level};
use crate::options::{Options, Work};
use crate::sorter::view;
use crate::spans::SpanTimes;
use crate::table::figure;

/// How long to repeat for, and whether to time the spans.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) seconds: u64,
    pub(crate) spans: bool,
}

fn repeat<T>(name: &str, plan: Plan, mut step: impl FnMut(usize) -> T) -> String {
    // Only now, so that setting the scene up is not counted.
    let spans = plan.spans.then(SpanTimes::install);
    let (start, mut steps) = (Instant::now(), 0);
    while steps == 0 || start.elapsed() < Duration::from_secs(plan.seconds) {
        black_box(step(steps));
        steps += 1;
    }
    let mean = figure(start.elapsed().as_secs_f64() * 1e3 / steps as f64);
    let spans = spans.map(|spans| spans.report(steps)).unwrap_or_default();
    format!("{name}: {steps} times, {mean} ms each{spans}")
}

/// Returns 1, or 0 if `--only` allows nothing.
pub(crate) fn run(work: Work, plan: Plan, models: &[Workload], options: &Options) -> usize {
    let model = || {
        let shapes = generated::SCALABLE.iter().map(|shape| shape(1_000_000));
        (models.iter().cloned().chain(shapes)).find(|model| options.wants(&model.name))
    };
    let build = |preset| {
        let model = model()?;
        Some(repeat(&model.name, plan, |_| {
            Tree::with_options(model.mesh(), &preset).expect("within the limits")
        }))
    };
    let order = |path: fn(&Workload) -> Vec<DVec3>, is_afresh| {
        let model = model()?;
        let (eyes, tree) = (path(&model), Tree::new(model.mesh()));
        let mut order = tree.expect("within the limits").order();
        Some(repeat(&model.name, plan, |step| {
            if is_afresh {
                order.reset();
            }
            order.update(view(eyes[step % eyes.len()]))
        }))
    };
    let play = |placement, motion| {
        let movers = scenes(models, |name| options.wants(name)).next()?;
        let mut player = Player::new(&movers, placement);
        Some(repeat(movers.name, plan, |_| _ = player.step(motion)))
    };
    let summary = match work {
        Work::Build => build(BuildOptions::default()),
        Work::BuildBest => build(BuildOptions::best()),
        Work::Afresh => order(jumps, true),
        Work::Orbit => order(orbit, false),
        Work::Jumps => order(jumps, false),
        Work::Frame => play(Placement::Exact, Motion::ALL),
        Work::FramePoint => play(Placement::Point, Motion::ALL),
        Work::FrameTen => play(Placement::Exact, Motion::TEN_OBJECTS),
        Work::FrameEye => play(Placement::Exact, Motion::EYE),
        Work::Deform => Deforming::scenes(models, |name| options.wants(name))
            .first()
            .map(|script| {
                let mut player = deforming::Player::new(script);
                repeat(script.name, plan, |frame| _ = player.deform(frame))
            }),
        Work::Particles => {
            let mut particles = Particles::new(&particles_level(models), 100_000);
            Some(repeat("particles", plan, |_| _ = particles.step()))
        }
    };
    summary.inspect(|line| println!("{line}")).iter().count()
}
