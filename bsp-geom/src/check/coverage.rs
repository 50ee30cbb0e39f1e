//! Checks that the fragments of every primitive lie on it and add up to it.
//!
//! This pass is exhaustive. A gap that an overlap of equal area makes up for is left to the rays.

use glam::DVec3;

use super::order::{JudgedFragment, JudgedOrder, area_vector, edges, span};
use super::report::{Fault, Report};
use super::source::SourceId;

/// Whether no plane tried separates a corner of `fragment` from the convex `element` by more than the
/// bound. The planes tried are those of the element's box, faces and edges.
fn lies_on(fragment: JudgedFragment<'_>, element: &[DVec3]) -> bool {
    let is_within = |direction: DVec3| {
        let (low, high) = span(element, element[0], direction);
        let (own_low, own_high) = span(fragment.corners, element[0], direction);
        (low - own_low).max(own_high - high) <= fragment.movement.along(direction)
    };
    if fragment.corners.len().min(3) != element.len().min(3)
        || !DVec3::AXES.into_iter().all(is_within)
    {
        return false;
    }
    match *element {
        [_] => true,
        [start, end] => (DVec3::AXES.iter()).all(|axis| is_within(axis.cross(end - start))),
        _ => {
            let normal = area_vector(element);
            let is_whole = fragment.corners == element;
            is_whole
                || is_within(normal) && edges(element).all(|(a, b)| is_within(normal.cross(b - a)))
        }
    }
}

/// Whether `fragments` have the area and the winding of `elements`.
fn areas_agree(fragments: &[JudgedFragment<'_>], elements: &[Vec<DVec3>]) -> bool {
    let given = fragments
        .iter()
        .map(|fragment| area_vector(fragment.corners));
    let wanted = elements.iter().map(|element| area_vector(element));
    let missing = wanted.sum::<DVec3>() - given.sum::<DVec3>();
    // Moving the outline sweeps at most this area. Cuts inside it sweep none.
    let outline = || elements.iter().flat_map(|element| edges(element));
    DVec3::AXES.into_iter().all(|axis| {
        let swept = outline().map(|(a, b)| fragments[0].movement.along(axis.cross(b - a)));
        axis.dot(missing).abs() <= 2.0 * swept.sum::<f64>()
    })
}

/// Whether `fragments` run from `start` to `end` with no gap and no overlap.
fn chain_up(fragments: &[JudgedFragment<'_>], start: DVec3, end: DVec3) -> bool {
    let (edge, movement) = (end - start, fragments[0].movement);
    let mut spans: Vec<_> = fragments
        .iter()
        .map(|p| span(p.corners, start, edge))
        .collect();
    spans.sort_unstable_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1)));
    let starts = spans.iter().map(|span| span.0).chain([edge.dot(edge)]);
    let ends = [0.0].into_iter().chain(spans.iter().map(|span| span.1));
    (starts.zip(ends)).all(|(start, end)| (start - end).abs() <= 2.0 * movement.along(edge))
}

fn tile(fragments: &[JudgedFragment<'_>], elements: &[Vec<DVec3>]) -> bool {
    match elements[0][..] {
        [_] => fragments.len() == 1,
        [start, end] => chain_up(fragments, start, end),
        _ => areas_agree(fragments, elements),
    }
}

pub(super) fn check(order: &JudgedOrder<'_>, report: &mut Report) {
    let key = |fragment: &JudgedFragment<'_>| (fragment.name.source, fragment.name.primitive);
    let mut fragments: Vec<_> = (0..order.len()).map(|p| order.fragment(p)).collect();
    fragments.sort_by_key(key);
    for own in fragments.chunk_by(|a, b| key(a) == key(b)) {
        let name = own[0].name;
        let elements = Vec::from_iter(order.elements_of(name).map(|it| order.corners_of(name, it)));
        let is_astray =
            |&&fragment: &&_| !elements.iter().any(|element| lies_on(fragment, element));
        if let Some(stray) = own.iter().find(is_astray) {
            report.record(Fault::Stray(stray.name));
        } else if !tile(own, &elements) {
            report.record(Fault::Untiled(name.source, name.primitive));
        }
    }
    for (source, checked) in (0..).map(SourceId).zip(order.sources) {
        let mut lost = Vec::from_iter(checked.mesh.elements().map(|it| it.primitive()));
        lost.dedup();
        lost.retain(|&it| fragments.binary_search_by_key(&(source, it), key).is_err());
        (lost.into_iter()).for_each(|it| report.record(Fault::Untiled(source, it)));
    }
}
