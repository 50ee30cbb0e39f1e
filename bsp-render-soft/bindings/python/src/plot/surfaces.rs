//! The tree of a plot's filled paths.

use std::sync::Mutex;

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Error, MaterialId, Mesh, MeshBuilder};
use bsp_render_soft::{Drawing, Painter};
use bsp_tree::{BuildOptions, Tree};
use pyo3::prelude::*;

use super::edges::{Twin, twins};
use super::folds::{Diagonal, diagonals};
use super::paths::Paths;
use crate::waiting::value_error;

pub(super) struct Surfaces {
    /// Its materials are the numbers of the paths.
    pub(super) tree: Tree,
    /// From the data's coordinates to those of the tree, and of `paths`.
    pub(super) scale: DVec3,
    pub(super) paths: Paths,
    pub(super) twins: Vec<Option<Twin>>,
    /// Those of the faces that have edges.
    pub(super) diagonals: Vec<Diagonal>,
    pub(super) buffers: Mutex<(Drawing, Painter)>,
}

impl Surfaces {
    pub(super) fn new(
        mut paths: Paths,
        filled: &[bool],
        edged: &[bool],
        options: &BuildOptions,
    ) -> PyResult<Self> {
        let scale = scale(&paths.positions);
        paths.positions.iter_mut().for_each(|it| *it *= scale);
        let (tree, twins) = rayon::join(
            || {
                Tree::with_options(mesh(&paths, filled).map_err(value_error)?, options)
                    .map_err(value_error)
            },
            || twins(&paths, |path| filled[path] && edged[path]),
        );
        let tree = tree?;
        Ok(Self {
            diagonals: diagonals(tree.mesh(), |path| edged[path]),
            tree,
            scale,
            paths,
            twins,
            buffers: Mutex::default(),
        })
    }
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
