//! Classifying and cutting. Margins come from [`Tolerance`](crate::Tolerance).

use glam::DVec3;

use crate::vertex::Vertex;
use crate::{Aabb, Plane};

/// Where something lies with respect to a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Within the margin throughout.
    On,
    /// Behind it, perhaps touching.
    Back,
    /// In front of it, perhaps touching.
    Front,
    /// Beyond the margin on both sides.
    Both,
}

/// The range of signed distances from a plane that a shape covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The distance of its rearmost point.
    pub min: f64,
    /// The distance of its foremost point.
    pub max: f64,
}

impl Span {
    /// The span of some points.
    #[inline(always)]
    pub fn of_points(points: impl IntoIterator<Item = DVec3>, plane: &Plane) -> Self {
        let (mut min, mut max) = (f64::INFINITY, f64::NEG_INFINITY);
        for point in points {
            let distance = plane.distance(point);
            (min, max) = (lesser(distance, min), greater(distance, max));
        }
        Self { min, max }
    }

    /// The span of a convex shape.
    #[inline(always)]
    pub fn of_vertices(vertices: &[Vertex], plane: &Plane) -> Self {
        // Most shapes have three corners or four, in no pattern that a branch could learn.
        match vertices {
            [a, b, c, ..] if vertices.len() <= 4 => {
                let last = vertices[vertices.len() - 1].position;
                Self::of_points([a.position, b.position, c.position, last], plane)
            }
            _ => Self::of_points(vertices.iter().map(|vertex| vertex.position), plane),
        }
    }

    /// The span of a box that is not empty.
    #[inline]
    pub fn of_box(bounds: &Aabb, plane: &Plane) -> Self {
        let (low, high) = (bounds.min * plane.normal, bounds.max * plane.normal);
        Self {
            min: low.min(high).element_sum() - plane.offset,
            max: low.max(high).element_sum() - plane.offset,
        }
    }

    /// The side, when distances up to `margin` count as zero.
    #[inline]
    pub fn side(&self, margin: f64) -> Side {
        match (self.min < -margin, self.max > margin) {
            (false, false) => Side::On,
            (true, false) => Side::Back,
            (false, true) => Side::Front,
            (true, true) => Side::Both,
        }
    }

    /// The side that it is on without coming within `margin` of the plane, or else [`Side::Both`].
    /// This is the test for bounds, whose contents might lie on the plane.
    #[inline]
    pub fn clear_side(&self, margin: f64) -> Side {
        if self.max < -margin {
            Side::Back
        } else if self.min > margin {
            Side::Front
        } else {
            Side::Both
        }
    }

    /// The greatest distance from the plane, on either side.
    #[inline]
    pub fn reach(&self) -> f64 {
        greater(-self.min, self.max)
    }
}

/// Unlike `f64::min`, which must handle NaN, this is one instruction.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    // Engines compile a choice between two numbers to a branch, which is often mispredicted.
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    {
        use std::arch::wasm32::{f64x2_extract_lane, f64x2_pmin, f64x2_splat};
        f64x2_extract_lane::<0>(f64x2_pmin(f64x2_splat(b), f64x2_splat(a)))
    }
    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
    if a < b { a } else { b }
}

/// The same for `f64::max`.
#[inline(always)]
pub fn greater(a: f64, b: f64) -> f64 {
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    {
        use std::arch::wasm32::{f64x2_extract_lane, f64x2_pmax, f64x2_splat};
        f64x2_extract_lane::<0>(f64x2_pmax(f64x2_splat(b), f64x2_splat(a)))
    }
    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
    if a > b { a } else { b }
}

/// Cuts convex shapes in buffers that it keeps.
#[derive(Clone, Debug, Default)]
pub struct Cutter {
    distances: Vec<f64>,
    /// The front, and then the back.
    halves: Vec<Vertex>,
}

impl Cutter {
    /// Cuts a polygon or segment whose [`Span::side`] is [`Side::Both`] into its back and front.
    ///
    /// The parts tile the shape and keep its winding. A corner within `margin` of the plane is
    /// used as it is. `number` gives each new vertex its index. Shapes that share an edge get the
    /// same new vertex on it, bit for bit.
    ///
    /// # Panics
    /// If the shape does not span the plane.
    #[inline(always)]
    pub fn cut(
        &mut self,
        ring: &[Vertex],
        plane: &Plane,
        margin: f64,
        mut number: impl FnMut(DVec3) -> u32,
    ) -> [&[Vertex]; 2] {
        let count = ring.len();
        if self.distances.len() < count {
            self.distances.resize(count, 0.0);
            self.halves.resize(count + 4, ring[0]);
        }
        let (distances, halves) = (&mut self.distances[..count], &mut self.halves[..count + 4]);
        let (mut top, mut highest, mut lowest) = (0, f64::MIN, f64::MAX);
        for (corner, (distance, vertex)) in distances.iter_mut().zip(ring).enumerate() {
            *distance = plane.distance(vertex.position);
            top = if *distance > highest { corner } else { top };
            (highest, lowest) = (greater(*distance, highest), lesser(*distance, lowest));
        }
        assert!(highest > margin && lowest < -margin, "nothing to cut");

        // Always from front to back, whichever way the edge runs, so that neighbours agree.
        let mut crossing = |front: usize, back: usize, original_edge: bool| {
            let mut vertex = Vertex {
                original_edge,
                ..ring[back]
            };
            if distances[back] < -margin {
                let share = distances[front] / (distances[front] - distances[back]);
                let from = ring[front].position;
                vertex.position = from + (vertex.position - from) * share;
                vertex.index = number(vertex.position);
            }
            vertex
        };
        if let [start, end] = *ring {
            let middle = crossing(top, 1 - top, true);
            halves[..4].copy_from_slice(&[start, middle, middle, end]);
            return [&halves[2 - 2 * top..][..2], &halves[2 * top..][..2]];
        }

        // The front is the one run of corners around the foremost. Choosing just two places to
        // cut keeps the parts from overlapping when several corners are within the margin.
        let wrap = |corner: usize| corner.min(corner.wrapping_sub(count));
        let is_in_front = |corner: &usize| distances[wrap(*corner)] > margin;
        let behind_top = (top..top + count).rev().take_while(is_in_front).count();
        let past_top = (top..top + count).take_while(is_in_front).count();
        let (first, run) = (wrap(top + count - behind_top), behind_top + past_top);
        let (before, last) = (wrap(first + count - 1), wrap(first + run - 1));
        let after = wrap(first + run);
        let enter = crossing(first, before, ring[before].original_edge);
        let leave = crossing(last, after, false);

        // `halves` becomes: enter, the front's corners, leave; leave, the back's corners, enter.
        for step in 0..count {
            halves[step + 1 + 2 * usize::from(step >= run)] = ring[wrap(first + step)];
        }
        (halves[0], halves[run + 1]) = (enter, leave);
        halves[run + 2] = Vertex {
            original_edge: ring[last].original_edge,
            ..leave
        };
        // Where a corner serves as the crossing, the back has it only once.
        let start = run + 2 + usize::from(distances[after] >= -margin);
        let end = count + 3 - usize::from(distances[before] >= -margin);
        halves[end] = Vertex {
            original_edge: false,
            ..enter
        };
        [&halves[start..=end], &halves[..run + 2]]
    }
}
