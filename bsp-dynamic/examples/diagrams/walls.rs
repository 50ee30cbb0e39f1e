//! Walls that stand on the page. Their coordinates are the page's pixels, and z is their height.

use bsp_dynamic::geom::MeshBuilder;
use bsp_dynamic::geom::glam::{DVec2, DVec3};
use bsp_dynamic::{Tree, View};

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A wall, or a fragment of one, by its ends.
pub(crate) type Wall = [DVec2; 2];

/// The tree of some walls, each of which is one primitive.
pub(crate) fn tree_of(walls: &[Wall]) -> Result<Tree> {
    let quad = |&[a, b]: &Wall| [a.extend(-5.0), b.extend(-5.0), b.extend(5.0), a.extend(5.0)];
    let positions: Vec<DVec3> = walls.iter().flat_map(quad).collect();
    let mut mesh = MeshBuilder::new(&positions);
    for first in (0..positions.len() as u32).step_by(4) {
        mesh.polygon(&[first, first + 1, first + 2, first + 3])?;
    }
    Ok(Tree::new(mesh.build())?)
}

/// The walls around a polygon.
pub(crate) fn ring(corners: &[[f64; 2]]) -> Vec<Wall> {
    let corner = |k: usize| DVec2::from(corners[k % corners.len()]);
    (0..corners.len())
        .map(|k| [corner(k), corner(k + 1)])
        .collect()
}

pub(crate) fn view_from(eye: DVec2) -> Result<View> {
    Ok(View::eye(eye.extend(0.0))?)
}

/// A fragment's corners, seen from above. The left end comes first.
pub(crate) fn from_above(corners: impl Iterator<Item = DVec3>) -> Wall {
    let mut points: Vec<DVec2> = corners.map(DVec3::truncate).collect();
    let key = |point: &DVec2| point.x + 0.01 * point.y;
    points.sort_by(|a, b| key(a).total_cmp(&key(b)));
    [points[0], points[points.len() - 1]]
}

/// The ends of `fragment` that are no ends of `walls`, and so were made by cuts.
pub(crate) fn cuts(fragment: Wall, walls: &[Wall]) -> impl Iterator<Item = DVec2> {
    let is_new = |end: &DVec2| {
        walls
            .as_flattened()
            .iter()
            .all(|it| it.distance(*end) > 0.01)
    };
    fragment.into_iter().filter(is_new)
}

/// How far along the ray from `eye` through `target` a wall is, if the ray meets it.
pub(crate) fn hit(eye: DVec2, target: DVec2, [from, to]: Wall) -> Option<f64> {
    let (ray, wall) = (target - eye, to - from);
    let [along_ray, along_wall] =
        [wall, ray].map(|it| (from - eye).perp_dot(it) / ray.perp_dot(wall));
    (along_ray > 0.0 && (0.0..=1.0).contains(&along_wall)).then_some(along_ray)
}
