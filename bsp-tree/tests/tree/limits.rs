//! Deep, large and explosive input, and stopping a build.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use bsp_geom::glam::{DAffine3, DVec3, dvec3};
use bsp_geom::{Precision, shapes};
use bsp_tree::{BuildOptions, Error, Mesh, Tree, TreeBuild};

use crate::figures::{Ring, eye, mesh, pane, ring, rounded_mesh, square, transformed, triangles};
use crate::{assert_exact, painted, strategies};

fn stack(count: u32) -> Vec<Ring> {
    (0..count).map(|z| square(0.5, z.into())).collect()
}

fn ball() -> Vec<Ring> {
    triangles(&shapes::sphere(1.0, 160, 65))
}

/// Two stacks of `count` slats, each of which crosses every slat of the other stack.
fn crossed_slats(count: u32) -> Mesh {
    let reach = [-1.0, f64::from(count)];
    let level = |z: u32| pane(reach, [0.0, 1.0], |_, _| z.into());
    let upright = |x: u32| level(x).iter().map(|p| dvec3(p.z, p.y, p.x)).collect();
    mesh(&Vec::from_iter(
        (0..count).flat_map(|i| [level(i), upright(i)]),
    ))
}

#[test]
fn deep_trees_need_only_a_small_stack() {
    const STACK_BYTES: usize = 256 << 10;
    let exercise = || {
        for rings in [stack(20_000), ball()] {
            // One seed of the shuffled method is enough: on the ball it takes quadratic time.
            for options in strategies().iter().take(4) {
                let tree = Tree::with_options(mesh(&rings), options).unwrap();
                let (copy, view) = (tree.clone(), eye([0.1, 0.2, 30_000.0]));
                let mut order = copy.order();
                order.update(view);
                assert!(
                    order
                        .clone()
                        .fragments()
                        .map(|f| f.primitive().0)
                        .eq(painted(&tree, view))
                );
                assert!(order.fragments().len() >= rings.len());
                assert!(format!("{tree:?} {order:?}").contains("Tree"));
            }
        }
    };
    let workers = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    let workers = workers.num_threads(2).build().unwrap();
    let caller = thread::Builder::new().stack_size(STACK_BYTES);
    let caller = caller.spawn(move || workers.install(exercise)).unwrap();
    caller.join().unwrap();
}

/// Work is at most depth times fragments, so this shows n log n without a clock.
#[test]
fn awkward_shapes_give_shallow_trees_and_few_cuts() {
    const COUNT: u32 = 20_000;
    let each = |ring: &dyn Fn(f64) -> Ring| (0..COUNT).map(|i| ring(i.into())).collect();
    let curve = |t: f64| dvec3((t * 0.0031).sin(), (t * 0.0037).cos(), (t * 0.0041).sin());
    let tip = |i: f64| dvec3((i * 3e-4).sin(), 0.5, (i * 3e-4).cos());
    let rim = |i: f64| DVec3::Z.rotate_y(i * std::f64::consts::TAU / f64::from(COUNT));
    let face_or_spoke = |i: f64| match i % 2.0 {
        0.0 => vec![0.01 * DVec3::Y, rim(i), rim(i + 2.0)],
        _ => vec![0.01 * DVec3::Y, rim(i + 1.0)],
    };
    let span = |i: f64| [i.floor(), i.floor() + 1.0];
    let field =
        |height: fn(f64, f64) -> f64| triangles(&shapes::height_field([1.0; 2], [100; 2], height));
    for (name, rings) in [
        ("stack", stack(COUNT)),
        ("ball", ball()),
        ("torus", triangles(&shapes::torus(2.0, 0.7, 140, 70))),
        (
            "height field",
            field(|x, z| (5.0 * x).sin() * (4.0 * z).cos()),
        ),
        (
            "island",
            field(|x, z| (0.1 - 0.4 * (x * x + z * z)).max(0.0)),
        ),
        ("bump", field(|x, z| 0.3 * (-40.0 * (x * x + z * z)).exp())),
        (
            "tiles",
            each(&|i| pane(span(i % 150.0), span(i / 150.0), |_, _| 0.0)),
        ),
        ("copies", each(&|_| DVec3::AXES.into())),
        ("fan", each(&|i| vec![DVec3::ZERO, DVec3::Y, tip(i)])),
        ("curve", each(&|i| vec![curve(i), curve(i + 1.0)])),
        ("hub", each(&|i| vec![DVec3::ZERO, curve(i * 100.0)])),
        ("cone with spokes", each(&face_or_spoke)),
        ("points", each(&|i| vec![curve(i * 100.0)])),
    ] {
        let tree = Tree::new(mesh(&rings)).unwrap();
        let stats = tree.stats();
        assert!(
            stats.depth <= 4 * COUNT.ilog2() as usize,
            "{name}: {stats:?}"
        );
        assert!(stats.fragments <= 2 * rings.len(), "{name}: {stats:?}");
        assert_exact(&tree, eye([3.0, 2.0, -4.5]));
    }
}

#[test]
fn segments_in_one_plane_are_not_cut_against_each_other() {
    let spot = |i: f64| dvec3((i * 2.4).sin(), (i * 3.7).cos(), 0.0);
    let network = (0..3000)
        .map(f64::from)
        .map(|i| vec![spot(i), spot(1.7 * i + 5.0)]);
    let steps = (0..=1000).map(|i| f64::from(i) / 500.0 - 1.0);
    let grid = steps.flat_map(|at| {
        [
            [[at, -1.0, 0.0], [at, 1.0, 0.0]],
            [[-1.0, at, 0.0], [1.0, at, 0.0]],
        ]
        .map(ring)
    });
    let tilt = DAffine3::from_rotation_x(0.7) * DAffine3::from_rotation_y(0.4);
    for rings in [Vec::from_iter(network), grid.collect()] {
        for (pose, precision) in [
            (DAffine3::IDENTITY, Precision::Double),
            (tilt, Precision::Single),
        ] {
            let tree = Tree::new(rounded_mesh(&transformed(&rings, pose), precision)).unwrap();
            assert_eq!(tree.stats().fragments, rings.len());
            assert_exact(&tree, eye([3.0, 2.0, -4.0]));
        }
    }
}

#[test]
fn crossed_slats_are_refused_at_the_fragment_limit_and_built_above_it() {
    let limited = |least| BuildOptions::default().fragment_limit(least, 2);
    let error = Tree::with_options(crossed_slats(100), &limited(5000)).unwrap_err();
    assert!(matches!(error, Error::FragmentLimit { limit: 5000, .. }));
    assert!(error.to_string().contains("fragment limit of 5000"));
    let tree = Tree::with_options(crossed_slats(100), &limited(50_000)).unwrap();
    assert_exact(&tree, eye([-20.0, 3.0, 130.0]));

    let by_default = Tree::new(crossed_slats(3000));
    assert!(matches!(by_default, Err(Error::FragmentLimit { .. })));
}

#[test]
fn a_refused_insertion_leaves_the_tree_as_it_was() {
    let (mut tree, view) = (Tree::new(mesh(&stack(10))).unwrap(), eye([1.0, 2.0, 4.5]));
    let before = (tree.stats(), painted(&tree, view));
    let limited = BuildOptions::default().fragment_limit(1000, 2);
    assert!(tree.insert(&crossed_slats(100), &limited).is_err());
    assert_eq!((tree.stats(), painted(&tree, view)), before);
}

#[test]
fn a_build_reports_progress_and_stops_when_asked() {
    let torus = mesh(&triangles(&shapes::torus(2.0, 0.7, 200, 100)));
    for strategy in strategies().into_iter().take(2) {
        let build = |stop_at: usize| {
            let calls = Arc::new(AtomicUsize::new(0));
            let counter = Arc::clone(&calls);
            let options = strategy.clone().on_progress(move |done| {
                assert!((0.0..=1.0).contains(&done));
                if counter.fetch_add(1, Ordering::Relaxed) == stop_at {
                    return ControlFlow::Break(());
                }
                ControlFlow::Continue(())
            });
            let error = Tree::with_options(torus.clone(), &options).err();
            (error, calls.load(Ordering::Relaxed))
        };
        let (finished, all_calls) = build(usize::MAX);
        let (stopped, few_calls) = build(1);
        assert_eq!((finished, stopped), (None, Some(Error::Cancelled)));
        assert!(few_calls < all_calls, "{few_calls} of {all_calls}");
    }
}

#[test]
fn a_coordinate_or_a_face_past_its_limit_is_refused_by_name() {
    use bsp_geom::{Error, MAX_COORDINATE, MAX_FACE_CORNERS, MeshBuilder, PrimitiveId};

    let far = [MAX_COORDINATE, 2.0 * MAX_COORDINATE].map(|x| [x, 0.0, 0.0]);
    let mut builder = MeshBuilder::new(&far);
    assert_eq!(builder.point(0), Ok(PrimitiveId(0)));
    assert_eq!(
        builder.point(1),
        Err(Error::CoordinateOutOfRange(PrimitiveId(1)))
    );
    let corners = vec![0; MAX_FACE_CORNERS + 1];
    assert_eq!(
        builder.polygon(&corners),
        Err(Error::TooManyCorners(PrimitiveId(1)))
    );
    assert_eq!(builder.build().primitive_count(), 1);
}

#[test]
fn a_large_mesh_with_a_tangle_is_refused_only_when_it_is_past_the_limit() {
    let mut mesh = mesh(&stack(131_072));
    mesh.append(&crossed_slats(300)).unwrap();
    let limited = |least| {
        Tree::with_options(
            mesh.clone(),
            &BuildOptions::default().fragment_limit(least, 0),
        )
    };
    let needed = limited(usize::MAX).unwrap().stats().fragments;
    assert_eq!(limited(needed).unwrap().stats().fragments, needed);
    assert!(matches!(
        limited(needed - 1),
        Err(Error::FragmentLimit { .. })
    ));
}

#[test]
fn an_insertion_may_use_the_whole_limit_and_no_more() {
    let limited = |least| BuildOptions::default().fragment_limit(least, 0);
    let inserted = |least| {
        let mut tree = Tree::new(mesh(&stack(10))).unwrap();
        tree.insert(&crossed_slats(10), &limited(least))
            .map(|_| tree.stats().fragments)
    };
    let needed = inserted(usize::MAX).unwrap();
    assert_eq!(inserted(needed), Ok(needed));
    assert!(inserted(needed - 1).is_err());
}

#[test]
fn the_best_preset_never_has_more_fragments_than_the_default_nor_refuses_what_that_builds() {
    let pipe = shapes::cylinder(0.03, 5.0, 8);
    let mut rings = Vec::new();
    for number in 0..45_u32 {
        let place = (DVec3::new(71.3, 0.0, 37.1) * f64::from(number * number)).map(f64::sin) * 5.0;
        let corner = |&index: &u32| {
            let mut corner = (pipe.positions[index as usize] + place).to_array();
            corner.rotate_left(number as usize % 3);
            DVec3::from(corner)
        };
        rings.extend(
            pipe.indices
                .chunks(3)
                .map(|it| it.iter().map(corner).collect()),
        );
    }
    let most = Tree::new(mesh(&rings)).unwrap().stats().fragments;
    let best = BuildOptions::best().fragment_limit(most, 0);
    assert!(
        Tree::with_options(mesh(&rings), &best)
            .unwrap()
            .stats()
            .fragments
            <= most
    );
}

#[test]
fn a_build_in_steps_keeps_to_its_work_and_is_exact_or_refused() {
    const STEP: usize = 500;
    let mut build = TreeBuild::new(crossed_slats(40), &BuildOptions::default());
    let tree = loop {
        let before = build.work();
        let tree = build.advance(STEP).unwrap();
        assert!(build.work() - before < 2 * STEP);
        if let Some(tree) = tree {
            break tree;
        }
    };
    assert!(build.work() > 5 * STEP, "{} units", build.work());
    assert_exact(&tree, eye([30.0, 20.0, -45.0]));
    assert_eq!(build.advance(0).unwrap().unwrap().stats(), tree.stats());

    let options = BuildOptions::default().fragment_limit(1000, 0);
    let mut build = TreeBuild::new(crossed_slats(40), &options);
    let refused = (0..100).find_map(|_| build.advance(STEP).err());
    assert!(matches!(refused, Some(Error::FragmentLimit { .. })));
}
