//! What the writers write, and which options are refused.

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
    let [page, group] = &streams
        .map(|stream| inflate(stream).unwrap())
        .collect::<Vec<_>>()[..]
    else {
        panic!("not two streams");
    };
    let clip = "100 100 m\n300 100 l\n300 300 l\n100 300 l\nh\nW\nn\n";
    assert!(page.ends_with("/A500 gs\n/G0 Do"), "{page}");
    assert!(group.contains(clip), "{group}");
    assert!(
        group.contains("1 0 0 rg\n100 100 m\n200 100 l\n200 300 l\n100 300 l\nh\nf"),
        "{group}"
    );
    let text = String::from_utf8_lossy(&pdf);
    for entry in ["/MediaBox [0 0 300 300]", "/S /Transparency", "/ca 0.5"] {
        assert!(text.contains(entry), "no {entry}");
    }
}
