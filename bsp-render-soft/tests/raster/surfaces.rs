//! Lines and markers on, just under and through surfaces, in pixels and in SVG.

use std::f64::consts::{PI, TAU};

use bsp_geom::PrimitiveId;
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{Camera, Color, Drawing, RasterError, RasterOptions, Vertex, paint};
use bsp_tree::{BuildOptions, MaterialId};
use resvg::{tiny_skia, usvg};

use crate::marks::{INK, pen};
use crate::scene::*;

const WIDTH: u32 = 800;
const HEIGHT: u32 = 600;

/// The pixels of a drawing as the painter makes them, and as resvg makes them from its SVG.
fn both_pictures(drawing: &Drawing, camera: &Camera, lift: f64) -> [Vec<[u8; 4]>; 2] {
    let mut raster = RasterOptions::new(WIDTH, HEIGHT);
    let mut vector = FigureOptions::new(WIDTH, HEIGHT);
    (raster.lift, vector.lift) = (lift, lift);
    let svg = Figure::new(drawing, camera, &vector).unwrap().to_svg();
    let tree = usvg::Tree::from_str(&svg, &Default::default(), &Default::default()).unwrap();
    let mut pixmap = tiny_skia::Pixmap::new(WIDTH, HEIGHT).unwrap();
    resvg::render(&tree, Default::default(), &mut pixmap.as_mut());
    [
        paint(drawing, camera, &raster).unwrap().pixels().to_vec(),
        pixmap.data().as_chunks().0.to_vec(),
    ]
}

/// The area of red among greys in both pictures, in pixels.
fn ink_of(drawing: &Drawing, camera: &Camera, lift: f64) -> [f64; 2] {
    let redness = |pixel: &[u8; 4]| f64::from(pixel[0].saturating_sub(pixel[1])) / 255.0;
    both_pictures(drawing, camera, lift).map(|pixels| pixels.iter().map(redness).sum())
}

fn ink(scene: &Scene, camera: &Camera, lift: f64) -> [f64; 2] {
    ink_of(
        &scene.drawing(camera, &BuildOptions::default()),
        camera,
        lift,
    )
}

#[track_caller]
fn assert_whole(found: [f64; 2], alone: [f64; 2]) {
    let shown = format!("{found:?} of {alone:?}");
    for (found, alone) in found.into_iter().zip(alone) {
        assert!(
            alone > 100.0 && (found / alone - 1.0).abs() < 0.005,
            "{shown}"
        );
    }
}

/// A square of `cells` by `cells`, each two triangles, at heights `z(x, y)`.
fn surface(color: Color, half: f64, cells: u32, z: impl Fn(f64, f64) -> f64) -> Scene {
    let range =
        |cell: u32| [cell, cell + 1].map(|at| half * (f64::from(2 * at) / f64::from(cells) - 1.0));
    (0..cells * cells).fold(Scene::default(), |scene, cell| {
        let [a, b, c, d] = quad(range(cell % cells), range(cell / cells), &z);
        scene.with(color, [a, b, c]).with(color, [a, c, d])
    })
}

fn with_curve(scene: Scene, count: u32, at: impl Fn(f64) -> [f64; 3]) -> Scene {
    (0..count).fold(scene, |scene, step| {
        let ends = [step, step + 1].map(|step| at(f64::from(step) / f64::from(count)));
        scene.styled(pen(INK, 1.5), ends)
    })
}

#[test]
fn a_line_just_behind_an_opaque_surface_shows_through_no_shared_edge() {
    for (gap, slope) in [(0.003, 0.0), (0.0001, 0.0), (0.003, 0.3), (0.003, -0.3)] {
        let under = |x: f64, y: f64| [x, y, slope * x.abs() - gap];
        let scene = surface(GRAY, 2.0, 4, |x, _| slope * x.abs())
            .styled(pen(INK, 1.5), [under(-1.0, 0.0), under(0.0, 0.0)])
            .styled(pen(INK, 1.5), [under(0.0, 0.0), under(1.0, 0.5)])
            .styled(pen(INK, 1.5), [under(0.0, -1.5), under(0.0, 1.5)]);
        for camera in [looking([0.0, 0.0, 8.0], [0.0; 3], 40.0), from_above(6.0)] {
            for options in [BuildOptions::default(), BuildOptions::shuffled(1)] {
                let drawing = scene.drawing(&camera, &options);
                assert_eq!(ink_of(&drawing, &camera, 0.0), [0.0; 2], "{gap} {slope}");
            }
        }
    }
}

#[test]
fn a_line_just_behind_a_fine_surface_shows_through_none_of_the_edges_that_it_crosses() {
    let tilted = |x: f64, y: f64| 0.4 * x + 0.2 * y;
    let scene = with_curve(surface(GRAY, 2.0, 60, tilted), 500, |share| {
        let (x, y) = (
            1.8 * (3.0 * TAU * share).sin(),
            1.8 * (4.0 * TAU * share).sin(),
        );
        [x, y, tilted(x, y) - 0.003]
    });
    assert_eq!(
        ink(&scene, &looking([2.0, -3.0, 7.0], [0.0; 3], 40.0), 0.0),
        [0.0; 2]
    );
}

#[test]
fn samples_of_a_plotted_function_are_not_swallowed_by_its_facets() {
    let height = |x: f64, y: f64| 0.3 * (3.0 * x).sin() * (2.0 * y).cos();
    let sampled = |scene: Scene, drop: f64| {
        (0..150).map(f64::from).fold(scene, |scene, k| {
            let [x, y] = [0.754_877, 0.569_840].map(|step| 1.8 * (k * step).fract() - 0.9);
            scene.styled(pen(INK, 12.0), [[x, y, height(x, y) - drop]])
        })
    };
    let (plot, camera) = (
        surface(GRAY, 1.0, 20, height),
        looking([0.0, -1.5, 4.0], [0.0; 3], 40.0),
    );
    let alone = ink(&sampled(Scene::default(), 0.0), &camera, 0.0);
    assert_whole(ink(&sampled(plot.clone(), 0.0), &camera, 0.0), alone);
    // A radius is about 0.03 here.
    assert_eq!(ink(&sampled(plot, 0.05), &camera, 0.0), [0.0; 2]);
}

#[test]
fn a_curve_that_dips_under_the_facets_is_whole_with_a_lift() {
    let height = |x: f64, y: f64| 0.2 * (x * x - y * y);
    let ring = |scene: Scene, drop: f64| {
        with_curve(scene, 120, |share| {
            let (y, x) = (TAU * share).sin_cos();
            [1.3 * x, 1.3 * y, height(1.3 * x, 1.3 * y) - drop]
        })
    };
    let (plot, camera) = (
        surface(GRAY, 2.0, 20, height),
        looking([3.0, 5.0, 6.0], [0.0; 3], 40.0),
    );
    let alone = ink(&ring(Scene::default(), 0.0), &camera, 0.0);
    let unlifted = ink(&ring(plot.clone(), 0.0), &camera, 0.0);
    assert!(
        unlifted
            .iter()
            .all(|&ink| ink > 0.2 * alone[0] && ink < 0.8 * alone[0])
    );
    assert_whole(ink(&ring(plot.clone(), 0.0), &camera, 2.0), alone);
    assert_eq!(ink(&ring(plot, 0.04), &camera, 2.0), [0.0; 2]);
}

/// A drawing in just the order of the scene.
fn as_given(scene: &Scene) -> Drawing {
    let mut drawing = scene.empty_drawing();
    for (index, (_, points)) in (0..).zip(&scene.0) {
        let vertices = points.iter().copied().map(Vertex::new);
        drawing.push(PrimitiveId(index).into(), MaterialId(index), vertices);
    }
    drawing
}

#[test]
fn a_line_that_rounding_put_behind_its_face_is_not_hidden_by_the_next_face() {
    // A thirteenth of a pixel behind, along the edge. The ray to it passes through the later face.
    let line =
        |scene: Scene| scene.styled(pen(INK, 2.0), [[0.0, -1.0, -0.0007], [0.0, 1.0, -0.0007]]);
    let face = |scene: Scene, x: [f64; 2]| scene.with(GRAY, quad(x, [-2.0, 2.0], |_, _| 0.0));
    let camera = looking([5.0, 1.0, 6.0], [0.0; 3], 40.0);
    let alone = ink_of(&as_given(&line(Scene::default())), &camera, 0.0);
    let on_the_left = face(line(face(Scene::default(), [-2.0, 0.0])), [0.0, 2.0]);
    assert_whole(ink_of(&as_given(&on_the_left), &camera, 0.0), alone);
    let behind_both = face(face(line(Scene::default()), [-2.0, 0.0]), [0.0, 2.0]);
    assert_eq!(ink_of(&as_given(&behind_both), &camera, 0.0), [0.0; 2]);
}

#[track_caller]
fn assert_both_show(scene: &Scene, camera: &Camera, expected: &[([f64; 3], &[Color])]) {
    for pixels in both_pictures(&as_given(scene), camera, 0.0) {
        for &(point, layers) in expected {
            let at = (camera.viewport(WIDTH, HEIGHT).project(point.into())).unwrap();
            let found = pixels[at.position.y as usize * WIDTH as usize + at.position.x as usize];
            assert!(
                difference(found, layered(layers)) <= 2,
                "{found:?} at {point:?}"
            );
        }
    }
}

#[test]
fn uncut_lines_in_one_plane_with_the_eye_go_by_depth_on_each_side_of_their_crossing() {
    let scene = (Scene::default().styled(pen(INK, 5.0), [[-2.0, 0.0, -1.0], [2.0, 0.0, 1.0]]))
        .styled(pen(GRAY, 5.0), [[-2.0, 0.0, 1.0], [2.0, 0.0, -1.0]]);
    let expected: Vec<([f64; 3], &[Color])> = [0.1, 0.5, 1.9]
        .into_iter()
        .flat_map(|x| [([x, 0.0, 0.0], &[INK][..]), ([-x, 0.0, 0.0], &[GRAY][..])])
        .collect();
    assert_both_show(&scene, &from_above(6.0), &expected);
}

#[test]
fn uncut_lines_in_a_cycle_each_pass_over_the_last() {
    let colors = [RED, GREEN, BLUE, GRAY].map(|color| [color.with_alpha(1.0)]);
    let (mut scene, mut expected) = (Scene::default(), Vec::new());
    let mut points = [[-2.0, 1.0, -1.0], [2.0, 1.0, 1.0], [1.0, 1.0, 0.0]];
    for color in &colors {
        scene = scene.styled(pen(color[0], 5.0), [points[0], points[1]]);
        expected.push((points[2], &color[..]));
        points = points.map(|[x, y, z]| [-y, x, z]);
    }
    assert_both_show(&scene, &from_above(6.0), &expected);
}

#[test]
fn a_later_line_goes_over_all_of_a_flat_network() {
    let node = |number: u32| [1.1, 2.3].map(|rate| 2.0 * (rate * f64::from(number * number)).sin());
    let network = (0..300).fold(Scene::default(), |scene, edge| {
        scene.styled(
            pen(GRAY, 1.5),
            [node(2 * edge), node(2 * edge + 1)].map(|[x, y]| [x, y, 0.0]),
        )
    });
    let route = |scene: Scene| scene.styled(pen(INK, 3.0), [[-1.5, -1.8, 0.0], [1.8, 1.0, 0.0]]);
    let camera = looking([0.0, -6.0, 3.0], [0.0; 3], 40.0);
    let alone = ink(&route(Scene::default()), &camera, 0.0);
    assert_whole(ink(&route(network), &camera, 0.0), alone);
}

#[test]
fn a_fine_curve_of_many_colors_passes_over_itself_by_depth() {
    // A figure of eight that recedes, so its first pass through the middle is the nearer.
    let at = |turn: f64| [2.0 * turn.cos(), (2.0 * turn).sin(), -turn];
    let scene = (0..2000_u16).fold(Scene::default(), |scene, step| {
        let color = Color::rgb(f32::from(step < 1000), f32::from(step % 2) / 255.0, 0.0);
        let ends = [step, step + 1].map(|step| at(f64::from(step) * PI / 1000.0));
        scene.styled(pen(color, 5.0), ends)
    });
    assert_both_show(&scene, &from_above(6.0), &[([0.0; 3], &[INK])]);
}

#[test]
fn a_line_in_front_of_glass_passes_over_one_of_its_color_behind_it() {
    let scene = (Scene::default().styled(pen(INK, 5.0), [[0.0, -1.0, -0.1], [0.0, 1.0, -0.1]]))
        .with(BLUE, square(0.5, 0.0))
        .styled(pen(INK, 5.0), [[-2.0, 0.0, -1.0], [2.0, 0.0, 3.0]]);
    let expected: [([f64; 3], &[Color]); 2] = [([0.0; 3], &[INK]), ([0.0, 0.3, 0.0], &[BLUE, INK])];
    assert_both_show(&scene, &from_above(6.0), &expected);
}

#[test]
fn a_large_marker_between_close_tilted_sheets_is_whole_and_evenly_tinted() {
    let glass = Color::WHITE.with_alpha(0.5);
    let mut scene = surface(GRAY, 1.0, 30, |x, _| 2.0 * x).styled(pen(INK, 24.0), [[0.0; 3]]);
    (scene.0).extend(surface(glass, 1.0, 31, |x, _| 2.0 * x + 0.15).0);
    let camera = from_above(6.0);
    let alone = ink(
        &Scene::default().styled(pen(INK, 24.0), [[0.0; 3]]),
        &camera,
        0.0,
    );
    assert_whole(ink(&scene, &camera, 0.0), alone.map(|area| area / 2.0));
}

#[test]
fn a_lift_that_is_negative_or_not_finite_is_refused() {
    for lift in [-1.0, f64::NAN, f64::INFINITY] {
        let (mut raster, mut vector) = (RasterOptions::new(9, 9), FigureOptions::new(9, 9));
        (raster.lift, vector.lift) = (lift, lift);
        let (drawing, camera) = (Drawing::default(), from_above(1.0));
        assert_eq!(paint(&drawing, &camera, &raster), Err(RasterError::Lift));
        assert!(Figure::new(&drawing, &camera, &vector).is_err());
    }
}
