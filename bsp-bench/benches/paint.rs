//! The raster painter beside tiny-skia, and the aquarium's frame rate, at 1280 by 720.
//!
//! `BSP_PAINT_MODEL=FILE cargo bench -p bsp-bench --bench paint` paints that model at opacity 0.4;
//! without the variable it paints a generated torus. Both painters fill the same flat-shaded
//! fragments with 4 by 4 anti-aliasing. tiny-skia's paths and colours are made beforehand, while our
//! time includes projecting and lighting.

use std::env;
use std::time::Duration;

use bsp_geom::glam::DVec3;
use bsp_geom::shapes;
use bsp_render_soft::import;
use bsp_render_soft::model::{Geometry, Model};
use bsp_render_soft::{
    Camera, Demo, Drawing, Framing, Material, Painter, RasterOptions, Shading, Stage, StageOptions,
};
use criterion::Criterion;
use rayon::ThreadPool;
use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Transform};

const WIDTH: u32 = 1280;
const HEIGHT: u32 = 720;

fn model() -> Model {
    if let Some(path) = env::var_os("BSP_PAINT_MODEL") {
        let imported = import::load(path, &import::Options::default());
        return imported.unwrap_or_else(|error| panic!("{error}")).model;
    }
    let mut model = Model::default();
    let material = model.add_material(Material::default());
    model.show(Geometry::from_shape(
        &shapes::torus(1.0, 0.45, 280, 125),
        material,
    ));
    model
}

fn translucent_drawing() -> (Drawing, Camera) {
    let mut stage = Stage::new(vec![model()], &StageOptions::default()).unwrap();
    let framing = Framing::default().direction(DVec3::new(-0.3, -0.4, -1.0));
    let camera = framing
        .camera(stage.bounds(), f64::from(WIDTH) / f64::from(HEIGHT))
        .unwrap();
    let mut drawing = Drawing::default();
    stage.order(camera.view()).unwrap().fill(&mut drawing);
    for material in drawing.materials_mut() {
        material.opacity = 0.4;
    }
    (drawing, camera)
}

fn skia_paths(drawing: &Drawing, camera: &Camera) -> Vec<(Path, Paint<'static>)> {
    let viewport = camera.viewport(WIDTH, HEIGHT);
    let paths = drawing.shapes().filter_map(|shape| {
        let mut corners = Vec::new();
        viewport.clip_polygon(shape.vertices, &mut corners);
        let mut corners = corners.iter().map(|corner| corner.position.as_vec2());
        let (mut path, first) = (PathBuilder::new(), corners.next()?);
        path.move_to(first.x, first.y);
        corners.for_each(|corner| path.line_to(corner.x, corner.y));
        path.close();
        let (mut paint, [r, g, b, a]) = (Paint::default(), shape.flat_color(camera)?.to_rgba8());
        paint.set_color_rgba8(r, g, b, a);
        paint.anti_alias = true;
        Some((path.finish()?, paint))
    });
    paths.collect()
}

fn pools() -> [(&'static str, ThreadPool); 2] {
    let pool = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
    };
    [("one thread", pool(1)), ("all threads", pool(0))]
}

fn translucent_model(criterion: &mut Criterion) {
    let (drawing, camera) = translucent_drawing();
    println!("{} fragments", drawing.len());
    let mut group = criterion.benchmark_group("translucent model");

    let paths = skia_paths(&drawing, &camera);
    let mut pixmap = Pixmap::new(WIDTH, HEIGHT).unwrap();
    group.bench_function("tiny-skia", |bencher| {
        bencher.iter(|| {
            pixmap.fill(tiny_skia::Color::WHITE);
            for (path, paint) in &paths {
                pixmap.fill_path(path, paint, FillRule::Winding, Transform::identity(), None);
            }
        });
    });

    let (mut painter, mut options) = (Painter::default(), RasterOptions::new(WIDTH, HEIGHT));
    options.shading = Shading::Flat;
    for (name, pool) in pools() {
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                pool.install(|| painter.paint(&drawing, &camera, &options).unwrap().width())
            });
        });
    }
}

/// A whole frame: moving the objects, ordering them exactly, and painting with anti-aliasing.
fn aquarium(criterion: &mut Criterion) {
    let mut stage = Stage::new(vec![Demo::Aquarium.model()], &StageOptions::default()).unwrap();
    let (camera, options) = (Demo::Aquarium.camera(), RasterOptions::new(WIDTH, HEIGHT));
    let (mut painter, mut drawing, mut time) = (Painter::default(), Drawing::default(), 0.0);
    let mut frame = || {
        time = (time + 1.0 / 30.0) % stage.duration();
        stage.set_time(time).unwrap();
        stage.order(camera.view()).unwrap().fill(&mut drawing);
        painter.paint(&drawing, &camera, &options).unwrap().width()
    };
    let mut group = criterion.benchmark_group("aquarium frame");
    for (name, pool) in pools() {
        group.bench_function(name, |bencher| bencher.iter(|| pool.install(&mut frame)));
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    translucent_model(&mut criterion);
    aquarium(&mut criterion);
    criterion.final_summary();
}
