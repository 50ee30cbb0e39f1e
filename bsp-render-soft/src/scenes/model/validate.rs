//! The one check that a model's parts fit together. What plays a model indexes freely after it.

use super::{Content, Geometry, Model, Node, NodeId};

/// Why a model cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// One item contradicts the rest.
    #[error("{item}: {cause}")]
    Inconsistent {
        /// Which, such as `node 3`.
        item: String,
        /// What is wrong with it.
        cause: &'static str,
    },
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, cause: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(cause) }
}

/// Checks each item, and names the first that fails.
fn each<T>(
    name: &str,
    items: &[T],
    check: impl Fn(usize, &T) -> Verdict,
) -> Result<(), ModelError> {
    items.iter().enumerate().try_for_each(|(index, item)| {
        check(index, item).map_err(|cause| ModelError::Inconsistent {
            item: format!("{name} {index}"),
            cause,
        })
    })
}

impl Model {
    /// Checks that every id names something, that lists agree in length and that transforms are
    /// finite. Positions need not be: primitives that use such positions are skipped.
    ///
    /// # Errors
    /// Names the first item at fault.
    pub fn validate(&self) -> Result<(), ModelError> {
        let exists = |node: NodeId| {
            require(
                (node.0 as usize) < self.nodes.len(),
                "its node does not exist",
            )
        };
        let joints_needed: Vec<usize> = self.geometries.iter().map(joints_needed).collect();
        each("geometry", &self.geometries, |_, geometry| {
            self.check_geometry(geometry)
        })?;
        each("node", &self.nodes, |index, node| {
            self.check_node(index, node, &joints_needed)
        })?;
        each("camera", &self.cameras, |_, camera| exists(camera.node))?;
        each("skin", &self.skins, |_, skin| {
            skin.joints.iter().try_for_each(|&(node, _)| exists(node))
        })?;
        for (index, animation) in self.animations.iter().enumerate() {
            each(
                &format!("animation {index}, channel"),
                &animation.channels,
                |_, channel| channel.fault().map_or(exists(channel.node), Err),
            )?;
        }
        Ok(())
    }

    fn check_geometry(&self, geometry: &Geometry) -> Verdict {
        let count = geometry.positions.len();
        let targets = geometry.morph_targets.iter();
        let mut lengths = [
            geometry.normals.len(),
            geometry.colors.len(),
            geometry.uvs.len(),
        ]
        .into_iter()
        .chain(targets.flat_map(|target| [target.positions.len(), target.normals.len()]))
        .chain(geometry.influences.iter().map(Vec::len));
        require(
            lengths.all(|length| length == 0 || length == count),
            "an attribute does not have one entry per position",
        )?;
        geometry.primitives().try_for_each(|primitive| {
            let in_range = primitive
                .vertices
                .iter()
                .all(|&vertex| (vertex as usize) < count);
            require(in_range, "a primitive's vertex does not exist")?;
            let material = primitive.material.0 as usize;
            require(
                material < self.materials.len(),
                "a primitive's material does not exist",
            )
        })
    }

    fn check_node(&self, index: usize, node: &Node, joints_needed: &[usize]) -> Verdict {
        let follows_parent = node.parent.is_none_or(|parent| (parent.0 as usize) < index);
        require(follows_parent, "it does not come after its parent")?;
        require(
            (node.matrix * node.pose.affine()).is_finite(),
            "its transform is not finite",
        )?;
        match node.content {
            Content::Empty => Ok(()),
            Content::Particle(material) => require(
                (material.0 as usize) < self.materials.len(),
                "its material does not exist",
            ),
            Content::Geometry(id) => {
                let needed = joints_needed
                    .get(id.0 as usize)
                    .ok_or("its geometry does not exist")?;
                let Some(skin) = node.skin else { return Ok(()) };
                let skin = self
                    .skins
                    .get(skin.0 as usize)
                    .ok_or("its skin does not exist")?;
                require(
                    *needed <= skin.joints.len(),
                    "a vertex's joint is not in its skin",
                )
            }
        }
    }
}

/// One more than the highest joint that has a share in some vertex.
fn joints_needed(geometry: &Geometry) -> usize {
    let influences = geometry.influences.iter().flatten();
    let shares =
        influences.flat_map(|influence| influence.joints.into_iter().zip(influence.weights));
    let used = shares.filter(|&(_, weight)| weight != 0.0);
    used.map(|(joint, _)| usize::from(joint) + 1)
        .max()
        .unwrap_or(0)
}
