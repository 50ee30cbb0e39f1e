//! The options that a draughtsman uses.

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
fn wrong_drafting_options_are_named() {
    let site = site();
    for (options, named) in [
        ("--section w -o a.png", "--section"),
        ("--section 0,0,0=1 -o a.png", "--section"),
        ("--hatch -o a.png", "--section"),
        ("--scale 1:0 -o a.svg", "--scale"),
        ("--size 0x5mm -o a.svg", "--size"),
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
