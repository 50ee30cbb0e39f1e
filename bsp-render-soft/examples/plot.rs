//! Plots two crossing translucent surfaces, axes, and a curve with markers, as plot.svg and plot.pdf.

use bsp_geom::{MaterialId, MeshBuilder, shapes::height_field};
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{Camera, Color, Drawing, Material, PointStyle, Projection};
use bsp_tree::Tree;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let helix = (0..=120).map(|k| f64::from(k) / 10.0);
    let helix = helix.map(|t| [1.3 * t.cos(), 0.3 * t - 1.7, 1.3 * t.sin()]);
    let axes = [
        [-2.0, -1.5, -2.0],
        [2.6, -1.5, -2.0],
        [-2.0, 2.0, -2.0],
        [-2.0, -1.5, 2.6],
    ];
    let mut lines = MeshBuilder::new(&helix.chain(axes).collect::<Vec<_>>());
    (122..125).try_for_each(|end| lines.segment([121, end]).map(drop))?;
    lines.set_material(MaterialId(1));
    (0..120).try_for_each(|k| lines.segment([k, k + 1]).map(drop))?;
    (0..=12).try_for_each(|k| lines.point(10 * k).map(drop))?;
    let mut mesh = lines.build();
    let wave: fn(f64, f64) -> f64 = |x, z| 0.8 * (1.5 * x).sin() * z.cos();
    for (material, height) in [(2, wave), (3, |x, z| (x * x - z * z) / 4.0)] {
        let surface = height_field([2.0, 2.0], [40, 40], height);
        let mut faces = MeshBuilder::new(&surface.positions);
        faces.set_material(MaterialId(material));
        faces.triangles(&surface.indices)?;
        mesh.append(&faces.build())?;
    }
    let colors = [
        [0, 0, 0, 255],
        [170, 0, 40, 255],
        [40, 130, 255, 150],
        [255, 160, 20, 150],
    ];
    let mut drawing = Drawing::new(colors.map(Color::from_rgba8).map(Material::new).into());
    drawing.materials_mut()[1].point_style = PointStyle::Marker { diameter: 9.0 };
    let lens = Projection::Perspective { fov_degrees: 30.0 };
    let camera = Camera::new([7.0, 5.5, 9.0], [0.0, -0.1, 0.0], [0.0, 1.0, 0.0], lens)?;
    drawing.push_tree(&Tree::new(mesh)?, camera.view());
    let figure = Figure::new(&drawing, &camera, &FigureOptions::new(800, 600))?;
    std::fs::write("plot.svg", figure.to_svg())?;
    Ok(std::fs::write("plot.pdf", figure.to_pdf())?)
}
