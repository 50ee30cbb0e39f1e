//! One owner of fragments in the scene, with what the scene does not know about it.

use std::sync::Arc;

use bsp_dynamic::Owner;
use bsp_geom::{Aabb, MaterialId, Mesh};
use bsp_tree::{BuildOptions, Tree};
use glam::DAffine3;

use super::deform::NormalMatrix;
use super::options::Counts;
use super::surface::Surface;

#[derive(Debug)]
pub(super) struct Occupant {
    pub(super) owner: Owner,
    pub(super) substance: Substance,
    pub(super) world: DAffine3,
    pub(super) normals: NormalMatrix,
}

#[derive(Clone, Debug)]
pub(super) enum Substance {
    Tree(DressedTree),
    Particle(MaterialId),
}

/// A tree with the attributes of its mesh. Instances share both.
#[derive(Clone, Debug)]
pub(super) struct DressedTree {
    pub(super) tree: Tree,
    pub(super) surface: Arc<Surface>,
}

impl DressedTree {
    pub(super) fn build(
        (mesh, surface): (Mesh, Surface),
        options: &BuildOptions,
    ) -> Result<Self, bsp_tree::Error> {
        Ok(Self {
            tree: Tree::with_options(mesh, options)?,
            surface: Arc::new(surface),
        })
    }
}

impl Occupant {
    pub(super) fn new(owner: Owner, substance: Substance, world: DAffine3) -> Self {
        Self {
            owner,
            substance,
            world,
            normals: NormalMatrix::of(&world),
        }
    }

    pub(super) fn set_world(&mut self, world: DAffine3) {
        (self.world, self.normals) = (world, NormalMatrix::of(&world));
    }

    pub(super) fn counts(&self) -> Counts {
        match &self.substance {
            Substance::Tree(body) => body.surface.counts,
            Substance::Particle(_) => Counts {
                points: 1,
                ..Counts::default()
            },
        }
    }

    pub(super) fn local_bounds(&self) -> Aabb {
        match &self.substance {
            Substance::Tree(body) => body.tree.mesh().bounds(),
            Substance::Particle(_) => Aabb::around([[0.0; 3]]),
        }
    }
}
