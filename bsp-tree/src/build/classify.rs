//! Deciding, once and in `f64`, which side of a plane each piece is on.

use std::hint::select_unpredictable;

use bsp_geom::Plane;
use bsp_geom::glam::DVec3;
use bsp_geom::internals::{Claim, ConvexShape, Grazers, Margins, Side, Slab, SplitPlane};

use super::pieces::{Piece, PieceId, PieceStore};
use crate::storage::parts::Sides;

/// A fitted plane holds more pieces than its guess, and so can be fitted again to a wider area.
const MOST_FITS: usize = 6;
/// In a set this large, most pieces are far enough from a plane for their boxes to show it.
const BOXES_TESTED_FROM: usize = 32;

/// A plane to split by.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub(crate) plane: Plane,
    /// The polygon that it was taken from, which always counts as on it.
    pub(super) face: Option<PieceId>,
}

impl Candidate {
    pub(super) fn face(store: &impl PieceStore, face: PieceId) -> Self {
        Self {
            plane: store.piece(face).plane().expect("a polygon has a plane"),
            face: Some(face),
        }
    }

    pub(super) fn free(plane: Plane) -> Self {
        Self { plane, face: None }
    }
}

/// A plane would put two pieces that lie on each other in different parts.
#[derive(Clone, Copy, Debug)]
pub(super) struct PartedTie {
    pub(super) split: SplitPlane,
    pub(super) pair: [PieceId; 2],
}

/// Sorts pieces by a plane. Its other methods are about the plane that it last classified by.
#[derive(Clone, Debug, Default)]
pub(crate) struct Classifier {
    pub(crate) margins: Margins,
    /// One for each piece, and perhaps more that mean nothing.
    sides: Vec<Side>,
    /// The positions of the pieces that are on the plane or graze it, and how many there are.
    grazing: Vec<u32>,
    grazing_count: usize,
    /// Those pieces, tagged with their positions, if any is at risk. An insertion adds old fragments after them.
    pub(super) grazers: Grazers,
    pub(super) lists: Sides<Vec<PieceId>>,
}

impl Classifier {
    /// Classifies by a candidate's plane, or by one that has been fitted to the pieces along it. The pieces
    /// are left classified even if it parts a tie.
    pub(super) fn classify(
        &mut self,
        store: &impl PieceStore,
        pieces: &[PieceId],
        mut candidate: Candidate,
    ) -> Result<SplitPlane, PartedTie> {
        let mut split = self.label(store, pieces, candidate);
        if self.grazers.shapes().is_empty() {
            return Ok(split);
        }
        // Rounding tilts each face of a flat wall differently, so a fitted plane may hold more of them.
        for _ in 0..MOST_FITS {
            let mut grazing = self.grazing[..self.grazing_count].iter().copied();
            let face = grazing.find(|&at| Some(pieces[at as usize]) == candidate.face);
            let Some(plane) = self.grazers.fitted_plane(&split, face) else {
                break;
            };
            candidate.plane = plane;
            split = self.label(store, pieces, candidate);
        }
        match self.settle(&split, false) {
            None => Ok(split),
            Some(tags) => Err(PartedTie {
                split,
                pair: tags.map(|at| pieces[at as usize]),
            }),
        }
    }

    /// The same, whatever it parts.
    pub(super) fn classify_anyway(
        &mut self,
        store: &impl PieceStore,
        pieces: &[PieceId],
        candidate: Candidate,
    ) -> SplitPlane {
        (self.classify(store, pieces, candidate)).unwrap_or_else(|parted| parted.split)
    }

    /// Gives each piece its own side, and collects the grazers unless they are plainly safe.
    #[inline]
    pub(super) fn label(
        &mut self,
        store: &impl PieceStore,
        pieces: &[PieceId],
        candidate: Candidate,
    ) -> SplitPlane {
        let Candidate { plane, face } = candidate;
        let split = SplitPlane::new(plane, self.margins.widest, self.margins.noise);
        if self.sides.len() < pieces.len() {
            self.sides.resize(pieces.len(), Side::On);
            self.grazing.resize(pieces.len(), 0);
        }
        let sides = &mut self.sides[..pieces.len()];
        let grazing = &mut self.grazing[..pieces.len()];
        // First the boxes settle most pieces, and `grazing` lists the rest. Then those are looked at closely,
        // and it keeps the ones that graze. Each loop writes every position and counts only those that it
        // keeps, which leaves no branch to mispredict.
        let mut near = 0;
        if pieces.len() >= BOXES_TESTED_FROM {
            let boxes = store.copies().box_test(&plane, split.tie_band);
            for (at, (&id, side)) in (0..).zip(pieces.iter().zip(&mut *sides)) {
                let (is_clear, is_in_front) = boxes.test(store.packed_bounds(id));
                *side = select_unpredictable(is_in_front, Side::Front, Side::Back);
                grazing[near] = at;
                near += usize::from(!is_clear | (Some(id) == face));
            }
        } else {
            near = pieces.len();
            (grazing.iter_mut().zip(0..)).for_each(|(slot, at)| *slot = at);
        }
        let (mut count, mut any_is_off) = (0, false);
        for place in 0..near {
            let at = grazing[place];
            let (id, piece) = (pieces[at as usize], store.piece(pieces[at as usize]));
            let (span, is_face) = (piece.span(&plane), Some(id) == face);
            // A whole element's tolerance and plane take work to find, and count only near the plane.
            if matches!(piece, Piece::Whole { .. }) && !split.touches(span) && !is_face {
                sides[at as usize] = span.side(0.0);
                continue;
            }
            let side = select_unpredictable(is_face, Side::On, split.side_of(piece, span));
            let grazes = (side == Side::On) | split.is_grazed_by(piece, span);
            (sides[at as usize], grazing[count]) = (side, at);
            count += usize::from(grazes);
            any_is_off |= grazes & (side != Side::On);
        }
        self.grazing_count = count;

        self.grazers.clear();
        if any_is_off && count > 1 {
            self.collect_grazers(store, pieces, &split);
        }
        split
    }

    pub(super) fn collect_grazers(
        &mut self,
        store: &impl PieceStore,
        pieces: &[PieceId],
        split: &SplitPlane,
    ) {
        self.grazers.clear();
        for &at in &self.grazing[..self.grazing_count] {
            let (piece, side) = (store.piece(pieces[at as usize]), self.sides[at as usize]);
            self.grazers.push(split, at, side, piece);
        }
    }

    /// Brings onto the plane what lies on something there, and finds a pair that is still parted.
    pub(super) fn settle(&mut self, split: &SplitPlane, has_slab: bool) -> Option<[u32; 2]> {
        self.grazers.settle(split, self.margins.allowance);
        for grazer in self.grazers.shapes().iter().take(self.grazing_count) {
            self.sides[grazer.tag as usize] = grazer.side;
        }
        self.grazers.parted(has_slab)
    }

    /// The pieces that are on the plane, or graze it.
    pub(super) fn grazing(&self, pieces: &[PieceId]) -> impl Iterator<Item = PieceId> + Clone {
        self.grazing[..self.grazing_count]
            .iter()
            .map(|&at| pieces[at as usize])
    }

    /// The pieces that are on it.
    pub(super) fn on_plane(&self, pieces: &[PieceId]) -> impl Iterator<Item = PieceId> {
        let on = (self.grazing[..self.grazing_count].iter())
            .filter(|&&at| self.sides[at as usize] == Side::On);
        on.map(|&at| pieces[at as usize])
    }

    /// The slab that the marks on the plane need.
    pub(super) fn slab(
        &self,
        store: &impl PieceStore,
        pieces: &[PieceId],
        split: &SplitPlane,
    ) -> Slab {
        let plane = split.plane;
        let on_plane = self.on_plane(pieces).map(|id| store.piece(id));
        let reaches = on_plane
            .filter(|piece| !piece.is_polygon())
            .map(|mark| mark.span(&plane).reach());
        // Whatever the slab takes is drawn as if it were on the plane, so it is no deeper than every mark
        // may be moved. A mark with a wider tolerance of its own may then stick out of it.
        let most = self.margins.allowance.along(plane.normal);
        let depth = |reach: f64| Slab::depth_for(reach.min(most), split.noise);
        Slab {
            plane,
            depth: reaches.reduce(f64::max).map_or(0.0, depth),
        }
    }

    /// Whether each side of the plane would have fewer pieces than the whole.
    pub(super) fn makes_progress(&self, store: &impl PieceStore, pieces: &[PieceId]) -> bool {
        let sides = &self.sides[..pieces.len()];
        let has = |side| sides.contains(&side);
        (self.on_plane(pieces).next()).is_some_and(|id| store.piece(id).is_polygon())
            || (has(Side::Back) && has(Side::Front))
            || (has(Side::On) && sides.iter().any(|&side| side != Side::On))
    }

    /// Whether a plane that is no polygon's own is worth having. An axis plane must not hold only marks, since
    /// a view along an axis would see those edge-on, in no useful order among their neighbours.
    pub(super) fn accepts(
        &self,
        store: &impl PieceStore,
        pieces: &[PieceId],
        plane: &Plane,
    ) -> bool {
        let is_mark = |id| !store.piece(id).is_polygon();
        self.makes_progress(store, pieces)
            && !(DVec3::AXES.contains(&plane.normal)
                && self.on_plane(pieces).next().is_some_and(is_mark))
    }

    /// Fills the lists, each in the order that the pieces came in, and returns the number of cuts.
    pub(super) fn distribute(
        &mut self,
        store: &mut impl PieceStore,
        pieces: &[PieceId],
        split: &SplitPlane,
    ) -> usize {
        let Sides { back, on, front } = &mut self.lists;
        on.clear();
        back.resize(pieces.len(), PieceId::default());
        front.resize(pieces.len(), PieceId::default());
        let (backs, fronts) = (&mut back[..pieces.len()], &mut front[..pieces.len()]);
        let (mut behind, mut in_front) = (0, 0);
        for (&id, &side) in pieces.iter().zip(&self.sides) {
            // It is written to both lists, and counted in one, which leaves no branch to mispredict.
            (backs[behind], fronts[in_front]) = (id, id);
            if matches!(side, Side::On | Side::Both) {
                if side == Side::On {
                    on.push(id);
                    continue;
                }
                let margin = split.cutting_margin(store.piece(id));
                [backs[behind], fronts[in_front]] = store.cut(id, &split.plane, margin);
            }
            behind += usize::from(side != Side::Front);
            in_front += usize::from(side != Side::Back);
        }
        back.truncate(behind);
        front.truncate(in_front);
        behind + on.len() + in_front - pieces.len()
    }

    /// Moves into the slab what it claims from the lists beside it, and returns the number of cuts.
    pub(super) fn fill_slab(&mut self, store: &mut impl PieceStore, slab: &Slab) -> usize {
        let Sides { back, on, front } = &mut self.lists;
        let (before, mut cuts) = (on.len(), 0);
        for list in [back, front] {
            list.retain_mut(|id| {
                let piece = store.piece(*id);
                if piece.is_polygon() {
                    return true;
                }
                let claim = slab.claim(piece.ends(), self.margins.widest);
                match claim {
                    Claim::Nothing => {}
                    Claim::Whole => on.push(*id),
                    Claim::Part { face, margin } => {
                        let [inside, outside] = store.cut(*id, &face, margin);
                        on.push(inside);
                        *id = outside;
                        cuts += 1;
                    }
                }
                claim != Claim::Whole
            });
        }
        if on.len() > before {
            on.sort_unstable_by_key(|&id| (store.piece(id).rank(), id));
        }
        cuts
    }
}
