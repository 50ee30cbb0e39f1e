//! Draws a figure's SVG with resvg, and compares that with our own raster picture.
//! The benchmarks use this too.

use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{Camera, Drawing, RasterOptions, Shading, paint};
use resvg::{tiny_skia, usvg};

pub(crate) fn resvg_picture(figure: &Figure) -> tiny_skia::Pixmap {
    let (options, resolvers) = (usvg::Options::default(), usvg::Resolvers::default());
    let tree = usvg::Tree::from_str(&figure.to_svg(), &options, &resolvers).unwrap();
    let [width, height] = figure.size();
    let mut pixmap = tiny_skia::Pixmap::new(width, height).unwrap();
    resvg::render(
        &tree,
        tiny_skia::Transform::identity(),
        &mut pixmap.as_mut(),
    );
    pixmap
}

/// How an SVG differs from the anti-aliased, flat-shaded raster picture, by each pixel's worst channel.
#[derive(Debug)]
pub(crate) struct Difference {
    /// In 255ths.
    pub(crate) mean: f64,
    /// The percentage of pixels that are off by more than 16/255.
    pub(crate) percent_off: f64,
}

impl Difference {
    pub(crate) fn of(drawing: &Drawing, camera: &Camera, side: u32) -> Self {
        let figure = Figure::new(drawing, camera, &FigureOptions::new(side, side)).unwrap();
        let mut options = RasterOptions::new(side, side);
        options.shading = Shading::Flat;
        let (raster, vector) = (
            paint(drawing, camera, &options).unwrap(),
            resvg_picture(&figure),
        );
        let (mut sum, mut off) = (0.0, 0.0);
        for (ours, theirs) in raster.rgba().chunks(4).zip(vector.data().chunks(4)) {
            let worst = (0..4).map(|k| ours[k].abs_diff(theirs[k])).fold(0, u8::max);
            sum += f64::from(worst);
            off += f64::from(worst > 16);
        }
        let pixels = f64::from(side).powi(2);
        Self {
            mean: sum / pixels,
            percent_off: 100.0 * off / pixels,
        }
    }

    pub(crate) fn is_small(&self) -> bool {
        self.mean <= 1.0 && self.percent_off <= 0.5
    }
}
