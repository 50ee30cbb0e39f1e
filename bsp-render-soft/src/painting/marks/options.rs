//! Which lines a picture shows.

use crate::setters::setters;
use crate::{Color, Shading};

/// Which edges of the faces are stroked. Cuts never are.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edges {
    /// Every edge of the input's polygons.
    Original,
    /// Silhouettes, borders, creases and crossings alone.
    Features {
        /// An edge is a crease if the surface bends there by more than this, from 0 to 180.
        /// Surfaces that cross have a line there if they meet at more than this.
        crease_degrees: f64,
    },
}

impl Default for Edges {
    /// Features, with creases from 30 degrees.
    fn default() -> Self {
        Self::Features {
            crease_degrees: 30.0,
        }
    }
}

/// A pattern of dashes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dash {
    /// The length of a dash, in pixels.
    pub on: f64,
    /// The length of a gap, in pixels.
    pub off: f64,
}

/// Strokes along the edges of faces.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outline {
    /// Which edges.
    pub edges: Edges,
    /// Black by default.
    pub color: Color,
    /// In pixels. 1 by default.
    pub width: f64,
    /// Solid by default.
    pub dash: Option<Dash>,
}

impl Default for Outline {
    /// Along the default [`Edges`].
    fn default() -> Self {
        Self::new(Edges::default())
    }
}

setters!(Outline {
    color: Color,
    width: f64,
    dash: impl Into<Option<Dash>>,
});

impl Outline {
    /// Solid black strokes, one pixel wide.
    pub fn new(edges: Edges) -> Self {
        Self {
            edges,
            color: Color::BLACK,
            width: 1.0,
            dash: None,
        }
    }

    /// A picture of lines only has the default outline, unless it is given another.
    pub(crate) fn drawn(given: Option<Self>, lines_only: bool) -> Option<Self> {
        given.or(lines_only.then(Self::default))
    }
}

/// What becomes of lines and outlines behind opaque faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HiddenLines {
    /// They are left out.
    #[default]
    Removed,
    /// They are dashed, thinner and paler, as in a technical drawing.
    Dashed,
}

/// The options that both painters have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MarkOptions {
    pub(crate) lift: f64,
    pub(crate) shading: Shading,
    pub(crate) outline: Option<Outline>,
    pub(crate) hidden_lines: HiddenLines,
    pub(crate) lines_only: bool,
}
