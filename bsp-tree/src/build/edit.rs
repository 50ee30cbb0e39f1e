//! Changes to a [`Draft`], which are listed first and made once it is known that none is refused.

use std::ops::ControlFlow::Continue;

use bsp_geom::Aabb;
use bsp_geom::internals::{Slab, Vertex};

use super::draft::{Draft, Joint, JointId, Limb, LimbAddress, Shard};
use super::sink::Sink;
use super::soup::{PieceId, Pieces};

/// One step of the change to a draft.
pub(super) enum Edit {
    /// Pieces have gone through a joint, which now has this slab.
    Pass(JointId, Slab, Aabb),
    /// The steps that follow add to a slot, which is emptied first unless it `keeps` what it has.
    Enter {
        slot: LimbAddress,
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
    pub(super) fn apply(&mut self, edits: Vec<Edit>) {
        let Self {
            joints, base, mesh, ..
        } = self;
        // The joints whose lengths change, each after its parent, and whether each is new.
        let mut touched = Vec::new();
        // The slot that is being written comes last, after those of the open nodes above it.
        let mut path: Vec<LimbAddress> = Vec::new();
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

pub(super) fn around<'a>(vertices: impl Iterator<Item = &'a Vertex>) -> Aabb {
    Aabb::around(vertices.map(|vertex| vertex.position))
}
