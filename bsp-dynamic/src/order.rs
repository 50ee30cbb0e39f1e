//! A frame as fragments or as runs. Both walk the overlay, and take in the particles as they come.

use std::iter::from_fn;
use std::ops::Range;

use bsp_geom::{Aabb, Kind, MaterialId, View};
use bsp_tree::Branch;
use bsp_tree::internals::RawTree;

use crate::body::{Body, BodyId};
use crate::fragment::{Fragment, FragmentData};
use crate::handle::Owner;
use crate::overlay::body_fragment::first_fragment;
use crate::overlay::walk::{SceneBranch, SceneTree, Walk};
use crate::particle::Particle;
use crate::viewer::{SceneContents, Viewer};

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

/// What comes next in the index buffer.
enum NextDrawn<'a> {
    Particle(&'a Particle),
    /// So many indices of a branch: all of it, or up to a particle that is inside it.
    Geometry(&'a Body, SceneBranch<'a>, u32),
}

/// Single fragments from far to near, or larger branches of the bodies that the caller `takes_whole`.
fn branches<'a, F: Fn(&Body) -> bool>(
    tree: SceneTree<'a>,
    view: View,
    takes_whole: F,
) -> impl Iterator<Item = SceneBranch<'a>> + use<'a, F> {
    let mut walk = Walk::new(tree, view, tree.root());
    let (mut body, mut leaf, mut offsets) = (BodyId::STATIC, Branch::default(), 0..0);
    from_fn(move || {
        if offsets.is_empty() {
            let is_taken =
                |it: &SceneBranch<'_>| it.body().is_some_and(|id| takes_whole(&tree.bodies[id]));
            match walk.next(is_taken)? {
                next @ SceneBranch::Branch(id, branch) if !is_taken(&next) => {
                    (body, leaf, offsets) = (id, branch, 0..branch.len() as u32);
                }
                next => return Some(next),
            }
        }
        Some(SceneBranch::Branch(body, leaf.fragment(offsets.next()?)))
    })
}

/// The same [`branches`], with the particles among them.
fn drawn<'a, F: Fn(&Body) -> bool>(
    SceneContents {
        tree, particles, ..
    }: SceneContents<'a>,
    viewer: &'a Viewer,
    view: View,
    takes_whole: F,
) -> impl Iterator<Item = NextDrawn<'a>> + use<'a, F> {
    let (mut branches, mut waiting) = (branches(tree, view, takes_whole), viewer.particles());
    // The indices of `branch` that are still to come, where no particles are counted.
    let (mut branch, mut left) = (SceneBranch::Empty, 0..0);
    from_fn(move || {
        let next_particle = waiting.first().map_or(u32::MAX, |next| next.position);
        if next_particle <= left.start {
            let key = waiting.split_off_first()?.particle;
            return Some(NextDrawn::Particle(&particles.slots[key]));
        }
        if left.is_empty() {
            branch = branches.next()?;
            left.end += branch.index_count(tree.bodies);
        }
        let len = left.end.min(next_particle) - left.start;
        left.start += len;
        Some(NextDrawn::Geometry(
            &tree.bodies[branch.body()?],
            branch,
            len,
        ))
    })
}

#[inline(always)]
fn only_fragment<'a>(body: &'a Body, branch: SceneBranch<'a>) -> Fragment<'a> {
    Fragment(match branch {
        SceneBranch::Cut(merged, _, cut) => FragmentData::Cut(body, merged, cut),
        SceneBranch::Branch(_, single) => {
            FragmentData::Whole(body, first_fragment(single, &body.tree))
        }
        _ => unreachable!("any other branch is opened"),
    })
}

/// The fragments of the bodies whose bounds are `wanted`, and the particles.
pub(crate) fn fragments<'a, F: Fn(&Aabb) -> bool + Copy>(
    contents: SceneContents<'a>,
    viewer: &'a Viewer,
    view: View,
    wanted: F,
) -> impl Iterator<Item = Fragment<'a>> + use<'a, F> {
    let is_skipped = move |body: &Body| !wanted(&body.pose.bounds);
    drawn(contents, viewer, view, is_skipped).filter_map(move |next| match next {
        NextDrawn::Particle(particle) => Some(Fragment(FragmentData::Particle(particle))),
        NextDrawn::Geometry(body, branch, _) => {
            (!is_skipped(body)).then(|| only_fragment(body, branch))
        }
    })
}

pub(crate) fn runs<'a>(
    contents: SceneContents<'a>,
    viewer: &'a Viewer,
    view: View,
) -> impl Iterator<Item = Run> + use<'a> {
    let (shape, mut end) = (contents.particles.shape, 0);
    let (kind, count) = (shape.kind(), shape.indices().len() as u32);
    let has_one_style = |body: &Body| RawTree(&body.tree).only_style().is_some();
    let short_runs = drawn(contents, viewer, view, has_one_style).map(move |next| {
        let (owner, (kind, material), len) = match next {
            NextDrawn::Particle(it) => (Owner::Particle(it.id), (kind, it.material), count),
            NextDrawn::Geometry(body, branch, len) => {
                let style = RawTree(&body.tree).only_style().unwrap_or_else(|| {
                    let fragment = only_fragment(body, branch);
                    (fragment.kind(), fragment.material())
                });
                (body.owner, style, len)
            }
        };
        end += len;
        Run {
            owner,
            kind,
            material,
            indices: end - len..end,
        }
    });
    let mut short_runs = short_runs.peekable();
    from_fn(move || {
        let mut run = short_runs.next()?;
        while let Some(next) = short_runs.next_if(|next| run.is_continued_by(next)) {
            run.indices.end = next.indices.end;
        }
        Some(run)
    })
}

impl Run {
    fn is_continued_by(&self, next: &Self) -> bool {
        let is_particle = |run: &Self| matches!(run.owner, Owner::Particle(_));
        (self.owner == next.owner || is_particle(self) && is_particle(next))
            && (self.kind, self.material) == (next.kind, next.material)
    }
}
