use glam::{DVec2, DVec3};

use crate::plane::area_vector;

/// A point as a mix of input vertices, for interpolating their attributes.
///
/// The factors are not negative and sum to one. An input vertex has factor 1 for itself.
///
/// ```
/// let weights = bsp_geom::Weights { vertices: [0, 1, 1], factors: [0.75, 0.25, 0.0] };
/// assert_eq!(weights.interpolate(&[[0.0, 8.0], [4.0, 0.0]]), [1.0, 6.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// Indices into the mesh's positions.
    pub vertices: [u32; 3],
    /// The share of each.
    pub factors: [f64; 3],
}

impl Weights {
    /// The weights of an input vertex.
    #[inline]
    pub fn of_vertex(index: u32) -> Self {
        Self {
            vertices: [index; 3],
            factors: [1.0, 0.0, 0.0],
        }
    }

    /// Mixes an attribute that has one value per input vertex. An input vertex gets its own value
    /// back, bit for bit.
    ///
    /// # Panics
    /// If `attribute` is shorter than the mesh's positions.
    #[inline]
    pub fn interpolate<const N: usize>(&self, attribute: &[[f32; N]]) -> [f32; N] {
        let value = |corner: usize| &attribute[self.vertices[corner] as usize];
        let (mut mixed, second, third) = (*value(0), value(1), value(2));
        let [a, b, c] = self.factors;
        if a != 1.0 {
            for (i, first) in mixed.iter_mut().enumerate() {
                let term = |value: f32, factor: f64| f64::from(value) * factor;
                *first = (term(*first, a) + term(second[i], b) + term(third[i], c)) as f32;
            }
        }
        mixed
    }

    /// The weights of the point on a segment that is nearest to `point`.
    pub(crate) fn on_segment([a, b]: [u32; 2], positions: &[DVec3], point: DVec3) -> Self {
        let start = positions[a as usize];
        let along = positions[b as usize] - start;
        Self::mix(
            [a, b, b],
            [
                along.dot(start + along - point),
                along.dot(point - start),
                0.0,
            ],
        )
    }

    /// From `point` to the place that these weights describe.
    pub(crate) fn offset(&self, positions: &[DVec3], point: DVec3) -> DVec3 {
        let terms = self.vertices.into_iter().zip(self.factors);
        (terms.map(|(index, factor)| (positions[index as usize] - point) * factor)).sum()
    }

    #[inline(always)]
    fn mix(vertices: [u32; 3], shares: [f64; 3]) -> Self {
        let shares = DVec3::from(shares).max(DVec3::ZERO);
        let whole = shares.element_sum();
        if whole > 0.0 {
            Self {
                vertices,
                factors: (shares / whole).into(),
            }
        } else {
            Self::of_vertex(vertices[0])
        }
    }
}

/// The triangle fan from a convex polygon's first corner, over which it is interpolated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fan<'a> {
    ring: &'a [u32],
    positions: &'a [DVec3],
    /// The two axes along which it is seen most face-on, and counter-clockwise. Areas on them are in
    /// their true ratios, at any scale per axis.
    axes: [usize; 2],
}

impl<'a> Fan<'a> {
    #[inline(always)]
    pub(crate) fn new(ring: &'a [u32], positions: &'a [DVec3]) -> Self {
        let corner = |index: &u32| positions[*index as usize];
        let normal = match ring {
            [a, b, c] => area_vector([corner(a), corner(b), corner(c)]),
            _ => area_vector(ring.iter().map(corner)),
        };
        let DVec3 { x, y, z } = normal.abs();
        let across = usize::from((y > x) & (y >= z)) + 2 * usize::from((z > x) & (z > y));
        let is_clockwise = usize::from(normal.to_array()[across] < 0.0);
        Self {
            ring,
            positions,
            axes: [
                (across + 1 + is_clockwise) % 3,
                (across + 2 - is_clockwise) % 3,
            ],
        }
    }

    /// Barycentric weights in the triangle that holds `point`.
    #[inline(always)]
    pub(crate) fn weights(&self, point: DVec3) -> Weights {
        match *self.ring {
            [a, b, c] => self.in_triangle([a, b, c], point),
            _ => self.in_nearest_triangle(point),
        }
    }

    fn in_nearest_triangle(&self, point: DVec3) -> Weights {
        // Three corners in line have areas of pure noise, so the signs cannot say which holds it.
        let with_miss = |pair: &[u32]| {
            let weights = self.in_triangle([self.ring[0], pair[0], pair[1]], point);
            let miss = self.flatten(&weights.offset(self.positions, point));
            (miss.abs().max_element(), weights)
        };
        (self.ring[1..].windows(2).map(with_miss))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(Weights::of_vertex(self.ring[0]), |(_, weights)| weights)
    }

    #[inline(always)]
    fn in_triangle(&self, corners: [u32; 3], point: DVec3) -> Weights {
        let point = self.flatten(&point);
        let spoke = |index: u32| self.flatten(&self.positions[index as usize]) - point;
        let [a, b, c] = [spoke(corners[0]), spoke(corners[1]), spoke(corners[2])];
        Weights::mix(corners, [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)])
    }

    #[inline(always)]
    fn flatten(&self, vector: &DVec3) -> DVec2 {
        DVec2::new(vector.as_ref()[self.axes[0]], vector.as_ref()[self.axes[1]])
    }
}

/// A corner of an ordered fragment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    /// Where it is.
    pub position: DVec3,
    /// How to interpolate the source's attributes here.
    pub weights: Weights,
    /// Whether the edge to the next corner is part of the source's outline, not a cut or a diagonal.
    pub original_edge: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_give_back_a_point_on_an_edge_that_has_a_corner_in_line() {
        for seed in (0..100).map(f64::from) {
            let scatter = |step: f64| (DVec3::new(1.0, 2.3, 3.7) * (seed + step)).map(f64::sin);
            let (start, along) = (scatter(0.1), scatter(0.5));
            let positions = [start, start + along * 0.5, start + along, scatter(200.0)];
            for share in (0..=100).map(|step| f64::from(step) / 100.0) {
                let point = start + along * share;
                let weights = Fan::new(&[0, 1, 2, 3], &positions).weights(point);
                let miss = weights.offset(&positions, point).length();
                assert!(miss < 1e-12, "{weights:?} miss {point} by {miss}");
            }
        }
    }
}
