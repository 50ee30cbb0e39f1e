//! A scene of moving trees.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bsp_dynamic::{ObjectId, Owner};
use bsp_geom::glam::DAffine3;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::arrays::{self, Table, table};
use crate::tree::Tree;
use crate::waiting::{value_error, wait_for};

#[pyclass(frozen, module = "bsp3d._native")]
pub(crate) struct SceneObject {
    id: ObjectId,
    /// Counts from 1, in the order of adding.
    #[pyo3(get)]
    number: u32,
}

struct Contents {
    scene: bsp_dynamic::Scene,
    numbers: BTreeMap<ObjectId, u32>,
    added: u32,
}

/// A frame that Ctrl-C abandons goes on using the scene, so it is shared.
#[pyclass(frozen, module = "bsp3d._native")]
pub(crate) struct Scene(Arc<Mutex<Contents>>);

type Column<'py> = Bound<'py, PyArray1<u32>>;

#[pymethods]
impl Scene {
    #[new]
    fn new(fixed: &Tree) -> Self {
        Self(Arc::new(Mutex::new(Contents {
            scene: bsp_dynamic::Scene::new(fixed.0.clone()),
            numbers: BTreeMap::new(),
            added: 0,
        })))
    }

    fn add(&self, py: Python<'_>, tree: &Tree, transform: [[f64; 4]; 4]) -> PyResult<SceneObject> {
        let mut contents = self.lock(py);
        let added = contents.scene.add(tree.0.clone(), affine(transform));
        let (id, number) = (added.map_err(value_error)?, contents.added + 1);
        contents.numbers.insert(id, number);
        contents.added = number;
        Ok(SceneObject { id, number })
    }

    fn set_transform(
        &self,
        py: Python<'_>,
        object: &SceneObject,
        transform: [[f64; 4]; 4],
    ) -> PyResult<()> {
        let moved = self
            .lock(py)
            .scene
            .set_transform(object.id, affine(transform));
        moved.map_err(value_error)
    }

    /// `single` tells whether the positions have been `f32`.
    fn deform(
        &self,
        py: Python<'_>,
        object: &SceneObject,
        positions: PyReadonlyArray2<'_, f64>,
        single: bool,
    ) -> PyResult<()> {
        let (positions, mut contents) = (arrays::points(&positions)?, self.lock(py));
        let deformed = match single {
            true => contents.scene.deform(
                object.id,
                &Vec::from_iter(positions.iter().map(|it| it.as_vec3())),
            ),
            false => contents.scene.deform(object.id, &positions),
        };
        deformed.map_err(value_error)
    }

    fn remove(&self, py: Python<'_>, object: &SceneObject) -> PyResult<()> {
        let mut contents = self.lock(py);
        contents.scene.remove(object.id).map_err(value_error)?;
        contents.numbers.remove(&object.id);
        Ok(())
    }

    /// The vertices, and for each triangle its corners, its object's number and its face.
    fn frame<'py>(
        &self,
        py: Python<'py>,
        eye: Option<[f64; 3]>,
        direction: Option<[f64; 3]>,
    ) -> PyResult<(Table<'py, f64>, Table<'py, u32>, Column<'py>, Column<'py>)> {
        let (view, contents) = (arrays::view(eye, direction)?, Arc::clone(&self.0));
        let (vertices, triangles, objects, faces) = wait_for(py, move |_| {
            let mut contents = contents.lock().unwrap_or_else(PoisonError::into_inner);
            let Contents { scene, numbers, .. } = &mut *contents;
            let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
            let (mut objects, mut faces) = (Vec::new(), Vec::new());
            for fragment in scene.frame(view).map_err(value_error)?.fragments() {
                let first = vertices.len() as u32;
                vertices.extend(fragment.positions().map(|position| position.to_array()));
                triangles
                    .extend((first + 2..vertices.len() as u32).map(|last| [first, last - 1, last]));
                let number = match fragment.owner() {
                    Owner::Object(id) => numbers[&id],
                    _ => 0,
                };
                objects.resize(triangles.len(), number);
                faces.resize(triangles.len(), fragment.primitive().0);
            }
            Ok((vertices, triangles, objects, faces))
        })?;
        let [objects, faces] = [objects, faces].map(|column| PyArray1::from_vec(py, column));
        Ok((table(py, vertices)?, table(py, triangles)?, objects, faces))
    }
}

impl Scene {
    fn lock(&self, py: Python<'_>) -> MutexGuard<'_, Contents> {
        (self.0.lock_py_attached(py)).unwrap_or_else(PoisonError::into_inner)
    }
}

fn affine(rows: [[f64; 4]; 4]) -> DAffine3 {
    DAffine3::from_mat4(arrays::matrix(rows))
}
