//! Casts rays at fragments and compares depth with the order of painting.

use std::cmp::Reverse;

use glam::DVec3;

use super::bvh::Bounds;
use super::order::{JudgedFragment, JudgedOrder, area_vector, edges, span, spread};
use super::report::{Fault, Report};
use super::space::{EXACT, LocalView, RADIUS};
use super::ties::{self, Original};
use super::world_ray::WorldRay;
use crate::View;

/// A small scene needs no more rays than this many, and so many more for each fragment.
const LEAST_RAYS: usize = 512;
const RAYS_PER_FRAGMENT: usize = 16;

/// Casting stops early once rays have been tested against this many fragments each, on average
/// over the whole allowance, so that thousands of layers take no longer than a few.
pub(super) const TESTS_PER_RAY: usize = 512;

/// A ray, measured from the point that it is aimed at, which is more precise than from the eye.
struct TestRay<'a> {
    in_world: WorldRay,
    sight: LocalView,
    origin: DVec3,
    direction: DVec3,
    eye_depth: f64,
    /// The point or segment aimed at. When that moves, the ray moves with it.
    mark: Option<JudgedFragment<'a>>,
}

/// A fragment that a ray meets however vertices move, and the depths at which it may.
struct RayHit<'a> {
    fragment: JudgedFragment<'a>,
    near: f64,
    far: f64,
    /// A segment seen end-on has no inside on screen, so it ties with nothing.
    is_end_on: bool,
}

impl RayHit<'_> {
    fn may_meet(&self, other: &Self) -> bool {
        self.near <= other.far && other.near <= self.far
    }
}

impl<'a> TestRay<'a> {
    fn may_meet(&self, inverse: DVec3, bounds: Bounds) -> bool {
        let low = (bounds.min - self.origin) * inverse;
        let high = (bounds.max - self.origin) * inverse;
        low.min(high).max_element().max(self.eye_depth) <= low.max(high).min_element()
    }

    /// `given` are the fragment's corners in the world.
    fn hit(&self, fragment: JudgedFragment<'a>, given: &[DVec3]) -> Option<RayHit<'a>> {
        let is_target = self.mark.is_some_and(|mark| mark.name == fragment.name);
        let is_end_on = matches!(*fragment.corners, [start, end]
            if (end - start).cross(self.direction).length() <= 4.0 * RADIUS);
        // A segment that is merely short on screen could be met at one end, which is no overlap.
        let lies_along = || {
            fragment.corners.iter().all(|&corner| self.passes(corner))
                && given
                    .iter()
                    .all(|&corner| self.in_world.meets_point(corner))
        };
        let (near, far) = match *fragment.corners {
            [_, _] if is_end_on => {
                (is_target || lies_along()).then(|| self.run_along(fragment.corners))?
            }
            _ if is_target => (0.0, 0.0),
            [_] => lies_along().then(|| self.run_along(fragment.corners))?,
            [start, end] => (self.meet_segment(start, end))
                .filter(|_| self.in_world.meets_line(given[0], given[1]))?,
            _ => self.meet_polygon(fragment)?,
        };
        (near > self.eye_depth && far.is_finite()).then_some(RayHit {
            fragment,
            near,
            far,
            is_end_on,
        })
    }

    /// Two marks overlap only where they line up exactly, so no clearance is asked of them.
    fn passes(&self, point: DVec3) -> bool {
        (point - self.origin).cross(self.direction).length() <= EXACT
    }

    /// A point, or a segment seen end-on, is met at all of its depths.
    fn run_along(&self, corners: &[DVec3]) -> (f64, f64) {
        let (near, far) = span(corners, self.origin, self.direction);
        (near - 2.0 * RADIUS, far + 2.0 * RADIUS)
    }

    fn meet_segment(&self, start: DVec3, end: DVec3) -> Option<(f64, f64)> {
        let across = (end - start).cross(self.direction).try_normalize()?;
        let along = self.direction.cross(across);
        let (before, after) = (along.dot(self.origin - start), along.dot(end - self.origin));
        if across.dot(self.origin - start).abs() > EXACT || before.min(after) <= 2.0 * RADIUS {
            return None;
        }
        let crossing = start.lerp(end, before / (before + after));
        let depth = self.direction.dot(crossing - self.origin);
        let blur = 2.0 * RADIUS * start.distance(end) / (before + after);
        Some((depth - blur, depth + blur))
    }

    fn meet_polygon(&self, polygon: JudgedFragment<'_>) -> Option<(f64, f64)> {
        let normal = area_vector(polygon.corners);
        let slope = normal.dot(self.direction);
        let mark_movement =
            |direction| self.mark.map_or(0.0, |mark| mark.movement.along(direction));
        let leverage = match self.mark {
            Some(_) => self.sight.leverage(&[self.origin], polygon.corners),
            None => 0.0,
        };
        let is_clear = |(start, end): (DVec3, DVec3)| {
            let inwards = self.direction.cross(end - start) * slope.signum();
            let margin = polygon.movement.along(inwards) + leverage * mark_movement(inwards);
            // Dropping the part along the ray keeps rounding small where an edge is seen end-on.
            let offset = (self.origin - start).reject_from_normalized(self.direction);
            start == end || inwards.dot(offset) > margin
        };
        // The edges of a sliver seen end-on have no direction on screen, and pass or fail by chance.
        let outwards = (self.origin - polygon.corners[0]).reject_from_normalized(self.direction);
        let is_beside = span(polygon.corners, self.origin, outwards).1 < 0.0;
        if slope == 0.0 || is_beside || !edges(polygon.corners).all(is_clear) {
            return None;
        }
        let (low, high) = span(polygon.corners, self.origin, normal);
        let margin = polygon.movement.along(normal) + mark_movement(normal);
        let (a, b) = ((low - margin) / slope, (high + margin) / slope);
        Some((a.min(b), a.max(b)))
    }
}

/// A point inside a fragment. Skewed weights reach its edges and corners, where faults gather.
fn aim(corners: &[DVec3], state: &mut u64) -> DVec3 {
    let (mut sum, mut total) = (DVec3::ZERO, 0.0);
    for &corner in corners {
        *state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        let uniform = (*state >> 11) as f64 / (1_u64 << 53) as f64;
        let weight = uniform * uniform * uniform + 1e-3;
        sum += (corner - corners[0]) * weight;
        total += weight;
    }
    corners[0] + sum / total
}

/// The first hit that is clearly farther than one painted before it, and that one.
///
/// A ray meets two segments only if they are in one plane with the eye, where they have no order. If
/// they are not by depth, a point between them cannot be either, so they are then left out.
fn out_of_order<'h, 'a>(hits: &'h [RayHit<'a>]) -> Option<[&'h RayHit<'a>; 2]> {
    let among = |counts: &dyn Fn(usize) -> bool| {
        let mut hits = hits.iter().filter(|hit| counts(hit.fragment.corners.len()));
        let mut nearest = hits.next()?;
        hits.find_map(|hit| {
            let fault = (hit.near > nearest.far).then_some([nearest, hit]);
            nearest = if hit.far < nearest.far { hit } else { nearest };
            fault
        })
    };
    if among(&|corners| corners == 2).is_none() {
        return among(&|_| true);
    }
    let is_segment = |hit: &RayHit<'_>| hit.fragment.corners.len() == 2;
    let polygon_and_segment = hits.iter().enumerate().find_map(|(index, later)| {
        let is_fault = |earlier: &&RayHit<'_>| {
            later.near > earlier.far
                && is_segment(earlier) != is_segment(later)
                && earlier
                    .fragment
                    .corners
                    .len()
                    .max(later.fragment.corners.len())
                    > 2
        };
        Some([hits[..index].iter().find(is_fault)?, later])
    });
    among(&|corners| corners != 2).or(polygon_and_segment)
}

impl JudgedOrder<'_> {
    /// Whether two of a ray's hits coincide.
    fn are_tied(&self, [a, b]: [&RayHit<'_>; 2], hits: &[RayHit<'_>], ray: &TestRay<'_>) -> bool {
        let given = |hit: &RayHit<'_>| self.in_world(hit.fragment.name);
        if !a.may_meet(b) || a.is_end_on || b.is_end_on {
            return false;
        }
        if ties::coincide_exactly(given(a), given(b)) {
            return true;
        }
        let upper = if a.fragment.corners.len() < 3 { a } else { b };
        let point = ray.origin + ray.direction * (upper.near + upper.far) / 2.0;
        let original = |hit: &RayHit<'_>| Original::of(hit.fragment, self);
        let lie_on_each_other = |a: &RayHit<'_>, b: &RayHit<'_>| {
            (original(a).zip(original(b))).is_some_and(|(a, b)| a.was_meant_to_lie_on(&b))
        };
        let is_near_miss = |third: &RayHit<'_>| {
            third.fragment.corners.len() > 2
                && (third.may_meet(a) || third.may_meet(b))
                && [a, b]
                    .iter()
                    .all(|hit| hit.fragment.name != third.fragment.name)
                && !(lie_on_each_other(third, a) && lie_on_each_other(third, b))
        };
        ties::is_well_inside(a.fragment, point)
            && ties::is_well_inside(b.fragment, point)
            && lie_on_each_other(a, b)
            && !hits.iter().any(is_near_miss)
    }

    /// Judges the hits of one ray, which are in the order of painting.
    fn judge(&self, hits: &[RayHit<'_>], ray: &TestRay<'_>, through: DVec3, report: &mut Report) {
        report.rays += 1;
        // A ray always meets the mark that it is aimed at, however coarse that is.
        report.judged += usize::from(!hits.is_empty() && !self.space.is_all_rounding);
        if hits.len() < 2 {
            return;
        }
        report.overlapping += 1;
        if let Some([earlier, later]) = out_of_order(hits) {
            return report.record(Fault::Order {
                earlier: earlier.fragment.name,
                later: later.fragment.name,
                through,
            });
        }

        let rank = |hit: &RayHit<'_>| {
            let JudgedFragment { name, corners, .. } = hit.fragment;
            (Reverse(corners.len().min(3)), name.source, name.primitive)
        };
        let is_wrong = |[a, b]: [&RayHit<'_>; 2]| {
            rank(a) > rank(b) || rank(a) == rank(b) && self.elements_of(a.fragment.name).count() < 2
        };
        let pairs = hits.windows(2).map(|pair| [&pair[0], &pair[1]]);
        let is_tied = |&pair: &[&RayHit<'_>; 2]| self.are_tied(pair, hits, ray);
        let wrong = pairs.clone().filter(|&pair| is_wrong(pair)).find(is_tied);
        report.ties += usize::from(wrong.or_else(|| pairs.clone().find(is_tied)).is_some());
        if let Some([a, b]) = wrong {
            let (earlier, later) = (a.fragment.name, b.fragment.name);
            report.record(if rank(a) == rank(b) {
                Fault::Doubled(earlier, later)
            } else {
                Fault::Tie {
                    earlier,
                    later,
                    through,
                }
            });
        }
    }
}

/// Casts up to `allowance` rays, spread evenly over the fragments whatever their size.
pub(super) fn cast(order: &JudgedOrder<'_>, view: View, allowance: usize, report: &mut Report) {
    let sight = order.space.sight(view);
    let bvh = order.bvh(0..order.len());
    let (mut candidates, mut hits) = (Vec::new(), Vec::new());
    let mut tests_left = allowance.saturating_mul(TESTS_PER_RAY);
    let mut state = 1;
    let count = allowance.min(LEAST_RAYS + order.len() * RAYS_PER_FRAGMENT);
    for position in spread(order.len()).take(count) {
        let target = order.fragment(position);
        let given = order.in_world(target.name);
        let through = aim(given, &mut state.clone());
        let origin = aim(target.corners, &mut state);
        let (direction, distance) = sight.through(origin);
        if distance.is_nan() || distance <= RADIUS {
            continue;
        }
        let ray = TestRay {
            in_world: WorldRay::new(view, through, given),
            sight,
            origin,
            direction,
            eye_depth: -distance,
            mark: (target.corners.len() < 3).then_some(target),
        };
        let inverse = direction.recip();
        candidates.clear();
        bvh.collect(|bounds| ray.may_meet(inverse, bounds), &mut candidates);
        hits.clear();
        hits.extend(
            candidates
                .iter()
                .map(|&c| order.fragment(c))
                .filter_map(|fragment| ray.hit(fragment, order.in_world(fragment.name))),
        );
        hits.sort_unstable_by_key(|hit| hit.fragment.name.position);
        order.judge(&hits, &ray, through, report);

        tests_left = tests_left.saturating_sub(candidates.len());
        if tests_left == 0 {
            break;
        }
    }
}
