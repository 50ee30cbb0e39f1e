//! Where the pool's vertices came from, for filling their attributes.

use std::cmp::Reverse;

use bsp_geom::Weights;
use bsp_geom::internals::SharedSort;
use bsp_tree::Tree;
use bsp_tree::internals::{Nodes, for_each};

use crate::body::Body;
use crate::error::Error;
use crate::handle::Owner;
use crate::overlay::cell::{Cell, List, NEW_VERTEX};
use crate::overlay::region::Region;
use crate::pool::{Block, Clock};
use crate::viewer::Contents;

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

impl VertexSource {
    fn new(vertex: u32, owner: Owner, weights: Weights) -> Self {
        Self {
            vertex,
            owner,
            weights,
        }
    }
}

pub(crate) fn written_since(
    contents: Contents<'_>,
    since: Clock,
) -> impl Iterator<Item = VertexSource> {
    let bodies = contents.merged.bodies;
    let of_cuts = merged_since(contents, since).flat_map(move |region| {
        let cell = &region.cell;
        cell.lists.iter().flat_map(move |list| {
            let body = &bodies[list.body];
            let source = move |(vertex, weights)| {
                VertexSource::new(cell.first_vertex + vertex, body.owner, weights)
            };
            cuts_of(list, cell, body).map(source)
        })
    });
    let of_owners = owners_since(contents, since).flat_map(|(owner, block, tree)| {
        vertices_of(block, tree)
            .map(move |(vertex, weights)| VertexSource::new(vertex, owner, weights))
    });
    of_owners.chain(of_cuts)
}

/// The owners whose own vertices have been written. A particle has no tree.
fn owners_since(
    contents: Contents<'_>,
    since: Clock,
) -> impl Iterator<Item = (Owner, Block, Option<&Tree>)> {
    let (bodies, particles) = (contents.merged.bodies.iter(), contents.particles);
    let of_particles = (particles.slots.iter())
        .map(|(key, particle)| (Owner::Particle(particles.id(key)), particle.block, None));
    (bodies.map(|body| (body.owner, body.block, Some(&body.tree))))
        .chain(of_particles)
        .filter(move |(_, block, _)| block.written > since)
}

/// The vertices of an owner's block, by their places in the pool.
fn vertices_of(block: Block, tree: Option<&Tree>) -> impl Iterator<Item = (u32, Weights)> {
    (0..block.range().len() as u32).map(move |vertex| {
        let weights = tree.map_or(Weights::of_vertex(vertex), |it| Nodes(it).weights(vertex));
        (block.start + vertex, weights)
    })
}

fn merged_since(contents: Contents<'_>, since: Clock) -> impl Iterator<Item = &Region> {
    (contents.merged.overlay.regions()).filter(move |region| region.block.written > since)
}

/// The vertices that a merge has made in one list, counted among its cell's.
#[inline]
fn cuts_of<'a>(
    list: &List,
    cell: &'a Cell,
    body: &'a Body,
) -> impl Iterator<Item = (u32, Weights)> + use<'a> {
    let references = cell.references[list.references.range()].iter();
    references.filter(|it| it.is_cut()).flat_map(|reference| {
        let weigh = reference.source(&body.tree).weigher();
        let corners = cell.corners[reference.ring.range()].iter();
        (corners.filter(|corner| corner.index >= NEW_VERTEX))
            .map(move |corner| (corner.index - NEW_VERTEX, weigh(corner.position)))
    })
}

/// What one owner has given for an attribute.
#[derive(Clone, Copy)]
enum Given<'v, const N: usize> {
    ForAll([f32; N]),
    ForEach(&'v [[f32; N]]),
}

impl<'v, const N: usize> Given<'v, N> {
    #[inline]
    fn new(owner: Owner, given: Option<&'v [[f32; N]]>, vertices: usize) -> Result<Self, Error> {
        match given {
            None => Ok(Self::ForAll([0.0; N])),
            Some(&[only]) => Ok(Self::ForAll(only)),
            Some(given) if given.len() == vertices => Ok(Self::ForEach(given)),
            Some(given) => Err(Error::AttributeLength {
                owner,
                values: given.len(),
                vertices,
            }),
        }
    }

    #[inline]
    fn at(&self, weights: &Weights) -> [f32; N] {
        match *self {
            Self::ForAll(value) => value,
            Self::ForEach(values) => weights.interpolate(values),
        }
    }
}

pub(crate) fn interpolate<'v, const N: usize>(
    contents: Contents<'_>,
    since: Clock,
    mut values: &mut [[f32; N]],
    attribute: impl Fn(Owner) -> Option<&'v [[f32; N]]> + Sync,
) -> Result<(), Error> {
    let inputs = |tree: &Tree| tree.mesh().positions().len();
    for (owner, block, tree) in owners_since(contents, since) {
        let vertices = tree.map_or(block.range().len(), inputs);
        let given = Given::new(owner, attribute(owner), vertices)?;
        vertices_of(block, tree)
            .for_each(|(vertex, weights)| values[vertex as usize] = given.at(&weights));
    }

    let has_cuts = |region: &&Region| !region.block.range().is_empty();
    let mut regions = Vec::from_iter(merged_since(contents, since).filter(has_cuts));
    regions.shared_sort_by_key(|region| Reverse(region.block.start));
    let (mut tasks, mut cuts) = (Vec::with_capacity(regions.len()), 0);
    for region in regions {
        let (before, own) = values.split_at_mut(region.block.start as usize);
        values = before;
        tasks.push((&region.cell, own, Ok(())));
        cuts += region.block.range().len();
    }
    let fill = |cell: &Cell, values: &mut [[f32; N]]| {
        // Two bodies that cross take turns in a cell's lists.
        let mut recent = [None; RECENT_BODIES];
        cell.lists.iter().try_for_each(|list| {
            let body = &contents.merged.bodies[list.body];
            let slot = &mut recent[body.index.0 as usize % RECENT_BODIES];
            let given = match *slot {
                Some((id, given)) if id == list.body => given,
                _ => Given::new(body.owner, attribute(body.owner), inputs(&body.tree))?,
            };
            *slot = Some((list.body, given));
            cuts_of(list, cell, body)
                .for_each(|(vertex, weights)| values[vertex as usize] = given.at(&weights));
            Ok(())
        })
    };
    let grain = if cuts < FEW_CUTS { usize::MAX } else { 1 };
    for_each(&mut tasks, grain, &|tasks| {
        (tasks.iter_mut()).for_each(|(cell, values, result)| *result = fill(cell, values));
    });
    tasks.into_iter().try_for_each(|(_, _, result)| result)
}
