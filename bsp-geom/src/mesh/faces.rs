//! A mesh's faces apart from its positions, so that they can be given others.

use glam::DVec3;

use super::plain::has_area;
use super::record::{ElementRecord, Simplex, SkipReason, Skipped};
use super::storage::Mesh;
use crate::bounds::{Aabb, Sphere};
use crate::error::Error;
use crate::id::PrimitiveId;
use crate::position::{Position, is_in_range};
use crate::precision::Precision;
use crate::weights::Weights;

/// The triangles, segments and points of a mesh, those that it left out included.
///
/// Only a triangle is sure to stay flat and convex, so a polygon becomes the fan from its first corner.
#[derive(Clone, Debug)]
pub struct DeformableFaces {
    /// In input order.
    all: Vec<Simplex>,
    /// Their corners alone, with the last repeated where there are under three.
    corners: Vec<[u32; 3]>,
    /// The vertices that any of them uses, each once.
    used: Vec<u32>,
    crossings: Vec<Weights>,
    input_count: usize,
    primitive_count: u32,
    /// A polygon of under three corners has no face, and so is left out at any positions.
    has_every_primitive: bool,
    precision: Precision,
}

impl DeformableFaces {
    /// The faces of a mesh.
    pub fn of(mesh: &Mesh) -> Self {
        let mut all = mesh.left_out.clone();
        for (record, element) in mesh.records.iter().zip(mesh.elements()) {
            let (ring, diagonals) = (element.vertices(), record.diagonals);
            all.extend(Simplex::fan(
                ring,
                record.primitive,
                record.material,
                diagonals,
            ));
        }
        all.sort_by_key(|face| face.primitive);
        let mut is_used = vec![false; mesh.positions.len()];
        (all.iter().flat_map(Simplex::corners)).for_each(|&index| is_used[index as usize] = true);
        Self {
            corners: all.iter().map(|face| face.corners).collect(),
            has_every_primitive: all.chunk_by(|a, b| a.primitive == b.primitive).count()
                == mesh.primitive_count(),
            all,
            used: (0..)
                .zip(is_used)
                .filter_map(|(index, is)| is.then_some(index))
                .collect(),
            crossings: mesh.crossings.clone(),
            input_count: mesh.positions().len(),
            primitive_count: mesh.primitive_count,
            precision: mesh.precision,
        }
    }

    /// Makes `mesh` these faces at new positions, and returns true if only its positions have changed.
    /// It must be empty, or have last been written by this method.
    ///
    /// # Errors
    /// [`Error::PositionCount`] or [`Error::CoordinateOutOfRange`]. The mesh is then fit only for another call.
    pub fn set_positions<P: Position>(
        &self,
        positions: &[P],
        mesh: &mut Mesh,
    ) -> Result<bool, Error> {
        if positions.len() != self.input_count {
            let (given, expected) = (positions.len(), self.input_count);
            return Err(Error::PositionCount { given, expected });
        }
        let points = &mut mesh.positions;
        points.clear();
        points.extend(positions.iter().map(|position| position.to_dvec3()));
        for crossing in &self.crossings {
            let start = points[crossing.vertices[0] as usize];
            points.push(start + crossing.offset(points, start));
        }
        let (left_out, skipped) = self.left_out_at(points)?;
        let precision = self.precision.max(P::PRECISION);
        let is_same = (mesh.primitive_count, mesh.precision) == (self.primitive_count, precision)
            && (left_out.iter().map(|&face| &self.all[face])).eq(&mesh.left_out);
        if !is_same {
            (mesh.primitive_count, mesh.precision) = (self.primitive_count, precision);
            self.write_elements(&left_out, mesh);
        }
        let corners = self.corners_of(mesh).iter();
        mesh.bounds = Aabb::around(corners.map(|&index| mesh.positions[index as usize]));
        mesh.skipped = skipped;
        Ok(is_same)
    }

    /// A sphere around a mesh that it has written.
    pub fn sphere_of(&self, mesh: &Mesh) -> Sphere {
        let corners = self.corners_of(mesh).iter();
        Sphere::within(&mesh.bounds, corners.map(|&it| mesh.positions[it as usize]))
    }

    /// The corners of its elements, perhaps with repeats.
    fn corners_of<'a>(&'a self, mesh: &'a Mesh) -> &'a [u32] {
        if mesh.left_out.is_empty() {
            &self.used
        } else {
            &mesh.corners
        }
    }

    /// The numbers of the faces that cannot be drawn, and the primitives of which nothing can.
    fn left_out_at(&self, points: &[DVec3]) -> Result<(Vec<usize>, Vec<Skipped>), Error> {
        let at = |index: u32| points[index as usize];
        let is_drawable = |face: usize| {
            let [a, b, c] = self.corners[face];
            has_area([at(a), at(b), at(c)])
                || match self.all[face].corners().len() {
                    1 => true,
                    2 => at(a) != at(b),
                    _ => false,
                }
        };
        let (mut left_out, mut skipped) = (Vec::new(), Vec::new());
        if self.has_every_primitive
            && points.iter().all(|&point| is_in_range(point))
            && (0..self.all.len()).all(is_drawable)
        {
            return Ok((left_out, skipped));
        }
        let mut start = 0;
        for primitive in (0..self.primitive_count).map(PrimitiveId) {
            let faces = self.all[start..]
                .iter()
                .take_while(|face| face.primitive == primitive);
            let (numbers, before) = (start..start + faces.clone().count(), left_out.len());
            let mut corners = faces.flat_map(Simplex::corners).map(|&index| at(index));
            if corners.clone().any(|it| it.is_finite() && !is_in_range(it)) {
                return Err(Error::CoordinateOutOfRange(primitive));
            }
            let is_finite = corners.all(DVec3::is_finite);
            left_out.extend(
                numbers
                    .clone()
                    .filter(|&face| !is_finite || !is_drawable(face)),
            );
            if left_out.len() - before == numbers.len() {
                let reason = SkipReason::of(is_finite);
                skipped.push(Skipped { primitive, reason });
            }
            start = numbers.end;
        }
        Ok((left_out, skipped))
    }

    fn write_elements(&self, mut left_out: &[usize], mesh: &mut Mesh) {
        mesh.crossings.clone_from(&self.crossings);
        mesh.left_out = left_out.iter().map(|&face| self.all[face]).collect();
        mesh.records.clear();
        mesh.corners.clear();
        for (number, face) in self.all.iter().enumerate() {
            if left_out.first() == Some(&number) {
                left_out = &left_out[1..];
                continue;
            }
            mesh.records.push(ElementRecord {
                start: mesh.corners.len() as u32,
                primitive: face.primitive,
                material: face.material,
                diagonals: face.diagonals,
                precision: mesh.precision,
            });
            mesh.corners.extend_from_slice(face.corners());
        }
    }
}
