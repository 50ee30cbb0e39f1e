//! A figure, as runs that each take one call of a matplotlib renderer.

use std::collections::BTreeMap;

use bsp_render_soft::vector::{self, Cap, Contour, Figure, Item, Opacity};
use numpy::{PyArray1, PyArray2};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::lines::{Line, Lines};
use super::marker_runs::{MarkerRuns, Run};
use super::paths::outline;
use super::styled_view::{Look, STENCIL_OPACITY, Stroke, StyledView};
use crate::arrays::table;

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

/// A region in which a stencil shows.
#[pyclass(frozen, get_all, module = "bsp3d._native")]
pub(crate) struct Stencil {
    number: u32,
    region: Py<PyAny>,
}

/// Markers of one batch, from far to near, by their numbers among all the plot's markers.
#[pyclass(frozen, get_all, module = "bsp3d._native")]
pub(crate) struct Markers {
    batch: u32,
    numbers: Py<PyArray1<u32>>,
}

enum Step<'a> {
    Fills(Vec<&'a vector::Path>),
    /// With its place among the items.
    Group(usize, &'a vector::Group),
    Stencil(u32, Vec<&'a Contour>),
    Lines(Lines),
    Markers(Run),
}

/// Gathers a figure's items into steps.
struct Steps<'a> {
    styled: &'a StyledView,
    /// For each path of the plot, how many contours of the figure are its alone.
    contour_counts: Vec<u32>,
    steps: Vec<Step<'a>>,
    /// Those since the last of the `steps`.
    markers: MarkerRuns,
}

/// The batch and the number of the marker that an item shows, if it shows one.
fn marker(item: &Item, styled: &StyledView) -> Option<(u32, u32)> {
    let (material, source) = match item {
        Item::Circle(circle) => (circle.material, circle.source),
        Item::Path(path) => (path.material?, *path.sources.first()?),
        Item::Group(_) => return None,
    };
    match styled.look(material) {
        Look::Marker { batch, .. } => Some((batch, source.primitive.0)),
        _ => None,
    }
}

/// The path of the plot that a stroke shows, if it shows only one.
fn sole_path(stroke: &vector::Path) -> Option<usize> {
    let object = stroke.sources.first()?.object;
    (stroke.sources.last()?.object == object).then_some(object.checked_sub(1)? as usize)
}

impl<'a> Steps<'a> {
    fn of(figure: &'a Figure, styled: &'a StyledView) -> Vec<Step<'a>> {
        let mut contour_counts = vec![0; styled.stroke_counts.len()];
        for item in figure.items() {
            if let Item::Path(drawn) = item
                && let Some(count) = sole_path(drawn).and_then(|it| contour_counts.get_mut(it))
            {
                *count += drawn.contours.len() as u32;
            }
        }
        let mut steps = Self {
            styled,
            contour_counts,
            steps: Vec::new(),
            markers: MarkerRuns::new(styled.size),
        };
        for (index, item) in figure.items().iter().enumerate() {
            if let Some((batch, number)) = marker(item, styled) {
                steps.add_marker(batch, number);
                continue;
            }
            steps.end_markers();
            match item {
                Item::Group(group) => steps.add_group(index, group),
                Item::Path(drawn) => steps.add_path(drawn),
                Item::Circle(_) => unreachable!("every circle is a marker"),
            }
        }
        steps.end_markers();
        steps.steps
    }

    fn add_group(&mut self, index: usize, group: &'a vector::Group) {
        if !matches!(group.opacity, Opacity::Even(opacity) if opacity <= STENCIL_OPACITY) {
            self.steps.push(Step::Group(index, group));
        }
        let mut regions = BTreeMap::<u32, Vec<&Contour>>::new();
        for path in group.paths.iter().filter(|path| !path.sources.is_empty()) {
            if let Some(Look::Stencil(number)) = path.material.map(|it| self.styled.look(it)) {
                regions.entry(number).or_default().extend(&path.contours);
            }
        }
        let stencils = regions.into_iter();
        self.steps
            .extend(stencils.map(|(number, region)| Step::Stencil(number, region)));
    }

    fn add_path(&mut self, drawn: &'a vector::Path) {
        match (
            drawn.material.map(|it| self.styled.look(it)),
            self.steps.last_mut(),
        ) {
            (Some(Look::Stencil(number)), _) => {
                self.steps
                    .push(Step::Stencil(number, drawn.contours.iter().collect()));
            }
            (Some(Look::Stroke(stroke)), _) => self.add_stroke(drawn, stroke),
            _ if drawn.fill.is_some_and(|fill| fill.a <= STENCIL_OPACITY) => {}
            (_, Some(Step::Fills(run))) => run.push(drawn),
            _ => self.steps.push(Step::Fills(vec![drawn])),
        }
    }

    fn add_stroke(&mut self, drawn: &vector::Path, stroke: Stroke) {
        let (path, opaque) = (sole_path(drawn), stroke.color.a == 1.0);
        let capped = match opaque {
            true => drawn.stroke.is_some_and(|it| it.cap == Cap::Round),
            // Caps would blend twice where the stretches of a translucent line meet.
            false => {
                path.is_some_and(|it| self.contour_counts[it] <= self.styled.stroke_counts[it])
            }
        };
        let lines = drawn
            .contours
            .chunk_by(|_, _| path.is_some())
            .map(|contours| Line {
                sample: stroke.sample,
                opaque,
                contours: contours.to_vec(),
            });
        match self.steps.last_mut() {
            Some(Step::Lines(run)) if (run.pen, run.capped) == (stroke.pen, capped) => {
                run.lines.extend(lines)
            }
            _ => self.steps.push(Step::Lines(Lines {
                pen: stroke.pen,
                capped,
                lines: lines.collect(),
            })),
        }
    }

    fn add_marker(&mut self, batch: u32, number: u32) {
        let marker = &self.styled.markers[number as usize];
        (self.markers).add(batch, number, marker.place.truncate(), marker.reach);
    }

    fn end_markers(&mut self) {
        (self.steps).extend(self.markers.take().into_iter().map(Step::Markers));
    }
}

pub(super) fn steps<'py>(
    py: Python<'py>,
    figure: &Figure,
    styled: &StyledView,
    for_svg: bool,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let depth = |&number: &u32| styled.markers[number as usize].place.z;
    let to_python = |step| match step {
        Step::Fills(run) => fills(py, run.into_iter())?.into_bound_py_any(py),
        Step::Group(index, _) if for_svg => figure.item_to_svg(index).into_bound_py_any(py),
        Step::Group(_, drawn) => group(py, drawn, styled)?.into_bound_py_any(py),
        Step::Stencil(number, region) => {
            let region = outline(py, region)?.into_py_any(py)?;
            Stencil { number, region }.into_bound_py_any(py)
        }
        Step::Lines(lines) => lines.into_bound_py_any(py),
        Step::Markers(Run { batch, mut numbers }) => {
            // To the figure a batch looks alike, but matplotlib gives each marker its own colours.
            numbers.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
            let numbers = PyArray1::from_vec(py, numbers).unbind();
            Markers { batch, numbers }.into_bound_py_any(py)
        }
    };
    Steps::of(figure, styled)
        .into_iter()
        .map(to_python)
        .collect()
}

fn group(py: Python<'_>, group: &vector::Group, styled: &StyledView) -> PyResult<Group> {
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
            (_, Some(source)) => match styled.look(styled.fills[source.primitive.0 as usize]) {
                Look::Fill(color) => color.a.into(),
                _ => 0.0,
            },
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
