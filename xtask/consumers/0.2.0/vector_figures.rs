use bsp_geom::shapes::height_field;
use bsp_render_soft::model::{Geometry, Model};
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{Camera, Color, Drawing, Material, PointStyle, Projection, Stage};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut model = Model::default();
    let mut add = |r, g, b, a| model.add_material(Material::new(Color::rgba(r, g, b, a)));
    let (red, black) = (add(0.7, 0.0, 0.2, 1.0), add(0.0, 0.0, 0.0, 1.0));
    let (blue, amber) = (add(0.2, 0.5, 1.0, 0.6), add(1.0, 0.6, 0.1, 0.6));
    model.materials[0].point_style = PointStyle::Marker { diameter: 9.0 };

    let wave = height_field([2.0; 2], [40; 2], |x, z| 0.8 * (1.5 * x).sin() * z.cos());
    let saddle = height_field([2.0; 2], [40; 2], |x, z| (x * x - z * z) / 4.0);
    model.show(Geometry::from_shape(&wave, blue));
    model.show(Geometry::from_shape(&saddle, amber));
    let helix = |t: f64| [1.3 * t.cos(), 0.3 * t - 1.7, 1.3 * t.sin()];
    let mut curve = Geometry::new(&Vec::from_iter((0..=120).map(|k| helix(k as f64 / 10.0))));
    curve.polyline(red, &Vec::from_iter(0..=120));
    (0..=12).for_each(|k| _ = curve.point(red, 10 * k));
    model.show(curve);
    for end in [[2.6, -1.5, -2.0], [-2.0, 2.0, -2.0], [-2.0, -1.5, 2.6]] {
        let mut axis = Geometry::new(&[[-2.0, -1.5, -2.0], end]);
        axis.polyline(black, &[0, 1]);
        model.show(axis);
    }

    let lens = Projection::Perspective { fov_degrees: 26.0 };
    let camera = Camera::new([7.0, 5.5, 9.0], [0.0, 0.1, 0.0], [0.0, 1.0, 0.0], lens)?;
    let mut stage = Stage::new(vec![model], &Default::default())?;
    let mut drawing = Drawing::default();
    stage.order(camera.view())?.fill(&mut drawing);
    let figure = Figure::new(&drawing, &camera, &FigureOptions::new(800, 560))?;
    std::fs::write("plot.svg", figure.to_svg())?;
    Ok(std::fs::write("plot.pdf", figure.to_pdf())?)
}
