//! Vector figures, judged by their items and by how resvg draws their SVG.

mod awkward;
mod faces;
mod files;
mod likeness;
mod lines;
mod probe;
mod scene;
