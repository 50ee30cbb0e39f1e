//! A scene as plain data, read from a file or built in code.

mod animation;
mod geometry;
mod node;
mod parts;
mod smooth;
mod validate;
pub(crate) mod winding;

use bsp_geom::MaterialId;

pub use animation::{Animation, Channel, Interpolation, Property};
pub use geometry::{Geometry, Influence, MorphTarget, Primitive};
pub use node::{Content, GeometryId, Node, NodeCamera, NodeId, Pose, Skin, SkinId};
pub use parts::{Part, Restyle};
pub use validate::ModelError;

#[cfg(feature = "import")]
pub(crate) use animation::unit;

use crate::{Camera, Material};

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
