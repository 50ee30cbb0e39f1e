//! A model of a GPU, which is sent only what a frame says has changed.

use std::collections::HashMap;

use bsp_dynamic::{Frame, Kind, ObjectId, Owner};
use bsp_geom::glam::{DAffine3, DVec3};
use bsp_geom::internals::Vertex;

#[derive(Default)]
pub(crate) struct Gpu {
    indices: Vec<u32>,
    positions: Vec<[f32; 3]>,
    owners: Vec<u32>,
    /// Where the weights put each vertex.
    mixed: Vec<DVec3>,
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

impl Gpu {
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
        self.mixed.resize(self.positions.len(), DVec3::NAN);
        for source in frame.changed_sources() {
            let particle = [self.positions[source.vertex as usize].map(f64::from).into()];
            let inputs = Some(inputs(source.owner))
                .filter(|inputs| !inputs.is_empty())
                .unwrap_or(&particle);
            let terms = source
                .weights
                .vertices
                .into_iter()
                .zip(source.weights.factors);
            self.mixed[source.vertex as usize] = terms
                .map(|(index, factor)| inputs[index as usize] * factor)
                .sum();
        }

        let styles = frame
            .runs()
            .flat_map(|run| run.indices.map(move |at| (at, run.kind, run.material)));
        let mut drawn = styles.zip(0..).map(|((at, kind, material), expected)| {
            assert_eq!(at, expected);
            (self.indices[at as usize] as usize, kind, material)
        });
        let mut numbers = Vec::new();
        for fragment in frame.fragments() {
            let (owner, corners) = (fragment.owner(), Vec::from_iter(fragment.positions()));
            let to_world = match owner {
                Owner::Object(id) => scene.world_transform(id).unwrap().affine(),
                _ => DAffine3::IDENTITY,
            };
            // Weights cannot tell places on a sliver, nor on a face that is bent and crosses itself.
            let is_odd = fragment.source().is_some_and(|source| {
                let (area, size) = (source.to_convex().area(), source.bounds().diagonal());
                source.kind() == Kind::Polygon && area < 1e-9 * size * size
                    || (source.vertices().iter())
                        .any(|&index| index as usize >= inputs(owner).len())
            });
            numbers.clear();
            Vertex::push_draw_indices(0..corners.len() as u32, &mut numbers);
            for corner in numbers.iter().map(|&number| corners[number as usize]) {
                let (vertex, kind, material) = drawn.next().expect("too few indices");
                assert_eq!((kind, material), (fragment.kind(), fragment.material()));
                assert_eq!(scene.owners()[self.owners[vertex] as usize], Some(owner));
                let local = DVec3::from(self.positions[vertex].map(f64::from));
                let size = fragment
                    .source()
                    .map_or(0.0, |source| source.bounds().diagonal());
                let rounding = (to_world.matrix3.abs() * local.abs()).length() * 2e-7
                    + corner.length() * 1e-14;
                assert!(
                    to_world.transform_point3(local).distance(corner) <= rounding + 1e-37,
                    "{fragment:?}"
                );
                let error = self.mixed[vertex].distance(local);
                assert!(
                    is_odd || error <= 1e-3 * size + 1e-5 * local.length(),
                    "{fragment:?}"
                );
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
