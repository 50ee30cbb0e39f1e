//! The third layer: the program, whose root is `bsp-render/main.rs`, and its demos. Only the demos
//! are part of the library, so that examples and benchmarks can draw them too.

pub(crate) mod demo;
