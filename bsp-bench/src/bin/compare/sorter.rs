//! One row of the comparison on a static model, whichever sorter it is for.

use bsp_bench::{Workload, orbit};
use bsp_geom::check::{Checker, Report};
use bsp_geom::glam::DVec3;
use bsp_geom::{PrimitiveId, View};

use crate::memory::Usage;
use crate::table::figure;

pub(crate) const HEADER: &str = "sorter | build, ms | order, ms | fragments per primitive \
    | kept, B per triangle | peak, B per triangle | allocations | wrong rays";

pub(crate) struct Measured {
    pub(crate) build_ms: f64,
    /// An order from scratch.
    pub(crate) order_ms: f64,
    pub(crate) fragments: usize,
    /// Of a build and a first order.
    pub(crate) usage: Usage,
    pub(crate) report: Option<Report>,
}

impl Measured {
    /// The cells after the sorter's name.
    pub(crate) fn cells(&self, workload: &Workload) -> String {
        let per_triangle = |bytes: f64| figure(bytes / workload.triangles() as f64);
        [
            figure(self.build_ms),
            figure(self.order_ms),
            format!("{:.3}", self.fragments as f64 / workload.count() as f64),
            per_triangle(self.usage.kept_bytes),
            per_triangle(self.usage.peak_bytes),
            self.usage.allocations.to_string(),
            wrong_rays(self.report.as_ref()),
        ]
        .join(" | ")
    }
}

/// The share of overlapping rays that were out of order.
pub(crate) fn wrong_rays(report: Option<&Report>) -> String {
    match report {
        None => "not checked".into(),
        Some(report) if report.wrong == 0 => format!("0 of {}", report.overlapping),
        Some(report) => format!("{}%", figure(100.0 * report.wrong_share())),
    }
}

/// The eyes from which every sorter is checked.
pub(crate) fn checked_eyes(workload: &Workload) -> Vec<DVec3> {
    orbit(workload).into_iter().step_by(250).collect()
}

pub(crate) fn view(eye: DVec3) -> View {
    View::eye(eye).expect("a finite eye")
}

/// Casts rays at a peer's polygons. Only the counts of rays mean anything, since peers do not all
/// say where a fragment came from.
pub(crate) fn cast_rays<C: IntoIterator<Item = DVec3>>(
    workload: &Workload,
    view: View,
    polygons: impl Iterator<Item = C>,
) -> Report {
    let (mesh, mut checker) = (workload.mesh(), Checker::new());
    let source = checker.add(&mesh);
    let named = (polygons.zip(0..)).map(|(ring, number)| (source, PrimitiveId(number), ring));
    checker.check(view, named)
}
