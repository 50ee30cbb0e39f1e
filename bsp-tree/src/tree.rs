use std::fmt;
use std::sync::Arc;

use bsp_geom::glam::DVec3;
use bsp_geom::{Mesh, Position, PrimitiveId, Sphere, Weights};

use crate::build::{self, BuildOptions, GrowingTree};
use crate::error::Error;
use crate::storage::data::TreeData;
use crate::storage::layout::Layout;

/// A mesh, cut up and arranged so that its exact order from any view is quick to find.
///
/// A tree does not depend on the thread count or the instruction set that built it. Clones share
/// their data, so that many instances cost one tree.
///
/// ```
/// use bsp_tree::{MeshBuilder, Tree, View};
///
/// // Two squares that cross: one has to be cut.
/// let mut builder = MeshBuilder::new(&[
///     [-2.0, -2.0, 0.0], [2.0, -2.0, 0.0], [2.0, 2.0, 0.0], [-2.0, 2.0, 0.0],
///     [-2.0, -2.0, -1.0], [2.0, -2.0, 1.0], [2.0, 2.0, 1.0], [-2.0, 2.0, -1.0],
/// ]);
/// builder.polygon(&[0, 1, 2, 3])?;
/// builder.polygon(&[4, 5, 6, 7])?;
/// let tree = Tree::new(builder.build())?;
/// assert_eq!(tree.back_to_front(View::direction([0.0, 0.0, -1.0])?).count(), 3);
/// # Ok::<(), bsp_tree::Error>(())
/// ```
#[derive(Clone)]
pub struct Tree(TreeForm);

#[derive(Clone)]
enum TreeForm {
    Flat(Arc<TreeData>),
    /// It has been inserted into.
    Growing(Arc<GrowingTree>),
}

/// The size of a tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Primitives kept, a polygon of n corners counting as n - 2.
    pub primitives: usize,
    /// Primitives left out of the mesh.
    pub skipped: usize,
    /// Convex fragments.
    pub fragments: usize,
    /// Vertices that cuts added.
    pub cut_vertices: usize,
    /// The length of an index buffer.
    pub indices: usize,
    /// Nodes.
    pub nodes: usize,
    /// Nodes on the longest path from the root.
    pub depth: usize,
    /// Memory that the tree holds beside its mesh.
    pub bytes: usize,
}

impl Tree {
    /// Builds the tree of an indexed triangle list. Triangle `i` is [`PrimitiveId`]`(i)`.
    ///
    /// # Errors
    /// [`Error::Input`] or [`Error::FragmentLimit`].
    pub fn from_triangles<P: Position>(positions: &[P], indices: &[u32]) -> Result<Self, Error> {
        Self::new(Mesh::from_triangles(positions, indices)?)
    }

    /// Builds a tree with the default options.
    ///
    /// # Errors
    /// [`Error::FragmentLimit`].
    pub fn new(mesh: Mesh) -> Result<Self, Error> {
        Self::with_options(mesh, &BuildOptions::default())
    }

    /// Builds a tree.
    ///
    /// # Errors
    /// [`Error::FragmentLimit`] or [`Error::Cancelled`].
    pub fn with_options(mesh: Mesh, options: &BuildOptions) -> Result<Self, Error> {
        build::build(mesh, None, options).map(|data| Self::of(Arc::new(data)))
    }

    /// Adds a mesh, and returns the id of its first primitive. Its vertices follow the earlier input's
    /// in [`vertices`](Self::vertices). Clones and orders made earlier keep the old tree.
    ///
    /// The mesh is passed down the planes that the tree has, and a part that has grown several times over
    /// is built anew. All the insertions together then take a few times as long as one build. The first
    /// use of the tree after them lays it out again, in time linear in its size. If a face of the tree
    /// crosses itself, each insertion also copies its mesh.
    ///
    /// ```
    /// use bsp_tree::{BuildOptions, Mesh, Tree, View};
    ///
    /// let mut tree = Tree::default();
    /// for z in [1.0, 3.0, 2.0] {
    ///     let pane = [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]];
    ///     tree.insert(&Mesh::from_triangles(&pane, &[0, 1, 2])?, &BuildOptions::default())?;
    /// }
    /// let far_first = tree.back_to_front(View::eye([0.0, 0.0, 9.0])?).map(|it| it.primitive().0);
    /// assert!(far_first.eq([0, 2, 1]));
    /// # Ok::<(), bsp_tree::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`with_options`](Self::with_options), or [`Error::Input`] if the meshes are too large
    /// together. The tree is then unchanged.
    pub fn insert(&mut self, mesh: &Mesh, options: &BuildOptions) -> Result<PrimitiveId, Error> {
        let first = PrimitiveId(self.mesh().primitive_count() as u32);
        let total = self.mesh().elements().len() + mesh.elements().len();
        let built = match &self.0 {
            TreeForm::Flat(data) => data.mesh.elements().len(),
            TreeForm::Growing(growing) => growing.built_elements,
        };
        match &mut self.0 {
            // Planes that were chosen for so small a part of the whole are not worth keeping.
            _ if total > GrowingTree::MOST_GROWTH_OF_ALL * built => {
                let mut joined = self.mesh().clone();
                joined.append(mesh)?;
                *self = Self::with_options(joined, options)?;
            }
            TreeForm::Growing(growing) => Arc::make_mut(growing).insert(mesh, options)?,
            TreeForm::Flat(data) => {
                let mut growing = GrowingTree::new(data);
                growing.insert(mesh, options)?;
                self.0 = TreeForm::Growing(Arc::new(growing));
            }
        }
        Ok(first)
    }

    pub(crate) fn of(data: Arc<TreeData>) -> Self {
        Self(TreeForm::Flat(data))
    }

    #[inline(always)]
    pub(crate) fn data(&self) -> &Arc<TreeData> {
        match &self.0 {
            TreeForm::Flat(data) => data,
            TreeForm::Growing(growing) => growing.data(),
        }
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.data().layout
    }

    /// The input, which also lists what was skipped.
    #[inline]
    pub fn mesh(&self) -> &Mesh {
        match &self.0 {
            TreeForm::Flat(data) => &data.mesh,
            TreeForm::Growing(growing) => &growing.mesh,
        }
    }

    /// A sphere around everything.
    #[inline]
    pub fn sphere(&self) -> Sphere {
        self.data().summary.sphere
    }

    /// Whether it has any segment or point.
    #[inline]
    pub fn has_marks(&self) -> bool {
        self.data().summary.has_marks
    }

    /// What indices refer to, in every view: the input positions, unchanged and in their places,
    /// and then the vertices that crossings within faces and cuts added.
    #[inline]
    pub fn vertices(&self) -> &[DVec3] {
        &self.data().vertices
    }

    /// [`vertices`](Self::vertices) for a GPU. Input that was `f32` comes back bit for bit.
    pub fn vertex_buffer(&self) -> Vec<[f32; 3]> {
        self.vertex_buffer_relative_to(DVec3::ZERO)
    }

    /// [`vertices`](Self::vertices) less `origin`, for a GPU. They are rounded after the subtraction,
    /// so `f64` data far from zero keeps its detail near `origin`.
    ///
    /// ```
    /// # use bsp_tree::Tree;
    /// let far = [[5e6, 0.0, 0.0], [5e6 + 0.125, 0.0, 0.0], [5e6, 0.125, 0.0]];
    /// let tree = Tree::from_triangles(&far, &[0, 1, 2])?;
    /// assert_eq!(tree.vertex_buffer()[1], tree.vertex_buffer()[0]);
    /// assert_eq!(tree.vertex_buffer_relative_to(far[0])[1], [0.125, 0.0, 0.0]);
    /// # Ok::<(), bsp_tree::Error>(())
    /// ```
    pub fn vertex_buffer_relative_to(&self, origin: impl Position) -> Vec<[f32; 3]> {
        let origin = origin.to_dvec3();
        self.vertices()
            .iter()
            .map(|vertex| (vertex - origin).as_vec3().to_array())
            .collect()
    }

    /// For each of [`vertices`](Self::vertices), how it mixes the input's.
    pub fn weights(&self) -> impl Iterator<Item = Weights> {
        let data = self.data();
        (0..data.vertices.len() as u32).map(|vertex| data.weights(vertex))
    }

    /// Extends an attribute of the input's vertices to all of [`vertices`](Self::vertices).
    ///
    /// ```
    /// # use bsp_tree::Tree;
    /// # let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    /// # let tree = Tree::from_triangles(&positions, &[0, 1, 2])?;
    /// let uvs = tree.interpolate(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])?;
    /// assert_eq!(uvs.len(), tree.vertices().len());
    /// # Ok::<(), bsp_tree::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::AttributeLength`].
    pub fn interpolate<const N: usize>(
        &self,
        attribute: &[[f32; N]],
    ) -> Result<Vec<[f32; N]>, Error> {
        let (values, vertices) = (attribute.len(), self.mesh().positions().len());
        if values != vertices {
            return Err(Error::AttributeLength { values, vertices });
        }
        Ok(self
            .weights()
            .map(|weights| weights.interpolate(attribute))
            .collect())
    }

    /// Counts what it holds, in linear time.
    pub fn stats(&self) -> Stats {
        let (mesh, layout) = (self.mesh(), self.layout());
        let mut ancestor_ends = Vec::new();
        let mut depth = 0;
        for (node, index) in layout.nodes.iter().zip(0..) {
            while ancestor_ends.pop_if(|end| *end <= index).is_some() {}
            ancestor_ends.push(node.node_ends.front);
            depth = depth.max(ancestor_ends.len());
        }
        Stats {
            primitives: mesh
                .elements()
                .map(|element| element.vertices().len().max(3) - 2)
                .sum(),
            skipped: mesh.skipped().len(),
            fragments: layout.sources.len(),
            cut_vertices: self.data().cut_sources.len(),
            indices: layout.indices.len(),
            nodes: layout.nodes.len(),
            depth,
            bytes: layout.heap_bytes()
                + self.data().fragment_links().heap_bytes()
                + size_of_val(self.vertices())
                + size_of_val(&self.data().cut_sources[..]),
        }
    }
}

impl Default for Tree {
    /// The tree of nothing.
    fn default() -> Self {
        Self::of(Arc::default())
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tree").field(&self.stats()).finish()
    }
}
