//! Where the pool's vertices came from, for filling their attributes.

use bsp_geom::Weights;

use crate::error::Error;
use crate::handle::Owner;
use crate::overlay::cell::NEW_VERTEX;
use crate::pool::Clock;
use crate::viewer::Contents;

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
    with_input_counts(contents, since).map(|(source, _)| source)
}

/// Each with the number of vertices that its owner has.
fn with_input_counts(
    contents: Contents<'_>,
    since: Clock,
) -> impl Iterator<Item = (VertexSource, usize)> {
    let (bodies, particles) = (contents.merged.bodies, contents.particles);
    let of_trees = bodies
        .0
        .iter()
        .filter(move |body| body.block.written > since)
        .flat_map(|body| {
            let (owner, inputs) = (body.owner, body.tree.mesh().positions().len());
            let vertices = body.tree.weights().zip(body.block.start..);
            vertices
                .map(move |(weights, vertex)| (VertexSource::new(vertex, owner, weights), inputs))
        });
    let moved = particles
        .slots
        .iter()
        .filter(move |(_, particle)| particle.block.written > since);
    let of_particles = moved.flat_map(move |(key, particle)| {
        let (owner, vertices) = (Owner::Particle(particles.id(key)), particle.block.range());
        let corners = vertices.len();
        vertices.zip(0..).map(move |(vertex, corner)| {
            let (vertex, weights) = (vertex as u32, Weights::of_vertex(corner));
            (VertexSource::new(vertex, owner, weights), corners)
        })
    });
    let merged = contents
        .merged
        .overlay
        .regions()
        .filter(move |region| region.block.written > since);
    let of_cuts = merged.flat_map(move |region| {
        let cell = &region.cell;
        cell.lists.iter().flat_map(move |list| {
            let body = &bodies[list.body];
            let (owner, inputs) = (body.owner, body.tree.mesh().positions().len());
            cell.references[list.references.range()]
                .iter()
                .flat_map(move |reference| {
                    let new = cell.corners[reference.ring.range()]
                        .iter()
                        .filter(|corner| corner.index >= NEW_VERTEX);
                    new.map(move |corner| {
                        let vertex = cell.first_vertex + (corner.index - NEW_VERTEX);
                        let weights = reference.source(&body.tree).weights(corner.position);
                        (VertexSource::new(vertex, owner, weights), inputs)
                    })
                })
        })
    });
    of_trees.chain(of_particles).chain(of_cuts)
}

pub(crate) fn interpolate<'v, const N: usize>(
    contents: Contents<'_>,
    since: Clock,
    values: &mut [[f32; N]],
    mut attribute: impl FnMut(Owner) -> Option<&'v [[f32; N]]>,
) -> Result<(), Error> {
    let mut last = None;
    with_input_counts(contents, since).try_for_each(|(source, vertices)| {
        let owner = source.owner;
        let (_, given) = *last.insert(
            last.filter(|&(last, _)| last == owner)
                .unwrap_or_else(|| (owner, attribute(owner))),
        );
        values[source.vertex as usize] = match given {
            None => [0.0; N],
            Some(&[only]) => only,
            Some(given) if given.len() == vertices => source.weights.interpolate(given),
            Some(given) => {
                return Err(Error::AttributeLength {
                    owner,
                    values: given.len(),
                    vertices,
                });
            }
        };
        Ok(())
    })
}
