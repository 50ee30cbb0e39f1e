//! Building a tree, or adding to one with [`graft`].
//!
//! The top of the tree is divided on one thread. It hands each set that is small enough to stay in
//! cache to the others, as a job, and their subtrees are then spliced in. How the work is divided
//! depends on the input alone.

mod budget;
mod by_material;
mod choose;
mod detour;
mod divide;
mod draft;
mod edit;
mod graft;
mod group;
mod job;
mod options;
mod outline;
mod partition;
mod piece;
mod plan;
mod proposal;
mod random;
mod sample;
mod score;
mod sheet;
mod sink;
mod soup;
mod workshop;

use bsp_geom::Mesh;
use bsp_geom::internals::SharedSort;

use crate::data::{Cuts, Data, Summary};
use crate::layout::Layout;
use crate::{Error, threads};
use budget::Budget;
pub(crate) use draft::Draft;
pub(crate) use group::group;
use job::{Context, Workers};
pub use options::{BuildOptions, FragmentLimit};
pub(crate) use outline::OutlineTest;
pub use partition::Margins;
use plan::Plan;
use soup::{InPlace, PieceId, Pieces};
pub use workshop::{Listener, Workshop};

/// The share of `best`'s time that its default build takes.
const DEFAULT_SHARE_OF_BEST: f32 = 0.2;

/// The tree of a mesh. Its `summary` is found too, unless it is known.
pub(crate) fn build(
    mesh: Mesh,
    summary: Option<Summary>,
    options: &BuildOptions,
) -> Result<Data, Error> {
    let elements = mesh.elements().len();
    let _span = tracing::debug_span!("build", elements).entered();
    let (built, summary) = threads::join(
        elements > job::SMALLEST,
        || {
            if options.vies_with_default {
                lay_out_both(&mesh, options)
            } else {
                lay_out(&mesh, options)
            }
        },
        || summary.unwrap_or_else(|| Summary::of(&mesh)),
    );
    let (layout, cuts) = built?;
    Ok(Data::new(mesh, layout, &cuts, summary, options.simd()))
}

/// The layout of the default's tree or of the options' own, whichever has fewer fragments. Looking
/// harder for each plane is greedy, and on long, thin things that cross it can end up worse.
fn lay_out_both(mesh: &Mesh, options: &BuildOptions) -> Result<(Layout, Vec<Cuts>), Error> {
    let default = BuildOptions::default().strategy;
    let first = lay_out(
        mesh,
        &options.for_stage(default, 0.0..DEFAULT_SHARE_OF_BEST),
    );
    let mut own = options.for_stage(options.strategy, DEFAULT_SHARE_OF_BEST..1.0);
    match &first {
        Ok((layout, _)) => own = own.fragment_limit(layout.sources.len(), 0),
        Err(Error::FragmentLimit { .. }) => {}
        Err(_) => return first,
    }
    match lay_out(mesh, &own) {
        Err(Error::FragmentLimit { .. }) => first,
        second => second,
    }
}

/// A mesh's layout, and its cuts in the order of their indices.
fn lay_out(mesh: &Mesh, options: &BuildOptions) -> Result<(Layout, Vec<Cuts>), Error> {
    let in_place = InPlace::with_boxes(mesh);
    let mut pieces: Vec<_> =
        (mesh.elements().map(|element| PieceId::whole(element.id()))).collect();
    let kind = |id: &PieceId| in_place.piece(*id).kind();
    if !pieces.is_sorted_by_key(kind) {
        pieces.shared_stable_sort_by_key(kind);
    }
    let context = &Context {
        mesh,
        options,
        budget: Budget::new(options, pieces.len(), pieces.len(), 0),
    };
    let mut top = context.divider(in_place);
    let (workers, job_size) = (Workers::new(context), job::size(pieces.len()));
    let steps = threads::spawning(
        pieces.len() > job_size,
        |job| workers.run(job),
        |start| {
            let _span = tracing::trace_span!("top").entered();
            let mut plan = Plan::new(mesh, job_size, start);
            top.run(pieces, 0, &context.budget, &mut plan)?;
            Ok::<_, Error>(plan.steps)
        },
    )?;
    let (top_cuts, subtrees) = (top.soup.soup.cuts, workers.finish()?);
    let layout = steps.write(context, top_cuts.positions.len(), &subtrees);
    let job_cuts = subtrees.into_iter().map(|subtree| subtree.cuts);
    Ok((layout, std::iter::once(top_cuts).chain(job_cuts).collect()))
}
