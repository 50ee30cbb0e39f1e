//! Each test shows a right order passing and a spoilt one failing.

use bsp_geom::check::{Checker, Fault};
use bsp_geom::glam::{DAffine3, DVec3, dvec3};
use bsp_geom::{Mesh, Precision, PrimitiveId, View, shapes};

use crate::{Fragment, check, check_whole, mesh_of};

fn from_above() -> View {
    View::direction(DVec3::NEG_Z).unwrap()
}

/// The part of the plane `z = height + slope * x` between two values of x, for y in [-2, 2].
fn strip(left: f64, right: f64, height: f64, slope: f64) -> Vec<DVec3> {
    let corners = [(left, -2.0), (right, -2.0), (right, 2.0), (left, 2.0)];
    corners.map(|(x, y)| dvec3(x, y, height + slope * x)).into()
}

/// Two panes that cross along x = 0, and their right order from above.
fn crossing_panes() -> (Vec<Vec<DVec3>>, Vec<Fragment>) {
    let panes = vec![strip(-2.0, 2.0, 0.0, 0.0), strip(-2.0, 2.0, 0.0, 0.5)];
    let order = vec![
        (1, strip(-2.0, 0.0, 0.0, 0.5)),
        (0, panes[0].clone()),
        (1, strip(0.0, 2.0, 0.0, 0.5)),
    ];
    (panes, order)
}

/// The example found in the crossing panes once `spoil` has edited their order.
fn fault_after(spoil: impl FnOnce(&mut Vec<Fragment>)) -> Option<Fault> {
    let (panes, mut order) = crossing_panes();
    spoil(&mut order);
    check(&mesh_of(&panes, Precision::Single), from_above(), &order).example
}

#[test]
fn swapped_children_are_out_of_order_at_any_scale() {
    for (scale, offset) in [
        (DVec3::ONE, DVec3::ZERO),
        (DVec3::splat(2_f64.powi(-30)), DVec3::ZERO),
        (DVec3::splat(2_f64.powi(30)), DVec3::ZERO),
        (dvec3(1e3, 1.0, 1e-9), DVec3::ZERO),
        (DVec3::ONE, dvec3(5e5, 5e6, 0.0)),
    ] {
        let (mut panes, mut order) = crossing_panes();
        let rings = panes.iter_mut().chain(order.iter_mut().map(|f| &mut f.1));
        rings.flatten().for_each(|p| *p = *p * scale + offset);
        let mesh = mesh_of(&panes, Precision::Double);
        let eye = View::eye(dvec3(0.5, 1.0, 9.0) * scale + offset).unwrap();
        for view in [from_above(), eye] {
            let right = check(&mesh, view, &order);
            assert!(right.passed() && right.overlapping > 300, "{right}");
            order.swap(0, 2);
            assert_eq!(check(&mesh, view, &order).wrong_share(), 1.0);
            order.swap(0, 2);
        }
    }
}

#[test]
fn lost_doubled_moved_and_turned_fragments_are_found() {
    assert_eq!(fault_after(|_| {}), None);
    let is_untiled = |fault| matches!(fault, Some(Fault::Untiled(..)));
    assert!(is_untiled(fault_after(|order| drop(order.remove(0)))));
    assert!(is_untiled(fault_after(|order| drop(order.remove(1)))));
    assert!(is_untiled(fault_after(|order| order[2].1.reverse())));
    let sliver_lost = fault_after(|order| order[2].1 = strip(1e-4, 2.0, 0.0, 0.5));
    assert!(is_untiled(sliver_lost));

    let is_doubled = |fault| matches!(fault, Some(Fault::Doubled(..)));
    assert!(is_doubled(
        fault_after(|order| order.push(order[2].clone()))
    ));
    assert!(is_doubled(fault_after(|order| {
        order.remove(0);
        order.push(order[1].clone());
    })));

    let is_stray = |fault| matches!(fault, Some(Fault::Stray(_)));
    let lifted = fault_after(|order| order[2].1 = strip(0.0, 2.0, 1e-5, 0.5));
    assert!(is_stray(lifted));
    assert!(is_stray(fault_after(|order| order[2].1[0].x = f64::NAN)));
    let invented = (7, vec![DVec3::Z * 5.0]);
    assert!(is_stray(fault_after(|order| order.push(invented))));
}

#[test]
fn segments_and_points_must_be_covered_once() {
    let part = |from: f64, to: f64| (0, vec![DVec3::X * from, DVec3::X * to]);
    let point = || (1, vec![DVec3::Y]);
    let mesh = mesh_of(&[part(0.0, 3.0).1, point().1], Precision::Single);
    let faults = |order: &[_]| check(&mesh, from_above(), order).miscovered;
    assert_eq!(faults(&[part(1.0, 3.0), part(0.0, 1.0), point()]), 0);
    assert!(faults(&[part(1.001, 3.0), part(0.0, 1.0), point()]) > 0);
    assert!(faults(&[part(0.999, 3.0), part(0.0, 1.0), point()]) > 0);
    assert!(faults(&[part(0.0, 3.0)]) > 0);
    assert!(faults(&[part(0.0, 3.0), point(), point()]) > 0);
}

#[test]
fn a_stale_transform_is_found() {
    let mesh = mesh_of(&[strip(0.0, 1.0, 0.0, 0.0)], Precision::Single);
    let pose = |angle| DAffine3::from_rotation_z(angle);
    let mut checker = Checker::new();
    let source = checker.add_transformed(&mesh, pose(0.3));
    let drawn_at = |angle| {
        let ring = mesh.positions().iter();
        let ring = ring.map(|&p| pose(angle).transform_point3(p));
        checker.check(from_above(), [(source, PrimitiveId(0), ring)])
    };
    assert!(drawn_at(0.3).passed());
    assert!(matches!(drawn_at(0.3001).example, Some(Fault::Stray(_))));
}

#[test]
fn gaps_over_the_bound_are_judged_and_those_under_it_are_not() {
    let is_judged = |gap| {
        let layers = [strip(-2.0, 2.0, 0.0, 1.0), strip(-2.0, 2.0, gap, 1.0)];
        assert!(check_whole(&layers, from_above(), &[0, 1]).passed());
        !check_whole(&layers, from_above(), &[1, 0]).passed()
    };
    // Each layer may move by 4 × 2⁻²¹ along both x and z, which comes to 7.6e-6 between them.
    assert!(is_judged(8e-6));
    assert!(!is_judged(7e-6));
}

#[test]
fn a_speck_in_a_large_scene_is_hit() {
    let speck = [DVec3::ZERO, DVec3::X, DVec3::Y].map(|p| p * 1e-4 + DVec3::Z);
    let scene = [strip(-2.0, 2.0, 0.0, 0.0), speck.into()];
    assert!(check_whole(&scene, from_above(), &[0, 1]).passed());
    assert!(check_whole(&scene, from_above(), &[1, 0]).wrong > 0);
}

#[test]
fn rays_go_every_way_from_an_eye_inside() {
    let ball = shapes::sphere(1.0, 8, 4);
    let shell = |radius: f64| {
        let ring = move |t: &[u32]| [0, 1, 2].map(|i| t[i] as usize);
        let rings = ball.indices.chunks(3).map(ring);
        let positions = &ball.positions;
        rings.map(move |ring| ring.map(|i| positions[i] * radius).to_vec())
    };
    let shells: Vec<_> = shell(2.0).chain(shell(1.0)).collect();
    let inside = View::eye([0.1, 0.2, 0.05]).unwrap();
    let mut order: Vec<u32> = (0..shells.len() as u32).collect();
    assert!(check_whole(&shells, inside, &order).passed());
    order.reverse();
    let report = check_whole(&shells, inside, &order);
    assert!(report.wrong * 100 > report.rays * 99, "{report}");
}

#[test]
fn marks_in_line_with_the_eye_go_by_depth() {
    let point = |z| vec![dvec3(0.0, 0.0, z)];
    let line = |z| vec![dvec3(-1.0, 0.0, z), dvec3(1.0, 0.0, z)];
    for pair in [
        [point(0.0), point(1.0)],
        [point(0.0), line(1.0)],
        [line(0.0), point(1.0)],
        [[point(0.0), point(0.5)].concat(), point(1.0)],
    ] {
        for view in [from_above(), View::eye([0.0, 0.0, 5.0]).unwrap()] {
            assert!(check_whole(&pair, view, &[0, 1]).passed());
            assert!(check_whole(&pair, view, &[1, 0]).wrong > 0);
        }
    }
}

#[test]
fn ties_go_by_kind_and_then_by_input_order() {
    let pane = || strip(-2.0, 2.0, 0.0, 0.25);
    let line = || vec![dvec3(-1.0, 0.0, -0.25), dvec3(1.0, 0.0, 0.25)];
    let point = || vec![DVec3::ZERO];
    for (pair, right) in [
        ([pane(), pane()], [0, 1]),
        ([line(), pane()], [1, 0]),
        ([line(), line()], [0, 1]),
        ([point(), line()], [1, 0]),
        ([point(), pane()], [1, 0]),
        ([point(), point()], [0, 1]),
    ] {
        assert!(check_whole(&pair, from_above(), &right).passed());
        let wrong = check_whole(&pair, from_above(), &[right[1], right[0]]);
        assert!(matches!(wrong.example, Some(Fault::Tie { .. })), "{pair:?}");
    }
}

#[test]
fn segments_are_judged_where_they_cross_but_not_in_one_plane_with_the_eye() {
    let along_x = |z| vec![dvec3(-1.0, 0.0, z), dvec3(1.0, 0.0, z)];
    let along_y = vec![dvec3(0.0, -1.0, 1.0), dvec3(0.0, 1.0, 1.0)];
    assert!(check_whole(&[along_x(0.0), along_y], from_above(), &[1, 0]).wrong > 0);
    assert!(check_whole(&[along_x(0.0), along_x(1.0)], from_above(), &[1, 0]).passed());
}

#[test]
fn what_only_rounding_parts_from_a_polygon_ties_with_it() {
    let wall = strip(-2.0, 2.0, 0.0, 0.3);
    let sunk = |x: f64, y: f64, gap: f64| dvec3(x, y, 0.3 * x - gap);
    for gap in [8e-7, 3e-6] {
        let poster = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)].map(|(x, y)| sunk(x, y, gap));
        for corners in [3, 2, 1] {
            let scene = [wall.clone(), poster[..corners].to_vec()];
            let mesh = mesh_of(&scene, Precision::decimals(6));
            let listed = |order: [u32; 2]| order.map(|i| (i, scene[i as usize].clone()));
            assert!(check(&mesh, from_above(), &listed([0, 1])).passed());
            let by_depth = check(&mesh, from_above(), &listed([1, 0]));
            assert_eq!(by_depth.wrong_ties > 0, gap < 1e-6, "{by_depth}");
        }
    }
}

#[test]
fn an_empty_scene_passes() {
    let report = check(&Mesh::default(), from_above(), &[]);
    assert!(report.passed() && report.rays == 0);
}

#[test]
fn a_check_that_judged_nothing_says_so_and_fails() {
    let sheets = [strip(-2.0, 2.0, 0.0, 0.0), strip(-2.0, 2.0, 1.0, 0.0)];
    let edge_on = check_whole(&sheets, View::direction(DVec3::X).unwrap(), &[0, 1]);
    let mut reports = vec![edge_on];
    for corners in [4, 2, 1] {
        let scene = sheets.clone().map(|sheet| sheet[..corners].to_vec());
        let inside_out = [1, 0].map(|i| (i, scene[i as usize].clone()));
        let mesh = mesh_of(&scene, Precision::step(1e29));
        for view in [from_above(), View::eye([0.0, 0.0, 9.0]).unwrap()] {
            reports.push(check(&mesh, view, &inside_out));
        }
    }
    for report in reports {
        assert!(report.judged_nothing() && !report.passed(), "{report}");
        assert!(report.has_fault() || report.to_string().contains("nothing was judged"));
    }
}

#[test]
fn marks_that_only_seem_to_line_up_in_a_vast_scene_are_not_judged() {
    let view = View::eye([0.0, 0.0, 1.0]).unwrap();
    let vast = vec![dvec3(5e8, 0.0, -1.0)];
    let wrong_rays = |near: &[DVec3], x: f64| {
        let scene = [near.to_vec(), vec![dvec3(x, 0.0, -1e5)], vast.clone()];
        check_whole(&scene, view, &[0, 1, 2]).wrong
    };
    let across = [dvec3(0.0, -1.0, 0.0), dvec3(0.0, 1.0, 0.0)];
    assert!(wrong_rays(&across, 0.0) > 0);
    assert_eq!(wrong_rays(&across, 1e-3), 0);

    // Both are shorter on screen than the bound, but the second meets the ray only at its end.
    assert!(wrong_rays(&[DVec3::ZERO, dvec3(0.0, 0.0, -1.0)], 0.0) > 0);
    assert_eq!(wrong_rays(&[DVec3::ZERO, dvec3(1.0, 0.0, -1.0)], 0.0), 0);
}
