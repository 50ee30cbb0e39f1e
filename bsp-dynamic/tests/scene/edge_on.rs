//! Marks and particles that line up along a splitting plane, some on it and some just off it.

use bsp_dynamic::{Owner, Scene, Tree, View};
use bsp_geom::Precision;
use bsp_geom::glam::{Affine3A, Vec3};

use crate::figures::{Ring, eye, looking, pane, ring, rounded_mesh, square};
use crate::{at, layers, tree};

/// The least step of an `f32` above 1.
const STEP: f64 = f32::EPSILON as f64;

fn single(rings: &[Ring]) -> Tree {
    Tree::new(rounded_mesh(rings, Precision::Single)).unwrap()
}

/// On the plane that rises from z = 1 by one step for each unit of y.
fn on_ramp(x: f64, y: f64) -> [f64; 3] {
    [x, y, 1.0 + y * STEP]
}

#[track_caller]
fn assert_lined_up(scene: &mut Scene, view: View) {
    let report = scene.frame(view).unwrap().check();
    assert!(report.passed() && report.overlapping > 0, "{report}");
}

#[test]
fn objects_segments_go_by_depth_along_a_plane_that_one_is_on_and_one_grazes() {
    let on = single(&[ring([on_ramp(-2.0, -1.0), on_ramp(0.0, 1.0)])]);
    let grazing = single(&[ring([on_ramp(-0.5, 0.0), on_ramp(7.5, 8.0)])]);
    // With many bystanders, a move is passed down the planes that are there.
    for bystanders in [0, 12] {
        let mut scene = Scene::new(single(&[square(20.0, 1.0)]));
        for step in 0..bystanders {
            let stroke = single(&[ring([[-9.0, -9.0, -1.0], [9.0, 9.0, 4.0]])]);
            scene
                .add(stroke, at([f64::from(step) / 8.0, 0.0, 0.0]))
                .unwrap();
        }
        scene.add(grazing.clone(), at([0.0; 3])).unwrap();
        let mover = scene.add(on.clone(), at([0.0, 0.0, 1.0])).unwrap();
        scene.frame(eye([0.0, 0.0, 9.0])).unwrap();
        scene.set_transform(mover, at([0.0; 3])).unwrap();
        for x in [-3.0, 3.0] {
            assert_lined_up(&mut scene, eye(on_ramp(x, 0.0)));
            assert_lined_up(&mut scene, looking([x, 0.0, 0.0]));
        }
    }
}

#[test]
fn a_particle_goes_by_depth_with_a_point_from_an_eye_in_the_plane_that_parts_them() {
    for (point, particle) in [(1.0, 8.0), (8.0, 1.0), (-1.0, -8.0), (-8.0, -1.0)] {
        let mut scene = Scene::new(single(&[square(20.0, 1.0), ring([on_ramp(0.0, point)])]));
        scene
            .add_particle(on_ramp(0.0, particle).map(|x| x as f32))
            .unwrap();
        assert_lined_up(&mut scene, eye(on_ramp(0.0, 0.0)));
    }
}

#[test]
fn a_particle_rounded_under_a_floor_is_drawn_after_it_unless_a_segment_hides_it() {
    let (sunk, view) = (on_ramp(0.0, -1.0), eye(on_ramp(0.0, 16.0)));
    let mut scene = Scene::new(single(&[square(20.0, 1.0)]));
    let particle = Owner::Particle(scene.add_particle(sunk.map(|x| x as f32)).unwrap());
    let last = |scene: &mut Scene| {
        scene
            .frame(view)
            .unwrap()
            .fragments()
            .last()
            .unwrap()
            .owner()
    };
    assert_eq!(last(&mut scene), particle);

    let stroke = ring([on_ramp(-1.0, 0.0), on_ramp(15.0, -8.0)]);
    scene.set_static_tree(single(&[square(20.0, 1.0), stroke]));
    assert_lined_up(&mut scene, view);
}

#[test]
fn a_particle_before_a_segment_is_drawn_after_it_whatever_points_lie_on_that() {
    let stroke = ring([[2.0, 0.0, 1.0], [0.0, 0.0, 1.0]]);
    let mut scene = Scene::new(tree(&[stroke, ring([[0.0, 0.0, 1.0]])]));
    scene.add_particle([1.0, 0.0, 0.99]).unwrap();
    assert_lined_up(&mut scene, looking([2.0, 0.0, 1.0]));
}

#[test]
fn a_coarse_segment_on_a_plane_does_not_bring_precise_points_through_it() {
    let (height, gap) = (4096.0, 1e-4);
    let hidden = [0.0, 0.0, height - gap];
    let mut scene = Scene::new(tree(&[square(2.0, height), ring([hidden])]));
    let stroke = ring([-1.0, 1.0].map(|x| [x, 1.0, height + 4096.0 * STEP]));
    scene.add(single(&[stroke]), at([0.0; 3])).unwrap();
    assert_lined_up(&mut scene, looking([0.0, 0.0, -1.0]));
}

#[test]
fn a_polygon_is_not_moved_past_its_own_bound_to_rest_on_a_coarser_one() {
    let level = [
        pane([-1.0, 1.0], [-1.0, 1.0], |_, _| 1.0 + 3.0 * STEP),
        pane([-1.0, 1.0], [-1.0, 1.0], |_, _| 1.0 - 3.0 * STEP),
    ];
    let mut scene = Scene::new(single(&level));
    let lowered = Affine3A::from_translation(Vec3::NEG_Z);
    scene.add(single(&[square(2.0, 2.0)]), lowered).unwrap();
    for z in [-1.0, 1.0] {
        assert_lined_up(&mut scene, looking([0.0, 0.0, z]));
    }
}

#[test]
fn a_coarse_polygon_gives_way_to_a_precise_one_that_it_rests_on() {
    let mut scene = Scene::new(tree(&[square(1.0, 0.1)]));
    let lift = Affine3A::from_translation(Vec3::Z * 0.1);
    let rug = Owner::Object(scene.add(tree(&[square(1.5, 0.0)]), lift).unwrap());
    for z in [-1.0, 1.0] {
        let seen = layers(&mut scene, looking([0.0, 0.0, z]), [0.1, 0.2, 0.1]);
        assert_eq!(seen, [rug, Owner::Static]);
    }
}
