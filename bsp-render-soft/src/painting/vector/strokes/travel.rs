//! Orders strokes so that a plotter's pen travels little between them.

use glam::DVec2;

use crate::painting::index::Index;
use crate::painting::marks::nearest;
use crate::vector::figure::Contour;

/// Draws next whichever contour can start nearest to where the `pen` is, and moves the pen.
/// A closed contour can start at any corner, and an open one at either end.
pub(super) fn shorten(contours: Vec<Contour>, pen: &mut DVec2) -> Vec<Contour> {
    // Each place to start: its contour and its corner. Those of contour `k` begin at `firsts[k]`.
    let (mut starts, mut firsts) = (Vec::new(), Vec::new());
    for (number, contour) in contours.iter().enumerate() {
        firsts.push(starts.len());
        let count = contour.points.len();
        let step = if contour.closed { 1 } else { count - 1 };
        starts.extend((0..count).step_by(step).map(|corner| (number, corner)));
    }
    firsts.push(starts.len());
    let point = |&(number, corner): &(usize, usize)| DVec2::from(contours[number].points[corner]);
    let points: Vec<DVec2> = starts.iter().map(point).collect();
    let mut index = Index::new(points.len(), |item| (&points[item..=item], 0));

    let mut left: Vec<Option<Contour>> = contours.into_iter().map(Some).collect();
    let mut ordered = Vec::with_capacity(left.len());
    while ordered.len() < left.len() {
        let mut reaches = std::iter::successors(Some(1.0), |reach| Some(2.0 * reach));
        let next = reaches.find_map(|reach| nearest(&index, *pen, reach, |k| Some(points[k])));
        let (number, corner) = starts[next.expect("the reaches have no end")];
        (firsts[number]..firsts[number + 1]).for_each(|item| index.set_key(item, None));
        let mut contour = left[number].take().expect("its starts were in the index");
        if contour.closed {
            contour.points.rotate_left(corner);
        } else if corner > 0 {
            contour.points.reverse();
        }
        let last = contour.points.len() - 1;
        *pen = contour.points[if contour.closed { 0 } else { last }].into();
        ordered.push(contour);
    }
    ordered
}
