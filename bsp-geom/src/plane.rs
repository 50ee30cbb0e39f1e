use glam::{DAffine3, DVec3};

use crate::Position;
use crate::position::unit;

/// The points `p` with `normal · p = offset`. The normal points to the *front*.
///
/// ```
/// let floor = bsp_geom::Plane::through([0.0, 1.0, 0.0], [0.0, 5.0, 0.0]).unwrap();
/// assert_eq!(floor.distance([7.0, 3.0, 7.0].into()), 2.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Distances come in multiples of its length, which the constructors make 1.
    pub normal: DVec3,
    /// `normal · p` for any point `p` on the plane.
    pub offset: f64,
}

impl Plane {
    /// The plane through a point, or `None` if the normal is zero or either is not finite.
    #[inline]
    pub fn through(point: impl Position, normal: impl Position) -> Option<Self> {
        let normal = unit(normal.to_dvec3())?;
        let offset = normal.dot(point.to_dvec3());
        offset.is_finite().then_some(Self { normal, offset })
    }

    /// The plane where coordinate `axis` (0, 1 or 2) equals `offset`, facing up that axis.
    #[inline]
    pub fn on_axis(axis: usize, offset: f64) -> Self {
        Self {
            normal: DVec3::AXES[axis],
            offset,
        }
    }

    /// The plane of a flat polygon, from whose front the corners run counter-clockwise, or `None`
    /// if it has no area.
    #[inline(always)]
    pub fn of_polygon(corners: impl Iterator<Item = DVec3> + Clone) -> Option<Self> {
        let first = corners.clone().next()?;
        let mut normal = area_vector(corners.clone());
        let spokes = corners.map(|corner| corner - first);
        let longer = |most: f64, next: f64| if next > most { next } else { most };
        let squared = spokes.clone().map(DVec3::length_squared).fold(0.0, longer);
        // A sliver's cross product cancels to noise. Any plane through its long axis holds it, so
        // remove the part of the noise that would tilt the plane off that axis.
        if normal.length_squared() < 1e-8 * squared * squared {
            let along = unit(spokes.clone().find(|it| it.length_squared() == squared)?)?;
            for _ in 0..2 {
                normal -= along * along.dot(normal);
            }
        }
        Self::through(first, normal)
    }

    /// The signed distance, positive in front.
    #[inline(always)]
    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// This plane as seen from the space that `to_world` maps from.
    ///
    /// The normal is left unscaled, so that distances are still measured in world units.
    #[inline]
    #[must_use]
    pub fn to_local(&self, to_world: &DAffine3) -> Self {
        Self {
            normal: to_world.matrix3.transpose() * self.normal,
            offset: self.offset - self.normal.dot(to_world.translation),
        }
    }

    /// The same plane with a unit normal, or `None` if it has no normal.
    #[inline]
    pub fn normalized(&self) -> Option<Self> {
        let normal = unit(self.normal)?;
        Some(Self {
            normal,
            offset: self.offset / normal.dot(self.normal),
        })
    }
}

/// The vector that is normal to a polygon, and as long as twice its area. From where it points, the
/// corners run counter-clockwise.
///
/// ```
/// use bsp_geom::{area_vector, glam::DVec3};
///
/// assert_eq!(area_vector([DVec3::ZERO, DVec3::X, DVec3::Y]), DVec3::Z);
/// ```
#[inline(always)]
pub fn area_vector(corners: impl IntoIterator<Item = DVec3>) -> DVec3 {
    let mut corners = corners.into_iter();
    let (Some(first), Some(second)) = (corners.next(), corners.next()) else {
        return DVec3::ZERO;
    };
    let (mut sum, mut spoke) = (DVec3::ZERO, second - first);
    for corner in corners {
        sum += spoke.cross(corner - first);
        spoke = corner - first;
    }
    sum
}
