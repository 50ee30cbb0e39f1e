//! What the writers write, and which options are refused.

use bsp_geom::glam::{DVec2, DVec3};
use bsp_geom::{PrimitiveId, shapes};
use bsp_render_soft::vector::{Dash, Edges, Figure, FigureError, FigureOptions, Outline};
use bsp_render_soft::{Drawing, Material};
use resvg::usvg::roxmltree::Document;

use crate::scene::*;

fn triangle(material: Material) -> Scene {
    let mut scene = Scene::default();
    scene.material(material).add(&[
        [-1.234_567, 0.0, 0.0],
        [2.345_678, 0.1, 0.0],
        [0.0, 3.456_789, 0.0],
    ]);
    scene
}

#[test]
fn a_name_stays_text() {
    let mut material = Material::default();
    material.name = "</title><script>a & \"b\" ]]> \u{0}\u{1b}é".into();
    let mut scene = triangle(material);
    scene
        .add(&[[0.0, -1.0, 0.0]])
        .add(&[[0.0, -2.0, 0.0], [1.0, -2.0, 0.0]]);
    let svg = scene.figure(&from_above()).to_svg();
    let document = Document::parse(&svg).unwrap();
    let titles = document
        .descendants()
        .filter(|node| node.has_tag_name("title"));
    let titles: Vec<_> = titles.filter_map(|title| title.text()).collect();
    assert_eq!(
        titles,
        ["</title><script>a & \"b\" ]]> \u{fffd}\u{fffd}é"; 3]
    );
    assert!(
        !document
            .descendants()
            .any(|node| node.has_tag_name("script"))
    );
}

#[test]
fn coordinates_have_only_the_digits_that_the_size_needs() {
    let scene = triangle(Material::unlit(RED));
    for (side, data) in [
        (80, "M27.654 40l12.346-34.568 23.457 33.568z"),
        (800, "M276.54 400l123.46-345.68 234.57 335.68z"),
        (8000, "M2765.4 4000l1234.6-3456.8 2345.7 3356.8z"),
        (80000, "M27654 40000l12346-34568 23457 33568z"),
    ] {
        let figure = scene.figure_with(&from_above(), |options| {
            (options.width, options.height) = (side, side)
        });
        assert!(figure.to_svg().contains(data), "{}", figure.to_svg());
    }
}

#[test]
fn without_a_background_the_picture_is_clear() {
    let figure = triangle(Material::unlit(RED))
        .figure_with(&from_above(), |options| options.background = None);
    let picture = Picture::of(&figure);
    assert_eq!(
        [10, 200].map(|x| picture.0.pixel(x, 150).unwrap().alpha()),
        [0, 255]
    );
}

#[test]
fn options_out_of_range_are_refused_by_name() {
    let refusal = |adjust: fn(&mut FigureOptions, &mut Outline)| {
        let (mut options, mut outline) =
            (FigureOptions::new(10, 10), Outline::new(Edges::Original));
        adjust(&mut options, &mut outline);
        options.outline = Some(outline);
        Figure::new(&Drawing::default(), &from_above(), &options).err()
    };
    assert_eq!(refusal(|_, _| {}), None);
    assert_eq!(
        refusal(|o, _| o.width = 0),
        Some(FigureError::Size {
            width: 0,
            height: 10
        })
    );
    assert_eq!(
        refusal(|_, o| o.width = -1.0),
        Some(FigureError::OutlineWidth(-1.0))
    );
    assert_eq!(
        refusal(|_, o| o.dash = Some(Dash { on: 1.0, off: 0.0 })),
        Some(FigureError::DashLength(0.0))
    );
    let crease = refusal(|_, o| {
        o.edges = Edges::Features {
            crease_degrees: 200.0,
        }
    });
    assert_eq!(crease, Some(FigureError::CreaseAngle(200.0)));
}

#[cfg(feature = "pdf")]
#[test]
fn a_pdf_holds_the_groups_with_their_opacity_and_clip() {
    let mut scene = Scene::default();
    scene
        .color(RED.with_alpha(0.5))
        .pane([-2.0, 0.0], [-2.0, 2.0], |_| 0.0);
    scene
        .color(BLUE.with_alpha(0.5))
        .pane([0.0, 2.0], [-2.0, 2.0], |_| 0.0);
    let pdf = scene.figure(&from_above()).to_pdf();
    let streams = (0..pdf.len()).filter_map(|at| pdf[at..].strip_prefix(b"\nstream\n"));
    let inflate =
        |stream| String::from_utf8(miniz_oxide::inflate::decompress_to_vec_zlib(stream).unwrap());
    let [page, group, outline] = &streams
        .map(|stream| inflate(stream).unwrap())
        .collect::<Vec<_>>()[..]
    else {
        panic!("not three streams");
    };
    let clip = "1 1 1 rg\n100 100 m\n300 100 l\n300 300 l\n100 300 l\nh\nf";
    assert!(page.ends_with("/A500 gs\nq\n/G0 gs\n/G0 Do\nQ"), "{page}");
    assert!(outline.contains(clip), "{outline}");
    assert!(
        group.contains("1 0 0 rg\n100 100 m\n200 100 l\n200 300 l\n100 300 l\nh\nf"),
        "{group}"
    );
    let text = String::from_utf8_lossy(&pdf);
    for entry in [
        "/MediaBox [0 0 300 300]",
        "/S /Transparency",
        "/ca 0.5",
        "/S /Luminosity",
    ] {
        assert!(text.contains(entry), "no {entry}");
    }
}

#[test]
fn a_figure_has_its_size_on_paper() {
    let options = FigureOptions::on_paper(297.0, 210.0);
    let figure = Figure::new(&Drawing::default(), &from_above(), &options).unwrap();
    let svg = figure.to_svg();
    assert!(
        svg.contains(r#"width="297mm" height="210mm" viewBox=".0286 0 1122.9429 794""#),
        "{svg}"
    );
    #[cfg(feature = "pdf")]
    assert!(String::from_utf8_lossy(&figure.to_pdf()).contains("/MediaBox [0 0 841.88"));
    let refusal = Figure::new(
        &Drawing::default(),
        &from_above(),
        &FigureOptions::on_paper(9.0, -1.0),
    );
    assert_eq!(refusal.err(), Some(FigureError::PaperSize(-1.0)));
}

#[test]
fn parts_become_named_layers_with_no_seam_between_them() {
    let names = ["base \"<&>\"", "boss", "glass", "more glass"];
    let mut scene = Scene::default();
    scene
        .material(Material::new(RED))
        .shape(&shapes::cuboid([2.0, 0.5, 1.0]));
    scene.shape(&shapes::cuboid([0.5, 1.5, 0.5]));
    scene.material(Material::new(BLUE.with_alpha(0.5)));
    for x in [-3.0, 3.0] {
        scene.moved(&shapes::cuboid([0.4; 3]), |it| it + DVec3::new(x, 3.0, 0.0));
    }
    let camera = parallel_from([2.0, 3.0, 8.0]);
    let mut drawing = scene.drawing(&camera);
    for (name, number) in names.into_iter().zip(0..) {
        drawing.name_part(PrimitiveId(12 * number).into(), name);
    }
    let mut options = FigureOptions::new(SIDE, SIDE);
    options.by_part = true;
    let layered = Figure::new(&drawing, &camera, &options).unwrap();
    let svg = layered.to_svg();
    let document = Document::parse(&svg).unwrap();
    let inkscape = |name| ("http://www.inkscape.org/namespaces/inkscape", name);
    let layers = document.root_element().children();
    let layers = layers.filter(|node| node.attribute(inkscape("groupmode")) == Some("layer"));
    let labels: Vec<_> = layers
        .filter_map(|node| node.attribute(inkscape("label")))
        .collect();
    assert_eq!((labels[0], &labels[1..]), ("joints", &names[..]));
    // The opaque parts are red, so any green well inside them is a seam.
    let picture = Picture::of(&layered);
    for pixel in 0..60 * 60 {
        let at = DVec2::new((170 + pixel % 60).into(), (175 + pixel / 60).into());
        assert!(picture.at(at)[1] <= 1, "at {at}");
    }
}
