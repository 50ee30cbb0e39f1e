//! Trees for a mesh that changes shape, each of which is right for one view only.
//!
//! Such a mesh needs a new tree in every frame anyway. In one view, most of a surface cannot overlap
//! itself, so the builder can stop far sooner: see `build::sheet`.

use std::sync::Arc;

use bsp_geom::glam::{DVec3, Vec3A};
use bsp_geom::internals::{Faces, SharedSort};
use bsp_geom::{Mesh, Position, Sphere, View};

use crate::build::{self, BuildOptions, FragmentLimit, OutlineTest};
use crate::data::Data;
use crate::error::Error;
use crate::tree::Tree;

/// What a test for one sheet costs, a tree for one view, and one for all views, in proportion. A shape gets
/// the last once as much has been spent on it, so keeping it never costs over twice what it had to.
const COST_OF_TEST: u32 = 1;
const COST_FOR_ONE_VIEW: u32 = 50;
const COST_FOR_ALL_VIEWS: u32 = 150;

/// A mesh's faces at some positions.
#[derive(Clone, Debug, Default)]
pub struct DeformedMesh {
    /// Its elements, grouped only so that they have boxes.
    unordered: Arc<Data>,
    /// The edges that no other face runs along the opposite way.
    outline_edges: Arc<[[u32; 2]]>,
}

impl DeformedMesh {
    /// A tree that has the right mesh and boxes, but no order.
    pub fn unordered(&self) -> Tree {
        Tree::of(Arc::clone(&self.unordered))
    }
}

/// The views that the last tree is right for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Serves {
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
    faces: Arc<Faces>,
    deformed: DeformedMesh,
    /// The shape before. The next is written over it, so that a refusal leaves `deformed` as it is.
    spare: DeformedMesh,
    serves: Serves,
    /// What has been spent on this shape, unless a tree for all its views has been refused.
    spent: Option<u32>,
    offsets: Vec<Vec3A>,
    outline: OutlineTest,
}

impl Deformer {
    /// Starts on the faces of a mesh.
    pub fn new(mesh: &Mesh) -> Self {
        Self {
            faces: Arc::new(Faces::of(mesh)),
            deformed: DeformedMesh::default(),
            spare: DeformedMesh::default(),
            serves: Serves::None,
            spent: Some(0),
            offsets: Vec::new(),
            outline: OutlineTest::default(),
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
            let corners = self.faces.corners_of(&data.mesh).iter();
            let points = corners.map(|&index| positions[index as usize]);
            data.summary.sphere = Sphere::within(&data.mesh.bounds(), points);
            positions.clone_into(&mut data.vertices);
            (data.layout).refit(positions, data.summary.sphere.center, &mut self.offsets);
            data.fragment_boxes.take();
        } else {
            *data = build::group(std::mem::take(&mut data.mesh));
            deformed.outline_edges = outline_edges(&data.mesh);
        }
        Ok(deformed)
    }

    /// Makes a shape the one that is ordered.
    pub fn accept(&mut self, deformed: DeformedMesh) {
        self.spare = std::mem::replace(&mut self.deformed, deformed);
        (self.serves, self.spent) = (Serves::None, Some(0));
    }

    /// A tree that is right for a view, unless the last one is. After [`accept`](Self::accept), the last
    /// is the shape's [unordered](DeformedMesh::unordered) one.
    ///
    /// # Errors
    /// [`Error::FragmentLimit`].
    pub fn tree_for(&mut self, view: View, limit: FragmentLimit) -> Result<Option<Tree>, Error> {
        let is_unordered = match self.serves {
            Serves::All => return Ok(None),
            Serves::AsSheet(last) | Serves::AsBuilt(last) if last == view => return Ok(None),
            Serves::None | Serves::AsSheet(_) => true,
            Serves::AsBuilt(_) => false,
        };
        if self
            .spent
            .take_if(|spent| *spent >= COST_FOR_ALL_VIEWS)
            .is_some()
        {
            // It may be past the limit where a tree for one view is not.
            if let Ok(tree) = self.build(BuildOptions::default(), limit) {
                self.serves = Serves::All;
                return Ok(Some(tree));
            }
        }
        let (tree, serves, cost) = if self.is_one_sheet(&view) {
            let tree = (!is_unordered).then(|| self.deformed.unordered());
            (tree, Serves::AsSheet(view), COST_OF_TEST)
        } else {
            let tree = self.build(BuildOptions::for_view(view), limit)?;
            (Some(tree), Serves::AsBuilt(view), COST_FOR_ONE_VIEW)
        };
        (self.serves, self.spent) = (serves, self.spent.map(|spent| spent + cost));
        Ok(tree)
    }

    fn build(&self, options: BuildOptions, limit: FragmentLimit) -> Result<Tree, Error> {
        let Data { mesh, summary, .. } = &*self.deformed.unordered;
        let options = options.fragment_limit(limit.least, limit.each);
        build::build(mesh.clone(), Some(*summary), &options).map(|data| Tree::of(Arc::new(data)))
    }

    /// The builder's own test for a sheet, on all the faces, whose outline is already known.
    fn is_one_sheet(&mut self, view: &View) -> bool {
        let DeformedMesh {
            unordered,
            outline_edges,
        } = &self.deformed;
        let (points, triangles) = (
            &unordered.vertices[..],
            unordered.layout.indices.as_chunks().0,
        );
        let facing = |&[a, b, c]: &[u32; 3]| {
            let corner = |index: u32| -> DVec3 { points[index as usize] };
            let normal = (corner(b) - corner(a)).cross(corner(c) - corner(a));
            normal.dot(view.ray_direction(corner(a)))
        };
        if unordered.summary.has_marks || triangles.is_empty() {
            return unordered.layout.sources.len() <= 1;
        }
        let (sign, bounds) = (facing(&triangles[0]).signum(), unordered.mesh.bounds());
        let ends = (outline_edges.iter()).map(|edge| edge.map(|end| points[end as usize]));
        triangles.iter().all(|corners| facing(corners) * sign > 0.0)
            && (self.outline).covers_once(ends, &bounds, view)
    }
}

/// The edges of a mesh's polygons that no other runs back along.
fn outline_edges(mesh: &Mesh) -> Arc<[[u32; 2]]> {
    let rings = mesh.elements().map(|element| element.vertices());
    let edges = rings.flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    // Each as its lower end, its higher end, and whether it runs upwards.
    let mut edges = Vec::from_iter(edges.map(|(&from, &to)| {
        u64::from(from.min(to)) << 32 | u64::from(from.max(to)) << 1 | u64::from(from < to)
    }));
    edges.shared_sort_by(Ord::cmp);
    let unmatched = edges.chunk_by(|a, b| a >> 1 == b >> 1).flat_map(|same| {
        let downwards = same.partition_point(|edge| edge & 1 == 0);
        let pairs = downwards.min(same.len() - downwards);
        same[pairs..downwards]
            .iter()
            .chain(&same[downwards + pairs..])
    });
    let ends = unmatched.map(|&edge| {
        let (low, high) = ((edge >> 32) as u32, edge as u32 >> 1);
        if edge & 1 == 1 {
            [low, high]
        } else {
            [high, low]
        }
    });
    ends.collect()
}
