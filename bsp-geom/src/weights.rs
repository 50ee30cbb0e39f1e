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
        let mut best = (f64::NEG_INFINITY, [ring[0]; 3], [1.0, 0.0, 0.0]);
        for pair in ring[1..].windows(2) {
            let [a, b, c] = [ring[0], pair[0], pair[1]];
            let areas = [area(b, c), area(c, a), area(a, b)];
            let whole: f64 = areas.iter().sum();
            let least = areas[0].min(areas[1]).min(areas[2]) / whole;
            if whole > 0.0 && least > best.0 {
                best = (least, [a, b, c], areas);
            }
        }
        Self::mix(best.1, best.2)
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
