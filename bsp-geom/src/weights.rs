use glam::DVec3;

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
        let values = self.vertices.map(|index| &attribute[index as usize]);
        if self.factors[0] == 1.0 {
            return *values[0];
        }
        std::array::from_fn(|i| {
            let terms = [0, 1, 2].map(|k| f64::from(values[k][i]) * self.factors[k]);
            (terms[0] + terms[1] + terms[2]) as f32
        })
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

    /// Barycentric weights in that triangle of a convex polygon's fan which holds `point`.
    pub(crate) fn on_polygon(ring: &[u32], positions: &[DVec3], point: DVec3) -> Self {
        let spoke = |index: u32| positions[index as usize] - point;
        let normal = crate::plane::area_vector(ring.iter().map(|&i| positions[i as usize]));
        // Areas in the most face-on projection are in the same ratio, at any scale per axis.
        let axis = normal.abs().max_position();
        let area = |a: u32, b: u32| spoke(a).cross(spoke(b))[axis] * normal[axis].signum();
        let in_triangle = |pair: &[u32]| {
            let [a, b, c] = [ring[0], pair[0], pair[1]];
            Self::mix([a, b, c], [area(b, c), area(c, a), area(a, b)])
        };
        // Three corners in line have areas of pure noise, so the signs cannot say which holds it.
        let miss = |weights: &Self| {
            let mut offset = weights.offset(positions, point);
            offset[axis] = 0.0;
            offset.abs().max_element()
        };
        (ring[1..].windows(2).map(in_triangle))
            .min_by(|a, b| miss(a).total_cmp(&miss(b)))
            .unwrap_or(Self::of_vertex(ring[0]))
    }

    /// From `point` to the place that these weights describe.
    pub(crate) fn offset(&self, positions: &[DVec3], point: DVec3) -> DVec3 {
        let terms = self.vertices.into_iter().zip(self.factors);
        (terms.map(|(index, factor)| (positions[index as usize] - point) * factor)).sum()
    }

    fn mix(vertices: [u32; 3], shares: [f64; 3]) -> Self {
        let shares = shares.map(|share| share.max(0.0));
        let whole: f64 = shares.iter().sum();
        if whole > 0.0 {
            Self {
                vertices,
                factors: shares.map(|share| share / whole),
            }
        } else {
            Self::of_vertex(vertices[0])
        }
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
                let weights = Weights::on_polygon(&[0, 1, 2, 3], &positions, point);
                let miss = weights.offset(&positions, point).length();
                assert!(miss < 1e-12, "{weights:?} miss {point} by {miss}");
            }
        }
    }
}
