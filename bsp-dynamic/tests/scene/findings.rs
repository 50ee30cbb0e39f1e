//! Scenes that random search once found wrong, shrunk.

use bsp_dynamic::{Owner, Scene, Tree};
use bsp_geom::Precision;
use bsp_geom::check::Report;

use crate::figures::{eye, looking, pane, ring, rounded_mesh, square};
use crate::player::ScriptPlayer;
use crate::{at, cube, layers, script, tree};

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

#[test]
fn a_particle_on_a_segment_seen_end_on_goes_behind_the_marks_before_it() {
    let along_z = |ends: &[f64]| ends.iter().map(|&z| [0.0, 0.0, z].into()).collect();
    for before in [&[0.0][..], &[-0.5, 0.0]] {
        let mut scene = Scene::new(tree(&[along_z(&[-1.0, 0.0]), along_z(before)]));
        scene.add_particle([0.0, 0.0, -1.0]).unwrap();
        let report = scene.frame(looking([0.0, 0.0, -1.0])).unwrap().check();
        assert!(report.passed() && report.overlapping > 0, "{report}");
    }
}

#[test]
fn a_particle_is_drawn_after_its_polygon_when_a_plane_holds_only_the_particle() {
    let mut faces = [
        square(1.0, 1.0),
        pane([5.0, 9.0], [0.0, 1.0], |_, _| 1.0 - 1e-8),
    ];
    for _ in 0..2 {
        faces.reverse();
        let mut scene = Scene::new(tree(&faces));
        let particle = Owner::Particle(scene.add_particle([0.0_f32, 0.0, 1.0]).unwrap());
        for z in [-5.0, 5.0] {
            let seen = layers(&mut scene, eye([1.0, 2.0, z]), [0.0, 0.0, 1.0]);
            assert_eq!(seen, [particle, Owner::Static]);
        }
    }
}

#[test]
fn a_particle_lies_on_the_coplanar_polygons_of_unlike_objects() {
    let mut scene = Scene::new(tree(&[square(1.0, 1.0)]));
    scene.add(cube(1.0), at([0.0; 3])).unwrap();
    let particle = Owner::Particle(scene.add_particle([0.1, 0.3, 1.0]).unwrap());
    let seen = layers(&mut scene, looking([0.0, 0.0, -1.0]), [0.1, 0.3, 1.0]);
    assert_eq!(seen[0], particle);
}

#[test]
fn a_segment_is_drawn_after_its_polygon_when_a_plane_holds_only_the_segment() {
    let slope = |x: f64, _| 1.0 + x / f64::from(1 << 20);
    let stroke = ring([0.25, 0.75].map(|y| [0.125, y, slope(0.125, y)]));
    let single = |rings: &[_]| Tree::new(rounded_mesh(rings, Precision::Single)).unwrap();
    let mut scene = Scene::new(single(&[pane([-8.0, 8.0], [0.0, 1.0], |_, _| 1.0)]));
    let ramp = single(&[pane([0.0, 8.0], [0.0, 1.0], slope), stroke]);
    scene.add(ramp, at([0.0; 3])).unwrap();
    let report = scene.frame(eye([1.0, 2.0, 5.0])).unwrap().check();
    assert!(report.passed() && report.ties > 0, "{report}");
}

#[test]
fn a_plane_loses_the_tolerance_of_an_object_that_has_gone() {
    let mut scene = Scene::default();
    let ramp = |half: f64, lift: f64| tree(&[pane([-half, half], [-half, half], |x, _| x + lift)]);
    let vast = scene.add(ramp(1e6, 0.0), at([0.0; 3])).unwrap();
    for step in 0..16 {
        let x = f64::from(step);
        scene
            .add(cube(1.0), at([x, 0.0, 50.0 * (x - 7.5).signum()]))
            .unwrap();
    }
    scene.frame(eye([0.0, 0.0, 9.0])).unwrap();
    scene.remove(vast).unwrap();
    let [upper, lower] =
        [0.02, 0.01].map(|lift| Owner::Object(scene.add(ramp(1.0, lift), at([0.0; 3])).unwrap()));
    let seen = layers(&mut scene, looking([1.0, 0.0, -1.0]), [0.0; 3]);
    assert_eq!(seen, [upper, lower]);
}

#[test]
fn objects_apart_keep_their_order_from_an_eye_so_far_that_their_distances_round_alike() {
    let mut scene = Scene::default();
    let [back, front] = [0.0, 5.0].map(|z| scene.add(cube(1.0), at([0.0, 0.0, z])).unwrap());
    for (z, nearest) in [(1e20, front), (-1e20, back)] {
        let frame = scene.frame(eye([0.0, 0.0, z])).unwrap();
        let last = frame.fragments().last().unwrap();
        assert_eq!(last.owner(), Owner::Object(nearest));
    }
}

#[test]
fn a_particle_goes_by_depth_between_objects_that_are_close_for_the_eye_s_distance() {
    let mut scene = Scene::default();
    for z in [-1e-9, 0.0] {
        let point = tree(&[ring([[0.0; 3]])]);
        scene.add(point, at([0.0, 0.0, z])).unwrap();
    }
    let step = 2_f64.powi(10);
    scene.add_particle([step, 0.0, -1e-9]).unwrap();
    let report = scene.frame(eye([4.0 * step, 0.0, -4e-9])).unwrap().check();
    assert!(report.passed() && report.overlapping > 0, "{report}");
}

/// Plays edits that were found by search, where no short scene shows the fault.
fn replay(text: &str) {
    let (mut player, mut report) = (ScriptPlayer::default(), Report::default());
    for edit in script::read(text) {
        report.absorb(player.play(&edit));
    }
    assert!(report.passed() && report.overlapping > 0, "{report}");
}

#[test]
fn a_point_at_zero_is_on_a_plane_that_only_noise_has_moved() {
    replay(include_str!("scripts/noisy_plane.txt"));
}

#[test]
fn a_segment_on_a_flat_face_does_not_offer_nearly_that_face_s_plane() {
    replay(include_str!("scripts/padded_bounds.txt"));
}

#[test]
fn a_point_does_not_cut_the_segments_that_it_lies_on() {
    replay(include_str!("scripts/lone_point.txt"));
}

#[test]
fn a_particle_goes_by_depth_where_a_squashed_scene_is_all_on_one_plane() {
    replay(include_str!("scripts/squashed_slab.txt"));
}

#[test]
fn a_particle_is_drawn_after_a_point_that_a_rounded_transform_puts_on_a_plane() {
    replay(include_str!("scripts/rounded_transform.txt"));
}

#[test]
fn particles_in_line_go_by_depth_when_one_rests_on_a_face_seen_edge_on() {
    replay(include_str!("scripts/resting_in_line.txt"));
}

#[test]
fn a_particle_goes_by_depth_beside_points_that_are_closer_than_its_tolerance() {
    replay(include_str!("scripts/close_points.txt"));
}

#[test]
fn points_in_line_along_a_plane_stay_together_though_their_tolerances_differ() {
    replay(include_str!("scripts/unlike_tolerances.txt"));
}

#[test]
fn a_point_at_the_origin_goes_by_depth_among_other_objects_segments_seen_end_on() {
    replay(include_str!("scripts/point_at_origin.txt"));
}

#[test]
fn marks_keep_their_order_when_the_eye_is_within_tolerance_of_a_plane_that_parts_them() {
    replay(include_str!("scripts/eye_near_a_vast_face.txt"));
    replay(include_str!("scripts/eye_in_a_rounded_face.txt"));
}

#[test]
fn marks_go_by_depth_along_an_object_so_thin_that_the_world_rounds_its_thickness_away() {
    replay(include_str!("scripts/flattened_object.txt"));
    replay(include_str!("scripts/blurred_object.txt"));
}

#[test]
fn points_go_by_depth_along_such_a_thin_object_however_many_it_has() {
    for count in [10, 2000] {
        // Moved to y = -300, they are all exactly in line.
        let point = |x: i32| ring([[f64::from(x), f64::from(x * 7 % 5 - 2) * 1e-16, 0.0]]);
        let (mut scene, points) = (Scene::default(), Vec::from_iter((0..count).map(point)));
        scene.add(tree(&points), at([0.0, -300.0, 0.0])).unwrap();
        let frame = scene.frame(eye([3000.0, -300.0, 0.0])).unwrap();
        let drawn = frame.fragments().map(|it| it.primitive().0 as i32);
        assert!(drawn.eq(0..count), "{count} points");
    }
}

#[test]
fn a_plane_holds_marks_though_every_coordinate_across_it_is_zero() {
    replay(include_str!("scripts/flat_at_zero.txt"));
}

#[test]
fn a_particle_is_not_moved_by_the_tolerance_of_something_distant_or_gone() {
    replay(include_str!("scripts/coarse_neighbour.txt"));
    replay(include_str!("scripts/departed_tolerance.txt"));
}

#[test]
fn particles_go_by_depth_where_their_depths_round_alike() {
    replay(include_str!("scripts/depths_round_alike.txt"));
}

#[test]
fn a_hidden_particle_keeps_to_its_side_of_a_plane_within_the_scene_s_noise() {
    replay(include_str!("scripts/sure_side.txt"));
}

#[test]
fn a_particle_goes_into_the_nearer_of_two_objects_that_only_rounding_parts() {
    replay(include_str!("scripts/close_spheres.txt"));
}

#[test]
fn a_point_does_not_hide_a_particle_at_the_same_place() {
    replay(include_str!("scripts/particle_at_point.txt"));
}

#[test]
fn a_particle_at_the_far_end_of_a_cut_segment_seen_end_on_is_not_lifted_past_it() {
    replay(include_str!("scripts/far_end.txt"));
}

#[test]
fn what_stays_is_divided_again_when_an_arriving_mark_deepens_a_slab() {
    replay(include_str!("scripts/deepened_slab.txt"));
}

#[test]
fn a_particle_that_lies_on_a_segment_stays_behind_a_nearer_particle() {
    replay(include_str!("scripts/beside_a_vast_segment.txt"));
}

#[test]
fn the_checker_tells_the_halves_of_a_folded_quad_apart() {
    replay(include_str!("scripts/folded_twins.txt"));
}

#[test]
fn a_particle_is_not_drawn_after_a_polygon_that_holds_the_eye() {
    replay(include_str!("scripts/eye_in_a_polygon.txt"));
}

#[test]
fn the_checker_measures_rounding_along_a_turned_mesh_s_own_axes() {
    replay(include_str!("scripts/turned_near_miss.txt"));
}

#[test]
fn validation_allows_for_the_worlds_rounding_in_a_tiny_face_that_is_cut_far_away() {
    replay(include_str!("scripts/tiny_face_far_away.txt"));
}
