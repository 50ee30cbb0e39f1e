//! Cut-aways: a drawing without what is in front of a plane, and with the cut faces filled.
//!
//! Part of a valid order is a valid order, and the cut faces lie on the boundary of all that is left.
//! So they go last or first, and no tree is touched.

mod solids;
mod sweep;

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_4;

use bsp_geom::{Aabb, Element, Kind, MaterialId, Plane, PrimitiveId};
use glam::{DVec2, DVec3};

use super::fill::StageFrame;
use super::occupant::{Occupant, Substance};
use crate::painting::convex;
use crate::setters::setters;
use crate::{Color, Drawing, Material, Shape, Source, Vertex};
use solids::Solids;
use sweep::{Border, Fill};

/// The share of a scene's size that rounding may leave between things that are meant to meet.
const CRACK: f64 = 2e-6;
/// The most hatch lines across a scene.
const MOST_HATCH_LINES: f64 = 4000.0;
/// In pixels.
const HATCH_WIDTH: f64 = 0.5;

/// Where a scene is cut open. See [`StageFrame::fill_section`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// What is in front of it, or on it, is taken away.
    pub plane: Plane,
    /// The distance between hatch lines on the cut faces, in world units. None by default. It is
    /// never less than a 4,000th of the scene's size.
    pub hatch: Option<f64>,
}

setters!(Section { hatch: impl Into<Option<f64>> });

impl Section {
    /// A section whose cut faces are filled, and not hatched.
    pub fn new(plane: Plane) -> Self {
        Self { plane, hatch: None }
    }
}

impl StageFrame<'_> {
    /// As [`fill`](Self::fill), but cut open. Where the plane passes through a closed surface, the
    /// cut face is filled in that surface's colour. An open surface is only cut.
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
    /// stage.order(View::eye([1.0, 2.0, 9.0])?)?.fill_section(&mut drawing, &section);
    /// assert!(drawing.shapes().flat_map(|shape| shape.vertices).all(|it| it.position.z < 0.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fill_section(&self, drawing: &mut Drawing, section: &Section) {
        let mut whole = Drawing::default();
        self.fill(&mut whole);
        self.roster.start(self.frame.scene(), drawing);
        let _span = tracing::info_span!("section").entered();
        let corners = whole.shapes().flat_map(|shape| shape.vertices);
        let size = Aabb::around(corners.map(|vertex| vertex.position)).diagonal();
        let Some(mut plane) = section.plane.normalized().filter(|_| !whole.is_empty()) else {
            return self.fill(drawing);
        };
        // Sections are often taken exactly through corners and along faces. The plane is moved
        // slightly, so that no corner is on it.
        let crack = (CRACK * size).max(4.0 * whole.rounding());
        plane.offset -= crack;
        let knife = Knife {
            plane,
            crack,
            hatch: section.hatch.map(|it| it.max(size / MOST_HATCH_LINES)),
        };
        let faces_the_eye = self.frame.view().is_in_front_of(&plane);
        if !faces_the_eye {
            knife.push_cut_faces(&self.roster.occupants, drawing);
        }
        for shape in whole.shapes() {
            drawing.push_rounded(
                shape.source,
                shape.material_id,
                knife.kept(&shape),
                shape.rounding,
            );
        }
        if faces_the_eye {
            knife.push_cut_faces(&self.roster.occupants, drawing);
        }
    }
}

struct Knife {
    plane: Plane,
    crack: f64,
    hatch: Option<f64>,
}

/// The solids of one part and one material, which are filled together.
struct Cut {
    /// A primitive of theirs, and its colour.
    source: Source,
    tint: Color,
    /// Where the plane crosses their faces, each with its solid and that solid's winding.
    borders: Vec<([DVec3; 2], u32, i32)>,
}

impl Knife {
    /// The share of the way from a point that is kept to one that is not, at which the plane is.
    /// It is always measured from the kept end, so that neighbours agree.
    fn share(&self, kept: DVec3, lost: DVec3) -> f64 {
        let [kept, lost] = [kept, lost].map(|point| self.plane.distance(point));
        kept / (kept - lost)
    }

    fn keeps(&self, point: DVec3) -> bool {
        self.plane.distance(point) < 0.0
    }

    /// The corners of what is left of a shape. A polygon's new edge counts as original.
    fn kept(&self, shape: &Shape<'_>) -> smallvec::SmallVec<[Vertex; 8]> {
        let mut corners = smallvec::SmallVec::new();
        for [from, to] in convex::sides(shape.vertices) {
            let crossing = |kept: &Vertex, lost: &Vertex, original_edge| Vertex {
                original_edge,
                ..kept.mixed([(lost, self.share(kept.position, lost.position))])
            };
            match (self.keeps(from.position), self.keeps(to.position)) {
                (true, true) => corners.push(from),
                (true, false) => corners.extend([from, crossing(&from, &to, true)]),
                (false, true) => corners.push(crossing(&to, &from, from.original_edge)),
                (false, false) => {}
            }
        }
        // A segment's ring crosses the plane there and back.
        if shape.kind() == Kind::Segment {
            corners.truncate(2);
        }
        corners
    }

    /// Where the plane crosses a polygon of an occupant.
    fn border(&self, element: &Element<'_>, occupant: &Occupant) -> Option<[DVec3; 2]> {
        let corners = element
            .positions()
            .map(|it| occupant.world.transform_point3(it));
        let corners: smallvec::SmallVec<[DVec3; 4]> = corners.collect();
        let mut crossings = convex::sides(&corners).filter_map(|mut ends| {
            ends.sort_by_key(|&end| !self.keeps(end));
            let [kept, lost] = ends;
            (self.keeps(kept) && !self.keeps(lost))
                .then(|| kept + (lost - kept) * self.share(kept, lost))
        });
        (element.kind() == Kind::Polygon).then_some([crossings.next()?, crossings.next()?])
    }

    /// The cuts through closed surfaces, by object, named part and material.
    fn cuts(
        &self,
        occupants: &[Occupant],
        drawing: &Drawing,
    ) -> BTreeMap<(u64, Option<usize>, MaterialId), Cut> {
        let mut cuts = BTreeMap::new();
        for (occupant, object) in occupants.iter().zip(0..) {
            let Substance::Tree(body) = &occupant.substance else {
                continue;
            };
            let mesh = &*body.mesh();
            let crossed = mesh
                .elements()
                .filter_map(|it| Some((it, self.border(&it, occupant)?)));
            let (solids, mut keys) = (
                std::cell::LazyCell::new(|| Solids::of(mesh, CRACK)),
                BTreeMap::new(),
            );
            for (element, border) in crossed {
                let Some((solid, winding)) = solids.solid(&element) else {
                    continue;
                };
                let source = Source {
                    object,
                    ..element.primitive().into()
                };
                let key = *keys.entry(solid).or_insert_with(|| {
                    (
                        object,
                        drawing.part(source).map(|it| it.0),
                        element.material(),
                    )
                });
                let cut = cuts.entry(key).or_insert_with(|| {
                    let corner = element.corners().next();
                    let vertex = corner.map(|it| body.surface.vertex(it, &occupant.normals));
                    Cut {
                        source,
                        tint: vertex.map_or(Color::WHITE, |vertex| vertex.color),
                        borders: Vec::new(),
                    }
                });
                cut.borders.push((border, solid, winding));
            }
        }
        cuts
    }

    /// Adds the cut faces, and then their hatching. Each counts as an object of its own.
    fn push_cut_faces(&self, occupants: &[Occupant], drawing: &mut Drawing) {
        let mut hatching = Vec::new();
        for (((_, _, material), cut), number) in self.cuts(occupants, drawing).into_iter().zip(0..)
        {
            let source = Source {
                object: occupants.len() as u64 + number,
                ..PrimitiveId(0).into()
            };
            if let Some(name) = drawing.part(cut.source).map(|it| it.1.clone()) {
                drawing.name_part(source, name);
            }
            let look = cut_look(&drawing.materials()[material.0 as usize], cut.tint);
            let material = add_material(drawing, look);

            // Neighbouring parts are hatched in opposite directions.
            let [across, up] = self.axes(if number % 2 == 0 {
                FRAC_PI_4
            } else {
                -FRAC_PI_4
            });
            let origin = cut.borders[0].0[0];
            let borders = cut.borders.iter().map(|&(ends, solid, winding)| Border {
                ends: ends.map(|end| DVec2::new(across.dot(end - origin), up.dot(end - origin))),
                solid,
                winding,
            });
            let fill = Fill::of(borders.collect(), self.crack, self.hatch);
            // The faces that were cut have the edges of these.
            let vertex = |point: DVec2| Vertex {
                original_edge: false,
                ..Vertex::new(origin + across * point.x + up * point.y)
            };
            for polygon in fill.polygons {
                drawing.push(source, material, polygon.into_iter().map(vertex));
            }
            let lines = fill.hatching.into_iter().zip((1..).map(PrimitiveId));
            hatching.extend(lines.map(|(ends, primitive)| {
                (
                    Source {
                        primitive,
                        ..source
                    },
                    ends.map(vertex),
                )
            }));
        }
        let mut pen = Material::unlit(Color::BLACK);
        (pen.name, pen.line_width) = ("hatching".into(), HATCH_WIDTH);
        let pen = add_material(drawing, pen);
        for (source, ends) in hatching {
            drawing.push(source, pen, ends);
        }
    }

    /// Two unit vectors in the plane, anticlockwise from its front, at `angle` to one of the world's axes.
    fn axes(&self, angle: f64) -> [DVec3; 2] {
        let normal = self.plane.normal;
        let first = DVec3::AXES[normal.abs().min_position()]
            .reject_from(normal)
            .normalize();
        let across = first * angle.cos() + normal.cross(first) * angle.sin();
        [across, normal.cross(across)]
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
    look
}

fn add_material(drawing: &mut Drawing, material: Material) -> MaterialId {
    drawing.materials_mut().push(material);
    MaterialId(drawing.materials().len() as u32 - 1)
}
