//! Work and memory follow what has changed, and nothing else changes the output.

use bsp_dynamic::{Error, Kind, ObjectId, Owner, ParticleId, ParticleShape, Scene, Tree};
use bsp_geom::glam::{DAffine3, DQuat, DVec3, dvec3};
use bsp_geom::{Precision, shapes};

use crate::figures::{eye, looking, ring, rounded_mesh, square, transformed, triangles};
use crate::gpu::GpuModel;
use crate::seeded::heap_use;
use crate::{assert_exact, at, ball, cube, layers, picture, tree};

/// Balls and particles that bob through hilly ground.
#[derive(Clone)]
struct BobbingField {
    scene: Scene,
    balls: Vec<ObjectId>,
    particles: Vec<ParticleId>,
}

/// Where the thing with this number is at a time.
fn position(number: usize, time: f64) -> DVec3 {
    let n = number as f64;
    let home = dvec3((n * 2.4).sin(), 0.0, (n * 3.7).cos()) * 9.0;
    home + dvec3((time + n).cos(), (1.3 * time + n).sin(), 0.0)
}

impl BobbingField {
    fn new(count: usize) -> Self {
        let hills = shapes::height_field([10.0; 2], [12; 2], |x, z| x.sin() * z.cos());
        let (mut scene, ball) = (Scene::new(tree(&triangles(&hills))), ball(0.6));
        let add = |i| scene.add(ball.clone(), at(position(i, 0.0))).unwrap();
        let balls = (0..count).map(add).collect();
        let particles = (0..count).map(|i| scene.add_particle(position(i, 1.0)).unwrap());
        Self {
            balls,
            particles: particles.collect(),
            scene,
        }
    }

    fn move_one(&mut self, number: usize, time: f64) {
        let pose = at(position(number, time)) * DAffine3::from_rotation_x(time);
        self.scene.set_transform(self.balls[number], pose).unwrap();
        (self
            .scene
            .move_particle(self.particles[number], position(number, time + 1.0)))
        .unwrap();
    }

    fn play(&mut self, time: f64) {
        (0..self.balls.len()).for_each(|number| self.move_one(number, time));
        let view = eye([20.0 * time.sin(), 6.0, 20.0 * time.cos()]);
        assert!(self.scene.frame(view).unwrap().runs().count() > 0);
    }
}

/// A slope around `center`, which `f32` rounding makes rough.
fn slope(center: f64) -> DAffine3 {
    let tilt = DQuat::from_scaled_axis(dvec3(0.3, 0.2, 0.1));
    DAffine3::from_rotation_translation(tilt, DVec3::splat(center))
}

/// A floor at y = 0 with a grid of short lines on it.
fn wired_floor(pose: DAffine3, cells: i32) -> Tree {
    let place = |[x, z]: [i32; 2]| {
        pose.transform_point3(dvec3(x.into(), 0.0, z.into()) * 10.0 / f64::from(cells))
    };
    let corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(|at| place(at.map(|x| x * cells)));
    let mut rings = vec![corners.to_vec()];
    for (x, z) in (-cells..cells).flat_map(|x| (-cells..cells).map(move |z| (x, z))) {
        rings.extend([[x + 1, z], [x, z + 1]].map(|end| vec![place([x, z]), place(end)]));
    }
    Tree::new(rounded_mesh(&rings, Precision::Single)).unwrap()
}

#[test]
fn a_mover_that_shrinks_the_scene_does_not_merge_a_wired_floor_again() {
    let (pose, cube) = (slope(300.0), cube(0.1));
    let mut scene = Scene::new(wired_floor(pose, 10));
    for number in 0..200 {
        let above = position(number, 0.0) + DVec3::Y * 3.0;
        scene.add(cube.clone(), pose * at(above)).unwrap();
    }
    let lowered = |step: i32| pose * at(DVec3::Y * (15.0 - f64::from(step) / 100.0));
    let (mover, view) = (scene.add(cube, lowered(0)).unwrap(), eye([320.0; 3]));
    let mut reinserted = |step| {
        scene.set_transform(mover, lowered(step)).unwrap();
        scene.frame(view).unwrap().stats().reinserted_objects
    };
    // Too few frames for any to be spent on reclaiming memory.
    let full_merges = Vec::from_iter((0..10).filter(|&step| reinserted(step) > 1));
    assert_eq!(full_merges, [0]);
}

#[test]
fn a_level_view_merges_neither_a_far_solid_with_marks_nor_a_large_thin_plate() {
    let stroke = |x: f64, height: f64| ring([[x, 0.0, 0.0], [x, height, 0.1]]);
    for (count, height) in [(10, 0.1), (2000, 1e-9)] {
        let strokes = (0..count).map(|x| stroke(f64::from(x) / 100.0, height));
        let mut scene = Scene::default();
        (scene.add(tree(&Vec::from_iter(strokes)), at([4e6; 3]))).unwrap();
        scene.frame(looking([1.0, -0.3, 0.2])).unwrap();
        let stats = scene.frame(looking([1.0, 0.0, 0.0])).unwrap().stats();
        assert_eq!((stats.merged_regions, stats.reinserted_objects), (0, 0));
    }
}

#[test]
fn particles_that_rest_on_a_wired_floor_allocate_nothing() {
    let pose = slope(1.0);
    let mut scene = Scene::new(wired_floor(pose, 50));
    for number in 0..2000 {
        let resting = pose.transform_point3(position(number, 0.0).with_y(0.0));
        scene.add_particle(resting.as_vec3()).unwrap();
    }
    let mut lap = || {
        for x in [13.0, 13.1] {
            assert!(scene.frame(eye([x, 9.0, 12.0])).unwrap().runs().count() > 0);
        }
    };
    let allocations = [(); 3].map(|()| heap_use(&mut lap).count_total);
    assert_eq!(allocations[2], 0, "{allocations:?}");
}

#[test]
fn a_camera_move_merges_nothing_and_one_mover_merges_little() {
    let mut field = BobbingField::new(200);
    let first = field.scene.frame(eye([9.0, 9.0, 9.0])).unwrap().stats();
    let view = eye([-9.0, 4.0, 2.0]);
    let stats = field.scene.frame(view).unwrap().stats();
    assert_eq!((stats.merged_regions, stats.cuts), (0, 0));
    assert_eq!(stats.reinserted_objects, 0);

    field.move_one(7, 0.1);
    let stats = field.scene.frame(view).unwrap().stats();
    assert_eq!(stats.reinserted_objects, 1);
    assert!(stats.cuts * 10 < first.cuts, "{stats:?} after {first:?}");
    assert_exact(&mut field.scene);
}

#[test]
fn objects_that_touch_nothing_are_never_cut() {
    let (mut scene, cube) = (Scene::default(), cube(0.5));
    for i in 0..125 {
        let cell = DVec3::from([i % 5, i / 5 % 5, i / 25].map(f64::from));
        scene
            .add(
                cube.clone(),
                at(cell * 2.0) * DAffine3::from_rotation_z(i.into()),
            )
            .unwrap();
    }
    let stats = scene.frame(eye([3.0, 3.0, 3.0])).unwrap().stats();
    assert_eq!(
        (stats.fragments, stats.cut_fragments, stats.runs),
        (125 * 12, 0, 125)
    );
    assert_exact(&mut scene);
}

#[test]
fn a_camera_step_sends_no_vertex_and_few_indices() {
    let mut field = BobbingField::new(100);
    let (mut gpu, mut sent) = (GpuModel::default(), 0);
    for step in 0..20 {
        let frame = (field
            .scene
            .frame(eye([19.0 + 0.02 * f64::from(step), 9.0, 17.0])))
        .unwrap();
        gpu.draw(frame);
        assert_eq!(frame.changed_vertices().is_empty(), step > 0);
    }
    for particle in field.particles.drain(..) {
        field.scene.remove_particle(particle).unwrap();
    }
    for step in 0..20 {
        let frame = (field
            .scene
            .frame(eye([19.0, 9.0 + 0.02 * f64::from(step), 17.0])))
        .unwrap();
        gpu.draw(frame);
        let changed: usize = frame
            .changed_indices()
            .iter()
            .map(|range| range.len())
            .sum();
        sent += usize::from(step > 0) * changed;
    }
    let all = field.scene.frame(eye([9.0; 3])).unwrap().indices().len();
    assert!(
        (1..all).contains(&sent),
        "19 frames sent {sent} indices, and each has {all}"
    );
}

#[test]
fn a_camera_step_sends_no_index_of_parallel_cards() {
    let (mut scene, turn) = (Scene::default(), DAffine3::from_rotation_z(0.8));
    // Their spheres are apart, but no plane passes between those. The largest is between the others.
    for (half, place) in [
        (0.5, [0.8, 0.215, 0.0]),
        (0.505, [-0.587, 0.587, 0.01]),
        (0.5, [-0.215, -0.8, 0.02]),
    ] {
        scene
            .add(tree(&[square(half, 0.0)]), at(place) * turn)
            .unwrap();
    }
    scene.frame(eye([1.0, 2.0, 9.0])).unwrap();
    let frame = scene.frame(eye([1.01, 2.0, 9.0])).unwrap();
    assert_eq!(
        (frame.changed_indices(), frame.stats().cut_fragments),
        (&[][..], 0)
    );
}

#[test]
fn setting_what_is_already_so_changes_nothing() {
    let (mut field, view) = (BobbingField::new(20), eye([9.0; 3]));
    for is_repeat in [false, true] {
        field.move_one(3, 0.5);
        let frame = field.scene.frame(view).unwrap();
        let is_still = frame.changed_indices().is_empty() && frame.changed_vertices().is_empty();
        assert_eq!(
            (is_still, frame.stats().merged_regions == 0),
            (is_repeat, is_repeat)
        );
    }
}

#[test]
fn moving_one_particle_places_only_that_one() {
    let (mut field, view) = (BobbingField::new(200), eye([9.0; 3]));
    field.scene.frame(view).unwrap();
    (field
        .scene
        .move_particle(field.particles[5], [0.3, 0.2, 0.1]))
    .unwrap();
    assert_eq!(
        field
            .scene
            .frame(view)
            .unwrap()
            .stats()
            .reinserted_particles,
        1
    );
    assert_exact(&mut field.scene);
}

#[test]
fn particles_as_quads_share_one_triangle_list() {
    let mut field = BobbingField::new(10);
    field.scene.set_particle_shape(ParticleShape::Quad);
    let (frame, mut corners) = (field.scene.frame(eye([9.0; 3])).unwrap(), Vec::new());
    let numbers =
        |owner| matches!(owner, Owner::Particle(_)).then_some(&[[1.0], [2.0], [3.0], [4.0]][..]);
    frame.interpolate(&mut corners, numbers).unwrap();
    assert!(frame.runs().all(|run| run.kind == Kind::Polygon));
    let drawn = frame
        .indices()
        .iter()
        .map(|&vertex| corners[vertex as usize][0]);
    assert_eq!(
        Vec::from_iter(drawn.filter(|&corner| corner > 0.0)),
        [1.0, 2.0, 3.0, 1.0, 3.0, 4.0].repeat(10)
    );
    let too_short = frame.interpolate(&mut Vec::new(), |_| Some(&[[0.0]; 2]));
    assert!(matches!(
        too_short,
        Err(Error::AttributeLength { values: 2, .. })
    ));
}

#[test]
fn what_does_not_cross_is_hardly_cut() {
    let tilt = DAffine3::from_quat(DQuat::from_scaled_axis(dvec3(0.3, 0.5, 0.2)));
    let cell = |i: u32| at([i % 8, i / 8 % 8, i / 64].map(f64::from));
    let card = tree(&[square(6.0, 0.0)]);
    let scenes = [
        (cube(0.5), &cell as &dyn Fn(u32) -> DAffine3, 512),
        (cube(0.5), &|i| tilt * cell(i), 512),
        (card, &|i| at(position(i as usize, 0.0)) * tilt, 2000),
        (
            ball(1.0),
            &|i| DAffine3::from_scale(DVec3::splat(1.0 + f64::from(i) / 4.0)),
            40,
        ),
    ];
    for (shape, pose, count) in scenes {
        let mut scene = Scene::default();
        (0..count).for_each(|i| _ = scene.add(shape.clone(), pose(i)).unwrap());
        let frame = scene.frame(eye([20.0, 17.0, 31.0])).unwrap();
        let (uncut, stats, report) = (
            shape.root().len() * count as usize,
            frame.stats(),
            frame.check(),
        );
        assert!(
            2 * stats.fragments <= 3 * uncut && report.passed(),
            "{stats:?} for {uncut}: {report}"
        );
    }
}

#[test]
fn nested_shells_that_are_turned_are_cut_about_as_one_tree_is() {
    let shell = triangles(&shapes::sphere(1.0, 32, 16));
    let (mut scene, mut all, shape) = (Scene::default(), Vec::new(), tree(&shell));
    for n in (0..30).map(f64::from) {
        let turn = DQuat::from_scaled_axis(dvec3(n.sin(), (1.7 * n).cos(), n));
        let pose = DAffine3::from_quat(turn) * DAffine3::from_scale(DVec3::splat(7.0 + n / 10.0));
        scene.add(shape.clone(), pose).unwrap();
        all.extend(transformed(&shell, pose));
    }
    let fragments = scene.frame(eye([30.0; 3])).unwrap().stats().fragments;
    let of_one_tree = tree(&all).stats().fragments;
    assert!(
        2 * fragments <= 3 * of_one_tree,
        "{fragments} for {of_one_tree}"
    );
}

#[test]
fn nudging_one_box_of_a_stack_takes_a_twentieth_of_the_work() {
    let place = |i: usize, time: f64| {
        let cell = DVec3::from([i % 10, i / 10 % 10, i / 100].map(|it| it as f64));
        at(cell * 0.999 + position(i, time) * 2e-5)
    };
    let (mut scene, cube, view) = (Scene::default(), cube(0.5), eye([20.0, 17.0, 31.0]));
    let boxes = Vec::from_iter((0..1000).map(|i| scene.add(cube.clone(), place(i, 0.0)).unwrap()));
    let all = scene.frame(view).unwrap().work();
    let nudges = (1..=20).map(|step| {
        scene
            .set_transform(boxes[555], place(555, step.into()))
            .unwrap();
        scene.frame(view).unwrap().work()
    });
    let mean = nudges.sum::<usize>() / 20;
    assert!(20 * mean < all, "{mean} of {all}");
}

#[test]
fn an_assembly_holds_700_bytes_for_each_triangle_and_1500_as_its_parts_move() {
    let ring = triangles(&shapes::torus(1.0, 0.3, 64, 16));
    let pose = |n: usize, spread: f64| {
        let cell = dvec3((n % 4) as f64, (n / 4) as f64, 0.0);
        at(cell * (1.5 + spread)) * DAffine3::from_rotation_x(n as f64)
    };
    let (mut scene, shape) = (Scene::default(), tree(&ring));
    let parts = Vec::from_iter((0..20).map(|n| scene.add(shape.clone(), pose(n, 0.0)).unwrap()));
    for step in 0..40 {
        let time = f64::from(step);
        // All of them move, and then one at a time, which divides the regions further.
        for n in (0..20).filter(|&n| step < 20 || n == step as usize - 20) {
            scene
                .set_transform(parts[n], pose(n, (time / 6.0).sin().powi(2)))
                .unwrap();
        }
        scene.frame(eye([20.0 + time / 10.0, 9.0, 9.0])).unwrap();
        let bytes = scene.memory() / (parts.len() * ring.len());
        assert!(
            bytes <= if step == 0 { 700 } else { 1500 },
            "{bytes} in frame {step}"
        );
    }
}

#[test]
fn memory_returns_when_objects_leave() {
    let (mut field, view, mut gpu) = (BobbingField::new(400), eye([9.0; 3]), GpuModel::default());
    gpu.draw(field.scene.frame(view).unwrap());
    let full = field.scene.memory();
    for ball in field.balls.drain(..395) {
        field.scene.remove(ball).unwrap();
    }
    gpu.draw(field.scene.frame(view).unwrap());
    assert!(
        10 * field.scene.memory() < full,
        "{} of {full}",
        field.scene.memory()
    );
}

#[test]
fn attributes_are_filled_after_most_objects_are_removed() {
    let (floor, view) = (tree(&[square(9.0, -2.0)]), eye([9.0; 3]));
    let (mut scene, mut normals) = (Scene::new(floor), Vec::new());
    let ball = tree(&triangles(&shapes::sphere(1.0, 24, 12)));
    let add = |x| scene.add(ball.clone(), at([3.0 * f64::from(x), 0.0, 0.0]));
    let balls = Vec::from_iter((0..12).map(add));
    for leaving in [&balls[..0], &balls[..11], &balls[..0]] {
        (leaving.iter()).for_each(|ball| scene.remove(ball.clone().unwrap()).unwrap());
        let of_floor = |owner| (owner == Owner::Static).then_some(&[[0.0, 0.0, 1.0]; 4][..]);
        let frame = scene.frame(view).unwrap();
        frame.interpolate(&mut normals, of_floor).unwrap();
        let is_up = |vertex: &&u32| normals[**vertex as usize] == [0.0, 0.0, 1.0];
        assert_eq!(frame.indices().iter().filter(is_up).count(), 6);
    }
}

#[test]
fn an_origin_keeps_the_detail_of_far_vertices_cuts_and_particles() {
    let site = dvec3(5e5, 5e6, 0.0);
    let far = |turn: f64| {
        let place = |&corner| site + DQuat::from_rotation_x(turn) * corner;
        tree(&[square(0.01, 0.0).iter().map(place).collect()])
    };
    let (mut scene, view) = (Scene::new(far(0.0)), eye(site + 1.0));
    scene.add(far(1.0), DAffine3::IDENTITY).unwrap();
    scene.add_particle(site + 0.003).unwrap();
    let mut gpu = GpuModel::default();
    gpu.draw(scene.frame(view).unwrap());
    for origin in [site, site + 0.01] {
        scene.set_origin(origin).unwrap();
        gpu.origin = Some(origin);
        let frame = scene.frame(view).unwrap();
        // It compares each vertex with its fragment's corner, to within the rounding of what is stored.
        gpu.draw(frame);
        let is_small = |&vertex: &u32| {
            frame.positions()[vertex as usize]
                .iter()
                .all(|x| x.abs() < 0.03)
        };
        assert!(frame.indices().iter().all(is_small) && frame.stats().cut_fragments > 0);
    }
    assert_eq!(scene.set_origin([f64::NAN; 3]), Err(Error::OutOfRange));
}

#[test]
fn a_warm_frame_allocates_nothing() {
    let mut field = BobbingField::new(40);
    let mut lap = || (0..20).for_each(|frame| field.play(f64::from(frame) * 0.3));
    let allocations = [(); 3].map(|()| heap_use(&mut lap).count_total);
    assert_eq!(allocations[2], 0, "{allocations:?}");
}

#[test]
fn after_ten_thousand_edits_the_picture_is_a_fresh_one_and_memory_is_leaf() {
    let mut field = BobbingField::new(12);
    let (shapes, view) = ([ball(0.6), cube(0.5)], eye([9.0, 9.0, 9.0]));
    let mut edit = |edits: std::ops::Range<usize>| {
        for edit in edits {
            let number = edit % 12;
            match edit % 7 {
                0 => field
                    .scene
                    .replace(field.balls[number], shapes[edit % 2].clone())
                    .unwrap(),
                1 => {
                    field.scene.remove(field.balls[number]).unwrap();
                    let again = field.scene.add(shapes[edit % 2].clone(), at(DVec3::ZERO));
                    field.balls[number] = again.unwrap();
                }
                _ => field.move_one(number, edit as f64 * 0.01),
            }
            field.scene.frame(view).unwrap();
        }
    };
    let [early, late] = [0..5000, 5000..10_000].map(|edits| heap_use(|| edit(edits)).bytes_current);
    assert!(
        late * 4 <= early,
        "grew by {early} bytes and then by {late}"
    );

    let mut fresh = BobbingField::new(12);
    for field in [&mut field, &mut fresh] {
        for number in 0..12 {
            field
                .scene
                .replace(field.balls[number], shapes[0].clone())
                .unwrap();
            field.move_one(number, 2.0);
        }
    }
    for number in 0..12 {
        let [old, new] = [&mut field, &mut fresh].map(|field| {
            let target = position(number, 2.0) + 0.01;
            let top_first = layers(&mut field.scene, looking([0.3, -1.0, 0.2]), target);
            let number = |owner| {
                field
                    .balls
                    .iter()
                    .position(|&id| Owner::Object(id) == owner)
            };
            top_first.into_iter().map(number).collect::<Vec<_>>()
        });
        assert!(old == new && old.contains(&Some(number)), "{old:?} {new:?}");
    }
    assert_exact(&mut field.scene);
}

#[test]
fn the_thread_count_leaves_every_bit_the_same() {
    let start = BobbingField::new(300);
    let pictures = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let mut field = start.clone();
        pool.unwrap().install(|| {
            [0.0, 0.1, 0.2].map(|time| {
                field.play(time);
                field.move_one(3, time + 0.05);
                picture(&mut field.scene, eye([9.0, 9.0, 9.0]))
            })
        })
    };
    let expected = pictures(1);
    assert!(pictures(2) == expected && pictures(5) == expected);
}
