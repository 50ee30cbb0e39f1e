use bsp_dynamic::geom::{glam::{DAffine3, DVec3}, shapes};
use bsp_dynamic::{Scene, Tree, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let calm = shapes::height_field([5.0, 5.0], [100, 100], |_, _| 0.0);
    let mut scene = Scene::default();
    let water = scene.add(Tree::from_triangles(&calm.positions, &calm.indices)?, DAffine3::IDENTITY)?;

    for time in [0.0, 0.1, 0.2] {
        let wave = |at: &DVec3| at.with_y(0.2 * (at.x + time).sin());
        scene.deform(water, &Vec::from_iter(calm.positions.iter().map(wave)))?;
        let frame = scene.frame(View::eye([1.0, 20.0, 2.0])?)?;
        println!("{} indices", frame.indices().len());
    }
    Ok(())
}
