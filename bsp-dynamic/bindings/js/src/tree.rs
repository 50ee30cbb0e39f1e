//! One mesh and its orders.

use bsp_dynamic::tree::{self, BuildOptions, Mesh};
use wasm_bindgen::prelude::*;

use crate::mirror::{self, IntegerMirror};
use crate::{attribute, input};

/// Which of [`BuildOptions`]' presets to build with.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Preset {
    Default,
    Best,
}

/// A mesh, and how to build its tree.
#[wasm_bindgen]
pub struct TreeInput {
    mesh: Mesh,
    options: BuildOptions,
}

#[wasm_bindgen]
impl TreeInput {
    #[wasm_bindgen(constructor)]
    pub fn new(
        positions: &[f64],
        is_single: bool,
        indices: &[u32],
        corners: usize,
        materials: &[u32],
        preset: Preset,
        fragment_limit: Option<usize>,
    ) -> Result<Self, JsError> {
        let mut options = match preset {
            Preset::Default => BuildOptions::default(),
            Preset::Best => BuildOptions::best(),
        };
        if let Some(limit) = fragment_limit {
            options = options.fragment_limit(limit, 0);
        }
        let mesh = input::mesh(positions, is_single, indices, corners, materials)?;
        Ok(Self { mesh, options })
    }
}

#[wasm_bindgen]
pub struct TreeBuild(tree::TreeBuild);

#[wasm_bindgen]
impl TreeBuild {
    #[wasm_bindgen(constructor)]
    pub fn new(input: TreeInput) -> Self {
        Self(tree::TreeBuild::new(input.mesh, &input.options))
    }

    pub fn advance(&mut self, work: usize) -> Result<Option<Tree>, JsError> {
        Ok(self.0.advance(work)?.map(Tree))
    }
}

#[wasm_bindgen]
pub struct Tree(pub(crate) tree::Tree);

#[wasm_bindgen]
impl Tree {
    #[wasm_bindgen(constructor)]
    pub fn new(input: TreeInput) -> Result<Self, JsError> {
        Ok(Self(tree::Tree::with_options(input.mesh, &input.options)?))
    }

    pub fn input_vertices(&self) -> usize {
        self.0.mesh().positions().len()
    }

    pub fn vertices(&self, x: f64, y: f64, z: f64) -> Vec<f32> {
        self.0.vertex_buffer_relative_to([x, y, z]).into_flattened()
    }

    /// `item_size` is from 1 to 4.
    pub fn interpolate(&self, input: &[f32], item_size: usize) -> Vec<f32> {
        let mut values = vec![0.0; self.0.vertices().len() * item_size];
        for (value, weights) in values.chunks_mut(item_size).zip(self.0.weights()) {
            attribute::interpolate(&weights, input, value);
        }
        values
    }

    pub fn skipped(&self) -> Vec<u32> {
        let skipped = self.0.mesh().skipped().iter();
        skipped.map(|skipped| skipped.primitive.0).collect()
    }

    pub fn order(&self, indices: IntegerMirror) -> Order {
        let order = self.0.order();
        indices.receive(order.indices(), &[], 1);
        Order {
            order,
            indices,
            changed: Vec::new(),
        }
    }
}

#[wasm_bindgen]
pub struct Order {
    order: tree::Order,
    indices: IntegerMirror,
    changed: Vec<u32>,
}

#[wasm_bindgen]
impl Order {
    pub fn update(&mut self, x: f64, y: f64, z: f64, is_direction: bool) -> Result<bool, JsError> {
        let has_changed = self.order.update(input::view(x, y, z, is_direction)?);
        mirror::list(self.order.changed_ranges(), &mut self.changed);
        self.indices.receive(self.order.indices(), &self.changed, 1);
        Ok(has_changed)
    }

    /// The material, start and end of each run.
    pub fn runs(&self) -> Vec<u32> {
        let numbers = |run: tree::Run| [run.material.0, run.indices.start, run.indices.end];
        self.order.runs().flat_map(numbers).collect()
    }
}
