//! What the closed outlines of one filled path enclose.

use bsp_geom::area_vector;
use bsp_geom::glam::{DVec2, DVec3};

/// A face is bent if a corner is off its plane by more than this share of its size.
const FLATNESS: f64 = 1e-6;

fn sides<T: Copy>(ring: &[T]) -> impl Iterator<Item = (T, T)> {
    ring.iter()
        .copied()
        .zip(ring.iter().copied().cycle().skip(1))
}

/// The point from which to fan out a bent face of many corners, if there is one.
///
/// `plot_surface` makes such faces from the rims of blocks of cells. Triangles between the corners
/// alone would stand on edge along each side, and be blended twice.
pub(super) fn hub(ring: &[DVec3]) -> Option<DVec3> {
    if ring.len() <= 4 {
        return None;
    }
    let center = ring.iter().sum::<DVec3>() / ring.len() as f64;
    let normal = area_vector(ring.iter().copied()).try_normalize()?;
    let is_off =
        |corner: &DVec3| normal.dot(corner - center).abs() > FLATNESS * corner.distance(center);
    let faces_front =
        |(from, to): (DVec3, DVec3)| normal.dot((from - center).cross(to - center)) >= 0.0;
    (ring.iter().any(is_off) && sides(ring).all(faces_front)).then_some(center)
}

/// The rings' indices, in groups of an outline and its holes. As in matplotlib, a hole is a ring
/// that winds against the one around it.
pub(super) fn nest(rings: &[&[DVec3]]) -> Vec<Vec<usize>> {
    let areas: Vec<DVec3> = rings
        .iter()
        .map(|ring| area_vector(ring.iter().copied()))
        .collect();
    let mut by_size: Vec<usize> = (0..rings.len()).collect();
    by_size.sort_by(|&a, &b| {
        areas[b]
            .length_squared()
            .total_cmp(&areas[a].length_squared())
    });
    let axis = by_size
        .first()
        .map_or(0, |&largest| areas[largest].abs().max_position());
    let flat = |corner: DVec3| DVec2::new(corner[(axis + 1) % 3], corner[(axis + 2) % 3]);
    let mut groups: Vec<(Vec<usize>, [DVec2; 2])> = Vec::new();
    for ring in by_size {
        // A hole may touch its outline at a corner, but not along a side.
        let probe = flat(rings[ring][0].midpoint(rings[ring][1]));
        let around = groups.iter_mut().rev().find(|(group, [min, max])| {
            let outline = sides(rings[group[0]]).map(|(from, to)| (flat(from), flat(to)));
            areas[group[0]][axis] * areas[ring][axis] < 0.0
                && (min.cmple(probe) & probe.cmple(*max)).all()
                && encloses(outline, probe)
                && !group[1..].iter().any(|&hole| {
                    encloses(
                        sides(rings[hole]).map(|(from, to)| (flat(from), flat(to))),
                        probe,
                    )
                })
        });
        if let Some((group, _)) = around {
            group.push(ring);
        } else {
            let corners = rings[ring].iter().map(|&corner| flat(corner));
            let bounds = corners.fold([probe; 2], |[min, max], at| [min.min(at), max.max(at)]);
            groups.push((vec![ring], bounds));
        }
    }
    groups.into_iter().map(|(group, _)| group).collect()
}

fn encloses(sides: impl Iterator<Item = (DVec2, DVec2)>, point: DVec2) -> bool {
    let crosses = |&(from, to): &(DVec2, DVec2)| {
        (from.y > point.y) != (to.y > point.y)
            && ((to - from).perp_dot(point - from) > 0.0) == (to.y > from.y)
    };
    sides.filter(crosses).count() % 2 == 1
}
