//! Scenes that sorting by one depth per shape gets wrong.

use std::f64::consts::FRAC_PI_2;

use bsp_geom::glam::{DAffine3, DVec3, dvec3};
use bsp_geom::shapes;
use bsp_tree::{Tree, Tree2d};

use crate::figures::{Ring, eye, looking, mesh, pane, ring, square, transformed, triangles};
use crate::{assert_exact, crossing_panes, layers, painted, trees};

#[test]
fn crossing_faces_swap_places_where_they_cross() {
    let view = looking(DVec3::NEG_Z);
    for tree in trees(mesh(&crossing_panes())) {
        assert_eq!(layers(&tree, view, [1.0, 0.0, 0.0]), [1, 0]);
        assert_eq!(layers(&tree, view, [-1.0, 0.0, 0.0]), [0, 1]);
        assert_eq!(tree.stats().fragments, 3);
    }
}

fn decal_on_a_floor() -> [Ring; 2] {
    [
        square(5.0, 0.0),
        pane([-4.5, -3.5], [-0.5, 0.5], |_, _| 0.1),
    ]
}

#[test]
fn a_small_face_over_a_large_one_goes_by_side_and_not_by_centre() {
    let tree = Tree::new(mesh(&decal_on_a_floor())).unwrap();
    assert_eq!(painted(&tree, eye([10.0, 0.0, 6.0])), [0, 1]);
    assert_eq!(painted(&tree, eye([10.0, 0.0, -6.0])), [1, 0]);
}

#[test]
fn mirroring_reverses_the_order() {
    let mirror = DAffine3::from_scale(dvec3(1.0, 1.0, -1.0));
    for tree in trees(mesh(&transformed(&decal_on_a_floor(), mirror))) {
        assert_eq!(painted(&tree, eye([10.0, 0.0, 6.0])), [1, 0]);
        assert_eq!(painted(&tree, eye([10.0, 0.0, -6.0])), [0, 1]);
    }
}

#[test]
fn a_parallel_view_goes_by_its_direction() {
    let wall = |x| {
        ring([
            [x, -9.0, -9.0],
            [x, 9.0, -9.0],
            [x, 9.0, 9.0],
            [x, -9.0, 9.0],
        ])
    };
    for tree in trees(mesh(&[wall(0.0), wall(1.0)])) {
        assert_eq!(painted(&tree, looking([-1.0, 0.0, -2.0])), [0, 1]);
        assert_eq!(painted(&tree, eye([-1.0, 0.0, 10.0])), [1, 0]);
    }
}

#[test]
fn planks_that_overlap_in_a_cycle_are_each_on_top_once() {
    let plank = [pane([-3.0, 3.0], [1.0, 2.0], |x, _| x / 4.0)];
    let turned = |quarters| transformed(&plank, DAffine3::from_rotation_z(quarters * FRAC_PI_2));
    let view = looking(DVec3::NEG_Z);
    for tree in trees(mesh(&[0.0, 1.0, 2.0, 3.0].map(turned).concat())) {
        assert_eq!(layers(&tree, view, [-1.5, 1.5, 0.0]), [1, 0]);
        assert_eq!(layers(&tree, view, [-1.5, -1.5, 0.0]), [2, 1]);
        assert_eq!(layers(&tree, view, [1.5, -1.5, 0.0]), [3, 2]);
        assert_eq!(layers(&tree, view, [1.5, 1.5, 0.0]), [0, 3]);
    }
}

#[test]
fn a_segment_is_hidden_only_where_it_is_behind_a_face() {
    let scene = [square(1.0, 0.0), ring([[0.0, 0.0, -2.0], [0.0, 0.0, 1.0]])];
    let view = eye([0.0, -4.0, 3.0]);
    for tree in trees(mesh(&scene)) {
        let at = |z| layers(&tree, view, [0.0, 0.0, z]);
        assert_eq!([at(-0.99), at(-0.01)], [[0, 1]; 2]);
        assert_eq!([at(0.01), at(0.5)], [[1, 0]; 2]);
        assert_eq!([at(-1.01), at(-1.99), at(0.99)], [[1]; 3]);
    }
}

#[test]
fn segments_alone_go_by_depth_where_they_appear_to_cross() {
    let long = ring([[-1.0, 0.0, 0.0], [9.0, 0.0, 10.0]]);
    let short = ring([[0.0, -1.0, 2.0], [0.0, 1.0, 2.0]]);
    for tree in trees(mesh(&[long, short])) {
        assert_eq!(layers(&tree, looking(DVec3::NEG_Z), DVec3::ZERO), [1, 0]);
        assert_eq!(layers(&tree, looking(DVec3::Z), DVec3::ZERO), [0, 1]);
    }
}

#[test]
fn marks_in_a_plane_with_the_eye_go_by_depth() {
    let bar = |y| ring([[-1.0, y, 0.0], [1.0, y, 0.0]]);
    let dot = |y| ring([[0.0, y, 0.0]]);
    for tree in trees(mesh(&[
        square(4.0, 0.0),
        bar(2.0),
        dot(1.0),
        bar(0.0),
        dot(3.0),
    ])) {
        for view in [eye([0.0, -9.0, 0.0]), looking(DVec3::Y)] {
            assert_eq!(layers(&tree, view, DVec3::ZERO), [3, 2, 1, 4]);
        }
        assert_eq!(
            layers(&tree, eye([0.0, 9.0, 0.0]), DVec3::ZERO),
            [4, 1, 2, 3]
        );
    }
}

#[test]
fn a_cube_is_ordered_within_itself_without_a_cut() {
    // Its first two triangles face +z, and the next two -z.
    for tree in trees(mesh(&triangles(&shapes::cuboid(DVec3::ONE)))) {
        let faces = |view| {
            layers(&tree, view, [0.1, 0.2, 0.0])
                .into_iter()
                .map(|t| t / 2)
        };
        assert!(faces(eye([0.0, 0.0, 5.0])).eq([0, 1]));
        assert!(faces(eye([0.0, 0.0, -5.0])).eq([1, 0]));
        assert_eq!(tree.stats().cut_vertices, 0);
        for inside_or_in_a_face_plane in [[0.2, 0.1, 0.3], [5.0, 0.3, 1.0], [1.0, 1.0, 1.0]] {
            assert_exact(&tree, eye(inside_or_in_a_face_plane));
        }
    }
}

#[test]
fn coincident_primitives_keep_one_order_from_both_sides() {
    let line = ring([[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]);
    let point = ring([[0.25, 0.0, 0.0]]);
    let (large, small) = (square(2.0, 0.0), square(1.0, 0.0));
    for tree in trees(mesh(&[
        point.clone(),
        line.clone(),
        large,
        line,
        small,
        point,
    ])) {
        for z in [5.0, -5.0] {
            let top_first = layers(&tree, eye([1.0, 2.0, z]), [0.25, 0.0, 0.0]);
            assert_eq!(top_first, [5, 0, 3, 1, 4, 2]);
        }
    }
}

#[test]
fn a_solid_inserted_into_another_is_ordered_against_it() {
    let ball = triangles(&shapes::sphere(1.0, 12, 6));
    let rod = mesh(&triangles(&shapes::cylinder(0.3, 2.0, 8)));
    for (mut tree, options) in trees(mesh(&ball)).zip(crate::strategies()) {
        assert_eq!(tree.insert(&rod, &options).unwrap().0 as usize, ball.len());
        tree.validate().unwrap();
        assert_eq!(tree.stats().primitives, ball.len() + 32);
        assert_exact(&tree, eye([3.0, 2.0, 1.0]));
        assert_exact(&tree, eye([0.5, 0.1, 0.2]));
    }
}

#[test]
fn walls_that_cross_in_two_dimensions_swap_places() {
    let walls = Tree2d::new(&[[[-2.0, 1.0], [2.0, 3.0]], [[-2.0, 3.0], [2.0, 1.0]]]).unwrap();
    let far_first = |x: f64| {
        let pieces = walls.back_to_front([x, -5.0]).unwrap();
        let above = pieces.filter(|piece| piece.ends[0][0] < x && x < piece.ends[1][0]);
        above.map(|piece| piece.primitive.0).collect::<Vec<_>>()
    };
    assert_eq!([far_first(-1.0), far_first(1.0)], [[1, 0], [0, 1]]);
}
