//! Colours that vary across a face or along a line.

use bsp_geom::glam::DVec3;
use bsp_geom::shapes;
use bsp_render_soft::model::{Geometry, Model};
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{
    AlphaMode, Camera, Color, Drawing, Material, PointStyle, Shading, Stage, Texture,
};

use crate::likeness::Difference;
use crate::scene::*;

const GREEN: Color = Color::rgb(0.0, 1.0, 0.0);

fn camera() -> Camera {
    perspective_from([3.0, -5.0, 4.0])
}

/// The drawing of some geometry in `material`, with a translucent pin through it that cuts it.
fn pierced(material: Material, geometry: impl FnOnce(&mut Model) -> Geometry) -> Drawing {
    let mut model = Model::default();
    model.add_material(material);
    let geometry = geometry(&mut model);
    model.show(geometry);
    let glass = model.add_material(Material::unlit(Color::rgba(0.5, 0.5, 0.5, 0.1)));
    model.show(Geometry::from_shape(&shapes::cylinder(0.4, 3.0, 12), glass));
    let mut drawing = Drawing::default();
    let mut stage = Stage::new(vec![model], &Default::default()).unwrap();
    stage.order(camera().view()).unwrap().fill(&mut drawing);
    drawing
}

fn square(colors: [Color; 4]) -> Geometry {
    let uvs = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let mut square = Geometry::new(&uvs.map(|[u, v]| [5.0 * u - 2.5, 5.0 * v - 2.5, 0.1_f32]));
    (square.colors, square.uvs) = (colors.into(), uvs.into());
    square.triangles(Default::default(), &[0, 1, 2, 0, 2, 3]);
    square
}

fn textured(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Material {
    let texels = (0..width * height).flat_map(|k| texel(k % width, k / width));
    let mut material = Material::unlit(Color::WHITE);
    material.texture = Some(Texture::new(width, height, &Vec::from_iter(texels)).unwrap());
    material
}

#[track_caller]
fn assert_like_the_raster(drawing: &Drawing) -> Difference {
    let difference = Difference::of(drawing, &camera(), SIDE);
    assert!(difference.is_small(), "{difference:?}");
    difference
}

#[test]
fn vertex_colors_make_a_gradient_that_shows_no_cut() {
    let opaque = [RED, GREEN, BLUE, Color::rgb(1.0, 1.0, 0.0)];
    let fading = [RED, GREEN.with_alpha(0.0), BLUE.with_alpha(0.5), RED];
    for (colors, opacity) in [(opaque, 1.0), (opaque, 0.8), (fading, 1.0)] {
        let material = Material::unlit(Color::WHITE.with_alpha(opacity));
        let difference = assert_like_the_raster(&pierced(material, |_| square(colors)));
        assert!(difference.seam <= 12, "{difference:?} at {opacity}");
    }
}

#[test]
fn a_color_map_that_is_given_as_a_texture_keeps_its_colors() {
    let map = textured(256, 1, |x, _| {
        [x as u8, (x * (255 - x) / 64) as u8, 255 - x as u8, 255]
    });
    assert_like_the_raster(&pierced(map, |_| {
        let mut wave = shapes::height_field([2.5; 2], [20; 2], |x, z| x.sin() * z.cos());
        (wave.positions.iter_mut()).for_each(|it| *it = DVec3::new(it.x, it.z, it.y));
        let mut surface = Geometry::from_shape(&wave, Default::default());
        surface.uvs = Vec::from_iter(
            wave.positions
                .iter()
                .map(|it| [0.5 + 0.49 * it.z as f32, 0.5]),
        );
        surface
    }));
}

#[test]
fn a_texture_keeps_its_fine_lines_and_its_cut_outs() {
    let mut ruled = textured(128, 128, |x, y| match (x % 37, y) {
        (9, _) => [0, 0, 0, 255],
        (_, 40..70) if x > 90 => [200, 220, 255, 0],
        _ => [200, 220, 255, 255],
    });
    for alpha_mode in [AlphaMode::Opaque, AlphaMode::Mask { cutoff: 0.5 }] {
        ruled.alpha_mode = alpha_mode;
        let drawing = pierced(ruled.clone(), |_| square([Color::WHITE; 4]));
        // Without the lines the mean would be over 2.
        let difference = Difference::of(&drawing, &camera(), SIDE);
        assert!(difference.mean <= 0.5, "{difference:?}");
    }
}

#[test]
fn smooth_shading_is_smooth_and_flat_shading_is_smaller() {
    let ball = |_: &mut Model| {
        Geometry::from_shape(&shapes::sphere(2.5, 12, 6), Default::default()).smoothed()
    };
    let drawing = pierced(Material::default(), ball);
    assert_like_the_raster(&drawing);
    let [smooth, flat] = [Shading::Smooth, Shading::Flat].map(|shading| {
        let mut options = FigureOptions::new(SIDE, SIDE);
        options.shading = shading;
        Figure::new(&drawing, &camera(), &options).unwrap()
    });
    assert!(!flat.to_svg().contains("Gradient") && 4 * flat.to_svg().len() < smooth.to_svg().len());
    #[cfg(feature = "pdf")]
    assert_eq!(
        [smooth, flat].map(|it| String::from_utf8_lossy(&it.to_pdf()).contains("/ShadingType 4")),
        [true, false]
    );
}

#[test]
fn a_line_changes_color_along_it_and_a_billboard_shows_its_texture() {
    let mut sprite = textured(8, 8, |x, y| [32 * x as u8, 32 * y as u8, 0, 255]);
    sprite.point_style = PointStyle::Billboard {
        width: 2.0,
        height: 1.5,
    };
    let mut pen = Material::unlit(Color::WHITE);
    pen.line_width = 20.0;
    assert_like_the_raster(&pierced(pen, |model| {
        let mut marks = Geometry::new(&[[-2.0, -2.0, 0.0], [3.0, 0.0, 0.0], [0.0, 0.0, 2.0]]);
        marks.colors = vec![RED, GREEN, Color::WHITE];
        marks
            .polyline(Default::default(), &[0, 1])
            .point(model.add_material(sprite), 2);
        marks
    }));
}
