//! Turns bytes into awkward geometry. Property tests, the soak and the fuzz targets all use it.
//!
//! Any bytes make a scene, and zeros make the simplest, so shrinking bytes shrinks the scene.

use bsp_geom::check::Report;
use bsp_geom::glam::{DAffine3, DQuat, DVec3, dvec3};
use bsp_geom::{MaterialId, Mesh, MeshBuilder, Precision, View, shapes};

/// Choices read from bytes. When those run out, every choice is the first.
pub(crate) struct Dice<'a>(pub(crate) &'a [u8]);

impl Dice<'_> {
    /// A number below `limit`, which is at most 256.
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        (self.0.split_off_first()).map_or(0, |&byte| usize::from(byte) % limit)
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// A whole number of at most `reach` in size.
    fn signed(&mut self, reach: usize) -> f64 {
        let step = self.below(2 * reach + 1);
        step.div_ceil(2) as f64 * [-1.0, 1.0][step % 2]
    }

    /// A number between -1 and 1 that uses every bit of its mantissa.
    pub(crate) fn real(&mut self) -> f64 {
        (self.signed(127) * 255.0 + self.signed(127)) / 32_513.0
    }

    fn vector(&mut self, mut coordinate: impl FnMut(&mut Self) -> f64) -> DVec3 {
        dvec3(coordinate(self), coordinate(self), coordinate(self))
    }

    pub(crate) fn rotation(&mut self) -> DQuat {
        DQuat::from_scaled_axis(self.vector(Self::real) * 3.0)
    }
}

/// How coordinates are drawn.
#[derive(Clone, Copy, Debug)]
enum Numbers {
    /// Small whole numbers, so that things touch, coincide and line up exactly.
    Grid(usize),
    /// Whole numbers, some a little off: on either side of the tolerance, down to the last bit.
    NearGrid,
    Smooth,
    WideExponents,
}

/// The numbers, pose and precision that the meshes and views of one scene have in common.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Generator {
    numbers: Numbers,
    pub(crate) pose: DAffine3,
    pub(crate) precision: Precision,
}

impl Generator {
    pub(crate) fn new(dice: &mut Dice<'_>) -> Self {
        use Numbers::{Grid, NearGrid, Smooth, WideExponents};
        let numbers = dice.pick(&[Grid(1), Grid(2), Grid(4), NearGrid, Smooth, WideExponents]);
        let precision = dice.pick(&[Precision::Double, Precision::Single]);
        let far = match precision {
            Precision::Single => dvec3(500.0, -300.0, 700.0),
            _ => dvec3(5e5, 5e6, 0.0),
        };
        let pose = match dice.below(8) {
            0..=2 => DAffine3::IDENTITY,
            3 => DAffine3::from_quat(dice.rotation()),
            4 => DAffine3::from_rotation_translation(dice.rotation(), far),
            5 => DAffine3::from_translation(far),
            6 => DAffine3::from_scale(DVec3::splat(dice.signed(30).exp2())),
            _ => DAffine3::from_scale(dvec3(1e3, 1.0, 1e-9)),
        };
        Self {
            numbers,
            pose,
            precision,
        }
    }

    /// Whether a report on this generator shows no broken promise.
    ///
    /// Ties are promised unless a splitting plane passes within the bound of what coincides without
    /// holding all of it. Two kinds of numbers are made of such near misses, so there only order
    /// and coverage count.
    pub(crate) fn accepts(&self, report: &Report) -> bool {
        match self.numbers {
            Numbers::Grid(_) | Numbers::Smooth => !report.has_fault(),
            Numbers::NearGrid | Numbers::WideExponents => report.wrong + report.miscovered == 0,
        }
    }

    /// A point before the pose is applied.
    pub(crate) fn point(&self, dice: &mut Dice<'_>) -> DVec3 {
        dice.vector(|dice| match self.numbers {
            Numbers::Grid(reach) => dice.signed(reach),
            Numbers::NearGrid => {
                let exponent = dice.pick(&[-52.0, -40.0, -24.0, -22.0, -21.0, -20.0, -18.0, -12.0]);
                dice.signed(2) + dice.signed(1) * f64::exp2(exponent)
            }
            Numbers::Smooth => 2.0 * dice.real(),
            Numbers::WideExponents => dice.signed(3) * dice.signed(20).exp2(),
        })
    }

    /// A point after the pose and the rounding.
    pub(crate) fn place(&self, point: DVec3) -> DVec3 {
        let posed = self.pose.transform_point3(point);
        match self.precision {
            Precision::Single => posed.as_vec3().as_dvec3(),
            _ => posed,
        }
    }

    /// A view from among the primitives, from outside them, or along a direction.
    pub(crate) fn view(&self, dice: &mut Dice<'_>) -> View {
        let point = self.point(dice);
        match dice.below(4) {
            0 if point != DVec3::ZERO => View::direction(self.pose.transform_vector3(point)),
            0 => View::direction(DVec3::NEG_Z),
            1 => View::eye(self.place(point)),
            2 => View::eye(self.place(point * 3.0)),
            _ => View::eye(self.place(dice.vector(Dice::real) * 8.0)),
        }
        .unwrap()
    }

    /// A mesh of up to `most` figures: faces of any form, solids, segments, points and repeats.
    pub(crate) fn sketch(&self, dice: &mut Dice<'_>, most: usize) -> Sketch {
        let kinds = dice.pick(&[(0, 10), (0, 7), (0, 1), (6, 4), (2, 8)]);
        let mut rings: Vec<Vec<DVec3>> = Vec::new();
        for _ in 0..dice.below(most + 1) {
            let (a, b) = (self.point(dice), self.point(dice));
            match kinds.0 + dice.below(kinds.1) {
                0 | 1 => rings.push(vec![a, b, self.point(dice)]),
                2 => {
                    let side = self.point(dice);
                    rings.push(vec![a, b, b + side, a + side]);
                }
                3 => {
                    let side = (b - a) * dice.pick(&DVec3::AXES);
                    let up = (b - a) * dice.pick(&DVec3::AXES);
                    rings.push(vec![a, a + side, a + side + up, a + up]);
                }
                4 => {
                    let flatten = dice.pick(&[DVec3::ZERO, DVec3::X, DVec3::Z]);
                    let corners = (0..4 + dice.below(4)).map(|_| self.point(dice));
                    rings.push(corners.map(|p| p + (a - p) * flatten).collect());
                }
                5 => {
                    let solid = match dice.below(3) {
                        0 | 1 => shapes::cuboid(DVec3::ONE),
                        _ => shapes::sphere(1.0, 6, 4),
                    };
                    let corner = |&index: &u32| a + b * solid.positions[index as usize];
                    let triangles = solid.indices.chunks(3);
                    rings.extend(triangles.map(|t| t.iter().map(corner).collect()));
                }
                6 if !rings.is_empty() => {
                    let mut repeat = rings[dice.below(rings.len().min(256))].clone();
                    repeat.reverse();
                    repeat.truncate(dice.pick(&[8, 3, 2, 1]));
                    rings.push(repeat);
                }
                7 | 8 => rings.push(vec![a, b]),
                _ => rings.push(vec![a]),
            }
        }
        self.placed(&rings, dice)
    }

    /// A connected surface of triangles, open or closed.
    pub(crate) fn surface(&self, dice: &mut Dice<'_>) -> Sketch {
        let (center, size) = (self.point(dice), self.point(dice).abs().max(DVec3::ONE));
        let shape = match dice.below(4) {
            0 => shapes::height_field([1.0, 1.0], [2, 2], |_, _| 0.0),
            1 => shapes::height_field([1.0, 1.0], [4, 4], |x, z| x * z),
            2 => shapes::sphere(1.0, 8, 4),
            _ => shapes::torus(1.0, 0.5, 6, 4),
        };
        let corner = |&index: &u32| center + size * shape.positions[index as usize];
        let rings = shape
            .indices
            .chunks(3)
            .map(|it| it.iter().map(corner).collect());
        self.placed(&Vec::from_iter(rings), dice)
    }

    fn placed(&self, rings: &[Vec<DVec3>], dice: &mut Dice<'_>) -> Sketch {
        let place = |ring: &Vec<DVec3>| ring.iter().map(|&corner| self.place(corner)).collect();
        Sketch {
            rings: rings.iter().map(place).collect(),
            materials: dice.pick(&[1, 2, 3]),
        }
    }
}

/// Points, segments and faces by their corners. They take so many materials in turn.
#[derive(Clone, Debug)]
pub(crate) struct Sketch {
    pub(crate) rings: Vec<Vec<DVec3>>,
    pub(crate) materials: u32,
}

impl Sketch {
    /// Indexes the rings over shared vertices.
    pub(crate) fn mesh(&self, precision: Precision) -> Mesh {
        let mut positions = Vec::new();
        let mut index = |&corner: &DVec3| {
            let known = positions.iter().position(|&known| known == corner);
            known.unwrap_or_else(|| {
                positions.push(corner);
                positions.len() - 1
            }) as u32
        };
        let rings = (self.rings.iter()).map(|ring| ring.iter().map(&mut index).collect());
        let rings: Vec<Vec<u32>> = rings.collect();

        let mut builder = MeshBuilder::with_precision(&positions, precision);
        for (ring, number) in rings.iter().zip(0..) {
            builder.set_material(MaterialId(number % self.materials));
            match **ring {
                [point] => builder.point(point),
                [start, end] => builder.segment([start, end]),
                _ => builder.polygon(ring),
            }
            .unwrap();
        }
        builder.build()
    }
}
