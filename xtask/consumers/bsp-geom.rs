use bsp_geom::{Mesh, Plane, Split};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let positions = [[0.0_f32, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
    let mesh = Mesh::from_triangles(&positions, &[0, 1, 2])?;
    let triangle = mesh.elements().next().ok_or("the triangle was skipped")?;
    let Split::Both { back, front } = triangle.to_convex().split(&Plane::on_axis(0, 2.0)) else {
        return Err("the triangle was not cut".into());
    };
    assert_eq!((back.area(), front.area()), (3.0, 1.0));
    Ok(())
}
