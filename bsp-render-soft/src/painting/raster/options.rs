//! What a caller chooses about a raster picture, and why one is refused.

use crate::painting::marks::{HiddenLines, MarkOptions, Outline};
use crate::painting::vector::FigureError;
use crate::setters::setters;
use crate::{Color, Shading};

/// The longest side, in pixels, that the fixed-point coordinates hold.
const LONGEST_SIDE: u32 = 1 << 16;

/// A way to see how a drawing was put together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugView {
    /// Each fragment has a colour of its own, which it keeps as the camera moves.
    Fragments,
    /// Colours run from blue, for the first shape painted, through green to red for the last.
    Order,
    /// Edges made by cuts are traced in red.
    Cuts,
    /// The outlines of the drawing's container spheres are traced over the picture.
    Containers,
}

/// The size and look of a raster picture.
///
/// ```
/// use bsp_render_soft::{Color, RasterOptions};
///
/// let icon = RasterOptions::new(64, 64).background(Color::TRANSPARENT);
/// assert!(icon.antialias);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RasterOptions {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// White by default. It may be translucent, or [`Color::TRANSPARENT`].
    pub background: Color,
    /// Whether edges are found at 4 by 4 points in each pixel, as they are by default, or only at
    /// its centre. Each point keeps its own colour, so neighbours meet without a seam.
    pub antialias: bool,
    /// Smooth by default.
    pub shading: Shading,
    /// Lines and markers that are within this many pixels' depth behind a surface are shown on it.
    /// 0 by default. A curve that was sampled from a surface's formula, and so dips under its
    /// facets, needs about 2.
    pub lift: f64,
    /// None by default.
    pub outline: Option<Outline>,
    /// Removed by default.
    pub hidden_lines: HiddenLines,
    /// Whether faces go unpainted, though opaque ones still hide lines. Without an
    /// [`outline`](Self::outline), the default one is stroked.
    pub lines_only: bool,
    /// None by default.
    pub debug_view: Option<DebugView>,
    /// The largest picture that is not refused: by default 2^27 pixels, which take 512 MiB.
    pub max_pixels: u64,
}

impl Default for RasterOptions {
    /// 800 by 600 pixels.
    fn default() -> Self {
        Self::new(800, 600)
    }
}

setters!(RasterOptions {
    background: Color,
    antialias: bool,
    shading: Shading,
    lift: f64,
    outline: impl Into<Option<Outline>>,
    hidden_lines: HiddenLines,
    lines_only: bool,
    debug_view: impl Into<Option<DebugView>>,
    max_pixels: u64,
});

impl RasterOptions {
    /// The defaults for a picture of the given size.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            background: Color::WHITE,
            antialias: true,
            shading: Shading::Smooth,
            lift: 0.0,
            outline: None,
            hidden_lines: HiddenLines::Removed,
            lines_only: false,
            debug_view: None,
            max_pixels: 1 << 27,
        }
    }

    /// Checks the options, as painting does, so that a program can refuse them before any other work.
    ///
    /// # Errors
    /// If a side, the lift or the outline is out of range, or there are more pixels than `max_pixels`.
    pub fn validate(&self) -> Result<(), RasterError> {
        let Self { width, height, .. } = *self;
        let limit = self.max_pixels.min(isize::MAX as u64 / 4);
        if width.min(height) == 0 || width.max(height) > LONGEST_SIDE {
            Err(RasterError::Side { width, height })
        } else if u64::from(width) * u64::from(height) > limit {
            Err(RasterError::TooManyPixels {
                width,
                height,
                limit,
            })
        } else if !(self.lift >= 0.0 && self.lift.is_finite()) {
            Err(RasterError::Lift)
        } else {
            Ok(self.outline.iter().try_for_each(Outline::validate)?)
        }
    }

    pub(super) fn for_marks(&self) -> MarkOptions {
        MarkOptions {
            lift: self.lift,
            shading: self.shading,
            outline: Outline::drawn(self.outline, self.lines_only),
            hidden_lines: self.hidden_lines,
            lines_only: self.lines_only,
        }
    }
}

/// Why a picture was not painted.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RasterError {
    /// A side is 0, or longer than 65,536 pixels.
    #[error(
        "the image size {width}x{height} is out of range: the limit is 1 to {LONGEST_SIDE} pixels a side"
    )]
    Side {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
    },
    /// The picture is past [`RasterOptions::max_pixels`].
    #[error("the image size {width}x{height} is over the limit of {limit} pixels")]
    TooManyPixels {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
        /// The limit in force.
        limit: u64,
    },
    /// [`RasterOptions::lift`] is negative or not finite.
    #[error("the lift must be a finite number of pixels, and not negative")]
    Lift,
    /// [`RasterOptions::outline`] is out of range, as it would be for a figure.
    #[error(transparent)]
    Outline(#[from] FigureError),
}
