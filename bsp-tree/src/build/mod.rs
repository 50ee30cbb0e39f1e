//! Building a tree, or adding to one.
//!
//! The top of the tree is divided on one thread. It hands each set that is small enough to stay in
//! cache to the others, as a job, and their subtrees are then spliced in. How the work is divided
//! depends on the input alone.

mod batch;
mod budget;
mod choose;
mod divide;
mod job;
mod options;
mod partition;
mod piece;
mod plan;
mod score;
mod soup;
mod threads;

use std::sync::Arc;

use bsp_geom::Mesh;
use bsp_geom::glam::DVec3;
use fearless_simd::Level;

use crate::layout::{Layout, Renumbering};
use crate::order::Links;
use crate::tree::{Data, Summary};
use crate::{Error, Tree};
use budget::Budget;
use divide::Divider;
use job::Workers;
pub use options::BuildOptions;
use options::Strategy;
use plan::Plan;
use soup::{Cuts, InPlace, PieceId, Pieces};

/// What every part of a build reads.
struct Context<'a> {
    /// All the input, the earlier tree's included.
    mesh: &'a Mesh,
    /// The tree that is being added to.
    earlier: &'a Tree,
    /// Moves that tree's cut vertices behind the new input.
    earlier_cuts: Renumbering,
    origin: DVec3,
    strategy: Strategy,
    simd: Level,
    budget: Budget<'a>,
}

/// The tree of `mesh`, whose first elements are those of `earlier`.
pub(crate) fn extend(earlier: &Tree, mesh: Mesh, options: &BuildOptions) -> Result<Tree, Error> {
    let (elements, earlier_elements) = (mesh.elements().len(), earlier.mesh().elements().len());
    let _span = tracing::debug_span!("build", elements).entered();
    let (added, kept) = (elements - earlier_elements, earlier.root().len());
    let (inputs, earlier_inputs) = (mesh.positions().len(), earlier.mesh().positions().len());
    let context = Context {
        mesh: &mesh,
        earlier,
        earlier_cuts: Renumbering {
            from: earlier_inputs as u32,
            to: inputs as u32,
        },
        origin: if kept > 0 || added == 0 {
            earlier.layout().origin
        } else {
            mesh.bounds().center()
        },
        strategy: options.strategy,
        simd: if options.detect_simd {
            Level::new()
        } else {
            Level::baseline()
        },
        budget: Budget::new(options, elements, kept + added, kept),
    };

    let first_cut = (inputs + earlier.0.cut_sources.len()) as u32;
    let (built, summary) = threads::join(
        added > job::SMALLEST,
        || divide_all(&context, earlier_elements, first_cut),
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
            let (mut vertices, mut sources) =
                (vec![mesh.positions(), earlier_cuts.0], vec![earlier_cuts.1]);
            vertices.extend(cuts.iter().map(|cuts| &cuts.positions[..]));
            sources.extend(cuts.iter().map(|cuts| &cuts.sources[..]));
            (vertices.concat(), sources.concat())
        },
    );
    let simd = context.simd;
    Ok(Tree(Arc::new(Data {
        mesh,
        layout,
        links,
        vertices,
        cut_sources,
        summary,
        simd,
    })))
}

/// The layout with the elements from `first` on added, and the cuts in the order of their indices.
fn divide_all(
    context: &Context<'_>,
    first: usize,
    first_cut: u32,
) -> Result<(Layout, Vec<Cuts>), Error> {
    let mut top = Divider::new(context, InPlace::new(context.mesh));
    top.soup.soup.reset(first_cut, 0);
    let elements = context.mesh.elements().skip(first);
    let mut pieces: Vec<_> = elements.map(|new| PieceId::whole(new.id())).collect();
    let kind = |id: &PieceId| top.soup.piece(*id).kind();
    if !pieces.is_sorted_by_key(kind) {
        pieces.sort_by_key(kind);
    }

    let (workers, job_size) = (Workers::new(context), job::size(pieces.len()));
    let steps = threads::spawning(
        pieces.len() > job_size,
        |job| workers.run(job),
        |start| {
            let _span = tracing::trace_span!("top").entered();
            let mut plan = Plan::new(context.mesh, job_size, start);
            top.run(pieces, Some(context.earlier.root()), &mut plan)?;
            Ok::<_, Error>(plan.steps)
        },
    )?;
    let subtrees = workers.finish()?;
    let layout = steps.write(context, &top.soup, &subtrees);
    let cuts =
        std::iter::once(top.soup.soup.cuts).chain(subtrees.into_iter().map(|subtree| subtree.cuts));
    Ok((layout, cuts.collect()))
}
