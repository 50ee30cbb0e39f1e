use crate::*;

/// A triangle at the origin that slides to x = 4 in two seconds, and a camera that it carries.
pub(crate) const SLIDER: &str = r#"{"asset": {"version": "2.0"},
"nodes": [{"mesh": 0, "children": [1]}, {"camera": 0, "translation": [0.3, 0.3, 2]}],
"cameras": [{"name": "rider", "perspective": {"yfov": 1, "znear": 0.1}}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
"materials": [{"name": "paint", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
"animations": [{"channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
  "samplers": [{"input": 1, "output": 2}]}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
  {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR"},
  {"bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC3"}],
"bufferViews": [{"buffer": 0, "byteLength": 68}], "buffers": [{"byteLength": 68, "uri":
"data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAIBAAAAAAAAAAAA="}]}"#;

fn slider() -> Site {
    let site = Site::new();
    site.write("a.gltf", SLIDER);
    site
}

#[test]
fn each_frame_shows_its_time_which_clamps_or_loops() {
    let site = slider();
    for (options, expected) in [("", [1.0, 3.0, 4.0]), ("--loop", [1.0, 3.0, 1.0])] {
        site.succeed(&format!(
            "a.gltf --time 0.5 --fps 1 --frames 3 {options} --check -o f%04d.obj"
        ));
        assert_eq!(
            [0, 1, 2].map(|frame| site.elements(&format!("f000{frame}.obj"))[0].2[0][0]),
            expected
        );
    }
}

#[test]
fn a_frame_of_a_sequence_equals_a_picture_of_its_time() {
    let site = slider();
    site.succeed("a.gltf panes.obj --size 80x60 --fps 2 --frames 3 -o f%d.png");
    site.succeed("a.gltf panes.obj --size 80x60 --time 1 -o still.png");
    assert!(site.picture("f2.png") == site.picture("still.png"));
    assert!(site.picture("f2.png") != site.picture("f0.png"));
}

#[test]
fn an_orbit_turns_the_eye_around_the_target() {
    let site = Site::new();
    let common = "panes.obj --size 80x60 --unlit --no-antialias --target 0,0,0";
    site.succeed(&format!(
        "{common} --eye 1,3,9 --orbit 45 --frames 3 -o f%d.png"
    ));
    site.succeed(&format!("{common} --eye 9,3,-1 -o still.png"));
    assert!(site.picture("f2.png") == site.picture("still.png"));
}

#[test]
fn a_camera_from_the_file_moves_with_its_node() {
    let site = slider();
    site.succeed("a.gltf --camera rider --size 40x40 --unlit --fps 1 --frames 2 -o f%d.png");
    for name in ["f0.png", "f1.png"] {
        assert_eq!(site.picture(name)[(20, 20)].0, [255, 0, 0, 255]);
    }
}

#[test]
fn png_and_gif_hold_every_frame_at_the_rate_asked_for() {
    let site = slider();
    for name in ["out.png", "out.gif"] {
        site.succeed(&format!(
            "a.gltf --size 40x30 --frames 6 --fps 30 -o {name}"
        ));
    }
    let mut png = png::Decoder::new(std::io::Cursor::new(site.read("out.png")))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; 40 * 30 * 4];
    (0..6).for_each(|_| _ = png.next_frame(&mut pixels).unwrap());
    let last = png.info().frame_control.unwrap();
    assert_eq!(
        (
            png.info().animation_control.unwrap().num_frames,
            last.delay_num,
            last.delay_den
        ),
        (6, 1, 30)
    );

    let gif = gif::Decoder::new(std::io::Cursor::new(site.read("out.gif"))).unwrap();
    assert_eq!(
        gif.into_iter()
            .map(|frame| frame.unwrap().delay)
            .collect::<Vec<_>>(),
        [3, 4, 3, 3, 4, 3]
    );
}
