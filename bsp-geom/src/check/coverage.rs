//! Checks that the fragments of every primitive lie on it and add up to it.
//!
//! This pass is exhaustive. A gap that an overlap of equal area makes up for is left to the rays.

use glam::DVec3;

use super::order::{JudgedFragment, JudgedOrder, area_vector, edges, span};
use super::report::{Fault, Report};
use super::source::SourceId;

/// Whether no plane tried separates a corner of `piece` from the convex `part` by more than the
/// bound. The planes tried are those of the part's box, faces and edges.
fn lies_on(piece: JudgedFragment<'_>, part: &[DVec3]) -> bool {
    let is_within = |direction: DVec3| {
        let (low, high) = span(part, part[0], direction);
        let (piece_low, piece_high) = span(piece.corners, part[0], direction);
        (low - piece_low).max(piece_high - high) <= piece.movement.along(direction)
    };
    if piece.corners.len().min(3) != part.len().min(3) || !DVec3::AXES.into_iter().all(is_within) {
        return false;
    }
    match *part {
        [_] => true,
        [start, end] => (DVec3::AXES.iter()).all(|axis| is_within(axis.cross(end - start))),
        _ => {
            let normal = area_vector(part);
            let is_whole = piece.corners == part;
            is_whole
                || is_within(normal) && edges(part).all(|(a, b)| is_within(normal.cross(b - a)))
        }
    }
}

/// Whether `pieces` have the area and the winding of `parts`.
fn areas_agree(pieces: &[JudgedFragment<'_>], parts: &[Vec<DVec3>]) -> bool {
    let given = pieces.iter().map(|piece| area_vector(piece.corners));
    let wanted = parts.iter().map(|part| area_vector(part));
    let missing = wanted.sum::<DVec3>() - given.sum::<DVec3>();
    // Moving the outline sweeps at most this area. Cuts inside it sweep none.
    let outline = || parts.iter().flat_map(|part| edges(part));
    DVec3::AXES.into_iter().all(|axis| {
        let swept = outline().map(|(a, b)| pieces[0].movement.along(axis.cross(b - a)));
        axis.dot(missing).abs() <= 2.0 * swept.sum::<f64>()
    })
}

/// Whether `pieces` run from `start` to `end` with no gap and no overlap.
fn chain_up(pieces: &[JudgedFragment<'_>], start: DVec3, end: DVec3) -> bool {
    let (edge, movement) = (end - start, pieces[0].movement);
    let mut spans: Vec<_> = pieces
        .iter()
        .map(|p| span(p.corners, start, edge))
        .collect();
    spans.sort_unstable_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1)));
    let starts = spans.iter().map(|span| span.0).chain([edge.dot(edge)]);
    let ends = [0.0].into_iter().chain(spans.iter().map(|span| span.1));
    (starts.zip(ends)).all(|(start, end)| (start - end).abs() <= 2.0 * movement.along(edge))
}

fn tile(pieces: &[JudgedFragment<'_>], parts: &[Vec<DVec3>]) -> bool {
    match parts[0][..] {
        [_] => pieces.len() == 1,
        [start, end] => chain_up(pieces, start, end),
        _ => areas_agree(pieces, parts),
    }
}

pub(super) fn check(order: &JudgedOrder<'_>, report: &mut Report) {
    let key = |piece: &JudgedFragment<'_>| (piece.name.source, piece.name.primitive);
    let mut pieces: Vec<_> = (0..order.len()).map(|p| order.piece(p)).collect();
    pieces.sort_by_key(key);
    for own in pieces.chunk_by(|a, b| key(a) == key(b)) {
        let name = own[0].name;
        let parts = Vec::from_iter(order.parts_of(name).map(|it| order.corners_of(name, it)));
        let is_astray = |&&piece: &&_| !parts.iter().any(|part| lies_on(piece, part));
        if let Some(stray) = own.iter().find(is_astray) {
            report.record(Fault::Stray(stray.name));
        } else if !tile(own, &parts) {
            report.record(Fault::Untiled(name.source, name.primitive));
        }
    }
    for (source, checked) in (0..).map(SourceId).zip(order.sources) {
        let mut lost = Vec::from_iter(checked.mesh.elements().map(|it| it.primitive()));
        lost.dedup();
        lost.retain(|&it| pieces.binary_search_by_key(&(source, it), key).is_err());
        (lost.into_iter()).for_each(|it| report.record(Fault::Untiled(source, it)));
    }
}
