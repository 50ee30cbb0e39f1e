//! Cut-aways, in pixels and in figures.

use std::f64::consts::PI;

use bsp_geom::glam::DVec3;
use bsp_geom::shapes::{self, Shape};
use bsp_geom::{Kind, Plane};
use bsp_render_soft::model::{Channel, Geometry, Model};
use bsp_render_soft::{Camera, Drawing, Material, RasterOptions, Section, Stage};
use bsp_render_soft::{paint, reference_image};

use crate::likeness::Difference;
use crate::scene::*;

fn model(shapes: &[Shape]) -> Model {
    let mut model = Model::default();
    let steel = model.add_material(Material::default());
    let mut all = Shape::default();
    for shape in shapes {
        let first = all.positions.len() as u32;
        all.indices
            .extend(shape.indices.iter().map(|it| it + first));
        all.positions.extend(&shape.positions);
    }
    model.show(Geometry::from_shape(&all, steel));
    model
}

/// The model without what is above z = 0.
fn cut(model: Model, camera: &Camera, hatch: Option<f64>) -> Drawing {
    let mut section = Section::new(Plane::on_axis(2, 0.0));
    section.hatch = hatch;
    let mut drawing = Drawing::default();
    let mut stage = Stage::new(vec![model], &Default::default()).unwrap();
    (stage.order(camera.view()).unwrap()).fill_section(&mut drawing, &section);
    drawing
}

/// The area of the polygons, and the length of the segments, that lie in the plane.
fn in_the_plane(drawing: &Drawing) -> [f64; 2] {
    let mut sums = [0.0; 2];
    for shape in drawing.shapes() {
        assert!(shape.vertices.iter().all(|it| it.position.z <= 0.0));
        if shape.vertices.iter().all(|it| it.position.z > -1e-3) {
            let spokes = shape
                .vertices
                .iter()
                .map(|it| it.position - shape.vertices[0].position);
            let spokes: Vec<DVec3> = spokes.collect();
            match shape.kind() {
                Kind::Polygon => {
                    sums[0] += spokes
                        .windows(2)
                        .map(|it| it[0].cross(it[1]).z / 2.0)
                        .sum::<f64>()
                        .abs()
                }
                _ => sums[1] += spokes[1].length(),
            }
        }
    }
    sums
}

#[track_caller]
fn assert_cut_area(model: Model, expected: f64) {
    let [area, _] = in_the_plane(&cut(model, &from_above(), None));
    assert!(
        (area - expected).abs() <= 0.003 * expected,
        "{area}, not {expected}"
    );
}

fn inside_out(mut shape: Shape) -> Shape {
    shape.indices.reverse();
    shape
}

#[test]
fn closed_parts_are_filled_once_and_their_cavities_are_not() {
    let cube = |half: f64| shapes::cuboid([half; 3]);
    assert_cut_area(model(&[shapes::torus(2.0, 0.5, 16, 96)]), 2.0 * PI * 0.25);
    assert_cut_area(model(&[cube(2.0), inside_out(cube(1.0))]), 12.0);
    assert_cut_area(model(&[inside_out(cube(1.0))]), 4.0);
    let bars = [
        shapes::cuboid([3.0, 0.5, 1.0]),
        shapes::cuboid([0.5, 3.0, 2.0]),
    ];
    assert_cut_area(model(&bars), 11.0);

    let mut mixed = cube(1.0);
    mixed.indices[..18].reverse();
    assert_cut_area(model(&[mixed]), 4.0);

    // One triangle is divided at the middle of an edge, and its neighbour is not.
    let mut junction = cube(1.0);
    let [a, b, c] = [18, 19, 20].map(|k| junction.indices[k]);
    junction
        .positions
        .push(junction.positions[a as usize].midpoint(junction.positions[b as usize]));
    junction.indices[19] = 8;
    junction.indices.extend([8, b, c]);
    assert_cut_area(model(&[junction]), 4.0);
}

#[test]
fn an_open_surface_is_cut_and_not_filled() {
    let mut tube = shapes::cuboid([1.0; 3]);
    tube.indices.drain(..12);
    assert_cut_area(model(&[tube]), 0.0);
}

#[test]
fn a_moving_part_is_cut_where_it_stands() {
    let mut model = model(&[shapes::sphere(2.0, 96, 96)]);
    let node = bsp_render_soft::model::NodeId(0);
    model.animate(Channel::translation(
        node,
        [(0.0, DVec3::Z), (1.0, DVec3::X)],
    ));
    assert_cut_area(model, 3.0 * PI);
}

#[test]
fn hatch_lines_are_as_far_apart_as_asked() {
    let ring = [
        shapes::cuboid([3.0; 3]),
        inside_out(shapes::cuboid([1.0; 3])),
    ];
    let [area, length] = in_the_plane(&cut(model(&ring), &from_above(), Some(0.05)));
    assert!(
        (length * 0.05 / area - 1.0).abs() < 0.01,
        "{length} over {area}"
    );
}

#[test]
fn a_section_is_in_order_from_both_sides_and_its_figure_is_like_its_picture() {
    for eye in [[3.0, -5.0, 6.0], [3.0, -5.0, -6.0]] {
        let camera = perspective_from(eye);
        let mut model = model(&[shapes::torus(2.0, 0.8, 24, 12), shapes::sphere(1.5, 16, 8)]);
        model.materials[0].opacity = 0.6;
        let drawing = cut(model, &camera, None);
        let options = RasterOptions::new(200, 200);
        let painted = paint(&drawing, &camera, &options).unwrap();
        let sorted = reference_image(&drawing, &camera, &options).unwrap();
        let pairs = painted.rgba().iter().zip(sorted.rgba());
        assert!(pairs.filter(|(a, b)| a.abs_diff(**b) > 3).count() < 20);
        let difference = Difference::of(&drawing, &camera, SIDE);
        assert!(difference.is_small(), "{difference:?}");
    }
}
