//! The corners that a mesh adds where a face crosses itself are, to a tree's user, like cuts.

use bsp_tree::{BuildOptions, Tree};

use crate::figures::{eye, mesh, pane, ring};
use crate::{area, assert_exact, pieces, trees};

#[test]
fn attributes_interpolate_at_crossings_through_cuts_and_insertions() {
    let bow = |z| ring([[0.0, 0.0, z], [1.0, 1.0, z], [1.0, 0.0, z], [0.0, 1.0, z]]);
    let slope = |tilt: f64| pane([-1.0, 2.0], [-1.0, 2.0], move |x, _| tilt * (x - 0.2));
    let rings = [bow(0.0), slope(1.0), bow(0.1), slope(-2.0)];
    for mut tree in trees(mesh(&rings[..2])) {
        tree.insert(&mesh(&rings[2..]), &BuildOptions::default())
            .unwrap();
        tree.validate().unwrap();
        assert_exact(&tree, eye([3.0, -2.0, 4.0]));
        for bow in [0, 2] {
            let filled: f64 = pieces(&tree, bow).iter().map(area).sum();
            assert!((filled - 0.5).abs() < 1e-12, "{filled}");
        }

        let input = rings.concat();
        assert_eq!(tree.vertices()[..input.len()], input);
        let places: Vec<_> = input.iter().map(|at| at.as_vec3().to_array()).collect();
        let mixed = tree.interpolate(&places).unwrap();
        assert_eq!(mixed.len(), tree.vertices().len());
        for (mixed, vertex) in mixed.into_iter().zip(tree.vertices()) {
            assert!(vertex.as_vec3().distance(mixed.into()) < 1e-6);
        }
    }
}

/// Each insertion renumbers the crossings and cuts of all the earlier ones.
#[test]
fn faces_that_cross_themselves_can_be_inserted_one_after_another() {
    let bow = |step: u32| {
        let (z, tilt) = (0.1 * f64::from(step), f64::from(step % 3) - 1.0);
        let corners = [[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]];
        mesh(&[ring(corners.map(|[x, y]| [x, y, z + tilt * x]))])
    };
    let mut tree = Tree::default();
    for step in 0..30 {
        tree.insert(&bow(step), &BuildOptions::default()).unwrap();
    }
    tree.validate().unwrap();
    assert_eq!(tree.mesh().all_positions().len(), 30 * 5);
    assert!(tree.stats().cut_vertices > 0);
    assert_exact(&tree, eye([3.0, -2.0, 6.0]));
}
