//! Paints exactly ordered scenes as pixels or vector paths, with no depth buffer.
//!
//! A [`Drawing`] is a far-to-near list of convex polygons, segments and points with their
//! [`Material`]s. It and a [`Camera`] are all that a painter sees, so every format shows the same
//! picture. Colours blend as sRGB values, as in SVG.
//!
//! ```
//! use bsp_render_soft::{Camera, Color, Drawing, Material, Projection, RasterOptions, paint};
//! use bsp_tree::{MaterialId, MeshBuilder, Tree};
//!
//! // A red triangle, and a blue one that passes through it.
//! let positions = [
//!     [-2.0, -1.0, 0.0], [2.0, -1.0, 0.0], [0.0, 2.0, 0.0],
//!     [-2.0, -1.0, -1.0], [2.0, -1.0, 1.0], [0.0, 2.0, 0.0],
//! ];
//! let mut mesh = MeshBuilder::new(&positions);
//! mesh.polygon(&[0, 1, 2])?;
//! mesh.set_material(MaterialId(1));
//! mesh.polygon(&[3, 4, 5])?;
//! let tree = Tree::new(mesh.build())?;
//!
//! let lens = Projection::Orthographic { height: 4.0 };
//! let camera = Camera::new([0.0, 0.0, 5.0], [0.0, 0.0, 0.0], [0.0, 1.0, 0.0], lens)?;
//! let colors = [Color::rgba(1.0, 0.0, 0.0, 0.5), Color::rgba(0.0, 0.0, 1.0, 0.5)];
//! let mut drawing = Drawing::new(colors.map(Material::unlit).into());
//! drawing.push_tree(&tree, camera.view());
//!
//! let image = paint(&drawing, &camera, &RasterOptions::new(100, 100))?;
//! assert_eq!(image.color(35, 60).unwrap().to_rgba8(), [191, 64, 128, 255]); // red over blue
//! assert_eq!(image.color(65, 60).unwrap().to_rgba8(), [128, 64, 191, 255]); // blue over red
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Layers and features
//!
//! Each layer uses only those above it in this table.
//!
//! | layer | feature | default | adds |
//! |---|---|---|---|
//! | painting | none needed | | drawings, cameras, pixels and SVG |
//! | | `parallel` | yes | building and painting on several threads |
//! | | `pdf` | with `cli` | writing PDF |
//! | scenes | `stage` | with `import` | `model` and `Stage`: nodes, skins and animation, played over time |
//! | | `import` | with `cli` | reading OBJ, STL, PLY and glTF as models |
//! | | `draco`, `meshopt` | yes | `import`, with glTF geometry that is compressed in these ways |
//! | | `bmp`, `tga`, `webp` | yes | `import`, with textures in these formats besides PNG and JPEG |
//! | program | `demo` | with `cli` | `Demo`: the program's built-in models |
//! | | `cli` | yes | the `bsp-render` program |
//! | | `window` | no | the program's live viewer |

mod painting;
#[cfg(feature = "demo")]
mod program;
#[cfg(feature = "stage")]
mod scenes;
mod setters;

pub use painting::camera::{Camera, CameraError, Projection};
pub use painting::color::Color;
pub use painting::drawing::{Drawing, Shape, Source, Vertex};
pub use painting::framing::Framing;
pub use painting::material::{AlphaMode, Material, PointStyle};
pub use painting::matrix_camera::MatrixCamera;
pub use painting::raster::{
    DebugView, Image, Painter, RasterError, RasterOptions, paint, reference_image,
};
pub use painting::shading::Shading;
pub use painting::texture::{Filter, Sampler, Texture, TextureError, Wrap};
pub use painting::vector;
pub use painting::viewport::{ScreenPoint, Viewport};

#[cfg(feature = "import")]
pub use scenes::import;
#[cfg(feature = "stage")]
pub use scenes::{
    model,
    stage::{Counts, Section, SectionReport, Stage, StageError, StageFrame, StageOptions},
};

#[cfg(feature = "demo")]
pub use program::demo::Demo;
