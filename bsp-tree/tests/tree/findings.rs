//! Scenes that random search once found wrong, shrunk.

use bsp_geom::check::Report;
use bsp_geom::glam::DVec3;
use bsp_geom::{Precision, View};

use crate::figures::{Ring, eye, looking, pane, ring, rounded_mesh};
use crate::generator::Sketch;
use crate::{assert_exact, layers, painted, trees};

#[test]
fn segments_in_a_plane_with_the_view_go_by_depth_in_a_squashed_scene() {
    let scene = [
        ring([[1e3, 0.0, -2e-9], [0.0, 1.0, -1e-9]]),
        ring([[-1e3, 2.0, 0.0], [1e3, 0.0, 1e-9]]),
    ];
    for tree in trees(rounded_mesh(&scene, Precision::Single)) {
        assert_exact(&tree, looking([0.0, 0.0, 1.0]));
        assert_exact(&tree, looking([0.0, 0.0, -1.0]));
    }
}

#[test]
fn a_segment_stays_on_its_own_plane_in_a_squashed_scene() {
    let scene = [
        ring([[1e3, -1.0, -1e-9], [1e3, -1.0, 1e-9]]),
        ring([[0.0, -1.0, 0.0], [1e3, -1.0, 0.0]]),
    ];
    for tree in trees(rounded_mesh(&scene, Precision::Single)) {
        assert_exact(&tree, looking([1.0, -1e-3, 0.0]));
    }
}

#[test]
fn a_segment_just_off_a_face_plane_is_on_the_side_that_the_validator_expects() {
    let (y, z) = (1.9999980926513672, 1.9999961853027344);
    let scene = [
        ring([[-2.0, 2.0, -2.0], [-1.0, 1.0, -1.999999761581421]]),
        ring([
            [-3.999999523162842, y, z],
            [5.364418e-7, y, z],
            [5.364418e-7, y, -3.8146964e-6],
        ]),
        ring([[-2.0, 2.0, -1.9999990463256836], [1.0, 2.0, 2.3841858e-7]]),
    ];
    for tree in trees(rounded_mesh(&scene, Precision::Single)) {
        assert_exact(&tree, looking([-1.0, -2.0, -1.0]));
    }
}

#[test]
fn a_point_at_the_origin_lies_on_a_turned_plane_through_it() {
    let end = DVec3::new(1.1999900276151565, -0.4888301872344754, -1.149377649718527);
    let side = DVec3::new(0.9146839000406587, 1.3821824702656687, -0.5029164760640723);
    let up = DVec3::new(-0.1426530637872487, 0.935506328750072, 0.3232305868272275);
    let scene = [
        vec![end],
        vec![side, -end, up - end, up + side],
        vec![DVec3::ZERO],
    ];
    for tree in trees(rounded_mesh(&scene, Precision::Double)) {
        assert_exact(&tree, eye((4.0 * end).to_array()));
        assert_exact(&tree, eye((-4.0 * end).to_array()));
    }
}

#[test]
fn points_closer_than_the_rounding_of_a_large_scene_still_build() {
    let specks = [0.0, 1e-20, 2e-20].map(|x| ring([[x, 0.0, 0.0]]));
    let scene = [&specks[..], &[ring([[1e3, 1.0, 0.0]])]].concat();
    for tree in trees(rounded_mesh(&scene, Precision::Double)) {
        tree.validate().unwrap();
        assert_eq!(tree.stats().fragments, 4);
    }
}

#[test]
fn marks_along_a_longer_segment_go_by_depth_when_seen_end_on() {
    let along_x = |ends: &[f64]| ends.iter().map(|&x| DVec3::X * x).collect();
    let scene = [&[0.0, 10.0][..], &[1.0, 2.0], &[8.0, 9.0], &[10.0]].map(along_x);
    for tree in trees(rounded_mesh(&scene, Precision::Double)) {
        assert_exact(&tree, eye([-1.0, 0.0, 0.0]));
        assert_exact(&tree, eye([11.0, 0.0, 0.0]));
    }
}

#[test]
fn an_axis_plane_is_not_put_between_marks_that_only_rounding_parts() {
    // Stems along y, with a bead before each. The view is along them, and x differs by one step.
    let stems = (0..24).flat_map(|step| {
        let x = 500.0 + f64::from(step % 2) / 32768.0;
        let y = -300.0 + f64::from(step);
        [
            ring([[x, y, 700.0]]),
            ring([[x, y + 0.5, 700.0], [x + 1e-4, y + 0.75, 700.0]]),
        ]
    });
    for tree in trees(rounded_mesh(&stems.collect::<Vec<_>>(), Precision::Single)) {
        assert_exact(&tree, looking([0.0, 1.0, 0.0]));
        assert_exact(&tree, looking([0.0, -1.0, 0.0]));
    }
}

/// Rises from 1 by the least step of an `f32` in each eighth.
fn gentle_slope(x: f64, _: f64) -> f64 {
    1.0 + x / f64::from(1 << 20)
}

#[test]
fn a_segment_is_drawn_after_its_polygon_when_a_plane_holds_only_the_segment() {
    let on_ramp = |y| [0.125, y, gentle_slope(0.125, y)];
    let scene = [
        pane([-8.0, 8.0], [2.0, 3.0], |_, _| 1.0),
        pane([0.0, 8.0], [0.0, 1.0], gentle_slope),
        ring([0.25, 0.75].map(on_ramp)),
    ];
    for tree in trees(rounded_mesh(&scene, Precision::Single)) {
        for z in [-5.0, 5.0] {
            assert_eq!(layers(&tree, eye([1.0, 2.0, z]), on_ramp(0.5)), [2, 1]);
        }
    }
}

#[test]
fn coincident_polygons_keep_their_order_where_a_plane_crosses_at_a_shallow_angle() {
    let scene = [
        pane([-8.0, 8.0], [2.0, 3.0], |_, _| 1.0),
        pane([-8.0, 8.0], [0.0, 1.0], gentle_slope),
        pane([-0.125, 8.0], [0.0, 1.0], gentle_slope),
    ];
    for tree in trees(rounded_mesh(&scene, Precision::Single)) {
        for z in [-5.0, 5.0] {
            assert_eq!(layers(&tree, eye([1.0, 2.0, z]), [-0.06, 0.5, 1.0]), [2, 1]);
        }
    }
}

/// What the checker counts over every strategy, for a scene that is rounded to `f32`.
fn checked(scene: &[Ring], views: &[View]) -> Report {
    let mut total = Report::default();
    for tree in trees(rounded_mesh(scene, Precision::Single)) {
        views
            .iter()
            .for_each(|&view| total.absorb(tree.check(view)));
    }
    total
}

#[test]
fn a_point_is_drawn_after_its_segment_when_a_plane_holds_only_the_point() {
    let (x, y, top, bottom) = (1653.4924, 1.6534925, 1.6534925e-9, 1.6456186e-9);
    let scene = [
        ring([[x, 1.6536155, top], [x, y, bottom]]),
        ring([[x, y, -1.1023283e-10]]),
        ring([[x, y, top], [x, y, bottom]]),
        ring([[x, y, 1.6466029e-9]]),
    ];
    let views = [
        looking([1.0, -2.74595e-4, 0.0]),
        eye([0.0, 0.006828038, 1.998585e-9]),
    ];
    let report = checked(&scene, &views);
    assert!(report.passed() && report.ties > 0, "{report}");
}

#[test]
fn points_go_by_depth_when_the_eye_is_in_a_plane_that_holds_just_one() {
    let corner = [500.31635, -299.0641, 699.8451];
    let (middle, tip) = (
        [499.06815, -299.724, 699.76447],
        [501.2482, -299.3401, 700.08057],
    );
    let scene = [
        ring([corner, [498.7518, -300.6599, 699.91943], middle]),
        ring([corner, middle, tip]),
        ring([tip]),
        ring([
            [499.82233, -299.78116, 700.9595],
            [501.07056, -299.12122, 701.04004],
            [501.8637, -300.55197, 700.471],
            [500.6155, -301.2119, 700.39044],
        ]),
        ring([[499.68365, -300.9359, 700.1549]]),
        ring([[499.506, -300.71707, 701.1144]]),
        ring([[500.0, -300.0, 700.0]]),
    ];
    let report = checked(&scene, &[eye(DVec3::from(corner).as_vec3())]);
    assert!(report.passed() && report.overlapping > 0, "{report}");
}

#[test]
fn a_point_goes_by_depth_with_a_segment_that_a_wider_tolerance_puts_on_a_plane() {
    let corner = [-1.438518, -0.91434, 0.30764952];
    let (a, b) = (
        [0.335359, 1.0226861, 1.3570731],
        [-0.7777276, 1.0276736, -0.58226013],
    );
    let c = [1.3839126, -0.08375329, -0.27887532];
    let (d, e) = (
        [-0.55157954, 0.054173063, 0.8323613],
        [1.3293071, -1.0818466, -0.25010112],
    );
    let opposite = [1.664666, -0.05916044, 1.106972];
    let minus = |point: [f64; 3]| point.map(|x| -x);
    let scene = [
        ring([a]),
        ring([[0.0; 3]]),
        ring([opposite, [0.0; 3]]),
        ring([
            corner,
            d,
            d.map(|x| 2.0 * x),
            [-1.9900975, -0.86016697, 1.1400108],
        ]),
        ring([b, c, minus(d)]),
        ring([c, corner]),
        ring([
            corner,
            a,
            [0.10921092, 1.9961866, -0.057548378],
            minus(opposite),
        ]),
        ring([
            b,
            [-0.49697405, 1.0522664, 0.8035871],
            [-1.8262812, 2.134113, 1.0536883],
            [-2.1070347, 2.1095202, -0.33215904],
        ]),
        ring([[0.05460546, 0.9980933, -0.028774189], c, e]),
    ];
    let along = looking([
        -0.1936196045052994,
        -0.5904481364098584,
        -0.7835065072871678,
    ]);
    let [from_corner, from_e] = [corner, e].map(|at| eye(DVec3::from(at).as_vec3()));
    let report = checked(&scene, &[from_corner, from_e, along]);
    assert!(report.passed() && report.overlapping > 0, "{report}");
}

#[test]
fn posters_of_different_materials_keep_their_order_on_a_leaning_wall_in_a_squashed_scene() {
    let on_wall = |x: f64, z: f64| DVec3::new(x, x + 1e-10 * z, 1e-9 * z);
    let poster =
        |r: f64| Vec::from([(-r, -r), (r, -r), (r, r), (-r, r)].map(|(x, z)| on_wall(x, z)));
    let wall = Sketch {
        rings: [3.0, 2.0, 1.0].map(poster).into(),
        materials: 2,
    };
    for tree in trees(wall.mesh(Precision::Double)) {
        assert_eq!(painted(&tree, looking([1.0, -1.0, 0.0])), [0, 1, 2]);
    }
}
