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
    mesh: Mesh,
    options: BuildOptions,
    builder: TreeBuilder<PieceBuffer>,
    writer: LayoutWriter,
    /// How many pieces exist, cuts included.
    pieces: usize,
    work: usize,
    /// How it has ended, if it has.
    outcome: Option<Result<Tree, Error>>,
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
        let mut builder = TreeBuilder::new(options, Margins::of(&mesh), store);
        builder.start(ids, 0);
        Self {
            mesh,
            options: options.clone(),
            builder,
            writer,
            pieces,
            work: 0,
            outcome: None,
        }
    }

    /// Does about `work` units, and gives the tree once it is complete. It always makes some progress,
    /// and finishes any node that it has begun. After the end, each call gives the same outcome.
    ///
    /// # Errors
    /// [`Error::FragmentLimit`] or [`Error::Cancelled`].
    pub fn advance(&mut self, work: usize) -> Result<Option<Tree>, Error> {
        let until = self.work.saturating_add(work.max(1));
        while self.outcome.is_none() && self.work < until {
            self.outcome = self.advance_to(until).transpose();
        }
        if self.outcome.is_some() {
            (self.mesh, self.builder.store, self.writer) = Default::default();
        }
        self.outcome.clone().transpose()
    }

    /// The units of work that it has done so far.
    pub fn work(&self) -> usize {
        self.work
    }

    /// Works until it has done `until` units in all, or a report is due.
    fn advance_to(&mut self, until: usize) -> Result<Option<Tree>, Error> {
        let (builder, writer) = (&mut self.builder, &mut self.writer);
        let (elements, finished) = (self.mesh.elements().len(), writer.fragment_count());
        let progress = BuildProgress::new(&self.options, elements, self.pieces, finished as usize);
        let is_complete = builder.advance(until - self.work, writer, |_, _, _, _| false);
        self.work += builder.unreported.classified;
        self.pieces += builder.unreported.cuts;
        progress.report(&mut builder.unreported)?;
        Ok(is_complete.then(|| self.finish()))
    }

    fn finish(&mut self) -> Tree {
        let cuts = std::mem::take(&mut self.builder.store).cuts;
        // The copy has none of the spare room that the arrays have grown.
        let layout = std::mem::take(&mut self.writer).finish().clone();
        let (mesh, simd) = (std::mem::take(&mut self.mesh), self.options.simd());
        let summary = MeshSummary::of(&mesh);
        Tree::of(TreeData::new(mesh, Built { layout, cuts }, summary, simd).into())
    }
}
