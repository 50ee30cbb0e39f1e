//! Objects that are placed as points.

use bsp_dynamic::Owner::{Object, Particle, Static};
use bsp_dynamic::{ObjectId, Placement, Scene, Tree};
use bsp_geom::glam::DVec3;

use crate::figures::{eye, looking, square};
use crate::{assert_exact, at, ball, cube, layers, tree};

fn add_as_point(scene: &mut Scene, tree: Tree, position: [f64; 3]) -> ObjectId {
    let object = scene.add(tree, at(position)).unwrap();
    scene.set_placement(object, Placement::Point).unwrap();
    object
}

#[test]
fn a_straddling_point_container_is_drawn_whole_and_reported() {
    let mut scene = Scene::new(tree(&[square(10.0, 0.0)]));
    let boat = add_as_point(&mut scene, cube(1.0), [0.0, 0.0, 0.25]);
    add_as_point(&mut scene, cube(1.0), [6.0, 0.0, 5.0]);
    let (view, keel) = (eye([0.0, -6.0, 6.0]), [0.0, -1.0, -0.5]);
    let frame = scene.frame(view).unwrap();
    let report = frame.check();
    assert!(report.wrong > 0 && report.miscovered == 0, "{report}");
    assert!(frame.unguaranteed().eq([boat]));
    assert_eq!(
        layers(&mut scene, view, keel),
        [Object(boat), Object(boat), Static]
    );

    scene.set_offset(boat, [0.0, 0.0, -1.0]).unwrap();
    assert_eq!(
        layers(&mut scene, view, keel),
        [Static, Object(boat), Object(boat)]
    );

    scene.set_placement(boat, Placement::Exact).unwrap();
    assert_eq!(scene.frame(view).unwrap().unguaranteed().count(), 0);
    assert_exact(&mut scene);
}

#[test]
fn disjoint_containers_are_exact_where_the_distance_to_their_centres_is_not() {
    let mut scene = Scene::default();
    let large = add_as_point(&mut scene, ball(10.0), [0.0, 0.0, 0.0]);
    let small = add_as_point(&mut scene, ball(0.3), [9.0, 0.0, -6.0]);
    // The small one is behind the large one's rim, yet its centre is the nearer.
    let view = eye([10.3, 0.0, 2.5]);
    assert_eq!(
        layers(&mut scene, view, [9.0, 0.01, -6.0]),
        [large, large, small, small].map(Object)
    );
    assert_eq!(scene.frame(view).unwrap().unguaranteed().count(), 0);

    scene.set_transform(small, at([9.0, 0.0, 0.0])).unwrap();
    let mut listed: Vec<_> = scene.frame(view).unwrap().unguaranteed().collect();
    listed.sort();
    assert_eq!(listed, [large, small]);
}

#[test]
fn a_particle_goes_into_the_nearest_container() {
    let mut scene = Scene::default();
    let jar = Object(add_as_point(&mut scene, cube(1.0), [0.0, 0.0, 0.0]));
    add_as_point(&mut scene, cube(1.0), [5.0, 0.0, 0.0]);
    let firefly = Particle(scene.add_particle([0.1, 0.2, 0.3]).unwrap());
    let top_first = layers(&mut scene, looking(DVec3::NEG_Z), [0.1, 0.2, 0.0]);
    assert_eq!(top_first, [jar, firefly, jar]);
}

/// In some quadrants their depths are 0 and -0.
#[test]
fn a_particle_finds_its_container_beside_another_at_the_same_depth() {
    for (x, y) in [(9.0, 4.0), (9.0, -4.0), (-9.0, 4.0), (-9.0, -4.0)] {
        let mut scene = Scene::default();
        let jar = Object(add_as_point(&mut scene, cube(1.0), [x, y, 0.0]));
        add_as_point(&mut scene, cube(1.0), [-x, -y, 0.0]);
        add_as_point(&mut scene, cube(1.0), [x / 2.0, -y, 0.0]);
        let firefly = Particle(scene.add_particle([x + 0.1, y + 0.2, 0.3]).unwrap());
        let top_first = layers(&mut scene, looking(DVec3::Z), [x + 0.1, y + 0.2, 0.0]);
        assert_eq!(top_first, [jar, firefly, jar]);
    }
}

#[test]
fn a_child_lives_inside_its_parent_whichever_came_first() {
    for is_child_first in [true, false] {
        let mut scene = Scene::default();
        let sizes = if is_child_first {
            [0.01, 2.0]
        } else {
            [2.0, 0.01]
        };
        let [a, b] = sizes.map(|size| add_as_point(&mut scene, cube(size), [0.0, 0.0, 0.5]));
        let (child, parent) = if is_child_first { (a, b) } else { (b, a) };
        scene.set_parent(child, Some(parent)).unwrap();
        scene.set_transform(child, at([0.3, 0.7, 0.2])).unwrap();
        let top_first = layers(&mut scene, eye([0.0, 0.0, 9.0]), [0.301, 0.703, 0.7]);
        assert_eq!(top_first, [parent, child, child, parent].map(Object));
    }
}
