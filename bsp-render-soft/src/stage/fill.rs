//! From an ordered scene to a drawing.

use bsp_dynamic::Frame;
use bsp_geom::{Corner, MaterialId, PrimitiveId, Transform, View};
use glam::DVec3;

use super::part::Form;
use super::{Looks, Stage};
use crate::{Drawing, Source, Vertex};

/// A [`Stage`] in order for one view.
#[derive(Debug)]
pub struct StageFrame<'a> {
    pub(super) frame: Frame<'a>,
    pub(super) looks: &'a Looks,
}

impl<'a> StageFrame<'a> {
    /// The scene's own output: its fragments, its runs of indices and its statistics.
    pub fn frame(&self) -> &Frame<'a> {
        &self.frame
    }

    /// Replaces all that `drawing` holds with this order and the models' materials.
    pub fn fill(&self, drawing: &mut Drawing) {
        let _span = tracing::info_span!("fill").entered();
        let looks = self.looks;
        looks.start(drawing);
        let mut part = 0;
        for fragment in self.frame.fragments() {
            if looks.parts[part].owner != fragment.owner() {
                part = looks.by_owner[&fragment.owner()];
            }
            let source = Source {
                object: part as u64,
                primitive: fragment.primitive(),
                mirrored: fragment.is_mirrored(),
            };
            looks.push(drawing, source, fragment.material(), fragment.corners());
        }
    }
}

impl Stage {
    /// Fills `drawing` as most renderers would: whole primitives, sorted by the depth of their
    /// centroids. That order is often wrong, and is here to compare with.
    pub fn fill_by_centroid(&self, view: View, drawing: &mut Drawing) {
        let looks = &self.looks;
        let mut sorted = Vec::new();
        for (index, part) in looks.parts.iter().enumerate() {
            let depth = |local: DVec3| view.depth(part.world.transform_point3(local));
            match &part.form {
                Form::Particle(_) => sorted.push((depth(DVec3::ZERO), index, None)),
                Form::Body(_) if Transform::from(part.world).inverse().is_none() => {}
                Form::Body(body) => sorted.extend(body.tree.mesh().elements().map(|element| {
                    let centroid =
                        element.positions().sum::<DVec3>() / element.vertices().len() as f64;
                    (depth(centroid), index, Some(element))
                })),
            }
        }
        sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
        looks.start(drawing);
        for (_, index, element) in sorted {
            let part = &looks.parts[index];
            let mirrored = part.world.matrix3.determinant() < 0.0;
            let source = |primitive| Source {
                object: index as u64,
                primitive,
                mirrored,
            };
            match element {
                Some(element) => {
                    let corners = element.ring().map(|vertex| Corner {
                        position: part.world.transform_point3(vertex.position),
                        ..element.corner(vertex)
                    });
                    looks.push(
                        drawing,
                        source(element.primitive()),
                        element.material(),
                        corners,
                    );
                }
                None => looks.push(drawing, source(PrimitiveId(0)), MaterialId::default(), []),
            }
        }
    }
}

impl Looks {
    fn start(&self, drawing: &mut Drawing) {
        drawing.clear();
        drawing.materials_mut().clone_from(&self.materials);
        for part in &self.parts[1..] {
            if let Form::Body(body) = &part.form {
                drawing.push_container(body.tree.sphere().transformed(&part.world));
            }
        }
    }

    /// Adds a shape of the part that `source` names. A particle has its own place and material.
    fn push(
        &self,
        drawing: &mut Drawing,
        source: Source,
        material: MaterialId,
        corners: impl IntoIterator<Item = Corner>,
    ) {
        let part = &self.parts[source.object as usize];
        match &part.form {
            Form::Particle(material) => {
                drawing.push(source, *material, [Vertex::new(part.world.translation)])
            }
            Form::Body(body) => {
                let vertices = corners
                    .into_iter()
                    .map(|corner| body.surface.vertex(corner, &part.normals));
                drawing.push(source, material, vertices);
            }
        }
    }
}
