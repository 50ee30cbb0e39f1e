//! The native side of `main.js`, on one thread. It reads a workload from standard input, and prints
//! the median milliseconds of a build of its level, a step of its orbit and a frame of its movers.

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

/// What builds the tree of a mesh.
fn builder(positions: &[f64], indices: &[f64]) -> impl Fn() -> Tree + use<> {
    let positions: Vec<f32> = positions.iter().map(|&number| number as f32).collect();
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
        poses @ ..,
    ] = &lines[..]
    else {
        return Err("the workload has too few lines".into());
    };
    let eyes = eyes.as_chunks::<3>().0;
    let view = |step: usize| View::eye(eyes[step]).expect("a finite eye");

    let build = builder(positions, indices);
    println!("{}", median(BUILDS, |_| drop(black_box(build()))));

    let mut order = build().order();
    let reorder = |step| _ = black_box(order.update(view(step)));
    println!("{}", median(eyes.len(), reorder));

    if let Some(first) = poses.first() {
        let (mut scene, mover) = (
            Scene::new(build()),
            builder(mover_positions, mover_indices)(),
        );
        let add = |_| scene.add(mover.clone(), Transform::IDENTITY);
        let objects = first.chunks(16).map(add).collect::<Result<Vec<_>, _>>()?;
        let frame = |step: usize| {
            for (&object, pose) in objects.iter().zip(poses[step].chunks(16)) {
                let moved = scene.set_transform(object, DMat4::from_cols_slice(pose));
                moved.expect("a finite pose");
            }
            let frame = scene.frame(view(step)).expect("within the fragment limit");
            black_box((frame.indices(), frame.positions()));
        };
        println!("{}", median(poses.len(), frame));
    }
    Ok(())
}
