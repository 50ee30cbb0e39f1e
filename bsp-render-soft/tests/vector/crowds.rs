//! Many lines and markers of many colours among faces, in pixels and in SVG, judged by a sort by
//! depth at each pixel that shares no code with either.

use bsp_geom::glam::{DVec2, DVec3};
use bsp_geom::shapes;
use bsp_render_soft::model::{Geometry, Model};
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{Color, Drawing, Material, PointStyle, RasterOptions, Stage, paint};
use resvg::{tiny_skia, usvg};

use crate::likeness::resvg_picture;
use crate::scene::{SIDE, from_above, strokes};

/// Of lines, and twice that of markers, in pixels.
const WIDTH: f64 = 5.0;
/// A pixel whose centre is this near to an edge is partly covered.
const BLUR: f64 = 1.0;

/// Everything is in pixels: x and y on the picture, and z towards the eye.
#[derive(Default)]
struct Crowd {
    faces: Vec<([DVec3; 3], Color)>,
    polylines: Vec<(Vec<DVec3>, Color)>,
    markers: Vec<(DVec3, Color)>,
}

/// Numbers that fill a cube evenly.
fn spot(number: u32) -> DVec3 {
    let steps = DVec3::new(0.819_172_513_396, 0.671_043_606_704, 0.549_700_477_902);
    (steps * f64::from(number * number % 10_007)).fract() * 360.0 + 20.0
}

fn color(number: u32, opacity: f32) -> Color {
    let [r, g, b] = [1, 3, 9].map(|place| (number % 26 / place % 3) as f32 / 2.0);
    Color::rgba(r, g, b, opacity)
}

impl Crowd {
    fn network(edges: u32, opacity: f32) -> Self {
        let edge = |k| (vec![spot(k), spot(k + 1000)], color(k, opacity));
        Self {
            polylines: (0..edges).map(edge).collect(),
            markers: Vec::from_iter((0..edges).map(|k| (spot(k + 2000), color(k + 5, opacity)))),
            ..Self::default()
        }
    }

    /// Coils of fine segments, wound through each other.
    fn curves(opacity: f32) -> Self {
        let curve = |k: u32| {
            let at = |step: u32| {
                let angle = f64::from(step) / 60.0 + f64::from(k);
                let [x, y, z] = [1.0, 1.37, 0.71].map(|rate| (rate * angle + f64::from(k)).sin());
                DVec3::new(x, y, z) * 170.0 + 200.0
            };
            ((0..800).map(at).collect(), color(k + 1, opacity))
        };
        Self {
            polylines: (0..4).map(curve).collect(),
            ..Self::default()
        }
    }

    fn wireframe() -> Self {
        let ring = shapes::torus(120.0, 50.0, 20, 8);
        let at = |corner: u32| {
            let DVec3 { x, y, z } = ring.positions[corner as usize];
            DVec3::new(x, 0.6 * y + 0.8 * z, 0.8 * y - 0.6 * z) + 200.0
        };
        let edge = |(face, k): (&[u32], u32)| (vec![at(face[0]), at(face[1])], color(k, 1.0));
        Self {
            polylines: ring.indices.chunks(6).zip(0..).map(edge).collect(),
            ..Self::default()
        }
    }

    /// Adds an opaque face and two translucent ones, which cross each other.
    fn among_faces(mut self) -> Self {
        let faces = [
            (
                [
                    [20.0, 30.0, 150.0],
                    [250.0, 10.0, 250.0],
                    [40.0, 260.0, 200.0],
                ],
                1.0,
            ),
            (
                [
                    [390.0, 20.0, 100.0],
                    [380.0, 390.0, 300.0],
                    [30.0, 200.0, 230.0],
                ],
                0.5,
            ),
            (
                [
                    [10.0, 390.0, 300.0],
                    [390.0, 350.0, 150.0],
                    [200.0, 40.0, 180.0],
                ],
                0.3,
            ),
        ];
        for ((corners, opacity), k) in faces.into_iter().zip(10..) {
            self.faces
                .push((corners.map(DVec3::from), color(k, opacity)));
        }
        self
    }

    fn drawing(&self) -> Drawing {
        let mut model = Model::default();
        let mut add = |corners: &[DVec3], color: Color, is_face: bool| {
            let mut material = Material::unlit(color);
            material.line_width = WIDTH;
            material.point_style = PointStyle::Marker {
                diameter: 2.0 * WIDTH,
            };
            let material = model.add_material(material);
            let in_world = |&point: &DVec3| (point - 200.0) * DVec3::new(0.02, -0.02, 0.02);
            let mut geometry = Geometry::new(&Vec::from_iter(corners.iter().map(in_world)));
            match &Vec::from_iter(0..corners.len() as u32)[..] {
                all if is_face => _ = geometry.polygon(material, all),
                [only] => _ = geometry.point(material, *only),
                all => _ = geometry.polyline(material, all),
            }
            model.show(geometry);
        };
        self.faces
            .iter()
            .for_each(|(corners, color)| add(corners, *color, true));
        self.polylines
            .iter()
            .for_each(|(line, color)| add(line, *color, false));
        self.markers
            .iter()
            .for_each(|(center, color)| add(&[*center], *color, false));
        let mut stage = Stage::new(vec![model], &Default::default()).unwrap();
        let mut drawing = Drawing::default();
        stage.order(from_above().view()).unwrap().fill(&mut drawing);
        drawing
    }

    /// What must show at a place, and how many marks are there. None where an edge is too near, or
    /// two things are too close in depth.
    fn judge(&self, at: DVec2) -> Option<([f32; 3], usize)> {
        // Each with its least and greatest depth around here.
        let mut hits: Vec<([f64; 2], Color)> = Vec::new();
        for (line, color) in &self.polylines {
            let mut passes: Vec<(f64, [f64; 2])> = Vec::new();
            let mut was_near = false;
            for ends in line.windows(2) {
                let step = (ends[1] - ends[0]).truncate();
                let share = (at - ends[0].truncate()).dot(step) / step.length_squared();
                let closest = ends[0].lerp(ends[1], share.clamp(0.0, 1.0));
                let distance = closest.truncate().distance(at);
                let slope = (ends[1].z - ends[0].z).abs() / step.length();
                let spread = slope * 2.0 * BLUR;
                let pass = (distance, [closest.z - spread, closest.z + spread]);
                let is_near = distance < WIDTH / 2.0 + BLUR;
                match passes.last_mut() {
                    _ if !is_near => {}
                    Some(last) if was_near => *last = if distance < last.0 { pass } else { *last },
                    _ => passes.push(pass),
                }
                was_near = is_near;
            }
            let near_an_end =
                [line[0], line[line.len() - 1]].map(|end| end.truncate().distance(at) < WIDTH);
            match passes[..] {
                [] => {}
                [(distance, depths)]
                    if distance < WIDTH / 2.0 - BLUR && near_an_end == [false; 2] =>
                {
                    hits.push((depths, *color));
                }
                _ => return None,
            }
        }
        for (center, color) in &self.markers {
            match center.truncate().distance(at) - WIDTH {
                BLUR.. => {}
                past if past < -BLUR => hits.push(([center.z + WIDTH; 2], *color)),
                _ => return None,
            }
        }
        let marks = hits.len();
        for &([a, b, c], color) in &self.faces {
            let normal = (b - a).cross(c - a);
            let insets = [[a, b], [b, c], [c, a]].map(|[from, to]| {
                let along = (to - from).truncate().normalize();
                along.perp_dot(at - from.truncate()) * normal.z.signum()
            });
            // A mark's centre, which decides for it, may be this far away.
            let reach = if marks > 0 { WIDTH + BLUR } else { 2.0 * BLUR };
            let slope = -normal.truncate() / normal.z;
            let depth = a.z + slope.dot(at - a.truncate());
            match DVec3::from(insets).min_element() {
                inset if inset < -reach => {}
                inset if inset < reach => return None,
                _ => hits.push(([-reach, reach].map(|it| depth + it * slope.length()), color)),
            }
        }
        hits.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        if hits
            .windows(2)
            .any(|pair| pair[1].0[0] - pair[0].0[1] <= 1.0)
        {
            return None;
        }
        let over = |under: [f32; 3], (_, top): &([f64; 2], Color)| {
            [0, 1, 2].map(|k| under[k] + (top.to_array()[k] - under[k]) * top.a)
        };
        Some((hits.iter().fold([1.0; 3], over), marks))
    }

    /// The pixels of a picture that can be judged and are wrong.
    fn wrong_pixels(&self, picture: &[u8]) -> Vec<DVec2> {
        let (mut wrong, mut crossings) = (Vec::new(), 0);
        for pixel in (0..SIDE * SIDE).step_by(11) {
            let at = DVec2::new((pixel % SIDE).into(), (pixel / SIDE).into()) + 0.5;
            if let Some((expected, marks)) = self.judge(at) {
                crossings += usize::from(marks > 1);
                let found = &picture[4 * pixel as usize..];
                let differs = |k: usize| (f32::from(found[k]) - 255.0 * expected[k]).abs() > 4.0;
                wrong.extend((0..3).any(differs).then_some(at));
            }
        }
        assert!(crossings >= 12, "only {crossings} crossings were judged");
        wrong
    }

    fn figure(&self) -> Figure {
        Figure::new(
            &self.drawing(),
            &from_above(),
            &FigureOptions::new(SIDE, SIDE),
        )
        .unwrap()
    }

    #[track_caller]
    fn assert_in_order(&self) {
        let pixels = paint(
            &self.drawing(),
            &from_above(),
            &RasterOptions::new(SIDE, SIDE),
        );
        assert_eq!(self.wrong_pixels(pixels.unwrap().rgba()), [], "in pixels");

        // Where a translucent line is parted, its two ends each cover a part of the pixels between them.
        let figure = self.figure();
        let translucent = strokes(&figure).filter(|path| path.stroke.unwrap().color.a < 1.0);
        let ends = Vec::from_iter(translucent.flat_map(|path| &path.contours).flat_map(|it| {
            let last = it.points.len() - 1;
            [[0, 1], [last, last - 1]].map(|end| end.map(|k| DVec2::from(it.points[k])))
        }));
        let is_on_a_seam = |at: &DVec2| {
            let is_across =
                |[end, inner]: &[DVec2; 2]| (inner - end).normalize().dot(at - end).abs() < BLUR;
            ends.iter()
                .any(|it| it[0].distance(*at) < WIDTH / 2.0 && is_across(it))
        };
        let mut wrong = self.wrong_pixels(resvg_picture(&figure).data());
        wrong.retain(|at| !is_on_a_seam(at));
        assert_eq!(wrong, [], "in SVG");
    }
}

#[test]
fn a_network_is_in_order() {
    for opacity in [1.0, 0.6] {
        Crowd::network(150, opacity).assert_in_order();
        Crowd::network(150, opacity).among_faces().assert_in_order();
    }
}

#[test]
fn curves_are_in_order() {
    for opacity in [1.0, 0.6] {
        Crowd::curves(opacity).among_faces().assert_in_order();
    }
}

#[test]
fn a_wireframe_with_a_scatter_is_in_order() {
    let markers = Crowd::network(600, 0.6).markers;
    Crowd {
        markers,
        ..Crowd::wireframe()
    }
    .assert_in_order();
}

#[test]
fn the_judge_fails_a_shuffled_figure() {
    let crowd = Crowd::network(150, 1.0);
    let figure = crowd.figure();
    let mut items = Vec::from_iter(0..figure.items().len());
    items.sort_by_key(|item| item * 7919 % 1009);
    let items = String::from_iter(items.into_iter().map(|item| figure.item_to_svg(item)));
    let svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{SIDE}" height="{SIDE}">{items}</svg>"#
    );
    let tree = usvg::Tree::from_str(&svg, &Default::default(), &Default::default()).unwrap();
    let mut pixels = tiny_skia::Pixmap::new(SIDE, SIDE).unwrap();
    pixels.fill(tiny_skia::Color::WHITE);
    resvg::render(
        &tree,
        tiny_skia::Transform::identity(),
        &mut pixels.as_mut(),
    );
    assert!(crowd.wrong_pixels(pixels.data()).len() > 30);
}
