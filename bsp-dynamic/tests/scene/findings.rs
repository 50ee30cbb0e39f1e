//! Scenes that random search once found wrong, shrunk.

use bsp_dynamic::{Scene, Tree};
use bsp_geom::Precision;

use crate::figures::{eye, looking, ring, rounded_mesh};
use crate::{at, tree};

#[test]
fn particles_in_line_with_the_eye_go_by_depth_beside_a_lone_segment_in_a_squashed_scene() {
    let segment = ring([[-1e3, -1.0, -1e-9], [-1e3, 1.0, -1e-9]]);
    let mut scene = Scene::new(Tree::new(rounded_mesh(&[segment], Precision::Single)).unwrap());
    for z in [1e-9_f32, 0.0, -1e-9] {
        scene.add_particle([0.0, 0.0, z]).unwrap();
    }
    let report = scene.frame(eye([0.0, 0.0, 3e-9])).unwrap().check();
    assert!(report.passed() && report.overlapping > 0, "{report}");
}

#[test]
fn segments_whose_ends_a_transform_rounds_together_are_still_ordered() {
    let mut scene = Scene::default();
    let speck = tree(&[ring([[0.0, 0.0, 0.0], [1e-30, 0.0, 0.0]])]);
    let stroke = tree(&[ring([[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]])]);
    for shape in [&speck, &stroke, &speck, &stroke] {
        scene.add(shape.clone(), at([1.0, 1.0, 1.0])).unwrap();
    }
    let frame = scene.frame(eye([2.0, 3.0, 4.0])).unwrap();
    assert!(frame.fragments().count() >= 4);
    scene.validate().unwrap();
}

#[test]
fn particles_go_by_depth_around_segments_seen_end_on() {
    let segment = ring([[0.0, 0.0, 0.0], [1.0, 1.0, 1.0]]);
    for copies in [1, 2] {
        let mut scene = Scene::new(tree(&vec![segment.clone(); copies]));
        for along in [2.0, -1.0] {
            scene.add_particle([along; 3]).unwrap();
        }
        let frame = scene.frame(eye([3.0; 3])).unwrap();
        let starts: Vec<_> = frame
            .fragments()
            .map(|f| f.positions().next().unwrap().x)
            .collect();
        assert_eq!(starts, [vec![-1.0], vec![0.0; copies], vec![2.0]].concat());
    }
}

#[test]
fn a_particle_under_a_point_on_a_segment_goes_by_depth_in_a_squashed_scene() {
    let scene = [
        ring([[1e3, -1.0, 1e-9], [-1e3, 1.0, 1e-9]]),
        ring([[0.0, -1.0, 1e-9], [-1e3, 0.0, 1e-9]]),
        ring([[1e3, -1.0, 1e-9]]),
    ];
    let mut scene = Scene::new(Tree::new(rounded_mesh(&scene, Precision::Single)).unwrap());
    scene.add_particle([1e3_f32, -1.0, 0.0]).unwrap();
    for z in [-1.0, 1.0] {
        let report = scene.frame(looking([0.0, 0.0, z])).unwrap().check();
        assert!(report.passed() && report.overlapping > 0, "{report}");
    }
}

#[test]
fn a_particle_on_one_of_two_overlapping_segments_is_drawn_after_it() {
    let along = |step: f64| [501.0 - 2.0 * step, -301.0 - step, 695.0 + step];
    let mut scene = Scene::default();
    for ends in [[0.0, 5.0], [0.0, 1.0]] {
        let segment = rounded_mesh(&[ring(ends.map(along))], Precision::Single);
        scene
            .add(Tree::new(segment).unwrap(), at([0.0; 3]))
            .unwrap();
    }
    scene.add_particle(along(2.0).map(|x| x as f32)).unwrap();
    for x in [-1.0, 1.0] {
        let report = scene.frame(looking([x, 0.0, 0.0])).unwrap().check();
        assert!(report.passed() && report.ties > 0, "{report}");
    }
}
