//! Figures of arbitrary drawings: their fills show what painting in order shows, their strokes keep
//! to the lines given, and their SVG is well formed whatever the names.
#![no_main]

#[path = "../../tests/vector/probe.rs"]
mod probe;

use bsp_geom::glam::{DVec2, DVec3};
use bsp_geom::{MaterialId, PrimitiveId};
use bsp_render_soft::vector::{Dash, Edges, Figure, FigureOptions, HiddenLines, Item, Outline};
use bsp_render_soft::{Camera, Color, Drawing, Material, PointStyle, Projection, Vertex};
use libfuzzer_sys::arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let _ = check(&mut Unstructured::new(bytes));
});

/// Mostly on a small grid; sometimes a hair off it, or far away.
fn coordinate(input: &mut Unstructured<'_>) -> Result<f64> {
    let [place, change] = input.arbitrary::<[u8; 2]>()?;
    let on_grid = f64::from(place % 9) - 4.0;
    Ok(match change {
        0..192 => on_grid,
        192..248 => on_grid + 0.5_f64.powi(i32::from(change - 192)),
        248.. => on_grid * 16_f64.powi(i32::from(change - 247)),
    })
}

fn materials(input: &mut Unstructured<'_>) -> Result<Vec<Material>> {
    let name = String::from_utf8_lossy(&input.arbitrary::<[u8; 8]>()?).into_owned();
    let material = |number: u8| {
        let opacity = [1.0, 0.5, 1.0, 0.5, 0.25, 1.0][usize::from(number)];
        let mut material = Material::unlit(
            Color::from_rgba8([51 * number, 200, 255 - 2 * number, 0]).with_alpha(opacity),
        );
        material.name = name.clone();
        material.double_sided = number < 5;
        material.line_width = f64::from(number) + 0.5;
        material
    };
    let mut materials: Vec<Material> = (0..6).map(material).collect();
    materials[4].point_style = PointStyle::Disc { diameter: 2.0 };
    materials[5].point_style = PointStyle::Billboard {
        width: 3.0,
        height: 1.0,
    };
    Ok(materials)
}

fn check(input: &mut Unstructured<'_>) -> Result<()> {
    let choices: [bool; 8] = input.arbitrary()?;
    let [
        oblique,
        perspective,
        outlined,
        features,
        dashed,
        show_hidden,
        with_points,
        lines_only,
    ] = choices;
    let lens = match perspective {
        true => Projection::Perspective { fov_degrees: 100.0 },
        false => Projection::Orthographic { height: 7.0 },
    };
    let eye = if oblique {
        [1.0, 2.0, 3.0]
    } else {
        [0.0, 0.0, 3.0]
    };
    let camera = Camera::new(eye, [0.0; 3], [0.0, 1.0, 0.0], lens).unwrap();
    let mut options = FigureOptions::new(280, 210);
    let mut outline = Outline::new(if features {
        Edges::default()
    } else {
        Edges::Original
    });
    outline.dash = dashed.then_some(Dash { on: 3.0, off: 2.0 });
    options.outline = outlined.then_some(outline);
    options.lines_only = lines_only;
    if show_hidden {
        options.hidden_lines = HiddenLines::Dashed;
    }

    // A figure must show whatever order it is given, so none is computed.
    let mut drawing = Drawing::new(materials(input)?);
    while !input.is_empty() && drawing.len() < 48 {
        let material = MaterialId(input.int_in_range(0..=5)?);
        let count = *input.choose(&[3, 3, 3, 2, if with_points { 1 } else { 3 }])?;
        let mut vertex = || {
            Ok(Vertex::new(DVec3::new(
                coordinate(input)?,
                coordinate(input)?,
                coordinate(input)?,
            )))
        };
        let vertices = (0..count).map(|_| vertex()).collect::<Result<Vec<_>>>()?;
        drawing.push(PrimitiveId(drawing.len() as u32).into(), material, vertices);
    }

    let figure = Figure::new(&drawing, &camera, &options).unwrap();
    // Discs and billboards can become fills, which the probes do not expect.
    if !with_points && !lines_only {
        probe::assert_same_fills(&figure, &drawing, &camera, 96);
    }
    assert_strokes_follow_edges(&figure, &drawing, &camera);
    let svg = figure.to_svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let drawn = |node: &roxmltree::Node<'_, '_>| {
        ["path", "circle", "use", "g"].contains(&node.tag_name().name())
    };
    assert_eq!(
        document.root_element().children().filter(drawn).count(),
        figure.items().len()
    );
    assert!(figure.to_pdf().ends_with(b"%%EOF"));
    Ok(())
}

fn assert_strokes_follow_edges(figure: &Figure, drawing: &Drawing, camera: &Camera) {
    let [width, height] = figure.size();
    let viewport = camera.viewport(width, height);
    let mut edges: Vec<[DVec2; 2]> = Vec::new();
    for shape in drawing.shapes() {
        let corners: Vec<DVec3> = shape
            .vertices
            .iter()
            .map(|vertex| vertex.position)
            .collect();
        let sides = (0..corners.len()).map(|k| [corners[k], corners[(k + 1) % corners.len()]]);
        let in_view = sides.filter_map(|ends| viewport.clip_segment(ends, 16.0));
        edges.extend(in_view.map(|ends| ends.map(|end| end.position)));
    }
    for item in figure.items() {
        let Item::Path(path) = item else { continue };
        for contour in path.contours.iter().filter(|_| path.stroke.is_some()) {
            for ends in contour.points.windows(2) {
                // A stroke runs on through edges that are in line, and joins ends a hair apart.
                let [from, to] = [ends[0], ends[1]].map(DVec2::from);
                let is_near = |share: f64| {
                    let point = from.lerp(to, share);
                    edges.iter().any(|edge| probe::within(0.25, edge, point))
                };
                assert!(
                    [0.0, 0.3, 0.5, 0.8, 1.0].into_iter().all(is_near),
                    "the stroke {ends:?} follows no edge"
                );
            }
        }
    }
}
