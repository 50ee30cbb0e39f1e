//! Objects that cross, enclose and rest on each other.

use bsp_dynamic::Owner::{Object, Particle, Static};
use bsp_dynamic::{Culling, Frustum, Ray, Scene, Tree};
use bsp_geom::glam::{Affine3A, DAffine3, DMat4, DQuat, DVec3, Vec3, dvec3};
use bsp_geom::{Precision, shapes};

use crate::figures::{eye, looking, pane, ring, rounded_mesh, square, transformed, triangles};
use crate::{assert_exact, at, ball, cube, layers, tree};

#[test]
fn a_cube_slides_out_through_the_wall_of_another() {
    let mut scene = Scene::new(cube(2.0));
    let inner = scene.add(cube(0.5), at(DVec3::ZERO)).unwrap();
    let (view, target, moving) = (eye([0.0, 0.0, 10.0]), [0.1, 0.2, 0.0], Object(inner));
    for (z, expected) in [
        (0.0, [Static, moving, moving, Static]),
        (1.5, [moving, Static, moving, Static]),
        (2.0, [moving, Static, moving, Static]),
        (2.5, [moving, moving, Static, Static]),
        (4.0, [moving, moving, Static, Static]),
    ] {
        scene.set_transform(inner, at([0.0, 0.0, z])).unwrap();
        assert_eq!(layers(&mut scene, view, target), expected, "at {z}");
        assert_exact(&mut scene);
    }
}

#[test]
fn a_floating_cube_is_both_over_and_under_the_water() {
    let mut scene = Scene::new(tree(&[square(10.0, 0.0)]));
    let boat = Object(scene.add(cube(1.0), at([0.0, 0.0, 0.25])).unwrap());
    let view = eye([0.0, -6.0, 6.0]);
    assert_eq!(
        layers(&mut scene, view, [0.0, -1.0, -0.5]),
        [Static, boat, boat]
    );
    assert_eq!(
        layers(&mut scene, view, [0.0, -1.0, 0.5]),
        [boat, Static, boat]
    );
}

#[test]
fn new_geometry_with_the_same_bounds_is_ordered_anew() {
    let slope = |height: fn(f64, f64) -> f64| tree(&[pane([0.0, 1.0], [0.0, 1.0], height)]);
    let mut scene = Scene::new(tree(&[square(2.0, 0.5)]));
    let quad = scene.add(slope(|x, _| x), at(DVec3::ZERO)).unwrap();
    let (view, target) = (looking(DVec3::NEG_Z), [0.75, 0.5, 0.0]);
    assert_eq!(layers(&mut scene, view, target), [Object(quad), Static]);
    scene.replace(quad, slope(|x, _| 1.0 - x)).unwrap();
    assert_eq!(layers(&mut scene, view, target), [Static, Object(quad)]);
}

#[test]
fn objects_cross_and_enclose_each_other_with_no_static_part() {
    let mut scene = Scene::default();
    let torus = tree(&triangles(&shapes::torus(1.5, 0.4, 20, 8)));
    scene.add(torus.clone(), at(DVec3::ZERO)).unwrap();
    scene
        .add(torus, at([0.7, 0.0, 0.0]) * DAffine3::from_rotation_x(0.9))
        .unwrap();
    for radius in [0.5, 1.4, 4.0] {
        scene.add(ball(radius), at([0.1, 0.0, 0.1])).unwrap();
        assert_exact(&mut scene);
    }
}

#[test]
fn what_rests_on_a_surface_is_painted_after_it_from_both_sides() {
    let turned = DAffine3::from_rotation_translation(DQuat::from_rotation_x(0.9), DVec3::X * 300.0);
    for pose in [DAffine3::IDENTITY, turned] {
        let floor = rounded_mesh(&transformed(&[square(5.0, 0.0)], pose), Precision::Single);
        let mut scene = Scene::new(Tree::new(floor).unwrap());
        let mut stack = |half_size, z| {
            let transform = (pose * at([0.0, 0.0, z])).as_affine3a();
            Object(scene.add(cube(half_size), transform).unwrap())
        };
        let (lower, upper) = (stack(1.0, 1.0), stack(0.5, 2.5));
        let [above, below, target] =
            [9.0, -9.0, 0.0].map(|z| pose.transform_point3(dvec3(0.1, 0.3, z)));
        let expected = [upper, upper, lower, lower, Static];
        assert_eq!(layers(&mut scene, eye(above), target), expected);
        let expected = [lower, Static, upper, lower, upper];
        assert_eq!(layers(&mut scene, eye(below), target), expected);
        assert_exact(&mut scene);
    }
}

#[test]
fn nested_mirrored_and_stretched_objects_stay_exact_as_their_parent_moves() {
    let mut scene = Scene::new(tree(&[square(10.0, 0.0)]));
    let stretch = Affine3A::from_scale(Vec3::new(3.0, -0.5, 1.0));
    let cargo = scene.add(ball(0.7), at([0.2, 0.0, 1.0])).unwrap();
    let boat = scene.add(cube(1.0), stretch).unwrap();
    scene.set_parent(cargo, Some(boat)).unwrap();
    for step in 0..6_u8 {
        let roll = Affine3A::from_rotation_y(f32::from(step) * 0.7);
        scene.set_transform(boat, roll * stretch).unwrap();
        assert_exact(&mut scene);
    }
    let frame = scene.frame(eye(DVec3::Z * 9.0)).unwrap();
    assert!(
        frame
            .fragments()
            .all(|f| f.is_mirrored() == (f.owner() != Static))
    );
}

#[test]
fn lines_and_points_of_an_object_are_ordered_against_everything() {
    let mut scene = Scene::new(tree(&[
        square(4.0, 0.0),
        ring([[0.0, -3.0, 1.0], [0.0, 3.0, 1.0]]),
    ]));
    let marks = [
        ring([[-2.0, 0.0, -1.0], [2.0, 0.0, 1.0]]),
        ring([[0.0, 2.0, 0.0]]),
    ];
    let marks = scene.add(tree(&marks), at(DVec3::ZERO)).unwrap();
    let (view, moving) = (looking(DVec3::NEG_Z), Object(marks));
    assert_eq!(layers(&mut scene, view, [-1.0, 0.0, 0.0]), [Static, moving]);
    assert_eq!(layers(&mut scene, view, [1.0, 0.0, 0.0]), [moving, Static]);
    assert_eq!(
        layers(&mut scene, view, [0.0, 2.0, 0.0]),
        [Static, moving, Static]
    );
    scene.set_transform(marks, at([0.0, 0.0, 1.5])).unwrap();
    assert_eq!(
        layers(&mut scene, view, DVec3::ZERO),
        [moving, Static, Static]
    );
    assert_exact(&mut scene);
}

#[test]
fn particles_are_ordered_inside_and_between_objects() {
    let mut scene = Scene::new(cube(4.0));
    let [near, far] = [2.0, -2.0].map(|z| Object(scene.add(cube(1.0), at([0.0, 0.0, z])).unwrap()));
    let mut add = |z| Particle(scene.add_particle([0.1, 0.2, z]).unwrap());
    let [a, b, c, d] = [0.0, 2.0, -2.0, 0.5].map(&mut add);
    for view in [looking(DVec3::NEG_Z), eye([0.1, 0.2, 9.0])] {
        let expected = [Static, near, b, near, d, a, far, c, far, Static];
        assert_eq!(layers(&mut scene, view, [0.1, 0.2, 0.0]), expected);
    }
    for i in 0..500 {
        let t = f64::from(i);
        scene
            .add_particle(dvec3(t.sin(), (1.3 * t).cos(), 2.0 * (0.7 * t).sin()) * 1.5)
            .unwrap();
    }
    assert_exact(&mut scene);
}

#[test]
fn a_deforming_object_stays_exact() {
    let mut scene = Scene::new(ball(1.0));
    let sheet = scene.add(Tree::default(), at(DVec3::ZERO)).unwrap();
    for step in 0..4 {
        let wave = |x: f64, z: f64| 0.6 * (2.0 * x + z + f64::from(step)).sin();
        let shape = shapes::height_field([2.0; 2], [10; 2], wave);
        scene.replace(sheet, tree(&triangles(&shape))).unwrap();
        assert_exact(&mut scene);
    }
}

#[test]
fn picking_and_culling_name_the_objects() {
    let mut scene = Scene::new(tree(&[square(10.0, -3.0)]));
    let [left, right] = [0.0, 5.0].map(|x| scene.add(cube(0.5), at([x, 0.0, 0.0])).unwrap());
    let pick = |scene: &Scene, x| {
        let hit = scene.pick(&Ray::new([x, 0.1, 9.0], DVec3::NEG_Z).unwrap());
        hit.map(|hit| (hit.owner, hit.distance))
    };
    assert_eq!(pick(&scene, 5.2), Some((Object(right), 8.5)));
    assert_eq!(pick(&scene, 11.0), None);
    scene.set_visible(right, false).unwrap();
    assert_eq!(pick(&scene, 5.2), Some((Static, 12.0)));
    scene.set_visible(right, true).unwrap();

    let unit_cube = Frustum::from_matrix(DMat4::IDENTITY.to_cols_array_2d()).unwrap();
    assert!(scene.owners_in(&unit_cube).eq([Object(left)]));
    let frame = scene.frame(eye([0.0, 0.0, 9.0])).unwrap();
    let seen = frame.culled_fragments(Culling::default().outside(unit_cube).back_faces());
    assert!(seen.map(|fragment| fragment.owner()).eq([Object(left); 2]));
}
