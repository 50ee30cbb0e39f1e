//! Handing items to the builder, fragment by fragment, where no plane of the merge will do.
//!
//! Only the builder can order marks that share a plane, and surfaces that every plane tried would part
//! from what lies on them. It also chooses better planes where many small things overlap.

use bsp_geom::{ElementId, Kind, Plane};
use bsp_tree::internals::{
    ConvexShape, Margins, NodeKind, PieceBuilder, RawTree, TreeSink, Vertex,
};

use super::batch::{
    CutVertices, ItemSet, NEW_VERTEX, Reference, Separator, Slice, count_fragments,
};
use super::merged_tree::{LinkIndex, MergedLink, MergedTree};
use crate::body::{Bodies, BodyId};
use crate::handle::Rank;

/// The most fragments that the builder is shown in order to propose a plane.
const SAMPLE: usize = 96;

/// One shape for the builder to order.
#[derive(Clone, Copy, Debug)]
struct BuilderInput {
    body: BodyId,
    /// A container has none, and is the point at its centre.
    fragment: Option<Reference>,
    /// Its place among things that coincide: by kind, by body, by element, and then as it came.
    tie: (Kind, Rank, usize, usize),
}

/// What the builder has put into the part of a node that is being written.
#[derive(Clone, Copy, Debug)]
enum BuilderOutput {
    Fragment(MergedLink),
    Container(BodyId),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rebuilder {
    builder: PieceBuilder,
    buffers: RebuildBuffers,
    /// The containers of the last build, and the slots that their contents are to fill.
    pub(super) containers: Vec<(BodyId, LinkIndex)>,
}

#[derive(Clone, Debug, Default)]
struct RebuildBuffers {
    inputs: Vec<BuilderInput>,
    /// The inputs' corners in their bodies' spaces. The builder knows each by its place here.
    corners: Vec<Vertex>,
    ring: Vec<Vertex>,
    whole: Vec<Vertex>,
    /// The slots that are still to be written, the next one last.
    slots: Vec<LinkIndex>,
    outputs: Vec<BuilderOutput>,
}

impl Rebuilder {
    /// Gives the builder one in every `stride` of the items' fragments, in the world.
    fn load(&mut self, set: ItemSet<'_>, stride: usize, margins: &Margins) {
        let RebuildBuffers {
            inputs,
            corners,
            ring,
            ..
        } = &mut self.buffers;
        inputs.clear();
        let (mut skip, mut bounds) = (stride / 2, set.bounds());
        for item in set.items {
            let body = &set.bodies[item.body];
            bounds = bounds.union(&body.pose.bounds);
            let mut add = |fragment: Option<Reference>| {
                let source = fragment.map(|it| it.source(&body.tree));
                let (kind, element) =
                    source.map_or((Kind::Point, 0), |it| (it.kind(), it.id().index()));
                let tie = (kind, body.rank, element, inputs.len());
                inputs.push(BuilderInput {
                    body: body.id,
                    fragment,
                    tie,
                });
            };
            if item.is_container() {
                add(None);
            }
            for reference in &set.batch.references[item.references.range()] {
                while skip < reference.branch.len() {
                    let single = reference.branch.fragment(skip as u32);
                    add(Some(match reference.branch.len() {
                        1 => *reference,
                        _ => Reference::to(
                            single,
                            Separator::NONE,
                            RawTree(&body.tree).boxes().of(single),
                        ),
                    }));
                    skip += stride;
                }
                skip -= reference.branch.len();
            }
        }
        inputs.sort_unstable_by_key(|input| input.tie);
        self.builder.reset(*margins, &bounds);
        corners.clear();
        for input in inputs {
            let body = &set.bodies[input.body];
            let Some(fragment) = input.fragment else {
                let point = Vertex {
                    position: body.sphere(true).center,
                    index: 0,
                    original_edge: true,
                };
                self.builder.add(margins.noise, None, [point].into_iter());
                continue;
            };
            let shape = fragment.shape(body, &margins.noise, &set.batch.corners, ring);
            let numbers = Slice::append(corners, shape.ring).start..;
            let in_world = (shape.corners().zip(numbers).zip(shape.ring)).map(
                |((position, index), corner)| Vertex {
                    position,
                    index,
                    ..*corner
                },
            );
            self.builder.add(shape.tolerance(), shape.plane(), in_world);
        }
    }

    /// The plane that the builder would divide a sample of the items by.
    pub(super) fn propose(&mut self, set: ItemSet<'_>, margins: &Margins) -> Option<Plane> {
        self.load(set, count_fragments(set.items).div_ceil(SAMPLE), margins);
        self.builder.propose()
    }

    /// Puts the tree of the items in a slot. Returns its cuts, unless it needs over `most_cuts`.
    pub(super) fn build(
        &mut self,
        set: ItemSet<'_>,
        merged: &mut MergedTree,
        slot: LinkIndex,
        vertices: &mut CutVertices,
        most_cuts: usize,
    ) -> Option<usize> {
        self.load(set, 1, &set.margins());
        self.containers.clear();
        self.buffers.outputs.clear();
        self.buffers.slots.splice(.., [slot]);
        let uncut = merged.fragments + self.buffers.inputs.len();
        let mut writer = MergedTreeWriter {
            buffers: &mut self.buffers,
            containers: &mut self.containers,
            merged,
            first_cut: vertices.next(),
            vertices,
            bodies: set.bodies,
        };
        self.builder.build(most_cuts, &mut writer).ok()?;
        writer.end_part();
        Some((merged.fragments + self.containers.len()).saturating_sub(uncut))
    }
}

/// Writes the builder's tree into a merged one.
struct MergedTreeWriter<'a> {
    buffers: &'a mut RebuildBuffers,
    containers: &'a mut Vec<(BodyId, LinkIndex)>,
    merged: &'a mut MergedTree,
    vertices: &'a mut CutVertices,
    /// The index among those of the builder's first cut.
    first_cut: u32,
    bodies: &'a Bodies,
}

impl TreeSink for MergedTreeWriter<'_> {
    fn open(&mut self, kind: NodeKind) {
        let slots = &mut self.buffers.slots;
        let parts = self.merged.add_fork(slots[slots.len() - 1], kind);
        slots.extend(parts.into_array().into_iter().rev());
    }

    fn end_part(&mut self) {
        let slot = self.buffers.slots.pop().expect("each part has a slot");
        let first = self.merged.add_sequence(slot, self.buffers.outputs.len());
        for (offset, output) in self.buffers.outputs.drain(..).enumerate() {
            let slot = first.after(offset);
            match output {
                BuilderOutput::Fragment(link) => self.merged.set_link(slot, link),
                BuilderOutput::Container(body) => self.containers.push((body, slot)),
            }
        }
    }

    fn fragment(&mut self, input: ElementId, ring: impl ExactSizeIterator<Item = Vertex>) {
        let (buffers, input) = (&mut *self.buffers, input.index());
        let body = &self.bodies[buffers.inputs[input].body];
        let Some(mut reference) = buffers.inputs[input].fragment else {
            return buffers.outputs.push(BuilderOutput::Container(body.id));
        };
        // Corners that it was given go back bit for bit. Only those of cuts are transformed.
        let local = &mut buffers.ring;
        local.clear();
        local.extend(ring.map(|mut corner| {
            (corner.position, corner.index) = match buffers.corners.get(corner.index as usize) {
                Some(given) => (given.position, given.index),
                None => {
                    let index = self.first_cut + (corner.index - NEW_VERTEX);
                    while self.vertices.next() <= index {
                        self.vertices.add();
                    }
                    (body.pose.to_local.transform_point3(corner.position), index)
                }
            };
            corner
        }));
        let index = |corner: &Vertex| corner.index;
        let whole = RawTree(&body.tree).ring(reference.branch, &mut buffers.whole);
        if reference.is_cut() || !whole.iter().map(index).eq(local.iter().map(index)) {
            reference.ring = Slice::new(0..local.len());
        }
        let link = self
            .merged
            .add_list(body, &[reference], local, self.vertices);
        buffers.outputs.push(BuilderOutput::Fragment(link));
    }
}
