//! Moving objects, and the built-in demos.

use bsp_dynamic::{Placement, Scene as Movers};
use bsp_geom::glam::{DAffine3, DVec3};
use bsp_render_soft::{
    Camera, Color, Demo, Drawing, Material, RasterOptions, Stage, StageOptions, paint,
    reference_image,
};
use bsp_tree::{BuildOptions, MaterialId, MeshBuilder, Tree};

use crate::scene::*;

fn cube(half: f64, material: u32) -> Tree {
    let shape = bsp_geom::shapes::cuboid(DVec3::splat(half));
    let mut mesh = MeshBuilder::new(&shape.positions);
    mesh.set_material(MaterialId(material));
    mesh.triangles(&shape.indices).unwrap();
    Tree::new(mesh.build()).unwrap()
}

/// A blue cube that moves in a red world.
fn cube_in(world: Tree, half: f64, at: [f64; 3], camera: Camera) -> Picture {
    let mut scene = Movers::new(world);
    scene
        .add(cube(half, 1), DAffine3::from_translation(at.into()))
        .unwrap();
    let mut drawing = Drawing::new([RED, BLUE].map(Material::unlit).into());
    drawing.push_frame(&scene.frame(camera.view()).unwrap());
    Picture::of(&drawing, camera)
}

#[test]
fn a_cube_slides_out_through_the_wall_of_another() {
    let stages: [(f64, [Color; 4]); 3] = [
        (0.0, [RED, BLUE, BLUE, RED]),
        (2.2, [BLUE, RED, BLUE, RED]),
        (3.0, [BLUE, BLUE, RED, RED]),
    ];
    for (z, layers) in stages {
        let camera = looking([0.0, 0.0, 10.0], [0.0; 3], 40.0);
        cube_in(cube(2.0, 0), 0.5, [0.0, 0.0, z], camera).shows([0.0; 3], &layers);
    }
}

#[test]
fn a_floating_cube_is_under_the_water_below_and_over_it_above() {
    let water = Scene::default()
        .with(RED, square(10.0, 0.0))
        .tree(&BuildOptions::default());
    let picture = cube_in(
        water,
        1.0,
        [0.0, 0.0, 0.25],
        looking([0.0, -6.0, 6.0], [0.0; 3], 40.0),
    );
    picture.shows([0.0, -1.0, -0.5], &[RED, BLUE, BLUE]);
    picture.shows([0.0, -1.0, 0.5], &[BLUE, RED, BLUE]);
}

/// How many pixels of a demo differ from the reference: in all, and away from edges.
fn errors(demo: Demo, time: f64, placement: Placement) -> (usize, usize) {
    let mut stage = Stage::new(vec![demo.model()], &StageOptions::default()).unwrap();
    assert_eq!(stage.counts().skipped, 0);
    stage.set_placement(placement);
    stage.set_time(time).unwrap();
    let (camera, options, mut drawing) = (
        demo.camera(),
        RasterOptions::new(320, 200),
        Drawing::default(),
    );
    stage.order(camera.view()).unwrap().fill(&mut drawing);
    let image = paint(&drawing, &camera, &options).unwrap();
    let reference = reference_image(&drawing, &camera, &options).unwrap();
    assert!(
        image
            .pixels()
            .iter()
            .filter(|pixel| **pixel != [255; 4])
            .count()
            > 8000
    );
    (
        mismatches(&image, &reference, 1),
        mismatches_off_edges(&image, &reference),
    )
}

#[test]
fn every_demo_equals_the_reference() {
    let moments = Demo::ALL.iter().map(|&demo| (demo, 0.0));
    for (demo, time) in moments.chain([2.7, 5.1, 9.9].map(|time| (Demo::Aquarium, time))) {
        let (all, off_edges) = errors(demo, time, Placement::Exact);
        assert!(
            off_edges == 0 && all < 64,
            "{demo} at {time}: {all}, {off_edges} off edges"
        );
    }
}

#[test]
fn the_aquarium_is_visibly_wrong_with_point_containers() {
    let (all, off_edges) = errors(Demo::Aquarium, 0.0, Placement::Point);
    assert!(all > 200 && off_edges > 20, "{all}, {off_edges} off edges");
}
