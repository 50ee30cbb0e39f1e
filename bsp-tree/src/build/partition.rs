//! Deciding, once and in `f64`, which side of a plane each piece is on.

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Claim, Kind, Mesh, Plane, Side, Slab, Tolerance, Underlay};

use super::piece::Piece;
use super::soup::{PieceId, Pieces};
use crate::Fragment;

/// A plane to split by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) plane: Plane,
    /// The polygon whose plane it is, which lies on it by definition.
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

/// Sorts pieces by a plane. Each list keeps the order in which the pieces came.
#[derive(Debug)]
pub(super) struct Partition<'a> {
    mesh: &'a Mesh,
    /// Covers the tolerance of every piece.
    widest: Tolerance,
    /// Covers the rounding in every distance.
    noise: Tolerance,
    sides: Vec<Side>,
    /// The positions of the pieces that are almost, but not quite, on the plane.
    nearly_on: Vec<usize>,
    pub(super) back: Vec<PieceId>,
    pub(super) on: Vec<PieceId>,
    pub(super) front: Vec<PieceId>,
}

impl<'a> Partition<'a> {
    pub(super) fn new(mesh: &'a Mesh) -> Self {
        Self {
            mesh,
            widest: Tolerance::of(&mesh.bounds(), mesh.precision()),
            noise: Tolerance::of_arithmetic(&mesh.bounds()),
            sides: Vec::new(),
            nearly_on: Vec::new(),
            back: Vec::new(),
            on: Vec::new(),
            front: Vec::new(),
        }
    }

    /// Classifies by the chosen plane, or by that of a larger polygon on which the chosen one
    /// rests, and returns the plane used.
    pub(super) fn classify(
        &mut self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        mut choice: Choice,
    ) -> Plane {
        loop {
            self.label(soup, pieces, choice);
            if self.nearly_on.is_empty() {
                return choice.plane;
            }
            match self.host(soup, pieces, choice.owner) {
                Some(host) => choice = Choice::face(soup, host),
                None => break,
            }
        }
        self.settle(soup, pieces, &choice.plane, (Aabb::EMPTY, 0.0));
        choice.plane
    }

    /// Classifies by a plane that is already in the tree, with these polygons on it.
    pub(super) fn classify_at(
        &mut self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        plane: Plane,
        resident: (Aabb, f64),
    ) {
        self.label(soup, pieces, Choice::free(plane));
        self.settle(soup, pieces, &plane, resident);
    }

    fn label(&mut self, soup: &impl Pieces, pieces: &[PieceId], Choice { plane, owner }: Choice) {
        let widest = self.widest.along(plane.normal);
        let (far, noise) = (
            (Tolerance::NEARLY + 2.0) * widest,
            self.noise.along(plane.normal),
        );

        self.nearly_on.clear();
        self.sides.clear();
        self.sides
            .extend(pieces.iter().enumerate().map(|(position, &id)| {
                soup.look_ahead(pieces, position);
                let piece = soup.piece(id);
                let span = piece.span(&plane);
                // A whole element's tolerance takes work to find, and counts only near the plane.
                if matches!(piece, Piece::Whole { .. })
                    && (span.min > far) | (span.max < -far)
                    && Some(id) != owner
                {
                    return span.side(0.0);
                }
                let margin = piece.tolerance().along(plane.normal);
                let mut side = if Some(id) == owner {
                    Side::On
                } else {
                    span.side(margin)
                };
                let overhang = if -span.min < span.max {
                    -span.min
                } else {
                    span.max
                };
                if (overhang > noise) & (overhang <= margin) & (side != Side::On) {
                    side = span.side(piece.cutting_margin(&plane, noise));
                }
                if (span.reach() <= Tolerance::NEARLY * margin + widest) & (side != Side::On) {
                    self.nearly_on.push(position);
                }
                side
            }));
    }

    fn polygons_on<'s>(
        &'s self,
        soup: &'s impl Pieces,
        pieces: &'s [PieceId],
    ) -> impl Iterator<Item = PieceId> {
        let on = pieces
            .iter()
            .zip(&self.sides)
            .filter(|(_, side)| **side == Side::On);
        on.map(|(&id, _)| id)
            .filter(|&id| soup.piece(id).is_polygon())
    }

    /// The largest polygon under the plane's owner, if it is at least twice the size. Its plane is
    /// the more accurate, and holds them both.
    fn host(
        &self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        owner: Option<PieceId>,
    ) -> Option<PieceId> {
        let Some(guest) = owner.map(|id| soup.piece(id)) else {
            return self.polygons_on(soup, pieces).next();
        };
        let size = |source| self.mesh.element(source).bounds().diagonal();
        let nearly_on = self.nearly_on.iter().map(|&position| pieces[position]);
        let under = nearly_on
            .chain(self.polygons_on(soup, pieces))
            .filter(|&id| {
                let host = soup.piece(id);
                let tolerance = host.tolerance() + guest.tolerance();
                let plane = host.plane();
                Some(id) != owner
                    && host.is_polygon()
                    && guest.span(&plane).reach() <= tolerance.along(plane.normal)
                    && guest
                        .bounds()
                        .grown(tolerance.per_axis())
                        .overlaps(&host.bounds())
            });
        let (host, host_size) = under
            .map(|id| (id, size(soup.piece(id).source())))
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        (host_size > 2.0 * size(guest.source())).then_some(host)
    }

    /// Puts on the plane those pieces that rest on its polygons, within the tolerance of both.
    fn settle(
        &mut self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        plane: &Plane,
        resident: (Aabb, f64),
    ) {
        let (mut bounds, mut margin) = resident;
        for piece in self.polygons_on(soup, pieces).map(|id| soup.piece(id)) {
            bounds = bounds.union(&piece.grown_bounds());
            margin = margin.max(piece.tolerance().along(plane.normal));
        }
        for &position in &self.nearly_on {
            let piece = soup.piece(pieces[position]);
            let reach = piece.span(plane).reach();
            if reach <= margin + piece.tolerance().along(plane.normal)
                && piece.grown_bounds().overlaps(&bounds)
            {
                self.sides[position] = Side::On;
            }
        }
        self.keep_marks_with_their_underlays(soup, pieces, plane);
    }

    fn keep_marks_with_their_underlays(
        &mut self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        plane: &Plane,
    ) {
        let polygons = pieces.partition_point(|&id| soup.piece(id).is_polygon());
        if polygons == pieces.len() {
            return;
        }
        let near = self
            .nearly_on
            .iter()
            .map(|&at| (soup.piece(pieces[at]), self.sides[at]));
        let misses = near
            .filter(|&(piece, side)| side != Side::On && piece.kind() != Kind::Point)
            .map(|(piece, _)| {
                if piece.is_polygon() {
                    Underlay::Polygon(piece.plane(), piece.bounds())
                } else {
                    Underlay::Segment(piece.mark())
                }
            });
        let misses: Vec<_> = misses.take(Underlay::MOST).collect();
        let noise = self.noise.along(plane.normal);
        for (&id, side) in pieces.iter().zip(&mut self.sides).skip(polygons) {
            let piece = soup.piece(id);
            if *side == Side::On && misses.iter().any(|miss| piece.mark().follows(miss, plane)) {
                let margin = match piece.kind() {
                    Kind::Point => 0.0,
                    _ => piece.cutting_margin(plane, noise),
                };
                *side = piece.span(plane).side(margin);
            }
        }
    }

    /// The slab that the marks on the plane just classified by need.
    pub(super) fn slab(&self, soup: &impl Pieces, pieces: &[PieceId], plane: Plane) -> Slab {
        let marks = (pieces.iter().zip(&self.sides).rev())
            .map(|(&id, &side)| (soup.piece(id), side))
            .take_while(|(piece, _)| !piece.is_polygon());
        let on = marks.filter(|&(_, side)| side == Side::On);
        let farthest = on
            .map(|(mark, _)| mark.span(&plane).reach())
            .reduce(f64::max);
        let noise = self.noise.along(plane.normal);
        let depth = farthest.map_or(0.0, |reach| Slab::depth_for(reach, noise));
        Slab { plane, depth }
    }

    /// Whether a slab would take any of a fragment.
    pub(super) fn is_claimed(&self, slab: &Slab, fragment: Fragment<'_>) -> bool {
        let mut corners = fragment.positions();
        let Some(start) = corners.next().filter(|_| fragment.kind() != Kind::Polygon) else {
            return false;
        };
        slab.claim([start, corners.next().unwrap_or(start)], self.widest) != Claim::Nothing
    }

    /// Whether each side of the plane just classified by would have fewer pieces than the whole.
    pub(super) fn makes_progress(&self, soup: &impl Pieces, pieces: &[PieceId]) -> bool {
        let has = |side| self.sides.contains(&side);
        (has(Side::Back) && has(Side::Front))
            || (has(Side::On) && self.sides.iter().any(|&side| side != Side::On))
            || self.polygons_on(soup, pieces).next().is_some()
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
            && self.sides.contains(&Side::On)
            && self.polygons_on(soup, pieces).next().is_none()
    }

    /// Fills the three lists as classified, and returns the number of cuts.
    pub(super) fn distribute(
        &mut self,
        soup: &mut impl Pieces,
        pieces: &[PieceId],
        plane: &Plane,
    ) -> usize {
        let mut lists = [&mut self.on, &mut self.back, &mut self.front];
        lists.iter_mut().for_each(|list| list.clear());
        let (mut cuts, noise) = (0, self.noise.along(plane.normal));
        for (&id, &side) in pieces.iter().zip(&self.sides) {
            if side == Side::Both {
                let margin = soup.piece(id).cutting_margin(plane, noise);
                let [back, front] = soup.cut(id, plane, margin);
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
                let claim = slab.claim(piece.mark().ends, self.widest);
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
            self.on.sort_by_key(|&id| soup.piece(id).rank());
        }
        cuts
    }
}
