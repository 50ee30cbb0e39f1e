//! glTF nodes, with the meshes, instances, skins and cameras that hang on them.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DAffine3, DMat4, DVec3};

use super::accessor::{Accessor, Document};
use super::material::{BySize, Materials};
use super::mesh;
use super::schema::{self, Root, item};
use crate::import::limits::Limit;
use crate::import::problem::{Fault, Within};
use crate::import::reading::Reading;
use crate::import::textures::Textures;
use crate::model::{
    Content, GeometryId, Model, Node, NodeCamera, NodeId, Pose, Skin, SkinId, unit,
};
use crate::{Camera, Projection};

/// Any number of nodes may take one name, and each has a copy.
const MOST_NAME_CHARS: usize = 256;

/// Where a glTF node went in the model.
#[derive(Clone)]
pub(super) struct NodePlaces {
    pub(super) node: NodeId,
    /// The nodes that show its mesh: itself, its instances, or none.
    pub(super) showing: Range<u32>,
}

/// A node in the order of visiting, which has parents first.
struct VisitedNode {
    index: usize,
    parent: Option<usize>,
    /// Nodes outside the scene are kept, since they may be joints, but show nothing.
    in_scene: bool,
    /// Whether it is in the scene, and neither it nor a node above it is hidden.
    shows_mesh: bool,
}

/// Adds every node to the model, and returns where each went.
pub(super) fn read(
    document: &Document<'_>,
    model: &mut Model,
    textures: &mut Textures,
    reading: &mut Reading<'_>,
) -> Result<Vec<NodePlaces>, Fault> {
    let root = document.root;
    reading.spend(Limit::Nodes, root.nodes.len())?;
    let visits = walk(root, reading)?;
    spend_on_instances(&visits, document, reading)?;
    let mut placed = vec![
        NodePlaces {
            node: NodeId(0),
            showing: 0..0
        };
        root.nodes.len()
    ];
    let mut builder = Builder {
        document,
        model,
        reading,
        materials: Materials::new(textures),
        meshes: BySize::default(),
        scales: Vec::new(),
    };
    for visit in visits {
        let parent = visit.parent.map(|parent| placed[parent].node);
        placed[visit.index] = builder.node(&visit, parent).within("node", visit.index)?;
    }
    builder.materials.check_unused(root, builder.reading);
    for (index, source) in root.skins.iter().enumerate() {
        model
            .skins
            .push(skin(source, &placed, document, reading).within("skin", index)?);
    }
    Ok(placed)
}

/// Lists the nodes depth first, the default scene's before the others.
fn walk(root: &Root, reading: &Reading<'_>) -> Result<Vec<VisitedNode>, Fault> {
    let mut parents = vec![None; root.nodes.len()];
    for (index, node) in root.nodes.iter().enumerate() {
        for &child in &node.children {
            item(&root.nodes, "node", child).within("node", index)?;
            if parents[child].replace(index).is_some() {
                return Err(Fault::malformed("it has more than one parent")).within("node", child);
            }
        }
    }
    let has_scene = root.scene.is_some() || !root.scenes.is_empty();
    let scene = if has_scene {
        &item(&root.scenes, "scene", root.scene.unwrap_or(0))?.nodes[..]
    } else {
        &[]
    };
    for &index in scene {
        if item(&parents, "node", index)
            .map_err(|fault| fault.at("scene"))?
            .is_some()
        {
            return Err(Fault::malformed(
                "it is a root of the scene, yet has a parent or is in a cycle",
            ))
            .within("node", index);
        }
    }
    let others = (0..parents.len()).filter(|&index| parents[index].is_none());
    let tops = scene
        .iter()
        .map(|&index| (index, true))
        .chain(others.map(|index| (index, !has_scene)));
    let (mut visits, mut visited, mut stack) = (Vec::new(), vec![false; parents.len()], Vec::new());
    for (top, in_scene) in tops {
        stack.push((top, 1, in_scene));
        while let Some((index, depth, may_show)) = stack.pop() {
            if !std::mem::replace(&mut visited[index], true) {
                reading.allow(Limit::Depth, depth).within("node", index)?;
                let visibility = &root.nodes[index].extensions.visibility;
                let shows_mesh = may_show && visibility.visible.unwrap_or(true);
                visits.push(VisitedNode {
                    index,
                    parent: parents[index],
                    in_scene,
                    shows_mesh,
                });
                stack.extend(
                    root.nodes[index]
                        .children
                        .iter()
                        .rev()
                        .map(|&child| (child, depth + 1, shows_mesh)),
                );
            }
        }
    }
    match visited.iter().position(|&visited| !visited) {
        Some(index) => Err(Fault::malformed("its parents form a cycle")).within("node", index),
        None => Ok(visits),
    }
}

/// Counts all that the scene shows before any of it is read.
fn spend_on_instances(
    visits: &[VisitedNode],
    document: &Document<'_>,
    reading: &mut Reading<'_>,
) -> Result<(), Fault> {
    let mut counts = HashMap::new();
    let mut spend = |node: &schema::Node| {
        let Some(index) = node.mesh else {
            return Ok(());
        };
        let primitives = &item(&document.root.meshes, "mesh", index)?.primitives;
        let count = match counts.get(&index) {
            Some(&count) => count,
            None => mesh::primitive_count(primitives, document).within("mesh", index)?,
        };
        counts.insert(index, count);
        let instances = Instances::open(node, document)?.map(|instances| instances.count);
        reading.spend(Limit::Nodes, instances.unwrap_or(0))?;
        reading.spend(
            Limit::Primitives,
            count.saturating_mul(instances.unwrap_or(1).max(1)),
        )
    };
    let mut shown = visits.iter().filter(|visit| visit.shows_mesh);
    shown.try_for_each(|visit| spend(&document.root.nodes[visit.index]).within("node", visit.index))
}

struct Builder<'a, 'r> {
    document: &'a Document<'a>,
    model: &'a mut Model,
    reading: &'a mut Reading<'r>,
    materials: Materials<'a>,
    meshes: BySize<usize, GeometryId>,
    /// For each of the model's nodes, the factor by which it and those above it change lengths.
    scales: Vec<f64>,
}

impl Builder<'_, '_> {
    fn add_node(&mut self, node: Node) -> NodeId {
        let above = node.parent.map_or(1.0, |it| self.scales[it.0 as usize]);
        let volume = node.matrix.matrix3.determinant() * node.pose.scale.element_product();
        self.scales.push(above * volume.abs().cbrt());
        self.model.add_node(node)
    }

    fn node(&mut self, visit: &VisitedNode, parent: Option<NodeId>) -> Result<NodePlaces, Fault> {
        let root = self.document.root;
        let source = &root.nodes[visit.index];
        let pose = pose(
            source.translation,
            source.rotation,
            source.scale.unwrap_or([1.0; 3]),
        );
        let matrix = source.matrix.as_deref().map_or(DAffine3::IDENTITY, affine);
        let mesh = source.mesh.and_then(|index| root.meshes.get(index));
        let name = mesh
            .filter(|_| source.name.is_empty())
            .map_or(&source.name, |it| &it.name);
        let node = self.add_node(Node {
            name: name.chars().take(MOST_NAME_CHARS).collect(),
            parent,
            pose,
            matrix,
            ..Node::default()
        });
        if let Some(index) = source.camera.filter(|_| visit.in_scene) {
            let lens = item(&root.cameras, "camera", index)?;
            let name = if lens.name.is_empty() {
                &source.name
            } else {
                &lens.name
            };
            if let Some(camera) = self
                .reading
                .optional(camera(lens).within("camera", index))?
            {
                self.model.cameras.push(NodeCamera {
                    name: name.chars().take(MOST_NAME_CHARS).collect(),
                    node,
                    camera,
                });
            }
        }
        let Some(index) = source.mesh.filter(|_| visit.shows_mesh) else {
            return Ok(NodePlaces {
                node,
                showing: 0..0,
            });
        };
        let skin = source
            .skin
            .map(|skin| item(&root.skins, "skin", skin).map(|_| SkinId(skin as u32)))
            .transpose()?;
        let weights = if source.weights.is_empty() {
            &root.meshes[index].weights
        } else {
            &source.weights
        };
        let showing = match Instances::open(source, self.document)? {
            None => node.0..node.0 + 1,
            Some(instances) => {
                for pose in (0..instances.count).map(|instance| instances.pose(instance)) {
                    self.add_node(Node {
                        parent: Some(node),
                        pose,
                        ..Node::default()
                    });
                }
                node.0 + 1..self.model.nodes.len() as u32
            }
        };
        // Each instance keeps its own weights, and a matrix for each joint.
        let joints = source.skin.map_or(0, |skin| root.skins[skin].joints.len());
        let values = (weights.len() + 12 * joints).saturating_mul(showing.len());
        self.reading.spend(Limit::AnimationValues, values)?;
        for shown in showing.clone() {
            let geometry = self.geometry(index, self.scales[shown as usize]);
            let content = Content::Geometry(geometry.within("mesh", index)?);
            let shown = &mut self.model.nodes[shown as usize];
            (shown.content, shown.skin) = (content, skin);
            shown.pose.weights.clone_from(weights);
        }
        Ok(NodePlaces { node, showing })
    }

    fn geometry(&mut self, index: usize, scale: f64) -> Result<GeometryId, Fault> {
        if let Some(id) = self.meshes.get(index, scale) {
            return Ok(id);
        }
        let primitives = &self.document.root.meshes[index].primitives;
        let materials = primitives.iter().map(|it| {
            self.materials
                .get(it, scale, self.document, self.model, self.reading)
        });
        let materials: Vec<_> = materials.collect::<Result<_, _>>()?;
        let id =
            self.model
                .add_geometry(mesh::read(index, &materials, self.document, self.reading)?);
        let has_volume = materials.iter().any(|it| it.has_volume);
        self.meshes.insert(index, has_volume.then_some(scale), id);
        Ok(id)
    }
}

/// The poses of `EXT_mesh_gpu_instancing`.
struct Instances<'a> {
    count: usize,
    translations: Option<Accessor<'a>>,
    rotations: Option<Accessor<'a>>,
    scales: Option<Accessor<'a>>,
}

impl<'a> Instances<'a> {
    fn open(node: &schema::Node, document: &'a Document<'_>) -> Result<Option<Self>, Fault> {
        let Some(schema::Instancing { attributes }) = &node.extensions.instancing else {
            return Ok(None);
        };
        let counts = attributes
            .values()
            .filter_map(|&index| document.root.accessors.get(index)?.count);
        let count = counts.max().unwrap_or(1);
        let open = |name, kind| mesh::attribute(attributes, name, &[kind], count, document);
        Ok(Some(Self {
            count,
            translations: open("TRANSLATION", "VEC3")?,
            rotations: open("ROTATION", "VEC4")?,
            scales: open("SCALE", "VEC3")?,
        }))
    }

    fn pose(&self, instance: usize) -> Pose {
        pose(
            self.translations
                .as_ref()
                .map_or([0.0; 3], |it| it.get(instance)),
            self.rotations
                .as_ref()
                .map_or([0.0; 4], |it| it.get(instance)),
            self.scales.as_ref().map_or([1.0; 3], |it| it.get(instance)),
        )
    }
}

/// A zero quaternion stands for no rotation.
fn pose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> Pose {
    Pose {
        translation: translation.into(),
        rotation: unit(rotation.into()),
        scale: scale.into(),
        weights: Vec::new(),
    }
}

fn affine(columns: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(columns))
}

fn camera(source: &schema::Camera) -> Result<Camera, Fault> {
    let (projection, near) = match (&source.perspective, &source.orthographic) {
        (Some(lens), _) => (
            Projection::Perspective {
                fov_degrees: lens.yfov.to_degrees(),
            },
            lens.znear,
        ),
        (None, Some(lens)) => (
            Projection::Orthographic {
                height: 2.0 * lens.ymag.abs(),
            },
            lens.znear,
        ),
        (None, None) => {
            return Err(Fault::malformed(
                "it is neither perspective nor orthographic",
            ));
        }
    };
    let camera = Camera::new(DVec3::ZERO, DVec3::NEG_Z, DVec3::Y, projection);
    camera
        .and_then(|camera| camera.with_near(near))
        .map_err(Fault::malformed)
}

fn skin(
    source: &schema::Skin,
    placed: &[NodePlaces],
    document: &Document<'_>,
    reading: &mut Reading<'_>,
) -> Result<Skin, Fault> {
    let count = source.joints.len();
    reading.spend(Limit::AnimationValues, count.saturating_mul(32))?;
    let matrices = source
        .inverse_bind_matrices
        .map(|index| document.accessor(index, &["MAT4"])?.at_least(count));
    let matrices = matrices.transpose()?;
    let joints = source.joints.iter().enumerate().map(|(joint, &node)| {
        let inverse_bind = matrices
            .as_ref()
            .map_or(DAffine3::IDENTITY, |it| affine(&it.get(joint)));
        Ok((item(placed, "node", node)?.node, inverse_bind))
    });
    Ok(Skin {
        joints: joints.collect::<Result<_, Fault>>()?,
    })
}
