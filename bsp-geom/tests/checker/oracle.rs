//! Compares the checker with exact predicates on pairs of random points, segments and triangles.

use bsp_geom::View;
use bsp_geom::glam::{DVec3, dvec3};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::check_whole;

fn is_positive(corners: [DVec3; 4]) -> bool {
    let [a, b, c, d] = corners.map(|DVec3 { x, y, z }| robust::Coord3D { x, y, z });
    robust::orient3d(a, b, c, d) > 0.0
}

fn pierces([p, q]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> bool {
    let turns = [[a, b], [b, c], [c, a]].map(|[u, v]| is_positive([p, q, u, v]));
    is_positive([a, b, c, p]) != is_positive([a, b, c, q]) && turns == [turns[0]; 3]
}

/// Every way to choose `N` of the corners.
fn faces<const N: usize>(corners: &[DVec3]) -> impl Iterator<Item = [DVec3; N]> {
    (0..1 << corners.len()).filter_map(|set: u32| {
        let chosen = (0..corners.len()).filter(|i| set >> i & 1 == 1);
        let chosen: Vec<_> = chosen.map(|i| corners[i]).collect();
        chosen.try_into().ok()
    })
}

/// Whether part of `near` is between the eye and `far`: whether it meets the simplex they span.
fn hides(near: &[DVec3], far: &[DVec3], eye: DVec3) -> bool {
    let cone = [far, &[eye]].concat();
    let cuts = |a, b| faces(a).any(|edge| faces(b).any(|triangle| pierces(edge, triangle)));
    let is_inside = |tetrahedron: [DVec3; 4]| {
        (0..4).all(|corner| {
            let mut moved = tetrahedron;
            moved[corner] = near[0];
            is_positive(moved) == is_positive(tetrahedron)
        })
    };
    cuts(near, &cone) || cuts(&cone, near) || faces(&cone).any(is_inside)
}

#[test]
fn verdicts_agree_with_exact_predicates() {
    let mut runner = TestRunner::deterministic();
    let anywhere = [-1.0..1.0, -1.0..1.0, -1.0..1.0].prop_map(|[x, y, z]| dvec3(x, y, z));
    let mut point = || anywhere.new_tree(&mut runner).unwrap().current();
    // A mark's few rays are all tried. Overlap between larger things is sampled.
    for (sizes, share_found) in [
        ([1, 3], 1.0),
        ([3, 1], 1.0),
        ([2, 2], 1.0),
        ([2, 3], 0.95),
        ([3, 2], 0.95),
        ([3, 3], 0.95),
    ] {
        let (mut wrong, mut found) = (0, 0);
        for _ in 0..1500 {
            let pair = sizes.map(|size| (0..size).map(|_| point()).collect::<Vec<_>>());
            let eye = point() * 2.0;
            let is_wrong = hides(&pair[0], &pair[1], eye);
            let report = check_whole(&pair, View::eye(eye).unwrap(), &[0, 1]);
            assert!(
                is_wrong || !report.has_fault(),
                "{pair:?} from {eye}: {report}"
            );
            wrong += u32::from(is_wrong);
            found += u32::from(report.wrong > 0);
        }
        assert!(wrong >= 10, "{sizes:?}: only {wrong} pairs were wrong");
        let share = f64::from(found) / f64::from(wrong);
        assert!(share >= share_found, "{sizes:?}: found {found} of {wrong}");
    }
}
