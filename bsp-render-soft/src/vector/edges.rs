//! Finds the edges to stroke: whole again after the cuts, and once for all the faces on them.

use bsp_geom::Kind;
use glam::DVec3;

use super::Edges;
use crate::{Camera, Drawing, Source};

/// A joint this near a straight line, as a share of its coordinates, was made by a cut.
const STRAIGHT: f64 = 1e-12;
/// Faces that bend by less than about this many radians lie in one plane.
const FLAT: f64 = 1e-4;

/// A point's exact bits. Fragments repeat their common corners exactly.
type Bits = [u64; 3];

fn bits(point: DVec3) -> Bits {
    // Adding zero makes both zeros the same.
    (point + 0.0).to_array().map(f64::to_bits)
}

/// A stretch of an original edge, as one face has it.
#[derive(Clone, Copy)]
struct Side {
    source: Source,
    ends: [DVec3; 2],
    /// Whether the face's edge before, and its edge after, is a cut.
    cut: [bool; 2],
    /// The unit vector into the face, at right angles to the edge.
    inward: DVec3,
    /// Whether this is the back of a single-sided face.
    culled: bool,
}

/// The ends of the chosen edges. Those that have only culled faces are kept if `with_culled` is set.
pub(super) fn find(
    drawing: &Drawing,
    camera: &Camera,
    edges: Edges,
    with_culled: bool,
) -> Vec<[DVec3; 2]> {
    let mut sides = sides(drawing, camera);
    sides.sort_by_cached_key(|side| (side.source, bits(side.ends[0])));
    let mut whole = Vec::new();
    for sides in sides.chunk_by(|a, b| a.source == b.source) {
        rejoin(sides, &mut whole);
    }
    let key = |side: &Side| {
        let [a, b] = side.ends.map(bits);
        (side.source.object, a.min(b), a.max(b))
    };
    whole.sort_by_cached_key(key);
    (whole.chunk_by(|a, b| key(a) == key(b)))
        .filter(|faces| with_culled || faces.iter().any(|face| !face.culled))
        .filter(|faces| match edges {
            Edges::Original => true,
            Edges::Features { crease_degrees } => is_feature(faces, camera, crease_degrees),
        })
        .map(|faces| faces[0].ends)
        .collect()
}

fn sides(drawing: &Drawing, camera: &Camera) -> Vec<Side> {
    let mut sides = Vec::new();
    for shape in drawing
        .shapes()
        .filter(|shape| shape.kind() == Kind::Polygon)
    {
        let normal = shape.normal() * if shape.source.mirrored { -1.0 } else { 1.0 };
        let culled = !shape.material.double_sided && shape.faces_away(camera);
        let count = shape.vertices.len();
        for index in 0..count {
            let [before, from, to] = [count - 1, 0, 1].map(|k| shape.vertices[(index + k) % count]);
            if from.original_edge && from.position != to.position {
                sides.push(Side {
                    source: shape.source,
                    ends: [from.position, to.position],
                    cut: [!before.original_edge, !to.original_edge],
                    inward: normal
                        .cross(to.position - from.position)
                        .normalize_or_zero(),
                    culled,
                });
            }
        }
    }
    sides
}

/// Appends the whole edges of one primitive, whose sides are sorted by their starts.
fn rejoin(sides: &[Side], whole: &mut Vec<Side>) {
    let next = |side: &Side| {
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
    nexts
        .iter()
        .flatten()
        .for_each(|&next| starts[next] = false);
    for mut index in (0..sides.len()).filter(|&index| starts[index]) {
        let mut edge = sides[index];
        while let Some(next) = nexts[index].take() {
            index = next;
            edge.ends[1] = sides[index].ends[1];
            if edge.inward == DVec3::ZERO {
                edge.inward = sides[index].inward;
            }
        }
        whole.push(edge);
    }
}

/// Whether the edge that `faces` share is a border, a crease or a silhouette. This goes by where the
/// faces lie and not by their normals, so winding and doubled faces make no difference.
fn is_feature(faces: &[Side], camera: &Camera, crease_degrees: f64) -> bool {
    let Side { ends, inward, .. } = faces[0];
    let mut others = faces
        .iter()
        .filter(|face| face.inward.distance(inward) > FLAT);
    let Some(other) = others.next() else {
        return true;
    };
    if others.any(|third| third.inward.distance(other.inward) > FLAT) {
        return true;
    }
    if inward.distance(-other.inward) <= FLAT {
        return false;
    }
    let across = (ends[1] - ends[0]).cross(camera.sight_to(ends[0]));
    let on_one_side = across.dot(inward) * across.dot(other.inward) >= 0.0;
    on_one_side || inward.dot(-other.inward) < (crease_degrees.to_radians() + FLAT).cos()
}
