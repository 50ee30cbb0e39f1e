//! The `bsp-render` program, run as a user would run it.

#![cfg(feature = "cli")]

mod drawings;
mod layers;
mod motion;
mod order;
mod parts;
mod pictures;
mod refusals;
mod surfaces;

use std::fs;
use std::process::Command;

use image::RgbaImage;
use serde_json::Value;
use tempfile::TempDir;

/// A red square, and a blue one that crosses it along x = 0 and is nearer +z for x > 0.
const CROSSING: &str = "mtllib panes.mtl
v -2 -2 0\nv 2 -2 0\nv 2 2 0\nv -2 2 0\nv -2 -2 -1\nv 2 -2 1\nv 2 2 1\nv -2 2 -1
usemtl red\nf 1 2 3 4\nusemtl blue\nf 5 6 7 8\n";

/// An empty folder to run in, but for `panes.obj` and its library.
struct Site(TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Site {
    fn new() -> Self {
        let site = Self(TempDir::new().unwrap());
        site.write("panes.obj", CROSSING);
        site.write("panes.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
        site
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn picture(&self, name: &str) -> RgbaImage {
        image::load_from_memory(&self.read(name))
            .unwrap()
            .into_rgba8()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries
            .map(|it| it.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    fn run(&self, arguments: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bsp-render"));
        let output = command
            .current_dir(self.0.path())
            .args(arguments.split_whitespace())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Run {
            status: output.status.code().unwrap(),
            stdout,
            stderr,
        }
    }

    #[track_caller]
    fn succeed(&self, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, 0, "{arguments}: {}", run.stderr);
        run
    }

    #[track_caller]
    fn stats(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{arguments} --stats")).stdout).unwrap()
    }

    /// The material, keyword and corners of each element of an ordered OBJ.
    fn elements(&self, name: &str) -> Vec<(String, String, Vec<[f64; 3]>)> {
        let (mut vertices, mut material, mut elements) = (Vec::new(), "", Vec::new());
        let text = self.text(name);
        for (keyword, rest) in text.lines().filter_map(|line| line.split_once(' ')) {
            let numbers = || rest.split(' ').map(|word| word.parse::<f64>().unwrap());
            match keyword {
                "v" => vertices.push(numbers().collect::<Vec<_>>().try_into().unwrap()),
                "usemtl" => material = rest,
                "f" | "l" | "p" => {
                    let corners = numbers()
                        .map(|number| vertices[number as usize - 1])
                        .collect();
                    elements.push((material.to_owned(), keyword.to_owned(), corners));
                }
                _ => {}
            }
        }
        elements
    }
}
