//! Cut-aways: a drawing without what is in front of a plane, and with the cut faces filled.
//!
//! Part of a valid order is a valid order, and the cut faces lie on the boundary of all that is left.
//! So they go last or first, and no tree is touched.
//!
//! The polygons' [`crossings`] of the plane are joined into [`loops`]. What those enclose is each
//! solid's cut face ([`faces`]), which then gets its [`hatching`].

mod crossings;
mod faces;
mod hatching;
mod loops;
mod plane;

use std::collections::BTreeSet;
use std::sync::Arc;

use bsp_geom::{Aabb, MaterialId, Plane, PrimitiveId};

use super::fill::StageFrame;
use crate::setters::setters;
use crate::{Color, Drawing, Material, Source, Vertex};
use faces::CutFace;
use plane::CuttingPlane;

/// The most hatch spacings across a scene.
const MOST_HATCH_LINES: f64 = 4000.0;

/// Where a scene is cut open. See [`StageFrame::fill_section`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// What is in front of it, or on it, is taken away.
    pub plane: Plane,
    /// The distance between hatch lines on the cut faces, in world units. None by default. It is
    /// raised to at least a 4,000th of the scene's size. Where parts touch, some get closer lines.
    pub hatch: Option<f64>,
    /// The width of hatch lines, in pixels. 0.5 by default.
    pub hatch_width: f64,
}

setters!(Section { hatch: impl Into<Option<f64>>, hatch_width: f64 });

impl Section {
    /// A section whose cut faces are filled, and not hatched.
    pub fn new(plane: Plane) -> Self {
        Self {
            plane,
            hatch: None,
            hatch_width: 0.5,
        }
    }
}

/// What [`StageFrame::fill_section`] could not fill.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SectionReport {
    /// The names of the parts whose cut does not close, or not everywhere: sheets, solids that lack
    /// a face across the plane, and rooms, whose walls face inwards.
    pub open_parts: BTreeSet<Arc<str>>,
}

impl StageFrame<'_> {
    /// As [`fill`](Self::fill), but cut open. Where the cut through a part closes into loops, what
    /// they enclose is filled in the part's colour. Gaps are bridged, up to a tenth of a loop's
    /// length. A part that stays open is only cut, and the report names it.
    ///
    /// ```
    /// use bsp_geom::{Plane, View, shapes};
    /// use bsp_render_soft::model::{Geometry, Model};
    /// use bsp_render_soft::{Drawing, Material, Section, Stage};
    ///
    /// let mut model = Model::default();
    /// let steel = model.add_material(Material::default());
    /// model.show(Geometry::from_shape(&shapes::torus(2.0, 0.5, 48, 24), steel));
    /// let mut stage = Stage::new(vec![model], &Default::default())?;
    ///
    /// let (mut drawing, section) = (Drawing::default(), Section::new(Plane::on_axis(2, 0.0)));
    /// let report = stage.order(View::eye([1.0, 2.0, 9.0])?)?.fill_section(&mut drawing, &section);
    /// assert!(report.open_parts.is_empty());
    /// assert!(drawing.shapes().flat_map(|shape| shape.vertices).all(|it| it.position.z < 0.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fill_section(&self, drawing: &mut Drawing, section: &Section) -> SectionReport {
        let mut whole = Drawing::default();
        self.fill(&mut whole);
        let _span = tracing::info_span!("section").entered();
        let corners = whole.shapes().flat_map(|shape| shape.vertices);
        let bounds = Aabb::around(corners.map(|vertex| vertex.position));
        let Some(plane) = section.plane.normalized().filter(|_| !whole.is_empty()) else {
            *drawing = whole;
            return SectionReport::default();
        };
        let plane = CuttingPlane::new(plane, &bounds, whole.rounding());
        let crossings = crossings::find(&self.roster.occupants, &whole, &plane);
        let (faces, open) = faces::fill(loops::join(&crossings, plane.tolerance));
        let hatch = (section.hatch).map(|it| it.max(bounds.diagonal() / MOST_HATCH_LINES));
        let section = &section.hatch(hatch);

        self.roster.start(self.frame.scene(), drawing);
        let push_kept = |drawing: &mut Drawing| {
            for shape in whole.shapes() {
                // A cut face has its own outline, which leaves out the joints within a part.
                let is_outlined = open.contains(&(shape.source.object, shape.source.primitive));
                let kept = plane.clip(&shape, is_outlined);
                drawing.push_rounded(shape.source, shape.material_id, kept, shape.rounding);
            }
        };
        let first_object = self.roster.occupants.len() as u64;
        if self.frame.view().is_in_front_of(&plane.plane) {
            push_kept(drawing);
            push_cut_faces(&faces, first_object, &plane, section, drawing);
        } else {
            push_cut_faces(&faces, first_object, &plane, section, drawing);
            push_kept(drawing);
        }
        let parts = (open.iter()).filter_map(|&(object, primitive)| {
            whole.part(Source {
                object,
                ..primitive.into()
            })
        });
        SectionReport {
            open_parts: parts.map(|(_, name)| name.clone()).collect(),
        }
    }
}

/// Adds the cut faces, and then their hatching. Each counts as an object of its own.
fn push_cut_faces(
    faces: &[CutFace],
    first_object: u64,
    plane: &CuttingPlane,
    section: &Section,
    drawing: &mut Drawing,
) {
    let source = |object, primitive| Source {
        object,
        ..PrimitiveId(primitive).into()
    };
    for (face, object) in faces.iter().zip(first_object..) {
        if let Some(name) = drawing.part(face.look.source).map(|it| it.1.clone()) {
            drawing.name_part(source(object, 0), name);
        }
        let surface = &drawing.materials()[face.look.material.0 as usize];
        let material = add_material(drawing, cut_look(surface, face.look.tint));
        for triangle in face.triangles() {
            let corners = triangle.map(|(point, original_edge)| Vertex {
                original_edge,
                ..Vertex::new(plane.to_world(point))
            });
            drawing.push(source(object, 0), material, corners);
        }
    }
    let Some(spacing) = section.hatch else { return };
    let mut pen = Material::unlit(Color::BLACK);
    (pen.name, pen.line_width) = ("hatching".into(), section.hatch_width);
    let pen = add_material(drawing, pen);
    for (lines, object) in hatching::lines(faces, spacing).zip(first_object..) {
        for (ends, primitive) in lines.into_iter().zip(1..) {
            let ends = ends.map(|end| Vertex::new(plane.to_world(end)));
            drawing.push(source(object, primitive), pen, ends);
        }
    }
}

/// The look of a cut through a surface of `material`, whose vertices have the colour `tint`.
fn cut_look(material: &Material, tint: Color) -> Material {
    let mut look = material.clone();
    let texture = look
        .texture
        .take()
        .map_or(Color::WHITE, |it| it.mean_color());
    (look.color, look.back_color, look.double_sided) = (look.color * tint * texture, None, true);
    look.is_cut_face = true;
    look
}

fn add_material(drawing: &mut Drawing, material: Material) -> MaterialId {
    drawing.materials_mut().push(material);
    MaterialId(drawing.materials().len() as u32 - 1)
}
