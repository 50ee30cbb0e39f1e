//! Classifying and cutting. Margins come from [`Tolerance`](crate::Tolerance).

use glam::DVec3;

use crate::{Aabb, Plane, Vertex};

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
    #[inline]
    pub fn of_points(points: impl IntoIterator<Item = DVec3>, plane: &Plane) -> Self {
        let mut span = Self {
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
        };
        for point in points {
            let distance = plane.distance(point);
            // Unlike `f64::min`, which must handle NaN, these are one instruction each.
            span.min = if distance < span.min {
                distance
            } else {
                span.min
            };
            span.max = if distance > span.max {
                distance
            } else {
                span.max
            };
        }
        span
    }

    /// The span of a convex shape.
    #[inline]
    pub fn of_vertices(vertices: &[Vertex], plane: &Plane) -> Self {
        // Most shapes have three corners or four, in no pattern that a branch could learn.
        match vertices {
            [a, b, c, ..] if vertices.len() <= 4 => Self::of_points(
                [a, b, c, &vertices[vertices.len() - 1]].map(|vertex| vertex.position),
                plane,
            ),
            _ => Self::of_points(vertices.iter().map(|vertex| vertex.position), plane),
        }
    }

    /// The span of a convex shape, and the distance of its nearest corner.
    #[inline]
    pub fn and_nearest(vertices: &[Vertex], plane: &Plane) -> (Self, f64) {
        let (mut min, mut max, mut nearest) = (f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY);
        let mut visit = |vertex: &Vertex| {
            let distance = plane.distance(vertex.position);
            min = if distance < min { distance } else { min };
            max = if distance > max { distance } else { max };
            nearest = if distance.abs() < nearest {
                distance.abs()
            } else {
                nearest
            };
        };
        match vertices {
            [a, b, c, ..] if vertices.len() <= 4 => {
                [a, b, c, &vertices[vertices.len() - 1]]
                    .into_iter()
                    .for_each(&mut visit);
            }
            _ => vertices.iter().for_each(&mut visit),
        }
        (Self { min, max }, nearest)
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
        if -self.min > self.max {
            -self.min
        } else {
            self.max
        }
    }
}

/// Cuts convex shapes in buffers that it keeps.
#[derive(Clone, Debug, Default)]
pub struct Splitter {
    distances: Vec<f64>,
    back: Vec<Vertex>,
    front: Vec<Vertex>,
}

impl Splitter {
    /// Cuts a polygon or segment whose [`Span::side`] is [`Side::Both`] into its back and front.
    ///
    /// The parts tile the shape and keep its winding. A corner within `margin` of the plane is
    /// used as it is. `number` gives each new vertex its index. Shapes that share an edge get the
    /// same new vertex on it, bit for bit.
    ///
    /// # Panics
    /// If the shape does not span the plane.
    #[inline]
    pub fn cut(
        &mut self,
        ring: &[Vertex],
        plane: &Plane,
        margin: f64,
        mut number: impl FnMut(DVec3) -> u32,
    ) -> [&[Vertex]; 2] {
        let Self {
            distances,
            back,
            front,
        } = self;
        distances.clear();
        distances.extend(ring.iter().map(|vertex| plane.distance(vertex.position)));
        let (mut top, mut bottom) = (0, 0);
        for (i, &distance) in distances.iter().enumerate() {
            top = if distance > distances[top] { i } else { top };
            bottom = if distance < distances[bottom] {
                i
            } else {
                bottom
            };
        }
        assert!(
            distances[top] > margin && distances[bottom] < -margin,
            "nothing to cut"
        );

        // Always from front to back, whichever way the edge runs, so that neighbours agree.
        let mut crossing = |inside: usize, outside: usize| {
            if distances[outside] >= -margin {
                return ring[outside];
            }
            let share = distances[inside] / (distances[inside] - distances[outside]);
            let (from, to) = (ring[inside].position, ring[outside].position);
            let position = from + (to - from) * share;
            Vertex {
                position,
                index: number(position),
                original_edge: true,
            }
        };
        back.clear();
        front.clear();
        if let [start, end] = *ring {
            let middle = crossing(top, bottom);
            let (first, second) = if top == 0 {
                (&mut *front, &mut *back)
            } else {
                (&mut *back, &mut *front)
            };
            first.extend([start, middle]);
            second.extend([middle, end]);
            return [back, front];
        }

        // The front is the one run of corners around the foremost. Choosing just two places to
        // cut keeps the parts from overlapping when several corners are within the margin.
        let next = |i: usize| if i + 1 == ring.len() { 0 } else { i + 1 };
        let previous = |i: usize| if i == 0 { ring.len() - 1 } else { i - 1 };
        let (mut first, mut last) = (top, top);
        while distances[previous(first)] > margin {
            first = previous(first);
        }
        while distances[next(last)] > margin {
            last = next(last);
        }
        let (before, after) = (previous(first), next(last));
        let (enter, leave) = (crossing(first, before), crossing(last, after));
        let with_edge = |vertex: Vertex, original_edge: bool| Vertex {
            original_edge,
            ..vertex
        };

        front.push(with_edge(enter, ring[before].original_edge));
        let mut i = first;
        while i != after {
            front.push(ring[i]);
            i = next(i);
        }
        front.push(with_edge(leave, false));

        if distances[after] < -margin {
            back.push(with_edge(leave, ring[last].original_edge));
        }
        while i != before {
            back.push(ring[i]);
            i = next(i);
        }
        if distances[before] < -margin {
            back.push(ring[before]);
        }
        back.push(with_edge(enter, false));
        [back, front]
    }
}
