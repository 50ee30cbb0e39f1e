//! How builds grow on the shapes that make naive builders quadratic.

use bsp_bench::{Workload, generated, orbit};
use bsp_tree::{BuildOptions, Tree};

use crate::models::build;
use crate::sorter::{view, wrong_rays};
use crate::table::Goal::AtMost;
use crate::table::{Table, figure};
use crate::{Options, Result, insist, memory, timing};

/// The build's time in milliseconds, the memory kept and at its peak in megabytes, and the tree.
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
        "shape | build, ms | growth | goal | result | kept, MB | growth | peak, MB | growth \
        | goal | result | fragments per primitive | depth | wrong rays",
    );
    let mut measured = 0;
    for shape in generated::SCALABLE {
        let small = shape(from);
        if !options.wants(&small.name) {
            continue;
        }
        let large = shape(10 * from);
        let ((before, _), (after, tree)) = (measure(&small)?, measure(&large)?);
        let report = options.check([view(orbit(&large)[0])], |view| tree.check(view));
        insist(&large.name, report.as_ref())?;

        let growth = [0, 1, 2].map(|i| after[i] / before[i]);
        let [time, kept, peak] = [0, 1, 2].map(|i| {
            let [before, after, growth] = [before[i], after[i], growth[i]].map(figure);
            format!("{before} → {after} | {growth}")
        });
        let stats = tree.stats();
        let cells = [
            large.name.clone(),
            time,
            AtMost(14.0).verdict(&growth[..1]),
            kept,
            peak,
            AtMost(12.0).verdict(&growth[1..]),
            figure(stats.fragments as f64 / large.count() as f64),
            stats.depth.to_string(),
            wrong_rays(report.as_ref()),
        ];
        table.row(cells.join(" | "));
        measured += 1;
    }
    table.print();
    Ok(measured)
}
