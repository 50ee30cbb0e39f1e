//! A model as a scene, and a frame of that scene as one draw call.
//!
//! The GPU holds a copy of the frame's vertex pool and index buffer, and is sent only the ranges that
//! have changed. Each vertex names its owner, by which the shader looks up a transform.

use std::collections::HashMap;
use std::error::Error;

use bsp_dynamic::{MaterialId, Owner, ParticleShape, Placement, Scene, Tree};
use bsp_geom::MeshBuilder;
use bsp_geom::glam::{DAffine3, DMat4, DVec3, Vec3};
use bsp_render_soft::model::{Content, Geometry, Model};
use bsp_render_soft::{Camera, Color};

use crate::gpu::{self, Buffers, Gpu, Look};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A tree, and the look of each vertex of its mesh.
#[derive(Clone)]
struct Shape {
    tree: Tree,
    looks: Vec<Look>,
}

/// Polygons over vertices that each have a look.
struct Joined {
    positions: Vec<DVec3>,
    looks: Vec<Look>,
    polygons: Vec<Vec<u32>>,
}

impl Joined {
    /// Joins the polygons of several geometries, each placed by a transform.
    fn new<'a>(parts: impl IntoIterator<Item = (&'a Geometry, DAffine3)>) -> Self {
        let (mut positions, mut looks, mut polygons) = (Vec::new(), Vec::new(), Vec::new());
        for (geometry, transform) in parts {
            // The material is a vertex attribute, so faces share a vertex only if they share that too.
            let mut numbers = HashMap::new();
            for polygon in geometry.primitives() {
                let mut number = |index: usize| {
                    *numbers.entry((index, polygon.material)).or_insert_with(|| {
                        let normal = (geometry.normals.get(index))
                            .map_or(DVec3::ZERO, |it| it.map(f64::from).into());
                        let normal =
                            (transform.matrix3.inverse().transpose() * normal).normalize_or_zero();
                        let color = geometry.colors.get(index).copied().unwrap_or(Color::WHITE);
                        let uv = geometry.uvs.get(index).copied().unwrap_or_default();
                        positions.push(transform.transform_point3(geometry.positions[index]));
                        looks.push(look(color, uv, normal, polygon.material));
                        positions.len() as u32 - 1
                    })
                };
                polygons.push(Vec::from_iter(
                    polygon.vertices.iter().map(|&index| number(index as usize)),
                ));
            }
        }
        Self {
            positions,
            looks,
            polygons,
        }
    }

    fn build(self) -> Result<Shape> {
        let mut mesh = MeshBuilder::new(&self.positions);
        for polygon in self.polygons {
            mesh.polygon(&polygon)?;
        }
        Ok(Shape {
            tree: Tree::new(mesh.build())?,
            looks: self.looks,
        })
    }
}

/// A geometry with its morph targets blended in.
fn morphed(geometry: &Geometry, weights: &[f64]) -> Geometry {
    let mut morphed = geometry.clone();
    for (target, &weight) in geometry.morph_targets.iter().zip(weights) {
        for (position, &offset) in morphed.positions.iter_mut().zip(&target.positions) {
            *position += Vec3::from(offset).as_dvec3() * weight;
        }
        for (normal, &offset) in morphed.normals.iter_mut().zip(&target.normals) {
            *normal = (Vec3::from(*normal) + Vec3::from(offset) * weight as f32).into();
        }
    }
    morphed
}

fn look(
    Color { r, g, b, a }: Color,
    [u, v]: [f32; 2],
    normal: DVec3,
    material: MaterialId,
) -> Look {
    let [x, y, z] = normal.as_vec3().to_array();
    [r, g, b, a, u, v, x, y, z, material.0 as f32]
}

pub struct Tank<'a> {
    model: &'a Model,
    scene: Scene,
    /// For each node of the model, what it became.
    owners: Vec<Owner>,
    /// For each vertex of an owner's mesh, and then for each of the pool.
    owner_looks: HashMap<Owner, Vec<Look>>,
    pool_looks: Vec<Look>,
    buffers: Buffers,
}

pub struct Picture {
    pub rgba: Vec<u8>,
    pub uploaded_bytes: usize,
}

impl<'a> Tank<'a> {
    /// Takes a model like the aquarium: polygons and round particles, with every node that moves
    /// or morphs animated itself, and the others at the root.
    pub fn new(model: &'a Model, placement: Placement) -> Result<Self> {
        let channels = &model.animations[0].channels;
        let moves = |node: usize| {
            channels
                .iter()
                .any(|channel| channel.node.0 as usize == node)
        };
        let still = model
            .nodes
            .iter()
            .enumerate()
            .filter_map(|(index, node)| match node.content {
                Content::Geometry(id) if !moves(index) => {
                    Some((&model.geometries[id.0 as usize], node.pose.affine()))
                }
                _ => None,
            });
        let still = Joined::new(still).build()?;
        let mut scene = Scene::new(still.tree.clone());
        scene.set_particle_shape(ParticleShape::Quad);
        let mut owner_looks = HashMap::from([(Owner::Static, still.looks)]);

        let geometries = model
            .geometries
            .iter()
            .map(|geometry| Joined::new([(geometry, DAffine3::IDENTITY)]).build());
        let geometries = geometries.collect::<Result<Vec<Shape>>>()?;
        let mut owners = Vec::new();
        for (index, node) in model.nodes.iter().enumerate() {
            let owner = match node.content {
                Content::Geometry(id) if moves(index) => {
                    let shape = &geometries[id.0 as usize];
                    let object = scene.add(shape.tree.clone(), node.pose.affine())?;
                    scene.set_placement(object, placement)?;
                    if let Some(Owner::Object(parent)) = node.parent.map(|id| owners[id.0 as usize])
                    {
                        scene.set_parent(object, Some(parent))?;
                    }
                    owner_looks.insert(Owner::Object(object), shape.looks.clone());
                    Owner::Object(object)
                }
                Content::Particle(material) => {
                    let particle = scene.add_particle(node.pose.translation)?;
                    let corners = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
                    let looks = corners.map(|uv| look(Color::WHITE, uv, DVec3::ZERO, material));
                    owner_looks.insert(Owner::Particle(particle), looks.into());
                    Owner::Particle(particle)
                }
                _ => Owner::Static,
            };
            owners.push(owner);
        }
        Ok(Self {
            model,
            scene,
            owners,
            owner_looks,
            pool_looks: Vec::new(),
            buffers: Buffers::default(),
        })
    }

    fn move_to(&mut self, time: f64) -> Result<()> {
        let mut poses: Vec<_> = self
            .model
            .nodes
            .iter()
            .map(|node| node.pose.clone())
            .collect();
        for channel in &self.model.animations[0].channels {
            channel.apply(time, &mut poses[channel.node.0 as usize]);
        }
        for ((&owner, pose), node) in self.owners.iter().zip(poses).zip(&self.model.nodes) {
            match (owner, node.content) {
                (Owner::Object(object), Content::Geometry(id)) if !pose.weights.is_empty() => {
                    let shape = morphed(&self.model.geometries[id.0 as usize], &pose.weights);
                    let shape = Joined::new([(&shape, DAffine3::IDENTITY)]);
                    self.scene.deform(object, &shape.positions)?;
                    self.owner_looks.insert(owner, shape.looks);
                }
                (Owner::Object(object), _) => self.scene.set_transform(object, pose.affine())?,
                (Owner::Particle(particle), _) => {
                    self.scene.move_particle(particle, pose.translation)?
                }
                (Owner::Static, _) => {}
            }
        }
        Ok(())
    }

    pub fn draw(&mut self, gpu: &Gpu, camera: &Camera, time: f64) -> Result<Picture> {
        self.move_to(time)?;
        let frame = self.scene.frame(camera.view())?;

        frame.interpolate(&mut self.pool_looks, |owner| {
            Some(&self.owner_looks[&owner])
        })?;
        let (
            Buffers {
                positions,
                owners,
                looks,
                indices,
            },
            vertices,
        ) = (&mut self.buffers, frame.changed_vertices());
        let uploaded_bytes = gpu.upload(positions, frame.positions(), vertices)
            + gpu.upload(owners, frame.owners(), vertices)
            + gpu.upload(looks, &self.pool_looks, vertices)
            + gpu.upload(indices, frame.indices(), frame.changed_indices());

        let to_world = |owner: &Option<Owner>| match *owner {
            Some(Owner::Object(object)) => {
                Ok(placement(frame.scene().world_transform(object)?.affine()))
            }
            _ => Ok(placement(DAffine3::IDENTITY)),
        };
        let placements = frame
            .scene()
            .owners()
            .iter()
            .map(to_world)
            .collect::<Result<Vec<_>>>()?;
        Ok(Picture {
            rgba: gpu.render(
                camera,
                &placements,
                &self.buffers,
                frame.indices().len() as u32,
            )?,
            uploaded_bytes,
        })
    }
}

fn placement(to_world: DAffine3) -> gpu::Placement {
    let normals = DMat4::from_mat3(to_world.matrix3.inverse().transpose());
    [to_world.into(), normals].map(|matrix: DMat4| matrix.as_mat4().to_cols_array())
}
