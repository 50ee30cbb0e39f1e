//! Tells which of some rings in one plane are outlines, and which are their holes.

use glam::DVec3;

use crate::Aabb;
use crate::plane::area_vector;

/// An outline and its holes, as vertex indices.
pub(super) struct OutlineWithHoles<'a> {
    pub(super) outline: &'a [u32],
    pub(super) holes: Vec<&'a [u32]>,
    /// The outline's.
    area: DVec3,
    bounds: Aabb,
}

/// A ring is a hole if it is inside an outline that winds the other way, and in none of its holes. Any
/// other ring is an outline.
pub(super) fn find<'a>(rings: &[&'a [u32]], positions: &[DVec3]) -> Vec<OutlineWithHoles<'a>> {
    let corners = |ring: &'a [u32]| ring.iter().map(|&index| positions[index as usize]);
    let rings = rings.iter().filter(|ring| ring.len() > 2);
    let mut rings = Vec::from_iter(rings.map(|&ring| (ring, area_vector(corners(ring)))));
    // What is around a ring is larger, and so comes before it.
    rings.sort_by(|a, b| b.1.length_squared().total_cmp(&a.1.length_squared()));
    let mut outlines: Vec<OutlineWithHoles<'_>> = Vec::new();
    for (ring, area) in rings {
        // A hole may touch its outline at a corner, but not along an edge.
        let probe = positions[ring[0] as usize].midpoint(positions[ring[1] as usize]);
        let axis = area.abs().max_position();
        let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
        let encloses = |ring| {
            let edges = corners(ring).zip(corners(ring).cycle().skip(1));
            let crossed = edges.filter(|&(from, to)| {
                (from[v] > probe[v]) != (to[v] > probe[v])
                    && ((to - from).cross(probe - from)[axis] > 0.0) == (to[v] > from[v])
            });
            crossed.count() % 2 == 1
        };
        let around = outlines.iter_mut().rev().find(|outer| {
            let spans = |k: usize| (outer.bounds.min[k]..=outer.bounds.max[k]).contains(&probe[k]);
            outer.area[axis] * area[axis] < 0.0
                && (spans(u) && spans(v) && encloses(outer.outline))
                && !outer.holes.iter().copied().any(encloses)
        });
        match around {
            Some(outer) => outer.holes.push(ring),
            None => outlines.push(OutlineWithHoles {
                outline: ring,
                holes: Vec::new(),
                area,
                bounds: Aabb::around(corners(ring)),
            }),
        }
    }
    outlines
}
