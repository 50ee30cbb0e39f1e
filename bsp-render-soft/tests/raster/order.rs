//! Scenes that a sort by depth gets wrong, and the colours that they must show.

use bsp_geom::glam::{DAffine3, DVec3};
use bsp_render_soft::{Camera, Color, Projection, RasterOptions, paint, reference_image};
use bsp_tree::{BuildOptions, View};

use crate::scene::*;

pub(crate) fn crossing_faces() -> Scene {
    (Scene::default().with(RED, square(2.0, 0.0)))
        .with(BLUE, quad([-2.0, 2.0], [-2.0, 2.0], |x, _| x / 2.0))
}

fn small_square_over_a_large_one() -> Scene {
    (Scene::default().with(RED, square(5.0, 0.0)))
        .with(BLUE, quad([-4.5, -3.5], [-0.5, 0.5], |_, _| 0.1))
}

#[test]
fn crossing_faces_swap_layers_at_the_crossing() {
    for picture in crossing_faces().pictures(from_above(5.0)) {
        assert_eq!(
            picture.beside([1.0, 0.0, 0.0], [0.0; 2]),
            [128, 64, 191, 255]
        );
        assert_eq!(
            picture.beside([-1.0, 0.0, 0.0], [0.0; 2]),
            [191, 64, 128, 255]
        );
    }
}

#[test]
fn a_small_face_goes_by_its_side_of_a_large_one_and_a_mirror_reverses_that() {
    for (mirror, side, layers) in [
        (1.0, 1.0, [BLUE, RED]),
        (1.0, -1.0, [RED, BLUE]),
        (-1.0, 1.0, [RED, BLUE]),
    ] {
        let scene = small_square_over_a_large_one()
            .transformed(DAffine3::from_scale([1.0, 1.0, mirror].into()));
        let picture = scene.picture(looking([10.0, 0.0, 6.0 * side], [-4.0, 0.0, 0.0], 15.0));
        picture.shows([-4.0, 0.0, 0.1 * mirror], &layers);
    }
}

#[test]
fn planks_in_a_cycle_each_lie_on_the_last() {
    let colors = [RED, GREEN, BLUE, Color::BLACK.with_alpha(0.5)];
    let (mut scene, mut plank) = (
        Scene::default(),
        quad([-3.0, 3.0], [1.0, 2.0], |x, _| x / 4.0),
    );
    for color in colors {
        scene = scene.with(color, plank);
        plank = plank.map(|[x, y, z]| [-y, x, z]);
    }
    for picture in scene.pictures(from_above(7.0)) {
        for (under, [x, y]) in [[-1.5, 1.5], [-1.5, -1.5], [1.5, -1.5], [1.5, 1.5]]
            .into_iter()
            .enumerate()
        {
            picture.shows([x, y, 0.0], &[colors[(under + 1) % 4], colors[under]]);
        }
    }
}

#[test]
fn a_cube_is_right_from_outside_from_inside_and_from_the_plane_of_a_face() {
    let mut cube = Scene::default()
        .with(RED, square(1.0, 1.0))
        .with(BLUE, square(1.0, -1.0));
    for wall in [square(1.0, 1.0), square(1.0, -1.0)] {
        cube = cube
            .with(GREEN, wall.map(|[x, y, z]| [z, x, y]))
            .with(GREEN, wall.map(|[x, y, z]| [y, z, x]));
    }
    let origin = [0.0; 3];
    cube.picture(looking([0.0, 0.0, 5.0], origin, 40.0))
        .shows(origin, &[RED, BLUE]);
    cube.picture(looking([0.0, 0.0, -5.0], origin, 40.0))
        .shows(origin, &[BLUE, RED]);
    let inside = cube.picture(looking([0.0, 0.0, 0.5], origin, 120.0));
    inside.shows(origin, &[BLUE]);
    inside.shows([1.0, 0.0, -0.5], &[GREEN]);
    let on_a_face = cube.picture(looking([0.2, 0.1, 1.0], origin, 120.0));
    on_a_face.shows(origin, &[BLUE]);
    on_a_face.shows([-1.0, 0.0, 0.0], &[GREEN]);
}

#[test]
fn a_parallel_view_goes_by_its_direction_and_sees_behind_its_eye() {
    let wall = |x: f64| square(30.0, x).map(|[a, b, x]| [x, a, b]);
    let walls = Scene::default().with(RED, wall(0.0)).with(BLUE, wall(1.0));
    let lens = Projection::Orthographic { height: 2.0 };
    let camera = Camera::new([-1.0, 0.0, 10.0], [-2.0, 0.0, 8.0], DVec3::Y, lens).unwrap();
    walls.picture(camera).shows([-2.0, 0.0, 8.0], &[BLUE, RED]);
}

#[test]
fn coincident_faces_keep_their_input_order_from_both_sides() {
    let scene = Scene::default()
        .with(RED, square(2.0, 0.0))
        .with(BLUE, square(1.0, 0.0));
    for side in [-5.0, 5.0] {
        scene
            .picture(looking([1.0, 2.0, side], [0.0; 3], 50.0))
            .shows([0.0; 3], &[BLUE, RED]);
    }
}

#[test]
fn what_is_behind_the_eye_is_clipped() {
    let ground = square(100.0, -1.0).map(|[x, z, y]| [x, y, z]);
    let scene = (Scene::default().with(RED, ground))
        .with(Color::BLACK, [[1.0, 0.5, -5.0], [1.0, 0.5, 5.0]])
        .with(Color::BLACK, [[0.0, 0.0, 5.0]]);
    let camera = looking([0.0; 3], [0.0, 0.0, -1.0], 90.0);
    let image = scene.picture(camera).image;
    // The ground ends at -0.01 of the half-height: one pixel below the middle.
    let (sky, ground) = image.pixels().split_at((SIDE * (SIDE / 2 + 1)) as usize);
    assert!(ground.iter().all(|&pixel| pixel == layered(&[RED])));
    let inked = (0..SIDE).filter(|&x| {
        sky.iter()
            .skip(x as usize)
            .step_by(SIDE as usize)
            .any(|&pixel| pixel != [255; 4])
    });
    assert_eq!(
        inked.collect::<Vec<_>>(),
        Vec::from_iter(119..SIDE),
        "from 0.2, less the cap"
    );
}

#[test]
fn the_reference_ignores_the_order_and_the_painter_obeys_it() {
    let (scene, camera) = (crossing_faces(), from_above(5.0));
    let right = scene.drawing(&camera, &BuildOptions::default());
    let mut wrong = scene.empty_drawing();
    wrong.push_tree(
        &scene.tree(&BuildOptions::default()),
        View::direction(DVec3::Z).unwrap(),
    );
    let options = RasterOptions::new(SIDE, SIDE);
    let reference = reference_image(&wrong, &camera, &options).unwrap();
    assert_eq!(
        mismatches(&paint(&right, &camera, &options).unwrap(), &reference, 1),
        0
    );
    assert_eq!(
        mismatches(&paint(&wrong, &camera, &options).unwrap(), &reference, 1),
        160 * 160
    );
}
