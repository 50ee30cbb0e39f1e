//! A scene as plain data, read from a file or built in code.

mod animation;
mod geometry;
mod smooth;
mod validate;

use bsp_geom::MaterialId;
use glam::{DAffine3, DQuat, DVec3};

pub use animation::{Animation, Channel, Interpolation, Property};
pub use geometry::{Geometry, Influence, MorphTarget, Primitive};
pub use validate::ModelError;

#[cfg(feature = "import")]
pub(crate) use animation::unit;

use crate::{Camera, Material};

/// A place in [`Model::geometries`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeometryId(pub u32);

/// A place in [`Model::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

/// A place in [`Model::skins`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SkinId(pub u32);

/// Geometry, its looks, its arrangement and its motion. Only what a node shows is drawn.
///
/// ```
/// use bsp_geom::{glam::DVec3, shapes};
/// use bsp_render_soft::model::{Channel, Geometry, Model, Node};
/// use bsp_render_soft::{Color, Material};
///
/// let mut model = Model::default();
/// let glass = model.add_material(Material::new(Color::rgba(0.2, 0.5, 1.0, 0.4)));
/// let ball = model.add_geometry(Geometry::from_shape(&shapes::sphere(1.0, 24, 12), glass));
/// model.add_node(Node::showing(ball));
/// let moon = model.add_node(Node::showing(ball).scaled(DVec3::splat(0.3)));
/// model.animate(Channel::translation(moon, [(0.0, DVec3::NEG_X), (2.0, DVec3::X)]));
/// model.validate()?;
/// # Ok::<(), bsp_render_soft::model::ModelError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// What the material ids of primitives and particles index.
    pub materials: Vec<Material>,
    /// Shapes, each of which any number of nodes may show.
    pub geometries: Vec<Geometry>,
    /// The hierarchy, every parent before its children.
    pub nodes: Vec<Node>,
    /// Skeletons that bend geometry.
    pub skins: Vec<Skin>,
    /// Ways in which the nodes can move.
    pub animations: Vec<Animation>,
    /// Cameras that nodes carry.
    pub cameras: Vec<NodeCamera>,
    /// The view to take when the user names none, in place of one that frames everything.
    pub default_camera: Option<Camera>,
}

/// A space within its parent's, and what stands in it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Node {
    /// A label for output formats that have one. It may be empty, and need not be unique.
    pub name: String,
    /// The node that carries this one.
    pub parent: Option<NodeId>,
    /// What it shows.
    pub content: Content,
    /// How it stands wherever no animation says otherwise.
    pub pose: Pose,
    /// A fixed transform between the pose and the parent's space.
    pub matrix: DAffine3,
    /// The skeleton that places its geometry in the world, in place of its own transform.
    pub skin: Option<SkinId>,
}

/// What a node shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Content {
    /// Nothing: it is a group, a joint or a camera's mount.
    #[default]
    Empty,
    /// An instance of a geometry.
    Geometry(GeometryId),
    /// One point at its origin, in the material's point style. It is cheaper to move than geometry.
    Particle(MaterialId),
}

/// The part of a node that can be animated. Scale applies first, then rotation, then translation.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    /// Where its origin is.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// A factor per axis. A negative product mirrors, and a zero hides.
    pub scale: DVec3,
    /// How much of each morph target is blended in. Missing ones count as zero.
    pub weights: Vec<f64>,
}

/// The joints of a skeleton, which a geometry's [`Influence`]s index.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// Each joint's node, and the transform from the geometry's space to that node's at rest.
    pub joints: Vec<(NodeId, DAffine3)>,
}

/// A camera that moves with a node.
#[derive(Clone, Debug)]
pub struct NodeCamera {
    /// What a user picks it by.
    pub name: String,
    /// What carries it.
    pub node: NodeId,
    /// In the node's space.
    pub camera: Camera,
}

impl Model {
    /// Appends a material.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        MaterialId(append(&mut self.materials, material))
    }

    /// Appends a geometry, which no node shows yet.
    pub fn add_geometry(&mut self, geometry: Geometry) -> GeometryId {
        GeometryId(append(&mut self.geometries, geometry))
    }

    /// Appends a node.
    pub fn add_node(&mut self, node: Node) -> NodeId {
        NodeId(append(&mut self.nodes, node))
    }

    /// Appends a geometry and a node that shows it where it is.
    pub fn show(&mut self, geometry: Geometry) -> NodeId {
        let geometry = self.add_geometry(geometry);
        self.add_node(Node::showing(geometry))
    }

    /// Appends a channel to the first animation, which is created if there is none.
    pub fn animate(&mut self, channel: Channel) {
        if self.animations.is_empty() {
            self.animations.push(Animation::default());
        }
        self.animations[0].channels.push(channel);
    }

    /// Triangles, segments and points over all nodes, a polygon of n corners counting n - 2.
    pub fn primitive_count(&self) -> usize {
        let counts: Vec<usize> = self
            .geometries
            .iter()
            .map(Geometry::primitive_count)
            .collect();
        let shown = self.nodes.iter().map(|node| match node.content {
            Content::Empty => 0,
            Content::Geometry(id) => counts.get(id.0 as usize).copied().unwrap_or(0),
            Content::Particle(_) => 1,
        });
        shown.fold(0, usize::saturating_add)
    }
}

fn append<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}

impl Node {
    /// A root node that shows `geometry`.
    pub fn showing(geometry: GeometryId) -> Self {
        Self {
            content: Content::Geometry(geometry),
            ..Self::default()
        }
    }

    /// A root node that is a particle.
    pub fn particle(material: MaterialId) -> Self {
        Self {
            content: Content::Particle(material),
            ..Self::default()
        }
    }

    /// The same node, carried by `parent`.
    #[must_use]
    pub fn child_of(mut self, parent: NodeId) -> Self {
        self.parent = Some(parent);
        self
    }

    /// The same node, with this translation.
    #[must_use]
    pub fn at(mut self, translation: impl Into<DVec3>) -> Self {
        self.pose.translation = translation.into();
        self
    }

    /// The same node, with this rotation.
    #[must_use]
    pub fn rotated(mut self, rotation: DQuat) -> Self {
        self.pose.rotation = rotation;
        self
    }

    /// The same node, with this scale.
    #[must_use]
    pub fn scaled(mut self, scale: impl Into<DVec3>) -> Self {
        self.pose.scale = scale.into();
        self
    }
}

impl Pose {
    /// The transform that it stands for.
    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self {
            translation: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            scale: DVec3::ONE,
            weights: Vec::new(),
        }
    }
}
