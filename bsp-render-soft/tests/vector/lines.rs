//! Lines, markers and outlines.

use std::f64::consts::TAU;

use bsp_geom::glam::{DVec2, DVec3};
use bsp_geom::shapes;
use bsp_render_soft::vector::{Dash, Edges, Figure, HiddenLines, Item, Outline};
use bsp_render_soft::{Color, Material, PointStyle};

use crate::scene::*;

pub(crate) fn pen(color: Color, width: f64) -> Material {
    let mut material = Material::unlit(color);
    material.line_width = width;
    material.point_style = PointStyle::Marker { diameter: width };
    material
}

fn circles(figure: &Figure) -> usize {
    figure
        .items()
        .iter()
        .filter(|item| matches!(item, Item::Circle(_)))
        .count()
}

#[test]
fn a_marker_and_a_line_in_a_valley_keep_their_width() {
    let camera = perspective_from([3.0, -6.0, 5.0]);
    let picture = |with_tiles: bool| {
        let mut scene = Scene::default();
        if with_tiles {
            scene.color(Color::WHITE).tiles(8, 4.0, |x| x.abs() / 4.0);
            scene
                .material(pen(Color::BLACK, 6.0))
                .add(&[[0.0, 0.0, -1.0]]);
        }
        scene
            .material(pen(BLUE, 3.0))
            .add(&[[0.0, -4.0, 0.0], [0.0, 4.0, 0.0]]);
        scene.material(pen(RED, 6.0)).add(&[[0.0; 3]]);
        let figure = scene.figure(&camera);
        assert_eq!(
            (circles(&figure), all_segments(strokes(&figure)).len()),
            (1, 1)
        );
        Picture::of(&figure)
    };
    let (among_tiles, alone) = (picture(true), picture(false));
    among_tiles.assert_shows(project(&camera, [0.0; 3]), [1.0, 0.0, 0.0], 0.0);
    assert!(among_tiles.0.data() == alone.0.data());
}

#[test]
fn the_nearer_of_two_crossing_lines_is_on_top() {
    let mut scene = Scene::default();
    scene
        .material(pen(RED, 5.0))
        .add(&[[-1.0, 0.0, 0.0], [9.0, 0.0, 10.0]]);
    scene
        .material(pen(BLUE, 5.0))
        .add(&[[0.0, -1.0, 2.0], [0.0, 1.0, 2.0]]);
    scene.add(&[[3.0, -1.0, 2.0], [3.0, 1.0, 2.0]]);
    let camera = from_above();
    let picture = Picture::of(&scene.figure(&camera));
    picture.assert_shows(project(&camera, [0.0; 3]), [0.0, 0.0, 1.0], 0.0);
    picture.assert_shows(project(&camera, [3.0, 0.0, 0.0]), [1.0, 0.0, 0.0], 0.0);
}

#[test]
fn a_line_is_tinted_by_just_the_layers_in_front_of_it() {
    let mut scene = Scene::default();
    scene
        .color(Color::WHITE.with_alpha(0.5))
        .tiles(5, 3.0, |_| 1.0)
        .tiles(7, 3.0, |_| -1.0);
    scene
        .material(pen(Color::BLACK, 5.0))
        .add(&[[-3.0, 0.2, -3.0], [3.0, 0.2, 3.0]]);
    let camera = from_above();
    let figure = scene.figure(&camera);
    assert_eq!(all_segments(strokes(&figure)).len(), 3);
    let picture = Picture::of(&figure);
    for (x, gray) in [(-2.0, 0.75), (0.0, 0.5), (2.0, 0.0)] {
        picture.assert_shows(project(&camera, [x, 0.2, 0.0]), [gray; 3], 1.5);
    }
}

#[test]
fn ten_joined_markers_are_ten_circles_and_nine_strokes() {
    let points: Vec<[f64; 3]> = (0..10)
        .map(f64::from)
        .map(|k| [k / 2.0 - 2.0, k.sin(), (2.0 * k).cos()])
        .collect();
    let mut scene = Scene::default();
    scene.material(pen(BLUE, 2.0));
    points.windows(2).for_each(|ends| _ = scene.add(ends));
    scene.material(pen(RED, 7.0));
    points.chunks(1).for_each(|point| _ = scene.add(point));
    let figure = scene.figure(&perspective_from([3.0, -6.0, 5.0]));
    assert_eq!(
        (circles(&figure), all_segments(strokes(&figure)).len()),
        (10, 9),
        "{}",
        figure.to_svg()
    );
    assert!(figure.to_svg().len() < 2000);
}

#[test]
fn a_large_disc_shows_past_the_face_that_hides_its_center() {
    let mut ball = Material::unlit(RED);
    ball.point_style = PointStyle::Disc { diameter: 2.0 };
    let mut scene = Scene::default();
    scene
        .color(BLUE)
        .pane([-2.0, 0.5], [-2.0, 2.0], |_| 1.0)
        .material(ball)
        .add(&[[0.0; 3]]);
    let camera = from_above();
    let picture = Picture::of(&scene.figure(&camera));
    picture.assert_shows(project(&camera, [0.3, 0.0, 0.0]), [0.0, 0.0, 1.0], 0.0);
    picture.assert_shows(project(&camera, [0.7, 0.0, 0.0]), [1.0, 0.0, 0.0], 0.0);
}

/// The crossing panes, and the edges of each.
fn crossing_panes() -> (Scene, [[[DVec3; 2]; 4]; 2]) {
    let scene = Scene::crossing_panes();
    let corners = [[-2.0, -2.0], [2.0, -2.0], [2.0, 2.0], [-2.0, 2.0]];
    let edges = |slope: f64| {
        [0, 1, 2, 3].map(|k| {
            [k, (k + 1) % 4]
                .map(|k| DVec2::from(corners[k]))
                .map(|p| p.extend(p.x * slope))
        })
    };
    (scene, [0.0, 0.5].map(edges))
}

fn lies_on(segment: [DVec2; 2], [from, to]: [DVec2; 2]) -> bool {
    segment
        .iter()
        .all(|&end| (to - from).normalize().perp_dot(end - from).abs() < 0.02)
}

#[test]
fn outlines_follow_original_edges_once_and_never_a_cut() {
    let (scene, panes) = crossing_panes();
    let camera = parallel_from([3.0, 4.0, 10.0]);
    let figure = scene.figure_with(&camera, |options| {
        options.outline = Some(Outline::new(Edges::Original))
    });
    let mut stroked = all_segments(strokes(&figure));
    for (edges, expected) in panes.into_iter().zip([16.0, 16.944]) {
        let mut length = 0.0;
        for [from, to] in edges {
            let edge = [from, to].map(|end| project(&camera, end.to_array()));
            for [a, b] in stroked.extract_if(.., |segment| lies_on(*segment, edge)) {
                length += a.distance(b) / edge[0].distance(edge[1]) * from.distance(to);
            }
        }
        assert!(
            (length - expected).abs() < 0.005,
            "{length}, not {expected}"
        );
    }
    assert_eq!(stroked, [] as [[DVec2; 2]; 0]);
}

#[test]
fn later_fills_do_not_notch_an_outline() {
    let (scene, [red, _]) = crossing_panes();
    let camera = parallel_from([0.0, 4.0, 10.0]);
    let mut outline = Outline::new(Edges::Original);
    outline.width = 5.0;
    let picture =
        Picture::of(&scene.figure_with(&camera, |options| options.outline = Some(outline)));
    // Red is in front for x < 0. Its edge there borders both fills and has neither over it.
    let [from, to] = red[3].map(|end| project(&camera, end.to_array()));
    for step in 0..=100 {
        for aside in [-1.5, 0.0, 1.5] {
            let at = from.lerp(to, f64::from(step) / 100.0) + DVec2::X * aside;
            picture.assert_shows(at, [0.0; 3], 0.0);
        }
    }
}

#[test]
fn dashes_keep_their_phase_where_an_edge_passes_behind_a_face() {
    let scene = Scene::crossing_panes();
    let camera = parallel_from([3.0, 4.0, 10.0]);
    let mut outline = Outline::new(Edges::Original);
    outline.dash = Some(Dash { on: 7.0, off: 4.0 });
    let figure = scene.figure_with(&camera, |options| options.outline = Some(outline));
    // Each stroke's ends, with how far into the pattern it is at each.
    let mut ends = Vec::new();
    for path in strokes(&figure) {
        let offset = path.stroke.unwrap().dash_offset;
        for contour in path.contours.iter().filter(|contour| !contour.closed) {
            let [first, last] = [0, contour.points.len() - 1].map(|k| contour.points[k]);
            ends.push([(first, offset), (last, offset + length(contour))]);
        }
    }
    let mut joints = 0;
    for [_, (end, phase)] in &ends {
        // A loop has one joint at which its pattern starts.
        let next = ends
            .iter()
            .find(|[next, _]| next.0 == *end && next.1 != 0.0);
        if let Some([(_, onward), _]) = next {
            joints += 1;
            assert!(((phase - onward) * TAU / 11.0).cos() > 0.999, "{ends:?}");
        }
    }
    assert!(joints >= 2, "{ends:?}");
}

fn lines_only(scene: &Scene, eye: [f64; 3], edges: Edges, hidden_lines: HiddenLines) -> Figure {
    scene.figure_with(&parallel_from(eye), |options| {
        options.lines_only = true;
        options.outline = Some(Outline::new(edges));
        options.hidden_lines = hidden_lines;
    })
}

#[test]
fn a_cube_has_nine_solid_edges_and_three_hidden_ones() {
    for double_sided in [true, false] {
        let mut material = Material::default();
        material.double_sided = double_sided;
        let mut scene = Scene::default();
        scene.material(material).shape(&shapes::cuboid([1.5; 3]));
        let count = |edges, hidden_lines| {
            let figure = lines_only(&scene, [4.0, 3.0, 6.0], edges, hidden_lines);
            assert!(
                paths(&figure).count() == figure.items().len()
                    && paths(&figure).all(|path| path.fill.is_none())
            );
            let dashed = all_segments(strokes(&figure).filter(is_dashed)).len();
            (all_segments(strokes(&figure)).len() - dashed, dashed)
        };
        assert_eq!(count(Edges::default(), HiddenLines::Removed), (9, 0));
        assert_eq!(count(Edges::default(), HiddenLines::Dashed), (9, 3));
        assert_eq!(count(Edges::Original, HiddenLines::Removed), (12, 0));
    }
}

#[test]
fn a_smooth_sphere_has_only_its_silhouette() {
    let mut scene = Scene::default();
    scene.color(RED).shape(&shapes::sphere(3.0, 48, 24));
    let figure = lines_only(
        &scene,
        [4.0, 3.0, 6.0],
        Edges::default(),
        HiddenLines::Dashed,
    );
    let contours: Vec<_> = strokes(&figure).flat_map(|path| &path.contours).collect();
    assert!(
        contours.len() == 1 && contours[0].closed,
        "{}",
        figure.to_svg()
    );
    let radii = contours[0]
        .points
        .iter()
        .map(|&point| DVec2::from(point).distance(DVec2::splat(200.0)));
    assert!(radii.into_iter().all(|radius| (radius - 150.0).abs() < 1.5));
}

#[test]
fn a_hidden_stretch_of_a_line_is_one_dashed_stroke() {
    let mut scene = Scene::default();
    scene
        .color(RED)
        .tiles(6, 1.0, |_| 0.0)
        .color(BLUE)
        .add(&[[-3.0, 0.0, -0.5], [3.0, 0.0, -0.5]]);
    let figure = scene.figure_with(&from_above(), |options| {
        options.hidden_lines = HiddenLines::Dashed
    });
    let [[from, to]] = all_segments(strokes(&figure).filter(is_dashed))[..] else {
        panic!("{}", figure.to_svg());
    };
    assert!((from.distance(to) - 100.0).abs() < 0.1);
    let picture = Picture::of(&figure);
    let blue = (150..250).filter(|&x| picture.at(DVec2::new(x.into(), 200.0))[2] > 50);
    assert!((45..70).contains(&blue.count()));
}

/// Adds the segments between consecutive points.
pub(crate) fn polyline(scene: &mut Scene, count: u32, point: impl Fn(f64) -> [f64; 3]) {
    let at = |k: u32| point(f64::from(k) / f64::from(count));
    (0..count).for_each(|k| _ = scene.add(&[at(k), at(k + 1)]));
}

#[test]
fn a_polyline_is_one_stroke_until_something_hides_it() {
    let helix = |t: f64| [3.0 * (20.0 * t).cos(), 6.0 * t - 3.0, (20.0 * t).sin()];
    for (count, opacity, lines_only) in [(3, 1.0, true), (10_000, 1.0, true), (300, 0.5, false)] {
        let mut scene = Scene::default();
        scene.material(pen(BLUE.with_alpha(opacity), 2.0));
        polyline(&mut scene, count, helix);
        let figure = scene.figure_with(&from_above(), |options| options.lines_only = lines_only);
        assert_eq!(contours(&figure).count(), 1, "{count} segments");
    }
}

#[test]
fn a_curve_of_tiny_segments_is_hidden_and_goes_on_at_its_own_distance() {
    let mut scene = Scene::default();
    scene.color(RED).pane([-1.0, 1.0], [-1.0, 1.0], |_| 1.0);
    scene.material(pen(BLUE, 2.0));
    polyline(&mut scene, 10_000, |t| [4.0 * t - 2.0, 0.0, t * t - 1.0]);
    let figure = scene.figure(&from_above());
    let mut found: Vec<_> = contours(&figure).map(|it| [it.start, length(it)]).collect();
    found.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let rounded: Vec<_> = found.iter().map(|it| it.map(f64::round)).collect();
    assert_eq!(rounded, [[0.0, 50.0], [150.0, 50.0]]);
}

#[test]
fn items_name_their_sources_and_lines_of_two_materials_stay_apart() {
    let mut scene = Scene::default();
    scene.color(RED).tiles(2, 1.0, |_| -1.0);
    for y in [2.0, 3.0] {
        scene.material(pen(BLUE, 2.0));
        polyline(&mut scene, 2, |t| [t, y + t * t, 0.0]);
    }
    scene.add(&[[-3.0, 0.0, 1.0]]);
    let figure = scene.figure(&from_above());
    let label = |item: &Item| match item {
        Item::Path(path) => {
            let sources = path.sources.iter().map(|source| source.primitive.0);
            (path.material.unwrap().0, sources.collect())
        }
        Item::Circle(circle) => (circle.material.0, vec![circle.source.primitive.0]),
        Item::Group(_) => panic!("one colour needs no group"),
    };
    let labels: Vec<(u32, Vec<u32>)> = figure.items().iter().map(label).collect();
    let expected = [
        (0, vec![0, 1, 2, 3]),
        (1, vec![4, 5]),
        (2, vec![6, 7]),
        (2, vec![8]),
    ];
    assert_eq!(labels, expected);
}
