//! The WebAssembly half of the npm package `bsp3d`. It converts types, and nothing else.
//!
//! Only the TypeScript in `lib/` calls it, and checks JavaScript's types first. Results are copied
//! into arrays that JavaScript owns, since a view of the module's memory dies when that grows.

mod attribute;
#[cfg(target_arch = "wasm32")]
mod heap;
mod input;
mod mirror;
mod scene;
mod tree;
