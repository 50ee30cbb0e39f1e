use glam::DMat3;

use super::arrangement::{Arrangement, NodeSource};
use super::plain::{has_area, is_plain_quad};
use super::record::{ElementRecord, Simplex, SkipReason, Skipped};
use super::storage::{Lengths, MAX_LEN, Mesh};
use super::triangulate::{FaceKind, Triangulator};
use super::{holes, nonzero};
use crate::error::MAX_FACE_CORNERS;
use crate::id::{MaterialId, PrimitiveId};
use crate::position::is_in_range;
use crate::{Aabb, Error, Position, Precision, Weights};

/// Collects polygons, segments and points into a [`Mesh`].
///
/// Each takes the next [`PrimitiveId`]. One that is not finite, or is degenerate, is left out and
/// listed in [`Mesh::skipped`]. A call that returns an error adds nothing.
///
/// ```
/// use bsp_geom::{MaterialId, MeshBuilder};
///
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// let mut builder = MeshBuilder::new(&corners);
/// builder.polygon(&[0, 1, 2, 3])?;
/// builder.set_material(MaterialId(1));
/// builder.segment([0, 2])?;
/// builder.point(1)?;
/// assert_eq!(builder.build().elements().len(), 3);
/// # Ok::<(), bsp_geom::Error>(())
/// ```
#[derive(Debug)]
pub struct MeshBuilder {
    mesh: Mesh,
    material: MaterialId,
    stated_precision: Option<Precision>,
    triangulator: Triangulator,
}

impl Mesh {
    /// The mesh of an indexed triangle list.
    ///
    /// # Errors
    /// As [`MeshBuilder::triangles`].
    pub fn from_triangles<P: Position>(positions: &[P], indices: &[u32]) -> Result<Self, Error> {
        let mut builder = MeshBuilder::new(positions);
        builder.triangles(indices)?;
        Ok(builder.build())
    }
}

impl MeshBuilder {
    /// Starts a mesh over these positions, whose type sets its precision.
    pub fn new<P: Position>(positions: &[P]) -> Self {
        Self::with_precision(positions, P::PRECISION)
    }

    /// Starts a mesh over positions that were rounded to `precision` before they got this type,
    /// such as `f32` data that has been transformed in `f64`. A level polygon gets
    /// [a finer one](Precision::of_level_polygon).
    pub fn with_precision<P: Position>(positions: &[P], precision: Precision) -> Self {
        let mesh = Mesh {
            positions: positions
                .iter()
                .map(|position| position.to_dvec3())
                .collect(),
            precision: precision.max(P::PRECISION),
            ..Mesh::default()
        };
        Self {
            mesh,
            material: MaterialId::default(),
            stated_precision: None,
            triangulator: Triangulator::default(),
        }
    }

    /// Sets the material of the primitives that follow.
    pub fn set_material(&mut self, material: MaterialId) {
        self.material = material;
    }

    /// Sets the precision of the primitives that follow, level or not. It serves for positions that
    /// were turned after they were rounded, where only the caller knows which polygons were level.
    pub fn set_precision(&mut self, precision: Precision) {
        self.stated_precision = Some(precision);
        self.mesh.precision = self.mesh.precision.max(precision);
    }

    /// Adds a face, which stays whole if it is flat and convex and is otherwise triangulated.
    ///
    /// A bent face becomes triangles between its own corners that have its outline as their border,
    /// so faces that share edges leave no hole. A saddle quad is split from its first corner to its
    /// third.
    ///
    /// A flat face that crosses itself is filled once, by the non-zero rule, and gains a corner at
    /// each crossing: see [`Mesh::all_positions`].
    ///
    /// # Errors
    /// [`Error::IndexOutOfRange`], [`Error::CoordinateOutOfRange`], [`Error::TooManyCorners`],
    /// [`Error::TooManyCrossings`] or [`Error::MeshTooLarge`].
    pub fn polygon(&mut self, corners: &[u32]) -> Result<PrimitiveId, Error> {
        self.polygon_with_holes(corners, &[])
    }

    /// Adds a face as triangles, even if it is flat and convex.
    ///
    /// Use it where attributes do not vary linearly across the face, as with four unrelated corner
    /// colours: only on triangles do cuts leave such a picture unchanged.
    ///
    /// # Errors
    /// As [`polygon`](Self::polygon).
    pub fn polygon_as_triangles(&mut self, corners: &[u32]) -> Result<PrimitiveId, Error> {
        self.add([corners], as_polygon(corners), |builder| {
            builder.triangulate(corners, &[], false)
        })
    }

    /// Adds a face with holes, which may wind either way. It is filled as seen along its mean normal.
    ///
    /// # Errors
    /// As [`polygon`](Self::polygon).
    pub fn polygon_with_holes(
        &mut self,
        outline: &[u32],
        holes: &[&[u32]],
    ) -> Result<PrimitiveId, Error> {
        let rings = [outline].into_iter().chain(holes.iter().copied());
        self.add(rings, as_polygon(outline), |builder| {
            builder.push_face(outline, holes)
        })
    }

    /// Adds what some closed rings enclose, as one primitive. They may come in any order, as those
    /// of a glyph or a filled contour do. A ring that winds against the one around it is a hole, and
    /// any other is an outline. One ring alone is a [`polygon`](Self::polygon).
    ///
    /// ```
    /// let square = |r: f64| [[-r, -r, 0.0], [r, -r, 0.0], [r, r, 0.0], [-r, r, 0.0]];
    /// let mut builder = bsp_geom::MeshBuilder::new(&[1.0, 2.0, 3.0].map(square).concat());
    /// // An island, the pond that it is in, and the land around that.
    /// builder.polygon_from_rings(&[&[0, 1, 2, 3], &[7, 6, 5, 4], &[8, 9, 10, 11]])?;
    /// let area: f64 = builder.build().elements().map(|it| it.to_convex().area()).sum();
    /// assert_eq!(area, 4.0 - 16.0 + 36.0);
    /// # Ok::<(), bsp_geom::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`polygon`](Self::polygon). The limit on corners is for each outline with its holes.
    pub fn polygon_from_rings(&mut self, rings: &[&[u32]]) -> Result<PrimitiveId, Error> {
        if let [ring] = rings {
            return self.polygon(ring);
        }
        self.add(rings.iter().copied(), &[], |builder| {
            let outlines = holes::find(rings, &builder.mesh.positions);
            (outlines.iter()).try_for_each(|it| builder.push_face(it.outline, &it.holes))
        })
    }

    /// Adds a primitive for each three indices.
    ///
    /// # Errors
    /// [`Error::IncompleteTriangle`], or as [`polygon`](Self::polygon).
    pub fn triangles(&mut self, indices: &[u32]) -> Result<(), Error> {
        let (triangles, []) = indices.as_chunks::<3>() else {
            return Err(Error::IncompleteTriangle(indices.len()));
        };
        self.check_room(indices.len())?;
        for (triangle, id) in triangles.iter().zip(self.mesh.primitive_count..) {
            self.check(triangle, PrimitiveId(id))?;
        }
        self.mesh.corners.reserve(indices.len());
        self.mesh.records.reserve(triangles.len());
        for &triangle in triangles {
            let (before, is_finite) = (self.mesh.lengths(), self.is_finite(&triangle));
            if is_finite {
                self.push_triangle(triangle, 0);
            }
            self.finish_primitive(before, &triangle, is_finite);
        }
        Ok(())
    }

    /// Adds a line segment.
    ///
    /// # Errors
    /// As [`polygon`](Self::polygon).
    pub fn segment(&mut self, ends: [u32; 2]) -> Result<PrimitiveId, Error> {
        self.add([&ends[..]], &ends, |builder| {
            let [start, end] = ends.map(|index| builder.mesh.positions[index as usize]);
            if start != end {
                builder.push(&ends, 0);
            }
            Ok(())
        })
    }

    /// Adds a point.
    ///
    /// # Errors
    /// As [`polygon`](Self::polygon).
    pub fn point(&mut self, index: u32) -> Result<PrimitiveId, Error> {
        self.add([&[index][..]], &[index], |builder| {
            builder.push(&[index], 0);
            Ok(())
        })
    }

    /// Finishes the mesh.
    pub fn build(self) -> Mesh {
        let mut mesh = self.mesh;
        mesh.bounds = Aabb::around(mesh.corners.iter().map(|&i| mesh.positions[i as usize]));
        mesh.corners.shrink_to_fit();
        mesh.records.shrink_to_fit();
        mesh
    }

    /// Checks the vertices of a primitive, and has `push` add its elements if they are finite.
    fn add<'a>(
        &mut self,
        rings: impl IntoIterator<Item = &'a [u32]>,
        outline: &[u32],
        push: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<PrimitiveId, Error> {
        let (mut count, mut is_finite) = (0, true);
        for ring in rings {
            self.check(ring, self.next_id())?;
            count += ring.len();
            is_finite &= self.is_finite(ring);
        }
        // Triangulation adds under five corners for each one given, holes included.
        self.check_room(5 * count + 1)?;
        let before = self.mesh.lengths();
        if is_finite {
            push(self).inspect_err(|_| self.mesh.truncate(before))?;
        }
        Ok(self.finish_primitive(before, outline, is_finite))
    }

    /// Lists a primitive as skipped if it added no element. If the mesh is deformed, it may then
    /// still be drawn, as the shape `outline`.
    #[inline]
    fn finish_primitive(
        &mut self,
        before: Lengths,
        outline: &[u32],
        is_finite: bool,
    ) -> PrimitiveId {
        let primitive = self.next_id();
        if self.mesh.records.len() == before.records {
            self.mesh.left_out.truncate(before.left_out);
            let reason = SkipReason::of(is_finite);
            self.mesh.skipped.push(Skipped { primitive, reason });
            if !outline.is_empty() {
                self.leave_out(outline, 0);
            }
        }
        self.mesh.primitive_count += 1;
        primitive
    }

    fn next_id(&self) -> PrimitiveId {
        PrimitiveId(self.mesh.primitive_count)
    }

    #[inline]
    fn is_finite(&self, corners: &[u32]) -> bool {
        (corners.iter()).all(|&i| self.mesh.positions[i as usize].is_finite())
    }

    fn check_room(&self, extra: usize) -> Result<(), Error> {
        let fits = self.mesh.len().saturating_add(extra) <= MAX_LEN;
        fits.then_some(()).ok_or(Error::MeshTooLarge)
    }

    fn check(&self, corners: &[u32], primitive: PrimitiveId) -> Result<(), Error> {
        if corners.len() > MAX_FACE_CORNERS {
            return Err(Error::TooManyCorners(primitive));
        }
        let inputs = self.mesh.positions();
        let vertex_count = inputs.len();
        for &index in corners {
            let Some(&position) = inputs.get(index as usize) else {
                return Err(Error::IndexOutOfRange {
                    primitive,
                    index,
                    vertex_count,
                });
            };
            if !is_in_range(position) && position.is_finite() {
                return Err(Error::CoordinateOutOfRange(primitive));
            }
        }
        Ok(())
    }

    /// Adds the elements of a face, which is just one if it is flat and convex.
    fn push_face(&mut self, outline: &[u32], holes: &[&[u32]]) -> Result<(), Error> {
        let at = |index: u32| self.mesh.positions[index as usize];
        if let (&[a, b, c, d], []) = (outline, holes)
            && is_plain_quad([a, b, c, d].map(at), self.mesh.precision)
        {
            self.push(outline, 0);
            return Ok(());
        }
        self.triangulate(outline, holes, true)
    }

    fn triangulate(
        &mut self,
        outline: &[u32],
        holes: &[&[u32]],
        may_stay_whole: bool,
    ) -> Result<(), Error> {
        if let (&[a, b, c], []) = (outline, holes) {
            self.push_triangle([a, b, c], 0);
            return Ok(());
        }
        if outline.len() + holes.iter().map(|hole| hole.len()).sum::<usize>() > MAX_FACE_CORNERS {
            return Err(Error::TooManyCorners(self.next_id()));
        }
        self.leave_out_repeats(outline);
        let mut face = std::mem::take(&mut self.triangulator);
        let kind = face.load(&self.mesh, outline, holes, self.crossings_allowed());
        match kind.map_err(|_| Error::TooManyCrossings(self.next_id()))? {
            FaceKind::Convex if may_stay_whole => self.push(face.corners(), 0),
            FaceKind::SelfCrossing => self.fill_by_winding(&face.arrangement, face.corners())?,
            kind => {
                for (triangle, diagonals) in face.triangles(kind, &self.mesh) {
                    self.push_triangle(triangle, diagonals);
                }
            }
        }
        self.triangulator = face;
        Ok(())
    }

    /// A corner in the same place as the next is dropped from its polygon. This notes the triangle
    /// that goes with it, which has an area again if the mesh is deformed.
    fn leave_out_repeats(&mut self, ring: &[u32]) {
        let (Some(&(mut previous)), mut first_kept) = (ring.last(), None) else {
            return;
        };
        for (place, &corner) in ring.iter().enumerate() {
            let next = ring
                .get(place + 1)
                .copied()
                .or(first_kept)
                .unwrap_or(corner);
            if self.mesh.positions[corner as usize] != self.mesh.positions[next as usize] {
                (previous, first_kept) = (corner, first_kept.or(Some(corner)));
            } else if corner != next {
                self.leave_out(&[previous, corner, next], 0b100);
            }
        }
    }

    /// How many more the next face may have. It keeps a mesh in proportion to its input.
    fn crossings_allowed(&self) -> usize {
        let in_all = MAX_FACE_CORNERS + self.mesh.positions().len();
        (in_all - self.mesh.crossings.len()).min(MAX_FACE_CORNERS)
    }

    fn fill_by_winding(&mut self, edges: &Arrangement, corners: &[u32]) -> Result<(), Error> {
        // There are under two triangles for each node.
        self.check_room(6 * edges.nodes.len())?;
        let mesh = &mut self.mesh;
        let vertices: Vec<u32> = (edges.nodes.iter())
            .map(|&(_, node)| match node {
                NodeSource::Corner(corner) => corners[corner as usize],
                NodeSource::Crossing(ends, share) => {
                    let [from, to] = ends.map(|corner| corners[corner as usize]);
                    let [start, end] = [from, to].map(|index| mesh.positions[index as usize]);
                    mesh.positions.push(start + (end - start) * share);
                    mesh.crossings.push(Weights {
                        vertices: [from, to, to],
                        factors: [1.0 - share, share, 0.0],
                    });
                    mesh.positions.len() as u32 - 1
                }
            })
            .collect();
        nonzero::fill(edges, |triangle, diagonals| {
            self.push_triangle(triangle.map(|node| vertices[node]), diagonals);
        });
        Ok(())
    }

    fn push_triangle(&mut self, corners: [u32; 3], diagonals: u8) {
        let positions = corners.map(|index| self.mesh.positions[index as usize]);
        if has_area(positions) {
            self.push(&corners, diagonals);
        } else {
            self.leave_out(&corners, diagonals);
        }
    }

    #[cold]
    fn leave_out(&mut self, ring: &[u32], diagonals: u8) {
        let fan = Simplex::fan(ring, self.next_id(), self.material, diagonals);
        self.mesh.left_out.extend(fan);
    }

    fn push(&mut self, corners: &[u32], diagonals: u8) {
        self.mesh.records.push(ElementRecord {
            start: self.mesh.corners.len() as u32,
            primitive: self.next_id(),
            material: self.material,
            diagonals,
            precision: self.precision_of(corners),
        });
        self.mesh.corners.extend_from_slice(corners);
    }

    fn precision_of(&self, corners: &[u32]) -> Precision {
        match (self.stated_precision, self.mesh.precision) {
            (Some(stated), _) => stated,
            (None, rounded @ Precision::Decimal { .. }) if corners.len() > 2 => {
                let corners = corners.iter().map(|&i| self.mesh.positions[i as usize]);
                (rounded.of_level_polygon(corners, &DMat3::IDENTITY)).unwrap_or(rounded)
            }
            (None, other) => other,
        }
    }
}

/// The corners of a polygon, or none if they are too few ever to make one.
fn as_polygon(corners: &[u32]) -> &[u32] {
    if corners.len() < 3 { &[] } else { corners }
}
