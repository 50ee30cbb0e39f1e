//! A model as a scene, and a frame of that scene as draw calls.
//!
//! Each tree's vertices are uploaded once, and shared by its instances. A frame uploads only
//! indices, transforms, and the few fragments that were cut where objects meet.

use std::collections::HashMap;
use std::error::Error;

use bsp_dynamic::{Buffer, Kind, Owner, Placement, Scene, Tree};
use bsp_geom::MeshBuilder;
use bsp_geom::glam::{DAffine3, DMat4, DVec3};
use bsp_render_soft::model::{Content, Geometry, Model};
use bsp_render_soft::{Camera, Color, PointStyle};

use crate::gpu::{self, Draw, Gpu, Vertex};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A tree, with its mesh's vertices and, on the GPU, its own.
#[derive(Clone)]
struct Shape {
    tree: Tree,
    mesh_vertices: Vec<Vertex>,
    buffer: wgpu::Buffer,
}

impl Shape {
    /// Joins the polygons of several geometries, each placed by a transform.
    fn new<'a>(
        gpu: &Gpu,
        parts: impl IntoIterator<Item = (&'a Geometry, DAffine3)>,
    ) -> Result<Self> {
        let (mut positions, mut mesh_vertices, mut polygons) = (Vec::new(), Vec::new(), Vec::new());
        for (geometry, transform) in parts {
            let first = positions.len() as u32;
            polygons.extend(geometry.primitives().map(|polygon| (first, polygon)));
            for (index, &position) in geometry.positions.iter().enumerate() {
                let position = transform.transform_point3(position);
                let normal = geometry
                    .normals
                    .get(index)
                    .map_or(DVec3::ZERO, |it| it.map(f64::from).into());
                let normal = transform.matrix3.inverse().transpose() * normal;
                let color = geometry.colors.get(index).copied().unwrap_or(Color::WHITE);
                let uv = geometry.uvs.get(index).copied().unwrap_or_default();
                positions.push(position);
                mesh_vertices.push(vertex(position, color, uv, normal.normalize_or_zero()));
            }
        }
        let mut mesh = MeshBuilder::new(&positions);
        for (first, polygon) in polygons {
            mesh.set_material(polygon.material);
            mesh.polygon(
                &polygon
                    .vertices
                    .iter()
                    .map(|index| first + index)
                    .collect::<Vec<_>>(),
            )?;
        }
        let tree = Tree::new(mesh.build())?;
        // Cuts add vertices, at which the tree interpolates any attribute.
        let buffer = gpu.vertex_buffer(&tree.interpolate(&mesh_vertices)?);
        Ok(Self {
            tree,
            mesh_vertices,
            buffer,
        })
    }
}

fn vertex(position: DVec3, Color { r, g, b, a }: Color, [u, v]: [f32; 2], normal: DVec3) -> Vertex {
    let (position, normal) = (position.as_vec3(), normal.as_vec3());
    [
        position.x, position.y, position.z, r, g, b, a, u, v, normal.x, normal.y, normal.z,
    ]
}

pub struct Tank<'a> {
    model: &'a Model,
    scene: Scene,
    /// For each node of the model, what it became.
    owners: Vec<Owner>,
    shapes: HashMap<Owner, Shape>,
}

pub struct Picture {
    pub rgba: Vec<u8>,
    pub draw_calls: usize,
}

impl<'a> Tank<'a> {
    /// Takes a model like the aquarium: polygons and round particles, with every node that moves
    /// animated itself, and the others at the root.
    pub fn new(model: &'a Model, gpu: &Gpu, placement: Placement) -> Result<Self> {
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
        let still = Shape::new(gpu, still)?;
        let mut scene = Scene::new(still.tree.clone());
        let mut shapes = HashMap::from([(Owner::Static, still)]);

        let geometries = model
            .geometries
            .iter()
            .map(|geometry| Shape::new(gpu, [(geometry, DAffine3::IDENTITY)]));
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
                    shapes.insert(Owner::Object(object), shape.clone());
                    Owner::Object(object)
                }
                Content::Particle(material) => {
                    let particle = scene.add_particle(node.pose.translation)?;
                    scene.set_particle_material(particle, material)?;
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
            shapes,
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
        for (&owner, pose) in self.owners.iter().zip(poses) {
            match owner {
                Owner::Object(object) => self.scene.set_transform(object, pose.affine())?,
                Owner::Particle(particle) => {
                    self.scene.move_particle(particle, pose.translation)?
                }
                Owner::Static => {}
            }
        }
        Ok(())
    }

    pub fn draw(&mut self, gpu: &Gpu, camera: &Camera, time: f64) -> Result<Picture> {
        self.move_to(time)?;
        let frame = self.scene.frame(camera.view())?;

        // One index buffer holds the cut fragments' indices, then each owner's, then the particles'.
        let cut_indices: Vec<u32> = frame.cut_indices().collect();
        let mut indices = cut_indices.clone();
        let mut placements = vec![placement(DAffine3::IDENTITY)];
        let mut places = HashMap::new();
        for &owner in self.shapes.keys() {
            places.insert(owner, (indices.len() as u32, placements.len() as u32));
            indices.extend(frame.order(owner).map_or(&[][..], |order| order.indices()));
            placements.push(placement(match owner {
                Owner::Object(object) => frame.scene().world_transform(object)?.affine(),
                _ => DAffine3::IDENTITY,
            }));
        }

        let cuts: Vec<_> = frame.cut_vertices().collect();
        let mut vertices: Vec<Vertex> = (cuts.iter())
            .map(|cut| match self.shapes.get(&cut.owner) {
                Some(shape) => cut.weights.interpolate(&shape.mesh_vertices),
                None => Vertex::default(),
            })
            .collect();

        // For each run: its owner's vertices or else this frame's, its indices and its placement.
        let mut calls = Vec::new();
        for run in frame.runs() {
            let (start, end) = (run.indices.start, run.indices.end);
            calls.push(if run.kind == Kind::Point {
                let first = indices.len() as u32;
                let style = self.model.materials[run.material.0 as usize].point_style;
                for &point in &cut_indices[start as usize..end as usize] {
                    indices.extend([0, 1, 2, 0, 2, 3].map(|corner| vertices.len() as u32 + corner));
                    vertices.extend(billboard(cuts[point as usize].position, style, camera)?);
                }
                (None, first..indices.len() as u32, 0, run.material)
            } else {
                let (offset, placement) = places[&run.owner];
                match run.buffer {
                    Buffer::Owner => {
                        let buffer = &self.shapes[&run.owner].buffer;
                        (
                            Some(buffer),
                            offset + start..offset + end,
                            placement,
                            run.material,
                        )
                    }
                    Buffer::Cuts => (None, start..end, placement, run.material),
                }
            });
        }
        let this_frame = gpu.vertex_buffer(&vertices);
        let draws: Vec<Draw<'_>> = (calls.into_iter())
            .map(|(buffer, indices, placement, material)| Draw {
                vertices: buffer.unwrap_or(&this_frame),
                indices,
                placement,
                material,
            })
            .collect();
        Ok(Picture {
            rgba: gpu.render(camera, &placements, &indices, &draws)?,
            draw_calls: draws.len(),
        })
    }
}

fn placement(to_world: DAffine3) -> gpu::Placement {
    let normals = DMat4::from_mat3(to_world.matrix3.inverse().transpose());
    [to_world.into(), normals].map(|matrix: DMat4| matrix.as_mat4().to_cols_array())
}

/// The square around a particle that faces the camera. The shader rounds it.
fn billboard(centre: DVec3, style: PointStyle, camera: &Camera) -> Result<[Vertex; 4]> {
    let PointStyle::Disc { diameter } = style else {
        return Err("this example draws only particles that are discs".into());
    };
    let [right, up, _] = camera.axes();
    Ok(
        [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(|[u, v]: [f32; 2]| {
            let offset = right * f64::from(u - 0.5) + up * f64::from(0.5 - v);
            vertex(
                centre + offset * diameter,
                Color::WHITE,
                [u, v],
                DVec3::ZERO,
            )
        }),
    )
}
