//! Adding to a tree, a little at a time.

use bsp_geom::glam::{DVec3, dvec3};
use bsp_geom::{Precision, shapes};
use bsp_tree::{BuildOptions, Error, Mesh, Tree};

use crate::assert_exact;
use crate::figures::{Ring, eye, mesh, pane};
use crate::generator::Sketch;

fn cube_at(center: DVec3) -> Mesh {
    let cube = shapes::cuboid([0.4; 3]);
    let positions = Vec::from_iter(cube.positions.iter().map(|corner| center + corner));
    Mesh::from_triangles(&positions, &cube.indices).unwrap()
}

fn one_by_one(meshes: impl Iterator<Item = Mesh>) -> Tree {
    let mut tree = Tree::default();
    for mesh in meshes {
        tree.insert(&mesh, &BuildOptions::default()).unwrap();
    }
    tree.validate().unwrap();
    tree
}

#[test]
fn cubes_in_a_row_or_at_random_make_a_tree_much_like_one_build() {
    let in_a_row = |step: f64| DVec3::X * step;
    let scattered = |step: f64| (dvec3(71.3, 53.7, 37.1) * step * step).map(f64::sin) * 8.0;
    for place in [in_a_row, scattered] {
        let tree = one_by_one((0..1000).map(|step| cube_at(place(step.into()))));
        let (grown, built) = (
            tree.stats(),
            Tree::new(tree.mesh().clone()).unwrap().stats(),
        );
        assert!(grown.depth <= 4 * built.depth, "{grown:?} beside {built:?}");
        assert!(
            grown.fragments <= 2 * built.fragments,
            "{grown:?} beside {built:?}"
        );
        assert_exact(&tree, eye([-20.0, 0.3, 0.2]));
    }
}

#[test]
fn tiles_lines_and_points_in_one_plane_keep_their_ties() {
    let tree = one_by_one((0..300).map(|step| {
        let (x, y) = (f64::from(step % 7), f64::from(step % 11));
        let tile = pane([x, x + 2.0], [y, y + 2.0], |_, _| 0.0);
        mesh(&[tile[..[4, 2, 1][step as usize % 3]].to_vec()])
    }));
    for z in [9.0, -9.0] {
        let report = tree.check(eye([3.0, 4.0, z]));
        assert!(report.passed() && report.ties > 0, "{report}");
    }
}

#[test]
fn clones_orders_and_refusals_leave_a_growing_tree_as_it_was() {
    let mut tree = one_by_one((0..40).map(|step| cube_at(DVec3::X * f64::from(step))));
    let (clone, order, before) = (tree.clone(), tree.order(), tree.stats());
    let slats = (0..20).map(|step| pane([-1.0, 41.0], [-1.0, 1.0], |_, _| f64::from(step) / 60.0));
    let slats = mesh(&slats.collect::<Vec<Ring>>());

    let limited = BuildOptions::default().fragment_limit(before.fragments + 100, 0);
    assert!(matches!(
        tree.insert(&slats, &limited),
        Err(Error::FragmentLimit { .. })
    ));
    assert_eq!(tree.mesh().positions(), clone.mesh().positions());
    assert_eq!(
        (tree.stats(), tree.mesh().bounds()),
        (before, clone.mesh().bounds())
    );

    assert_eq!(
        tree.insert(&slats, &BuildOptions::default()).unwrap().0,
        40 * 12
    );
    tree.validate().unwrap();
    assert_exact(&tree, eye([-5.0, 2.0, 3.0]));
    assert_eq!((clone.stats(), order.tree().stats()), (before, before));
}

#[test]
fn a_line_stays_on_its_face_beside_a_slab_that_an_earlier_mark_made() {
    // The ramp leaves the floor so gently that the first tenth of a line up it is within the slab.
    let floor = pane([-9.0, 0.0], [0.0, 1.0], |_, _| 0.0);
    let ramp = pane([0.0, 1.0], [0.0, 1.0], |x, _| 5e-6 * x);
    let (bead, line) = (
        vec![dvec3(-8.0, 0.5, 6e-7)],
        vec![dvec3(0.01, 0.5, 5e-8), dvec3(1.0, 0.5, 5e-6)],
    );
    let rounded = |rings: &[Ring]| {
        Sketch {
            rings: rings.to_vec(),
            materials: 1,
        }
        .mesh(Precision::decimals(6))
    };
    for seed in 0..8 {
        let options = BuildOptions::shuffled(seed);
        let mut tree = Tree::with_options(
            rounded(&[floor.clone(), ramp.clone(), bead.clone()]),
            &options,
        )
        .unwrap();
        tree.insert(&rounded(std::slice::from_ref(&line)), &options)
            .unwrap();
        for z in [9.0, -9.0] {
            let painted = crate::painted(&tree, eye([0.5, 0.5, z]));
            let turn = |primitive| painted.iter().position(|&it| it == primitive);
            assert!(turn(1) < turn(3), "{painted:?} from {z}");
        }
    }
}
