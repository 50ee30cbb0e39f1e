//! From matplotlib's paths, given in three dimensions, to a mesh.

use std::ops::Range;

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Error, MaterialId, Mesh, MeshBuilder};

use super::rings;

// The codes of `matplotlib.path.Path`.
pub(super) const MOVE: u8 = 1;
pub(super) const LINE: u8 = 2;
const QUADRATIC: u8 = 3;
const CUBIC: u8 = 4;
pub(super) const CLOSE: u8 = 79;

/// The segments that stand for a Bézier curve. A circle of eight curves is then true to 1 in 3,000.
const CURVE_STEPS: u32 = 16;

/// What a plot shows. Its materials are each path's fill, then each path's stroke, then each marker.
pub(super) struct Paths {
    pub(super) vertices: Vec<DVec3>,
    pub(super) codes: Vec<u8>,
    pub(super) lengths: Vec<u32>,
    pub(super) filled: Vec<bool>,
    pub(super) stroked: Vec<bool>,
    pub(super) markers: Vec<DVec3>,
}

/// The part of a path between two moves, with its curves made straight.
struct Subpath {
    path: usize,
    corners: Range<u32>,
    closed: bool,
}

impl Paths {
    /// For each axis, the power of two that makes the data about 1 across. Filling a bent face
    /// depends on angles, which mean nothing between years and rates.
    pub(super) fn scale(&self) -> DVec3 {
        let drawn = self
            .vertices
            .iter()
            .zip(&self.codes)
            .filter(|it| *it.1 != CLOSE);
        let points = drawn.map(|it| it.0).chain(&self.markers).copied();
        let size = Aabb::around(points.filter(|point| point.is_finite())).size();
        size.map(|size| match size.is_normal() && size > 0.0 {
            true => (-size.log2().round()).exp2(),
            false => 1.0,
        })
    }

    /// The mesh, whose faces come first, and the path that each of those fills.
    pub(super) fn mesh(&self, scale: DVec3) -> Result<(Mesh, Vec<usize>), Error> {
        let (mut positions, subpaths) = self.flattened(scale);
        let paths = || subpaths.chunk_by(|a, b| a.path == b.path);
        let mut fills = Vec::new();
        for parts in paths().filter(|parts| self.filled[parts[0].path]) {
            add_faces(parts, &mut positions, &mut fills);
        }
        let first_marker = positions.len() as u32;
        positions.extend(self.markers.iter().map(|marker| marker * scale));

        let (mut mesh, count) = (MeshBuilder::new(&positions), self.lengths.len());
        let material = |index: usize| MaterialId(index as u32);
        let face_paths = fills.iter().map(|&(path, _)| path).collect();
        for (path, face) in fills {
            mesh.set_material(material(path));
            match &face[..] {
                [outline] => mesh.polygon(outline)?,
                rings => {
                    let holes: Vec<&[u32]> = rings[1..].iter().map(Vec::as_slice).collect();
                    mesh.polygon_with_holes(&rings[0], &holes)?
                }
            };
        }
        for part in subpaths.iter().filter(|part| self.stroked[part.path]) {
            mesh.set_material(material(count + part.path));
            let back = part.closed.then_some(part.corners.start);
            for (from, to) in part
                .corners
                .clone()
                .zip(part.corners.clone().skip(1).chain(back))
            {
                mesh.segment([from, to])?;
            }
        }
        for marker in 0..self.markers.len() {
            mesh.set_material(material(2 * count + marker));
            mesh.point(first_marker + marker as u32)?;
        }
        Ok((mesh.build(), face_paths))
    }

    /// Corners that are not finite stay, for the mesh to leave out the segments that they end.
    fn flattened(&self, scale: DVec3) -> (Vec<DVec3>, Vec<Subpath>) {
        let (mut positions, mut subpaths) = (Vec::<DVec3>::new(), Vec::<Subpath>::new());
        let mut steps = (self.vertices.iter().map(|vertex| vertex * scale)).zip(&self.codes);
        for (path, &length) in self.lengths.iter().enumerate() {
            let (mut steps, mut open) = (steps.by_ref().take(length as usize), false);
            while let Some((vertex, &code)) = steps.next() {
                let next = positions.len() as u32;
                match (code, subpaths.last_mut().filter(|_| open)) {
                    (CLOSE, Some(subpath)) => (subpath.closed, open) = (true, false),
                    (CLOSE, None) => {}
                    (MOVE, _) | (_, None) => {
                        positions.push(vertex);
                        subpaths.push(Subpath {
                            path,
                            corners: next..next + 1,
                            closed: false,
                        });
                        open = true;
                    }
                    (_, Some(subpath)) => {
                        if let QUADRATIC | CUBIC = code {
                            let mut controls = vec![positions[next as usize - 1], vertex];
                            controls.extend(
                                steps.by_ref().take(usize::from(code - LINE)).map(|it| it.0),
                            );
                            positions.extend((1..=CURVE_STEPS).map(|step| bezier(&controls, step)));
                        } else {
                            positions.push(vertex);
                        }
                        subpath.corners.end = positions.len() as u32;
                    }
                }
            }
        }
        (positions, subpaths)
    }
}

fn bezier(controls: &[DVec3], step: u32) -> DVec3 {
    match controls {
        [_, rest @ ..] if step < CURVE_STEPS && !rest.is_empty() => {
            let start = bezier(&controls[..rest.len()], step);
            start + (bezier(rest, step) - start) * (f64::from(step) / f64::from(CURVE_STEPS))
        }
        _ => controls[controls.len() - 1],
    }
}

/// Adds the faces that fill one path, each an outline and its holes.
fn add_faces(
    parts: &[Subpath],
    positions: &mut Vec<DVec3>,
    faces: &mut Vec<(usize, Vec<Vec<u32>>)>,
) {
    let path = parts[0].path;
    let finite = |part: &Subpath| {
        let mut ring: Vec<u32> = (part.corners.clone())
            .filter(|&at| positions[at as usize].is_finite())
            .collect();
        ring.dedup_by_key(|at| positions[*at as usize]);
        ring
    };
    let outlines: Vec<Vec<u32>> = parts
        .iter()
        .map(finite)
        .filter(|ring| ring.len() > 2)
        .collect();
    let corners = |ring: &Vec<u32>| ring.iter().map(|&at| positions[at as usize]).collect();
    let corners: Vec<Vec<DVec3>> = outlines.iter().map(corners).collect();
    if let ([ring], [corners]) = (&outlines[..], &corners[..]) {
        if let Some(hub) = rings::hub(corners) {
            let (center, next) = (positions.len() as u32, ring.iter().cycle().skip(1));
            positions.push(hub);
            faces.extend(
                ring.iter()
                    .zip(next)
                    .map(|(&from, &to)| (path, vec![vec![center, from, to]])),
            );
        } else {
            faces.push((path, outlines));
        }
        return;
    }
    let corners: Vec<&[DVec3]> = corners.iter().map(Vec::as_slice).collect();
    for group in rings::nest(&corners) {
        faces.push((
            path,
            group
                .into_iter()
                .map(|ring| outlines[ring].clone())
                .collect(),
        ));
    }
}
