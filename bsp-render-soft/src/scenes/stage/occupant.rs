//! One owner of fragments in the scene, with what the scene does not know about it.

use std::borrow::Cow;
use std::sync::Arc;

use bsp_dynamic::Owner;
use bsp_geom::internals::DeformableFaces;
use bsp_geom::{Aabb, MaterialId, Mesh};
use bsp_tree::Tree;
use glam::{DAffine3, DVec3};

use super::deform::{NormalMatrix, Vertices};
use super::options::{Counts, StageOptions};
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
    /// The segments and points that are kept out of the tree, in their present shape.
    pub(super) marks: Arc<Mesh>,
    pub(super) surface: Arc<Surface>,
    /// Where its vertices are, once they have left the tree's.
    deformed: Option<Vec<DVec3>>,
}

impl DressedTree {
    pub(super) fn build(
        mut mesh: Mesh,
        surface: Surface,
        options: &StageOptions,
    ) -> Result<Self, bsp_tree::Error> {
        Ok(Self {
            marks: Arc::new(if options.order_marks {
                Mesh::default()
            } else {
                mesh.take_marks()
            }),
            tree: Tree::with_options(mesh, &options.limited_build())?,
            surface: Arc::new(surface),
            deformed: None,
        })
    }

    /// Its mesh in its present shape.
    pub(super) fn mesh(&self) -> Cow<'_, Mesh> {
        let Some(positions) = &self.deformed else {
            return Cow::Borrowed(self.tree.mesh());
        };
        let mut mesh = Mesh::default();
        (DeformableFaces::of(self.tree.mesh()).set_positions(positions, &mut mesh))
            .expect("the scene took these positions");
        Cow::Owned(mesh)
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

    /// Follows [`Scene::deform`](bsp_dynamic::Scene::deform).
    pub(super) fn set_vertices(&mut self, vertices: Vertices<'_>) -> Result<(), bsp_geom::Error> {
        if let Substance::Tree(body) = &mut self.substance {
            if body.marks.primitive_count() > 0 {
                let mut marks = Mesh::default();
                DeformableFaces::of(&body.marks).set_positions(&vertices.positions, &mut marks)?;
                body.marks = Arc::new(marks);
            }
            Arc::make_mut(&mut body.surface).normals = vertices.normals.into_owned();
            body.deformed = Some(vertices.positions.into_owned());
        }
        Ok(())
    }

    pub(super) fn mesh(&self) -> Option<Cow<'_, Mesh>> {
        match &self.substance {
            Substance::Tree(body) => Some(body.mesh()),
            Substance::Particle(_) => None,
        }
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
            Substance::Tree(body) => body.tree.mesh().bounds().union(&body.marks.bounds()),
            Substance::Particle(_) => Aabb::around([[0.0; 3]]),
        }
    }
}
