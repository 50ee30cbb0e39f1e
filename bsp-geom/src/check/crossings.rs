//! Judges segments where they appear to cross, which a random ray would never find.

use glam::DVec3;

use super::bvh::Bounds;
use super::order::{JudgedFragment, JudgedOrder, span, spread};
use super::rays::TESTS_PER_RAY;
use super::report::{Fault, Report};
use super::space::{EXACT, LocalView, RADIUS};
use crate::View;

/// The normal of the plane that holds a segment and the rays through it.
fn viewing_plane(segment: JudgedFragment<'_>, sight: LocalView) -> DVec3 {
    let (start, end) = (segment.corners[0], segment.corners[1]);
    sight.through(start).0.cross(end - start)
}

/// Where `segment` passes through the viewing plane of `other`, if it does however both move.
fn passage(
    segment: JudgedFragment<'_>,
    other: JudgedFragment<'_>,
    sight: LocalView,
) -> Option<DVec3> {
    let normal = viewing_plane(other, sight);
    let leverage = sight.leverage(other.corners, segment.corners);
    let margin = segment.movement.along(normal) + leverage * other.movement.along(normal);
    let [a, b] = [0, 1].map(|end| normal.dot(segment.corners[end] - other.corners[0]));
    let is_clear = a.min(b) < -margin && a.max(b) > margin;
    is_clear.then(|| segment.corners[0].lerp(segment.corners[1], a / (a - b)))
}

/// Whether a plane passes between two segments however both move.
fn stay_apart(a: JudgedFragment<'_>, b: JudgedFragment<'_>) -> bool {
    let normal = (a.corners[1] - a.corners[0]).cross(b.corners[1] - b.corners[0]);
    let (a_low, a_high) = span(a.corners, a.corners[0], normal);
    let (b_low, b_high) = span(b.corners, a.corners[0], normal);
    (b_low - a_high).max(a_low - b_high) > a.movement.along(normal) + b.movement.along(normal)
}

/// The point of `earlier` on the ray through both segments, and whether `later` is farther.
fn crossing(
    earlier: JudgedFragment<'_>,
    later: JudgedFragment<'_>,
    sight: LocalView,
) -> Option<(DVec3, bool)> {
    let point = passage(earlier, later, sight)?;
    let (direction, distance) = sight.through(point);
    let depth = direction.dot(passage(later, earlier, sight)? - point);
    let counts = depth > RADIUS - distance && depth.abs() > EXACT && stay_apart(earlier, later);
    counts.then_some((point, depth > 0.0))
}

/// Finds the crossings of up to `allowance` segments, and counts each as a ray.
pub(super) fn cast(order: &JudgedOrder<'_>, view: View, allowance: usize, report: &mut Report) {
    let sight = order.space.sight(view);
    let is_segment = |&position: &usize| order.fragment(position).corners.len() == 2;
    let segments: Vec<_> = (0..order.len()).filter(is_segment).collect();
    let bvh = order.bvh(segments.iter().copied());
    let mut candidates = Vec::new();
    let mut tests_left = allowance.saturating_mul(TESTS_PER_RAY);
    for index in spread(segments.len()).take(allowance.min(segments.len())) {
        let earlier = order.fragment(segments[index]);
        let (start, end) = (earlier.corners[0], earlier.corners[1]);
        let normal = viewing_plane(earlier, sight);
        let wedge = [
            (start, normal),
            (start, -normal),
            (start, normal.cross(sight.through(start).0)),
            (end, sight.through(end).0.cross(normal)),
        ];
        let meets_wedge = |bounds: Bounds| wedge.iter().all(|&(p, n)| bounds.reach(p, n) > 0.0);
        candidates.clear();
        bvh.collect(meets_wedge, &mut candidates);
        for &position in candidates.iter().filter(|&&c| c > segments[index]) {
            let later = order.fragment(position);
            let Some((point, is_wrong)) = crossing(earlier, later, sight) else {
                continue;
            };
            report.rays += 1;
            report.judged += 1;
            report.overlapping += 1;
            if is_wrong {
                report.record(Fault::Order {
                    earlier: earlier.name,
                    later: later.name,
                    through: order.space.to_world(point),
                });
            }
        }
        tests_left = tests_left.saturating_sub(candidates.len());
        if tests_left == 0 {
            break;
        }
    }
}
