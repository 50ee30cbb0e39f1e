//! Line drawings of parts, as a machinist or a pen plotter needs them.

use std::f64::consts::{FRAC_PI_2, TAU};

use bsp_geom::glam::{DQuat, DVec2, DVec3};
use bsp_geom::shapes;
use bsp_render_soft::vector::{Edges, Figure, HiddenLines, Outline};
use bsp_render_soft::{Camera, Material};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::scene::*;

fn part() -> Scene {
    let mut scene = Scene::default();
    scene.material(Material::default());
    scene
}

fn draw(scene: &Scene, camera: &Camera, hidden_lines: HiddenLines) -> Figure {
    scene.figure_with(camera, |options| {
        (options.lines_only, options.hidden_lines) = (true, hidden_lines);
    })
}

fn visible(scene: &Scene, camera: &Camera) -> Figure {
    draw(scene, camera, HiddenLines::Removed)
}

fn ink(figure: &Figure) -> f64 {
    contours(figure).map(length).sum()
}

pub(crate) fn distance([from, to]: [DVec2; 2], point: DVec2) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to);
    from.lerp(to, share.clamp(0.0, 1.0)).distance(point)
}

/// Whether the pen, which is one pixel wide, passes over `point`.
fn is_drawn(figure: &Figure, point: DVec2) -> bool {
    (all_segments(strokes(figure)).iter()).any(|&segment| distance(segment, point) <= 0.5)
}

/// The length of the strokes that run within a tenth of a pixel of an earlier one.
fn drawn_twice(figure: &Figure) -> f64 {
    let all = all_segments(strokes(figure));
    let twice = all.iter().enumerate().map(|(number, &[from, to])| {
        let direction = (to - from).normalize();
        let parallel =
            |[a, b]: &&[DVec2; 2]| (*b - *a).normalize().perp_dot(direction).abs() < 0.01;
        let earlier: Vec<_> = all[..number].iter().filter(parallel).collect();
        let points = (0..20).map(|k| from.lerp(to, (f64::from(k) + 0.5) / 20.0));
        let covered = points.filter(|&at| earlier.iter().any(|it| distance(**it, at) < 0.1));
        covered.count() as f64 / 20.0 * from.distance(to)
    });
    twice.sum()
}

/// Turns a profile of radii and heights about the z axis, in quads whose corners `round` may move.
fn lathe(scene: &mut Scene, profile: &[[f64; 2]], sides: u32, round: impl Fn(DVec3) -> DVec3) {
    let at = |[radius, z]: [f64; 2], side: u32| {
        let turn = DVec2::from_angle(TAU * f64::from(side) / f64::from(sides));
        round((turn * radius).extend(z)).to_array()
    };
    for (pair, k) in profile
        .windows(2)
        .flat_map(|it| (0..sides).map(move |k| (it, k)))
    {
        scene.add(&[
            at(pair[0], k),
            at(pair[0], k + 1),
            at(pair[1], k + 1),
            at(pair[1], k),
        ]);
    }
}

/// As if it had been turned one way, saved as `f32`, and turned back.
fn rounded(point: DVec3) -> DVec3 {
    let turn = DQuat::from_euler(bsp_geom::glam::EulerRot::XYZ, 0.3, 0.5, 0.7);
    turn.inverse() * (turn * point).as_vec3().as_dvec3()
}

/// A quarter circle of radius 0.3 about `center`, from `start` radians on, or back if `turn` is -1.
fn fillet(center: [f64; 2], start: f64, turn: f64) -> impl Iterator<Item = [f64; 2]> {
    let angles = (0..=6).map(move |k| start + turn * FRAC_PI_2 * f64::from(k) / 6.0);
    angles.map(move |angle| (DVec2::from(center) + DVec2::from_angle(angle) * 0.3).to_array())
}

#[test]
fn a_rounded_puck_seen_along_its_axis_is_one_loop() {
    let rim = fillet([1.7, -0.7], -FRAC_PI_2, 1.0).chain(fillet([1.7, 0.7], 0.0, 1.0));
    let profile: Vec<_> = [[0.0, -1.0]]
        .into_iter()
        .chain(rim)
        .chain([[0.0, 1.0]])
        .collect();
    let mut scene = part();
    lathe(&mut scene, &profile, 36, rounded);
    for hidden_lines in [HiddenLines::Removed, HiddenLines::Dashed] {
        let figure = draw(&scene, &from_above(), hidden_lines);
        let loops: Vec<_> = contours(&figure)
            .map(|it| (it.closed, it.points.len()))
            .collect();
        assert_eq!(loops, [(true, 36)], "{}", figure.to_svg());
    }
}

#[test]
fn an_edge_on_wall_between_two_fillets_is_one_loop() {
    let step = fillet([2.3, -0.7], -FRAC_PI_2, -1.0).chain(fillet([1.7, 0.7], 0.0, 1.0));
    let profile: Vec<_> = [[3.0, -1.0]]
        .into_iter()
        .chain(step)
        .chain([[0.0, 1.0]])
        .collect();
    let mut scene = part();
    lathe(&mut scene, &profile, 36, rounded);
    let figure = visible(&scene, &from_above());
    let loops: Vec<_> = contours(&figure)
        .map(|it| (it.closed, it.points.len()))
        .collect();
    assert_eq!(loops, [(true, 36); 2]);
}

#[test]
fn t_junctions_across_a_flat_face_are_not_edges() {
    let mut scene = part();
    let tiles = [
        [[-2.0, -0.5], [-2.0, 2.0]],
        [[0.5, 2.0], [-2.0, 2.0]],
        [[-0.5, 0.5], [0.5, 2.0]],
        [[-0.5, 0.5], [-2.0, -0.5]],
    ];
    for [[x0, x1], [y0, y1]] in tiles {
        let corners = [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
        scene.add(&corners.map(|[x, y]| rounded(DVec3::new(x, y, 0.25)).to_array()));
    }
    // A needle, with which an exporter has closed one of the junctions.
    scene.add(&[-2.0, -0.5, 2.0].map(|y| rounded(DVec3::new(0.5, y, 0.25)).to_array()));
    for camera in [from_above(), perspective_from([3.0, -6.0, 7.0])] {
        let figure = visible(&scene, &camera);
        let loops: Vec<_> = contours(&figure)
            .map(|it| (it.closed, it.points.len()))
            .collect();
        assert_eq!(loops, [(true, 4); 2], "{}", figure.to_svg());
    }
}

#[test]
fn a_seam_that_rounding_leaves_open_is_not_an_edge() {
    let meridian = (0..=24).map(|k| DVec2::from_angle(TAU * (f64::from(k) / 48.0 - 0.25)) * 2.0);
    let mut scene = part();
    lathe(
        &mut scene,
        &Vec::from_iter(meridian.map(Into::into)),
        48,
        |it| it,
    );
    let camera = parallel_from([6.0, -1.0, 3.0]);
    let figure = visible(&scene, &camera);
    assert_eq!(
        Vec::from_iter(contours(&figure).map(|it| it.closed)),
        [true]
    );
    let mut points = contours(&figure).flat_map(|it| &it.points);
    assert!(points.all(|&it| DVec2::from(it).distance(DVec2::splat(200.0)) > 99.0));
}

#[test]
fn a_silhouette_is_closed_across_bent_faces() {
    let meridian = (0..=16).map(|k| DVec2::from_angle(TAU * (f64::from(k) / 32.0 - 0.25)) * 3.0);
    let mut scene = part();
    let twisted = |it: DVec3| DQuat::from_rotation_z(it.z / 4.0) * it;
    lathe(
        &mut scene,
        &Vec::from_iter(meridian.map(Into::into)),
        32,
        twisted,
    );
    let camera = parallel_from([6.0, -1.0, 3.0]);
    let figure = visible(&scene, &camera);
    let all = all_segments(strokes(&figure));
    for step in 0..720 {
        let ray = DVec2::from_angle(TAU * (f64::from(step) + 0.37) / 720.0);
        let crosses = |ends: &[DVec2; 2]| {
            let [a, b] = ends.map(|end| end - 200.0);
            ray.perp_dot(a) * ray.perp_dot(b) <= 0.0 && ray.dot(a) > 140.0
        };
        assert!(all.iter().any(crosses), "a gap towards {ray}");
    }
}

#[test]
fn the_line_where_one_part_enters_another_is_drawn() {
    let mut brace = part();
    brace.shape(&shapes::cuboid([2.0, 1.5, 0.3]));
    brace.shape(&shapes::cuboid([0.4, 0.4, 2.0]));
    let camera = parallel_from([5.0, 4.0, 7.0]);
    let figure = visible(&brace, &camera);
    for along in [-0.35, -0.1, 0.2, 0.35] {
        assert!(is_drawn(&figure, project(&camera, [0.4, along, 0.3])));
        assert!(is_drawn(&figure, project(&camera, [along, 0.4, 0.3])));
        assert!(!is_drawn(&figure, project(&camera, [-0.4, along, 0.3])));
    }

    // A tilted pin, and a ball whose equator has edges that lie exactly in the plate's face.
    let tilt = DQuat::from_rotation_y(0.4);
    let ring = |k: u32| DVec2::from_angle(TAU * f64::from(k) / 48.0).extend(0.0);
    let mut pin = part();
    lathe(&mut pin, &[[1.0, -2.0], [1.0, 2.0]], 48, |it| {
        rounded(tilt * it)
    });
    let mut ball = part();
    let meridian = (0..=12).map(|k| DVec2::from_angle(TAU * (f64::from(k) / 24.0 - 0.25)));
    lathe(
        &mut ball,
        &Vec::from_iter(meridian.map(Into::into)),
        48,
        |it| it,
    );
    for (scene, stretch) in [(&mut pin, 0.4_f64.cos().recip()), (&mut ball, 1.0)] {
        scene.moved(&shapes::cuboid([3.0, 3.0, 0.2]), |it| it - DVec3::Z * 0.2);
        let figure = draw(scene, &camera, HiddenLines::Dashed);
        for k in 0..48 {
            let point = ring(k).midpoint(ring(k + 1)) * DVec3::new(stretch, 1.0, 1.0);
            assert!(is_drawn(&figure, project(&camera, point.into())), "{point}");
        }
        assert!(drawn_twice(&figure) < 1.0);
    }
}

#[test]
fn surfaces_that_cross_along_edges_of_both_have_a_line_there() {
    let mut scene = part();
    scene.tiles(4, 2.0, |x| x / 2.0).tiles(6, 2.0, |x| -x / 2.0);
    let camera = parallel_from([1.0, 2.0, 7.0]);
    let figure = visible(&scene, &camera);
    for step in -19..20 {
        let point = [0.0, f64::from(step) / 10.0, 0.0];
        assert!(is_drawn(&figure, project(&camera, point)), "{point:?}");
    }
}

#[test]
fn cuts_in_a_curved_part_are_never_taken_for_crossings() {
    let mut scene = part();
    scene.moved(&shapes::torus(2.5, 1.0, 48, 24), rounded);
    let figure = draw(
        &scene,
        &parallel_from([0.5, 10.0, 1.0]),
        HiddenLines::Dashed,
    );
    for &point in contours(&figure).flat_map(|it| &it.points) {
        let radius = DVec2::from(point).distance(DVec2::splat(200.0)) / 50.0;
        assert!((radius - 2.5).abs() > 0.85, "{point:?}");
    }
    assert!(ink(&figure) > TAU * 245.0);
}

fn step() -> Scene {
    let mut scene = part();
    scene.moved(&shapes::cuboid([2.0, 0.5, 1.0]), |it| it - DVec3::Y * 0.5);
    scene.moved(&shapes::cuboid([1.0, 0.5, 1.0]), |it| it + DVec3::Y * 0.5);
    scene
}

#[test]
fn nothing_is_drawn_twice() {
    for eye in [[4.0, 3.0, 8.0], [0.0, 0.0, 8.0], [5.0, 5.0, 5.0]] {
        for hidden_lines in [HiddenLines::Removed, HiddenLines::Dashed] {
            let figure = draw(&step(), &parallel_from(eye), hidden_lines);
            assert!(drawn_twice(&figure) < 1.0, "from {eye:?}");
        }
    }
    // From the front: two rectangles, less the stretch that they share.
    assert!((ink(&visible(&step(), &from_above())) - 50.0 * 14.0).abs() < 0.5);
}

#[test]
fn hidden_lines_that_coincide_are_one_lighter_line_and_none_is_under_a_visible_one() {
    // Seen from the side, bores of two sizes stand one behind another in a block.
    let mut scene = part();
    scene.shape(&shapes::cuboid([3.0, 1.0, 3.0]));
    for z in [-2.0, 0.0, 2.0] {
        let bore = shapes::cylinder(0.5, 1.0 - z * z / 16.0, 32);
        scene.moved(&bore, |it| rounded(it + DVec3::Z * z));
    }
    let figure = draw(&scene, &from_above(), HiddenLines::Dashed);
    let [hidden, seen] = Vec::from_iter(strokes(&figure))[..] else {
        panic!("{}", figure.to_svg());
    };
    let lengths = [hidden, seen].map(|path| path.contours.iter().map(length).sum::<f64>() / 50.0);
    assert!(
        (lengths[0] - 6.0).abs() < 0.05 && (lengths[1] - 16.0).abs() < 0.01,
        "{lengths:?}"
    );
    let [hidden, seen] = [hidden, seen].map(|path| path.stroke.unwrap());
    assert!(hidden.dash.is_some() && hidden.width < seen.width && hidden.color.a < seen.color.a);
}

#[test]
fn a_plotter_travels_less_than_it_draws_and_draws_no_specks() {
    let mut scene = part();
    let bumps = |x: f64, z: f64| 0.25 * (5.0 * x + 2.0 * z.sin()).sin() * (6.0 * z).cos();
    scene.shape(&shapes::height_field([3.0; 2], [70; 2], bumps));
    let figure = scene.figure_with(&parallel_from([3.0, 4.0, 6.0]), |options| {
        options.lines_only = true;
        options.outline = Some(Outline::new(Edges::default()));
    });
    let (mut pen, mut travel) = (DVec2::ZERO, 0.0);
    for contour in contours(&figure) {
        travel += pen.distance(contour.points[0].into());
        pen = segments(contour).last().unwrap()[1];
        assert!(length(contour) > 0.95);
    }
    assert!(contours(&figure).count() > 100);
    assert!(travel < ink(&figure), "{travel} for {}", ink(&figure));
}

/// How far a triangle is in front of `point`, on the ray from `eye`, and how far inside it that ray is.
fn lead([a, b, c]: [DVec3; 3], eye: DVec3, point: DVec3) -> (f64, f64) {
    let (ray, normal) = (point - eye, (b - a).cross(c - a));
    let hit = eye + ray * ((a - eye).dot(normal) / ray.dot(normal));
    let inset = |(from, to): (DVec3, DVec3)| {
        (to - from).cross(hit - from).dot(normal) / normal.length_squared()
    };
    let insets = [(a, b), (b, c), (c, a)].map(inset);
    (
        point.distance(eye) - hit.distance(eye),
        DVec3::from(insets).min_element(),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_edges_of_any_triangles_are_drawn_just_where_a_ray_reaches_them(
        triangles in prop::collection::vec([[-2..=2, -2..=2, -2..=2], [-2..=2, -2..=2, -2..=2], [-2..=2, -2..=2, -2..=2]], 1..10),
    ) {
        let corner = |it: [i32; 3]| DVec3::from(it.map(f64::from));
        let mut triangles = Vec::from_iter(triangles.iter().map(|it| it.map(corner)));
        triangles.retain(|&[a, b, c]| (b - a).cross(c - a) != DVec3::ZERO);
        let mut scene = part();
        triangles.iter().for_each(|it| _ = scene.add(&it.map(Into::into)));
        let eye = DVec3::new(3.1, -8.3, 4.7);
        let camera = perspective_from(eye.into());
        let figure = scene.figure_with(&camera, |options| {
            options.lines_only = true;
            options.outline = Some(Outline::new(Edges::Original));
        });
        let edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let on_page = |ends: [DVec3; 2]| ends.map(|end| project(&camera, end.into()));
        for (edge, share) in edges.clone().flat_map(|edge| [0.13, 0.47, 0.81].map(|it| (edge, it))) {
            let point = edge[0].lerp(edge[1], share);
            let at = project(&camera, point.into());
            let leads = || triangles.iter().map(|&it| lead(it, eye, point));
            let alone = edges.clone().filter(|&it| distance(on_page(it), at) < 1.0).count() == 1;
            if leads().all(|(lead, inset)| lead < 1e-9 || inset < -0.03) {
                prop_assert!(is_drawn(&figure, at), "{point} is missing");
            } else if alone && leads().any(|(lead, inset)| lead > 0.1 && inset > 0.03) {
                prop_assert!(!is_drawn(&figure, at), "{point} shows through");
            }
        }
    }
}

/// So many thin faces cross each edge here that only what is seen of them is asked.
#[test]
fn a_strip_through_a_finely_divided_cylinder_shows_only_outside_it() {
    let camera = parallel_from([0.0, 3.0, 5.0]);
    let mut scene = part();
    scene.shape(&shapes::cylinder(1.0, 1.5, 1500));
    scene.add(&[
        [-3.0, 0.0, 0.0],
        [3.0, 0.0, 0.0],
        [3.0, 0.2, 0.0],
        [-3.0, 0.2, 0.0],
    ]);
    for hidden_lines in [HiddenLines::Removed, HiddenLines::Dashed] {
        let figure = scene.figure_with(&camera, |options| {
            options.outline = Some(Outline::new(Edges::Original));
            options.hidden_lines = hidden_lines;
        });
        let [middle, right] = [0.0, 1.0].map(|x| project(&camera, [x, 0.0, 0.0]));
        let units_along_the_strip = |dashed: bool| {
            let all = all_segments(strokes(&figure).filter(|path| is_dashed(path) == dashed));
            let level = all
                .iter()
                .filter(|ends| ends.iter().all(|end| (end.y - middle.y).abs() < 0.02));
            level.map(|[from, to]| (from.x - to.x).abs()).sum::<f64>() / (right.x - middle.x)
        };
        assert!((units_along_the_strip(false) - 4.0).abs() < 0.02);
        let hidden = if hidden_lines == HiddenLines::Dashed {
            2.0
        } else {
            0.0
        };
        assert!((units_along_the_strip(true) - hidden).abs() < 0.05);
    }
}

#[test]
fn a_line_along_a_border_is_plotted_once() {
    let ridge = [
        [-3.0, 0.0, 0.0],
        [-1.0, 1.0, 0.0],
        [1.0, 0.3, 0.0],
        [3.0, 0.5, 0.0],
    ];
    let mut scene = part();
    for ends in ridge.windows(2) {
        scene.add(&[
            ends[0],
            [ends[0][0], -1.0, 0.0],
            [ends[1][0], -1.0, 0.0],
            ends[1],
        ]);
    }
    let alone = visible(&scene, &from_above());
    ridge.windows(2).for_each(|ends| _ = scene.add(ends));
    let figure = visible(&scene, &from_above());
    assert!((ink(&figure) - ink(&alone)).abs() < 0.5 && drawn_twice(&figure) < 1.0);
    assert!(strokes(&figure).any(|path| path.material.is_some()));
}

#[test]
fn a_rod_between_balls_of_its_own_radius_has_only_its_silhouette() {
    let capped = [[0.0, -2.0], [1.0, -2.0], [1.0, 2.0], [0.0, 2.0]];
    for (profile, sides) in [(&capped[..], 16), (&capped[..], 32), (&capped[1..3], 32)] {
        let mut scene = part();
        lathe(&mut scene, profile, sides, |it| {
            DQuat::from_rotation_y(0.55) * DVec3::new(it.y, it.z, it.x)
        });
        for y in [-2.0, 2.0] {
            scene.moved(&shapes::sphere(1.0, 24, 12), |it| {
                DVec3::new(it.y, it.z + y, it.x)
            });
        }
        let figure = visible(&scene, &from_above());
        let axis = [100.0, 300.0].map(|y| DVec2::new(200.0, y));
        for [from, to] in all_segments(strokes(&figure)) {
            assert!(
                distance(axis, from.midpoint(to)) > 48.0,
                "{}",
                figure.to_svg()
            );
        }
        assert!(ink(&figure) > 700.0);
    }
}

#[test]
fn the_end_of_a_pin_in_a_hole_of_its_own_radius_is_drawn() {
    let mut scene = part();
    lathe(
        &mut scene,
        &[[3.0, 1.0], [2.0, 1.0], [2.0, -2.0]],
        24,
        |it| it,
    );
    lathe(
        &mut scene,
        &[[0.0, 0.0], [2.0, 0.0], [2.0, -1.0]],
        24,
        |it| DQuat::from_rotation_z(0.13) * it,
    );
    let camera = parallel_from([0.0, 4.0, 8.0]);
    let rim = |k: u32| DVec2::from_angle(TAU * f64::from(k) / 24.0 + 0.13).extend(0.0) * 2.0;
    let figure = visible(&scene, &camera);
    for k in 15..20 {
        assert!(is_drawn(
            &figure,
            project(&camera, rim(k).midpoint(rim(k + 1)).into())
        ));
    }
}
