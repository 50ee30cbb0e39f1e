//! The usual, inexact way: sort whole primitives by the distance of their centroids.
//!
//! It is tuned as an engine would: centroids are computed once and kept as `f32` columns, keys
//! are computed in vector lanes, and nothing is allocated after the first sort.

use bsp_geom::glam::{DAffine3, DVec3, Vec3};

use crate::Workload;

const DIGIT_BITS: u32 = 11;
const BUCKETS: usize = 1 << DIGIT_BITS;

/// Sorts triangles or quads far to near and writes their index buffer.
#[derive(Clone, Debug)]
pub struct CentroidSort {
    centroids: [Vec<f32>; 3],
    /// For each primitive, the indices of its triangles.
    source: Vec<u32>,
    /// A key in the high half and a primitive in the low half.
    entries: Vec<u64>,
    spare: Vec<u64>,
    indices: Vec<u32>,
}

impl CentroidSort {
    /// Computes the centroids.
    pub fn new(workload: &Workload) -> Self {
        let centroid = |p| workload.primitive(p).sum::<DVec3>() / workload.corners as f64;
        let column = |axis| (0..workload.count()).map(move |p| centroid(p)[axis] as f32);
        let mut source = Vec::with_capacity(3 * workload.triangles());
        for polygon in workload.indices.chunks(workload.corners) {
            let fan = polygon[1..].windows(2);
            source.extend(fan.flat_map(|edge| [polygon[0], edge[0], edge[1]]));
        }
        Self {
            centroids: [0, 1, 2].map(|axis| column(axis).collect()),
            entries: vec![0; workload.count()],
            spare: vec![0; workload.count()],
            indices: source.clone(),
            source,
        }
    }

    /// Replaces the centroids from `first` on with those of `model`, transformed.
    pub fn place(&mut self, first: usize, model: &Self, transform: DAffine3) {
        let [xs, ys, zs] = &model.centroids;
        let columns = transform.as_affine3a().to_cols_array_2d();
        for (axis, world) in self.centroids.iter_mut().enumerate() {
            let [a, b, c, d] = columns.map(|column| column[axis]);
            for (((world, x), y), z) in world[first..].iter_mut().zip(xs).zip(ys).zip(zs) {
                *world = a * x + b * y + c * z + d;
            }
        }
    }

    /// Replaces the first centroids with those of some triangles, and returns how many that is.
    pub fn deform(&mut self, positions: &[[f32; 3]], indices: &[u32]) -> usize {
        let ([xs, ys, zs], triangles) = (&mut self.centroids, indices.as_chunks::<3>().0);
        for (((x, y), z), triangle) in xs.iter_mut().zip(ys).zip(zs).zip(triangles) {
            let [a, b, c] = triangle.map(|index| Vec3::from(positions[index as usize]));
            (*x, *y, *z) = ((a + b + c) * (1.0 / 3.0)).into();
        }
        triangles.len()
    }

    /// Orders with a least-significant-digit radix sort, in three passes.
    pub fn radix(&mut self, eye: DVec3) -> &[u32] {
        self.compute_keys(eye);
        let digit = |entry: u64, pass: u32| (entry >> (32 + pass * DIGIT_BITS)) as usize % BUCKETS;
        let mut counts = [[0_u32; BUCKETS]; 3];
        for &entry in &self.entries {
            for (pass, counts) in (0..).zip(&mut counts) {
                counts[digit(entry, pass)] += 1;
            }
        }
        for (pass, offsets) in (0..).zip(&mut counts) {
            let mut total = 0;
            for offset in offsets.iter_mut() {
                total += std::mem::replace(offset, total);
            }
            for &entry in &self.entries {
                let offset = &mut offsets[digit(entry, pass)];
                self.spare[*offset as usize] = entry;
                *offset += 1;
            }
            std::mem::swap(&mut self.entries, &mut self.spare);
        }
        self.write_indices()
    }

    /// Orders with the standard library's unstable sort.
    pub fn comparison(&mut self, eye: DVec3) -> &[u32] {
        self.compute_keys(eye);
        self.entries.sort_unstable();
        self.write_indices()
    }

    /// The primitives as last sorted.
    pub fn primitives(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().map(|&entry| entry as u32 as usize)
    }

    fn compute_keys(&mut self, eye: DVec3) {
        let eye = eye.as_vec3();
        let [xs, ys, zs] = &self.centroids;
        let centroids = xs.iter().zip(ys).zip(zs).enumerate();
        for (entry, (primitive, ((x, y), z))) in self.entries.iter_mut().zip(centroids) {
            let (x, y, z) = (x - eye.x, y - eye.y, z - eye.z);
            *entry = u64::from(!(x * x + y * y + z * z).to_bits()) << 32 | primitive as u64;
        }
    }

    fn write_indices(&mut self) -> &[u32] {
        if self.source.len() == 3 * self.entries.len() {
            self.gather::<3>();
        } else {
            self.gather::<6>();
        }
        &self.indices
    }

    fn gather<const N: usize>(&mut self) {
        let source = self.source.as_chunks::<N>().0;
        for (indices, &entry) in self.indices.as_chunks_mut().0.iter_mut().zip(&self.entries) {
            *indices = source[entry as u32 as usize];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generated;

    #[test]
    fn both_sorts_agree_and_go_far_to_near() {
        for workload in [generated::blob(2000), generated::voxels(2000)] {
            let eye = DVec3::new(3.0, 40.0, -5.0);
            let mut sort = CentroidSort::new(&workload);
            let by_comparison = sort.comparison(eye).to_vec();
            assert_eq!(sort.radix(eye), by_comparison);
            assert_eq!(by_comparison.len(), 3 * workload.triangles());

            let centroid = |p| workload.primitive(p).sum::<DVec3>() / workload.corners as f64;
            let depths: Vec<_> = sort
                .primitives()
                .map(|p| eye.distance(centroid(p)))
                .collect();
            assert!(depths.is_sorted_by(|far, near| far + 1e-4 >= *near));
        }
    }
}
