//! Vector figures: a drawing as 2D paths and opacity groups, and as SVG or PDF.
//!
//! ```
//! use bsp_geom::{MaterialId, PrimitiveId};
//! use bsp_render_soft::vector::{Figure, FigureOptions};
//! use bsp_render_soft::{Camera, Color, Drawing, Material, Projection, Vertex};
//!
//! let mut drawing = Drawing::new(vec![Material::unlit(Color::rgba(1.0, 0.0, 0.0, 0.5))]);
//! let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
//! drawing.push(PrimitiveId(0).into(), MaterialId(0), corners.map(Vertex::new));
//!
//! let lens = Projection::Orthographic { height: 4.0 };
//! let camera = Camera::new([0.0, 0.0, 5.0], [0.0; 3], [0.0, 1.0, 0.0], lens)?;
//! let figure = Figure::new(&drawing, &camera, &FigureOptions::new(400, 400))?;
//! assert_eq!(figure.items().len(), 1);
//! assert!(figure.to_svg().contains(r##"fill="#f00" fill-opacity=".5""##));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Opaque faces are cut to what is seen of them, so they form one layer in which nothing overlaps.
//! Translucent faces follow in as few such layers as their order allows, with lines and markers in
//! between. Each layer is painted as a whole, which is what keeps seams out.

// What a caller gives and gets.
mod figure;
mod options;

// The steps, in the order that the data takes.
mod compose;

mod visibility;

mod fills;

mod strokes;

mod parts;

mod output;

// What they share.
mod digits;
mod page;
mod region;
mod straighten;

pub use figure::{
    Cap, Circle, Contour, Figure, FigureWarning, Gradient, Group, Item, Opacity, PartRun, Path,
    Stroke,
};
pub use options::{FigureError, FigureOptions};

pub use super::marks::{Dash, Edges, HiddenLines, Outline};
