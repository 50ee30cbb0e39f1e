use crate::*;

/// Asserts the exit status and a word of the message, and that the folder is as it was.
#[track_caller]
fn assert_refused(site: &Site, arguments: &str, status: i32, word: &str) {
    let contents = || {
        site.names()
            .into_iter()
            .map(|name| (fs::read(site.0.path().join(&name)).ok(), name))
            .collect::<Vec<_>>()
    };
    let before = contents();
    let run = site.run(arguments);
    assert_eq!(run.status, status, "{arguments}: {}", run.stderr);
    assert!(run.stderr.contains(word), "{arguments}: {}", run.stderr);
    assert!(run.stdout.is_empty() && contents() == before, "{arguments}");
}

#[test]
fn a_wrong_call_exits_with_2() {
    let site = Site::new();
    for (arguments, word) in [
        ("", "Usage"),
        ("--demo nothing", "aquarium"),
        ("panes.obj -o out.bmp", ".png"),
        ("panes.obj --eye 1,2", "X,Y,Z"),
        ("panes.obj --eye nan,0,0", "finite"),
        ("panes.obj --eye 1,2,3 --target 1,2,3", "same point"),
        ("panes.obj --up 0,0,0", "zero"),
        ("panes.obj --opacity 1.5", "0 to 1"),
        ("panes.obj --size 0x10", "at least 1"),
        ("panes.obj --frames 0", "--frames"),
        ("panes.obj --frames 2 -o out.svg", "%04d"),
        ("panes.obj --lines-only -o out.obj", "picture"),
        ("panes.obj --animation walk", "walk"),
        ("panes.obj --camera 0", "camera"),
    ] {
        assert_refused(&site, arguments, 2, word);
    }
}

#[test]
fn bad_or_excessive_input_exits_with_1_and_leaves_the_output_as_it_was() {
    let site = Site::new();
    site.write("out.png", "precious");
    site.write("bad.obj", "v 0 0 0\nv 1,5 0 0");
    for (arguments, word) in [
        ("gone.obj", "gone.obj"),
        ("panes.obj bad.obj", "bad.obj: line 2"),
        ("panes.obj --max-primitives 3", "--max-primitives"),
        ("panes.obj panes.obj --max-primitives 7", "--max-primitives"),
        ("panes.obj --max-fragments 2", "--max-fragments"),
        ("panes.obj --max-bytes 20", "--max-bytes"),
        ("panes.obj --size 60000x60000", "--max-pixels"),
        ("panes.obj --size 99999999999x1", "limit"),
        ("panes.obj --frames 99999999999", "--max-frames"),
    ] {
        assert_refused(&site, &format!("{arguments} -o out.png"), 1, word);
    }
}

#[test]
fn a_sequence_that_fails_part_way_writes_no_frame() {
    let site = Site::new();
    site.write("a.gltf", motion::SLIDER);
    site.write("f0.png", "precious");
    // The third frame's time overflows.
    assert_refused(
        &site,
        "a.gltf --size 8x8 --fps 1e-308 --frames 3 -o f%d.png",
        2,
        "time",
    );
    fs::create_dir(site.0.path().join("f2.png")).unwrap();
    assert_refused(
        &site,
        "a.gltf --size 8x8 --frames 3 -o f%d.png",
        1,
        "f2.png",
    );
    assert_refused(&site, "a.gltf -o nowhere/a.png", 1, "nowhere");
}

#[test]
fn neither_an_input_nor_an_unnamed_library_is_replaced() {
    let site = Site::new();
    site.write("a.obj", CROSSING);
    site.write("mine.mtl", "newmtl mine");
    assert_refused(&site, "a.obj -o ./a.obj", 2, "input");
    assert_refused(&site, "a.obj -o panes.obj", 2, "panes.mtl");
    assert_refused(&site, "a.obj -o mine.obj", 1, "mine.mtl");
}
