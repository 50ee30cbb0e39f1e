//! Normals for geometry that has none.

use std::collections::HashMap;

use glam::DVec3;

use super::geometry::Geometry;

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
        let reversed = self.reversed(&places, &areas);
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

    /// For each primitive, whether it winds against the greater part of the surface that it is in.
    fn reversed(&self, places: &[u32], areas: &[DVec3]) -> Vec<bool> {
        let neighbors = self.neighbors(places);
        let mut reversed = vec![None; areas.len()];
        let mut surface = Vec::new();
        for seed in 0..areas.len() {
            if reversed[seed].is_some() {
                continue;
            }
            reversed[seed] = Some(false);
            surface.clear();
            surface.push((seed, false));
            let (mut next, mut balance) = (0, 0.0);
            while let Some(&(face, is_reversed)) = surface.get(next) {
                next += 1;
                balance += areas[face].length() * if is_reversed { -1.0 } else { 1.0 };
                let own = &neighbors[neighbors.partition_point(|it| it.0 < face)..];
                for &(_, other, disagrees) in own.iter().take_while(|it| it.0 == face) {
                    if reversed[other].is_none() {
                        reversed[other] = Some(is_reversed != disagrees);
                        surface.push((other, is_reversed != disagrees));
                    }
                }
            }
            for &(face, is_reversed) in &surface {
                reversed[face] = Some(is_reversed != (balance < 0.0));
            }
        }
        reversed.into_iter().flatten().collect()
    }

    /// Each two polygons that have an edge to themselves, both ways round and sorted, with whether
    /// they disagree: polygons that wind alike run along their edge in opposite directions.
    fn neighbors(&self, places: &[u32]) -> Vec<(usize, usize, bool)> {
        let mut edges = Vec::new();
        for (face, polygon) in self.primitives().enumerate() {
            let ring = polygon.vertices.iter().map(|&it| places[it as usize]);
            let sides = ring.clone().zip(ring.cycle().skip(1));
            let sides = sides.filter(|(from, to)| from != to && polygon.vertices.len() >= 3);
            edges.extend(sides.map(|(from, to)| ([from.min(to), from.max(to)], face, from < to)));
        }
        edges.sort_unstable();
        let mut neighbors = Vec::new();
        for sharing in edges.chunk_by(|a, b| a.0 == b.0) {
            if let [(_, a, a_ascends), (_, b, b_ascends)] = *sharing {
                let disagree = a_ascends == b_ascends;
                neighbors.extend([(a, b, disagree), (b, a, disagree)]);
            }
        }
        neighbors.sort_unstable();
        neighbors
    }
}
