use bsp_dynamic::geom::{glam::{DAffine3, DVec3}, shapes};
use bsp_dynamic::{Scene, Tree, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let water = shapes::height_field([10.0, 10.0], [1, 1], |_, _| 0.0);
    let hull = shapes::cuboid([2.0, 0.5, 1.0]);
    let mut scene = Scene::new(Tree::from_triangles(&water.positions, &water.indices)?);
    let boat = scene.add(Tree::from_triangles(&hull.positions, &hull.indices)?, DAffine3::IDENTITY)?;

    for height in [0.0, 0.1, 0.2] {
        scene.set_transform(boat, DAffine3::from_translation(DVec3::Y * height))?;
        for fragment in scene.frame(View::eye([0.0, 6.0, 6.0])?)?.fragments() {
            println!("{:?} {:?}", fragment.owner(), fragment.primitive()); // far to near
        }
    }
    Ok(())
}
