use bsp_geom::glam::DVec3;
use bsp_geom::internals::RayDepth;
use bsp_geom::{PrimitiveId, Ray, View, Weights};

use crate::Tree;

/// Where a ray meets a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The polygon.
    pub primitive: PrimitiveId,
    /// How far along the ray.
    pub distance: f64,
    /// How uncertain `distance` is. Hits that are closer together than this coincide.
    pub margin: f64,
    /// The point, in the tree's space.
    pub position: DVec3,
    /// How to interpolate the polygon's attributes there.
    pub weights: Weights,
}

impl Tree {
    /// The nearest polygon on a ray, from either side: the one that painting leaves on top.
    /// Segments and points have no area to hit.
    ///
    /// ```
    /// # use bsp_tree::{Ray, Tree};
    /// # let positions = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
    /// # let tree = Tree::from_triangles(&positions, &[0, 1, 2])?;
    /// let hit = tree.pick(&Ray::new([1.0, 1.0, 5.0], [0.0, 0.0, -1.0])?).unwrap();
    /// assert_eq!((hit.primitive.0, hit.distance), (0, 5.0));
    /// # Ok::<(), bsp_tree::Error>(())
    /// ```
    pub fn pick(&self, ray: &Ray) -> Option<Hit> {
        let mut fragments = self.front_to_back(View::direction(ray.direction()).ok()?);
        let mut nearest: Option<Hit> = None;
        loop {
            let limit = nearest.map_or(f64::INFINITY, |hit| hit.distance + 2.0 * hit.margin);
            let is_missed = |branch| ray.enter(&self.bounds(branch)).is_none_or(|at| at > limit);
            let Some(fragment) = fragments.next_skipping(is_missed) else {
                return nearest;
            };
            // The whole source is tested, so that a ray cannot slip through a cut.
            let source = fragment.source();
            let Some((distance, plane)) =
                ray.hit(source).and_then(|at| Some((at, source.plane()?)))
            else {
                continue;
            };
            let depth = RayDepth::of_polygon(distance, ray.direction(), &plane, source.tolerance());
            let covers = |top: Hit| {
                let (distance, margin) = (top.distance, top.margin);
                depth.covers(
                    RayDepth { distance, margin },
                    source.primitive() > top.primitive,
                )
            };
            if nearest.is_none_or(covers) {
                nearest = Some(Hit {
                    primitive: source.primitive(),
                    distance,
                    margin: depth.margin,
                    position: ray.at(distance),
                    weights: source.weights(ray.at(distance)),
                });
            }
        }
    }
}
