//! Frames whose work is limited.

use bsp_dynamic::{ObjectId, Scene, View};
use bsp_geom::glam::{DAffine3, DQuat, DVec3, dvec3};
use bsp_geom::shapes;

use crate::figures::{eye, square, transformed, triangles};
use crate::gpu::GpuModel;
use crate::{assert_exact, at, ball, picture, tree};

const BUDGET: usize = 10_000;

/// Balls that bob through hilly ground and through each other.
fn bobbing_balls() -> (Scene, impl Fn(&mut Scene, f64)) {
    let hills = shapes::height_field([6.0; 2], [12; 2], |x, z| x.sin() * z.cos());
    let (mut scene, ball) = (Scene::new(tree(&triangles(&hills))), ball(0.6));
    let balls = Vec::from_iter((0..120).map(|_| scene.add(ball.clone(), at([0.0; 3])).unwrap()));
    let play = move |scene: &mut Scene, time: f64| {
        for (&ball, n) in balls.iter().zip((0..).map(f64::from)) {
            let place = dvec3(
                5.0 * (n * 2.4).sin(),
                (time + n).sin(),
                5.0 * (n * 3.7).cos(),
            );
            scene.set_transform(ball, at(place)).unwrap();
        }
    };
    (scene, play)
}

/// One mesh of cards that cross, and its positions at a time.
fn hair() -> (Scene, ObjectId, impl Fn(f64) -> Vec<DVec3>) {
    let card = |n: f64| {
        let turn = DQuat::from_scaled_axis(dvec3(n.sin(), (1.7 * n).cos(), 0.3) * 2.0);
        let place = dvec3((n * 2.4).sin(), (n * 0.9).cos(), (n * 3.7).cos());
        transformed(
            &[square(0.6, 0.0)],
            DAffine3::from_rotation_translation(turn, place),
        )
    };
    let cards = tree(&Vec::from_iter((0..150).map(f64::from).flat_map(card)));
    let (mut scene, rest) = (Scene::default(), cards.mesh().positions().to_vec());
    let object = scene.add(cards, DAffine3::IDENTITY).unwrap();
    let sway = move |time: f64| {
        Vec::from_iter(
            rest.iter()
                .map(|at| at.with_x(at.x + 0.2 * (time + at.y).sin())),
        )
    };
    (scene, object, sway)
}

/// Makes frames until one is finished. Returns the work of each.
fn rest(scene: &mut Scene, view: View) -> Vec<usize> {
    let mut work = Vec::new();
    loop {
        let frame = scene.frame(view).unwrap();
        work.push(frame.work());
        assert_eq!(frame.is_finished(), frame.unguaranteed().count() == 0);
        if frame.is_finished() {
            return work;
        }
        assert!(work.len() < 10_000, "it gets nowhere");
    }
}

/// Plays ten frames, each of which needs several times the budget, and then lets the scene rest.
fn assert_keeps_budget(mut scene: Scene, play: impl Fn(&mut Scene, f64)) {
    let view = eye([9.0, 7.0, 8.0]);
    play(&mut scene, 0.9);
    let first_frame = scene.clone().frame(view).unwrap().work();
    assert!(first_frame > 3 * BUDGET, "{first_frame}");
    scene.set_work_budget(Some(BUDGET));
    for step in 0..10 {
        play(&mut scene, 0.1 * f64::from(step));
        let frame = scene.frame(view).unwrap();
        assert!(frame.work() < 2 * BUDGET, "{}", frame.work());
        assert!(!frame.is_finished() && frame.unguaranteed().count() > 0);
        scene.validate().unwrap();
    }
    let work = rest(&mut scene, view);
    assert!(work.iter().all(|&work| work < 2 * BUDGET), "{work:?}");
    assert!(
        work.iter().sum::<usize>() < 2 * first_frame,
        "{work:?} for {first_frame}"
    );
    assert_exact(&mut scene);
}

#[test]
fn objects_in_contact_keep_to_the_budget_and_are_exact_once_they_rest() {
    let (scene, play) = bobbing_balls();
    assert_keeps_budget(scene, play);
}

#[test]
fn a_deforming_object_keeps_to_the_budget_and_is_exact_once_it_rests() {
    let (scene, object, sway) = hair();
    assert_keeps_budget(scene, |scene, time| {
        scene.deform(object, &sway(time)).unwrap()
    });
}

#[test]
fn a_deforming_object_that_does_not_fit_keeps_its_order_until_the_view_has_turned_far() {
    let (mut scene, object, sway) = hair();
    scene.set_work_budget(Some(10));
    let [first, near, opposite] =
        [[0.0, 0.0, 9.0], [3.0, 0.0, 9.0], [0.0, 0.0, -9.0]].map(|from| {
            scene.deform(object, &sway(from[0] + from[2])).unwrap();
            let fragments = scene.frame(eye(from)).unwrap().fragments();
            Vec::from_iter(fragments.map(|it| it.positions().map(|at| at.z).sum::<f64>()))
        });
    assert_eq!(first, near);
    assert!(first[0] < -2.0 && first[first.len() - 1] > 2.0);
    assert!(opposite[0] > 2.0 && opposite[opposite.len() - 1] < -2.0);
}

#[test]
fn the_least_budget_still_gets_there_and_a_gpu_follows_every_step() {
    let ((mut scene, play), view) = (bobbing_balls(), eye([9.0, 7.0, 8.0]));
    play(&mut scene, 0.0);
    scene.add_particle([0.3, 0.1, 0.2]).unwrap();
    let mut gpu = GpuModel::default();
    for budget in [0, 0, 500, 5000] {
        scene.set_work_budget(Some(budget));
        gpu.draw(scene.frame(view).unwrap());
    }
    scene.set_work_budget(None);
    let frame = scene.frame(view).unwrap();
    assert!(frame.is_finished());
    gpu.draw(frame);
    assert_exact(&mut scene);

    let mut scene = Scene::new(ball(1.0));
    scene.add(ball(1.0), at([0.3, 0.2, 0.1])).unwrap();
    scene.set_work_budget(Some(0));
    assert!(rest(&mut scene, view).len() > 1);
    assert_exact(&mut scene);
}

#[test]
fn a_budget_gives_the_same_frames_on_any_number_of_threads() {
    let frames = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| {
            let ((mut scene, play), view) = (bobbing_balls(), eye([9.0; 3]));
            scene.set_work_budget(Some(4 * BUDGET));
            [0.0, 0.1, 0.1].map(|time| {
                play(&mut scene, time);
                (scene.frame(view).unwrap().work(), picture(&mut scene, view))
            })
        })
    };
    assert!(frames(1) == frames(3));
}
