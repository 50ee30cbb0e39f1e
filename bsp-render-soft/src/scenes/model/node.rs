//! The hierarchy of a model: nodes, what they show and how they stand.

use bsp_geom::MaterialId;
use glam::{DAffine3, DQuat, DVec3};

use crate::Camera;

/// A place in [`Model::geometries`](super::Model::geometries).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeometryId(pub u32);

/// A place in [`Model::nodes`](super::Model::nodes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

/// A place in [`Model::skins`](super::Model::skins).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SkinId(pub u32);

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

/// The joints of a skeleton, which a geometry's [`Influence`](super::Influence)s index.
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
