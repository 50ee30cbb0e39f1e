//! Errors, which change nothing, and limits.

use bsp_dynamic::{Error, Owner, Placement, Scene, Tree};
use bsp_geom::glam::{DAffine3, DMat4, DVec3, DVec4};

use crate::figures::{eye, pane, square};
use crate::seeded::heap_use;
use crate::{assert_exact, at, ball, cube, picture, tree};

#[test]
fn a_refused_edit_changes_nothing() {
    let mut scene = Scene::new(tree(&[square(5.0, 0.0)]));
    let [parent, child, removed] =
        [0.0, 0.5, 1.0].map(|x| scene.add(cube(1.0), at([x; 3])).unwrap());
    scene.set_parent(child, Some(parent)).unwrap();
    scene.remove(removed).unwrap();
    let [particle, burst] = [0.2, 0.4].map(|z| scene.add_particle([0.0, 0.0, z]).unwrap());
    scene.remove_particle(burst).unwrap();
    // These take the slots that the stale handles name.
    scene.add(ball(1.0), at(DVec3::X)).unwrap();
    scene.add_particle(DVec3::Y).unwrap();
    let foreign = Scene::default().add(cube(1.0), at(DVec3::ZERO)).unwrap();
    let view = eye([3.0, 4.0, 5.0]);
    let before = picture(&mut scene, view);

    for stale in [removed, foreign] {
        let results = [
            scene.set_transform(stale, at(DVec3::X)),
            scene.set_visible(stale, false),
            scene.set_placement(stale, Placement::Point),
            scene.set_offset(stale, DVec3::X),
            scene.set_parent(stale, None),
            scene.set_parent(child, Some(stale)),
            scene.replace(stale, Tree::default()),
            scene.remove(stale),
            scene.move_particle(burst, DVec3::X),
            scene.remove_particle(burst),
        ];
        assert!(
            results.iter().all(|r| *r == Err(Error::StaleHandle)),
            "{results:?}"
        );
    }
    assert_eq!(
        scene.set_parent(parent, Some(child)),
        Err(Error::ParentCycle)
    );
    assert_eq!(
        scene.set_parent(parent, Some(parent)),
        Err(Error::ParentCycle)
    );
    let projective = DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::ONE, DVec4::W);
    assert!(scene.set_transform(parent, projective).is_err());
    for bad in [f64::NAN, f64::INFINITY, 1e300].map(DVec3::splat) {
        assert!(scene.set_transform(parent, at(bad)).is_err());
        assert!(
            scene
                .set_transform(parent, DAffine3::from_scale(bad))
                .is_err()
        );
        assert!(scene.add(cube(1.0), at(bad)).is_err());
        assert!(scene.set_offset(parent, bad).is_err());
        assert!(scene.add_particle(bad).is_err() && scene.move_particle(particle, bad).is_err());
    }
    assert_eq!(picture(&mut scene, view), before);
    assert_exact(&mut scene);
}

#[test]
fn a_zero_scale_hides_an_object_and_its_children_until_it_is_undone() {
    let mut scene = Scene::new(tree(&[square(5.0, 0.0)]));
    let [parent, child] = [0.0, 0.5].map(|x| scene.add(cube(1.0), at([x; 3])).unwrap());
    scene.set_parent(child, Some(parent)).unwrap();
    let view = eye([3.0, 4.0, 5.0]);
    let before = picture(&mut scene, view);
    for scale in [DVec3::ZERO, DVec3::ONE - DVec3::Y] {
        scene
            .set_transform(parent, DAffine3::from_scale(scale))
            .unwrap();
        let mut fragments = scene.frame(view).unwrap().fragments();
        assert!(fragments.all(|fragment| fragment.owner() == Owner::Static));
    }
    scene.set_transform(parent, DAffine3::IDENTITY).unwrap();
    assert_eq!(picture(&mut scene, view), before);
}

#[test]
fn a_frame_past_the_fragment_limit_is_refused_and_the_scene_recovers() {
    let slat = |z: u32| pane([-50.0, 50.0], [0.0, 1.0], |_, _| f64::from(z) - 49.5);
    let slats = tree(&Vec::from_iter((0..100).map(slat)));
    let mut scene = Scene::new(slats.clone());
    let crossing = scene.add(slats, DAffine3::from_rotation_y(1.5)).unwrap();
    let view = eye([30.0, 4.0, 50.0]);
    scene.set_fragment_limit(2000, 2);
    assert_eq!(scene.frame(view).unwrap_err(), Error::FragmentLimit(2000));

    scene
        .set_transform(crossing, at([200.0, 0.0, 0.0]))
        .unwrap();
    assert_exact(&mut scene);
    scene
        .set_transform(crossing, DAffine3::from_rotation_y(1.5))
        .unwrap();
    assert!(scene.frame(view).is_err());
    scene.set_fragment_limit(100_000, 2);
    assert_exact(&mut scene);
}

#[test]
fn a_frame_past_the_memory_limit_is_refused_early_and_gives_its_memory_back() {
    const LIMIT: usize = 1 << 20;
    let slat = |z: u32| pane([-150.0, 150.0], [0.0, 1.0], |_, _| f64::from(z) - 149.5);
    let slats = tree(&Vec::from_iter((0..300).map(slat)));
    let (mut scene, view) = (Scene::new(slats.clone()), eye([30.0, 4.0, 50.0]));
    let crossing = scene.add(slats, DAffine3::from_rotation_y(1.5)).unwrap();
    scene.frame(view).unwrap();
    assert!(scene.memory() > 10 * LIMIT);

    scene.set_memory_limit(Some(LIMIT));
    assert_eq!(scene.frame(view).unwrap_err(), Error::MemoryLimit(LIMIT));
    assert!(scene.memory() < LIMIT / 10, "{}", scene.memory());
    let usage = heap_use(|| assert!(scene.frame(view).is_err()));
    assert!(usage.bytes_max < 4 * LIMIT as u64, "{usage:?}");
    assert!(usage.bytes_current < LIMIT as i64 / 10, "{usage:?}");

    scene.set_transform(crossing, at([400.0; 3])).unwrap();
    assert_exact(&mut scene);
}

#[test]
fn nesting_works_to_its_limit_on_a_small_stack_and_is_refused_beyond() {
    let nest = || {
        let (mut scene, link, mut last) = (Scene::default(), cube(1.0), None);
        for _ in 0..1024 {
            let object = scene.add(link.clone(), at([1.5, 0.1, 0.05])).unwrap();
            scene.set_parent(object, last.replace(object)).unwrap();
        }
        let one_more = scene.add(link, at([1.5, 0.1, 0.05])).unwrap();
        assert_eq!(
            scene.set_parent(one_more, last),
            Err(Error::DepthLimit(1024))
        );
        scene.set_depth_limit(1025);
        scene.set_parent(one_more, last).unwrap();
        assert!(
            scene
                .clone()
                .frame(eye([-9.0, 0.0, 0.5]))
                .unwrap()
                .check()
                .passed()
        );
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(nest).unwrap().join().unwrap();
}

#[test]
fn a_handle_made_after_cloning_is_stale_in_the_clone() {
    let mut scene = Scene::default();
    let shared = scene.add(cube(1.0), at([0.0; 3])).unwrap();
    let mut clone = scene.clone();
    let later = scene.add(cube(1.0), at([3.0; 3])).unwrap();
    clone.add(cube(1.0), at([6.0; 3])).unwrap();
    assert_eq!(clone.remove(later), Err(Error::StaleHandle));
    assert_eq!(clone.remove(shared), Ok(()));
}

#[test]
fn the_fragment_limit_holds_for_a_scene_that_grows_frame_by_frame() {
    let (mut scene, view) = (Scene::default(), eye([5.0, 6.0, 7.0]));
    scene.set_fragment_limit(2000, 0);
    for step in 0..100 {
        scene
            .add(cube(1.0), at([0.37 * f64::from(step); 3]))
            .unwrap();
        match scene.frame(view) {
            Ok(frame) => assert!(frame.stats().fragments <= 2000),
            Err(error) => return assert_eq!(error, Error::FragmentLimit(2000)),
        }
    }
    panic!("the limit was never reached");
}
