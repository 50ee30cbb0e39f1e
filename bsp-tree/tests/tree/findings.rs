//! Scenes that random search once found wrong, shrunk.

use bsp_geom::Precision;
use bsp_geom::glam::DVec3;

use crate::build_and_order::build_and_order;
use crate::figures::{eye, looking, pane, ring, rounded_mesh};
use crate::{assert_exact, layers, trees};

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

#[test]
fn a_point_is_drawn_after_its_segment_when_a_plane_holds_only_the_point() {
    let report = build_and_order(include_bytes!("shrunk/point_on_segment.bin"));
    assert!(report.passed() && report.ties > 0, "{report}");
}

#[test]
fn points_go_by_depth_when_the_eye_is_in_a_plane_that_holds_just_one() {
    let report = build_and_order(include_bytes!("shrunk/eye_at_a_corner.bin"));
    assert!(report.passed() && report.overlapping > 0, "{report}");
}

#[test]
fn a_point_goes_by_depth_with_a_segment_that_a_wider_tolerance_puts_on_a_plane() {
    let report = build_and_order(include_bytes!("shrunk/point_beside_segment.bin"));
    assert!(report.passed() && report.overlapping > 0, "{report}");
}
