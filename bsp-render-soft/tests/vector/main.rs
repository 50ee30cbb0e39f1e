//! Vector figures, judged by their items and by how resvg draws their SVG.

#![cfg(feature = "stage")]

mod awkward;
mod colors;
mod crowds;
mod drafting;
mod faces;
mod files;
mod likeness;
mod lines;
mod matrix;
mod probe;
mod scene;
mod sections;
mod strokes;
