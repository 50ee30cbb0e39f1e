use bsp_dynamic::{Owner, Scene, Tree, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let corners = [[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let pane = Tree::from_triangles(&corners, &[0, 1, 2])?;
    let mut lowered = [[0.0_f32; 4]; 4];
    (0..4).for_each(|i| lowered[i][i] = 1.0);
    lowered[3][2] = -1.0;

    let mut scene = Scene::new(pane.clone());
    let object = scene.add(pane, lowered)?;
    let frame = scene.frame(View::eye([0.0, 0.0, 5.0])?)?;
    let owners: Vec<_> = frame.runs().map(|run| run.owner).collect();
    assert_eq!(owners, [Owner::Object(object), Owner::Static]);
    Ok(())
}
