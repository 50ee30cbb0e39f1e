//! The edges of a drawing's faces: whole again after the cuts, each with the faces that share it.

use bsp_geom::Kind;
use glam::DVec3;

use crate::painting::picture::Picture;
use crate::{Shape, Source};

/// A joint this near a straight line, as a share of its coordinates, was made by a cut.
const STRAIGHT: f64 = 1e-12;
/// A face narrower than this share of its coordinates may be a line that was rounded to `f32`.
const NEEDLE: f64 = 1.0 / (1 << 21) as f64;

/// A face may have thousands of fragments. Only so many are looked through for each of its cuts.
const MOST_SEARCHED: usize = 32;

/// A point's exact bits. Fragments repeat their common corners exactly.
type Bits = [u64; 3];

fn bits(point: DVec3) -> Bits {
    // Adding zero makes both zeros the same.
    (point + 0.0).to_array().map(f64::to_bits)
}

/// An edge, or a stretch of one, as one face has it.
#[derive(Clone, Copy)]
pub(super) struct HalfEdge {
    pub(super) source: Source,
    /// The place in the drawing of a fragment of that face.
    pub(super) shape: u32,
    pub(super) ends: [DVec3; 2],
    /// The unit vector into the face, at right angles to the edge.
    pub(super) inward: DVec3,
    /// The same for the face on its other side, once it stands for that face too.
    pub(super) onward: Option<DVec3>,
    /// The first and the last place in the drawing of the fragments beside it.
    pub(super) orders: [u32; 2],
    /// Whether this is the back of a single-sided face.
    pub(super) culled: bool,
    /// Whether its face is a section's, which does not continue into another object's.
    pub(super) of_cut_face: bool,
    /// Whether the fragment's edge before, and its edge after, is a cut.
    cut: [bool; 2],
}

impl HalfEdge {
    /// Equal for the sides of one edge.
    pub(super) fn key(&self) -> (u64, Bits, Bits) {
        let [a, b] = self.ends.map(bits);
        (self.source.object, a.min(b), a.max(b))
    }

    /// Stands for `other` too, which runs along it.
    pub(super) fn absorb(&mut self, other: &Self) {
        self.orders = [
            self.orders[0].min(other.orders[0]),
            self.orders[1].max(other.orders[1]),
        ];
        self.culled &= other.culled;
    }
}

/// All the sides of a drawing's fragments.
#[derive(Default)]
pub(super) struct HalfEdges {
    /// The edges of the input's polygons, sorted by key.
    original: Vec<HalfEdge>,
    /// The cuts and diagonals within polygons.
    pub(super) cuts: Vec<HalfEdge>,
    /// Those of them in a bent polygon that shows both its front and its back.
    pub(super) folds: Vec<HalfEdge>,
    /// The original edges again, sorted by source.
    by_face: Vec<(Source, [DVec3; 2])>,
    /// The source and the place in the drawing of each fragment that has sides here, sorted.
    pub(super) fragments: Vec<(Source, u32)>,
}

impl HalfEdges {
    pub(super) fn of(picture: &Picture<'_>) -> Self {
        let polygons = (picture.drawing.shapes().zip(0..))
            .filter(|(shape, _)| shape.kind() == Kind::Polygon)
            .map(|(shape, order)| (shape.source, order));
        let mut fragments: Vec<(Source, u32)> = polygons.collect();
        fragments.sort_unstable();
        let (mut sides, mut stretches) = (Self::default(), Vec::new());
        for face in fragments.chunk_by(|a, b| a.0 == b.0) {
            sides.add_face(face, picture, &mut stretches);
        }
        sides.by_face = (sides.original.iter().map(|it| (it.source, it.ends))).collect();
        sides.original.sort_by_cached_key(HalfEdge::key);
        sides
    }

    /// The sides of each original edge.
    pub(super) fn edges(&self) -> impl Iterator<Item = &[HalfEdge]> {
        self.original.chunk_by(|a, b| a.key() == b.key())
    }

    /// The original edges of one polygon.
    pub(super) fn of_face(&self, source: Source) -> impl Iterator<Item = [DVec3; 2]> {
        let rest = &self.by_face[self.by_face.partition_point(|it| it.0 < source)..];
        (rest.iter().take_while(move |it| it.0 == source)).map(|it| it.1)
    }

    /// The place in the drawing of the next fragment of a cut's face that lies beyond the cut's line,
    /// or some place after that. There is none if the cut's own fragment is on the nearer side.
    pub(super) fn next_across(&self, cut: &HalfEdge, picture: &Picture<'_>) -> Option<u32> {
        let own = (cut.source, cut.orders[0]);
        let later = &self.fragments[self.fragments.partition_point(|&it| it <= own)..];
        let is_across = |order: u32| {
            let corners = picture.drawing.shape(order as usize).vertices.iter();
            let insets = corners.map(|corner| (corner.position - cut.ends[0]).dot(cut.inward));
            insets.sum::<f64>() <= 0.0
        };
        let mut later = later.iter().take_while(|it| it.0 == cut.source).zip(0..);
        later.find_map(|(&(_, order), turn)| match turn {
            MOST_SEARCHED => Some(cut.orders[1]),
            _ => is_across(order).then_some(order),
        })
    }

    /// Adds the fragments of one polygon. `stretches` is scratch space.
    fn add_face(
        &mut self,
        face: &[(Source, u32)],
        picture: &Picture<'_>,
        stretches: &mut Vec<HalfEdge>,
    ) {
        let shapes = || face.iter().map(|it| picture.drawing.shape(it.1 as usize));
        if is_needle(shapes(), picture) {
            return;
        }
        let (first_cut, mut turned) = (self.cuts.len(), 0);
        stretches.clear();
        self.fragments.extend_from_slice(face);
        for (shape, &(source, order)) in shapes().zip(face) {
            let normal = shape.normal() * if source.mirrored { -1.0 } else { 1.0 };
            let away = shape.faces_away(picture.viewport.camera());
            turned += usize::from(away);
            let count = shape.vertices.len();
            for index in 0..count {
                let [before, from, to] =
                    [count - 1, 0, 1].map(|k| shape.vertices[(index + k) % count]);
                let side = HalfEdge {
                    source,
                    shape: order,
                    ends: [from.position, to.position],
                    inward: (normal.cross(to.position - from.position)).normalize_or_zero(),
                    onward: None,
                    orders: [order; 2],
                    culled: away && !shape.material.double_sided,
                    of_cut_face: shape.material.is_cut_face,
                    cut: [!before.original_edge, !to.original_edge],
                };
                match from.original_edge {
                    _ if from.position == to.position => {}
                    true => stretches.push(side),
                    false => self.cuts.push(HalfEdge {
                        orders: [order, face[face.len() - 1].1],
                        ..side
                    }),
                }
            }
        }
        if turned != 0 && turned != face.len() {
            self.folds.extend_from_slice(&self.cuts[first_cut..]);
        }
        if face.len() == 1 {
            self.original.append(stretches);
        } else {
            stretches.sort_by_key(|side| bits(side.ends[0]));
            rejoin(stretches, &mut self.original);
        }
    }
}

/// Whether a face is too narrow to have a direction. Exporters fill T-junctions with such faces.
fn is_needle<'a>(fragments: impl Iterator<Item = Shape<'a>>, picture: &Picture<'_>) -> bool {
    let (mut min, mut max, mut doubled_area) = (DVec3::INFINITY, DVec3::NEG_INFINITY, 0.0);
    for shape in fragments {
        for vertex in shape.vertices {
            (min, max) = (min.min(vertex.position), max.max(vertex.position));
        }
        doubled_area += shape.area_vector().length();
    }
    let width = doubled_area / min.distance(max);
    // Far from the origin, `f64` input has real faces that narrow, and they can be seen.
    let unseen = |point: DVec3| {
        let pixels = |it: crate::ScreenPoint| width * picture.viewport.pixels_per_unit(it.nearness);
        let limit = picture.slack / 4.0;
        (picture.viewport.project(point)).is_some_and(|it| pixels(it) < limit)
    };
    width <= NEEDLE * (-min).max(max).max_element() && unseen(min.midpoint(max))
}

/// Appends the whole edges of one primitive, whose sides are sorted by their starts.
fn rejoin(sides: &[HalfEdge], whole: &mut Vec<HalfEdge>) {
    let next = |side: &HalfEdge| {
        let joint = side.ends[1];
        let first = sides.partition_point(|other| bits(other.ends[0]) < bits(joint));
        let other = sides.get(first).filter(|other| other.ends[0] == joint)?;
        let (before, after) = (joint - side.ends[0], other.ends[1] - joint);
        let span = (before + after).length();
        let aside = before.cross(after / span).length();
        let straight = aside <= STRAIGHT * (joint.length() + span) && before.dot(after) > 0.0;
        (straight && side.cut[1] && other.cut[0]).then_some(first)
    };
    let mut nexts: Vec<Option<usize>> = sides.iter().map(next).collect();
    let mut starts = vec![true; sides.len()];
    (nexts.iter().flatten()).for_each(|&next| starts[next] = false);
    for mut index in (0..sides.len()).filter(|&index| starts[index]) {
        let (mut edge, mut longest) = (sides[index], 0.0);
        loop {
            // The longest stretch has the direction that rounding disturbs least.
            let HalfEdge { ends, inward, .. } = sides[index];
            if ends[0].distance_squared(ends[1]) > longest && inward != DVec3::ZERO {
                (edge.inward, longest) = (inward, ends[0].distance_squared(ends[1]));
            }
            edge.ends[1] = ends[1];
            edge.absorb(&sides[index]);
            let Some(next) = nexts[index].take() else {
                break;
            };
            index = next;
        }
        whole.push(edge);
    }
}

/// The share of an edge below which a stretch of it is only rounding.
pub(super) fn least_share([from, to]: [DVec3; 2], reach: f64) -> f64 {
    (reach / from.distance(to)).min(0.25)
}

/// The shares of `edge` between which `other` runs within `reach` of it.
pub(super) fn shared(edge: [DVec3; 2], other: [DVec3; 2], reach: f64) -> Option<[f64; 2]> {
    let step = edge[1] - edge[0];
    let [a, b] = other.map(|end| (end - edge[0]).dot(step) / step.length_squared());
    let [low, high] = [a.min(b).max(0.0), a.max(b).min(1.0)];
    let gap = |share: f64| {
        let on_other = other[0].lerp(other[1], (share - a) / (b - a));
        on_other.distance(edge[0] + step * share)
    };
    let long_enough = high - low > least_share(edge, reach).min(0.5 * (a - b).abs());
    (long_enough && gap(low) <= reach && gap(high) <= reach).then_some([low, high])
}
