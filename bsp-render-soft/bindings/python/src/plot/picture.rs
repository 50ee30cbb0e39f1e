//! What Python calls: a plot's picture in one view.

use std::sync::{Arc, PoisonError};

use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use super::paths::Paths;
use super::steps::steps;
use super::styled_view::StyledView;
use super::surfaces::Surfaces;
use crate::waiting::wait_for;

/// Our own painter's picture, top row first, and the pixels that it leaves to matplotlib.
type Pixels<'py> = (Bound<'py, PyArray3<u8>>, Bound<'py, PyArray2<bool>>);

/// A call that Ctrl-C abandons goes on using the surfaces, so they are shared.
#[pyclass(frozen, module = "bsp3d._native")]
pub(crate) struct Plot(Arc<Surfaces>);

#[pymethods]
impl Plot {
    #[new]
    fn new(
        outlines: &Bound<'_, PyAny>,
        filled: PyReadonlyArray1<'_, bool>,
        edged: PyReadonlyArray1<'_, bool>,
    ) -> PyResult<Self> {
        let (paths, filled, edged) = (Paths::new(outlines)?, filled.to_vec()?, edged.to_vec()?);
        wait_for(outlines.py(), move |options| {
            let surfaces = Surfaces::new(paths, &filled, &edged, &options)?;
            Ok(Self(Arc::new(surfaces)))
        })
    }

    /// The picture as runs of fills, groups, stencils, lines and markers, bottom first. With
    /// `for_svg`, each group comes as its markup, which is half as long as matplotlib would write.
    fn steps<'py>(
        &self,
        styled: &Bound<'py, PyAny>,
        for_svg: bool,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (py, styled, surfaces) = (
            styled.py(),
            StyledView::new(styled, &self.0)?,
            Arc::clone(&self.0),
        );
        let (styled, figure) = wait_for(py, move |_| {
            let figure = styled.figure(&surfaces, |_, _| true)?;
            Ok((styled, figure))
        })?;
        steps(py, &figure, &styled, for_svg)
    }

    /// The picture as pixels, and the steps for those near the marks that only matplotlib can draw.
    fn pixels<'py>(
        &self,
        styled: &Bound<'py, PyAny>,
    ) -> PyResult<(Pixels<'py>, Vec<Bound<'py, PyAny>>)> {
        let (py, styled, surfaces) = (
            styled.py(),
            StyledView::new(styled, &self.0)?,
            Arc::clone(&self.0),
        );
        let [width, height] = styled.size.map(|side| side as usize);
        let (styled, rgba, footprint, figure) = wait_for(py, move |_| {
            // Taken out, since a call that Ctrl-C abandoned may still be at work.
            let lock = || {
                surfaces
                    .buffers
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
            };
            let (mut drawing, mut painter) = std::mem::take(&mut *lock());
            let footprint = styled.footprint(&surfaces);
            let needs_figure = footprint.pixels.contains(&true);
            let (figure, rgba) = rayon::join(
                || needs_figure.then(|| styled.figure(&surfaces, footprint.nearness())),
                || styled.paint(&surfaces, &mut drawing, &mut painter),
            );
            *lock() = (drawing, painter);
            Ok((styled, rgba?, footprint.pixels, figure.transpose()?))
        })?;
        let pixels = (
            PyArray1::from_vec(py, rgba).reshape([height, width, 4])?,
            PyArray1::from_vec(py, footprint).reshape([height, width])?,
        );
        let steps = figure.map(|figure| steps(py, &figure, &styled, false));
        Ok((pixels, steps.transpose()?.unwrap_or_default()))
    }
}
