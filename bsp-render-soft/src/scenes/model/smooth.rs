//! Normals for geometry that has none.

use std::collections::HashMap;

use glam::DVec3;

use super::geometry::Geometry;
use super::winding::SharedEdges;

impl Geometry {
    /// Gives each vertex the area-weighted mean normal of the polygons that have a corner there.
    ///
    /// A polygon that winds against its neighbours counts as if it did not, and gets vertices of
    /// its own, whose normals are on its own front.
    ///
    /// ```
    /// use bsp_geom::MaterialId;
    /// use bsp_render_soft::model::Geometry;
    ///
    /// // Two faces at a right angle, which meet along an edge but share no vertex.
    /// let mut fold = bsp_geom::shapes::cuboid([1.0; 3]);
    /// let [o, x, y, z] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    /// fold.positions = [o, x, y, o, z, x].map(Into::into).into();
    /// fold.indices = (0..6).collect();
    /// let normals = Geometry::from_shape(&fold, MaterialId(0)).smoothed().normals;
    /// assert_eq!(normals[0], normals[3]);
    /// assert_ne!(normals[2], normals[4]);
    /// ```
    ///
    /// # Panics
    /// If a polygon names a vertex that does not exist.
    #[must_use]
    pub fn smoothed(mut self) -> Self {
        let places = self.places();
        let areas: Vec<_> = (self.primitives())
            .map(|it| self.area_vector(it.vertices))
            .collect();
        let rings = (self.primitives()).map(|it| {
            it.vertices
                .iter()
                .map(|&vertex| places[vertex as usize].into())
        });
        let reversed = SharedEdges::of(rings).reversed(&areas);
        let mut sums = vec![DVec3::ZERO; places.len()];
        let mut reversed_corners = Vec::new();
        let mut first_corner = 0;
        for ((primitive, area), is_reversed) in self.primitives().zip(areas).zip(reversed) {
            for (corner, &vertex) in (first_corner..).zip(primitive.vertices) {
                sums[places[vertex as usize] as usize] += if is_reversed { -area } else { area };
                reversed_corners.extend(is_reversed.then_some((corner, vertex)));
            }
            first_corner += primitive.vertices.len();
        }
        self.normals = (places.iter())
            .map(|&place| sums[place as usize].normalize_or_zero().as_vec3().into())
            .collect();

        let mut copies = HashMap::new();
        for (corner, vertex) in reversed_corners {
            let copy = *copies
                .entry(vertex)
                .or_insert_with(|| self.copy_vertex(vertex));
            self.normals[copy as usize] = self.normals[vertex as usize].map(|it| -it);
            self.corners_mut()[corner] = copy;
        }
        self
    }

    /// For each vertex, the first in the same place: STL gives each face its own vertices.
    fn places(&self) -> Vec<u32> {
        let mut firsts = HashMap::new();
        // Adding zero makes -0 equal 0.
        let bits = |position: DVec3| (position + 0.0).to_array().map(f64::to_bits);
        (self.positions.iter().zip(0..))
            .map(|(&position, vertex)| *firsts.entry(bits(position)).or_insert(vertex))
            .collect()
    }
}
