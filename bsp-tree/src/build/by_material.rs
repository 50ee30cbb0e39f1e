//! Grouping coplanar polygons by material, to save draw calls.

use bsp_geom::glam::{DVec2, DVec3};
use bsp_geom::internals::{Blade, SharedSort};
use bsp_geom::{Aabb, MaterialId, Plane};

use super::piece::Piece;
use super::soup::{PieceId, Pieces};

/// Grouping is given up after this many tests per polygon, as on a deep pile.
const TESTS_PER_POLYGON: usize = 256;

/// Reorders polygons in one plane, which come in input order, but never two that overlap.
pub(super) fn group_by_material(soup: &impl Pieces, blade: &Blade, polygons: &mut [PieceId]) {
    let material = |id: &PieceId| soup.piece(*id).material();
    if polygons.len() < 3 || polygons.iter().map(material).is_sorted() {
        return;
    }
    let materials: Vec<MaterialId> = polygons.iter().map(material).collect();
    if let Some(layers) = layers(soup, blade.axis(), polygons, &materials) {
        let mut keyed: Vec<_> = layers
            .into_iter()
            .zip(materials)
            .zip(polygons.iter().copied())
            .collect();
        keyed.shared_stable_sort_by_key(|&(key, _)| key);
        polygons
            .iter_mut()
            .zip(keyed)
            .for_each(|(slot, (_, id))| *slot = id);
    }
}

/// For each polygon, how many changes of material lie under it. A grid finds what it overlaps, as seen
/// along `axis`.
fn layers(
    soup: &impl Pieces,
    axis: usize,
    polygons: &[PieceId],
    materials: &[MaterialId],
) -> Option<Vec<u32>> {
    let boxes: Vec<Aabb> = polygons.iter().map(|&id| soup.piece(id).bounds()).collect();
    let whole = boxes
        .iter()
        .fold(Aabb::EMPTY, |whole, bounds| whole.union(bounds));
    let side = polygons.len().isqrt();
    let cell_of = |point: DVec3| {
        let share = (point - whole.min) / whole.size();
        let cell = DVec2::new(share[(axis + 1) % 3], share[(axis + 2) % 3]) * side as f64;
        cell.to_array()
            .map(|coordinate| (coordinate as usize).min(side - 1))
    };

    let mut cells = vec![Vec::<usize>::new(); side * side];
    let mut layers = vec![0; polygons.len()];
    let mut tests_left = TESTS_PER_POLYGON * polygons.len();
    for (upper, bounds) in boxes.iter().enumerate() {
        let ([left, bottom], [right, top]) = (cell_of(bounds.min), cell_of(bounds.max));
        for cell in
            (bottom..=top).flat_map(|row| (left..=right).map(move |column| row * side + column))
        {
            tests_left = tests_left.checked_sub(1 + cells[cell].len())?;
            for &lower in &cells[cell] {
                let layer = layers[lower] + u32::from(materials[lower] != materials[upper]);
                let [a, b] = [lower, upper].map(|index| soup.piece(polygons[index]));
                if layer > layers[upper]
                    && !is_beyond_an_edge(a, b, axis)
                    && !is_beyond_an_edge(b, a, axis)
                {
                    layers[upper] = layer;
                }
            }
            cells[cell].push(upper);
        }
    }
    Some(layers)
}

/// Whether `other` is outside one of `polygon`'s edges, perhaps touching it.
fn is_beyond_an_edge(polygon: Piece<'_>, other: Piece<'_>, axis: usize) -> bool {
    // Unlike its normal, an axis gives the same margins however the scene is scaled.
    let up = DVec3::AXES[axis] * polygon.plane().normal[axis].signum();
    let tolerance = polygon.tolerance() + other.tolerance();
    let mut edges = polygon.corners().zip(polygon.corners().cycle().skip(1));
    edges.any(|(from, to)| {
        Plane::through(from, (to - from).cross(up)).is_some_and(|edge| {
            let margin = tolerance.along(edge.normal);
            // An edge as short as the tolerance may point anywhere, and so cross its own polygon.
            other.span(&edge).min >= -margin && polygon.span(&edge).max <= margin
        })
    })
}
