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
//! # Features
//!
//! | feature | default | adds |
//! |---|---|---|
//! | `parallel` | yes | building and painting on several threads |
//! | `cli` | yes | the `bsp-render` program, with `import` and `pdf` |
//! | `import` | with `cli` | reading OBJ, STL, PLY and glTF |
//! | `draco`, `meshopt` | yes | `import`, with glTF geometry that is compressed in these ways |
//! | `bmp`, `tga`, `webp` | yes | `import`, with textures in these formats besides PNG and JPEG |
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
mod index;
mod marks;
mod material;
mod matrix_camera;
mod raster;
mod sets;
mod shading;
mod stage;
mod texture;
pub mod vector;
mod viewport;

pub use camera::{Camera, CameraError, Projection};
pub use color::Color;
pub use demo::Demo;
pub use drawing::{Drawing, Shape, Source, Vertex};
pub use material::{AlphaMode, Material, PointStyle};
pub use matrix_camera::MatrixCamera;
pub use raster::{
    DebugView, Image, Painter, RasterError, RasterOptions, Shading, paint, reference_image,
};
pub use stage::{Counts, Section, Stage, StageError, StageFrame, StageOptions};
pub use texture::{Filter, Sampler, Texture, TextureError, Wrap};
pub use viewport::{ScreenPoint, Viewport};
