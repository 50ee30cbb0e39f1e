//! The figure as plain data, which any 2D back end can draw.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bsp_geom::MaterialId;

use super::digits::Digits;
use crate::painting::marks::Dash;
use crate::{Color, Source};

/// A picture as a list of 2D items, to be painted in turn.
///
/// Coordinates are pixels, rightwards and downwards from the top left corner, rounded to the digits
/// that the size needs. Items can reach a little past the picture, so a back end clips to it. Fills
/// and clips use the non-zero rule, strokes have round joins, and colours blend as sRGB values.
///
/// See the [module](super) for an example.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub(super) size: [u32; 2],
    pub(super) millimeters: Option<[f64; 2]>,
    pub(super) digits: Digits,
    pub(super) parts: Vec<PartRun>,
    pub(super) background: Option<Color>,
    pub(super) items: Vec<Item>,
    pub(super) warnings: Vec<FigureWarning>,
}

impl Figure {
    /// Width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Width and height on paper, if they were [given](super::FigureOptions::millimeters).
    pub fn millimeters(&self) -> Option<[f64; 2]> {
        self.millimeters
    }

    /// The left edge and the width, in pixels, of what the paper shows.
    pub(super) fn shown_columns(&self) -> [f64; 2] {
        let [width, height] = self.size.map(f64::from);
        let shown = (self.millimeters).map_or(width, |paper| height * paper[0] / paper[1]);
        [(width - shown) / 2.0, shown]
    }

    /// The items as runs that each show one part, if the figure is
    /// [grouped](super::FigureOptions::by_part). A part has several runs where the order needs that.
    pub fn parts(&self) -> &[PartRun] {
        &self.parts
    }

    /// What is painted over the whole picture before the items.
    pub fn background(&self) -> Option<Color> {
        self.background
    }

    /// The items, bottom first.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// What the figure could not show as the drawing has it.
    pub fn warnings(&self) -> &[FigureWarning] {
        &self.warnings
    }
}

/// Consecutive items that show one part of the scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartRun {
    /// The part's name. The backing under the joints between opaque faces is called `joints`.
    pub name: Arc<str>,
    /// Their places in [`Figure::items`].
    pub items: Range<usize>,
}

/// Something to paint. A back end must draw every kind, so there will be no others.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// Faces of one colour, or lines.
    Path(Path),
    /// A marker.
    Circle(Circle),
    /// Adjoining faces of several colours or opacities.
    Group(Group),
}

/// Contours that are filled, then stroked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// At least one.
    pub contours: Vec<Contour>,
    /// The colour inside.
    pub fill: Option<Color>,
    /// Replaces the colours of the fill and the stroke, which are then its mean. The path is one
    /// convex contour.
    pub gradient: Option<Gradient>,
    /// The pen along the contours.
    pub stroke: Option<Stroke>,
    /// The material's name, if all that the path shows has the same one.
    pub name: Option<Arc<str>>,
    /// The material, if all that the path shows has the same one. A drawing's own lines always do,
    /// and outlines never.
    pub material: Option<MaterialId>,
    /// The primitives that it shows or outlines, in order. A backing has none.
    pub sources: Vec<Source>,
}

impl Path {
    /// A path that paints nothing yet.
    pub(super) fn new(contours: Vec<Contour>) -> Self {
        Self {
            contours,
            fill: None,
            gradient: None,
            stroke: None,
            name: None,
            material: None,
            sources: Vec::new(),
        }
    }
}

/// Opaque colours that change linearly along a line, and stay the same across it and past its ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gradient {
    /// Two different points, in pixels. They may have two more decimals than other coordinates.
    pub ends: [[f64; 2]; 2],
    /// The colour at each.
    pub colors: [Color; 2],
}

/// Points joined by straight lines.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contour {
    /// At least two.
    pub points: Vec<[f64; 2]>,
    /// Whether the last point joins the first.
    pub closed: bool,
    /// How many pixels along its polyline a stroke starts, after something has hidden or parted it.
    /// A back end needs this only to keep dashes of its own in phase.
    pub start: f64,
}

/// A pen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// Its colour.
    pub color: Color,
    /// In pixels.
    pub width: f64,
    /// How open contours end.
    pub cap: Cap,
    /// The pattern, if it is not solid.
    pub dash: Option<Dash>,
    /// How many pixels into the pattern each contour starts.
    pub dash_offset: f64,
}

/// The end of a stroke.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cap {
    /// Square, at the end point.
    Butt,
    /// A half disc beyond the end point.
    Round,
}

/// A filled disc.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Circle {
    /// In pixels.
    pub center: [f64; 2],
    /// In pixels.
    pub radius: f64,
    /// Its colour.
    pub fill: Color,
    /// The material's name, if it has one.
    pub name: Option<Arc<str>>,
    /// The point's material.
    pub material: MaterialId,
    /// The point that it shows.
    pub source: Source,
}

/// Opaque paths that are painted on a layer of their own, which is then clipped and blended in.
///
/// The paths come twice: first roughly and widened, to back the joints between faces, and then
/// exactly. The clip trims the widening, so nothing grows and no joint is blended twice.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// The opacity of the layer.
    pub opacity: Opacity,
    /// The outline of the faces.
    pub clip: Vec<Contour>,
    /// Bottom first.
    pub paths: Vec<Path>,
}

/// How much of a [`Group`] is blended in.
#[derive(Clone, Debug, PartialEq)]
pub enum Opacity {
    /// The same share everywhere.
    Even(f32),
    /// Opaque grey paths, bottom first. Painted on black, they give the share: white is all.
    Mask(Vec<Path>),
}

/// Something that a figure shows differently from a raster picture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FigureWarning {
    /// Flat shading has replaced a texture by its mean colour.
    FlatTexture {
        /// The name of its material, which may be empty.
        material: String,
    },
}

impl fmt::Display for FigureWarning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::FlatTexture { material } = self;
        match material.as_str() {
            "" => formatter.write_str("a texture")?,
            name => write!(formatter, "the texture of material {name:?}")?,
        }
        formatter.write_str(" is drawn as its mean colour, since shading is flat")
    }
}
