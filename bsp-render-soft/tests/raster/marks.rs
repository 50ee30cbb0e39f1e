//! Wide lines, markers and billboards.

use std::f64::consts::PI;

use bsp_geom::glam::DVec3;
use bsp_render_soft::{Camera, Color, Image, Material, PointStyle, Projection, Texture};

use crate::scene::*;

pub(crate) const INK: Color = Color::rgb(1.0, 0.0, 0.0);

pub(crate) fn pen(color: Color, width: f64) -> Material {
    let mut material = Material::unlit(color);
    material.line_width = width;
    material.point_style = PointStyle::Marker { diameter: width };
    material
}

/// The area, in pixels, of opaque red among greys.
fn ink(image: &Image) -> f64 {
    image
        .pixels()
        .iter()
        .map(|pixel| f64::from(pixel[0] - pixel[1]) / 255.0)
        .sum()
}

/// Unit tiles over [-4, 4]², on z = slope |x|.
fn tiles(color: Color, slope: f64) -> Scene {
    let corners = (-4..4).flat_map(|x| (-4..4).map(move |y| (f64::from(x), f64::from(y))));
    corners.fold(Scene::default(), |scene, (x, y)| {
        scene.with(
            color,
            quad([x, x + 1.0], [y, y + 1.0], |x, _| slope * x.abs()),
        )
    })
}

fn oblique() -> Camera {
    let lens = Projection::Perspective { fov_degrees: 70.0 };
    Camera::new([3.0, -6.0, 5.0], [0.0; 3], DVec3::Z, lens).unwrap()
}

#[test]
fn marks_in_a_valley_or_on_a_ridge_are_as_large_as_on_their_own() {
    let marker = |scene: Scene| scene.styled(pen(INK, 6.0), [[0.0; 3]]);
    let line = |scene: Scene| scene.styled(pen(INK, 3.0), [[0.0, -3.0, 0.0], [0.0, 3.0, 0.0]]);
    assert!((ink(&marker(Scene::default()).picture(oblique()).image) - 9.0 * PI).abs() < 0.4);
    for add in [marker, line] {
        let alone = add(Scene::default()).picture(oblique()).image;
        for slope in [0.25, -0.25] {
            for picture in add(tiles(GRAY, slope)).pictures(oblique()) {
                for (found, alone) in picture.image.pixels().iter().zip(alone.pixels()) {
                    assert!(
                        (found[0] - found[1]).abs_diff(alone[0] - alone[1]) <= 1,
                        "{found:?} {alone:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn hidden_marks_show_through_no_cut() {
    // Straight under the corner of four tiles, as the camera sees it, and nearly so.
    for [x, y] in [[0.0, 0.0], [-0.6, 1.2], [-0.62, 1.21]] {
        let mut ball = pen(INK, 3.0);
        ball.point_style = PointStyle::Disc { diameter: 1.0 };
        let scene = (tiles(GRAY, 0.25).styled(pen(INK, 6.0), [[x, y, -1.0]]))
            .styled(ball, [[x, y, -1.0]])
            .styled(pen(INK, 3.0), [[x, -1.0, -1.0], [x, 3.0, -1.0]]);
        for picture in scene.pictures(oblique()) {
            assert_eq!(ink(&picture.image), 0.0);
        }
    }
}

#[test]
fn a_marker_on_a_surface_under_cut_glass_is_whole_and_evenly_tinted() {
    let glass = Color::WHITE.with_alpha(0.5);
    let mut scene = Scene::default().styled(pen(INK, 12.0), [[0.0, 0.0, -1.0]]);
    for [x, y] in [[-2.0, -2.0], [0.0, -2.0], [-2.0, 0.0], [0.0, 0.0]] {
        let tile = |z: f64| quad([x, x + 2.0], [y, y + 2.0], |x, _| z + x.abs() / 4.0);
        scene = scene.with(GRAY, tile(-1.0)).with(glass, tile(0.0));
    }
    // Walls that the camera sees edge-on, whose planes put one side's glass before the other's floor.
    scene = (scene.with(GRAY, [[0.0, 3.0, 0.0], [0.0, 4.0, 0.0], [0.0, 4.0, 1.0]]))
        .with(GRAY, [[3.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 0.0, 1.0]]);
    for picture in scene.pictures(from_above(8.0)) {
        assert!(
            (ink(&picture.image) - 18.0 * PI).abs() < 0.7,
            "{}",
            ink(&picture.image)
        );
        for offset in [[-3.0, -3.0], [3.0, -3.0], [-3.0, 3.0], [3.0, 3.0]] {
            assert!(difference(picture.beside([0.0; 3], offset), layered(&[glass, INK])) <= 1);
        }
    }
}

#[test]
fn a_piercing_line_is_hidden_only_behind_the_face() {
    let scene = (Scene::default().with(GRAY, square(1.0, 0.0)))
        .styled(pen(INK, 4.0), [[0.0, 0.0, -2.0], [0.0, 0.0, 1.0]]);
    let picture = scene.picture(looking([0.0, -4.0, 3.0], [0.0; 3], 50.0));
    for (z, color) in [
        (-1.9, INK),
        (-1.1, INK),
        (-0.9, GRAY),
        (-0.2, GRAY),
        (0.1, INK),
        (0.9, INK),
    ] {
        picture.shows([0.0, 0.0, z], &[color]);
    }
}

#[test]
fn crossing_lines_go_by_their_depths_at_the_crossing() {
    for (z, top) in [(2.0, Color::BLACK), (0.5, INK)] {
        let scene = (Scene::default().styled(pen(INK, 5.0), [[-1.0, 0.0, 0.0], [9.0, 0.0, 10.0]]))
            .styled(pen(Color::BLACK, 5.0), [[0.0, -1.0, z], [0.0, 1.0, z]]);
        scene
            .pictures(from_above(4.0))
            .for_each(|picture| picture.shows([0.0; 3], &[top]));
    }
}

#[test]
fn ties_go_to_polygons_then_lines_then_points_then_input_order() {
    let scene = (Scene::default().styled(pen(GREEN, 8.0), [[0.0; 3]]))
        .styled(pen(RED, 8.0), [[-1.0, 0.0, -1.0], [1.0, 0.0, 1.0]])
        .styled(pen(BLUE, 8.0), [[0.0, -1.0, 0.0], [0.0, 1.0, 0.0]])
        .with(
            GRAY.with_alpha(0.5),
            quad([-1.0, 1.0], [-1.0, 1.0], |x, _| x),
        );
    for side in [-5.0, 5.0] {
        for picture in scene.pictures(looking([0.5, 1.0, side], [0.0; 3], 40.0)) {
            picture.shows([0.0; 3], &[GREEN, BLUE, RED, GRAY.with_alpha(0.5)]);
        }
    }
}

#[test]
fn a_translucent_line_is_blended_once_however_it_is_cut() {
    let line = Scene::default().styled(pen(RED, 6.0), [[-3.5, 0.0, 0.3], [3.5, 0.0, 0.6]]);
    let alone = line.picture(from_above(8.0)).image;
    let mut scene = tiles(Color::TRANSPARENT, 0.25);
    scene.0.extend(line.0);
    for picture in scene.pictures(from_above(8.0)) {
        assert_eq!(mismatches(&picture.image, &alone, 1), 0);
    }
}

#[test]
fn a_billboard_stands_upright_shrinks_with_distance_and_shows_past_an_edge() {
    let mut material = Material::unlit(Color::WHITE);
    material.texture = Texture::new(
        1,
        4,
        [
            [255, 0, 0, 255],
            [255, 0, 0, 255],
            [0, 0, 0, 255],
            [0, 0, 0, 255],
        ]
        .as_flattened(),
    )
    .ok();
    material.point_style = PointStyle::Billboard {
        width: 2.0,
        height: 4.0,
    };
    let scene = (Scene::default().styled(material, [[0.0; 3]]))
        .with(GRAY, quad([-2.0, 0.1], [-2.0, 2.0], |_, _| 1.0));
    for distance in [8.0, 16.0] {
        let picture = scene.picture(looking([0.0, 0.0, distance], [0.0; 3], 40.0));
        picture.shows([0.8, 1.0, 0.0], &[INK]);
        picture.shows([0.8, -1.0, 0.0], &[Color::BLACK]);
        picture.shows([1.2, 1.0, 0.0], &[]);
        picture.shows([-0.5, 1.0, 0.0], &[GRAY]);
    }
}

#[test]
fn absurd_widths_fill_the_picture_or_draw_nothing() {
    for (width, pixel) in [
        (1e9, [255, 0, 0, 255]),
        (0.0, [255; 4]),
        (-3.0, [255; 4]),
        (f64::NAN, [255; 4]),
    ] {
        let line = Scene::default().styled(pen(INK, width), [[-1.0, 0.0, 0.0], [1.0, 0.3, 0.0]]);
        for scene in [line, Scene::default().styled(pen(INK, width), [[0.0; 3]])] {
            assert!(
                scene
                    .picture(from_above(4.0))
                    .image
                    .pixels()
                    .iter()
                    .all(|&found| found == pixel),
                "{width}"
            );
        }
    }
}
