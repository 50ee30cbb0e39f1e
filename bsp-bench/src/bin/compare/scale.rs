//! How builds grow on the shapes that make naive builders quadratic.

use std::env;
use std::process::Command;

use bsp_bench::{Workload, frame_from, generated, orbit};
use bsp_dynamic::Scene;
use bsp_geom::glam::{DAffine3, dvec3};
use bsp_tree::{BuildOptions, Tree};

use crate::models::build;
use crate::sorter::{view, wrong_rays};
use crate::table::Goal::AtMost;
use crate::table::{Table, figure};
use crate::{Options, Result, insist, memory, timing};

/// How many first builds are timed at each size.
const PROCESSES: usize = 5;

pub(crate) fn print_first_build(shape: usize, count: usize) -> Result {
    let workload = generated::SCALABLE.get(shape).ok_or("no such shape")?(count);
    println!("{}", timing::once(|| Tree::new(workload.mesh())));
    Ok(())
}

/// The median times of a first build, each in a new process, for both sizes in turn.
///
/// Repeated builds are not alike at the two sizes: the system's allocator keeps small blocks for
/// the next build, but hands large ones back, and those have to be paged in again.
fn first_builds(shape: usize, counts: [usize; 2]) -> Result<[f64; 2]> {
    let mut times = [Vec::<f64>::new(), Vec::new()];
    for _ in 0..PROCESSES {
        for (times, count) in times.iter_mut().zip(counts) {
            let mut child = Command::new(env::current_exe()?);
            let output = child
                .args(["first-build", &shape.to_string(), &count.to_string()])
                .output()?;
            times.push(String::from_utf8(output.stdout)?.trim().parse()?);
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[PROCESSES / 2]
    }))
}

/// A repeated build's time in milliseconds, the memory kept and at its peak in megabytes, and the tree.
fn measure(workload: &Workload) -> Result<([f64; 3], Tree)> {
    let time = timing::median(|| Tree::new(workload.mesh()));
    let (tree, usage) = memory::measure(|| build(workload, &BuildOptions::default()));
    Ok((
        [time, usage.kept_bytes / 1e6, usage.peak_bytes / 1e6],
        tree?,
    ))
}

/// Returns how many shapes it measured.
pub(crate) fn run(from: usize, options: &Options) -> Result<usize> {
    let mut table = Table::new(
        format!("From {from} to {} primitives", 10 * from),
        "shape | first build, ms | growth | goal | result | repeated, ms | growth \
        | kept, MB | growth | peak, MB | growth \
        | goal | result | fragments per primitive | depth | wrong rays",
    );
    let mut measured = 0;
    for (number, shape) in generated::SCALABLE.into_iter().enumerate() {
        let small = shape(from);
        if !options.wants(&small.name) {
            continue;
        }
        let large = shape(10 * from);
        let ((before, _), (after, tree)) = (measure(&small)?, measure(&large)?);
        let report = options.check([view(orbit(&large)[0])], |view| tree.check(view));
        insist(&large.name, report.as_ref())?;

        let [small_first, large_first] = first_builds(number, [from, 10 * from])?;
        let pairs = [
            (small_first, large_first),
            (before[0], after[0]),
            (before[1], after[1]),
            (before[2], after[2]),
        ];
        let growth = pairs.map(|(before, after)| after / before);
        let [first, repeated, kept, peak] = pairs.map(|(before, after)| {
            let [before, after, growth] = [before, after, after / before].map(figure);
            format!("{before} → {after} | {growth}")
        });
        let stats = tree.stats();
        let cells = [
            large.name.clone(),
            first,
            AtMost(14.0).verdict(&growth[..1]),
            repeated,
            kept,
            peak,
            AtMost(12.0).verdict(&growth[2..]),
            figure(stats.fragments as f64 / large.count() as f64),
            stats.depth.to_string(),
            wrong_rays(report.as_ref()),
        ];
        table.row(cells.join(" | "));
        measured += 1;
    }
    table.print();
    Ok(measured + beside_terrain([from, 10 * from], options)?)
}

/// What `work` on a shape costs for each primitive, over what building a terrain of that size does.
fn cost_over_terrain<T>(shape: &Workload, mut work: impl FnMut() -> T) -> f64 {
    let terrain = generated::terrain(shape.count());
    let [own, terrains] = timing::medians(|| {
        [
            timing::once(&mut work),
            timing::once(|| Tree::new(terrain.mesh())),
        ]
    });
    (own / shape.count() as f64) / (terrains / terrain.count() as f64)
}

/// The same for a frame of the ripple, from so low an eye that its waves hide each other.
fn cost_of_ripple(count: usize, options: &Options) -> Result<f64> {
    let (rest, spread) = (generated::ripple(count, 0.0), generated::ripple(count, 0.5));
    let (mut scene, eye) = (Scene::new(Tree::default()), dvec3(1.2, 0.1, 0.5));
    let water = scene.add(Tree::new(rest.mesh())?, DAffine3::IDENTITY)?;
    let cost = cost_over_terrain(&rest, || {
        (scene.deform(water, &spread.positions)).expect("it has the same vertices");
        frame_from(&mut scene, eye);
    });
    let report = options.check([eye], |eye| frame_from(&mut scene, eye).check());
    insist(&rest.name, report.as_ref())?;
    Ok(cost)
}

/// The shapes in which much lies close to a splitting plane. Returns how many it measured.
fn beside_terrain(counts: [usize; 2], options: &Options) -> Result<usize> {
    let mut table = Table::new(
        "Time for each primitive, over a terrain's",
        &format!(
            "shape | at {} | at {} | goal | result",
            counts[0], counts[1]
        ),
    );
    let mut rows = Vec::new();
    for shape in [
        generated::island,
        generated::bump,
        generated::cloth,
        generated::hub,
    ] {
        let name = shape(100).name;
        if options.wants(&name) {
            let cost = |shape: Workload| cost_over_terrain(&shape, || Tree::new(shape.mesh()));
            rows.push((name, counts.map(shape).map(cost)));
        }
    }
    if options.wants("ripple") {
        let [small, large] = counts.map(|count| cost_of_ripple(count, options));
        rows.push(("ripple, a frame".to_owned(), [small?, large?]));
    }
    for (name, costs) in &rows {
        let ([small, large], verdict) = (costs.map(figure), AtMost(3.0).verdict(costs));
        table.row(format!("{name} | {small} | {large} | {verdict}"));
    }
    table.print();
    Ok(rows.len())
}
