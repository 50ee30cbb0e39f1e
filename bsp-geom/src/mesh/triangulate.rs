//! Fills faces that are concave, holed or bent, or that cross themselves.

use std::fmt;

use earcut::Earcut;
use glam::{DVec2, DVec3};

use super::arrangement::{Arrangement, TooManyCrossings};
use super::bent;
use crate::plane::area_vector;
use crate::split::Span;
use crate::{Aabb, Mesh, Plane, Precision, Tolerance};

/// Edges that seem to cross do so if the face is thinner than this share of its mean edge. In a
/// thicker face they pass each other.
const NEARLY_FLAT: f64 = 0.01;

/// What a face needs to become convex parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FaceKind {
    /// It has fewer than three distinct corners.
    Empty,
    /// It is flat and convex.
    Convex,
    /// It has four corners, and needs one diagonal.
    Quad,
    /// It is flat or has holes, and no two of its edges meet.
    Concave,
    /// It is one ring of five or more corners, which is not flat and has this mean normal.
    Bent(DVec3),
    /// Its rings meet themselves or each other. The triangulator's arrangement has their edges.
    SelfCrossing,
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
    pub(super) arrangement: Arrangement,
    earcut: Earcut<f64>,
    triangles: Vec<u32>,
}

impl Triangulator {
    /// Takes the next face.
    pub(super) fn load(
        &mut self,
        mesh: &Mesh,
        outline: &[u32],
        holes: &[&[u32]],
        max_crossings: usize,
    ) -> Result<FaceKind, TooManyCrossings> {
        let at = |index: &u32| mesh.positions[*index as usize];
        self.corners.clear();
        self.ring_ends.clear();
        for ring in [&outline].into_iter().chain(holes) {
            let (kept, next) = (self.corners.len(), ring.iter().cycle().skip(1));
            let distinct = ring.iter().zip(next).filter(|(a, b)| at(a) != at(b));
            self.corners.extend(distinct.map(|(corner, _)| corner));
            if self.corners.len() - kept >= 3 {
                self.ring_ends.push(self.corners.len() as u32);
            } else if kept == 0 {
                return Ok(FaceKind::Empty);
            } else {
                self.corners.truncate(kept);
            }
        }

        let (corners, origin) = (self.corners.iter().map(at), at(&self.corners[0]));
        let normal = facing(corners.clone().take(self.ring_ends[0] as usize), origin);
        let is_flat = is_flat(corners.clone(), mesh.precision);
        // Dropping a coordinate is exact. Shearing along the normal then turns the view face-on,
        // which matters for a bent face and changes nothing for a flat one.
        let axis = normal.abs().max_position();
        let lean = (normal.try_normalize().filter(|_| !is_flat)).unwrap_or_default();
        let [u, v] = if normal[axis] < 0.0 { [2, 1] } else { [1, 2] }.map(|k| (axis + k) % 3);
        self.projected.clear();
        self.projected.extend(corners.clone().map(|corner| {
            let spoke = corner - origin;
            let spoke = spoke - lean * lean.dot(spoke);
            DVec2::new(spoke[u], spoke[v])
        }));

        let (has_holes, is_quad) = (self.ring_ends.len() > 1, corners.len() == 4);
        let looks_convex = !has_holes && self.is_convex();
        let is_simple = looks_convex || (is_quad && self.is_dented_quad());
        let may_cross = !is_simple && (is_flat || has_holes || is_nearly_flat(corners, normal));
        if may_cross && (self.arrangement).load(&self.projected, &self.ring_ends, max_crossings)? {
            Ok(FaceKind::SelfCrossing)
        } else if looks_convex && is_flat {
            Ok(FaceKind::Convex)
        } else if is_quad {
            Ok(FaceKind::Quad)
        } else if is_flat || has_holes {
            Ok(FaceKind::Concave)
        } else {
            Ok(FaceKind::Bent(normal))
        }
    }

    pub(super) fn corners(&self) -> &[u32] {
        &self.corners
    }

    /// Whether either diagonal parts it into two triangles that wind its way.
    fn is_dented_quad(&self) -> bool {
        (0..2)
            .any(|i| self.turn([i, i + 1, i + 2]) > 0.0 && self.turn([i, i + 2, (i + 3) % 4]) > 0.0)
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

    /// The triangles of a face that does not cross itself, wound like it. Each has a bit for each
    /// edge that is a diagonal.
    pub(super) fn triangles(
        &mut self,
        kind: FaceKind,
        mesh: &Mesh,
    ) -> impl Iterator<Item = ([u32; 3], u8)> + use<'_> {
        let count = self.corners.len() as u32;
        self.triangles.clear();
        match kind {
            FaceKind::Empty | FaceKind::SelfCrossing => {}
            FaceKind::Quad if self.needs_other_diagonal() => {
                self.triangles.extend([1, 2, 3, 1, 3, 0])
            }
            FaceKind::Convex | FaceKind::Quad => {
                (self.triangles).extend((2..count).flat_map(|i| [0, i - 1, i]));
            }
            FaceKind::Concave => self.clip_ears(),
            FaceKind::Bent(normal) => {
                let ring = Vec::from_iter(self.corners.iter().map(|&i| mesh.positions[i as usize]));
                let corners = bent::triangulate(&ring, normal).into_iter().flatten();
                self.triangles.extend(corners.map(|corner| corner as u32));
            }
        }
        let face = &*self;
        let is_diagonal = move |from: u32, to: u32| match kind {
            FaceKind::Bent(_) => to != (from + 1) % count,
            _ => !face.is_on_outline(from, to),
        };
        (face.triangles.as_chunks::<3>().0.iter()).map(move |triangle| {
            let bit = |i: usize| u8::from(is_diagonal(triangle[i], triangle[(i + 1) % 3])) << i;
            let corners = triangle.map(|corner| face.corners[corner as usize]);
            (corners, (0..3).map(bit).sum())
        })
    }

    /// Whether a quad is dented at its second or fourth corner.
    fn needs_other_diagonal(&self) -> bool {
        self.turn([1, 2, 3]) >= 0.0 && self.turn([1, 3, 0]) >= 0.0 && !self.is_convex()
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

/// Whether the corners are within their tolerance of one plane.
fn is_flat(corners: impl Iterator<Item = DVec3> + Clone, precision: Precision) -> bool {
    let tolerance = Tolerance::of(&Aabb::around(corners.clone()), precision);
    Plane::of_polygon(corners.clone()).is_some_and(|plane| {
        Span::of_points(corners, &plane).reach() <= tolerance.along(plane.normal)
    })
}

fn is_nearly_flat(ring: impl ExactSizeIterator<Item = DVec3> + Clone, normal: DVec3) -> bool {
    let edges = ring.clone().zip(ring.clone().cycle().skip(1));
    let mean_edge = edges.map(|(from, to)| from.distance(to)).sum::<f64>() / ring.len() as f64;
    Plane::through(DVec3::ZERO, normal).is_none_or(|plane| {
        let span = Span::of_points(ring, &plane);
        span.max - span.min <= NEARLY_FLAT * mean_edge
    })
}

impl fmt::Debug for Triangulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Triangulator").finish_non_exhaustive()
    }
}
