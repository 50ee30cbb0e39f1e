//! A model of a GPU, which is sent only what a frame says has changed.

use std::collections::HashMap;

use bsp_dynamic::{Frame, Kind, ObjectId, Owner};
use bsp_geom::Aabb;
use bsp_geom::glam::{DAffine3, DVec3};

#[derive(Default)]
pub(crate) struct GpuModel {
    indices: Vec<u32>,
    positions: Vec<[f32; 3]>,
    owners: Vec<u32>,
    /// Where the weights put each vertex.
    mixed: Vec<DVec3>,
    /// An attribute that is each input vertex's own position, as `Frame::interpolate` keeps it and as it is sent.
    interpolated: Vec<[f32; 3]>,
    attribute: Vec<[f32; 3]>,
    /// What the scene was last given.
    pub(crate) origin: Option<DVec3>,
    /// The positions that deformed objects were last given.
    pub(crate) deformed: HashMap<ObjectId, Vec<DVec3>>,
}

fn upload<T: Copy + Default>(held: &mut Vec<T>, new: &[T], changed: &[std::ops::Range<usize>]) {
    assert!(changed.is_sorted_by(|a, b| a.end < b.start));
    held.resize(new.len(), T::default());
    for range in changed {
        held[range.clone()].copy_from_slice(&new[range.clone()]);
    }
}

impl GpuModel {
    /// Asserts that it gets the same corners, in the same order, as a painter.
    pub(crate) fn draw(&mut self, frame: Frame<'_>) {
        let scene = frame.scene();
        upload(&mut self.indices, frame.indices(), frame.changed_indices());
        upload(
            &mut self.positions,
            frame.positions(),
            frame.changed_vertices(),
        );
        upload(&mut self.owners, frame.owners(), frame.changed_vertices());
        assert_eq!(self.indices, frame.indices());
        let inputs = |owner| match owner {
            Owner::Static => scene.static_tree().mesh().positions(),
            Owner::Object(id) => (self.deformed.get(&id))
                .map_or(scene.tree(id).unwrap().mesh().positions(), Vec::as_slice),
            Owner::Particle(_) => &[],
        };
        let bodies = scene.objects().map(Owner::Object).chain([Owner::Static]);
        let mut given =
            HashMap::<_, _>::from_iter(bodies.map(|owner| (owner, inputs(owner).to_vec())));
        given.extend(
            scene
                .particles()
                .map(|(id, at)| (Owner::Particle(id), vec![at])),
        );
        self.mixed.resize(self.positions.len(), DVec3::NAN);
        for source in frame.changed_sources() {
            let terms = source
                .weights
                .vertices
                .into_iter()
                .zip(source.weights.factors);
            self.mixed[source.vertex as usize] = terms
                .map(|(index, factor)| given[&source.owner][index as usize] * factor)
                .sum();
        }
        let reach = |all: &[DVec3]| all.iter().fold(0.0, |most, at| at.length().max(most));
        let largest =
            HashMap::<_, _>::from_iter(given.iter().map(|(owner, all)| (owner, reach(all))));
        let single = |all: &[DVec3]| Vec::from_iter(all.iter().map(|at| at.as_vec3().to_array()));
        let values =
            HashMap::<_, _>::from_iter(given.iter().map(|(owner, all)| (owner, single(all))));
        (frame.interpolate(&mut self.interpolated, |owner| Some(&values[&owner]))).unwrap();
        upload(
            &mut self.attribute,
            &self.interpolated,
            frame.changed_vertices(),
        );

        let styles = frame
            .runs()
            .flat_map(|run| run.indices.map(move |at| (at, run.kind, run.material)));
        let mut drawn = styles.zip(0..).map(|((at, kind, material), expected)| {
            assert_eq!(at, expected);
            (self.indices[at as usize] as usize, kind, material)
        });
        let mut boxes = HashMap::<_, Aabb>::new();
        for fragment in frame.fragments().filter(|_| self.origin.is_some()) {
            let bounds = boxes.entry(fragment.owner()).or_default();
            *bounds = bounds.union(&fragment.source().map_or(Aabb::EMPTY, |it| it.bounds()));
        }
        let mut numbers = Vec::new();
        for fragment in frame.fragments() {
            let (owner, corners) = (fragment.owner(), Vec::from_iter(fragment.positions()));
            let to_world = match owner {
                Owner::Object(id) => scene.world_transform(id).unwrap().affine(),
                _ => DAffine3::IDENTITY,
            };
            let vertex_transform = scene.vertex_transform(owner).unwrap();
            let origin = self.origin.unwrap_or_default();
            let pool_origin = match (owner, self.origin) {
                (Owner::Object(_), Some(_)) => boxes[&owner].center(),
                _ => origin,
            };
            let largest = largest[&owner];
            // Weights cannot tell places on a sliver, nor on a face that is bent and crosses itself.
            let is_odd = fragment.source().is_some_and(|source| {
                let (area, size) = (source.to_convex().area(), source.bounds().diagonal());
                source.kind() == Kind::Polygon && area < 1e-9 * size * size
                    || (source.vertices().iter())
                        .any(|&index| index as usize >= inputs(owner).len())
            });
            numbers.clear();
            match corners.len() as u32 {
                count @ ..3 => numbers.extend(0..count),
                count => numbers.extend((2..count).flat_map(|last| [0, last - 1, last])),
            }
            for corner in numbers.iter().map(|&number| corners[number as usize]) {
                let (vertex, kind, material) = drawn.next().expect("too few indices");
                assert_eq!((kind, material), (fragment.kind(), fragment.material()));
                assert_eq!(scene.owners()[self.owners[vertex] as usize], Some(owner));
                let stored = DVec3::from(self.positions[vertex].map(f64::from));
                let drawn_at = vertex_transform.transform_point3(stored);
                let stretch = to_world.matrix3.abs();
                let rounding = (stretch * stored.abs()).length() * 2e-7
                    + (corner.length() + origin.length() + (stretch * pool_origin.abs()).length())
                        * 1e-14;
                assert!(
                    drawn_at.distance(corner - origin) <= rounding + 1e-37,
                    "{fragment:?}"
                );
                let size = fragment
                    .source()
                    .map_or(0.0, |source| source.bounds().diagonal());
                let local = stored + pool_origin;
                let error = self.mixed[vertex].distance(local);
                assert!(
                    is_odd
                        || error <= 1e-3 * size + 1e-5 * (stored.length() + pool_origin.length()),
                    "{fragment:?}"
                );
                let error =
                    self.mixed[vertex].distance(self.attribute[vertex].map(f64::from).into());
                assert!(error <= 1e-6 * largest + 1e-37, "{fragment:?}");
            }
        }
        assert!(drawn.next().is_none(), "too many indices");
        let stats = frame.stats();
        assert_eq!(
            (stats.fragments, stats.runs),
            (frame.fragments().count(), frame.runs().count())
        );
    }
}
