//! Fills an [`Arrangement`] by the non-zero rule, with triangles between its nodes.
//!
//! A line sweeps from left to right. Each node joins a chain on the nearest edge below it, and
//! another on the nearest edge above. An edge and its chain enclose a *monotone mountain*, whose
//! convex corners can be cut off as they appear, and the mountains tile all that the edges enclose.

use super::arrangement::{Arrangement, Edge, HOLE};

/// An edge that the sweep has entered and not yet left.
struct Open<'a> {
    edge: &'a Edge,
    /// The winding number just above it.
    winding: i64,
    /// The nodes not yet cut off, below it and above it. An unfilled side has none.
    chains: [Vec<usize>; 2],
}

const BELOW: usize = 0;
const ABOVE: usize = 1;

/// Gives each counter-clockwise triangle of nodes, with a bit for each edge that has filling on
/// both sides.
pub(super) fn fill(arrangement: &Arrangement, mut emit: impl FnMut([usize; 3], u8)) {
    let Arrangement { nodes, edges, .. } = arrangement;
    let is_filled = |winding: i64| winding != 0 && winding.abs() < HOLE / 2;
    // The ends of the edges that are filled on one side only.
    let mut border = Vec::new();
    let mut triangles = Vec::new();
    let mut extend = |open: &mut Open<'_>, side: usize, node: usize| {
        let chain = &mut open.chains[side];
        while let [.., before, last] = chain[..] {
            let triangle = if side == BELOW {
                [before, last, node]
            } else {
                [last, before, node]
            };
            let [a, b, c] = triangle.map(|corner| nodes[corner].0);
            if a.turn(b, c) <= 0 {
                break;
            }
            triangles.push(triangle);
            chain.pop();
        }
        if !chain.is_empty() {
            chain.push(node);
        }
    };

    // From the bottom up.
    let mut open: Vec<Open<'_>> = Vec::new();
    let mut ahead = &edges[..];
    for (node, &(point, _)) in nodes.iter().enumerate() {
        let place = open.partition_point(|it| it.edge.side(point) > 0);
        let ending = open[place..]
            .iter()
            .take_while(|it| it.edge.ends[1] == point);
        for mut ended in open.drain(place..place + ending.count()) {
            extend(&mut ended, BELOW, node);
            extend(&mut ended, ABOVE, node);
        }
        let mut winding = 0;
        if let Some(below) = open[..place].last_mut() {
            extend(below, ABOVE, node);
            winding = below.winding;
        }
        if let Some(above) = open.get_mut(place) {
            extend(above, BELOW, node);
        }

        let (starting, rest) = ahead.split_at(ahead.partition_point(|it| it.ends[0] == point));
        ahead = rest;
        let mut starting: Vec<_> = starting.iter().collect();
        starting.sort_unstable_by(|a, b| 0.cmp(&a.side(b.ends[1])));
        let started = starting.into_iter().map(|edge| {
            let filled = [winding, winding + edge.winding].map(is_filled);
            if filled[BELOW] != filled[ABOVE] {
                border.push(edge.ends);
            }
            winding += edge.winding;
            Open {
                edge,
                winding,
                chains: filled.map(|filled| Vec::from_iter(filled.then_some(node))),
            }
        });
        open.splice(place..place, started);
    }

    border.sort_unstable();
    for triangle in triangles {
        let is_diagonal = |i: usize| {
            let [a, b] = [i, (i + 1) % 3].map(|corner| nodes[triangle[corner]].0);
            border.binary_search(&[a.min(b), a.max(b)]).is_err()
        };
        emit(
            triangle,
            (0..3).map(|i| u8::from(is_diagonal(i)) << i).sum(),
        );
    }
}
