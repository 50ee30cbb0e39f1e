//! Parts a mesh's segments and points from its polygons.

use super::record::ElementRecord;
use super::storage::Mesh;
use crate::{Aabb, Kind};

impl Mesh {
    /// Moves the segments and points into a mesh of their own, for a painter that orders those by depth.
    /// Vertex indices and primitive ids stay as they are, and this mesh keeps the list of what was skipped.
    ///
    /// ```
    /// use bsp_geom::{MeshBuilder, PrimitiveId};
    ///
    /// let mut builder = MeshBuilder::new(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    /// builder.polygon(&[0, 1, 2])?;
    /// builder.segment([0, 2])?;
    /// let mut mesh = builder.build();
    ///
    /// let marks = mesh.take_marks();
    /// assert!(mesh.elements().map(|it| it.primitive()).eq([PrimitiveId(0)]));
    /// assert!(marks.elements().map(|it| it.primitive()).eq([PrimitiveId(1)]));
    /// # Ok::<(), bsp_geom::Error>(())
    /// ```
    pub fn take_marks(&mut self) -> Self {
        let left_out = self.left_out.extract_if(.., |it| it.corners().len() < 3);
        let left_out: Vec<_> = left_out.collect();
        if left_out.is_empty() && self.elements().all(|it| it.kind() == Kind::Polygon) {
            return Self::default();
        }
        let [mut polygons, mut marks] = [(); 2].map(|()| Self::default());
        for (record, element) in self.records.iter().zip(self.elements()) {
            let part = match element.kind() {
                Kind::Polygon => &mut polygons,
                _ => &mut marks,
            };
            let start = part.corners.len() as u32;
            part.records.push(ElementRecord { start, ..*record });
            part.corners.extend_from_slice(element.vertices());
            part.bounds = Aabb::union(&part.bounds, &element.bounds());
        }
        (self.records, self.corners) = (polygons.records, polygons.corners);
        self.bounds = polygons.bounds;
        Self {
            positions: self.positions().to_vec(),
            left_out,
            primitive_count: self.primitive_count,
            precision: self.precision,
            ..marks
        }
    }
}
