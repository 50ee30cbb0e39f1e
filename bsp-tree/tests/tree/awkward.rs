//! Rounding, extreme scales, and faces that are bent, concave, thin or missing.

use bsp_geom::glam::{DAffine3, DQuat, DVec3, dvec3};
use bsp_geom::{Plane, Precision, SkipReason, Split};
use bsp_tree::{Kind, Mesh, MeshBuilder, Tree, View};

use crate::figures::{Ring, eye, looking, mesh, pane, ring, rounded_mesh, square, transformed};
use crate::{area, assert_exact, crossing_panes, layers, painted, pieces, trees};

#[test]
fn a_strip_on_a_floor_stays_whole_and_on_top_after_rounding() {
    let floor = pane([0.0, 800.0], [0.0, 600.0], |_, _| 0.0);
    let strip = pane([40.0, 760.0], [275.0, 325.0], |_, _| 0.0);
    for [about_x, about_z] in [[50.0, 20.0], [13.0, 71.0], [88.0, 3.0], [135.0, 200.0_f64]] {
        let pose = DAffine3::from_translation(dvec3(300.0, 200.0, -700.0))
            * DAffine3::from_rotation_z(about_z.to_radians())
            * DAffine3::from_rotation_x(about_x.to_radians());
        let mut scene = transformed(&[floor.clone(), strip.clone()], pose);
        let as_f32 = rounded_mesh(&scene, Precision::Single);
        (scene.iter_mut().flatten()).for_each(|p| *p = (*p * 1e6).round() / 1e6);
        for tree in trees(as_f32).chain(trees(mesh(&scene))) {
            for height in [900.0, -900.0] {
                let view = eye(pose.transform_point3(dvec3(100.0, 100.0, height)));
                assert_eq!(painted(&tree, view), [0, 1]);
            }
        }
    }
}

#[test]
fn layers_keep_their_order_on_both_sides_of_a_cut() {
    let layer = ring([
        [1.0, -1.0, 0.0],
        [-1.0, 1.0, 0.0],
        [-1.0, 1.0, 2.0],
        [1.0, -1.0, 2.0],
    ]);
    let backwards = layer.iter().rev().copied().collect();
    let crossing = ring([
        [-1.0, -1.0, 0.0],
        [1.0, 1.0, 0.0],
        [1.0, 1.0, 2.0],
        [-1.0, -1.0, 2.0],
    ]);
    for tree in trees(mesh(&[layer.clone(), backwards, layer, crossing])) {
        for from in [
            [5.0, 1.0, 1.0],
            [1.0, 5.0, 3.0],
            [-5.0, 1.0, 0.0],
            [-3.0, -3.0, 1.0],
        ] {
            for half in [[0.5, -0.5, 1.0], [-0.5, 0.5, 1.0]] {
                let mut top_first = layers(&tree, eye(from), half);
                top_first.retain(|&primitive| primitive != 3);
                assert_eq!(top_first, [2, 1, 0]);
            }
        }
    }
}

#[test]
fn a_far_triangle_does_not_blur_close_layers() {
    let far = ring([[1e6, 0.0, 0.0], [1e6 + 1.0, 0.0, 1.0], [1e6, 1.0, 0.5]]);
    let mut scene = [
        square(0.5, 0.001),
        square(0.5, 0.002),
        square(0.5, 0.0),
        far,
    ];
    let as_f32 = rounded_mesh(&scene, Precision::Single);
    (scene.iter_mut().flatten()).for_each(|p| *p = (*p * 1e6).round() / 1e6);
    for tree in trees(as_f32).chain(trees(mesh(&scene))) {
        assert_eq!(
            layers(&tree, looking(DVec3::NEG_Z), [0.1, 0.2, 0.0]),
            [1, 0, 2]
        );
        assert_eq!(layers(&tree, looking(DVec3::Z), [0.1, 0.2, 0.0]), [2, 0, 1]);
    }
}

#[test]
fn a_saddle_is_two_triangles_whose_diagonal_is_not_an_original_edge() {
    let saddle = ring([
        [0.0, 0.0, 1.0],
        [1.0, 0.0, -1.0],
        [1.0, 1.0, 1.0],
        [0.0, 1.0, -1.0],
    ]);
    for tree in trees(mesh(&[saddle, square(2.0, 0.0)])) {
        let parts = tree.mesh().elements().map(|element| element.vertices());
        assert!(parts.take(2).eq([[0, 1, 2], [0, 2, 3]]));
        let mut outline = 0.0;
        for fragment in tree.order().fragments().filter(|f| f.primitive().0 == 0) {
            let corners: Vec<_> = fragment.corners().collect();
            for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                outline += f64::from(from.original_edge) * from.position.distance(to.position);
            }
        }
        assert!((outline - 4.0 * 5_f64.sqrt()).abs() < 1e-12, "{outline}");
        assert_exact(&tree, eye([3.0, -2.0, 4.0]));
    }
}

#[test]
fn a_rounded_quad_keeps_its_area_at_every_angle() {
    let quad = [ring([
        [0.0, 0.0, 0.0],
        [3.0, 0.0, 0.0],
        [2.0, 1.0, 0.0],
        [0.0, 2.0, 0.0],
    ])];
    let strategies = crate::strategies();
    for (step, options) in (0..10_000).zip(strategies.iter().cycle()) {
        let angle = f64::from(step) * 0.618;
        let axis = dvec3(angle.sin(), (1.7 * angle).cos(), 0.5).normalize();
        let turn = DQuat::from_axis_angle(axis, 2.3 * angle);
        let pose = DAffine3::from_rotation_translation(turn, dvec3(5000.0, -3000.0, 7000.0));
        let rounded = rounded_mesh(&transformed(&quad, pose), Precision::Single);
        let tree = Tree::with_options(rounded, options).unwrap();
        let kept: f64 = pieces(&tree, 0).iter().map(area).sum();
        assert!((kept - 3.5).abs() < 5e-3, "{kept} at step {step}");
    }
}

#[test]
fn a_sliver_keeps_its_area_when_it_is_cut() {
    let sliver = ring([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.5, 1e-12, 0.0]]);
    let crossing = ring([[0.3, -1.0, -1.0], [0.3, 1.0, -1.0], [0.3, 0.0, 1.0]]);
    for tree in trees(mesh(&[sliver, crossing])) {
        let kept: f64 = pieces(&tree, 0).iter().map(area).sum();
        assert!((kept / 0.5e-12 - 1.0).abs() < 1e-9, "{kept}");
    }
}

#[test]
fn scale_and_distance_need_no_setting() {
    for pose in [
        DAffine3::from_scale(DVec3::splat(2_f64.powi(-30))),
        DAffine3::from_scale(DVec3::splat(2_f64.powi(30))),
        DAffine3::from_scale(dvec3(1e3, 1.0, 1e-9)),
        DAffine3::from_translation(dvec3(5e5, 5e6, 0.0)),
    ] {
        let at = |x, z| pose.transform_point3(dvec3(x, 0.0, z));
        for tree in trees(mesh(&transformed(&crossing_panes(), pose))) {
            assert_eq!(tree.stats().fragments, 3);
            for view in [looking(DVec3::NEG_Z), eye(at(0.0, 10.0))] {
                assert_eq!(layers(&tree, view, at(1.0, 0.0)), [1, 0]);
                assert_eq!(layers(&tree, view, at(-1.0, 0.0)), [0, 1]);
                assert_exact(&tree, view);
            }
        }
    }
}

#[test]
fn cells_with_missing_data_are_reported_and_change_nothing_else() {
    const AT_THE_CENTRE: [u32; 4] = [5, 6, 9, 10];
    let view = eye([3.0, 1.0, 4.0]);
    let picture = |tree: &Tree| -> Vec<Ring> {
        tree.back_to_front(view)
            .map(|f| f.positions().collect())
            .collect()
    };
    for missing in [f64::NAN, f64::INFINITY] {
        let height = |x, y| {
            if (x, y) == (0.0, 0.0) {
                missing
            } else {
                x * y / 8.0
            }
        };
        let span = |i: u32| [f64::from(i) - 2.0, f64::from(i) - 1.0];
        let cell = |i: u32| pane(span(i % 4), span(i / 4), height);
        let all: Vec<_> = (0..16).map(cell).collect();
        let sound: Vec<_> = (0..16)
            .filter(|i| !AT_THE_CENTRE.contains(i))
            .map(cell)
            .collect();
        for (tree, without) in trees(mesh(&all)).zip(trees(mesh(&sound))) {
            let skipped = tree.mesh().skipped().iter();
            let reported = skipped.map(|skip| (skip.primitive.0, skip.reason));
            assert!(reported.eq(AT_THE_CENTRE.map(|id| (id, SkipReason::NonFinite))));
            assert_eq!(picture(&tree), picture(&without));
            assert_exact(&tree, view);
        }
    }
}

#[test]
fn nothing_and_repeated_vertices_are_fine_but_a_bad_camera_or_index_is_not() {
    for tree in trees(Mesh::default()) {
        let mut order = tree.order();
        order.update(eye(DVec3::ONE));
        assert!(order.indices().is_empty() && order.runs().next().is_none());
    }
    let [a, b, c] = DVec3::AXES;
    for tree in trees(mesh(&[vec![a, a, b, c, c], vec![a, b, a], vec![c, c]])) {
        assert_eq!(painted(&tree, eye(DVec3::ONE)), [0]);
        let reasons = tree.mesh().skipped().iter().map(|skip| skip.reason);
        assert!(reasons.eq([SkipReason::Degenerate; 2]));
    }
    assert!(View::eye([0.0, f64::NAN, 0.0]).is_err());
    assert!(
        View::direction([0.0, f32::NAN, 0.0]).is_err() && View::direction(DVec3::ZERO).is_err()
    );
    let error = Tree::from_triangles(&DVec3::AXES, &[0, 1, 2, 0, 1, 3]).unwrap_err();
    assert!(
        error.to_string().contains("primitive 1 uses vertex 3"),
        "{error}"
    );
}

#[test]
fn a_concave_face_is_cut_without_filling_its_notch() {
    let outline = [
        [0, 0],
        [3, 0],
        [3, 3],
        [2, 3],
        [2, 1],
        [1, 1],
        [1, 3],
        [0, 3],
    ];
    let u_shape = ring(outline.map(|[x, y]| [x.into(), y.into(), 0.0]));
    let wall = ring([
        [-1.0, 2.0, -1.0],
        [4.0, 2.0, -1.0],
        [4.0, 2.0, 1.0],
        [-1.0, 2.0, 1.0],
    ]);
    let scene = [u_shape, wall];

    let (mut before, mut left_beyond, mut right_beyond) = (0.0, 0.0, 0.0);
    for element in mesh(&scene[..1]).elements() {
        let part = element.to_convex();
        match part.split(&Plane::on_axis(1, 2.0)) {
            Split::Both { back, front } => {
                let is_left = front.positions().all(|corner| corner.x < 1.5);
                *(if is_left {
                    &mut left_beyond
                } else {
                    &mut right_beyond
                }) += front.area();
                before += back.area();
            }
            _ => before += part.area(),
        }
    }
    let areas = dvec3(before, left_beyond, right_beyond);
    assert!(areas.abs_diff_eq(dvec3(5.0, 1.0, 1.0), 1e-12), "{areas}");

    for tree in trees(mesh(&scene)) {
        // Either the wall or the face may be the one that is cut, so measure by what is painted.
        let view = looking(DVec3::NEG_Z);
        for (x, y) in (0..9).map(|cell| (cell % 3, cell / 3)) {
            let is_notch = x == 1 && y > 0;
            let target = [f64::from(x) + 0.51, f64::from(y) + 0.47, 0.0];
            assert_eq!(layers(&tree, view, target).len(), usize::from(!is_notch));
        }
        assert!((pieces(&tree, 0).iter().map(area).sum::<f64>() - 7.0).abs() < 1e-12);
        let view = eye([1.5, -3.0, 3.0]);
        for beyond in [[0.51, 2.47, 0.0], [2.51, 2.47, 0.0]] {
            assert_eq!(layers(&tree, view, beyond), [1, 0]);
        }
        assert_eq!(layers(&tree, view, [0.51, 1.47, 0.0]), [0, 1]);
    }
}

#[test]
fn a_hole_stays_empty() {
    let mut builder = MeshBuilder::new(&[square(2.0, 0.0), square(1.0, 0.0)].concat());
    builder
        .polygon_with_holes(&[0, 1, 2, 3], &[&[4, 5, 6, 7]])
        .unwrap();
    for tree in trees(builder.build()) {
        assert!((pieces(&tree, 0).iter().map(area).sum::<f64>() - 12.0).abs() < 1e-12);
        assert!(layers(&tree, looking(DVec3::NEG_Z), [0.1, 0.2, 0.0]).is_empty());
        assert!(tree.order().fragments().all(|f| f.kind() == Kind::Polygon));
    }
}
