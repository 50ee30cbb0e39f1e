//! All that stands on a stage, with what the scene does not know about it.

use std::collections::HashMap;
use std::sync::Arc;

use bsp_dynamic::{Owner, Scene};
use bsp_geom::{Corner, Element, PrimitiveId, Transform, View};
use glam::DVec3;

use super::occupant::{Occupant, Substance};
use crate::painting::drawing::rounding_of;
use crate::{Drawing, Material, Source, Vertex};

/// What turns the scene's fragments into shapes.
#[derive(Debug, Default)]
pub(super) struct Roster {
    pub(super) materials: Vec<Material>,
    /// The static geometry, and then the objects and particles in the order of adding.
    pub(super) occupants: Vec<Occupant>,
    pub(super) by_owner: HashMap<Owner, usize>,
    /// The first primitive of each part, in order, with its name.
    pub(super) parts: Arc<Vec<(Source, Arc<str>)>>,
}

impl Roster {
    pub(super) fn add(&mut self, occupant: Occupant) {
        self.by_owner.insert(occupant.owner, self.occupants.len());
        self.occupants.push(occupant);
    }

    pub(super) fn fill_by_centroid(&self, scene: &Scene, view: View, drawing: &mut Drawing) {
        let meshes: Vec<_> = self.occupants.iter().map(Occupant::mesh).collect();
        let mut sorted = Vec::new();
        for (index, occupant) in self.occupants.iter().enumerate() {
            let depth = |local: DVec3| view.depth(occupant.world.transform_point3(local));
            match &meshes[index] {
                None => sorted.push((depth(DVec3::ZERO), index, None)),
                Some(_) if Transform::from(occupant.world).inverse().is_none() => {}
                Some(mesh) => sorted.extend(mesh.elements().map(|element| {
                    let centroid =
                        element.positions().sum::<DVec3>() / element.vertices().len() as f64;
                    (depth(centroid), index, Some(element))
                })),
            }
        }
        sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.start(scene, drawing);
        for (_, index, element) in sorted {
            self.push_whole(drawing, index, element);
        }
        self.push_marks(drawing);
    }

    /// Adds the segments and points that are in no tree.
    pub(super) fn push_marks(&self, drawing: &mut Drawing) {
        for (index, occupant) in self.occupants.iter().enumerate() {
            // What is scaled to nothing is not shown.
            if let Substance::Tree(body) = &occupant.substance
                && Transform::from(occupant.world).inverse().is_some()
            {
                (body.marks.elements())
                    .for_each(|mark| self.push_whole(drawing, index, Some(mark)));
            }
        }
    }

    /// Adds an element of the occupant at `index`, or the particle that it is.
    fn push_whole(&self, drawing: &mut Drawing, index: usize, element: Option<Element<'_>>) {
        let world = &self.occupants[index].world;
        let source = Source {
            object: index as u64,
            primitive: element.map_or(PrimitiveId(0), |it| it.primitive()),
            mirrored: world.matrix3.determinant() < 0.0,
        };
        let Some(element) = element else {
            return self.push(drawing, source, None, []);
        };
        let corners = element.corners().map(|corner| Corner {
            position: world.transform_point3(corner.position),
            ..corner
        });
        self.push(drawing, source, Some(element), corners);
    }

    pub(super) fn start(&self, scene: &Scene, drawing: &mut Drawing) {
        drawing.clear();
        drawing.materials_mut().clone_from(&self.materials);
        drawing.share_parts(&self.parts);
        for occupant in &self.occupants {
            let Substance::Tree(body) = &occupant.substance else {
                continue;
            };
            drawing.note_rounding(body.tree.mesh(), &occupant.world);
            drawing.note_rounding(&body.marks, &occupant.world);
            if let Owner::Object(object) = occupant.owner
                && let Ok(sphere) = scene.sphere(object)
            {
                drawing.push_container(sphere);
            }
        }
    }

    /// Adds a part of an element of the occupant that `source` names. A particle has no element, and
    /// has its own place and material.
    pub(super) fn push(
        &self,
        drawing: &mut Drawing,
        source: Source,
        element: Option<Element<'_>>,
        corners: impl IntoIterator<Item = Corner>,
    ) {
        let Occupant {
            substance,
            world,
            normals,
            ..
        } = &self.occupants[source.object as usize];
        match (substance, element) {
            (Substance::Particle(material), _) => {
                drawing.push(source, *material, [Vertex::new(world.translation)])
            }
            (Substance::Tree(body), Some(element)) => {
                let vertices = corners
                    .into_iter()
                    .map(|it| body.surface.vertex(it, normals));
                drawing.push_rounded(
                    source,
                    element.material(),
                    vertices,
                    rounding_of(&element, world),
                );
            }
            (Substance::Tree(_), None) => {}
        }
    }
}
