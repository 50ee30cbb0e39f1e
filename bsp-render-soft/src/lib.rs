//! Paints exactly ordered scenes as pixels or vector paths, with no depth buffer.
