//! A camera that is given as a matrix.

use bsp_geom::Aabb;
use bsp_geom::glam::{DMat4, DVec2, DVec3, DVec4};
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{CameraError, MatrixCamera};

use crate::scene::*;

#[test]
fn unequal_and_inverted_axes_are_ordered_and_projected_as_the_matrix_says() {
    for (stretch, perspective) in [(1e6, 0.0), (-1e6, 0.0), (1e6, 0.05), (-1e6, 0.05)] {
        let scale = DVec3::new(stretch, 1e-3, 7.0);
        let data = |x: f64, y: f64, z: f64| DVec3::new(x, y, z) * scale;
        let mut scene = Scene::default();
        for (color, slope) in [(RED, 0.0), (BLUE, 0.5)] {
            let corners = [[-2.0, -2.0], [2.0, -2.0], [2.0, 2.0], [-2.0, 2.0]];
            let corners = corners.map(|[x, y]| data(x, y, x * slope).to_array());
            scene.color(color.with_alpha(0.5)).add(&corners);
        }
        // From +z, sheared, off the picture's centre, and with every sign reversed.
        let w = DVec4::new(0.0, 0.0, -perspective, 1.0);
        let (x, y) = (
            DVec4::new(40.0, 9.0, 0.0, 0.0),
            DVec4::new(0.0, -50.0, 5.0, 0.0),
        );
        let rows = DMat4::from_cols(x + w * 170.0, y + w * 220.0, DVec4::NEG_Z, w);
        let matrix = rows.transpose() * DMat4::from_scale(scale.recip()) * -3.0;
        let bounds = Aabb::around([data(-2.0, -2.0, -1.0), data(2.0, 2.0, 1.0)]);

        let lens = MatrixCamera::new(matrix, bounds, [SIDE; 2]).unwrap();
        let mut drawing = scene.ordered(lens.view());
        let camera = lens.adopt(&mut drawing);
        let figure = Figure::new(&drawing, &camera, &FigureOptions::new(SIDE, SIDE)).unwrap();
        let pixel = |point: DVec3| matrix.project_point3(point).truncate();
        let picture = Picture::of(&figure);
        picture.assert_shows(pixel(data(1.0, 0.0, 0.0)), [0.5, 0.25, 0.75], 1.5);
        picture.assert_shows(pixel(data(-1.0, 0.0, 0.0)), [0.75, 0.25, 0.5], 1.5);
        let viewport = camera.viewport(SIDE, SIDE);
        let corners = drawing.shapes().flat_map(|shape| shape.vertices);
        let corners: Vec<DVec2> = corners
            .map(|vertex| viewport.project(vertex.position).unwrap().position)
            .collect();
        let expected = pixel(data(2.0, 2.0, 1.0));
        assert!(corners.iter().any(|it| it.distance(expected) < 1e-6));
    }
}

#[test]
fn a_matrix_that_flattens_space_is_refused() {
    let bounds = Aabb::around([[0.0; 3], [1.0; 3]]);
    for matrix in [DMat4::ZERO, DMat4::NAN, DMat4::from_scale(DVec3::X)] {
        let refusal = MatrixCamera::new(matrix, bounds, [SIDE; 2]).err();
        assert_eq!(refusal, Some(CameraError::NotFinite));
    }
}
