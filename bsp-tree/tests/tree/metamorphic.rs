//! Changes of pose, input order and machinery that must not change the picture.

use bsp_geom::glam::{DAffine3, DQuat, DVec3, dvec3};
use bsp_geom::shapes;
use bsp_tree::{BuildOptions, Tree};

use crate::figures::{Ring, eye, mesh, transformed, triangles};
use crate::{layers, trees};

const EYE: DVec3 = dvec3(4.1, 3.3, 5.7);

/// A ring, a ball and a box that pass through each other, with no two faces in one plane.
fn tangle(detail: u32) -> Vec<Ring> {
    let tilt = DAffine3::from_quat(DQuat::from_scaled_axis(dvec3(0.4, 0.3, -0.2)));
    let aside = DAffine3::from_translation(dvec3(1.2, 0.1, 0.3));
    [
        triangles(&shapes::torus(1.5, 0.5, 2 * detail, detail)),
        transformed(&triangles(&shapes::sphere(0.9, detail, detail)), aside),
        transformed(&triangles(&shapes::cuboid([1.3, 0.4, 0.8])), tilt),
    ]
    .concat()
}

/// For each pixel of a small picture, the primitives on it in the order of painting.
fn picture(tree: &Tree, pose: DAffine3) -> Vec<Vec<u32>> {
    let view = eye(pose.transform_point3(EYE));
    let target = |i: u32| dvec3(f64::from(i % 12) - 5.57, 0.013, f64::from(i / 12) - 5.41) * 0.33;
    let pixel = |i| layers(tree, view, pose.transform_point3(target(i)));
    (0..144).map(pixel).collect()
}

#[test]
fn pose_and_strategy_leave_the_picture_the_same() {
    let scene = tangle(6);
    let expected = picture(&Tree::new(mesh(&scene)).unwrap(), DAffine3::IDENTITY);
    assert!(expected.iter().filter(|pixel| pixel.len() >= 4).count() > 20);
    for pose in [
        DAffine3::IDENTITY,
        DAffine3::from_quat(DQuat::from_scaled_axis(dvec3(1.0, -2.0, 0.5))),
        DAffine3::from_scale(dvec3(-1.0, 1.0, 1.0)),
        DAffine3::from_scale(DVec3::splat(2_f64.powi(-40))),
        DAffine3::from_scale(DVec3::splat(2_f64.powi(40))),
        DAffine3::from_translation(dvec3(5e5, -5e6, 3e4)),
    ] {
        for tree in trees(mesh(&transformed(&scene, pose))) {
            assert_eq!(picture(&tree, pose), expected, "{pose}");
        }
    }
}

#[test]
fn permuting_the_input_leaves_the_picture_the_same() {
    let scene = tangle(6);
    let expected = picture(&Tree::new(mesh(&scene)).unwrap(), DAffine3::IDENTITY);
    let mut originals: Vec<u32> = (0..scene.len() as u32).collect();
    originals.sort_by_key(|i| i.reverse_bits());
    let permuted: Vec<_> = originals
        .iter()
        .map(|&i| scene[i as usize].clone())
        .collect();
    for tree in trees(mesh(&permuted)) {
        let mut picture = picture(&tree, DAffine3::IDENTITY);
        (picture.iter_mut().flatten()).for_each(|i| *i = originals[*i as usize]);
        assert_eq!(picture, expected);
    }
}

#[test]
fn threads_and_instruction_sets_leave_every_bit_the_same() {
    let scene = mesh(&tangle(72));
    let output = |options: &BuildOptions, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| {
            let tree = Tree::with_options(scene.clone(), options).unwrap();
            let coordinates = tree.vertices().iter().flat_map(|p| p.to_array());
            let mut output: Vec<u64> = coordinates.map(f64::to_bits).collect();
            let mut order = tree.order();
            for step in 0..4 {
                order.update(eye(EYE + DVec3::X * 0.02 * f64::from(step)));
                output.extend(order.indices().iter().map(|&index| u64::from(index)));
            }
            output
        })
    };
    for options in [BuildOptions::default(), BuildOptions::best()] {
        let expected = output(&options, 1);
        assert!(output(&options, 2) == expected && output(&options, 5) == expected);
        assert!(output(&options.baseline_instructions(), 2) == expected);
    }
}
