//! Tells borders, creases and silhouettes from the edges inside a smooth surface.
//!
//! This goes by where the faces lie and not by their normals, so winding and doubled faces make no
//! difference.

use glam::{DVec2, DVec3};

use super::edges::{HalfEdge, HalfEdges, least_share, shared};
use crate::Viewport;
use crate::painting::convex;
use crate::painting::index::Index;
use crate::painting::parallel::map_in_parallel;
use crate::painting::picture::Picture;

/// Faces that bend by less than about this many radians lie in one plane.
const FLAT: f64 = 1e-4;
/// A face within this many radians of the line of sight is edge-on, whichever way rounding tilts it.
const EDGE_ON: f64 = 5e-4;

/// What the faces along an edge make of it.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    /// They all go the same way from it.
    Border,
    /// The surface bends there, turns out of sight, or branches.
    Sharp,
    Smooth,
}

/// The edges that are features, and those that are not.
pub(super) fn find(sides: &HalfEdges, picture: &Picture<'_>, crease: f64) -> [Vec<HalfEdge>; 2] {
    let judge = JointFinder::new(picture, crease);
    let (mut features, mut smooth, mut borders) = (Vec::new(), Vec::new(), Vec::new());
    for faces in sides.edges() {
        let list = match judge.joint(faces) {
            Joint::Border => &mut borders,
            Joint::Sharp => &mut features,
            Joint::Smooth => &mut smooth,
        };
        list.push(merged(faces));
    }
    for (side, joint) in judge.along_neighbors(&borders) {
        match joint {
            Joint::Smooth => smooth.push(side),
            _ => features.push(side),
        }
    }
    // The diagonal of a bent polygon is no crease, but the silhouette can run along it.
    let folds = JointFinder::new(picture, 180.0).along_neighbors(&sides.folds);
    features.extend(folds.filter_map(|(side, joint)| (joint == Joint::Sharp).then_some(side)));
    [features, smooth]
}

/// One side that stands for all of an edge's.
fn merged(faces: &[HalfEdge]) -> HalfEdge {
    let mut edge = faces[0];
    faces[1..].iter().for_each(|face| edge.absorb(face));
    let turn = |face: &DVec3| face.distance_squared(edge.inward);
    let inwards = faces.iter().map(|face| face.inward);
    edge.onward = inwards.max_by(|a, b| turn(a).total_cmp(&turn(b)));
    edge
}

struct JointFinder<'a> {
    viewport: &'a Viewport,
    slack: f64,
    /// The cosine of the greatest bend that is no crease.
    smoothest: f64,
}

impl<'a> JointFinder<'a> {
    fn new(picture: &Picture<'a>, crease_degrees: f64) -> Self {
        Self {
            viewport: picture.viewport,
            slack: picture.slack,
            smoothest: (crease_degrees.to_radians() + FLAT).cos(),
        }
    }

    fn joint(&self, faces: &[HalfEdge]) -> Joint {
        let HalfEdge { ends, inward, .. } = faces[0];
        let mut others =
            (faces.iter().map(|face| face.inward)).filter(|o| o.distance(inward) > FLAT);
        let Some(other) = others.next() else {
            return Joint::Border;
        };
        if others.any(|third| third.distance(other) > FLAT) {
            return Joint::Sharp;
        }
        if inward.distance(-other) <= FLAT {
            return Joint::Smooth;
        }
        let sight = self.viewport.camera().sight_to(ends[0]);
        let across = (ends[1] - ends[0]).cross(sight).normalize_or_zero();
        // To which side of the edge each face goes on the picture: -1, 1, or 0 if it is edge-on.
        let [first, second] = [inward, other]
            .map(|inward| across.dot(inward))
            .map(|sine| i8::from(sine > EDGE_ON) - i8::from(sine < -EDGE_ON));
        match first + second != 0 || inward.dot(-other) < self.smoothest {
            true => Joint::Sharp,
            false => Joint::Smooth,
        }
    }

    /// Judges each stretch of `sides` together with those others that run along it. Such sides have
    /// no ends in common where they form a T-junction, or a seam that was never welded.
    fn along_neighbors(
        &self,
        sides: &[HalfEdge],
    ) -> impl Iterator<Item = (HalfEdge, Joint)> + use<> {
        let slack = self.slack;
        let in_view = sides.iter().filter_map(|side| {
            let ends = self.viewport.clip_segment(side.ends, slack)?;
            let scale = self
                .viewport
                .pixels_per_unit(ends[0].nearness.min(ends[1].nearness));
            Some((side, ends.map(|end| end.position), slack / scale))
        });
        let in_view: Vec<(&HalfEdge, [DVec2; 2], f64)> = in_view.collect();
        let index = Index::new(in_view.len(), |item| (&in_view[item].1, 0));
        let judged = map_in_parallel(&in_view, |&(side, line, reach)| {
            let mut neighbors = Vec::new();
            index.for_each(&convex::around(line, slack), 0..1, |item| {
                let other = in_view[item].0;
                if !side.of_cut_face || side.source.object == other.source.object {
                    neighbors.extend(shared(side.ends, other.ends, reach).map(|it| (it, other)));
                }
            });
            self.stretches(side, &neighbors, reach)
        });
        judged.into_iter().flatten()
    }

    /// Parts `side` where its neighbours, each along some shares of it, change its joint.
    fn stretches(
        &self,
        side: &HalfEdge,
        neighbors: &[([f64; 2], &HalfEdge)],
        reach: f64,
    ) -> Vec<(HalfEdge, Joint)> {
        let [from, to] = side.ends;
        let least = least_share(side.ends, reach);
        let mut breaks: Vec<f64> = neighbors.iter().flat_map(|it| it.0).collect();
        breaks.retain(|&share| least < share && share < 1.0 - least);
        breaks.extend([0.0, 1.0]);
        breaks.sort_unstable_by(f64::total_cmp);
        breaks.dedup_by(|later, earlier| *later - *earlier < least);
        let (mut stretches, mut faces) = (Vec::<(HalfEdge, Joint)>::new(), Vec::new());
        for pair in breaks.windows(2) {
            let middle = pair[0].midpoint(pair[1]);
            let present =
                (neighbors.iter()).filter(|([low, high], _)| (*low..*high).contains(&middle));
            faces.clear();
            faces.extend([side].into_iter().chain(present.map(|it| it.1)));
            let (mut edge, joint) = (merged(&faces), self.joint(&faces));
            edge.ends = [pair[0], pair[1]].map(|share| from * (1.0 - share) + to * share);
            match stretches.last_mut() {
                Some((last, same)) if *same == joint => {
                    last.ends[1] = edge.ends[1];
                    last.absorb(&edge);
                }
                _ => stretches.push((edge, joint)),
            }
        }
        stretches
    }
}
