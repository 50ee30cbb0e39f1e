//! Orders a moving scene for each frame, and has the page paint it.

mod canvas;

use std::cell::RefCell;

use bsp_dynamic::{ObjectId, Scene};
use bsp_geom::glam::{DAffine3, DQuat, DVec3};
use bsp_geom::shapes::{self, Shape};
use bsp_geom::{MaterialId, MeshBuilder};
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{Camera, Color, Drawing, Material, Projection};
use bsp_tree::Tree;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const WATER: Color = Color::rgba(0.2, 0.6, 1.0, 0.5);
const RING: Color = Color::rgba(1.0, 0.6, 0.1, 0.5);
const CUBE: Color = Color::rgb(0.9, 0.15, 0.3);

struct World {
    scene: Scene,
    ring: ObjectId,
    cube: ObjectId,
    drawing: Drawing,
}

fn tree(shape: &Shape, material: u32) -> Result<Tree> {
    let mut mesh = MeshBuilder::new(&shape.positions);
    mesh.set_material(MaterialId(material));
    mesh.triangles(&shape.indices)?;
    Ok(Tree::new(mesh.build())?)
}

impl World {
    /// Each tree is built once. Afterwards only transforms change.
    fn new() -> Result<Self> {
        let water = shapes::height_field([2.6, 2.6], [1, 1], |_, _| 0.0);
        let mut scene = Scene::new(tree(&water, 0)?);
        Ok(Self {
            ring: scene.add(
                tree(&shapes::torus(1.3, 0.35, 24, 10), 1)?,
                DAffine3::IDENTITY,
            )?,
            cube: scene.add(tree(&shapes::cuboid([0.55; 3]), 2)?, DAffine3::IDENTITY)?,
            scene,
            drawing: Drawing::new([WATER, RING, CUBE].map(Material::new).into()),
        })
    }

    fn draw(&mut self, time: f64, width: u32, height: u32) -> Result<usize> {
        let tumble = DQuat::from_scaled_axis(DVec3::new(0.5, 0.2, 0.3) * time);
        let place = DVec3::new(1.5 * (0.6 * time).cos(), 0.4 * time.sin(), 0.5);
        self.scene
            .set_transform(self.ring, DAffine3::from_rotation_x(0.4 * time))?;
        self.scene.set_transform(
            self.cube,
            DAffine3::from_rotation_translation(tumble, place),
        )?;

        let eye = DQuat::from_rotation_y(0.1 * time) * DVec3::new(3.0, 4.0, 8.0);
        let lens = Projection::Perspective { fov_degrees: 32.0 };
        let camera = Camera::new(eye, DVec3::ZERO, DVec3::Y, lens)?;
        self.drawing.clear();
        self.drawing.push_frame(&self.scene.frame(camera.view())?);
        // Filling the fragments one by one would be in order too, but would show their seams.
        canvas::draw(&Figure::new(
            &self.drawing,
            &camera,
            &FigureOptions::new(width, height),
        )?);
        Ok(self.drawing.len())
    }
}

thread_local! {
    static WORLD: RefCell<World> = RefCell::new(World::new().expect("the shapes are valid"));
}

/// Paints the scene as it is `time` seconds in, and returns the number of fragments.
// SAFETY: nothing else in the module exports this name.
#[unsafe(no_mangle)]
pub extern "C" fn draw_frame(time: f64, width: u32, height: u32) -> usize {
    let drawn = WORLD.with_borrow_mut(|world| world.draw(time, width, height));
    drawn.expect("the time is finite and the canvas has a size")
}
