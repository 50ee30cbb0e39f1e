//! Objects that take new positions for the same faces.

use bsp_dynamic::{Error, ObjectId, Owner, Ray, Scene, Tree, View, Viewer};
use bsp_geom::check::Checker;
use bsp_geom::glam::{DAffine3, DQuat, DVec3, dvec3};
use bsp_geom::shapes::{self, Shape};
use bsp_geom::{Mesh, MeshBuilder, PrimitiveId, area_vector};

use crate::figures::{eye, looking};
use crate::{at, ball, cube};

/// One object in a scene, and the shape that it was made from.
struct Soft {
    scene: Scene,
    object: ObjectId,
    rest: Shape,
}

impl Soft {
    fn new(rest: Shape) -> Self {
        let mut scene = Scene::default();
        let tree = Tree::from_triangles(&rest.positions, &rest.indices).unwrap();
        let object = scene.add(tree, DAffine3::IDENTITY).unwrap();
        Self {
            scene,
            object,
            rest,
        }
    }

    fn water() -> Self {
        Self::new(shapes::height_field([3.0, 3.0], [24, 24], |_, _| 0.0))
    }

    fn deform(&mut self, map: impl Fn(DVec3) -> DVec3) -> Vec<DVec3> {
        let positions = Vec::from_iter(self.rest.positions.iter().copied().map(map));
        self.scene.deform(self.object, &positions).unwrap();
        positions
    }

    /// Deforms it anew for each view, so that each gets a tree of its own.
    #[track_caller]
    fn assert_exact(&mut self, map: impl Fn(DVec3) -> DVec3) {
        let eyes = [
            [7.0, 5.0, 9.0],
            [9.0, 0.4, 1.0],
            [0.1, 0.2, 0.3],
            [1.9, 0.1, 0.2],
        ]
        .map(eye);
        let directions = [[0.0, -1.0, 0.0], [0.0, 0.0, -1.0], [1.0, -0.1, 0.3]].map(looking);
        let mut overlapping = 0;
        for view in eyes.into_iter().chain(directions) {
            self.deform(&map);
            let report = self.scene.frame(view).unwrap().check();
            assert!(report.passed(), "{report} from {view:?}");
            self.scene.validate().unwrap();
            overlapping += report.overlapping;
        }
        assert!(overlapping > 0);
    }

    fn fragments(&mut self, view: View) -> usize {
        self.scene.frame(view).unwrap().stats().fragments
    }
}

fn waves(at: DVec3) -> DVec3 {
    at.with_y(0.3 * (2.3 * at.x).sin() * (1.7 * at.z).cos())
}

#[test]
fn waves_seen_from_above_need_no_cut_and_are_exact_from_anywhere() {
    let mut water = Soft::water();
    water.deform(waves);
    assert_eq!(water.fragments(eye([0.5, 20.0, 1.0])), 24 * 24 * 2);
    water.assert_exact(waves);
}

#[test]
fn a_frame_shows_the_new_positions_and_the_order_for_another_view_is_wrong() {
    let mut water = Soft::water();
    let positions = water.deform(waves);
    let mesh = Mesh::from_triangles(&positions, &water.rest.indices).unwrap();
    let mut checker = Checker::new();
    let (source, grazing) = (checker.add(&mesh), eye([9.0, 0.8, 9.0]));
    let mut judged_from_grazing = |view| {
        let fragments = water.scene.frame(view).unwrap().fragments();
        checker.check(
            grazing,
            fragments.map(|it| (source, it.primitive(), it.positions())),
        )
    };
    assert!(judged_from_grazing(grazing).passed());
    assert!(judged_from_grazing(eye([-9.0, 0.8, -9.0])).wrong > 0);
}

#[test]
fn a_surface_that_faces_one_way_and_still_overlaps_is_ordered() {
    // A ramp that winds round twice, as in a car park.
    let ramp =
        |at: DVec3| DQuat::from_rotation_y(2.1 * at.z) * dvec3(2.0 + at.x / 4.0, -at.z / 2.0, 0.0);
    Soft::water().assert_exact(ramp);
    Soft::water().assert_exact(|at| ramp(at) * dvec3(1.0, -1.0, 1.0));
}

#[test]
fn a_mesh_may_pass_through_itself_and_hold_the_eye() {
    let mut ring = Soft::new(shapes::torus(2.0, 0.6, 24, 12));
    ring.assert_exact(|at| at);
    ring.assert_exact(|at| at.with_z(at.z * at.x / 2.0));
    ring.assert_exact(|at| DQuat::from_rotation_x(at.x) * at.with_x(at.x.abs() * 1.2 + at.x / 3.0));
}

#[test]
fn deforming_objects_are_exact_against_rigid_ones_each_other_and_particles() {
    let mut water = Soft::water();
    water.scene.set_static_tree(cube(1.0));
    water.scene.add(ball(0.7), at([1.8, 0.1, 1.0])).unwrap();
    let tree = water.scene.tree(water.object).unwrap().clone();
    let cloth = water
        .scene
        .add(tree, DAffine3::from_rotation_x(0.3))
        .unwrap();
    water
        .scene
        .deform(
            cloth,
            &Vec::from_iter(water.rest.positions.iter().map(|&at| -waves(at))),
        )
        .unwrap();
    for step in 0..200 {
        let along = f64::from(step);
        let point = dvec3(
            2.5 * along.sin(),
            0.5 * (along * 0.7).cos(),
            2.5 * (along * 1.3).sin(),
        );
        water.scene.add_particle(point).unwrap();
    }
    water.assert_exact(waves);
}

#[test]
fn a_particle_goes_before_or_after_the_whole_of_a_sheet() {
    let mut water = Soft::water();
    water.deform(waves);
    // Both are in line with a vertex.
    let over = water.scene.add_particle([0.0, 1.0, 0.0]).unwrap();
    let under = water.scene.add_particle([0.0, -1.0, 0.0]).unwrap();
    let frame = water.scene.frame(looking([0.0, -1.0, 0.0])).unwrap();
    let mut owners = Vec::from_iter(frame.fragments().map(|it| it.owner()));
    owners.dedup();
    assert_eq!(
        owners,
        [
            Owner::Particle(under),
            Owner::Object(water.object),
            Owner::Particle(over)
        ]
    );
}

#[test]
fn each_camera_gets_its_own_order_and_a_shape_that_stays_gets_a_tree_for_all() {
    let (mut water, mut mirror) = (Soft::water(), Viewer::default());
    water.deform(waves);
    for step in 0..6 {
        let side = 9.0 + f64::from(step);
        let report = water.scene.frame(eye([side, 0.8, 2.0])).unwrap().check();
        assert!(report.passed(), "{report}");
        let frame = water
            .scene
            .frame_for(&mut mirror, eye([-side, 0.8, 1.0]))
            .unwrap();
        assert!(frame.check().passed());
        assert_eq!(frame.changed_vertices().is_empty(), step >= 2);
    }
}

#[test]
fn picking_and_bounds_follow_at_once_and_the_given_tree_stays_as_it_was() {
    let mut water = Soft::water();
    for height in [2.0, 3.0, 4.0] {
        water.deform(|at| at + DVec3::new(height, height, 0.0));
        let hit = water
            .scene
            .pick(&Ray::new([height + 2.9, 9.0, 0.1], [0.0, -1.0, 0.0]).unwrap());
        assert_eq!(hit.unwrap().distance, 9.0 - height);
        assert!((water.scene.bounds().max.y - height).abs() < 1e-9);
    }
    assert_eq!(
        water.scene.tree(water.object).unwrap().mesh().positions(),
        water.rest.positions
    );
    water.scene.replace(water.object, cube(1.0)).unwrap();
    assert_eq!(water.fragments(eye([5.0, 6.0, 7.0])), 12);
}

#[test]
fn faces_bend_vanish_and_come_back() {
    let flat = [
        DVec3::ZERO,
        DVec3::X,
        DVec3::X + DVec3::Y,
        DVec3::Y,
        DVec3::ZERO,
    ];
    let mut builder = MeshBuilder::new(&flat);
    builder.polygon(&[0, 1, 2, 3]).unwrap();
    builder.polygon(&[0, 4, 3]).unwrap();
    builder.segment([0, 4]).unwrap();
    let mut scene = Scene::default();
    let object = scene
        .add(Tree::new(builder.build()).unwrap(), DAffine3::IDENTITY)
        .unwrap();
    let mut shown = |changes: &[(usize, DVec3)]| {
        let mut positions = flat;
        changes
            .iter()
            .for_each(|&(vertex, to)| positions[vertex] = to);
        scene.deform(object, &positions).unwrap();
        let frame = scene.frame(eye([0.3, 0.4, 5.0])).unwrap();
        assert!(frame.check().passed());
        let mut shown = Vec::from_iter(frame.fragments().map(|it| it.primitive()));
        shown.sort();
        shown.dedup();
        let corners = frame.fragments().flat_map(|it| it.corners());
        let diagonals = corners.filter(|it| !it.original_edge).count();
        (
            Vec::from_iter(shown.into_iter().map(|PrimitiveId(id)| id)),
            diagonals,
        )
    };
    assert_eq!(shown(&[(2, DVec3::ONE)]), (vec![0], 2));
    assert_eq!(shown(&[(4, DVec3::NEG_X)]).0, [0, 1, 2]);
    assert_eq!(shown(&[(4, DVec3::NEG_X), (1, DVec3::NAN)]).0, [1, 2]);
    assert_eq!(shown(&[(0, DVec3::INFINITY)]).0, []);
    assert_eq!(shown(&[]), (vec![0], 2));
}

#[test]
fn corners_that_start_in_one_place_can_open_out() {
    let open = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|turn: f64| dvec3(turn.cos(), turn.sin(), 0.0));
    for closed in [
        &[(3, 2)][..],
        &[(5, 0)],
        &[(1, 0), (5, 0)],
        &[(1, 0), (2, 0), (4, 3)],
    ] {
        let mut rest = open;
        closed
            .iter()
            .for_each(|&(corner, onto)| rest[corner] = open[onto]);
        let mut builder = MeshBuilder::new(&rest);
        builder.polygon(&[0, 1, 2, 3, 4, 5]).unwrap();
        let mut scene = Scene::default();
        let object = scene
            .add(Tree::new(builder.build()).unwrap(), DAffine3::IDENTITY)
            .unwrap();
        scene.deform(object, &open).unwrap();
        let fragments = scene.frame(eye([0.0, 0.0, 5.0])).unwrap().fragments();
        let area: f64 = fragments
            .map(|it| area_vector(it.positions()).length())
            .sum();
        assert!(
            (area - area_vector(open).length()).abs() < 1e-12,
            "{closed:?}"
        );
    }
}

#[test]
fn a_particle_whose_ray_misses_a_sheet_goes_by_its_side_of_it() {
    let mut water = Soft::water();
    water.deform(|at| waves(at) * dvec3(1.0, 0.01, 1.0));
    let over = water.scene.add_particle([0.0, 1.9, 15.0]).unwrap();
    let under = water.scene.add_particle([9.0, -1.0, 0.0]).unwrap();
    let frame = water.scene.frame(eye([0.0, 2.0, 20.0])).unwrap();
    let mut owners = Vec::from_iter(frame.fragments().map(|it| it.owner()));
    owners.dedup();
    assert_eq!(
        owners,
        [
            Owner::Particle(under),
            Owner::Object(water.object),
            Owner::Particle(over)
        ]
    );
}

#[test]
fn deforming_leaves_an_objects_children_where_they_are() {
    let (mut water, view) = (Soft::water(), eye([9.0, 0.8, 9.0]));
    let child = water.scene.add(cube(1.0), at([0.0, 9.0, 0.0])).unwrap();
    water.scene.set_parent(child, Some(water.object)).unwrap();
    water.fragments(view);
    water.deform(waves);
    assert_eq!(
        water.scene.frame(view).unwrap().stats().reinserted_objects,
        1
    );
}

#[test]
fn bad_positions_are_refused_and_change_nothing() {
    let (mut water, view) = (Soft::water(), eye([9.0, 0.8, 9.0]));
    water
        .scene
        .set_transform(water.object, DAffine3::from_scale(DVec3::splat(2.0)))
        .unwrap();
    let mut positions = water.deform(waves);
    let before = crate::picture(&mut water.scene, view);

    let error = water
        .scene
        .deform(water.object, &positions[1..])
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "624 positions were given, but the mesh has 625 vertices"
    );
    positions[0].x = 1e31;
    let error = water.scene.deform(water.object, &positions).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("primitive 0 has a coordinate beyond"),
        "{error}"
    );
    positions[0].x = 9e29;
    assert_eq!(
        water.scene.deform(water.object, &positions),
        Err(Error::OutOfRange)
    );
    assert_eq!(crate::picture(&mut water.scene, view), before);
    water.assert_exact(waves);
}

#[test]
fn a_shape_past_the_fragment_limit_is_refused_until_it_changes() {
    let (mut water, view) = (Soft::water(), eye([9.0, 8.0, 9.0]));
    water.scene.set_fragment_limit(2000, 1);
    water.deform(|at| (dvec3(71.0, 53.0, 37.0) * (at.x + 7.0 * at.z)).map(f64::sin));
    assert_eq!(
        water.scene.frame(view).unwrap_err(),
        Error::FragmentLimit(2000)
    );
    water.assert_exact(|at| waves(at) * 0.9);
}
