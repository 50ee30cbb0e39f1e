//! The tree of a plot's filled paths, and its picture in one view.

use std::sync::{Arc, Mutex, PoisonError};

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Error, MaterialId, Mesh, MeshBuilder};
use bsp_render_soft::{Drawing, Painter};
use bsp_tree::Tree;
use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use super::edges::{Twin, twins};
use super::folds::{Diagonal, diagonals};
use super::paths::Paths;
use super::steps::steps;
use super::styled_view::StyledView;
use crate::waiting::{value_error, wait_for};

pub(super) struct Surfaces {
    /// Its materials are the numbers of the paths.
    pub(super) tree: Tree,
    /// From the data's coordinates to those of the tree, and of `paths`.
    pub(super) scale: DVec3,
    pub(super) paths: Paths,
    pub(super) twins: Vec<Option<Twin>>,
    /// Those of the faces that have edges.
    pub(super) diagonals: Vec<Diagonal>,
    buffers: Mutex<(Drawing, Painter)>,
}

/// For each axis, the power of two that makes the data about 1 across. Filling a bent face depends
/// on angles, which mean nothing between years and rates.
fn scale(positions: &[DVec3]) -> DVec3 {
    let size = Aabb::around(positions.iter().copied().filter(|it| it.is_finite())).size();
    size.map(|size| match size.is_normal() && size > 0.0 {
        true => (-size.log2().round()).exp2(),
        false => 1.0,
    })
}

/// As in matplotlib, a face is filled between those of its corners that are finite.
fn mesh(paths: &Paths, filled: &[bool]) -> Result<Mesh, Error> {
    let mut mesh = MeshBuilder::new(&paths.positions);
    let is_finite = |corner: &u32| paths.positions[*corner as usize].is_finite();
    let faces = paths.subpaths.chunk_by(|a, b| a.path == b.path);
    for face in faces.filter(|face| filled[face[0].path]) {
        let rings = face.iter().map(|it| it.corners.clone().filter(is_finite));
        let rings: Vec<Vec<u32>> = rings.map(Vec::from_iter).collect();
        mesh.set_material(MaterialId(face[0].path as u32));
        mesh.polygon_from_rings(&Vec::from_iter(rings.iter().map(Vec::as_slice)))?;
    }
    Ok(mesh.build())
}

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
        let (mut paths, filled, edged) = (Paths::new(outlines)?, filled.to_vec()?, edged.to_vec()?);
        wait_for(outlines.py(), move |options| {
            let scale = scale(&paths.positions);
            paths.positions.iter_mut().for_each(|it| *it *= scale);
            let (tree, twins) = rayon::join(
                || {
                    Tree::with_options(mesh(&paths, &filled).map_err(value_error)?, &options)
                        .map_err(value_error)
                },
                || twins(&paths, |path| filled[path] && edged[path]),
            );
            let tree = tree?;
            Ok(Self(Arc::new(Surfaces {
                diagonals: diagonals(tree.mesh(), |path| edged[path]),
                tree,
                scale,
                paths,
                twins,
                buffers: Mutex::default(),
            })))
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
