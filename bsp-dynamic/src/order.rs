//! A frame as fragments or as runs. Both walk the overlay, and take in the particles as they come.

use std::iter::from_fn;
use std::ops::Range;

use bsp_geom::{Aabb, Kind, MaterialId, View};
use bsp_tree::Branch;
use bsp_tree::internals::Nodes;

use crate::body::{Body, BodyId};
use crate::fragment::{Form, Fragment};
use crate::handle::Owner;
use crate::overlay::batch::{Reference, source_of};
use crate::overlay::walk::{Part, Walk};
use crate::viewer::{Contents, Viewer};

/// Consecutive indices of one owner, kind and material.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// Whose they are. A run of particles, which are all in the world, names the first.
    pub owner: Owner,
    /// Whether it is a triangle list, a line list or a point list.
    pub kind: Kind,
    /// The material of all of it.
    pub material: MaterialId,
    /// Where it is in [`Frame::indices`](crate::Frame::indices).
    pub indices: Range<u32>,
}

/// The parts of bodies from far to near: whole where the caller `takes` them, and else fragments.
fn parts<'a, F: Fn(&Body) -> bool>(
    contents: Contents<'a>,
    view: View,
    takes: F,
) -> impl Iterator<Item = (BodyId, Part<'a>)> + use<'a, F> {
    let bodies = contents.merged.bodies;
    let mut walk = Walk::new(contents.merged, view, contents.merged.root());
    let (mut body, mut flat, mut offsets) = (BodyId::STATIC, Branch::EMPTY, 0..0);
    from_fn(move || {
        if offsets.is_empty() {
            let is_taken = |part: &Part<'_>| part.body().is_some_and(|body| takes(&bodies[body]));
            match walk.next_part(is_taken)? {
                part @ Part::Branch(id, branch) if !is_taken(&part) => {
                    (body, flat, offsets) = (id, branch, 0..branch.len() as u32);
                }
                part => return Some((part.body()?, part)),
            }
        }
        Some((body, Part::Branch(body, flat.fragment(offsets.next()?))))
    })
}

/// The fragments of the bodies whose bounds are `wanted`, and the particles.
pub(crate) fn fragments<'a, F: Fn(&Aabb) -> bool + Copy>(
    contents: Contents<'a>,
    viewer: &'a Viewer,
    view: View,
    wanted: F,
) -> impl Iterator<Item = Fragment<'a>> + use<'a, F> {
    let (bodies, particles) = (contents.merged.bodies, contents.particles);
    let mut parts = parts(contents, view, move |body| !wanted(&body.pose.bounds));
    let (mut entries, mut position) = (viewer.entries(), 0);
    from_fn(move || {
        loop {
            if let [entry, rest @ ..] = entries
                && entry.position <= position
            {
                entries = rest;
                let (id, particle) = (
                    particles.id(entry.particle),
                    &particles.slots[entry.particle],
                );
                return Some(Fragment(Form::Particle(id, particle)));
            }
            let (id, part) = parts.next()?;
            position += part.index_count(bodies);
            let body = &bodies[id];
            return Some(Fragment(match part {
                _ if !wanted(&body.pose.bounds) => continue,
                Part::Cut(cell, _, cut) => Form::Cut(
                    body,
                    cut.source(&body.tree),
                    &cell.corners[cut.ring.range()],
                ),
                Part::Branch(_, single) => Form::Whole(body, body.tree.fragments(single).next()?),
                _ => unreachable!("any other part is opened"),
            }));
        }
    })
}

pub(crate) fn runs<'a>(
    contents: Contents<'a>,
    viewer: &'a Viewer,
    view: View,
) -> impl Iterator<Item = Run> + use<'a> {
    let (bodies, particles) = (contents.merged.bodies, contents.particles);
    let mut parts = parts(contents, view, |body| {
        Nodes(&body.tree).only_style().is_some()
    });
    // The part that is being given out, and its indices that are left, where no particles are counted.
    let (mut style, mut left) = ((Owner::Static, Kind::Polygon, MaterialId::default()), 0..0);
    let (mut entries, mut given) = (viewer.entries(), 0);
    let mut stretches = from_fn(move || {
        let next_particle = entries.first().map_or(u32::MAX, |entry| entry.position);
        let ((owner, kind, material), len) = if next_particle <= left.start {
            let key = entries.split_off_first()?.particle;
            let (owner, shape) = (Owner::Particle(particles.id(key)), particles.shape);
            (
                (owner, shape.kind(), particles.slots[key].material),
                shape.indices().len() as u32,
            )
        } else {
            if left.is_empty() {
                let (id, part) = parts.next()?;
                let body = &bodies[id];
                let (kind, material) = Nodes(&body.tree).only_style().unwrap_or_else(|| {
                    let (Part::Branch(_, branch) | Part::Cut(_, _, &Reference { branch, .. })) =
                        part
                    else {
                        unreachable!("any other part is opened")
                    };
                    let source = source_of(branch, &body.tree);
                    (source.kind(), source.material())
                });
                (style, left.end) = (
                    (body.owner, kind, material),
                    left.end + part.index_count(bodies),
                );
            }
            let len = left.end.min(next_particle) - left.start;
            left.start += len;
            (style, len)
        };
        given += len;
        Some(Run {
            owner,
            kind,
            material,
            indices: given - len..given,
        })
    })
    .peekable();
    from_fn(move || {
        let mut run = stretches.next()?;
        let is_same = |run: &Run, next: &Run| {
            (run.owner == next.owner
                || matches!(
                    (run.owner, next.owner),
                    (Owner::Particle(_), Owner::Particle(_))
                ))
                && (run.kind, run.material) == (next.kind, next.material)
        };
        while let Some(next) = stretches.next_if(|next| is_same(&run, next)) {
            run.indices.end = next.indices.end;
        }
        Some(run)
    })
}
