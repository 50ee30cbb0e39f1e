//! A static tree: its planes on the left, and its nodes on the right.

use bsp_dynamic::Tree;
use bsp_dynamic::geom::Plane;
use bsp_dynamic::geom::glam::{DVec2, dvec2};
use bsp_dynamic::tree::{Branch, Fragment};

use crate::page::{BLACK, BLUE, DiagramPage, GRAY, RED};
use crate::walls::{Result, Wall, cuts, from_above, tree_of, view_from};

/// The first two cross, so one of them must be cut.
const WALLS: [Wall; 4] = [
    [dvec2(90.0, 175.0), dvec2(290.0, 120.0)],
    [dvec2(140.0, 50.0), dvec2(185.0, 250.0)],
    [dvec2(240.0, 35.0), dvec2(225.0, 105.0)],
    [dvec2(95.0, 275.0), dvec2(115.0, 205.0)],
];
/// The room for each fragment in the picture of the nodes.
const COLUMN: f64 = 64.0;
const EYE: DVec2 = dvec2(290.0, 250.0);
/// The corners of the plan.
const PLAN: [DVec2; 2] = [dvec2(15.0, 12.0), dvec2(350.0, 290.0)];

pub(crate) fn tree() -> Result<String> {
    let tree = tree_of(&WALLS)?;
    let mut page = DiagramPage::new(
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
        dvec2(375.0, 50.0),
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
        page.text(cut + dvec2(-17.0, -11.0), RED, "cut");
    }
    page.eye(EYE);
    let names: Vec<_> = order.iter().map(|it| name(&tree, it)).collect();
    let rule =
        "At each node, paint the far side, then its own wall if it has one, then the eye's side.";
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

/// Draws a branch's nodes from `corner`, far to near from left to right, and returns where its root
/// is. Its planes are drawn within `cell`: the planes around it, each with the sign of its side.
fn draw(
    page: &mut DiagramPage,
    tree: &Tree,
    branch: Branch,
    cell: Vec<(Plane, f64)>,
    corner: DVec2,
) -> DVec2 {
    let columns = |count: f64| corner + DVec2::X * COLUMN * count;
    let (mut own, mut at) = (branch, columns(branch.len() as f64 / 2.0));
    if let Some(fork) = tree.fork(branch)
        && let Some(plane) = fork.plane
    {
        page.dashes(within(&plane, &cell), GRAY);
        let eye_side = plane.distance(EYE.extend(0.0)).signum();
        let [far, near] = if eye_side > 0.0 {
            [fork.back, fork.front]
        } else {
            [fork.front, fork.back]
        };
        (own, at) = (
            fork.own,
            columns(far.len() as f64 + fork.own.len() as f64 / 2.0),
        );
        for (child, side, first, text) in [
            (far, -1.0, 0, "far side"),
            (near, 1.0, far.len() + own.len(), "eye's side"),
        ] {
            if !child.is_empty() {
                let cell = [&cell[..], &[(plane, side * eye_side)]].concat();
                let below = draw(
                    page,
                    tree,
                    child,
                    cell,
                    columns(first as f64) + DVec2::Y * 75.0,
                );
                page.line([at, below.move_towards(at, 16.0)], GRAY);
                page.text(at.midpoint(below) + dvec2(side * 40.0, -6.0), GRAY, text);
            }
        }
    }
    let names: Vec<_> = tree.fragments(own).map(|it| name(tree, &it)).collect();
    page.circle(at, 16.0, "#fff", BLUE);
    match names.is_empty() {
        // Its plane runs between walls.
        true => page.text(at, GRAY, "gap"),
        false => page.text(at, BLUE, &names.join(" ")),
    }
    at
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
