//! Splits shapes from bytes, again and again, and asserts that the parts tile them.

use bsp_geom::check::Checker;
use bsp_geom::{Plane, Split};

use crate::soup::{Dice, Soup};

/// Panics on any broken promise, and otherwise returns the number of cuts.
pub(crate) fn split(bytes: &[u8]) -> usize {
    let dice = &mut Dice(bytes);
    let soup = Soup::new(dice);
    let (view, mesh, knives) = (
        soup.view(dice),
        soup.sketch(dice, 4).mesh(soup.precision),
        soup.sketch(dice, 4).mesh(soup.precision),
    );
    let planes = knives.elements().chain(mesh.elements());
    let planes: Vec<Plane> = planes.filter_map(|e| e.plane()).take(8).collect();

    let mut pieces: Vec<_> = mesh.elements().map(|e| (e, e.to_convex())).collect();
    for plane in &planes {
        for (source, piece) in std::mem::take(&mut pieces) {
            let sided = match piece.split(plane) {
                Split::Back => vec![(piece, false, true)],
                Split::On => vec![(piece, false, false)],
                Split::Front => vec![(piece, true, false)],
                Split::Both { back, front } => vec![(back, false, true), (front, true, false)],
            };
            let margin = source.tolerance().along(plane.normal);
            for (part, is_in_front, is_behind) in sided {
                let distances = || part.vertices().iter().map(|v| plane.distance(v.position));
                assert_eq!(
                    distances().any(|d| d > margin),
                    is_in_front,
                    "{part:?} {plane:?}"
                );
                assert_eq!(
                    distances().any(|d| d < -margin),
                    is_behind,
                    "{part:?} {plane:?}"
                );
                assert_eq!(part.kind(), source.kind());
                pieces.push((source, part));
            }
        }
    }

    // The pieces are in no order, so only coverage is judged.
    let mut checker = Checker::new().with_rays(0);
    let whole = checker.add(&mesh);
    let fragments = pieces.iter().map(|(source, piece)| {
        let corners = piece.vertices().iter().map(|vertex| vertex.position);
        (whole, source.primitive(), corners)
    });
    let report = checker.check(view, fragments);
    assert!(soup.accepts(&report), "{report}\n{mesh:?}\n{planes:?}");
    pieces.len() - mesh.elements().len()
}
