//! The native half of the Python package. The Python half checks the shapes and types of arrays.

mod arrays;
mod picture;
mod plot;
mod scene;
mod tree;
mod waiting;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::picture::{Model, Picture};
    #[pymodule_export]
    use crate::plot::{Fills, Group, Lines, Markers, Plot};
    #[pymodule_export]
    use crate::scene::{Scene, SceneObject};
    #[pymodule_export]
    use crate::tree::{Order, Tree};
}
