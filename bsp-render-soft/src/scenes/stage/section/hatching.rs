//! Parallel lines across the cut faces, in a style that differs between faces that touch.

use std::collections::{BTreeSet, HashMap};

use glam::DVec2;

use super::faces::CutFace;
use crate::painting::convex;

/// Angles in degrees, each with its share of the spacing, in order of preference.
const STYLES: [(f64, f64); 8] = [
    (45.0, 1.0),
    (135.0, 1.0),
    (45.0, 0.6),
    (135.0, 0.6),
    (15.0, 0.8),
    (105.0, 0.8),
    (75.0, 0.8),
    (165.0, 0.8),
];

/// The lines of each face. Earlier faces have the first choice of a style.
pub(super) fn lines(faces: &[CutFace], spacing: f64) -> impl Iterator<Item = Vec<[DVec2; 2]>> {
    // For each square of a grid, the styles so far whose outlines pass through it.
    let mut taken = HashMap::<[i64; 2], [bool; STYLES.len()]>::new();
    faces.iter().map(move |face| {
        let squares = squares_along(face, spacing / 4.0);
        let around = |&[x, y]: &[i64; 2]| (0..9).map(move |k| [x + k % 3 - 1, y + k / 3 - 1]);
        let near: Vec<_> = squares
            .iter()
            .flat_map(around)
            .filter_map(|it| taken.get(&it))
            .collect();
        let clashes = |&style: &usize| near.iter().filter(|it| it[style]).count();
        let style = (0..STYLES.len()).min_by_key(clashes).unwrap_or_default();
        (squares.into_iter()).for_each(|it| taken.entry(it).or_default()[style] = true);

        let (degrees, share) = STYLES[style];
        let direction = DVec2::from_angle(degrees.to_radians());
        let pieces = face.pieces.iter();
        pieces
            .flat_map(|rings| across(rings, direction, spacing * share))
            .collect()
    })
}

fn edges(rings: &[Vec<[f64; 2]>]) -> impl Iterator<Item = [DVec2; 2]> {
    (rings.iter().flat_map(|ring| convex::sides(ring))).map(|ends| ends.map(DVec2::from))
}

/// The squares of a grid that a face's outline passes through.
fn squares_along(face: &CutFace, side: f64) -> BTreeSet<[i64; 2]> {
    let points = (face.pieces.iter().flat_map(|rings| edges(rings))).flat_map(|[from, to]| {
        let steps = (2.0 * from.distance(to) / side).ceil();
        (0..steps as u32).map(move |step| from.lerp(to, f64::from(step) / steps))
    });
    (points.map(|point| (point / side).floor().to_array().map(|it| it as i64))).collect()
}

/// Lines across an outline with holes. One goes through its middle, so that the smallest has some.
fn across(rings: &[Vec<[f64; 2]>], direction: DVec2, spacing: f64) -> Vec<[DVec2; 2]> {
    let height = |point: DVec2| direction.perp_dot(point);
    let outline: Vec<DVec2> = rings[0].iter().map(|&it| it.into()).collect();
    let [low, high] = convex::extent(&outline, direction.perp());
    // Line n is where this is n.
    let level = |point: DVec2| (height(point) - low.midpoint(high)) / spacing.min(high - low);
    let mut stops = Vec::new();
    for [from, to] in edges(rings) {
        let [start, end] = [from, to].map(level);
        for line in start.min(end).ceil() as i64..start.max(end).ceil() as i64 {
            stops.push((line, from.lerp(to, (line as f64 - start) / (end - start))));
        }
    }
    stops.sort_by(|a, b| (a.0.cmp(&b.0)).then(direction.dot(a.1).total_cmp(&direction.dot(b.1))));
    let lines = stops.chunks_exact(2).map(|pair| [pair[0].1, pair[1].1]);
    lines.filter(|[from, to]| from != to).collect()
}
