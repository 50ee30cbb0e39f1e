//! What a tree promises, tested through its public interface.

#[path = "../trials/build_and_order.rs"]
mod build_and_order;
#[path = "../trials/contact.rs"]
mod contact;
#[path = "../trials/figures.rs"]
mod figures;
#[path = "../trials/generator.rs"]
mod generator;
#[path = "../trials/seeded.rs"]
mod seeded;
#[path = "../trials/split.rs"]
mod split;

mod awkward;
mod crossing_faces;
mod edge_on;
mod findings;
mod insertion;
mod limits;
mod metamorphic;
mod order;
mod output;
mod properties;

use bsp_geom::glam::DVec3;
use bsp_tree::{BuildOptions, Mesh, Tree, View};

use crate::figures::{Ring, pane, square};

fn strategies() -> Vec<BuildOptions> {
    [BuildOptions::default(), BuildOptions::best()]
        .into_iter()
        .chain((0..4).map(BuildOptions::shuffled))
        .collect()
}

/// The mesh's tree by every strategy, each validated.
fn trees(mesh: Mesh) -> impl Iterator<Item = Tree> {
    strategies().into_iter().map(move |options| {
        let tree = Tree::with_options(mesh.clone(), &options).unwrap();
        tree.validate().unwrap();
        tree
    })
}

#[track_caller]
fn assert_exact(tree: &Tree, view: View) {
    let report = tree.check(view);
    assert!(report.passed(), "{report} from {view:?}");
}

/// The primitives on the line of sight through `target`, the last painted first.
fn layers(tree: &Tree, view: View, target: impl Into<DVec3>) -> Vec<u32> {
    let fragments = tree.back_to_front(view);
    let painted = fragments.map(|f| (f.primitive().0, f.positions().collect()));
    figures::layers(painted, view, target)
}

/// The primitive of each fragment, as painted.
fn painted(tree: &Tree, view: View) -> Vec<u32> {
    tree.back_to_front(view).map(|f| f.primitive().0).collect()
}

/// The corners of every fragment of one primitive.
fn pieces(tree: &Tree, primitive: u32) -> Vec<Ring> {
    let order = tree.order();
    let own = order.fragments().filter(|f| f.primitive().0 == primitive);
    own.map(|fragment| fragment.positions().collect()).collect()
}

fn area(ring: &Ring) -> f64 {
    let fan = ring[1..].windows(2);
    let doubled = fan.map(|edge| (edge[0] - ring[0]).cross(edge[1] - ring[0]));
    doubled.sum::<DVec3>().length() / 2.0
}

/// A level square, and one on z = x / 2 that passes through it.
fn crossing_panes() -> [Ring; 2] {
    [
        square(2.0, 0.0),
        pane([-2.0, 2.0], [-2.0, 2.0], |x, _| x / 2.0),
    ]
}
