//! The native side of `main.js`, on one thread. It reads a workload from standard input, and prints
//! median milliseconds: of a frame if anything moves, and otherwise of a build and a step of its orbit.

use std::error::Error;
use std::hint::black_box;
use std::io;
use std::time::Instant;

use bsp_dynamic::geom::glam::DMat4;
use bsp_dynamic::{Scene, Transform, Tree, View};

const BUILDS: usize = 5;

/// Times each call in the second of two rounds.
fn median(calls: usize, mut call: impl FnMut(usize)) -> f64 {
    (0..calls).for_each(&mut call);
    let time = |number| {
        let start = Instant::now();
        call(number);
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..calls).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[calls / 2]
}

fn singles(numbers: &[f64]) -> Vec<f32> {
    numbers.iter().map(|&number| number as f32).collect()
}

/// What builds the tree of a mesh.
fn builder(positions: &[f64], indices: &[f64]) -> impl Fn() -> Tree + use<> {
    let positions = singles(positions);
    let indices: Vec<u32> = indices.iter().map(|&number| number as u32).collect();
    move || Tree::from_triangles(positions.as_chunks::<3>().0, &indices).expect("a valid mesh")
}

fn main() -> Result<(), Box<dyn Error>> {
    let text = io::read_to_string(io::stdin())?;
    let numbers = |line: &str| line.split_whitespace().map(str::parse).collect();
    let lines: Vec<Vec<f64>> = text.lines().map(numbers).collect::<Result<_, _>>()?;
    let [
        positions,
        indices,
        eyes,
        mover_positions,
        mover_indices,
        frames @ ..,
    ] = &lines[..]
    else {
        return Err("the workload has too few lines".into());
    };
    let eyes = eyes.as_chunks::<3>().0;
    let view = |step: usize| View::eye(eyes[step]).expect("a finite eye");

    let build = builder(positions, indices);
    let draw = |scene: &mut Scene, step: usize| {
        let frame = scene.frame(view(step)).expect("within the fragment limit");
        black_box((frame.indices(), frame.positions()));
    };

    if frames.is_empty() {
        println!("{}", median(BUILDS, |_| drop(black_box(build()))));
        let mut order = build().order();
        let reorder = |step| _ = black_box(order.update(view(step)));
        println!("{}", median(eyes.len(), reorder));
    } else if mover_indices.is_empty() {
        // Each frame is a shape of the level.
        let shapes = Vec::from_iter(frames.iter().map(|shape| singles(shape)));
        let mut scene = Scene::default();
        let object = scene.add(build(), Transform::IDENTITY)?;
        let frame = |step: usize| {
            let deformed = scene.deform(object, shapes[step].as_chunks::<3>().0);
            deformed.expect("a position for each vertex");
            draw(&mut scene, step);
        };
        println!("{}", median(frames.len(), frame));
    } else {
        // Each frame is a matrix for each mover.
        let mover = builder(mover_positions, mover_indices)();
        let mut scene = Scene::new(build());
        let add = |_| scene.add(mover.clone(), Transform::IDENTITY);
        let objects = frames[0]
            .chunks(16)
            .map(add)
            .collect::<Result<Vec<_>, _>>()?;
        let frame = |step: usize| {
            for (&object, pose) in objects.iter().zip(frames[step].chunks(16)) {
                let moved = scene.set_transform(object, DMat4::from_cols_slice(pose));
                moved.expect("a finite pose");
            }
            draw(&mut scene, step);
        };
        println!("{}", median(frames.len(), frame));
    }
    Ok(())
}
