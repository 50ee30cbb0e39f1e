use bsp_dynamic::geom::{glam::DAffine3, shapes};
use bsp_dynamic::{Owner, Scene, Tree, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cube = shapes::cuboid([1.0; 3]);
    let tree = Tree::from_triangles(&cube.positions, &cube.indices)?;
    let mut scene = Scene::new(tree.clone());
    let spinner = scene.add(tree, DAffine3::IDENTITY)?;

    let mut colors: Vec<[f32; 3]> = Vec::new();
    for angle in [0.1, 0.2] {
        scene.set_transform(spinner, DAffine3::from_rotation_x(angle))?;
        let frame = scene.frame(View::eye([3.0, 4.0, 5.0])?)?;
        // One value for a whole owner, or one for each vertex of its mesh.
        frame.interpolate(&mut colors, |owner| match owner {
            Owner::Static => Some(&[[0.2, 0.4, 1.0]]),
            _ => Some(&[[1.0, 0.5, 0.0]]),
        })?;
        for range in frame.changed_vertices() {
            println!("{:?}", (&frame.positions()[range.clone()], &colors[range.clone()]));
        }
        for range in frame.changed_indices() {
            println!("{:?}", &frame.indices()[range.clone()]);
        }
        println!("draw {} indices", frame.indices().len());
    }
    Ok(())
}
