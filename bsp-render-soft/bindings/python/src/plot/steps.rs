//! A figure, as runs that each take one call of a matplotlib renderer.

use bsp_geom::glam::{DMat4, DVec3};
use bsp_render_soft::vector::{self, Cap, Contour, Figure, Item, Opacity};
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::paths::{CLOSE, LINE, MOVE};
use crate::arrays::table;

/// The vertices and codes of a `matplotlib.path.Path`.
type PathArrays = (Py<PyArray2<f64>>, Py<PyArray1<u8>>);

/// Paths that are filled, and then stroked in the same colour if they have a width.
#[pyclass(frozen, get_all, module = "bsp3d._native")]
pub(crate) struct Fills {
    outlines: Py<PyAny>,
    colors: Py<PyArray2<f64>>,
    widths: Py<PyArray1<f64>>,
}

/// Opaque fills that are painted apart, and then clipped and blended in as one.
#[pyclass(frozen, get_all, module = "bsp3d._native")]
pub(crate) struct Group {
    clip: Py<PyAny>,
    fills: Py<Fills>,
    opacity: f32,
    /// Greys that scale the opacity.
    mask: Option<Py<Fills>>,
    /// Each fill's own opacity, for a renderer without groups.
    alphas: Py<PyArray1<f64>>,
}

/// Stretches of the plot's paths that have one pen.
#[pyclass(frozen, get_all, module = "bsp3d._native")]
pub(crate) struct Lines {
    outlines: Py<PyAny>,
    paths: Py<PyArray1<usize>>,
    /// How far along its line each starts.
    starts: Py<PyArray1<f64>>,
    /// Whether their ends may have caps.
    capped: bool,
}

#[pyclass(frozen, get_all, module = "bsp3d._native")]
pub(crate) struct Markers {
    markers: Py<PyArray1<usize>>,
    centers: Py<PyArray2<f64>>,
}

/// What a figure's materials stand for.
pub(super) struct Legend<'a> {
    pub(super) fills: &'a [[f64; 4]],
    pub(super) strokes: &'a [[f64; 4]],
    /// Paths with one pen can be stroked in one call.
    pub(super) pens: &'a [u32],
    /// The path that each of the mesh's faces fills.
    pub(super) face_paths: &'a [usize],
    pub(super) markers: &'a [DVec3],
    pub(super) matrix: DMat4,
}

enum Part<'a> {
    Fill(&'a vector::Path),
    /// With its place among the items.
    Group(usize, &'a vector::Group),
    Line {
        path: usize,
        contour: &'a Contour,
        capped: bool,
    },
    Marker(usize),
}

fn parts<'a>(figure: &'a Figure, legend: &Legend<'_>) -> Vec<Part<'a>> {
    let (mut parts, count) = (Vec::new(), legend.fills.len());
    let mut stretches = vec![0_u32; count];
    for (index, item) in figure.items().iter().enumerate() {
        match item {
            Item::Group(group) => parts.push(Part::Group(index, group)),
            Item::Circle(circle) => {
                parts.push(Part::Marker(circle.material.0 as usize - 2 * count))
            }
            Item::Path(drawn) => match drawn.material.map_or(0, |material| material.0 as usize) {
                index if index < count => parts.push(Part::Fill(drawn)),
                index if index < 2 * count => {
                    let path = index - count;
                    let capped = drawn.stroke.is_some_and(|stroke| stroke.cap == Cap::Round);
                    stretches[path] += drawn.contours.len() as u32;
                    parts.extend(drawn.contours.iter().map(|contour| Part::Line {
                        path,
                        contour,
                        capped,
                    }));
                }
                index => parts.push(Part::Marker(index - 2 * count)),
            },
        }
    }
    // Caps would blend twice where the stretches of a translucent line meet.
    for part in &mut parts {
        if let Part::Line { path, capped, .. } = part {
            *capped &= stretches[*path] == 1 || legend.strokes[*path][3] == 1.0;
        }
    }
    parts
}

/// With `for_svg`, each group comes as its markup, which is half as long as matplotlib would write.
pub(super) fn steps<'py>(
    py: Python<'py>,
    figure: &Figure,
    legend: &Legend<'_>,
    for_svg: bool,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let one_call = |a: &Part<'_>, b: &Part<'_>| match (a, b) {
        (Part::Fill(_), Part::Fill(_)) | (Part::Marker(_), Part::Marker(_)) => true,
        (
            Part::Line {
                path: a, capped, ..
            },
            Part::Line {
                path: b,
                capped: also,
                ..
            },
        ) => legend.pens[*a] == legend.pens[*b] && capped == also,
        _ => false,
    };
    let step = |run: &[Part<'_>]| {
        let (mut filled, mut outlines) = (Vec::new(), Vec::new());
        let (mut indices, mut starts) = (Vec::new(), Vec::new());
        for part in run {
            match *part {
                Part::Fill(path) => filled.push(path),
                Part::Group(..) => {}
                Part::Line { path, contour, .. } => {
                    outlines.push(outline(py, std::slice::from_ref(contour))?);
                    indices.push(path);
                    starts.push(contour.start);
                }
                Part::Marker(marker) => indices.push(marker),
            }
        }
        Ok(match run[0] {
            Part::Fill(_) => fills(py, filled.into_iter())?.into_bound(py).into_any(),
            Part::Group(index, _) if for_svg => {
                PyString::new(py, &figure.item_to_svg(index)).into_any()
            }
            Part::Group(_, drawn) => Bound::new(py, group(py, drawn, legend)?)?.into_any(),
            Part::Line { capped, .. } => {
                let lines = Lines {
                    outlines: outlines.into_pyobject(py)?.unbind(),
                    paths: PyArray1::from_vec(py, indices).unbind(),
                    starts: PyArray1::from_vec(py, starts).unbind(),
                    capped,
                };
                Bound::new(py, lines)?.into_any()
            }
            Part::Marker(_) => {
                let center = |&marker: &usize| legend.matrix.project_point3(legend.markers[marker]);
                let centers = indices
                    .iter()
                    .map(center)
                    .map(|center| [center.x, center.y]);
                let markers = Markers {
                    centers: table(py, centers)?.unbind(),
                    markers: PyArray1::from_vec(py, indices).unbind(),
                };
                Bound::new(py, markers)?.into_any()
            }
        })
    };
    parts(figure, legend).chunk_by(one_call).map(step).collect()
}

fn group(py: Python<'_>, group: &vector::Group, legend: &Legend<'_>) -> PyResult<Group> {
    let (opacity, mask) = match &group.opacity {
        Opacity::Even(opacity) => (*opacity, None),
        Opacity::Mask(paths) => (1.0, Some(fills(py, paths.iter())?)),
    };
    let alphas = group
        .paths
        .iter()
        .map(|path| match (&mask, path.sources.first()) {
            (_, None) => 0.0,
            (None, _) => opacity.into(),
            (_, Some(source)) => legend.fills[legend.face_paths[source.primitive.0 as usize]][3],
        });
    Ok(Group {
        clip: outline(py, &group.clip)?
            .into_pyobject(py)?
            .into_any()
            .unbind(),
        fills: fills(py, group.paths.iter())?,
        opacity,
        alphas: PyArray1::from_iter(py, alphas).unbind(),
        mask,
    })
}

fn fills<'a>(
    py: Python<'_>,
    paths: impl Iterator<Item = &'a vector::Path> + Clone,
) -> PyResult<Py<Fills>> {
    let outlines = paths.clone().map(|path| outline(py, &path.contours));
    let colors = (paths.clone()).map(|path| {
        path.fill
            .map_or([0.0; 4], |fill| fill.to_array().map(f64::from))
    });
    let widths = paths.map(|path| path.stroke.map_or(0.0, |stroke| stroke.width));
    let fills = Fills {
        outlines: outlines
            .collect::<PyResult<Vec<_>>>()?
            .into_pyobject(py)?
            .unbind(),
        colors: table(py, colors)?.unbind(),
        widths: PyArray1::from_iter(py, widths).unbind(),
    };
    Py::new(py, fills)
}

fn outline(py: Python<'_>, contours: &[Contour]) -> PyResult<PathArrays> {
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
