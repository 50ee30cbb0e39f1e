//! Geometry as the core takes it, and the attributes that dress the fragments it returns.

use bsp_geom::{Corner, Kind, MaterialId, Mesh, MeshBuilder, Precision};
use glam::{DMat3, DVec3, Vec3};

use super::deform::{NormalMatrix, Vertices};
use super::options::Counts;
use crate::model::{Geometry, Primitive};
use crate::{Color, Material, Vertex};

/// An attribute may stray this far from affine on a whole polygon: under a tenth of a colour step.
const AFFINE_WITHIN: f32 = 2e-4;

/// The attributes of a mesh's vertices. Each list is empty or as long as the mesh's positions.
#[derive(Clone, Debug, Default)]
pub(super) struct Surface {
    colors: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
    pub(super) normals: Vec<[f32; 3]>,
    pub(super) counts: Counts,
}

/// How a geometry enters a mesh.
pub(super) struct Casting<'a> {
    pub(super) materials: &'a [Material],
    /// Where its model's materials begin among the stage's.
    pub(super) first_material: u32,
    pub(super) precision: Precision,
    /// What has turned and scaled its vertices, unless they have also been deformed.
    pub(super) placement: Option<DMat3>,
    /// Whether its vertices have been mirrored, so that its polygons must be wound the other way.
    pub(super) mirrored: bool,
}

impl Casting<'_> {
    pub(super) fn cast(
        &self,
        geometry: &Geometry,
        vertices: Vertices<'_>,
    ) -> Result<(Mesh, Surface), bsp_geom::Error> {
        let mut surface = Surface {
            colors: geometry
                .colors
                .iter()
                .map(|color| color.to_array())
                .collect(),
            uvs: geometry.uvs.clone(),
            normals: vertices.normals.into_owned(),
            counts: Counts::default(),
        };
        let mut builder = MeshBuilder::with_precision(&vertices.positions, self.precision);
        let mut ring = Vec::new();
        for primitive in geometry.primitives() {
            builder.set_material(MaterialId(self.first_material + primitive.material.0));
            if let (Some(placement), Precision::Decimal { .. }) =
                (&self.placement, geometry.precision)
            {
                builder.set_precision(self.precision_of(primitive, geometry, placement));
            }
            ring.clear();
            ring.extend_from_slice(primitive.vertices);
            if let (true, [_, rest @ ..]) = (self.mirrored, &mut ring[..]) {
                rest.reverse();
            }
            let material = &self.materials[primitive.material.0 as usize];
            match primitive.kind {
                Kind::Point => builder.point(ring[0]),
                Kind::Segment => builder.segment([ring[0], ring[1]]),
                Kind::Polygon if surface.is_affine(&ring, &vertices.positions, material) => {
                    builder.polygon(&ring)
                }
                Kind::Polygon => builder.polygon_as_triangles(&ring),
            }?;
        }
        let mesh = builder.build();
        let mut skipped = mesh
            .skipped()
            .iter()
            .map(|it| it.primitive.0 as usize)
            .peekable();
        for (index, primitive) in geometry.primitives().enumerate() {
            *match primitive.kind {
                _ if skipped.next_if_eq(&index).is_some() => &mut surface.counts.skipped,
                Kind::Polygon => &mut surface.counts.triangles,
                Kind::Segment => &mut surface.counts.segments,
                Kind::Point => &mut surface.counts.points,
            } += primitive.count();
        }
        Ok((mesh, surface))
    }

    /// A polygon that was level when it was rounded keeps its finer precision, however it is turned.
    fn precision_of(
        &self,
        primitive: Primitive<'_>,
        geometry: &Geometry,
        placement: &DMat3,
    ) -> Precision {
        let corners = (primitive.vertices.iter()).map(|&it| geometry.positions[it as usize]);
        let level = geometry.precision.of_level_polygon(corners, placement);
        level
            .filter(|_| primitive.kind == Kind::Polygon)
            .unwrap_or(self.precision)
    }
}

impl Surface {
    /// Follows [`Mesh::append`], which had `before` vertices and now has `after`.
    pub(super) fn append(&mut self, other: Self, before: usize, after: usize) {
        fn join<T: Clone>(
            list: &mut Vec<T>,
            more: Vec<T>,
            neutral: T,
            [before, after]: [usize; 2],
        ) {
            if !(list.is_empty() && more.is_empty()) {
                list.resize(before, neutral.clone());
                list.extend(more);
                list.resize(after, neutral);
            }
        }
        join(&mut self.colors, other.colors, [1.0; 4], [before, after]);
        join(&mut self.uvs, other.uvs, [0.0; 2], [before, after]);
        join(&mut self.normals, other.normals, [0.0; 3], [before, after]);
        self.counts += other.counts;
    }

    /// Dresses a corner, which is in world space already.
    pub(super) fn vertex(&self, corner: Corner, normals: &NormalMatrix) -> Vertex {
        let Corner {
            position,
            weights,
            original_edge,
        } = corner;
        let mut vertex = Vertex {
            original_edge,
            ..Vertex::new(position)
        };
        if !self.colors.is_empty() {
            vertex.color = Color::from(weights.interpolate(&self.colors));
        }
        if !self.uvs.is_empty() {
            vertex.uv = weights.interpolate(&self.uvs);
        }
        if !self.normals.is_empty() {
            // Unit length is restored before mixing, not after, so that a cut does not show.
            let shares = weights
                .vertices
                .into_iter()
                .zip(weights.factors)
                .filter(|&(_, factor)| factor != 0.0);
            let terms = shares.map(|(source, factor)| {
                normals.apply(self.normals[source as usize]) * factor as f32
            });
            vertex.normal = terms.sum::<Vec3>();
        }
        vertex
    }

    /// Whether every attribute that shows is an affine function of position over a polygon.
    /// If one is not, cutting the whole polygon would change its picture.
    fn is_affine(&self, ring: &[u32], positions: &[DVec3], material: &Material) -> bool {
        if ring.len() <= 3 {
            return true;
        }
        let spoke = |vertex: u32| positions[vertex as usize] - positions[ring[0] as usize];
        let greatest = |measure: &dyn Fn(DVec3) -> f64| {
            let vertices = ring.iter().copied();
            vertices
                .max_by(|&a, &b| measure(spoke(a)).total_cmp(&measure(spoke(b))))
                .unwrap_or(ring[0])
        };
        // A wide triangle of its corners predicts the others.
        let far = greatest(&|spoke| spoke.length_squared());
        let wide = greatest(&|other| spoke(far).cross(other).length_squared());
        let normal = spoke(far).cross(spoke(wide));
        let dual = normal / normal.length_squared();
        ring.iter().all(|&vertex| {
            let shares = [
                spoke(vertex).cross(spoke(wide)),
                spoke(far).cross(spoke(vertex)),
            ];
            let basis = Basis {
                corners: [ring[0], far, wide],
                shares: shares.map(|it| it.dot(dual) as f32),
            };
            let texels = material
                .texture
                .as_ref()
                .map(|it| it.size()[0].max(it.size()[1]) as f32);
            basis.predicts(&self.colors, vertex, AFFINE_WITHIN)
                && (material.unlit || basis.predicts(&self.normals, vertex, AFFINE_WITHIN))
                && texels.is_none_or(|texels| {
                    basis.predicts(&self.uvs, vertex, AFFINE_WITHIN.min(0.02 / texels))
                })
        })
    }
}

/// A point as a mix of three corners: the shares are the second's and the third's.
struct Basis {
    corners: [u32; 3],
    shares: [f32; 2],
}

impl Basis {
    fn predicts<const N: usize>(&self, attribute: &[[f32; N]], vertex: u32, within: f32) -> bool {
        let Some(actual) = attribute.get(vertex as usize) else {
            return true;
        };
        let [a, b, c] = self.corners.map(|corner| attribute[corner as usize]);
        let [s, t] = self.shares;
        (0..N).all(|i| (a[i] + s * (b[i] - a[i]) + t * (c[i] - a[i]) - actual[i]).abs() <= within)
    }
}
