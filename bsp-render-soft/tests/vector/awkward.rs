//! Input on which comparing every overlapping pair would take minutes.

use std::f64::consts::TAU;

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
