//! Turns bytes into the contact that real scenes are made of: tilted, bent and rounded surfaces with
//! posters, wireframes, contours and markers on them, and solids that touch.

use bsp_geom::glam::{DAffine3, DVec3, dvec3};
use bsp_geom::{Precision, View, shapes};

use crate::generator::{Dice, Sketch};

type Ring = Vec<DVec3>;

/// A number as it comes back from a file of that precision.
pub(crate) fn stored(number: f64, precision: Precision) -> f64 {
    let text = match precision {
        Precision::Single => return f64::from(number as f32),
        Precision::Decimal {
            digits: i8::MAX,
            places,
            ..
        } => format!("{number:.0$}", places as usize),
        Precision::Decimal { digits, .. } => format!("{number:.0$e}", digits as usize - 1),
        _ => return number,
    };
    text.parse().unwrap()
}

/// Things that lie on each other exactly, until they are posed and rounded.
pub(crate) struct Contact {
    /// Each would be an object of its own in a moving scene.
    pub(crate) parts: Vec<Vec<Ring>>,
    pub(crate) pose: DAffine3,
    pub(crate) precision: Precision,
}

impl Contact {
    pub(crate) fn new(dice: &mut Dice<'_>) -> Self {
        let precisions = [
            Precision::decimals(6),
            Precision::digits(6),
            Precision::Single,
            Precision::Double,
        ];
        let precision = dice.pick(&precisions);
        let turn = dice.rotation();
        let pose = match dice.below(4) {
            0 => DAffine3::IDENTITY,
            1 => DAffine3::from_rotation_translation(turn, dvec3(3.0, -5.0, 2.0)),
            _ => DAffine3::from_quat(turn),
        };
        let parts = match dice.below(4) {
            0 => solids(dice),
            _ => decorated_surface(dice),
        };
        Self {
            parts,
            pose,
            precision,
        }
    }

    /// Some rings, moved and then rounded.
    pub(crate) fn sketch(&self, rings: &[Ring], pose: DAffine3) -> Sketch {
        let place = |&corner: &DVec3| {
            pose.transform_point3(corner)
                .map(|x| stored(x, self.precision))
        };
        Sketch {
            rings: rings
                .iter()
                .map(|ring| ring.iter().map(place).collect())
                .collect(),
            materials: 2,
        }
    }

    /// From one side, and from the other.
    pub(crate) fn views(&self, dice: &mut Dice<'_>) -> [View; 2] {
        let eye = dvec3(dice.real(), dice.real(), 1.0) * 3.0;
        [eye, -eye].map(|eye| View::eye(self.pose.transform_point3(eye)).unwrap())
    }
}

fn decorated_surface(dice: &mut Dice<'_>) -> Vec<Vec<Ring>> {
    let (cells, bend) = (
        dice.pick(&[1, 3, 8]),
        dice.pick(&[0.0, 0.0, 0.3, 1e-2, 1e-3, 1e-4]),
    );
    let are_quads = bend == 0.0 && dice.below(2) == 1;
    let at = |[i, j]: [i32; 2]| {
        let [x, y] = [i, j].map(|step| 2.0 * f64::from(step) / f64::from(cells) - 1.0);
        dvec3(x, y, bend * (2.0 * x + 0.3).sin() * (1.7 * y).cos())
    };
    let mut faces: Vec<Ring> = Vec::new();
    for (i, j) in (0..cells).flat_map(|i| (0..cells).map(move |j| (i, j))) {
        let [a, b, c, d] = [[i, j], [i + 1, j], [i + 1, j + 1], [i, j + 1]].map(at);
        if are_quads {
            faces.push(vec![a, b, c, d]);
        } else {
            faces.extend([vec![a, b, c], vec![a, c, d]]);
        }
    }
    let mut parts = vec![faces.clone()];
    for _ in 0..1 + dice.below(3) {
        let somewhere = |dice: &mut Dice<'_>| dvec3(dice.real(), dice.real(), 0.0);
        let guests: Vec<Ring> = match dice.below(6) {
            0 => vec![rectangle(somewhere(dice), somewhere(dice))],
            1 => (0..30).map(|_| vec![somewhere(dice)]).collect(),
            2 => (0..4)
                .map(|_| vec![somewhere(dice), somewhere(dice)])
                .collect(),
            3 => (0..6)
                .map(|_| somewhere(dice))
                .map(|at| rectangle(at, at + 0.05))
                .collect(),
            4 => {
                parts.push(
                    faces
                        .iter()
                        .flat_map(|face| edges(face).map(Vec::from))
                        .collect(),
                );
                continue;
            }
            _ => {
                let level = |step: i32| (DVec3::Z, bend * (f64::from(step) * 0.23 - 0.5));
                let contour = |face: &Ring, step| crossings(face, level(step));
                let contours = faces
                    .iter()
                    .flat_map(|face| (0..5).map(|step| contour(face, step)));
                parts.push(contours.filter(|ends| ends.len() == 2).collect());
                continue;
            }
        };
        parts.push(if bend == 0.0 {
            guests
        } else {
            let draped =
                |guest: &Ring| Vec::from_iter(faces.iter().filter_map(|face| drape(guest, face)));
            guests.iter().flat_map(draped).collect()
        });
    }
    // A poster that comes before its wall belongs under it.
    let first = dice.pick(&[0, 0, 0, 1]);
    parts.swap(0, first);
    parts
}

fn rectangle(a: DVec3, b: DVec3) -> Ring {
    vec![
        a.with_z(0.0),
        dvec3(b.x, a.y, 0.0),
        b.with_z(0.0),
        dvec3(a.x, b.y, 0.0),
    ]
}

fn edges(ring: &[DVec3]) -> impl Iterator<Item = [DVec3; 2]> {
    (0..ring.len()).map(|corner| [ring[corner], ring[(corner + 1) % ring.len()]])
}

/// Where an edge passes through the plane `normal · p = offset`.
fn crossing([from, to]: [DVec3; 2], (normal, offset): (DVec3, f64)) -> Option<DVec3> {
    let [before, after] = [from, to].map(|end| normal.dot(end) - offset);
    (before * after < 0.0).then(|| from.lerp(to, before / (before - after)))
}

fn crossings(ring: &[DVec3], plane: (DVec3, f64)) -> Ring {
    edges(ring)
        .filter_map(|edge| crossing(edge, plane))
        .collect()
}

/// The part of a level figure that is over a triangle, dropped onto it.
fn drape(figure: &Ring, face: &Ring) -> Option<Ring> {
    let mut part = figure.clone();
    for [from, to] in edges(face) {
        let inwards = DVec3::Z.cross(to - from);
        let plane = (inwards, inwards.dot(from));
        let kept = |edge: [DVec3; 2]| {
            let start = (inwards.dot(edge[0]) >= plane.1).then_some(edge[0]);
            start.into_iter().chain(crossing(edge, plane))
        };
        part = edges(&part).flat_map(kept).collect();
        // A segment is walked both ways, and so crosses twice.
        if figure.len() == 2 && part.len() == 3 {
            part.remove(if part[0].distance(part[2]) < 1e-12 {
                2
            } else {
                1
            });
        }
    }
    let normal = (face[1] - face[0]).cross(face[2] - face[0]);
    let drop = |&corner: &DVec3| corner + DVec3::Z * normal.dot(face[0] - corner) / normal.z;
    (part.len() >= figure.len().min(3)).then(|| part.iter().map(drop).collect())
}

/// Boxes on a lattice, so that their faces abut, overlap and run through each other.
fn solids(dice: &mut Dice<'_>) -> Vec<Vec<Ring>> {
    let cube = shapes::cuboid(DVec3::ONE);
    let count = 2 + dice.below(8);
    let mut solid = || {
        let mut steps = |most: usize| DVec3::from([(); 3].map(|()| dice.below(most) as f64 * 0.3));
        let (low, size) = (steps(4) - 0.6, steps(2) + 0.3);
        let corner = |&index: &u32| low + size * (cube.positions[index as usize] + 1.0) / 2.0;
        Vec::from_iter(
            cube.indices
                .chunks(3)
                .map(|face| face.iter().map(corner).collect()),
        )
    };
    (0..count).map(|_| solid()).collect()
}
