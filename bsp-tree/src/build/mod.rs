//! Building a tree, or adding to one.
//!
//! The top of the tree is divided on one thread. It hands each set that is small enough to stay in
//! cache to the others, as a job, and their subtrees are then spliced in. How the work is divided
//! depends on the input alone.

mod batch;
mod budget;
mod choose;
mod detour;
mod divide;
mod job;
mod options;
mod partition;
mod piece;
mod plan;
mod score;
mod soup;
mod workshop;

use std::sync::Arc;

use bsp_geom::Mesh;
use bsp_geom::glam::DVec3;

use crate::layout::{Layout, Renumbering};
use crate::order::Links;
use crate::tree::{Data, Summary};
use crate::{Error, Tree, threads};
use budget::Budget;
use divide::{Divider, Earlier};
use job::Workers;
pub use options::{BuildOptions, FragmentLimit};
pub use partition::Margins;
use plan::Plan;
use soup::{Cuts, InPlace, PieceId, Pieces};
pub use workshop::{Listener, Workshop};

/// What every part of a build reads.
struct Context<'a> {
    /// All the input, the earlier tree's included.
    mesh: &'a Mesh,
    earlier: Earlier<'a>,
    /// The index of the first vertex that this build cuts.
    first_cut: u32,
    origin: DVec3,
    options: &'a BuildOptions,
    budget: Budget<'a>,
}

impl Context<'_> {
    fn divider<P: Pieces>(&self, soup: P) -> Divider<P> {
        Divider::new(self.options, Margins::of(self.mesh), soup)
    }
}

/// The tree of `mesh`, whose first elements are those of `earlier`.
pub(crate) fn extend(earlier: &Tree, mesh: Mesh, options: &BuildOptions) -> Result<Tree, Error> {
    let (elements, earlier_elements) = (mesh.elements().len(), earlier.mesh().elements().len());
    let _span = tracing::debug_span!("build", elements).entered();
    let (added, kept) = (elements - earlier_elements, earlier.root().len());
    let (inputs, earlier_inputs) = (
        mesh.all_positions().len(),
        earlier.mesh().all_positions().len(),
    );
    // Appending has moved the earlier crossings, as well as the earlier cuts that follow them.
    let earlier_crossings = earlier_inputs - earlier.mesh().positions().len();
    let context = Context {
        mesh: &mesh,
        earlier: Earlier {
            tree: earlier,
            cuts: Renumbering {
                from: (earlier_inputs - earlier_crossings) as u32,
                to: (inputs - earlier_crossings) as u32,
            },
        },
        first_cut: (inputs + earlier.0.cut_sources.len()) as u32,
        origin: if kept > 0 || added == 0 {
            earlier.layout().origin
        } else {
            mesh.bounds().center()
        },
        options,
        budget: Budget::new(options, elements, kept + added, kept),
    };

    let (built, summary) = threads::join(
        added > job::SMALLEST,
        || lay_out(&context, earlier_elements),
        || Summary::of(&mesh),
    );
    let (layout, cuts) = built?;
    let earlier_cuts = (
        &earlier.vertices()[earlier_inputs..],
        &earlier.0.cut_sources[..],
    );
    let (links, (vertices, cut_sources)) = threads::join(
        added > job::SMALLEST,
        || Links::of(&layout),
        || {
            let (mut vertices, mut sources) = (
                vec![mesh.all_positions(), earlier_cuts.0],
                vec![earlier_cuts.1],
            );
            vertices.extend(cuts.iter().map(|cuts| &cuts.positions[..]));
            sources.extend(cuts.iter().map(|cuts| &cuts.sources[..]));
            (vertices.concat(), sources.concat())
        },
    );
    let simd = options.simd();
    Ok(Tree(Arc::new(Data {
        mesh,
        layout,
        links,
        vertices,
        cut_sources,
        summary,
        extras: Default::default(),
        simd,
    })))
}

/// The layout with the elements from `first` on added, and the cuts in the order of their indices.
fn lay_out(context: &Context<'_>, first: usize) -> Result<(Layout, Vec<Cuts>), Error> {
    let (elements, in_place) = (
        context.mesh.elements().skip(first),
        InPlace::new(context.mesh),
    );
    let mut pieces: Vec<_> = elements.map(|new| PieceId::whole(new.id())).collect();
    let kind = |id: &PieceId| in_place.piece(*id).kind();
    if !pieces.is_sorted_by_key(kind) {
        pieces.sort_by_key(kind);
    }

    let mut top = context.divider(in_place);
    top.soup.soup.reset(context.first_cut, 0);
    let (workers, job_size) = (Workers::new(context), job::size(pieces.len()));
    let steps = threads::spawning(
        pieces.len() > job_size,
        |job| workers.run(job),
        |start| {
            let _span = tracing::trace_span!("top").entered();
            let mut plan = Plan::new(context.mesh, job_size, start);
            top.run(pieces, Some(context.earlier), &context.budget, &mut plan)?;
            Ok::<_, Error>(plan.steps)
        },
    )?;
    let (top_cuts, subtrees) = (top.soup.soup.cuts, workers.finish()?);
    let layout = steps.write(context, top_cuts.positions.len(), &subtrees);
    let job_cuts = subtrees.into_iter().map(|subtree| subtree.cuts);
    Ok((layout, std::iter::once(top_cuts).chain(job_cuts).collect()))
}
