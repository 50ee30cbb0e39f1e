use std::fmt;
use std::sync::Arc;

use bsp_geom::glam::DVec3;
use bsp_geom::{ElementId, Kind, MaterialId, Mesh, Position, PrimitiveId, Sphere, Weights};

use crate::layout::Layout;
use crate::merging::Extras;
use crate::order::Links;
use crate::{BuildOptions, Error, Fragment, FragmentId, build};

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
pub struct Tree(pub(crate) Arc<Data>);

pub(crate) struct Data {
    pub(crate) mesh: Mesh,
    pub(crate) layout: Layout,
    pub(crate) links: Links,
    /// The mesh's positions, and then those of the cuts.
    pub(crate) vertices: Vec<DVec3>,
    /// The element that each cut vertex lies on.
    pub(crate) cut_sources: Vec<ElementId>,
    pub(crate) summary: Summary,
    pub(crate) extras: Extras,
    pub(crate) simd: fearless_simd::Level,
}

/// What holds for a whole mesh.
#[derive(Default)]
pub(crate) struct Summary {
    sphere: Sphere,
    /// The kind and material of every element, if they all have the same.
    pub(crate) only_style: Option<(Kind, MaterialId)>,
    has_marks: bool,
}

impl Summary {
    pub(crate) fn of(mesh: &Mesh) -> Self {
        let mut styles = (mesh.elements()).map(|element| (element.kind(), element.material()));
        let only_style = styles
            .next()
            .filter(|&first| styles.all(|style| style == first));
        Self {
            sphere: Sphere::around(mesh.elements().flat_map(|element| element.positions())),
            only_style,
            has_marks: only_style.map_or_else(
                || {
                    mesh.elements()
                        .any(|element| element.kind() != Kind::Polygon)
                },
                |(kind, _)| kind != Kind::Polygon,
            ),
        }
    }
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
        build::extend(&Self::default(), mesh, options)
    }

    /// Adds a mesh below the planes that the tree already has, and returns the id of its first
    /// primitive. Its vertices follow the earlier input's in [`vertices`](Self::vertices).
    ///
    /// Nothing already here is cut again, unless it shares a leaf with something new, or is below a
    /// plane that old and new marks both graze. The arrays are copied, so give many primitives in
    /// one call rather than one in each. Clones and orders made earlier keep the old tree.
    ///
    /// # Errors
    /// As [`with_options`](Self::with_options), or [`Error::Input`] if the meshes are too large
    /// together. The tree is then unchanged.
    pub fn insert(&mut self, mesh: &Mesh, options: &BuildOptions) -> Result<PrimitiveId, Error> {
        let first = PrimitiveId(self.mesh().primitive_count() as u32);
        let mut joined = self.mesh().clone();
        joined.append(mesh)?;
        *self = build::extend(self, joined, options)?;
        Ok(first)
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.0.layout
    }

    /// The input, which also lists what was skipped.
    #[inline]
    pub fn mesh(&self) -> &Mesh {
        &self.0.mesh
    }

    /// A sphere around everything.
    #[inline]
    pub fn sphere(&self) -> Sphere {
        self.0.summary.sphere
    }

    /// Whether it has any segment or point.
    #[inline]
    pub fn has_marks(&self) -> bool {
        self.0.summary.has_marks
    }

    /// One fragment.
    ///
    /// # Panics
    /// The fragment's methods do, if `id` is from a larger tree.
    #[inline]
    pub fn fragment(&self, id: FragmentId) -> Fragment<'_> {
        Fragment { tree: self, id }
    }

    /// What indices refer to, in every view: the input positions, unchanged and in their places,
    /// and then the vertices that crossings within faces and cuts added.
    #[inline]
    pub fn vertices(&self) -> &[DVec3] {
        &self.0.vertices
    }

    /// [`vertices`](Self::vertices) for a GPU. Input that was `f32` comes back bit for bit.
    pub fn vertex_buffer(&self) -> Vec<[f32; 3]> {
        self.vertices()
            .iter()
            .map(|vertex| vertex.as_vec3().to_array())
            .collect()
    }

    /// For each of [`vertices`](Self::vertices), how it mixes the input's.
    pub fn weights(&self) -> impl Iterator<Item = Weights> {
        let inputs = self.mesh().all_positions().len();
        let cuts = self.0.cut_sources.iter().zip(&self.vertices()[inputs..]);
        (0..inputs as u32)
            .map(|vertex| self.mesh().weights(vertex))
            .chain(cuts.map(|(&source, &point)| self.mesh().element(source).weights(point)))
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
            ancestor_ends.push(node.nodes[2]);
            depth = depth.max(ancestor_ends.len());
        }
        Stats {
            primitives: mesh
                .elements()
                .map(|element| element.vertices().len().max(3) - 2)
                .sum(),
            skipped: mesh.skipped().len(),
            fragments: layout.sources.len(),
            cut_vertices: self.0.cut_sources.len(),
            indices: layout.indices.len(),
            nodes: layout.nodes.len(),
            depth,
            bytes: layout.heap_bytes()
                + self.0.links.heap_bytes()
                + size_of_val(self.vertices())
                + size_of_val(&self.0.cut_sources[..]),
        }
    }
}

impl Default for Tree {
    /// The tree of nothing.
    fn default() -> Self {
        let layout = Layout::new(DVec3::ZERO);
        Self(Arc::new(Data {
            mesh: Mesh::default(),
            links: Links::of(&layout),
            layout,
            vertices: Vec::new(),
            cut_sources: Vec::new(),
            summary: Summary::default(),
            extras: Extras::default(),
            simd: fearless_simd::Level::baseline(),
        }))
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tree").field(&self.stats()).finish()
    }
}
