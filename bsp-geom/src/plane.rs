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
    #[inline]
    pub fn of_polygon(corners: impl Iterator<Item = DVec3> + Clone) -> Option<Self> {
        let first = corners.clone().next()?;
        let mut normal = area_vector(corners.clone());
        let spokes = corners.map(|corner| corner - first);
        let longest = spokes.fold(DVec3::ZERO, |longest, spoke| {
            if spoke.length_squared() > longest.length_squared() {
                spoke
            } else {
                longest
            }
        });
        // A sliver's cross product cancels to noise. Any plane through its long axis holds it, so
        // remove the part of the noise that would tilt the plane off that axis.
        let squared = longest.length_squared();
        if normal.length_squared() < 1e-8 * squared * squared {
            let along = unit(longest)?;
            for _ in 0..2 {
                normal -= along * along.dot(normal);
            }
        }
        Self::through(first, normal)
    }

    /// The signed distance, positive in front.
    #[inline]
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

/// Normal to a polygon, and as long as twice its area.
#[inline]
pub(crate) fn area_vector(mut corners: impl Iterator<Item = DVec3>) -> DVec3 {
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
