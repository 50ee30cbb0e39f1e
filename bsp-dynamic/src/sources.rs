//! Where the pool's vertices came from, for filling their attributes.

use std::cmp::Reverse;
use std::mem;

use bsp_geom::Weights;
use bsp_tree::Tree;
use bsp_tree::internals::{RawElement, RawTree, for_each};

use crate::body::Body;
use crate::error::Error;
use crate::handle::Owner;
use crate::overlay::batch::NEW_VERTEX;
use crate::overlay::merged_tree::{MergedTree, ReferenceList};
use crate::pool::{Block, FrameNumber};
use crate::viewer::SceneContents;

/// One thread fills fewer cut vertices than this sooner than it can wake another.
const FEW_CUTS: usize = 4096;
/// How many bodies' values are kept at hand, which spares asking the caller again.
const RECENT_BODIES: usize = 16;

/// How a vertex of the pool mixes those of its owner's mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VertexSource {
    /// Its place in [`Frame::positions`](crate::Frame::positions).
    pub vertex: u32,
    /// What it belongs to.
    pub owner: Owner,
    /// For a particle, they name which of its corners this is.
    pub weights: Weights,
}

pub(crate) fn written_since(
    contents: SceneContents<'_>,
    since: FrameNumber,
) -> impl Iterator<Item = VertexSource> {
    let of_cuts = merged_since(contents, since).flat_map(move |merged| {
        let of_list =
            move |list: &ReferenceList| cuts_of(list, merged, &contents.tree.bodies[list.body]);
        merged.lists.iter().flat_map(of_list)
    });
    let of_owners = owners_since(contents, since).flat_map(OwnVertices::sources);
    of_owners.chain(of_cuts)
}

/// The vertices that a body or a particle has before any merge cuts it.
#[derive(Clone, Copy)]
struct OwnVertices<'a> {
    owner: Owner,
    block: Block,
    /// A particle has none.
    tree: Option<&'a Tree>,
}

impl OwnVertices<'_> {
    fn sources(self) -> impl Iterator<Item = VertexSource> {
        (0..self.block.range().len() as u32).map(move |vertex| VertexSource {
            vertex: self.block.start + vertex,
            owner: self.owner,
            weights: (self.tree)
                .map_or(Weights::of_vertex(vertex), |it| RawTree(it).weights(vertex)),
        })
    }
}

fn owners_since(
    contents: SceneContents<'_>,
    since: FrameNumber,
) -> impl Iterator<Item = OwnVertices<'_>> {
    let (bodies, particles) = (contents.bodies_written(since), contents.particles);
    let own = |owner, block, tree| OwnVertices { owner, block, tree };
    let of_particles =
        (particles.slots.values()).map(move |it| own(Owner::Particle(it.id), it.block, None));
    (bodies.map(move |body| own(body.owner, body.block, Some(&body.tree))))
        .chain(of_particles)
        .filter(move |own| own.block.written > since)
}

/// The merged trees that have made new vertices.
fn merged_since(
    contents: SceneContents<'_>,
    since: FrameNumber,
) -> impl Iterator<Item = &MergedTree> {
    let trees = contents.tree.overlay.merged_trees();
    trees.filter(move |it| it.block.written > since && !it.block.range().is_empty())
}

/// The vertices that a merge has made in one list.
#[inline]
fn cuts_of<'a>(
    list: &ReferenceList,
    merged: &'a MergedTree,
    body: &'a Body,
) -> impl Iterator<Item = VertexSource> + use<'a> {
    let mut next = list.new_vertices.start;
    let references = merged.references[list.references.range()].iter();
    // Vertices are numbered as they are first used, so a fragment has those up to its greatest.
    let with_vertices = references.filter_map(move |cut| {
        let greatest = merged.corners[cut.ring.range()].iter().max()?;
        let end = (greatest + 1).saturating_sub(NEW_VERTEX);
        (end > next).then(|| (cut, mem::replace(&mut next, end)..end))
    });
    with_vertices.flat_map(move |(cut, vertices)| {
        let weigh = RawElement(cut.source(&body.tree)).weigher();
        vertices.map(move |vertex| VertexSource {
            vertex: merged.block.start + vertex,
            owner: body.owner,
            weights: weigh(merged.new_vertices[vertex as usize]),
        })
    })
}

/// What an owner has `given` for an attribute: one value for all its `vertices`, or one for each.
#[inline]
fn checked<const N: usize>(
    owner: Owner,
    given: Option<&[[f32; N]]>,
    vertices: usize,
) -> Result<&[[f32; N]], Error> {
    let given = given.unwrap_or(const { &[[0.0; N]] });
    match given.len() {
        values if values == 1 || values == vertices => Ok(given),
        values => Err(Error::AttributeLength {
            owner,
            values,
            vertices,
        }),
    }
}

impl VertexSource {
    #[inline]
    fn mix<const N: usize>(&self, given: &[[f32; N]]) -> [f32; N] {
        match given {
            &[only] => only,
            each => self.weights.interpolate(each),
        }
    }
}

pub(crate) fn interpolate<'v, const N: usize>(
    contents: SceneContents<'_>,
    since: FrameNumber,
    mut values: &mut [[f32; N]],
    attribute: impl Fn(Owner) -> Option<&'v [[f32; N]]> + Sync,
) -> Result<(), Error> {
    let inputs = |tree: &Tree| tree.mesh().positions().len();
    for own in owners_since(contents, since) {
        let vertices = own.tree.map_or(own.block.range().len(), inputs);
        let given = checked(own.owner, attribute(own.owner), vertices)?;
        (own.sources()).for_each(|source| values[source.vertex as usize] = source.mix(given));
    }

    // Each merged tree is a task, with the values of its own block.
    let mut trees = Vec::from_iter(merged_since(contents, since));
    trees.sort_unstable_by_key(|merged| Reverse(merged.block.start));
    let (mut tasks, mut cuts) = (Vec::with_capacity(trees.len()), 0);
    for merged in trees {
        let (before, own) = values.split_at_mut(merged.block.start as usize);
        values = before;
        tasks.push((merged, own, Ok(())));
        cuts += merged.block.range().len();
    }
    let fill = |merged: &MergedTree, values: &mut [[f32; N]]| {
        // Two bodies that cross take turns in the lists.
        let mut recent = [None; RECENT_BODIES];
        merged.lists.iter().try_for_each(|list| {
            let body = &contents.tree.bodies[list.body];
            let slot = &mut recent[body.index.0 as usize % RECENT_BODIES];
            let given = match *slot {
                Some((id, given)) if id == list.body => given,
                _ => checked(body.owner, attribute(body.owner), inputs(&body.tree))?,
            };
            *slot = Some((list.body, given));
            cuts_of(list, merged, body).for_each(|source| {
                values[(source.vertex - merged.block.start) as usize] = source.mix(given);
            });
            Ok(())
        })
    };
    let grain = if cuts < FEW_CUTS { usize::MAX } else { 1 };
    for_each(&mut tasks, grain, &|tasks| {
        (tasks.iter_mut()).for_each(|(merged, values, result)| *result = fill(merged, values));
    });
    tasks.into_iter().try_for_each(|(_, _, result)| result)
}
