//! Moving objects and particles. JavaScript names each by its owner index, and each attribute by a number.

use bsp_dynamic::geom::glam::DMat4;
use bsp_dynamic::{Error, Frame, Kind, MaterialId, ObjectId, Owner, ParticleId, Placement, Run};
use wasm_bindgen::prelude::*;

use crate::mirror::{self, FloatMirror, IntegerMirror};
use crate::tree::Tree;
use crate::{attribute, input};

/// By attribute: an owner's values at its input's vertices, if it has any.
type Attributes = Vec<Option<Vec<f32>>>;

#[wasm_bindgen]
#[derive(Default)]
pub struct Scene {
    scene: bsp_dynamic::Scene,
    /// By owner index.
    attributes: Vec<Attributes>,
}

#[wasm_bindgen]
impl Scene {
    #[wasm_bindgen(constructor)]
    pub fn new(fragment_limit: Option<usize>) -> Self {
        let mut this = Self::default();
        if let Some(limit) = fragment_limit {
            this.scene.set_fragment_limit(limit, 0);
        }
        this
    }

    pub fn set_memory_limit(&mut self, bytes: Option<usize>) {
        self.scene.set_memory_limit(bytes);
    }

    pub fn memory(&self) -> usize {
        self.scene.memory()
    }

    pub fn set_work_budget(&mut self, work: Option<usize>) {
        self.scene.set_work_budget(work);
    }

    pub fn set_origin(&mut self, x: f64, y: f64, z: f64) -> Result<(), JsError> {
        Ok(self.scene.set_origin([x, y, z])?)
    }

    pub fn vertex_transform(&self, owner: usize) -> Result<Vec<f64>, JsError> {
        let object = Owner::Object(self.object(owner)?);
        let matrix = DMat4::from(self.scene.vertex_transform(object)?);
        Ok(matrix.to_cols_array().into())
    }

    pub fn set_static_tree(&mut self, tree: &Tree) {
        self.scene.set_static_tree(tree.0.clone());
        self.attributes_of(0).clear();
    }

    pub fn add(&mut self, tree: &Tree, matrix: &[f64], is_single: bool) -> Result<u32, JsError> {
        let transform = input::transform(matrix, is_single);
        let object = self.scene.add(tree.0.clone(), transform)?;
        Ok(self.scene.owner_index(Owner::Object(object))?.0)
    }

    pub fn remove(&mut self, owner: usize) -> Result<(), JsError> {
        self.scene.remove(self.object(owner)?)?;
        self.attributes_of(owner).clear();
        Ok(())
    }

    pub fn replace(&mut self, owner: usize, tree: &Tree) -> Result<(), JsError> {
        self.scene.replace(self.object(owner)?, tree.0.clone())?;
        self.attributes_of(owner).clear();
        Ok(())
    }

    pub fn deform(
        &mut self,
        owner: usize,
        positions: &[f64],
        is_single: bool,
    ) -> Result<(), JsError> {
        let (object, points) = (self.object(owner)?, positions.as_chunks::<3>().0);
        if is_single {
            let points = Vec::from_iter(points.iter().map(|point| point.map(|x| x as f32)));
            Ok(self.scene.deform(object, &points)?)
        } else {
            Ok(self.scene.deform(object, points)?)
        }
    }

    /// Only for an owner whose shape is new since the last frame: no other's vertices are read again.
    pub fn set_attribute(&mut self, owner: usize, attribute: usize, values: Vec<f32>) {
        let attributes = self.attributes_of(owner);
        attributes.resize(attributes.len().max(attribute + 1), None);
        attributes[attribute] = Some(values);
    }

    pub fn set_transform(
        &mut self,
        owner: usize,
        matrix: &[f64],
        is_single: bool,
    ) -> Result<(), JsError> {
        let transform = input::transform(matrix, is_single);
        Ok(self.scene.set_transform(self.object(owner)?, transform)?)
    }

    pub fn set_visible(&mut self, owner: usize, visible: bool) -> Result<(), JsError> {
        Ok(self.scene.set_visible(self.object(owner)?, visible)?)
    }

    pub fn set_placement(&mut self, owner: usize, is_point: bool) -> Result<(), JsError> {
        let placement = if is_point {
            Placement::Point
        } else {
            Placement::Exact
        };
        Ok(self.scene.set_placement(self.object(owner)?, placement)?)
    }

    pub fn set_offset(&mut self, owner: usize, x: f64, y: f64, z: f64) -> Result<(), JsError> {
        Ok(self.scene.set_offset(self.object(owner)?, [x, y, z])?)
    }

    pub fn add_particle(&mut self, x: f64, y: f64, z: f64, material: u32) -> Result<u32, JsError> {
        let particle = self.scene.add_particle([x, y, z])?;
        (self.scene).set_particle_material(particle, MaterialId(material))?;
        Ok(self.scene.owner_index(Owner::Particle(particle))?.0)
    }

    pub fn move_particle(&mut self, owner: usize, x: f64, y: f64, z: f64) -> Result<(), JsError> {
        Ok(self.scene.move_particle(self.particle(owner)?, [x, y, z])?)
    }

    pub fn remove_particle(&mut self, owner: usize) -> Result<(), JsError> {
        Ok(self.scene.remove_particle(self.particle(owner)?)?)
    }
}

impl Scene {
    fn object(&self, owner: usize) -> Result<ObjectId, Error> {
        match self.scene.owners().get(owner) {
            Some(&Some(Owner::Object(object))) => Ok(object),
            _ => Err(Error::StaleHandle),
        }
    }

    fn particle(&self, owner: usize) -> Result<ParticleId, Error> {
        match self.scene.owners().get(owner) {
            Some(&Some(Owner::Particle(particle))) => Ok(particle),
            _ => Err(Error::StaleHandle),
        }
    }

    fn attributes_of(&mut self, owner: usize) -> &mut Attributes {
        let owners = self.attributes.len().max(owner + 1);
        self.attributes.resize_with(owners, Vec::new);
        &mut self.attributes[owner]
    }
}

/// One attribute's value at each vertex of the pool.
struct Pooled {
    item_size: usize,
    values: Vec<f32>,
    mirror: FloatMirror,
}

/// One camera's buffers, and the mirrors that it keeps equal to them.
#[wasm_bindgen]
pub struct Viewer {
    viewer: bsp_dynamic::Viewer,
    indices: IntegerMirror,
    positions: FloatMirror,
    owners: IntegerMirror,
    attributes: Vec<Pooled>,
    changed: Vec<u32>,
    /// Of the last frame.
    pub work: usize,
    pub is_finished: bool,
}

#[wasm_bindgen]
impl Viewer {
    #[wasm_bindgen(constructor)]
    pub fn new(indices: IntegerMirror, positions: FloatMirror, owners: IntegerMirror) -> Self {
        Self {
            viewer: bsp_dynamic::Viewer::default(),
            indices,
            positions,
            owners,
            attributes: Vec::new(),
            changed: Vec::new(),
            work: 0,
            is_finished: true,
        }
    }

    /// Pools the attribute with the next number.
    pub fn add_attribute(&mut self, item_size: usize, mirror: FloatMirror) {
        self.attributes.push(Pooled {
            item_size,
            values: Vec::new(),
            mirror,
        });
    }

    /// Updates the mirrors. If `has_runs`, returns each run's owner, material, corners to a primitive,
    /// start and end.
    pub fn frame(
        &mut self,
        scene: &mut Scene,
        x: f64,
        y: f64,
        z: f64,
        is_direction: bool,
        has_runs: bool,
    ) -> Result<Vec<u32>, JsError> {
        let view = input::view(x, y, z, is_direction)?;
        let frame = scene.scene.frame_for(&mut self.viewer, view)?;
        (self.work, self.is_finished) = (frame.work(), frame.is_finished());

        let changed = &mut self.changed;
        mirror::list(frame.changed_indices().iter().cloned(), changed);
        self.indices.receive(frame.indices(), changed, 1);

        mirror::list(frame.changed_vertices().iter().cloned(), changed);
        let positions = frame.positions().as_flattened();
        self.positions.receive(positions, changed, 3);
        self.owners.receive(frame.owners(), changed, 1);
        interpolate(&frame, &scene.attributes, &mut self.attributes);
        for pooled in &self.attributes {
            (pooled.mirror).receive(&pooled.values, changed, pooled.item_size);
        }

        let numbers = |run: Run| {
            let (start, end) = (run.indices.start, run.indices.end);
            let corners = match run.kind {
                Kind::Point => 1,
                Kind::Segment => 2,
                Kind::Polygon => 3,
            };
            let owner = index_of(&frame, run.owner);
            [owner, run.material.0, corners, start, end]
        };
        let mut runs = Vec::new();
        if has_runs {
            for run in frame.runs() {
                runs.push(numbers(run));
            }
        }
        Ok(runs.into_flattened())
    }
}

fn index_of(frame: &Frame<'_>, owner: Owner) -> u32 {
    frame.scene().owner_index(owner).map_or(0, |index| index.0)
}

/// Fills every attribute in one pass, since finding a cut's weights costs more than using them.
fn interpolate(frame: &Frame<'_>, inputs: &[Attributes], all: &mut [Pooled]) {
    if all.is_empty() {
        return;
    }
    for pooled in &mut *all {
        (pooled.values).resize(frame.positions().len() * pooled.item_size, 0.0);
    }
    let mut last = (Owner::Static, inputs.first());
    frame.changed_sources().for_each(|source| {
        if source.owner != last.0 {
            last = (
                source.owner,
                inputs.get(index_of(frame, source.owner) as usize),
            );
        }
        let inputs = last.1;
        for (number, pooled) in all.iter_mut().enumerate() {
            let start = source.vertex as usize * pooled.item_size;
            let value = &mut pooled.values[start..][..pooled.item_size];
            match inputs.and_then(|inputs| inputs.get(number)?.as_deref()) {
                Some(input) => attribute::interpolate(&source.weights, input, value),
                None => value.fill(0.0),
            }
        }
    });
}
