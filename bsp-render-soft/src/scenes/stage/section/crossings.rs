//! Finds where the scene's polygons cross the plane, and which of them may bound one solid.
//!
//! A *patch* is the polygons of one part that have one material. A solid is often one patch, but
//! exporters also divide a solid by the colours of its faces, even into several parts.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use bsp_geom::{Element, Kind, MaterialId, Mesh};
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::plane::CuttingPlane;
use crate::model::winding::SharedEdges;
use crate::painting::{convex, sets::Sets};
use crate::scenes::stage::occupant::{Occupant, Substance};
use crate::{Color, Drawing, Source};

/// A patch is wide open if it would take this share of its area to close it.
const WIDE_OPENING: f64 = 0.05;

/// The segment in which a polygon crosses the plane.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    /// The solid is on its left.
    pub(super) ends: [DVec2; 2],
    pub(super) patch: u32,
    /// Equal for the patches of one part, and for parts whose borders meet.
    pub(super) group: u32,
    /// Whether its patch lacks a whole side, as a room without a ceiling does.
    pub(super) is_wide_open: bool,
    pub(super) source: Source,
    pub(super) material: MaterialId,
    /// The colour of one of the polygon's vertices.
    pub(super) tint: Color,
}

impl Crossing {
    pub(super) fn length(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }
}

/// `names` is a drawing that knows the occupants' parts.
pub(super) fn find(occupants: &[Occupant], names: &Drawing, plane: &CuttingPlane) -> Vec<Crossing> {
    let (mut crossings, mut borders, mut patch, mut parts) = (Vec::new(), Vec::new(), 0, 0);
    for (occupant, object) in occupants.iter().zip(0..) {
        let Substance::Tree(body) = &occupant.substance else {
            continue;
        };
        let (mesh, world) = (body.mesh(), occupant.world);
        let is_mirrored = world.matrix3.determinant() < 0.0;
        let positions = (mesh.all_positions().iter()).map(|&it| world.transform_point3(it));
        let positions: Vec<DVec3> = positions.collect();
        let places: Vec<u64> = (positions.iter().map(|&it| cell(it, plane.tolerance))).collect();
        let points = places
            .iter()
            .copied()
            .zip(positions.iter().copied())
            .collect();
        let ring = |polygon: &Element<'_>| -> SmallVec<[DVec3; 4]> {
            (polygon.vertices().iter().map(|&it| positions[it as usize])).collect()
        };
        for ((part, material), polygons) in patches(&mesh, object, names) {
            let rings =
                (polygons.iter()).map(|it| it.vertices().iter().map(|&it| places[it as usize]));
            let edges = SharedEdges::of(rings);
            let near_borders = edges.borders().flat_map(|(it, _)| ring(&polygons[it]));
            borders.extend(near_borders.map(|corner| (cell(corner, plane.seam), part)));
            let areas: Vec<DVec3> = polygons.iter().map(|it| area_vector(&ring(it))).collect();
            let reversed = edges.reversed(&areas);
            let doubled_area: f64 = areas.iter().map(|it| it.length()).sum();
            let is_wide_open =
                doubled_opening(&edges, &reversed, &points) > WIDE_OPENING * doubled_area;
            for (polygon, is_reversed) in polygons.iter().zip(reversed) {
                let Some(mut ends) = plane.crossing(&ring(polygon)) else {
                    continue;
                };
                if is_reversed != is_mirrored {
                    ends.reverse();
                }
                let corner = polygon.corners().next();
                let vertex = corner.map(|it| body.surface.vertex(it, &occupant.normals));
                crossings.push(Crossing {
                    ends,
                    patch,
                    group: part,
                    is_wide_open,
                    source: source(polygon, object),
                    material,
                    tint: vertex.map_or(Color::WHITE, |vertex| vertex.color),
                });
            }
            (patch, parts) = (patch + 1, parts.max(part + 1));
        }
    }
    let groups = Sets::of_bonds(parts as usize, borders);
    (crossings.iter_mut()).for_each(|it| it.group = groups[it.group as usize]);
    crossings
}

/// The polygons of an object, by the number of their part and by material.
fn patches<'a>(
    mesh: &'a Mesh,
    object: u64,
    names: &Drawing,
) -> BTreeMap<(u32, MaterialId), Vec<Element<'a>>> {
    let mut patches = BTreeMap::<_, Vec<_>>::new();
    for polygon in mesh.elements().filter(|it| it.kind() == Kind::Polygon) {
        let part = names
            .part(source(&polygon, object))
            .map_or(0, |it| it.0 as u32);
        (patches.entry((part, polygon.material())).or_default()).push(polygon);
    }
    patches
}

fn source(polygon: &Element<'_>, object: u64) -> Source {
    Source {
        object,
        ..polygon.primitive().into()
    }
}

/// A hash of the cell of a grid that a point is in. Most points much nearer than its side share it.
fn cell(point: DVec3, side: f64) -> u64 {
    let cell = (point / side).round();
    BuildHasherDefault::<DefaultHasher>::new().hash_one(cell.to_array().map(|it| it as i64))
}

/// Twice the area that it would take to close each loop of borders. That of a crack is next to none.
fn doubled_opening(edges: &SharedEdges, reversed: &[bool], points: &HashMap<u64, DVec3>) -> f64 {
    let borders = Vec::from_iter(edges.borders());
    let ends = (borders.iter().zip(0..)).flat_map(|(it, number)| it.1.map(|end| (end, number)));
    let loops = Sets::of_bonds(borders.len(), ends.collect());
    let mut areas = vec![DVec3::ZERO; borders.len()];
    for (&(polygon, ends), first) in borders.iter().zip(loops) {
        let origin = points[&borders[first as usize].1[0]];
        let [from, to] = ends.map(|end| points[&end] - origin);
        areas[first as usize] += from.cross(to) * if reversed[polygon] { -1.0 } else { 1.0 };
    }
    areas.iter().map(|it| it.length()).sum()
}

fn area_vector(ring: &[DVec3]) -> DVec3 {
    (convex::sides(ring).map(|[from, to]| (from - ring[0]).cross(to - ring[0]))).sum()
}
