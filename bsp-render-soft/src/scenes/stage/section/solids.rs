//! Tells which of a mesh's connected surfaces are closed.

use std::collections::HashMap;

use bsp_geom::{Element, Kind, Mesh};
use glam::DVec3;

use crate::painting::sets::Sets;

/// The connected surfaces of a mesh.
pub(super) struct Solids {
    /// For each vertex, the one that stands for its surface.
    surfaces: Vec<u32>,
    /// For each of those: 1 for a closed surface that faces outwards, -1 for one that faces inwards,
    /// as a cavity does, and 0 for an open one.
    windings: Vec<i32>,
}

impl Solids {
    /// Seams and T-junctions do not open a surface if they are narrower than `crack` times the
    /// mesh's size, or than its rounding.
    pub(super) fn of(mesh: &Mesh, crack: f64) -> Self {
        let (bounds, count) = (mesh.bounds(), mesh.all_positions().len());
        let magnitude = (-bounds.min).max(bounds.max).max_element();
        let crack = (crack * bounds.diagonal()).max(4.0 * mesh.precision().rounding(magnitude));
        let at = |vertex: u32| mesh.all_positions()[vertex as usize] - bounds.center();
        let mut firsts = HashMap::new();
        let welded = (0..count as u32).map(|vertex| {
            let cell = (at(vertex) / crack).round().to_array().map(|it| it as i64);
            *firsts.entry(cell).or_insert(vertex)
        });
        let welded: Vec<u32> = welded.collect();

        let polygons = || mesh.elements().filter(|it| it.kind() == Kind::Polygon);
        let (mut surfaces, mut edges) = (Sets::new(count), Vec::new());
        for [from, to] in polygons().flat_map(|it| crate::painting::convex::sides(it.vertices())) {
            let ends = [from, to].map(|vertex| welded[vertex as usize]);
            surfaces.join(ends[0], ends[1]);
            edges.extend((ends[0] != ends[1]).then_some(ends));
        }
        let surfaces: Vec<u32> = welded.iter().map(|&vertex| surfaces.root(vertex)).collect();

        let mut volumes = vec![0.0; count];
        for ring in polygons().map(|polygon| polygon.vertices()) {
            let fan = ring[1..]
                .windows(2)
                .map(|pair| at(pair[0]).cross(at(pair[1])));
            volumes[surfaces[ring[0] as usize] as usize] += fan.sum::<DVec3>().dot(at(ring[0]));
        }
        let mut windings: Vec<i32> = volumes.iter().map(|it: &f64| it.signum() as i32).collect();
        for vertex in holes(edges, at, count, crack) {
            windings[surfaces[vertex as usize] as usize] = 0;
        }
        Self { surfaces, windings }
    }

    /// The closed surface that a polygon is in, and its winding.
    pub(super) fn solid(&self, polygon: &Element<'_>) -> Option<(u32, i32)> {
        let surface = self.surfaces[polygon.vertices()[0] as usize];
        Some((surface, self.windings[surface as usize])).filter(|it| it.1 != 0)
    }
}

/// A vertex of each hole: a connected set of unmatched edges that encloses more than a crack does.
fn holes(
    mut edges: Vec<[u32; 2]>,
    at: impl Fn(u32) -> DVec3,
    count: usize,
    crack: f64,
) -> Vec<u32> {
    let undirected = |&[a, b]: &[u32; 2]| (a.min(b), a.max(b));
    edges.sort_unstable_by_key(undirected);
    let unmatched = (edges.chunk_by(|a, b| undirected(a) == undirected(b)))
        .filter(|sharing| sharing.len() % 2 == 1)
        .map(|sharing| sharing[0]);
    let mut rims = Sets::new(count);
    unmatched.clone().for_each(|[from, to]| rims.join(from, to));
    let mut measures = HashMap::<u32, (DVec3, f64)>::new();
    for [from, to] in unmatched {
        let rim = rims.root(from);
        let (doubled_area, length) = measures.entry(rim).or_default();
        *doubled_area += (at(from) - at(rim)).cross(at(to) - at(rim));
        *length += at(from).distance(at(to));
    }
    let is_hole = |(doubled_area, length): &(DVec3, f64)| doubled_area.length() > crack * length;
    measures
        .into_iter()
        .filter(|it| is_hole(&it.1))
        .map(|it| it.0)
        .collect()
}
