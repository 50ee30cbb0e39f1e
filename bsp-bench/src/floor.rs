//! Finding which triangles cross, with box trees that are already built. No exact order can do less.

use bsp_geom::glam::{Affine3A, DAffine3, Vec3A};

use crate::{Movers, Workload};

/// The most triangles in a leaf of a box tree.
const LEAF: usize = 2;

type Triangle = [Vec3A; 3];

#[derive(Clone, Copy, Debug)]
struct Bounds {
    center: Vec3A,
    half_size: Vec3A,
}

impl Bounds {
    fn around(triangles: &[Triangle]) -> Self {
        let corners = triangles.as_flattened().iter().copied();
        let min = corners.clone().fold(Vec3A::INFINITY, Vec3A::min);
        let max = corners.fold(Vec3A::NEG_INFINITY, Vec3A::max);
        Self {
            center: (min + max) / 2.0,
            half_size: (max - min) / 2.0,
        }
    }

    fn transformed(&self, affine: &Affine3A) -> Self {
        Self {
            center: affine.transform_point3a(self.center),
            half_size: affine.matrix3.abs() * self.half_size,
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        ((self.center - other.center).abs())
            .cmple(self.half_size + other.half_size)
            .all()
    }
}

#[derive(Clone, Debug)]
struct BoxTree {
    bounds: Bounds,
    contents: Contents,
}

#[derive(Clone, Debug)]
enum Contents {
    Triangles(Vec<Triangle>),
    Halves(Box<[BoxTree; 2]>),
}

impl BoxTree {
    fn of(model: &Workload) -> Self {
        let corner = |index: u32| model.positions[index as usize].as_vec3a();
        let triangles = model.indices.as_chunks().0.iter().map(|it| it.map(corner));
        Self::new(&mut Vec::from_iter(triangles))
    }

    fn new(triangles: &mut [Triangle]) -> Self {
        let bounds = Bounds::around(triangles);
        let contents = if triangles.len() <= LEAF {
            Contents::Triangles(triangles.to_vec())
        } else {
            let (axis, middle) = (bounds.half_size.max_position(), triangles.len() / 2);
            let key = |[a, b, c]: &Triangle| (a + b + c)[axis];
            triangles.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
            let (low, high) = triangles.split_at_mut(middle);
            Contents::Halves(Box::new([Self::new(low), Self::new(high)]))
        };
        Self { bounds, contents }
    }

    /// The pairs that cross. The `poses` take the other tree into this one's space, where it has `bounds`, and back.
    fn crossings(&self, other: &Self, bounds: Bounds, poses: &[Affine3A; 2]) -> usize {
        if !self.bounds.overlaps(&bounds) {
            return 0;
        }
        let is_larger = self.bounds.half_size.element_sum() > bounds.half_size.element_sum();
        match (&self.contents, &other.contents) {
            (Contents::Halves(halves), _) if is_larger => (halves.iter())
                .map(|it| it.crossings(other, bounds, poses))
                .sum(),
            (Contents::Triangles(ours), _) => other.crossings_with(ours, &poses[1]),
            (_, Contents::Triangles(theirs)) => self.crossings_with(theirs, &poses[0]),
            (_, Contents::Halves(halves)) => (halves.iter())
                .map(|it| self.crossings(it, it.bounds.transformed(&poses[0]), poses))
                .sum(),
        }
    }

    /// Each triangle descends alone, since a box says little about a large one.
    fn crossings_with(&self, triangles: &[Triangle], pose: &Affine3A) -> usize {
        let count = |triangle: &Triangle| {
            let posed @ [a, b, c] = triangle.map(|corner| pose.transform_point3a(corner));
            self.crossed_by(&posed, &Bounds::around(&[posed]), (b - a).cross(c - a))
        };
        triangles.iter().map(count).sum()
    }

    fn crossed_by(&self, triangle: &Triangle, bounds: &Bounds, normal: Vec3A) -> usize {
        let height = normal.dot(self.bounds.center - triangle[0]);
        if !self.bounds.overlaps(bounds) || height.abs() > normal.abs().dot(self.bounds.half_size) {
            return 0;
        }
        match &self.contents {
            Contents::Triangles(ours) => (ours.iter())
                .filter(|it| pierces(it, triangle) || pierces(triangle, it))
                .count(),
            Contents::Halves(halves) => (halves.iter())
                .map(|it| it.crossed_by(triangle, bounds, normal))
                .sum(),
        }
    }
}

/// Whether an edge of one triangle passes through the other.
fn pierces(edges: &Triangle, &[a, b, c]: &Triangle) -> bool {
    let normal = (b - a).cross(c - a);
    let heights = edges.map(|corner| normal.dot(corner - a));
    [(0, 1), (1, 2), (2, 0)].into_iter().any(|(from, to)| {
        heights[from] * heights[to] < 0.0 && {
            let at = edges[from].lerp(edges[to], heights[from] / (heights[from] - heights[to]));
            let is_inside = |from: Vec3A, to: Vec3A| (to - from).cross(at - from).dot(normal) > 0.0;
            is_inside(a, b) && is_inside(b, c) && is_inside(c, a)
        }
    })
}

/// Counts the pairs of triangles that cross, between the things of a moving scene.
#[derive(Clone, Debug)]
pub struct CrossingFinder<'a> {
    movers: &'a Movers,
    level: BoxTree,
    models: Vec<BoxTree>,
}

impl<'a> CrossingFinder<'a> {
    /// Builds a box tree for the level and for each model.
    pub fn new(movers: &'a Movers) -> Self {
        Self {
            movers,
            level: BoxTree::of(&movers.level),
            models: movers.models.iter().map(BoxTree::of).collect(),
        }
    }

    /// The pairs in one frame. Things whose boxes overlap are found by a sweep along x.
    pub fn count(&self, frame: usize) -> usize {
        let trees = self.movers.copies.iter().map(|&model| &self.models[model]);
        let level = (self.movers.level.count() > 0).then_some((&self.level, &DAffine3::IDENTITY));
        let mut things = Vec::from_iter(trees.zip(self.movers.poses(frame)).chain(level).map(
            |(tree, pose)| {
                let pose = pose.as_affine3a();
                (tree.bounds.transformed(&pose), tree, pose)
            },
        ));
        let start = |bounds: &Bounds| bounds.center.x - bounds.half_size.x;
        things.sort_unstable_by(|a, b| start(&a.0).total_cmp(&start(&b.0)));
        let mut count = 0;
        for (index, (bounds, tree, pose)) in things.iter().enumerate() {
            let (end, inverse) = (bounds.center.x + bounds.half_size.x, pose.inverse());
            let near = things[index + 1..]
                .iter()
                .take_while(|it| start(&it.0) <= end);
            for (_, other, pose) in near.filter(|it| it.0.overlaps(bounds)) {
                let pose = inverse * *pose;
                count += tree.crossings(
                    other,
                    other.bounds.transformed(&pose),
                    &[pose, pose.inverse()],
                );
            }
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use bsp_geom::glam::dvec3;
    use bsp_geom::shapes;

    use super::*;

    #[test]
    fn it_finds_the_eight_side_triangles_of_a_floating_cube() {
        let water = shapes::height_field([9.0; 2], [1; 2], |_, _| 0.0);
        let mut movers = Movers::new("afloat", Workload::from_shape("water", &water));
        (movers.models).push(Workload::from_shape("cube", &shapes::cuboid([0.5; 3])));
        movers.add(|angle| DAffine3::from_translation(dvec3(6.0, 0.1 + angle, 1.0)));
        let finder = CrossingFinder::new(&movers);
        assert_eq!([finder.count(0), finder.count(10)], [8, 0]);
    }
}
