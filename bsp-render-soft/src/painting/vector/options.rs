//! What a figure shows, and why some choices are refused.

use crate::painting::marks::{Edges, HiddenLines, MarkOptions, Outline};
use crate::setters::setters;
use crate::{Color, Shading};

/// The longest side of a figure, in pixels. Coordinates are joined as 32-bit fractions of a pixel.
const LONGEST_SIDE: u32 = 1 << 24;
/// As in CSS: 96 pixels to the inch.
const PIXELS_PER_MILLIMETER: f64 = 96.0 / 25.4;
/// Dashes and gaps shorter than this many pixels cannot be seen, and stall viewers.
const SHORTEST_DASH: f64 = 0.1;

/// The size of a [`Figure`](super::Figure) and what it shows.
///
/// ```
/// use bsp_render_soft::vector::{Edges, FigureOptions, HiddenLines, Outline};
///
/// let technical = FigureOptions::new(800, 600)
///     .outline(Outline::new(Edges::Features { crease_degrees: 20.0 }).width(0.7))
///     .hidden_lines(HiddenLines::Dashed)
///     .lines_only(true);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FigureOptions {
    /// In pixels, of which 96 make an inch.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// The width and height on paper, in place of 96 pixels to the inch. The picture is scaled to
    /// that height, and centred. None by default.
    pub millimeters: Option<[f64; 2]>,
    /// Smooth by default. Flat shading gives smaller files where colours vary across faces.
    pub shading: Shading,
    /// Whether items are kept apart and gathered by [part](crate::Drawing::name_part), which makes
    /// named layers in SVG. Off by default.
    pub by_part: bool,
    /// White by default.
    pub background: Option<Color>,
    /// None by default.
    pub outline: Option<Outline>,
    /// Removed by default.
    pub hidden_lines: HiddenLines,
    /// Whether faces go unpainted, though opaque ones still hide lines. Without an
    /// [`outline`](Self::outline), the default one is stroked.
    ///
    /// Strokes are chained and ordered for a pen plotter, and those shorter than their width are
    /// left out.
    pub lines_only: bool,
    /// Lines and markers that are within this many pixels' depth behind a surface are shown on it,
    /// as by [`RasterOptions::lift`](crate::RasterOptions::lift). 0 by default.
    pub lift: f64,
}

impl Default for FigureOptions {
    /// 800 by 600 pixels.
    fn default() -> Self {
        Self::new(800, 600)
    }
}

setters!(FigureOptions {
    millimeters: impl Into<Option<[f64; 2]>>,
    shading: Shading,
    by_part: bool,
    background: impl Into<Option<Color>>,
    outline: impl Into<Option<Outline>>,
    hidden_lines: HiddenLines,
    lines_only: bool,
    lift: f64,
});

impl FigureOptions {
    /// Filled faces on white.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            millimeters: None,
            shading: Shading::Smooth,
            by_part: false,
            background: Some(Color::WHITE),
            outline: None,
            hidden_lines: HiddenLines::Removed,
            lines_only: false,
            lift: 0.0,
        }
    }

    /// As [`new`](Self::new), for a size on paper in millimetres. A pixel is still about a 96th of
    /// an inch. To draw to scale, divide the paper's height by the scale for the camera's:
    ///
    /// ```
    /// use bsp_render_soft::Projection;
    /// use bsp_render_soft::vector::FigureOptions;
    ///
    /// let a4 = FigureOptions::on_paper(297.0, 210.0);
    /// let twice_life_size = Projection::Orthographic { height: 210.0 / 2.0 };
    /// assert_eq!([a4.width, a4.height], [1123, 794]);
    /// ```
    pub fn on_paper(width: f64, height: f64) -> Self {
        let rows = (height * PIXELS_PER_MILLIMETER).round().max(1.0);
        Self {
            millimeters: Some([width, height]),
            ..Self::new((rows * width / height).ceil() as u32, rows as u32)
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

    pub(super) fn validate(&self) -> Result<(), FigureError> {
        let Self { width, height, .. } = *self;
        let on_paper = 0.1..=f64::from(LONGEST_SIDE);
        if let Some(&side) = (self.millimeters.iter().flatten()).find(|it| !on_paper.contains(it)) {
            return Err(FigureError::PaperSize(side));
        }
        if ![width, height]
            .iter()
            .all(|side| (1..=LONGEST_SIDE).contains(side))
        {
            return Err(FigureError::Size { width, height });
        }
        if !(self.lift >= 0.0 && self.lift.is_finite()) {
            return Err(FigureError::Lift(self.lift));
        }
        self.outline.iter().try_for_each(Outline::validate)
    }
}

impl Outline {
    pub(crate) fn validate(&self) -> Result<(), FigureError> {
        if !(self.width > 0.0 && self.width <= LONGEST_SIDE.into()) {
            return Err(FigureError::OutlineWidth(self.width));
        }
        if let Edges::Features { crease_degrees } = self.edges
            && !(0.0..=180.0).contains(&crease_degrees)
        {
            return Err(FigureError::CreaseAngle(crease_degrees));
        }
        let mut lengths = self.dash.iter().flat_map(|dash| [dash.on, dash.off]);
        match lengths.find(|length| !(SHORTEST_DASH..=LONGEST_SIDE.into()).contains(length)) {
            Some(length) => Err(FigureError::DashLength(length)),
            None => Ok(()),
        }
    }
}

/// Why some options do not describe a figure.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FigureError {
    /// A side is out of range.
    #[error("a figure's sides must be from 1 to {LONGEST_SIDE} pixels, not {width}x{height}")]
    Size {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
    },
    /// A side on paper is out of range.
    #[error("a figure's sides on paper must be from 0.1 to {LONGEST_SIDE} millimetres, not {0}")]
    PaperSize(f64),
    /// The lift is out of range.
    #[error("the lift must be a finite number of pixels, 0 or more, not {0}")]
    Lift(f64),
    /// The outline's width is out of range.
    #[error("an outline's width must be above 0 and at most {LONGEST_SIDE} pixels, not {0}")]
    OutlineWidth(f64),
    /// The crease angle is out of range.
    #[error("the crease angle must be from 0 to 180 degrees, not {0}")]
    CreaseAngle(f64),
    /// The length of a dash or a gap is out of range.
    #[error("dashes and gaps must be from {SHORTEST_DASH} to {LONGEST_SIDE} pixels long, not {0}")]
    DashLength(f64),
}
