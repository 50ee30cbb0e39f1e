//! Criterion benchmarks of static trees, on generated scenes.

use bsp_bench::{CentroidSort, generated, orbit};
use bsp_tree::{BuildOptions, Tree, View};
use criterion::{Criterion, Throughput};

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for workload in [
        generated::blob(70_000),
        generated::level(),
        generated::voxels(100_000),
    ] {
        let mut group = criterion.benchmark_group(&workload.name);
        group.throughput(Throughput::Elements(workload.count() as u64));
        for (name, preset) in [
            ("build, default", BuildOptions::default()),
            ("build, best", BuildOptions::best()),
        ] {
            group.bench_function(name, |b| {
                b.iter(|| Tree::with_options(workload.mesh(), &preset).expect("within the limits"))
            });
        }

        let mut eyes = orbit(&workload).into_iter().cycle();
        let mut eye = || eyes.next().expect("an orbit has no end");
        let mut order = Tree::new(workload.mesh())
            .expect("within the limits")
            .order();
        for (name, is_afresh) in [("order from scratch", true), ("re-order, orbit", false)] {
            group.bench_function(name, |b| {
                b.iter(|| {
                    if is_afresh {
                        order.reset();
                    }
                    order.update(View::eye(eye()).expect("a finite eye"))
                });
            });
        }
        let mut sort = CentroidSort::new(&workload);
        group.bench_function("radix centroid sort", |b| b.iter(|| sort.radix(eye())[0]));
        group.finish();
    }
    criterion.final_summary();
}
