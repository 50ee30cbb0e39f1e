//! Building a tree, or adding to one.
//!
//! | module | job |
//! |---|---|
//! | [`divide`] | the main loop, which takes the next three steps until each piece is alone |
//! | [`choose`] | picks a plane; only the cost depends on it |
//! | [`classify`] | gives each piece its side, and cuts |
//! | [`detour`] | finds another plane, if that one would part things that lie on each other |
//! | [`by_material`] | groups the polygons on a node's plane, to save draw calls |
//! | [`unordered`] | writes pieces that need no order |
//! | [`pieces`] | what is being divided, and where it is kept |
//! | [`jobs`] | shares a build among threads |
//! | [`insert`] | adds a mesh to a finished tree |
//! | [`sheet`] | lets a tree for one view stop early |

mod by_material;
mod choose;
mod classify;
mod detour;
pub(crate) mod divide;
mod insert;
mod jobs;
mod options;
pub(crate) mod pieces;
pub(crate) mod progress;
mod random;
pub(crate) mod sheet;
pub(crate) mod unordered;

use bsp_geom::Mesh;

use crate::storage::data::{Built, MeshSummary, TreeData};
use crate::{Error, threads};
pub(crate) use insert::GrowingTree;
pub use options::{BuildOptions, FragmentLimit};

/// The share of `best`'s time that its default build takes.
const DEFAULT_SHARE_OF_BEST: f32 = 0.2;

/// The tree of a mesh. Its `summary` is found too, unless it is known.
pub(crate) fn build(
    mesh: Mesh,
    summary: Option<MeshSummary>,
    options: &BuildOptions,
) -> Result<TreeData, Error> {
    let elements = mesh.elements().len();
    let _span = tracing::debug_span!("build", elements).entered();
    let (built, summary) = threads::join(
        elements > jobs::SMALLEST,
        || {
            if options.also_builds_default {
                better_of_two(&mesh, options)
            } else {
                jobs::build(&mesh, options)
            }
        },
        || summary.unwrap_or_else(|| MeshSummary::of(&mesh)),
    );
    Ok(TreeData::new(mesh, built?, summary, options.simd()))
}

/// The default's tree or the options' own, whichever has fewer fragments. Looking harder for each plane
/// is greedy, and on long, thin things that cross it can end up worse.
fn better_of_two(mesh: &Mesh, options: &BuildOptions) -> Result<Built, Error> {
    let default = options.for_attempt(BuildOptions::default().strategy, 0.0..DEFAULT_SHARE_OF_BEST);
    let first = jobs::build(mesh, &default);
    let mut own = options.for_attempt(options.strategy, DEFAULT_SHARE_OF_BEST..1.0);
    match &first {
        Ok(built) => own = own.fragment_limit(built.layout.sources.len(), 0),
        Err(Error::FragmentLimit { .. }) => {}
        Err(_) => return first,
    }
    match jobs::build(mesh, &own) {
        Err(Error::FragmentLimit { .. }) => first,
        second => second,
    }
}
