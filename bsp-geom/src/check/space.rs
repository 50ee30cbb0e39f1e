//! The bound of the promise, and the space in which the checker measures.
//!
//! The checker centres the scene and stretches each axis until the largest bound along it is 1.
//! Order along a ray is the same there as in the world, however squashed or far away the scene.

use glam::{DAffine3, DVec3};

use super::bvh::Bounds;
use super::source::CheckedMesh;
use crate::{Precision, View};

/// No vertex moves farther than this: the diagonal of the unit bound, rounded up.
pub(super) const RADIUS: f64 = 2.0;

/// Things closer than this are taken to meet exactly. It covers the checker's own rounding.
pub(super) const EXACT: f64 = 1.0 / (1 << 26) as f64;

/// How far each coordinate of geometry within `bounds` may move.
fn bound(bounds: Bounds, precision: Precision) -> DVec3 {
    if !bounds.min.cmple(bounds.max).all() {
        return DVec3::ZERO;
    }
    let magnitude = bounds.min.abs().max(bounds.max.abs());
    let rounding = magnitude.map(|along| 4.0 * precision.rounding(along));
    (bounds.max - bounds.min) / f64::from(1 << 21) + rounding.max(magnitude / (1_u64 << 46) as f64)
}

/// How far a vertex may move along each axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct AxisBound(DVec3);

impl AxisBound {
    /// The most that an allowed movement can change `direction.dot(vertex)`.
    pub(super) fn along(&self, direction: DVec3) -> f64 {
        self.0.dot(direction.abs())
    }
}

pub(super) struct Space {
    centre: DVec3,
    scale: DVec3,
    /// One for each source.
    pub(super) movements: Vec<AxisBound>,
    /// Whether the scene has a size, and every source may move by half of it or more.
    pub(super) is_all_rounding: bool,
}

impl Space {
    pub(super) fn new(sources: &[CheckedMesh<'_>]) -> Self {
        let vertices = sources.iter().flat_map(|source| {
            let elements = source.mesh.elements();
            elements.flat_map(|element| source.world_corners(element))
        });
        let scene = Bounds::around(vertices);
        let is_plain = matches!(sources, [only] if only.transform.affine() == DAffine3::IDENTITY);
        let in_world = |CheckedMesh { mesh, transform }: &CheckedMesh<'_>| {
            let own = Bounds::around(mesh.elements().flat_map(|element| element.positions()));
            let carried = transform.affine().matrix3.abs() * bound(own, mesh.precision());
            if is_plain {
                carried
            } else {
                carried + bound(scene, transform.precision())
            }
        };
        let bounds: Vec<_> = sources.iter().map(in_world).collect();

        let largest = bounds.iter().copied().fold(DVec3::ZERO, DVec3::max);
        // Along an axis where every coordinate is zero, any unit will do.
        let usable = |unit: f64, spare: f64| if unit.is_normal() { unit } else { spare };
        let spare = usable(largest.max_element(), 1.0);
        let scale = largest.map(|unit| 1.0 / usable(unit, spare));
        let movement = |&bound: &DVec3| AxisBound((bound * scale).max(DVec3::splat(EXACT)));
        let centre = Some(scene.centre()).filter(|centre| centre.is_finite());
        let size = scene.max - scene.min;
        let mut drawn =
            (sources.iter().zip(&bounds)).filter(|(it, _)| it.mesh.elements().len() > 0);
        Self {
            is_all_rounding: size != DVec3::ZERO
                && drawn.all(|(_, &bound)| size.cmple(2.0 * bound).all()),
            centre: centre.unwrap_or_default(),
            scale,
            movements: bounds.iter().map(movement).collect(),
        }
    }

    pub(super) fn point(&self, world: DVec3) -> DVec3 {
        (world - self.centre) * self.scale
    }

    pub(super) fn vector(&self, world: DVec3) -> DVec3 {
        world * self.scale
    }

    pub(super) fn sight(&self, view: View) -> LocalView {
        match view.eye_point() {
            Some(eye) => LocalView::From(self.point(eye)),
            None => LocalView::Along(unit(view.ray_direction(DVec3::ZERO) * self.scale)),
        }
    }

    pub(super) fn to_world(&self, point: DVec3) -> DVec3 {
        point / self.scale + self.centre
    }
}

/// Normalises a vector whose squared length may overflow. A zero vector gives NaN.
fn unit(vector: DVec3) -> DVec3 {
    let shrunk = vector / vector.abs().max_element();
    shrunk / shrunk.length()
}

/// A view, in the checker's space.
#[derive(Clone, Copy, Debug)]
pub(super) enum LocalView {
    From(DVec3),
    Along(DVec3),
}

impl LocalView {
    /// The unit direction of the ray through `point`, and how far that ray has come.
    pub(super) fn through(self, point: DVec3) -> (DVec3, f64) {
        match self {
            Self::From(eye) => {
                let direction = unit(point - eye);
                (direction, direction.dot(point - eye))
            }
            Self::Along(direction) => (direction, f64::INFINITY),
        }
    }

    /// How much a movement of the point or segment `mark` is magnified on the rays through it,
    /// as far out as `others`. Infinite if the mark may touch the eye.
    pub(super) fn leverage(self, mark: &[DVec3], others: &[DVec3]) -> f64 {
        let Self::From(eye) = self else { return 1.0 };
        let (start, edge) = (mark[0], mark[mark.len() - 1] - mark[0]);
        let along = (eye - start).dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE);
        let nearest = eye.distance(start + edge * along.clamp(0.0, 1.0));
        let farthest = others.iter().map(|&p| eye.distance(p)).fold(0.0, f64::max);
        (farthest + RADIUS) / (nearest - RADIUS).max(0.0)
    }
}
