//! Convex polygons on the picture, for the raster painter and its marks.
//!
//! Unlike those of vector figures, they are cut with no tolerance, so both parts get the same points.

use glam::DVec2;

/// Edges shorter than this, in pixels, have no trustworthy direction.
pub(crate) const SHORTEST_EDGE: f64 = 1e-6;
/// What rounding leaves between two cuts along one line, in square pixels.
const NEGLIGIBLE_AREA: f64 = 1e-9;

/// Twice the signed area: positive if the outline turns from the x axis towards the y axis.
pub(crate) fn doubled_area(outline: impl IntoIterator<Item = DVec2>) -> f64 {
    let mut outline = outline.into_iter();
    let first = outline.next().unwrap_or_default();
    let (mut area, mut last) = (0.0, DVec2::ZERO);
    for spoke in outline.map(|corner| corner - first) {
        area += last.perp_dot(spoke);
        last = spoke;
    }
    area
}

/// The least and the greatest coordinates.
pub(crate) fn bounds(outline: impl IntoIterator<Item = DVec2>) -> [DVec2; 2] {
    let empty = [DVec2::INFINITY, DVec2::NEG_INFINITY];
    (outline.into_iter()).fold(empty, |[min, max], at| [min.min(at), max.max(at)])
}

/// The corners of a convex polygon.
pub(crate) type Outline = smallvec::SmallVec<[DVec2; 8]>;

/// The parts of `outline` on which the linear function `side` is positive and negative.
/// Both get the same points on the cut, and a part without area comes back empty.
pub(crate) fn split(outline: &[DVec2], side: impl Fn(DVec2) -> f64) -> [Outline; 2] {
    let mut parts = [Outline::new(), Outline::new()];
    for (index, &from) in outline.iter().enumerate() {
        let to = outline[(index + 1) % outline.len()];
        let (here, next) = (side(from), side(to));
        parts[usize::from(here < 0.0)].push(from);
        if (here < 0.0) != (next < 0.0) {
            let crossing = from + (to - from) * (here / (here - next));
            parts.iter_mut().for_each(|part| part.push(crossing));
        }
    }
    for part in &mut parts {
        if doubled_area(part.iter().copied()).abs() < NEGLIGIBLE_AREA {
            part.clear();
        }
    }
    parts
}

/// The part of `outline` within the convex `window`. If there is one, the rest is appended to
/// `outside` as convex parts.
pub(crate) fn carve(
    outline: &[DVec2],
    window: &[DVec2],
    outside: &mut Vec<Outline>,
) -> Option<Outline> {
    let (start, area) = (outside.len(), doubled_area(window.iter().copied()));
    if area.abs() < NEGLIGIBLE_AREA {
        return None;
    }
    let mut inside = Outline::from_slice(outline);
    for (index, &from) in window.iter().enumerate() {
        let edge = (window[(index + 1) % window.len()] - from) * area.signum();
        if edge.length() < SHORTEST_EDGE {
            continue;
        }
        let [kept, lost] = split(&inside, |corner| edge.perp_dot(corner - from));
        if kept.is_empty() {
            outside.truncate(start);
            return None;
        }
        if !lost.is_empty() {
            outside.push(lost);
            inside = kept;
        }
    }
    Some(inside)
}
