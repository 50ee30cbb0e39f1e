//! Writes a finished figure as a file.

#[cfg(feature = "pdf")]
mod pdf;
mod svg;
