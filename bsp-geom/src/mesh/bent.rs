//! Triangulates a ring that is not flat.
//!
//! Any n − 2 triangles on a ring's own corners have that ring as their boundary, so they leave no
//! hole beside the faces that share its edges. They are chosen in two steps:
//!
//! 1. Ears are clipped, the sharpest first. If some view shows the ring as a simple polygon, the
//!    ears are that polygon's, so notches stay open. If none does, they are taken in space, which
//!    closes a ribbon from its ends inwards.
//! 2. The diagonal at a sharp crease is flipped if that makes the area smaller, which takes out folds.
//!
//! A *curtain* leaves no choice: its corners pair up along parallel lines, and the flat strips
//! between those lines are its surface.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::{DVec2, DVec3};

use crate::plane::area_vector;

/// A view is used if under this share of the surface does not fit the polygon that it shows. So
/// a long outline may have a small loop in it.
const MOST_MISFIT: f64 = 0.01;
/// Two triangles meet in a sharp crease if the cosine between their normals is under this.
const SHARP_CREASE: f64 = 0.5;
/// A curtain's lines may miss being parallel by this share of the distance between them.
const MOST_SKEW: f64 = 0.01;
/// The outline turns at the end of a curtain, by an angle whose cosine is under this.
const CURTAIN_END: f64 = 0.8;
/// An area under this share of the squares of the lengths around it may be all rounding.
const NEGLIGIBLE: f64 = 1e-13;

/// Places in the ring, in the ring's winding.
type Triangle = [usize; 3];

/// The triangles of a ring with at least three corners and this mean normal.
pub(super) fn triangulate(ring: &[DVec3], normal: DVec3) -> Vec<Triangle> {
    // The mean normal of a patch of rough terrain is mostly noise, but an axis shows it well.
    let mut directions = normal.try_normalize().into_iter().chain(DVec3::AXES);
    let face_on = directions.find_map(|direction| {
        let view = ProjectedRing::new(ring, direction);
        let flattened = Vec::from_iter(view.corners.iter().map(|corner| corner.extend(0.0)));
        let ears = clip_ears(&flattened, |ear| view.is_ear(ear));
        let area = |ears: &[Triangle]| {
            ears.iter()
                .map(|&it| normal_of(ring, it).length())
                .sum::<f64>()
        };
        (area(&ears.forced) < MOST_MISFIT * area(&ears.proper)).then_some((view, ears))
    });
    // A polygon with a notch may look like a curtain that doubles back over the notch.
    let fits_view = |triangles: &Vec<Triangle>| match &face_on {
        Some((view, ears)) if ears.forced.is_empty() => {
            triangles.iter().all(|&it| view.faces_front(it))
        }
        _ => true,
    };
    let curtain = (0..ring.len()).find_map(|start| curtain(ring, start).filter(fits_view));
    curtain.unwrap_or_else(|| match face_on {
        Some((view, ears)) => flip_creases(ring, ears, |triangle| view.faces_front(triangle)),
        None => flip_creases(ring, clip_ears(ring, |_| true), |_| true),
    })
}

/// As long as twice its area.
fn normal_of(ring: &[DVec3], triangle: Triangle) -> DVec3 {
    area_vector(triangle.map(|corner| ring[corner]))
}

/// The ring's triangles, if it is a curtain that ends at the corner `start` or in the edge before it.
fn curtain(ring: &[DVec3], start: usize) -> Option<Vec<Triangle>> {
    let count = ring.len();
    let place = |steps: usize| (start + steps) % count;
    let [before, corner, after] = [count - 1, 0, 1].map(|steps| ring[place(steps)]);
    if (corner - before)
        .normalize()
        .dot((after - corner).normalize())
        > CURTAIN_END
    {
        return None;
    }
    // The two sides run from the end in opposite directions around the ring.
    [count - 1, count].into_iter().find_map(|last| {
        let mut longest = ring[place(last)] - corner;
        let mut triangles = Vec::new();
        for step in 0..last / 2 {
            let [a, b, c, d] = [step, step + 1, last - step - 1, last - step].map(place);
            let line = ring[c] - ring[b];
            let longer = if line.length_squared() > longest.length_squared() {
                line
            } else {
                longest
            };
            let width = (ring[b] - ring[a]).cross(longer).length();
            if line.cross(longest).length() > MOST_SKEW * width {
                return None;
            }
            longest = longer;
            triangles.extend((a != d).then_some([a, b, d]));
            triangles.extend((b != c).then_some([b, c, d]));
        }
        Some(triangles)
    })
}

/// A ring as seen along a line, from the side where it runs counter-clockwise.
struct ProjectedRing {
    corners: Vec<DVec2>,
    /// The same, sorted by each coordinate.
    sorted: [Vec<DVec2>; 2],
}

impl ProjectedRing {
    fn new(ring: &[DVec3], direction: DVec3) -> Self {
        let towards_eye = direction * area_vector(ring.iter().copied()).dot(direction).signum();
        let (right, up) = towards_eye.any_orthonormal_pair();
        let spokes = ring.iter().map(|corner| corner - ring[0]);
        let corners = Vec::from_iter(spokes.map(|it| DVec2::new(it.dot(right), it.dot(up))));
        let sorted = [0, 1].map(|axis| {
            let mut sorted = corners.clone();
            sorted.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
            sorted
        });
        Self { corners, sorted }
    }

    fn faces_front(&self, triangle: Triangle) -> bool {
        let [a, b, c] = triangle.map(|corner| self.corners[corner]);
        turns_left(a, b, c)
    }

    /// Whether it faces the front, with no other corner in it or on its border.
    fn is_ear(&self, triangle: Triangle) -> bool {
        let [a, b, c] = triangle.map(|corner| self.corners[corner]);
        let (min, max) = (a.min(b).min(c), a.max(b).max(c));
        let [column, row] = [0, 1].map(|axis| {
            let sorted = &self.sorted[axis];
            let start = sorted.partition_point(|it| it[axis] < min[axis]);
            &sorted[start..sorted.partition_point(|it| it[axis] <= max[axis])]
        });
        let nearby = if column.len() < row.len() {
            column
        } else {
            row
        };
        let is_clear = |&other: &DVec2| {
            let mut edges = [(b, a), (c, b), (a, c)].into_iter();
            edges.any(|(from, to)| other == from || turns_left(from, to, other))
        };
        turns_left(a, b, c) && nearby.iter().all(is_clear)
    }
}

fn turns_left(from: DVec2, via: DVec2, to: DVec2) -> bool {
    let (first, second) = (via - from, to - via);
    first.perp_dot(second) > NEGLIGIBLE * (first.length_squared() + second.length_squared())
}

/// The triangles that were clipped from a ring.
#[derive(Default)]
struct Ears {
    proper: Vec<Triangle>,
    /// Those that failed the test for an ear, and were clipped because all others did too.
    forced: Vec<Triangle>,
}

/// A corner that waits to be clipped. The least goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct EarCandidate {
    has_failed: bool,
    /// Grows with the angle at the corner.
    bluntness: u64,
    /// The corner, between its neighbours.
    ear: Triangle,
}

fn clip_ears(ring: &[DVec3], is_ear: impl Fn(Triangle) -> bool) -> Ears {
    let count = ring.len();
    let candidate = |ear: Triangle| {
        let [a, b] = [ear[0], ear[2]].map(|end| (ring[end] - ring[ear[1]]).normalize_or_zero());
        Reverse(EarCandidate {
            has_failed: false,
            // The bits of floats that are not negative are in the order of their values.
            bluntness: a.distance_squared(b).to_bits(),
            ear,
        })
    };
    let mut ear_at =
        Vec::from_iter((0..count).map(|i| [(i + count - 1) % count, i, (i + 1) % count]));
    let mut queue = BinaryHeap::from_iter(ear_at.iter().copied().map(candidate));
    let mut ears = Ears::default();
    while ears.proper.len() + ears.forced.len() < count - 2 {
        let Reverse(mut next) = queue.pop().expect("each corner that is left is queued");
        let [before, corner, after] = next.ear;
        if ear_at[corner] != next.ear {
            continue;
        } else if next.has_failed {
            ears.forced.push(next.ear);
        } else if is_ear(next.ear) {
            ears.proper.push(next.ear);
        } else {
            next.has_failed = true;
            queue.push(Reverse(next));
            continue;
        }
        (ear_at[before][2], ear_at[after][0]) = (after, before);
        queue.extend([ear_at[before], ear_at[after]].map(candidate));
    }
    ears
}

/// Flips each diagonal at a sharp crease, if the new triangles are smaller and are allowed.
fn flip_creases(
    ring: &[DVec3],
    ears: Ears,
    is_allowed: impl Fn(Triangle) -> bool,
) -> Vec<Triangle> {
    let edges = |[a, b, c]: Triangle| [([a, b], c), ([b, c], a), ([c, a], b)];
    // For each directed edge, the third corner of its triangle.
    let mut apex = BTreeMap::from_iter(ears.proper.into_iter().chain(ears.forced).flat_map(edges));
    let mut pending = Vec::from_iter(apex.keys().copied().filter(|&[a, b]| a > b));
    while let Some([a, b]) = pending.pop() {
        let (Some(&c), Some(&d)) = (apex.get(&[a, b]), apex.get(&[b, a])) else {
            continue;
        };
        let (old, new) = ([[a, b, c], [b, a, d]], [[a, d, c], [d, b, c]]);
        let [first, second] = old.map(|triangle| normal_of(ring, triangle));
        let is_sharp = first.dot(second) <= SHARP_CREASE * first.length() * second.length();
        let area = |pair: [Triangle; 2]| {
            pair.map(|it| normal_of(ring, it).length())
                .iter()
                .sum::<f64>()
        };
        let size = ring[a].distance_squared(ring[b]) + ring[c].distance_squared(ring[d]);
        if is_sharp && area(old) - area(new) > NEGLIGIBLE * size && new.into_iter().all(&is_allowed)
        {
            apex.remove(&[a, b]);
            apex.remove(&[b, a]);
            apex.extend(new.into_iter().flat_map(edges));
            pending.extend([[a, d], [d, b], [b, c], [c, a]]);
        }
    }
    let triangles = apex.into_iter().map(|([a, b], c)| [a, b, c]);
    triangles.filter(|&[a, b, c]| a < b && a < c).collect()
}
