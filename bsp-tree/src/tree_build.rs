//! A build that can pause.

use bsp_geom::Mesh;
use bsp_geom::internals::Margins;

use crate::build::BuildOptions;
use crate::build::divide::TreeBuilder;
use crate::build::pieces::{MeshPieces, PieceBuffer};
use crate::build::progress::BuildProgress;
use crate::storage::data::{Built, MeshSummary, TreeData};
use crate::storage::writer::LayoutWriter;
use crate::{Error, Tree};

/// Builds a [`Tree`] a little at a time, on the calling thread, so that the work can be spread over frames.
///
/// A unit of work is one piece tested against one plane. With [`BuildOptions::best`], the default's tree
/// is not tried as well.
///
/// ```
/// use bsp_tree::{BuildOptions, Mesh, TreeBuild, geom::shapes};
///
/// let torus = shapes::torus(2.0, 0.7, 40, 20);
/// let mesh = Mesh::from_triangles(&torus.positions, &torus.indices)?;
/// let mut build = TreeBuild::new(mesh, &BuildOptions::default());
/// let tree = loop {
///     match build.advance(5000)? {
///         Some(tree) => break tree,
///         None => println!("there is time to draw a frame"),
///     }
/// };
/// assert_eq!(tree.stats().primitives, 1600);
/// # Ok::<(), bsp_tree::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TreeBuild {
    state: BuildState,
    work: usize,
}

#[derive(Clone, Debug)]
enum BuildState {
    Dividing(Box<UnfinishedTree>),
    Ended(Result<Tree, Error>),
}

#[derive(Clone, Debug)]
struct UnfinishedTree {
    mesh: Mesh,
    options: BuildOptions,
    builder: TreeBuilder<PieceBuffer>,
    writer: LayoutWriter,
    /// How many pieces exist, cuts included.
    pieces: usize,
}

impl TreeBuild {
    /// Prepares a build, in time linear in the size of the mesh.
    pub fn new(mesh: Mesh, options: &BuildOptions) -> Self {
        let (elements, pieces) = (MeshPieces::new(&mesh), mesh.elements().len());
        let mut store = PieceBuffer::default();
        let first_cut = mesh.all_positions().len() as u32;
        store.reset(first_cut, 2 * pieces, &mesh.bounds());
        let ids = store.copy_all(&elements, &elements.by_kind(0));
        let writer = LayoutWriter::new(store.origin);
        let margins = Margins::of(&mesh.bounds(), mesh.precision());
        let mut builder = TreeBuilder::new(options, margins, store);
        builder.start(ids, 0);
        let state = BuildState::Dividing(Box::new(UnfinishedTree {
            mesh,
            options: options.clone(),
            builder,
            writer,
            pieces,
        }));
        Self { state, work: 0 }
    }

    /// Does about `work` units, and gives the tree once it is complete. It always makes some progress,
    /// and finishes any node that it has begun. After the end, each call gives the same outcome.
    ///
    /// # Errors
    /// [`Error::FragmentLimit`] or [`Error::Cancelled`].
    pub fn advance(&mut self, work: usize) -> Result<Option<Tree>, Error> {
        let unfinished = match &mut self.state {
            BuildState::Dividing(unfinished) => unfinished,
            BuildState::Ended(outcome) => return outcome.clone().map(Some),
        };
        let until = self.work.saturating_add(work.max(1));
        let mut outcome = Ok(None);
        while matches!(outcome, Ok(None)) && self.work < until {
            outcome = unfinished.advance(until, &mut self.work);
        }
        if let Some(ended) = outcome.clone().transpose() {
            self.state = BuildState::Ended(ended);
        }
        outcome
    }

    /// The units of work that it has done so far.
    pub fn work(&self) -> usize {
        self.work
    }
}

impl UnfinishedTree {
    /// Works until `work` has counted up to `until`, or a report is due.
    fn advance(&mut self, until: usize, work: &mut usize) -> Result<Option<Tree>, Error> {
        let Self {
            builder, writer, ..
        } = self;
        let (elements, finished) = (self.mesh.elements().len(), writer.fragment_count());
        let progress = BuildProgress::new(&self.options, elements, self.pieces, finished as usize);
        let is_complete = builder.advance(until - *work, writer, |_, _, _, _| false);
        *work += builder.unreported.classified;
        self.pieces += builder.unreported.cuts;
        progress.report(&mut builder.unreported)?;
        Ok(is_complete.then(|| self.finish()))
    }

    fn finish(&mut self) -> Tree {
        let cuts = std::mem::take(&mut self.builder.store.cuts);
        let mut layout = std::mem::take(&mut self.writer).finish();
        layout.shrink_to_fit();
        let (mesh, simd) = (std::mem::take(&mut self.mesh), self.options.simd());
        let summary = MeshSummary::of(&mesh);
        Tree::of(TreeData::new(mesh, Built { layout, cuts }, summary, simd).into())
    }
}
