use bsp_tree::{Tree, View};

fn main() -> Result<(), bsp_tree::Error> {
    // Two triangles that cross.
    let positions = [
        [-1.0_f32, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0],
        [0.0, -1.0, -1.0], [0.0, -1.0, 1.0], [0.0, 1.0, 0.5],
    ];
    let uvs = [[0.0, 0.0], [1.0, 0.0], [0.5, 1.0], [0.0, 0.0], [1.0, 0.0], [0.5, 1.0]];
    let tree = Tree::from_triangles(&positions, &[0, 1, 2, 3, 4, 5])?;

    // Upload once. Any attribute of `f32`s can be interpolated.
    let (positions, uvs) = (tree.vertex_buffer(), tree.interpolate(&uvs)?);
    assert!(positions.len() > 6 && uvs.len() == positions.len());

    let mut order = tree.order();
    let mut on_gpu = vec![0; order.indices().len()]; // its length never changes
    for x in [-3.0, -2.9, 3.0] {
        order.update(View::eye([x, 0.0, 5.0])?);
        for range in order.changed_ranges() {
            on_gpu[range.clone()].copy_from_slice(&order.indices()[range]);
        }
        assert_eq!(on_gpu, order.indices());
    }
    Ok(())
}
