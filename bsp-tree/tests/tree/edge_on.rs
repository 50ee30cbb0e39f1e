//! Segments and points that line up along a splitting plane, some on it and some just off it.

use bsp_geom::Precision;
use bsp_tree::{BuildOptions, Tree, View};

use crate::figures::{Ring, eye, looking, mesh, pane, ring, rounded_mesh};
use crate::{assert_exact, painted, trees};

/// The least step of an `f32` above 1.
const STEP: f64 = f32::EPSILON as f64;

fn floor() -> Ring {
    pane([-8.0, 8.0], [1.0, 2.0], |_, _| 1.0)
}

/// On the ray from (0, 0, 1) that rises by `steps` for each unit of x.
fn bead(x: f64, steps: f64) -> Ring {
    ring([[x, 0.0, 1.0 + x * steps * STEP]])
}

/// The marks of a scene whose first primitive is the floor, as painted.
fn marks(tree: &Tree, view: View) -> Vec<u32> {
    let mut order = tree.order();
    order.update(view);
    let all = painted(tree, view);
    assert!(order.fragments().map(|f| f.primitive().0).eq(all.clone()));
    all.into_iter().filter(|&primitive| primitive > 0).collect()
}

#[test]
fn a_point_on_a_plane_is_drawn_last_from_an_eye_in_that_plane() {
    for steps in [-1.0, 1.0] {
        let scene = [floor(), bead(1.0, steps), bead(4.0, steps)];
        for tree in trees(rounded_mesh(&scene, Precision::Single)) {
            assert_eq!(marks(&tree, eye([0.0, 0.0, 1.0])), [2, 1]);
        }
    }
}

#[test]
fn an_order_follows_the_eye_into_a_slab_and_out() {
    let scene = [floor(), bead(1.0, 1.0), bead(4.0, 1.0), bead(-4.0, 1.0)];
    let mesh = rounded_mesh(&scene, Precision::Single);
    let tree = Tree::with_options(mesh, &BuildOptions::shuffled(0)).unwrap();
    let mut order = tree.order();
    for (steps, expected) in [
        (3.0, [3, 0, 1, 2]),
        (0.5, [3, 2, 0, 1]),
        (-0.5, [2, 3, 0, 1]),
        (-3.0, [2, 0, 1, 3]),
        (0.5, [3, 2, 0, 1]),
        (3.0, [3, 0, 1, 2]),
    ] {
        assert!(order.update(eye([0.0, 0.0, 1.0 + steps * STEP])));
        assert!(order.fragments().map(|f| f.primitive().0).eq(expected));
        assert!(!order.update(eye([1e-9, 0.0, 1.0 + steps * STEP])));
    }
}

#[test]
fn a_point_nearer_a_plane_than_a_segment_on_it_is_on_it_too() {
    let slope = f64::powi(2.0, -24);
    let scene = [
        pane([-8.0, 8.0], [1.0, 2.0], |x, _| x),
        ring([[-2.0, -4.0, -2.0 + slope], [2.0, -4.0, 2.0 + slope]]),
        ring([[0.0, -6.0, slope]]),
    ];
    for tree in trees(mesh(&scene)) {
        assert_eq!(marks(&tree, looking([0.0, -1.0, 0.0])).last(), Some(&1));
        assert_eq!(marks(&tree, looking([0.0, 1.0, 0.0])).last(), Some(&2));
    }
}

/// A segment on the floor's plane, and one behind it that grazes that plane. Both are in a plane
/// with the eye that is returned.
fn grazing_pair() -> ([Ring; 2], View) {
    let at = |x: f64, y: f64| [x, y, 1.0 + y * STEP];
    let pair = [
        ring([at(-1.0, -1.0), at(-1.0, 1.0)]),
        ring([at(1.0, 0.0), at(1.0, 8.0)]),
    ];
    (pair, eye(at(-3.0, 0.0)))
}

#[test]
fn a_segment_that_grazes_a_plane_goes_by_depth_among_those_on_it() {
    let ([on, grazing], view) = grazing_pair();
    for tree in trees(rounded_mesh(&[floor(), on, grazing], Precision::Single)) {
        assert_exact(&tree, view);
        assert_exact(&tree, eye([3.0, 0.0, 1.0]));
        assert_exact(&tree, looking([1.0, 0.0, 0.0]));
        assert_exact(&tree, looking([-1.0, 0.0, 0.0]));
    }
}

#[test]
fn a_segment_inserted_on_a_plane_goes_by_depth_among_those_that_graze_it() {
    let ([on, grazing], view) = grazing_pair();
    let single = |rings: &[Ring]| rounded_mesh(rings, Precision::Single);
    for mut tree in trees(single(&[floor(), grazing])) {
        (tree.insert(&single(std::slice::from_ref(&on)), &BuildOptions::default())).unwrap();
        tree.validate().unwrap();
        assert_exact(&tree, view);
        assert_exact(&tree, looking([1.0, 0.0, 0.0]));
    }
}

#[test]
fn a_segment_that_crosses_a_slab_steeply_is_cut_only_once() {
    let post = ring([[2.0, 0.0, 0.0], [2.0, 0.0, 2.0]]);
    let mesh = rounded_mesh(&[floor(), bead(1.0, 1.0), post], Precision::Single);
    let tree = Tree::with_options(mesh, &BuildOptions::shuffled(0)).unwrap();
    assert_eq!(tree.stats().fragments, 4);
}
