//! Splits shapes from bytes, again and again, and asserts that the parts tile them.

use bsp_geom::check::Checker;
use bsp_geom::{Plane, Split};

use crate::generator::{Dice, Generator};

/// Panics on any broken promise, and otherwise returns the number of cuts.
pub(crate) fn split(bytes: &[u8]) -> usize {
    let dice = &mut Dice(bytes);
    let generator = Generator::new(dice);
    let (view, mesh, knives) = (
        generator.view(dice),
        generator.sketch(dice, 4).mesh(generator.precision),
        generator.sketch(dice, 4).mesh(generator.precision),
    );
    let planes = knives.elements().chain(mesh.elements());
    let planes: Vec<Plane> = planes.filter_map(|e| e.plane()).take(8).collect();

    let mut pieces: Vec<_> = mesh.elements().map(|e| (e, e.to_convex())).collect();
    for plane in &planes {
        for (source, piece) in std::mem::take(&mut pieces) {
            // How far the farthest corners of each part must be, and may be, behind the plane and in front.
            let margin = source.tolerance().along(plane.normal);
            let (within, beyond, any) = (
                f64::MIN..=margin,
                margin.next_up()..=f64::MAX,
                0_f64.next_up()..=f64::MAX,
            );
            let sided = match piece.split(plane) {
                Split::Back => vec![(piece, beyond, within)],
                Split::On => vec![(piece, within.clone(), within)],
                Split::Front => vec![(piece, within, beyond)],
                Split::Both { back, front } => {
                    assert!(
                        piece
                            .positions()
                            .any(|at| plane.distance(at).abs() > margin)
                    );
                    vec![(back, any.clone(), within.clone()), (front, within, any)]
                }
            };
            for (part, behind, in_front) in sided {
                let reach = |sign: f64| {
                    (part.positions())
                        .fold(f64::MIN, |most, at| most.max(sign * plane.distance(at)))
                };
                assert!(
                    behind.contains(&reach(-1.0)) && in_front.contains(&reach(1.0)),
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
    let fragments = pieces
        .iter()
        .map(|(source, piece)| (whole, source.primitive(), piece.positions()));
    let report = checker.check(view, fragments);
    assert!(generator.accepts(&report), "{report}\n{mesh:?}\n{planes:?}");
    pieces.len() - mesh.elements().len()
}
