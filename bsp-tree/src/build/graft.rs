//! Adding a mesh to a [`Draft`].
//!
//! Its pieces go down the planes that exist. Where they reach a leaf, a plane that cannot take them or
//! a subtree that has outgrown its planes, the builder makes a new subtree of them and all that was
//! there. Nothing is changed until all of that has succeeded.

use std::ops::ControlFlow::{Break, Continue};

use bsp_geom::internals::{Blade, Claim, Side, Slab, Span};
use bsp_geom::{Aabb, Kind, Mesh};

use super::budget::Budget;
use super::divide::Divider;
use super::draft::{Draft, JointId, Joints, Limb, LimbAddress};
use super::edit::{Edit, around};
use super::job::FIRST_CUT;
use super::options::BuildOptions;
use super::partition::Margins;
use super::piece::Piece;
use super::sink::Sink;
use super::soup::{InPlace, PieceId, Pieces, Soup};
use crate::data::Data;
use crate::error::Error;
use crate::layout::NO_PLANE;

impl Draft {
    pub(crate) fn graft(&mut self, added: &Mesh, options: &BuildOptions) -> Result<(), Error> {
        let (base, first) = (&*self.base, self.mesh.elements().len());
        let next_cut = FIRST_CUT + (base.cut_sources.len() + self.cuts.sources.len()) as u32;
        let (edits, cuts) = self.mesh.append_if(added, |mesh| {
            let (kept, elements) = (self.joints.len(None), mesh.elements().len());
            let mut descent = Descent {
                joints: &mut self.joints,
                base,
                mesh,
                elements: InPlace::new(mesh),
                divider: Divider::new(options, Margins::of(mesh), Soup::default()),
                budget: Budget::new(options, elements, kept + elements - first, kept),
                edits: Vec::new(),
            };
            descent
                .divider
                .soup
                .reset(next_cut, elements - first, &mesh.bounds());
            descent.run(first)?;
            Ok::<_, Error>((descent.edits, descent.divider.soup.cuts))
        })?;
        self.cuts.positions.extend(cuts.positions);
        self.cuts.sources.extend(cuts.sources);
        self.apply(edits);
        Ok(())
    }
}

/// Works out the edits for some new elements.
struct Descent<'a> {
    joints: &'a mut Joints,
    base: &'a Data,
    mesh: &'a Mesh,
    elements: InPlace<'a>,
    divider: Divider<Soup>,
    budget: Budget<'a>,
    edits: Vec<Edit>,
}

/// Some pieces, sorted by kind and then as they tie, on their way into a slot.
struct Arrival {
    slot: LimbAddress,
    pieces: Vec<PieceId>,
    bounds: Aabb,
    /// How many slabs the slot is in.
    nesting: u8,
}

impl Descent<'_> {
    /// Adds the mesh's elements from `first` on.
    fn run(&mut self, first: usize) -> Result<(), Error> {
        let soup = &mut self.divider.soup;
        let added = (self.mesh.elements().skip(first)).map(|element| PieceId::whole(element.id()));
        let mut pieces: Vec<_> = added.map(|id| soup.hold(self.elements.piece(id))).collect();
        pieces.sort_by_key(|&id| soup.piece(id).kind());
        let mut pending = Vec::from_iter(self.arrival(None, pieces, 0));
        while let Some(arrival) = pending.pop() {
            let joint = self.joints.open(arrival.slot, self.base);
            let Some(id) = joint.filter(|&id| self.may_stay(id, &arrival)) else {
                self.rebuild(arrival)?;
                continue;
            };
            if let Some(part) = self.plain_part(id, &arrival) {
                (self.edits).push(Edit::Pass(id, self.joints.get(id).slab, arrival.bounds));
                let slot = Some((id, part));
                pending.push(Arrival { slot, ..arrival });
            } else if let Some(cut) = self.try_plane(id, &arrival) {
                self.pass(id, cut, &arrival, &mut pending)?;
            } else {
                self.rebuild(arrival)?;
            }
        }
        self.divider.report(&self.budget)
    }

    fn arrival(&self, slot: LimbAddress, pieces: Vec<PieceId>, nesting: u8) -> Option<Arrival> {
        let rings = pieces
            .iter()
            .flat_map(|&id| self.divider.soup.piece(id).held_ring());
        let bounds = around(rings);
        (!pieces.is_empty()).then_some(Arrival {
            slot,
            bounds,
            pieces,
            nesting,
        })
    }

    /// Whether a joint has not outgrown its plane, and its own part holds polygons or nothing.
    fn may_stay(&self, id: JointId, arrival: &Arrival) -> bool {
        let joint = self.joints.get(id);
        joint.len + arrival.pieces.len() <= Draft::MOST_GROWTH * joint.first_len
            && (self.first_kind(Some((id, 1)))).is_none_or(|kind| kind == Kind::Polygon)
    }

    /// The part of a joint that all the pieces go to, if that can be told without classifying them.
    fn plain_part(&self, id: JointId, arrival: &Arrival) -> Option<usize> {
        let (Slab { plane, depth }, margins) =
            (self.joints.get(id).slab, &self.divider.partition.margins);
        if plane == NO_PLANE {
            // A node that has no plane but has a front groups segments that need no order.
            let is_group = self.joints.len(Some((id, 3))) > 0;
            return (is_group && self.divider.may_stay_uncut(&arrival.pieces)).then_some(3);
        }
        let band = Blade::new(plane, margins.widest, margins.noise).band;
        match Span::of_box(&arrival.bounds, &plane).clear_side(band + depth) {
            Side::Back => Some(0),
            Side::Front => Some(3),
            _ => None,
        }
    }

    /// Classifies the pieces by a joint's plane, and gives the slab that it then needs, if it can stay.
    fn try_plane(&mut self, id: JointId, arrival: &Arrival) -> Option<(Blade, Slab)> {
        let (joints, sources) = (&*self.joints, (self.base, self.mesh));
        let (joint, pieces) = (joints.get(id), &arrival.pieces[..]);
        let plane = joint.slab.plane;
        if plane == NO_PLANE {
            return None;
        }
        let residents = |around: &Aabb, blade: &Blade, side, add: &mut dyn FnMut(Piece<'_>)| {
            let is_near = |bounds: &Aabb| {
                bounds.overlaps(around) && blade.touches(Span::of_box(bounds, &plane))
            };
            let parts: &[usize] = match side {
                Side::Back => &[0],
                Side::Front => &[3],
                _ => &[1, 2],
            };
            for &part in parts {
                _ = joints.for_fragments(Some((id, part)), sources, is_near, |source, ring| {
                    if is_near(&self::around(ring.iter())) {
                        let heritage = self.elements.piece(PieceId::whole(source)).heritage();
                        let old = Piece::Held(&heritage, ring);
                        let grazes = blade.touches(old.span(&plane)) && old.is_shallow_to(blade);
                        if side == Side::On || grazes {
                            add(old);
                        }
                    }
                    Continue(())
                });
            }
        };
        let Divider {
            soup, partition, ..
        } = &mut self.divider;
        let blade = partition.classify_among((&*soup, pieces), joint.slab, residents)?;
        let slab = partition.slab(soup, pieces, &blade);
        if slab.depth <= joint.slab.depth {
            return Some((blade, joint.slab));
        }
        // A deeper slab must not reach a mark that is already beside it.
        let widest = partition.margins.widest;
        let may_reach = |bounds: &Aabb| {
            Span::of_box(bounds, &plane).clear_side(slab.depth + blade.band) == Side::Both
        };
        let is_claimed = |part: usize| {
            let search = joints.for_fragments(Some((id, part)), sources, may_reach, |_, ring| {
                let ends = [&ring[0], &ring[ring.len() - 1]].map(|end| end.position);
                if ring.len() < 3 && slab.claim(ends, widest) != Claim::Nothing {
                    return Break(());
                }
                Continue(())
            });
            search.is_break()
        };
        (!is_claimed(0) && !is_claimed(3)).then_some((blade, slab))
    }

    /// The kind of the first fragment in a flat limb.
    fn first_kind(&self, slot: LimbAddress) -> Option<Kind> {
        match self.joints.limb(slot) {
            &Limb::Base(branch) => self.base.fragments(branch).next().map(|it| it.kind()),
            Limb::Shards(shards) => shards.first().map(|it| Kind::with_corners(it.ring.len())),
            Limb::Joint(_) => None,
        }
    }

    /// Sends the pieces, which have just been classified, into a joint's parts.
    fn pass(
        &mut self,
        id: JointId,
        (blade, slab): (Blade, Slab),
        arrival: &Arrival,
        pending: &mut Vec<Arrival>,
    ) -> Result<(), Error> {
        self.edits.push(Edit::Pass(id, slab, arrival.bounds));
        let lists = (self.divider).distribute(&arrival.pieces, (&blade, &slab), arrival.nesting);
        let nesting = |part: usize| arrival.nesting.saturating_add(u8::from(part == 2));
        for (part, pieces) in lists.map(<[_]>::to_vec).into_iter().enumerate() {
            let slot = Some((id, part));
            if part != 1 {
                pending.extend(self.arrival(slot, pieces, nesting(part)));
            } else if !pieces.is_empty() {
                self.edits.push(Edit::Enter { slot, keeps: true });
                self.edits.fragments(&self.divider.soup, &pieces);
            }
        }
        self.divider.report(&self.budget)
    }

    /// Builds a subtree of the pieces and all that is in their slot.
    fn rebuild(&mut self, arrival: Arrival) -> Result<(), Error> {
        let Arrival {
            slot,
            mut pieces,
            nesting,
            ..
        } = arrival;
        let (soup, sources) = (&mut self.divider.soup, (self.base, self.mesh));
        let held = soup.len();
        _ = self.joints.for_fragments(
            slot,
            sources,
            |_| true,
            |source, ring| {
                let heritage = self.elements.piece(PieceId::whole(source)).heritage();
                pieces.push(soup.add(heritage, ring.iter().copied()));
                Continue(())
            },
        );
        pieces.sort_by_cached_key(|&id| soup.piece(id).rank());
        self.edits.push(Edit::Enter { slot, keeps: false });
        (self.divider).run(pieces, nesting, &self.budget, &mut self.edits)?;
        self.divider.soup.truncate(held);
        Ok(())
    }
}
