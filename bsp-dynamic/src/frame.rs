use std::ops::Range;

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Kind, MaterialId, View, Weights};
use bsp_tree::{Culling, Order};

use crate::body::BodyId;
use crate::fragment::Form;
use crate::overlay::{CellRun, Loose, Origin, Store};
use crate::{Fragment, ObjectId, Owner, Scene};

/// A scene in order for one view, from [`Scene::frame`].
///
/// A painter takes its [`fragments`](Self::fragments). A GPU draws its [`runs`](Self::runs):
///
/// ```
/// # use bsp_dynamic::geom::{glam::DAffine3, shapes};
/// # use bsp_dynamic::{Buffer, Scene, Tree, View};
/// # let tree = |shape: shapes::Shape| Tree::from_triangles(&shape.positions, &shape.indices);
/// # let mut scene = Scene::new(tree(shapes::cuboid([2.0, 0.5, 2.0]))?);
/// # scene.add(tree(shapes::cuboid([1.0, 1.0, 1.0]))?, DAffine3::IDENTITY)?;
/// let frame = scene.frame(View::eye([3.0, 4.0, 5.0])?)?;
/// let cut_indices: Vec<u32> = frame.cut_indices().collect(); // upload, with frame.cut_vertices()
/// for run in frame.runs() {
///     let buffer = match run.buffer {
///         Buffer::Owner => frame.order(run.owner).unwrap().indices(),
///         Buffer::Cuts => &cut_indices,
///     };
///     let indices = &buffer[run.indices.start as usize..run.indices.end as usize];
///     assert_eq!(indices.len() % 3, 0); // draw these, with the transform of run.owner
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    scene: &'a Scene,
    view: View,
}

/// One draw call. Its vertices are in the owner's own space.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// Whose transform to draw it with. A run of particles, which are in the world, names the first.
    pub owner: Owner,
    /// Whether it is a triangle list, a line list or a point list.
    pub kind: Kind,
    /// The material of all of it.
    pub material: MaterialId,
    /// Which buffers to draw from.
    pub buffer: Buffer,
    /// Where it is in that index buffer.
    pub indices: Range<u32>,
}

/// A pair of vertex and index buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Buffer {
    /// The vertices of the owner's tree, which are fixed, and the indices of its [`Frame::order`].
    Owner,
    /// [`Frame::cut_vertices`] and [`Frame::cut_indices`], which hold for this frame.
    Cuts,
}

/// A corner of a fragment that was cut for this frame or lies among such, or a particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CutVertex {
    /// What it belongs to.
    pub owner: Owner,
    /// Where it is in the owner's space.
    pub position: DVec3,
    /// How it mixes the vertices of the owner's mesh. For a particle they mean nothing.
    pub weights: Weights,
}

/// The size of a frame, and the work that it took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// All fragments, particles included.
    pub fragments: usize,
    /// Those drawn from [`Buffer::Cuts`].
    pub cut_fragments: usize,
    /// Draw calls.
    pub runs: usize,
    /// Objects that were placed anew. When over a quarter have changed, all are.
    pub reinserted_objects: usize,
    /// Particles that were placed anew.
    pub reinserted_particles: usize,
    /// Regions that were merged anew.
    pub merged_regions: usize,
    /// Fragments that were cut in doing so.
    pub cuts: usize,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(scene: &'a Scene, view: View) -> Self {
        Self { scene, view }
    }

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
        self.fragments_of(|_| true)
    }

    /// What is left of [`fragments`](Self::fragments) after culling. Mirroring does not change which
    /// side of a polygon is its back.
    pub fn culled_fragments(
        &self,
        culling: Culling,
    ) -> impl Iterator<Item = Fragment<'a>> + use<'a> {
        let Self { scene, view } = *self;
        let is_out = move |bounds: &Aabb| {
            culling
                .frustum()
                .is_some_and(|frustum| frustum.excludes(bounds))
        };
        let in_sight = move |run: &CellRun| {
            run.origin == Origin::Particles || !is_out(&scene.bodies[run.body].pose.bounds)
        };
        self.fragments_of(in_sight).filter(move |fragment| {
            match fragment.body().zip(fragment.source()) {
                Some((body, source)) => {
                    !culling.drops(source, fragment.positions(), &body.view_inside(&view))
                }
                None => !is_out(&Aabb::around(fragment.positions())),
            }
        })
    }

    fn fragments_of<F: Fn(&CellRun) -> bool + Copy>(
        &self,
        wanted: F,
    ) -> impl Iterator<Item = Fragment<'a>> + use<'a, F> {
        let scene = self.scene;
        scene
            .overlay
            .drawn_cells(&scene.bodies)
            .flat_map(move |(drawn, output, store)| {
                let loose = &output.loose[drawn.loose.clone()];
                output.runs[drawn.runs.clone()]
                    .iter()
                    .filter(move |run| wanted(run))
                    .flat_map(move |run| {
                        let (body, order) =
                            (&scene.bodies[run.body], &scene.orders[run.body.0 as usize]);
                        run.fragments.clone().map(move |position| match run.origin {
                            Origin::Order => Fragment(Form::Whole(body, order.fragment(position))),
                            _ => loose_fragment(scene, store, loose[position as usize]),
                        })
                    })
            })
    }

    /// The draw calls, from far to near. To cull them, skip those whose owner is not among
    /// [`Scene::owners_in`] the frustum, unless they are of particles.
    pub fn runs(&self) -> impl Iterator<Item = Run> + use<'a> {
        let scene = self.scene;
        let cells =
            scene
                .overlay
                .drawn_cells(&scene.bodies)
                .scan(0, |cut_indices, (drawn, output, _)| {
                    let first_cut_index = *cut_indices;
                    *cut_indices += drawn.indices.len() as u32;
                    Some(CellRuns {
                        runs: &output.runs[drawn.runs.clone()],
                        loose: &output.loose[drawn.loose.clone()],
                        first_cut_index,
                    })
                });
        let (mut cells, mut cell) = (
            cells.filter(|cell| !cell.runs.is_empty()),
            CellRuns::default(),
        );
        std::iter::from_fn(move || {
            if cell.runs.is_empty() {
                cell = cells.next()?;
            }
            let mut run = cell.first();
            let owner = if run.origin == Origin::Particles
                && let Loose::Particle(key) = cell.loose[run.fragments.start as usize]
            {
                Owner::Particle(scene.particle_id(key))
            } else {
                scene.bodies[run.body].owner
            };
            cell.runs = &cell.runs[1..];
            // Within a cell, runs have been joined already.
            while cell.runs.is_empty()
                && let Some(next) = cells.next()
            {
                cell = next;
                cell.runs = &cell.runs[usize::from(run.absorb(&cell.first()))..];
            }
            let buffer = if run.origin == Origin::Order {
                Buffer::Owner
            } else {
                Buffer::Cuts
            };
            Some(Run {
                owner,
                kind: run.kind,
                material: run.material,
                buffer,
                indices: run.indices,
            })
        })
    }

    /// The index buffer of the static part or a shown object, and what this frame changed in it.
    pub fn order(&self, owner: Owner) -> Option<&'a Order> {
        let id = match owner {
            Owner::Static => BodyId::STATIC,
            Owner::Object(object) => self.scene.body_id(object).ok()?,
            Owner::Particle(_) => return None,
        };
        self.scene.bodies[id]
            .pose
            .shown
            .then(|| &self.scene.orders[id.0 as usize])
    }

    /// The vertices of [`Buffer::Cuts`].
    pub fn cut_vertices(&self) -> impl Iterator<Item = CutVertex> + use<'a> {
        self.fragments_of(|run| run.origin != Origin::Order)
            .flat_map(|fragment| {
                let owner = fragment.owner();
                fragment.local_corners().map(move |corner| CutVertex {
                    owner,
                    position: corner.position,
                    weights: corner.weights,
                })
            })
    }

    /// The indices of [`Buffer::Cuts`].
    pub fn cut_indices(&self) -> impl Iterator<Item = u32> + use<'a> {
        let mut vertices = 0;
        self.scene
            .overlay
            .drawn_cells(&self.scene.bodies)
            .flat_map(move |(drawn, output, _)| {
                let base = vertices;
                vertices += drawn.vertices;
                output.indices[drawn.indices.clone()]
                    .iter()
                    .map(move |index| index + base)
            })
    }

    /// The objects whose order is not guaranteed: those placed as points, or inside one that is,
    /// that straddle a plane or overlap another. With none, all objects are in exact order.
    pub fn unguaranteed(&self) -> impl Iterator<Item = ObjectId> + use<'a> {
        let scene = self.scene;
        scene
            .bodies
            .iter()
            .filter_map(move |(id, body)| match body.owner {
                Owner::Object(object)
                    if body.pose.shown && !scene.overlay.is_guaranteed(id, &scene.bodies) =>
                {
                    Some(object)
                }
                _ => None,
            })
    }

    /// Counts it, in time proportional to its runs.
    pub fn stats(&self) -> FrameStats {
        let Scene {
            overlay, bodies, ..
        } = self.scene;
        let cells = overlay.drawn_cells(bodies).map(|(drawn, ..)| drawn);
        FrameStats {
            fragments: cells.clone().map(|drawn| drawn.fragments).sum(),
            cut_fragments: cells.map(|drawn| drawn.loose.len()).sum(),
            runs: self.runs().count(),
            reinserted_objects: overlay.work.reinserted,
            reinserted_particles: overlay.work.located,
            merged_regions: overlay.work.merged_cells,
            cuts: overlay.work.cuts,
        }
    }
}

/// The runs of one cell that are yet to be given out.
#[derive(Default)]
struct CellRuns<'a> {
    runs: &'a [CellRun],
    loose: &'a [Loose],
    first_cut_index: u32,
}

impl CellRuns<'_> {
    /// The first, with its indices counted in the frame.
    #[inline]
    fn first(&self) -> CellRun {
        let run = self.runs[0].clone();
        let base = u32::from(run.origin != Origin::Order) * self.first_cut_index;
        CellRun {
            indices: run.indices.start + base..run.indices.end + base,
            ..run
        }
    }
}

fn loose_fragment<'a>(scene: &'a Scene, store: Store<'a>, loose: Loose) -> Fragment<'a> {
    Fragment(match loose {
        Loose::Cut { body, source, ring } => {
            let body = &scene.bodies[body];
            Form::Cut(body, body.tree.mesh().element(source), store.ring(ring))
        }
        Loose::Whole { body, position } => Form::Whole(
            &scene.bodies[body],
            scene.orders[body.0 as usize].fragment(position),
        ),
        Loose::Particle(key) => Form::Particle(scene.particle_id(key), &scene.particles.slots[key]),
    })
}
