//! Moving objects: as points in the static tree, and merged exactly.

use bsp_dynamic::geom::glam::{DAffine3, DVec2, dvec2};
use bsp_dynamic::{Owner, Placement, Scene};

use crate::page::{BLACK, BLUE, DiagramPage, GRAY, ORANGE, RED};
use crate::walls::{Result, Wall, cuts, from_above, hit, ring, tree_of, view_from};

const BOX: [[f64; 2]; 4] = [[-50.0, -50.0], [50.0, -50.0], [50.0, 50.0], [-50.0, 50.0]];
const WEDGE: [[f64; 2]; 3] = [[-75.0, 0.0], [75.0, -36.0], [75.0, 48.0]];

fn placed(center: DVec2, degrees: f64) -> DAffine3 {
    DAffine3::from_translation(center.extend(0.0)) * DAffine3::from_rotation_z(degrees.to_radians())
}

/// A frame's fragments from far to near.
fn ordered(scene: &mut Scene, eye: DVec2) -> Result<Vec<(Owner, Wall)>> {
    let frame = scene.frame(view_from(eye)?)?;
    Ok(frame
        .fragments()
        .map(|it| (it.owner(), from_above(it.positions())))
        .collect())
}

/// A box above water, and then afloat, as a point both times.
pub(crate) fn container() -> Result<String> {
    let mut page = DiagramPage::new(
        720,
        350,
        "An object that stands at a point in the static tree",
    );
    for (left, height, heading) in [
        (0.0, 125.0, "Clear of the plane"),
        (360.0, 192.0, "Across the plane"),
    ] {
        let at = |x: f64, y: f64| dvec2(left + x, y);
        let (eye, target) = (
            at(50.0, 103.0),
            if left == 0.0 {
                at(320.0, 232.0)
            } else {
                at(245.0, 272.0)
            },
        );
        let water = [at(20.0, 205.0), at(340.0, 205.0)];
        let mut scene = Scene::new(tree_of(&[water])?);
        let object = scene.add(tree_of(&ring(&BOX))?, placed(at(185.0, height), 0.0))?;
        scene.set_placement(object, Placement::Point)?;
        let sphere = scene.sphere(object)?;
        let center = sphere.center.truncate();
        page.circle(center, sphere.radius, "none", "#ccc");
        page.circle(center, 3.0, ORANGE, ORANGE);
        page.text(center - DVec2::Y * 13.0, ORANGE, "its point");

        let mut hits = Vec::new();
        for (number, (owner, wall)) in (1..).zip(ordered(&mut scene, eye)?) {
            if owner == Owner::Static {
                page.wall(wall, BLUE);
                page.text(
                    wall[0] + dvec2(45.0, 16.0),
                    BLUE,
                    &format!("{number} (static)"),
                );
            } else {
                page.wall(wall, ORANGE);
                page.label(wall, center, ORANGE, &number.to_string());
            }
            hits.extend(hit(eye, target, wall).map(|distance| (distance, number)));
        }
        hits.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (color, verdict) = match hits.is_sorted_by_key(|hit| hit.1) {
            true => (BLACK, "right"),
            false => (RED, "wrong"),
        };
        let numbers: Vec<_> = hits.iter().map(|hit| hit.1.to_string()).collect();
        page.dashes([eye, target], color);
        page.eye(eye);
        page.text(at(180.0, 20.0), BLACK, heading);
        let caption = format!(
            "Along the ray, from far to near: {} ({verdict})",
            numbers.join(", ")
        );
        page.text(at(180.0, 295.0), color, &caption);
    }
    let rule = "Numbers give the order of painting. The object goes whole to the side that its point is on.";
    page.text([360.0, 330.0], GRAY, rule);
    Ok(page.finish())
}

/// Two objects apart, and then in contact.
pub(crate) fn merge() -> Result<String> {
    let mut page = DiagramPage::new(720, 350, "Two objects apart, and merged where they overlap");
    for (left, gap, heading) in [(0.0, 160.0, "Apart"), (360.0, 98.0, "In contact")] {
        let at = |x: f64, y: f64| dvec2(left + x, y);
        let (eye, mut scene, mut objects) = (at(180.0, 265.0), Scene::default(), Vec::new());
        for (corners, center, degrees, color) in [
            (&BOX[..], at(180.0 - gap / 2.0, 140.0), 0.0, ORANGE),
            (&WEDGE[..], at(180.0 + gap / 2.0, 135.0), 0.0, BLUE),
        ] {
            let (walls, pose) = (ring(corners), placed(center, degrees));
            let owner = Owner::Object(scene.add(tree_of(&walls)?, pose)?);
            let moved =
                |wall: &Wall| wall.map(|end| pose.transform_point3(end.extend(0.0)).truncate());
            objects.push((
                owner,
                center,
                color,
                Vec::from_iter(walls.iter().map(moved)),
            ));
        }
        let (order, mut all_cuts) = (ordered(&mut scene, eye)?, Vec::new());
        for (number, &(owner, wall)) in (1..).zip(&order) {
            let (_, center, color, walls) = objects
                .iter()
                .find(|it| it.0 == owner)
                .ok_or("no such object")?;
            page.wall(wall, color);
            page.label(wall, *center, color, &number.to_string());
            all_cuts.extend(cuts(wall, walls).map(DVec2::round));
        }
        all_cuts.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        all_cuts.dedup();
        for cut in all_cuts {
            // Where the plane of a wall made the cut from afar, show that plane.
            for &[from, to] in objects.iter().flat_map(|it| &it.3) {
                let is_in_line = (to - from).normalize().perp_dot(cut - from).abs() < 1.0;
                if is_in_line && (cut - from).dot(cut - to) > 0.0 {
                    let nearer = if cut.distance(from) < cut.distance(to) {
                        from
                    } else {
                        to
                    };
                    page.dashes([nearer, cut], GRAY);
                }
            }
            page.cut(cut);
        }
        page.eye(eye);
        page.text(at(180.0, 20.0), BLACK, heading);
        let caption = format!(
            "{} walls, {} fragments",
            BOX.len() + WEDGE.len(),
            order.len()
        );
        page.text(at(180.0, 295.0), BLACK, &caption);
    }
    let rule =
        "Numbers give the order of painting. Rings are cuts; the objects' own trees do not change.";
    page.text([360.0, 330.0], GRAY, rule);
    Ok(page.finish())
}
