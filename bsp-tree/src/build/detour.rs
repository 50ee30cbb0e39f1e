//! Finding a plane that keeps together what lies on each other, when the chosen one does not.

use bsp_geom::Plane;
use bsp_geom::glam::DVec3;
use bsp_geom::internals::{ConvexShape, SplitPlane};

use super::classify::{Candidate, Classifier};
use super::pieces::{PieceId, PieceStore};

/// The slopes at which a plane through an edge is tried. They are odd, so that no face of the input is
/// likely to be there.
const LEANS: [f64; 2] = [0.237_016, -0.419_172];
/// Up to this many edges of a face are looked at.
const MOST_EDGES: usize = 64;

impl Classifier {
    /// Classifies by the first of these planes that parts no tie:
    ///
    /// 1. that of `face`;
    /// 2. that of a polygon which the first would part from something;
    /// 3. a steep plane through an edge of one of those, which takes away what sticks out from over it.
    ///
    /// Only if nothing sticks out, or `may_use_edge` is false, is anything parted. That takes three
    /// surfaces in one place, which almost but not quite coincide.
    pub(super) fn classify_around(
        &mut self,
        store: &impl PieceStore,
        pieces: &[PieceId],
        face: PieceId,
        may_use_edge: bool,
    ) -> SplitPlane {
        let first = match self.classify(store, pieces, Candidate::face(store, face)) {
            Ok(split) => return split,
            Err(parted) => parted,
        };
        let mut through_edge = self.edge_planes(store, pieces, face, &first.split);
        let is_other_face = |&id: &PieceId| id != face && store.piece(id).is_polygon();
        for other in first.pair.into_iter().filter(is_other_face) {
            let next = match self.classify(store, pieces, Candidate::face(store, other)) {
                Ok(split) => return split,
                Err(parted) => parted,
            };
            through_edge =
                through_edge.or_else(|| self.edge_planes(store, pieces, other, &next.split));
        }
        let Some([plane, spare]) = through_edge.filter(|_| may_use_edge) else {
            return self.classify_anyway(store, pieces, Candidate::face(store, face));
        };
        (self.classify(store, pieces, Candidate::free(plane)))
            .unwrap_or_else(|_| self.classify_anyway(store, pieces, Candidate::free(spare)))
    }

    /// The planes through that edge of `face` which has the most grazing pieces beyond it, if any has
    /// one. The pieces have just been classified by `split`, on which the face lies.
    fn edge_planes(
        &self,
        store: &impl PieceStore,
        pieces: &[PieceId],
        face: PieceId,
        split: &SplitPlane,
    ) -> Option<[Plane; 2]> {
        let face = store.piece(face);
        let corners = face.corners().len();
        let middle = face.corners().sum::<DVec3>() / corners as f64;
        let tried = (0..corners).step_by(corners.div_ceil(MOST_EDGES));
        let counted = tried.filter_map(|corner| {
            let edge = [corner, (corner + 1) % corners].map(|end| face.corner(end));
            let [plane, spare] = LEANS.map(|lean| split.steep_plane_through(edge, middle, lean));
            let planes = [plane?, spare?];
            let sticks_out = |&id: &PieceId| {
                let (piece, tolerance) = (store.piece(id), store.piece(id).tolerance());
                (planes.iter()).all(|plane| piece.span(plane).max > tolerance.along(plane.normal))
            };
            let beyond = self.grazing(pieces).filter(sticks_out).count();
            (beyond > 0).then_some((beyond, planes))
        });
        Some(counted.max_by_key(|&(beyond, _)| beyond)?.1)
    }
}
