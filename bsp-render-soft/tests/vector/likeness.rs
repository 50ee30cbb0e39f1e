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

/// How an SVG differs from the anti-aliased raster picture, by each pixel's worst channel.
#[derive(Debug)]
pub(crate) struct Difference {
    /// In 255ths.
    pub(crate) mean: f64,
    /// The percentage of pixels that are off by more than 16/255.
    pub(crate) percent_off: f64,
    /// The most by which a pixel is lighter or darker than all the raster's around it, as a seam is.
    pub(crate) seam: u8,
}

impl Difference {
    pub(crate) fn of(drawing: &Drawing, camera: &Camera, side: u32) -> Self {
        Self::shaded(drawing, camera, side, Shading::Smooth)
    }

    pub(crate) fn shaded(drawing: &Drawing, camera: &Camera, side: u32, shading: Shading) -> Self {
        let mut options = FigureOptions::new(side, side);
        options.shading = shading;
        let figure = Figure::new(drawing, camera, &options).unwrap();
        let mut options = RasterOptions::new(side, side);
        options.shading = shading;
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
        let (ours, row) = (raster.rgba(), 4 * side as usize);
        let overshoot = |at: usize| {
            let around = [at - row, at, at + row].map(|at| [at - 4, at, at + 4].map(|at| ours[at]));
            let (around, own) = (around.as_flattened().iter(), vector.data()[at]);
            own.abs_diff(own.clamp(*around.clone().min().unwrap(), *around.max().unwrap()))
        };
        let pixels = f64::from(side).powi(2);
        Self {
            mean: sum / pixels,
            percent_off: 100.0 * off / pixels,
            seam: (row + 4..ours.len() - row - 4)
                .map(overshoot)
                .fold(0, u8::max),
        }
    }

    pub(crate) fn is_small(&self) -> bool {
        self.mean <= 1.0 && self.percent_off <= 0.5
    }
}
