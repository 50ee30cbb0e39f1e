//! Strokes that have one pen, as matplotlib's paths or as a file's text.

use bsp_geom::glam::DMat3;
use bsp_render_soft::vector::Contour;
use numpy::{PyArray1, PyArray3, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::paths::outline;

/// Contours that are stroked as one, so that they do not darken each other.
pub(super) struct Line {
    /// A path of the plot that has its colour and width.
    pub(super) sample: usize,
    pub(super) opaque: bool,
    pub(super) contours: Vec<Contour>,
}

/// The paths of a collection. Each field has an entry for each.
#[pyclass(frozen, get_all, module = "bsp3d._native")]
pub(crate) struct Strokes {
    /// `None` for a single segment, since making a path takes longer than drawing one. Its
    /// transform then puts the unit segment along x in its place.
    outlines: Py<PyAny>,
    transforms: Py<PyArray3<f64>>,
    /// Paths of the plot that have their colours and widths.
    samples: Py<PyArray1<usize>>,
    /// How far along its polyline each starts.
    starts: Py<PyArray1<f64>>,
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
    /// Its strokes, in order. If they are `dashed`, each has only one contour.
    fn strokes(&self, py: Python<'_>, dashed: bool) -> PyResult<Strokes> {
        let (mut outlines, mut transforms) = (Vec::new(), Vec::new());
        let (mut samples, mut starts) = (Vec::new(), Vec::new());
        for line in &self.lines {
            for part in line.contours.chunk_by(|_, _| !dashed) {
                if let [contour] = part
                    && let [[x0, y0], [x1, y1]] = contour.points[..]
                {
                    outlines.push(None);
                    transforms.extend([x1 - x0, 0.0, x0, y1 - y0, 0.0, y0, 0.0, 0.0, 1.0]);
                } else {
                    outlines.push(Some(outline(py, part)?));
                    transforms.extend(DMat3::IDENTITY.to_cols_array());
                }
                samples.push(line.sample);
                starts.push(part[0].start);
            }
        }
        let transforms = PyArray1::from_vec(py, transforms).reshape([outlines.len(), 3, 3])?;
        Ok(Strokes {
            outlines: outlines.into_py_any(py)?,
            transforms: transforms.unbind(),
            samples: PyArray1::from_vec(py, samples).unbind(),
            starts: PyArray1::from_vec(py, starts).unbind(),
        })
    }

    /// For each run of one style, a path that has it, and SVG elements that inherit it.
    fn svg(&self) -> Vec<(usize, String)> {
        self.texts(["<path d=\"", "\"/>"], |text, contour| {
            for (index, &point) in contour.points.iter().enumerate() {
                text.push(if index == 0 { 'M' } else { ' ' });
                push_point(text, point);
            }
            text.extend(contour.closed.then_some('z'));
        })
    }

    /// For each run of one style, a path that has it, and the PDF operators that stroke the run.
    fn pdf(&self) -> Vec<(usize, String)> {
        self.texts(["", "S\n"], |text, contour| {
            for (index, &point) in contour.points.iter().enumerate() {
                push_point(text, point);
                text.push_str(if index == 0 { " m " } else { " l " });
            }
            text.extend(contour.closed.then_some("h "));
        })
    }
}

/// Quicker than `Display`. A figure's numbers are rounded and near its page, so none gets an exponent.
fn push_point(text: &mut String, [x, y]: [f64; 2]) {
    let mut digits = ryu::Buffer::new();
    text.push_str(digits.format_finite(x).trim_end_matches(".0"));
    text.push(' ');
    text.push_str(digits.format_finite(y).trim_end_matches(".0"));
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
