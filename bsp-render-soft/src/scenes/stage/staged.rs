//! One model on a stage: which of its nodes are static, and how the others are kept up to date.

use std::collections::HashMap;
use std::sync::Arc;

use bsp_dynamic::{ObjectId, Owner, Placement, Scene};
use bsp_geom::{Aabb, MaterialId, Mesh, Precision, PrimitiveId, Transform};
use glam::{DAffine3, DVec3};

use super::deform::Deformation;
use super::occupant::{DressedTree, Occupant, Substance};
use super::options::{StageError, StageOptions};
use super::playback::Playback;
use super::roster::Roster;
use super::surface::{Casting, Surface};
use crate::model::{Content, Geometry, GeometryId, Model, NodeCamera, NodeId};
use crate::{Camera, Source};

/// Coordinates this many times larger than others have a rounding that cannot stand for theirs.
const FAR: f64 = 16.0;
/// The moments at which an animation is sampled for its bounds.
const BOUNDS_SAMPLES: u32 = 48;

#[derive(Debug)]
pub(super) struct StagedModel {
    pub(super) model: Model,
    first_material: u32,
    playback: Playback,
    /// Each geometry's own box.
    bounds: Vec<Aabb>,
    /// Whether it stands so far from the origin that its transforms cannot have been `f32`.
    far_away: bool,
    /// The nodes that are not in the static tree, parents first.
    actors: Vec<Actor>,
}

#[derive(Debug)]
struct Actor {
    node: usize,
    /// Its place among the stage's occupants.
    occupant: usize,
    /// The node of the object that the scene nests it in.
    carrier: Option<usize>,
    /// As last given to the scene.
    transform: DAffine3,
    /// Its shape as last given to the scene, if that can change.
    deformation: Option<Deformation>,
}

impl StagedModel {
    pub(super) fn new(
        model: Model,
        first_material: u32,
        chosen: Option<usize>,
        options: &StageOptions,
    ) -> Self {
        let mut playback = Playback::new(&model, chosen, options.looping);
        let bounds = model
            .geometries
            .iter()
            .map(|geometry| finite_bounds(&geometry.positions))
            .collect();
        let mut staged = Self {
            model,
            first_material,
            playback: playback.clone(),
            bounds,
            far_away: false,
            actors: Vec::new(),
        };
        let all = staged.bounds_at(&playback, 0..staged.model.nodes.len());
        staged.far_away = magnitude(&all) > FAR * all.diagonal();
        playback.seek(&staged.model, options.time);
        Self { playback, ..staged }
    }

    pub(super) fn duration(&self) -> f64 {
        self.playback.duration()
    }

    fn shown(&self, node: usize) -> Option<(GeometryId, &Geometry)> {
        let Content::Geometry(id) = self.model.nodes[node].content else {
            return None;
        };
        Some((id, &self.model.geometries[id.0 as usize]))
    }

    /// A skin puts its geometry in the world itself.
    fn world(&self, playback: &Playback, node: usize) -> DAffine3 {
        if self.is_skinned(node) {
            DAffine3::IDENTITY
        } else {
            playback.world[node]
        }
    }

    fn is_skinned(&self, node: usize) -> bool {
        self.model.nodes[node].skin.is_some() && self.shown(node).is_some()
    }

    fn deforms(&self, node: usize) -> bool {
        let skin = self.model.nodes[node]
            .skin
            .map(|skin| &self.model.skins[skin.0 as usize]);
        let mut joints = skin.iter().flat_map(|skin| &skin.joints);
        self.playback.morphs[node] || joints.any(|(joint, _)| self.playback.moves[joint.0 as usize])
    }

    fn moves(&self, node: usize) -> bool {
        self.deforms(node) || (self.playback.moves[node] && !self.is_skinned(node))
    }

    /// A tolerance follows the size of coordinates. So `f32` geometry that a node takes far from the
    /// origin, or back from there, keeps its own space and becomes a container that stands still.
    fn is_baked(&self, node: usize) -> bool {
        let Some((id, geometry)) = self.shown(node).filter(|_| !self.moves(node)) else {
            return false;
        };
        let (local, world) = (
            &self.bounds[id.0 as usize],
            self.world(&self.playback, node),
        );
        let before = magnitude(&local.transformed(&DAffine3::from_mat3(world.matrix3)));
        let after = magnitude(&local.transformed(&world));
        let rounding_changes = (self.far_away && after > FAR * before) || before > FAR * after;
        match geometry.precision {
            Precision::Double => true,
            Precision::Single => !rounding_changes,
            // A fixed step is scaled along with the geometry: see `cast`.
            _ => true,
        }
    }

    /// The precision of what a node's transforms do to its geometry.
    fn placed_precision(&self, geometry: &Geometry) -> Precision {
        if self.far_away || geometry.precision.max(Precision::Single) != geometry.precision {
            Precision::Double
        } else {
            Precision::Single
        }
    }

    /// A node's geometry in its present shape, taken through `affine`.
    fn cast(
        &self,
        node: usize,
        geometry: &Geometry,
        affine: &DAffine3,
    ) -> Result<(Mesh, Surface), StageError> {
        let deformation = Deformation::of(&self.model, &self.playback, node);
        let vertices = deformation.apply(geometry).transformed(affine);
        let is_skinned = self.is_skinned(node);
        let precision = match geometry.precision {
            Precision::Double | Precision::Single if is_skinned => self.placed_precision(geometry),
            Precision::Double | Precision::Single => geometry.precision,
            _ if !is_skinned && *affine == DAffine3::IDENTITY => geometry.precision,
            // The rounding of text or of a grid is a length, which a transform scales.
            _ => {
                let own = finite_bounds(&geometry.positions);
                let scale = match is_skinned {
                    true => finite_bounds(&vertices.positions).diagonal() / own.diagonal(),
                    false => (affine.matrix3.abs() * DVec3::ONE).max_element(),
                };
                let rounding = geometry.precision.rounding(magnitude(&own));
                Precision::step(2.0 * rounding * scale).max(self.placed_precision(geometry))
            }
        };
        let casting = Casting {
            materials: &self.model.materials,
            first_material: self.first_material,
            precision,
            placement: deformation.is_none().then_some(affine.matrix3),
            mirrored: affine.matrix3.determinant() < 0.0,
        };
        Ok(casting.cast(geometry, vertices)?)
    }

    /// Names the parts of a node, whose primitives are numbered from `first` in `object`. A part
    /// with no name takes that of its node, or of the nearest node above that has one.
    fn name_parts(&self, node: usize, object: u64, first: usize, roster: &mut Roster) {
        let own = self.model.name_of(NodeId(node as u32));
        let parts = self.shown(node).map_or(&[][..], |(_, it)| it.parts());
        for (start, name) in [&(0, String::new())].into_iter().chain(parts) {
            let first = Source {
                object,
                ..PrimitiveId((first + start) as u32).into()
            };
            let name = if name.is_empty() { &own } else { name };
            Arc::make_mut(&mut roster.parts).push((first, name.as_str().into()));
        }
    }

    /// Appends the static nodes, in world space.
    pub(super) fn bake(
        &self,
        mesh: &mut Mesh,
        surface: &mut Surface,
        roster: &mut Roster,
    ) -> Result<(), StageError> {
        for node in (0..self.model.nodes.len()).filter(|&node| self.is_baked(node)) {
            let Some((_, geometry)) = self.shown(node) else {
                continue;
            };
            let (more, attributes) =
                self.cast(node, geometry, &self.world(&self.playback, node))?;
            self.name_parts(node, 0, mesh.primitive_count(), roster);
            let before = mesh.positions().len();
            mesh.append(&more)?;
            surface.append(attributes, before, mesh.positions().len());
        }
        Ok(())
    }

    /// Adds the other nodes to the scene.
    pub(super) fn enter(
        &mut self,
        scene: &mut Scene,
        roster: &mut Roster,
        options: &StageOptions,
    ) -> Result<(), StageError> {
        let mut shared: HashMap<GeometryId, DressedTree> = HashMap::new();
        // For each node: the nearest moving object at or above it.
        let mut carriers: Vec<Option<(usize, ObjectId)>> = Vec::new();
        for (node, source) in self.model.nodes.iter().enumerate() {
            let above = source.parent.and_then(|parent| carriers[parent.0 as usize]);
            carriers.push(above);
            let world = self.world(&self.playback, node);
            let mut actor = Actor {
                node,
                occupant: roster.occupants.len(),
                carrier: None,
                transform: world,
                deformation: None,
            };
            if let Content::Particle(material) = source.content {
                let material = MaterialId(self.first_material + material.0);
                let particle = scene.add_particle(world.translation)?;
                scene.set_particle_material(particle, material)?;
                roster.add(Occupant::new(
                    Owner::Particle(particle),
                    Substance::Particle(material),
                    world,
                ));
            } else if let Some((id, geometry)) = self.shown(node).filter(|_| !self.is_baked(node)) {
                let deformation = Deformation::of(&self.model, &self.playback, node);
                let build = || {
                    let (mesh, surface) = self.cast(node, geometry, &DAffine3::IDENTITY)?;
                    Ok::<_, StageError>(DressedTree::build(mesh, surface, options)?)
                };
                let body = if self.deforms(node) {
                    actor.deformation = Some(deformation);
                    build()?
                } else if !deformation.is_none() {
                    build()?
                } else if let Some(body) = shared.get(&id) {
                    body.clone()
                } else {
                    shared.entry(id).insert_entry(build()?).get().clone()
                };
                let carrier = above.filter(|_| !self.is_skinned(node));
                actor.carrier = carrier.map(|(node, _)| node);
                actor.transform = self.relative(&actor);
                let object = scene.add(
                    body.tree.clone(),
                    Transform::new(actor.transform, self.placed_precision(geometry)),
                )?;
                if let Some((_, parent)) = carrier {
                    scene.set_parent(object, Some(parent))?;
                }
                if self.playback.moves[node] && !self.is_skinned(node) {
                    carriers[node] = Some((node, object));
                }
                roster.add(Occupant::new(
                    Owner::Object(object),
                    Substance::Tree(body),
                    world,
                ));
            } else {
                continue;
            }
            self.name_parts(node, actor.occupant as u64, 0, roster);
            self.actors.push(actor);
        }
        Ok(())
    }

    /// The transform from an actor's space to its carrier's, or to the world's.
    fn relative(&self, actor: &Actor) -> DAffine3 {
        let Some(carrier) = actor.carrier else {
            return self.world(&self.playback, actor.node);
        };
        let parent = |&node: &usize| {
            self.model.nodes[node]
                .parent
                .map(|parent| parent.0 as usize)
        };
        let chain =
            std::iter::successors(Some(actor.node), parent).take_while(|&node| node != carrier);
        chain.fold(DAffine3::IDENTITY, |below, node| {
            self.playback.local(&self.model, node) * below
        })
    }

    pub(super) fn seek(
        &mut self,
        time: f64,
        scene: &mut Scene,
        occupants: &mut [Occupant],
    ) -> Result<(), StageError> {
        self.playback.seek(&self.model, time);
        for index in 0..self.actors.len() {
            let actor = &self.actors[index];
            let (node, occupant, transform) = (
                actor.node,
                &mut occupants[actor.occupant],
                self.relative(actor),
            );
            let moved = transform != actor.transform;
            match (occupant.owner, self.shown(node)) {
                (Owner::Particle(particle), _) if moved => {
                    scene.move_particle(particle, transform.translation)?
                }
                (Owner::Object(object), Some((_, geometry))) => {
                    if moved {
                        scene.set_transform(
                            object,
                            Transform::new(transform, self.placed_precision(geometry)),
                        )?;
                    }
                    let shape = actor
                        .deformation
                        .as_ref()
                        .map(|_| Deformation::of(&self.model, &self.playback, node));
                    if let Some(shape) = shape.filter(|it| Some(it) != actor.deformation.as_ref()) {
                        let vertices = shape.apply(geometry);
                        scene.deform(object, &vertices.positions)?;
                        occupant.set_vertices(vertices)?;
                        self.actors[index].deformation = Some(shape);
                    }
                }
                _ => {}
            }
            self.actors[index].transform = transform;
            occupant.set_world(self.world(&self.playback, node));
        }
        Ok(())
    }

    pub(super) fn set_placement(
        &self,
        placement: Placement,
        scene: &mut Scene,
        occupants: &[Occupant],
    ) {
        for actor in self.actors.iter().filter(|actor| self.moves(actor.node)) {
            if let Owner::Object(object) = occupants[actor.occupant].owner {
                scene
                    .set_placement(object, placement)
                    .expect("a stage never removes an object");
            }
        }
    }

    /// A box around the nodes outside the static tree, over the whole animation.
    pub(super) fn swept_bounds(&self) -> Aabb {
        let mut playback = self.playback.clone();
        let samples = if self.duration() > 0.0 {
            BOUNDS_SAMPLES
        } else {
            1
        };
        (0..=samples).fold(Aabb::EMPTY, |all, sample| {
            playback.seek(
                &self.model,
                self.duration() * f64::from(sample) / f64::from(samples),
            );
            all.union(&self.bounds_at(&playback, self.actors.iter().map(|actor| actor.node)))
        })
    }

    fn bounds_at(&self, playback: &Playback, nodes: impl Iterator<Item = usize>) -> Aabb {
        nodes.fold(Aabb::EMPTY, |all, node| {
            let deformation = Deformation::of(&self.model, playback, node);
            let local = match self.shown(node) {
                Some((id, _)) if deformation.is_none() => self.bounds[id.0 as usize],
                Some((_, geometry)) => finite_bounds(&deformation.apply(geometry).positions),
                None if self.model.nodes[node].content == Content::Empty => Aabb::EMPTY,
                None => Aabb::around([[0.0; 3]]),
            };
            all.union(&local.transformed(&self.world(playback, node)))
        })
    }

    /// A node's scale moves its camera, but does not change the lens.
    pub(super) fn world_camera(&self, carried: &NodeCamera) -> Option<Camera> {
        let (camera, world) = (carried.camera, self.playback.world[carried.node.0 as usize]);
        let [eye, target] =
            [camera.eye(), camera.target()].map(|point| world.transform_point3(point));
        let placed = Camera::new(
            eye,
            target,
            world.transform_vector3(camera.axes()[1]),
            camera.projection(),
        )
        .ok()?;
        Some(placed.with_near(camera.near()).unwrap_or(placed))
    }
}

fn finite_bounds(positions: &[glam::DVec3]) -> Aabb {
    Aabb::around(
        positions
            .iter()
            .copied()
            .filter(|position| position.is_finite()),
    )
}

/// The largest coordinate in a box.
fn magnitude(bounds: &Aabb) -> f64 {
    (-bounds.min).max(bounds.max).max_element().max(0.0)
}
