//! The native half of the Python package. The Python half checks the shapes and types of arrays.

mod arrays;
mod colors;
mod model;
mod picture;
mod plot;
mod scene;
mod tree;
mod waiting;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::colors::{color_map, css_color};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::picture::Picture;
    #[pymodule_export]
    use crate::plot::{Fills, Group, Lines, Markers, Plot, Stencil, Strokes};
    #[pymodule_export]
    use crate::scene::{Scene, SceneObject};
    #[pymodule_export]
    use crate::tree::{Order, Tree};
}
