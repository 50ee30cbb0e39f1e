use bsp_dynamic::geom::{glam::{DAffine3, DVec3}, shapes};
use bsp_dynamic::{Placement, Scene, Tree, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let tree = |shape: shapes::Shape| Tree::from_triangles(&shape.positions, &shape.indices);
    let up = |height: f64| DAffine3::from_translation(DVec3::Y * height);
    let mut scene = Scene::new(tree(shapes::height_field([10.0, 10.0], [1, 1], |_, _| 0.0))?);
    let boat = scene.add(tree(shapes::cuboid([2.0, 0.5, 1.0]))?, up(0.0))?;
    let cargo = scene.add(tree(shapes::cuboid([0.25; 3]))?, up(0.75))?;
    scene.set_parent(cargo, Some(boat))?;
    let bubble = scene.add_particle([0.0, -3.0, 0.0])?;

    // In each frame: edit, then ask for the order.
    scene.set_transform(boat, up(0.1))?;
    scene.move_particle(bubble, [0.0, -2.0, 0.0])?;
    let view = View::eye([0.0, 6.0, 6.0])?;
    let frame = scene.frame(view)?;
    for fragment in frame.fragments() {
        println!("{:?} at {:?}", fragment.owner(), Vec::from_iter(fragment.positions()));
    }
    assert_eq!(frame.unguaranteed().count(), 0);

    // As a point, the floating boat is not cut at the water, and the frame says so.
    scene.set_placement(boat, Placement::Point)?;
    assert!(scene.frame(view)?.unguaranteed().any(|object| object == boat));
    Ok(())
}
