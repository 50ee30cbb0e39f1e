//! Deciding, once and in `f64`, which side of a plane each piece is on.

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{Blade, Grazer, Grazers};
use bsp_geom::{Aabb, Claim, Kind, Mesh, Plane, Side, Slab, Span, Tolerance};

use super::piece::Piece;
use super::soup::{PieceId, Pieces};
use crate::{Fork, Fragment, Tree};

/// A fitted plane holds more pieces than its guess, and so can be fitted again to a wider area.
const MOST_FITS: usize = 6;
/// A grazer's tag is its position among the pieces, or for one of the earlier tree, this plus its side.
const RESIDENT: u32 = u32::MAX - 3;

/// A plane to split by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) plane: Plane,
    /// A polygon that lies on it by definition.
    pub(super) owner: Option<PieceId>,
}

impl Choice {
    pub(super) fn face(soup: &impl Pieces, owner: PieceId) -> Self {
        Self {
            plane: soup.piece(owner).plane(),
            owner: Some(owner),
        }
    }

    pub(super) fn free(plane: Plane) -> Self {
        Self { plane, owner: None }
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
    sides: Vec<Side>,
    /// The positions of the pieces that are on the plane or graze it.
    grazing: Vec<u32>,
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
            let is_owner = |&at: &u32| Some(pieces[at as usize]) == choice.owner;
            let owner = self.grazing.iter().copied().find(is_owner);
            let Some(plane) = self.grazers.fitted_plane(&blade, owner) else {
                break;
            };
            choice.plane = plane;
            blade = self.label(soup, pieces, choice);
        }
        let parted = self.settle(&blade);
        Verdict {
            blade,
            parted: parted.map(|pair| pair.map(|at| pieces[at as usize])),
        }
    }

    /// Classifies by the plane of a node of the earlier tree. There is no slab if the node cannot
    /// take the pieces without parting one from what it lies on, or claiming a mark that was there.
    pub(super) fn classify_at(
        &mut self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        (tree, fork, plane): (&Tree, Fork, Plane),
    ) -> (Blade, Option<Slab>) {
        let blade = self.label(soup, pieces, Choice::free(plane));
        self.grazers.clear();
        self.collect_grazers(soup, pieces, &blade);
        let around = self.grazing(pieces).flat_map(|id| soup.piece(id).corners());
        let around = Aabb::around(around).grown(2.0 * self.margins.widest.per_axis());
        let sides = [Side::Back, Side::On, Side::On, Side::Front];
        let mut pending = Vec::from_iter(fork.parts().into_iter().zip(sides));
        while let Some((branch, side)) = pending.pop().filter(|_| !around.is_empty()) {
            let bounds = tree.bounds(branch);
            if !bounds.overlaps(&around) || !blade.touches(Span::of_box(&bounds, &plane)) {
                continue;
            }
            if let Some(fork) = tree.fork(branch) {
                pending.extend(fork.parts().map(|part| (part, side)));
                continue;
            }
            for old in tree.fragments(branch) {
                let source = soup.piece(PieceId::whole(old.source().id()));
                let touches = blade.touches(Span::of_points(old.positions(), &plane));
                if side == Side::On || touches && source.is_shallow_to(&blade) {
                    let (tag, source) = (RESIDENT + side as u32, source.origin());
                    (self.grazers).push(&blade, (tag, side), source, old.positions());
                }
            }
        }
        let is_parted = self.settle(&blade).is_some();
        let has_moved = |old: &Grazer| old.tag >= RESIDENT && old.tag != RESIDENT + old.side as u32;
        let slab = self.slab(soup, pieces, &blade);
        let is_claimed = |old: Fragment<'_>| {
            let ends = [0, old.ring().len() - 1].map(|end| old.vertex(end).position);
            old.kind() != Kind::Polygon && slab.claim(ends, self.margins.widest) != Claim::Nothing
        };
        let mut beside = tree.fragments(fork.back).chain(tree.fragments(fork.front));
        let fits = !is_parted
            && !self.grazers.shapes().iter().any(has_moved)
            && (slab.depth <= fork.depth || !beside.any(is_claimed));
        let depth = slab.depth.max(fork.depth);
        (blade, fits.then_some(Slab { plane, depth }))
    }

    /// Gives each piece its own side, and collects the grazers unless they are plainly safe.
    fn label(&mut self, soup: &impl Pieces, pieces: &[PieceId], choice: Choice) -> Blade {
        let Choice { plane, owner } = choice;
        let blade = Blade::new(plane, self.margins.widest, self.margins.noise);
        let mut any_is_off = false;
        self.grazing.clear();
        self.sides.clear();
        self.sides
            .extend(pieces.iter().enumerate().map(|(position, &id)| {
                soup.look_ahead(pieces, position);
                let piece = soup.piece(id);
                let (span, is_owner) = (piece.span(&plane), Some(id) == owner);
                // A whole element's tolerance takes work to find, and counts only near the plane.
                if matches!(piece, Piece::Whole { .. }) && !blade.touches(span) && !is_owner {
                    return span.side(0.0);
                }
                let side = if is_owner {
                    Side::On
                } else {
                    blade.side(span, piece.tolerance(), piece.corners())
                };
                if (side == Side::On) | (blade.touches(span) & piece.is_shallow_to(&blade)) {
                    self.grazing.push(position as u32);
                    any_is_off |= side != Side::On;
                }
                side
            }));

        self.grazers.clear();
        if any_is_off && self.grazing.len() > 1 {
            self.collect_grazers(soup, pieces, &blade);
        }
        blade
    }

    fn collect_grazers(&mut self, soup: &impl Pieces, pieces: &[PieceId], blade: &Blade) {
        for &at in &self.grazing {
            let (piece, side) = (soup.piece(pieces[at as usize]), self.sides[at as usize]);
            (self.grazers).push(blade, (at, side), piece.origin(), piece.corners());
        }
    }

    /// Brings onto the plane what lies on something there, and finds a pair that is still parted.
    fn settle(&mut self, blade: &Blade) -> Option<[u32; 2]> {
        self.grazers.settle(blade, self.margins.allowance);
        for grazer in (self.grazers.shapes().iter()).filter(|grazer| grazer.tag < RESIDENT) {
            self.sides[grazer.tag as usize] = grazer.side;
        }
        self.grazers.parted(blade)
    }

    /// The pieces that are on the plane just classified by, or graze it.
    pub(super) fn grazing(&self, pieces: &[PieceId]) -> impl Iterator<Item = PieceId> + Clone {
        self.grazing.iter().map(|&at| pieces[at as usize])
    }

    /// The pieces that are on it.
    pub(super) fn held(&self, pieces: &[PieceId]) -> impl Iterator<Item = PieceId> {
        let on = (self.grazing.iter()).filter(|&&at| self.sides[at as usize] == Side::On);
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
        let has = |side| self.sides.contains(&side);
        self.held_polygon(soup, pieces).is_some()
            || (has(Side::Back) && has(Side::Front))
            || (has(Side::On) && self.sides.iter().any(|&side| side != Side::On))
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
        let mut lists = [&mut self.on, &mut self.back, &mut self.front];
        lists.iter_mut().for_each(|list| list.clear());
        let mut cuts = 0;
        for (&id, &side) in pieces.iter().zip(&self.sides) {
            if side == Side::Both {
                let piece = soup.piece(id);
                let margin = blade.cutting_margin(piece.tolerance(), piece.corners());
                let [back, front] = soup.cut(id, &blade.plane, margin);
                lists[Side::Back as usize].push(back);
                lists[Side::Front as usize].push(front);
                cuts += 1;
            } else {
                lists[side as usize].push(id);
            }
        }
        cuts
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
                .sort_unstable_by_key(|&id| (soup.piece(id).rank(), id));
        }
        cuts
    }
}
