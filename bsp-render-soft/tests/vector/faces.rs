//! Fills: right colours, no seams, and nothing written that cannot be seen.

use bsp_geom::glam::{DVec2, DVec3};
use bsp_geom::{MaterialId, PrimitiveId, shapes};
use bsp_render_soft::vector::{Figure, FigureOptions, FigureWarning, Item};
use bsp_render_soft::{
    AlphaMode, Camera, Color, Demo, Drawing, Material, Projection, Shading, Stage, StageOptions,
    Texture, Vertex,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::likeness::Difference;
use crate::probe::assert_same_fills;
use crate::scene::*;

const SHADOW: Color = Color::rgba(0.0, 0.0, 0.0, 0.5);

#[test]
fn crossing_panes_blend_in_the_right_order_on_both_sides() {
    let scene = Scene::crossing_panes();
    let camera = from_above();
    let picture = Picture::of(&scene.figure(&camera));
    picture.assert_shows(project(&camera, [1.0, 0.0, 0.0]), [0.5, 0.25, 0.75], 1.5);
    picture.assert_shows(project(&camera, [-1.0, 0.0, 0.0]), [0.75, 0.25, 0.5], 1.5);
}

#[test]
fn a_translucent_square_has_no_seam_with_or_without_cuts() {
    for cuts in [0, 7] {
        let mut scene = Scene::default();
        let [a, b, c, d] =
            [[-2.1, -1.9], [1.9, -2.1], [2.1, 1.9], [-1.9, 2.1]].map(|[x, y]| [x, y, 0.0]);
        scene
            .color(SHADOW)
            .add(&[a, b, c])
            .add(&[a, c, d])
            .color(Color::TRANSPARENT);
        for cut in 0..cuts {
            let (sin, cos) = f64::from(cut).sin_cos();
            scene.add(&[
                [3.0 * cos + 0.3, 3.0 * sin, -1.0],
                [-3.0 * cos, -3.0 * sin, -1.0],
                [0.1, 0.0, 9.0],
            ]);
        }
        let figure = scene.figure(&from_above());
        assert_eq!(figure.items().len(), 1);
        assert_eq!(paths(&figure).next().unwrap().contours[0].points.len(), 4);
        let picture = Picture::of(&figure);
        for pixel in 0..180 * 180 {
            let at = DVec2::new(f64::from(110 + pixel % 180), f64::from(110 + pixel / 180));
            picture.assert_shows(at, [0.5; 3], 1.0);
        }
    }
}

#[test]
fn neighbors_of_different_colors_let_no_background_through() {
    for opacity in [1.0, 0.9, 0.5] {
        let mut scene = Scene::default();
        // Staggered bricks, so that no two rows share a corner. None has any green.
        for brick in 0..144 {
            let (x, y) = (
                f64::from(brick % 12) + 0.37 * f64::from(brick / 12 % 2),
                f64::from(brick / 12),
            );
            scene.color(Color::rgba(
                (brick % 5) as f32 / 4.0,
                0.0,
                (brick % 7) as f32 / 6.0,
                opacity,
            ));
            scene.pane([x - 6.0, x - 5.0], [y - 6.0, y - 5.0], |_| 0.0);
        }
        let picture = Picture::of(&scene.figure(&parallel_from([1.0, 2.0, 10.0])));
        for pixel in 0..SIDE * SIDE {
            let at = DVec2::new((pixel % SIDE).into(), (pixel / SIDE).into());
            let green = f32::from(picture.at(at)[1]);
            assert!(
                (green - 255.0 * (1.0 - opacity)).abs() <= 1.5,
                "{green} at {at}, opacity {opacity}"
            );
        }
    }
}

/// The lightest red along the rows of a picture's middle.
fn lightest_in_the_middle(scene: &Scene) -> u8 {
    let picture = Picture::of(&scene.figure(&parallel_from([1.0, 2.0, 10.0])));
    let middle = (0..100 * 100).map(|k| DVec2::new((k % 100).into(), (k / 100).into()) + 150.0);
    middle.map(|at| picture.at(at)[0]).fold(0, u8::max)
}

#[test]
fn neighbors_of_different_opacity_have_no_seam() {
    let mut scene = Scene::default();
    scene
        .color(Color::BLACK.with_alpha(0.8))
        .pane([-2.0, 0.0], [-2.0, 2.0], |_| 0.0);
    scene
        .color(Color::BLACK.with_alpha(0.9))
        .pane([0.0, 2.0], [-2.0, 2.0], |_| 0.0);
    assert_eq!(lightest_in_the_middle(&scene), 51);
}

#[test]
fn no_background_glows_where_a_translucent_face_passes_behind_an_opaque_one() {
    let mut scene = Scene::default();
    scene
        .color(Color::BLACK.with_alpha(0.8))
        .pane([-2.0, 2.0], [-2.0, 2.0], |_| 0.0);
    scene
        .color(Color::BLACK)
        .pane([0.0, 3.0], [-3.0, 3.0], |_| 1.0);
    assert_eq!(lightest_in_the_middle(&scene), 51);
}

#[test]
fn no_background_glows_where_a_translucent_face_adjoins_an_opaque_one() {
    let mut scene = Scene::default();
    scene
        .color(Color::BLACK.with_alpha(0.8))
        .pane([-2.0, 0.0], [-2.0, 2.0], |_| 0.0);
    scene
        .color(Color::BLACK)
        .pane([0.0, 2.0], [-2.0, 2.0], |x| -x / 4.0);
    assert_eq!(lightest_in_the_middle(&scene), 51);
}

#[test]
fn voxels_of_different_opacities_have_no_seam() {
    let mut scene = Scene::default();
    let opacities = [0.48, 0.48, 0.08, 0.09, 0.43, 0.38, 0.35, 0.19];
    for (opacity, bits) in opacities.into_iter().zip(0..) {
        let center = DVec3::from([4, 2, 1].map(|bit| f64::from(bits & bit != 0) - 0.5));
        scene.color(Color::rgba(0.9, 0.1, 0.1, opacity));
        scene.moved(&shapes::cuboid([0.5; 3]), |corner| corner + center);
    }
    let lens = Projection::Perspective { fov_degrees: 40.0 };
    let camera = Camera::new([3.3, 2.6, 4.4], [0.0; 3], [0.0, 1.0, 0.0], lens).unwrap();
    let difference = Difference::of(&scene.drawing(&camera), &camera, 600);
    assert!(difference.seam <= 12, "{difference:?}");
}

#[test]
fn a_surface_that_overlaps_itself_has_no_seam() {
    let mut scene = Scene::default();
    scene.color(SHADOW).shape(&shapes::torus(2.0, 0.9, 32, 16));
    let camera = parallel_from([1.0, 2.0, 6.0]);
    let drawing = scene.drawing(&camera);
    let project = |position: DVec3| project(&camera, position.to_array());
    let faces: Vec<Vec<DVec2>> = (drawing.shapes())
        .map(|shape| shape.vertices.iter().map(|v| project(v.position)).collect())
        .collect();
    let holds = |face: &[DVec2], at: DVec2| {
        let left = |k: usize| (face[(k + 1) % face.len()] - face[k]).perp_dot(at - face[k]) > 0.0;
        (1..face.len()).all(|k| left(k) == left(0))
    };
    let picture = Picture::of(&scene.figure(&camera));
    let layers = |at: DVec2| faces.iter().filter(|face| holds(face, at)).count();
    let mut four_deep = 0;
    for pixel in 0..SIDE * SIDE {
        let at = DVec2::new((pixel % SIDE).into(), (pixel / SIDE).into());
        let gray = picture.at(at)[0];
        four_deep += usize::from(gray.abs_diff(16) <= 1);
        if [255, 64, 16].iter().all(|level| gray.abs_diff(*level) > 1) {
            // Only a pixel on a silhouette may have another grey.
            let within = |k: u32| at - 0.1 + DVec2::new((k % 25).into(), (k / 25).into()) / 20.0;
            let first = layers(at);
            let on_silhouette = (0..625).any(|k| layers(within(k * 312 % 625)) != first);
            assert!(on_silhouette, "a seam of {gray} at {at}");
        }
    }
    assert!(four_deep > 2000);
}

#[test]
fn a_translucent_surface_partly_behind_another_stays_whole() {
    let mut scene = Scene::default();
    scene
        .color(RED.with_alpha(0.5))
        .tiles(9, 3.0, |x| x.abs() / 4.0 - 2.0);
    scene
        .color(BLUE.with_alpha(0.5))
        .pane([0.1, 3.5], [-0.7, 0.8], |_| 1.0);
    let figure = scene.figure(&from_above());
    let corners: Vec<_> = paths(&figure)
        .flat_map(|path| &path.contours)
        .map(|c| c.points.len())
        .collect();
    assert_eq!(corners, [4, 4]);
}

/// A flat-shaded figure.
fn grid_behind(card: Material, parts: &[[f64; 2]]) -> Figure {
    let mut scene = Scene::default();
    scene.color(BLUE).tiles(100, 0.9, |_| -1.0).material(card);
    for &part in parts {
        scene.pane([-1.0, 1.0], part, |_| 0.0);
    }
    scene
        .color(Color::BLACK)
        .add(&[[-3.0, 0.0, -0.5], [3.0, 0.0, -0.5]]);
    scene.figure_with(&from_above(), |options| options.shading = Shading::Flat)
}

fn stroke_lengths(figure: &Figure) -> Vec<f64> {
    let segments = strokes(figure)
        .flat_map(|path| &path.contours)
        .flat_map(segments);
    segments
        .map(|[from, to]| (from.distance(to) / 0.5).round() / 100.0)
        .collect()
}

fn fills(figure: &Figure) -> Vec<[u8; 4]> {
    paths(figure)
        .filter_map(|path| path.fill.map(Color::to_rgba8))
        .collect()
}

#[test]
fn what_opaque_faces_hide_alone_or_together_is_dropped() {
    for parts in [&[[-1.0, 1.0]][..], &[[-1.0, 0.0], [0.0, 1.0]]] {
        let figure = grid_behind(Material::unlit(RED), parts);
        assert_eq!(fills(&figure), [RED.to_rgba8()]);
        assert_eq!(stroke_lengths(&figure), [2.0, 2.0]);
        assert!(figure.to_svg().len() < 500);
    }
}

#[test]
fn nothing_behind_a_translucent_face_is_dropped() {
    let card = RED.with_alpha(0.9);
    let figure = grid_behind(Material::unlit(card), &[[-1.0, 1.0]]);
    assert_eq!(fills(&figure), [BLUE.to_rgba8(), card.to_rgba8()]);
    assert_eq!(stroke_lengths(&figure).iter().sum::<f64>(), 6.0);
    let picture = Picture::of(&figure);
    picture.assert_shows(DVec2::new(200.0, 180.0), [0.9, 0.0, 0.1], 1.5);
    assert!(
        picture.at(DVec2::new(200.0, 200.0))[2] < 12,
        "the line shows through the card"
    );
}

#[test]
fn a_flat_cut_out_takes_its_mean_color_and_hides_nothing() {
    let mut leaf = Material::unlit(Color::WHITE);
    leaf.name = "leaf".into();
    leaf.texture = Some(Texture::new(2, 1, &[0, 255, 0, 255, 0, 255, 0, 0]).unwrap());
    leaf.alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
    let figure = grid_behind(leaf, &[[-1.0, 1.0]]);
    assert_eq!(fills(&figure), [BLUE.to_rgba8(), [0, 255, 0, 128]]);
    let material = "leaf".to_owned();
    assert_eq!(figure.warnings(), [FigureWarning::FlatTexture { material }]);
}

#[test]
fn what_is_out_of_view_is_dropped() {
    let mut scene = Scene::default();
    scene.color(RED).pane([4.01, 9.0], [-1.0, 1.0], |_| 0.0);
    scene
        .add(&[[-9.0, 5.0, 0.0], [9.0, 5.0, 0.0]])
        .add(&[[0.0, -5.0, 0.0]]);
    assert_eq!(scene.figure(&from_above()).items(), []);
}

#[test]
fn a_flat_grid_of_one_color_is_one_quadrilateral() {
    for color in [RED, SHADOW] {
        let mut scene = Scene::default();
        scene
            .material(Material::new(color))
            .tiles(50, 2.0, |x| x / 3.0);
        let figure = scene.figure(&perspective_from([3.0, -6.0, 7.0]));
        let [Item::Path(path)] = figure.items() else {
            panic!("{} items", figure.items().len());
        };
        assert_eq!(
            path.contours
                .iter()
                .map(|c| c.points.len())
                .collect::<Vec<_>>(),
            [4]
        );
    }
}

fn assert_probes_agree(scene: &Scene, camera: &Camera) -> usize {
    let drawing = scene.drawing(camera);
    let figure = Figure::new(&drawing, camera, &FigureOptions::new(SIDE, SIDE)).unwrap();
    assert_same_fills(&figure, &drawing, camera, 400)
}

#[test]
fn a_speck_that_a_needle_cuts_off_colors_nothing_beyond_it() {
    let lens = Projection::Perspective { fov_degrees: 100.0 };
    let camera = Camera::new([1.0, 2.0, 3.0], [0.0; 3], [0.0, 1.0, 0.0], lens).unwrap();
    let colors = [RED.with_alpha(0.25), BLUE, RED];
    // The needle passes the corner of the third face at about the tolerance.
    for hair in (16..24).map(|bits| 0.5_f64.powi(bits)) {
        let one = 1.0 + hair;
        let faces = [
            (0, [[3.0, 1.0, 1.0], [4.0, -4.0, 2.0], [-2.0, one, one]]),
            (1, [[-4.0; 3], [-4.0, -4.0, 3.0], [3.0; 3]]),
            (2, [[-4.0; 3], [3.0, -2.0, 1.0], [1.0, -3.0, 0.0]]),
            (1, [[-4.0, -4.0, hair - 4.0], [one; 3], [one, one, 1.0]]),
        ];
        let mut drawing = Drawing::new(colors.map(Material::unlit).into());
        for (number, (material, corners)) in (0..).zip(faces) {
            let (source, corners) = (PrimitiveId(number).into(), corners.map(Vertex::new));
            drawing.push(source, MaterialId(material), corners);
        }
        let figure = Figure::new(&drawing, &camera, &FigureOptions::new(280, 210)).unwrap();
        assert!(assert_same_fills(&figure, &drawing, &camera, 400) > 100);
    }
}

#[test]
fn a_knot_deeper_than_is_peeled_keeps_its_order() {
    let mut scene = Scene::default();
    for page in 0..40 {
        let (sin, cos) = (f64::from(page) / 30.0).sin_cos();
        scene.color([RED, BLUE][page as usize % 2].with_alpha(0.1));
        scene.add(&[
            [-3.0, -3.0, 0.0],
            [6.0 * cos - 3.0, 0.0, 6.0 * sin],
            [-3.0, 3.0, 0.0],
        ]);
    }
    assert!(assert_probes_agree(&scene, &from_above()) > 80);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_triangles_on_a_small_grid_show_as_painting_them_in_order_does(
        triangles in prop::collection::vec(([[-3..=3, -3..=3, -3..=3], [-3..=3, -3..=3, -3..=3], [-3..=3, -3..=3, -3..=3]], 0..5_usize), 1..24),
        oblique: bool,
    ) {
        let colors = [RED, BLUE, RED.with_alpha(0.5), BLUE.with_alpha(0.5), Color::rgba(0.0, 1.0, 0.0, 0.3)];
        let mut scene = Scene::default();
        for (corners, color) in triangles {
            scene.color(colors[color]).add(&corners.map(|corner| corner.map(f64::from)));
        }
        let camera = if oblique { perspective_from([2.0, -5.0, 3.0]) } else { from_above() };
        assert_probes_agree(&scene, &camera);
    }
}

#[test]
fn shaded_shapes_that_cross_match_the_raster_picture() {
    for opacity in [1.0, 0.5] {
        let mut scene = Scene::default();
        scene
            .material(Material::new(Color::rgba(0.9, 0.6, 0.2, opacity)))
            .shape(&shapes::torus(2.0, 0.7, 48, 24));
        scene
            .material(Material::new(Color::rgba(0.3, 0.6, 1.0, opacity)))
            .shape(&shapes::sphere(1.8, 48, 24));
        let camera = perspective_from([3.0, -6.0, 4.0]);
        let difference = Difference::of(&scene.drawing(&camera), &camera, SIDE);
        assert!(difference.is_small(), "{difference:?} at opacity {opacity}");
    }
}

#[test]
fn the_demos_match_the_raster_picture_opaque_and_at_half_opacity() {
    for demo in Demo::ALL {
        let mut stage = Stage::new(vec![demo.model()], &StageOptions::default()).unwrap();
        stage.set_time(2.5).unwrap();
        let mut drawing = Drawing::default();
        stage
            .order(demo.camera().view())
            .unwrap()
            .fill(&mut drawing);
        for opacity in [1.0, 0.5] {
            for material in drawing.materials_mut() {
                material.opacity = opacity;
            }
            let smooth = Difference::of(&drawing, &demo.camera(), SIDE);
            assert!(
                smooth.mean <= 2.0,
                "{demo} at opacity {opacity}: {smooth:?}"
            );
            let difference = Difference::shaded(&drawing, &demo.camera(), 800, Shading::Flat);
            assert!(
                difference.is_small(),
                "{demo} at opacity {opacity}: {difference:?}"
            );
        }
    }
}
