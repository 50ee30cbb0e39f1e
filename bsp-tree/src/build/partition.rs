//! Deciding, once and in `f64`, which side of a plane each piece is on.

use std::hint::select_unpredictable;

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{Blade, Claim, Grazer, Grazers, SharedSort, Side, Slab};
use bsp_geom::{Aabb, Mesh, Plane, Tolerance};

use super::piece::Piece;
use super::soup::{PieceId, Pieces};

/// A fitted plane holds more pieces than its guess, and so can be fitted again to a wider area.
const MOST_FITS: usize = 6;
/// In a set this large, most pieces are far enough from a plane for their boxes to show it.
const SIEVED_FROM: usize = 32;
/// A grazer's tag is its position among the pieces, or for a fragment that is already in the tree, this plus its side.
const RESIDENT: u32 = u32::MAX - 3;

/// A plane to split by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) plane: Plane,
    /// The polygon that it was taken from, which always counts as on it.
    pub(super) face: Option<PieceId>,
}

impl Choice {
    pub(super) fn face(soup: &impl Pieces, face: PieceId) -> Self {
        Self {
            plane: soup.piece(face).plane(),
            face: Some(face),
        }
    }

    pub(super) fn free(plane: Plane) -> Self {
        Self { plane, face: None }
    }
}

/// The tolerances that hold for all the pieces of a build.
#[derive(Clone, Copy, Debug, Default)]
pub struct Margins {
    /// Covers the tolerance of every piece.
    pub widest: Tolerance,
    /// Covers the rounding in every distance.
    pub noise: Tolerance,
    /// How much farther than its own tolerance the guarantee lets every piece move.
    pub allowance: Tolerance,
}

impl Margins {
    pub(super) fn of(mesh: &Mesh) -> Self {
        let widest = Tolerance::of(&mesh.bounds(), mesh.precision());
        Self {
            widest,
            noise: Tolerance::of_arithmetic(&mesh.bounds()),
            allowance: widest + widest,
        }
    }
}

/// A plane that some pieces have been classified by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    pub(super) blade: Blade,
    /// Two pieces that lie on each other, and that it would part.
    pub(super) parted: Option<[PieceId; 2]>,
}

/// Sorts pieces by a plane. Each list keeps the order in which the pieces came.
#[derive(Clone, Debug, Default)]
pub(super) struct Partition {
    pub(super) margins: Margins,
    /// One for each piece, and perhaps more that mean nothing.
    sides: Vec<Side>,
    /// The positions of the pieces that are on the plane or graze it, and how many there are.
    grazing: Vec<u32>,
    grazing_count: usize,
    grazers: Grazers,
    pub(super) back: Vec<PieceId>,
    pub(super) on: Vec<PieceId>,
    pub(super) front: Vec<PieceId>,
}

impl Partition {
    /// Classifies by the chosen plane, or by one that has been fitted to the pieces along it.
    pub(super) fn classify(
        &mut self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        mut choice: Choice,
    ) -> Verdict {
        let mut blade = self.label(soup, pieces, choice);
        if self.grazers.shapes().is_empty() {
            return Verdict {
                blade,
                parted: None,
            };
        }
        for _ in 0..MOST_FITS {
            let is_face = |&at: &u32| Some(pieces[at as usize]) == choice.face;
            let face = self.grazing[..self.grazing_count]
                .iter()
                .copied()
                .find(is_face);
            let Some(plane) = self.grazers.fitted_plane(&blade, face) else {
                break;
            };
            choice.plane = plane;
            blade = self.label(soup, pieces, choice);
        }
        let parted = self.settle(&blade, false);
        Verdict {
            blade,
            parted: parted.map(|pair| pair.map(|at| pieces[at as usize])),
        }
    }

    /// Classifies by the plane of a node that already has fragments below it. It gives nothing if the
    /// plane would part a piece from one of those that it lies on, or should have taken one of them.
    ///
    /// `residents` is given a box, the blade and one side. It calls back with each fragment on that side
    /// and in that box that is on the plane or grazes it.
    pub(super) fn classify_among(
        &mut self,
        (soup, pieces): (&impl Pieces, &[PieceId]),
        Slab { plane, depth }: Slab,
        residents: impl Fn(&Aabb, &Blade, Side, &mut dyn FnMut(Piece<'_>)),
    ) -> Option<Blade> {
        let blade = self.label(soup, pieces, Choice::free(plane));
        if self.grazing_count == 0 {
            return Some(blade);
        }
        self.grazers.clear();
        self.collect_grazers(soup, pieces, &blade);
        let around = self.grazing(pieces).flat_map(|id| soup.piece(id).corners());
        let around = Aabb::around(around).grown(2.0 * self.margins.widest.per_axis());
        for side in [Side::Back, Side::Front, Side::On] {
            let is_on = |grazer: &Grazer| grazer.side == Side::On;
            if side == Side::On && self.grazers.shapes().iter().all(is_on) {
                return Some(blade);
            }
            residents(&around, &blade, side, &mut |old| {
                let tag = RESIDENT + side as u32;
                (self.grazers).push(&blade, old.grazer(tag, side), old.corners());
            });
        }
        let is_parted = self.settle(&blade, depth > 0.0).is_some();
        let has_moved = |old: &Grazer| old.tag >= RESIDENT && old.tag != RESIDENT + old.side as u32;
        (!is_parted && !self.grazers.shapes().iter().any(has_moved)).then_some(blade)
    }

    /// Gives each piece its own side, and collects the grazers unless they are plainly safe.
    #[inline]
    fn label(&mut self, soup: &impl Pieces, pieces: &[PieceId], choice: Choice) -> Blade {
        let Choice { plane, face } = choice;
        let blade = Blade::new(plane, self.margins.widest, self.margins.noise);
        if self.sides.len() < pieces.len() {
            self.sides.resize(pieces.len(), Side::On);
            self.grazing.resize(pieces.len(), 0);
        }
        let (sides, grazing) = (
            &mut self.sides[..pieces.len()],
            &mut self.grazing[..pieces.len()],
        );
        // The positions to look at closely. Each loop keeps some by counting them, with no branch to mispredict.
        let mut near = 0;
        if pieces.len() >= SIEVED_FROM {
            let sieve = soup.sieve(&plane, blade.band);
            for (at, (&id, side)) in (0..).zip(pieces.iter().zip(&mut *sides)) {
                let (is_clear, is_in_front) = sieve.test(soup.packed_bounds(id));
                *side = select_unpredictable(is_in_front, Side::Front, Side::Back);
                grazing[near] = at;
                near += usize::from(!is_clear | (Some(id) == face));
            }
        } else {
            near = pieces.len();
            (grazing.iter_mut().zip(0..)).for_each(|(slot, at)| *slot = at);
        }
        let (mut count, mut any_is_off) = (0, false);
        for turn in 0..near {
            let at = grazing[turn];
            let (id, piece) = (pieces[at as usize], soup.piece(pieces[at as usize]));
            let (span, is_face) = (piece.span(&plane), Some(id) == face);
            // A whole element's tolerance and plane take work to find, and count only near the plane.
            if matches!(piece, Piece::Whole { .. }) && !blade.touches(span) && !is_face {
                sides[at as usize] = span.side(0.0);
                continue;
            }
            let side = select_unpredictable(is_face, Side::On, piece.side(&blade, span));
            let grazes = (side == Side::On) | (blade.touches(span) & piece.is_shallow_to(&blade));
            (sides[at as usize], grazing[count]) = (side, at);
            count += usize::from(grazes);
            any_is_off |= grazes & (side != Side::On);
        }
        self.grazing_count = count;

        self.grazers.clear();
        if any_is_off && count > 1 {
            self.collect_grazers(soup, pieces, &blade);
        }
        blade
    }

    fn collect_grazers(&mut self, soup: &impl Pieces, pieces: &[PieceId], blade: &Blade) {
        for &at in &self.grazing[..self.grazing_count] {
            let (piece, side) = (soup.piece(pieces[at as usize]), self.sides[at as usize]);
            (self.grazers).push(blade, piece.grazer(at, side), piece.corners());
        }
    }

    /// Brings onto the plane what lies on something there, and finds a pair that is still parted.
    fn settle(&mut self, blade: &Blade, has_slab: bool) -> Option<[u32; 2]> {
        self.grazers.settle(blade, self.margins.allowance);
        for grazer in (self.grazers.shapes().iter()).filter(|grazer| grazer.tag < RESIDENT) {
            self.sides[grazer.tag as usize] = grazer.side;
        }
        self.grazers.parted(has_slab)
    }

    /// The pieces that are on the plane just classified by, or graze it.
    pub(super) fn grazing(&self, pieces: &[PieceId]) -> impl Iterator<Item = PieceId> + Clone {
        self.grazing[..self.grazing_count]
            .iter()
            .map(|&at| pieces[at as usize])
    }

    /// The pieces that are on it.
    pub(super) fn held(&self, pieces: &[PieceId]) -> impl Iterator<Item = PieceId> {
        let on = (self.grazing[..self.grazing_count].iter())
            .filter(|&&at| self.sides[at as usize] == Side::On);
        on.map(|&at| pieces[at as usize])
    }

    pub(super) fn held_polygon(&self, soup: &impl Pieces, pieces: &[PieceId]) -> Option<PieceId> {
        self.held(pieces)
            .next()
            .filter(|&id| soup.piece(id).is_polygon())
    }

    /// The slab that the marks on the plane just classified by need.
    pub(super) fn slab(&self, soup: &impl Pieces, pieces: &[PieceId], blade: &Blade) -> Slab {
        let plane = blade.plane;
        let held = self.held(pieces).map(|id| soup.piece(id));
        let reaches = held
            .filter(|piece| !piece.is_polygon())
            .map(|mark| mark.span(&plane).reach());
        // A coarse mark may stand out of the slab, or it would bring precise ones through the plane.
        let most = self.margins.allowance.along(plane.normal);
        let depth = |reach: f64| Slab::depth_for(reach.min(most), blade.noise);
        Slab {
            plane,
            depth: reaches.reduce(f64::max).map_or(0.0, depth),
        }
    }

    /// Whether each side of the plane just classified by would have fewer pieces than the whole.
    pub(super) fn makes_progress(&self, soup: &impl Pieces, pieces: &[PieceId]) -> bool {
        let sides = &self.sides[..pieces.len()];
        let has = |side| sides.contains(&side);
        self.held_polygon(soup, pieces).is_some()
            || (has(Side::Back) && has(Side::Front))
            || (has(Side::On) && sides.iter().any(|&side| side != Side::On))
    }

    /// Whether the plane just classified by is an axis plane that holds marks and no polygon. A
    /// view along an axis would see those edge-on, in no useful order among their neighbours.
    pub(super) fn strands_marks(
        &self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        plane: &Plane,
    ) -> bool {
        DVec3::AXES.contains(&plane.normal)
            && (self.held(pieces).next()).is_some_and(|id| !soup.piece(id).is_polygon())
    }

    /// Fills the three lists as classified, and returns the number of cuts.
    pub(super) fn distribute(
        &mut self,
        soup: &mut impl Pieces,
        pieces: &[PieceId],
        blade: &Blade,
    ) -> usize {
        let Self {
            back,
            on,
            front,
            sides,
            ..
        } = self;
        on.clear();
        back.resize(pieces.len(), PieceId::default());
        front.resize(pieces.len(), PieceId::default());
        let (backs, fronts) = (&mut back[..pieces.len()], &mut front[..pieces.len()]);
        let (mut behind, mut in_front) = (0, 0);
        for (&id, &side) in pieces.iter().zip(&*sides) {
            // It is written to both lists, and counted in one, which leaves no branch to mispredict.
            (backs[behind], fronts[in_front]) = (id, id);
            if matches!(side, Side::On | Side::Both) {
                if side == Side::On {
                    on.push(id);
                    continue;
                }
                let margin = soup.piece(id).cutting_margin(blade);
                [backs[behind], fronts[in_front]] = soup.cut(id, &blade.plane, margin);
            }
            behind += usize::from(side != Side::Front);
            in_front += usize::from(side != Side::Back);
        }
        back.truncate(behind);
        front.truncate(in_front);
        behind + on.len() + in_front - pieces.len()
    }

    /// Moves into the slab what it claims from the lists beside it, and returns the number of cuts.
    pub(super) fn fill_slab(&mut self, soup: &mut impl Pieces, slab: &Slab) -> usize {
        let (held, mut cuts) = (self.on.len(), 0);
        for list in [&mut self.back, &mut self.front] {
            list.retain_mut(|id| {
                let piece = soup.piece(*id);
                if piece.is_polygon() {
                    return true;
                }
                let claim = slab.claim(piece.mark().ends, self.margins.widest);
                match claim {
                    Claim::Nothing => {}
                    Claim::Whole => self.on.push(*id),
                    Claim::Part { face, margin } => {
                        let [inside, outside] = soup.cut(*id, &face, margin);
                        self.on.push(inside);
                        *id = outside;
                        cuts += 1;
                    }
                }
                claim != Claim::Whole
            });
        }
        if self.on.len() > held {
            self.on
                .shared_sort_by_key(|&id| (soup.piece(id).rank(), id));
        }
        cuts
    }
}
