use bsp_tree::{Tree, View, geom::shapes};

fn main() -> Result<(), bsp_tree::Error> {
    let mesh = shapes::cuboid([1.0, 1.0, 1.0]); // or your own [f32; 3], [f64; 3] or glam positions

    let tree = Tree::from_triangles(&mesh.positions, &mesh.indices)?;
    let vertices: Vec<[f32; 3]> = tree.vertex_buffer(); // upload once
    let mut order = tree.order();
    if order.update(View::eye([3.0, 4.0, 5.0])?) {      // in each frame
        println!("{:?}", order.indices());              // upload when it changes
    }
    Ok(())
}
