//! Cut-aways, in pixels and in figures.

use std::f64::consts::PI;

use bsp_geom::glam::{DQuat, DVec2, DVec3};
use bsp_geom::shapes::{self, Shape};
use bsp_geom::{Kind, MaterialId, Plane};
use bsp_render_soft::model::{Channel, Geometry, Model};
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{Camera, Color, Drawing, Material, RasterOptions, Section, Stage};
use bsp_render_soft::{paint, reference_image};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::likeness::Difference;
use crate::scene::*;

/// A model of shapes, each with the name of its part and its colour.
fn parts(shapes: &[(&str, Color, Shape)]) -> Model {
    let positions = shapes.iter().flat_map(|it| &it.2.positions);
    let mut geometry = Geometry::new(&positions.copied().collect::<Vec<_>>());
    let (mut first, mut part) = (0, "");
    for (name, color, shape) in shapes {
        if std::mem::replace(&mut part, name) != *name {
            geometry.start_part(name);
        }
        let indices: Vec<u32> = shape.indices.iter().map(|it| it + first).collect();
        geometry.triangles(MaterialId((*color == BLUE).into()), &indices);
        first += shape.positions.len() as u32;
    }
    let mut model = Model::default();
    model.materials.extend([RED, BLUE].map(Material::new));
    model.show(geometry);
    model
}

/// One red part.
fn model(shapes: &[Shape]) -> Model {
    parts(&Vec::from_iter(
        shapes.iter().map(|it| ("part", RED, it.clone())),
    ))
}

fn moved(mut shape: Shape, mut to: impl FnMut(DVec3) -> DVec3) -> Shape {
    shape.positions.iter_mut().for_each(|it| *it = to(*it));
    shape
}

fn cube(half: f64) -> Shape {
    shapes::cuboid([half; 3])
}

/// A block between two corners of a plan, from z = -1 to 1.
fn wall(min: [f64; 2], max: [f64; 2]) -> Shape {
    let [min, max] = [min, max].map(DVec2::from);
    let block = shapes::cuboid(((max - min) / 2.0).extend(1.0));
    moved(block, |it| it + min.midpoint(max).extend(0.0))
}

fn south_wall() -> Shape {
    wall([-3.0, -2.0], [3.0, -1.0])
}

/// It meets the south wall if it starts at y = -1.
fn west_wall(start: f64) -> Shape {
    wall([-3.0, start], [-2.0, 2.0])
}

fn inside_out(mut shape: Shape) -> Shape {
    shape.indices.reverse();
    shape
}

/// Some faces of a cuboid. They are numbered +z, -z, +x, -x, +y, -y.
fn only(faces: &[usize], mut cuboid: Shape) -> Shape {
    let kept = faces
        .iter()
        .flat_map(|face| &cuboid.indices[6 * face..][..6]);
    cuboid.indices = kept.copied().collect();
    cuboid
}

/// A model without what is above z = 0.
struct Cut {
    drawing: Drawing,
    open_parts: Vec<String>,
}

impl Cut {
    fn of(model: Model) -> Self {
        Self::seen_from(&from_above(), model, None)
    }

    fn seen_from(camera: &Camera, model: Model, hatch: Option<f64>) -> Self {
        let section = Section::new(Plane::on_axis(2, 0.0)).hatch(hatch);
        let mut drawing = Drawing::default();
        let mut stage = Stage::new(vec![model], &Default::default()).unwrap();
        let report = (stage.order(camera.view()).unwrap()).fill_section(&mut drawing, &section);
        let corners = || drawing.shapes().flat_map(|shape| shape.vertices);
        assert!(corners().all(|it| it.position.z <= 0.0));
        Self {
            drawing,
            open_parts: report.open_parts.iter().map(|it| it.to_string()).collect(),
        }
    }

    /// The colour and the corners of each shape of a kind that lies in the plane.
    fn in_the_plane(&self, kind: Kind) -> impl Iterator<Item = (Color, Vec<DVec2>)> {
        let shapes = self.drawing.shapes().filter(move |it| it.kind() == kind);
        let level = shapes.filter(|shape| shape.vertices.iter().all(|it| it.position.z > -1e-3));
        level.map(|shape| {
            let corners = shape.vertices.iter().map(|it| it.position.truncate());
            (shape.material.color, corners.collect())
        })
    }

    #[track_caller]
    fn assert_areas(&self, red: f64, blue: f64) -> &Self {
        for (color, expected) in [(RED, red), (BLUE, blue)] {
            let faces = self.in_the_plane(Kind::Polygon).filter(|it| it.0 == color);
            let doubled = |(_, ring): (_, Vec<DVec2>)| {
                let fan = ring
                    .windows(2)
                    .map(|it| (it[0] - ring[0]).perp_dot(it[1] - ring[0]));
                fan.sum::<f64>().abs()
            };
            let area = faces.map(doubled).sum::<f64>() / 2.0;
            assert!(
                (area - expected).abs() <= 0.003 * expected,
                "{area}, not {expected}"
            );
        }
        self
    }

    #[track_caller]
    fn assert_open(&self, names: &[&str]) {
        assert_eq!(self.open_parts, names);
    }

    /// The length of the lines in a line drawing from above, in the model's units.
    fn ink(&self) -> f64 {
        let (camera, mut options) = (from_above(), FigureOptions::new(SIDE, SIDE));
        options.lines_only = true;
        let figure = Figure::new(&self.drawing, &camera, &options).unwrap();
        let unit = project(&camera, [0.0; 3]).distance(project(&camera, [1.0, 0.0, 0.0]));
        contours(&figure).map(length).sum::<f64>() / unit
    }

    /// The slope in degrees, and the length, of the hatching whose middles lie in a rectangle.
    fn hatching(&self, min: [f64; 2], max: [f64; 2]) -> (i32, f64) {
        let lines = self.in_the_plane(Kind::Segment).map(|(_, ends)| ends);
        let within = |at: DVec2| at.cmpgt(min.into()).all() && at.cmplt(max.into()).all();
        let steps = (lines.filter(|it| within(it[0].midpoint(it[1])))).map(|it| it[1] - it[0]);
        let steps: Vec<DVec2> = steps.filter(|step| step.length() > 1e-6).collect();
        let slope = |step: &DVec2| (step.to_angle().to_degrees().round() as i32).rem_euclid(180);
        assert!(steps.iter().all(|it| slope(it) == slope(&steps[0])));
        (slope(&steps[0]), steps.iter().map(|it| it.length()).sum())
    }
}

#[track_caller]
fn assert_cut_area(model: Model, expected: f64) {
    Cut::of(model).assert_areas(expected, 0.0).assert_open(&[]);
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!(
        (found / expected - 1.0).abs() < 0.01,
        "{found}, not {expected}"
    );
}

#[test]
fn closed_parts_are_filled_once_and_their_cavities_are_not() {
    assert_cut_area(model(&[shapes::torus(2.0, 0.5, 16, 96)]), 2.0 * PI * 0.25);
    assert_cut_area(model(&[cube(2.0), inside_out(cube(1.0))]), 12.0);
    assert_cut_area(model(&[inside_out(cube(1.0))]), 4.0);
    let bars = [
        shapes::cuboid([3.0, 0.5, 1.0]),
        shapes::cuboid([0.5, 3.0, 2.0]),
    ];
    assert_cut_area(model(&bars), 11.0);
    let [first, second] = bars;
    assert_cut_area(model(&[first, inside_out(second)]), 11.0);
    assert_cut_area(model(&[inside_out(cube(2.0)), cube(1.0)]), 12.0);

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
fn a_bore_stays_empty_though_its_wall_is_wound_the_wrong_way() {
    let mut ring = moved(shapes::torus(2.0, 0.5, 128, 16), |it| {
        DVec3::new(it.x, -it.z, it.y + 0.001)
    });
    let expected = 4.0 * PI * 2.0 * 0.5;
    for triangle in ring.indices.chunks_mut(3) {
        if ring.positions[triangle[0] as usize].length() < 1.8 {
            triangle.reverse();
        }
    }
    assert_cut_area(model(&[ring]), expected);
}

#[test]
fn where_walls_overlap_the_smaller_is_shown() {
    assert_cut_area(model(&[south_wall(), west_wall(-2.0)]), 9.0);
    let walls = [
        ("south", RED, south_wall()),
        ("west", BLUE, west_wall(-2.0)),
    ];
    Cut::of(parts(&walls))
        .assert_areas(5.0, 4.0)
        .assert_open(&[]);
}

#[test]
fn the_joint_of_two_walls_is_a_line_only_if_they_are_two_parts() {
    // Once they are turned, rounding leaves a gap or an overlap at the joint.
    for angle in [0.0, 0.3, 1.1, 2.0] {
        let turned = |shape| moved(shape, |it| DQuat::from_rotation_z(angle) * it);
        let [south, west] = [south_wall(), west_wall(-1.0)].map(turned);
        assert_near(Cut::of(model(&[south.clone(), west.clone()])).ink(), 20.0);
        assert_near(
            Cut::of(parts(&[("south", RED, south), ("west", RED, west)])).ink(),
            21.0,
        );
    }
}

#[test]
fn walls_that_share_corners_keep_their_colors() {
    for west in ["south", "west"] {
        let walls = [("south", RED, south_wall()), (west, BLUE, west_wall(-1.0))];
        Cut::of(parts(&walls))
            .assert_areas(6.0, 3.0)
            .assert_open(&[]);
        let bottomless =
            walls.map(|(name, color, wall)| (name, color, only(&[0, 2, 3, 4, 5], wall)));
        Cut::of(parts(&bottomless))
            .assert_areas(6.0, 3.0)
            .assert_open(&[]);
    }
}

#[test]
fn a_wall_on_an_open_floor_is_filled() {
    let floor = inside_out(only(&[1], wall([-3.0, -2.0], [3.0, 2.0])));
    for (name, color) in [("floor", BLUE), ("south", RED)] {
        let room = [("south", RED, south_wall()), (name, color, floor.clone())];
        Cut::of(parts(&room))
            .assert_areas(6.0, 0.0)
            .assert_open(&[]);
        let on_its_side = |shape| moved(shape, |it| DVec3::new(it.y, it.z, it.x));
        let room = room.map(|(name, color, shape)| (name, color, on_its_side(shape)));
        let cut = Cut::of(parts(&room));
        cut.assert_areas(2.0, 0.0).assert_open(&[name]);
        assert_near(cut.ink(), 6.0 + 3.0);
    }
}

#[test]
fn a_crack_is_bridged_and_outlined() {
    // In millimetres of a cube that is 100 across.
    for gap in [0.002, 0.5] {
        let loose_face = moved(only(&[2], cube(2.0)), |it| it + DVec3::X * gap / 25.0);
        let cracked = || model(&[only(&[0, 1, 3, 4, 5], cube(2.0)), loose_face.clone()]);
        assert_cut_area(cracked(), 4.0 * (4.0 + gap / 25.0));
        assert_near(Cut::of(cracked()).ink(), 16.0);
        let hatched = Cut::seen_from(&from_above(), cracked(), Some(0.05));
        assert_near(hatched.hatching([-3.0; 2], [3.0; 2]).1, 16.0 / 0.05);
    }
}

#[test]
fn a_solid_whose_faces_are_in_several_parts_is_filled_as_one() {
    for gap in [0.0, 5e-4] {
        let lid = ("lid", BLUE, moved(only(&[2], cube(2.0)), |it| it + gap));
        let body = ("body", RED, only(&[0, 1, 3, 4, 5], cube(2.0)));
        assert_cut_area(parts(&[lid, body]), 16.0);
    }

    // The bore's wall is a part of its own, and a pin is pressed into it.
    let washer = moved(shapes::torus(2.0, 1.0, 128, 16), |it| {
        DVec3::new(it.x, -it.z, it.y + 0.001)
    });
    let half = |is_inner: bool| {
        let mut half = washer.clone();
        let radius = |ring: &[u32]| washer.positions[ring[0] as usize].truncate().length();
        let triangles = washer
            .indices
            .chunks(3)
            .filter(|it| (radius(it) < 1.9) == is_inner);
        half.indices = triangles.flatten().copied().collect();
        half
    };
    let mut all = vec![("bore", BLUE, half(true)), ("washer", RED, half(false))];
    assert_cut_area(parts(&all), 8.0 * PI);
    all.insert(1, ("pin", BLUE, cube(1.1)));
    Cut::of(parts(&all))
        .assert_areas(9.0 * PI - 4.84, 4.84)
        .assert_open(&[]);
}

#[test]
fn what_stays_open_is_outlined_and_named() {
    let channel = only(&[0, 1, 2, 3, 4], cube(2.0));
    let sheet = only(&[2], cube(3.0));
    let cut = Cut::of(parts(&[
        ("channel", RED, channel),
        ("core", BLUE, cube(1.0)),
        ("two-sided", RED, sheet.clone()),
        ("two-sided", RED, inside_out(sheet)),
    ]));
    cut.assert_areas(0.0, 4.0)
        .assert_open(&["channel", "two-sided"]);
    assert_near(cut.ink(), 16.0 + 8.0 + 6.0);

    for sides in [&[1, 2, 3, 4, 5][..], &[2, 3, 4, 5]] {
        let room = inside_out(only(sides, cube(2.0)));
        let cut = Cut::of(parts(&[("room", RED, room), ("table", BLUE, cube(1.0))]));
        cut.assert_areas(0.0, 4.0).assert_open(&["room"]);
    }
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
fn hatch_lines_are_as_far_apart_as_asked_and_miss_no_piece() {
    let speck = wall([3.5, 0.0], [3.51, 0.01]);
    let ring = model(&[cube(3.0), inside_out(cube(1.0)), speck]);
    let cut = Cut::seen_from(&from_above(), ring, Some(0.05));
    assert_near(cut.hatching([-3.0; 2], [3.0; 2]).1, 32.0 / 0.05);
    assert!(cut.hatching([3.4, -1.0], [3.6, 1.0]).1 > 0.01);
}

#[test]
fn parts_that_touch_are_hatched_differently() {
    // Each of these touches all the others.
    let plans = [
        ([-2.0, -2.0], [0.0, 0.0]),
        ([0.0, -2.0], [2.0, 0.0]),
        ([-2.0, 0.0], [0.0, 2.0]),
        ([0.0, 0.0], [2.0, 2.0]),
    ];
    let names = ["a", "b", "c", "d"].into_iter();
    let blocks = (names.zip(plans)).map(|(name, (min, max))| (name, RED, wall(min, max)));
    let cut = Cut::seen_from(&from_above(), parts(&Vec::from_iter(blocks)), Some(0.05));
    let styles = plans.map(|(min, max)| cut.hatching(min, max));
    for (number, (slope, ink)) in styles.iter().enumerate() {
        let differs = |other: &(i32, f64)| other.0 != *slope || (other.1 / ink).ln().abs() > 0.3;
        assert!(styles[..number].iter().all(differs), "{styles:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(31),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_hollow_part_is_filled_though_no_two_triangles_meet(
        angle in 0.0..PI,
        scale in prop::sample::select(vec![1e-2, 1.0, 50.0]),
        shifts in prop::collection::vec(prop::array::uniform3(-1e-3..1e-3), 72),
    ) {
        let mut shifts = shifts.into_iter().map(DVec3::from);
        let loosened = [cube(2.0), inside_out(cube(1.0))].map(|mut shape| {
            shape.positions = (shape.indices.iter().map(|&it| shape.positions[it as usize])).collect();
            shape.indices = (0..36).collect();
            let turn = DQuat::from_rotation_z(angle);
            moved(shape, |it| (turn * it + shifts.next().unwrap()) * DVec3::new(scale, scale, 1.0))
        });
        assert_cut_area(model(&loosened), 12.0 * scale * scale);
    }
}

#[test]
fn a_section_is_in_order_from_both_sides_and_its_figure_is_like_its_picture() {
    for eye in [[3.0, -5.0, 6.0], [3.0, -5.0, -6.0]] {
        let camera = perspective_from(eye);
        let mut model = model(&[shapes::torus(2.0, 0.8, 24, 12), shapes::sphere(1.5, 16, 8)]);
        model.materials[0].opacity = 0.6;
        let drawing = Cut::seen_from(&camera, model, None).drawing;
        let options = RasterOptions::new(200, 200);
        let painted = paint(&drawing, &camera, &options).unwrap();
        let sorted = reference_image(&drawing, &camera, &options).unwrap();
        let pairs = painted.rgba().iter().zip(sorted.rgba());
        assert!(pairs.filter(|(a, b)| a.abs_diff(**b) > 3).count() < 20);
        let difference = Difference::of(&drawing, &camera, SIDE);
        assert!(difference.is_small(), "{difference:?}");
    }
}
