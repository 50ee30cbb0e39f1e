//! Whether a boundary, as seen, winds around any ray more than once.
//!
//! ```text
//!    .-<-.   .-<-.          .-<-.
//!    v   ^   v   ^          v .-+-<-.        Along any row of the picture, the edges on the left go
//!    '->-'   '->-'          '-+>'   ^        down, up, down, up. On the right two cross, and a row
//!                             '-->--'        through both shapes has down, down, up, up.
//! ```
//!
//! The edges are sorted by their lower ends, so that only those that share a row are compared.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use bsp_geom::glam::{DVec2, DVec3};
use bsp_geom::internals::Mark;
use bsp_geom::{Aabb, View};

/// It gives up after this many comparisons for each edge, as on a comb or a cloud of separate faces.
const COMPARISONS_PER_EDGE: usize = 24;

/// An edge as seen.
#[derive(Clone, Copy, Debug)]
struct SeenEdge {
    low: DVec2,
    high: DVec2,
    /// How many more times it runs upwards than downwards.
    upwards: i32,
    /// The same, summed over the edges to the left of its lower end.
    to_the_left: i32,
}

impl SeenEdge {
    /// Positive for a point to its left. It is exactly zero at its own ends.
    #[inline(always)]
    fn side_of(&self, point: DVec2) -> f64 {
        (self.high - self.low).perp_dot(point - self.low)
    }
}

/// The buffers of the test.
#[derive(Clone, Debug, Default)]
pub(super) struct WindingTest {
    edges: Vec<SeenEdge>,
}

impl WindingTest {
    /// Whether polygons that all face the same way, and have this boundary, are sure not to overlap as
    /// seen.
    ///
    /// `bounds` holds the polygons. They fail if it holds the eye too, since they could then cover every
    /// ray with no boundary to show it.
    pub(super) fn is_at_most_one(
        &mut self,
        boundary: &[[DVec3; 2]],
        bounds: &Aabb,
        view: &View,
    ) -> bool {
        if !self.project(boundary, bounds, view) {
            return false;
        }
        self.sort();
        self.sweep()
    }

    /// Fills the edges as they are seen on a plane across one axis. Fails if the eye is within `bounds`,
    /// or an edge has no height.
    fn project(&mut self, boundary: &[[DVec3; 2]], bounds: &Aabb, view: &View) -> bool {
        let (center, size) = (bounds.center(), bounds.size());
        let (ray, is_perspective) = (view.ray_direction(center), view.eye_point().is_some());
        let depth = (ray.abs() / (size + f64::MIN_POSITIVE)).max_position();
        if is_perspective && ray[depth].abs() <= 0.51 * size[depth] {
            return false;
        }
        let axes = [(depth + 1) % 3, (depth + 2) % 3, depth];
        let turned = |vector: &DVec3| DVec3::from_array(axes.map(|axis| vector.as_ref()[axis]));
        let (center, size, ray) = (turned(&center), turned(&size), turned(&ray));
        // Each axis keeps its own scale, and is measured from the middle, so no detail is rounded away.
        let (shear, nearing) = (ray.truncate() / ray.z, f64::from(is_perspective) / ray.z);
        let scale = (size.truncate() + shear.abs() * size.z).recip();
        let seen = |point: &DVec3| {
            let offset = turned(point) - center;
            let flat = (offset.truncate() - shear * offset.z) * scale / (1.0 + offset.z * nearing);
            // Rows run at an odd angle, so that no edge of a regular mesh lies along one.
            DVec2::new(flat.x, flat.y + flat.x * Mark::ODD_FRACTION)
        };
        let mut all_have_height = true;
        self.edges.clear();
        self.edges.extend(boundary.iter().map(|[from, to]| {
            let ends = [seen(from), seen(to)];
            let rises = ends[0].y < ends[1].y;
            all_have_height &= rises | (ends[0].y > ends[1].y);
            SeenEdge {
                low: ends[usize::from(!rises)],
                high: ends[usize::from(rises)],
                upwards: 2 * i32::from(rises) - 1,
                to_the_left: 0,
            }
        }));
        all_have_height
    }

    /// Sorts the edges by their lower ends, and drops the pairs that cancel.
    fn sort(&mut self) {
        let key = |edge: &SeenEdge| (edge.low.y, edge.high.y);
        (self.edges)
            .sort_unstable_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal));
        self.edges.dedup_by(|next, kept| {
            let is_same = (next.low == kept.low) & (next.high == kept.high);
            kept.upwards += next.upwards * i32::from(is_same);
            is_same
        });
        self.edges.retain(|edge| edge.upwards != 0);
    }

    /// Whether no two edges cross, and each has the polygons on one side only, once.
    fn sweep(&mut self) -> bool {
        let (mut rest, mut comparisons) = (&mut self.edges[..], 0);
        let (most, mut is_sound) = (COMPARISONS_PER_EDGE * rest.len(), !rest.is_empty());
        while let Some((a, later)) = rest.split_first_mut().filter(|_| is_sound) {
            for b in later.iter_mut().take_while(|b| b.low.y < a.high.y) {
                // How far `b` is to the left of `a`, in the lowest row that they share and in the highest.
                let below = a.side_of(b.low);
                let above = select_unpredictable(
                    b.high.y < a.high.y,
                    a.side_of(b.high),
                    -b.side_of(a.high),
                );
                let is_left = below + above > 0.0;
                is_sound &= (below * above >= 0.0) & (below + above != 0.0);
                b.to_the_left += a.upwards * i32::from(!is_left);
                a.to_the_left += b.upwards * i32::from(is_left & (a.low.y == b.low.y));
                comparisons += 1;
            }
            // The sums are winding numbers, which all have one sign. Each side of it must have 0 or 1.
            let windings = [a.to_the_left, a.to_the_left + a.upwards];
            is_sound &= (windings[0].abs() + windings[1].abs() == 1) & (comparisons <= most);
            rest = later;
        }
        is_sound
    }
}
