//! Geometry that files really have, and that is easily drawn wrongly.

use std::fmt::Write;

use bsp_geom::shapes;

use crate::program::draw;

#[test]
fn reversed_triangles_are_smoothed_as_if_they_were_not() {
    // The box has edges too sharp for the normals' directions alone to tell.
    for shape in [shapes::sphere(1.0, 16, 8), shapes::cuboid([2.0, 1.0, 0.2])] {
        let [mixed, plain] = [true, false].map(|is_mixed| {
            let mut stl = "solid\n".to_owned();
            for (index, &[a, b, c]) in shape.indices.as_chunks().0.iter().enumerate() {
                stl += "facet normal 0 0 0\nouter loop\n";
                for vertex in if is_mixed && index % 5 < 2 {
                    [a, c, b]
                } else {
                    [a, b, c]
                } {
                    let [x, y, z] = shape.positions[vertex as usize].to_array();
                    writeln!(stl, "vertex {x:.6} {y:.6} {z:.6}").unwrap();
                }
                stl += "endloop\nendfacet\n";
            }
            draw(&[("a.stl", (stl + "endsolid").as_bytes())], "--smooth").picture
        });
        assert!(
            mixed
                .iter()
                .zip(plain.iter())
                .all(|(a, b)| a.abs_diff(*b) <= 2)
        );
    }
}

#[test]
fn the_near_plane_spares_what_is_at_hand_in_a_long_corridor() {
    for length in [1e5, 1e9] {
        let rim = |z: f64| format!("v -1 -1 {z}\nv 1 -1 {z}\nv 1 1 {z}\nv -1 1 {z}\n");
        let walls = "f 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\nf 5 6 7 8\n";
        let sign = "v -0.6 -1 -3 1 0 0\nv 0 -1 -3 1 0 0\nv 0 -0.4 -3 1 0 0\nv -0.6 -0.4 -3 1 0 0\n";
        let obj = format!("{}{}{walls}{sign}f 9 10 11 12\n", rim(5.0), rim(-length));
        let drawn = draw(&[("a.obj", obj.as_bytes())], "--eye 0,0,0 --unlit");
        assert!(drawn.picture.pixels().all(|pixel| pixel[3] == 255));
        assert_eq!(drawn.at(23, 52).to_rgba8(), [255, 0, 0, 255]);
    }
}
