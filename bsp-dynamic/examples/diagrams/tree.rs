//! A static tree: its planes on the left, and its nodes on the right.

use bsp_dynamic::Tree;
use bsp_dynamic::geom::Plane;
use bsp_dynamic::geom::glam::{DVec2, dvec2};
use bsp_dynamic::tree::{Branch, Fragment};

use crate::page::{BLACK, BLUE, GRAY, Page, RED};
use crate::walls::{Result, Wall, cuts, from_above, tree_of, view_from};

/// Each points at another, so the plane of any of them cuts something.
const WALLS: [Wall; 4] = [
    [dvec2(70.0, 90.0), dvec2(200.0, 70.0)],
    [dvec2(250.0, 30.0), dvec2(275.0, 165.0)],
    [dvec2(320.0, 200.0), dvec2(170.0, 225.0)],
    [dvec2(125.0, 265.0), dvec2(100.0, 135.0)],
];
const EYE: DVec2 = dvec2(255.0, 270.0);
/// The corners of the plan.
const PLAN: [DVec2; 2] = [dvec2(15.0, 12.0), dvec2(350.0, 290.0)];

pub(crate) fn tree() -> Result<String> {
    let tree = tree_of(&WALLS)?;
    let mut page = Page::new(
        720,
        350,
        "Four walls, their BSP tree, and their order from an eye",
    );
    let (min, max) = (PLAN[0].extend(0.0), PLAN[1].extend(0.0));
    let sides = [
        (min, [1.0, 0.0, 0.0]),
        (min, [0.0, 1.0, 0.0]),
        (max, [-1.0, 0.0, 0.0]),
        (max, [0.0, -1.0, 0.0]),
    ];
    let cell = sides
        .iter()
        .filter_map(|&(point, normal)| Some((Plane::through(point, normal)?, 1.0)));
    draw(
        &mut page,
        &tree,
        tree.root(),
        cell.collect(),
        dvec2(545.0, 45.0),
        85.0,
    );

    let order: Vec<_> = tree.back_to_front(view_from(EYE)?).collect();
    for fragment in &order {
        let wall = from_above(fragment.positions());
        page.wall(wall, BLUE);
        page.label(
            wall,
            PLAN[0].midpoint(PLAN[1]),
            BLUE,
            &name(&tree, fragment),
        );
    }
    let all_cuts = order
        .iter()
        .flat_map(|it| cuts(from_above(it.positions()), &WALLS));
    let mut all_cuts: Vec<DVec2> = all_cuts.map(DVec2::round).collect();
    all_cuts.sort_by(|a, b| a.x.total_cmp(&b.x));
    all_cuts.dedup();
    for cut in all_cuts {
        page.cut(cut);
        page.text(cut + dvec2(-16.0, 16.0), RED, "cut");
    }
    page.eye(EYE);
    let names: Vec<_> = order.iter().map(|it| name(&tree, it)).collect();
    let rule = "At each node, paint the far side, then the node's own wall, then the eye's side.";
    page.text([360.0, 312.0], GRAY, rule);
    page.text(
        [360.0, 333.0],
        BLACK,
        &format!("From far to near: {}", names.join(", ")),
    );
    Ok(page.finish())
}

/// The letter of a fragment's wall, and its number from the left if that wall was cut.
fn name(tree: &Tree, fragment: &Fragment<'_>) -> String {
    let letter = char::from(b'A' + fragment.primitive().0 as u8);
    let left = |it: &Fragment<'_>| from_above(it.positions())[0].x;
    let parts = tree
        .fragments(tree.root())
        .filter(|it| it.primitive() == fragment.primitive());
    match parts.clone().count() {
        1 => letter.into(),
        _ => format!(
            "{letter}{}",
            parts.filter(|it| left(it) <= left(fragment)).count()
        ),
    }
}

/// Draws a branch as a node `at` a point, with its children `spread` to each side, and its plane
/// within `cell`. That is the planes around it, each with the sign of the side that it is on.
fn draw(
    page: &mut Page,
    tree: &Tree,
    branch: Branch,
    cell: Vec<(Plane, f64)>,
    at: DVec2,
    spread: f64,
) {
    let mut own = branch;
    if let Some(fork) = tree.fork(branch)
        && let Some(plane) = fork.plane
    {
        own = fork.own;
        page.dashes(within(&plane, &cell), GRAY);
        for (child, sign) in [(fork.back, -1.0), (fork.front, 1.0)] {
            if child.is_empty() {
                continue;
            }
            let is_near = plane.distance(EYE.extend(0.0)) * sign > 0.0;
            let (side, text) = if is_near {
                (1.0, "eye's side")
            } else {
                (-1.0, "far side")
            };
            let below = at + dvec2(side * spread, 70.0);
            page.line([at, below], GRAY);
            page.text(at.midpoint(below) + dvec2(side * 36.0, -6.0), GRAY, text);
            let cell = [&cell[..], &[(plane, sign)]].concat();
            draw(page, tree, child, cell, below, spread / 2.0);
        }
    }
    let names: Vec<_> = tree.fragments(own).map(|it| name(tree, &it)).collect();
    page.circle(at, 16.0, "#fff", BLUE);
    page.text(at, BLUE, &names.join(" "));
}

/// The stretch of an upright plane that is inside `cell`.
fn within(plane: &Plane, cell: &[(Plane, f64)]) -> Wall {
    let (foot, along) = (
        plane.normal.truncate() * plane.offset,
        plane.normal.truncate().perp(),
    );
    let mut ends = [foot - along * 1e4, foot + along * 1e4];
    for (side, sign) in cell {
        let depths = ends.map(|end| side.distance(end.extend(0.0)) * sign);
        if let Some(outside) = depths.iter().position(|&depth| depth < 0.0) {
            ends[outside] = ends[0].lerp(ends[1], depths[0] / (depths[0] - depths[1]));
        }
    }
    ends
}
