use super::arrangement::{Arrangement, Junction};
use super::nonzero;
use super::plain::{has_area, is_plain_quad};
use super::record::{Record, Simplex, SkipReason, Skipped};
use super::storage::{MAX_LEN, Mesh};
use super::triangulate::{Convexity, Triangulator};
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
    /// such as `f32` data that has been transformed in `f64`.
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
            triangulator: Triangulator::default(),
        }
    }

    /// Sets the material of the primitives that follow.
    pub fn set_material(&mut self, material: MaterialId) {
        self.material = material;
    }

    /// Adds a face, which stays whole if it is flat and convex and is otherwise triangulated.
    ///
    /// A bent face that looks convex becomes a fan from its first corner, so a saddle quad is split
    /// from its first corner to its third. A concave one is filled by clipping ears, seen along its
    /// mean normal.
    ///
    /// A face that crosses itself is filled once, by the non-zero rule, and gains a corner at each
    /// crossing: see [`Mesh::all_positions`]. A quad whose edges only seem to cross, because it is
    /// twisted, is split from its first corner to its third.
    ///
    /// # Errors
    /// [`Error::IndexOutOfRange`], [`Error::CoordinateOutOfRange`], [`Error::TooManyCorners`],
    /// [`Error::TooManyCrossings`] or
    /// [`Error::MeshTooLarge`].
    pub fn polygon(&mut self, corners: &[u32]) -> Result<PrimitiveId, Error> {
        self.add(corners, as_polygon(corners), |builder| {
            builder.fill(corners, &[], true)
        })
    }

    /// Adds a face as triangles, even if it is flat and convex.
    ///
    /// Use it where attributes do not vary linearly across the face, as with four unrelated corner
    /// colours: only on triangles do cuts leave such a picture unchanged.
    ///
    /// # Errors
    /// As [`polygon`](Self::polygon).
    pub fn polygon_as_triangles(&mut self, corners: &[u32]) -> Result<PrimitiveId, Error> {
        self.add(corners, as_polygon(corners), |builder| {
            builder.fill(corners, &[], false)
        })
    }

    /// Adds a face with holes, which may wind either way.
    ///
    /// # Errors
    /// As [`polygon`](Self::polygon).
    pub fn polygon_with_holes(
        &mut self,
        outline: &[u32],
        holes: &[&[u32]],
    ) -> Result<PrimitiveId, Error> {
        let (mut corners, mut hole_starts) = (outline.to_vec(), Vec::new());
        for hole in holes.iter().filter(|hole| !hole.is_empty()) {
            hole_starts.push(corners.len() as u32);
            corners.extend_from_slice(hole);
        }
        self.add(&corners, as_polygon(outline), |builder| {
            builder.fill(&corners, &hole_starts, true)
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
            self.add_checked(&triangle, &triangle, |builder| {
                builder.push_triangle(triangle, 0);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Adds a line segment.
    ///
    /// # Errors
    /// As [`polygon`](Self::polygon).
    pub fn segment(&mut self, ends: [u32; 2]) -> Result<PrimitiveId, Error> {
        self.add(&ends, &ends, |builder| {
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
        self.add(&[index], &[index], |builder| {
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

    /// Adds a primitive. If it is skipped, other positions may still show it as the shape `outline`.
    fn add(
        &mut self,
        corners: &[u32],
        outline: &[u32],
        push: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<PrimitiveId, Error> {
        self.check(corners, PrimitiveId(self.mesh.primitive_count))?;
        // Triangulation adds under five corners for each one given, holes included.
        self.check_room(5 * corners.len() + 1)?;
        self.add_checked(corners, outline, push)
    }

    #[inline]
    fn add_checked(
        &mut self,
        corners: &[u32],
        outline: &[u32],
        push: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<PrimitiveId, Error> {
        let primitive = PrimitiveId(self.mesh.primitive_count);
        let (kept, left_out) = (self.mesh.records.len(), self.mesh.left_out.len());
        let is_finite = (corners.iter()).all(|&i| self.mesh.positions[i as usize].is_finite());
        if is_finite {
            push(self)?;
        }
        if self.mesh.records.len() == kept {
            let reason = SkipReason::of(is_finite);
            self.mesh.skipped.push(Skipped { primitive, reason });
            self.mesh.left_out.truncate(left_out);
            if !outline.is_empty() {
                self.leave_out(outline, 0);
            }
        }
        self.mesh.primitive_count += 1;
        Ok(primitive)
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

    fn fill(
        &mut self,
        corners: &[u32],
        hole_starts: &[u32],
        may_stay_whole: bool,
    ) -> Result<(), Error> {
        if let ([a, b, c], []) = (corners, hole_starts) {
            self.push_triangle([*a, *b, *c], 0);
            return Ok(());
        }
        if let (&[a, b, c, d], [], true) = (corners, hole_starts, may_stay_whole)
            && is_plain_quad(
                [a, b, c, d].map(|i| self.mesh.positions[i as usize]),
                self.mesh.precision,
            )
        {
            self.push(corners, 0);
            return Ok(());
        }
        self.leave_out_repeats(
            &corners[..hole_starts.first().map_or(corners.len(), |&at| at as usize)],
        );
        let mut triangulator = std::mem::take(&mut self.triangulator);
        let outline = triangulator.load(
            &self.mesh.positions,
            self.mesh.precision,
            corners,
            hole_starts,
        );
        let whole = may_stay_whole && outline == Convexity::Convex;
        if whole && triangulator.is_flat {
            self.push(triangulator.corners(), 0);
        } else if triangulator
            .is_tangled(outline, self.crossings_allowed())
            .map_err(|_| Error::TooManyCrossings(PrimitiveId(self.mesh.primitive_count)))?
        {
            self.fill_tangle(&triangulator.arrangement, triangulator.corners())?;
        } else {
            triangulator.fill(outline, |triangle, diagonals| {
                self.push_triangle(triangle, diagonals)
            });
        }
        self.triangulator = triangulator;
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

    fn fill_tangle(&mut self, tangle: &Arrangement, corners: &[u32]) -> Result<(), Error> {
        // There are under two triangles for each node.
        self.check_room(6 * tangle.nodes.len())?;
        let mesh = &mut self.mesh;
        let vertices: Vec<u32> = (tangle.nodes.iter())
            .map(|&(_, node)| match node {
                Junction::Corner(corner) => corners[corner as usize],
                Junction::Crossing(ends, share) => {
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
        nonzero::fill(tangle, |triangle, diagonals| {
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
        let labels = (PrimitiveId(self.mesh.primitive_count), self.material);
        (self.mesh.left_out).extend(Simplex::fan(ring, labels, diagonals));
    }

    fn push(&mut self, corners: &[u32], diagonals: u8) {
        self.mesh.records.push(Record {
            start: self.mesh.corners.len() as u32,
            primitive: PrimitiveId(self.mesh.primitive_count),
            material: self.material,
            diagonals,
            precision: self.mesh.precision,
        });
        self.mesh.corners.extend_from_slice(corners);
    }
}

/// The corners of a polygon, or none if they are too few ever to make one.
fn as_polygon(corners: &[u32]) -> &[u32] {
    if corners.len() < 3 { &[] } else { corners }
}
