//! Paints exactly ordered scenes as pixels or vector paths, with no depth buffer.
//!
//! A [`Drawing`] is a far-to-near list of convex polygons, segments and points with their
//! [`Material`]s. It and a [`Camera`] are all that a painter sees, so every format shows the same
//! picture. Colours blend as sRGB values, as in SVG.
//!
//! # Features
//!
//! | feature | default | adds |
//! |---|---|---|
//! | `parallel` | yes | building and painting on several threads |
//! | `cli` | yes | the `bsp-render` program, with `import` and `pdf` |
//! | `import` | with `cli` | reading OBJ, STL, PLY and glTF |
//! | `pdf` | with `cli` | writing PDF |
//! | `window` | no | the program's live viewer |

#[cfg(feature = "import")]
pub mod import;
pub mod model;

mod camera;
mod color;
mod convex;
mod demo;
mod drawing;
mod marks;
mod material;
mod raster;
mod shading;
mod texture;
pub mod vector;
mod viewport;

pub use camera::{Camera, CameraError, Projection};
pub use color::Color;
pub use demo::Demo;
pub use drawing::{Drawing, Shape, Source, Vertex};
pub use material::{AlphaMode, Material, PointStyle};
pub use raster::{
    DebugView, Image, Painter, RasterError, RasterOptions, Shading, paint, reference_image,
};
pub use texture::{Filter, Sampler, Texture, TextureError, Wrap};
pub use viewport::{ScreenPoint, Viewport};
