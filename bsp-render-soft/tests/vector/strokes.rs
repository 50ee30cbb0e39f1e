//! What lines and outlines look like, which is the same in pixels and in SVG.

use bsp_geom::glam::{DVec2, DVec3};
use bsp_geom::{MaterialId, PrimitiveId, shapes};
use bsp_render_soft::vector::{Dash, Edges, Figure, FigureOptions, HiddenLines, Outline};
use bsp_render_soft::{Camera, Color, Drawing, Material, Projection, RasterOptions, Vertex, paint};

use crate::drafting::distance;
use crate::likeness::resvg_picture;
use crate::lines::{pen, polyline};
use crate::probe::within;
use crate::scene::*;

type Pixels = Vec<[u8; 4]>;

/// Ours, and resvg's of the SVG.
fn pictures_with(scene: &Scene, camera: &Camera, options: FigureOptions) -> [Pixels; 2] {
    let raster = (RasterOptions::new(SIDE, SIDE).outline(options.outline))
        .hidden_lines(options.hidden_lines)
        .lines_only(options.lines_only);
    let ours = paint(&scene.drawing(camera), camera, &raster).unwrap();
    let theirs = resvg_picture(&scene.figure_with(camera, |it| *it = options));
    [ours.pixels().to_vec(), theirs.data().as_chunks().0.to_vec()]
}

fn pictures(scene: &Scene) -> [Pixels; 2] {
    pictures_with(scene, &from_above(), FigureOptions::new(SIDE, SIDE))
}

fn at(pixels: &Pixels, point: [f64; 3]) -> [u8; 4] {
    let place = project(&from_above(), point);
    pixels[place.y as usize * SIDE as usize + place.x as usize]
}

#[test]
fn a_translucent_polyline_darkens_neither_at_its_joints_nor_over_itself() {
    let loops: fn(f64) -> [f64; 3] =
        |t| [3.0 * (9.0 * t).sin(), 2.0 * (13.0 * t + 1.0).cos(), 1.0 + t];
    let through_glass: fn(f64) -> [f64; 3] =
        |t| [7.0 * t - 3.5, 2.0 * (13.0 * t).cos(), 2.0 * t - 0.4];
    for (path, segments) in [
        (loops, 7),
        (loops, 5000),
        (through_glass, 7),
        (through_glass, 5000),
    ] {
        let mut scene = Scene::default();
        scene.color(Color::WHITE).tiles(9, 4.0, |x| x / 9.0 - 3.0);
        scene
            .color(Color::WHITE.with_alpha(0.2))
            .tiles(5, 1.2, |_| 0.9);
        scene.material(pen(Color::BLACK.with_alpha(0.5), 6.0));
        polyline(&mut scene, segments, path);
        for pixels in pictures(&scene) {
            let grays = pixels.iter().map(|pixel| pixel[0]);
            assert!(
                grays
                    .clone()
                    .filter(|gray| (126..=129).contains(gray))
                    .count()
                    > 2000
            );
            let darkest = grays.zip(0..).min().unwrap();
            assert!(darkest.0 >= 126, "{segments} segments: {darkest:?}");
        }
    }
}

#[test]
fn two_translucent_lines_darken_where_they_cross() {
    let mut scene = Scene::default();
    scene.material(pen(Color::BLACK.with_alpha(0.5), 6.0));
    scene
        .add(&[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]])
        .add(&[[0.0, -1.0, 1.0], [0.0, 1.0, 1.0]]);
    for pixels in pictures(&scene) {
        assert!(at(&pixels, [0.0; 3])[0].abs_diff(64) <= 1);
    }
}

#[test]
fn a_thin_line_along_an_earlier_thick_one_is_whole_however_steep() {
    let path = |t: f64| [6.0 * t - 3.0, (5.0 * t).sin(), 16.0 * t - 8.0];
    for segments in [4, 2000] {
        let mut scene = Scene::default();
        for (color, width) in [(BLUE, 10.0), (RED, 4.0)] {
            polyline(scene.material(pen(color, width)), segments, path);
        }
        // It is parted at most at its corners.
        assert!(contours(&scene.figure(&from_above())).count() <= 8);
        for pixels in pictures(&scene) {
            for step in 1..segments.min(200) {
                let point = path(f64::from(step) / f64::from(segments.min(200)));
                assert_eq!(
                    at(&pixels, point),
                    [255, 0, 0, 255],
                    "{segments} segments, at {point:?}"
                );
            }
        }
    }
}

#[test]
fn a_marker_is_whole_over_a_line_that_rises_steeply_from_it() {
    for (segments, way) in [(2, 1.0), (256, 1.0), (256, -1.0)] {
        let mut scene = Scene::default();
        scene.material(pen(RED, 20.0)).add(&[[0.0; 3]]);
        let rise = |t: f64| [1.0, 0.0, 8.0].map(|it| it * way * (2.0 * t - 1.0));
        polyline(scene.material(pen(BLUE, 4.0)), segments, rise);
        for pixels in pictures(&scene) {
            assert_eq!(at(&pixels, [0.16, 0.0, 0.0]), [255, 0, 0, 255]);
            assert_eq!(at(&pixels, [0.22, 0.0, 0.0]), [0, 0, 255, 255]);
        }
    }
}

#[test]
fn markers_of_one_look_share_one_definition() {
    let mut scene = Scene::default();
    scene.material(pen(RED, 8.0));
    (0..50).for_each(|k| _ = scene.add(&[[f64::from(k) / 10.0 - 2.0, f64::from(k).sin(), 0.0]]));
    let svg = scene.figure(&from_above()).to_svg();
    assert_eq!(
        ["<circle", "<use"].map(|it| svg.matches(it).count()),
        [1, 50]
    );
    assert_eq!(at(&pictures(&scene)[1], [-2.0, 0.0, 0.0]), [255, 0, 0, 255]);
}

#[test]
fn pixels_have_the_outlines_of_a_figure() {
    let mut scene = Scene::default();
    scene
        .material(Material::default())
        .shape(&shapes::cuboid([2.0, 1.0, 1.5]));
    scene
        .color(RED.with_alpha(0.5))
        .shape(&shapes::cylinder(0.8, 2.5, 40));
    let (camera, plain) = (
        parallel_from([4.0, 3.0, 6.0]),
        FigureOptions::new(SIDE, SIDE),
    );
    let outline = Outline::default().width(3.0);
    let [bare, _] = pictures_with(&scene, &camera, plain.clone());
    for options in [
        plain.clone().outline(outline),
        plain
            .clone()
            .outline(outline.dash(Dash { on: 9.0, off: 5.0 })),
        plain.clone().outline(
            Outline::new(Edges::Original)
                .width(2.0)
                .color(BLUE.with_alpha(0.6)),
        ),
        plain
            .clone()
            .outline(outline)
            .hidden_lines(HiddenLines::Dashed),
        plain.outline(outline).lines_only(true),
    ] {
        let [ours, theirs] = pictures_with(&scene, &camera, options.clone());
        let unlike = |other: &Pixels| {
            let differs = |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|k| a[k].abs_diff(b[k]) > 48);
            ours.iter().zip(other).filter(differs).count()
        };
        assert!(
            unlike(&bare) > 1500 && unlike(&theirs) < 100,
            "{} for {options:?}",
            unlike(&theirs)
        );
    }
}

#[test]
fn the_edges_of_a_surface_join_up_at_its_folds() {
    let hills = shapes::height_field([3.0; 2], [24; 2], |x, z| (1.5 * x).sin() * (1.5 * z).cos());
    let mut scene = Scene::default();
    scene
        .color(Color::WHITE)
        .shape(&hills)
        .material(pen(Color::BLACK, 1.0));
    for face in hills.indices.chunks(3) {
        for k in 0..3 {
            scene.add(
                &[face[k], face[(k + 1) % 3]].map(|it| hills.positions[it as usize].to_array()),
            );
        }
    }
    let figure = scene.figure(&parallel_from([6.0, 3.0, 5.0]));
    let all = all_segments(strokes(&figure));
    let in_view = |end: &DVec2| end.min_element() > 0.0 && end.max_element() < SIDE.into();
    for [from, to] in &all {
        // Each edge is drawn twice, so only a line in another direction counts.
        let meets = |end: &DVec2, [a, b]: &[DVec2; 2]| {
            let share = (end - a).dot(b - a) / a.distance_squared(*b);
            a.lerp(*b, share.clamp(0.0, 1.0)).distance(*end) < 0.5
                && (b - a).normalize().perp_dot((to - from).normalize()).abs() > 0.01
        };
        for end in [from, to]
            .into_iter()
            .filter(|end| in_view(end) && from.distance(*to) > 1.0)
        {
            assert!(
                all.iter().any(|other| meets(end, other)),
                "a loose end at {end}"
            );
        }
    }
    assert!(all.len() > 1000);
}

#[test]
fn a_line_is_hidden_by_many_thin_strips_but_shows_through_a_slit_between_them() {
    let mut scene = Scene::default();
    scene.color(RED);
    for strip in (0..2000).filter(|&strip| strip != 1200) {
        let sides = [strip, strip + 1].map(|it| f64::from(it) / 500.0 - 2.0);
        scene.pane(sides, [-2.0, 2.0], |x| 1.0 - x * x / 8.0);
    }
    scene
        .material(pen(BLUE, 1.0))
        .add(&[[-3.0, -1.0, -1.0], [3.0, 1.0, -1.0]]);
    let found = all_segments(strokes(&scene.figure(&from_above())));
    let found = Vec::from_iter(
        found
            .iter()
            .map(|ends| ends.map(|end| (end.x * 10.0).round())),
    );
    assert_eq!(found, [[500.0, 1000.0], [2200.0, 2201.0], [3000.0, 3500.0]]);
}

#[test]
fn a_line_along_the_border_of_many_thin_strips_shows() {
    let mut scene = Scene::default();
    scene.color(RED);
    for strip in 0..3000 {
        let sides = [strip, strip + 1].map(|it| f64::from(it) / 1500.0 - 1.0);
        scene.pane(sides, [-2.0, 2.0], |x| 1.0 - x * x);
    }
    scene.material(pen(BLUE, 1.0));
    for (x, y) in [(1.0, 2.0), (1.0, -2.0), (-1.0, 2.0), (-1.0, -2.0)] {
        scene.add(&[[0.0, y, -1.0], [x, y, -1.0]]);
    }
    assert_eq!(
        contours(&scene.figure(&from_above()))
            .map(length)
            .sum::<f64>(),
        200.0
    );
}

#[test]
fn a_fine_curve_keeps_its_shape_in_perspective() {
    let helix = |t: f64| {
        [
            2.0 * (20.0 * t).cos(),
            2.0 * (20.0 * t).sin(),
            2.0 * t - 1.0,
        ]
    };
    let (camera, mut drawing) = (
        perspective_from([3.0, -6.0, 5.0]),
        Drawing::new(vec![pen(BLUE, 2.0)]),
    );
    let points = Vec::from_iter((0..=6000).map(|step| helix(f64::from(step) / 6000.0)));
    for (ends, step) in points.windows(2).zip(0..) {
        drawing.push(
            PrimitiveId(step).into(),
            MaterialId(0),
            ends.iter().copied().map(Vertex::new),
        );
    }
    let figure = Figure::new(&drawing, &camera, &FigureOptions::new(SIDE, SIDE)).unwrap();
    let all = all_segments(strokes(&figure));
    assert!(all.len() < 1500 && strokes(&figure).all(|path| path.sources.len() == 6000));
    for point in points.into_iter().map(|point| project(&camera, point)) {
        assert!(
            all.iter().any(|&segment| distance(segment, point) < 0.03),
            "{point}"
        );
    }
}

#[test]
fn a_line_whose_color_varies_has_it_in_perspective() {
    let (camera, ends) = (
        perspective_from([0.0, -6.0, 1.0]),
        [[-1.0, -3.0, 0.0], [4.0, 9.0, 0.0]],
    );
    let mut drawing = Drawing::new(vec![pen(Color::WHITE, 5.0)]);
    let vertices = [(ends[0], RED), (ends[1], BLUE)].map(|(end, color)| Vertex {
        color,
        ..Vertex::new(end)
    });
    drawing.push(PrimitiveId(0).into(), MaterialId(0), vertices);
    let ours = paint(&drawing, &camera, &RasterOptions::new(SIDE, SIDE)).unwrap();
    let theirs =
        Picture::of(&Figure::new(&drawing, &camera, &FigureOptions::new(SIDE, SIDE)).unwrap());
    let place = project(
        &camera,
        DVec3::from(ends[0]).lerp(ends[1].into(), 0.25).into(),
    );
    let color = ours.color(place.x as u32, place.y as u32).unwrap();
    assert!(
        (color.r - 0.75).abs() < 0.01 && (color.b - 0.25).abs() < 0.01,
        "{color:?}"
    );
    theirs.assert_shows(place, [0.75, 0.0, 0.25], 4.0);
}

/// How many pixels differ plainly between ours and the SVG's.
fn disagreements([ours, theirs]: &[Pixels; 2]) -> usize {
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|k| a[k].abs_diff(b[k]) > 56);
    ours.iter().zip(theirs).filter(differs).count()
}

#[test]
fn lines_that_are_parted_keep_their_joins_and_caps() {
    for opacity in [1.0, 0.5] {
        let mut scene = Scene::default();
        for (color, sign) in [(RED, 1.0), (BLUE, -1.0)] {
            let zigzag = |t: f64| {
                let step = (t * 12.0).round();
                let [high, near] = [2.0, 3.0].map(|period| step % period - 0.5);
                [6.0 * t - 3.0, sign * high, sign * near]
            };
            polyline(
                scene.material(pen(color.with_alpha(opacity), 10.0)),
                12,
                zigzag,
            );
        }
        assert!(contours(&scene.figure(&from_above())).count() > 4);
        let count = disagreements(&pictures(&scene));
        assert!(count < 20, "{count} at opacity {opacity}");
    }
}

#[test]
fn a_hidden_line_is_under_the_glass_that_is_over_what_hides_it() {
    let mut scene = Scene::default();
    scene.color(Color::WHITE).tiles(1, 2.0, |_| 0.0);
    scene.color(RED.with_alpha(0.8)).tiles(1, 3.0, |_| 1.0);
    scene.material(pen(BLUE, 8.0));
    scene.add(&[[-1.5, 0.0, -1.0], [1.5, 0.0, -1.0]]);
    let options = FigureOptions::new(SIDE, SIDE).hidden_lines(HiddenLines::Dashed);
    for pixels in pictures_with(&scene, &from_above(), options) {
        assert!(at(&pixels, [-1.4, 0.0, 0.0])[0].abs_diff(224) <= 1);
    }
}

#[test]
fn a_line_that_is_thinner_than_the_samples_are_apart_keeps_its_ink() {
    for step in 0..10 {
        let (mut scene, y) = (Scene::default(), f64::from(step) / 1000.0);
        scene.material(pen(Color::BLACK, 0.1));
        scene.add(&[[-1.0, y, 0.0], [1.0, y, 0.0]]);
        let [ours, _] = pictures(&scene);
        let ink: f64 = ours.iter().map(|it| f64::from(255 - it[0]) / 255.0).sum();
        assert!((ink - 10.0).abs() < 0.5, "{ink} at {y}");
    }
}

#[test]
fn a_stroke_that_is_parted_at_a_corner_leaves_no_spur() {
    let corners = [[-2.0, -4.0, -3.0], [-3.0, -3.0, -3.0], [-3.0, -4.0, -3.0]];
    let segment = [corners[1], [-3.0, -4.0, -4.0]];
    let mut drawing = Drawing::new(vec![Material::unlit(BLUE.with_alpha(0.25)), pen(RED, 2.5)]);
    for (number, shape) in (0..).zip([&corners[..], &segment]) {
        let vertices = shape.iter().copied().map(Vertex::new);
        drawing.push(PrimitiveId(number).into(), MaterialId(number), vertices);
    }
    let lens = Projection::Orthographic { height: 7.0 };
    let camera = Camera::new([1.0, 2.0, 3.0], DVec3::ZERO, DVec3::Y, lens).unwrap();
    let (mut options, mut outline) = (
        FigureOptions::new(SIDE, SIDE),
        Outline::new(Edges::Original),
    );
    outline.dash = Some(Dash { on: 3.0, off: 2.0 });
    options.outline = Some(outline);
    let figure = Figure::new(&drawing, &camera, &options).unwrap();

    let triangle = corners.map(|corner| project(&camera, corner));
    let drawn = all_segments(strokes(&figure).filter(is_dashed));
    assert!(drawn.len() > 3, "the line must part the outline");
    for &end in drawn.as_flattened() {
        assert!(within(0.05, &triangle, end), "{end} is astray");
    }
}

#[test]
fn a_thin_polyline_that_turns_translucent_at_a_corner_has_no_gap() {
    let corners = [[-2.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
    let mut drawing = Drawing::new(vec![pen(RED, 1.0)]);
    for (number, (ends, alpha)) in (0..).zip(corners.windows(2).zip([1.0, 0.5])) {
        let vertices = ends.iter().map(|&end| Vertex {
            color: Color::WHITE.with_alpha(alpha),
            ..Vertex::new(end)
        });
        drawing.push(PrimitiveId(number).into(), MaterialId(0), vertices);
    }
    let figure = Figure::new(&drawing, &from_above(), &FigureOptions::new(SIDE, SIDE)).unwrap();
    let drawn: f64 = contours(&figure).map(length).sum();
    assert!((drawn - 200.0).abs() < 0.05, "{drawn} of 200 pixels");
}
