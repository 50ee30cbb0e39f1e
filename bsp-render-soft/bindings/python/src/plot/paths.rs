//! matplotlib's paths: read in three dimensions, with their curves made straight, and written in two.

use std::ops::Range;

use bsp_geom::glam::DVec3;
use bsp_render_soft::vector::Contour;
use numpy::{PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{points, table};

// The codes of `matplotlib.path.Path`.
const MOVE: u8 = 1;
const LINE: u8 = 2;
const QUADRATIC: u8 = 3;
const CUBIC: u8 = 4;
const CLOSE: u8 = 79;

/// The segments that stand for a Bézier curve. A circle of eight curves is then true to 1 in 3,000.
const CURVE_STEPS: u32 = 16;

/// The fields of `bsp3d.matplotlib._parts.Outlines`.
#[derive(FromPyObject)]
struct Outlines<'py> {
    vertices: PyReadonlyArray2<'py, f64>,
    codes: PyReadonlyArray1<'py, u8>,
    lengths: PyReadonlyArray1<'py, u32>,
    closed: PyReadonlyArray1<'py, bool>,
}

/// Corners that are not finite stay, since they mark the gaps in a line.
pub(super) struct Paths {
    pub(super) positions: Vec<DVec3>,
    pub(super) subpaths: Vec<Subpath>,
}

/// The part of a path between two moves.
pub(super) struct Subpath {
    pub(super) path: usize,
    pub(super) corners: Range<u32>,
    closed: bool,
}

impl Subpath {
    /// The two corners of each of its straight sides.
    pub(super) fn sides(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        let ends = self.corners.clone().skip(1);
        let ends = ends.chain(self.closed.then_some(self.corners.start));
        self.corners.clone().zip(ends).map(Into::into)
    }
}

impl Paths {
    /// Reads a `bsp3d.matplotlib._parts.Outlines`.
    pub(super) fn new(outlines: &Bound<'_, PyAny>) -> PyResult<Self> {
        let outlines: Outlines<'_> = outlines.extract()?;
        let (mut positions, mut subpaths) = (Vec::<DVec3>::new(), Vec::<Subpath>::new());
        let mut steps = (points(&outlines.vertices)?.into_iter()).zip(outlines.codes.as_slice()?);
        let paths = (outlines.lengths.as_slice()?.iter()).zip(outlines.closed.as_slice()?);
        for (path, (&length, &closed)) in paths.enumerate() {
            let (mut steps, mut open) = (steps.by_ref().take(length as usize), false);
            while let Some((vertex, &code)) = steps.next() {
                let next = positions.len() as u32;
                match (code, subpaths.last_mut().filter(|_| open)) {
                    (CLOSE, Some(subpath)) => (subpath.closed, open) = (true, false),
                    (CLOSE, None) => {}
                    (MOVE, _) | (_, None) => {
                        positions.push(vertex);
                        subpaths.push(Subpath {
                            path,
                            corners: next..next + 1,
                            closed,
                        });
                        open = true;
                    }
                    (_, Some(subpath)) => {
                        if let QUADRATIC | CUBIC = code {
                            let mut controls = vec![positions[next as usize - 1], vertex];
                            controls.extend(
                                steps.by_ref().take(usize::from(code - LINE)).map(|it| it.0),
                            );
                            positions.extend((1..=CURVE_STEPS).map(|step| bezier(&controls, step)));
                        } else {
                            positions.push(vertex);
                        }
                        subpath.corners.end = positions.len() as u32;
                    }
                }
            }
        }
        Ok(Self {
            positions,
            subpaths,
        })
    }

    /// The ends of a side, unless it is a gap or has no length.
    pub(super) fn segment(&self, side: [u32; 2]) -> Option<[DVec3; 2]> {
        let [from, to] = side.map(|corner| self.positions[corner as usize]);
        (from.is_finite() && to.is_finite() && from != to).then_some([from, to])
    }
}

fn bezier(controls: &[DVec3], step: u32) -> DVec3 {
    match controls {
        [_, rest @ ..] if step < CURVE_STEPS && !rest.is_empty() => {
            let start = bezier(&controls[..rest.len()], step);
            start + (bezier(rest, step) - start) * (f64::from(step) / f64::from(CURVE_STEPS))
        }
        _ => controls[controls.len() - 1],
    }
}

/// The vertices and codes of a `matplotlib.path.Path`.
type PathArrays = (Py<PyArray2<f64>>, Py<PyArray1<u8>>);

pub(super) fn outline<'a>(
    py: Python<'_>,
    contours: impl IntoIterator<Item = &'a Contour>,
) -> PyResult<PathArrays> {
    let (mut vertices, mut codes) = (Vec::new(), Vec::new());
    for contour in contours {
        vertices.extend_from_slice(&contour.points);
        codes.push(MOVE);
        codes.resize(vertices.len(), LINE);
        if contour.closed {
            vertices.push(contour.points[0]);
            codes.push(CLOSE);
        }
    }
    Ok((
        table(py, vertices)?.unbind(),
        PyArray1::from_vec(py, codes).unbind(),
    ))
}
