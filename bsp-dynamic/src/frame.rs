use std::collections::BTreeSet;
use std::ops::Range;

use bsp_geom::{Aabb, View};
use bsp_tree::Culling;

use crate::order::{self, Run};
use crate::overlay::is_guaranteed;
use crate::sources::{self, VertexSource};
use crate::viewer::Viewer;
use crate::{Error, Fragment, ObjectId, Owner, Scene};

/// A scene in order for one view, from [`Scene::frame`].
///
/// A painter takes its [`fragments`](Self::fragments). A GPU draws its [`indices`](Self::indices) in
/// one call, and is sent only what has changed:
///
/// ```
/// # use bsp_dynamic::geom::{glam::DAffine3, shapes};
/// # use bsp_dynamic::{Scene, Tree, View};
/// # let tree = |shape: shapes::Shape| Tree::from_triangles(&shape.positions, &shape.indices);
/// # let mut scene = Scene::new(tree(shapes::cuboid([2.0, 0.5, 2.0]))?);
/// # scene.add(tree(shapes::cuboid([1.0, 1.0, 1.0]))?, DAffine3::IDENTITY)?;
/// let mut on_gpu = Vec::new();
/// for x in [3.0, 1.1, 0.9] {
///     let frame = scene.frame(View::eye([x, 4.0, 5.0])?)?;
///     on_gpu.resize(frame.indices().len(), 0);
///     for range in frame.changed_indices() {
///         on_gpu[range.clone()].copy_from_slice(&frame.indices()[range.clone()]);
///     }
///     assert_eq!(on_gpu, frame.indices());
///     assert_eq!(frame.changed_vertices().is_empty(), x != 3.0);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    scene: &'a Scene,
    viewer: &'a Viewer,
    view: View,
}

/// The size of a frame, and the work that it took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// All fragments, particles included.
    pub fragments: usize,
    /// Those that were cut where objects meet.
    pub cut_fragments: usize,
    /// The number of [`Frame::runs`].
    pub runs: usize,
    /// Objects that had changed, and were placed anew.
    pub reinserted_objects: usize,
    /// Particles that were placed anew.
    pub reinserted_particles: usize,
    /// Regions that were merged anew.
    pub merged_regions: usize,
    /// Fragments that were cut in doing so.
    pub cuts: usize,
}

/// Making frames.
impl Scene {
    /// Puts everything in order for a view.
    ///
    /// Only what has changed is merged again, and a change of view merges nothing unless a deforming
    /// object needs a new tree for it.
    ///
    /// A small scene keeps its buffers, so it allocates only where a part of it is busier than it has ever been,
    /// or a deforming object needs a new tree. Also, rayon's queue takes a block for about every 60 calls from outside its pool.
    ///
    /// # Errors
    /// [`Error::FragmentLimit`] or [`Error::MemoryLimit`]. The scene then gives back the memory of its frames.
    /// Its contents are unchanged, and can be edited and tried again.
    pub fn frame(&mut self, view: View) -> Result<Frame<'_>, Error> {
        self.update(None, view)?;
        Ok(Frame {
            scene: self,
            viewer: &self.viewer,
            view,
        })
    }

    /// The same as [`frame`](Self::frame), for another camera. All cameras share the merge and the
    /// vertices, except around deforming objects, and each has its own indices.
    ///
    /// # Errors
    /// As [`frame`](Self::frame).
    pub fn frame_for<'a>(
        &'a mut self,
        viewer: &'a mut Viewer,
        view: View,
    ) -> Result<Frame<'a>, Error> {
        self.update(Some(viewer), view)?;
        Ok(Frame {
            scene: self,
            viewer,
            view,
        })
    }
}

impl<'a> Frame<'a> {
    /// The scene, for its transforms and trees.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// The view that it is in order for.
    pub fn view(&self) -> View {
        self.view
    }

    /// Everything, from far to near.
    pub fn fragments(&self) -> impl Iterator<Item = Fragment<'a>> + use<'a> {
        order::fragments(self.scene.contents(), self.viewer, self.view, |_| true)
    }

    /// What is left of [`fragments`](Self::fragments) after culling. Mirroring does not change which
    /// side of a polygon is its back.
    pub fn culled_fragments(
        &self,
        culling: Culling,
    ) -> impl Iterator<Item = Fragment<'a>> + use<'a> {
        let view = self.view;
        let is_in_sight =
            move |bounds: &Aabb| culling.frustum().is_none_or(|it| !it.excludes(bounds));
        order::fragments(self.scene.contents(), self.viewer, view, is_in_sight).filter(
            move |fragment| match fragment.body().zip(fragment.source()) {
                Some((body, source)) => {
                    !culling.drops(source, fragment.positions(), &body.view_inside(&view))
                }
                None => is_in_sight(&Aabb::around(fragment.positions())),
            },
        )
    }

    /// Indices into [`positions`](Self::positions), far to near.
    ///
    /// It is one triangle list if the scene has only polygons, and particles that are
    /// [quads](crate::ParticleShape::Quad). Otherwise draw it by [`runs`](Self::runs).
    pub fn indices(&self) -> &'a [u32] {
        self.viewer.indices()
    }

    /// The parts of [`indices`](Self::indices) that differ from this camera's last frame, or may. They
    /// ascend and do not touch. The buffer's length can change too.
    pub fn changed_indices(&self) -> &'a [Range<usize>] {
        &self.viewer.changed_indices
    }

    /// The vertex pool: where each vertex is in its owner's space, which for a particle is the world.
    /// Some are unused. [`Scene::set_origin`] makes them relative to a point near them.
    pub fn positions(&self) -> &'a [[f32; 3]] {
        &self.scene.pool.positions
    }

    /// For each vertex, the [`OwnerIndex`](crate::OwnerIndex) by which to look up its transform.
    pub fn owners(&self) -> &'a [u32] {
        &self.scene.pool.owners
    }

    /// The parts of the pool that have been written since this camera's last frame. They ascend and do
    /// not touch. Moving an object changes only the vertices of its cuts, and moving the camera none. A deforming
    /// object has all of its own rewritten whenever it gets a new tree.
    pub fn changed_vertices(&self) -> &'a [Range<usize>] {
        &self.viewer.changed_vertices
    }

    /// Where each vertex that has changed came from, in no particular order.
    pub fn changed_sources(&self) -> impl Iterator<Item = VertexSource> + use<'a> {
        sources::written_since(self.scene.contents(), self.viewer.since)
    }

    /// Keeps `values` up to date as an attribute of the pool. Call it in every frame.
    ///
    /// `attribute` gives an owner's value for each vertex of its mesh, or for each corner of a particle,
    /// or one value for them all. Where it gives none, the values are zero. Only the vertices that have
    /// changed are filled, unless `values` is empty. It may be called from several threads.
    ///
    /// ```
    /// # use bsp_dynamic::geom::{glam::DAffine3, shapes};
    /// # use bsp_dynamic::{Owner, Scene, Tree, View};
    /// # let cube = shapes::cuboid([1.0; 3]);
    /// # let tree = Tree::from_triangles(&cube.positions, &cube.indices)?;
    /// # let mut scene = Scene::new(tree.clone());
    /// # scene.add(tree, DAffine3::from_rotation_x(0.5))?;
    /// let heights: Vec<[f32; 1]> = cube.positions.iter().map(|at| [at.y as f32]).collect();
    /// let (frame, mut values) = (scene.frame(View::eye([3.0, 4.0, 5.0])?)?, Vec::new());
    /// frame.interpolate(&mut values, |_| Some(&heights))?;
    /// for &vertex in frame.indices() {
    ///     assert!((values[vertex as usize][0] - frame.positions()[vertex as usize][1]).abs() < 1e-6);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::AttributeLength`], and then `values` is empty.
    pub fn interpolate<'v, const N: usize>(
        &self,
        values: &mut Vec<[f32; N]>,
        attribute: impl Fn(Owner) -> Option<&'v [[f32; N]]> + Sync,
    ) -> Result<(), Error> {
        let since = (!values.is_empty()).then_some(self.viewer.since);
        values.resize(self.positions().len(), [0.0; N]);
        sources::interpolate(
            self.scene.contents(),
            since.unwrap_or_default(),
            values,
            attribute,
        )
        .inspect_err(|_| values.clear())
    }

    /// The index buffer as stretches of one owner, kind and material, for a renderer that must switch
    /// between them. To cull them, skip those whose owner is not among [`Scene::owners_in`] the frustum,
    /// unless they are of particles.
    pub fn runs(&self) -> impl Iterator<Item = Run> + use<'a> {
        order::runs(self.scene.contents(), self.viewer, self.view)
    }

    /// The objects whose order is not guaranteed. All the others are in exact order, among themselves and
    /// with the static part.
    ///
    /// It names those that the [work budget](Scene::set_work_budget) left unfinished; and those placed as
    /// points, or inside one that is, that straddle a plane or overlap another.
    pub fn unguaranteed(&self) -> impl Iterator<Item = ObjectId> + use<'a> {
        let (scene, tree) = (self.scene, self.scene.contents().tree);
        let mut unfinished = BTreeSet::from_iter(scene.overlay.unfinished_bodies());
        unfinished.extend(&scene.unordered);
        scene.shown().filter_map(move |body| match body.owner {
            Owner::Object(object) if unfinished.contains(&body.id) => Some(object),
            Owner::Object(object) if !is_guaranteed(body, tree) => Some(object),
            _ => None,
        })
    }

    /// Whether the [work budget](Scene::set_work_budget) was enough. If not, ask for another frame even
    /// if nothing moves.
    pub fn is_finished(&self) -> bool {
        self.scene.overlay.is_finished() && self.scene.unordered.is_empty()
    }

    /// The work of merging, and of ordering what deforms, in the units of a
    /// [`TreeBuild`](bsp_tree::TreeBuild). It is a count, so it is the same on every machine.
    ///
    /// It leaves out what no order could do without: writing indices and vertices, and placing particles.
    pub fn work(&self) -> usize {
        self.scene.deforming_work + self.scene.overlay.stats.work
    }

    /// Counts it, in time proportional to its runs.
    pub fn stats(&self) -> FrameStats {
        let overlay = &self.scene.overlay;
        FrameStats {
            fragments: overlay.fragments + self.viewer.particles().len(),
            cut_fragments: overlay.merged_trees().map(|it| it.cut_fragments).sum(),
            runs: self.runs().count(),
            reinserted_objects: overlay.stats.reinserted_objects,
            reinserted_particles: self.viewer.located_particles(),
            merged_regions: overlay.stats.merged_regions,
            cuts: overlay.stats.cuts,
        }
    }
}
