//! The fill rule, anti-aliasing, the background and the limits on size.

use bsp_render_soft::{Color, Drawing, Painter, RasterError, RasterOptions, paint};
use bsp_tree::BuildOptions;

use crate::scene::*;

const SMOKE: Color = Color::rgba(0.0, 0.0, 0.0, 0.5);

/// A square of two triangles whose diagonal runs through pixel centres, cut by unseen panes.
fn cut_square(panes: u32) -> Scene {
    let [a, b, c, d] = square(2.0, 0.0);
    let square = Scene::default()
        .with(SMOKE, [a, b, c])
        .with(SMOKE, [a, c, d]);
    (0..panes).map(f64::from).fold(square, |scene, pane| {
        let [x0, y0, x1, y1] = [1.3, 2.1, 3.7, 5.9].map(|rate| 2.5 * (rate * (pane + 1.0)).sin());
        scene.with(
            Color::TRANSPARENT,
            [[x0, y0, -1.0], [x1, y1, -1.0], [x1, y1, 1.0], [x0, y0, 1.0]],
        )
    })
}

#[test]
fn every_inner_pixel_is_blended_exactly_once_with_and_without_cuts() {
    // The second camera is so close that the square is clipped on every side.
    for (camera, inner) in [
        (from_above(5.0), 20..180),
        (looking([0.3, -0.2, 0.7], [0.0; 3], 80.0), 0..SIDE),
    ] {
        for (panes, seed, antialias) in [
            (0, 0, true),
            (0, 0, false),
            (25, 1, true),
            (25, 2, true),
            (25, 3, false),
        ] {
            let drawing = cut_square(panes).drawing(&camera, &BuildOptions::shuffled(seed));
            let cut = drawing
                .shapes()
                .filter(|shape| shape.source.primitive.0 < 2)
                .count()
                > 2;
            assert_eq!(cut, panes > 0);
            let mut options = RasterOptions::new(SIDE, SIDE);
            options.antialias = antialias;
            let image = paint(&drawing, &camera, &options).unwrap();
            for (index, &pixel) in (0..).zip(image.pixels()) {
                let inside = inner.contains(&(index % SIDE)) && inner.contains(&(index / SIDE));
                assert_eq!(pixel[0], if inside { 128 } else { 255 }, "pixel {index}");
            }
        }
    }
}

#[test]
fn an_edge_pixel_takes_the_share_that_is_covered() {
    let camera = from_above(4.0);
    let scene = Scene::default().with(Color::BLACK, quad([-3.0, 0.25], [-3.0, 3.0], |_, _| 0.0));
    let drawing = scene.drawing(&camera, &BuildOptions::default());
    let mut options = RasterOptions::new(4, 4);
    let row =
        |options: &RasterOptions| paint(&drawing, &camera, options).unwrap().pixels()[..4].to_vec();
    assert_eq!(
        row(&options)
            .iter()
            .map(|pixel| pixel[0])
            .collect::<Vec<_>>(),
        [0, 0, 191, 255]
    );
    options.background = Color::TRANSPARENT;
    assert_eq!(
        row(&options)
            .iter()
            .map(|pixel| pixel[3])
            .collect::<Vec<_>>(),
        [255, 255, 64, 0]
    );
    options.antialias = false;
    assert_eq!(
        row(&options)
            .iter()
            .map(|pixel| pixel[3])
            .collect::<Vec<_>>(),
        [255, 255, 0, 0]
    );
}

#[test]
fn a_transparent_background_keeps_colors_unpremultiplied() {
    let camera = from_above(4.0);
    let scene = Scene::default()
        .with(RED, square(1.0, 0.0))
        .with(BLUE, square(1.0, 1.0));
    let mut options = RasterOptions::new(8, 8);
    options.background = Color::TRANSPARENT;
    let image = paint(
        &scene.drawing(&camera, &BuildOptions::default()),
        &camera,
        &options,
    )
    .unwrap();
    assert_eq!(image.color(4, 4).unwrap().to_rgba8(), [85, 0, 170, 191]);
    assert_eq!(image.color(0, 0), Some(Color::TRANSPARENT));
    assert_eq!(image.color(8, 0), None);
}

#[test]
fn a_reused_painter_keeps_nothing_of_the_last_picture() {
    let (camera, mut painter) = (from_above(5.0), Painter::default());
    for (panes, width, height) in [(20, 90, 70), (0, 33, 17), (5, 1, 1), (3, 64, 100)] {
        let drawing = cut_square(panes).drawing(&camera, &BuildOptions::default());
        let options = RasterOptions::new(width, height);
        assert_eq!(
            painter.paint(&drawing, &camera, &options),
            paint(&drawing, &camera, &options)
                .as_ref()
                .map_err(|error| *error)
        );
    }
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let refusal =
        |options: RasterOptions| paint(&Drawing::default(), &from_above(1.0), &options).err();
    assert!(matches!(
        refusal(RasterOptions::new(0, 10)),
        Some(RasterError::Side { .. })
    ));
    assert!(matches!(
        refusal(RasterOptions::new(u32::MAX, 1)),
        Some(RasterError::Side { .. })
    ));
    let message = refusal(RasterOptions::new(60_000, 60_000))
        .unwrap()
        .to_string();
    assert_eq!(
        message,
        "the image size 60000x60000 is over the limit of 134217728 pixels"
    );
    let mut options = RasterOptions::new(10, 10);
    options.max_pixels = 100;
    assert_eq!(refusal(options), None);
    options.max_pixels = 99;
    assert!(refusal(options).is_some());
}
