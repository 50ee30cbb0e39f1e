//! Criterion benchmarks of one frame of each generated moving scene.

use bsp_bench::{Particles, frame_from, generated, orbit, scenes};
use bsp_dynamic::Placement;
use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for movers in scenes(&[], |_| true).filter(|movers| movers.has_motion()) {
        let eye = orbit(&movers.flattened(0))[0];
        for placement in [Placement::Exact, Placement::Point] {
            let (mut scene, objects) = movers.scene(placement);
            let mut frame = 0;
            criterion.bench_function(&format!("{}/{placement:?}", movers.name), |b| {
                b.iter(|| {
                    frame += 1;
                    movers.advance(&mut scene, &objects, frame);
                    frame_from(&mut scene, eye);
                });
            });
        }
    }
    for count in [10_000, 100_000] {
        let mut particles = Particles::new(&generated::level(), count);
        criterion.bench_function(&format!("particles/{count}"), |b| {
            b.iter(|| _ = particles.step())
        });
    }
    criterion.final_summary();
}
