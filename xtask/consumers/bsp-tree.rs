use bsp_tree::{Tree, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pane = |z: f32| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]];
    let tree = Tree::from_triangles(&[pane(1.0), pane(0.0)].concat(), &[0, 1, 2, 3, 4, 5])?;
    let mut order = tree.order();
    order.update(View::eye([0.0, 0.0, 5.0])?);
    assert_eq!(order.indices(), [3, 4, 5, 0, 1, 2]);
    Ok(())
}
