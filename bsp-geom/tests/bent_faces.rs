//! Bent faces leave no hole beside their neighbours, and become the surface that their outline suggests.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use bsp_geom::glam::{DQuat, DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use bsp_geom::{Mesh, MeshBuilder, area_vector};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn face(corners: &[DVec3]) -> Mesh {
    let mut builder = MeshBuilder::new(corners);
    let ring = Vec::from_iter(0..corners.len() as u32);
    builder.polygon(&ring).unwrap();
    builder.build()
}

fn area(mesh: &Mesh) -> f64 {
    mesh.elements().map(|part| part.to_convex().area()).sum()
}

/// The area that is painted in a view along a line, with each layer counted.
fn area_along(mesh: &Mesh, direction: DVec3) -> f64 {
    let doubled = mesh
        .elements()
        .map(|it| area_vector(it.positions()).dot(direction));
    doubled.map(f64::abs).sum::<f64>() / 2.0
}

fn sample(count: u32, curve: impl Fn(f64) -> DVec3) -> Vec<DVec3> {
    Vec::from_iter((0..count).map(|i| curve(f64::from(i) / f64::from(count - 1))))
}

/// Repeatable, and between -1 and 1.
fn noise(seed: f64) -> f64 {
    ((seed * 12_345.678).sin() * 43_758.545).fract()
}

/// One face that runs along a curve, and back along the floor under it.
fn curtain(top: &[DVec3]) -> Vec<DVec3> {
    let hem = top.iter().rev().map(|at| at.with_z(0.0));
    top.iter().copied().chain(hem).collect()
}

#[test]
fn a_curtain_hangs_straight_down() {
    let around = |angle: f64, height: f64| DVec2::from_angle(angle).extend(height);
    let tops: [(&str, &dyn Fn(f64) -> DVec3); 9] = [
        ("low", &|t| {
            around(TAU * t, 0.5 + 0.4 * (3.0 * TAU * t).sin())
        }),
        ("tall", &|t| around(TAU * t, 4.0 + (3.0 * TAU * t).sin())),
        ("level", &|t| around(TAU * t, 2.0)),
        ("thin", &|t| around(TAU * t, 0.01)),
        ("open", &|t| around(1.5 * PI * t, 1.0 + t)),
        ("through the floor", &|t| {
            around(TAU * t, (3.0 * TAU * t).sin())
        }),
        ("spiral", &|t| around(2.0 * TAU * t, 1.0) * (0.5 + t)),
        ("winding", &|t| {
            dvec3(4.0 * t, (9.0 * t).sin(), 1.0 + 0.5 * (7.0 * t).cos())
        }),
        ("ragged", &|t| around(TAU * t, 1.0 + 0.2 * noise(t))),
    ];
    for (name, top) in tops {
        for count in [40, 200] {
            let top = sample(count, top);
            let strip =
                |it: &[DVec3]| it[0].xy().distance(it[1].xy()) * it[0].midpoint(it[1]).z.abs();
            let expected: f64 = top.windows(2).map(strip).sum();
            let mut ring = curtain(&top);
            for turn in [0.0, 0.7] {
                // It is tilted, rounded to six decimals, and started from another corner.
                let pose = DQuat::from_axis_angle(dvec3(0.6, 0.8, 0.0), turn);
                let mesh = face(&Vec::from_iter(
                    ring.iter().map(|&at| (pose * at * 1e6).round() / 1e6),
                ));
                assert!(
                    (area(&mesh) / expected - 1.0).abs() < 0.04,
                    "{name}, {count}"
                );
                let shards = area_along(&mesh, pose * DVec3::Z);
                assert!(shards < 1e-3, "{name}, {count}: {shards}");
                ring.rotate_left(count as usize / 3);
            }
        }
    }
}

#[test]
fn a_ribbon_is_closed_across_its_width() {
    let around = |t: f64| DVec2::from_angle(3.0 * TAU * t);
    let sides: [&dyn Fn(f64, f64) -> DVec3; 3] = [
        &|t, across| (around(t) * (1.0 + across)).extend(3.0 * t),
        &|t, across| (around(t) * (across - 0.1)).extend(20.0 * t),
        &|t, across| {
            (around(t) * (1.0 + across * (9.0 * t).cos()))
                .extend(3.0 * t + across * (9.0 * t).sin())
        },
    ];
    for (number, side) in sides.into_iter().enumerate() {
        let ring = [
            sample(300, |t| side(t, 0.0)),
            sample(230, |t| side(1.0 - t, 0.2)),
        ]
        .concat();
        for part in face(&ring).elements() {
            let size = part.bounds().diagonal();
            assert!(size < 0.4, "ribbon {number} has a triangle of size {size}");
        }
    }
}

/// The rim of a square block of cells, which is how a plotting library thins out a surface.
fn rim([left, bottom]: [u32; 2], cells: u32) -> impl Iterator<Item = [u32; 2]> {
    (0..4 * cells).map(move |place| match (place / cells, place % cells) {
        (0, step) => [left + step, bottom],
        (1, step) => [left + cells, bottom + step],
        (2, step) => [left + cells - step, bottom + cells],
        (_, step) => [left, bottom + cells - step],
    })
}

#[test]
fn a_block_of_a_smooth_surface_is_one_layer_with_no_triangle_on_edge() {
    for cells in 2..8 {
        for block in 0..100 {
            let corners = rim([block % 10 * cells, block / 10 * cells], cells).map(|[i, j]| {
                let (x, y) = (0.05 * f64::from(i), 0.05 * f64::from(j));
                dvec3(x, y, (1.5 * x).sin() * y.cos())
            });
            let mesh = face(&Vec::from_iter(corners));
            for part in mesh.elements() {
                assert!(part.plane().unwrap().normal.z > 0.1, "{block} of {cells}");
            }
        }
    }
}

#[test]
fn notches_and_a_keyhole_stay_open_in_a_bent_face() {
    let tooth = |x: f64| [[x + 1.0, 1.0], [x + 1.0, 4.0], [x, 4.0], [x, 1.0]];
    let comb = [
        [[0.0, 0.0], [7.0, 0.0]].to_vec(),
        [6.0, 4.0, 2.0, 0.0].map(tooth).concat(),
    ];
    let outside = [[0.0, 0.0], [7.0, 0.0], [7.0, 4.0], [0.0, 4.0], [0.0, 0.0]];
    let window = [[2.0, 1.0], [2.0, 3.0], [5.0, 3.0], [5.0, 1.0], [2.0, 1.0]];
    let clamp = [
        [1, 1],
        [1, 3],
        [7, 3],
        [7, 4],
        [0, 4],
        [0, 0],
        [7, 0],
        [7, 1],
    ];
    for (ring, expected) in [
        (comb.concat(), 19.0),
        ([outside, window].concat(), 22.0),
        // Being symmetric, it could be a curtain that doubles back.
        (clamp.map(|at| at.map(f64::from)).to_vec(), 16.0),
    ] {
        for bend in [1e-5, 1e-2, 0.1] {
            let lift =
                |&[x, y]: &[f64; 2]| dvec3(x, y, bend * ((x - 3.5).powi(2) - (y - 2.0).powi(2)));
            let covered = area_along(&face(&Vec::from_iter(ring.iter().map(lift))), DVec3::Z);
            assert!((covered - expected).abs() < 1e-6, "{covered} at {bend}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Blocks of a grid, from all but flat to crumpled. If each edge of a triangle is run the other
    /// way by another, up to the border of the grid, then no view shows a hole.
    #[test]
    fn bent_faces_that_share_their_edges_leave_no_hole(
        cells in 1..7_u32,
        height in prop::sample::select(vec![1e-3, 0.1, 1.0, 10.0]),
        sideways in prop::sample::select(vec![0.0, 0.3, 3.0]),
        turn in prop::sample::select(vec![0.0, 0.7]),
        seed in 0.0..1.0,
    ) {
        // A face that is flat and crosses itself is filled by another rule.
        prop_assume!(sideways < 1.0 || (height >= 1.0 && cells > 1));
        let side = 3 * cells + 1;
        let positions = Vec::from_iter((0..side * side).map(|index| {
            let [x, y, z] = [0.1, 0.2, 0.3].map(|axis| noise(seed + axis + f64::from(index)));
            let place = dvec2((index % side).into(), (index / side).into()) + dvec2(x, y) * sideways;
            DQuat::from_rotation_x(turn) * place.extend(height * z)
        }));
        let ring = |corner, cells| Vec::from_iter(rim(corner, cells).map(|[i, j]| j * side + i));
        let mut builder = MeshBuilder::new(&positions);
        for block in 0..9 {
            builder.polygon(&ring([block % 3 * cells, block / 3 * cells], cells)).unwrap();
        }
        let mesh = builder.build();

        let mut unmatched = HashMap::new();
        let mut add_edges = |ring: &[u32], sign: i32| {
            for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                *unmatched.entry((a.min(b), a.max(b))).or_insert(0) += if a < b { sign } else { -sign };
            }
        };
        mesh.elements().for_each(|part| add_edges(part.vertices(), 1));
        add_edges(&ring([0, 0], 3 * cells), -1);
        unmatched.retain(|_, count| *count != 0);
        prop_assert!(unmatched.is_empty(), "{unmatched:?}");
        let outline_edges = mesh.elements().flat_map(|it| it.corners()).filter(|it| it.original_edge);
        prop_assert_eq!(outline_edges.count() as u32, 9 * 4 * cells);
    }
}
