//! Adding a mesh to a [`Draft`].
//!
//! Its pieces go down the planes that exist. Where they reach a leaf, a plane that cannot take them or
//! a subtree that has outgrown its planes, the builder makes a new subtree of them and all that was
//! there. Nothing is changed until all of that has succeeded.

use std::ops::ControlFlow::{Break, Continue};

use bsp_geom::internals::{Blade, Claim, Side, Slab, Span, Vertex};
use bsp_geom::{Aabb, Kind, Mesh};

use super::budget::Budget;
use super::divide::Divider;
use super::draft::{Draft, Joint, JointId, Joints, Limb, Shard, Slot};
use super::job::FIRST_CUT;
use super::options::BuildOptions;
use super::partition::Margins;
use super::piece::Piece;
use super::sink::Sink;
use super::soup::{InPlace, PieceId, Pieces, Soup};
use crate::data::Data;
use crate::error::Error;
use crate::layout::NO_PLANE;

/// One step of the change to a draft.
enum Edit {
    /// Pieces have gone through a joint, which now has this slab.
    Pass(JointId, Slab, Aabb),
    /// The steps that follow add to a slot, which is emptied first unless it `keeps` what it has.
    Enter {
        slot: Slot,
        keeps: bool,
    },
    Open(Slab),
    EndPart,
    Shard(Shard),
}

impl Sink for Vec<Edit> {
    fn open(&mut self, slab: Slab) {
        self.push(Edit::Open(slab));
    }

    fn end_part(&mut self) {
        self.push(Edit::EndPart);
    }

    fn fragments(&mut self, soup: &impl Pieces, pieces: &[PieceId]) {
        self.extend(pieces.iter().map(|&id| soup.piece(id)).map(|piece| {
            Edit::Shard(Shard {
                source: piece.source(),
                ring: piece.held_ring().into(),
            })
        }));
    }
}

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

    fn apply(&mut self, edits: Vec<Edit>) {
        let Self {
            joints, base, mesh, ..
        } = self;
        // The joints whose lengths change, each after its parent, and whether each is new.
        let mut touched = Vec::new();
        // The slot that is being written comes last, after those of the open nodes above it.
        let mut path: Vec<Slot> = Vec::new();
        for edit in edits {
            match (edit, path.last().copied().flatten()) {
                (Edit::Pass(id, slab, bounds), _) => {
                    let joint = joints.get_mut(id);
                    (joint.slab, joint.bounds) = (slab, joint.bounds.union(&bounds));
                    touched.push((id, false));
                }
                (Edit::Enter { slot, keeps }, _) => {
                    if !keeps {
                        joints.clear(slot);
                    } else if let Limb::Base(_) = joints.limb(slot) {
                        let mut shards = Vec::new();
                        _ = joints.for_fragments(
                            slot,
                            (base, mesh),
                            |_| true,
                            |source, ring| {
                                let ring = ring.into();
                                shards.push(Shard { source, ring });
                                Continue(())
                            },
                        );
                        *joints.limb_mut(slot) = Limb::Shards(shards);
                    }
                    path = vec![slot];
                }
                (Edit::Open(slab), slot) => {
                    let joint = Joint {
                        slab,
                        parts: Default::default(),
                        bounds: Aabb::EMPTY,
                        len: 0,
                        first_len: 0,
                    };
                    let id = joints.put(slot, joint);
                    path.push(Some((id, 0)));
                    touched.push((id, true));
                }
                (Edit::EndPart, slot) => {
                    path.pop();
                    path.extend(
                        slot.and_then(|(id, part)| (part < 3).then_some(Some((id, part + 1)))),
                    );
                }
                (Edit::Shard(shard), slot) => match joints.limb_mut(slot) {
                    Limb::Shards(shards) => shards.push(shard),
                    _ => unreachable!("a part holds fragments or a node, never both"),
                },
            }
        }
        for (id, is_new) in touched.into_iter().rev() {
            let len = (0..4).map(|part| joints.len(Some((id, part)))).sum();
            joints.get_mut(id).len = len;
            if is_new {
                let bounds = (joints.get(id).parts.iter()).fold(Aabb::EMPTY, |all, part| {
                    all.union(&match part {
                        Limb::Base(branch) => base.bounds(*branch),
                        Limb::Shards(shards) => around(shards.iter().flat_map(|it| &it.ring)),
                        &Limb::Joint(id) => joints.get(id).bounds,
                    })
                });
                let joint = joints.get_mut(id);
                (joint.bounds, joint.first_len) = (bounds, len);
            }
        }
    }
}

fn around<'a>(vertices: impl Iterator<Item = &'a Vertex>) -> Aabb {
    Aabb::around(vertices.map(|vertex| vertex.position))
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
    slot: Slot,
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
            let open = self.joints.open(arrival.slot, self.base);
            match open.and_then(|id| Some((id, self.try_plane(id, &arrival)?))) {
                Some((id, cut)) => self.pass(id, cut, arrival, &mut pending)?,
                None => self.rebuild(arrival)?,
            }
        }
        self.divider.report(&self.budget)
    }

    fn arrival(&self, slot: Slot, pieces: Vec<PieceId>, nesting: u8) -> Option<Arrival> {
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

    /// Classifies the pieces by a joint's plane, and gives the slab that it then needs, if it can stay.
    fn try_plane(&mut self, id: JointId, arrival: &Arrival) -> Option<(Blade, Slab)> {
        let (joints, sources) = (&*self.joints, (self.base, self.mesh));
        let (joint, pieces) = (joints.get(id), &arrival.pieces[..]);
        let plane = joint.slab.plane;
        if plane == NO_PLANE
            || joint.len + pieces.len() > Draft::MOST_GROWTH * joint.first_len
            || self
                .first_kind(Some((id, 1)))
                .is_some_and(|kind| kind != Kind::Polygon)
        {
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
        let blade = partition.classify_among((&*soup, pieces), plane, residents)?;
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
    fn first_kind(&self, slot: Slot) -> Option<Kind> {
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
        arrival: Arrival,
        pending: &mut Vec<Arrival>,
    ) -> Result<(), Error> {
        self.edits.push(Edit::Pass(id, slab, arrival.bounds));
        let lists = (self.divider).distribute(&arrival.pieces, (&blade, &slab), arrival.nesting);
        let nesting = |part: usize| arrival.nesting.saturating_add(u8::from(part == 2));
        if let Some(part) = [0, 3]
            .into_iter()
            .find(|&part| lists[part] == arrival.pieces)
        {
            pending.push(Arrival {
                slot: Some((id, part)),
                ..arrival
            });
            return Ok(());
        }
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
