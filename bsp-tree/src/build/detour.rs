//! Finding a plane that keeps together what lies on each other, when the chosen one does not.

use bsp_geom::Plane;
use bsp_geom::glam::DVec3;
use bsp_geom::internals::Blade;

use super::partition::{Choice, Partition};
use super::soup::{PieceId, Pieces};

/// The slopes at which a fence is tried. They are odd, so that no face of the input is likely to be there.
const LEANS: [f64; 2] = [0.237_016, -0.419_172];
/// Up to this many edges of a face are looked at to choose a fence.
const SAMPLE: usize = 64;

impl Partition {
    /// Classifies by the plane of `face`, or failing that by the plane of a polygon that it would
    /// part from another. Failing that too, it uses a *fence*: a steep plane through an edge of one
    /// of these, which takes away what sticks out from over it.
    ///
    /// Only if nothing sticks out, or `may_fence` is false, is anything parted. That takes three
    /// surfaces in one place, which almost but not quite coincide.
    pub(super) fn classify_around(
        &mut self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        face: PieceId,
        may_fence: bool,
    ) -> Blade {
        let first = self.classify(soup, pieces, Choice::face(soup, face));
        let Some(pair) = first.parted else {
            return first.blade;
        };
        let mut fences = self.fences(soup, pieces, face, &first.blade);
        let is_other_face = |&id: &PieceId| id != face && soup.piece(id).is_polygon();
        for other in pair.into_iter().filter(is_other_face) {
            let next = self.classify(soup, pieces, Choice::face(soup, other));
            if next.parted.is_none() {
                return next.blade;
            }
            fences = fences.or_else(|| self.fences(soup, pieces, other, &next.blade));
        }
        let Some([fence, spare]) = fences.filter(|_| may_fence) else {
            return self.classify(soup, pieces, Choice::face(soup, face)).blade;
        };
        match self.classify(soup, pieces, Choice::free(fence)) {
            verdict if verdict.parted.is_none() => verdict.blade,
            _ => self.classify(soup, pieces, Choice::free(spare)).blade,
        }
    }

    /// The fences through that edge of `face` which has the most grazing pieces beyond it, if any has
    /// one. The pieces have just been classified by `blade`, on which the face lies.
    fn fences(
        &self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        face: PieceId,
        blade: &Blade,
    ) -> Option<[Plane; 2]> {
        let face = soup.piece(face);
        let corners = face.corner_count();
        let middle = face.corners().sum::<DVec3>() / corners as f64;
        let fences = (0..corners)
            .step_by(corners.div_ceil(SAMPLE))
            .filter_map(|corner| {
                let edge = [corner, (corner + 1) % corners].map(|end| face.corner(end));
                let [fence, spare] = LEANS.map(|lean| blade.fence(edge, middle, lean));
                Some([fence?, spare?])
            });
        let beyond = |fences: &[Plane; 2]| {
            let sticks_out = |&id: &PieceId| {
                let (piece, tolerance) = (soup.piece(id), soup.piece(id).tolerance());
                (fences.iter()).all(|fence| piece.span(fence).max > tolerance.along(fence.normal))
            };
            self.grazing(pieces).filter(sticks_out).count()
        };
        let counted = fences.map(|fences| (beyond(&fences), fences));
        let best = counted
            .filter(|&(count, _)| count > 0)
            .max_by_key(|&(count, _)| count);
        best.map(|(_, fences)| fences)
    }
}
