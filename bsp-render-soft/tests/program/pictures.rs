use crate::*;

const FROM_ABOVE: &str =
    "panes.obj --ortho --eye 0,0,5 --target 0,0,0 --unlit --opacity 0.5 --size 64x64";

#[track_caller]
fn assert_near(found: [u8; 4], expected: [u8; 4]) {
    assert!(
        found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1),
        "{found:?}, not {expected:?}"
    );
}

#[test]
fn crossing_panes_blend_in_the_right_order_on_each_side() {
    let site = Site::new();
    site.succeed(&format!("{FROM_ABOVE} -o out.png"));
    let picture = site.picture("out.png");
    assert_near(picture[(48, 32)].0, [128, 64, 191, 255]);
    assert_near(picture[(16, 32)].0, [191, 64, 128, 255]);
}

#[test]
fn the_background_is_a_css_color_or_none() {
    let site = Site::new();
    for (background, corner) in [
        ("#336699", [51, 102, 153, 255]),
        ("black", [0, 0, 0, 255]),
        ("none", [0; 4]),
    ] {
        site.succeed(&format!(
            "{FROM_ABOVE} --background {background} -o out.png"
        ));
        assert_eq!(site.picture("out.png")[(0, 0)].0, corner);
    }
    assert_near(site.picture("out.png")[(48, 32)].0, [85, 0, 170, 191]);
}

#[test]
fn the_default_camera_frames_the_whole_scene_from_any_side() {
    let site = Site::new();
    for options in [
        "",
        "--ortho",
        "--up 0,0,1",
        "--target 2,2,0",
        "--fov 100",
        "--orbit -50 --frames 3",
    ] {
        site.succeed(&format!(
            "panes.obj {options} --size 60x90 --background none -o out%d.png"
        ));
        let picture = site.picture(if options.contains("orbit") {
            "out2.png"
        } else {
            "out0.png"
        });
        let drawn: Vec<_> = picture
            .enumerate_pixels()
            .filter(|(_, _, pixel)| pixel[3] > 0)
            .collect();
        assert!(drawn.len() > 200, "{options}: {}", drawn.len());
        assert!(
            drawn
                .iter()
                .all(|(x, y, _)| (1..59).contains(x) && (1..89).contains(y)),
            "{options}"
        );
    }
}

#[test]
fn the_extension_picks_the_format_in_any_case() {
    let site = Site::new();
    let formats: [(&str, &[u8]); 4] = [
        ("a.PNG", b"PNG"),
        ("a.gif", b"GIF89a"),
        ("a.svg", b"<svg"),
        ("a.pdf", b"%PDF"),
    ];
    for (name, mark) in formats {
        site.succeed(&format!("panes.obj --size 32x32 -o {name}"));
        assert!(
            site.read(name)[..80]
                .windows(mark.len())
                .any(|window| window == mark),
            "{name}"
        );
    }
}

#[test]
fn a_missing_library_is_a_warning_and_the_picture_is_drawn() {
    let site = Site::new();
    site.write("a.obj", CROSSING.replace("panes.mtl", "gone.mtl"));
    let run = site.succeed("a.obj --size 32x32 -o out.png");
    assert!(
        run.stderr.starts_with("warning: a.obj") && run.stderr.contains("gone.mtl"),
        "{}",
        run.stderr
    );
    assert_eq!(
        (run.stdout.as_str(), site.picture("out.png").width()),
        ("", 32)
    );
}

#[test]
fn a_run_with_no_output_describes_the_model_and_says_how_to_draw_it() {
    let said = Site::new().succeed("panes.obj").stdout;
    assert!(
        said.starts_with("4 triangles, 0 segments and 0 points within 4 x 4 x 2\n"),
        "{said}"
    );
    assert!(said.contains("add -o"), "{said}");
}

#[test]
fn half_a_turntable_is_told_what_it_lacks() {
    let site = Site::new();
    let said = |options| {
        site.succeed(&format!("panes.obj --size 9x9 {options} -o a.gif"))
            .stderr
    };
    assert!(said("--orbit 4").contains("needs --frames"));
    assert!(said("--frames 2").contains("needs --orbit"));
    assert_eq!(said("--frames 2 --orbit 4"), "");
}

#[test]
fn the_help_is_short_and_its_examples_run() {
    let site = Site::new();
    site.write(
        "a.obj",
        CROSSING.replace("usemtl red", "o housing\nusemtl red"),
    );
    let help = site.succeed("--help").stdout;
    assert!(help.lines().count() < 120, "{help}");
    let examples = help
        .lines()
        .filter_map(|line| line.strip_prefix("  bsp-render "));
    let runs = examples.map(|example| {
        let (_, options) = example.split("  ").next().unwrap().split_once(' ').unwrap();
        site.succeed(&format!(
            "a.obj {}",
            options.replace("--frames 90", "--frames 2")
        ))
    });
    assert!(runs.count() >= 3);
}
