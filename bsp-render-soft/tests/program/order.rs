use crate::*;

#[test]
fn ordered_obj_lists_convex_fragments_from_far_to_near() {
    let site = Site::new();
    for (eye, far_on_the_right) in [("0,0,9", "red"), ("-0.5,0,-9", "blue")] {
        let stats = site.stats(&format!("panes.obj --eye {eye} --check -o out.obj"));
        let elements = site.elements("out.obj");
        let on_the_right = elements
            .iter()
            .find(|(_, _, corners)| corners.iter().any(|corner| corner[0] > 1.0));
        assert_eq!(on_the_right.unwrap().0, far_on_the_right);
        assert!(
            elements
                .iter()
                .all(|(_, keyword, corners)| keyword == "f" && corners.len() == 4)
        );
        assert_eq!(stats["fragments"], elements.len());
    }
    assert!(site.text("out.mtl").contains("newmtl blue\nKd 0 0 1\nd 1"));
}

#[test]
fn ordered_obj_keeps_every_digit_and_what_is_behind_the_eye() {
    let site = Site::new();
    site.write(
        "a.obj",
        "v 500000.1234567891 5000000.1 0.1\nv 500001 5000000 9\nv 500002 5000000 1e-9\nl 1 2\np 3",
    );
    site.succeed("a.obj --eye 500000,5000000,5 --target 500000,5000000,0 -o out.obj");
    let mut elements = site.elements("out.obj");
    elements.sort_by_key(|(_, keyword, _)| keyword.clone());
    assert_eq!(
        elements[0].2,
        [
            [500_000.123_456_789_1, 5_000_000.1, 0.1],
            [500_001.0, 5_000_000.0, 9.0]
        ]
    );
    assert_eq!(
        (elements[1].1.as_str(), &elements[1].2[..]),
        ("p", &[[500_002.0, 5_000_000.0, 1e-9]][..])
    );
}

#[test]
fn a_material_name_stays_a_name() {
    let site = Site::new();
    let name = r#""name": "a\nf 1 1 1 # \\""#;
    site.write("a.gltf", motion::SLIDER.replace(r#""name": "paint""#, name));
    site.succeed("a.gltf -o out.obj");
    let materials: Vec<_> = site
        .elements("out.obj")
        .into_iter()
        .map(|element| element.0)
        .collect();
    assert_eq!(materials, ["a_f 1 1 1 _ _"]);
}

#[test]
fn stats_count_an_n_gon_as_triangles_and_each_file_as_given() {
    let site = Site::new();
    site.write(
        "a.obj",
        "v 0 0 5\nv 1 0 5\nv nan 0 0\nv 0 1 5\nf 1 2 3 4\nf 1 2 2\nf 1 2 4\nl 1 2 4\np 1",
    );
    let stats = site.stats("panes.obj a.obj a.obj --frames 3 --orbit 10");
    assert_eq!(
        (&stats["primitives"], &stats["skipped"]),
        (&12.into(), &6.into())
    );
    assert!(
        ["build_ms", "order_ms", "reorder_ms"]
            .iter()
            .all(|name| stats[name].as_f64().unwrap() > 0.0)
    );
    assert!(
        site.succeed("a.obj")
            .stderr
            .contains("primitive 1 (it has no area")
    );
    assert_eq!(site.names(), ["a.obj", "panes.mtl", "panes.obj"]);
}

#[test]
fn threads_change_no_byte() {
    let site = Site::new();
    for format in ["obj", "png", "svg"] {
        let outputs = [1, 3].map(|threads| {
            site.succeed(&format!(
                "--demo glass --size 200x150 --threads {threads} -o out.{format}"
            ));
            site.read(&format!("out.{format}"))
        });
        assert!(outputs[0] == outputs[1], "{format}");
    }
}

#[test]
fn the_aquarium_passes_the_check_only_with_exact_containers() {
    let site = Site::new();
    let call = "--demo aquarium --frames 3 --fps 1 --check";
    site.succeed(call);
    let run = site.run(&format!("{call} --containers point -o out%04d.obj"));
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("out of order"), "{}", run.stderr);
    assert_eq!(site.names(), ["panes.mtl", "panes.obj"]);
}

#[test]
fn verbose_times_each_step_on_standard_error() {
    let site = Site::new();
    let run = site.succeed("--demo glass -v --size 40x30 -o out.png");
    for step in ["build", "frame", "paint"] {
        let is_timed = |line: &str| line.contains(step) && line.contains("time.busy=");
        assert!(run.stderr.lines().any(is_timed), "{}", run.stderr);
    }
    assert!(run.stdout.is_empty() && site.succeed("--demo glass").stderr.is_empty());
}
