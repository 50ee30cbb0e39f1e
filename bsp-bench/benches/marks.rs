//! Pictures of lines and markers, beside tiny-skia drawing the same in no order, on one thread.
//!
//! `cargo bench -p bsp-bench --bench marks [-- NAME...]` prints a row for each scene at two sizes, in one
//! colour and in ten. Both sides start from points in space and end with pixels, so our time includes the
//! tree of any faces. tiny-skia gets one path for each polyline, marker and face.

use std::f64::consts::TAU;
use std::hint::black_box;
use std::time::Instant;

use bsp_geom::glam::DVec3;
use bsp_geom::shapes::{self, Shape};
use bsp_render_soft::model::{Geometry, Model};
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{
    Camera, Color, Drawing, Material, Projection, RasterOptions, Stage, StageOptions, paint,
};
use fastrand::Rng;
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Stroke, Transform};

const WIDTH: u32 = 800;
const HEIGHT: u32 = 600;

/// Faces, polylines and markers, within about 1 of the origin.
#[derive(Default)]
struct Plot {
    faces: Option<(Shape, Color)>,
    lines: Vec<Vec<DVec3>>,
    points: Vec<DVec3>,
    translucent: bool,
}

fn scattered(count: usize) -> Vec<DVec3> {
    let mut random = Rng::with_seed(1);
    let point = |_| DVec3::from([(); 3].map(|()| random.f64() * 1.6 - 0.8));
    (0..count).map(point).collect()
}

fn network(edges: usize) -> Plot {
    let (points, mut random) = (scattered(edges / 4), Rng::with_seed(2));
    let edge = |_| Vec::from([(); 2].map(|()| points[random.usize(..points.len())]));
    Plot {
        lines: (0..edges).map(edge).collect(),
        points,
        ..Plot::default()
    }
}

fn faint_network(edges: usize) -> Plot {
    Plot {
        translucent: true,
        ..network(edges)
    }
}

fn curve(segments: usize) -> Plot {
    let at = |step: usize| {
        let angle = TAU * step as f64 / segments as f64;
        DVec3::new(
            (31.0 * angle).sin(),
            0.5 * (47.0 * angle).sin(),
            (23.0 * angle).cos(),
        )
    };
    let tenth = |part: usize| {
        (part * segments / 10..=(part + 1) * segments / 10)
            .map(at)
            .collect()
    };
    Plot {
        lines: (0..10).map(tenth).collect(),
        ..Plot::default()
    }
}

fn curve_through_glass(segments: usize) -> Plot {
    Plot {
        faces: Some((
            shapes::torus(0.7, 0.3, 125, 80),
            Color::rgba(0.2, 0.5, 1.0, 0.4),
        )),
        ..curve(segments)
    }
}

fn streamlines(segments: usize) -> Plot {
    let onward = |&point: &DVec3| {
        let [x, y, z] = (point * 3.0).to_array();
        Some(point + DVec3::new(z.sin() + y.cos(), x.sin() + z.cos(), y.sin() + x.cos()) * 0.005)
    };
    let line = |seed| {
        std::iter::successors(Some(seed), onward)
            .take(101)
            .collect()
    };
    Plot {
        lines: scattered(segments / 100).into_iter().map(line).collect(),
        ..Plot::default()
    }
}

fn edged_scan(edges: usize) -> Plot {
    let side = (edges as f64 / 6.0).sqrt() as u32;
    let mut scan = shapes::sphere(1.0, 2 * side, side);
    for point in &mut scan.positions {
        *point *= 0.9 + 0.1 * (7.0 * point.x).sin() * (5.0 * point.y).sin() * (6.0 * point.z).cos();
    }
    let sides = scan
        .indices
        .chunks(3)
        .flat_map(|it| [0, 1, 2].map(|k| [it[k], it[(k + 1) % 3]]));
    let line = |ends: [u32; 2]| Vec::from(ends.map(|end| scan.positions[end as usize]));
    Plot {
        lines: sides.filter(|[from, to]| from < to).map(line).collect(),
        faces: Some((scan, Color::rgb(0.8, 0.8, 0.7))),
        ..Plot::default()
    }
}

fn wireframe(edges: usize) -> Plot {
    Plot {
        faces: None,
        ..edged_scan(edges)
    }
}

fn scatter(markers: usize) -> Plot {
    Plot {
        points: scattered(markers),
        translucent: true,
        ..Plot::default()
    }
}

/// What both sides are given.
struct Job {
    plot: Plot,
    /// Lines take these in turn, as do markers. With one, the markers of a network are red.
    pens: Vec<Material>,
    markers: Vec<Material>,
    camera: Camera,
}

impl Job {
    fn new(plot: Plot, colors: u8) -> Self {
        let opacity = if plot.translucent { 0.5 } else { 1.0 };
        let palette = |red: u8| {
            let color = |k: u8| Color::from_rgba8([red, k * 25, k.wrapping_mul(90), 0]);
            Vec::from_iter((0..colors).map(|k| Material::unlit(color(k).with_alpha(opacity))))
        };
        let lens = Projection::Perspective { fov_degrees: 35.0 };
        Self {
            pens: palette(0),
            markers: palette(255),
            camera: Camera::new([1.5, 2.0, 3.5], DVec3::ZERO, DVec3::Y, lens).unwrap(),
            plot,
        }
    }

    fn drawing(&self) -> Drawing {
        let (
            Plot {
                faces,
                lines,
                points,
                ..
            },
            mut model,
        ) = (&self.plot, Model::default());
        if let Some((shape, color)) = faces {
            let material = model.add_material(Material::new(*color));
            model.show(Geometry::from_shape(shape, material));
        }
        let [pens, markers] = [&self.pens, &self.markers]
            .map(|all| Vec::from_iter(all.iter().map(|it| model.add_material(it.clone()))));
        let mut marks = Geometry::new(&Vec::from_iter(
            lines.iter().flatten().chain(points).copied(),
        ));
        let mut vertices = 0..;
        for (line, &pen) in lines.iter().zip(pens.iter().cycle()) {
            marks.polyline(pen, &Vec::from_iter(vertices.by_ref().take(line.len())));
        }
        for (vertex, &marker) in vertices.take(points.len()).zip(markers.iter().cycle()) {
            marks.point(marker, vertex);
        }
        model.show(marks);
        let mut stage = Stage::new(vec![model], &StageOptions::default()).unwrap();
        let mut drawing = Drawing::default();
        stage.order(self.camera.view()).unwrap().fill(&mut drawing);
        drawing
    }

    fn pixels(&self) {
        let options = RasterOptions::new(WIDTH, HEIGHT);
        black_box(paint(&self.drawing(), &self.camera, &options).unwrap());
    }

    fn svg(&self) -> usize {
        let options = FigureOptions::new(WIDTH, HEIGHT);
        let figure = Figure::new(&self.drawing(), &self.camera, &options);
        figure.unwrap().to_svg().len()
    }

    fn tiny_skia(&self) {
        let (viewport, none) = (self.camera.viewport(WIDTH, HEIGHT), Transform::identity());
        let at = |point: DVec3| viewport.project(point).unwrap().position.as_vec2();
        let path = |points: &[DVec3]| {
            let mut path = PathBuilder::new();
            path.move_to(at(points[0]).x, at(points[0]).y);
            (points[1..].iter().map(|&it| at(it))).for_each(|it| path.line_to(it.x, it.y));
            path.finish().unwrap()
        };
        let ink = |color: Color| {
            let (mut ink, [r, g, b, a]) = (Paint::default(), color.to_rgba8());
            ink.set_color_rgba8(r, g, b, a);
            ink
        };
        let mut pixels = Pixmap::new(WIDTH, HEIGHT).unwrap();
        pixels.fill(tiny_skia::Color::WHITE);
        if let Some((shape, color)) = &self.plot.faces {
            for face in shape.indices.as_chunks::<3>().0 {
                let face = path(&face.map(|corner| shape.positions[corner as usize]));
                pixels.fill_path(&face, &ink(*color), FillRule::Winding, none, None);
            }
        }
        let stroke = Stroke {
            width: self.pens[0].line_width as f32,
            line_cap: if self.plot.translucent {
                LineCap::Butt
            } else {
                LineCap::Round
            },
            line_join: LineJoin::Round,
            ..Stroke::default()
        };
        for (line, pen) in self.plot.lines.iter().zip(self.pens.iter().cycle()) {
            pixels.stroke_path(&path(line), &ink(pen.color), &stroke, none, None);
        }
        for (&point, marker) in self.plot.points.iter().zip(self.markers.iter().cycle()) {
            let disc = PathBuilder::from_circle(at(point).x, at(point).y, 2.0).unwrap();
            pixels.fill_path(&disc, &ink(marker.color), FillRule::Winding, none, None);
        }
        black_box(pixels);
    }
}

/// The least milliseconds of up to three runs, of which there are fewer if they are long.
fn time(mut work: impl FnMut()) -> f64 {
    let (start, mut least) = (Instant::now(), f64::INFINITY);
    for _ in (0..3).take_while(|_| start.elapsed().as_secs_f64() < 0.5) {
        let run = Instant::now();
        work();
        least = least.min(run.elapsed().as_secs_f64() * 1e3);
    }
    least
}

type Generator = fn(usize) -> Plot;

const SCENES: [(&str, Generator, usize); 8] = [
    ("network", network, 2_200),
    ("faint-network", faint_network, 2_200),
    ("curve", curve, 35_000),
    ("curve-through-glass", curve_through_glass, 35_000),
    ("streamlines", streamlines, 20_000),
    ("wireframe", wireframe, 15_000),
    ("edged-scan", edged_scan, 15_000),
    ("scatter", scatter, 20_000),
];

fn main() {
    let names = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')));
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1);
    one_thread.build_global().unwrap();
    println!(
        "| scene | marks | colours | pixels, ms | over tiny-skia | over a tenth of the marks | SVG, ms | SVG, MB |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (name, plot, few) in SCENES {
        for colors in [1, 10]
            .into_iter()
            .filter(|_| names.is_empty() || names.iter().any(|it| it == name))
        {
            let [small, large] = [few, 10 * few].map(|count| Job::new(plot(count), colors));
            let [tenth, ours] = [&small, &large].map(|job| time(|| job.pixels()));
            let [small_peer, peer] = [&small, &large].map(|job| time(|| job.tiny_skia()));
            let mut bytes = 0;
            let svg = time(|| bytes = large.svg());
            println!(
                "| {name} | {} | {colors} | {ours:.0} | {:.2} ({:.2}) | {:.1} | {svg:.0} | {:.1} |",
                10 * few,
                ours / peer,
                tenth / small_peer,
                ours / tenth,
                bytes as f64 / 1e6
            );
        }
    }
}
