//! Trees for a mesh that changes shape, each of which is right for one view only.
//!
//! Such a mesh needs a new tree in every frame anyway. In one view, most of a surface cannot overlap
//! itself, so the builder can stop far sooner: see `build::sheet`.

use std::sync::Arc;

use bsp_geom::glam::{DVec3, Vec3A};
use bsp_geom::internals::DeformableFaces;
use bsp_geom::{Position, View};

use crate::TreeBuild;
use crate::build::sheet::{SheetTest, boundary};
use crate::build::{self, BuildOptions, unordered};
use crate::error::Error;
use crate::storage::data::TreeData;
use crate::tree::Tree;

/// The costs, in proportion, of testing whether a shape is one sheet, of a tree for one view, and of a tree
/// for all views. While the shape stays and the view moves, the first two add up. Once they have reached the
/// third, the shape gets a tree for all views. So it never costs over twice the cheaper of the two ways.
const COST_OF_TEST: u32 = 1;
const COST_FOR_ONE_VIEW: u32 = 50;
const COST_FOR_ALL_VIEWS: u32 = 150;
/// The usual work of a tree for one view, for each of its fragments, and of sorting, for each face. A tree
/// for all views is taken to need twice as much.
const WORK_PER_FRAGMENT: usize = 8;
const WORK_PER_SORTED_FACE: usize = 3;
/// The angle by which the line of sight may turn before an earlier order is sorted again, whatever the budget.
/// Half a turn would draw it from front to back, which is worse than no order.
const MOST_TURN: f64 = std::f64::consts::FRAC_PI_4;

/// A mesh's faces at some positions.
#[derive(Clone, Debug, Default)]
pub struct DeformedMesh {
    /// Its elements, grouped only so that they have boxes.
    unordered: Arc<TreeData>,
    /// The edges that no other face runs along the opposite way.
    boundary: Arc<[[u32; 2]]>,
    /// The line of sight, if the elements are grouped by their depth along one, and not by place.
    sorted_along: Option<DVec3>,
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
    /// None, since the budget was too small. The last is the unordered tree, sorted for an earlier view.
    Earlier,
}

/// What [`Deformer::order`] has done.
#[derive(Clone, Debug, Default)]
pub struct Ordered {
    /// The tree to use, unless that is the last one.
    pub tree: Option<Tree>,
    /// In the units of a [`TreeBuild`].
    pub work: usize,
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
    /// The fragments of the last tree that was built, which tell what the next will take.
    fragments: usize,
    /// The shape's tree for all views, while that is being built within a budget.
    building: Option<Box<TreeBuild>>,
    offsets: Vec<Vec3A>,
    sheet_test: SheetTest,
}

impl Deformer {
    /// Starts on the faces of a tree's mesh.
    pub fn new(tree: &Tree) -> Self {
        Self {
            faces: Arc::new(DeformableFaces::of(tree.mesh())),
            deformed: DeformedMesh::default(),
            spare: DeformedMesh::default(),
            valid_for: ValidFor::None,
            spent: Some(0),
            fragments: tree.root().len(),
            building: None,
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
            *data = unordered::tree_of(std::mem::take(&mut data.mesh), None);
            deformed.sorted_along = None;
            deformed.boundary = boundary::of_mesh(&data.mesh).into();
        }
        Ok(deformed)
    }

    /// Makes a shape the one that is ordered.
    pub fn accept(&mut self, deformed: DeformedMesh) {
        self.spare = std::mem::replace(&mut self.deformed, deformed);
        (self.valid_for, self.spent, self.building) = (ValidFor::None, Some(0), None);
    }

    /// Whether the last tree is right for the view that it was asked for.
    pub fn is_exact(&self) -> bool {
        self.valid_for != ValidFor::Earlier
    }

    /// Finds a tree that is right for a view, if a `budget` of work allows it. After [`accept`](Self::accept),
    /// the last tree is the shape's [unordered](DeformedMesh::unordered) one.
    ///
    /// Otherwise the faces keep an earlier order, and calls for the same shape build its tree a part at a time.
    ///
    /// # Errors
    /// [`Error::FragmentLimit`], if that has more fragments than `limit`.
    pub fn order(&mut self, view: View, limit: usize, budget: usize) -> Result<Ordered, Error> {
        match self.valid_for {
            ValidFor::All => return Ok(Ordered::default()),
            ValidFor::AsSheet(last) | ValidFor::AsBuilt(last) if last == view => {
                return Ok(Ordered::default());
            }
            _ => {}
        }
        let limited = |options: BuildOptions| options.fragment_limit(limit, 0);
        let work = WORK_PER_FRAGMENT * self.fragments;
        let is_due = |spent: u32| spent >= COST_FOR_ALL_VIEWS;
        // It may be past the limit where a tree for one view is not.
        if 2 * work <= budget
            && self.spent.take_if(|spent| is_due(*spent)).is_some()
            && let Ok(tree) = self.build(&limited(BuildOptions::default()))
        {
            return Ok(self.built(tree, ValidFor::All, 2 * WORK_PER_FRAGMENT));
        }
        if self.is_one_sheet(&view) {
            self.spent = self.spent.map(|spent| spent + COST_OF_TEST);
            let regroups = self.deformed.sorted_along.is_some() && self.sorting_work() <= budget;
            return Ok(self.unordered(regroups, None, ValidFor::AsSheet(view)));
        }
        if work <= budget && !self.spent.is_some_and(is_due) {
            let tree = self.build(&limited(BuildOptions::for_view(view)))?;
            self.spent = self.spent.map(|spent| spent + COST_FOR_ONE_VIEW);
            return Ok(self.built(tree, ValidFor::AsBuilt(view), WORK_PER_FRAGMENT));
        }
        if self.valid_for != ValidFor::Earlier {
            let is_recent = |along: DVec3| along.dot(self.sight(&view)) > MOST_TURN.cos();
            let sorts =
                !self.deformed.sorted_along.is_some_and(is_recent) || self.sorting_work() <= budget;
            return Ok(self.unordered(sorts, Some(&view), ValidFor::Earlier));
        }
        if budget == 0 {
            return Ok(Ordered::default());
        }
        let mesh = &self.deformed.unordered.mesh;
        let start = || TreeBuild::new(mesh.clone(), &limited(BuildOptions::default())).into();
        let mut building = self.building.take().unwrap_or_else(start);
        let before = building.work();
        let tree = building.advance(budget)?;
        let work = building.work() - before;
        let Some(tree) = tree else {
            self.building = Some(building);
            return Ok(Ordered { tree: None, work });
        };
        Ok(Ordered {
            work,
            ..self.built(tree, ValidFor::All, 0)
        })
    }

    fn build(&self, options: &BuildOptions) -> Result<Tree, Error> {
        let TreeData { mesh, summary, .. } = &*self.deformed.unordered;
        build::build(mesh.clone(), Some(*summary), options).map(|data| Tree::of(Arc::new(data)))
    }

    /// Makes a tree that has just been built the last one.
    fn built(&mut self, tree: Tree, valid_for: ValidFor, work_per_fragment: usize) -> Ordered {
        (self.valid_for, self.fragments, self.building) = (valid_for, tree.root().len(), None);
        Ordered {
            tree: Some(tree),
            work: work_per_fragment * self.fragments,
        }
    }

    /// Makes the unordered tree the last one. If it `regroups`, that is by depth in a view, or else by place.
    fn unordered(&mut self, regroups: bool, view: Option<&View>, valid_for: ValidFor) -> Ordered {
        if regroups {
            let data = unordered::tree_of(self.deformed.unordered.mesh.clone(), view);
            self.deformed.unordered = data.into();
            self.deformed.sorted_along = view.map(|view| self.sight(view));
            // The next shape is written over the spare one, and keeps its order.
            self.spare = self.deformed.clone();
        }
        let was_built = matches!(self.valid_for, ValidFor::AsBuilt(_));
        self.valid_for = valid_for;
        Ordered {
            tree: (regroups || was_built).then(|| self.deformed.unordered()),
            work: usize::from(regroups) * self.sorting_work(),
        }
    }

    fn sight(&self, view: &View) -> DVec3 {
        let center = self.deformed.unordered.summary.sphere.center;
        view.ray_direction(center).normalize_or(DVec3::Z)
    }

    fn sorting_work(&self) -> usize {
        WORK_PER_SORTED_FACE * self.deformed.unordered.mesh.elements().len()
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
