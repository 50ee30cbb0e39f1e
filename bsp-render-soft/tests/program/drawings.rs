//! The options that a draughtsman uses.

use std::collections::BTreeSet;

use image::imageops::{flip_horizontal, flip_vertical};

use crate::*;

/// A block of 40 by 20 by 10.
const BLOCK: &str = "o block
v 0 0 0\nv 40 0 0\nv 40 20 0\nv 0 20 0\nv 0 0 10\nv 40 0 10\nv 40 20 10\nv 0 20 10
f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

fn site() -> Site {
    let site = Site::new();
    site.write("block.obj", BLOCK);
    site
}

/// The width and height of what is drawn on a clear picture.
fn extent(picture: &RgbaImage) -> [u32; 2] {
    let drawn = || picture.enumerate_pixels().filter(|it| it.2[3] > 127);
    let spans = [
        drawn().map(|it| it.0).collect(),
        drawn().map(|it| it.1).collect(),
    ];
    spans.map(|span: Vec<u32>| span.iter().max().unwrap() - span.iter().min().unwrap() + 1)
}

#[test]
fn named_views_are_parallel_and_can_be_to_scale() {
    let site = site();
    // At this scale a unit is two pixels.
    for (view, expected) in [
        ("front", [80, 40]),
        ("top", [80, 20]),
        ("right", [20, 40]),
        ("front --up 0,0,1", [80, 20]),
        ("top --up 0,0,1", [80, 40]),
        ("right --up 0,0,1", [40, 20]),
        ("back --up z", [80, 20]),
        ("left --up Z", [40, 20]),
        ("bottom --up -x", [40, 20]),
        ("iso", [70, 73]),
    ] {
        site.succeed(&format!(
            "block.obj --view {view} --scale 25.4:48 --size 100x100 --background none -o a.png"
        ));
        let found = extent(&site.picture("a.png"));
        assert!(
            (0..2).all(|k| found[k].abs_diff(expected[k]) <= 1),
            "{view}: {found:?}"
        );
    }
}

#[test]
fn a_drawing_on_paper_is_to_scale_in_its_color_and_in_layers() {
    let site = site();
    site.succeed(
        "block.obj --view front --size 127x127mm --scale 2:1 --lines-only --outline-color red --layers -o a.svg",
    );
    let svg = site.text("a.svg");
    // 80 mm is 302.36 of the paper's 480 pixels.
    for expected in [
        r#"width="127mm""#,
        "302.36",
        r##"stroke="#f00""##,
        r#"label="block""#,
    ] {
        assert!(svg.contains(expected), "no {expected} in {svg}");
    }
}

#[test]
fn opposite_views_are_mirror_images_with_the_same_way_up() {
    let site = site();
    site.write(
        "a.obj",
        "v 0 0 0\nv 3 0 0\nv 0 2 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4",
    );
    let seen = |view: &str| {
        site.succeed(&format!(
            "a.obj --view {view} --unlit --size 40x40 -o a.png"
        ));
        site.picture("a.png")
    };
    let are_alike =
        |a: RgbaImage, b: RgbaImage| a.iter().zip(&*b).all(|(a, b)| a.abs_diff(*b) < 16);
    for (view, opposite) in [("front", "back"), ("right", "left")] {
        assert!(
            are_alike(flip_horizontal(&seen(view)), seen(opposite)),
            "{view}"
        );
        assert!(!are_alike(seen(view), seen(opposite)));
    }
    assert!(are_alike(flip_vertical(&seen("top")), seen("bottom")));
}

#[test]
fn paper_and_lengths_take_the_usual_names_and_units() {
    let site = site();
    let drawn = |options: &str| {
        site.succeed(&format!(
            "block.obj --view front --lines-only {options} -o a.svg"
        ));
        site.text("a.svg")
    };
    for (given, plain) in [
        ("--size A4", "--size 210x297mm"),
        ("--size a3-landscape --dpi 300", "--size 420x297mm"),
        ("--size letter", "--size 8.5x11in"),
        ("--size 12cmx3in", "--size 120x76.2mm"),
        ("--line-width 2.54mm", "--line-width 9.6"),
        ("--line-width 3pt", "--line-width 4px"),
    ] {
        assert_eq!(drawn(given), drawn(plain), "{given}");
    }
}

#[test]
fn dpi_adds_pixels_and_keeps_sizes_on_paper() {
    let site = site();
    site.write("a.obj", "v 0 0 0\nv 25.4 0 0\nl 1 2");
    for (options, side, dpi) in [
        ("--size 2x2in", 192, 96),
        ("--size 2x2in --dpi 384", 768, 384),
        ("--size 500x500 --dpi 192", 500, 192),
    ] {
        site.succeed(&format!(
            "a.obj {options} --view front --scale 1:1 --line-width 0.125in --background none -o a.png"
        ));
        let (picture, bytes) = (site.picture("a.png"), site.read("a.png"));
        let [length, width] = extent(&picture);
        assert_eq!((picture.dimensions(), width), ((side, side), dpi / 8));
        assert!((dpi..=dpi + width).contains(&length), "{options}: {length}");
        let file = png::Decoder::new(std::io::Cursor::new(bytes))
            .read_info()
            .unwrap();
        let per_meter = file.info().pixel_dims.unwrap().yppu;
        assert_eq!((f64::from(per_meter) * 0.0254).round(), f64::from(dpi));
    }
}

#[test]
fn a_drawing_to_scale_warns_if_it_is_cropped_or_too_small_to_see() {
    let site = site();
    for (options, warning) in [
        ("--scale 5:1", ""),
        ("--scale 1:5", ""),
        (
            "--scale 6:1",
            "cropped: at this --scale it needs 240 x 120 mm, and --size is 210 x 297 mm",
        ),
        ("--scale 3:1 --target 0,0,0", "it needs 240 x 120 mm"),
        ("--scale 1:1000", "only 0.04 x 0.02 mm"),
    ] {
        let said = site
            .succeed(&format!(
                "block.obj --view front --size A4 {options} -o a.svg"
            ))
            .stderr;
        assert!(
            said.contains(warning) && said.is_empty() == warning.is_empty(),
            "{options}: {said}"
        );
    }
}

#[test]
fn the_three_sides_of_a_box_have_unlike_shades() {
    let site = site();
    for view in ["", "--up z", "--view iso"] {
        site.succeed(&format!(
            "block.obj {view} --color white --background black --no-antialias --size 60x60 -o a.png"
        ));
        let shades = BTreeSet::from_iter(site.picture("a.png").pixels().map(|it| it[0]));
        let shades = Vec::from_iter(shades);
        assert!(
            shades.len() == 4 && shades.windows(2).all(|it| it[1] - it[0] >= 25),
            "{view}: {shades:?}"
        );
    }
}

#[test]
fn a_section_takes_away_the_side_that_faces_the_camera() {
    let site = site();
    let run = |options: &str| {
        site.succeed(&format!(
            "block.obj --unlit --size 200x200 --background none {options} -o a.png"
        ));
        site.picture("a.png")
    };
    let whole = extent(&run("--view top"));
    for section in ["x=30", "x", "-2,0,0=-20"] {
        let cut = extent(&run(&format!("--view top --section {section}")));
        assert!(
            cut[0] < whole[0] * 4 / 5 && cut[1] == whole[1],
            "{section}: {cut:?}"
        );
    }
    let dark = |picture: RgbaImage| {
        picture
            .pixels()
            .filter(|it| it[3] == 255 && it[2] < 200)
            .count()
    };
    for eye in ["20,10,90", "20,10,-90"] {
        assert_eq!(dark(run(&format!("--eye {eye} --section z"))), 0);
        assert!(dark(run(&format!("--eye {eye} --section z --hatch"))) > 500);
    }
}

#[test]
fn a_section_names_the_parts_that_stay_open_once() {
    let site = site();
    site.write(
        "floor.obj",
        "o floor\nv -9 -9 0\nv 50 -9 0\nv 50 30 0\nf 1 2 3\n",
    );
    let warnings = |options: &str| {
        site.succeed(&format!("block.obj floor.obj --size 50x50 {options}"))
            .stderr
    };
    assert_eq!(warnings("--view front --section z=5 -o a.png"), "");
    assert_eq!(
        warnings("--view right --section x --frames 2 --orbit 10 -o a.gif"),
        "warning: the section is not filled where these parts are open: floor\n"
    );
}

#[test]
fn wrong_drafting_options_are_named() {
    let site = site();
    for (options, named) in [
        ("--section w -o a.png", "--section"),
        ("--section 0,0,0=1 -o a.png", "--section"),
        ("--hatch -o a.png", "--section"),
        ("--scale 1:0 -o a.svg", "--scale"),
        ("--size 0x5mm -o a.svg", "--size"),
        ("--size A9 -o a.svg", "--size"),
        ("--up w -o a.svg", "--up"),
        ("--line-width 1em -o a.svg", "--line-width"),
        ("--layers -o a.pdf", "--layers"),
        ("--outline-color red -o a.obj", "--outline-color"),
    ] {
        let run = site.run(&format!("block.obj {options}"));
        assert!(
            run.status == 2 && run.stderr.contains(named),
            "{options}: {}",
            run.stderr
        );
    }
}
