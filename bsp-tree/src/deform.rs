//! Trees for a mesh that changes shape, each of which is right for one view only.
//!
//! Such a mesh needs a new tree in every frame anyway. In one view, most of a surface cannot overlap
//! itself, so the builder can stop far sooner: see `build::sheet`.

use std::sync::Arc;

use bsp_geom::glam::{DVec3, Vec3A};
use bsp_geom::internals::{Faces, SharedSort};
use bsp_geom::{Mesh, Position, Sphere, View};

use crate::build::{self, BuildOptions, FragmentLimit, Outline};
use crate::data::Data;
use crate::error::Error;
use crate::tree::Tree;

/// A shape that has been built for this many views gets a tree for all views, which costs about as much.
const VIEWS_BEFORE_ALL: u8 = 3;

/// A mesh's faces at some positions.
#[derive(Clone, Debug, Default)]
pub struct Posture {
    /// Its elements in input order, grouped only so that they have boxes.
    unordered: Arc<Data>,
    /// The edges that have no twin.
    borders: Arc<[[u32; 2]]>,
}

impl Posture {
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
    /// One, as it is or because it was built for that.
    AsSheet(View),
    AsBuilt(View),
    All,
}

/// Makes the trees of one deforming object.
#[derive(Clone, Debug)]
pub struct Deformer {
    faces: Arc<Faces>,
    posture: Posture,
    /// The shape before. The next is written over it, so that a refusal leaves `posture` as it is.
    spare: Posture,
    serves: Serves,
    /// How many trees have been built for this shape.
    builds: u8,
    offsets: Vec<Vec3A>,
    outline: Outline,
}

impl Deformer {
    /// Starts on the faces of a mesh.
    pub fn new(mesh: &Mesh) -> Self {
        Self {
            faces: Arc::new(Faces::of(mesh)),
            posture: Posture::default(),
            spare: Posture::default(),
            serves: Serves::None,
            builds: 0,
            offsets: Vec::new(),
            outline: Outline::default(),
        }
    }

    /// The faces at new positions. Nothing else changes unless they are [accepted](Self::accept).
    ///
    /// # Errors
    /// If the positions are too few, too many or out of range.
    pub fn propose<P: Position>(&mut self, positions: &[P]) -> Result<Posture, bsp_geom::Error> {
        let _span = tracing::debug_span!("deform").entered();
        let mut posture = std::mem::take(&mut self.spare);
        let data = Arc::make_mut(&mut posture.unordered);
        if self.faces.pose(positions, &mut data.mesh)? {
            let positions = data.mesh.all_positions();
            let corners = self.faces.corners_of(&data.mesh).iter();
            let points = corners.map(|&index| positions[index as usize]);
            data.summary.sphere = Sphere::within(&data.mesh.bounds(), points);
            positions.clone_into(&mut data.vertices);
            (data.layout).refit(positions, data.summary.sphere.center, &mut self.offsets);
            data.fragment_boxes.take();
        } else {
            *data = build::group(std::mem::take(&mut data.mesh));
            posture.borders = borders(&data.mesh);
        }
        Ok(posture)
    }

    /// Makes a shape the one that is ordered.
    pub fn accept(&mut self, posture: Posture) {
        self.spare = std::mem::replace(&mut self.posture, posture);
        (self.serves, self.builds) = (Serves::None, 0);
    }

    /// A tree that is right for a view, unless the last one is. After [`accept`](Self::accept), the last
    /// is the shape's [unordered](Posture::unordered) one.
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
        if self.is_one_sheet(&view) {
            self.serves = Serves::AsSheet(view);
            return Ok((!is_unordered).then(|| self.posture.unordered()));
        }
        let Data { mesh, summary, .. } = &*self.posture.unordered;
        let build = |options: BuildOptions| {
            let options = options.fragment_limit(limit.least, limit.each);
            build::build(mesh.clone(), Some(*summary), &options)
        };
        self.builds = self.builds.saturating_add(1);
        // A tree for all views may be past the limit where one for this view is not.
        let for_all = (self.builds == VIEWS_BEFORE_ALL + 1).then(|| build(BuildOptions::default()));
        let (data, serves) = match for_all {
            Some(Ok(data)) => (data, Serves::All),
            _ => (build(BuildOptions::for_view(view))?, Serves::AsBuilt(view)),
        };
        self.serves = serves;
        Ok(Some(Tree::of(Arc::new(data))))
    }

    /// The builder's own test for a sheet, on all the faces, whose outline is already known.
    fn is_one_sheet(&mut self, view: &View) -> bool {
        let Posture { unordered, borders } = &self.posture;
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
        let ends = (borders.iter()).map(|edge| edge.map(|end| points[end as usize]));
        triangles.iter().all(|corners| facing(corners) * sign > 0.0)
            && (self.outline).covers_once(ends, &bounds, view)
    }
}

/// The edges of a mesh's polygons that no other runs back along.
fn borders(mesh: &Mesh) -> Arc<[[u32; 2]]> {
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
