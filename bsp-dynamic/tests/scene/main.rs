//! What a scene promises, tested through its public interface.

#[path = "../../../bsp-tree/tests/trials/contact.rs"]
mod contact;
#[path = "../trials/edits.rs"]
mod edits;
#[path = "../../../bsp-tree/tests/trials/figures.rs"]
mod figures;
#[path = "../../../bsp-tree/tests/trials/generator.rs"]
mod generator;
#[path = "../trials/gpu.rs"]
mod gpu;
#[path = "../trials/player.rs"]
mod player;
#[path = "../trials/script.rs"]
mod script;
#[path = "../../../bsp-tree/tests/trials/seeded.rs"]
mod seeded;

mod budget;
mod cost;
mod deforming;
mod edge_on;
mod findings;
mod meeting;
mod placement;
mod properties;
mod refusals;

use bsp_dynamic::{Owner, Scene, Tree, View};
use bsp_geom::glam::{DAffine3, DVec3};
use bsp_geom::shapes;

use crate::figures::{Ring, mesh, triangles};

fn tree(rings: &[Ring]) -> Tree {
    Tree::new(mesh(rings)).unwrap()
}

fn cube(half_size: f64) -> Tree {
    tree(&triangles(&shapes::cuboid([half_size; 3])))
}

fn ball(radius: f64) -> Tree {
    tree(&triangles(&shapes::sphere(radius, 12, 6)))
}

fn at(position: impl Into<DVec3>) -> DAffine3 {
    DAffine3::from_translation(position.into())
}

/// The owner of each primitive on the line of sight through `target`, the last painted first.
fn layers(scene: &mut Scene, view: View, target: impl Into<DVec3>) -> Vec<Owner> {
    let fragments = scene.frame(view).unwrap().fragments();
    let painted = fragments.map(|f| ((f.owner(), f.primitive()), f.positions().collect()));
    let layers = figures::layers(painted, view, target);
    layers.into_iter().map(|(owner, _)| owner).collect()
}

/// Every fragment, as painted.
fn picture(scene: &mut Scene, view: View) -> Vec<Ring> {
    let fragments = scene.frame(view).unwrap().fragments();
    fragments.map(|f| f.positions().collect()).collect()
}

/// Checks the scene from outside, from near the origin, and along an axis and a slant.
#[track_caller]
fn assert_exact(scene: &mut Scene) {
    let eyes = [[7.0, 5.0, 9.0], [-6.0, -8.0, 3.0], [0.1, 0.2, 0.3]].map(figures::eye);
    let directions = [[0.0, 0.0, -1.0], [1.0, -0.4, 0.3]].map(figures::looking);
    let mut overlapping = 0;
    for view in eyes.into_iter().chain(directions) {
        let report = scene.frame(view).unwrap().check();
        assert!(report.passed(), "{report} from {view:?}");
        scene.validate().unwrap();
        overlapping += report.overlapping;
    }
    assert!(overlapping > 0);
}
