//! Morphing and skinning.

use std::borrow::Cow;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::playback::Playback;
use crate::model::{Geometry, Model};

/// All that decides the shape of a node's geometry at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Deformation {
    weights: Vec<f64>,
    /// From the geometry's space to the world's, by way of each joint.
    joints: Vec<DAffine3>,
}

/// The positions and normals of a geometry, as they are or as something has moved them.
pub(super) struct Vertices<'a> {
    pub(super) positions: Cow<'a, [DVec3]>,
    pub(super) normals: Cow<'a, [[f32; 3]]>,
}

impl Deformation {
    pub(super) fn of(model: &Model, playback: &Playback, node: usize) -> Self {
        let joints = model.nodes[node]
            .skin
            .iter()
            .flat_map(|skin| &model.skins[skin.0 as usize].joints);
        Self {
            weights: playback.poses[node].weights.clone(),
            joints: joints
                .map(|(joint, bind)| playback.world[joint.0 as usize] * *bind)
                .collect(),
        }
    }

    /// Whether it leaves every geometry as it is.
    pub(super) fn is_none(&self) -> bool {
        self.joints.is_empty() && self.weights.iter().all(|&weight| weight == 0.0)
    }

    pub(super) fn apply<'a>(&self, geometry: &'a Geometry) -> Vertices<'a> {
        let mut vertices = Vertices {
            positions: Cow::Borrowed(&geometry.positions),
            normals: Cow::Borrowed(&geometry.normals),
        };
        let targets = geometry.morph_targets.iter().zip(&self.weights);
        for (target, &weight) in targets.filter(|&(_, &weight)| weight != 0.0) {
            for (position, &offset) in vertices
                .positions
                .to_mut()
                .iter_mut()
                .zip(&target.positions)
            {
                *position += Vec3::from(offset).as_dvec3() * weight;
            }
            for (normal, &offset) in vertices.normals.to_mut().iter_mut().zip(&target.normals) {
                *normal = (Vec3::from(*normal) + Vec3::from(offset) * weight as f32).into();
            }
        }
        if !self.joints.is_empty() {
            let (positions, normals) = (vertices.positions.to_mut(), vertices.normals.to_mut());
            for (vertex, position) in positions.iter_mut().enumerate() {
                let Some(blend) = self.blend(geometry, vertex) else {
                    continue;
                };
                *position = blend.transform_point3(*position);
                if let Some(normal) = normals.get_mut(vertex) {
                    *normal = NormalMatrix::of(&blend).apply(*normal).into();
                }
            }
        }
        vertices
    }

    /// The weighted mean of a vertex's joints, if any has a share in it.
    fn blend(&self, geometry: &Geometry, vertex: usize) -> Option<DAffine3> {
        let influences = geometry.influences.iter().filter_map(|set| set.get(vertex));
        let shares = influences.flat_map(|it| it.joints.into_iter().zip(it.weights.map(f64::from)));
        let (mut sum, mut total) = (DAffine3::ZERO, 0.0);
        for (joint, weight) in shares.filter(|&(_, weight)| weight != 0.0) {
            let joint = &self.joints[usize::from(joint)];
            sum.matrix3 += joint.matrix3 * weight;
            sum.translation += joint.translation * weight;
            total += weight;
        }
        (total != 0.0)
            .then(|| DAffine3::from_mat3_translation(sum.matrix3 / total, sum.translation / total))
    }
}

impl Vertices<'_> {
    /// The identity leaves every bit as it was.
    pub(super) fn transformed(mut self, affine: &DAffine3) -> Self {
        if *affine != DAffine3::IDENTITY {
            let matrix = NormalMatrix::of(affine);
            self.positions
                .to_mut()
                .iter_mut()
                .for_each(|it| *it = affine.transform_point3(*it));
            self.normals
                .to_mut()
                .iter_mut()
                .for_each(|it| *it = matrix.apply(*it).into());
        }
        self
    }
}

/// Takes normals through a transform, so that they stay upright on their surface and on its outside.
#[derive(Clone, Copy, Debug)]
pub(super) struct NormalMatrix(DMat3);

impl NormalMatrix {
    pub(super) fn of(affine: &DAffine3) -> Self {
        // The cofactors are the inverse transpose up to a factor, and exist for a flattening too.
        let DMat3 {
            x_axis: x,
            y_axis: y,
            z_axis: z,
        } = affine.matrix3;
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        Self(if affine.matrix3.determinant() < 0.0 {
            -cofactors
        } else {
            cofactors
        })
    }

    /// A unit normal, or zero for none.
    pub(super) fn apply(&self, normal: [f32; 3]) -> Vec3 {
        (self.0 * Vec3::from(normal).as_dvec3())
            .normalize_or_zero()
            .as_vec3()
    }
}
