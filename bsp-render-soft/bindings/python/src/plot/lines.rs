//! Strokes that have one pen, as matplotlib's paths or as a file's text.

use std::fmt::Write;

use bsp_render_soft::vector::Contour;
use pyo3::prelude::*;

use super::steps::{PathArrays, outline};

/// Contours that are stroked as one, so that they do not darken each other.
pub(super) struct Line {
    /// A path of the plot that has its colour and width.
    pub(super) sample: usize,
    pub(super) opaque: bool,
    pub(super) contours: Vec<Contour>,
}

#[pyclass(frozen, module = "bsp3d._native")]
pub(crate) struct Lines {
    #[pyo3(get)]
    pub(super) pen: u32,
    /// Whether their ends may have caps.
    #[pyo3(get)]
    pub(super) capped: bool,
    pub(super) lines: Vec<Line>,
}

#[pymethods]
impl Lines {
    /// Outlines, the paths whose styles they have, and how far along its polyline each starts. If
    /// they are `dashed`, each has only one contour.
    fn outlines(
        &self,
        py: Python<'_>,
        dashed: bool,
    ) -> PyResult<(Vec<PathArrays>, Vec<usize>, Vec<f64>)> {
        let parts = self.lines.iter().flat_map(|line| {
            let parts = line.contours.chunk_by(move |_, _| !dashed);
            parts.map(move |part| Ok((outline(py, part)?, line.sample, part[0].start)))
        });
        parts.collect()
    }

    /// For each run of one style, a path that has it, and SVG elements that inherit it.
    fn svg(&self) -> Vec<(usize, String)> {
        self.texts(["<path d=\"", "\"/>"], |text, contour| {
            for (index, [x, y]) in contour.points.iter().enumerate() {
                _ = write!(text, "{}{x} {y}", if index == 0 { 'M' } else { ' ' });
            }
            text.extend(contour.closed.then_some('z'));
        })
    }

    /// For each run of one style, a path that has it, and the PDF operators that stroke the run.
    fn pdf(&self) -> Vec<(usize, String)> {
        self.texts(["", "S\n"], |text, contour| {
            for (index, [x, y]) in contour.points.iter().enumerate() {
                _ = write!(text, "{x} {y} {} ", if index == 0 { 'm' } else { 'l' });
            }
            text.extend(contour.closed.then_some("h "));
        })
    }
}

impl Lines {
    fn texts(
        &self,
        [start, end]: [&str; 2],
        write: impl Fn(&mut String, &Contour),
    ) -> Vec<(usize, String)> {
        let text = |run: &[Line]| {
            let mut text = String::new();
            for path in run.chunk_by(|line, _| line.opaque) {
                text += start;
                (path.iter().flat_map(|line| &line.contours)).for_each(|it| write(&mut text, it));
                text += end;
            }
            (run[0].sample, text)
        };
        self.lines
            .chunk_by(|a, b| a.sample == b.sample)
            .map(text)
            .collect()
    }
}
