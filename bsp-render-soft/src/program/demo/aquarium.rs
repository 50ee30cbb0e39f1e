//! The aquarium's tank, water, bed and bubbles.

use std::f64::consts::PI;

use bsp_geom::shapes;
use glam::{DQuat, DVec3, Vec4};

use super::motion::{HALF, PERIOD, animate, ripple, water_level, waves};
use super::shapes::{add_box, add_face, add_grid, box_faces, empty, solid};
use super::{boat, fish};
use crate::model::{Channel, Geometry, Model, MorphTarget, Node};
use crate::{Color, Material, PointStyle, Texture};

const WATER_CELLS: [u32; 2] = [20, 11];
const RIM_HEIGHT: f64 = 1.68;

pub(super) fn aquarium() -> Model {
    let mut model = Model::default();
    tank(&mut model);
    water(&mut model);
    bed(&mut model);
    weeds(&mut model);
    fish::shoal(&mut model);
    boat::boat(&mut model);
    bubbles(&mut model);
    model
}

fn bed_level(x: f64, z: f64) -> f64 {
    0.17 + 0.05 * (1.9 * x + 0.6).sin() * (2.3 * z).cos() - 0.04 * z
}

/// Colours each vertex by its position, between two colours.
fn tint(geometry: &mut Geometry, colors: [Color; 2], share: impl Fn(DVec3) -> f64) {
    let [from, to] = colors.map(|color| Vec4::from(color.to_array()));
    let at = |&position| {
        from.lerp(to, share(position).clamp(0.0, 1.0) as f32)
            .to_array()
            .into()
    };
    geometry.colors = geometry.positions.iter().map(at).collect();
}

fn tank(model: &mut Model) {
    let glass = model.add_material(Material::unlit(Color::rgba(0.65, 0.85, 0.95, 0.1)));
    let frame = model.add_material(solid(Color::rgb(0.25, 0.33, 0.45)));
    let [x, z] = HALF.map(|half| half + 0.03);
    let (middle, bar) = (RIM_HEIGHT / 2.0, 0.011);
    let mut geometry = empty();
    let walls = box_faces([0.0, middle, 0.0], [x, middle, z]);
    for wall in [0, 1, 4, 5] {
        add_face(&mut geometry, glass, walls[wall]);
    }
    add_box(
        &mut geometry,
        frame,
        [0.0, -0.06, 0.0],
        [x + 0.06, 0.06, z + 0.06],
    );
    for side in [-1.0, 1.0] {
        add_box(
            &mut geometry,
            frame,
            [0.0, RIM_HEIGHT, side * z],
            [x + bar, bar, bar],
        );
        add_box(
            &mut geometry,
            frame,
            [side * x, RIM_HEIGHT, 0.0],
            [bar, bar, z - bar],
        );
        for end in [-x, x] {
            let half_height = middle - bar / 2.0;
            add_box(
                &mut geometry,
                frame,
                [end, half_height, side * z],
                [bar, half_height, bar],
            );
        }
    }
    model.show(geometry);
}

/// The four walls of the tank's inside between two levels, each in the water's cells along it.
fn skirt(
    material: bsp_geom::MaterialId,
    bottom: fn(f64, f64) -> f64,
    top: fn(f64, f64) -> f64,
) -> Geometry {
    let [x, z] = HALF;
    let corners = [[-x, z], [x, z], [x, -z], [-x, -z], [-x, z]].map(glam::DVec2::from);
    let mut geometry = empty();
    for (side, ends) in corners.windows(2).enumerate() {
        let point = |along: f64, up: f64| {
            let at = ends[0] + (ends[1] - ends[0]) * along;
            DVec3::new(
                at.x,
                bottom(at.x, at.y) * (1.0 - up) + top(at.x, at.y) * up,
                at.y,
            )
        };
        add_grid(&mut geometry, [WATER_CELLS[side % 2], 1], point, |_, _| {
            material
        });
    }
    geometry
}

fn water(model: &mut Model) {
    let lit = model.add_material(Material::new(Color::WHITE));
    let mut surface =
        Geometry::from_shape(&shapes::height_field(HALF, WATER_CELLS, water_level), lit).smoothed();
    let trough_and_crest = [
        Color::rgba(0.0, 0.6, 1.0, 0.4),
        Color::rgba(0.55, 0.95, 1.0, 0.42),
    ];
    tint(&mut surface, trough_and_crest, |at| (at.y - 1.5) / 0.1);
    surface.morph_targets = [0, 1]
        .map(|wave| morph_target(&surface, |x, z| waves(x, z)[wave]))
        .into();
    let surface = model.show(surface);
    ripple(model, surface);

    let unlit = model.add_material(Material {
        back_color: Some(Color::WHITE),
        ..Material::unlit(Color::WHITE.with_alpha(0.2))
    });
    let mut sides = skirt(unlit, bed_level, water_level);
    let deep_and_shallow = [
        Color::rgba(0.0, 0.35, 0.7, 0.75),
        Color::rgba(0.1, 0.7, 0.9, 0.5),
    ];
    tint(&mut sides, deep_and_shallow, |at| at.y / 1.5);
    model.show(sides);
}

/// Raises a nearly level surface by `height`.
fn morph_target(surface: &Geometry, height: impl Fn(f64, f64) -> f64) -> MorphTarget {
    const STEP: f64 = 1e-4;
    let offsets = surface.positions.iter().map(|&DVec3 { x, z, .. }| {
        let rise = height(x, z);
        let tilt = DVec3::new(rise - height(x + STEP, z), 0.0, rise - height(x, z + STEP)) / STEP;
        ([0.0, rise as f32, 0.0], tilt.as_vec3().to_array())
    });
    let (positions, normals) = offsets.unzip();
    MorphTarget { positions, normals }
}

fn bed(model: &mut Model) {
    let sand = model.add_material(Material::new(Color::WHITE));
    let shades = [Color::rgb(0.95, 0.7, 0.38), Color::rgb(1.0, 0.92, 0.62)];
    let top =
        Geometry::from_shape(&shapes::height_field(HALF, WATER_CELLS, bed_level), sand).smoothed();
    for mut geometry in [top, skirt(sand, |_, _| 0.0, bed_level)] {
        tint(&mut geometry, shades, |at| at.y / 0.22);
        model.show(geometry);
    }

    let stone = model.add_material(solid(Color::rgb(0.68, 0.64, 0.66)));
    let mut rock = shapes::sphere(1.0, 7, 5);
    for point in &mut rock.positions {
        *point *= 1.0 + 0.16 * (7.0 * point.x + 11.0 * point.y + 5.0 * point.z).sin();
    }
    let rock = model.add_geometry(Geometry::from_shape(&rock, stone));
    let places = [
        (-1.35, -0.45, 0.36),
        (-0.9, -0.6, 0.22),
        (-1.1, 0.05, 0.15),
        (1.3, 0.55, 0.2),
        (1.58, 0.3, 0.12),
        (0.1, 0.75, 0.09),
    ];
    for (x, z, size) in places {
        let node = Node::showing(rock).at([x, bed_level(x, z) + 0.25 * size, z]);
        model.add_node(
            node.scaled([size, 0.7 * size, size])
                .rotated(DQuat::from_rotation_y(5.0 * x)),
        );
    }
}

fn weeds(model: &mut Model) {
    let leaf = model.add_material(Material::new(Color::WHITE));
    let mut clump = empty();
    for blade in (0..5).map(f64::from) {
        let (turn, height) = (DQuat::from_rotation_y(2.4 * blade), 1.0 - 0.12 * blade);
        let point = |across: f64, up: f64| {
            let width = 0.1 * (PI * (0.12 + 0.88 * up)).sin() * (across - 0.5);
            let lean = 0.03 + 0.05 * blade * up * up + 0.04 * (7.0 * up + blade).sin();
            turn * DVec3::new(lean + 0.5 * width, height * up, width)
        };
        add_grid(&mut clump, [1, 8], point, |_, _| leaf);
    }
    let mut clump = clump.smoothed();
    tint(
        &mut clump,
        [
            Color::rgba(0.05, 0.55, 0.25, 0.9),
            Color::rgba(0.6, 1.0, 0.25, 0.75),
        ],
        |at| at.y,
    );
    let clump = model.add_geometry(clump);
    for (x, z, size) in [
        (-1.65, 0.5, 0.85),
        (-0.45, -0.7, 1.0),
        (1.55, -0.6, 1.15),
        (1.05, -0.75, 0.7),
    ] {
        let node = model.add_node(Node::showing(clump).scaled(DVec3::splat(size)));
        animate(model, node, |angle| {
            let sway = DQuat::from_rotation_z(0.07 * (3.0 * angle + 2.0 * x).sin());
            (
                DVec3::new(x, bed_level(x, z) - 0.03, z),
                sway * DQuat::from_rotation_y(3.0 * x),
            )
        });
    }
}

/// A faint ball with a bright rim and a highlight.
fn bubble_texture() -> Texture {
    const SIDE: u32 = 32;
    let texels = (0..SIDE * SIDE).flat_map(|index| {
        let [x, y] =
            [index % SIDE, index / SIDE].map(|at| (at as f32 + 0.5) * 2.0 / SIDE as f32 - 1.0);
        let rim = 0.15 + 0.7 * (x * x + y * y).powi(2);
        let highlight = 1.3 - 9.0 * ((x + 0.35).powi(2) + (y + 0.35).powi(2));
        Color::WHITE.with_alpha(rim.max(highlight)).to_rgba8()
    });
    Texture::new(SIDE, SIDE, &texels.collect::<Vec<_>>()).expect("the texels fill the square")
}

fn bubbles(model: &mut Model) {
    const STREAM: u32 = 14;
    const RISES: u32 = 3;
    let texture = bubble_texture();
    let sizes = [0.05, 0.09, 0.065].map(|diameter| {
        model.add_material(Material {
            texture: Some(texture.clone()),
            point_style: PointStyle::Disc { diameter },
            ..Material::unlit(Color::WHITE)
        })
    });
    for (x, z) in [(-0.95, -0.2), (1.45, 0.15)] {
        for bubble in 0..STREAM {
            let node = model.add_node(Node::particle(sizes[bubble as usize % sizes.len()]));
            let steps = 3 * STREAM;
            let at = |step: u32| {
                let height = f64::from(step) / f64::from(steps);
                let swirl = DQuat::from_rotation_y(7.0 * height + 2.4 * f64::from(bubble));
                DVec3::new(x, 0.25 + 1.25 * height, z) + swirl * DVec3::X * (0.02 + 0.11 * height)
            };
            let keys = (0..=RISES * steps).flat_map(|key| {
                let time = PERIOD * f64::from(key) / f64::from(RISES * steps);
                let step = (key + 3 * bubble) % steps;
                // Two keys at one time take it from the surface straight back to the bed.
                let burst = (step == 0 && key > 0).then(|| (time, at(steps)));
                burst.into_iter().chain([(time, at(step))])
            });
            model.animate(Channel::translation(node, keys));
        }
    }
}
