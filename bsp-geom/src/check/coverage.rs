//! Checks that the fragments of every primitive lie on it and add up to it.
//!
//! This pass is exhaustive. A gap that an overlap of equal area makes up for is left to the rays.

use std::ops::Range;

use glam::DVec3;

use super::order::{JudgedFragment, JudgedOrder, area_vector, edges, span};
use super::report::{Fault, Report};
use super::source::{CheckedMesh, SourceId};
use super::space::AxisBound;
use crate::PrimitiveId;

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
fn areas_agree(pieces: &[JudgedFragment<'_>], parts: &[&[DVec3]], movement: &AxisBound) -> bool {
    let given = pieces.iter().map(|piece| area_vector(piece.corners));
    let wanted = parts.iter().map(|part| area_vector(part));
    let missing = wanted.sum::<DVec3>() - given.sum::<DVec3>();
    // Moving the outline sweeps at most this area. Cuts inside it sweep none.
    let outline = || parts.iter().flat_map(|part| edges(part));
    DVec3::AXES.into_iter().all(|axis| {
        let swept = outline().map(|(a, b)| movement.along(axis.cross(b - a)));
        axis.dot(missing).abs() <= 2.0 * swept.sum::<f64>()
    })
}

/// Whether `pieces` run from `start` to `end` with no gap and no overlap.
fn chain_up(pieces: &[JudgedFragment<'_>], start: DVec3, end: DVec3, movement: &AxisBound) -> bool {
    let edge = end - start;
    let mut spans: Vec<_> = pieces
        .iter()
        .map(|p| span(p.corners, start, edge))
        .collect();
    spans.sort_unstable_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1)));
    let starts = spans.iter().map(|span| span.0).chain([edge.dot(edge)]);
    let ends = [0.0].into_iter().chain(spans.iter().map(|span| span.1));
    (starts.zip(ends)).all(|(start, end)| (start - end).abs() <= 2.0 * movement.along(edge))
}

fn tile(pieces: &[JudgedFragment<'_>], parts: &[&[DVec3]]) -> bool {
    match (pieces, parts) {
        ([], _) => false,
        (_, [[_]]) => pieces.len() == 1,
        ([first, ..], [[start, end]]) => chain_up(pieces, *start, *end, first.movement),
        ([first, ..], _) => areas_agree(pieces, parts, first.movement),
    }
}

pub(super) fn check(order: &JudgedOrder, sources: &[CheckedMesh<'_>], report: &mut Report) {
    let mut pieces: Vec<_> = (0..order.len()).map(|p| order.piece(p)).collect();
    pieces.sort_unstable_by_key(|p| (p.name.source, p.name.primitive.0, p.name.position));
    let mut rest = &pieces[..];
    let mut corners = Vec::new();
    let mut elements: Vec<(u32, Range<usize>)> = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        corners.clear();
        elements.clear();
        for element in source.mesh.elements() {
            let start = corners.len();
            let world = source.world_corners(element);
            corners.extend(world.map(|position| order.space.point(position)));
            elements.push((element.primitive().0, start..corners.len()));
        }

        let mut parts = Vec::new();
        for group in elements.chunk_by(|a, b| a.0 == b.0) {
            parts.clear();
            parts.extend(group.iter().map(|element| &corners[element.1.clone()]));
            let key = (SourceId(index), group[0].0);
            let key_of = |piece: &JudgedFragment<'_>| (piece.name.source, piece.name.primitive.0);
            let unclaimed = take_while(&mut rest, |piece| key_of(piece) < key);
            let own = take_while(&mut rest, |piece| key_of(piece) == key);

            let is_astray =
                |&&piece: &&JudgedFragment<'_>| !parts.iter().any(|part| lies_on(piece, part));
            if let Some(stray) = unclaimed.iter().chain(own.iter().filter(is_astray)).next() {
                report.record(Fault::Stray(stray.name));
            } else if !tile(own, &parts) {
                report.record(Fault::Untiled(key.0, PrimitiveId(key.1)));
            }
        }
    }
    if let Some(stray) = rest.first() {
        report.record(Fault::Stray(stray.name));
    }
}

/// Splits off the leading items that `wanted` accepts.
fn take_while<'a, T>(items: &mut &'a [T], wanted: impl Fn(&T) -> bool) -> &'a [T] {
    let count = items.iter().take_while(|item| wanted(item)).count();
    let (taken, rest) = items.split_at(count);
    *items = rest;
    taken
}
