//! Fills faces that are concave, holed or bent, or that cross themselves.

use std::fmt;

use earcut::Earcut;
use glam::{DVec2, DVec3};

use super::arrangement::{Arrangement, TooTangled};
use crate::plane::area_vector;
use crate::split::Span;
use crate::{Aabb, Plane, Precision, Tolerance};

/// A quad whose edges pass each other by more than this share of its size is twisted, not crossed.
const TWISTED_BEYOND: f64 = 0.01;

/// The shape of a face, seen along its mean normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Convexity {
    /// It has fewer than three distinct corners.
    Empty,
    Convex,
    /// It is not convex, and too far from flat for its edges to meet.
    TwistedQuad,
    Other,
}

/// One face at a time, in buffers that are kept.
#[derive(Default)]
pub(super) struct Triangulator {
    /// The outline and then the holes, without immediate repeats.
    corners: Vec<u32>,
    /// Where each of those rings ends.
    ring_ends: Vec<u32>,
    /// The corners in 2D, where the outline runs counter-clockwise.
    projected: Vec<DVec2>,
    /// Whether the corners are within their tolerance of one plane.
    pub(super) is_flat: bool,
    pub(super) arrangement: Arrangement,
    earcut: Earcut<f64>,
    triangles: Vec<u32>,
}

impl Triangulator {
    pub(super) fn load(
        &mut self,
        positions: &[DVec3],
        precision: Precision,
        corners: &[u32],
        hole_starts: &[u32],
    ) -> Convexity {
        let at = |index: &u32| positions[*index as usize];
        self.corners.clear();
        self.ring_ends.clear();
        let mut start = 0;
        for end in hole_starts
            .iter()
            .map(|&end| end as usize)
            .chain([corners.len()])
        {
            let (ring, kept) = (&corners[start..end], self.corners.len());
            let next = ring.iter().cycle().skip(1);
            let distinct = ring.iter().zip(next).filter(|(a, b)| at(a) != at(b));
            self.corners.extend(distinct.map(|(corner, _)| corner));
            if self.corners.len() - kept >= 3 {
                self.ring_ends.push(self.corners.len() as u32);
            } else if kept == 0 {
                return Convexity::Empty;
            } else {
                self.corners.truncate(kept);
            }
            start = end;
        }

        let outline = self.corners[..self.ring_ends[0] as usize].iter().map(at);
        let origin = at(&self.corners[0]);
        let normal = facing(outline, origin);
        // Dropping a coordinate is exact. Shearing along the normal then turns the view face-on,
        // which matters for a bent face and changes nothing for a flat one.
        let axis = normal.abs().max_position();
        self.is_flat = self.lies_flat(positions, precision);
        let lean = normal
            .try_normalize()
            .filter(|_| !self.is_flat)
            .unwrap_or_default();
        let [u, v] = if normal[axis] < 0.0 { [2, 1] } else { [1, 2] }.map(|k| (axis + k) % 3);
        self.projected.clear();
        self.projected.extend(self.corners.iter().map(|corner| {
            let spoke = at(corner) - origin;
            let spoke = spoke - lean * lean.dot(spoke);
            DVec2::new(spoke[u], spoke[v])
        }));
        if self.ring_ends.len() == 1 && self.is_convex() {
            Convexity::Convex
        } else if self.corners.len() == 4 && is_twisted(self.corners.iter().map(at), normal) {
            Convexity::TwistedQuad
        } else {
            Convexity::Other
        }
    }

    pub(super) fn corners(&self) -> &[u32] {
        &self.corners
    }

    /// Whether any of its rings meets itself or another. If so, `arrangement` has its edges.
    pub(super) fn is_tangled(
        &mut self,
        outline: Convexity,
        max_crossings: usize,
    ) -> Result<bool, TooTangled> {
        // Either diagonal parts it into two triangles that wind its way.
        let is_dented_quad = || {
            (0..2).any(|i| {
                self.turn([i, i + 1, i + 2]) > 0.0 && self.turn([i, i + 2, (i + 3) % 4]) > 0.0
            })
        };
        let is_simple = outline != Convexity::Other
            || (self.corners.len() == 4 && is_dented_quad())
            || !(self.arrangement).load(&self.projected, &self.ring_ends, max_crossings)?;
        Ok(!is_simple)
    }

    fn lies_flat(&self, positions: &[DVec3], precision: Precision) -> bool {
        let corners = self.corners.iter().map(|&index| positions[index as usize]);
        let tolerance = Tolerance::of(&Aabb::around(corners.clone()), precision);
        Plane::of_polygon(corners.clone()).is_some_and(|plane| {
            Span::of_points(corners, &plane).reach() <= tolerance.along(plane.normal)
        })
    }

    /// Whether it only turns left, and goes round once.
    fn is_convex(&self) -> bool {
        let count = self.projected.len();
        let corner = |i: usize| self.projected[if i < count { i } else { i - count }];
        let edge = |i: usize| corner(i + 1) - corner(i);
        let heads_right = |edge: DVec2| edge.x > 0.0 || (edge.x == 0.0 && edge.y > 0.0);
        let mut reversals = 0;
        for (from, to) in (0..count).map(|i| (edge(i), edge(i + 1))) {
            let turn = from.perp_dot(to);
            if turn < 0.0 || (turn == 0.0 && from.dot(to) <= 0.0) {
                return false;
            }
            reversals += usize::from(heads_right(from) != heads_right(to));
        }
        reversals == 2
    }

    /// Twice the signed area of a triangle of corners.
    fn turn(&self, triangle: [u32; 3]) -> f64 {
        let [a, b, c] = triangle.map(|corner| self.projected[corner as usize]);
        (b - a).perp_dot(c - a)
    }

    /// Gives each triangle, wound like the face, with a bit for each edge that is a diagonal.
    pub(super) fn fill(&mut self, outline: Convexity, mut emit: impl FnMut([u32; 3], u8)) {
        let count = self.corners.len() as u32;
        self.triangles.clear();
        match outline {
            Convexity::Empty => return,
            Convexity::Other if count > 4 => self.clip_ears(),
            Convexity::Other | Convexity::TwistedQuad
                if count == 4 && self.needs_other_diagonal() =>
            {
                self.triangles.extend([1, 2, 3, 1, 3, 0]);
            }
            _ => self
                .triangles
                .extend((2..count).flat_map(|i| [0, i - 1, i])),
        }
        for &triangle in self.triangles.as_chunks::<3>().0 {
            let is_diagonal = |i: usize| !self.is_on_outline(triangle[i], triangle[(i + 1) % 3]);
            let diagonals = (0..3).map(|i| u8::from(is_diagonal(i)) << i).sum();
            emit(
                triangle.map(|corner| self.corners[corner as usize]),
                diagonals,
            );
        }
    }

    /// Whether a quad is dented at its second or fourth corner.
    fn needs_other_diagonal(&self) -> bool {
        self.turn([1, 2, 3]) >= 0.0 && self.turn([1, 3, 0]) >= 0.0
    }

    fn clip_ears(&mut self) {
        let hole_starts = &self.ring_ends[..self.ring_ends.len() - 1];
        let mut triangles = std::mem::take(&mut self.triangles);
        self.earcut.earcut(
            self.projected.iter().map(DVec2::to_array),
            hole_starts,
            &mut triangles,
        );
        for triangle in triangles.as_chunks_mut::<3>().0 {
            if self.turn(*triangle) < 0.0 {
                triangle.swap(1, 2);
            }
        }
        self.triangles = triangles;
    }

    /// Whether a ring runs straight from one corner to the other. A triangle's edge passes over
    /// corners that do not turn.
    fn is_on_outline(&self, from: u32, to: u32) -> bool {
        let ring = self.ring_ends.partition_point(|&end| end <= from);
        let start = if ring == 0 {
            0
        } else {
            self.ring_ends[ring - 1]
        };
        let count = self.ring_ends[ring] - start;
        let runs_straight = |step: u32| {
            let mut onward = (1..u64::from(count)).map(|i| {
                start + ((u64::from(from - start) + i * u64::from(step)) % u64::from(count)) as u32
            });
            onward.find(|&via| via == to || self.turn([from, via, to]) != 0.0) == Some(to)
        };
        runs_straight(1) || runs_straight(count - 1)
    }
}

/// A normal that shows the outline face-on: its mean normal, unless lobes that wind opposite ways
/// have all but cancelled in that.
fn facing(outline: impl Iterator<Item = DVec3> + Clone, origin: DVec3) -> DVec3 {
    let mean = area_vector(outline.clone());
    let edges = outline.clone().zip(outline.skip(1));
    let fan = edges.map(|(from, to)| (from - origin).cross(to - origin));
    let size = |normal: DVec3| normal.abs().max_element();
    let largest = fan.fold(DVec3::ZERO, |a, b| if size(b) > size(a) { b } else { a });
    if size(mean) >= 0.1 * size(largest) {
        mean
    } else if (largest / size(largest)).dot(mean) < 0.0 {
        -largest
    } else {
        largest
    }
}

fn is_twisted(corners: impl Iterator<Item = DVec3> + Clone, normal: DVec3) -> bool {
    let bounds = Aabb::around(corners.clone());
    Plane::through(bounds.center(), normal).is_some_and(|plane| {
        let span = Span::of_points(corners, &plane);
        span.max - span.min > TWISTED_BEYOND * bounds.diagonal()
    })
}

impl fmt::Debug for Triangulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Triangulator").finish_non_exhaustive()
    }
}
