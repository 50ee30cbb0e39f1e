//! The other sorters, each used as well as it can be.

use std::error::Error;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use bsp_bench::{CentroidSort, Random, Workload, orbit};
use bsp_geom::View;
use bsp_geom::check::Report;
use bsp_geom::glam::DVec3;
use plane_split::BspSplitter;
use public_bsp_tree::bsp::FnVisitor;
use public_bsp_tree::{BspTree, Polygon};

use crate::sorter::{Measured, cast_rays, checked_eyes, view};
use crate::{Options, memory, timing};

/// plane-split recurses once for each level of its tree.
const PLANE_SPLIT_STACK_BYTES: usize = 1 << 30;
const CHILD_TIME_LIMIT: Duration = Duration::from_secs(15);

/// The primitives in random order, which is the best case for a tree that takes them as they come.
fn shuffled(workload: &Workload) -> Vec<usize> {
    let mut primitives: Vec<_> = (0..workload.count()).collect();
    Random::new(7).shuffle(&mut primitives);
    primitives
}

pub(crate) fn centroid_sort(
    workload: &Workload,
    options: &Options,
    sort: fn(&mut CentroidSort, DVec3) -> &[u32],
) -> Measured {
    let eyes = orbit(workload);
    let (mut sorter, usage) = memory::measure(|| CentroidSort::new(workload));
    let [order_ms] = timing::medians(|| [timing::lap(8, |i| sort(&mut sorter, eyes[i * 90])[0])]);
    let report = options.check(checked_eyes(workload), |eye| {
        sort(&mut sorter, eye);
        let polygons = sorter.primitives().map(|p| workload.primitive(p));
        cast_rays(workload, view(eye), polygons)
    });
    Measured {
        build_ms: timing::median(|| CentroidSort::new(workload)),
        order_ms,
        fragments: workload.count(),
        usage,
        report,
    }
}

/// plane-split takes quads, so a triangle repeats a corner. It has orthographic views only.
pub(crate) fn plane_split(workload: &Workload, options: &Options) -> Measured {
    let primitives = shuffled(workload);
    let build = || {
        let mut splitter = BspSplitter::new();
        for &primitive in &primitives {
            let indices = &workload.indices[primitive * workload.corners..][..workload.corners];
            let corner = |i: usize| workload.positions[indices[i.min(indices.len() - 1)] as usize];
            let points = [0, 1, 2, 3].map(|i| corner(i).to_array().into());
            if let Some(polygon) = plane_split::Polygon::from_points(points, primitive as u32) {
                splitter.add(polygon);
            }
        }
        splitter
    };
    let (min, max) = workload.bounds();
    let towards = |eye: DVec3| (eye - min.midpoint(max)).normalize();
    let eyes = checked_eyes(workload);
    let measure = || {
        let first_view = towards(eyes[0]).to_array().into();
        let ((mut splitter, fragments), usage) = memory::measure(|| {
            let mut splitter = build();
            let fragments = splitter.sort(first_view).len();
            (splitter, fragments)
        });
        let order_ms = timing::median(|| splitter.sort(first_view).len());
        let report = options.check(eyes.iter().copied().take(1), |eye| {
            let sorted = splitter.sort(towards(eye).to_array().into()).iter();
            let rings = sorted.map(|polygon| polygon.points.map(|p| DVec3::from(p.to_array())));
            let view = View::direction(-towards(eye)).expect("a unit direction");
            cast_rays(
                workload,
                view,
                rings.filter(|ring| ring.iter().all(|p| p.is_finite())),
            )
        });
        drop(splitter);
        Measured {
            build_ms: timing::median(build),
            order_ms,
            fragments,
            usage,
            report,
        }
    };
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(PLANE_SPLIT_STACK_BYTES);
        let worker = worker.spawn_scoped(scope, measure);
        worker.expect("a thread").join().expect("plane-split ran")
    })
}

/// The `bsp-tree` of the public registry. It may panic or overflow: see [`in_child_process`].
pub(crate) fn public_bsp_tree(workload: &Workload, options: &Options) -> Measured {
    let primitives = shuffled(workload);
    let build = || {
        let polygon = |&primitive: &usize| {
            let corners = workload.primitive(primitive);
            Polygon::new(corners.map(|p| p.as_vec3().to_array().into()).collect())
        };
        let has_area = |polygon: &Polygon| polygon.unit_normal().is_some();
        BspTree::from_polygons(primitives.iter().map(polygon).filter(has_area).collect())
    };
    let (tree, usage) = memory::measure(build);
    let order = |eye: DVec3, corners: &mut Vec<[f32; 3]>, lengths: &mut Vec<usize>| {
        corners.clear();
        lengths.clear();
        let mut visitor = FnVisitor::new(|polygons: &[Polygon]| {
            for polygon in polygons {
                corners.extend(polygon.vertices().iter().map(|p| [p.x, p.y, p.z]));
                lengths.push(polygon.len());
            }
        });
        tree.traverse_back_to_front(eye.as_vec3().to_array().into(), &mut visitor);
    };
    let (eyes, mut corners, mut lengths) = (checked_eyes(workload), Vec::new(), Vec::new());
    let order_ms = timing::median(|| order(eyes[0], &mut corners, &mut lengths));
    let report: Option<Report> = options.check(eyes.into_iter().take(1), |eye| {
        order(eye, &mut corners, &mut lengths);
        let mut corners = corners.iter().map(|p| DVec3::from(p.map(f64::from)));
        let rings = (lengths.iter()).map(|&n| corners.by_ref().take(n).collect::<Vec<_>>());
        cast_rays(workload, view(eye), rings)
    });
    Measured {
        build_ms: timing::median(build),
        order_ms,
        fragments: tree.polygon_count(),
        usage,
        report,
    }
}

/// The cells of [`public_bsp_tree`]'s row, or how it failed, from a copy of this program.
pub(crate) fn in_child_process(workload: &Workload) -> Result<String, Box<dyn Error>> {
    let mut child = Command::new(env::current_exe()?)
        .args(env::args_os().skip(1))
        .args(["--public-bsp-tree", &workload.name])
        .env("RUST_BACKTRACE", "0")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > CHILD_TIME_LIMIT {
            child.kill()?;
            child.wait()?;
            return Ok(format!("not done in {CHILD_TIME_LIMIT:?}"));
        }
        thread::sleep(Duration::from_millis(20));
    }
    let mut errors = String::new();
    (child.stderr.take().ok_or("no pipe")?).read_to_string(&mut errors)?;
    let output = child.wait_with_output()?;
    Ok(if output.status.success() {
        String::from_utf8(output.stdout)?.trim().to_owned()
    } else if errors.contains("overflowed its stack") {
        "overflows the stack".into()
    } else if let Some((_, panic)) = errors.split_once("panicked at") {
        format!("panics: {}", panic.lines().nth(1).unwrap_or_default())
    } else {
        format!("ends with {}", output.status)
    })
}
