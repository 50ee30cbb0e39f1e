//! Input on which comparing every overlapping pair would take minutes.

use std::f64::consts::TAU;

use bsp_geom::glam::{DQuat, DVec3};
use bsp_geom::shapes::{self, Shape};
use bsp_geom::{MaterialId, PrimitiveId};
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{Drawing, Material, Vertex};

use crate::probe::assert_same_fills;
use crate::scene::*;

const COUNT: u32 = 20_000;

/// Checks the figure of polygons in alternating colours, opaque and translucent.
fn check(polygon: impl Fn(f64) -> Vec<[f64; 2]>) {
    for opacity in [1.0, 0.25] {
        let mut drawing = Drawing::new(
            [RED, BLUE]
                .map(|color| Material::unlit(color.with_alpha(opacity)))
                .into(),
        );
        for number in 0..COUNT {
            let share = f64::from(number) / f64::from(COUNT);
            let corners = polygon(share)
                .into_iter()
                .map(|[x, y]| Vertex::new([x, y, share]));
            drawing.push(
                PrimitiveId(number).into(),
                MaterialId(number / 7 % 2),
                corners,
            );
        }
        let figure =
            Figure::new(&drawing, &from_above(), &FigureOptions::new(19_000, 19_000)).unwrap();
        assert!(assert_same_fills(&figure, &drawing, &from_above(), 30) > 2);
        assert!(figure.to_svg().len() < 200 * COUNT as usize);
    }
}

fn square(x: f64, y: f64, half: f64) -> Vec<[f64; 2]> {
    [[-half, -half], [half, -half], [half, half], [-half, half]]
        .map(|[dx, dy]| [x + dx, y + dy])
        .into()
}

#[test]
fn copies_of_one_triangle() {
    check(|_| vec![[-3.0, -3.0], [3.0, -2.0], [0.0, 3.0]]);
}

#[test]
fn a_leaning_stack_of_panes() {
    check(|share| square(share, share / 2.0, 3.0));
}

#[test]
fn a_heap_of_large_panes() {
    check(|share| square(2.0 * (share * 1e5).sin(), 2.0 * (share * 7e4).cos(), 1.5));
}

#[test]
fn a_fan_around_one_corner() {
    let rim = |share: f64| [3.9 * (share * TAU).cos(), 3.9 * (share * TAU).sin()];
    check(|share| vec![[0.0; 2], rim(share), rim(share + f64::from(COUNT).recip())]);
}

#[test]
fn long_diagonal_strips() {
    check(|share| {
        let [a, b] = [share, share + f64::from(COUNT).recip()].map(|share| 5.0 * share - 4.0);
        vec![[a, -3.0], [b, -3.0], [b + 3.0, 3.0], [a + 3.0, 3.0]]
    });
}

#[test]
fn a_straight_stack_of_panes_behind_a_fine_grid() {
    check(
        |share| match (share * f64::from(COUNT)).round() - 10_000.0 {
            ..0.0 => square(0.0, 0.0, 2.0),
            tile => square(
                (tile % 100.0) / 16.0 - 3.0,
                (tile / 100.0).floor() / 16.0 - 3.0,
                1.0 / 32.0,
            ),
        },
    );
}

/// Checks the figure of lit tubes, each given by its turn and its place, opaque and translucent.
fn check_tubes(tube: &Shape, places: &[(DQuat, DVec3)], probes: u32) {
    for opacity in [1.0, 0.5] {
        let mut scene = Scene::default();
        for (&(turn, center), color) in places.iter().zip([RED, BLUE].into_iter().cycle()) {
            scene.material(Material::new(color.with_alpha(opacity)));
            scene.moved(tube, |corner| turn * corner + center);
        }
        let camera = perspective_from([5.0, -7.0, 4.0]);
        let drawing = scene.drawing(&camera);
        let figure = Figure::new(&drawing, &camera, &FigureOptions::new(19_000, 19_000)).unwrap();
        assert!(assert_same_fills(&figure, &drawing, &camera, probes) > 8);
    }
}

#[test]
fn fine_cylinders_with_fan_caps_behind_and_through_each_other() {
    let places = [
        (DQuat::from_rotation_x(0.9), DVec3::ZERO),
        (DQuat::from_rotation_z(0.7), DVec3::new(-2.0, 3.0, -1.0)),
    ];
    check_tubes(&shapes::cylinder(2.0, 2.0, 2000), &places, 150);
}

#[test]
fn a_thicket_of_pipes() {
    let turns = [
        DQuat::IDENTITY,
        DQuat::from_rotation_x(TAU / 4.0),
        DQuat::from_rotation_z(TAU / 4.0),
    ];
    let place = |number: u32| {
        let turn = turns[number as usize % 3];
        let [x, z] =
            [0.754_877, 0.569_84].map(|step| (step * f64::from(number)).fract() * 6.0 - 3.0);
        (turn, turn * DVec3::new(x, 0.0, z))
    };
    check_tubes(
        &shapes::cylinder(0.04, 3.0, 32),
        &Vec::from_iter((0..120).map(place)),
        100,
    );
}
