//! Trees for a mesh that changes shape, each of which is right for one view only.
//!
//! Such a mesh needs a new tree in every frame anyway. In one view, most of a surface cannot overlap
//! itself, so the builder can stop far sooner: see `build::sheet`.

use std::sync::Arc;

use bsp_geom::glam::Vec3A;
use bsp_geom::internals::DeformableFaces;
use bsp_geom::{Mesh, Position, View};

use crate::build::sheet::{SheetTest, boundary};
use crate::build::{self, BuildOptions, FragmentLimit, unordered};
use crate::error::Error;
use crate::storage::data::TreeData;
use crate::tree::Tree;

/// The costs, in proportion, of testing whether a shape is one sheet, of a tree for one view, and of a tree
/// for all views. While the shape stays and the view moves, the first two add up. Once they have reached the
/// third, the shape gets a tree for all views. So it never costs over twice the cheaper of the two ways.
const COST_OF_TEST: u32 = 1;
const COST_FOR_ONE_VIEW: u32 = 50;
const COST_FOR_ALL_VIEWS: u32 = 150;

/// A mesh's faces at some positions.
#[derive(Clone, Debug, Default)]
pub struct DeformedMesh {
    /// Its elements, grouped only so that they have boxes.
    unordered: Arc<TreeData>,
    /// The edges that no other face runs along the opposite way.
    boundary: Arc<[[u32; 2]]>,
}

impl DeformedMesh {
    /// A tree that has the right mesh and boxes, but no order.
    pub fn unordered(&self) -> Tree {
        Tree::of(Arc::clone(&self.unordered))
    }
}

/// The views that the last tree is right for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum ValidFor {
    #[default]
    None,
    /// The unordered tree is right for this view.
    AsSheet(View),
    /// A tree was built for this view only.
    AsBuilt(View),
    All,
}

/// Makes the trees of one deforming object.
#[derive(Clone, Debug)]
pub struct Deformer {
    faces: Arc<DeformableFaces>,
    deformed: DeformedMesh,
    /// The shape before. The next is written over it, so that a refusal leaves `deformed` as it is.
    spare: DeformedMesh,
    valid_for: ValidFor,
    /// What has been spent on this shape, unless a tree for all its views has been refused.
    spent: Option<u32>,
    offsets: Vec<Vec3A>,
    sheet_test: SheetTest,
}

impl Deformer {
    /// Starts on the faces of a mesh.
    pub fn new(mesh: &Mesh) -> Self {
        Self {
            faces: Arc::new(DeformableFaces::of(mesh)),
            deformed: DeformedMesh::default(),
            spare: DeformedMesh::default(),
            valid_for: ValidFor::None,
            spent: Some(0),
            offsets: Vec::new(),
            sheet_test: SheetTest::default(),
        }
    }

    /// The faces at new positions. Nothing else changes unless they are [accepted](Self::accept).
    ///
    /// # Errors
    /// If the positions are too few, too many or out of range.
    pub fn propose<P: Position>(
        &mut self,
        positions: &[P],
    ) -> Result<DeformedMesh, bsp_geom::Error> {
        let _span = tracing::debug_span!("deform").entered();
        let mut deformed = std::mem::take(&mut self.spare);
        let data = Arc::make_mut(&mut deformed.unordered);
        if self.faces.set_positions(positions, &mut data.mesh)? {
            let positions = data.mesh.all_positions();
            data.summary.sphere = self.faces.sphere_of(&data.mesh);
            positions.clone_into(&mut data.vertices);
            (data.layout).refit(positions, data.summary.sphere.center, &mut self.offsets);
            data.fragment_boxes.take();
        } else {
            *data = unordered::tree_of(std::mem::take(&mut data.mesh));
            deformed.boundary = boundary::of_mesh(&data.mesh).into();
        }
        Ok(deformed)
    }

    /// Makes a shape the one that is ordered.
    pub fn accept(&mut self, deformed: DeformedMesh) {
        self.spare = std::mem::replace(&mut self.deformed, deformed);
        (self.valid_for, self.spent) = (ValidFor::None, Some(0));
    }

    /// A tree that is right for a view, unless the last one is. After [`accept`](Self::accept), the last
    /// is the shape's [unordered](DeformedMesh::unordered) one.
    ///
    /// # Errors
    /// [`Error::FragmentLimit`].
    pub fn tree_for(&mut self, view: View, limit: FragmentLimit) -> Result<Option<Tree>, Error> {
        let is_unordered = match self.valid_for {
            ValidFor::All => return Ok(None),
            ValidFor::AsSheet(last) | ValidFor::AsBuilt(last) if last == view => return Ok(None),
            ValidFor::None | ValidFor::AsSheet(_) => true,
            ValidFor::AsBuilt(_) => false,
        };
        if self
            .spent
            .take_if(|spent| *spent >= COST_FOR_ALL_VIEWS)
            .is_some()
        {
            // It may be past the limit where a tree for one view is not.
            if let Ok(tree) = self.build(BuildOptions::default(), limit) {
                self.valid_for = ValidFor::All;
                return Ok(Some(tree));
            }
        }
        let (tree, valid_for, cost) = if self.is_one_sheet(&view) {
            let tree = (!is_unordered).then(|| self.deformed.unordered());
            (tree, ValidFor::AsSheet(view), COST_OF_TEST)
        } else {
            let tree = self.build(BuildOptions::for_view(view), limit)?;
            (Some(tree), ValidFor::AsBuilt(view), COST_FOR_ONE_VIEW)
        };
        (self.valid_for, self.spent) = (valid_for, self.spent.map(|spent| spent + cost));
        Ok(tree)
    }

    fn build(&self, options: BuildOptions, limit: FragmentLimit) -> Result<Tree, Error> {
        let TreeData { mesh, summary, .. } = &*self.deformed.unordered;
        let options = options.fragment_limit(limit.least, limit.each);
        build::build(mesh.clone(), Some(*summary), &options).map(|data| Tree::of(Arc::new(data)))
    }

    fn is_one_sheet(&mut self, view: &View) -> bool {
        let data = &*self.deformed.unordered;
        let triangles = data.layout.indices.as_chunks().0;
        if data.summary.has_marks || triangles.is_empty() {
            return data.layout.sources.len() <= 1;
        }
        let facing = |&[a, b, c]: &[u32; 3]| {
            let (a, b, c) = (data.position(a), data.position(b), data.position(c));
            (b - a).cross(c - a).dot(view.ray_direction(a))
        };
        self.sheet_test.holds(triangles, view, facing, |boundary| {
            let edges = self.deformed.boundary.iter();
            boundary.edges.clear();
            (boundary.edges).extend(edges.map(|edge| edge.map(|end| data.position(end))));
            boundary.bounds = data.mesh.bounds();
        })
    }
}
