//! The second layer: scenes from files. `import` reads a file as a [`model`], which is plain data,
//! and a [`stage`] plays models and fills the first layer's drawing for each view.

#[cfg(feature = "import")]
pub mod import;
pub mod model;
pub(crate) mod stage;
